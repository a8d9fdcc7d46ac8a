package svm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/words"
	"github.com/truedigits/truedigits/verify"
)

// verdict has, after a result's own, only its distance from the optimum.
func (s svm) verdict() []doc.Note {
	var notes []doc.Note
	for _, r := range s.shown {
		if s.hasResult && (r.Verdict == nil || len(r.Verdict.Flags) == 0) {
			notes = append(notes, s.distance(r))
		}
	}
	if s.hasResult {
		return notes
	}
	if len(s.answered) > 0 {
		notes = append(notes, s.outcome())
	}
	if advice := s.advice(); advice != "" {
		notes = append(notes, doc.Note{Text: advice})
	}
	return append(notes, doc.Note{Text: s.optimum()})
}

func (s svm) optimum() string {
	ref := s.Reference
	vectors := words.Count(len(ref.Support), "support vector")
	objective := number.Truth(ref.Objective, number.ShownDigits)
	if len(s.Pairs) > 0 {
		return fmt.Sprintf("The optima of the %d pairs of classes have %s, and their objectives sum to %s.",
			len(s.Pairs), vectors, objective)
	}
	margin := "the margin " + number.Truth(ref.Margin, number.ShownDigits)
	if ref.Margin == (verify.Enclosure{}) {
		margin = "‖w‖ = " + number.Truth(ref.WeightNorm, number.ShownDigits) + " (one answer for every point)"
	}
	return fmt.Sprintf("The optimum has %s (%d at C), %s, the bias %s and the objective %s. The class %s is +1.",
		vectors, ref.Capped, margin, number.Truth(ref.Bias, number.ShownDigits), objective, words.Excerpt(s.Classes[1]))
}

// flips counts a route's predictions that flip, and those that may.
func flips(r verify.SVMRoute) (flipped, undecided int) {
	flipped, undecided = len(r.Answer.Training.Flipped), r.Answer.Training.Undecided
	if test := r.Answer.Test; test != nil {
		return flipped + len(test.Flipped), undecided + test.Undecided
	}
	return flipped, undecided
}

func (s svm) predictions() string { return words.Count(len(s.Labels)+s.TestRows, "prediction") }

// flipText says what a route does to the predictions, as a predicate.
func (s svm) flipText(r verify.SVMRoute) string {
	switch flipped, undecided := flips(r); {
	case flipped > 0:
		return fmt.Sprintf("flips %d of %s", flipped, s.predictions())
	case undecided > 0:
		return "is not proved to flip any of " + s.predictions()
	}
	return "flips none of " + s.predictions()
}

func (s svm) distance(r verify.SVMRoute) doc.Note {
	n := doc.Note{Text: fmt.Sprintf(
		"Beside the proved optimum it %s, and its w and decision values have %s correct digits.",
		s.flipText(r), number.DigitsText(r.Answer.Digits))}
	if len(s.shown) > 1 {
		n.Label = r.Name
	}
	return n
}

// routeSubjects are the routes for a reader who has not met their names.
var routeSubjects = map[string]string{
	"smo-cache32": "A solver like LIBSVM or SVC",
	"smo":         "SMO",
	"kkt":         "A direct solve",
}

// outcome answers "can I trust the usual solver on these data?", for the route that is
// most like it.
func (s svm) outcome() doc.Note {
	likeLIBSVM := slices.IndexFunc(s.answered, func(r verify.SVMRoute) bool { return r.Name == "smo-cache32" })
	r := s.answered[max(likeLIBSVM, 0)]
	flipped, _ := flips(r)
	finding, tone := "finds this classifier", doc.Good
	switch {
	case r.Answer.Digits >= s.TrustDigits && r.Stop != "capped":
	case r.Cause == verify.CauseTolerance:
		finding = "finds this classifier as closely as its tolerance lets it"
	default:
		finding, tone = "does not find this classifier", doc.Bad
	}
	if flipped > 0 && tone == doc.Good {
		tone = doc.Doubtful
	}
	return doc.Note{Tone: tone, Text: fmt.Sprintf("%s %s: %s %s, and has %s correct digits.",
		cmp.Or(routeSubjects[r.Name], "The route"), finding, r.Name, s.flipText(r), number.DigitsText(r.Answer.Digits))}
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
	case ref.SumsUnique != verify.Unique:
		warnings = append(warnings, notUnique(ref.SumsUnique)+": the reference is one optimum, "+
			"and models are compared by w, the bias and the objective, not by α.")
	case ref.AlphaUnique != verify.Unique:
		warnings = append(warnings, notUnique(ref.AlphaUnique)+", because equal points can share it: "+
			"the reference shares it as their bounds do, and their sum is compared.")
	}
	if len(ref.BiasRange) == 2 {
		warnings = append(warnings, fmt.Sprintf(
			"The bias is not unique: every value from %s to %s is optimal, and the reference gives the middle.",
			number.Truth(ref.BiasRange[0], number.ShownDigits), number.Truth(ref.BiasRange[1], number.ShownDigits)))
	}
	if len(s.Rows) > 0 {
		warnings = append(warnings,
			fmt.Sprintf("Rows of weight 0 take no part, so the tables number only the other %d.", len(s.Rows)))
	}
	for _, r := range s.shown {
		if len(r.NotChecked) > 0 {
			warnings = append(warnings, fmt.Sprintf(
				"%s has no %s, so its predictions use the one that LIBSVM would choose.",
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
		if r.Verdict != nil { // which has said it all
			continue
		}
		cause := s.cause(r)
		cause.Label = r.Name
		cause.Detail = cause.Detail || !s.isShown(r)
		algorithm := doc.Note{Label: r.Name, Text: words.Sentence("Algorithm: " + r.Algorithm), Detail: true}
		notes = append(notes, cause, algorithm)
	}
	return notes
}

func (s svm) cause(r verify.SVMRoute) doc.Note {
	switch {
	case r.Answer == nil:
		return doc.Note{Text: words.Sentence("No answer: " + r.Error), Tone: doc.Bad}
	case r.Answer.Digits >= s.TrustDigits && r.Stop != "capped":
		return doc.Note{Text: "Trusted." + runOn(r), Tone: doc.Good, Detail: r.RunOn == nil}
	case r.Cause == verify.CauseTolerance:
		return doc.Note{Text: s.diagnosis(r), Tone: doc.Doubtful}
	}
	return doc.Note{Text: s.diagnosis(r), Tone: doc.Bad}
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
	if s.hasResult {
		notes = append(notes, doc.Note{Text: s.optimum(), Detail: true})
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

func notUnique(alpha verify.Uniqueness) string {
	if alpha == verify.NotUnique {
		return "α is not unique"
	}
	return "α may not be unique"
}
