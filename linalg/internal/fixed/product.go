package fixed

import (
	"context"
	"math/big"
	"math/bits"

	"github.com/truedigits/truedigits/linalg/parallel"
)

// productSize bounds the size of a dot product of a row of x with one of y.
func productSize(x, y *Matrix) int { return x.size + y.size + bits.Len(uint(x.cols)) }

// Dots returns x·yᵀ, and whether it was rounded. It takes half the time if x and
// y are the same pointer. If ctx is cancelled the result means nothing.
func Dots(ctx context.Context, x, y *Matrix, unit int) (z *Matrix, rounded bool) {
	return dots(ctx, x, y, unit, false)
}

// dots is Dots. If it is rough, it may err by a further 2^−30 of the unit.
func dots(ctx context.Context, x, y *Matrix, unit int, rough bool) (z *Matrix, rounded bool) {
	if x.cols != y.cols {
		panic("fixed: shapes differ")
	}
	if x.IsZero() || y.IsZero() {
		return Zero(x.rows, y.rows), false
	}
	exactUnit := x.Bottom() + y.Bottom()
	unit = max(unit, exactUnit)
	left := cutRows(x)
	right := left
	if x != y {
		right = cutRows(y)
	}
	if left.whole() && right.whole() {
		z = wholeDots(ctx, left.Matrix, right.Matrix, unit, rough)
	} else {
		z = left.join(right, wholeDots(ctx, left.Matrix, right.Matrix, Exact, false), unit)
	}
	return z, unit > exactUnit
}

// wholeDots is dots for operands that have no trailing zeros.
func wholeDots(ctx context.Context, x, y *Matrix, unit int, rough bool) *Matrix {
	exactUnit, size := x.exp+y.exp, productSize(x, y)
	unit = max(unit, exactUnit)
	partUnit := unit
	if x.cols > maxTerms { // parts are added, so they must be exact
		partUnit = exactUnit
	}
	p := product{x: x, y: y, symmetric: x == y, rough: rough}
	p.z = allocate(x.rows, y.rows, exactUnit+size-partUnit+1, partUnit)
	if moduliFor(size) > maxModuli || p.isThin() {
		p.bySchoolbook(ctx)
	} else {
		p.byResidues(ctx)
	}
	if p.symmetric {
		parallel.Each(x.rows, 4*p.z.rowStep, func(j int) {
			for i := j + 1; i < x.rows; i++ {
				copy(p.z.at(j, i), p.z.at(i, j))
			}
		})
	}
	z := p.z.measure()
	if partUnit != unit {
		z = z.Round(unit)
	}
	return z
}

// product adds x·yᵀ to z; if it is symmetric, at least its lower triangle.
type product struct {
	x, y, z          *Matrix
	symmetric, rough bool
}

// isThin reports whether each entry is used so few times that taking it to its
// residues and back would cost more than multiplying it.
func (p product) isThin() bool {
	const fewestUses, fewestTerms = 6, 256
	return min(p.x.rows, p.y.rows, p.x.cols) < fewestUses || p.x.rows*p.y.rows*p.x.cols < fewestTerms
}

// bySchoolbook suits thin matrices, and entries too long for the tables.
func (p product) bySchoolbook(ctx context.Context) {
	x, y := p.x, p.y
	parallel.Ranges(x.rows*y.rows, x.cols*(2+x.width*y.width), func(from, to int) {
		dot := newDotter(x, y)
		for q := from; q < to && ctx.Err() == nil; q++ {
			if i, j := q/y.rows, q%y.rows; j <= i || !p.symmetric {
				p.z.at(i, j).addShifted(dot.rows(i, j), p.z.exp-x.exp-y.exp, 0)
			}
		}
	})
}

// A dotter forms the exact dot products of rows of x with rows of y, one at a time.
type dotter struct {
	x, y            *Matrix
	exact           integer
	sum, term, a, b big.Int
}

func newDotter(x, y *Matrix) *dotter {
	return &dotter{x: x, y: y, exact: make(integer, wordsFor(productSize(x, y)))}
}

// rows returns the dot product of row i of x with row j of y, until the next call.
func (d *dotter) rows(i, j int) integer {
	x, y := d.x, d.y
	xWords, yWords := wordsFor(x.size), wordsFor(y.size)
	if xWords*yWords >= longProduct {
		d.sum.SetInt64(0)
		for k := range x.cols {
			d.sum.Add(&d.sum, d.term.Mul(x.Int(&d.a, i, k), y.Int(&d.b, j, k)))
		}
		d.exact.setInt(&d.sum)
		return d.exact
	}
	clear(d.exact)
	for p := range xWords {
		for q := range yWords {
			a := strided{x.words[i*x.rowStep+p:], x.colStep, p == xWords-1}
			b := strided{y.words[j*y.rowStep+q:], y.colStep, q == yWords-1}
			sum := dotWords(a, b, x.cols)
			d.exact[min(p+q, len(d.exact)):].addShifted(sum[:], 0, 0)
		}
	}
	return d.exact
}

// RowDots returns the column of the exact dot products of x's rows with y's.
func RowDots(x, y *Matrix) *Matrix {
	z := allocate(x.rows, 1, productSize(x, y), x.exp+y.exp)
	if x.cols == 0 {
		return z
	}
	return z.fill(x.cols*wordsFor(x.size), func(from, to int) {
		dot := newDotter(x, y)
		for i := from; i < to; i++ {
			copy(z.at(i, 0), dot.rows(i, i))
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
	if y.signed && !x.signed {
		x, y = y, x
	}
	var low, high, top, carry uint
	xs, ys := x.words[:(n-1)*x.step+1], y.words[:(n-1)*y.step+1]
	switch {
	case y.signed:
		for i, j := 0, 0; uint(i) < uint(len(xs)) && uint(j) < uint(len(ys)); i, j = i+x.step, j+y.step {
			a, b := uint(xs[i]), uint(ys[j])
			h, l := bits.Mul(a, b)
			h -= signOf(a)&b + signOf(b)&a
			low, carry = bits.Add(low, l, 0)
			high, carry = bits.Add(high, h, carry)
			top, _ = bits.Add(top, signOf(h), carry)
		}
	case x.signed:
		for i, j := 0, 0; uint(i) < uint(len(xs)) && uint(j) < uint(len(ys)); i, j = i+x.step, j+y.step {
			a, b := uint(xs[i]), uint(ys[j])
			h, l := bits.Mul(a, b)
			h -= signOf(a) & b
			low, carry = bits.Add(low, l, 0)
			high, carry = bits.Add(high, h, carry)
			top, _ = bits.Add(top, signOf(h), carry)
		}
	default:
		for i, j := 0, 0; uint(i) < uint(len(xs)) && uint(j) < uint(len(ys)); i, j = i+x.step, j+y.step {
			h, l := bits.Mul(uint(xs[i]), uint(ys[j]))
			low, carry = bits.Add(low, l, 0)
			high, carry = bits.Add(high, h, carry)
			top, _ = bits.Add(top, 0, carry)
		}
	}
	return [3]big.Word{big.Word(low), big.Word(high), big.Word(top)}
}

// signOf is all ones for a word that is negative if it is read as signed, and else zero.
func signOf(w uint) uint { return uint(int(w) >> 63) }
