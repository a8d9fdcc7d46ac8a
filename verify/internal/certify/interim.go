package certify

import (
	"context"
	"math"
	"math/big"

	"github.com/truedigits/truedigits/linalg"
)

func integers(m *linalg.Matrix) (entry func(z *big.Int, i, j int) *big.Int, exp int) {
	rows, cols := m.Dims()
	exp = math.MaxInt
	for k := range rows * cols {
		if mid := m.At(k/cols, k%cols).Mid(); mid.Sign() != 0 {
			exp = min(exp, mid.MantExp(nil)-int(mid.MinPrec()))
		}
	}
	if exp == math.MaxInt {
		exp = 0
	}
	return func(z *big.Int, i, j int) *big.Int {
		new(big.Float).SetMantExp(m.At(i, j).Mid(), -exp).Int(z)
		return z
	}, exp
}

func approximate(inv *linalg.Inverse, n, bits int) *linalg.Matrix {
	return inv.Solve(context.Background(), linalg.Identity(n), bits).Mid()
}
