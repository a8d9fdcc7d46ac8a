package verify

// Measuring the routes against the proved solution.

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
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
		if name == "result" {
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
			f.Gates = a.gates(r, coef, backward)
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

func (a *fitAudit) countTrusted(digits []Number) (count int) {
	for _, d := range digits {
		if float64(d) >= a.TrustDigits {
			count++
		}
	}
	return count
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
	if r.TrustedValues = a.countTrusted(digits); !allFinite(coef) {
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
	if stable := Number(100 + 10*math.Sqrt(float64(rows)*float64(count))); r.BackwardError <= stable {
		r.Blame = BlameProblem
	} else if r.BackwardError > stable {
		r.Blame = BlameAlgorithm
	}
	switch {
	case r.Name == "result":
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

func (a *fitAudit) gates(r FitRoute, coef []float64, backward precision.Ball) (gates []Gate) {
	add := func(name string, limit float64, decide func(*Gate)) {
		g := Gate{Name: name, Limit: Number(limit), Route: r.Name}
		switch {
		case limit == 0:
			return
		case r.Error != "":
			g.record(Fail, func() string { return "the route failed: " + r.Error })
		case !allFinite(coef):
			g.record(Fail, func() string { return "a coefficient is not finite" })
		default:
			decide(&g)
		}
		gates = append(gates, g)
	}
	add("min-digits", a.MinDigits, func(g *Gate) { a.judgeDigits(g, r, coef) })
	add("max-backward-error", a.MaxBackwardError, func(g *Gate) {
		g.record(judge(backward.MinAbs(), backward.MaxAbs(), precision.FromFloat64(a.MaxBackwardError)),
			func() string { return fmt.Sprintf("the backward error is %.3g ε", r.BackwardError) })
	})
	return gates
}

// judgeDigits goes through the coefficients from the worst, which then speaks for the gate.
func (a *fitAudit) judgeDigits(g *Gate, r FitRoute, coef []float64) {
	limit, largest := tenToMinus(a.MinDigits), a.truth.largest()
	for _, j := range sortedIndices(len(coef), func(j int) float64 { return float64(r.Values[j].Digits) }) {
		truth, e := a.truth.values[j], a.truth.errorOf(j, precision.FromFloat64(coef[j]), largest)
		verdict := judge(e.MinAbs(), e.MaxAbs(), limit)
		switch {
		case largest.IsZero() && coef[j] != 0:
			verdict = Fail
		case verdict == Pass && truth.Sign() == 0 && !truth.IsZero(): // it would fail if the truth is not zero
			verdict = Undecided
		}
		g.record(verdict, func() string { return fmt.Sprintf("%s has %s", a.names[j], correctDigits(r.Values[j].Digits)) })
	}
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
