package machine

import (
	"sync"

	"gonum.org/v1/gonum/mat"
)

// Stored is a matrix in a format, with the decompositions that several routes share.
// Each is computed when it is first asked for.
type Stored struct {
	X         *mat.Dense
	SVD, Gram func() (*Decomposition, error)
}

// Store rounds x to the format.
func (f Format) Store(x *mat.Dense) Stored {
	x = f.Round(x)
	return Stored{
		X:    x,
		SVD:  sync.OnceValues(func() (*Decomposition, error) { return f.SVD(x) }),
		Gram: sync.OnceValues(func() (*Decomposition, error) { return f.Gram(x) }),
	}
}

// Wide reports whether the matrix has more columns than rows.
func (s Stored) Wide() bool { return s.X.RawMatrix().Rows < s.X.RawMatrix().Cols }

// UsualCutoff is the share of σ₁ up to which a solver in the format takes a singular
// value of a rows×cols matrix for a rounding error. In float64 it is NumPy's default.
func (f Format) UsualCutoff(rows, cols int) float64 {
	return min(float64(max(rows, cols))*f.Epsilon(), 0.5)
}

// Ones returns a column of n ones.
func Ones(n int) *mat.Dense {
	return entrywise(mat.NewDense(n, 1, nil), func(int, int, float64) float64 { return 1 })
}
