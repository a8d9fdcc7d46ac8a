package truth

import (
	"context"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
)

// Norm is a 2-norm that is proved to lie in [Low, High].
type Norm struct{ Low, High precision.Bound }

// QuickNorm bounds the 2-norm of m by its longest row and by its Frobenius norm.
func QuickNorm(m *linalg.Matrix) Norm {
	var longest precision.Bound
	for _, square := range linalg.RowDots(m.Mid(), m.Mid()) {
		longest = longest.Max(square.MinAbs())
	}
	return Norm{longest.SqrtDown().SubDown(m.Radius()), m.Norm()}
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
	return Norm{largest.MinAbs(), largest.MaxAbs()}
}
