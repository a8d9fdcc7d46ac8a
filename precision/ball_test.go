package precision

import (
	"math"
	"math/big"
	"math/rand/v2"
	"runtime"
	"testing"
)

func randomInt(rng *rand.Rand, bits uint) *big.Int {
	n := new(big.Int)
	for range bits/64 + 1 {
		n.Lsh(n, 64).Or(n, new(big.Int).SetUint64(rng.Uint64()))
	}
	return n.Rsh(n, 64-bits%64)
}

// randomBall mixes zeros, short and long midpoints, and exact, thin and wide
// radii, with exponents within ±spread.
func randomBall(rng *rand.Rand, spread int) Ball {
	bits := 1 + rng.UintN([]uint{4, 60, 200}[rng.IntN(3)])
	exp := rng.IntN(2*spread+1) - spread
	x := FromInt(randomInt(rng, bits), exp-int(bits))
	if rng.IntN(2) == 0 {
		x = x.Neg()
	}
	if rng.IntN(3) == 0 {
		return x
	}
	return x.Widen(BoundOf(rng.Float64()).Scale(exp + 1 - rng.IntN([]int{4, 16, 200}[rng.IntN(3)])))
}

func rat(x *big.Float) *big.Rat {
	r, _ := x.Rat(nil)
	return r
}

// points returns the lower end, the midpoint and the upper end, exactly.
func points(x Ball) [3]*big.Rat {
	mid, rad := rat(x.Mid()), rat(x.Rad().Big())
	return [3]*big.Rat{new(big.Rat).Sub(mid, rad), mid, new(big.Rat).Add(mid, rad)}
}

func holds(x Ball, value *big.Rat) bool {
	if !x.IsFinite() {
		return true
	}
	p := points(x)
	return p[0].Cmp(value) <= 0 && value.Cmp(p[2]) <= 0
}

// eachPair calls check on random balls, some far apart in size.
func eachPair(n int, check func(x, y Ball, prec uint)) {
	rng := rand.New(rand.NewPCG(5, 6))
	for i := range n {
		spread := []int{1, 30, 600}[i%3]
		check(randomBall(rng, spread), randomBall(rng, spread), 2+rng.UintN([]uint{8, 300}[i%2]))
	}
}

func TestArithmeticAgainstRationals(t *testing.T) {
	for name, op := range map[string]struct {
		ball  func(x, y Ball, prec uint) Ball
		exact func(z, x, y *big.Rat) *big.Rat
	}{
		"+": {Ball.Add, (*big.Rat).Add}, "−": {Ball.Sub, (*big.Rat).Sub},
		"·": {Ball.Mul, (*big.Rat).Mul}, "/": {Ball.Div, (*big.Rat).Quo},
	} {
		eachPair(1200, func(x, y Ball, prec uint) {
			got := op.ball(x, y, prec)
			if defined := name != "/" || !holds(y, new(big.Rat)); got.IsFinite() != defined {
				t.Fatalf("(%v) %s (%v) = %v", x, name, y, got)
			} else if !defined {
				return
			}
			for _, a := range points(x) {
				for _, b := range points(y) {
					if !holds(got, op.exact(new(big.Rat), a, b)) {
						t.Fatalf("(%v) %s (%v) at %d bits = %v misses a point", x, name, y, prec, got)
					}
				}
			}
			if x.IsExact() && y.IsExact() {
				want := newFloat(prec).SetRat(op.exact(new(big.Rat), rat(x.Mid()), rat(y.Mid())))
				if got.Mid().Cmp(want) != 0 || got.IsExact() != (want.Acc() == big.Exact) {
					t.Fatalf("(%v) %s (%v) at %d bits = %v, want %v", x, name, y, prec, got, want)
				}
				requireAccurate(t, name, got, prec+2)
			}
		})
	}
}

func TestUnaryOperationsAgainstRationals(t *testing.T) {
	eachPair(1200, func(x, y Ball, prec uint) {
		root := x.Sqrt(prec)
		if root.IsFinite() != (points(x)[2].Sign() >= 0) {
			t.Fatalf("√(%v) = %v", x, root)
		}
		for i, a := range points(x) {
			square := new(big.Rat).Mul(a, a)
			for name, ok := range map[string]bool{
				"Square":  holds(x.Square(prec), square),
				"PowInt":  holds(x.PowInt(3, prec), new(big.Rat).Mul(square, a)),
				"Round":   holds(x.Round(prec), a) && x.Round(prec).Mid().MinPrec() <= prec,
				"Abs":     holds(x.Abs(), new(big.Rat).Abs(a)),
				"Scale":   holds(x.Scale(-3), new(big.Rat).Mul(a, big.NewRat(1, 8))),
				"Union":   holds(x.Union(y, prec), a) && holds(x.Union(y, prec), points(y)[i]),
				"FromRat": holds(FromRat(square, prec), square),
				"MaxAbs":  rat(x.MaxAbs().Big()).Cmp(new(big.Rat).Abs(a)) >= 0,
				"MinAbs":  rat(x.MinAbs().Big()).Cmp(new(big.Rat).Abs(a)) <= 0,
				"Sqrt":    a.Sign() < 0 || holdsRoot(root, a),
			} {
				if !ok {
					t.Fatalf("%s fails on %v at %d bits", name, x, prec)
				}
			}
		}
		if exact := (Ball{mid: x.Abs().mid}); !exact.Contains(exact.Square(500).Sqrt(max(prec, exact.Mid().MinPrec()))) {
			t.Fatalf("the root of the square of %v is not exact", exact)
		} else {
			requireAccurate(t, "Sqrt", exact.Sqrt(prec), prec)
		}
	})
}

