package dense

import (
	"context"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
)

// luPanel columns are factored at a time, and then applied to the rest by products.
const luPanel = 32

// InvertFactors returns about L⁻¹ and U⁻¹ for PA = LU with partial pivoting, where row i
// of PA is row rows[i] of A. They are exactly triangular, and not finite if a pivot is zero.
// It leaves in a, which is square and stored by rows, the entries off the diagonals of L and U.
func InvertFactors(ctx context.Context, a Matrix) (lower, upper Matrix, rows []int) {
	rows = make([]int, a.Rows)
	for i := range rows {
		rows[i] = i
	}
	for from := 0; from < a.Rows && ctx.Err() == nil; from += luPanel {
		eliminate(ctx, a, from, min(from+luPanel, a.Rows), rows)
	}
	upper = InvertLower(ctx, a.T().Clone()).T()
	for i := range a.Rows {
		a.Row(i)[i] = 1
	}
	return InvertLower(ctx, a), upper, rows
}

// eliminate takes the pivots of the columns from ≤ j < to.
func eliminate(ctx context.Context, a Matrix, from, to int, rows []int) {
	n := a.Rows
	columns := a.RowRange(from, n).ColRange(from, to)
	panel, swaps := columns.Clone(), make([]int, to-from)
	lapack64.Getrf(blas64.General{Rows: panel.Rows, Cols: panel.Cols, Stride: panel.Cols, Data: panel.data}, swaps)
	for k, other := range swaps {
		i, j := from+k, from+other
		rows[i], rows[j] = rows[j], rows[i]
		blas64.Swap(blas64.Vector{N: n, Inc: 1, Data: a.Row(i)}, blas64.Vector{N: n, Inc: 1, Data: a.Row(j)})
	}
	columns.Copy(panel)
	right := a.RowRange(from, to).ColRange(to, n)
	for i := range right.Rows {
		for k, factor := range panel.Row(i)[:i] {
			AddScaled(right.Row(i), -factor, right.Row(k))
		}
	}
	SubMul(ctx, a.RowRange(to, n).ColRange(to, n), panel.RowRange(to-from, panel.Rows), right)
}
