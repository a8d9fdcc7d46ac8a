package lstsq

import (
	"fmt"
	"math"
	"strings"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/wording"
	"github.com/truedigits/truedigits/reports/internal/words"
	"github.com/truedigits/truedigits/verify"
)

func (f fit) verdict() []doc.Note {
	if len(f.answered) == 0 {
		return []doc.Note{{Text: "No route gave an answer.", Tone: doc.Bad}}
	}
	var digits []string
	trusted := true
	for _, r := range f.answered {
		digits = append(digits, r.Name+" "+number.DigitsText(r.Values[weakest(r)].Digits))
		trusted = trusted && r.TrustedValues == len(r.Values)
	}
	n := doc.Note{Text: "Correct digits of the worst coefficient: " + strings.Join(digits, ", ") + ".", Tone: doc.Good}
	if !trusted {
		n.Tone = doc.Doubtful
	}
	if last := len(f.Remedies) - 1; last >= 0 && !trusted {
		r := f.Remedies[last]
		n.Text += fmt.Sprintf(" Remedy: %s (%d of %d trusted).", r.Change, r.TrustedComponents, r.Components)
	}
	notes := []doc.Note{n}
	if rank := f.Reference.Rank; rank != nil && *rank < len(f.Names) && !(f.Ridge > 0) {
		notes = append(notes, doc.Note{
			Text: fmt.Sprintf(
				"The rank is %d for %s, so many solutions fit equally well; the true one here has the least norm.",
				*rank, words.Count(len(f.Names), "coefficient")),
		})
	}
	return notes
}

func cutoffName(c verify.Cutoff) string {
	value := number.ShortExponent(number.Format(c.RCond, 'g', 2))
	switch c.Name {
	case "numpy":
		return "NumPy's default cut-off (" + value + ")"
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
		switch {
		case r.Error != "":
			notes = wording.AddCause(notes,
				doc.Note{Label: r.Name, Text: words.Sentence("No answer: " + r.Error), Tone: doc.Bad})
		case r.TrustedValues < len(r.Values):
			notes = wording.AddCause(notes, doc.Note{Label: r.Name, Text: f.cause(r), Tone: wording.BlameTone(r.Blame)})
		}
	}
	return append(notes, algorithms...)
}

func (f fit) cause(r verify.FitRoute) string {
	text := "Loses " + words.Count(len(r.Values)-r.TrustedValues, "coefficient")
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
	if f.Intercept && f.Ridge > 0 {
		matrix = "The centred matrix"
	}
	n := wording.SpectrumNote(matrix, f.Reference.DesignSpectrum)
	if e := f.Reference.TrainError; e != nil {
		n.Text += " The mean squared residual is " + number.Truth(*e, number.ShownDigits) + "."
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
