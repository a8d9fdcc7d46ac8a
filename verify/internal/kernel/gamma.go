package kernel

import (
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/truedigits/truedigits/verify/internal/machine"
)

// ScaledGamma is scikit-learn's gamma="scale" in float64: 1/(features·variance), with
// the variance of all the entries of x, or 1 if they are all equal. It is 0 if that
// is beyond float64's range.
func ScaledGamma(x *mat.Dense) *big.Rat {
	entries := slices.Concat(machine.Rows(x)...)
	if slices.Min(entries) == slices.Max(entries) {
		return big.NewRat(1, 1)
	}
	_, features := x.Dims()
	gamma := 1 / (float64(features) * stat.PopVariance(entries, nil))
	if math.IsNaN(gamma) || math.IsInf(gamma, 0) {
		return new(big.Rat)
	}
	return new(big.Rat).SetFloat64(gamma)
}
