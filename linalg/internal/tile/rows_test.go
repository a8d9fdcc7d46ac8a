package tile

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

// forRows runs a test on every kernel, at lengths on both sides of each of their thresholds.
func forRows(t *testing.T, test func(t *testing.T, n int, random func() []float64)) {
	defer inUse.Use()
	rng := rand.New(rand.NewPCG(3, 4))
	for _, kernel := range Kernels() {
		kernel.Use()
		t.Run(kernel.Name, func(t *testing.T) {
			for n := range shortRow + 10*lanes {
				test(t, n, func() []float64 { return filled(n, rng.NormFloat64) })
			}
		})
	}
}

// guarded copies x to storage that goes on beyond it, and returns a test of that rest.
func guarded(x []float64) (inside []float64, untouched func() bool) {
	store := append(slices.Clone(x), filled(4*lanes, func() float64 { return 7 })...)
	return store[:len(x)], func() bool { return slices.Min(store[len(x):]) == 7 && slices.Max(store[len(x):]) == 7 }
}

func TestDotOfIntegersIsExact(t *testing.T) {
	forRows(t, func(t *testing.T, n int, random func() []float64) {
		x, y := random(), random()
		for k := range n {
			x[k], y[k] = math.Round(1000*x[k]), math.Round(1000*y[k])
		}
		sum, done := Dot(x, y)
		for k := range done {
			sum -= x[k] * y[k]
		}
		if sum != 0 {
			t.Fatalf("the sum of %d terms is off by %g", done, sum)
		}
	})
}

func TestAddScaledRoundsOnce(t *testing.T) {
	forRows(t, func(t *testing.T, _ int, random func() []float64) {
		x, want := random(), random()
		z, untouched := guarded(want)
		for k := range AddScaled(z, math.Pi, x) {
			want[k] = math.FMA(math.Pi, x[k], want[k])
		}
		if !slices.Equal(z, want) || !untouched() {
			t.Fatalf("got %v, want %v", z, want)
		}
	})
}

func TestCutLosesNothing(t *testing.T) {
	forRows(t, func(t *testing.T, _ int, random func() []float64) {
		const unit = 0x1p-20
		x := random()
		slice, sliceUntouched := guarded(x)
		rest, restUntouched := guarded(x)
		for k := range Cut(slice, rest, slice, 3*0x1p51*unit) {
			if want := math.RoundToEven(x[k]/unit) * unit; slice[k] != want || rest[k] != x[k]-want {
				t.Fatalf("%g is cut into %g and %g", x[k], slice[k], rest[k])
			}
		}
		if !sliceUntouched() || !restUntouched() {
			t.Fatal("it wrote beyond its rows")
		}
	})
}

func TestAddMultipleKeepsTwoWords(t *testing.T) {
	sum := func(high, low float64) *big.Float {
		return new(big.Float).SetPrec(500).Add(big.NewFloat(high), big.NewFloat(low))
	}
	forRows(t, func(t *testing.T, n int, random func() []float64) {
		const a = -math.E
		high, low, xHigh, xLow := random(), random(), random(), random()
		for k := range n {
			low[k], xLow[k] = high[k]*0x1p-55, xHigh[k]*0x1p-56*float64(n%2)
		}
		gotHigh, highUntouched := guarded(high)
		gotLow, lowUntouched := guarded(low)
		for k := range AddMultiple(gotHigh, gotLow, a, xHigh, [][]float64{nil, xLow}[n%2]) {
			want := sum(xHigh[k], xLow[k])
			want.Mul(want, big.NewFloat(a)).Add(want, sum(high[k], low[k]))
			err, _ := want.Sub(want, sum(gotHigh[k], gotLow[k])).Float64()
			if math.Abs(err) > 0x1p-103*(math.Abs(high[k])+math.Abs(a*xHigh[k])) || gotHigh[k]+gotLow[k] != gotHigh[k] {
				t.Fatalf("entry %d of %d is %g + %g, and errs by %g", k, n, gotHigh[k], gotLow[k], err)
			}
		}
		if !highUntouched() || !lowUntouched() {
			t.Fatal("it wrote beyond its rows")
		}
	})
}

func TestTransposeStaysInsideItsBlock(t *testing.T) {
	forRows(t, func(t *testing.T, cols int, random func() []float64) {
		for rows := range 10 {
			var from []float64
			for range rows {
				from = append(append(from, random()...), math.NaN())
			}
			stride := rows + 2
			to := make([]float64, (cols+1)*stride)
			Transpose(to, stride, from, cols+1, rows, cols)
			for q, got := range to {
				var want float64
				if j, i := q/stride, q%stride; i < rows && j < cols {
					want = from[i*(cols+1)+j]
				}
				if got != want {
					t.Fatalf("%d×%d: place %d has %g, want %g", rows, cols, q, got, want)
				}
			}
		}
	})
}
