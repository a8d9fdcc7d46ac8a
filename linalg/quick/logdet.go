package quick

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/internal/twofold"
	"github.com/truedigits/truedigits/precision"
)

// LogDet encloses ½·log det(AᵀA), which for a square matrix is log |det A|. It costs
// about twice as much as Factor. The radius is typically below 10⁻¹⁸, and at most 10⁻⁹.
//
// It is half the logarithm of det(BᵀB), less that of the product of T's diagonal.
func (s *System) LogDet(ctx context.Context) precision.Ball {
	const bits = 128
	transposed := s.a.T()
	levels := twofold.LevelsFor(transposed, finestError/s.size)
	b := transposed.Times(ctx, twofold.Matrix{High: s.inverse}, levels)
	apart := dense.Up(transposed.Error(levels) * s.size)

	// E is BᵀB − I. A change of E moves log det(I + E) by at most 2√n times its Frobenius norm.
	basis := twofold.Unscaled(b.T(), 0)
	const gramLevels = 3
	gram := basis.Times(ctx, b, gramLevels)
	size := b.High.Frobenius()
	gramError := dense.Up(basis.Error(gramLevels)*size + apart*(2*size+apart)) // in the Frobenius norm
	e := gram.High
	for j := range e.Rows {
		e.Row(j)[j] = gram.At(j, j).Minus(twofold.Number{High: 1})
	}
	eSize := e.Frobenius()
	eError := dense.Up(gramError + 2*dense.Roundoff*eSize)
	sum := logDetNearIdentity(ctx, e, eSize).Widen(precision.BoundOf(dense.Up(2 * math.Sqrt(float64(e.Rows)) * eError)))

	product, exp := precision.FromInt64(1), 0
	for j := range e.Rows {
		product = product.Mul(precision.FromFloat64(s.inverse.At(j, j)).Abs(), bits)
		exp += s.exps[j]
	}
	if ctx.Err() != nil || !(eSize+eError <= 0.25) {
		return sum.Widen(precision.Infinite())
	}
	return sum.Scale(-1).Sub(precision.Log(product.Scale(-exp), bits), bits)
}

// logDetNearIdentity encloses log det(I + E), for ‖E‖_F ≤ size ≤ ¼, by the series in the
// traces of E's powers. What follows the fourth is below size⁵.
func logDetNearIdentity(ctx context.Context, e dense.Matrix, size float64) precision.Ball {
	square := dense.Mul(ctx, e, e)
	eT, squareT := e.T().Clone(), square.T().Clone()
	var traces [4]float64
	for j := range e.Rows {
		traces[0] += e.At(j, j)
		traces[1] += square.At(j, j)
		traces[2] += dense.Dot(square.Row(j), eT.Row(j))
		traces[3] += dense.Dot(square.Row(j), squareT.Row(j))
	}
	n := float64(e.Rows)
	sum := floats.Dot(traces[:], []float64{1, -1.0 / 2, 1.0 / 3, -1.0 / 4})
	rounding := (4*n + 8) * dense.Roundoff * (math.Sqrt(n)*size + size*size)
	return precision.FromFloat64(sum).Widen(precision.BoundOf(dense.Up(rounding + math.Pow(size, 5))))
}
