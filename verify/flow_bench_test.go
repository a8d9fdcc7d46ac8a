package verify_test

import (
	"math"
	"runtime"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify"
)

// BenchmarkFlowAgainstSVD runs flow at m = n = 500, with 100 times and 2000 test
// points, and the svd audit of the same matrix. Flow should take at most twice as
// long, in under 1 GB.
func BenchmarkFlowAgainstSVD(b *testing.B) {
	all := generateExample(b, verify.MatrixRecipe{Kind: "relu", Rows: 2500, Cols: 500})
	phi, ones := all.Slice(0, 500, 0, 500), mat.NewVecDense(2500, nil)
	floats.AddConst(1, ones.RawVector().Data)
	o := verify.FlowOptions{Test: all.Slice(500, 2500, 0, 500), TestTargets: ones.SliceVec(500, 2500)}
	o.Times = append(floats.LogSpan(make([]float64, 99), 1, 1e16), math.Inf(1))
	var flow, svd time.Duration
	var memory runtime.MemStats
	for b.Loop() {
		start := time.Now()
		auditFlow(b, phi, ones.SliceVec(0, 500), o)
		flow += time.Since(start)
		if memory.Sys == 0 {
			runtime.ReadMemStats(&memory)
		}
		start = time.Now()
		if _, err := verify.SVD(b.Context(), phi, verify.SpectrumOptions{}); err != nil {
			b.Fatal(err)
		}
		svd += time.Since(start)
	}
	b.ReportMetric(flow.Seconds()/svd.Seconds(), "flow/svd")
	b.ReportMetric(float64(memory.Sys)/1e6, "flow-MB")
}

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
