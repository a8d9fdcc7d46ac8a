package verify

// Writing the findings of svm.

import (
	"context"
	"errors"
	"math/big"
	"slices"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/classifier"
	"github.com/truedigits/truedigits/verify/internal/svm"
)

type (
	svmOutcome = audit.Outcome[*classifier.Model, *classifier.Measurement]
	svmAttempt = audit.Attempt[*classifier.Model, *classifier.Measurement]
)

func (a svmAudit) describe(ctx context.Context, o *svmOutcome) *SVMFindings {
	f := a.blankFindings()
	f.Reference.Proof = proofOf(o)
	if unproved, ok := errors.AsType[*svm.NotProvedError](o.NotProved); ok {
		f.Reference.Reason = unproved.Reason
	}
	for _, attempt := range o.Attempts {
		f.Routes = append(f.Routes, svmRouteOf(attempt))
	}
	if o.Reference == nil {
		return f
	}
	d := svmDescriber{o.Reference.(*classifier.Reference), o, f}
	d.describePairs()
	if err := d.describePredictions(ctx); err != nil {
		f.Warnings = append(f.Warnings, "the predictions were not compared: "+err.Error())
	}
	for k, attempt := range o.Attempts {
		if route := &f.Routes[k]; route.Answer != nil && !attempt.IsResult() {
			route.RunOn = d.runOnOf(attempt)
			route.Cause = d.causeOf(*route)
		}
	}
	for _, trial := range o.Trials {
		if trial.Always { // the others are for a result, whose verdict has the best
			f.Remedies = append(f.Remedies, d.remedyOf(trial))
		}
	}
	return f
}

func (a svmAudit) blankFindings() *SVMFindings {
	standardized := a.Scaling == classifier.Standard || a.Scaling == classifier.Sample
	f := &SVMFindings{
		Kernel: a.kernelInfo,
		C:      optionalNumber(a.Costs.C), Weighted: a.Weights != nil, Tolerance: Number(a.Solver.Tolerance),
		Classes: a.Classes, Labels: a.ClassOf, TestRows: len(a.TestClassOf),
		Centered: standardized || a.Scaling == classifier.Centered, Standardized: standardized,
	}
	if a.Scaling != classifier.Unscaled {
		f.Scaling = Scaling(a.Scaling)
	}
	if rows, _ := a.Data.Dims(); len(a.Rows) < rows {
		f.Rows = a.Rows
	}
	for _, weight := range a.Costs.ClassWeights {
		f.ClassWeights = append(f.ClassWeights, nearestNumber(weight))
	}
	if len(a.Pairs) > 1 {
		return f
	}
	f.Classes, f.Labels = a.ClassesOf(a.Pairs[0]), a.Pairs[0].Y
	f.C = optionalNumber(a.Costs.OfPair(0))
	if a.Reversed {
		slices.Reverse(f.ClassWeights)
	}
	return f
}

func optionalNumber(x *big.Rat) Number {
	if x == nil {
		return undefined
	}
	return nearestNumber(x)
}

func svmRouteOf(a *svmAttempt) SVMRoute {
	route := SVMRoute{
		Name: a.Name, Algorithm: a.Algorithm, Precision: Precision(a.Format),
		Verdict: judgementOf(a), Error: errorText(a.Failure), NotChecked: a.Missing,
	}
	if a.Failure == nil {
		route.Iterations, route.Stop = a.Answer.Iterations, string(a.Answer.Stop)
	}
	return route
}

// svmDescriber fills in findings that have a reference.
type svmDescriber struct {
	*classifier.Reference
	outcome  *svmOutcome
	findings *SVMFindings
}

func (d svmDescriber) describePairs() {
	f := d.findings
	var pairs []SVMPair
	for k, pair := range d.Pairs {
		p := SVMPair{
			Classes: d.ClassesOf(pair), Points: pair.Points, Labels: pair.Y,
			C: optionalNumber(d.Costs.OfPair(k)), Reference: d.optimumOf(k),
		}
		for n, a := range d.outcome.Attempts {
			if a.Measurement == nil {
				continue
			}
			answer := d.answerOf(a, k)
			p.Routes = append(p.Routes, SVMRoute{Name: a.Name, Precision: Precision(a.Format), Answer: answer})
			f.Routes[n].Answer = f.Routes[n].Answer.with(answer, pair.Points, len(d.Pairs))
		}
		pairs = append(pairs, p)
	}
	if len(pairs) == 1 {
		f.Reference = pairs[0].Reference
		return
	}
	f.Pairs = pairs
	f.Reference = d.sumOf(pairs)
}

