package certify

import (
	"context"
	"math/big"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
)

// unrounded is a precision at which no product of input entries is rounded.
const unrounded = 1 << 30

func over(numerators *linalg.Matrix, denominator *big.Int) exact.Matrix {
	return exact.Matrix{Numerators: numerators, Denominator: denominator}
}

// binary is the midpoint of m as an exact matrix.
func binary(m *linalg.Matrix) exact.Matrix { return over(m.Mid(), big.NewInt(1)) }

// ones is a column of n ones.
func ones(n int) *linalg.Matrix { return linalg.Identity(1).Pick(make([]int, n)) }

func product(x, y *big.Int) *big.Int { return new(big.Int).Mul(x, y) }

func divided(x precision.Bound, by *big.Int) precision.Bound {
	return x.Div(precision.Below(new(big.Float).SetInt(by)))
}

func times(ctx context.Context, x, y exact.Matrix) exact.Matrix {
	return over(linalg.Mul(ctx, x.Numerators, y.Numerators, linalg.Exact), product(x.Denominator, y.Denominator))
}

func plus(x, y exact.Matrix) exact.Matrix {
	sum := linalg.Add(exact.Times(x.Numerators, y.Denominator), exact.Times(y.Numerators, x.Denominator))
	return over(sum, product(x.Denominator, y.Denominator))
}

// entryOf returns an entry of a column.
func entryOf(column exact.Matrix, i int) *big.Rat {
	x, _ := column.Numerators.At(i, 0).Mid().Rat(nil)
	return x.Quo(x, new(big.Rat).SetInt(column.Denominator))
}
