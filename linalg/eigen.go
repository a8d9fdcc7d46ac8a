package linalg

import (
	"context"
	"errors"

	"github.com/truedigits/truedigits/precision"
)

// Eigen is a proved eigendecomposition of a symmetric matrix.
type Eigen struct {
	Spectrum
	Basis
}

// SymmetricEigen encloses the eigenvalues, in signed order, and the eigenvectors
// of a source whose true matrix is symmetric. Values too small for the precision
// cap are left unresolved. It fails with [ErrNotProved] if even the largest is,
// and refuses a matrix that it can prove is not symmetric.
func SymmetricEigen(ctx context.Context, a Source, o Options) (*Eigen, error) {
	if a.Rows != a.Cols || a.Rows < 1 {
		return nil, errors.New("linalg: an eigenproblem needs a square matrix that is not empty")
	}
	s, err := newSolver(a, o, false)
	if err != nil {
		return nil, err
	}
	first, err := s.enclosure(ctx, firstBits)
	if err != nil {
		return nil, err
	}
	if precision.BoundOf(float64(4 * a.Rows)).Mul(first.rad).Less(Sub(first, first.T()).Mid().Norm()) {
		return nil, errors.New("linalg: the matrix is not symmetric")
	}
	p, err := s.solve(ctx)
	if err != nil {
		return nil, err
	}
	return &Eigen{p.Spectrum, p.basis(a.Rows)}, nil
}
