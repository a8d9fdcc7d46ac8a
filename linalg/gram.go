package linalg

import (
	"context"
	"errors"
)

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
