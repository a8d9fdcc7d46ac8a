package study

// The spectrum of the ReLU kernel's operator on the sphere: Theorem 7 of Ma, Wu and E, corrected.

import (
	"math"
	"math/big"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify"
)

const (
	operatorDigits = 30
	operatorBits   = 160
)

// multiplicity counts the spherical harmonics of a degree in d ≥ 3 dimensions.
func multiplicity(d, degree int) float64 {
	polynomials := func(degree int) *big.Int { return new(big.Int).Binomial(int64(degree+d-1), int64(d-1)) }
	count, _ := new(big.Int).Sub(polynomials(degree), polynomials(degree-2)).Float64()
	return count
}

// operatorEigenvalue encloses μₗ = [Γ(d/2) / (4·Γ((3−l)/2)·Γ((l+d+1)/2))]² for the
// kernel E relu(b·x)·relu(b·x′), under the uniform probability measure. √μ₀ is the mean
// of relu(b₁), √μ₁ = 1/(2d), and each step of 2 in l multiplies √μ by (l−1)/(l+d+1).
func operatorEigenvalue(d, degree int) precision.Ball {
	root := big.NewRat(1, int64(2*d))
	if degree%2 == 0 {
		// The mean is 1/4 for d = 3 and 1/π for d = 2, and gains k/(k+1) from d = k to k + 2.
		root.SetFrac64(1, int64(1+3*(d%2)))
		for k := 2 + d%2; k < d; k += 2 {
			root.Mul(root, big.NewRat(int64(k), int64(k+1)))
		}
	}
	for l := degree % 2; l < degree; l += 2 {
		root.Mul(root, big.NewRat(int64(l-1), int64(l+d+1)))
	}
	value := precision.FromRat(root.Mul(root, root), operatorBits)
	if degree%2 == 0 && d%2 == 0 {
		value = value.Div(precision.Pi(operatorBits).Square(operatorBits), operatorBits)
	}
	return value
}

// harmonics lists the degrees up to 7, and on until n eigenvalues are not zero.
func harmonics(d, n int) []Harmonic {
	var list []Harmonic
	for degree, nonzero := 0, 0.0; degree <= 7 || nonzero < float64(n); degree++ {
		value, count := operatorEigenvalue(d, degree), multiplicity(d, degree)
		mid, rad := value.Decimal(operatorDigits + 4)
		list = append(list, Harmonic{degree, verify.Number(count), verify.Enclosure{Mid: mid, Rad: rad}})
		if !value.IsZero() {
			nonzero += count
		}
	}
	return list
}

// printedOverTrue divides λ₀ as the paper's equation 38 has it by the true one. That
// equation is about the kernel of equation 35, which is 2πd times ours.
func printedOverTrue(d int) float64 {
	x := float64(d)
	printed := 2 * math.Sqrt(math.Pi) * x * math.Gamma(x/2) / (math.Gamma(x) * math.Gamma((x-1)/2))
	return printed / (2 * math.Pi * x * operatorEigenvalue(d, 0).Float64())
}
