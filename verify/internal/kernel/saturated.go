package kernel

import (
	"context"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
)

// lessConstant encloses the kernel matrix less some constant, which centring takes off anyway.
//
// On unscaled data every tanh may be 1 to thousands of digits, and centring would cancel
// them all. But tanh t − 1 = −2e⁻²ᵗ/(1 + e⁻²ᵗ), and tanh is odd.
func (k Kernel) lessConstant(ctx context.Context, x exact.Matrix, bits int) *linalg.Matrix {
	if k.Name != Sigmoid {
		return k.Matrix(ctx, x, bits)
	}
	p, work := k.Pairs(ctx, x, x), uint(bits+guardBits)
	sign := p.saturation()
	if sign == 0 {
		return symmetric(ctx, p.rows, bits, p.Entries(bits))
	}
	one, denominator := precision.FromInt64(1), precision.FromInt(p.baseDenominator, 0)
	return symmetric(ctx, p.rows, bits, func(i, j int) precision.Ball {
		decay := precision.Exp(p.base(i, j).Abs().Div(denominator, work).Scale(1).Neg(), work)
		return decay.Div(one.Add(decay, work), work).Mul(precision.FromInt64(int64(-2*sign)), work)
	})
}

// saturation is 1 if γ x·y + c₀ is above 1 for every pair, −1 if it is below −1, and else 0.
func (p *Pairs) saturation() int {
	sign, denominator := p.base(0, 0).Sign(), precision.FromInt(p.baseDenominator, 0).MaxAbs()
	for i := range p.rows {
		for j := range i + 1 {
			if base := p.base(i, j); base.Sign() != sign || base.MinAbs().Less(denominator) {
				return 0
			}
		}
	}
	return sign
}
