package twofold

// An accurate product from plain ones, after Ozaki, Ogita, Oishi and Rump.
//
// A vector x of n entries is cut into slices x₀, x₁, … whose entries are multiples
// of a unit. The first unit is 2⁻²⁵ of a power of two above ‖x‖, and each next one is
// 2⁻ˢ of the last, with s = 26 − ⌈½·log₂ n⌉. Every slice then has a norm of at most
// 1.01·2²⁵ units. The products xₐ·y_b with the same a + b share a unit, and by the
// Cauchy–Schwarz inequality the magnitudes of the terms of up to seven of them sum
// to less than 2⁵³ units: they are exact in any order.
//
// With L levels the products with a + b < L − 1 are taken so. All the others are
// gathered into L rounded products, xₐ times what is left of y after L − 1 − a slices.

import (
	"context"
	"math"
	"math/bits"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/internal/pages"
	"github.com/truedigits/truedigits/linalg/internal/tile"
	"github.com/truedigits/truedigits/linalg/parallel"
)

const (
	// MostLevels reach the accuracy of two words for sums of up to 2²⁰ terms.
	MostLevels = 6
	// firstBits is the log₂ of a first slice's norm, in its units.
	firstBits = 25
	// LeastNorm keeps the units of all slices, and their products, from underflowing.
	LeastNorm = 0x1p-300
	// The slices are made for so many terms, and so many rows or columns, at a time.
	// panelTerms is a multiple of the run of dense's sums, so it adds no rounding.
	panelTerms = 256
	panelSide  = 2112
)

// sliceBits is s.
func sliceBits(terms int) int { return firstBits + 1 - (bits.Len(uint(max(terms, 1)-1))+1)/2 }

// Accuracy bounds the error of an entry of [Mul], relative to ‖x‖·longest for its
// row x. A norm below LeastNorm counts as that.
func Accuracy(levels, terms int) float64 {
	// left bounds what is left of a vector of norm 1 after some slices.
	left := func(slices int) float64 {
		if slices == 0 {
			return 1
		}
		return math.Ldexp(math.Sqrt(float64(terms)), -firstBits-(slices-1)*sliceBits(terms))
	}
	var rounded float64
	for a := range levels {
		rounded += left(a) * left(levels-1-a)
	}
	// A slice is barely longer than what it was cut from. Each of a rounded product's
	// operands has lost its low word, and at last the levels are summed into two words.
	const longer, summing = 1.01, 0x1p-105
	return dense.Up(longer*rounded*(dense.Gamma(levels, terms)+2*dense.Roundoff) + summing)
}

// Mul returns x·y at the price of levels·(levels + 1)/2 plain products; each level
// gains about 20 bits. x is stored by rows, and no column of y is longer than longest.
func Mul(ctx context.Context, x, y Matrix, longest float64, levels int) Matrix {
	if levels == 1 {
		return Matrix{High: dense.Mul(ctx, x.High, y.High)}
	}
	if isThin(x.High, y.High) && termwiseAccuracy(x.High.Cols) <= Accuracy(levels, x.High.Cols) {
		return termwise(ctx, x, y)
	}
	z := New(x.High.Rows, y.High.Cols)
	p := newSliced(x.High, y.High, levels)
	norms := x.High.RowNorms()
	for i := 0; i < x.High.Rows; i += panelSide {
		bottom := min(i+panelSide, x.High.Rows)
		for j := 0; j < y.High.Cols; j += panelSide {
			right := min(j+panelSide, y.High.Cols)
			block := z.RowRange(i, bottom).ColRange(j, right)
			p.multiply(ctx, block, x.RowRange(i, bottom), y.ColRange(j, right), norms[i:bottom], longest)
		}
	}
	return z
}

// Shorten rounds the rows of x, whose lengths are at most 1, so that nothing is left of
// them after two slices. That saves one of the six products of three levels.
func Shorten(x dense.Matrix) {
	parallel.Ranges(x.Rows, x.Cols, func(from, to int) {
		rest := make([]float64, x.Cols)
		for i := from; i < to; i++ {
			cutRow(x.Row(i), rest, x.Row(i), nil, 1-firstBits-sliceBits(x.Cols))
		}
	})
}

// sliced is the workspace of a product.
type sliced struct {
	levels      int
	left, right cutter
	sums        [][]float64 // of the levels beyond the two that the result holds
}

