package truth

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// The longer rows go through the assembly, where there is any.
func TestDoubledProductsHaveTwiceTheDigits(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	sum := func(high, low float64) *big.Float {
		return new(big.Float).SetPrec(500).Add(big.NewFloat(high), big.NewFloat(low))
	}
	for _, cols := range []int{1, 4 * lanes, 5 * lanes, 7*lanes + 3} {
		a := mat.NewDense(5, cols, nil)
		a.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, a)
		for transposed, m := range map[bool]mat.Matrix{false: a, true: a.T()} {
			length, terms := m.Dims()
			x := widen(make([]float64, terms))
			for k := range terms {
				x.high[k], x.low[k] = rng.NormFloat64(), 0x1p-54*rng.NormFloat64()
			}
			y := doubledOf(a).apply(x, transposed)
			for i := range length {
				rest := sum(y.high[i], y.low[i])
				for k := range terms {
					term := sum(x.high[k], x.low[k])
					rest.Sub(rest, term.Mul(term, big.NewFloat(m.At(i, k))))
				}
				if err, _ := rest.Float64(); !(math.Abs(err) < 1e-26) {
					t.Errorf("%d×%d: entry %d errs by %g", length, terms, i, err)
				}
			}
		}
	}
}
