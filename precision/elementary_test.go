package precision

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
)

var elementary = map[string]func(Ball, uint) Ball{
	"exp": Exp, "expm1": Expm1, "log": Log, "log1p": Log1p, "tanh": Tanh, "acos": Acos,
}

// requireAccurate fails unless x has prec relative bits, less two.
func requireAccurate(t *testing.T, what string, x Ball, prec uint) {
	t.Helper()
	if Above(x.Mid()).Scale(2 - int(prec)).Less(x.Rad()) {
		t.Fatalf("%s at %d bits is too wide: %v", what, prec, x)
	}
}

// The table holds the arguments near −740, −1480 and −2979 where bigfloat's Exp
// is wrong, and is good to 2390 bits.
func TestAgainstMpmath(t *testing.T) {
	table, err := os.ReadFile("testdata/elementary.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(table)) {
		fields := strings.Fields(line)
		x, err := strconv.ParseFloat(fields[1], 64)
		if err != nil {
			t.Fatal(err)
		}
		want, err := ParseBall(fields[2], "0")
		if err != nil {
			t.Fatal(err)
		}
		what := fmt.Sprintf("%s(%g)", fields[0], x)
		want = want.Widen(want.MaxAbs().Scale(-2385))
		for _, prec := range []uint{2, 3, 12, 24, 53, 64, 128, 256, 849, 1024, 1516, 1517, 2300} {
			got := elementary[fields[0]](FromFloat64(x), prec)
			if !got.Overlaps(want) {
				t.Fatalf("%s at %d bits = %v, want %v", what, prec, got, want)
			}
			requireAccurate(t, what, got, prec)
		}
	}
}

func TestElementaryEnclosesEveryPointOfABall(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for name, f := range elementary {
		finite := 0
		for range 600 {
			x := randomBall(rng, 4)
			prec := 2 + rng.UintN(200)
			got := f(x, prec)
			if !got.IsFinite() {
				continue
			}
			finite++
			for _, point := range []*big.Float{x.Lower(2000), x.Mid(), x.Upper(2000)} {
				if want := f(NewBall(point, Bound{}), 700); want.IsFinite() && !got.Overlaps(want) {
					t.Fatalf("%s(%v) at %d bits = %v misses %v", name, x, prec, got, want)
				}
			}
		}
		if finite < 150 {
			t.Errorf("%s was finite only %d times", name, finite)
		}
	}
}

// Rounding to prec bits would hide a fixed-point error that broke its bound.
func TestFixedPointErrorsStayWithinTheirBounds(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	var s workspace
	for _, prec := range []uint{1, 53, 256, 1516, 2100, 8172, 8173} {
		w, wide := fixedWidth(prec), fixedWidth(prec+maxTableWidth)
		for range 5 {
			r := randomInt(rng, w)
			for name, kernel := range map[string]func(*big.Int, uint) *big.Int{"exp": s.expFixed, "atan": s.atanFixed} {
				arg := new(big.Int).Set(r)
				if name == "exp" {
					arg.Rsh(arg.Mul(arg, big.NewInt(11)), 4)
				}
				want := new(big.Int).Rsh(kernel(new(big.Int).Lsh(arg, wide-w), wide), wide-w)
				if miss := want.Sub(want, kernel(arg, w)); miss.CmpAbs(big.NewInt(32)) > 0 {
					t.Fatalf("%s at width %d is off by %v units", name, w, miss)
				}
			}
		}
	}
}

// Here the midpoint is exactly 1, so the radius is the fixed-point bound alone.
func TestExpOfArgumentsBelowOneUnit(t *testing.T) {
	for e := -200; e < -60; e++ {
		x := one.Scale(e)
		if got := Exp(x, 53); !got.Contains(one.Add(x, 300).Widen(Pow2(2 * e))) {
			t.Errorf("exp(2^%d) = %v", e, got)
		}
	}
}

func TestIdentitiesAtManyBits(t *testing.T) {
	for _, prec := range []uint{3400, 100_000} {
		if prec > 3400 && testing.Short() {
			continue
		}
		x := FromRat(big.NewRat(-5209, 7), prec+64)
		sixth := Acos(FromInt64(3).Sqrt(prec+8).Scale(-1), prec)
		for what, pair := range map[string][2]Ball{
			"log exp x":    {Log(Exp(x, prec), prec), x},
			"6 acos(√3/2)": {sixth.Mul(FromInt64(6), prec+8), Pi(prec)},
			"tanh log 3":   {Tanh(Log(FromInt64(3), prec+8), prec), FromRat(big.NewRat(4, 5), prec+8)},
		} {
			if !pair[0].Overlaps(pair[1]) {
				t.Errorf("%s at %d bits = %v, want %v", what, prec, pair[0], pair[1])
			}
			requireAccurate(t, what, pair[0], prec)
		}
	}
}

func TestElementaryArctangentOfATinyArgumentKeepsItsCube(t *testing.T) {
	tiny := FromFloat64(0x1p-20)
	if rough, fine := twiceAtan(tiny, 10), twiceAtan(tiny, 200); !rough.Contains(fine) {
		t.Errorf("%v is not in %v", fine, rough)
	}
}

