package kernelflow

// The proof. The engine encloses an orthonormal Q with K = Q·Λ·Qᵀ, where Λ is block
// diagonal by groups and each block has its eigenvalues in its group's enclosure. So
// φ(Λ) is within the radius of φ(enclosure) of a diagonal matrix, and nothing has to
// be known of the vectors within a group. Values too small to resolve do no harm at a
// finite time, since φ is smooth at 0.
//
// A proved zero of a semidefinite kernel is left out: its vector v has K*·v = 0, since
// the kernel is semidefinite on the test points too. That also gives the limit t → ∞.

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/arrays"
	"github.com/truedigits/truedigits/verify/internal/kernel"
)

// reference is the proved flow.
type reference struct {
	arrays.Set
	Flow
	// values has the enclosure of each eigenvalue's group, with the amplitude.
	values []precision.Ball
	// projections is Qᵀy, and outputs is K*·Q but for the scale of each row.
	projections, outputs *linalg.Matrix
	scales               []precision.Ball
}

func (f Flow) prove(ctx context.Context, job *arrays.Job) (*reference, error) {
	source, err := f.Source(f.Train, false)
	if err != nil {
		return nil, err
	}
	// A late time weighs the small eigenvalues by up to t/n, and those terms cancel.
	const mostLostBits = 100
	lost := int(min(math.Log2(2+f.latest()), mostLostBits))
	return arrays.Refine(ctx, job, source.Rows, lost, func(bits int) (*reference, error) {
		progress := func(done float64) { job.Progress("proving the kernel's spectrum", 0.8*done) }
		options := linalg.Options{Digits: int(float64(bits) * math.Log10(2)), MaxBits: job.MaxBits, Progress: progress}
		eigen, err := linalg.SymmetricEigen(ctx, source, options)
		if err != nil {
			return nil, err
		}
		r, err := f.evaluate(ctx, eigen, bits)
		if err != nil {
			return nil, err
		}
		return r, r.checkEnd(source.MinZeros)
	})
}

// checkEnd refuses an infinite time if a zero eigenvalue's vector v may have K*·v ≠ 0, as
// the predictions then grow without end. The zeros that come from the points alone, such
// as those of repeated points, have K*·v = 0 in any kernel.
func (r *reference) checkEnd(zerosOfPoints int) error {
	if r.Semidefinite() || r.Name == kernel.Precomputed || !slices.Contains(r.Exact, nil) {
		return nil
	}
	if zeros := slices.IndexFunc(r.values, precision.Ball.IsZero); zeros < 0 || len(r.values)-zeros == zerosOfPoints {
		return nil
	}
	return errors.New("the kernel is not semidefinite and its matrix is singular, so the flow may have no end; " +
		"give finite times")
}

func (f Flow) evaluate(ctx context.Context, eigen *linalg.Eigen, bits int) (*reference, error) {
	y, err := f.Y.Source()
	if err != nil {
		return nil, err
	}
	prec, cross := uint(bits), f.Cross(ctx, bits)
	r := &reference{Flow: f, scales: cross.Scales}
	r.projections = linalg.Mul(ctx, eigen.Vectors.T(), y.Enclose(ctx, bits), bits)
	r.outputs = linalg.Mul(ctx, cross.Rows, eigen.Vectors, bits)
	amplitude := precision.FromRat(f.Amplitude, prec)
	for _, g := range eigen.Groups {
		for range g.To - g.From {
			r.values = append(r.values, eigen.Values[g.From].Mul(amplitude, prec))
		}
	}
	rows := make([]*linalg.Matrix, len(f.Times))
	for k, t := range f.Exact {
		factors, err := r.factors(t, prec)
		if err != nil {
			return nil, err
		}
		rows[k] = linalg.Mul(ctx, r.outputs, r.projections.ScaleRows(factors, bits), bits)
	}
	r.Truths = []*arrays.Truth{arrays.OfEntries(name, f.Layout()[name], func(k, i int) precision.Ball {
		if f.Times[k] == 0 && f.Exact[k].Sign() == 0 {
			return precision.Ball{}
		}
		return rows[k].At(i, 0).Mul(cross.Scales[i], prec)
	})}
	return r, ctx.Err()
}

var errDiverges = errors.New("the kernel matrix has a negative eigenvalue, so the flow has no end; give finite times")

// factors encloses φ at a time, which is nil for infinity, for each eigenvalue.
func (r *reference) factors(t *big.Rat, prec uint) ([]precision.Ball, error) {
	factors := make([]precision.Ball, len(r.values))
	for j, lambda := range r.values {
		switch {
		case lambda.IsZero() && (t == nil || r.Semidefinite()):
		case t != nil:
			factors[j] = r.phi(lambda, t, prec)
		case lambda.Sign() > 0:
			factors[j] = precision.FromInt64(1).Div(lambda, prec)
		case lambda.Sign() < 0:
			return nil, errDiverges
		default:
			return nil, fmt.Errorf("%w: the end of the flow needs eigenvalues below the precision cap; "+
				"give finite times, or raise --max-bits", arrays.ErrTooCoarse)
		}
	}
	return factors, nil
}

// phi encloses φ(λ) at a finite time. It is t/n times (1 − e⁻ˣ)/x for x = tλ/n, and that
// is within |x| of 1 while |x| ≤ 1.
func (r *reference) phi(lambda precision.Ball, t *big.Rat, prec uint) precision.Ball {
	rate := precision.FromRat(t, prec).Div(precision.FromInt64(int64(len(r.values))), prec)
	x := rate.Mul(lambda, prec)
	switch {
	case x.Sign() != 0:
		return precision.Expm1(x.Neg(), prec).Neg().Div(lambda, prec)
	case x.MaxAbs().Less(precision.Pow2(0)):
		return precision.FromInt64(1).Widen(x.MaxAbs()).Mul(rate, prec)
	}
	return rate.Widen(precision.Infinite())
}
