package comparison

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/wording"
	"github.com/truedigits/truedigits/reports/internal/words"
	"github.com/truedigits/truedigits/verify"
)

// headline says how the best and the worst route fare. A result has its
// verdict instead.
func (c comparison) headline() []doc.Note {
	switch {
	case c.hasResult:
		return nil
	case len(c.Routes) == 0:
		return []doc.Note{{Text: "Only the true answer was computed."}}
	case len(c.measured) == 0:
		return []doc.Note{{Text: fmt.Sprintf("No route gave an answer in %s.", c.Precision), Tone: doc.Bad}}
	}
	byDigits := func(r, s verify.ComparisonRoute) int { return cmp.Compare(wholeDigits(r), wholeDigits(s)) }
	best, worst := slices.MaxFunc(c.measured, byDigits), slices.MinFunc(c.measured, byDigits)
	note := doc.Note{Tone: doc.Good}
	note.Text = fmt.Sprintf(`In %s, the route "%s" gets every entry to at least %s`, c.Precision, best.Name, digitsText(best))
	if best.Digits < c.TrustDigits {
		note.Tone = doc.Doubtful
		note.Text = fmt.Sprintf(`In %s, even the best route, "%s", leaves an entry with %s`, c.Precision, best.Name, digitsText(best))
	}
	const worthTelling = 2 // digits
	if wholeDigits(best)-wholeDigits(worst) >= worthTelling {
		note.Text += fmt.Sprintf(`; "%s" leaves one with %s`, worst.Name, digitsText(worst))
	}
	note.Text += "."
	return []doc.Note{note}
}

// wholeDigits is no more than the route's format holds.
func wholeDigits(r verify.ComparisonRoute) int {
	if !r.Digits.Defined() {
		return 0
	}
	return int(min(float64(r.Digits), 1-math.Log10(r.Precision.Epsilon())))
}

func digitsText(r verify.ComparisonRoute) string {
	if wholeDigits(r) == 0 {
		return "no correct digits"
	}
	return words.Count(wholeDigits(r), "correct digit")
}

var lossWords = map[verify.Loss]string{
	verify.LossGram:      ": going through the Gram matrix squares the condition number",
	verify.LossOnePass:   ": taking the means off after summing cancels the digits that the data share",
	verify.LossDistances: ": ‖x‖² − 2x·y + ‖y‖² cancels the digits that two points share",
	verify.LossCutoff:    ": it drops small singular values that are not zero",
}

// causes has what each route lost, and why.
func (c comparison) causes() []doc.Note {
	var notes []doc.Note
	for _, r := range c.Routes {
		if r.Verdict != nil {
			continue
		}
		note := doc.Note{Label: r.Name, Tone: doc.Bad, Detail: c.hasResult}
		switch {
		case r.Error != "":
			note.Text = "No answer: " + r.Error + "."
		case r.Cause == verify.LossTolerance:
			note.Text, note.Tone = "It only approaches the answer, so its error is not rounding.", doc.Doubtful
		case r.BackwardError > r.StableLimit:
			note.Text = "It errs more than rounding the input would" + lossWords[r.Cause] + "."
		case r.Digits < c.TrustDigits && r.BackwardError.Defined():
			note.Text, note.Tone = "Stable, so the digits that it lacks are lost to the problem.", doc.Doubtful
		default:
			note.Text, note.Tone, note.Detail = "Nothing is lost that matters.", doc.Good, true
		}
		notes = wording.AddCause(notes, note)
	}
	for _, r := range c.Routes {
		for _, fact := range r.Facts {
			if r.Verdict == nil || !slices.Contains(r.Verdict.Notes, fact.Text) {
				detail := c.hasResult || r.Digits >= c.TrustDigits
				notes = wording.AddCause(notes, doc.Note{Label: r.Name, Text: fact.Text, Detail: detail})
			}
		}
	}
	return notes
}

func (c comparison) facts() []doc.Note {
	var notes []doc.Note
	for _, fact := range c.Reference.Facts {
		note := doc.Note{Text: fact.Text}
		if !fact.Proved {
			note.Label = "Estimate"
		}
		notes = append(notes, note)
	}
	for _, r := range c.Routes {
		if r.Verdict == nil {
			notes = append(notes, doc.Note{Label: r.Name, Text: words.Sentence(r.Algorithm), Detail: true})
		}
	}
	return notes
}

// remedies is empty for a result, whose verdict has the best one.
func (c comparison) remedies() doc.Table {
	t := doc.Table{
		Title:   "Changes that were run on this input",
		Columns: []doc.Column{{Name: "change tried", Words: true}, {Name: "least digits"}},
		Keys:    1,
	}
	if c.hasResult {
		return t
	}
	for _, r := range c.Remedies {
		change := r.Change
		if r.ChangesProblem {
			change += ", which changes the problem"
		}
		t.Rows = append(t.Rows, doc.Cells(change, number.DigitsText(r.Digits)))
	}
	return t
}