func (d svmDescriber) optimumOf(pair int) SVMReference {
	r, digits := d.Optima[pair], d.outcome.Working
	ref := SVMReference{
		Proof:     Proof{Certified: true, Digits: d.outcome.Digits, Bits: r.Bits, Quick: d.Quick},
		Objective: enclosureOf(r.Objective, digits), Bias: enclosureOf(r.Bias, digits),
		WeightNorm: enclosureOf(r.Norm, digits), Alpha: enclosuresOf(r.Alpha, digits),
		Free: r.Free, Capped: r.Capped, Ties: r.Ties, Rational: r.Exact, Unresolved: r.Unresolved(),
		AlphaUnique: Uniqueness(r.AlphaUnique), SumsUnique: Uniqueness(r.SumsUnique),
		BiasUnique:    Uniqueness(r.BiasUnique),
		Misclassified: d.Pairs[pair].Tally(r.Predictions()).Misclassified,
	}
	if d.Quick {
		ref.Digits = d.Digits
	}
	if r.Weights != nil {
		ref.Weights = enclosuresOf(r.Weights, digits)
	}
	if margin := r.Margin(); margin.IsFinite() {
		ref.Margin = enclosureOf(margin, digits)
	}
	if r.BiasUnique == svm.NotUnique {
		ref.BiasRange = []Enclosure{enclosureOf(r.LowBias, digits), enclosureOf(r.HighBias, digits)}
	}
	for i, alpha := range r.Alpha {
		if alpha.Sign() > 0 {
			ref.Support = append(ref.Support, i)
		}
	}
	return ref
}

// sumOf is the reference of more than two classes.
func (d svmDescriber) sumOf(pairs []SVMPair) SVMReference {
	sum := SVMReference{
		Proof: pairs[0].Reference.Proof, Rational: true, AlphaUnique: Unique, SumsUnique: Unique, BiasUnique: Unique,
	}
	var objective precision.Ball
	for k, pair := range pairs {
		ref := pair.Reference
		sum.Bits = max(sum.Bits, ref.Bits)
		objective = objective.Add(d.Optima[k].Objective, uint(sum.Bits)+audit.ErrorBits)
		sum.Support = withPoints(sum.Support, ref.Support, pair.Points)
		sum.Free += ref.Free
		sum.Capped += ref.Capped
		sum.Ties += ref.Ties
		sum.Unresolved += ref.Unresolved
		sum.Rational = sum.Rational && ref.Rational
		sum.AlphaUnique = sum.AlphaUnique.and(ref.AlphaUnique)
		sum.SumsUnique = sum.SumsUnique.and(ref.SumsUnique)
		sum.BiasUnique = sum.BiasUnique.and(ref.BiasUnique)
	}
	sum.Objective = enclosureOf(objective, d.outcome.Working)
	return sum
}

func (u Uniqueness) and(v Uniqueness) Uniqueness {
	if u == NotUnique || v == Unique {
		return u
	}
	return v
}

// withPoints adds some of a pair's points to a sorted list.
func withPoints(list, some, points []int) []int {
	for _, i := range some {
		list = append(list, points[i])
	}
	slices.Sort(list)
	return slices.Compact(list)
}

func (d svmDescriber) answerOf(a *svmAttempt, pair int) *SVMAnswer {
	m, e := a.Answer.Pairs[pair], a.Measurement.Pairs[pair]
	answer := &SVMAnswer{
		Digits: Number(classifier.ClassifierError(e).Digits(d.Digits)), Bias: Number(m.Bias),
		BiasError: measuredSize(e.Bias), WeightError: measuredSize(e.Weights),
		DecisionError: measuredNumber(e.Decisions),
		Objective:     measuredNumber(e.Objective), ObjectiveError: measuredSize(e.ObjectiveError),
		KKTViolation: measuredNumber(e.Violation), ConditionError: new(measuredNumber(e.Residual)),
		EqualityResidual: measuredNumber(e.Equality), BoxViolation: measuredNumber(e.Box),
		DualityGap: measuredNumber(e.Gap), BackwardError: measuredNumber(e.Backward) / Number(a.Format.Epsilon()),
		Gained: e.Gained, Lost: e.Lost, Training: Predictions(d.Pairs[pair].Tally(e.Predictions)),
	}
	if a.Answer.NoBias {
		answer.BiasError = undefined
	}
	for i, alpha := range m.Alpha {
		answer.Alpha = append(answer.Alpha, Number(alpha))
		if d.Optima[pair].SumsUnique == svm.Unique {
			answer.AlphaErrors = append(answer.AlphaErrors, measuredSize(e.Alpha[i]))
		}
	}
	return answer
}

// with adds the answer of one of so many pairs to a sum, which starts as nil.
func (sum *SVMAnswer) with(a *SVMAnswer, points []int, pairs int) *SVMAnswer {
	if pairs == 1 {
		return a
	}
	if sum == nil {
		sum = &SVMAnswer{Digits: a.Digits, Alpha: []Number{}, Bias: undefined, ConditionError: new(Number)}
	}
	sum.Digits = min(sum.Digits, a.Digits)
	sum.BiasError = max(sum.BiasError, a.BiasError)
	sum.WeightError = max(sum.WeightError, a.WeightError)
	sum.DecisionError = max(sum.DecisionError, a.DecisionError)
	sum.ObjectiveError = max(sum.ObjectiveError, a.ObjectiveError)
	sum.KKTViolation = max(sum.KKTViolation, a.KKTViolation)
	*sum.ConditionError = max(*sum.ConditionError, *a.ConditionError)
	sum.EqualityResidual = max(sum.EqualityResidual, a.EqualityResidual, -a.EqualityResidual)
	sum.BoxViolation = max(sum.BoxViolation, a.BoxViolation)
	sum.BackwardError = max(sum.BackwardError, a.BackwardError)
	sum.Objective += a.Objective
	sum.DualityGap += a.DualityGap
	sum.Gained = withPoints(sum.Gained, a.Gained, points)
	sum.Lost = withPoints(sum.Lost, a.Lost, points)
	return sum
}

