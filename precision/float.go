package precision

import (
	"cmp"
	"math/big"
	"slices"
)

// addFloats sets z to x + y, or x − y, rounded as big.Float does, but at a cost
// that does not grow with the gap between the exponents.
func addFloats(z, x, y *big.Float, subtract bool) *big.Float {
	x, y = standIn(x, y, z.Prec()), standIn(y, x, z.Prec())
	switch {
	case !subtract:
		return z.Add(x, y)
	case x.Sign() == 0:
		// Sub would round y before negating it, which is the wrong direction.
		return z.Set(new(big.Float).Neg(y))
	}
	return z.Sub(x, y)
}

// standIn returns x, unless it lies far below both the last bit of other and
// the last of prec bits in their sum. Then only its sign affects the rounding,
// and a power of two just below those bits does as well.
func standIn(x, other *big.Float, prec uint) *big.Float {
	last := exponent(other) - int64(max(prec, other.Prec()))
	const farBits = 256 // a nearer x costs little to add as it is
	if exponent(x) > last-farBits || x.Sign() == 0 || other.Sign() == 0 || x.IsInf() || other.IsInf() {
		return x
	}
	z := big.NewFloat(float64(x.Sign()))
	return z.SetMantExp(z, int(last-3))
}

// distance returns an upper bound on |x − y|.
func distance(x, y *big.Float) Bound {
	return Above(addFloats(newFloat(53).SetMode(big.AwayFromZero), x, y, true))
}

// signOfSum returns the sign of the exact sum of up to five finite terms. It
// adds the two largest until one outweighs the rest, so it never spans a gap.
func signOfSum(terms ...*big.Float) int {
	for {
		terms = slices.DeleteFunc(terms, func(t *big.Float) bool { return t.Sign() == 0 })
		if len(terms) == 0 {
			return 0
		}
		slices.SortFunc(terms, func(a, b *big.Float) int { return cmp.Compare(exponent(b), exponent(a)) })
		if len(terms) == 1 || exponent(terms[0]) > exponent(terms[1])+2 {
			return terms[0].Sign()
		}
		exact := newFloat(max(terms[0].MinPrec(), terms[1].MinPrec()) + 4)
		terms[1] = exact.Add(terms[0], terms[1])
		terms = terms[1:]
	}
}
