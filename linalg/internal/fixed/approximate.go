package fixed

// Operations for the heuristics. They are accurate, but no bound rests on them.

import (
	"math/big"
	"math/bits"
)

// Differences returns the matrix of xᵢ − xⱼ, for a column x.
func Differences(x *Matrix) *Matrix {
	z := allocate(x.rows, x.rows, x.size+1, x.exp)
	return z.fill(4, func(from, to int) {
		for i := from; i < to; i++ {
			for j := range x.rows {
				entry := z.at(i, j)
				entry.addShifted(x.at(i, 0), 0, 0)
				entry.addShifted(x.at(j, 0), 0, ^big.Word(0))
			}
		}
	})
}

// FromScaled builds the matrix of the numbers x·2^exp that entry returns, rounded to
// the unit. Each must be finite, and below 2^top in magnitude.
func FromScaled(rows, cols, top, unit int, entry func(i, j int) (x float64, exp int)) *Matrix {
	m := allocate(rows, cols, top-unit+1, unit)
	return m.fill(5, func(from, to int) {
		for i := from; i < to; i++ {
			for j := range cols {
				x, scale := entry(i, j)
				if mantissa, exp := splitFloat(x); mantissa != 0 {
					m.at(i, j).addShifted(integer{big.Word(mantissa)}, unit-exp-scale, 0)
				}
			}
		}
	})
}

// ApproxQuotients divides the square x by y entry by entry, to a few units or to about
// the given bits of each quotient, whichever is coarser. The square blocks, which must
// partition the diagonal, take the place of the quotients there. Elsewhere y must not
// be zero. All the entries must be below 4 in magnitude.
func ApproxQuotients(x, y *Matrix, blocks []*Matrix, precision, unit int) *Matrix {
	type home struct {
		block *Matrix
		first int
	}
	var homes []home
	for _, b := range blocks {
		first := len(homes)
		for range b.rows {
			homes = append(homes, home{b, first})
		}
	}
	z := allocate(x.rows, x.cols, 2-unit, unit)
	return z.fill(20, func(from, to int) {
		d := newDivider(precision)
		for i := from; i < to; i++ {
			h := homes[i]
			for j := range x.cols {
				if h.first <= j && j < h.first+h.block.cols {
					z.at(i, j).addShifted(h.block.at(i-h.first, j-h.first), unit-h.block.exp, 0)
				} else {
					d.addQuotient(z.at(i, j), x.at(i, j), y.at(i, j), x.exp-y.exp-unit)
				}
			}
		}
	})
}

// digitBits is how much of a quotient one float64 division gives, with room for its error.
const digitBits = 48

// A divider does long division with signed digits, which need no correcting.
type divider struct {
	precision                              int
	remainder, divisor, quotient, minusOne integer
}

func newDivider(precision int) *divider {
	words := func() integer { return make(integer, wordsFor(precision+digitBits+2)) }
	d := &divider{precision, words(), words(), words(), words()}
	for k := range d.minusOne {
		d.minusOne[k] = ^big.Word(0)
	}
	return d
}

// addQuotient adds about x/y·2^exp to z.
func (d *divider) addQuotient(z, x, y integer, exp int) {
	xSize, ySize := x.size(), y.size()
	top := xSize - ySize + exp // the quotient is within a factor of 2 of 2^top
	if top < 0 {
		return
	}
	wanted := min(top+1, d.precision)
	digits := panels(wanted, digitBits)
	// Both are cut, or lengthened, to fill all but two bits of their words.
	width := wordsFor(wanted + 2)
	remainder, divisor := d.remainder[:width], d.divisor[:width]
	quotient := d.quotient[:wordsFor(digits*digitBits+2)]
	clear(remainder)
	clear(divisor)
	clear(quotient)
	remainder.addShifted(x, xSize+2-64*width, 0)
	divisor.addShifted(y, ySize+2-64*width, 0)
	reciprocal := (1 << digitBits) / float64(int64(divisor[width-1]))
	for range digits {
		digit := int64(float64(int64(remainder[width-1])) * reciprocal)
		remainder.nextDigit(divisor, digit)
		quotient.nextDigit(d.minusOne, digit)
	}
	z.addShifted(quotient, digits*digitBits-top, 0)
}

// nextDigit sets z to z·2^digitBits − digit·y, wrapping around.
func (z integer) nextDigit(y integer, digit int64) {
	// −digit·y is |digit| times y, or times its complement plus 1.
	var flip, below, carry uint
	factor := uint(-digit)
	if digit > 0 {
		flip, factor = ^uint(0), uint(digit)
		carry = factor
	}
	y = y[:len(z)]
	for k, w := range z {
		high, low := bits.Mul(uint(y[k])^flip, factor)
		low, first := bits.Add(low, carry, 0)
		low, second := bits.Add(low, uint(w)<<digitBits|below, 0)
		z[k] = big.Word(low)
		carry, below = high+first+second, uint(w)>>(64-digitBits)
	}
}