// measuredNumber is the midpoint of x, but 0 for a quantity too small to tell from 0, and
// undefined for one whose enclosure is too wide to say that.
func measuredNumber(x precision.Ball) Number {
	if x.Sign() != 0 {
		return numberOf(x)
	}
	return measuredSize(audit.RangeOf(x))
}

func measuredSize(size audit.Range) Number {
	const negligible = -40
	switch {
	case !size.Low.IsZero():
		return Number(size.Estimate())
	case size.High.Less(precision.Pow2(negligible)):
		return 0
	}
	return undefined
}

func (d svmDescriber) describePredictions(ctx context.Context) error {
	f := d.findings
	var models []*classifier.Measurement
	var answers []*SVMAnswer
	for k, a := range d.outcome.Attempts {
		if a.Measurement != nil {
			models = append(models, a.Measurement)
			answers = append(answers, f.Routes[k].Answer)
		}
	}
	training, err := d.TallyTraining(ctx, models)
	if err != nil {
		return err
	}
	f.Reference.Misclassified = training.Optimum.Misclassified
	for k, answer := range answers {
		answer.Training = Predictions(training.Models[k])
	}
	if f.TestRows == 0 {
		return nil
	}
	test, err := d.TallyTest(ctx, models)
	if err != nil {
		return err
	}
	f.Reference.TestMisclassified = test.Optimum.Misclassified
	for k, answer := range answers {
		answer.Test = new(Predictions(test.Models[k]))
	}
	return nil
}

func (d svmDescriber) digitsOf(m *classifier.Measurement) Number {
	return Number(m.Worst(classifier.ClassifierError).Digits(d.Digits))
}

func (d svmDescriber) runOnOf(a *svmAttempt) *SVMRunOn {
	model, measured := a.Answer.RunOn, a.Measurement.RunOn
	if model == nil {
		return nil
	}
	return &SVMRunOn{
		Iterations: model.Iterations, Stop: string(model.Stop), Digits: d.digitsOf(measured),
		WeightError: measuredSize(measured.Worst(func(e *svm.Errors) audit.Range { return e.Weights })),
	}
}

// causeOf says why a route that has an answer lost digits.
func (d svmDescriber) causeOf(r SVMRoute) Cause {
	const capped = string(svm.Capped)
	trusted := Number(d.outcome.TrustDigits)
	switch {
	case r.Answer.Digits >= trusted:
		return ""
	case r.RunOn == nil:
		return CauseForming
	case r.RunOn.Digits >= min(r.Answer.Digits+1, trusted):
		return CauseTolerance
	}
	// A violation far above the tolerance was hidden from SMO by rounding.
	slow := r.Stop == capped || r.RunOn.Stop == capped && r.Answer.KKTViolation < 10*d.findings.Tolerance
	if slow && !(r.Name == classifier.RouteCache32 && d.convergesEasily()) {
		return CauseIterations
	}
	return CauseRounding
}

// convergesEasily reports whether SMO without the cache was run, and needed under a tenth of the cap.
func (d svmDescriber) convergesEasily() bool {
	return slices.ContainsFunc(d.findings.Routes, func(r SVMRoute) bool {
		return r.Name == classifier.RouteSMO && r.Stop == string(svm.Converged) &&
			r.Iterations < len(d.Pairs)*d.Solver.MaxIterations/10
	})
}

func (d svmDescriber) remedyOf(t audit.Trial[*classifier.Model, *classifier.Measurement]) SVMRemedy {
	model, measured := t.Attempt.Answer, t.Attempt.Measurement
	remedy := SVMRemedy{
		Change: t.Advice, Flags: t.Flags, Route: t.Route,
		ChangesProblem: t.Flags != classifier.CenterFlag || !d.ShiftInvariant(),
		Digits:         undefined, RunOnDigits: undefined, Iterations: model.Iterations, Stop: string(model.Stop),
	}
	if measured == nil { // the audit was cancelled
		return remedy
	}
	remedy.Digits, remedy.RunOnDigits = d.digitsOf(measured), d.digitsOf(measured.RunOn)
	var flipped []int
	for k, pair := range d.Pairs {
		flipped = withPoints(flipped, pair.Tally(measured.Pairs[k].Predictions).Flipped, pair.Points)
	}
	remedy.Flips = len(flipped)
	return remedy
}
