package precision

import (
	"math"
	"math/big"
	"math/bits"
	"sync"
)

const (
	// maxExp limits binary exponents. The margin to big.MaxExp lets intermediate
	// sums be exact, without overflow or underflow.
	maxExp = 1<<31 - 1<<26
	// extremeExp is the exponent reported for +Inf, and negated for 0: 2⁴⁰, or
	// 2²⁹ where int has 32 bits.
	extremeExp = 1 << (29 + 11*(bits.UintSize/64))
)

// A Bound is a non-negative magnitude with a 53-bit mantissa and a wide
// exponent, or +Inf. Its arithmetic does not allocate and rounds up, except in
// the methods named Down. Equal values compare equal with ==.
type Bound struct {
	man float64 // in [½, 1), or else 0 or +Inf with exp 0
	exp int64
}

// direction is the side to which an inexact Bound is rounded.
type direction bool

const (
	up   direction = true
	down direction = false
)

// BoundOf returns |x| exactly, and +Inf for NaN.
func BoundOf(x float64) Bound {
	if math.IsNaN(x) {
		return Infinite()
	}
	man, exp := math.Frexp(math.Abs(x))
	return Bound{man, int64(exp)}
}

// Pow2 returns 2^e.
func Pow2(e int) Bound { return Bound{0.5, 1}.Scale(e) }

// Infinite returns +Inf, the bound that says nothing.
func Infinite() Bound { return Bound{man: math.Inf(1)} }

// Above returns the least Bound that is at least |x|.
func Above(x *big.Float) Bound { return magnitude(x, up) }

// Below returns the greatest Bound that is at most |x|.
func Below(x *big.Float) Bound { return magnitude(x, down) }

var scratchFloats = sync.Pool{New: func() any { return new(big.Float).SetPrec(53) }}

func magnitude(x *big.Float, dir direction) Bound {
	if x == nil || x.Sign() == 0 {
		return Bound{}
	}
	if x.IsInf() {
		return Infinite()
	}
	mode := big.ToZero
	if dir == up {
		mode = big.AwayFromZero
	}
	t := scratchFloats.Get().(*big.Float)
	defer scratchFloats.Put(t)
	t.SetMode(mode).Set(x)
	if t.IsInf() {
		return Infinite()
	}
	exp := t.MantExp(t)
	man, _ := t.Abs(t).SetMantExp(t, 53).Uint64()
	return normalize(float64(man), int64(exp)-53, dir)
}

// normalize returns man·2^exp for a positive normal man.
func normalize(man float64, exp int64, dir direction) Bound {
	raw := math.Float64bits(man)
	exp += int64(raw>>52) - 1022
	switch {
	case exp > maxExp && dir == up:
		return Infinite()
	case exp > maxExp:
		return Bound{0.5, maxExp}
	case exp <= -maxExp && dir == up:
		return Bound{0.5, 1 - maxExp}
	case exp <= -maxExp:
		return Bound{}
	}
	return Bound{math.Float64frombits(raw&(1<<52-1) | 1022<<52), exp}
}

// directed rounds a result whose nearest mantissa is man; residual has the sign
// of the exact mantissa minus man.
func directed(man, residual float64, exp int64, dir direction) Bound {
	raw := math.Float64bits(man)
	if dir == up && residual > 0 {
		raw++
	} else if dir == down && residual < 0 {
		raw--
	}
	return normalize(math.Float64frombits(raw), exp, dir)
}

// alignedTo returns the mantissa of a ≤ larger on larger's exponent. A value
// far below the last place is replaced by another that rounds the same way.
func (a Bound) alignedTo(larger Bound) float64 {
	gap := min(larger.exp-a.exp, 100)
	return math.Float64frombits(math.Float64bits(a.man) - uint64(gap)<<52)
}

func (a Bound) add(b Bound, dir direction) Bound {
	if a.Less(b) {
		a, b = b, a
	}
	if b.IsZero() || a.IsInf() {
		return a
	}
	small := b.alignedTo(a)
	sum := a.man + small
	return directed(sum, small-(sum-a.man), a.exp, dir)
}

func (a Bound) mul(b Bound, dir direction) Bound {
	switch {
	case a.IsZero() || b.IsZero():
		return Bound{}
	case a.IsInf() || b.IsInf():
		return Infinite()
	}
	product := float64(a.man * b.man)
	return directed(product, math.FMA(a.man, b.man, -product), a.exp+b.exp, dir)
}

