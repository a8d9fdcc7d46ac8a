package svm

// Exact dependences among points in feature space.

import (
	"context"
	"math/big"
	"slices"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/kernel"
)

// rational reports whether the kernel's values are. On a line, arccos is max(x·y, 0).
func (d *dual) rational() bool {
	return d.kernel.Rational() || d.kernel.Name == kernel.ArcCos && d.features() == 1
}

// odd reports whether the kernel is not rational, and k(−x, z) = −k(x, z).
func (d *dual) odd() bool { return d.kernel.Name == kernel.Sigmoid && d.kernel.Coef0.Sign() == 0 }

func (d *dual) hasSurrogate() bool {
	return d.kernel.Rational() || d.kernel.OfReLU() || d.kernel.Name == kernel.Cosine || d.odd()
}

// surrogate returns a rational, semidefinite matrix whose null vectors are null vectors
// of K: K itself if that is rational. It needs hasSurrogate.
//
// The features of a ReLU kernel are relu(v·x) = (v·x + |v·x|)/2. They cancel if
// Σβx = 0 and if Σβ‖x‖ = 0 on each line through the origin. An odd kernel's features
// cancel on opposite points, and vanish at the origin. The cosine kernel's are equal
// along a ray, and cancel on opposite rays.
func (d *dual) surrogate(ctx context.Context) *rationalGram {
	if d.kernel.Rational() {
		return d.rationalGramWith(ctx, d.x)
	}
	squares := linalg.RowDots(d.x.Numerators, d.x.Numerators)
	entry := func(dot ball, i, j int) ball {
		parallel := compare(dot.Mul(dot, unrounded), squares[i].Mul(squares[j], unrounded)) == 0
		switch {
		case d.odd() && parallel && compare(squares[i], squares[j]) == 0:
			return dot
		case d.kernel.Name == kernel.Cosine && parallel:
			return integer(dot.Sign())
		case !d.kernel.OfReLU():
			return ball{}
		case parallel:
			dot = dot.Add(dot.Abs(), unrounded)
		}
		return dot.Scale(-1)
	}
	dots := kernelBlocks(kernel.Kernel{Name: kernel.Linear}, d.x, d.x, numerators)
	blocks := func(ctx context.Context, rows, cols []int) entries {
		dot := dots(ctx, rows, cols)
		return func(r, c int) ball { return entry(dot(r, c), indexIn(rows, r), indexIn(cols, c)) }
	}
	denominator := new(big.Int).Mul(d.x.Denominator, d.x.Denominator)
	return &rationalGram{d.newGram(len(d.vars), linalg.Exact, blocks), new(big.Rat).SetInt(denominator)}
}

// indexIn is entry k of a list of indices, where nil lists them all.
func indexIn(list []int, k int) int {
	if list == nil {
		return k
	}
	return list[k]
}

// basisOf lets allowForTies work on a set T of points that are dependent in the feature
// space of a kernel that is not rational. It returns a basis B of them and an H such
// that some optimum has ‖δ‖ ≤ H²‖M_B⁻¹‖‖r‖, or nil if it cannot. Without a known
// dependence B is T.
//
// The surrogate writes each point as an exact affine combination of B: a column of
// A = [I N]. If the targets combine in the same way, null vectors of A change
// nothing, and removing those that agree with δ in sign leaves an optimum whose δ
// uses independent columns. By Cramer's rule ‖δ‖ ≤ H‖Aδ‖ then, where H/|B| bounds
// every ratio of two minors of N; and δᵀKδ ≥ ‖Aδ‖²/‖M_B⁻¹‖.
func (d *dual) basisOf(ctx context.Context, set []int) (basis []int, h precision.Bound) {
	const mostSeconds = 2 // reduce is many times slower than exactSeconds allows for
	h = precision.Pow2(0)
	if d.kernel.Rational() || !d.hasSurrogate() || d.exactSeconds(len(set), 0) > mostSeconds {
		return set, h
	}
	// Adding 1 to every entry makes linear dependence affine.
	rows := d.surrogate(ctx).block(ctx, set, set)
	for _, row := range rows {
		for _, entry := range row {
			entry.Add(entry, whole(1))
		}
	}
	basis = picked(set, reduce(ctx, rows))
	if len(basis) == len(set) {
		return set, h
	}
	for c, i := range set {
		column := mapped(rows[:len(basis)], func(row []*big.Rat) *big.Rat { return row[c] })
		target := new(big.Rat)
		var size precision.Bound
		for r, x := range column {
			target.Add(target, new(big.Rat).Mul(x, whole(d.vars[basis[r]].target)))
			size = size.Add(precision.FromRat(x, errorBits).MaxAbs())
		}
		if target.Cmp(whole(d.vars[i].target)) != 0 || ctx.Err() != nil {
			return nil, h
		}
		// A minor is at most the product of its columns' sizes (each 1 or more, as a column
		// sums to 1), and if it is not 0, at least the reciprocal of their denominators'.
		_, denominator := overCommonDenominator(column)
		h = h.Mul(size).Mul(precision.FromInt(denominator, 0).MaxAbs())
	}
	return basis, h.Mul(precision.BoundOf(float64(len(basis))))
}

// reduce brings a square matrix to reduced row echelon form and returns its pivot columns.
func reduce(ctx context.Context, rows [][]*big.Rat) (pivots []int) {
	for c := range rows {
		top := len(pivots)
		r := slices.IndexFunc(rows[top:], func(row []*big.Rat) bool { return row[c].Sign() != 0 })
		if r < 0 {
			continue
		}
		rows[top], rows[top+r] = rows[top+r], rows[top]
		pivots = append(pivots, c)
		pivot := rows[top][c]
		rows[top] = mapped(rows[top], func(x *big.Rat) *big.Rat { return new(big.Rat).Quo(x, pivot) })
		for r, row := range rows {
			if r == top || row[c].Sign() == 0 || ctx.Err() != nil {
				continue
			}
			for j := len(row) - 1; j >= c; j-- { // downward, so that the factor row[c] changes last
				row[j].Sub(row[j], new(big.Rat).Mul(row[c], rows[top][j]))
			}
		}
	}
	return pivots
}
