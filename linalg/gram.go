package linalg

import (
	"context"
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/internal/sliced"
)

// FloatGram returns aᵀ·a with no rounding. For a few thousand rows of a narrow matrix it
// is faster than [Gram]. NaN and ±Inf give an infinite radius.
func FloatGram(ctx context.Context, a *mat.Dense) *Matrix {
	mid := sliced.Gram(ctx, dense.Of(a))
	switch {
	case mid == nil:
		return Gram(ctx, FromFloats(a, Exact), Exact)
	case ctx.Err() != nil:
		return unknown(mid.Dims())
	}
	return &Matrix{mid: mid}
}

// SVDFromGram encloses the singular values and the right singular vectors of every
// matrix A whose AᵀA is gram. That is the half of [SVD] that needs no row of A. The
// caller vouches that gram is such a product: symmetric, with no negative eigenvalue.
func SVDFromGram(ctx context.Context, gram Source, o Options) (*Eigen, error) {
	if gram.Rows != gram.Cols || gram.Rows < 1 {
		return nil, errors.New("linalg: a Gram matrix is square and not empty")
	}
	problem := gram.problem()
	problem.Semidefinite, problem.Gram = true, true
	s, err := newSolver(problem, o)
	if err != nil {
		return nil, err
	}
	p, err := s.solve(ctx)
	if err != nil {
		return nil, err
	}
	return &Eigen{p.Spectrum, p.basis(gram.Rows)}, nil
}
