package verify

import (
	"fmt"
	"math"
	"math/big"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/testmatrix"
)

// MartinSVM returns Martin's m + 1 points in m dimensions: the origin with the
// label −1, and 2⁻ⁱeᵢ with the label +1. With the linear kernel and a hard margin,
// αᵢ = 2·4ⁱ, wᵢ = 2ⁱ⁺¹ and the bias is −1.
func MartinSVM(m int) (x Data, labels []string, err error) {
	const most = 500 // 4⁵⁰⁰ is still a float64
	if m < 1 || m > most {
		return x, nil, fmt.Errorf("the example's size must be from 1 to %d, not %d", most, m)
	}
	x, labels = Data{Dense: mat.NewDense(m+1, m, nil)}, []string{"-1"}
	for i := 1; i <= m; i++ {
		x.Set(i, i-1, math.Ldexp(1, -i))
		labels = append(labels, "+1")
	}
	return x, labels, nil
}

// TranslatedMartinSVM adds one random vector of length 0.75 to each point of
// [MartinSVM], which leaves α and w as they are. The vector's entries are multiples
// of 2⁻⁵², so the sums are float64 values for m ≤ 52. Beyond that the exact sums are
// the problem, and the routes get them rounded.
func TranslatedMartinSVM(m int, seed uint64) (x Data, labels []string, err error) {
	if x, labels, err = MartinSVM(m); err != nil {
		return x, nil, err
	}
	const gridBits = 52
	direction := testmatrix.Sphere(testmatrix.New(seed, "martin-translated"), 1, m)
	x.UseExact = m > gridBits
	x.Apply(func(_, j int, entry float64) float64 {
		shift := math.Ldexp(math.Round(math.Ldexp(0.75*direction.At(0, j), gridBits)), -gridBits)
		if x.UseExact {
			sum := new(big.Rat).SetFloat64(entry)
			x.Exact = append(x.Exact, sum.Add(sum, new(big.Rat).SetFloat64(shift)))
		}
		return entry + shift
	}, x.Dense)
	return x, labels, nil
}
