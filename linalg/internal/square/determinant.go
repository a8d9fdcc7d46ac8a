package square

import (
	"context"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/precision"
)

// guardBits keep the roundings of many scalars below the error that is allowed.
const guardBits = 48

// Det encloses the determinant, to about so many relative bits. It is exact if only one
// multiple of the entries' lowest bits is that close.
//
// det(I + E) is the exponential of Σ (−1)^(k+1)·tr(Eᵏ)/k. While four terms of that are too
// few, the triangles of E give two more factors, which square it.
func (f *Factorization) Det(ctx context.Context, bits int) (re, im precision.Ball) {
	const spareBits = 4 // for the few terms of the error
	bits += spareBits
	prec := uint(bits + guardBits)
	e, levels := f.e, f.levels
	for 5*e.Frobenius().Exp() > -bits && ctx.Err() == nil {
		var l level
		l, e = f.form.squared(ctx, e)
		levels = append(levels[:len(levels):len(levels)], l)
	}
	divisor, exp := realNumber(1), sum(f.scaling.rowExps)+sum(f.scaling.colExps)
	det := f.form.exp(f.form.logDet(ctx, e, bits), prec)
	if ctx.Err() != nil {
		return re.Widen(precision.Infinite()), im
	}
	scaledUnit := f.structure.determinantUnit(f.a, f.form) - exp
	for _, l := range levels {
		divisor = divisor.mul(productOf(l.diagonal, prec), prec)
		exp += l.exp
	}
	det = det.div(divisor, prec)
	return snapped(det.re.Scale(-exp), scaledUnit), snapped(det.im.Scale(-exp), scaledUnit)
}

// productOf multiplies in a tree, as each complex product in a row could widen a
// rectangle by √2.
func productOf(factors []number, prec uint) number {
	if len(factors) == 1 {
		return factors[0]
	}
	half := len(factors) / 2
	return productOf(factors[:half], prec).mul(productOf(factors[half:], prec), prec)
}

// squared returns factors, and the far smaller E that they leave of I + e.
func (f Form) squared(ctx context.Context, e *fixed.Matrix) (l level, next *fixed.Matrix) {
	side, _ := e.Dims()
	identity := fixed.Identity(side)
	short := e.Round(2*e.Top() - 1)
	triangle := func(keep func(i, j int) bool) *fixed.Matrix {
		return fixed.Sub(identity, f.Expand(f.firstColumns(short, keep)))
	}
	l.left = triangle(func(i, j int) bool { return i > j })
	l.right = triangle(func(i, j int) bool { return i <= j })
	for i := range side / int(f) {
		l.diagonal = append(l.diagonal, f.at(l.right, i, i*int(f)))
	}
	return l, lessIdentity(mul(ctx, mul(ctx, l.left, fixed.Add(identity, e)), l.right))
}

// logDet encloses log det(I + E) for ‖E‖_F ≤ 1/2, within about 2^−bits if ‖E‖_F⁵ is.
//
// Since |tr(XY)| ≤ ‖X‖_F·‖Y‖_F, the terms from the fifth on add up to less than ‖E‖_F⁵.
// The third and fourth take a product, for which E is rounded by some δ. With both
// norms at most s, that moves them by at most δ·(s² + s³).
func (f Form) logDet(ctx context.Context, e *fixed.Matrix, bits int) number {
	side, _ := e.Dims()
	prec, size := uint(bits+guardBits), e.Frobenius()
	var total number
	for i := range side / int(f) {
		total = total.add(f.at(e, i, i*int(f)), prec)
	}
	total = total.add(f.trace(e, e, prec).div(realNumber(-2), prec), prec)
	moved := size
	if 3*size.Exp() > -bits {
		unit := -bits - 2*size.Exp() - precision.BoundOf(float64(side)).Exp()
		moved = fixed.RoundingError(side, side, unit)
		short := e.Round(unit)
		if f == Complex { // a tie may round y and −y unlike
			short = f.Expand(f.firstColumns(short, everyEntry))
		}
		square := mul(ctx, short, short)
		total = total.add(f.trace(square, short, prec).div(realNumber(3), prec), prec)
		total = total.add(f.trace(square, square, prec).div(realNumber(-4), prec), prec)
	}
	both := size.Add(moved)
	rounding := moved.Mul(both).Mul(both).Mul(both.Add(precision.Pow2(0)))
	tail := size.Mul(size).Mul(size).Mul(size).Mul(size)
	return f.widen(total, rounding.Add(tail))
}

// trace encloses tr(x·y).
func (f Form) trace(x, y *fixed.Matrix, prec uint) (total number) {
	side, _ := x.Dims()
	columns := y.T()
	if f == Complex { // both rows of a block meet its first column
		first := make([]int, side)
		for i := range first {
			first[i] = i &^ 1
		}
		columns = columns.Rows(first)
	}
	dots := fixed.RowDots(x, columns)
	for i := range side / int(f) {
		total = total.add(f.at(dots, i, 0), prec)
	}
	return total
}

// exp sums the series of eˣ for |x| ≤ 1, whose tail is at most its last term.
func (f Form) exp(x number, prec uint) number {
	total, term := realNumber(1), realNumber(1)
	for k := int64(1); !term.maxAbs().Less(precision.Pow2(-int(prec))); k++ {
		term = term.mul(x, prec).div(realNumber(k), prec)
		total = total.add(term, prec)
	}
	return f.widen(total, term.maxAbs())
}