func holdsRoot(root Ball, square *big.Rat) bool {
	p := points(root)
	return (p[0].Sign() <= 0 || p[0].Mul(p[0], p[0]).Cmp(square) <= 0) && p[2].Mul(p[2], p[2]).Cmp(square) >= 0
}

func TestPredicatesAndEndsAreExact(t *testing.T) {
	eachPair(3000, func(x, y Ball, prec uint) {
		p, q := points(x), points(y)
		sign := (p[0].Sign() + p[2].Sign()) / 2
		for name, ok := range map[string]bool{
			"Contains": x.Contains(y) == (p[0].Cmp(q[0]) <= 0 && q[2].Cmp(p[2]) <= 0) && x.Contains(x),
			"Overlaps": x.Overlaps(y) == (p[0].Cmp(q[2]) <= 0 && q[0].Cmp(p[2]) <= 0),
			"Sign":     x.Sign() == sign && x.MinAbs().IsZero() == (sign == 0),
			"Lower":    x.Lower(prec).Cmp(newFloat(prec).SetMode(big.ToNegativeInf).SetRat(p[0])) == 0,
			"Upper":    x.Upper(prec).Cmp(newFloat(prec).SetMode(big.ToPositiveInf).SetRat(p[2])) == 0,
		} {
			if !ok {
				t.Fatalf("%s fails on %v and %v at %d bits", name, x, y, prec)
			}
		}
	})
	sliver := one.Add(one.Scale(-300), 400).Widen(Pow2(0))
	if sliver.Sign() != 1 || sliver.MinAbs() != Pow2(-300) || sliver.Overlaps(Ball{}) {
		t.Errorf("%v is not seen to be positive", sliver)
	}
}

func TestExponentGapCostsNoMemory(t *testing.T) {
	tiny := one.Scale(-1_993_156_857)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	sum, fuzzy := one.Add(tiny, 64), one.Widen(tiny.MaxAbs())
	_, decided := fuzzy.RoundsTo()
	mid, _ := fuzzy.Decimal(5)
	if sum.IsExact() || !sum.Contains(fuzzy) || fuzzy.Lower(64).Cmp(one.Mid()) >= 0 || !decided ||
		!tiny.Union(one, 64).Contains(tiny) || one.Overlaps(tiny) || mid != "1.0000e+00" {
		t.Errorf("1 + %v = %v", tiny, sum)
	}
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > 1<<20 {
		t.Errorf("allocated %d bytes", used)
	}
}

func TestOverflowAndUnderflow(t *testing.T) {
	huge, tiny := one.Scale(maxExp-1), one.Scale(1-maxExp)
	for name, x := range map[string]Ball{
		"product": huge.Mul(huge, 64), "sum": huge.Add(huge, 64), "quotient": huge.Div(tiny, 64),
		"scale": one.Scale(math.MaxInt), "power": two.PowInt(math.MaxInt64, 64), "0/0": Ball{}.Div(Ball{}, 64),
		"Inf": FromFloat64(math.Inf(-1)), "0·undefined": Ball{}.Mul(undefined, 64), "root": undefined.Sqrt(64),
		"square": undefined.Square(64), "union": undefined.Union(one, 64), "difference": undefined.Sub(undefined, 64),
		"undefined/1": undefined.Div(one, 64),
	} {
		if x.IsFinite() || x.Sign() != 0 || !x.Contains(huge) || huge.Contains(x) {
			t.Errorf("%s = %v, want an infinite radius", name, x)
		}
	}
	for name, x := range map[string]Ball{
		"product": tiny.Mul(tiny, 64), "quotient": tiny.Div(huge, 64), "scale": one.Scale(math.MinInt),
		"power": one.Scale(-1).PowInt(math.MaxInt64, 64),
	} {
		if x.IsZero() || !x.Contains(Ball{}) || Pow2(4-maxExp).Less(x.Rad()) {
			t.Errorf("%s = %v, want 0 ± the least radius", name, x)
		}
	}
}

func TestRoundsTo(t *testing.T) {
	tie := one.Add(one.Scale(-53), 64)
	for _, c := range []struct {
		x       Ball
		want    float64
		decided bool
	}{
		{FromRat(big.NewRat(1, 3), 100), 1.0 / 3, true},
		{tie, 1, true},
		{tie.Widen(Pow2(-900)), 1, false},
		{FromFloat64(5e-324).Widen(Pow2(-1080)), 5e-324, true},
		{Ball{}.Widen(Pow2(-2000)), 0, true},
		{one.Scale(2000), math.Inf(1), true},
		{undefined, 0, false},
	} {
		if got, decided := c.x.RoundsTo(); got != c.want || decided != c.decided {
			t.Errorf("%v rounds to %g, %t; want %g, %t", c.x, got, decided, c.want, c.decided)
		}
	}
}

func TestNewBallCopiesItsMidpoint(t *testing.T) {
	mid := big.NewFloat(1)
	x := NewBall(mid, Bound{})
	mid.SetInt64(2)
	if x.Float64() != 1 {
		t.Errorf("the ball changed to %v", x)
	}
}

func BenchmarkBall256(b *testing.B) {
	x, y := Pi(256), FromRat(big.NewRat(5, 7), 256)
	for name, op := range map[string]func(x, y Ball, prec uint) Ball{
		"Add": Ball.Add, "Mul": Ball.Mul, "Div": Ball.Div,
		"Sqrt": func(x, _ Ball, prec uint) Ball { return x.Sqrt(prec) },
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				op(x, y, 256)
			}
		})
	}
}
