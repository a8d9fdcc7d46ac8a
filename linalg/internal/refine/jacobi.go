package refine

import (
	"context"
	"math/big"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
)

// maxJacobiSize is the largest matrix for which Jacobi's method is worth the wait.
const maxJacobiSize = 160

// jacobi returns candidate eigenvectors of a, as rows, by cyclic two-sided Jacobi
// rotations in big.Float. It is the fallback when refinement stalls, and its
// candidates go through the same certificate.
func jacobi(ctx context.Context, a *fixed.Matrix, bits int) *fixed.Matrix {
	const maxSweeps, guardBits = 60, 32
	n, _ := a.Dims()
	prec := uint(bits + guardBits)
	h := bigFloats(a, prec)
	v := bigFloats(fixed.Identity(n), prec)
	negligible := a.Top() - bits - guardBits/4
	for sweep, turned := 0, true; turned && sweep < maxSweeps; sweep++ {
		turned = false
		for p := range n {
			for q := p + 1; q < n && ctx.Err() == nil; q++ {
				if h[p][q].Sign() == 0 || h[p][q].MantExp(nil) < negligible {
					continue
				}
				rotate := planeRotation(h[p][p], h[q][q], h[p][q], prec)
				for k := range n {
					rotate(h[p][k], h[q][k])
					rotate(v[p][k], v[q][k])
				}
				for k := range n {
					rotate(h[k][p], h[k][q])
				}
				h[p][q].SetInt64(0)
				h[q][p].SetInt64(0)
				turned = true
			}
		}
	}
	return fixed.FromInts(n, n, 1, -bits, func(z *big.Int, _ *fixed.Scratch, i, j int) {
		new(big.Float).SetMantExp(v[i][j], bits).Int(z)
	})
}

func bigFloats(a *fixed.Matrix, prec uint) [][]*big.Float {
	n, _ := a.Dims()
	rows := make([][]*big.Float, n)
	for i := range rows {
		for j := range n {
			rows[i] = append(rows[i], new(big.Float).SetPrec(prec).Set(a.Ball(i, j).Mid()))
		}
	}
	return rows
}

// planeRotation returns the smaller rotation (x, y) ← (cx − sy, sx + cy) that
// makes the symmetric 2×2 matrix with diagonal pp, qq and corner pq diagonal.
func planeRotation(pp, qq, pq *big.Float, prec uint) func(x, y *big.Float) {
	number := func() *big.Float { return new(big.Float).SetPrec(prec) }
	one := big.NewFloat(1)
	hypot := func(x *big.Float) *big.Float {
		z := number().Mul(x, x)
		return z.Sqrt(z.Add(z, one))
	}
	cotangent := number().Quo(number().Sub(qq, pp), number().Add(pq, pq)) // of twice the angle
	tangent := number().Quo(one, number().Add(number().Abs(cotangent), hypot(cotangent)))
	if cotangent.Sign() < 0 {
		tangent.Neg(tangent)
	}
	c := number().Quo(one, hypot(tangent))
	s := number().Mul(tangent, c)
	cx, sy := number(), number()
	sx, cy := number(), number()
	return func(x, y *big.Float) {
		cx.Mul(c, x)
		sy.Mul(s, y)
		sx.Mul(s, x)
		cy.Mul(c, y)
		x.Sub(cx, sy)
		y.Add(sx, cy)
	}
}
