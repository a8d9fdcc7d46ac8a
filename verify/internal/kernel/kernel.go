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

// The names of the kernels. θ is the angle between x and y; the three kernels that
// have it are 0 for a zero vector.
const (
	Linear    = "linear"    // x·y
	Poly      = "poly"      // (γ x·y + c₀)^d
	RBF       = "rbf"       // exp(−γ‖x−y‖²)
	Sigmoid   = "sigmoid"   // tanh(γ x·y + c₀)
	ArcCos    = "arccos"    // ‖x‖‖y‖(sin θ + (π−θ) cos θ)/π
	Tangent   = "ntk"       // ‖x‖‖y‖(sin θ + 2(π−θ) cos θ)/π
	Cosine    = "cosine"    // cos θ
	Laplacian = "laplacian" // exp(−γ‖x−y‖₁)
	// Matern is e^−r times 1, 1 + r or 1 + r + r²/3 for ν = 1/2, 3/2 or 5/2, with
	// r² = 4νγ‖x−y‖². As ν grows it tends to RBF with the same γ.
	Matern = "matern"
	// Precomputed looks its values up; see [Kernel.Points].
	Precomputed = "precomputed"
)

// Names lists the kernels.
var Names = []string{Linear, Poly, RBF, Sigmoid, ArcCos, Tangent, Cosine, Laplacian, Matern, Precomputed}

// Kernel is a kernel function. The parameters that its formula names must be
// set, with γ > 0 and d ≥ 1.
type Kernel struct {
	Name         string
	Gamma, Coef0 *big.Rat
	Degree       int
	// Nu is 0.5, 1.5 or 2.5.
	Nu float64

	table *table
}

// HasGamma reports whether k's formula has γ.
func (k Kernel) HasGamma() bool { return k.Stationary() || k.HasCoef0() }

// HasCoef0 reports whether k's formula has c₀.
func (k Kernel) HasCoef0() bool { return k.Name == Poly || k.Name == Sigmoid }

// Semidefinite reports whether theory says that no matrix of k has a negative eigenvalue.
func (k Kernel) Semidefinite() bool {
	return k.Name != Sigmoid && k.Name != Precomputed && (k.Name != Poly || k.Coef0.Sign() >= 0)
}

// Rational reports whether k takes rational points to rational values.
func (k Kernel) Rational() bool { return k.Name == Linear || k.Name == Poly || k.Name == Precomputed }

// Stationary reports whether k depends on x − y alone. Its values are then positive,
// its diagonal is 1, and its matrix on distinct points is positive definite.
func (k Kernel) Stationary() bool { return k.Euclidean() || k.Name == Laplacian }

// Euclidean reports whether k depends on ‖x − y‖² alone.
func (k Kernel) Euclidean() bool { return k.Name == RBF || k.Name == Matern }

// OfReLU reports whether k is a limit of ReLU features. The matrices of both such
// kernels have the same null vectors: each comes from the points' rays alone.
func (k Kernel) OfReLU() bool { return k.Name == ArcCos || k.Name == Tangent }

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
