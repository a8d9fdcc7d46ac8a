package sums

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func BenchmarkOf(b *testing.B) {
	l, random := Layout{Rows: 4096, Cols: 100}, rand.New(rand.NewPCG(1, 1))
	x := mat.NewDense(l.Rows, l.Cols, nil)
	x.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, x)
	b.SetBytes(int64(8 * l.Rows * l.Cols))
	for b.Loop() {
		if _, err := Of(b.Context(), l, x, nil); err != nil {
			b.Fatal(err)
		}
	}
}
