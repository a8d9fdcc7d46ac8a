package certify

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
)

// Array is true numbers, row by row, and what the user had for them.
type Array struct {
	Truths []precision.Ball
	// Result is nil, or has a number for each truth. Some may be nil.
	Result []*big.Rat
}

// Floats returns numbers as a Result, with nil for those that are not finite.
func Floats(numbers ...float64) []*big.Rat {
	result := make([]*big.Rat, len(numbers))
	for k, x := range numbers {
		result[k] = new(big.Rat).SetFloat64(x)
	}
	return result
}

// spareDigits is how many digits beyond those that were asked for a midpoint may
// have. The reports print as many, so that they show the same enclosures.
const spareDigits = 10

// enclosures claims an array, and the digits of its result.
func (f *File) enclosures(name string, a Array, digits int) {
	const nanosecondsEach = 5000
	lines := make([]string, len(a.Truths))
	printed := make([]precision.Ball, len(a.Result))
	parallel.Each(len(lines), nanosecondsEach, func(k int) {
		mid, rad := a.Truths[k].Decimal(digits + spareDigits)
		lines[k] = mid + " " + rad
		if a.Result != nil {
			printed[k], _ = precision.ParseBall(mid, rad) // which reads all that Decimal prints
		}
	})
	var largest precision.Bound
	for _, x := range printed {
		largest = largest.Max(x.MinAbs())
	}
	parallel.Each(len(printed), nanosecondsEach, func(k int) {
		value, scale := a.Result[k], printed[k].MinAbs()
		if value == nil {
			return
		}
		if scale.IsZero() {
			scale = largest
		}
		miss := printed[k].Sub(precision.FromRat(value, uint(value.Num().BitLen()+4*digits+64)), 64).MaxAbs()
		if !miss.IsZero() {
			miss = miss.Div(scale)
		}
		lines[k] += " " + exactNumber(value) + " " + digitsOf(miss, digits)
	})
	f.claim(name, lines...)
}

// digitsOf spells the digits of a relative error, rounded down to a tenth.
func digitsOf(err precision.Bound, most int) string {
	const (
		logarithmError = 1e-6
		mostInFormat   = 9999
	)
	digits := min(max(-err.Log10()-logarithmError, 0), float64(min(most, mostInFormat)))
	return fmt.Sprintf("%.1f", math.Floor(10*digits)/10)
}

// exactNumber spells a float64 with all its digits, and any other number as a fraction.
func exactNumber(number *big.Rat) string {
	x, isFloat := number.Float64()
	if !isFloat || x == 0 {
		return number.RatString()
	}
	// With an odd m, m·2^−e has e decimals.
	f := big.NewFloat(x)
	decimals := max(int(f.MinPrec())-f.MantExp(nil), 0)
	significand, exp, _ := strings.Cut(fmt.Sprintf("%.*e", decimals+max(f.MantExp(nil), 0), x), "e")
	return strings.TrimSuffix(strings.TrimRight(significand, "0"), ".") + "e" + exp
}

// widened returns a with r added to each radius.
func (a Array) widened(r precision.Bound) Array {
	a.Truths = slices.Clone(a.Truths)
	for k, x := range a.Truths {
		a.Truths[k] = x.Widen(r)
	}
	return a
}

// extremes returns the largest number of some arrays and their least radius that
// is not zero, and counts the numbers that are exact.
func extremes(arrays ...Array) (largest, finest precision.Bound, exacts int) {
	finest = precision.Infinite()
	for _, a := range arrays {
		for _, x := range a.Truths {
			largest = largest.Max(x.MaxAbs())
			if x.IsExact() {
				exacts++
			} else {
				finest = finest.Min(x.Rad())
			}
		}
	}
	return largest, finest, exacts
}
