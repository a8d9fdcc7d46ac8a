package precision

import (
	"math"
	"math/big"
)

// A Ball is the set of real numbers within a radius of a midpoint.
type Ball struct {
	mid *big.Float // finite and never written to; nil is 0
	rad Bound
}

var (
	zero      = new(big.Float)
	one       = FromInt64(1)
	undefined = Ball{rad: Infinite()}
)

// NewBall returns mid ± rad. A nil mid is 0.
func NewBall(mid *big.Float, rad Bound) Ball {
	if mid == nil {
		return Ball{rad: rad}
	}
	return adopt(new(big.Float).Set(mid), rad)
}

// FromFloat64 returns x exactly. NaN and ±Inf give an infinite radius.
func FromFloat64(x float64) Ball {
	if math.IsNaN(x) {
		return undefined
	}
	return adopt(big.NewFloat(x), Bound{})
}

// FromInt64 returns n exactly.
func FromInt64(n int64) Ball { return adopt(new(big.Float).SetInt64(n), Bound{}) }

// FromInt returns n·2^exp exactly.
func FromInt(n *big.Int, exp int) Ball {
	return scaled(new(big.Float).SetInt(n), exp, Bound{})
}

// FromRat returns a ball around x.
func FromRat(x *big.Rat, prec uint) Ball { return rounded(newFloat(prec).SetRat(x), Bound{}) }

// Interval returns a ball that contains lo, hi and all between them.
func Interval(lo, hi *big.Float, prec uint) Ball {
	if Above(lo).IsInf() || Above(hi).IsInf() {
		return undefined
	}
	mid := addFloats(newFloat(prec), lo, hi, false)
	mid.SetMantExp(mid, -1)
	return adopt(mid, distance(mid, lo).Max(distance(mid, hi)))
}

func newFloat(prec uint) *big.Float { return new(big.Float).SetPrec(max(prec, 1)) }

// exponent returns the e with 2^(e−1) ≤ |x| < 2^e, and 0 for 0.
func exponent(x *big.Float) int64 { return int64(x.MantExp(nil)) }

// adopt returns mid ± rad, taking ownership of mid and enforcing the range.
func adopt(mid *big.Float, rad Bound) Ball {
	switch exp := exponent(mid); {
	case mid.IsInf() || exp > maxExp:
		return undefined
	case mid.Sign() == 0:
		return Ball{rad: rad}
	case exp <= -maxExp:
		return Ball{rad: rad.Add(Pow2(-maxExp))}
	}
	return Ball{mid, rad}
}

// rounded is adopt for a mid that its last operation rounded to nearest.
func rounded(mid *big.Float, rad Bound) Ball {
	switch {
	case mid.Acc() == big.Exact:
	case mid.Sign() == 0:
		rad = rad.Add(Pow2(-maxExp))
	default:
		rad = rad.Add(normalize(0.5, exponent(mid)-int64(mid.Prec()), up))
	}
	return adopt(mid, rad)
}

// scaled returns mid·2^e ± rad, taking ownership of mid.
func scaled(mid *big.Float, e int, rad Bound) Ball {
	switch exp := exponent(mid) + clampShift(e); {
	case mid.Sign() == 0:
		return Ball{rad: rad}
	case exp > maxExp:
		return undefined
	case exp <= -maxExp:
		return Ball{rad: rad.Add(Pow2(-maxExp))}
	}
	return Ball{mid.SetMantExp(mid, e), rad}
}

// center returns the midpoint without allocating.
func (x Ball) center() *big.Float {
	if x.mid == nil {
		return zero
	}
	return x.mid
}

// Mid returns the midpoint, which the caller must not change.
func (x Ball) Mid() *big.Float {
	if x.mid == nil {
		return new(big.Float)
	}
	return x.mid
}

// Rad returns the radius.
func (x Ball) Rad() Bound { return x.rad }

