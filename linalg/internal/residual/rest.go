package residual

// If τI − M + ZᵀZ is positive definite for a Z of k rows, then M has at most k
// eigenvalues from τ upward: on the null space of Z the form of M is below τ.

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/parallel"
)

// Formed is a symmetric matrix in float64: A itself, or AᵀA for singular values. The
// true one is within Error, in the 2-norm, of the one that has its lower triangle.
type Formed struct {
	dense.Matrix
	Error float64
}

// Rest counts the eigenvalues of a formed matrix that lie beyond two limits: at most
// Above are from High upward, and at most Below from Low downward.
type Rest struct {
	Above, Below int
	High, Low    float64
}

// Unlimited is the Rest that says nothing.
func Unlimited() *Rest { return &Rest{High: math.Inf(1), Low: math.Inf(-1)} }

// Limit tries to prove that sign·M has no more eigenvalues from limit upward than z
// has rows, and records that. A good z has those eigenvalues' vectors, each times
// more than the root of its distance from the limit. It turns m into the Cholesky
// factor of about limit·I − sign·M + zᵀz.
func (r *Rest) Limit(ctx context.Context, m Formed, sign, limit float64, z dense.Matrix) bool {
	// The lower triangle holds at least half of the square of a symmetric error's norm.
	size := math.Sqrt2 * m.Frobenius()
	parallel.Each(m.Rows, m.Cols, func(i int) {
		floats.Scale(-sign, m.Row(i))
		m.Row(i)[i] += limit
	})
	dense.AddMul(ctx, m.Matrix, z.T(), z)
	deflation := z.Frobenius()
	rounding := (dense.Gamma(1, z.Rows) + dense.Roundoff) * (size + math.Abs(limit) + deflation*deflation)
	if !dense.ProveDefinite(ctx, m.Matrix, dense.Up(m.Error+rounding)) {
		return false
	}
	if sign > 0 {
		r.Above, r.High = z.Rows, limit
	} else {
		r.Below, r.Low = z.Rows, -limit
	}
	return true
}

// Bounds returns limits on the values that lie beyond neither limit.
func (r *Rest) Bounds(singular bool) (low, high float64) {
	if singular {
		return dense.Down(math.Sqrt(max(r.Low, 0))), dense.Up(math.Sqrt(max(r.High, 0)))
	}
	return r.Low, r.High
}

// place reports whether the blocks hold all the values beyond the limits and no
// others, and narrows their gaps to the limits.
func (r *Rest) place(blocks []Block, singular bool) bool {
	var low, high Block
	low.Centre.High, high.Centre.High = r.Bounds(singular)
	for k := range blocks {
		b := &blocks[k]
		switch {
		case b.To <= r.Above:
			b.GapBelow = min(b.GapBelow, b.gapTo(high))
		case b.From >= r.Above:
			b.GapAbove = min(b.GapAbove, low.gapTo(*b))
		default:
			return false
		}
		if b.GapAbove == 0 || b.GapBelow == 0 {
			return false
		}
	}
	return blocks[len(blocks)-1].To == r.Above+r.Below
}

// Norm encloses the 2-norm of the matrix that form makes, given a vector x that comes
// close to attaining it. A semidefinite matrix takes one factorisation, and others two.
func Norm(ctx context.Context, form func() Formed, x dense.Matrix, semidefinite bool) Interval {
	m := form()
	m.MirrorLower()
	size := m.Frobenius()
	image := dense.Mul(ctx, x, m.Matrix)
	slack := dense.Up(dense.Gamma(1, m.Rows)*size + m.Error)
	norm := Interval{
		Low:  dense.Down(dense.Down(dense.NormBelow(image.Row(0))/dense.Norm(x.Row(0))) - slack),
		High: dense.Up(size + m.Error),
	}
	none := dense.New(0, m.Rows)
	for _, excess := range []float64{0x1p-8, 0x1p-4, 1} {
		limit := dense.Up(norm.Low*(1+excess) + 3*slack)
		if limit >= norm.High {
			break
		}
		if Unlimited().Limit(ctx, m, 1, limit, none) &&
			(semidefinite || Unlimited().Limit(ctx, form(), -1, limit, none)) {
			norm.High = limit
			break
		}
		m = form()
	}
	return norm
}
