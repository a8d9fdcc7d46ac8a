package svm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/words"
	"github.com/truedigits/truedigits/verify"
)

func (s svm) verdict() []doc.Note {
	ref := s.Reference
	margin := "the margin " + number.Truth(ref.Margin, number.ShownDigits)
	if ref.Margin == (verify.Enclosure{}) {
		margin = "‖w‖ = " + number.Truth(ref.WeightNorm, number.ShownDigits) + " (one answer for every point)"
	}
	notes := []doc.Note{
		s.outcome(),
		{Text: fmt.Sprintf("The optimum has %s (%d at C), %s, the bias %s and the objective %s. The class %s is +1.",
			words.Count(len(ref.Support), "support vector"), ref.Capped, margin,
			number.Truth(ref.Bias, number.ShownDigits), number.Truth(ref.Objective, number.ShownDigits),
			words.Excerpt(s.Classes[1]))},
	}
	if len(s.answered) == 0 {
		notes = notes[1:]
	}
	if advice := s.advice(); advice != "" {
		notes = append(notes, doc.Note{Text: advice})
	}
	return notes
}

// flips counts a route's predictions that flip, and those that may.
func flips(r verify.SVMRoute) (flipped, undecided int) {
	flipped, undecided = len(r.Answer.Training.Flipped), r.Answer.Training.Undecided
	if test := r.Answer.Test; test != nil {
		return flipped + len(test.Flipped), undecided + test.Undecided
	}
	return flipped, undecided
}

func (s svm) outcome() doc.Note {
	var digits, flipping []string
	n, doubt := doc.Note{Tone: doc.Good}, false
	for _, r := range s.answered {
		digits = append(digits, r.Name+" "+number.DigitsText(r.Answer.Digits))
		flipped, undecided := flips(r)
		doubt = doubt || undecided > 0
		if flipped > 0 {
			flipping, n.Tone = append(flipping, fmt.Sprintf("%s flips %d", r.Name, flipped)), doc.Bad
		} else if r.Answer.Digits < s.TrustDigits && n.Tone == doc.Good {
			n.Tone = doc.Doubtful
		}
	}
	n.Text = "Correct digits of the classifier: " + strings.Join(digits, ", ") + ". "
	switch {
	case flipping != nil:
		n.Text += fmt.Sprintf("Of %s, %s.", words.Count(len(s.Labels)+s.TestRows, "prediction"), words.List(flipping))
	case doubt:
		n.Text += "No prediction is proved to flip."
	default:
		n.Text += "No prediction flips."
	}
	return n
}

// advice names the first remedy after which every route that it was run on is trusted.
func (s svm) advice() string {
	for _, remedy := range s.Remedies {
		if slices.ContainsFunc(s.Remedies,
			func(r verify.SVMRemedy) bool { return r.Flags == remedy.Flags && !s.cured(r) }) {
			continue
		}
		text := fmt.Sprintf("What helps: %s (%s)", remedy.Change, remedy.Flags)
		if remedy.ChangesProblem {
			return text + ", which also changes the true classifier."
		}
		return text + ", which leaves the true classifier as it is."
	}
	return ""
}

func (s svm) cured(r verify.SVMRemedy) bool {
	return r.Stop != "capped" && (r.Digits >= s.TrustDigits || r.RunOnDigits >= s.TrustDigits)
}

func (s svm) warnings() []string {
	ref := s.Reference
	var warnings []string
	switch {
	case ref.SumsUnique == verify.NotUnique:
		warnings = append(warnings,
			"α is not unique: the reference is one optimum, and models are judged by w, "+
				"the bias and the objective, not by α.")
	case ref.SumsUnique != verify.Unique:
		warnings = append(warnings,
			"α may not be unique: the reference is one optimum, and models are judged by w, "+
				"the bias and the objective, not by α.")
	case ref.AlphaUnique == verify.NotUnique:
		warnings = append(warnings,
			"α is not unique, because equal points can share it in any way: "+
				"the reference gives them equal shares, and their sum is compared.")
	case ref.AlphaUnique != verify.Unique:
		warnings = append(warnings,
			"α may not be unique among equal points: the reference gives them equal shares, and their sum is compared.")
	}
	if len(ref.BiasRange) == 2 {
		warnings = append(warnings, fmt.Sprintf(
			"The bias is not unique: every value from %s to %s is optimal, and the reference gives the middle.",
			number.Truth(ref.BiasRange[0], number.ShownDigits), number.Truth(ref.BiasRange[1], number.ShownDigits)))
	}
	for _, r := range s.answered {
		if len(r.NotChecked) > 0 {
			warnings = append(warnings, fmt.Sprintf(
				"%s has no %s, which was not checked; its predictions use the one that LIBSVM would choose.",
				r.Name, words.List(r.NotChecked)))
		}
		if _, undecided := flips(r); undecided > 0 {
			warnings = append(warnings,
				fmt.Sprintf("%s: %s too near the boundary to compare.", r.Name, words.Count(undecided, "point")))
		}
	}
	return warnings
}

// unmeasured says how the routes ended where there is nothing to judge them by.
func (s svm) unmeasured() []doc.Note {
	var notes []doc.Note
	for _, r := range s.Routes {
		if r.Stop != "" {
			notes = append(notes, doc.Note{
				Label: r.Name,
				Text: fmt.Sprintf("%s after %s; its answer cannot be judged.", r.Stop,
					words.Count(r.Iterations, "iteration")),
			})
		}
	}
	return notes
}

