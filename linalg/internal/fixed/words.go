package fixed

import (
	"math"
	"math/big"
	"math/bits"
)

// A word has 64 bits: the build fails on a 32-bit target.
const _ = big.Word(1 << 63)

// integer is a two's complement number, least significant word first.
// Operations wrap around, so the receiver must be wide enough for the result.
type integer []big.Word

// wordsFor is the width that holds every integer in [−2^size, 2^size).
func wordsFor(size int) int { return size/64 + 1 }

// signWord is all ones if x is negative, and zero otherwise.
func (x integer) signWord() big.Word { return big.Word(int64(x[len(x)-1]) >> 63) }

// word returns word k of x, extended without end on both sides.
func (x integer) word(k int) big.Word {
	switch {
	case k < 0:
		return 0
	case k < len(x):
		return x[k]
	}
	return x.signWord()
}

// window returns the 64 bits of x from the given bit upward.
func (x integer) window(from int) big.Word {
	k, b := from>>6, uint(from&63)
	return x.word(k)>>b | x.word(k+1)<<1<<(63-b)
}

// addShifted adds x/2^shift, rounded to nearest, to z; or subtracts it, if flip
// is all ones and not zero.
func (z integer) addShifted(x integer, shift int, flip big.Word) {
	half := x.word((shift-1)>>6) >> uint((shift-1)&63) & 1
	carry := uint(half ^ flip&1)
	k, b := shift>>6, uint(shift&63)
	low := x.word(k)
	for i := range z {
		high := x.word(k + i + 1)
		var sum uint
		sum, carry = bits.Add(uint(z[i]), uint((low>>b|high<<1<<(63-b))^flip), carry)
		z[i], low = big.Word(sum), high
	}
}

// setSigned sets z to x, or to −x if flip is all ones, reading x as unsigned.
func (z integer) setSigned(x []big.Word, flip big.Word) {
	carry := uint(flip & 1)
	for i := range z {
		w := flip
		if i < len(x) {
			w ^= x[i]
		}
		var sum uint
		sum, carry = bits.Add(uint(w), 0, carry)
		z[i] = big.Word(sum)
	}
}

func (z integer) setInt(x *big.Int) { z.setSigned(x.Bits(), big.Word(x.Sign()>>1)) }

// toInt sets z to x, reusing z's storage.
func (x integer) toInt(z *big.Int) *big.Int {
	abs := z.Bits()
	if cap(abs) < len(x) {
		abs = make([]big.Word, len(x))
	}
	abs = abs[:len(x)]
	sign := x.signWord()
	integer(abs).setSigned(x, sign)
	if z.SetBits(abs); sign != 0 {
		z.Neg(z)
	}
	return z
}

// size is the least n for which x lies in [−2ⁿ, 2ⁿ).
func (x integer) size() int {
	sign := x.signWord()
	for k := len(x) - 1; k >= 0; k-- {
		if w := x[k] ^ sign; w != 0 {
			return 64*k + bits.Len(uint(w))
		}
	}
	return 0
}

// float returns x·2^exp within one unit in the last place, barring underflow.
func (x integer) float(exp int) float64 {
	drop := max(x.size()-63, 0)
	f, exp := float64(int64(x.window(drop))), exp+drop
	if -1022 <= exp && exp <= 1023 {
		return f * math.Float64frombits(uint64(exp+1023)<<52)
	}
	return math.Ldexp(f, exp)
}

// addProduct adds x·y to z. y is unsigned, and x is extended to z's width.
func (z integer) addProduct(x integer, y []big.Word) {
	sign := x.signWord()
	for k, factor := range y {
		var carry uint
		row := z[min(k, len(z)):]
		for i := range row {
			w := sign
			if i < len(x) {
				w = x[i]
			}
			high, low := bits.Mul(uint(w), uint(factor))
			low, c := bits.Add(low, carry, 0)
			high += c
			low, c = bits.Add(low, uint(row[i]), 0)
			row[i], carry = big.Word(low), high+c
		}
	}
}

// splitFloat writes a finite x as mantissa·2^exp.
func splitFloat(x float64) (mantissa int64, exp int) {
	b := math.Float64bits(x)
	mantissa, exp = int64(b&(1<<52-1)), int(b>>52&0x7ff)
	if exp > 0 {
		mantissa, exp = mantissa|1<<52, exp-1
	}
	if b>>63 != 0 {
		mantissa = -mantissa
	}
	return mantissa, exp - 1074
}
