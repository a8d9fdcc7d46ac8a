package gp

// The proof. Let M be the midpoint of a ball of radius δ that holds A, and W the inverse
// of M's Cholesky factor. Then W·A·Wᵀ = I + E with ‖E‖ ≤ e = δ‖W‖². If e < 1, A is
// positive definite,
//
//	A⁻¹ = Wᵀ(I + F)W  with ‖F‖ ≤ e/(1 − e),  and
//	log det A = −2·Σ log Wᵢᵢ  within n·e/(1 − e).
//
// So each answer is an inner product of two whitened vectors Wu and Wv, within
// ‖F‖·‖Wu‖·‖Wv‖.

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/arrays"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/kernel"
)

// reference is the proved regression.
type reference struct {
	arrays.Set
	Regression
	// system encloses A, and targets the y that is solved for.
	system, targets *linalg.Matrix
	// whitening encloses W, and stray bounds ‖F‖.
	whitening *linalg.Matrix
	stray     precision.Bound
	// A normalised target is (y − shift)/spread.
	shift, spread precision.Ball
	// whitened has the columns W·k for the rows k of cross.
	cross    kernel.Cross
	whitened *linalg.Matrix

	sticks yardsticks
	// jittered is the reference under the routes' jitter, or nil.
	jittered *reference
}

func (r Regression) prove(ctx context.Context, job *arrays.Job) (*reference, error) {
	n, _ := r.Sizes()
	evaluate := func(bits int) (*reference, error) { return r.evaluate(ctx, job.Settings, bits) }
	return arrays.Refine(ctx, job, n, r.lostBits(), evaluate)
}

// lostBits estimates what solving costs. The condition number is at most about
// n·amplitude/noise; the radius of A reaches the answer through it, and a small variance
// is a difference of that much larger numbers.
func (r Regression) lostBits() int {
	const unknown, most = 64, 160
	if r.Noise.Sign() == 0 {
		return unknown
	}
	n, _ := r.Sizes()
	amplitude, _ := r.Amplitude.Float64()
	return int(min(math.Log2(float64(n)*(1+amplitude/r.noise()))+math.Log2(float64(n)), most))
}

var errIndefinite = errors.New("the kernel matrix with its noise is not positive definite, so it is no covariance; " +
	"raise --noise, or choose another kernel")

// evaluate encloses the answer at one precision.
func (r Regression) evaluate(ctx context.Context, s audit.Settings, bits int) (*reference, error) {
	n, m := r.Sizes()
	prec := uint(bits)
	ref := &reference{Regression: r}
	s.Progress("evaluating the kernel", 0)
	noise := linalg.Identity(n).ScaleRows([]precision.Ball{precision.FromRat(r.Noise, prec)}, bits)
	ref.system = linalg.Add(r.TrainMatrix(ctx, bits), noise).Round(bits)
	s.Progress("factoring the kernel matrix", 0.3)
	if err := ref.whiten(ctx, bits); err != nil {
		return nil, err
	}
	if err := ref.setTargets(ctx, bits); err != nil {
		return nil, err
	}
	layout := r.Layout()
	white := linalg.Mul(ctx, ref.whitening, ref.targets, bits)
	// solved is (I + F)·W·y.
	solved := white.Widen(ref.stray.Mul(white.Norm()))
	alpha := arrays.OfMatrix(alphaName, layout[alphaName], linalg.Mul(ctx, ref.whitening.T(), solved, bits), nil)
	likelihood := arrays.OfScalar(likelihoodName, ref.likelihood(white, solved, prec))
	alpha.Optional, likelihood.Optional = m > 0, true
	ref.Truths = []*arrays.Truth{alpha, likelihood}
	if m > 0 {
		s.Progress("predicting", 0.7)
		ref.predict(ctx, alpha.Matrix, bits)
	}
	return ref, ctx.Err()
}

// whiten sets whitening and stray. It fails with arrays.ErrTooCoarse if the ball is too wide.
func (r *reference) whiten(ctx context.Context, bits int) error {
	if r.system.Radius().IsInf() {
		return fmt.Errorf("%w: the kernel's values are too large to hold; scale the data", linalg.ErrNotProved)
	}
	cholesky, err := linalg.ProveDefinite(ctx, linalg.Complex{Re: r.system.Mid()}, linalg.Options{MaxBits: bits})
	if err == nil {
		w := cholesky.InverseFactor(ctx, bits).Re
		size := w.Norm()
		e := r.system.Radius().Mul(size).Mul(size)
		if e.Less(precision.Pow2(-1)) {
			r.whitening = w
			r.stray = e.Div(precision.Pow2(0).SubDown(e))
			return nil
		}
	}
	if !r.Semidefinite() && r.provedIndefinite(ctx) {
		return errIndefinite
	}
	return fmt.Errorf("%w: the kernel matrix with its noise is singular or nearly so; raise --noise", arrays.ErrTooCoarse)
}

