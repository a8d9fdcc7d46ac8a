package linalg

import (
	"math"
	"math/big"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
)

// Exact, as a number of bits, asks for no rounding.
const Exact = 1 << 32

// Matrix is the set of matrices within a radius, in the 2-norm, of a midpoint.
// So the radius also bounds the error of each entry, row and column.
type Matrix struct {
	mid *fixed.Matrix
	rad precision.Bound
}

// unknown is the ball of all matrices of a shape.
func unknown(rows, cols int) *Matrix { return &Matrix{fixed.Zero(rows, cols), precision.Infinite()} }

// roundingError bounds the 2-norm of the error of rounding a matrix to the unit.
func roundingError(rows, cols, unit int) precision.Bound {
	return precision.BoundOf(float64(rows) * float64(cols)).Sqrt().Scale(unit - 1)
}

// FromFloats returns a to the given bits. NaN and ±Inf give an infinite radius.
func FromFloats(a mat.Matrix, bits int) *Matrix {
	if t, ok := a.(mat.Transpose); ok {
		return FromFloats(t.Matrix, bits).T()
	}
	dense, ok := a.(mat.RawMatrixer)
	if !ok {
		dense = mat.DenseCopyOf(a)
	}
	raw := dense.RawMatrix()
	top, bottom := fixed.FloatSpan(raw.Rows, raw.Cols, raw.Stride, raw.Data)
	if top > 1024 { // the exponent of NaN and Inf
		return unknown(raw.Rows, raw.Cols)
	}
	unit := max(bottom, top-bits)
	m := &Matrix{mid: fixed.FromFloats(raw.Rows, raw.Cols, raw.Stride, raw.Data, top, unit)}
	if unit > bottom {
		m.rad = roundingError(raw.Rows, raw.Cols, unit)
	}
	return m
}

// FromBalls returns the matrix of the given entries. It calls entry once for
// each, from several goroutines.
func FromBalls(rows, cols, bits int, entry func(i, j int) precision.Ball) *Matrix {
	balls := make([]precision.Ball, rows*cols)
	parallel.Ranges(rows, 1000*cols, func(from, to int) {
		for k := from * cols; k < to*cols; k++ {
			balls[k] = entry(k/cols, k%cols)
		}
	})
	top, bottom := math.MinInt, math.MaxInt
	var squares precision.Bound
	for _, b := range balls {
		squares = squares.Add(b.Rad().Mul(b.Rad()))
		if mid := b.Mid(); mid.Sign() != 0 {
			exp := mid.MantExp(nil)
			top, bottom = max(top, exp), min(bottom, exp-int(mid.MinPrec()))
		}
	}
	m := &Matrix{fixed.Zero(rows, cols), squares.Sqrt()}
	if top < bottom || m.rad.IsInf() {
		return m
	}
	unit := max(bottom, top-bits)
	m.mid = fixed.FromInts(rows, cols, top, unit, func(z *big.Int, _ *fixed.Scratch, i, j int) {
		var scaled big.Float
		scaled.SetMantExp(balls[i*cols+j].Mid(), -unit).Int(z)
	})
	if unit > bottom { // Int truncates, which errs by a whole unit
		m.rad = m.rad.Add(roundingError(rows, cols, unit+1))
	}
	return m
}

// Column returns the entries as a matrix of one column.
func Column(entries []precision.Ball, bits int) *Matrix {
	return FromBalls(len(entries), 1, bits, func(i, _ int) precision.Ball { return entries[i] })
}

// Identity returns the n×n identity matrix.
func Identity(n int) *Matrix {
	return &Matrix{mid: fixed.FromInts(n, n, 1, 0, func(z *big.Int, _ *fixed.Scratch, i, j int) {
		if z.SetInt64(0); i == j {
			z.SetInt64(1)
		}
	})}
}

// Dims returns the shape of m.
func (m *Matrix) Dims() (rows, cols int) { return m.mid.Dims() }

// At encloses entry (i, j).
func (m *Matrix) At(i, j int) precision.Ball { return entryOf(m.mid, i, j).Widen(m.rad) }

func entryOf(m *fixed.Matrix, i, j int) precision.Ball {
	return precision.FromInt(m.Int(new(big.Int), i, j), m.Unit())
}

// Radius returns the radius of m.
func (m *Matrix) Radius() precision.Bound { return m.rad }

// Mid returns the midpoint of m, with radius 0.
func (m *Matrix) Mid() *Matrix { return &Matrix{mid: m.mid} }

// Widen returns m with r added to its radius.
func (m *Matrix) Widen(r precision.Bound) *Matrix { return &Matrix{m.mid, m.rad.Add(r)} }

// IsZero reports whether m is proved to be zero.
func (m *Matrix) IsZero() bool { return m.mid.IsZero() && m.rad.IsZero() }

// T returns the transpose of m, without copying.
func (m *Matrix) T() *Matrix { return &Matrix{m.mid.T(), m.rad} }

// Scale returns m·2^exp, without copying.
func (m *Matrix) Scale(exp int) *Matrix { return &Matrix{m.mid.Scale(exp), m.rad.Scale(exp)} }

// Rows returns the rows from ≤ i < to.
func (m *Matrix) Rows(from, to int) *Matrix {
	if rows, _ := m.Dims(); from == 0 && to == rows {
		return m
	}
	return &Matrix{m.mid.Rows(indices(from, to)), m.rad}
}

// Pick returns the listed rows, in that order.
func (m *Matrix) Pick(rows []int) *Matrix {
	// Taking a row k times can multiply the 2-norm of the error by √k.
	times, most := map[int]int{}, 1
	for _, i := range rows {
		times[i]++
		most = max(most, times[i])
	}
	return &Matrix{m.mid.Rows(rows), m.rad.Mul(precision.BoundOf(float64(most)).Sqrt())}
}

func indices(from, to int) []int {
	list := make([]int, to-from)
	for k := range list {
		list[k] = from + k
	}
	return list
}

// ApproxFloats returns the midpoint within one unit in the last place of each
// entry. Entries beyond float64's range overflow or underflow: Scale first.
// Neither dimension may be zero.
func (m *Matrix) ApproxFloats() *mat.Dense {
	rows, cols := m.Dims()
	return mat.NewDense(rows, cols, m.mid.Floats(0))
}

// Norm bounds the 2-norm of m from above, by the midpoint's Frobenius norm.
func (m *Matrix) Norm() precision.Bound { return frobenius(m.mid).Add(m.rad) }

// RowNorms bounds the 2-norm of each row from above. Apart from the radius, the
// bounds are within a few parts in 2²⁰.
func (m *Matrix) RowNorms() []precision.Bound {
	norms := rowNorms(m.mid)
	for i := range norms {
		norms[i] = norms[i].Add(m.rad)
	}
	return norms
}

func rowNorms(m *fixed.Matrix) []precision.Bound {
	rows, cols := m.Dims()
	norms := make([]precision.Bound, rows)
	parallel.Ranges(rows, 8*cols, func(from, to int) {
		for i := from; i < to; i++ {
			f, exp := m.RowNorm(i)
			norms[i] = precision.BoundOf(f).Scale(exp)
		}
	})
	return norms
}

func frobenius(m *fixed.Matrix) precision.Bound { return rootSumSquare(rowNorms(m)) }

func rootSumSquare(terms []precision.Bound) precision.Bound {
	var squares precision.Bound
	for _, x := range terms {
		squares = squares.Add(x.Mul(x))
	}
	return squares.Sqrt()
}