func TestExactAndUndefinedValues(t *testing.T) {
	for name, x := range map[string]Ball{
		"exp 0 − 1": Exp(Ball{}, 64).Sub(one, 64), "expm1 0": Expm1(Ball{}, 64), "log 1": Log(one, 64),
		"log1p 0": Log1p(Ball{}, 64), "tanh 0": Tanh(Ball{}, 64), "acos 1": Acos(one, 64),
	} {
		if !x.IsZero() {
			t.Errorf("%s = %v, want exactly 0", name, x)
		}
	}
	outside := map[string]Ball{
		"log 0": Log(Ball{}, 64), "log −2": Log(minusTwo, 64), "log(1 ± 1)": Log(one.Widen(Pow2(0)), 64),
		"log1p −1": Log1p(one.Neg(), 64), "acos 2": Acos(two, 64), "acos(1 + 2^−90)": Acos(one.Add(one.Scale(-90), 99), 8),
		"exp 1e300": Exp(FromFloat64(1e300), 64), "exp 1.45e9": Exp(FromFloat64(1.45e9), 64),
	}
	for name, f := range elementary {
		outside[name+" of NaN"] = f(FromFloat64(math.NaN()), 64)
	}
	for name, x := range outside {
		if x.IsFinite() {
			t.Errorf("%s = %v, want an infinite radius", name, x)
		}
	}
}

func TestArgumentsAtTheEndsOfTheRange(t *testing.T) {
	for name, f := range elementary {
		for _, e := range []int{-maxExp, 1 - maxExp, 4 - maxExp, maxExp - 2, maxExp - 1} {
			for _, x := range []Ball{one.Scale(e), one.Neg().Scale(e), FromInt64(3).Widen(Pow2(1)).Scale(e)} {
				coarse, fine := f(x, 10), f(x, 200)
				if !coarse.Overlaps(fine) {
					t.Errorf("%s(%v) = %v and %v", name, x, coarse, fine)
				}
			}
		}
	}
}

// bigfloat's Exp gives exactly 0 for −1e10 and runs for seconds on −1e3000.
func TestExpFloor(t *testing.T) {
	for _, x := range []Ball{FromFloat64(-1e10), FromFloat64(-1e300), one.Neg().Scale(10_000), FromFloat64(-1e300).Widen(BoundOf(1e280))} {
		got := Exp(x, 256)
		if exp := got.MaxAbs().Exp(); !got.Contains(Ball{}) || exp > -expFloorBits || exp < -2*expFloorBits {
			t.Errorf("exp(%v) = %v", x, got)
		}
		if got := Tanh(x, 256); !got.Contains(one.Neg()) || Pow2(-250).Less(got.Rad()) {
			t.Errorf("tanh(%v) = %v", x, got)
		}
	}
}

// bigfloat's Log is 2³⁰ ulps off at 1 ± 2⁻¹⁰⁰.
func TestLogNearOne(t *testing.T) {
	for _, u := range []Ball{one.Scale(-100), one.Neg().Scale(-100), one.Scale(-250)} {
		series := Ball{}.Widen(Pow2(-500))
		for k := int64(1); k <= 4; k++ {
			series = series.Sub(u.Neg().PowInt(k, 999).Div(FromInt64(k), 999), 999)
		}
		got := Log(one.Add(u, 256), 256)
		if !got.Overlaps(series) {
			t.Errorf("log(1 + %v) = %v, want %v", u, got, series)
		}
		requireAccurate(t, "log near 1", got, 256)
	}
}

func TestLogDoesNotTrustItsGuess(t *testing.T) {
	f := FromFloat64(1.25)
	want := Log(f, 300)
	for _, guess := range []float64{0.2231435513, 0.22, 0, 0.6, -3, 1e30} {
		if got := proveLog(f, big.NewFloat(guess), 200); !got.Contains(want) {
			t.Errorf("from %g: %v misses %v", guess, got, want)
		}
	}
}

// bigfloat's Pow panics on a negative base.
func TestPowerOfNegativeBase(t *testing.T) {
	if got := FromInt64(-3).PowInt(5, 8); !FromInt64(-243).Contains(got) {
		t.Errorf("(−3)⁵ = %v", got)
	}
}

func TestAcosAtTheEnds(t *testing.T) {
	top, bottom := Acos(one.Widen(Pow2(-200)), 256), Acos(one.Neg().Widen(Pow2(-200)), 256)
	if !top.Contains(Ball{}) || !top.Contains(one.Scale(-100)) || Pow2(-98).Less(top.Rad()) {
		t.Errorf("acos(1 ± 2⁻²⁰⁰) = %v", top)
	}
	if !bottom.Overlaps(Pi(300)) || Pow2(-98).Less(bottom.Rad()) {
		t.Errorf("acos(−1 ± 2⁻²⁰⁰) = %v", bottom)
	}
	if all := Acos(Ball{}.Widen(Pow2(4)), 64); !all.Contains(Pi(200)) || !all.Contains(Ball{}) || Pow2(1).Less(all.Rad()) {
		t.Errorf("acos(0 ± 16) = %v", all)
	}
}

// Under -race this covers the tables, the constants and bigfloat's unlocked π.
func TestConcurrentCallsAgree(t *testing.T) {
	var results [4]string
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() {
			for _, prec := range []uint{333, 1100, 1700, 1900, 5000} {
				for _, f := range []func(Ball, uint) Ball{Exp, Log, Tanh, Acos} {
					mid, rad := f(FromFloat64(0.3), prec).Decimal(2000)
					results[i] += mid + rad
				}
			}
		})
	}
	group.Wait()
	for _, result := range results {
		if result != results[0] {
			t.Fatal("goroutines got different results")
		}
	}
}

func BenchmarkElementary(b *testing.B) {
	for _, name := range []string{"exp", "expm1", "tanh", "acos", "log"} {
		for _, prec := range []uint{128, 256, 1024, 3400, 100_000} {
			x := FromRat(big.NewRat(5, 7), prec)
			b.Run(fmt.Sprintf("%s/%d", name, prec), func(b *testing.B) {
				b.ReportAllocs()
				elementary[name](x, prec)
				for b.Loop() {
					elementary[name](x, prec)
				}
			})
		}
	}
}
