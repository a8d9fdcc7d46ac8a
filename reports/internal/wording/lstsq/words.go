package lstsq

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/wording"
	"github.com/truedigits/truedigits/reports/internal/words"
	"github.com/truedigits/truedigits/verify"
)

// verdict is the headline of a report without a result.
func (f fit) verdict() []doc.Note {
	notes := []doc.Note{f.headline()}
	count := len(f.Names) / max(len(f.Reference.Statistics), 1)
	omits := slices.ContainsFunc(f.Conventions, func(c string) bool { return strings.HasPrefix(c, "omit ") })
	if f.isCentered() {
		count--
	}
	if rank := f.Reference.Rank; rank != nil && *rank < count && !(f.Ridge > 0) && !omits {
		notes = append(notes, doc.Note{Text: fmt.Sprintf(
			"The rank is %d for %s, so many solutions fit equally well; the true one here has the least norm.",
			*rank, words.Count(count, "coefficient"))})
	}
	return notes
}

// isCentered reports whether the spectrum is that of the centred columns.
func (f fit) isCentered() bool {
	if slices.Contains(f.Conventions, "intercept-norm inside") {
		return false
	}
	return f.Intercept && f.Ridge > 0 || slices.Contains(f.Conventions, "intercept-norm outside")
}

func (f fit) headline() doc.Note {
	if len(f.Routes) == 0 {
		return doc.Note{Text: "The true coefficients are proved, and no route was run."}
	}
	if len(f.Answered) == 0 {
		return doc.Note{Text: "No route gave an answer.", Tone: doc.Bad}
	}
	var sound, failing []string
	least, best := verify.Number(math.Inf(1)), f.Answered[0]
	for _, r := range f.Routes {
		if len(r.Values) == 0 || r.TrustedValues < checked(r) {
			failing = append(failing, r.Name)
		} else {
			sound = append(sound, r.Name)
			least = min(least, fewest(r.Values))
		}
		if fewest(r.Values) > fewest(best.Values) {
			best = r
		}
	}
	whole := func(digits verify.Number) string {
		return number.CorrectDigits(verify.Number(math.Floor(float64(digits))))
	}
	n := doc.Note{Tone: doc.Doubtful}
	switch {
	case failing == nil:
		n.Tone = doc.Good
		n.Text = fmt.Sprintf("This fit is safe in %s: every coefficient has at least %s by %s.",
			f.Precision, whole(least), words.List(sound))
	case sound != nil:
		n.Text = fmt.Sprintf("The method matters here: every coefficient has at least %s by %s, but not %s by %s.",
			whole(least), words.List(sound), number.Exact(f.TrustDigits), words.List(failing))
	default:
		n.Text = fmt.Sprintf("No route gets every coefficient to %s in %s: the best, %s, trusts %d of %d.",
			number.CorrectDigits(f.TrustDigits), f.Precision, best.Name, best.TrustedValues, checked(best))
	}
	if last := len(f.Remedies) - 1; last >= 0 && sound == nil {
		r := f.Remedies[last]
		n.Text += fmt.Sprintf(" Remedy: %s (%d of %d trusted).", r.Change, r.TrustedComponents, r.Components)
	}
	return n
}

func cutoffName(c verify.Cutoff) string {
	value := number.ShortExponent(number.Format(c.RCond, 'g', 2))
	switch c.Name {
	case "numpy":
		return "NumPy's default cut-off (" + value + ")"
	case "default":
		return "the usual cut-off in float32 (" + value + ")"
	case "scikit-learn":
		return "scikit-learn's default cut-off (" + value + ", since 1.9)"
	}
	return "the cut-off " + value
}

// directionText is "0.71·x − 0.71·y".
func directionText(d verify.Direction) string {
	var text strings.Builder
	for i, term := range d.Terms {
		if term.Weight < 0 {
			text.WriteString(" − ")
		} else if i > 0 {
			text.WriteString(" + ")
		}
		fmt.Fprintf(&text, "%.2f·%s", math.Abs(float64(term.Weight)), term.Name)
	}
	return text.String()
}

