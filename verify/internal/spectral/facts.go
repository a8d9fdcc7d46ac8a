package spectral

// What follows from the proved values.

import (
	"context"
	"math"

	"github.com/truedigits/truedigits/precision"
)

// ProvedRank is the number of nonzero values, or −1.
func (r *Reference) ProvedRank() int {
	if r.Audit == KernelPCA && r.Kernel.Stationary() { // its matrix on distinct points is positive definite
		if source, err := r.Kernel.Source(r.Entries(), r.Center); err == nil {
			return len(r.Values) - source.MinZeros
		}
	}
	return r.Rank
}

// Log10Condition is log₁₀ of the largest over the smallest nonzero |value|. It is NaN
// unless both are known to a percent.
func (r *Reference) Log10Condition() float64 {
	const knownBits = 7
	smallest := precision.Infinite()
	for _, v := range r.Values {
		if v.MinAbs().Scale(-knownBits).Less(v.Rad()) {
			return math.NaN()
		}
		if !v.IsZero() {
			smallest = smallest.Min(v.MinAbs())
		}
	}
	if smallest.IsInf() {
		return math.NaN()
	}
	return max(r.Truth.Norm().MinAbs().Log10()-smallest.Log10(), 0)
}

// Roots encloses √λ for the leading eigenvalues that are proved not negative.
func (r *Reference) Roots() []precision.Ball {
	var roots []precision.Ball
	for _, v := range r.Values {
		if v.Sign() <= 0 && !v.IsZero() && !r.semidefinite() {
			break
		}
		roots = append(roots, v.Sqrt(uint(r.bits())))
	}
	return roots
}

// Variances encloses σ²/(rows − 1) for each value, and their sum.
func (r *Reference) Variances(ctx context.Context) (variances []precision.Ball, total precision.Ball) {
	bits, degrees := uint(r.bits()), precision.FromInt64(int64(r.samples()-1))
	for _, sigma := range r.Values {
		variance := sigma.Square(bits).Div(degrees, bits)
		variances = append(variances, variance)
		total = total.Add(variance, bits)
	}
	if r.Quick() && r.Unresolved > 0 {
		total = r.Truth.SquaredSum(ctx, r.bits()).Div(degrees, bits)
	}
	return variances, total
}
