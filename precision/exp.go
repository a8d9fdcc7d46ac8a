package precision

import (
	"math"
	"math/big"
	"math/bits"
)

// expFloorBits places the floor below which Exp returns only a bound.
const expFloorBits = 1 << 24

// wideRadius is the radius from which a derivative bound gets loose, and a
// monotone function is better taken at both ends of the ball.
var wideRadius = Pow2(-8)

// overEnds encloses a monotone f over x by its values at the ends.
func overEnds(f func(Ball, uint) Ball, x Ball, prec uint) Ball {
	if !x.IsFinite() {
		return undefined
	}
	lo, hi := adopt(x.Lower(prec+64), Bound{}), adopt(x.Upper(prec+64), Bound{})
	return f(lo, prec+guardBits).Union(f(hi, prec+guardBits), prec)
}

// Exp returns eˣ, to prec relative bits when x is exact. Results below about
// 2^−F, F = 2²⁴ + prec, are returned as 0 ± 2^−F, which keeps later exponents
// moderate. Results beyond the package's range have an infinite radius.
func Exp(x Ball, prec uint) Ball {
	if wideRadius.Less(x.rad) {
		return overEnds(Exp, x, prec)
	}
	y := expPoint(x.center(), prec)
	if x.IsExact() {
		return y
	}
	// |e^(m+ρ) − e^m| ≤ e^m·r(1+r) for |ρ| ≤ r ≤ 1.
	return y.Widen(y.MaxAbs().Mul(x.rad.Add(x.rad.Mul(x.rad))))
}

func expPoint(x *big.Float, prec uint) Ball {
	if x.Sign() == 0 {
		return one
	}
	const safeExponent = 23 // up to it, eˣ lies above the floor and within the range
	if exponent(x) > safeExponent {
		floor := expFloorBits + int(prec)
		switch size := Below(x).Float64(); {
		case x.Sign() < 0 && size > 0.7*float64(floor): // 0.7 > ln 2
			return Ball{rad: Pow2(-floor)}
		case size > maxExp*math.Ln2:
			return undefined
		}
	}
	s := workspaces.Get().(*workspace)
	defer workspaces.Put(s)
	// x = k·ln 2 + r with 0 ≤ r < ln 2. As |k| < 2³¹, 64 more bits absorb the
	// error of k·ln 2, and r is within 2 units, which moves eʳ by 4.
	w := fixedWidth(prec)
	k, r := s.digit.DivMod(s.load(x, int(w)+64), ln2.fixed(&s.spare, w+64), &s.remainder)
	exp := int(k.Int64()) - int(w)
	return fixedBall(s.expFixed(r.Rsh(r, 64), w), fixedErrorBits, exp, prec)
}

// maxExpTableWidth is about where halving becomes faster than the tables.
const maxExpTableWidth = 1536

var expTables tables

// expFixed returns eʳ for 0 ≤ r < ln 2, within 32 units, and overwrites r.
// All factors are at least 1, so relative errors add: 4 units for the series
// and 3 for each table entry with its product, on a result below 2.
func (s *workspace) expFixed(r *big.Int, w uint) *big.Int {
	if w > maxExpTableWidth {
		return s.expByHalving(r, w)
	}
	table := expTables.at(w, expCoefficients)
	var factors [tableLevels]*big.Int
	for level := range factors {
		shift := w - uint(level+1)*tableBits
		digit := s.takeDigit(r, shift)
		factors[level] = cached(&table.entries[level][digit.Int64()], func() *big.Int {
			return s.expByHalving(new(big.Int).Lsh(digit, shift), w)
		})
	}
	sum := s.horner(table.coefficients, r, w)
	for _, factor := range factors {
		s.mul(sum, sum, factor, w)
	}
	return sum
}

// expTerms returns an n for which the terms from tⁿ/n! on sum to less than a
// unit, when 0 ≤ t ≤ 2^−small ≤ ½.
func expTerms(small, w uint) (n uint) {
	for gained := uint(0); gained <= w; {
		n++
		gained += small + uint(bits.Len(n)) - 1
	}
	return n
}

