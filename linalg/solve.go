package linalg

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/precision"
)

// Inverse is a proof that every matrix in a ball is invertible, with the means
// to solve systems: a matrix X with ‖I − XA‖₂ < 1.
type Inverse struct {
	a, x        *Matrix
	contraction precision.Bound // at least ‖I − XA‖₂
}

// Invert proves a square matrix invertible. It fails with [ErrNotProved] if the
// condition number is above about 2^bits or too large for a's radius; that does
// not prove the matrix singular.
//
// It follows Rump: while X·A is ill-conditioned, multiplying X by a float64
// inverse of X·A takes about 14 digits off the condition number.
func Invert(ctx context.Context, a *Matrix, bits int) (*Inverse, error) {
	n, cols := a.Dims()
	if n != cols || n == 0 {
		return nil, errors.New("linalg: only a square matrix that is not empty has an inverse")
	}
	const kept = 72 // bits of X·A
	top := a.mid.Top()
	x := Identity(n).Scale(-top)
	product := a.Scale(-top)
	for range bits/32 + 3 {
		y := FromFloats(approxInverse(product.ApproxFloats()), 64)
		x = &Matrix{mid: approxDots(ctx, y.mid, x.mid.T(), -top-kept)}
		product = Mul(ctx, x, a, x.mid.Top()+top+kept)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		contraction := Sub(Identity(n), product).Norm()
		if contraction.Less(precision.Pow2(-16).Max(product.rad.Scale(1)).Min(precision.Pow2(-1))) {
			return &Inverse{a, x, contraction}, nil
		}
		if x.mid.Top()+top > bits || !product.rad.Less(precision.Pow2(-1)) {
			break
		}
	}
	return nil, fmt.Errorf("%w: the matrix is singular, or too nearly so for %d bits and its radius", ErrNotProved, bits)
}

// approxInverse inverts p, whose entries are at most about 1; or, if that is
// singular in float64, a matrix a few rounding errors away. It changes p.
func approxInverse(p *mat.Dense) *mat.Dense {
	random := rand.New(rand.NewPCG(1, 1))
	for noise := 0x1p-50; ; noise *= 4 {
		var inverse mat.Dense
		if inverse.Inverse(p) == nil && mat.Norm(&inverse, 1) < 0x1p60 {
			return &inverse
		}
		p.Apply(func(_, _ int, x float64) float64 { return x + noise*(random.Float64()-0.5) }, p)
	}
}

// Solve encloses A⁻¹·b, to the given bits if the radii of A and b allow. For any
// candidate z, ‖A⁻¹b − z‖ ≤ ‖X(b − Az)‖/(1 − ‖I − XA‖).
func (inv *Inverse) Solve(ctx context.Context, b *Matrix, bits int) *Matrix {
	z := &Matrix{mid: fixed.Zero(b.Dims())}
	margin := precision.Pow2(0).SubDown(inv.contraction)
	for previous := precision.Infinite(); ; {
		residual := Sub(b, Mul(ctx, inv.a, z, Exact))
		step := Mul(ctx, inv.x, residual.Round(inv.x.mid.Top()+inv.a.mid.Top()+96), Exact)
		bound := step.Norm().Div(margin)
		if !z.Norm().Scale(-bits).Less(bound) || !bound.Less(previous.Mul(precision.BoundOf(0.75))) {
			return z.Widen(bound)
		}
		z, previous = Add(z, step).Round(bits+16).Mid(), bound
	}
}