func (s svm) causes() []doc.Note {
	var notes []doc.Note
	for _, r := range s.Routes {
		switch {
		case r.Answer == nil:
			notes = append(notes, doc.Note{Label: r.Name, Text: words.Sentence("No answer: " + r.Error), Tone: doc.Bad})
		case r.Answer.Digits >= s.TrustDigits && r.Stop != "capped":
			notes = append(notes,
				doc.Note{Label: r.Name, Text: "Trusted." + runOn(r), Tone: doc.Good, Detail: r.RunOn == nil})
		case r.Cause == verify.CauseTolerance:
			notes = append(notes, doc.Note{Label: r.Name, Text: s.diagnosis(r), Tone: doc.Doubtful})
		default:
			notes = append(notes, doc.Note{Label: r.Name, Text: s.diagnosis(r), Tone: doc.Bad})
		}
		notes = append(notes, doc.Note{Label: r.Name, Text: words.Sentence("Algorithm: " + r.Algorithm), Detail: true})
	}
	return notes
}

func runOn(r verify.SVMRoute) string {
	switch {
	case r.RunOn == nil || r.Stop != "converged":
		return ""
	case r.RunOn.Stop == "capped":
		return fmt.Sprintf(" With no tolerance it has %s digits at the cap of %s.", number.DigitsText(r.RunOn.Digits),
			words.Count(r.RunOn.Iterations, "iteration"))
	}
	return fmt.Sprintf(" With no tolerance, rounding leaves it %s digits.", number.DigitsText(r.RunOn.Digits))
}

func (s svm) diagnosis(r verify.SVMRoute) string {
	switch {
	case r.Stop == "capped" && r.Cause == verify.CauseRounding:
		return fmt.Sprintf(
			"Rounding the kernel to float32 is to blame: it had not converged after %s, "+
				"and without that rounding it does.",
			words.Count(r.Iterations, "iteration"))
	case r.Stop == "capped":
		return fmt.Sprintf("It had not converged at the cap of %s (--max-iter).",
			words.Count(r.Iterations, "iteration"))
	case r.Cause == verify.CauseTolerance:
		return fmt.Sprintf("The stopping tolerance (--tol %s) is to blame.", number.Exact(s.Tolerance)) + runOn(r)
	case r.Cause == verify.CauseIterations:
		return "It met its tolerance far from the optimum, and closes in too slowly." + runOn(r)
	case r.Cause == verify.CauseRounding && r.Stop == "stalled":
		return fmt.Sprintf("Rounding is to blame: its steps stopped changing α while KKT was still violated by %s.",
			number.Rough(r.Answer.KKTViolation))
	case r.Cause == verify.CauseRounding:
		return fmt.Sprintf("Rounding is to blame: it reported convergence with a true KKT violation of %s.",
			number.Rough(r.Answer.KKTViolation)) + runOn(r)
	case r.Cause == verify.CauseForming:
		return "Even with the true support set, the dual problem loses these digits once K and α are rounded. " +
			"No solver of the dual can be relied on here."
	}
	text := fmt.Sprintf("It violates the KKT conditions by %s", number.Rough(r.Answer.KKTViolation))
	if r.Answer.KKTViolation <= s.Tolerance {
		return text + fmt.Sprintf(", as a stopping tolerance of %s allows.", number.Exact(s.Tolerance))
	}
	return text + fmt.Sprintf(
		", more than a stopping tolerance of %s explains. Check that C and the kernel are those it was trained with.",
		number.Exact(s.Tolerance))
}

func (s svm) proved() []doc.Note {
	ref := s.Reference
	arithmetic := "in ball arithmetic"
	if ref.Rational {
		arithmetic = "in exact rational arithmetic"
	}
	notes := []doc.Note{
		{
			Text: fmt.Sprintf(
				"The problem is convex and the KKT conditions were proved %s, so this is a global optimum. "+
					"α is %s, and the bias is %s.",
				arithmetic, uniqueness(ref.AlphaUnique), uniqueness(ref.BiasUnique)),
			Detail: true,
		},
		{
			Text: fmt.Sprintf("It misclassifies %d of %s.", ref.Misclassified,
				words.Count(len(s.Labels), "training point")),
			Detail: true,
		},
	}
	if s.TestRows > 0 {
		notes[1].Text = strings.TrimSuffix(notes[1].Text, ".") + fmt.Sprintf(" and %d of %s.", ref.TestMisclassified,
			words.Count(s.TestRows, "test point"))
	}
	if ref.Ties > 0 {
		certainty := "on the margin, or too near it to tell,"
		if ref.Rational {
			certainty = "exactly on the margin"
		}
		notes = append(notes, doc.Note{
			Text: fmt.Sprintf("The optimum is degenerate, with %s %s whose α is at a bound.",
				words.Count(ref.Ties, "point"), certainty),
			Detail: true,
		})
	}
	if ref.Unresolved > 0 {
		notes = append(notes, doc.Note{
			Text: fmt.Sprintf("Enclosed around zero, but not proved zero: %s.",
				words.Count(ref.Unresolved, "value")),
		})
	}
	return notes
}

func uniqueness(u verify.Uniqueness) string {
	if u == verify.Unique || u == verify.NotUnique {
		return string(u)
	}
	return "not proved unique"
}
