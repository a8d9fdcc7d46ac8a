package dense

import (
	"context"
	"math"

	"github.com/truedigits/truedigits/linalg/parallel"
)

// leafSize is the order up to which a triangle is worked on entry by entry.
const leafSize = 16

// halves cuts a square matrix, near its middle and between tiles, into the two
// diagonal blocks and the one below them.
func halves(m Matrix) (first, below, second Matrix) {
	cut := pieces(m.Rows/2, leafSize) * leafSize
	top, bottom := m.RowRange(0, cut), m.RowRange(cut, m.Rows)
	return top.ColRange(0, cut), bottom.ColRange(0, cut), bottom.ColRange(cut, m.Cols)
}

// Cholesky replaces the lower triangle of a symmetric a by L, with L·Lᵀ ≈ a, and
// reports whether every pivot was positive. It spoils the upper triangle.
//
// Each entry comes from the usual formula, with its sum in some order. So after
// success |L·Lᵀ − a| ≤ γ·|L|·|Lᵀ| entry by entry, with γ = (n+1)u/(1 − (n+1)u),
// apart from underflow.
func Cholesky(ctx context.Context, a Matrix) bool {
	if a.Rows > leafSize {
		first, below, second := halves(a)
		if !Cholesky(ctx, first) {
			return false
		}
		Solve(ctx, below, first.T())
		SubGram(ctx, second, below)
		return ctx.Err() == nil && Cholesky(ctx, second)
	}
	for i := range a.Rows {
		row := a.Row(i)
		for j := range i {
			row[j] = (row[j] - Dot(row[:j], a.Row(j))) / a.At(j, j)
		}
		pivot := row[i] - Dot(row[:i], row)
		if !(pivot > 0) || math.IsInf(pivot, 1) {
			return false
		}
		row[i] = math.Sqrt(pivot)
	}
	return true
}

// Solve replaces x by x·t⁻¹, by substitution. t is a view of a lower triangle L, or of
// its transpose; the other triangle is not read.
func Solve(ctx context.Context, x, t Matrix) {
	if t.Rows <= leafSize {
		solveLeaf(x, t)
		return
	}
	if t.transposed {
		first, below, second := halves(t.T())
		left, right := x.ColRange(0, first.Rows), x.ColRange(first.Rows, x.Cols)
		Solve(ctx, left, first.T())
		SubMul(ctx, right, left, below.T())
		Solve(ctx, right, second.T())
		return
	}
	first, below, second := halves(t)
	left, right := x.ColRange(0, first.Rows), x.ColRange(first.Rows, x.Cols)
	Solve(ctx, right, second)
	SubMul(ctx, left, right, below)
	Solve(ctx, left, first)
}

// solveLeaf takes a band of x's rows at a time, as columns, so that each step is one on long vectors.
func solveLeaf(x, t Matrix) {
	const band = 128
	n := t.Rows
	parallel.Ranges(pieces(x.Rows, band), band*n*n/4, func(first, end int) {
		store := make([]float64, n*min(band, x.Rows))
		for b := first; b < end; b++ {
			rows := x.RowRange(b*band, min(b*band+band, x.Rows))
			columns := FromSlice(n, rows.Rows, store)
			columns.Copy(rows.T())
			for step := range n {
				j, from, to := step, 0, step
				if !t.transposed {
					j, from, to = n-1-step, n-step, n
				}
				column, pivot := columns.Row(j), t.At(j, j)
				for i := from; i < to; i++ {
					AddScaled(column, -t.At(i, j), columns.Row(i))
				}
				for k := range column {
					column[k] /= pivot
				}
			}
			rows.Copy(columns.T())
		}
	})
}

// triangleBand rows of a triangle are taken at a time, as far as their diagonal.
const triangleBand = 4 * blockUnit

// MulLower returns a·b for two matrices whose upper triangles are zero.
func MulLower(ctx context.Context, a, b Matrix) Matrix {
	c := New(a.Rows, a.Rows)
	for from := 0; from < a.Rows; from += triangleBand {
		to := min(from+triangleBand, a.Rows)
		band := func(m Matrix) Matrix { return m.RowRange(from, to).ColRange(0, to) }
		AddMul(ctx, band(c), band(a), b.RowRange(0, to).ColRange(0, to))
	}
	return c
}

// InvertLower returns an approximate inverse of the lower triangle of l. Its upper
// triangle is exactly zero.
func InvertLower(ctx context.Context, l Matrix) Matrix {
	inverse := Identity(l.Rows)
	for from := 0; from < l.Rows; from += triangleBand {
		to := min(from+triangleBand, l.Rows)
		Solve(ctx, inverse.RowRange(from, to).ColRange(0, to), l.RowRange(0, to).ColRange(0, to))
	}
	return inverse
}

// ProveDefinite reports whether it proved a + E positive definite, for every
// symmetric E with ‖E‖₂ ≤ slack. It reads the lower triangle of a, whose entries
// must be below 2⁴⁰⁰, and leaves there the Cholesky factor of a matrix close to a.
//
// This is Rump's test. If Cholesky succeeds on ã, then ã is within γ·‖L‖²_F of L·Lᵀ,
// which is semidefinite, and ‖L‖²_F ≤ trace(ã)/(1 − γ). So it is enough that ã is a
// less more than that, and the slack, on its diagonal.
func ProveDefinite(ctx context.Context, a Matrix, slack float64) bool {
	var trace float64
	for i := range a.Rows {
		trace += math.Abs(a.At(i, i))
	}
	// One more u·trace covers the rounding of the diagonal below.
	shift := Up(Up(float64(a.Rows+2)*Roundoff*trace) + slack)
	for i := range a.Rows {
		a.Row(i)[i] -= shift
	}
	return Cholesky(ctx, a) && ctx.Err() == nil
}
