package audit

// Errors as proved ranges, and the one rule for a truth that may be zero.

import (
	"math"

	"github.com/truedigits/truedigits/precision"
)

// ErrorBits is the precision in which errors are worked out.
const ErrorBits = 64

// Decision is the proved answer to a question. Its zero value claims nothing.
type Decision int

// The decisions.
const (
	Unknown Decision = iota
	Yes
	No
)

// And is No if either is, and else Unknown if either is.
func (d Decision) And(e Decision) Decision {
	switch {
	case d == No || e == No:
		return No
	case d == Yes && e == Yes:
		return Yes
	}
	return Unknown
}

// Range is a size that is proved to lie in [Low, High]. The zero value is exactly 0.
type Range struct{ Low, High precision.Bound }

// RangeOf returns the range of |x|.
func RangeOf(x precision.Ball) Range { return Range{x.MinAbs(), x.MaxAbs()} }

// Anything is the range of a size of which nothing is known.
func Anything() Range { return Range{High: precision.Infinite()} }

// Unbounded is the error of a value that is not finite.
func Unbounded() Range { return Range{precision.Infinite(), precision.Infinite()} }

// Over returns r/s. No error at all stays 0, whatever s is.
func (r Range) Over(s Range) Range {
	switch {
	case r.High.IsZero():
		return Range{}
	case s.High.IsZero() && !r.Low.IsZero():
		return Unbounded()
	}
	return Range{r.Low.DivDown(s.High), r.High.Div(s.Low)}
}

// Max is the range of the larger of two sizes.
func (r Range) Max(s Range) Range { return Range{r.Low.Max(s.Low), r.High.Max(s.High)} }

// Either is the range of a size that is r or s, and nobody knows which.
func (r Range) Either(s Range) Range { return Range{r.Low.Min(s.Low), r.High.Max(s.High)} }

// AtMost decides whether the size is at most a limit.
func (r Range) AtMost(limit Range) Decision {
	switch {
	case !r.High.IsInf() && !limit.Low.Less(r.High):
		return Yes
	case limit.High.Less(r.Low):
		return No
	}
	return Unknown
}

// Digits returns the correct digits that a relative error in r proves, up to most.
func (r Range) Digits(most int) float64 { return precision.CorrectDigits(r.High, float64(most)) }

// Estimate is the middle of the range, or NaN if it has no upper end.
func (r Range) Estimate() float64 {
	if r.High.IsInf() {
		return math.NaN()
	}
	return r.Low.Add(r.High).Scale(-1).Float64()
}

// Exactly is the range that holds only |x|.
func Exactly(x float64) Range { return Range{precision.BoundOf(x), precision.BoundOf(x)} }

// TenToMinus encloses 10^−digits, the relative error that leaves so many digits.
// It takes tens of microseconds, so call it outside a loop.
func TenToMinus(digits float64) Range {
	const bits = 128
	if digits == 0 {
		return Exactly(1)
	}
	logTen := precision.Log(precision.FromInt64(10), bits)
	return RangeOf(precision.Exp(logTen.Mul(precision.FromFloat64(-digits), bits), bits))
}

// RelativeError is the error of a value, relative to its truth. A truth that is zero
// has no digits of its own, so the error is then relative to scale, such as the
// largest value. A truth that is enclosed around zero may be of either kind, and the
// range covers both: it can prove a failure, but never a correct digit.
func RelativeError(value, truth precision.Ball, scale Range) Range {
	if !value.IsFinite() {
		return Unbounded()
	}
	if value.IsZero() && truth.Sign() != 0 {
		return Exactly(1)
	}
	return Relative(RangeOf(value.Sub(truth, ErrorBits)), RangeOf(truth), scale)
}

// Relative is [RelativeError] for a known distance from a truth of a known size.
func Relative(distance, truth, scale Range) Range {
	switch {
	case truth.High.IsZero():
		return distance.Over(scale)
	case truth.Low.IsZero():
		return distance.Over(scale).Either(distance.Over(truth))
	}
	return distance.Over(truth)
}

// IsSharp reports whether an error is known to 1%, as a quick audit promises, or to be
// far below the rounding of any float64.
func (r Range) IsSharp() bool {
	const onePercent, negligible = 1.01, 1e-24
	return !r.Low.Mul(precision.BoundOf(onePercent)).Add(precision.BoundOf(negligible)).Less(r.High)
}
