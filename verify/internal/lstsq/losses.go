package lstsq

// The known ways of losing digits, each told by what it leaves in a result.

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

var (
	roundedInput = audit.Loss{Cause: audit.Precision,
		Why: "it is the answer for the input rounded to float32"}
	gramErrors = audit.Loss{Cause: audit.Gram,
		Why: "its statistics look like they come from the inverse of XᵀX, which squares the condition number"}
	stoppedEarly = audit.Loss{Cause: audit.Tolerance,
		Why: "it looks like an iteration that stopped early, as lsqr, CG and SAG do"}
)

// all reports whether every target shows something.
func (m *Measurement) all(shows func(*fit) bool) bool {
	return !slices.ContainsFunc(m.fits, func(f *fit) bool { return !shows(f) })
}

// isScattered asks for the shape of an algorithm's errors, so that a spoiled result does
// not pass for one by their mere size.
func (f *fit) isScattered() bool { return f.isDense() && !f.isRescaled() }

// noiseOf is a tenth of the limit of stability, which is still many times what the rounding
// in these algorithms reaches.
func noiseOf(a *Attempt) float64 { return a.StableLimit / 10 * a.Format.Epsilon() }

// mayHaveLost reports whether a result is unstable, with statistics that are no worse than
// the Gram matrix makes them.
func (r *Reference) mayHaveLost(a *Attempt) bool {
	if a.Measurement.fits == nil || a.Stable() {
		return false
	}
	_, excess := r.worstStatistic(a.Measurement, a.Format, (*fit).gramStatistics)
	return excess <= a.StableLimit
}

// roundingLoss finds the losses that are told by an equation which the result satisfies
// to rounding.
func (r *Reference) roundingLoss(a *Attempt) (audit.Loss, bool) {
	m, noise := a.Measurement, noiseOf(a)
	solvesNormal := func(f *fit) bool { return floats.Norm(f.gradient, math.Inf(1)) <= noise*f.terms }
	forwardStable := func(f *fit) bool {
		return f.isDense() && f.within(noise*(f.terms+f.condition*f.least)) && f.moved() <= noise*f.condition
	}
	switch {
	case !r.mayHaveLost(a):
	case m.coefStable:
		return gramErrors, true
	case m.all(solvesNormal):
		return normalEquations, true
	case m.all(forwardStable):
		return pseudoInverse, true
	}
	return audit.Loss{}, false
}

// knownLoss returns the first that every target shows.
func (r *Reference) knownLoss(ctx context.Context, a *Attempt) (audit.Loss, bool) {
	m, noise := a.Measurement, noiseOf(a)
	if cut := r.findCut(ctx, a); cut != nil {
		return audit.Loss{Cause: audit.Cutoff, Why: cut.why()}, true
	}
	if loss, found := r.roundingLoss(a); found || !r.mayHaveLost(a) || !m.all((*fit).isScattered) {
		return loss, found
	}
	inverted := func(f *fit) bool {
		if r.HasRidge() {
			return m.RelError.Float64() <= noise*r.condition()*r.condition()
		}
		return f.within(noise * f.condition)
	}
	switch {
	case slices.Contains(r.guessed, kindIntercept) && !m.coef.hasIntercept:
		// An intercept that was chosen to fit takes up so much of any error that the rest proves nothing.
	case m.all((*fit).isKrylov) || r.lacksSlowest(ctx, m):
		return stoppedEarly, true
	case r.isWide() && a.Backward*a.Format.Epsilon() <= noise*r.condition():
		return normalEquations, true
	case m.all(inverted):
		return invertedGram, true
	case r.looksIterated(ctx, m):
		return stoppedEarly, true
	}
	return audit.Loss{}, false
}

// isKrylov reports whether the result's fit is orthogonal to its error, as that of CG and
// LSQR is at every step.
func (f *fit) isKrylov() bool {
	const cancelled = 1e-5
	var along, size float64
	for i, g := range f.gradient {
		along += g * f.own[i]
		size += math.Abs(g * f.own[i])
	}
	return len(f.own) > 1 && math.Abs(along) <= cancelled*size
}

