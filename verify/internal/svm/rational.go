package svm

// Linear algebra in rationals.

import (
	"context"
	"math/big"
	"slices"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/kernel"
)

// rationalGram is a matrix of binary fractions over one denominator. Once a context is
// cancelled its results are nonsense.
type rationalGram struct {
	numerators  *gram
	denominator *big.Rat
}

// rationalGramWith is a rational kernel between the variables and the rows of z.
func (d *dual) rationalGramWith(ctx context.Context, z exact.Matrix) *rationalGram {
	cols, _ := z.Numerators.Dims()
	g := d.newGram(cols, linalg.Exact, kernelBlocks(d.kernel, d.x, z, numerators))
	if d.kernel.Name == kernel.Linear && d.x.Denominator.Cmp(z.Denominator) == 0 {
		g.lowRank = func(ctx context.Context, beta []ball) []ball {
			return throughFeatures(ctx, d.x.Numerators, z.Numerators, linalg.Column(beta, linalg.Exact))
		}
	}
	first := []int{0}
	denominator := d.kernel.Pairs(ctx, pickRows(d.x, first), pickRows(z, first)).Denominator()
	return &rationalGram{g, new(big.Rat).SetInt(denominator)}
}

// ratOf returns the midpoint of x.
func ratOf(x ball) *big.Rat {
	r, _ := x.Mid().Rat(nil)
	return r
}

// block returns the entries in some rows and columns.
func (k *rationalGram) block(ctx context.Context, rows, cols []int) [][]*big.Rat {
	entry := k.numerators.blocks(ctx, rows, cols)
	return mapped(upTo(len(rows)), func(r int) []*big.Rat {
		return mapped(upTo(len(cols)), func(c int) *big.Rat {
			return new(big.Rat).Quo(ratOf(entry(r, c)), k.denominator)
		})
	})
}

// combine returns Σᵢ βᵢ·(row i).
func (k *rationalGram) combine(ctx context.Context, beta []*big.Rat) []*big.Rat {
	return applyExactly(ctx, beta, k.denominator, func(beta []ball) []ball { return k.numerators.combine(ctx, beta) })
}

// applyExactly returns linear(β)/denominator, for a linear map that does not round integers.
func applyExactly(ctx context.Context, beta []*big.Rat, denominator *big.Rat, linear func([]ball) []ball) []*big.Rat {
	integers, common := overCommonDenominator(beta)
	sums := linear(mapped(integers, func(n *big.Int) ball { return precision.FromInt(n, 0) }))
	denominator = new(big.Rat).Mul(denominator, new(big.Rat).SetInt(common))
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
	entry := k.numerators.blocks(ctx, set, set)
	rows := make([][]*big.Int, n+1)
	for r := range rows {
		row := append(slices.Repeat([]*big.Rat{whole(1)}, n), whole(0), new(big.Rat).SetInt(integers[r]))
		if r < n {
			for c := range n {
				row[c] = ratOf(entry(r, c))
			}
			row[n] = whole(1)
		}
		rows[r], _ = overCommonDenominator(row)
		if ctx.Err() != nil {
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
			shared := rest.GCD(nil, nil, &rest, x.Denom())
			common.Mul(common, rest.Quo(x.Denom(), shared))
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
	n := len(rows)
	lastPivot := big.NewInt(1)
	for c := range n {
		r := slices.IndexFunc(rows[c:], func(row []*big.Int) bool { return row[c].Sign() != 0 })
		if r < 0 || ctx.Err() != nil {
			return nil, nil
		}
		rows[c], rows[c+r] = rows[c+r], rows[c]
		top, below := rows[c], rows[c+1:]
		parallel.Each(len(below), entryCost*(n-c), func(r int) {
			row := below[r]
			var minor, term big.Int
			for j := c + 1; j <= n && ctx.Err() == nil; j++ {
				minor.Mul(row[j], top[c])
				minor.Sub(&minor, term.Mul(row[c], top[j]))
				row[j].Quo(&minor, lastPivot)
			}
		})
		lastPivot = top[c]
	}
	numerators = make([]*big.Int, n)
	var term big.Int
	for r := n - 1; r >= 0; r-- {
		if ctx.Err() != nil {
			return nil, nil
		}
		x := new(big.Int).Mul(rows[r][n], lastPivot)
		for j := r + 1; j < n; j++ {
			x.Sub(x, term.Mul(rows[r][j], numerators[j]))
		}
		numerators[r] = x.Quo(x, rows[r][r])
	}
	return numerators, lastPivot
}
