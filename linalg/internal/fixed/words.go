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

// extended returns word k of x, extended without end on both sides. sign is x's signWord.
func (x integer) extended(k int, sign big.Word) big.Word {
	if uint(k) < uint(len(x)) {
		return x[k]
	}
	return sign &^ big.Word(k>>63)
}

// window returns the 64 bits of x from the given bit upward.
func (x integer) window(from int) big.Word {
	k, b := from>>6, uint(from&63)
	sign := x.signWord()
	return x.extended(k, sign)>>b | x.extended(k+1, sign)<<1<<(63-b)
}

// addShifted adds x/2^shift, rounded to nearest, to z; or subtracts it, if flip
// is all ones and not zero.
func (z integer) addShifted(x integer, shift int, flip big.Word) {
	k, b := shift>>6, uint(shift&63)
	sign := x.signWord()
	low := x.extended(k, sign)
	half := low >> ((b - 1) & 63) // its lowest bit is the one below the result
	if b == 0 {
		half = x.extended(k-1, sign) >> 63
	}
	carry := uint(half^flip) & 1
	// Below x nothing is added: subtracting zeros only passes the carry on.
	i := min(max(-k-1, 0), len(z))
	for ; i < len(z) && k+i+1 < len(x); i++ {
		high := x[k+i+1]
		var sum uint
		sum, carry = bits.Add(uint(z[i]), uint((low>>b|high<<1<<(63-b))^flip), carry)
		z[i], low = big.Word(sum), high
	}
	// Above x there is only its sign, which changes nothing once it cancels the carry.
	// A few words are added sooner than that is foreseen.
	const fewWords = 4
	word, above := uint((low>>b|sign<<1<<(63-b))^flip), uint(sign^flip)
	for ; i < len(z) && (len(z) <= fewWords || word != above || above+carry != 0); i++ {
		var sum uint
		sum, carry = bits.Add(uint(z[i]), word, carry)
		z[i], word = big.Word(sum), above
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
	z.SetBits(abs)
	if sign != 0 {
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
	top := len(x) - 1 // the last word that does not just repeat the sign
	for top > 0 && int64(x[top]) == int64(x[top-1])>>63 {
		top--
	}
	leading := int64(x[top])
	if top > 0 {
		spare := bits.LeadingZeros64(uint64(leading^leading>>63)) - 1
		leading = leading<<spare | int64(x[top-1]>>1>>(63-spare))
		exp += 64*top - spare
	}
	f := float64(leading)
	if -1022 <= exp && exp <= 1023 {
		return f * math.Float64frombits(uint64(exp+1023)<<52)
	}
	return math.Ldexp(f, exp)
}

// From about longProduct products of words in one of integers, math/big's assembly wins.
const longProduct = 24

// setProduct sets z to x·y, where y is unsigned.
func (z integer) setProduct(x integer, y []big.Word) {
	clear(z)
	// x is its words read as unsigned, less 2^(64·len(x)) if it is negative.
	for k, w := range x[:min(len(x), len(z))] {
		var carry uint
		row := z[k:]
		for i, factor := range y[:min(len(y), len(row))] {
			high, low := bits.Mul(uint(w), uint(factor))
			low, first := bits.Add(low, carry, 0)
			low, second := bits.Add(low, uint(row[i]), 0)
			row[i], carry = big.Word(low), high+first+second
		}
		if len(y) < len(row) {
			row[len(y)] = big.Word(carry)
		}
	}
	sign := x.signWord()
	var borrow uint
	for i := len(x); i < len(z); i++ {
		var w, difference uint
		if i-len(x) < len(y) {
			w = uint(y[i-len(x)] & sign)
		}
		difference, borrow = bits.Sub(uint(z[i]), w, borrow)
		z[i] = big.Word(difference)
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
