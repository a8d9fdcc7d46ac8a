package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/truedigits/truedigits/verify"
)

func (s svm) verdict() []note {
	ref := s.Reference
	margin := "the margin " + truth(ref.Margin, shownDigits)
	if ref.Margin == (verify.Enclosure{}) {
		margin = "‖w‖ = " + truth(ref.WeightNorm, shownDigits) + " (one answer for every point)"
	}
	notes := []note{s.outcome(), {text: fmt.Sprintf("The optimum has %s (%d at C), %s, the bias %s and the objective %s. The class %s is +1.",
		count(len(ref.Support), "support vector"), ref.Capped, margin, truth(ref.Bias, shownDigits), truth(ref.Objective, shownDigits), excerpt(s.Classes[1]))}}
	if len(s.answered) == 0 {
		notes = notes[1:]
	}
	if advice := s.advice(); advice != "" {
		notes = append(notes, note{text: advice})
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

func (s svm) outcome() note {
	var digits, flipping []string
	n, doubt := note{tone: good}, false
	for _, r := range s.answered {
		digits = append(digits, r.Name+" "+digitsText(r.Answer.Digits))
		flipped, undecided := flips(r)
		if doubt = doubt || undecided > 0; flipped > 0 {
			flipping, n.tone = append(flipping, fmt.Sprintf("%s flips %d", r.Name, flipped)), bad
		} else if r.Answer.Digits < s.TrustDigits && n.tone == good {
			n.tone = doubtful
		}
	}
	n.text = "Correct digits of the classifier: " + strings.Join(digits, ", ") + ". "
	switch {
	case flipping != nil:
		n.text += fmt.Sprintf("Of %s, %s.", count(len(s.Labels)+s.TestRows, "prediction"), list(flipping))
	case doubt:
		n.text += "No prediction is proved to flip."
	default:
		n.text += "No prediction flips."
	}
	return n
}

// advice names the first remedy after which every route that it was run on is trusted.
func (s svm) advice() string {
	for _, remedy := range s.Remedies {
		if slices.ContainsFunc(s.Remedies, func(r verify.SVMRemedy) bool { return r.Flags == remedy.Flags && !s.cured(r) }) {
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
		warnings = append(warnings, "α is not unique: the reference is one optimum, and models are judged by w, the bias and the objective, not by α.")
	case ref.SumsUnique != verify.Unique:
		warnings = append(warnings, "α may not be unique: the reference is one optimum, and models are judged by w, the bias and the objective, not by α.")
	case ref.AlphaUnique == verify.NotUnique:
		warnings = append(warnings, "α is not unique, because equal points can share it in any way: the reference gives them equal shares, and their sum is compared.")
	case ref.AlphaUnique != verify.Unique:
		warnings = append(warnings, "α may not be unique among equal points: the reference gives them equal shares, and their sum is compared.")
	}
	if len(ref.BiasRange) == 2 {
		warnings = append(warnings, fmt.Sprintf("The bias is not unique: every value from %s to %s is optimal, and the reference gives the middle.",
			truth(ref.BiasRange[0], shownDigits), truth(ref.BiasRange[1], shownDigits)))
	}
	for _, r := range s.answered {
		if len(r.NotChecked) > 0 {
			warnings = append(warnings, fmt.Sprintf("%s has no %s, which was not checked; its predictions use the one that LIBSVM would choose.", r.Name, list(r.NotChecked)))
		}
		if _, undecided := flips(r); undecided > 0 {
			warnings = append(warnings, fmt.Sprintf("%s: %s too near the boundary to compare.", r.Name, count(undecided, "point")))
		}
	}
	return warnings
}

// unmeasured says how the routes ended where there is nothing to judge them by.
func (s svm) unmeasured() []note {
	var notes []note
	for _, r := range s.Routes {
		if r.Stop != "" {
			notes = append(notes, note{label: r.Name, text: fmt.Sprintf("%s after %s; its answer cannot be judged.", r.Stop, count(r.Iterations, "iteration"))})
		}
	}
	return notes
}

func (s svm) causes() []note {
	var notes []note
	for _, r := range s.Routes {
		switch {
		case r.Answer == nil:
			notes = append(notes, note{label: r.Name, text: sentence("No answer: " + r.Error), tone: bad})
		case r.Answer.Digits >= s.TrustDigits && r.Stop != "capped":
			notes = append(notes, note{label: r.Name, text: "Trusted." + runOn(r), tone: good, detail: r.RunOn == nil})
		case r.Cause == verify.CauseTolerance:
			notes = append(notes, note{label: r.Name, text: s.diagnosis(r), tone: doubtful})
		default:
			notes = append(notes, note{label: r.Name, text: s.diagnosis(r), tone: bad})
		}
		notes = append(notes, note{label: r.Name, text: sentence("Algorithm: " + r.Algorithm), detail: true})
	}
	return notes
}

func runOn(r verify.SVMRoute) string {
	switch {
	case r.RunOn == nil || r.Stop != "converged":
		return ""
	case r.RunOn.Stop == "capped":
		return fmt.Sprintf(" With no tolerance it has %s digits at the cap of %s.", digitsText(r.RunOn.Digits), count(r.RunOn.Iterations, "iteration"))
	}
	return fmt.Sprintf(" With no tolerance, rounding leaves it %s digits.", digitsText(r.RunOn.Digits))
}

func (s svm) diagnosis(r verify.SVMRoute) string {
	switch {
	case r.Stop == "capped" && r.Cause == verify.CauseRounding:
		return fmt.Sprintf("Rounding the kernel to float32 is to blame: it had not converged after %s, and without that rounding it does.", count(r.Iterations, "iteration"))
	case r.Stop == "capped":
		return fmt.Sprintf("It had not converged at the cap of %s (--max-iter).", count(r.Iterations, "iteration"))
	case r.Cause == verify.CauseTolerance:
		return fmt.Sprintf("The stopping tolerance (--tol %s) is to blame.", exact(s.Tolerance)) + runOn(r)
	case r.Cause == verify.CauseIterations:
		return "It met its tolerance far from the optimum, and closes in too slowly." + runOn(r)
	case r.Cause == verify.CauseRounding && r.Stop == "stalled":
		return fmt.Sprintf("Rounding is to blame: its steps stopped changing α while KKT was still violated by %s.", rough(r.Answer.KKTViolation))
	case r.Cause == verify.CauseRounding:
		return fmt.Sprintf("Rounding is to blame: it reported convergence with a true KKT violation of %s.", rough(r.Answer.KKTViolation)) + runOn(r)
	case r.Cause == verify.CauseForming:
		return "Even with the true support set, the dual problem loses these digits once K and α are rounded. No solver of the dual can be relied on here."
	}
	text := fmt.Sprintf("It violates the KKT conditions by %s", rough(r.Answer.KKTViolation))
	if r.Answer.KKTViolation <= s.Tolerance {
		return text + fmt.Sprintf(", as a stopping tolerance of %s allows.", exact(s.Tolerance))
	}
	return text + fmt.Sprintf(", more than a stopping tolerance of %s explains. Check that C and the kernel are those it was trained with.", exact(s.Tolerance))
}

func (s svm) proved() []note {
	ref := s.Reference
	arithmetic := "in ball arithmetic"
	if ref.Rational {
		arithmetic = "in exact rational arithmetic"
	}
	notes := []note{
		{text: fmt.Sprintf("The problem is convex and the KKT conditions were proved %s, so this is a global optimum. α is %s, and the bias is %s.",
			arithmetic, uniqueness(ref.AlphaUnique), uniqueness(ref.BiasUnique)), detail: true},
		{text: fmt.Sprintf("It misclassifies %d of %s.", ref.Misclassified, count(len(s.Labels), "training point")), detail: true},
	}
	if s.TestRows > 0 {
		notes[1].text = strings.TrimSuffix(notes[1].text, ".") + fmt.Sprintf(" and %d of %s.", ref.TestMisclassified, count(s.TestRows, "test point"))
	}
	if ref.Ties > 0 {
		certainty := "on the margin, or too near it to tell,"
		if ref.Rational {
			certainty = "exactly on the margin"
		}
		notes = append(notes, note{text: fmt.Sprintf("The optimum is degenerate, with %s %s whose α is at a bound.", count(ref.Ties, "point"), certainty), detail: true})
	}
	if ref.Unresolved > 0 {
		notes = append(notes, note{text: fmt.Sprintf("Enclosed around zero, but not proved zero: %s.", count(ref.Unresolved, "value"))})
	}
	return notes
}

func uniqueness(u verify.Uniqueness) string {
	if u == verify.Unique || u == verify.NotUnique {
		return string(u)
	}
	return "not proved unique"
}
