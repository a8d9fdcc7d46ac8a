package verify_test

import (
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify"
	"github.com/truedigits/truedigits/verify/internal/testmatrix"
)

// sphereProblem is the set-up of Ma, Wu and E: points on a sphere and the target 1.
func sphereProblem(n, tests, dim int, features verify.RandomFeatures) (x, y mat.Matrix, o verify.FlowOptions) {
	ones := func(n int) mat.Matrix {
		y := mat.NewDense(n, 1, nil)
		y.Apply(func(int, int, float64) float64 { return 1 }, y)
		return y
	}
	o = verify.FlowOptions{Features: &features, TestTargets: ones(tests)}
	o.Test = testmatrix.Sphere(testmatrix.New(features.Seed, "test"), tests, dim)
	return testmatrix.Sphere(testmatrix.New(features.Seed, "samples"), n, dim), ones(n), o
}

// BenchmarkFlowReference times the reference alone, on generated features.
func BenchmarkFlowReference(b *testing.B) {
	for _, c := range []struct {
		name, kind string
		n, m, dim  int
	}{
		{"narrow", "relu", 500, 22, 10}, {"square", "relu", 500, 500, 10}, {"square-d3", "relu", 500, 500, 3},
		{"singular", "indicator", 500, 500, 3}, {"wide", "relu", 500, 4000, 10}, {"m=n²", "relu", 100, 10_000, 10},
	} {
		b.Run(c.name, func(b *testing.B) {
			x, y, o := sphereProblem(c.n, 2000, c.dim, verify.RandomFeatures{Kind: c.kind, Width: c.m})
			o.Routes = []string{}
			for b.Loop() {
				f, err := verify.Flow(b.Context(), x, y, o)
				if err != nil {
					b.Fatal(err)
				}
				b.Logf("%d times, %d bits, rank %d, cond 1e%.1f, %+v, %+v", len(f.Reference.Times), f.Reference.Bits, *f.Reference.Rank, f.Reference.Log10Condition, *f.Stopping, *f.Growth)
			}
		})
	}
}
