package svm

import (
	"context"
	"math/big"
	"slices"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/kernel"
)

// basisOf lets allowForTies work on a set T of points that are dependent in the
// arc-cosine kernel's feature space. It returns a basis B of them and an H such that
// some optimum has ‖δ‖ ≤ H²‖M_B⁻¹‖‖r‖, or nil if it cannot. For other kernels B is T.
//
// The skeleton writes each point as an exact affine combination of B: a column of
// A = [I N]. If the targets combine in the same way, null vectors of A change
// nothing, and removing those that agree with δ in sign leaves an optimum whose δ
// uses independent columns. By Cramer's rule ‖δ‖ ≤ H‖Aδ‖ then, where H/|B| bounds
// every ratio of two minors of N; and δᵀKδ ≥ ‖Aδ‖²/‖M_B⁻¹‖.
func (d *dual) basisOf(ctx context.Context, set []int) (basis []int, h precision.Bound) {
	const mostSeconds = 2 // reduce is many times slower than exactSeconds allows for
	h = precision.Pow2(0)
	if d.kernel.Name != kernel.ArcCos || d.exactSeconds(len(set), 0) > mostSeconds {
		return set, h
	}
	k := d.skeleton(ctx)
	rows := mapped(set, func(i int) []*big.Rat {
		return mapped(set, func(j int) *big.Rat { return new(big.Rat).Add(ratOf(k.numerators.entry(i, j)), k.denominator) })
	})
	pivots := reduce(ctx, rows)
	if basis = picked(set, pivots); len(basis) == len(set) {
		return set, h
	}
	for c, i := range set {
		column := mapped(rows[:len(basis)], func(row []*big.Rat) *big.Rat { return row[c] })
		target, size := new(big.Rat), precision.Bound{}
		for r, x := range column {
			target.Add(target, new(big.Rat).Mul(x, whole(d.vars[basis[r]].target)))
			size = size.Add(precision.FromRat(x, 64).MaxAbs())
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
		rows[top], rows[top+r], pivots = rows[top+r], rows[top], append(pivots, c)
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
