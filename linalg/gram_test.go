package linalg

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg/internal/soak"
)

func wantExactFloatGram(t *testing.T, a *mat.Dense) {
	t.Helper()
	if !Sub(FloatGram(t.Context(), a), Gram(t.Context(), FromFloats(a, Exact), Exact)).IsZero() {
		t.Errorf("the two exact products differ for\n%v", mat.Formatted(a, mat.Excerpt(3)))
	}
}

func TestPropertyFloatGramIsExact(t *testing.T) {
	soak.Each(t, 150, func(t *testing.T, random *rand.Rand) {
		a := mat.NewDense(1+random.IntN(600), 1+random.IntN(20), nil)
		rows, cols := a.Dims()
		// A column spans up to spread bits beyond float64's, in most of its entries or in few.
		spread, rarity, reach := 1+random.IntN(90), 1+random.IntN(2)*100, []int{1, 60, 1020}[random.IntN(3)]
		for j := range cols {
			top, kind := random.IntN(2*reach)-reach, random.IntN(8)
			for i := range rows {
				x := random.NormFloat64()
				switch {
				case kind == 0:
					x = 0
				case kind == 1:
					x = math.Round(x)
				case random.IntN(rarity) == 0:
					x = math.Ldexp(x, -random.IntN(spread))
				}
				a.Set(i, j, math.Ldexp(x, top))
			}
		}
		wantExactFloatGram(t, a)
	})
}

// The slices of these entries are as large as can be, or odd and next to that, and so are their sums.
func TestFloatGramAtItsLimits(t *testing.T) {
	row := []float64{1 - 0x1p-53, 1 - 0x1p-20, -(1 - 0x1p-21 - 0x1p-41), 0.5 + 0x1p-21 + 0x1p-42}
	for _, rows := range []int{8191, 8192, 8193, 16383} {
		a := mat.NewDense(rows, len(row), nil)
		a.Apply(func(_, j int, _ float64) float64 { return row[j] }, a)
		wantExactFloatGram(t, a)
	}
	for shift := range 140 { // the last bit lies at each place of each slice, and beyond them
		wantExactFloatGram(t, mat.NewDense(2, 1, []float64{1, math.Ldexp(1+0x1p-52, -shift)}))
	}
	if !FloatGram(t.Context(), mat.NewDense(2, 1, []float64{1, math.NaN()})).Radius().IsInf() {
		t.Error("NaN left a finite radius")
	}
}