func (f fit) cutoffWarnings() (warnings []string) {
	for _, c := range f.Cutoffs {
		text := "Even in exact arithmetic, " + cutoffName(c) + " drops " + words.Count(c.Dropped, "real direction")
		if len(c.Directions) > 0 {
			text += ", "
			if c.Dropped != 1 {
				text += "the first "
			}
			text += directionText(c.Directions[0])
		}
		warnings = append(warnings, fmt.Sprintf("%s: the coefficient of %s goes from %s to %s.",
			text, f.Names[c.Worst], number.Truth(f.Reference.Values[c.Worst], 4), number.Truth(c.Values[c.Worst], 4)))
	}
	return warnings
}

func (f fit) causes() []doc.Note {
	var notes, algorithms []doc.Note
	for _, r := range f.Routes {
		algorithms = append(algorithms,
			doc.Note{Label: r.Name, Text: words.Sentence("Algorithm: " + r.Algorithm), Detail: true})
		n := doc.Note{Label: r.Name, Detail: f.Judged}
		switch {
		case r.Verdict != nil: // which has said it all
		case r.Error != "":
			n.Text, n.Tone = words.Sentence("No answer: "+r.Error), doc.Bad
			notes = wording.AddCause(notes, n)
		case r.TrustedValues < checked(r):
			n.Text, n.Tone = f.cause(r), wording.BlameTone(r.Blame)
			notes = wording.AddCause(notes, n)
		}
	}
	if f.Judged {
		for _, text := range f.cutoffWarnings() {
			notes = append(notes, doc.Note{Text: text, Detail: true})
		}
	}
	return append(notes, algorithms...)
}

func (f fit) cause(r verify.FitRoute) string {
	text := "Loses " + words.Count(checked(r)-r.TrustedValues, "coefficient")
	if rank := f.Reference.Rank; rank != nil && *rank < len(f.Reference.SingularValues) &&
		r.Blame == verify.BlameProblem &&
		r.Cause != verify.CauseCutoff {
		return text + ". It is backward stable, but the rank is not full, " +
			"and a change at rounding level picks another solution."
	}
	switch r.Cause {
	case verify.CauseInput:
		text += "; rounding the input to " + string(r.Precision) + " already loses some"
	case verify.CauseCutoff:
		text += " to its cut-off; rounding alone makes a relative error of " + number.Rough(r.RoundingError)
	case verify.CauseForming:
		text += " in the normal equations, which square the condition number"
	case verify.CauseSolver:
		text += " in the solver"
	}
	switch {
	case r.Blame == verify.BlameAlgorithm:
		return text + ". It is not backward stable here."
	case r.Blame == verify.BlameProblem && r.Cause != verify.CauseCutoff:
		return text + ". It is backward stable: the problem is ill-conditioned."
	}
	return text + "."
}

func (f fit) proved() []doc.Note {
	matrix := "The matrix"
	if f.isCentered() {
		matrix = "The centred matrix"
	}
	n := wording.SpectrumNote(matrix, f.Reference.DesignSpectrum)
	if e := f.Reference.TrainError; e != nil {
		n.Text += " The mean squared residual is " + number.Truth(*e, number.ShownDigits) + "."
	}
	for _, s := range f.Reference.Statistics {
		n.Text += f.fitText(s)
	}
	if unresolved := f.Reference.Unresolved; unresolved > 0 {
		return []doc.Note{
			n,
			{
				Text: "Too near zero to resolve, and not proved zero: " + words.Count(unresolved, "coefficient") + ".",
				Tone: doc.Doubtful,
			},
		}
	}
	return []doc.Note{n}
}

// fitText gives a target's R² and residual deviation, with a leading space.
func (f fit) fitText(s verify.FitStatistics) string {
	if s.RSquared == nil {
		return ""
	}
	text := " R² is "
	if len(f.Reference.Statistics) > 1 {
		text = " For " + s.Target + ", R² is "
	}
	text += number.Truth(*s.RSquared, number.ShownDigits)
	if s.Sigma != nil {
		text += fmt.Sprintf(", and the residual deviation %s on %s of freedom",
			number.Truth(*s.Sigma, number.ShownDigits), words.Count(s.Freedom, "degree"))
	}
	return text + "."
}
