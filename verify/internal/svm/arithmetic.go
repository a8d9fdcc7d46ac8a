package svm

import (
	"math"
	"math/big"

	"gonum.org/v1/gonum/floats"

	"github.com/truedigits/truedigits/precision"
)

// arithmetic is the floating point that the search works in. Values are immutable.
type arithmetic[T any] interface {
	from(*big.Float) T
	fromRat(*big.Rat) T
	// toBig returns nil for a value that is not finite.
	toBig(T) *big.Float
	add(x, y T) T
	mul(x, y T) T
	// div may return anything for a zero divisor.
	div(x, y T) T
	neg(T) T
	sign(T) int
	less(x, y T) bool
	size(T) precision.Bound
	dot(x, y []T) T
	// addScaled adds a·x to y, which is at least as long.
	addScaled(y []T, a T, x []T)
	// noise is the relative size below which a result counts as zero.
	noise() precision.Bound
	// bytes is about the memory of one value.
	bytes() int
}

// double is float64.
type double struct{}

func (double) from(x *big.Float) float64 {
	f, _ := x.Float64()
	return f
}

func (double) fromRat(x *big.Rat) float64 {
	f, _ := x.Float64()
	return f
}

func (double) toBig(x float64) *big.Float {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return nil
	}
	return big.NewFloat(x)
}

func (double) sign(x float64) int {
	if x == 0 {
		return 0
	}
	return int(math.Copysign(1, x))
}

func (double) add(x, y float64) float64                      { return x + y }
func (double) mul(x, y float64) float64                      { return x * y }
func (double) div(x, y float64) float64                      { return x / y }
func (double) neg(x float64) float64                         { return -x }
func (double) less(x, y float64) bool                        { return x < y }
func (double) size(x float64) precision.Bound                { return precision.BoundOf(x) }
func (double) dot(x, y []float64) float64                    { return floats.Dot(x, y) }
func (double) addScaled(y []float64, a float64, x []float64) { floats.AddScaled(y[:len(x)], a, x) }
func (double) bytes() int                                    { return 8 }

// noise is 64 ε.
func (double) noise() precision.Bound { return precision.Pow2(-46) }

// multiple is floating point of so many bits.
type multiple struct {
	bits uint
	// charge is told of each multiplication.
	charge func(count int)
}

func (m multiple) fresh() *big.Float { return new(big.Float).SetPrec(m.bits) }

// sum sets z to x + y. It skips a term too small to matter, for which math/big
// would allocate by the gap in exponents.
func (m multiple) sum(z, x, y *big.Float) *big.Float {
	if x.Sign() != 0 && y.Sign() != 0 {
		switch gap := x.MantExp(nil) - y.MantExp(nil); {
		case gap > int(m.bits)+2:
			return z.Set(x)
		case -gap > int(m.bits)+2:
			return z.Set(y)
		}
	}
	return z.Add(x, y)
}

func (m multiple) mul(x, y *big.Float) *big.Float {
	m.charge(1)
	return m.fresh().Mul(x, y)
}

func (m multiple) div(x, y *big.Float) *big.Float {
	if y.Sign() == 0 {
		return y
	}
	return m.fresh().Quo(x, y)
}

func (m multiple) dot(x, y []*big.Float) *big.Float {
	m.charge(len(x))
	total, spare := m.fresh(), m.fresh()
	term := m.fresh()
	for i := range x {
		total, spare = m.sum(spare, total, term.Mul(x[i], y[i])), total
	}
	return total
}

func (m multiple) addScaled(y []*big.Float, a *big.Float, x []*big.Float) {
	if a.Sign() == 0 {
		return
	}
	m.charge(len(x))
	term := m.fresh()
	for i := range x {
		y[i] = m.add(y[i], term.Mul(a, x[i]))
	}
}

func (m multiple) from(x *big.Float) *big.Float    { return m.fresh().Set(x) }
func (multiple) toBig(x *big.Float) *big.Float     { return x }
func (m multiple) add(x, y *big.Float) *big.Float  { return m.sum(m.fresh(), x, y) }
func (m multiple) neg(x *big.Float) *big.Float     { return m.fresh().Neg(x) }
func (multiple) sign(x *big.Float) int             { return x.Sign() }
func (multiple) less(x, y *big.Float) bool         { return x.Cmp(y) < 0 }
func (multiple) size(x *big.Float) precision.Bound { return precision.Above(x) }
func (m multiple) fromRat(x *big.Rat) *big.Float   { return m.fresh().SetRat(x) }
func (m multiple) bytes() int                      { return int(m.bits)/8 + 64 }

// noise is the last quarter of the bits.
func (m multiple) noise() precision.Bound { return precision.Pow2(-int(m.bits) * 3 / 4) }

// numbers adds what follows from an arithmetic.
type numbers[T any] struct {
	arithmetic[T]
	zero, one T
}

func numbersOf[T any](a arithmetic[T]) numbers[T] {
	return numbers[T]{a, a.from(new(big.Float)), a.from(big.NewFloat(1))}
}

func (a numbers[T]) sub(x, y T) T { return a.add(x, a.neg(y)) }

// signed returns x times a sign, which may be 0.
func (a numbers[T]) signed(sign int, x T) T {
	switch {
	case sign < 0:
		return a.neg(x)
	case sign > 0:
		return x
	}
	return a.zero
}
