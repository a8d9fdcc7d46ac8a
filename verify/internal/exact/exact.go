// Package exact holds matrices of rational numbers, with no rounding.
package exact

import (
	"context"
	"errors"
	"math/big"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
)

// Matrix is Numerators/Denominator. The numerators are binary fractions, with
// radius 0, and the denominator is positive.
type Matrix struct {
	Numerators  *linalg.Matrix
	Denominator *big.Int
}

// FromFloats returns the finite matrix a.
func FromFloats(a mat.Matrix) Matrix {
	return Matrix{linalg.FromFloats(a, linalg.Exact), big.NewInt(1)}
}

// maxBits bounds the size of all the numerators together.
const maxBits = 8 << 30

// FromRats returns the matrix of the entries, which are listed row by row.
func FromRats(rows, cols int, entries []*big.Rat) (Matrix, error) {
	common := big.NewInt(1) // the odd part of the least common denominator
	var odd, rest big.Int
	for _, x := range entries {
		odd.Rsh(x.Denom(), x.Denom().TrailingZeroBits())
		if rest.Rem(common, &odd).Sign() != 0 {
			common.Mul(common, odd.Quo(&odd, rest.GCD(nil, nil, &rest, &odd)))
			if common.BitLen() > min(1<<20, maxBits/len(entries)) {
				return Matrix{}, errors.New("the exact entries have too large a common denominator; round them to decimals or to float64")
			}
		}
	}
	numerators := linalg.FromBalls(rows, cols, linalg.Exact, func(i, j int) precision.Ball {
		x := entries[i*cols+j]
		twos := x.Denom().TrailingZeroBits()
		n := new(big.Int).Rsh(x.Denom(), twos)
		return precision.FromInt(n.Mul(n.Quo(common, n), x.Num()), -int(twos))
	})
	return Matrix{numerators, common}, nil
}

// Source returns m as linalg takes it.
func (m Matrix) Source() linalg.Source { return linalg.RationalSource(m.Numerators, m.Denominator) }

// T returns the transpose of m.
func (m Matrix) T() Matrix { return Matrix{m.Numerators.T(), m.Denominator} }

// Centered subtracts from each column its mean.
func (m Matrix) Centered(ctx context.Context) Matrix {
	rows, _ := m.Numerators.Dims()
	return Matrix{CenteredTimesRows(ctx, m.Numerators), new(big.Int).Mul(m.Denominator, big.NewInt(int64(rows)))}
}

// CenteredTimesRows returns n·x − 11ᵀx for an x of n rows: n times x with its
// columns' means taken off. It does not round.
func CenteredTimesRows(ctx context.Context, x *linalg.Matrix) *linalg.Matrix {
	rows, _ := x.Dims()
	mid, n := x.Mid(), precision.FromInt64(int64(rows))
	sums := ColumnSums(ctx, mid)
	centered := linalg.Sub(mid.ScaleRows([]precision.Ball{n}, linalg.Exact), sums.Pick(make([]int, rows)))
	return centered.Widen(x.Radius().Mul(n.MaxAbs())) // centring is a projection
}

// ColumnSums adds up the rows of m with no rounding.
func ColumnSums(ctx context.Context, m *linalg.Matrix) *linalg.Matrix {
	rows, _ := m.Dims()
	return linalg.Mul(ctx, linalg.Identity(1).Pick(make([]int, rows)).T(), m, linalg.Exact)
}

// Times returns n·m with no rounding.
func Times(m *linalg.Matrix, n *big.Int) *linalg.Matrix {
	return m.ScaleRows([]precision.Ball{precision.FromInt(n, 0)}, linalg.Exact)
}
