package truth

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
)

// Norm is the 2-norm of a ball of matrices: proved to lie in [Low, High].
type Norm struct {
	Low, High precision.Bound
	// Estimate comes from power iteration, and is usually a few percent low.
	Estimate precision.Bound
}

// QuickNorm bounds the 2-norm of m by ‖Mx‖/‖x‖ and by the Frobenius norm.
func QuickNorm(m *linalg.Matrix) Norm {
	const steps = 12
	n := Norm{High: m.Norm()}
	if n.High.IsInf() || m.Mid().IsZero() {
		return n
	}
	exp := m.Mid().Norm().Exp()
	a := m.Scale(-exp).ApproxFloats()
	rows, cols := a.Dims()
	x, y := mat.NewVecDense(cols, nil), mat.NewVecDense(rows, nil)
	random := rand.New(rand.NewPCG(1, 1))
	for i := range rows {
		y.SetVec(i, random.Float64()-0.5)
	}
	for range steps {
		x.MulVec(a.T(), y)
		x.ScaleVec(1/max(x.Norm(2), math.SmallestNonzeroFloat64), x)
		y.MulVec(a, x)
	}
	if ratio := y.Norm(2); ratio > 0 {
		n.Estimate = precision.BoundOf(ratio).Scale(exp)
		// ‖a‖_F ≤ 1, so this covers the rounding of a, of the product and of both norms.
		rounding := precision.BoundOf(float64(rows + 2*cols + 16)).Scale(exp - 51)
		n.Low = n.Estimate.SubDown(rounding.Add(m.Radius()))
	}
	return n
}

// SharpNorm bounds the 2-norm of m closely, by a proved SVD of its midpoint.
func SharpNorm(ctx context.Context, m *linalg.Matrix) Norm {
	rows, cols := m.Dims()
	source := linalg.Source{Rows: rows, Cols: cols, Enclose: func(context.Context, int) *linalg.Matrix { return m.Mid() }}
	svd, err := linalg.SVD(ctx, source, linalg.Options{Digits: 9, Accept: func(values []precision.Ball) bool {
		return !values[0].MinAbs().Scale(-30).Less(values[0].Rad())
	}})
	if err != nil {
		return QuickNorm(m)
	}
	largest := svd.Values[0].Widen(m.Radius())
	return Norm{Low: largest.MinAbs(), High: largest.MaxAbs(), Estimate: precision.Above(largest.Mid())}
}
