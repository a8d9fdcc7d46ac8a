package twofold

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/parallel"
)

// Equilibrated returns a with column j divided by 2^exps[j], so that the columns are
// of about one length. Only a dense matrix is changed, and only if that matters.
func Equilibrated(a Operator) (scaled Operator, exps []int) {
	const tolerated = 8 // times the shortest column's length
	_, cols := a.Dims()
	exps = make([]int, cols)
	m, isDense := a.(full)
	if !isDense {
		return a, exps
	}
	lengths := m.m.High.T().RowNorms()
	if m.longestColumn <= tolerated*slices.Min(lengths) {
		return a, exps
	}
	factors := make([]float64, cols)
	for j, length := range lengths {
		_, exps[j] = math.Frexp(length)
		factors[j] = math.Ldexp(1, -exps[j])
	}
	words := m.m.each(func(word dense.Matrix) dense.Matrix {
		z := word.Clone()
		parallel.Each(z.Rows, cols, func(i int) { floats.Mul(z.Row(i), factors) })
		return z
	})
	return Unscaled(words, m.radius*slices.Max(factors)), exps
}

// Columns returns the columns of a as rows of about length 1. Row j is within radii[j]
// of column j over 2^exps[j].
func Columns(ctx context.Context, a Operator) (rows Matrix, exps []int, radii []float64) {
	_, cols := a.Dims()
	radius := a.T().Error(MostLevels)
	if m, isDense := a.(full); isDense {
		rows, radius = m.m.T().each(dense.Matrix.Clone), m.radius
	} else {
		rows = a.T().Times(ctx, Matrix{High: dense.Identity(cols)}, MostLevels)
	}
	for j, length := range rows.High.RowNorms() {
		_, exp := math.Frexp(length)
		Scale(rows.Row(j).High, -exp)
		Scale(rows.Row(j).Low, -exp)
		exps, radii = append(exps, exp), append(radii, dense.Up(math.Ldexp(radius, -exp)))
	}
	return rows, exps, radii
}
