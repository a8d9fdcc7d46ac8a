package precision

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func randomBound(rng *rand.Rand) Bound {
	man := []float64{rng.Float64(), float64(1 + rng.IntN(8)), 1 - 0x1p-53}[rng.IntN(3)]
	spread := []int{2, 60, 3000}[rng.IntN(3)]
	return BoundOf(man).Scale(rng.IntN(2*spread) - spread)
}

func TestBoundIsCorrectlyRounded(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for range 10_000 {
		a, b := randomBound(rng), randomBound(rng)
		x, y := a.Big(), b.Big()
		above := func() *big.Float { return newFloat(53).SetMode(big.ToPositiveInf) }
		below := func() *big.Float { return newFloat(53).SetMode(big.ToNegativeInf) }
		long := newFloat(200).Quo(x, y)
		for i, c := range []struct {
			got  Bound
			want *big.Float
		}{
			{a.Add(b), above().Add(x, y)}, {a.AddDown(b), below().Add(x, y)},
			{a.Mul(b), above().Mul(x, y)}, {a.MulDown(b), below().Mul(x, y)},
			{a.Div(b), above().Quo(x, y)}, {a.DivDown(b), below().Quo(x, y)},
			{a.SubDown(b), below().Sub(x, a.Min(b).Big())},
			{Above(long), above().Set(long)}, {Below(new(big.Float).Neg(long)), below().Set(long)},
		} {
			if c.got.Big().Cmp(c.want) != 0 {
				t.Fatalf("case %d on %x and %x: got %x, want %x", i, x, y, c.got.Big(), c.want)
			}
		}
		lo, hi := a.SqrtDown().Big(), a.Sqrt().Big()
		if newFloat(106).Mul(lo, lo).Cmp(x) > 0 || newFloat(106).Mul(hi, hi).Cmp(x) < 0 ||
			a.SqrtDown().Mul(BoundOf(1+0x1p-52)).Less(a.Sqrt()) {
			t.Fatalf("√%x is not in [%x, %x], or that is too wide", x, lo, hi)
		}
		if a.Less(b) != (x.Cmp(y) < 0) || a.Exp() != x.MantExp(nil) {
			t.Fatalf("Less or Exp fails on %x and %x", x, y)
		}
		if f := a.Float64(); BoundOf(f).Less(a) || !BoundOf(math.Nextafter(f, 0)).Less(a) {
			t.Fatalf("%x is not rounded up to %x", x, f)
		}
	}
}

func TestBoundSpecialValues(t *testing.T) {
	none, inf, unit := Bound{}, Infinite(), Pow2(0)
	least, greatest := Pow2(-maxExp), Pow2(maxExp-1)
	for i, c := range [][2]Bound{
		{BoundOf(math.NaN()), inf}, {BoundOf(math.Inf(-1)), inf}, {BoundOf(math.Copysign(0, -1)), none},
		{BoundOf(5e-324), Pow2(-1074)}, {Above(inf.Big()), inf}, {Below(none.Big()), none},
		{none.Mul(inf), none}, {unit.Div(none), inf}, {none.Div(none), inf}, {inf.Div(inf), inf}, {unit.Div(inf), none},
		{none.DivDown(none), none}, {inf.DivDown(inf), none}, {inf.SubDown(inf), none}, {inf.SubDown(unit), inf},
		{inf.Add(inf), inf}, {none.Add(least), least}, {least.Max(none), least}, {greatest.Min(inf), greatest},
		{least.Mul(least), least}, {least.MulDown(least), none}, {greatest.Add(greatest), inf},
		{greatest.MulDown(greatest), greatest}, {Pow2(math.MaxInt), inf}, {Pow2(math.MinInt), least},
		{Pow2(-6).Sqrt(), Pow2(-3)}, {inf.Sqrt(), inf}, {none.Scale(5), none},
	} {
		if c[0] != c[1] {
			t.Errorf("case %d: got %v, want %v", i, c[0], c[1])
		}
	}
	if 2*none.Exp() > -1<<29 || 2*inf.Exp() < 1<<29 || math.Abs(Pow2(-10_000).Log10()+3010.29995664) > 1e-6 {
		t.Error("Exp or Log10 is off")
	}
}

func TestBoundArithmeticDoesNotAllocate(t *testing.T) {
	a, b := BoundOf(0.3), Pow2(-5000)
	if n := testing.AllocsPerRun(10, func() { a = a.Mul(b).Add(a).Div(b).Sqrt().SubDown(b) }); n != 0 {
		t.Errorf("%g allocations", n)
	}
}

func BenchmarkBoundMulAdd(b *testing.B) {
	sum, x := Bound{}, BoundOf(0.3)
	for b.Loop() {
		sum = sum.Add(x.Mul(x))
	}
}
