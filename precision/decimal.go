package precision

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

// log2Of10 converts decimal digits to bits.
const log2Of10 = math.Ln10 / math.Ln2

// CorrectDigits returns −log₁₀ of a bound on a relative error, rounded down and
// clamped to [0, most]. So it is at least d only if the error is at most 10^−d.
func CorrectDigits(relError Bound, most float64) float64 {
	// Log10 adds an exact exponent to a logarithm in [−1, 0) and scales the sum, so it
	// errs by a few ulps of the larger of its result and 1. The margin is 64 of them.
	const margin = 0x1p-46
	digits := -relError.Log10()
	if !math.IsInf(digits, 0) {
		digits -= margin * max(digits, 1)
	}
	return min(max(digits, 0), most)
}

// Decimal returns decimal strings, such as "5.0000e-01" and "4e-05", whose
// interval mid ± rad contains x. The midpoint has at most digits significant
// digits, and goes no further than the radius's second digit. The radius has one
// or two digits, is rounded up and includes the error of printing; it is "0" if
// mid is exactly x, and "inf" if x is not finite. A ball that holds 0 has mid "0".
func (x Ball) Decimal(digits int) (mid, rad string) {
	if x.Sign() == 0 {
		return "0", x.MaxAbs().String()
	}
	digits = max(digits, 1)
	if !x.IsExact() {
		justified := decade(Below(x.mid)) - decade(x.rad) + 2
		digits = min(digits, max(justified, 1))
	}
	size := Ball{mid: x.Abs().mid}
	significand, last, residual := nearestDecimal(size, digits)
	mid = scientific(significand.String(), last)
	if x.mid.Sign() < 0 {
		mid = "-" + mid
	}
	return mid, x.rad.Add(residual).String()
}

// decade estimates ⌊log₁₀ a⌋; it may be one off next to a power of ten.
func decade(a Bound) int { return int(math.Floor(a.Log10())) }

// nearestDecimal rounds an exact positive x to n·10^last, where n has the given
// number of digits, and bounds the error.
func nearestDecimal(x Ball, digits int) (n *big.Int, last int, residual Bound) {
	prec := uint(float64(digits)*log2Of10) + x.mid.MinPrec() + 64
	limit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(digits)), nil)
	// Start a decade low, so that the first n that fits has all the digits.
	for last = int(math.Floor(Below(x.mid).Log10()-1e-6)) - digits + 1; ; last++ {
		units := timesPow10(x, -last, prec)
		n, _ = units.Add(FromFloat64(0.5), prec).center().Int(nil)
		if n.Cmp(limit) < 0 {
			miss := units.Sub(FromInt(n, 0), 64)
			return n, last, timesPow10(miss, last, 64).MaxAbs()
		}
	}
}

// timesPow10 returns x·10^e. It is exact if x is, and 5^|e| and the result fit
// in prec bits. The powers of 2 and 5 go separately to stay within range.
func timesPow10(x Ball, e int, prec uint) Ball {
	if e < 0 {
		return x.Div(FromInt64(5).PowInt(int64(-e), prec), prec).Scale(e)
	}
	return x.Mul(FromInt64(5).PowInt(int64(e), prec), prec).Scale(e)
}

// scientific writes significand·10^last as d.ddde±dd.
func scientific(significand string, last int) string {
	var text strings.Builder
	text.WriteString(significand[:1])
	if len(significand) > 1 {
		text.WriteString("." + significand[1:])
	}
	exp := last + len(significand) - 1
	if exp < 0 {
		text.WriteString("e-")
		exp = -exp
	} else {
		text.WriteString("e+")
	}
	if exp < 10 {
		text.WriteByte('0')
	}
	return text.String() + strconv.Itoa(exp)
}

// String returns a, rounded up to one or two significant digits, or "0" or "inf".
func (a Bound) String() string {
	switch {
	case a.IsZero():
		return "0"
	case a.IsInf():
		return "inf"
	}
	x := Ball{mid: a.Big()}
	for last := int(math.Floor(a.Log10()-1e-6)) - 1; ; last++ {
		units := math.Ceil(timesPow10(x, -last, 128).MaxAbs().Float64())
		if units > 100 {
			continue
		}
		n := int(units)
		for n%10 == 0 {
			n, last = n/10, last+1
		}
		return scientific(strconv.Itoa(n), last)
	}
}

// String returns x as "mid ± rad" with up to 30 digits, or as mid alone where
// that is exact.
func (x Ball) String() string {
	mid, rad := x.Decimal(30)
	if rad != "0" {
		return mid + " ± " + rad
	}
	if significand, exp, found := strings.Cut(mid, "e"); found {
		return strings.TrimSuffix(strings.TrimRight(significand, "0"), ".") + "e" + exp
	}
	return mid
}
