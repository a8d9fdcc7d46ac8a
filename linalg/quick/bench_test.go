package quick

import (
	"math/rand/v2"
	"testing"

	"github.com/truedigits/truedigits/linalg/internal/dense"
)

func BenchmarkFactor(b *testing.B) {
	const n = 1000
	rng := rand.New(rand.NewPCG(1, 1))
	features := dense.Mul(b.Context(), dense.Of(gaussian(rng, n, 20)), dense.Of(gaussian(rng, 20, n)))
	a := FromFloats(filled(n, n, func(i, j int) float64 { return max(features.At(i, j), 0) }))
	y := gaussian(rng, n, 1)
	for b.Loop() {
		system, err := Factor(b.Context(), a)
		if err != nil {
			b.Fatal(err)
		}
		if solution, err := system.Solve(b.Context(), FromFloats(y), y); err != nil || !solution.Sharp {
			b.Fatal("the solution is not sharp", err)
		}
	}
}
