package svm

// Linear algebra in rationals.

import (
	"context"
	"math/big"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
)

// rationalGram is a matrix of binary fractions over one denominator.
type rationalGram struct {
	numerators  *gram
	denominator *big.Rat
}

func newRationalGram(cols int, numerator func(i, j int) ball, denominator *big.Int) *rationalGram {
	return &rationalGram{newGram(cols, linalg.Exact, numerator), new(big.Rat).SetInt(denominator)}
}

func ratOf(x ball) *big.Rat {
	r, _ := x.Mid().Rat(nil)
	return r
}

// combine returns Σᵢ βᵢ·(row i), or nonsense once ctx is cancelled.
func (k *rationalGram) combine(ctx context.Context, beta []*big.Rat) []*big.Rat {
	numerators, common := overCommonDenominator(beta)
	sums := k.numerators.combine(ctx, mapped(numerators, func(n *big.Int) ball { return precision.FromInt(n, 0) }))
	denominator := new(big.Rat).Mul(k.denominator, new(big.Rat).SetInt(common))
	return mapped(sums, func(sum ball) *big.Rat {
		if ctx.Err() != nil {
			return new(big.Rat)
		}
		return new(big.Rat).Quo(ratOf(sum), denominator)
	})
}

// solveBordered solves Kβ + b·1 = right and Σβ = total on a set of points. It
// returns β and then b, or nil if the points are dependent or ctx is cancelled.
func (k *rationalGram) solveBordered(ctx context.Context, set []int, right []*big.Rat, total *big.Rat) []*big.Rat {
	// The system is [N 1; 1 0]·(β, b·D) = (right·D, total). Its right side is cleared
	// of fractions apart, so that it does not lengthen the matrix's entries.
	n := len(set)
	scaled := mapped(right, func(x *big.Rat) *big.Rat { return new(big.Rat).Mul(x, k.denominator) })
	integers, common := overCommonDenominator(append(scaled, total))
	rows := make([][]*big.Int, n+1)
	for r := range rows {
		row := []*big.Rat{}
		for _, j := range set {
			if r < n {
				row = append(row, ratOf(k.numerators.entry(set[r], j)))
			} else {
				row = append(row, whole(1))
			}
		}
		if rows[r], _ = overCommonDenominator(append(row, whole(min(n-r, 1)), new(big.Rat).SetInt(integers[r]))); ctx.Err() != nil {
			return nil
		}
	}
	solution, determinant := solveIntegers(ctx, rows)
	if solution == nil {
		return nil
	}
	common.Mul(common, determinant)
	result := mapped(solution, func(x *big.Int) *big.Rat { return new(big.Rat).SetFrac(x, common) })
	result[n].Quo(result[n], k.denominator)
	return result
}

func overCommonDenominator(list []*big.Rat) (numerators []*big.Int, common *big.Int) {
	common = big.NewInt(1)
	var rest big.Int
	for _, x := range list {
		if rest.Rem(common, x.Denom()).Sign() != 0 {
			common.Mul(common, rest.Quo(x.Denom(), rest.GCD(nil, nil, &rest, x.Denom())))
		}
	}
	return mapped(list, func(x *big.Rat) *big.Int {
		n := new(big.Int).Quo(common, x.Denom())
		return n.Mul(n, x.Num())
	}), common
}

// solveIntegers solves the square system whose right side is the last column, by
// Bareiss's elimination, in which every division is exact. The solution is
// numerators/denominator, or nil if the matrix is singular. It overwrites rows.
func solveIntegers(ctx context.Context, rows [][]*big.Int) (numerators []*big.Int, denominator *big.Int) {
	n, previous := len(rows), big.NewInt(1)
	for c := range n {
		r := c
		for r < n && rows[r][c].Sign() == 0 {
			r++
		}
		if r == n || ctx.Err() != nil {
			return nil, nil
		}
		rows[c], rows[r] = rows[r], rows[c]
		top := rows[c]
		parallel.Each(n-c-1, 1000*(n-c), func(r int) {
			row := rows[c+1+r]
			var x, y big.Int
			for j := c + 1; j <= n && ctx.Err() == nil; j++ {
				row[j].Quo(x.Sub(x.Mul(row[j], top[c]), y.Mul(row[c], top[j])), previous)
			}
		})
		previous = top[c]
	}
	numerators = make([]*big.Int, n)
	for r := n - 1; r >= 0; r-- {
		x, term := new(big.Int).Mul(rows[r][n], previous), new(big.Int)
		for j := r + 1; j < n; j++ {
			x.Sub(x, term.Mul(rows[r][j], numerators[j]))
		}
		if numerators[r] = x.Quo(x, rows[r][r]); ctx.Err() != nil {
			return nil, nil
		}
	}
	return numerators, previous
}
