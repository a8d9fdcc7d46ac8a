package precision

import (
	"math/big"
	"math/bits"
	"sync/atomic"
)

// A constant caches a number at widths that are powers of two, so that what a
// caller gets does not depend on who asked before.
type constant struct {
	compute func(w uint) *big.Int // within 2⁸ units
	cache   [bits.UintSize]atomic.Pointer[big.Int]
}

var (
	// π = 16 atan(1/5) − 4 atan(1/239), by Machin.
	pi = constant{compute: func(w uint) *big.Int {
		first := arctanSeries(big.NewInt(1), big.NewInt(5), circular, w+4)
		return first.Sub(first, arctanSeries(big.NewInt(1), big.NewInt(239), circular, w+2))
	}}
	// ln 2 = 2 atanh(1/3).
	ln2 = constant{compute: func(w uint) *big.Int {
		return arctanSeries(big.NewInt(1), big.NewInt(3), hyperbolic, w+1)
	}}
)

// fixed sets z to the constant at width w, within 2 units.
func (c *constant) fixed(z *big.Int, w uint) *big.Int {
	size := bits.Len(w + 8)
	value := cached(&c.cache[size], func() *big.Int { return c.compute(1 << size) })
	return z.Rsh(value, 1<<size-w)
}

func (c *constant) ball(prec uint) Ball {
	w := prec + guardBits
	return fixedBall(c.fixed(new(big.Int), w), 1, -int(w), prec)
}

// Pi returns a ball around π.
func Pi(prec uint) Ball { return pi.ball(prec) }

// The sign of z in x·Σ zᵏ/(2k+1), z = ±x², that gives atan x and atanh x.
const (
	circular   = -1
	hyperbolic = +1
)

// arctanSeries returns atan(p/q) or atanh(p/q) at width w, for 0 < p/q ≤ ½,
// within 2 units: one for the tail and one for the only division.
func arctanSeries(p, q *big.Int, sign int64, w uint) *big.Int {
	p2, q2 := product(p, p), product(q, q)
	bitsPerTerm := new(big.Int).Quo(q2, p2).BitLen() - 1
	sum := splitSeries(p2.Mul(p2, big.NewInt(sign)), q2, 0, int64(w)/int64(bitsPerTerm)+1)
	numerator := product(sum.total, p)
	return numerator.Quo(numerator.Lsh(numerator, w), product(product(sum.odd, sum.below), q))
}

// A partialSum is n terms of Σ zᵏ/(2k+1), divided by the first one's power of z:
// their sum is total/(odd·below), and zⁿ = above/below.
type partialSum struct{ above, below, odd, total *big.Int }

// splitSeries sums the terms from ≤ k < to exactly, by binary splitting.
func splitSeries(above, below *big.Int, from, to int64) partialSum {
	if to-from == 1 {
		return partialSum{above, below, big.NewInt(2*from + 1), below}
	}
	a := splitSeries(above, below, from, (from+to)/2)
	b := splitSeries(above, below, (from+to)/2, to)
	total := product(a.total, product(b.odd, b.below))
	total.Add(total, product(b.total, product(a.odd, a.above)))
	return partialSum{product(a.above, b.above), product(a.below, b.below), product(a.odd, b.odd), total}
}

func product(x, y *big.Int) *big.Int { return new(big.Int).Mul(x, y) }
