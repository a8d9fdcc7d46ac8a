package eigen

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/parallel"
)

// panelWidth reflections are applied to the rest of the matrix at a time.
const panelWidth = 32

// tridiagonal is QᵀAQ, where Q is a product of reflections I − v·vᵀ.
type tridiagonal struct {
	diagonal, beside []float64
	// Row k of reflections is a v of length √2 or 0, which is zero up to column k.
	reflections dense.Matrix
}

// tridiagonalize is Householder's reduction, blocked as in LAPACK. It overwrites a,
// which holds both triangles.
//
// A reflection changes A by −v·wᵀ − w·vᵀ, with w = Av − ½(vᵀAv)·v. Within a panel those
// changes are kept as factors, and allowed for in each row and product that is needed.
func tridiagonalize(ctx context.Context, a dense.Matrix) *tridiagonal {
	n := a.Rows
	t := &tridiagonal{make([]float64, n), make([]float64, n-1), a}
	for first := 0; first < n && ctx.Err() == nil; first += panelWidth {
		end := min(first+panelWidth, n)
		factors := dense.New(2*(end-first), n) // v and w of each reflection
		for k := first; k < end; k++ {
			t.reflect(k, factors.RowRange(0, 2*(k-first+1)))
		}
		partners := make([]int, factors.Rows)
		for r := range partners {
			partners[r] = r ^ 1
		}
		rest := a.RowRange(end, n).ColRange(end, n)
		dense.SubMul(ctx, rest, factors.ColRange(end, n).T(), factors.Pick(partners).ColRange(end, n))
	}
	return t
}

// reflect takes row k to tridiagonal form. The last two rows of factors get its v
// and w, and the others hold those that are not yet applied.
func (t *tridiagonal) reflect(k int, factors dense.Matrix) {
	a, pending := t.reflections, factors.Rows-2
	row := a.Row(k)
	for r := range pending {
		dense.AddScaled(row[k:], -factors.At(r^1, k), factors.Row(r)[k:])
	}
	t.diagonal[k] = row[k]
	clear(row[:k+1])
	v := row[k+1:]
	if len(v) == 0 {
		return
	}
	t.beside[k] = makeReflection(v)
	copy(factors.Row(pending), row)

	w := factors.Row(pending + 1)[k+1:]
	parallel.Each(len(v), len(v)/4, func(i int) { w[i] = dense.Dot(a.Row(k + 1 + i)[k+1:], v) })
	for r := range pending {
		dense.AddScaled(w, -dense.Dot(factors.Row(r ^ 1)[k+1:], v), factors.Row(r)[k+1:])
	}
	dense.AddScaled(w, -dense.Dot(w, v)/2, v)
}

// makeReflection replaces x by the v whose reflection takes x to a multiple of the
// first unit vector, and returns that multiple.
func makeReflection(x []float64) float64 {
	const negligible = 0x1p-400 // beside entries near 1, and safe from underflow when it is squared
	if first := x[0]; floats.Norm(x[1:], 2) < negligible {
		clear(x)
		return first
	}
	norm := math.Copysign(floats.Norm(x, 2), x[0])
	x[0] += norm
	floats.Scale(1/math.Sqrt(norm*x[0]), x)
	return -norm
}

// transformBack multiplies the rows of z by Qᵀ. With a panel's v as the rows of Y,
// its reflections in reverse are I − Yᵀ·L⁻¹·Y, where L is I plus what lies below
// the diagonal of Y·Yᵀ.
func (t *tridiagonal) transformBack(ctx context.Context, z dense.Matrix) {
	const width = 3 * panelWidth
	n := z.Rows
	for end := n; end > 0 && ctx.Err() == nil; end -= width {
		first := max(end-width, 0)
		y := t.reflections.RowRange(first, end).ColRange(first, n)
		l := dense.Gram(ctx, y)
		for i := range l.Rows {
			l.Row(i)[i] = 1
		}
		part := z.ColRange(first, n)
		shares := dense.Mul(ctx, part, y.T())
		dense.Solve(ctx, shares, l)
		dense.SubMul(ctx, part, shares, y)
	}
}
