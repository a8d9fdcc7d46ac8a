package lstsq

// The proved solution.

import (
	"context"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

// Reference is the proved solution of a model, and its statistics.
type Reference struct {
	*design
	Solution
	// Modes are those of the system: of the centred columns, if the model is centred.
	// After a quick proof they are nil, and so are MeanSquares and Statistics.
	Modes *trajectory.Modes
	// Statistics has those of each target.
	Statistics []Statistics

	settings audit.Settings
	totals   trajectory.Totals
	spread   spread
	// floats is A in float64, which only a quick proof keeps.
	floats *mat.Dense
	// asides are further proofs, which serve to measure and to explain an answer.
	*asides
}

type asides struct {
	plain     audit.Lazy[*trajectory.System]
	stability audit.Lazy[*trajectory.Modes]
	scaled    audit.Lazy[*trajectory.Modes]
	fine      audit.Lazy[*trajectory.Modes]
	recentred audit.Lazy[*Reference]
}

// Solution is the end of the path of some modes.
type Solution struct {
	// Coef has the coefficients of each target.
	Coef [][]precision.Ball
	// MeanSquares has the mean squared residual of each.
	MeanSquares []precision.Ball
}

// Values lists the coefficients of all targets, one target after another.
func (s Solution) Values() []precision.Ball { return slices.Concat(s.Coef...) }

// largest is the range of the largest size among some values.
func largest(values []precision.Ball) (size audit.Range) {
	for _, v := range values {
		size = size.Max(audit.RangeOf(v))
	}
	return size
}

// The share of the proof's progress that forming the sums takes.
const sumsDone = 0.3

func (d *design) prove(ctx context.Context, j *job) (audit.Reference[Answer, *Measurement], error) {
	if d.known != nil {
		return d.known, nil
	}
	if r := d.proveQuickly(ctx, j); r != nil {
		return r, nil
	}
	var svd func() (*machine.Decomposition, error)
	if j.Runs(routeSVD) && j.Format == machine.Float64 {
		svd = func() (*machine.Decomposition, error) { return d.stored[machine.Float64]().SVD() }
	}
	r, err := d.solve(ctx, j.Settings, svd)
	if err != nil {
		return nil, err
	}
	return r, nil
}

// solve proves each coefficient and statistic to the working digits, or zero. At the
// precision cap it settles for the largest coefficient.
func (d *design) solve(ctx context.Context, s audit.Settings, svd func() (*machine.Decomposition, error)) (*Reference, error) {
	system, err := d.system(ctx, func(done float64) { s.Progress("forming the Gram matrix", sumsDone*done) })
	if err != nil {
		return nil, err
	}
	t, err := d.exactTable(ctx)
	if err != nil {
		return nil, err
	}
	r := &Reference{design: d, settings: s, totals: t.totals, asides: &asides{}}
	goal := trajectory.Goal{
		Digits: s.Working, MaxBits: s.MaxBits, SVD: svd,
		Progress: func(done float64) { s.Progress("proving the spectrum", sumsDone+(1-sumsDone)*done) },
	}
	_, err = system.Prove(ctx, goal, func(m *trajectory.Modes) (trajectory.Shortfall, error) {
		r.Modes = m
		return r.evaluate(ctx)
	})
	return r, err
}

// evaluate works out all that follows from the modes, and says how many digits it lacks.
func (r *Reference) evaluate(ctx context.Context) (short trajectory.Shortfall, err error) {
	for _, m := range r.Modes.ByTarget() {
		m.ProveExactFit(ctx)
	}
	if r.Solution, err = r.end(ctx, r.Modes.Rank()); err != nil {
		return short, err
	}
	working := trajectory.AccuracyOf(r.settings.Working)
	asked := trajectory.AccuracyOf(min(r.settings.Digits, r.settings.Working))
	for t, m := range r.Modes.ByTarget() {
		floor := working.ErrorFloor(m.MeanSquare(audit.ErrorBits))
		short.Wanted = max(short.Wanted, r.settleZeros(ctx, t, working), working.Missing(r.MeanSquares[t], floor))
		short.Wanted = max(short.Wanted, m.MissingInGraded(working))
		leading := slices.MaxFunc(r.Coef[t], bySize)
		short.Needed = max(short.Needed, asked.Missing(leading, precision.Bound{}))
	}
	if _, tied := r.Modes.Above(r.Cutoff(r.settings.Format)); tied {
		short.Wanted = max(short.Wanted, float64(r.settings.Working))
	}
	r.spread = r.newSpread(ctx)
	r.Statistics = r.statistics(ctx)
	short.Wanted = max(short.Wanted, r.missingInStatistics(working))
	return short, ctx.Err()
}

// bySize orders balls by the size of their midpoints.
func bySize(x, y precision.Ball) int { return x.Abs().Mid().Cmp(y.Abs().Mid()) }

func (r *Reference) prec() uint {
	if r.Modes == nil {
		return quickBits
	}
	return uint(r.Modes.Precision())
}

// means encloses those of the columns and of the targets. All share one radius, so they
// take the bits of the condition number besides.
func (r *Reference) means() (x, y *linalg.Matrix) {
	return r.totals.Means(r.prec() + uint(max(r.Modes.Log10Condition(), 0)*math.Log2(10)))
}

// end returns the solution of the first keep modes.
func (r *Reference) end(ctx context.Context, keep int) (s Solution, err error) {
	xMeans, yMeans := r.means()
	for t, m := range r.Modes.ByTarget() {
		path, err := m.Path(ctx, trajectory.Dynamics{Ridge: r.Ridge}, []*big.Rat{nil}, keep)
		if err != nil {
			return s, err
		}
		row := path.Vectors(ctx)[0]
		coef := make([]precision.Ball, len(r.names))
		for i, j := range r.solved() {
			coef[j] = row.At(0, i)
		}
		if r.IsCentered() {
			coef[0] = yMeans.At(0, t).Sub(linalg.RowDots(xMeans, row)[0], r.prec())
		}
		if !r.HasRidge() {
			r.narrow(coef, m.GradedEnd(ctx, keep), xMeans, yMeans, t)
		}
		s.Coef = append(s.Coef, coef)
		s.MeanSquares = append(s.MeanSquares, path.TrainErrors[0])
	}
	return s, ctx.Err()
}

// narrow improves target t's coefficients by other enclosures of the system's, if there are any.
func (r *Reference) narrow(coef, others []precision.Ball, xMeans, yMeans *linalg.Matrix, t int) {
	if others == nil {
		return
	}
	for i, j := range r.solved() {
		coef[j] = trajectory.Narrower(coef[j], others[i])
	}
	if r.IsCentered() {
		intercept := yMeans.At(0, t)
		for i, j := range r.solved() {
			intercept = intercept.Sub(xMeans.At(0, i).Mul(coef[j], r.prec()), r.prec())
		}
		coef[0] = trajectory.Narrower(coef[0], intercept)
	}
}

// solved lists the coefficient of each column of the system.
func (d *design) solved() []int { return d.active[len(d.active)-d.unknowns():] }

// settleZeros proves the zeros among target t's coefficients where it can, and returns
// how many digits the others lack.
func (r *Reference) settleZeros(ctx context.Context, t int, accuracy trajectory.Accuracy) (missing float64) {
	coef, modes := r.Coef[t], r.Modes.ByTarget()[t]
	smallest := precision.Infinite()
	for _, v := range coef {
		if v.Sign() != 0 {
			smallest = smallest.Min(v.MinAbs())
		}
	}
	// What only seems zero is enclosed far below the others.
	floors := make([]precision.Bound, len(coef))
	settle := func(j int, outcome trajectory.Zeroness) {
		if outcome == trajectory.ProvedZero {
			coef[j] = precision.Ball{}
		} else if outcome == trajectory.SeemsZero && !smallest.IsInf() {
			floors[j] = smallest.Mul(accuracy.Bound)
		}
	}
	mayBeZero := func(j int) bool { return coef[j].Sign() == 0 && !coef[j].IsZero() }
	if r.IsCentered() && mayBeZero(0) {
		settle(0, modes.ZeroIntercept(ctx, r.Ridge, r.totals, t))
	}
	solved := r.solved()
	var suspects []int
	for i, j := range solved {
		if mayBeZero(j) {
			suspects = append(suspects, i)
		}
	}
	// One test covers all the suspects. If some of them is only tiny, they are halved,
	// within a budget of tests, so that it does not keep the true zeros from their proof.
	const mostTests = 32
	queue := [][]int{suspects}
	for n := 0; n < min(len(queue), mostTests) && len(suspects) > 0; n++ {
		part := queue[n]
		outcome := modes.ZeroCoefficients(ctx, r.Ridge, part)
		if outcome == trajectory.NotZero && len(part) > 1 {
			queue = append(queue, part[:len(part)/2], part[len(part)/2:])
		}
		for _, i := range part {
			settle(solved[i], outcome)
		}
	}
	for j, v := range coef {
		missing = max(missing, accuracy.Missing(v, floors[j]))
	}
	return missing
}

// Unresolved counts the coefficients that are neither proved zero nor known to so many digits.
func (r *Reference) Unresolved(digits int) (count int) {
	accuracy := trajectory.AccuracyOf(digits)
	for _, v := range r.Values() {
		if accuracy.Missing(v, precision.Bound{}) > 0 {
			count++
		}
	}
	return count
}

// TrainError is the mean squared residual over all targets, as it is printed to so many digits.
func (r *Reference) TrainError(digits int) precision.Ball {
	var errors, squares []precision.Ball
	for t, m := range r.Modes.ByTarget() {
		errors = append(errors, r.MeanSquares[t])
		squares = append(squares, m.MeanSquare(r.prec()))
	}
	accuracy := trajectory.AccuracyOf(digits)
	return accuracy.Shown(trajectory.Mean(errors, r.prec()), accuracy.ErrorFloor(trajectory.Mean(squares, r.prec())))
}

// AboveRounding estimates how many singular values exceed what a relative error of unit
// in each entry could make.
func (r *Reference) AboveRounding(ctx context.Context, unit float64) int {
	return r.Modes.AboveRounding(ctx, unit, func() *linalg.Matrix {
		t, err := r.exactTable(ctx)
		switch {
		case err != nil || r.IsCentered() || t.Weights != nil || t.X.Numerators == nil:
			return nil
		case r.Intercept:
			return trajectory.WithConstant(t.X, true).Numerators
		}
		return t.X.Numerators
	})
}

// fineModes can give the coordinates of an answer along every mode, however the columns are scaled.
func (r *Reference) fineModes(ctx context.Context) *trajectory.Modes {
	if !r.Modes.IsGraded() {
		return r.Modes
	}
	fine, err := r.asides.fine.Get(ctx, func() (*trajectory.Modes, error) {
		digits := audit.DefaultDigits + int(2*r.Modes.Log10Condition())
		return r.Modes.Decompose(ctx, linalg.Options{Digits: digits, MaxBits: r.settings.MaxBits})
	})
	if err != nil || fine.Precision() < r.Modes.Precision() {
		return r.Modes
	}
	return fine
}

// aside proves another design, only to explain this one.
func (r *Reference) aside(ctx context.Context, d *design) (*Reference, error) {
	return d.solve(ctx, r.settings.Aside(), nil)
}
