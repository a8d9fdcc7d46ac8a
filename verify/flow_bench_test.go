package verify_test

import (
	"testing"

	"github.com/truedigits/truedigits/verify"
)

// BenchmarkFlowReference times the reference alone, on generated features.
func BenchmarkFlowReference(b *testing.B) {
	for _, c := range []struct {
		name, kind string
		n, m, dim  int
	}{
		{"narrow", "relu", 500, 22, 10}, {"square", "relu", 500, 500, 10}, {"singular", "indicator", 500, 500, 3},
		{"wide", "relu", 500, 4000, 10}, {"m=n²", "relu", 100, 10_000, 10},
	} {
		b.Run(c.name, func(b *testing.B) {
			x, y, o := sphereProblem(b, c.n, 2000, c.dim, c.kind, c.m)
			o.Routes = []string{}
			for b.Loop() {
				auditFlow(b, x, y, o)
			}
		})
	}
}

func BenchmarkLeastSquares(b *testing.B) {
	all := generateExample(b, verify.MatrixRecipe{Kind: "gaussian", Rows: 10_000, Cols: 101})
	for b.Loop() {
		auditFit(b, all.Slice(0, 10_000, 0, 100), all.ColView(100), verify.LeastSquaresOptions{Intercept: true})
	}
}
