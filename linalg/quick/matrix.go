package quick

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/internal/twofold"
	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
)

// Matrix is one true matrix. It shares the storage that it was made from, which
// must not change.
type Matrix struct {
	// a is the matrix over 2^exp.
	a   twofold.Operator
	exp int
	// source has what is known of its zeros. patternZeros, if not nil, may find more.
	source       linalg.Source
	patternZeros func() int
}

// FromFloats is the matrix whose entries are exactly those of a.
func FromFloats(a mat.Matrix) Matrix {
	m := Matrix{source: linalg.FloatSource(a)}
	m.a, m.exp = twofold.Dense(twofold.Matrix{High: dense.Of(a)}, 0)
	return m
}

// FromSparse is the matrix whose row i has values[k] in columns[k], for
// starts[i] ≤ k < starts[i+1]. No place may occur twice.
func FromSparse(cols int, starts, columns []int, values []float64) Matrix {
	c := twofold.Compressed{Starts: starts, Indices: columns, Values: values}
	m := Matrix{patternZeros: func() int { return patternZeros(c, cols) }}
	m.a, m.exp = twofold.Sparse(c, cols)
	return m
}

// FromSource is the matrix of s, as closely as two float64 words hold it.
func FromSource(ctx context.Context, s linalg.Source) Matrix {
	words, radius, exp := enclose(ctx, s)
	return Matrix{a: twofold.Unscaled(words, radius), exp: exp, source: s}
}

// enclose returns words that are within radius of the matrix over 2^exp, whose norm is about 1.
func enclose(ctx context.Context, s linalg.Source) (words twofold.Matrix, radius float64, exp int) {
	// A source may lose bits to cancellation, as centring does.
	const keptBits, mostBits = 110, 1 << 12
	var m *linalg.Matrix
	for bits := keptBits + 34; bits <= mostBits && ctx.Err() == nil; bits *= 2 {
		if m = s.Enclose(ctx, bits); !m.Mid().Norm().Scale(-keptBits).Less(m.Radius()) {
			break
		}
	}
	if m == nil || m.Radius().IsInf() || m.IsZero() {
		return twofold.Matrix{High: dense.New(s.Rows, s.Cols)}, math.Inf(1), 0
	}
	exp = m.Norm().Exp()
	const gridBits = 2 * keptBits // no part of a word below that counts
	m = m.Scale(-exp).Round(gridBits)
	high := m.ApproxFloats()
	rest := linalg.Sub(m, linalg.FromFloats(high, linalg.Exact))
	words = twofold.Matrix{High: dense.Of(high), Low: dense.Of(rest.ApproxFloats())}
	// Each entry of the second word is within a unit in its last place.
	radius = dense.Up(rest.Radius().Float64() + 2*dense.Roundoff*words.Low.Frobenius())
	parallel.Each(s.Rows, 2*s.Cols, func(i int) { words.Row(i).Normalize() })
	return words, radius, exp
}

// Centered returns m with the mean of each column taken off. A sparse matrix stays
// sparse, and the errors stay relative to the size of m.
func (m Matrix) Centered() Matrix {
	rows, cols := m.a.Dims()
	zeros := max(min(rows, cols)-(rows-1), 0)
	return Matrix{a: twofold.Centered(m.a), exp: m.exp, source: linalg.Source{MinZeros: zeros}}
}

// T returns the transpose of m.
func (m Matrix) T() Matrix {
	m.a = m.a.T()
	return m
}

// SquaredSum encloses the sum of the squares of the entries.
func (m Matrix) SquaredSum(ctx context.Context) precision.Ball {
	sum := m.a.Squares(ctx).Scale(2 * m.exp)
	if ctx.Err() != nil {
		return sum.Widen(precision.Infinite())
	}
	return sum
}

// ApproxTimes returns m·x/divisor in plain float64.
func (m Matrix) ApproxTimes(ctx context.Context, x mat.Matrix, divisor precision.Ball) *mat.Dense {
	rows := twofold.Matrix{High: dense.Of(x).T().ByRows()}
	z := m.a.T().Times(ctx, rows, 1).High.T().Gonum()
	z.Scale(1/divisor.Scale(-m.exp).Float64(), z)
	return z
}

// check refuses a matrix that nothing can be proved of.
func (m Matrix) check() error {
	if math.IsInf(m.a.Size(), 1) {
		return fmt.Errorf("%w: the matrix is zero or has an entry that is not finite", linalg.ErrNotProved)
	}
	return nil
}

// rowsOf returns the first count columns of x as rows of ordinary size, each divided
// by 2^exp. It returns no rows for a nil x.
func rowsOf(x mat.Matrix, count int) (rows dense.Matrix, exps []int) {
	if d, isDense := x.(*mat.Dense); x == nil || isDense && d == nil {
		return rows, nil
	}
	given := dense.Of(x).ColRange(0, count).T()
	rows, exps = given.ByRows(), make([]int, count)
	parallel.Each(count, rows.Cols, func(j int) { exps[j] = twofold.ScaleFor(twofold.Largest(rows.Row(j))) })
	copied := given.Transposed()
	for j, exp := range exps {
		if exp == 0 {
			continue
		}
		if !copied {
			rows, copied = rows.Clone(), true
		}
		twofold.Scale(rows.Row(j), -exp)
	}
	return rows, exps
}
