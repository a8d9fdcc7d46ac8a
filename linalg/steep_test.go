package linalg

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// Newton steps alone would take a pass for each 30 bits that these values span.
func TestSteepSpectraTakeFewPasses(t *testing.T) {
	const n = 60 // more than one panel of the elimination
	rng := rand.New(rand.NewPCG(9, 9))
	build := func(entry func(i, j int) float64) *mat.Dense {
		a := mat.NewDense(n, n, nil)
		a.Apply(func(i, j int, _ float64) float64 { return entry(i, j) }, a)
		return a
	}
	noise := build(func(int, int) float64 { return rng.NormFloat64() })
	for name, c := range map[string]struct {
		a         *mat.Dense
		symmetric bool
		rank      int
	}{
		"scaled columns": {build(func(i, j int) float64 { return math.Ldexp(noise.At(i, j), 6*j) }), false, n},
		"scaled rows":    {build(func(i, j int) float64 { return math.Ldexp(noise.At(i, j), 6*i) }), false, n},
		"repeated rows":  {build(func(i, j int) float64 { return math.Ldexp(noise.At(i%50, j), -6*j) }), false, 50},
		"Vandermonde":    {build(func(i, j int) float64 { return math.Pow(float64(i)/n, float64(j)) }), false, n},
		"one long entry": {
			build(func(i, j int) float64 { return math.Ldexp(noise.At(i, j), 500*max(1-i-j, 0)) }), false, n,
		},
		"indefinite": {
			build(func(i, j int) float64 { return math.Ldexp(noise.At(i, j)+noise.At(j, i), -4*(i+j)) }), true, n,
		},
	} {
		passes := 1
		o := Options{Progress: func(float64) { passes++ }}
		var s Spectrum
		if c.symmetric {
			s = mustEigen(t, FloatSource(c.a), o).Spectrum
		} else {
			s = mustSVD(t, c.a, o).Spectrum
		}
		if passes > 3 || s.Unresolved > 0 || s.Rank != c.rank {
			t.Errorf("%s: %d passes to %d bits, %d unresolved, rank %d", name, passes, s.Bits, s.Unresolved, s.Rank)
		}
	}
}

// With zeros on the diagonal the elimination finds no pivots, and the steps must do without it.
func TestASteepMatrixWithNoDiagonal(t *testing.T) {
	const half = 8
	rng := rand.New(rand.NewPCG(10, 10))
	b := randomFloats(rng, half, half)
	b.Apply(func(_, j int, x float64) float64 { return math.Ldexp(x, -60*j) }, b)
	a := mat.NewSymDense(2*half+1, nil)
	a.SetSym(2*half, 2*half, 0x1p40)
	for k := range half * half {
		a.SetSym(k/half, half+k%half, b.At(k/half, k%half))
	}
	e := mustEigen(t, FloatSource(a), Options{})
	for j, sigma := range mustSVD(t, b, Options{}).Values {
		if !e.Resolved[j+1] || !e.Values[j+1].Overlaps(sigma) || !e.Values[2*half-j].Overlaps(sigma.Neg()) {
			t.Errorf("value %d is %v, not %v", j+1, e.Values[j+1], sigma)
		}
	}
}
