package verify

import (
	"context"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func BenchmarkSolve(b *testing.B) {
	const n = 500
	random := rand.New(rand.NewPCG(1, 1))
	a := mat.NewDense(n, n+1, nil)
	a.Apply(func(_, _ int, _ float64) float64 { return max(random.NormFloat64(), 0) }, a)
	for name, rightSides := range map[string]mat.Matrix{"one": a.Slice(0, n, n, n+1), "inverse": nil} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Solve(context.Background(), a.Slice(0, n, 0, n), rightSides, SolveOptions{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkComplexSVD(b *testing.B) {
	const n = 300
	random := rand.New(rand.NewPCG(1, 1))
	a := complexGrid(n, n,
		func(_, _ int) complex128 { return complex(random.NormFloat64(), random.NormFloat64()) }).data(true)
	for b.Loop() {
		if _, err := SVD(context.Background(), a, SpectrumOptions{}); err != nil {
			b.Fatal(err)
		}
	}
}
