package number

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/truedigits/truedigits/verify"
)

// decimal is mantissa·10^exponent, with 1 ≤ |mantissa| ≤ 10 unless it is zero.
// It holds the leading digits of a number of any size.
type decimal struct {
	Mantissa float64
	exponent int
}

// ParseDecimal reads [sign]digits[.digits][e[sign]digits] in linear time.
func ParseDecimal(text string) (d decimal, ok bool) {
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		exponent, err := strconv.ParseInt(text[at+1:], 10, 31)
		if err != nil {
			return decimal{}, false
		}
		text, d.exponent = text[:at], int(exponent)
	}
	sign := ""
	if text != "" && (text[0] == '-' || text[0] == '+') {
		sign, text = text[:1], text[1:]
	}
	whole, fraction, _ := strings.Cut(text, ".")
	if whole == "" || strings.Trim(whole+fraction, "0123456789") != "" {
		return decimal{}, false
	}
	digits := strings.TrimLeft(whole+fraction, "0")
	if digits == "" {
		return decimal{}, true
	}
	d.exponent += len(digits) - len(fraction) - 1
	mantissa, err := strconv.ParseFloat(sign+digits[:1]+"."+digits[1:min(len(digits), 20)], 64)
	d.Mantissa = mantissa
	return d, err == nil
}

// Log10 is the logarithm of d's size.
func (d decimal) Log10() float64 { return math.Log10(math.Abs(d.Mantissa)) + float64(d.exponent) }

// text prints d to the given number of significant digits, like %e.
func (d decimal) text(digits int) string {
	mantissa, carry, _ := strings.Cut(strconv.FormatFloat(d.Mantissa, 'e', digits-1, 64), "e")
	shift, _ := strconv.Atoi(carry)
	return fmt.Sprintf("%se%+03d", mantissa, d.exponent+shift)
}

// upperSum returns a number of two digits that exceeds |a| + |b|.
func upperSum(a, b decimal) decimal {
	if a.Log10() < b.Log10() {
		a, b = b, a
	}
	sum := math.Abs(a.Mantissa)
	if b.Mantissa != 0 {
		sum += math.Abs(b.Mantissa) * math.Pow10(b.exponent-a.exponent)
	}
	if sum >= 10 {
		sum, a.exponent = sum/10, a.exponent+1
	}
	return decimal{math.Ceil(sum*10*(1+1e-12)) / 10, a.exponent}
}

// UpperBound prints a bound, rounded up so that it still holds.
func UpperBound(x verify.Number) string {
	d, ok := ParseDecimal(Exact(x))
	if !ok || d.Mantissa == 0 {
		return Exact(x)
	}
	return upperSum(d, decimal{}).text(2)
}
