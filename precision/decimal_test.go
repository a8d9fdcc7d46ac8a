package precision

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestDecimalEnclosesTheBall(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	for i := range 3000 {
		x, digits := randomBall(rng, []int{5, 1200}[i%2]), 1+rng.IntN(70)
		midText, radText := x.Decimal(digits)
		mid, _ := new(big.Rat).SetString(midText)
		rad, _ := new(big.Rat).SetString(radText)
		p := points(x)
		if new(big.Rat).Sub(mid, rad).Cmp(p[0]) > 0 || new(big.Rat).Add(mid, rad).Cmp(p[2]) < 0 {
			t.Fatalf("%s ± %s misses [%v, %v]", midText, radText, p[0], p[2])
		}
		significand, _, _ := strings.Cut(strings.TrimPrefix(midText, "-"), "e")
		allowed := x.Rad().Scale(1).Add(x.MaxAbs().Mul(BoundOf(0.6 * math.Pow10(1-digits))))
		if len(significand) > digits+1 || x.Sign() != 0 && rad.Cmp(rat(allowed.Big())) > 0 {
			t.Fatalf("%s ± %s is too long or too wide for %d digits", midText, radText, digits)
		}
		if back, err := ParseBall(midText, radText); err != nil || !back.Contains(x) {
			t.Fatalf("%s ± %s reads back as %v, %v", midText, radText, back, err)
		}
	}
}

func TestDecimalForms(t *testing.T) {
	for _, c := range []struct {
		x      Ball
		digits int
		want   string
	}{
		{Ball{}, 30, "0 0"},
		{undefined, 30, "0 inf"},
		{FromFloat64(-0.5), 4, "-5.000e-01 0"},
		{FromFloat64(1e22), 1, "1e+22 0"},
		{one.Scale(-20), 14, "9.5367431640625e-07 0"},
		{FromFloat64(0.1), 5, "1.0000e-01 5.6e-18"},
		{FromFloat64(9.9996), 4, "1.000e+01 4.1e-04"},
		{Pi(200).Widen(BoundOf(3e-6)), 30, "3.1415927e+00 3.1e-06"},
		{FromFloat64(1e-9).Widen(BoundOf(0.25)), 30, "0 2.6e-01"},
		{FromInt64(1000).Widen(BoundOf(100)), 0, "1e+03 1e+02"},
		{one.Scale(-1_000_000_000), 6, "2.16780e-301029996 2.1e-301030002"},
	} {
		if mid, rad := c.x.Decimal(c.digits); mid+" "+rad != c.want {
			t.Errorf("got %s %s, want %s", mid, rad, c.want)
		}
	}
	if got := FromInt64(100).String() + " " + FromFloat64(0.375).String(); got != "1e+02 3.75e-01" {
		t.Errorf("exact balls print as %s", got)
	}
}

func TestExactValuesSurvivePrinting(t *testing.T) {
	for _, f := range []float64{5e-324, 0.1, -3, 1e300, math.MaxFloat64} {
		mid, rad := FromFloat64(f).Decimal(800)
		if back, err := ParseBall(mid, rad); err != nil || !FromFloat64(f).Contains(back) {
			t.Errorf("%g with radius %s reads back as %v, %v", f, rad, back, err)
		}
	}
}

func TestPrintingAtTheEndsOfTheRange(t *testing.T) {
	for _, e := range []int{-maxExp, 9 - maxExp, -332_193, maxExp - 9, maxExp - 1} {
		for _, x := range []Ball{one.Scale(e), {rad: Pow2(e)}, FromFloat64(2 - 0x1p-52).Scale(e)} {
			mid, rad := x.Decimal(30)
			if back, err := ParseBall(mid, rad); err != nil || !back.Contains(x) {
				t.Errorf("%s ± %s reads back as %v, %v", mid, rad, back, err)
			}
		}
	}
}

func TestParseExact(t *testing.T) {
	for text, want := range map[string]string{
		"0.1": "1/10", " -1.25E-3 ": "-1/800", "+.5": "1/2", "5.": "5/1", "010": "10/1", "010/08": "5/4", "-0": "0/1",
		"12e+2": "1200/1", "0x1.8p-2": "3/8", "-0X1E": "-30/1", "1/-3": "-1/3", "0.5 / 1e1": "1/20",
	} {
		if got, err := ParseExact(text); err != nil || got.String() != want {
			t.Errorf("%q = %v, %v; want %s", text, got, err, want)
		}
	}
	for want, texts := range map[string][]string{
		"not a finite number": {"", ".", "-", "nan", "inf", "1e", "e5", "1..2", "1_0", "--1", "-+1", "1 2", "1,5", "0x", "0b1", "1/2/3", "1e1.5", "1x1", "١"},
		"exponent beyond":     {"1e999999999", "1e-100001", "1e99999999999999999999", "0x1p-9999999", "1/1e999999"},
		"divides by zero":     {"1/0", "0/0.0"},
	} {
		for _, text := range texts {
			if got, err := ParseExact(text); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q = %v, %v; want %q", text, got, err, want)
			}
		}
	}
}

func TestParseBallRefusesBadParts(t *testing.T) {
	for _, c := range [][3]string{{"x", "0", "midpoint"}, {"1", "-1", "negative"}, {"1", "", "radius"}, {"1e999999999", "0", "beyond"}} {
		if got, err := ParseBall(c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) || got.IsFinite() {
			t.Errorf("%q ± %q = %v, %v", c[0], c[1], got, err)
		}
	}
}

func FuzzParseExact(f *testing.F) {
	for _, seed := range []string{"1.5e-3", "-0x1.8p2", "1/3", "4.9e-324"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		exact, err := ParseExact(text)
		want, strconvErr := strconv.ParseFloat(text, 64)
		if err != nil || strconvErr != nil {
			return
		}
		if got, _ := exact.Float64(); got != want {
			t.Errorf("%q rounds to %g, want %g", text, got, want)
		}
	})
}

func TestCorrectDigits(t *testing.T) {
	for _, c := range [][2]float64{{0, 30}, {1e-40, 30}, {1, 0}, {7, 0}, {math.Inf(1), 0}, {math.NaN(), 0}} {
		if got := CorrectDigits(BoundOf(c[0]), 30); got != c[1] || math.Signbit(got) {
			t.Errorf("CorrectDigits(%g, 30) = %g, want %g", c[0], got, c[1])
		}
	}
}

// At and beside each power of ten, the digits must be true, and short by next to nothing.
func TestCorrectDigitsNeverExceedTheTruth(t *testing.T) {
	const prec = 200
	ten := FromInt64(10)
	for _, d := range []int64{1, 2, 3, 6, 8, 15, 16, 30, 307, 400, 1000, 123_456} {
		power := ten.PowInt(-d, prec)
		for _, err := range []Bound{power.MaxAbs(), power.MinAbs(), power.MaxAbs().Mul(BoundOf(1 + 0x1p-50))} {
			truth := Log(NewBall(err.Big(), Bound{}), prec).Div(Log(ten, prec), prec).Neg()
			short := truth.Sub(FromFloat64(CorrectDigits(err, math.Inf(1))), prec)
			if short.Sign() <= 0 || short.Float64() > 1e-13*float64(d) {
				t.Errorf("an error of %v gets digits that are short by %v", err, short)
			}
		}
	}
}

func BenchmarkDecimal(b *testing.B) {
	for name, x := range map[string]Ball{"near 1": Pi(128), "near 1e-100000": Pi(128).Scale(-332_193)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				x.Decimal(34)
			}
		})
	}
}
