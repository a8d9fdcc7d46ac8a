package precision

import (
	"math/big"
	"math/bits"
)

// Round returns x with a midpoint of prec bits.
func (x Ball) Round(prec uint) Ball {
	if x.center().Prec() <= prec {
		return x
	}
	return rounded(newFloat(prec).Set(x.mid), x.rad)
}

// Add returns x + y.
func (x Ball) Add(y Ball, prec uint) Ball {
	return rounded(addFloats(newFloat(prec), x.center(), y.center(), false), x.rad.Add(y.rad))
}

// Sub returns x − y.
func (x Ball) Sub(y Ball, prec uint) Ball {
	return rounded(addFloats(newFloat(prec), x.center(), y.center(), true), x.rad.Add(y.rad))
}

// Mul returns x·y.
func (x Ball) Mul(y Ball, prec uint) Ball {
	if !x.IsFinite() || !y.IsFinite() {
		return undefined
	}
	rad := x.rad.Mul(y.rad)
	if !y.IsExact() {
		rad = rad.Add(Above(x.mid).Mul(y.rad))
	}
	if !x.IsExact() {
		rad = rad.Add(Above(y.mid).Mul(x.rad))
	}
	return rounded(newFloat(prec).Mul(x.center(), y.center()), rad)
}

// Div returns x/y.
func (x Ball) Div(y Ball, prec uint) Ball {
	if y.Sign() == 0 {
		return undefined
	}
	// |(a+α)/(b+β) − a/b| = |α − β·a/b| / |b+β|.
	rad := x.rad
	if !y.IsExact() {
		rad = rad.Add(Above(x.mid).Div(Below(y.mid)).Mul(y.rad))
	}
	if !rad.IsZero() {
		rad = rad.Div(y.MinAbs())
	}
	return rounded(newFloat(prec).Quo(x.center(), y.mid), rad)
}

// Square returns x². If x holds 0, the result starts at 0.
func (x Ball) Square(prec uint) Ball {
	if x.Sign() == 0 {
		size := x.MaxAbs()
		return fromZeroTo(size.Mul(size), prec)
	}
	return x.Mul(x, prec)
}

// fromZeroTo returns a ball that starts at exactly 0 and reaches top.
func fromZeroTo(top Bound, prec uint) Ball {
	half := newFloat(prec).SetMode(big.AwayFromZero).Set(top.Scale(-1).Big())
	return adopt(half.SetMode(big.ToNearestEven), Above(half))
}

// Sqrt returns the square root of the non-negative part of x, which is
// undefined if there is none.
func (x Ball) Sqrt(prec uint) Ball {
	switch x.Sign() {
	case -1:
		return undefined
	case 0:
		return fromZeroTo(Above(x.Upper(53)).Sqrt(), prec)
	}
	// The root s is only a guess: |√m − s| = |m − s²|/(√m + s) bounds its error.
	root := guessSqrt(x.mid, prec)
	square := newFloat(2*root.Prec()).Mul(root, root)
	least := Below(x.mid).SqrtDown()
	rad := distance(x.mid, square).Div(least.AddDown(Below(root)))
	if !x.IsExact() {
		rad = rad.Add(x.rad.Div(least.AddDown(x.MinAbs().SqrtDown())))
	}
	return adopt(root, rad)
}

// PowInt returns xⁿ, with 0⁰ = 1.
func (x Ball) PowInt(n int64, prec uint) Ball {
	if !x.IsFinite() {
		return undefined
	}
	count := uint64(n)
	if n < 0 {
		count = -count
	}
	length := bits.Len64(count)
	work := prec + uint(length) + 8
	power := one
	for i := length - 1; i >= 0; i-- {
		power = power.Square(work)
		if count>>i&1 == 1 {
			power = power.Mul(x, work)
		}
	}
	if n < 0 {
		return one.Div(power, prec)
	}
	return power.Round(prec)
}

// Union returns a ball that contains both x and y.
func (x Ball) Union(y Ball, prec uint) Ball {
	work := prec + 64
	lo, hi := x.Lower(work), x.Upper(work)
	if other := y.Lower(work); other.Cmp(lo) < 0 {
		lo = other
	}
	if other := y.Upper(work); other.Cmp(hi) > 0 {
		hi = other
	}
	return Interval(lo, hi, prec)
}
