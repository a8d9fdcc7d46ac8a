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
	s, err := newSolver(a.problem(), o)
	if err != nil {
		return nil, err
	}
	if err := s.checkSymmetry(ctx); err != nil {
		return nil, err
	}
	p, err := s.solve(ctx)
	if err != nil {
		return nil, err
	}
	return &Eigen{p.Spectrum, p.basis(a.Rows)}, nil
}

// checkSymmetry fails if no matrix in the first enclosure is symmetric.
func (s *solver) checkSymmetry(ctx context.Context) error {
	const bits = 112 // as the first pass will ask for
	first, err := s.Enclose(ctx, bits)
	if err != nil {
		return explained(err)
	}
	// The midpoint's skew part would have a Frobenius norm of at most 2√n times the radius.
	n, _ := first.Mid.Dims()
	mid := &Matrix{mid: first.Mid}
	if precision.BoundOf(float64(4 * n)).Mul(first.Rad).Less(Sub(mid, mid.T()).Norm()) {
		return errors.New("linalg: the matrix is not symmetric")
	}
	return nil
}
