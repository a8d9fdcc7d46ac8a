package reports

import (
	"fmt"
	"math"
	"strings"

	"github.com/truedigits/truedigits/verify"
)

func (f fit) verdict() []note {
	if len(f.answered) == 0 {
		return []note{{text: "No route gave an answer.", tone: bad}}
	}
	var digits []string
	trusted := true
	for _, r := range f.answered {
		digits = append(digits, r.Name+" "+digitsText(r.Values[weakest(r)].Digits))
		trusted = trusted && r.TrustedValues == len(r.Values)
	}
	n := note{text: "Correct digits of the worst coefficient: " + strings.Join(digits, ", ") + ".", tone: good}
	if !trusted {
		n.tone = doubtful
	}
	if last := len(f.Remedies) - 1; last >= 0 && !trusted {
		r := f.Remedies[last]
		n.text += fmt.Sprintf(" Remedy: %s (%d of %d trusted).", r.Change, r.TrustedComponents, r.Components)
	}
	notes := []note{n}
	if rank := f.Reference.Rank; rank != nil && *rank < len(f.Names) && !(f.Ridge > 0) {
		notes = append(notes, note{text: fmt.Sprintf("The rank is %d for %s, so many solutions fit equally well; the true one here has the least norm.",
			*rank, count(len(f.Names), "coefficient"))})
	}
	return notes
}

func cutoffName(c verify.Cutoff) string {
	value := shortExponent(formatNumber(c.RCond, 'g', 2))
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
		text := "Even in exact arithmetic, " + cutoffName(c) + " drops " + count(c.Dropped, "real direction")
		if len(c.Directions) > 0 {
			text += map[bool]string{true: ", ", false: ", the first "}[c.Dropped == 1] + directionText(c.Directions[0])
		}
		warnings = append(warnings, fmt.Sprintf("%s: the coefficient of %s goes from %s to %s.",
			text, f.Names[c.Worst], truth(f.Reference.Values[c.Worst], 4), truth(c.Values[c.Worst], 4)))
	}
	return warnings
}

func (f fit) causes() []note {
	var notes, algorithms []note
	for _, r := range f.Routes {
		algorithms = append(algorithms, note{label: r.Name, text: sentence("Algorithm: " + r.Algorithm), detail: true})
		switch {
		case r.Error != "":
			notes = addCause(notes, note{label: r.Name, text: sentence("No answer: " + r.Error), tone: bad})
		case r.TrustedValues < len(r.Values):
			notes = addCause(notes, note{label: r.Name, text: f.cause(r), tone: blameTone(r.Blame)})
		}
	}
	return append(notes, algorithms...)
}

func (f fit) cause(r verify.FitRoute) string {
	text := "Loses " + count(len(r.Values)-r.TrustedValues, "coefficient")
	if rank := f.Reference.Rank; rank != nil && *rank < len(f.Reference.SingularValues) && r.Blame == verify.BlameProblem && r.Cause != verify.CauseCutoff {
		return text + ". It is backward stable, but the rank is not full, and a change at rounding level picks another solution."
	}
	switch r.Cause {
	case verify.CauseInput:
		text += "; rounding the input to " + string(r.Precision) + " already loses some"
	case verify.CauseCutoff:
		text += " to its cut-off; rounding alone makes a relative error of " + rough(r.RoundingError)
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

func (f fit) proved() []note {
	matrix := "The matrix"
	if f.Intercept && f.Ridge > 0 {
		matrix = "The centred matrix"
	}
	n := spectrumNote(matrix, f.Reference.DesignSpectrum)
	if e := f.Reference.TrainError; e != nil {
		n.text += " The mean squared residual is " + truth(*e, shownDigits) + "."
	}
	if unresolved := f.Reference.Unresolved; unresolved > 0 {
		return []note{n, {text: "Too near zero to resolve, and not proved zero: " + count(unresolved, "coefficient") + ".", tone: doubtful}}
	}
	return []note{n}
}
