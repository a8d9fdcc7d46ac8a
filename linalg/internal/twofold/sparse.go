package twofold

import (
	"context"
	"slices"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
)

// Compressed is a sparse matrix by rows: row i has Values[k] in column Indices[k],
// for Starts[i] ≤ k < Starts[i+1]. No place occurs twice.
type Compressed struct {
	Starts  []int
	Indices []int
	Values  []float64
}

func (c Compressed) lines() int { return len(c.Starts) - 1 }

func (c Compressed) line(i int) ([]int, []float64) {
	return c.Indices[c.Starts[i]:c.Starts[i+1]], c.Values[c.Starts[i]:c.Starts[i+1]]
}

// fullest counts the entries of the line that has most.
func (c Compressed) fullest() int {
	most := 0
	for i := range c.lines() {
		most = max(most, c.Starts[i+1]-c.Starts[i])
	}
	return most
}

// transposed returns the same matrix by columns.
func (c Compressed) transposed(cols int) Compressed {
	t := Compressed{make([]int, cols+1), make([]int, len(c.Indices)), make([]float64, len(c.Values))}
	for _, j := range c.Indices {
		t.Starts[j+1]++
	}
	for j := range cols {
		t.Starts[j+1] += t.Starts[j]
	}
	next := slices.Clone(t.Starts)
	for i := range c.lines() {
		indices, values := c.line(i)
		for k, j := range indices {
			t.Indices[next[j]], t.Values[next[j]] = i, values[k]
			next[j]++
		}
	}
	return t
}

// sparse is an Operator that is held both by rows and by columns. Its products are
// plain at one level, and are summed in two words at any more.
type sparse struct {
	byRows, byColumns         Compressed
	fullestRow, fullestColumn int
	frobenius                 float64
}

// Sparse returns the matrix c over 2^exp. Its Size is +Inf if an entry is not finite.
func Sparse(c Compressed, cols int) (a Operator, exp int) {
	if exp = ScaleFor(Largest(c.Values)); exp != 0 {
		c.Values = slices.Clone(c.Values)
		Scale(c.Values, -exp)
	}
	t := c.transposed(cols)
	return sparse{c, t, c.fullest(), t.fullest(), max(dense.Norm(c.Values), LeastNorm)}, exp
}

func (a sparse) Dims() (rows, cols int) { return a.byRows.lines(), a.byColumns.lines() }

func (a sparse) T() Operator {
	return sparse{a.byColumns, a.byRows, a.fullestColumn, a.fullestRow, a.frobenius}
}

func (a sparse) Size() float64 { return a.frobenius }

func (a sparse) Squares(context.Context) precision.Ball {
	return Vector{High: a.byRows.Values}.squares()
}

func (a sparse) Times(ctx context.Context, x Matrix, levels int) Matrix {
	if levels == 1 {
		x = Matrix{High: x.High}
	}
	x = x.T().each(dense.Matrix.ByRows) // an entry of A then meets one short row
	z := Matrix{High: dense.New(a.byColumns.lines(), x.High.Cols)}
	if levels > 1 {
		z.Low = dense.New(z.High.Rows, z.High.Cols)
	}
	cost := (1 + len(a.byColumns.Values)/z.High.Rows) * (20 + 4*x.High.Cols)
	parallel.Ranges(z.High.Rows, cost, func(from, to int) {
		for j := from; j < to && ctx.Err() == nil; j++ {
			sum := z.Row(j)
			indices, values := a.byColumns.line(j)
			for k, i := range indices {
				if levels == 1 {
					dense.AddScaled(sum.High, values[k], x.High.Row(i))
				} else {
					sum.AddMultiple(values[k], x.Row(i))
				}
			}
		}
	})
	return z.T().each(dense.Matrix.ByRows)
}

func (a sparse) Error(levels int) float64 {
	if levels == 1 { // one more rounding stands for the low word of x
		return dense.Up(float64(a.fullestColumn+1) * dense.Roundoff * a.frobenius)
	}
	return dense.Up(float64(a.fullestColumn) * Roundoff * a.frobenius)
}

func (a sparse) Gram(ctx context.Context) (dense.Matrix, float64) {
	n := a.byColumns.lines()
	gram := dense.New(n, n)
	parallel.Ranges(n, n+a.fullestColumn*a.fullestRow, func(from, to int) {
		for j := from; j < to && ctx.Err() == nil; j++ {
			sums := gram.Row(j)
			rows, factors := a.byColumns.line(j)
			for k, i := range rows {
				indices, values := a.byRows.line(i)
				for l, column := range indices {
					sums[column] += factors[k] * values[l]
				}
			}
		}
	})
	return gram, dense.Up(a.Error(1) * a.frobenius)
}

func (a sparse) Floats() (dense.Matrix, float64) {
	m := dense.New(a.Dims())
	for i := range m.Rows {
		indices, values := a.byRows.line(i)
		for k, j := range indices {
			m.Row(i)[j] = values[k]
		}
	}
	return m, dense.Tiny
}
