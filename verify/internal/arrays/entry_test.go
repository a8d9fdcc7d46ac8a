package arrays

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/soak"
)

// The truth is put at either end of its ball, and the range must hold the error for both.
func TestPropertyErrorsHoldAtTheEdgesOfTheTruth(t *testing.T) {
	soak.Each(t, 2000, func(t *testing.T, random *rand.Rand) {
		const bits = 4000
		scale := []int{0, 0, 0, -440, 445, -1060, 1000}[random.IntN(7)]
		part := func(exp int) precision.Ball { return precision.FromFloat64(random.NormFloat64()).Scale(scale + exp) }
		mid := part(0).Add(part(-50), bits).Add(part(-100), bits)
		radius := precision.Pow2(scale - 25 - random.IntN(100))
		value := mid.Add(part(-random.IntN(70)), bits).Float64()
		ball := mid.Widen(radius)
		truth := OfScalar("x", ball)
		if random.IntN(2) == 0 {
			truth = OfMatrix("x", nil, linalg.Column([]precision.Ball{ball}, linalg.Exact), nil)
		}
		got := truth.ErrorOf(Scalar(value), 0, 0)
		for _, end := range []precision.Ball{precision.NewBall(ball.Lower(bits), precision.Bound{}), precision.NewBall(ball.Upper(bits), precision.Bound{})} {
			distance := precision.FromFloat64(value).Sub(end, bits)
			for want, r := range map[audit.Range]audit.Range{audit.RangeOf(distance): got.Distance, audit.RangeOf(distance.Div(end, bits)): got.Relative} {
				if r.High.Less(want.Low) || want.High.Less(r.Low) || math.IsInf(r.High.Log10(), 1) {
					t.Fatalf("%v for %v: %v misses %v", value, ball, r, want)
				}
			}
		}
	})
}

// The distance is 1 ± 2⁻⁶⁰, which float64 rounds to 1.
func TestErrorsHoldWhereFloat64Rounds(t *testing.T) {
	one := precision.BoundOf(1)
	distanceFrom := func(tiny float64) audit.Range {
		truth := precision.FromFloat64(2).Add(precision.FromFloat64(tiny), 100)
		return OfScalar("x", truth).ErrorOf(Scalar(1), 0, 0).Distance
	}
	if above, below := distanceFrom(0x1p-60), distanceFrom(-0x1p-60); !one.Less(above.High) || !below.Low.Less(one) {
		t.Errorf("the ranges %v and %v miss the distances", above, below)
	}
}
