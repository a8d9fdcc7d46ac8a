package fixed

import (
	"math"
	"math/big"

	"github.com/truedigits/truedigits/linalg/parallel"
)

// Round returns m rounded to the unit, with no trailing zeros stored.
func (m *Matrix) Round(unit int) *Matrix {
	unit = max(unit, m.Bottom())
	if unit == m.exp {
		return m
	}
	return allocate(m.rows, m.cols, m.Top()-unit+1, unit).set(m)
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
	z := allocate(x.rows, x.cols, top-unit+2, unit)
	return z.fill(8, func(from, to int) {
		z.addRows(x, 0, from, to)
		z.addRows(y, flip, from, to)
	})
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

// set fills z, which is zero, with x rounded to z's unit.
func (z *Matrix) set(x *Matrix) *Matrix {
	return z.fill(4, func(from, to int) { z.addRows(x, 0, from, to) })
}

// addRows adds some rows of x, rounded to z's unit, to those of z; or subtracts them, if flip is all ones.
func (z *Matrix) addRows(x *Matrix, flip big.Word, from, to int) {
	shift := z.exp - x.exp
	for i := from; i < to; i++ {
		for j := range z.cols {
			z.at(i, j).addShifted(x.at(i, j), shift, flip)
		}
	}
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
		z.bitSpan = z.union(z.view(rows, rows+p.rows).set(p).bitSpan)
		rows += p.rows
	}
	return z
}

// ScaleRows returns diag(factors)·m, where factors is a column. It also returns
// whether the result was rounded.
func (m *Matrix) ScaleRows(factors *Matrix, unit int) (z *Matrix, rounded bool) {
	exactUnit := m.Bottom() + factors.Bottom()
	unit = max(unit, exactUnit)
	z = allocate(m.rows, m.cols, m.Top()+factors.Top()-unit+1, unit)
	return z.fill(4*factors.width, func(from, to int) {
		var factor, entry, long big.Int
		product := make(integer, wordsFor(m.size+factors.size+1))
		for i := from; i < to; i++ {
			negative := factors.Int(&factor, i, 0).Sign() < 0
			factor.Abs(&factor)
			var flip big.Word
			if negative {
				flip = ^flip
			}
			for j := range m.cols {
				if m.width*len(factor.Bits()) >= longProduct {
					product.setInt(long.Mul(m.Int(&entry, i, j), &factor))
				} else {
					product.setProduct(m.at(i, j), factor.Bits())
				}
				z.at(i, j).addShifted(product, unit-m.exp-factors.exp, flip)
			}
		}
	}), unit > exactUnit
}

// ShiftRows returns m with row i times 2^shifts[i], rounded to the unit.
func (m *Matrix) ShiftRows(shifts []int, unit int) *Matrix {
	top, bottom := math.MinInt, math.MaxInt
	for i, row := range m.rowSpans() {
		if row.trailing >= 0 {
			top = max(top, m.exp+row.size+shifts[i])
			bottom = min(bottom, m.exp+row.trailing+shifts[i])
		}
	}
	if top < bottom {
		return Zero(m.rows, m.cols)
	}
	unit = max(unit, bottom)
	z := allocate(m.rows, m.cols, top-unit+1, unit)
	return z.fill(4, func(from, to int) {
		for i := from; i < to; i++ {
			for j := range m.cols {
				z.at(i, j).addShifted(m.at(i, j), unit-m.exp-shifts[i], 0)
			}
		}
	})
}

// RowTops returns Top for each row by itself.
func (m *Matrix) RowTops() []int {
	tops := make([]int, m.rows)
	for i, row := range m.rowSpans() {
		tops[i] = m.exp + row.size
	}
	return tops
}

func (m *Matrix) rowSpans() []bitSpan {
	spans := make([]bitSpan, m.rows)
	parallel.Each(m.rows, m.cols*m.width, func(i int) { spans[i] = m.spanOf(i, i+1) })
	return spans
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
