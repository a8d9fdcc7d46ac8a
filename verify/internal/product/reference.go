package product

import (
	"context"
	"fmt"
	"math"
	"math/big"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/arrays"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/kernel"
)

// reference is the proved matrix.
type reference struct {
	arrays.Set
	*Product
	truth  *arrays.Truth
	sticks yardsticks
}

// guardBits covers the few roundings between the exact sums and an entry.
const guardBits = 16

func (p *Product) prove(ctx context.Context, job *arrays.Job) (*reference, error) {
	job.Progress("forming the exact sums", 0)
	r := &reference{Product: p}
	r.Bits = int(float64(job.Working)*math.Log2(10)) + guardBits
	left, err := p.exactVectors(ctx, p.left)
	if err != nil {
		return nil, err
	}
	right := left
	if p.right.Dense != p.left.Dense {
		right, err = p.exactVectors(ctx, p.right)
		if err != nil {
			return nil, err
		}
	}
	r.truth = p.truthOf(ctx, left, right, r.Bits)
	r.Truths = []*arrays.Truth{r.truth}
	if p.Form == Kernel && ctx.Err() == nil {
		r.warnOfUnderflow()
		return r, r.checkFinite()
	}
	return r, ctx.Err()
}

// warnOfUnderflow counts the exponentials that are below the range of a ball.
func (r *reference) warnOfUnderflow() {
	if !r.Kernel.Stationary() {
		return
	}
	rows, cols := r.dims()
	count := 0
	for k := range rows * cols {
		if i, j := k/cols, k%cols; r.size(i, j) == 0 && r.truth.Entry(i, j).Sign() == 0 {
			count++
		}
	}
	if count > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("%d entries are too small to hold: they are bounded, "+
			"but have no proved digits; scale the data, or lower --gamma", count))
	}
}

// checkFinite refuses a kernel whose largest entries are beyond the range of a ball.
func (r *reference) checkFinite() error {
	if !r.truth.Entry(0, 0).IsFinite() {
		return fmt.Errorf("%w: the kernel's values are too large to hold; scale the data", linalg.ErrNotProved)
	}
	return nil
}

// vectors are exact rows. imag is nil, or is over the same denominator.
type vectors struct {
	exact.Matrix
	imag *linalg.Matrix
}

func (p *Product) exactVectors(ctx context.Context, m input.Matrix) (vectors, error) {
	x, err := m.Problem()
	if err != nil {
		return vectors{}, err
	}
	if p.centers() {
		x = x.T().Centered(ctx).T()
	}
	if m.Imag == nil {
		return vectors{Matrix: x}, nil
	}
	return vectors{x, exact.Times(linalg.FromFloats(m.Imag, linalg.Exact), x.Denominator)}, nil
}

func (p *Product) truthOf(ctx context.Context, left, right vectors, bits int) *arrays.Truth {
	shape := p.Layout()[Name]
	switch p.Form {
	case Kernel:
		return arrays.OfEntries(Name, shape, p.Kernel.Pairs(ctx, left.Matrix, right.Matrix).Entries(bits))
	case Distances:
		squares := kernel.Kernel{Name: kernel.Linear}.Pairs(ctx, left.Matrix, right.Matrix).SquaredDistances(bits)
		if p.Squared {
			return arrays.OfEntries(Name, shape, squares)
		}
		return arrays.OfEntries(Name, shape, func(i, j int) precision.Ball { return squares(i, j).Sqrt(uint(bits)) })
	case Correlation:
		return arrays.OfEntries(Name, shape, cosines(ctx, left.Numerators, right.Numerators, uint(bits)))
	}
	real, imag := complexDots(ctx, left, right)
	denominator := new(big.Int).Mul(left.Denominator, right.Denominator)
	denominator.Mul(denominator, big.NewInt(int64(p.divisor())))
	if denominator.BitLen() == 1 {
		return arrays.OfMatrix(Name, shape, real, imag)
	}
	truth := arrays.OfEntries(Name, shape, quotients(real, denominator, uint(bits)))
	if imag != nil {
		truth.Imag = quotients(imag, denominator, uint(bits))
	}
	return truth
}

// dots returns x·yᵀ with no rounding.
func dots(ctx context.Context, x, y *linalg.Matrix) *linalg.Matrix {
	if x == y {
		return linalg.Gram(ctx, x.T(), linalg.Exact)
	}
	return linalg.Mul(ctx, x, y.T(), linalg.Exact)
}

// complexDots is dots for the numerators of vectors. imag is nil if both are real.
func complexDots(ctx context.Context, x, y vectors) (real, imag *linalg.Matrix) {
	real = dots(ctx, x.Numerators, y.Numerators)
	switch {
	case x.imag == nil && y.imag == nil:
		return real, nil
	case x.imag == nil:
		return real, dots(ctx, x.Numerators, y.imag)
	case y.imag == nil:
		return real, dots(ctx, x.imag, y.Numerators)
	}
	imag = linalg.Add(dots(ctx, x.Numerators, y.imag), dots(ctx, x.imag, y.Numerators))
	return linalg.Sub(real, dots(ctx, x.imag, y.imag)), imag
}

func quotients(numerators *linalg.Matrix, denominator *big.Int, bits uint) func(i, j int) precision.Ball {
	by := precision.FromInt(denominator, 0)
	return func(i, j int) precision.Ball { return numerators.At(i, j).Div(by, bits) }
}

// cosines encloses those of the angles between rows, none of which is zero.
func cosines(ctx context.Context, x, y *linalg.Matrix, bits uint) func(i, j int) precision.Ball {
	products, xSquares, ySquares := dots(ctx, x, y), linalg.RowDots(x, x), linalg.RowDots(y, y)
	return func(i, j int) precision.Ball {
		if x == y && i == j {
			return precision.FromInt64(1)
		}
		return products.At(i, j).Div(xSquares[i].Mul(ySquares[j], bits).Sqrt(bits), bits)
	}
}
