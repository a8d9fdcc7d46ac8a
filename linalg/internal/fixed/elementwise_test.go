package fixed

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestElementwiseMatchBigInt(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	random := func(rows, cols int) *Matrix {
		size := []int{1, 62, 63, 64, 127, 1 + rng.IntN(300)}[rng.IntN(6)]
		return randomMatrix(rng, rows, cols, size, rng.IntN(200)-100)
	}
	for range 2000 {
		rows, cols := 1+rng.IntN(3), 1+rng.IntN(3)
		x, y, factors := random(rows, cols), random(cols, rows).T(), random(rows, 1)
		unit := x.Top() + 70 - rng.IntN(400)
		sum, difference, round, stack, dots := Add(x, y), Sub(x, y), x.Round(unit), Stack(x, y), RowDots(x, y)
		scaled, rounded := x.ScaleRows(factors, unit)
		low := min(x.exp, y.exp)
		for i := range rows {
			checkEntry(t, dots, i, 0, dotOracle(x, y, i, i), x.exp+y.exp, 0, false)
			for j := range cols {
				a, b := x.Int(new(big.Int), i, j), y.Int(new(big.Int), i, j)
				checkEntry(t, round, i, j, a, x.exp, unit, unit > x.Bottom())
				checkEntry(t, stack, rows+i, j, b, y.exp, 0, false)
				product := new(big.Int).Mul(a, factors.Int(new(big.Int), i, 0))
				checkEntry(t, scaled, i, j, product, x.exp+factors.exp, unit, rounded)
				a.Lsh(a, uint(x.exp-low))
				b.Lsh(b, uint(y.exp-low))
				checkEntry(t, sum, i, j, new(big.Int).Add(a, b), low, 0, false)
				checkEntry(t, difference, i, j, new(big.Int).Sub(a, b), low, 0, false)
			}
			checkRowNorm(t, x, i)
		}
	}
}

func checkRowNorm(t *testing.T, x *Matrix, i int) {
	t.Helper()
	f, exp := x.RowNorm(i)
	bound := new(big.Float).SetMantExp(big.NewFloat(f), exp-x.exp).SetPrec(200)
	bound.Mul(bound, bound)
	squares := new(big.Float).SetInt(dotOracle(x, x, i, i))
	if bound.Cmp(squares) < 0 || bound.Cmp(squares.Mul(squares, big.NewFloat(1+0x1p-30))) > 0 {
		t.Fatalf("the squared norm %v is bounded by %v", squares, bound)
	}
}

func TestFloatsRoundTripAcrossTheWholeRange(t *testing.T) {
	data := []float64{0, 5e-324, -5e-324, -1, math.MaxFloat64, -math.MaxFloat64, 0.1, -3e-310}
	top, bottom := FloatSpan(2, 4, 4, data)
	if top != 1024 || bottom != -1074 {
		t.Fatalf("span %d to %d", top, bottom)
	}
	for k, got := range FromFloats(2, 4, 4, data, top, bottom).Floats(0) {
		if got != data[k] {
			t.Errorf("%g came back as %g", data[k], got)
		}
	}
}

func TestApproxQuotientsMatchBigInt(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	for range 1000 {
		precision, unit := 10+rng.IntN(300), -rng.IntN(400)
		x, y := randomMatrix(rng, 2, 2, 1+rng.IntN(300), 0), randomMatrix(rng, 2, 1, 1+rng.IntN(300), 0)
		gaps := Differences(y)
		if gaps.IsZero() {
			continue
		}
		x = x.Scale(gaps.EntryTop(0, 1) - x.Top() - 1 - rng.IntN(50))
		z := ApproxQuotients(x, gaps, []*Matrix{Identity(1), Zero(1, 1)}, precision, unit)
		checkEntry(t, z, 0, 0, big.NewInt(1), 0, 0, false)
		for i := range 2 {
			const finer = 1000
			want := x.Int(new(big.Int), i, 1-i)
			want.Lsh(want, finer).Quo(want, new(big.Int).Sub(y.Int(new(big.Int), i, 0), y.Int(new(big.Int), 1-i, 0)))
			exp := x.exp - finer
			checkEntry(t, z, i, 1-i, want, exp, max(unit, exp+want.BitLen()-precision)+3, true)
		}
	}
}
