package linalg

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// Float64 may invert such a matrix into one with equal columns, which no later step could mend.
func TestRepeatedColumnsWithATinyRidgeAreInverted(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for trial := range 3000 {
		n := 3 + rng.IntN(3)
		x := mat.NewDense(1+rng.IntN(n), n, nil)
		x.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, x)
		x.SetCol(1+rng.IntN(n-1), mat.Col(nil, 0, x))
		a := Add(Gram(t.Context(), FromFloats(x, Exact), Exact), Identity(n).Scale(-120))
		if _, err := Invert(t.Context(), a, 300); err != nil {
			t.Fatalf("trial %d: %v", trial, err)
		}
	}
}
