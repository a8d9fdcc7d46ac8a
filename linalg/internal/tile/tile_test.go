package tile

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestProductIsExactAndStaysInsideItsTile(t *testing.T) {
	defer inUse.Use()
	rng := rand.New(rand.NewPCG(1, 2))
	const stride, limit = Cols + 3, 1 << 21
	var moduli Moduli
	for i, p := range []float64{4194287, 0, 4194277, 4160003, 0, 1031} {
		if p != 0 {
			moduli[i].P, moduli[i].Inverse = p, 1/p
		}
	}
	entries := map[string]func() float64{
		"random":  func() float64 { return float64(rng.IntN(2*limit+1) - limit) },
		"largest": func() float64 { return float64(limit - rng.IntN(2)) },
	}
	for name, entry := range entries {
		for _, terms := range []int{1, 2, 3, 7, 2047, 2048} {
			for _, kernel := range Kernels() {
				a, b, c := filled(terms*Rows, entry), filled(terms*Cols, entry), filled((Rows+2)*stride, math.NaN)
				kernel.Use()
				Product(terms, a, b, c[stride:], stride, &moduli, &a[0])
				for q, got := range c {
					i, j := q/stride-1, q%stride
					ok := math.IsNaN(got)
					if 0 <= i && i < Rows && j < Cols {
						var want int64
						for k := range terms {
							want += int64(a[k*Rows+i]) * int64(b[k*Cols+j])
						}
						p := moduli[i].P
						ok = p == 0 && got == float64(want) ||
							p != 0 && math.Abs(got) <= p/2+4 && (want-int64(got))%int64(p) == 0
					}
					if !ok {
						t.Fatalf("%s, %d terms, kernel %s: entry (%d, %d) is %v", name, terms, kernel.Name, i, j, got)
					}
				}
			}
		}
	}
}

func filled(n int, entry func() float64) []float64 {
	x := make([]float64, n)
	for k := range x {
		x[k] = entry()
	}
	return x
}
