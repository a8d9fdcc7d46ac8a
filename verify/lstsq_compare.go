package verify

// Measuring the routes against the proved solution.

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

// cheapRidgeStability is the most coefficients at which a ridge's backward error,
// which takes a second decomposition, is measured with no gate asking for it.
const cheapRidgeStability = 100

func (a *fitAudit) prepareStability(ctx context.Context, f *Fit) (err error) {
	if !a.hasRidge() {
		a.stability = a.truth.modes.Stability()
		return nil
	}
	if a.MaxBackwardError == 0 && len(a.names) > cheapRidgeStability {
		return nil
	}
	x, spared := a.problem.x, 0
	if a.Intercept {
		x, spared = trajectory.WithConstant(x, true), 1
	}
	sample := trajectory.Sample{X: trajectory.Held(x), Y: a.problem.y}
	if a.stability, err = sample.RidgeStability(ctx, a.Ridge, spared, linalg.Options{Digits: defaultDigits, MaxBits: a.MaxBits}); err != nil {
		f.Warnings = append(f.Warnings, "The backward error was not worked out: "+err.Error()+".")
	}
	return ctx.Err()
}

func (a *fitAudit) compareRoutes(ctx context.Context, f *Fit) error {
	a.Progress("comparing the routes", 0.9)
	for i, name := range routesWithResult(a.routes, a.Result != nil) {
		r := FitRoute{Name: name, Precision: a.Precision, RelError: undefined, RoundingError: undefined, BackwardError: undefined}
		var coef []float64
		var err error
		if name == resultRoute {
			r.Algorithm, r.Precision, coef = "computed elsewhere", cmp.Or(a.Result.Precision, Float64), a.Result.Coef
		} else {
			r.Algorithm = fitRoutes[name].algorithm(a.truth.modes.Wide() && (name != "qr" || !a.hasRidge()), a.rcond) + a.Precision.emulation()
			coef, err = fitRoutes[name].run(ctx, a.machine, a.rcond)
		}
		backward := notFinite
		if err != nil {
			r.Error = err.Error()
		} else {
			backward = a.measure(ctx, &r, coef)
			a.explain(&r, f)
		}
		if f.Routes = append(f.Routes, r); i == 0 {
			f.Gates = a.gates(a.evidence(r, coef, backward))
		}
	}
	return ctx.Err()
}

func ballsOf(values []float64) []precision.Ball {
	balls := make([]precision.Ball, len(values))
	for j, v := range values {
		balls[j] = precision.FromFloat64(v)
	}
	return balls
}

// measure fills in the route's errors, and returns its backward error in units of ε.
func (a *fitAudit) measure(ctx context.Context, r *FitRoute, coef []float64) precision.Ball {
	digits := a.truth.digits(ballsOf(coef), a.workingDigits())
	for j, truth := range a.truth.values {
		c := CoefficientError{
			Value: Number(coef[j]), AbsError: numberOf(errorOver(coef[j], truth, precision.FromInt64(1))),
			RelError: undefined, Digits: digits[j],
		}
		if truth.Sign() != 0 {
			c.RelError = numberOf(errorOver(coef[j], truth, truth))
		}
		r.Values = append(r.Values, c)
	}
	if r.TrustedValues = a.countTrusted(digits); !machine.AllFinite(coef) {
		return notFinite
	}
	r.RelError = numberOf(relativeDistance(exactRow(coef), a.truth.row()))
	if r.Name == "svd" && a.cut != nil {
		r.RoundingError = numberOf(relativeDistance(exactRow(coef), a.cut.row()))
	}
	if a.stability == nil {
		return notFinite
	}
	backward := a.stability.BackwardError(ctx, coef).Div(precision.FromFloat64(r.Precision.Epsilon()), errorBits)
	r.BackwardError = numberOf(backward)
	return backward
}

// explain says whose fault the route's loss is, and in which step.
func (a *fitAudit) explain(r *FitRoute, f *Fit) {
	count := len(r.Values)
	if r.TrustedValues == count {
		r.Blame = BlameNone
		return
	}
	rows, _ := a.data.Dims()
	if stable := stableLimit(rows, count); r.BackwardError <= stable {
		r.Blame = BlameProblem
	} else if r.BackwardError > stable {
		r.Blame = BlameAlgorithm
	}
	switch {
	case r.Name == resultRoute:
	case f.RoundedDigits != nil && a.countTrusted(f.RoundedDigits) < count:
		r.Cause = CauseInput
	case r.Name == "svd" && a.cut != nil && a.countTrusted(a.truth.digits(a.cut.values, a.workingDigits())) < count:
		r.Cause = CauseCutoff
	case r.Name == "normal":
		r.Cause = CauseForming
	default:
		r.Cause = CauseSolver
	}
}

// evidence has each coefficient's error.
func (a *fitAudit) evidence(r FitRoute, coef []float64, backward precision.Ball) evidence {
	e, largest := evidence{route: r.Name, failure: r.Error, backward: backward}, a.truth.largest()
	if !machine.AllFinite(coef) {
		e.failure = "a coefficient is not finite"
	}
	for j, value := range ballsOf(coef) {
		truth := a.truth.values[j]
		named := namedError{name: a.names[j], error: a.truth.errorOf(j, value, largest), mayFail: truth.Sign() == 0 && !truth.IsZero()}
		if largest.IsZero() && !value.IsZero() {
			named.flaw = "is not zero"
		}
		e.errors = append(e.errors, named)
	}
	return e
}

// tryRemedies runs the changes that might help the route that is trusted least,
// and keeps those that do better than the ones before.
func (a *fitAudit) tryRemedies(ctx context.Context, f *Fit) error {
	if a.machine == nil {
		return nil
	}
	count := len(a.names)
	enough := slices.MinFunc(f.Routes, func(r, s FitRoute) int { return r.TrustedValues - s.TrustedValues }).TrustedValues
	try := func(change, flags, name string, s *machineFit, rcond float64) {
		if enough == count {
			return
		}
		coef, err := fitRoutes[name].run(ctx, s, rcond)
		if err != nil {
			return
		}
		if trusted := a.countTrusted(a.truth.digits(ballsOf(coef), a.workingDigits())); trusted > enough {
			f.Remedies, enough = append(f.Remedies, Remedy{Change: change, Flags: flags, TrustedComponents: trusted, Components: count}), trusted
		}
	}
	rows, _ := a.data.Dims()
	usual := func(p Precision) float64 { return min(roundedUp(usualCutoff(rows, count, p)), 0.1) }
	try("use QR", "--routes qr", "qr", a.machine, 0)
	try("use the whole SVD", "--routes svd --rcond 0", "svd", a.machine, 0)
	cutoff := fmt.Sprintf(" --rcond %g", usual(a.Precision))
	try("cut the SVD at rounding level", "--routes svd"+cutoff, "svd", a.machine, usual(a.Precision))
	try("scale the columns alike", "--routes svd-scaled"+cutoff, "svd-scaled", a.machine, usual(a.Precision))
	if a.Precision == Float32 && enough < count {
		double := a.newMachineFit(ctx, Float64)
		try("use QR in float64", "--routes qr --precision float64", "qr", double, 0)
		try("use the SVD in float64", fmt.Sprintf("--routes svd --precision float64 --rcond %g", usual(Float64)), "svd", double, usual(Float64))
	}
	return ctx.Err()
}