func (r *reference) provedIndefinite(ctx context.Context) bool {
	n, _ := r.Sizes()
	source := linalg.Source{Rows: n, Cols: n, Enclose: func(context.Context, int) *linalg.Matrix { return r.system }}
	negative := func(values []precision.Ball) bool { return values[n-1].Sign() < 0 }
	eigen, err := linalg.SymmetricEigen(ctx, source, linalg.Options{Digits: 3, Accept: negative})
	return err == nil && negative(eigen.Values)
}

// setTargets normalises them, if that is asked, as scikit-learn does: by the mean and
// the root mean square about it, unless that is zero.
func (r *reference) setTargets(ctx context.Context, bits int) error {
	y, err := r.Y.Problem()
	if err != nil {
		return err
	}
	prec := uint(bits)
	r.spread = precision.FromInt64(1)
	if r.Normalize {
		n, _ := r.Sizes()
		count := precision.FromInt64(int64(n))
		sum := exact.ColumnSums(ctx, y.Numerators).At(0, 0)
		r.shift = sum.Div(precision.FromInt(y.Denominator, 0), prec).Div(count, prec)
		y = y.Centered(ctx)
		if square := linalg.RowDots(y.Numerators.T(), y.Numerators.T())[0]; !square.IsZero() {
			r.spread = square.Div(count, prec).Sqrt(prec).Div(precision.FromInt(y.Denominator, 0), prec)
		}
	}
	factor := precision.FromInt64(1).Div(r.spread.Mul(precision.FromInt(y.Denominator, 0), prec), prec)
	r.targets = y.Numerators.ScaleRows([]precision.Ball{factor}, bits)
	return nil
}

// likelihood is summed over the targets.
func (r *reference) likelihood(white, solved *linalg.Matrix, prec uint) precision.Ball {
	n, targets := white.Dims()
	diagonal := precision.FromInt64(1)
	for i := range n {
		diagonal = diagonal.Mul(r.whitening.At(i, i), prec)
	}
	count := precision.FromInt64(int64(n))
	logDet := precision.Log(diagonal, prec).Scale(1).Neg().Widen(r.stray.Mul(count.MaxAbs()))
	constant := precision.Log(precision.Pi(prec).Scale(1), prec).Mul(count, prec)
	sum := logDet.Add(constant, prec).Mul(precision.FromInt64(int64(targets)), prec)
	for _, square := range linalg.RowDots(white.T(), solved.T()) {
		sum = sum.Add(square, prec)
	}
	return sum.Scale(-1).Neg()
}

// predict adds the truths at the test points.
func (r *reference) predict(ctx context.Context, alpha *linalg.Matrix, bits int) {
	prec, layout := uint(bits), r.Layout()
	r.cross = r.Cross(ctx, bits)
	sums, observed := linalg.Mul(ctx, r.cross.Rows, alpha, bits), r.observed()
	r.Truths = append(r.Truths, arrays.OfEntries(meanName, layout[meanName], func(i, j int) precision.Ball {
		if row, found := observed[i]; found {
			return precision.FromRat(r.Y.Entry(row, j), prec)
		}
		return sums.At(i, j).Mul(r.cross.Scales[i], prec).Mul(r.spread, prec).Add(r.shift, prec)
	}))
	r.whitened = linalg.Mul(ctx, r.cross.Rows, r.whitening.T(), bits)
	if !r.hasVariance() {
		return
	}
	variances := r.Own(ctx, bits)
	for i, square := range linalg.RowDots(r.whitened, r.whitened) {
		explained := square.Widen(r.stray.Mul(square.MaxAbs())).Mul(r.cross.Scales[i].Square(prec), prec)
		variances[i] = variances[i].Sub(explained, prec)
		if _, found := observed[i]; found {
			variances[i] = precision.Ball{}
		}
		if r.WithNoise {
			variances[i] = variances[i].Add(precision.FromRat(r.Noise, prec), prec)
		}
		variances[i] = variances[i].Mul(r.spread.Square(prec), prec)
	}
	variance := arrays.OfEntries(varianceName, layout[varianceName], func(i, _ int) precision.Ball { return variances[i] })
	variance.Optional = true
	variance.ZeroScale = r.Own(ctx, audit.ErrorBits)[0].Mul(r.spread.Square(prec), prec).MinAbs()
	r.Truths = append(r.Truths, variance)
	for _, v := range variances {
		if v.Sign() < 0 { // a kernel that is not semidefinite has no deviations
			return
		}
	}
	deviation := arrays.OfEntries(deviationName, layout[deviationName], func(i, _ int) precision.Ball { return variances[i].Sqrt(prec) })
	deviation.Optional = true
	deviation.ZeroScale = variance.ZeroScale.SqrtDown()
	r.Truths = append(r.Truths, deviation)
}

// observed maps test points to the training points that they are, if there is no noise.
// The mean there is exactly the target, and the variance exactly zero.
func (r Regression) observed() map[int]int {
	if r.Noise.Sign() != 0 {
		return nil
	}
	n, m := r.Sizes()
	rows, observed := map[string]int{}, map[int]int{}
	for i := range n {
		rows[keyOf(r.Train, i)] = i
	}
	for i := range m {
		if row, found := rows[keyOf(r.Test, i)]; found {
			observed[i] = row
		}
	}
	return observed
}
