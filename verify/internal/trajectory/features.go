package trajectory

import (
	"context"
	"math/big"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/testmatrix"
)

// heldBlocks is how many blocks of generated features are kept instead of made again.
const heldBlocks = 4

// Features returns the design act(xᵢ·bⱼ), with exact dot products. The rows of
// points are the xᵢ, and those of directions the bⱼ.
func Features(ctx context.Context, points exact.Matrix, directions *mat.Dense, act testmatrix.Activation) Design {
	n, dim := points.Numerators.Dims()
	m, _ := directions.Dims()
	d := Design{Rows: n, Cols: m, denominator: points.Denominator}
	activate := positivePart
	if act == testmatrix.Indicator {
		d.denominator, activate = big.NewInt(1), positives
	}
	d.generate = func(ctx context.Context, rows, cols span) *linalg.Matrix {
		b := linalg.FromFloats(directions.Slice(cols.from, cols.to, 0, dim), linalg.Exact)
		products := linalg.Mul(ctx, rows.rowsOf(points.Numerators), b.T(), linalg.Exact)
		if ctx.Err() != nil {
			return products
		}
		return activate(products)
	}
	if n <= heldBlocks*blockEntries/m {
		var parts []*linalg.Matrix
		for rows := range d.allRows().split(m) {
			parts = append(parts, d.generate(ctx, rows, d.allCols()))
		}
		d.held = linalg.Stack(parts...)
	}
	return d
}

// leadingSlice returns floats and an exponent such that floats·2^exp is near z.
// An entry has the sign of z's, or is zero.
func leadingSlice(z *linalg.Matrix) (floats *mat.Dense, exp int) {
	exp = z.Norm().Exp()
	return z.Scale(-exp).ApproxFloats(), exp
}

func fromSlice(floats *mat.Dense, exp int) *linalg.Matrix {
	return linalg.FromFloats(floats, linalg.Exact).Scale(exp)
}

// peel writes the exact z as a sum of float64 slices, and shows each to visit with
// the signs that are known by then: an entry's first nonzero slice has its sign.
// visit may change the slice. peel returns the signs of all entries.
func peel(z *linalg.Matrix, visit func(slice *mat.Dense, exp int, signs []int8)) []int8 {
	rows, cols := z.Dims()
	signs := make([]int8, rows*cols)
	for !z.IsZero() {
		slice, exp := leadingSlice(z)
		unknown := 0
		for k, x := range slice.RawMatrix().Data {
			switch {
			case signs[k] != 0:
			case x > 0:
				signs[k] = 1
			case x < 0:
				signs[k] = -1
			default:
				unknown++
			}
		}
		if visit == nil && unknown == 0 {
			break
		}
		z = linalg.Sub(z, fromSlice(slice, exp))
		if visit != nil {
			visit(slice, exp, signs)
		}
	}
	return signs
}

// positivePart returns max(z, 0) for an exact z, entry by entry.
func positivePart(z *linalg.Matrix) *linalg.Matrix {
	if z.IsZero() {
		return z
	}
	var sum *linalg.Matrix
	peel(z, func(slice *mat.Dense, exp int, signs []int8) {
		entries := slice.RawMatrix().Data
		for k, sign := range signs {
			entries[k] *= float64(max(sign, 0))
		}
		sum = accumulate(sum, fromSlice(slice, exp))
	})
	return sum
}

// positives returns 1 where the exact z is positive, and 0 elsewhere.
func positives(z *linalg.Matrix) *linalg.Matrix {
	rows, cols := z.Dims()
	entries := make([]float64, rows*cols)
	for k, sign := range peel(z, nil) {
		entries[k] = float64(max(sign, 0))
	}
	return fromSlice(mat.NewDense(rows, cols, entries), 0)
}

// WithConstant returns m with a first or a last column of ones.
func WithConstant(m exact.Matrix, first bool) exact.Matrix {
	rows, _ := m.Numerators.Dims()
	ones := linalg.Column([]precision.Ball{precision.FromInt(m.Denominator, 0)}, linalg.Exact).Pick(make([]int, rows))
	parts := []*linalg.Matrix{m.Numerators.T(), ones.T()}
	if first {
		parts[0], parts[1] = parts[1], parts[0]
	}
	return exact.Matrix{Numerators: linalg.Stack(parts...).T(), Denominator: m.Denominator}
}
