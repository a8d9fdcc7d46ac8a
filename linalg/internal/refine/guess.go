package refine

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/linalg/parallel"
)

// guessBits is the precision, in fixed point, of a float64 orthogonal matrix.
const guessBits = 58

// guess returns float64 eigenvectors as rows: the caller's, or else gonum's.
func (s *Solver) guess(ctx context.Context) (*fixed.Matrix, error) {
	a, err := s.Enclose(ctx, min(firstBits, s.cap.bits))
	if err != nil {
		return nil, err
	}
	if v := s.callersGuess(); v != nil {
		return v, nil
	}
	if v := approxEigenvectors(ctx, mat.NewSymDense(s.n, a.Mid.Floats(-a.Mid.Top()))); v != nil {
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
	v, rounding := fixed.FromDense(q.T(), guessBits)
	if rows, cols := v.Dims(); rows != s.n || cols != s.n || rounding.IsInf() {
		return nil
	}
	return v
}

// approxEigenvectors returns a's eigenvectors as rows, for falling values; or nil.
// The entries of a must be at most about 1.
func approxEigenvectors(ctx context.Context, a *mat.SymDense) *fixed.Matrix {
	n := a.SymmetricDim()
	v, _ := parallel.Start(ctx, func() (*fixed.Matrix, error) {
		var eigen mat.EigenSym
		var q mat.Dense
		if eigen.Factorize(a, true) {
			eigen.VectorsTo(&q)
		}
		if q.IsEmpty() || math.IsNaN(mat.Sum(&q)) {
			return nil, nil
		}
		falling := make([]int, n)
		for j := range falling {
			falling[j] = n - 1 - j
		}
		rising, _ := fixed.FromDense(q.T(), guessBits)
		return rising.Rows(falling), nil
	})()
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
