// Package number prints numbers and enclosures, with no digit that is not justified.
package number

import (
	"math"
	"strconv"
	"strings"

	"github.com/truedigits/truedigits/verify"
)

// Absent stands in a table for what is undefined or was not measured.
const Absent = "–"

// ShownDigits is how many significant digits of a value a table shows.
const ShownDigits = 5

// Undefined stands for a number that was not measured.
var Undefined = verify.Number(math.NaN())

// Format is strconv.FormatFloat, with Absent for what is not finite.
func Format(x verify.Number, verb byte, precision int) string {
	if !x.Defined() {
		return Absent
	}
	return strconv.FormatFloat(float64(x), verb, precision, 64)
}

// Exact prints x so that it reads back unchanged.
func Exact(x verify.Number) string { return Format(x, 'g', -1) }

// Computed prints a route's value as truth prints the reference's.
func Computed(x verify.Number) string {
	if x == 0 {
		return "0"
	}
	return Format(x, 'e', ShownDigits-1)
}

// Rough prints the size of an error: 0, 0.35, 20, 7.1e7, 2.2e-16.
func Rough(x verify.Number) string {
	switch size := math.Abs(float64(x)); {
	case size >= 10 && size < 1000:
		return Format(x, 'f', 0)
	case size == 0 || size >= 0.01 && size < 10:
		return Format(x, 'g', 2)
	}
	return ShortExponent(Format(x, 'e', 1))
}

// DigitsOf is the number of correct digits that a relative error leaves.
// It is infinite if the error is zero.
func DigitsOf(relative verify.Number) verify.Number {
	if !relative.Defined() {
		return Undefined
	}
	return verify.Number(max(0, -math.Log10(float64(relative))))
}

// DigitsText rounds correct digits down, so that 2.96 never reads as 3.0.
func DigitsText(digits verify.Number) string {
	if math.IsInf(float64(digits), 1) {
		return "all"
	}
	return Format(TenthsBelow(digits), 'f', 1)
}

// TenthsBelow rounds x down to one decimal.
func TenthsBelow(x verify.Number) verify.Number { return verify.Number(math.Floor(float64(x)*10) / 10) }

// CorrectDigits is "1 correct digit" or "3 correct digits".
func CorrectDigits(digits verify.Number) string {
	if digits == 1 {
		return "1 correct digit"
	}
	return Exact(digits) + " correct digits"
}

// ThreeDigits prints x to three significant digits.
func ThreeDigits(x verify.Number) string { return ShortExponent(Format(x, 'g', 3)) }

// ShortExponent turns 1e+05 into 1e5.
var ShortExponent = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-").Replace

// Power prints 10^exponent to two digits.
func Power(exponent verify.Number) string {
	if math.Abs(float64(exponent)) < 300 {
		return Rough(verify.Number(math.Pow(10, float64(exponent))))
	}
	whole, fraction := math.Modf(float64(exponent))
	return strings.Replace(decimal{math.Pow(10, fraction), int(whole)}.text(2), "e+", "e", 1)
}
