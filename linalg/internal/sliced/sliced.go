// Package sliced forms the exact Gram matrix of a narrow block of float64 rows, by Ozaki's
// first scheme. For few columns that is cheaper than taking each entry to its residues.
//
// Each column, in a unit of its own, is cut into slices: integers of magnitude at most 2²⁰,
// each worth 2⁻²¹ of the one before. A product of two is at most 2⁴⁰, so any sum of up to
// 2¹³ of those is an integer of at most 2⁵³. No float64 operation then rounds, in any order.
package sliced

import (
	"context"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/internal/fixed"
)

const (
	sliceBits = 21
	// rowBits is what the sums have room for.
	rowBits = 53 - 2*(sliceBits-1)
	// Beyond mostSlices or mostCols the residues take less time and memory.
	mostSlices, mostCols = 6, 256
	// mostExp keeps a column's unit, and its reciprocal, among the normal numbers.
	mostExp = 900
	// runRows are sliced at a time, so that the slices stay in the second cache.
	runRows = 256
)

// Gram returns aᵀa for a matrix that is stored by rows. It is nil if the method does not
// suit a, or an entry is not finite. If ctx is cancelled the result means nothing.
func Gram(ctx context.Context, a dense.Matrix) *fixed.Matrix {
	if a.Rows > 1<<rowBits || a.Cols > mostCols || a.Transposed() {
		return nil
	}
	c := newCutting(a)
	if c == nil {
		return nil
	}
	// Column k·a.Cols + j of run is slice k of column j. negated has minus the lower
	// triangle of the Gram matrix of those columns.
	width := c.count * a.Cols
	run, negated := dense.New(runRows, width), dense.New(width, width)
	for from := 0; from < a.Rows && ctx.Err() == nil; from += runRows {
		rows := a.RowRange(from, min(from+runRows, a.Rows))
		cut := run.RowRange(0, rows.Rows)
		full := c.cut(cut, rows) * a.Cols
		dense.SubGram(ctx, negated.RowRange(0, full).ColRange(0, full), cut.ColRange(0, full).T())
		for i := range cut.Rows {
			row := cut.Row(i)
			for j := full; j < width; j++ {
				if row[j] != 0 {
					floats.AddScaled(negated.Row(j)[:j+1], -row[j], row[:j+1])
				}
			}
		}
	}
	return c.join(negated)
}

// cutting says how the columns are sliced.
type cutting struct {
	// Slice k of column j counts in 2^(units[j] − k·sliceBits), and scales[j] is 2^−units[j].
	units  []int
	scales []float64
	// count slices hold every bit of every entry.
	count int
}

// newCutting is nil if some column spans too many bits.
func newCutting(a dense.Matrix) *cutting {
	// The bits of magnitudes order as the magnitudes do, with NaN last. Less 1, zero is last.
	largest, leastLessOne := make([]uint64, a.Cols), slices.Repeat([]uint64{math.MaxUint64}, a.Cols)
	for i := range a.Rows {
		for j, x := range a.Row(i) {
			size := math.Float64bits(x) &^ (1 << 63)
			largest[j] = max(largest[j], size)
			leastLessOne[j] = min(leastLessOne[j], size-1)
		}
	}
	c := &cutting{count: 1}
	for j, size := range largest {
		_, top := math.Frexp(math.Float64frombits(size))
		_, leastTop := math.Frexp(math.Float64frombits(leastLessOne[j] + 1))
		unit, lastBit := top-(sliceBits-1), leastTop-53
		c.count = max(c.count, 1+(unit-lastBit+sliceBits-1)/sliceBits)
		if size > math.Float64bits(math.MaxFloat64) || max(top, -top) > mostExp || c.count > mostSlices {
			return nil
		}
		c.units = append(c.units, unit)
		c.scales = append(c.scales, math.Ldexp(1, -unit))
	}
	return c
}

// cut writes the slices of some rows to out. It counts those up to the last one that is
// not nearly all zeros.
func (c *cutting) cut(out, rows dense.Matrix) (full int) {
	// Adding and subtracting shifter rounds to an integer. A slice with fewer nonzeros than
	// one in sparseness is cheaper to multiply entry by entry.
	const shifter, sparseness = 3 << 51, 32
	rest, nonzeros := make([]float64, rows.Cols), make([]int, c.count)
	for i := range rows.Rows {
		floats.MulTo(rest, rows.Row(i), c.scales)
		for k := range c.count {
			slice, count := out.Row(i)[k*len(rest):][:len(rest)], 0
			for j, x := range rest {
				whole := float64(x+shifter) - shifter
				slice[j] = whole
				rest[j] = (x - whole) * (1 << sliceBits)
				count += int(min(math.Float64bits(whole)<<1, 1))
			}
			nonzeros[k] += count
		}
	}
	for k, count := range nonzeros {
		if count*sparseness > rows.Rows*rows.Cols {
			full = k + 1
		}
	}
	return full
}

// join adds up the products of the slices of each pair of columns.
func (c *cutting) join(negated dense.Matrix) *fixed.Matrix {
	cols, least := len(c.units), slices.Min(c.units)
	top := 2*(slices.Max(c.units)+sliceBits-1) + rowBits
	unit := 2 * (least - (c.count-1)*sliceBits)
	return fixed.FromInts(cols, cols, top, unit, func(z *big.Int, _ *fixed.Scratch, i, j int) {
		var byWorth [2*mostSlices - 1]int64
		for p := range c.count {
			for q := range c.count {
				row, col := p*cols+i, q*cols+j
				byWorth[p+q] -= int64(negated.Row(max(row, col))[min(row, col)])
			}
		}
		var term big.Int
		z.SetInt64(0)
		for _, sum := range byWorth[:2*c.count-1] {
			z.Add(z.Lsh(z, sliceBits), term.SetInt64(sum))
		}
		z.Lsh(z, uint(c.units[i]+c.units[j]-2*least))
	})
}
