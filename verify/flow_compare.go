package verify

// Measuring the routes against the proved path.

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

// scoreBits holds a route's coefficients well beyond their own precision.
const scoreBits = 128

func (a *flowAudit) settings() pathSettings {
	return pathSettings{times: a.Times, steps: a.Steps, rate: ratOrZero(a.Rate), ridge: ratOrZero(a.Ridge), rcond: a.RCond}
}

// pathTruth is the true coefficients at each time, without and with the cut-off.
type pathTruth struct{ whole, cut []*linalg.Matrix }

func (a *flowAudit) compareRoutes(ctx context.Context, f *Trajectory) error {
	var truth pathTruth
	wanted := a.machine != nil || a.Result != nil
	if wanted {
		truth.whole = a.path.Vectors(ctx)
	}
	if a.RCond > 0 {
		cut, err := a.follow(ctx, a.dynamics, f.Reference.Kept)
		if err != nil {
			return err
		}
		for k, dropped := range cut.Dropped {
			if f.Reference.Times[k].CutError = 0; !dropped.IsZero() {
				f.Reference.Times[k].CutError = numberOf(dropped.Div(a.path.Norms[k], errorBits))
			}
		}
		if wanted {
			truth.cut = cut.Vectors(ctx)
		}
	}
	names := routesWithResult(a.routes, a.Result != nil)
	for i, name := range names {
		a.Progress("comparing the routes", 0.9+0.1*float64(i)/float64(len(names)))
		r, coef := a.runRoute(name)
		var errs []precision.Ball
		if coef != nil {
			errs = a.measure(ctx, &r, finiteRows(coef), truth)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if f.Routes = append(f.Routes, r); i == 0 {
			f.Gates = a.gates(a.evidence(r, errs))
		}
	}
	return ctx.Err()
}

// runRoute returns a route's coefficients, or nil if it failed.
func (a *flowAudit) runRoute(name string) (r TrajectoryRoute, coef *mat.Dense) {
	r = TrajectoryRoute{Name: name, Precision: a.Precision}
	if name == resultRoute {
		r.Algorithm, r.Precision = "computed elsewhere", cmp.Or(a.Result.Precision, Float64)
		return r, mat.DenseCopyOf(a.Result.Coef)
	}
	r.Algorithm = flowRoutes[name].algorithm(a.modes.Wide(), a.RCond) + a.Precision.emulation()
	err := errRouteTooLarge
	if a.machine != nil {
		coef, r.NonPositive, err = flowRoutes[name].run(a.machine, a.settings())
	}
	if err != nil {
		r.Error = err.Error()
	}
	return r, coef
}

// finiteRows lists the rows of m, with nil for those that are not finite.
func finiteRows(m *mat.Dense) [][]float64 {
	rows := make([][]float64, m.RawMatrix().Rows)
	for k := range rows {
		if row := m.RawRowView(k); machine.AllFinite(row) {
			rows[k] = row
		}
	}
	return rows
}

// distances encloses each row's relative error. That of a nil row is not finite.
func distances(rows [][]float64, truth []*linalg.Matrix) []precision.Ball {
	errs := make([]precision.Ball, len(rows))
	for k, row := range rows {
		if errs[k] = notFinite; row != nil {
			errs[k] = relativeDistance(exactRow(row), truth[k])
		}
	}
	return errs
}

// measure fills in the route's errors, and returns those of its coefficients.
func (a *flowAudit) measure(ctx context.Context, r *TrajectoryRoute, rows [][]float64, truth pathTruth) []precision.Ball {
	errs, digits := distances(rows, truth.whole), a.workingDigits()
	vectors := trajectory.FromFloats(rows, a.train.X.Cols, scoreBits)
	train, _ := vectors.Score(ctx, a.train, func(float64) {}) // the caller looks at ctx
	var test trajectory.Scores
	if a.test != nil {
		test, _ = vectors.Score(ctx, *a.test, func(float64) {})
	}
	for k, row := range rows {
		p := PointError{
			Overflow: row == nil, RelError: numberOf(errs[k]), Digits: digitsOf(errs[k], digits),
			RoundingError: undefined, Norm: undefined, TrainError: undefined, TestError: undefined, TestDigits: undefined,
		}
		if row != nil {
			p.Norm, p.TrainError = Number(mat.Norm(mat.NewVecDense(len(row), row), 2)), numberOf(train.Errors[k])
		}
		if row != nil && truth.cut != nil {
			p.RoundingError = numberOf(relativeDistance(exactRow(row), truth.cut[k]))
		}
		if row != nil && a.test != nil {
			p.TestError, p.TestDigits = numberOf(test.Errors[k]), a.testDigits(test.Errors[k], k, r.Precision)
		}
		r.Times = append(r.Times, p)
	}
	r.TrustedTimes = a.trustedTimes(errs)
	r.TrustedUntil = a.trustedUntil(func(k int) Number { return r.Times[k].Digits })
	if a.test != nil {
		r.TestTrustedUntil = a.trustedUntil(func(k int) Number { return r.Times[k].TestDigits })
		final := a.inTimeOrder()[len(rows)-1]
		r.FalseRise = rows[final] == nil || hasRisen(a.testScores.Errors[final], test.Errors[final], 2, a.testNoise(r.Precision))
	}
	return errs
}

// testNoise is the test error below which a route is not asked for relative
// accuracy: ε times the targets' mean square.
func (a *flowAudit) testNoise(p Precision) precision.Bound {
	return a.test.MeanSquare(errorBits).MaxAbs().Mul(precision.BoundOf(p.Epsilon()))
}

func (a *flowAudit) testDigits(got precision.Ball, k int, p Precision) Number {
	truth := a.testScores.Errors[k]
	difference := got.Sub(truth, errorBits)
	if !difference.IsZero() {
		difference = precision.Ball{}.Widen(difference.MaxAbs().Div(truth.MinAbs().Max(a.testNoise(p))))
	}
	return digitsOf(difference, a.workingDigits())
}

func (a *flowAudit) trustedTimes(errs []precision.Ball) int {
	digits := make([]Number, len(errs))
	for k, e := range errs {
		digits[k] = digitsOf(e, a.workingDigits())
	}
	return a.countTrusted(digits)
}

func (a *flowAudit) trustedUntil(digits func(k int) Number) (until *Time) {
	for _, k := range a.inTimeOrder() {
		if !(float64(digits(k)) >= a.TrustDigits) {
			break
		}
		until = new(Time(a.Times[k]))
	}
	return until
}

// evidence has the coefficients' error at every time.
func (a *flowAudit) evidence(r TrajectoryRoute, errs []precision.Ball) evidence {
	e := evidence{route: r.Name, failure: r.Error}
	for k, relError := range errs {
		named := namedError{name: fmt.Sprintf("the solution at t = %v", Time(a.Times[k])), error: relError}
		if r.Times[k].Overflow {
			named.flaw = "is not finite"
		} else if a.path.Norms[k].IsZero() && !relError.IsZero() {
			named.flaw = "is not zero"
		}
		e.errors = append(e.errors, named)
	}
	return e
}

// tryRemedies runs the changes that might help the route that is trusted least,
// and keeps the best, with a ridge too if that does better still.
func (a *flowAudit) tryRemedies(ctx context.Context, f *Trajectory) error {
	if a.machine == nil {
		return nil
	}
	worst := slices.MinFunc(f.Routes, func(r, s TrajectoryRoute) int { return r.TrustedTimes - s.TrustedTimes })
	if worst.TrustedTimes == len(a.Times) {
		return nil
	}
	truth, enough := a.path.Vectors(ctx), worst.TrustedTimes
	try := func(r Remedy, name string, s *machineSystem, p pathSettings, truth []*linalg.Matrix) {
		coef, _, err := flowRoutes[name].run(s, p)
		if err != nil || enough == len(a.Times) {
			return
		}
		r.TrustedComponents, r.Components = a.trustedTimes(distances(finiteRows(coef), truth)), len(a.Times)
		if r.TrustedComponents > enough {
			if !r.ChangesProblem {
				f.Remedies = nil
			}
			f.Remedies, enough = append(f.Remedies, r), r.TrustedComponents
		}
	}
	uncut, cut := a.settings(), a.settings()
	uncut.rcond, cut.rcond = 0, roundedUp(usualCutoff(a.train.X.Rows, a.train.X.Cols, a.Precision))
	try(Remedy{Change: "use the whole SVD", Flags: "--routes svd --rcond 0"}, "svd", a.machine, uncut, truth)
	try(Remedy{Change: "cut the SVD at rounding level", Flags: fmt.Sprintf("--routes svd --rcond %g", cut.rcond)}, "svd", a.machine, cut, truth)
	if a.Precision == Float32 && enough < len(a.Times) {
		double := newMachineSystem(ctx, a.floats(ctx), a.targets.Dense, Float64)
		try(Remedy{Change: "use the SVD in float64", Flags: "--routes svd --precision float64"}, "svd", double, a.settings(), truth)
	}
	if enough == len(a.Times) || a.modes.Rank() == 0 || uncut.ridge > 0 {
		return ctx.Err()
	}
	d := a.dynamics
	uncut.ridge = roundedUp(a.modes.Lambdas[0].Float64() * math.Sqrt(a.Precision.Epsilon()))
	d.Ridge = new(big.Rat).SetFloat64(uncut.ridge)
	if path, err := a.follow(ctx, d, a.modes.Rank()); err == nil && uncut.ridge > 0 && d.Ridge != nil {
		try(Remedy{Change: "add a small ridge", Flags: fmt.Sprintf("--routes svd --ridge %g", uncut.ridge), ChangesProblem: true},
			"svd", a.machine, uncut, path.Vectors(ctx))
	}
	return ctx.Err()
}

// roundedUp is the least power of ten that is at least x > 0, as a flag would spell it.
func roundedUp(x float64) float64 {
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("1e%.0f", math.Ceil(math.Log10(x))), 64)
	return rounded
}