func newSliced(x, y dense.Matrix, levels int) *sliced {
	rows, cols, terms := min(x.Rows, panelSide), min(y.Cols, panelSide), min(x.Cols, panelTerms)
	p := &sliced{
		levels: levels,
		left:   newCutter(rows*terms, levels-1, sliceBits(x.Cols)),
		right:  newCutter(cols*terms, levels-1, sliceBits(x.Cols)),
	}
	for range levels - 2 {
		p.sums = append(p.sums, pages.Zeros[float64](rows*cols))
	}
	return p
}

// multiply sets z, which is zero, to x·y.
func (p *sliced) multiply(ctx context.Context, z, x, y Matrix, norms []float64, longest float64) {
	sums := []dense.Matrix{z.High, z.Low}
	for _, store := range p.sums {
		sums = append(sums, dense.FromSlice(z.High.Rows, z.High.Cols, store))
	}
	last := p.levels - 1
	for k := 0; k < x.High.Cols && ctx.Err() == nil; k += panelTerms {
		end := min(k+panelTerms, x.High.Cols)
		xSlices, xRests := p.left.cut(x.ColRange(k, end), func(i int) float64 { return norms[i] })
		ySlices, yRests := p.right.cut(y.RowRange(k, end), func(int) float64 { return longest })
		for a, slice := range xSlices {
			for b := range last - a {
				dense.AddMul(ctx, sums[a+b], slice, ySlices[b])
			}
			dense.AddMul(ctx, sums[last], slice, yRests[last-a])
		}
		if !xRests[last].IsZero() {
			dense.AddMul(ctx, sums[last], xRests[last], yRests[0])
		}
	}
	parallel.Each(z.High.Rows, 2*p.levels*z.High.Cols, func(i int) { gather(sums, i) })
}

// gather sums row i of the levels, the smallest first, into two words that take
// the place of the first two levels. It leaves the others zero.
func gather(sums []dense.Matrix, i int) {
	var store [MostLevels][]float64
	rows := store[:len(sums)]
	for level := range rows {
		rows[level] = sums[level].Row(i)
	}
	for j, sum := range rows[len(rows)-1] {
		var low, lost float64
		for level := len(rows) - 2; level >= 0; level-- {
			sum, lost = twoSum(sum, rows[level][j])
			low += lost
		}
		rows[0][j], rows[1][j] = twoSum(sum, low)
	}
	for _, row := range rows[2:] {
		clear(row)
	}
}

// cutter holds the slices of a panel, and what is left after each.
type cutter struct {
	slices, rests [][]float64
	bits          int
}

func newCutter(size, count, bits int) cutter {
	c := cutter{bits: bits}
	for range count {
		c.slices = append(c.slices, make([]float64, size))
		c.rests = append(c.rests, make([]float64, size))
	}
	return c
}

// cut returns the slices of m, and for each l the high word of what is left after l
// of them. norm bounds the whole vectors that pass through a stored row of m.
func (c cutter) cut(m Matrix, norm func(row int) float64) (slices, rests []dense.Matrix) {
	if m.High.Transposed() {
		slices, rests = c.cut(m.T(), norm)
		for _, list := range [][]dense.Matrix{slices, rests} {
			for l := range list {
				list[l] = list[l].T()
			}
		}
		return slices, rests
	}
	rows, cols := m.High.Rows, m.High.Cols
	rests = []dense.Matrix{m.High}
	for l := range c.slices {
		slices = append(slices, dense.FromSlice(rows, cols, c.slices[l]))
		rests = append(rests, dense.FromSlice(rows, cols, c.rests[l]))
	}
	parallel.Ranges(rows, 2*len(slices)*cols, func(from, to int) {
		var low []float64
		for i := from; i < to; i++ {
			low = low[:0]
			if given := m.Row(i).Low; Largest(given) != 0 {
				low = append(low, given...)
			}
			_, exp := math.Frexp(max(norm(i), LeastNorm))
			for l, slice := range slices {
				cutRow(slice.Row(i), rests[l+1].Row(i), rests[l].Row(i), low, exp-firstBits-l*c.bits)
			}
		}
	})
	return slices, rests
}

// cutRow splits high + low, exactly, into a slice of multiples of 2^unit and
// rest + low. An empty low means zero.
func cutRow(slice, rest, high, low []float64, unit int) {
	rounder := math.Ldexp(3, 51+unit) // its last bit is the unit
	for k := tile.Cut(slice, rest, high, rounder); k < len(high); k++ {
		rounded := (high[k] + rounder) - rounder
		slice[k], rest[k] = rounded, high[k]-rounded
	}
	for k, x := range low {
		rest[k], low[k] = twoSum(rest[k], x)
	}
}
