package refine

import (
	"context"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/internal/eigen"
	"github.com/truedigits/truedigits/linalg/internal/fixed"
)

// guessBits is the precision, in fixed point, of a float64 orthogonal matrix.
const guessBits = 58

// guess returns float64 eigenvectors as rows: the caller's, or else its own.
func (s *Solver) guess(ctx context.Context) (*fixed.Matrix, error) {
	a, err := s.Enclose(ctx, min(firstBits, s.cap.bits))
	if err != nil {
		return nil, err
	}
	if v := s.callersGuess(); v != nil {
		return v, nil
	}
	if v := approxEigenvectors(ctx, dense.FromSlice(s.n, s.n, a.Mid.Floats(-a.Mid.Top()))); v != nil {
		return v, nil
	}
	return fixed.Identity(s.n), ctx.Err()
}

// callersGuess is nil unless the caller has a finite matrix of the right shape.
func (s *Solver) callersGuess() *fixed.Matrix {
	if s.options.Guess == nil {
		return nil
	}
	q := s.options.Guess()
	if q == nil {
		return nil
	}
	v, rounding := fixed.FromDense(dense.Of(q).T().Gonum(), guessBits)
	if rows, cols := v.Dims(); rows != s.n || cols != s.n || rounding.IsInf() {
		return nil
	}
	return v
}

// approxEigenvectors returns a's eigenvectors as rows, for falling values; or nil.
// The largest entry of a must be about 1, or 0. It overwrites a.
func approxEigenvectors(ctx context.Context, a dense.Matrix) *fixed.Matrix {
	_, rising, ok := eigen.Symmetric(ctx, a)
	if !ok {
		return nil
	}
	falling := make([]int, a.Rows)
	for j := range falling {
		falling[j] = a.Rows - 1 - j
	}
	v, _ := fixed.FromDense(rising.Pick(falling).Gonum(), guessBits)
	return v
}

// approxDots returns x·yᵀ with an error of a few units in each entry. It drops
// the bits of x and y that lie too low to matter.
func approxDots(ctx context.Context, x, y *fixed.Matrix, unit int) *fixed.Matrix {
	a := x.Round(unit - y.Top() - 2)
	b := a
	if x != y {
		b = y.Round(unit - x.Top() - 2)
	}
	z, _ := fixed.NearDots(ctx, a, b, unit)
	return z.Round(unit)
}
