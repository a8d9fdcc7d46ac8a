package reports

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/truedigits/truedigits/reports/internal/figure"
	"github.com/truedigits/truedigits/verify"
)

// absent stands in a table for what is undefined or was not measured.
const absent = "–"

// shownDigits is how many significant digits of a value a table shows.
const shownDigits = 5

var undefined = verify.Number(math.NaN())

func formatNumber(x verify.Number, verb byte, precision int) string {
	if !x.Defined() {
		return absent
	}
	return strconv.FormatFloat(float64(x), verb, precision, 64)
}

// exact prints x so that it reads back unchanged.
func exact(x verify.Number) string { return formatNumber(x, 'g', -1) }

// computed prints a route's value as truth prints the reference's.
func computed(x verify.Number) string {
	if x == 0 {
		return "0"
	}
	return formatNumber(x, 'e', shownDigits-1)
}

// rough prints the size of an error: 0, 0.35, 20, 7.1e7, 2.2e-16.
func rough(x verify.Number) string {
	switch size := math.Abs(float64(x)); {
	case size >= 10 && size < 1000:
		return formatNumber(x, 'f', 0)
	case size == 0 || size >= 0.01 && size < 10:
		return formatNumber(x, 'g', 2)
	}
	return shortExponent(formatNumber(x, 'e', 1))
}

// digitsOf is the number of correct digits that a relative error leaves.
// It is infinite if the error is zero.
func digitsOf(relative verify.Number) verify.Number {
	if !relative.Defined() {
		return undefined
	}
	return verify.Number(max(0, -math.Log10(float64(relative))))
}

// digitsText rounds correct digits down, so that 2.96 never reads as 3.0.
func digitsText(digits verify.Number) string {
	if math.IsInf(float64(digits), 1) {
		return "all"
	}
	return formatNumber(tenthsBelow(digits), 'f', 1)
}

func tenthsBelow(x verify.Number) verify.Number { return verify.Number(math.Floor(float64(x)*10) / 10) }

func correctDigits(digits verify.Number) string {
	if digits == 1 {
		return "1 correct digit"
	}
	return exact(digits) + " correct digits"
}

func threeDigits(x verify.Number) string { return shortExponent(formatNumber(x, 'g', 3)) }

var shortExponent = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-").Replace

// digitsCell shows correct digits, marked if there are fewer than trusted.
func digitsCell(digits, trusted verify.Number) cell {
	c := cell{text: digitsText(digits)}
	if digits < trusted {
		c.tone = bad
	}
	return c
}

// decimal is mantissa·10^exponent, with 1 ≤ |mantissa| ≤ 10 unless it is zero.
// It holds the leading digits of a number of any size.
type decimal struct {
	mantissa float64
	exponent int
}

// parseDecimal reads [sign]digits[.digits][e[sign]digits] in linear time.
func parseDecimal(text string) (d decimal, ok bool) {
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
	d.mantissa = mantissa
	return d, err == nil
}

// log10 is the logarithm of d's size.
func (d decimal) log10() float64 { return math.Log10(math.Abs(d.mantissa)) + float64(d.exponent) }

// text prints d to the given number of significant digits, like %e.
func (d decimal) text(digits int) string {
	mantissa, carry, _ := strings.Cut(strconv.FormatFloat(d.mantissa, 'e', digits-1, 64), "e")
	shift, _ := strconv.Atoi(carry)
	return fmt.Sprintf("%se%+03d", mantissa, d.exponent+shift)
}

// upperSum returns a number of two digits that exceeds |a| + |b|.
func upperSum(a, b decimal) decimal {
	if a.log10() < b.log10() {
		a, b = b, a
	}
	sum := math.Abs(a.mantissa)
	if b.mantissa != 0 {
		sum += math.Abs(b.mantissa) * math.Pow10(b.exponent-a.exponent)
	}
	if sum >= 10 {
		sum, a.exponent = sum/10, a.exponent+1
	}
	return decimal{math.Ceil(sum*10*(1+1e-12)) / 10, a.exponent}
}

// upperBound prints a bound, rounded up so that it still holds.
func upperBound(x verify.Number) string {
	d, ok := parseDecimal(exact(x))
	if !ok || d.mantissa == 0 {
		return exact(x)
	}
	return upperSum(d, decimal{}).text(2)
}

// enclosure is the leading digits of a verify.Enclosure.
type enclosure struct{ mid, rad decimal }

// leading reads e, unless it is absent.
func leading(e verify.Enclosure) (_ enclosure, ok bool) {
	mid, hasMid := parseDecimal(e.Mid)
	rad, hasRad := parseDecimal(e.Rad)
	return enclosure{mid, rad}, hasMid && hasRad
}

func (e enclosure) zero() bool { return e.mid.mantissa == 0 && e.rad.mantissa == 0 }

// aroundZero reports whether e may be zero without being proved so.
func (e enclosure) aroundZero() bool { return !e.zero() && e.rad.log10() >= e.mid.log10() }

// truth prints up to digits digits of e, and none that it does not justify.
func truth(ball verify.Enclosure, digits int) string {
	e, ok := leading(ball)
	switch {
	case !ok:
		return absent
	case e.zero():
		return "0"
	case e.aroundZero():
		return "0 ± " + upperSum(e.mid, e.rad).text(2)
	}
	justified := e.mid.log10() - e.rad.log10()
	if justified < 2 {
		return "≈" + e.mid.text(1)
	}
	return e.mid.text(int(min(float64(digits), justified-1)))
}

// plotted is e in a figure. One that may be zero is missing.
func plotted(ball verify.Enclosure) figure.Value {
	e, ok := leading(ball)
	if !ok || e.aroundZero() {
		return figure.Value{}
	}
	return figure.Pow10(e.mid.log10(), e.mid.mantissa < 0)
}

// measured is x in a figure. An infinite one is missing, as it is once saved.
func measured(x verify.Number) figure.Value {
	if !x.Defined() {
		return figure.Value{}
	}
	return figure.Of(x)
}

// power prints 10^exponent to two digits.
func power(exponent verify.Number) string {
	if math.Abs(float64(exponent)) < 300 {
		return rough(verify.Number(math.Pow(10, float64(exponent))))
	}
	whole, fraction := math.Modf(float64(exponent))
	return strings.Replace(decimal{math.Pow(10, fraction), int(whole)}.text(2), "e+", "e", 1)
}
