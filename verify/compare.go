package verify

// Comparing one number with the truth, and judging the outcome.

import (
	"math"

	"github.com/truedigits/truedigits/precision"
)

// undefined is the Number that JSON shows as null.
var undefined = Number(math.NaN())

// errorBits is the precision in which errors are worked out.
const errorBits = 64

// enclosureOf prints x with enough digits to keep the accuracy of a reference
// of the given digits, and to keep apart the values that the reference does.
func enclosureOf(x precision.Ball, digits int) Enclosure {
	mid, rad := x.Decimal(digits + 10)
	return Enclosure{mid, rad}
}

func enclosuresOf(balls []precision.Ball, digits int) []Enclosure {
	list := make([]Enclosure, len(balls))
	for k, x := range balls {
		list[k] = enclosureOf(x, digits)
	}
	return list
}

// errorOver encloses |value − truth| / |scale|. Its radius is infinite if value
// is not finite or scale may be zero, except that no error at all is 0.
func errorOver(value float64, truth, scale precision.Ball) precision.Ball {
	difference := precision.FromFloat64(value).Sub(truth, errorBits)
	if difference.IsZero() {
		return difference
	}
	return difference.Div(scale, errorBits).Abs()
}

// numberOf is the midpoint of x; undefined if x is not finite or is too large.
func numberOf(x precision.Ball) Number {
	if !x.IsFinite() {
		return undefined
	}
	return Number(x.Float64())
}

// digitsOf returns the correct digits that an enclosed relative error proves,
// up to most.
func digitsOf(relError precision.Ball, most int) Number {
	return Number(min(max(-relError.MaxAbs().Log10(), 0), float64(most)))
}

// judge compares an error that lies in [low, high] with a limit that lies in a ball.
func judge(low, high precision.Bound, limit precision.Ball) Verdict {
	switch {
	case !high.IsInf() && limit.IsFinite() && !limit.MinAbs().Less(high):
		return Pass
	case limit.MaxAbs().Less(low):
		return Fail
	}
	return Undecided
}

// tenToMinus encloses 10^−digits, the relative error that leaves so many digits.
func tenToMinus(digits float64) precision.Ball {
	const bits = 128
	logTen := precision.Log(precision.FromInt64(10), bits)
	return precision.Exp(logTen.Mul(precision.FromFloat64(-digits), bits), bits)
}

// record folds one check into a gate that starts with no verdict. The first
// failure wins, and then the first check that is undecided.
func (g *Gate) record(v Verdict, detail func() string) {
	rank := map[Verdict]int{Pass: 1, Undecided: 2, Fail: 3}
	if rank[v] > rank[g.Verdict] {
		g.Verdict, g.Detail = v, detail()
	}
}