// lacksSlowest reports whether a result that fits well has hardly begun on its slowest
// mode. Rounding would have left noise there.
func (r *Reference) lacksSlowest(ctx context.Context, m *Measurement) bool {
	const begun, fitsWell = 0.01, 1e-3 // the first is of squares
	if r.Modes.Rank() < 2 || !m.all(func(f *fit) bool { return f.plainGradient() <= fitsWell }) {
		return false
	}
	errors, own := r.inModes(ctx, r, m)
	return own[len(own)-1] < begun*errors[len(own)-1]
}

// looksIterated reports whether the gradient is small, and the slower half of the modes
// is far less accurate than the faster. With a ridge that is not asked: scikit-learn's SAG
// and L-BFGS then stop at errors with no such shape. Nor is it where an ill-conditioned
// problem is solved as closely as Krylov methods are by default, after they have lost
// their orthogonality.
func (r *Reference) looksIterated(ctx context.Context, m *Measurement) bool {
	const (
		smallGradient, krylovGradient, illConditioned = 0.02, 1e-5, 100
		// By chance the faster half has so small a share of the squared errors this seldom.
		chance, mostShare = 1e-3, 0.05
	)
	below := func(limit float64) bool { return m.all(func(f *fit) bool { return f.plainGradient() <= limit }) }
	fast := r.Modes.Rank() / 2
	switch {
	case !below(smallGradient):
		return false
	case r.HasRidge() || r.condition() > illConditioned && below(krylovGradient) && !m.all((*fit).isEven):
		return true
	case fast == 0:
		return false
	}
	errors, own := r.inModes(ctx, r, m)
	relative := func(from, to int) float64 {
		return floats.Sum(errors[from:to]) / (floats.Sum(own[from:to]) + floats.Sum(errors[from:to]))
	}
	share := min(math.Pow(chance, 2/float64(fast)), mostShare)
	return relative(0, fast) <= share*relative(fast, len(own)) && floats.Sum(errors[:fast]) <= mostShare*floats.Sum(errors)
}

// inSingle returns the problem with its input rounded to float32, if the result is off by
// no more than that could explain.
func (r *Reference) inSingle(ctx context.Context, a *Attempt) *design {
	single, own := machine.Float32, a.Format.Epsilon()
	if !a.Unstable() || own >= single.Epsilon() || a.Backward*own > single.Epsilon()*float64(len(r.active)) {
		return nil
	}
	if d := r.roundedTo(single, false); d != nil && !r.showsRoundedTargets(ctx, a) {
		return d
	}
	return r.roundedTo(single, true)
}

// showsRoundedTargets reports whether the result is nearer to QR's with the targets
// rounded to float32 than to QR's with only the predictors rounded.
func (r *Reference) showsRoundedTargets(ctx context.Context, a *Attempt) bool {
	var distances [2]float64
	for k, targetsToo := range []bool{false, true} {
		rounded := r.roundedTo(machine.Float32, targetsToo)
		if rounded == nil { // the targets overflow
			return false
		}
		route, err := rounded.run(solveScaled, r.roundCutoff)(ctx, machine.Float64)
		if err != nil {
			return false
		}
		var values []precision.Ball
		for _, v := range r.measureCoef(route).Coef {
			values = append(values, v.Value)
		}
		distances[k] = r.distance(a.Measurement.Coef, values).Float64()
	}
	return distances[1] < distances[0]
}

// cut is a cut-off that gives a result.
type cut struct {
	// dropped counts the directions, from the one with the share first of σ₁. The last that is kept has last.
	dropped     int
	first, last float64
	centered    bool
	// library has the default that does this, or is "".
	library string
	// column names one that dwarfs the others, or is "".
	column string
}

const scikitLearn = "LinearRegression does by default (tol=1e-6)"

func (c *cut) why() string {
	text := fmt.Sprintf("it is the exact solution with %d directions cut off", c.dropped)
	if c.dropped == 1 {
		text = "it is the exact solution with 1 direction cut off"
	}
	if c.library == "" {
		return text + fmt.Sprintf(", below %.2g·σ₁", c.last)
	}
	return text + ", as " + c.library
}

// findCut looks for the rank at which the result is the exact solution: of this system,
// or of the one with the intercept placed the other way. It is nil if there is none.
func (r *Reference) findCut(ctx context.Context, a *Attempt) *cut {
	if a.Measurement.fits == nil {
		return nil
	}
	if c := r.cutOf(ctx, r, a); c != nil || !r.Intercept || r.HasRidge() {
		return c
	}
	other, err := r.recentred(ctx)
	if err != nil {
		return nil
	}
	return r.cutOf(ctx, other, a)
}

