package linalg

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/linalg/internal/refine"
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
func Invert(ctx context.Context, a *Matrix, bits int) (*Inverse, error) {
	n, cols := a.Dims()
	if n != cols || n == 0 {
		return nil, errors.New("linalg: only a square matrix that is not empty has an inverse")
	}
	return invert(ctx, a, refine.ApproxInverse(ctx, a.mid), bits)
}

// invert is [Invert], from a first guess at X.
func invert(ctx context.Context, a *Matrix, guess *fixed.Matrix, bits int) (*Inverse, error) {
	const (
		productBits = 72 // of X·A, enough for its float64 inverse
		bitsPerStep = 32 // a step takes at least these off the condition number
		spareSteps  = 3
	)
	good, half := precision.Pow2(-16), precision.Pow2(-1)
	n, _ := a.Dims()
	top, x := a.mid.Top(), &Matrix{mid: guess}
	if contraction := floatContraction(ctx, x, a); contraction.Less(good) {
		return &Inverse{a, x, contraction}, nil
	}
	for range bits/bitsPerStep + spareSteps {
		product := Mul(ctx, x, a, x.mid.Top()+top+productBits)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		// A weak contraction will do if a's radius allows no better.
		contraction := Sub(Identity(n), product).Norm()
		if contraction.Less(good.Max(product.rad.Scale(1)).Min(half)) {
			return &Inverse{a, x, contraction}, nil
		}
		if x.mid.Top()+top > bits || !product.rad.Less(half) {
			break
		}
		x = &Matrix{mid: refine.BetterInverse(ctx, x.mid, product.mid, -top-productBits)}
	}
	return nil, cmp.Or(ctx.Err(), fmt.Errorf("%w: the matrix is singular, or too nearly so for %d bits and its radius",
		ErrNotProved, bits))
}

// floatContraction bounds ‖I − XA‖_F by one float64 product, which will do for a small condition number.
// Each operand is within two roundings of its float64, and the product errs by Gamma of the same terms.
func floatContraction(ctx context.Context, x, a *Matrix) precision.Bound {
	const mostConditionBits = 40
	n, _ := a.Dims()
	top := a.mid.Top()
	if exp := x.mid.Top() + top; max(exp, -exp) > mostConditionBits {
		return precision.Infinite()
	}
	left, right := dense.FromSlice(n, n, x.mid.Floats(top)), dense.FromSlice(n, n, a.mid.Floats(-top))
	size := left.Frobenius()
	rounding := (dense.Gamma(1, n) + 5*dense.Roundoff) * size * right.Frobenius()
	distance := dense.Up(dense.Mul(ctx, left, right).DistanceFromIdentity() + rounding)
	if ctx.Err() != nil {
		return precision.Infinite()
	}
	return precision.BoundOf(distance).Add(precision.BoundOf(size).Scale(-top).Mul(a.rad))
}

// Approximate returns X, with radius 0. Even the Frobenius norm of I − XA is below ½.
func (inv *Inverse) Approximate() *Matrix { return inv.x }

// Solve encloses A⁻¹·b, to the given bits if the radii of A and b allow. For any
// candidate z, ‖A⁻¹b − z‖ ≤ ‖X(b − Az)‖/(1 − ‖I − XA‖). Adding X(b − Az) to z
// shrinks that bound, until it is small enough or stops shrinking.
func (inv *Inverse) Solve(ctx context.Context, b *Matrix, bits int) *Matrix {
	return inv.SolveFrom(ctx, &Matrix{mid: fixed.Zero(b.Dims())}, b, bits)
}

// SolveFrom is [Inverse.Solve], from a first candidate. That saves steps, and proves nothing.
func (inv *Inverse) SolveFrom(ctx context.Context, candidate, b *Matrix, bits int) *Matrix {
	const stepBits, guardBits = 96, 16
	leastProgress := precision.BoundOf(0.75)
	conditionBits := inv.x.mid.Top() + inv.a.mid.Top()
	margin := precision.Pow2(0).SubDown(inv.contraction)
	z := candidate.Mid()
	previous := precision.Infinite()
	for {
		residual := Sub(b, Mul(ctx, inv.a, z, Exact))
		step := Mul(ctx, inv.x, residual.Round(conditionBits+stepBits), Exact)
		bound := step.Norm().Div(margin)
		narrow := !z.Norm().Scale(-bits).Less(bound)
		if narrow || !bound.Less(previous.Mul(leastProgress)) {
			return z.Widen(bound)
		}
		z = Add(z, step).Round(bits + guardBits).Mid()
		previous = bound
	}
}