// expCoefficients returns the 1/k! that a table-reduced argument needs.
func expCoefficients(w uint) []*big.Int {
	coefficients := []*big.Int{unit(w)}
	for k := range int64(expTerms(reducedBits, w) - 1) {
		coefficients = append(coefficients, new(big.Int).Quo(coefficients[k], big.NewInt(k+1)))
	}
	return coefficients
}

// expByHalving returns eʳ for 0 ≤ r ≤ 1, within 2 units, as (e^t)^(2^h) with
// t = r/2^h. Each squaring doubles the relative error and adds a unit, so the
// series' 32 units grow to under 2^(h+7), which h + 32 more bits absorb.
func (s *workspace) expByHalving(r *big.Int, w uint) *big.Int {
	halvings := uint(1) << (bits.Len(w)/3 + 1)
	wide := w + halvings + 32
	sum := s.expSeries(new(big.Int).Lsh(r, 32), expTerms(halvings, wide), wide)
	for range halvings {
		s.mul(sum, sum, sum, wide)
	}
	return sum.Rsh(sum, wide-w)
}

// expSeries sums n terms of e^t, t ≤ ½, with about 2√n long products, by
// rectangular splitting. Powers of t are within 2 units, and step k adds at most
// 8, which later steps divide by k!: the sum is within 8e units.
func (s *workspace) expSeries(t *big.Int, n, w uint) *big.Int {
	block := uint(math.Sqrt(float64(n))) + 1
	powers := []*big.Int{unit(w)}
	for i := range block {
		powers = append(powers, s.mul(new(big.Int), powers[i], t, w))
	}
	sum := new(big.Int)
	var divisor, remainder big.Int
	for k := n; k > 0; k-- {
		if k%block == 0 {
			s.mul(sum, sum, powers[block], w)
		}
		sum.QuoRem(sum, divisor.SetUint64(uint64(k)), &remainder)
		sum.Add(sum, powers[(k-1)%block])
	}
	return sum
}

// nearZero evaluates an f with |f(x) − x| ≤ x² for |x| ≤ ½, given a formula that
// is accurate only absolutely, by adding the bits that the formula cancels.
func nearZero(x Ball, prec uint, formula func(work uint) Ball) Ball {
	size := x.MaxAbs()
	cancelled := max(-size.Exp(), 0)
	if cancelled > int(prec)+guardBits {
		return x.Round(prec).Widen(size.Mul(size))
	}
	return formula(prec + uint(cancelled) + 4)
}

// Expm1 returns eˣ − 1, to prec relative bits even near 0.
func Expm1(x Ball, prec uint) Ball {
	return nearZero(x, prec, func(work uint) Ball { return Exp(x, work).Sub(one, prec) })
}

var two, minusTwo = FromInt64(2), FromInt64(-2)

// Tanh returns tanh x, to prec relative bits even near 0.
func Tanh(x Ball, prec uint) Ball {
	if wideRadius.Less(x.rad) {
		return overEnds(Tanh, x, prec)
	}
	work := prec + 4
	if size := math.Abs(x.Float64()); size > 8 {
		// With t = exp(−2|x|), tanh|x| = 1 − 2t/(1 + t), and t's low bits lie beyond prec.
		const bitsPerUnit = 2.8 // below 2/ln 2, the bits that t falls as |x| grows by 1
		few := uint(max(float64(work)-bitsPerUnit*size, guardBits))
		t := Exp(x.Abs().Scale(1).Neg(), few)
		magnitude := one.Sub(t.Scale(1).Div(one.Add(t, few), few), prec)
		if x.center().Sign() < 0 {
			return magnitude.Neg()
		}
		return magnitude
	}
	// With e = exp(−2|x|) − 1, which cannot overflow, tanh|x| = −e/(2 + e).
	if x.center().Sign() < 0 {
		e := Expm1(x.Scale(1), work)
		return e.Div(e.Add(two, work), prec)
	}
	e := Expm1(x.Mul(minusTwo, x.center().Prec()), work)
	return e.Div(minusTwo.Sub(e, work), prec)
}
