package refine

import (
	"context"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
)

// BetterInverse returns, to the unit, a better inverse of A than x, given about x·A.
// It follows Rump: while that product is ill-conditioned, multiplying x by its
// float64 inverse takes about 14 digits off the condition number.
func BetterInverse(ctx context.Context, x, product *fixed.Matrix, unit int) *fixed.Matrix {
	n, _ := product.Dims()
	y, _ := fixed.FromDense(approxInverse(mat.NewDense(n, n, product.Floats(0))), 64)
	return approxDots(ctx, y, x.T(), unit)
}

// approxInverse inverts p, whose entries are at most about 1; or, if that is
// singular in float64, a matrix a few rounding errors away. It changes p.
func approxInverse(p *mat.Dense) *mat.Dense {
	const firstNoise, largestNorm = 0x1p-50, 0x1p60
	random := rand.New(rand.NewPCG(1, 1))
	for noise := firstNoise; ; noise *= 4 {
		var inverse mat.Dense
		if inverse.Inverse(p) == nil && mat.Norm(&inverse, 1) < largestNorm {
			return &inverse
		}
		p.Apply(func(_, _ int, x float64) float64 { return x + noise*(random.Float64()-0.5) }, p)
	}
}
