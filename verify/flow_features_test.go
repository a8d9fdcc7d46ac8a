package verify_test

import (
	"math"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify"
)

// With one point x and the target 1, the end of the path has the norm 1/‖φ(x)‖.
func TestSmoothFeaturesHaveTheirKernels(t *testing.T) {
	const width = 20_000
	// In one dimension a unit vector is ±1, and the mean of 2·cos² is 1.
	for kind, meanSquare := range map[string]float64{"tanh": math.Pow(math.Tanh(0.7), 2), "fourier": 1} {
		o := verify.FlowOptions{Features: &verify.RandomFeatures{Kind: kind, Width: width}, Times: []float64{math.Inf(1)}}
		found, err := verify.Flow(t.Context(), mat.NewDense(1, 1, []float64{0.7}), mat.NewDense(1, 1, []float64{1}), o)
		if err != nil {
			t.Fatal(err)
		}
		norm, _ := strconv.ParseFloat(found.Reference.Times[0].Norm.Mid, 64)
		if got := 1 / (norm * norm * width); math.Abs(got/meanSquare-1) > 0.02 || found.Routes[0].Times[0].Digits < 12 {
			t.Errorf("%s: the mean square is %v, want %v; the SVD has %v digits", kind, got, meanSquare, found.Routes[0].Times[0].Digits)
		}
	}
}