// Neg returns −x.
func (x Ball) Neg() Ball {
	if x.mid == nil {
		return x
	}
	return Ball{new(big.Float).Neg(x.mid), x.rad}
}

// Abs returns |mid| ± rad, which contains |x|.
func (x Ball) Abs() Ball {
	if x.center().Sign() < 0 {
		return x.Neg()
	}
	return x
}

// Scale returns x·2^e.
func (x Ball) Scale(e int) Ball {
	return scaled(new(big.Float).Set(x.center()), e, x.rad.Scale(e))
}

// Widen returns x with r added to its radius.
func (x Ball) Widen(r Bound) Ball { return Ball{x.mid, x.rad.Add(r)} }

// MaxAbs returns an upper bound on |x|.
func (x Ball) MaxAbs() Bound { return Above(x.mid).Add(x.rad) }

// MinAbs returns a lower bound on |x|, which is 0 if x holds 0.
func (x Ball) MinAbs() Bound {
	if size := Below(x.mid); x.rad.Scale(1).Less(size) {
		return size.SubDown(x.rad)
	}
	if !x.rad.Less(Above(x.mid)) {
		return Bound{}
	}
	return Below(x.Abs().Lower(53))
}

// Lower returns the lower end of x, rounded down; −Inf if the radius is infinite.
func (x Ball) Lower(prec uint) *big.Float { return x.end(prec, big.ToNegativeInf) }

// Upper returns the upper end of x, rounded up; +Inf if the radius is infinite.
func (x Ball) Upper(prec uint) *big.Float { return x.end(prec, big.ToPositiveInf) }

// end returns the end of x that the mode rounds toward.
func (x Ball) end(prec uint, mode big.RoundingMode) *big.Float {
	end := addFloats(newFloat(prec).SetMode(mode), x.center(), x.rad.Big(), mode == big.ToNegativeInf)
	return end.SetMode(big.ToNearestEven)
}

// Sign returns +1 or −1 if all of x has that sign, and 0 otherwise.
func (x Ball) Sign() int {
	// The exponents mostly settle it, at less cost.
	if x.rad.IsZero() || int64(x.rad.Exp()) < exponent(x.center()) || x.rad.Less(Above(x.mid)) {
		return x.center().Sign()
	}
	return 0
}

// IsZero reports whether x is proved to be 0.
func (x Ball) IsZero() bool { return x.mid == nil && x.rad.IsZero() }

// IsExact reports whether the radius is 0.
func (x Ball) IsExact() bool { return x.rad.IsZero() }

// IsFinite reports whether the radius is finite.
func (x Ball) IsFinite() bool { return !x.rad.IsInf() }

// Contains reports whether every point of y is in x. The test is exact.
func (x Ball) Contains(y Ball) bool {
	if !x.IsFinite() || !y.IsFinite() {
		return !x.IsFinite()
	}
	inner := y.rad.Big()
	return within(x, y, inner.Neg(inner))
}

// Overlaps reports whether x and y share a point. The test is exact.
func (x Ball) Overlaps(y Ball) bool {
	return !x.IsFinite() || !y.IsFinite() || within(x, y, y.rad.Big())
}

// within reports whether |x.mid − y.mid| ≤ x.rad + slack.
func within(x, y Ball, slack *big.Float) bool {
	lo, hi := x.center(), y.center()
	if lo.Cmp(hi) > 0 {
		lo, hi = hi, lo
	}
	return signOfSum(lo, new(big.Float).Neg(hi), x.rad.Big(), slack) >= 0
}

// Float64 returns the float64 nearest to the midpoint.
func (x Ball) Float64() float64 {
	f, _ := x.center().Float64()
	return f
}

// RoundsTo returns the float64 nearest to the midpoint, and whether every point
// of x is proved to round to it.
func (x Ball) RoundsTo() (f float64, decided bool) {
	prec := x.center().Prec() + 128
	lo, _ := x.Lower(prec).Float64()
	hi, _ := x.Upper(prec).Float64()
	return x.Float64(), lo == hi
}
