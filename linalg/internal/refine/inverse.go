package refine

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/internal/fixed"
)

// BetterInverse returns, to the unit, a better inverse of A than x, given about x·A.
// It follows Rump: while that product is ill-conditioned, multiplying x by its
// float64 inverse takes about 14 digits off the condition number.
func BetterInverse(ctx context.Context, x, product *fixed.Matrix, unit int) *fixed.Matrix {
	return approxDots(ctx, ApproxInverse(ctx, product), x.T(), unit)
}

// ApproxInverse inverts m in float64; or, if it is singular there, a matrix a few rounding errors away.
func ApproxInverse(ctx context.Context, m *fixed.Matrix) *fixed.Matrix {
	// An inverse beyond largestNorm may round to a singular matrix, and so would all its multiples be.
	const firstNoise, largestNorm, keptBits = 0x1p-46, 0x1p50, 62
	n, _ := m.Dims()
	entries := m.Floats(-m.Top())
	random := rand.New(rand.NewPCG(1, 1))
	for noise := firstNoise; ctx.Err() == nil; noise *= 4 {
		lower, upper, rows := dense.InvertFactors(ctx, dense.FromSlice(n, n, slices.Clone(entries)))
		if columns := dense.Mul(ctx, lower.T(), upper.T()); columns.Frobenius() < largestNorm {
			places := make([]int, n)
			for k, row := range rows {
				places[row] = k
			}
			inverse, _ := fixed.FromDense(columns.Pick(places).T().Gonum(), keptBits)
			return inverse.Scale(-m.Top())
		}
		for k := range entries {
			entries[k] += noise * (random.Float64() - 0.5)
		}
	}
	return fixed.Zero(n, n)
}
