package fixed

import (
	"math/big"

	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
)

// RoundingError bounds the 2-norm of the error of rounding a matrix to the unit.
func RoundingError(rows, cols, unit int) precision.Bound {
	return precision.BoundOf(float64(rows) * float64(cols)).Sqrt().Scale(unit - 1)
}

// Ball returns entry (i, j) exactly.
func (m *Matrix) Ball(i, j int) precision.Ball {
	return precision.FromInt(m.Int(new(big.Int), i, j), m.exp)
}

// RowNorms bounds the 2-norm of each row from above, within a few parts in 2²⁰.
func (m *Matrix) RowNorms() []precision.Bound {
	norms := make([]precision.Bound, m.rows)
	parallel.Each(m.rows, 8*m.cols, func(i int) {
		f, exp := m.RowNorm(i)
		norms[i] = precision.BoundOf(f).Scale(exp)
	})
	return norms
}

// Frobenius bounds the Frobenius norm, and so the 2-norm, from above.
func (m *Matrix) Frobenius() precision.Bound {
	const longColumn = 64
	if m.colStep > m.rowStep && m.rows >= longColumn { // it is read fastest as it is stored
		m = m.T()
	}
	return RootSumSquare(m.RowNorms()...)
}

// RootSumSquare bounds the 2-norm of a matrix from above, given such bounds for
// blocks of rows that partition it.
func RootSumSquare(terms ...precision.Bound) precision.Bound {
	var squares precision.Bound
	for _, x := range terms {
		squares = squares.Add(x.Mul(x))
	}
	return squares.Sqrt()
}
