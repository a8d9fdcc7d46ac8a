// Package kernel evaluates kernel functions on the rows of two matrices: with
// proved error, exactly where the values are rational, and in machine precision.
//
// A bits argument is a precision relative to the largest entry of the result. A
// result that overflows, or whose context is cancelled, has an infinite radius.
package kernel

import (
	"context"
	"math"
	"math/big"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
)

// The names of the kernels.
const (
	Linear  = "linear"  // x·y
	Poly    = "poly"    // (γ x·y + c₀)^d
	RBF     = "rbf"     // exp(−γ‖x−y‖²)
	Sigmoid = "sigmoid" // tanh(γ x·y + c₀)
	ArcCos  = "arccos"  // ‖x‖‖y‖(sin θ + (π−θ) cos θ)/π, and 0 for a zero vector
)

// Kernel is a kernel function. The parameters that its formula names must be
// set, with γ > 0 and d ≥ 1.
type Kernel struct {
	Name         string
	Gamma, Coef0 *big.Rat
	Degree       int
}

// Semidefinite reports whether theory says that no matrix of k has a negative eigenvalue.
func (k Kernel) Semidefinite() bool {
	return k.Name != Sigmoid && (k.Name != Poly || k.Coef0.Sign() >= 0)
}

// Rational reports whether k takes rational points to rational values.
func (k Kernel) Rational() bool { return k.Name == Linear || k.Name == Poly }

// Matrix encloses the kernel matrix of the rows of x. Its midpoint is symmetric.
func (k Kernel) Matrix(ctx context.Context, x exact.Matrix, bits int) *linalg.Matrix {
	p := k.Pairs(ctx, x, x)
	if k.Name == Linear {
		return p.linear(ctx, bits)
	}
	return symmetric(ctx, p.rows, bits, p.Entries(bits))
}

// The most bits that an exact kernel matrix may take, in one entry and in all.
const (
	maxEntryBits = 1 << 18
	maxExactBits = 4 << 30
)

// Exact returns the kernel matrix of the rows of x. It fails if k is not
// rational, if the entries would be absurdly long, or if ctx is cancelled.
func (k Kernel) Exact(ctx context.Context, x exact.Matrix) (m exact.Matrix, ok bool) {
	if !k.Rational() {
		return m, false
	}
	p := k.Pairs(ctx, x, x)
	if k.Name == Linear {
		return exact.Matrix{Numerators: p.dots, Denominator: p.denominator}, ctx.Err() == nil
	}
	if size := p.ExactBits(); size > maxEntryBits || size*float64(p.rows)*float64(p.cols) > maxExactBits {
		return m, false
	}
	numerators := symmetric(ctx, p.rows, linalg.Exact, p.Numerator)
	return exact.Matrix{Numerators: numerators, Denominator: p.Denominator()}, ctx.Err() == nil && numerators.Radius().IsZero()
}

var unknown = precision.FromFloat64(math.NaN())

// until makes entry give up once ctx is cancelled.
func until(ctx context.Context, entry func(i, j int) precision.Ball) func(i, j int) precision.Ball {
	return func(i, j int) precision.Ball {
		if ctx.Err() != nil {
			return unknown
		}
		return entry(i, j)
	}
}

// symmetric calls entry for the lower triangle only.
func symmetric(ctx context.Context, n, bits int, entry func(i, j int) precision.Ball) *linalg.Matrix {
	entry = until(ctx, entry)
	lower := make([][]precision.Ball, n)
	parallel.Each(n, 1000*n, func(i int) {
		lower[i] = make([]precision.Ball, i+1)
		for j := range lower[i] {
			lower[i][j] = entry(i, j)
		}
	})
	return linalg.FromBalls(n, n, bits, func(i, j int) precision.Ball { return lower[max(i, j)][min(i, j)] })
}
