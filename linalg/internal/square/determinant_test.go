package square

import (
	"context"
	"math"
	"testing"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/precision"
)

// For a 1×1 matrix each inequality of the bound is an equality, and a large E shows each term.
func TestLogDetOfOneEntry(t *testing.T) {
	for _, x := range []float64{-0.3, 0.3, -0.01, 0.013, 1e-5} {
		e := fixed.FromFloats(1, 1, 1, []float64{x}, 0, -80)
		want := precision.Log1p(precision.FromFloat64(x), 400)
		for bits := 1; bits < 100; bits++ {
			got := Real.logDet(context.Background(), e, bits).re
			if widest := math.Ldexp(8, -bits) + 2*math.Pow(math.Abs(x), 5); !got.Contains(want) || got.Rad().Float64() > widest {
				t.Fatalf("log(1 + %v) to %d bits is %v, want %v", x, bits, got, want)
			}
		}
	}
}