// roundingMargin is how many ε of the entries a singular value must stand above for its
// loss to be one that could have been avoided.
const roundingMargin = 8

func (r *Reference) cutOf(ctx context.Context, on *Reference, a *Attempt) *cut {
	// The result must be this much nearer to the cut solution than the true one is, and
	// have this little of the first direction that is dropped.
	const nearer, little = 0.01, 0.1
	m, modes := a.Measurement, on.Modes
	if modes.Rank() < 2 {
		return nil
	}
	errors, own := r.inModes(ctx, on, m)
	keep := modes.Rank()
	for keep > 0 && !(errors[keep-1] < own[keep-1]) {
		keep--
	}
	if keep == 0 || keep == modes.Rank() || own[keep] > little*little*errors[keep] ||
		modes.Lambdas[keep].Overlaps(modes.Lambdas[keep-1]) {
		return nil
	}
	if m.coefStable && keep >= on.AboveRounding(ctx, roundingMargin*a.Format.Working().Epsilon()) {
		return nil
	}
	solution, err := on.end(ctx, keep)
	if err != nil {
		return nil
	}
	share := func(i int) float64 { return modes.Lambdas[i].MaxAbs().Div(modes.Lambdas[0].MaxAbs()).Sqrt().Float64() }
	c := &cut{dropped: modes.Rank() - keep, first: share(keep), last: share(keep - 1), centered: on.IsCentered()}
	// Centring rounds at the size of the columns before it.
	column, ratio := m.fits[0].longest()
	lost := max(1, m.fits[0].norms[column].Div(modes.Lambdas[0].MaxAbs().Sqrt()).Float64())
	sensitivity := lost * lost / (c.last - c.first) / c.last
	off := r.distance(m.Coef, solution.Values()).Float64()
	if !(off <= a.StableLimit*a.Format.Epsilon()*sensitivity && off <= nearer*r.distance(asValues(on.Values()), solution.Values()).Float64()) {
		return nil
	}
	if name := r.names[r.active[column]]; ratio >= badScaling && name != interceptName {
		c.column = name
	}
	c.library = r.libraryThatCuts(c, a.Format.Working())
	return c
}

func asValues(balls []precision.Ball) (values []Value) {
	for _, v := range balls {
		values = append(values, Value{Given: true, Value: v})
	}
	return values
}

// libraryThatCuts names a default that lies between the values kept and those dropped.
func (r *Reference) libraryThatCuts(c *cut, f machine.Format) string {
	const pinvCutoff = 1e-15
	between := func(rcond float64) bool { return c.first <= rcond && rcond < c.last }
	switch {
	case (c.centered || !r.Intercept) && between(scikitLearnCutoff) && !between(machine.Float64.UsualCutoff(r.rows(), len(r.active))):
		return scikitLearn
	case c.centered && between(scikitLearnCutoff):
		return scikitLearn
	case c.centered:
		return ""
	case between(machine.Float64.UsualCutoff(r.rows(), len(r.active))):
		return "numpy.linalg.lstsq does by default"
	case between(pinvCutoff):
		return "numpy.linalg.pinv and statsmodels do by default"
	case between(f.Epsilon()):
		return "scipy.linalg.lstsq does by default"
	}
	return ""
}

// droppedColumns is the loss of a result that has NA for columns which are nearly, but not
// within rounding, dependent on the others. R's lm drops those.
func (r *Reference) droppedColumns(ctx context.Context, a *Attempt) (audit.Loss, bool) {
	const nearlyDependent = 6 // decades; lm's tolerance is 7
	dropped := r.predictorsWhere(a.Measurement.coef, math.IsNaN)
	if dropped == nil || r.Modes.Log10Condition() < nearlyDependent ||
		r.AboveRounding(ctx, roundingMargin*a.Format.Epsilon()) <= r.unknowns()-len(dropped)+len(r.Omit) {
		return audit.Loss{}, false
	}
	why := "it is the exact solution without " + dropped[len(dropped)-1] +
		", which R's lm drops by default as nearly dependent (tol=1e-7)"
	return audit.Loss{Cause: audit.Cutoff, Why: why}, true
}
