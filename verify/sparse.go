package verify

import (
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/spectral"
)

// Sparse is a matrix in compressed rows: row i has Values[k] in column Columns[k], for
// Starts[i] ≤ k < Starts[i+1], and its columns rise.
//
// A large one stays sparse in [SVD], [Eig] and [PCA] without Standardize or Mass, if the
// audit is Quick and has a Result. No route can then run. Otherwise its zeros are written out.
type Sparse struct {
	Rows, Cols      int
	Starts, Columns []int
	Values          []float64
}

// Dims returns the shape of s.
func (s *Sparse) Dims() (rows, cols int) { return s.Rows, s.Cols }

// At returns entry (i, j).
func (s *Sparse) At(i, j int) float64 { return (*input.Sparse)(s).At(i, j) }

// T returns the transpose of s.
func (s *Sparse) T() mat.Matrix { return mat.Transpose{Matrix: s} }

// mostDensified is the size up to which a sparse matrix is written out anyway, so that
// it has the routes and the full proof.
const mostDensified = 1 << 22

// matrix returns a as the input of the named audit.
func (o SpectrumOptions) matrix(name spectral.Audit, a mat.Matrix) (input.Matrix, error) {
	if s, isSummed := a.(*Sums); isSummed && (name == spectral.SVD || name == spectral.PCA) {
		return s.tall(o.Options)
	}
	s, isSparse := a.(*Sparse)
	if !isSparse || s == nil {
		return realMatrix(a)
	}
	m := input.Matrix{Sparse: (*input.Sparse)(s)}
	if err := m.Sparse.Check(); err != nil {
		return m, err
	}
	small := float64(s.Rows)*float64(s.Cols) <= mostDensified
	needsDense := o.Standardize || o.Mass != nil || name == spectral.KernelPCA
	if small || needsDense || !o.Quick || o.Result == nil {
		return m.Densified(), nil
	}
	return m, nil
}
