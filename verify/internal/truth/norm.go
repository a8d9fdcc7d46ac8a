package truth

import (
	"context"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
)

// quickNorm bounds the 2-norm of m by its longest row, which it names, and by its
// Frobenius norm.
func quickNorm(m *linalg.Matrix) (norm audit.Range, longestRow int) {
	var longest precision.Bound
	for i, square := range linalg.RowDots(m.Mid(), m.Mid()) {
		if longest.Less(square.MinAbs()) {
			longest = square.MinAbs()
			longestRow = i
		}
	}
	return audit.Range{Low: longest.SqrtDown().SubDown(m.Radius()), High: m.Norm()}, longestRow
}

// sharpNorm bounds the 2-norm of m closely, by a proved SVD of its midpoint.
func sharpNorm(ctx context.Context, m *linalg.Matrix) (audit.Range, error) {
	const digits, bits = 9, 30
	rows, cols := m.Dims()
	source := linalg.Source{Rows: rows, Cols: cols, Enclose: func(context.Context, int) *linalg.Matrix { return m.Mid() }}
	svd, err := linalg.SVD(ctx, source, linalg.Options{Digits: digits, Accept: func(values []precision.Ball) bool {
		return !values[0].MinAbs().Scale(-bits).Less(values[0].Rad())
	}})
	if err != nil {
		return audit.Anything(), err
	}
	return audit.RangeOf(svd.Values[0].Widen(m.Radius())), nil
}
