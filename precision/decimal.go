package precision

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"sync/atomic"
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
	significand, last, residual := nearestDecimal(Ball{mid: x.Abs().mid}, digits)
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
	// Start a decade low, so that the first n that fits has all the digits.
	last = int(math.Floor(Below(x.mid).Log10()-logSlack)) - digits + 1
	limit := powerOfTen(digits)
	for ; ; last++ {
		n, residual = nearestMultiple(x, last, digits)
		if n.Cmp(limit) < 0 {
			return n, last, residual
		}
	}
}

// logSlack is far above the error of Log10.
const logSlack = 1e-6

// tabledPowers of ten cover the numbers that are printed most, and most often.
const tabledPowers = 400

var powersOfTen [tabledPowers]atomic.Pointer[big.Int]

// powerOfTen returns 10^e, which the caller must not change.
func powerOfTen(e int) *big.Int {
	compute := func() *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(e)), nil) }
	if e >= tabledPowers {
		return compute()
	}
	return cached(&powersOfTen[e], compute)
}

// nearestMultiple rounds an exact positive x to n·10^last, where n has about the given
// digits, and bounds the error. It works in integers if the power of ten is short, and
// otherwise in balls, whose cost does not grow with the exponent.
func nearestMultiple(x Ball, last, digits int) (n *big.Int, residual Bound) {
	if last > 0 || last <= -tabledPowers {
		prec := uint(float64(digits)*log2Of10) + x.mid.MinPrec() + 64
		units := timesPow10(x, -last, prec)
		n, _ = units.Add(FromFloat64(0.5), prec).center().Int(nil)
		miss := units.Sub(FromInt(n, 0), 64)
		return n, timesPow10(miss, last, 64).MaxAbs()
	}
	s := workspaces.Get().(*workspace)
	defer workspaces.Put(s)
	fraction := max(int(x.mid.MinPrec())-int(exponent(x.mid)), 1) // bits of x below the point
	power := powerOfTen(-last)
	units := s.product.Mul(s.load(x.mid, fraction), power)
	n = new(big.Int).Rsh(units, uint(fraction-1))
	n.Rsh(n.Add(n, powerOfTen(0)), 1)
	miss := s.remainder.Sub(units, s.spare.Lsh(n, uint(fraction)))
	return n, s.leadingBits(miss, up).Div(s.leadingBits(power, down)).Scale(-fraction)
}

// leadingBits returns |n| as a Bound.
func (s *workspace) leadingBits(n *big.Int, dir direction) Bound {
	dropped := max(n.BitLen()-53, 0)
	leading := s.digit.Rsh(s.digit.Abs(n), uint(dropped)).Uint64()
	if dir == up && n.TrailingZeroBits() < uint(dropped) {
		leading++
	}
	return BoundOf(float64(leading)).Scale(dropped)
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
	n, last := a.twoDigits()
	for n%10 == 0 {
		n /= 10
		last++
	}
	return scientific(strconv.Itoa(n), last)
}

// twoDigits returns the least n·10^last that is at least a, with n up to 100.
func (a Bound) twoDigits() (n, last int) {
	for last = int(math.Floor(a.Log10()-logSlack)) - 1; ; last++ {
		if units := a.ceilingIn(last); units <= 100 {
			return int(units), last
		}
	}
}

// ceilingIn returns a/10^last, which is below some thousands, rounded up to an integer.
func (a Bound) ceilingIn(last int) float64 {
	// In float64 the quotient is good to a few ulps, which mostly settles it.
	const floatDecades, doubt = 280, 1e-9
	if -floatDecades < last && last < floatDecades {
		units := a.Float64() / math.Pow10(last)
		if math.Abs(units-math.Round(units)) > doubt {
			return math.Ceil(units)
		}
	}
	return math.Ceil(timesPow10(Ball{mid: a.Big()}, -last, 128).MaxAbs().Float64())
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
