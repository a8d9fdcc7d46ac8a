package precision

import (
	"math/big"

	"github.com/ALTree/bigfloat"
)

// Log returns the natural logarithm of x, to prec relative bits even near 1.
// It is undefined unless x is proved positive.
func Log(x Ball, prec uint) Ball {
	if x.Sign() <= 0 {
		return undefined
	}
	spread := x.rad.Div(x.MinAbs())
	if wideRadius.Less(spread) && Pow2(-maxExp).Less(x.rad) {
		return overEnds(Log, x, prec)
	}
	// x = f·2^e with ¾ ≤ f < 1½, so that log f and e·ln 2 cannot cancel.
	e := int(exponent(x.mid))
	if Below(x.mid).man < 0.75 {
		e--
	}
	f, work := Ball{mid: x.mid}.Scale(-e), prec+guardBits
	logF := nearZero(f.Sub(one, work), work, func(bits uint) Ball { return logNearOne(f, bits) })
	return ln2.ball(work).Mul(FromInt64(int64(e)), work).Add(logF, prec).Widen(spread)
}

// Log1p returns log(1 + x), to prec relative bits even near 0.
func Log1p(x Ball, prec uint) Ball {
	return nearZero(x, prec, func(work uint) Ball { return Log(x.Add(one, work), prec) })
}

// logNearOne returns log f for ¾ ≤ f ≤ 1½, to about 2^−bits absolutely, from a
// guess that has half as many bits.
func logNearOne(f Ball, bits uint) Ball {
	half := bits/2 + guardBits
	if half <= maxBigfloatBits {
		return proveLog(f, bigfloatLog(f.mid, half), bits)
	}
	return proveLog(f, logNearOne(f, half).center(), bits)
}

// proveLog encloses log f, whatever the guess y. With d = f·e^−y − 1,
// log f = y + log(1 + d), and |log(1 + d) − d| ≤ d² for |d| ≤ ½.
func proveLog(f Ball, guess *big.Float, bits uint) Ball {
	y := NewBall(guess, Bound{})
	d := f.Mul(Exp(y.Neg(), bits), bits).Sub(one, bits)
	size := d.MaxAbs()
	if Pow2(-1).Less(size) {
		return undefined
	}
	return y.Add(d, bits).Widen(size.Mul(size))
}

// maxBigfloatBits keeps bigfloat, which adds 64 bits, within the 1024 bits of π
// that it starts with. Beyond them it rewrites that cache without a lock.
const maxBigfloatBits = 896

// bigfloatLog is the only call into bigfloat, whose results have no error bound.
// Its Log panics below 0 and keeps only absolute accuracy near 1; logNearOne
// passes a positive f and needs no more. Its Exp and Pow, which are wrong near
// −740, can hang and can panic, are never used.
func bigfloatLog(f *big.Float, bits uint) *big.Float {
	return bigfloat.Log(newFloat(min(bits, maxBigfloatBits)).Set(f))
}
