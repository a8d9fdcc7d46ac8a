package linalg

import (
	"math"
	"math/big"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg/internal/certificate"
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

func (m *Matrix) ball() certificate.Ball { return certificate.Ball{Mid: m.mid, Rad: m.rad} }

// exact returns the one matrix in m, or nil if m is nil or has a radius.
func (m *Matrix) exact() *fixed.Matrix {
	if m == nil || !m.rad.IsZero() {
		return nil
	}
	return m.mid
}

// FromFloats returns a to the given bits. NaN and ±Inf give an infinite radius.
func FromFloats(a mat.Matrix, bits int) *Matrix {
	mid, rad := fixed.FromDense(a, bits)
	return &Matrix{mid, rad}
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
			top = max(top, exp)
			bottom = min(bottom, exp-int(mid.MinPrec()))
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
		m.rad = m.rad.Add(fixed.RoundingError(rows, cols, unit+1))
	}
	return m
}

// Column returns the entries as a matrix of one column.
func Column(entries []precision.Ball, bits int) *Matrix {
	return FromBalls(len(entries), 1, bits, func(i, _ int) precision.Ball { return entries[i] })
}

// Identity returns the n×n identity matrix.
func Identity(n int) *Matrix { return &Matrix{mid: fixed.Identity(n)} }

// Dims returns the shape of m.
func (m *Matrix) Dims() (rows, cols int) { return m.mid.Dims() }

// At encloses entry (i, j).
func (m *Matrix) At(i, j int) precision.Ball { return m.mid.Ball(i, j).Widen(m.rad) }

// Integers returns the midpoint as integers times 2^exp, with exp as large as can be.
// entry sets z to the integer at (i, j), and returns z.
func (m *Matrix) Integers() (entry func(z *big.Int, i, j int) *big.Int, exp int) {
	integers := m.mid.Round(fixed.Exact)
	return integers.Int, integers.Unit()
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
	return &Matrix{m.mid.Slice(from, to), m.rad}
}

// Pick returns the listed rows, in that order.
func (m *Matrix) Pick(rows []int) *Matrix {
	// Taking a row k times can multiply the 2-norm of the error by √k.
	times := map[int]int{}
	most := 1
	for _, i := range rows {
		times[i]++
		most = max(most, times[i])
	}
	return &Matrix{m.mid.Rows(rows), m.rad.Mul(precision.BoundOf(float64(most)).Sqrt())}
}

// ApproxFloats returns the midpoint within one unit in the last place of each
// entry. Entries beyond float64's range overflow or underflow: Scale first.
// Neither dimension may be zero.
func (m *Matrix) ApproxFloats() *mat.Dense {
	rows, cols := m.Dims()
	return mat.NewDense(rows, cols, m.mid.Floats(0))
}

// Norm bounds the 2-norm of m from above, by the midpoint's Frobenius norm.
func (m *Matrix) Norm() precision.Bound { return m.mid.Frobenius().Add(m.rad) }

// RowNorms bounds the 2-norm of each row from above. Apart from the radius, the
// bounds are within a few parts in 2²⁰.
func (m *Matrix) RowNorms() []precision.Bound {
	norms := m.mid.RowNorms()
	for i := range norms {
		norms[i] = norms[i].Add(m.rad)
	}
	return norms
}
