package fixed

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/truedigits/truedigits/linalg/parallel"
)

// Round returns m rounded to the unit, with no trailing zeros stored.
func (m *Matrix) Round(unit int) *Matrix {
	unit = max(unit, m.Bottom())
	if unit == m.exp {
		return m
	}
	return allocate(m.rows, m.cols, m.Top()-unit+1, unit).add(m, 0).measure()
}

// Add returns x + y exactly.
func Add(x, y *Matrix) *Matrix { return combine(x, y, 0) }

// Sub returns x − y exactly.
func Sub(x, y *Matrix) *Matrix { return combine(x, y, ^big.Word(0)) }

func combine(x, y *Matrix, flip big.Word) *Matrix {
	if x.rows != y.rows || x.cols != y.cols {
		panic("fixed: shapes differ")
	}
	top, unit := span(x, y)
	return allocate(x.rows, x.cols, top-unit+2, unit).add(x, 0).add(y, flip).measure()
}

// span returns the Top and the Bottom that suit all of the matrices.
func span(matrices ...*Matrix) (top, bottom int) {
	top, bottom = math.MinInt, math.MaxInt
	for _, m := range matrices {
		if !m.IsZero() {
			top, bottom = max(top, m.Top()), min(bottom, m.Bottom())
		}
	}
	if top < bottom {
		return 0, 0
	}
	return top, bottom
}

// add adds x, rounded to z's unit, to a matrix z that is being built; or
// subtracts it, if flip is all ones.
func (z *Matrix) add(x *Matrix, flip big.Word) *Matrix {
	parallel.Ranges(z.rows, 4*z.cols*z.width, func(from, to int) {
		for i := from; i < to; i++ {
			for j := range z.cols {
				z.at(i, j).addShifted(x.at(i, j), z.exp-x.exp, flip)
			}
		}
	})
	return z
}

// Stack returns the matrices one below the other.
func Stack(parts ...*Matrix) *Matrix {
	rows := 0
	for _, p := range parts {
		if p.cols != parts[0].cols {
			panic("fixed: shapes differ")
		}
		rows += p.rows
	}
	top, unit := span(parts...)
	z := allocate(rows, parts[0].cols, top-unit, unit)
	rows = 0
	for _, p := range parts {
		z.view(rows, rows+p.rows).add(p, 0)
		rows += p.rows
	}
	return z.measure()
}

// ScaleRows returns diag(factors)·m, where factors is a column. It also returns
// whether the result was rounded.
func (m *Matrix) ScaleRows(factors *Matrix, unit int) (z *Matrix, rounded bool) {
	exactUnit := m.Bottom() + factors.Bottom()
	unit = max(unit, exactUnit)
	z = allocate(m.rows, m.cols, m.Top()+factors.Top()-unit+1, unit)
	return z.fill(4*factors.width, func(from, to int) {
		var factor big.Int
		product := make(integer, wordsFor(m.size+factors.size+1))
		for i := from; i < to; i++ {
			flip := big.Word(factors.Int(&factor, i, 0).Sign() >> 1)
			for j := range m.cols {
				clear(product)
				product.addProduct(m.at(i, j), factor.Bits())
				z.at(i, j).addShifted(product, unit-m.exp-factors.exp, flip)
			}
		}
	}), unit > exactUnit
}

// RowDots returns the column of the exact dot products of x's rows with y's.
func RowDots(x, y *Matrix) *Matrix {
	z := allocate(x.rows, 1, productSize(x, y), x.exp+y.exp)
	if x.cols == 0 {
		return z
	}
	xWords, yWords := wordsFor(x.size), wordsFor(y.size)
	return z.fill(x.cols*xWords, func(from, to int) {
		for i := from; i < to; i++ {
			// Words of equal weight are summed first: an addition to z takes its whole width.
			for weight := range xWords + yWords - 1 {
				var total [4]big.Word
				for p := max(0, weight-yWords+1); p <= min(weight, xWords-1); p++ {
					q := weight - p
					a := strided{x.words[i*x.rowStep+p:], x.colStep, p == xWords-1}
					b := strided{y.words[i*y.rowStep+q:], y.colStep, q == yWords-1}
					sum := dotWords(a, b, x.cols)
					integer(total[:]).addShifted(sum[:], 0, 0)
				}
				z.at(i, 0).addShifted(total[:], -64*weight, 0)
			}
		}
	})
}

// strided is one word of each entry of a row. An entry's top word is signed.
type strided struct {
	words  []big.Word
	step   int
	signed bool
}

// dotWords returns the dot product of n words, in two's complement.
func dotWords(x, y strided, n int) [3]big.Word {
	var xSigned, ySigned, low, high, top, carry uint
	if x.signed {
		xSigned = ^uint(0)
	}
	if y.signed {
		ySigned = ^uint(0)
	}
	for k := range n {
		a, b := uint(x.words[k*x.step]), uint(y.words[k*y.step])
		h, l := bits.Mul(a, b)
		h -= uint(int(a)>>63)&xSigned&b + uint(int(b)>>63)&ySigned&a
		extension := uint(int(h)>>63) & (xSigned | ySigned)
		low, carry = bits.Add(low, l, 0)
		high, carry = bits.Add(high, h, carry)
		top, _ = bits.Add(top, extension, carry)
	}
	return [3]big.Word{big.Word(low), big.Word(high), big.Word(top)}
}

// RowNorm returns f and exp with f·2^exp at least the 2-norm of row i, and
// within a few parts in 2²⁰ of it.
func (m *Matrix) RowNorm(i int) (f float64, exp int) {
	size := 0
	for j := range m.cols {
		size = max(size, m.at(i, j).size())
	}
	drop := max(size-62, 0)
	var squares float64
	for j := range m.cols {
		x := float64(int64(m.at(i, j).window(drop)))
		squares += x * x
	}
	// Dropping bits moves each entry by under 2⁻⁶¹ of the largest, and the sum
	// has a relative error of under (cols+2)·2⁻⁵³.
	return math.Sqrt(squares) * (1 + float64(m.cols+8)*0x1p-52), m.exp + drop
}
