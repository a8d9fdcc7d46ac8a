package precision

import "math/big"

// Acos returns the arccosine of the part of x within [−1, 1], which is undefined
// if there is none. An exact x near 1 gets prec relative bits. A radius r at ±1
// becomes about √r, as it must.
func Acos(x Ball, prec uint) Ball {
	size, work := x.Abs(), prec+6
	below := one.Sub(size, work)
	if below.Sign() < 0 || !x.IsFinite() {
		return undefined
	}
	if wideRadius.Less(x.rad) {
		return overEnds(clampedAcos, x, prec)
	}
	// acos|x| = 2 atan √((1 − |x|)/(1 + |x|)), and the root's midpoint is at most 1.
	angle := twiceAtan(below.Div(one.Add(size, work), work).Sqrt(work), work)
	if x.center().Sign() < 0 {
		return Pi(work).Sub(angle, prec)
	}
	return angle.Round(prec)
}

// clampedAcos continues Acos as a constant on either side of [−1, 1].
func clampedAcos(x Ball, prec uint) Ball {
	if one.MaxAbs().Less(Above(x.mid)) {
		x = FromInt64(int64(x.mid.Sign()))
	}
	return Acos(x, prec)
}

// twiceAtan returns 2 atan t for a midpoint in [0, 1]. The slope of atan is at most 1.
func twiceAtan(t Ball, prec uint) Ball {
	cancelled := uint(max(-exponent(t.center()), 0))
	if t.mid == nil || cancelled > prec {
		size := t.MaxAbs()
		return t.Widen(size.Mul(size).Mul(size)).Scale(1)
	}
	s := workspaces.Get().(*workspace)
	defer workspaces.Put(s)
	w := fixedWidth(prec + cancelled)
	angle := s.atanFixed(s.load(t.mid, int(w)), w)
	return fixedBall(angle, fixedErrorBits, 1-int(w), prec).Widen(t.rad.Scale(1))
}

var atanTables tables

// atanFixed returns atan t for 0 ≤ t ≤ 1 and overwrites t. Each of its fewer
// than 32 rotations costs at most 5 units, and the rest at most 6.
func (s *workspace) atanFixed(t *big.Int, w uint) *big.Int {
	if w > maxTableWidth {
		return s.atanByDoubling(t, w)
	}
	table := atanTables.at(w, atanCoefficients)
	var angles [tableLevels]*big.Int
	for level := range angles {
		k := uint(level+1) * tableBits
		digit := s.rotate(t, k, w)
		angles[level] = cached(&table.entries[level][digit.Int64()], func() *big.Int {
			return atanDyadic(digit, k, w)
		})
	}
	square := s.mul(&s.spare, t, t, w)
	sum := s.horner(table.coefficients, square, w)
	s.mul(sum, sum, t, w)
	for _, angle := range angles {
		sum.Add(sum, angle)
	}
	return sum
}

// atanByDoubling takes twice as many bits off t each time, until atan t = t to a unit.
func (s *workspace) atanByDoubling(t *big.Int, w uint) *big.Int {
	sum := s.sum.SetInt64(0)
	for k := uint(tableBits); ; k *= 2 {
		sum.Add(sum, atanDyadic(s.rotate(t, k, w), k, w))
		if 3*k >= w {
			return sum.Add(sum, t)
		}
	}
}

// rotate returns the digit j = ⌊t·2ᵏ⌋ and, with a = j/2ᵏ, replaces t by
// (t − a)/(1 + a·t) < 2^−k. That takes atan a off atan t, within a unit.
func (s *workspace) rotate(t *big.Int, k, w uint) *big.Int {
	denominator := s.spare.Mul(s.digit.Rsh(t, w-k), t)
	denominator.Add(denominator, s.product.Lsh(s.product.SetInt64(1), w+k))
	digit := s.takeDigit(t, w-k)
	t.QuoRem(s.product.Lsh(t, w+k), denominator, &s.remainder)
	return digit
}

// atanDyadic returns atan(j/2ᵏ) for 0 ≤ j ≤ 2ᵏ, within 4 units.
func atanDyadic(j *big.Int, k, w uint) *big.Int {
	q := unit(k)
	switch {
	case j.Sign() == 0:
		return new(big.Int)
	case uint(j.BitLen()) < k:
		return arctanSeries(j, q, circular, w)
	}
	// From ½ on, atan a = π/4 − atan((1 − a)/(1 + a)) converges faster.
	angle := pi.fixed(new(big.Int), w-2)
	if p := new(big.Int).Sub(q, j); p.Sign() > 0 {
		angle.Sub(angle, arctanSeries(p, q.Add(q, j), circular, w))
	}
	return angle
}

// atanCoefficients returns the ±1/(2k+1) that leave a tail below a unit for a
// table-reduced argument.
func atanCoefficients(w uint) []*big.Int {
	coefficients := make([]*big.Int, w/(2*reducedBits)+1)
	for k := range coefficients {
		coefficients[k] = new(big.Int).Quo(unit(w), big.NewInt(int64((2*k+1)*(1-k%2*2))))
	}
	return coefficients
}