func (a Bound) div(b Bound, dir direction) Bound {
	vanishes, diverges := a.IsZero() || b.IsInf(), a.IsInf() || b.IsZero()
	switch {
	case diverges && (dir == up || !vanishes):
		return Infinite()
	case vanishes:
		return Bound{}
	}
	quotient := a.man / b.man
	return directed(quotient, math.FMA(-quotient, b.man, a.man), a.exp-b.exp, dir)
}

func (a Bound) sqrt(dir direction) Bound {
	if a.IsZero() || a.IsInf() {
		return a
	}
	man := a.man * float64(1+a.exp&1)
	root := math.Sqrt(man)
	return directed(root, math.FMA(-root, root, man), a.exp>>1, dir)
}

// Add returns a + b, rounded up.
func (a Bound) Add(b Bound) Bound { return a.add(b, up) }

// Mul returns a·b, rounded up; 0·Inf is 0.
func (a Bound) Mul(b Bound) Bound { return a.mul(b, up) }

// Div returns a/b, rounded up; a/0 and Inf/Inf are Inf, even for a = 0.
func (a Bound) Div(b Bound) Bound { return a.div(b, up) }

// Sqrt returns √a, rounded up.
func (a Bound) Sqrt() Bound { return a.sqrt(up) }

// AddDown returns a + b, rounded down.
func (a Bound) AddDown(b Bound) Bound { return a.add(b, down) }

// SubDown returns a − b, rounded down, or 0 unless b < a.
func (a Bound) SubDown(b Bound) Bound {
	if !b.Less(a) {
		return Bound{}
	}
	if b.IsZero() || a.IsInf() {
		return a
	}
	small := b.alignedTo(a)
	difference := a.man - small
	return directed(difference, (a.man-difference)-small, a.exp, down)
}

// MulDown returns a·b, rounded down; 0·Inf is 0.
func (a Bound) MulDown(b Bound) Bound { return a.mul(b, down) }

// DivDown returns a/b, rounded down; 0/0 and Inf/Inf are 0.
func (a Bound) DivDown(b Bound) Bound { return a.div(b, down) }

// SqrtDown returns √a, rounded down.
func (a Bound) SqrtDown() Bound { return a.sqrt(down) }

// Scale returns a·2^e: exact within the package's range, rounded up beyond it.
func (a Bound) Scale(e int) Bound {
	if a.IsZero() || a.IsInf() {
		return a
	}
	return normalize(a.man, a.exp+clampShift(e), up)
}

// clampShift limits a shift to one that still leaves the range from anywhere in it.
func clampShift(e int) int64 { return max(-4*maxExp, min(int64(e), 4*maxExp)) }

// Max returns the larger of a and b.
func (a Bound) Max(b Bound) Bound {
	if a.Less(b) {
		return b
	}
	return a
}

// Min returns the smaller of a and b.
func (a Bound) Min(b Bound) Bound {
	if b.Less(a) {
		return b
	}
	return a
}

// Less reports whether a < b.
func (a Bound) Less(b Bound) bool {
	if a.exp == b.exp || a.man == 0 || b.man == 0 || a.man > 1 || b.man > 1 {
		return a.man < b.man
	}
	return a.exp < b.exp
}

// IsZero reports whether a is 0.
func (a Bound) IsZero() bool { return a.man == 0 }

// IsInf reports whether a is +Inf.
func (a Bound) IsInf() bool { return a.man > 1 }

// Exp returns the smallest e with a < 2^e. It is −2⁴⁰ for 0 and 2⁴⁰ for +Inf
// (∓2²⁹ where int has 32 bits), so that a few exponents can be summed safely.
func (a Bound) Exp() int {
	switch {
	case a.IsZero():
		return -extremeExp
	case a.IsInf():
		return extremeExp
	}
	return int(a.exp)
}

// Big returns a exactly.
func (a Bound) Big() *big.Float {
	z := big.NewFloat(a.man)
	return z.SetMantExp(z, int(a.exp))
}

// Float64 returns a, rounded up: +Inf on overflow, and 0 only if a is 0.
func (a Bound) Float64() float64 {
	f := math.Ldexp(a.man, int(max(-2000, min(a.exp, 2000))))
	if f < 0x1p-1021 && BoundOf(f).Less(a) {
		return math.Nextafter(f, 1)
	}
	return f
}

// Log10 estimates log₁₀ a. It is −Inf for 0.
func (a Bound) Log10() float64 {
	return (math.Log2(a.man) + float64(a.exp)) * (math.Ln2 / math.Ln10)
}
