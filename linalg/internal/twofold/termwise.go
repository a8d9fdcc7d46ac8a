package twofold

import (
	"context"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/parallel"
)

// The product of a few rows with a large matrix, summed term by term in two words.
// That reads the matrix once, where its slices would each be written, packed and read.

// The matrix is taken termwiseTerms rows and termwiseCols columns at a time.
const termwiseTerms, termwiseCols = 32, 256

func isThin(x, y dense.Matrix) bool {
	const mostRows = 16
	return x.Rows <= mostRows && y.Cols >= 2*termwiseCols
}

// termwiseAccuracy is [Accuracy] for termwise. Each word of x adds a term, which errs by at
// most Roundoff times the magnitudes summed so far; and those are at most ‖x‖·longest.
func termwiseAccuracy(terms int) float64 { return dense.Up(2 * float64(terms) * Roundoff) }

// termwise returns x·y.
func termwise(ctx context.Context, x, y Matrix) Matrix {
	terms, cols := y.High.Rows, y.High.Cols
	z := New(x.High.Rows, cols)
	parallel.Each((cols+termwiseCols-1)/termwiseCols, x.High.Rows*terms*termwiseCols, func(band int) {
		left, right := band*termwiseCols, min((band+1)*termwiseCols, cols)
		sums, store := z.ColRange(left, right), New(termwiseTerms, right-left)
		for from := 0; from < terms && ctx.Err() == nil; from += termwiseTerms {
			to := min(from+termwiseTerms, terms)
			panel := y.RowRange(from, to).ColRange(left, right).copiedTo(store.RowRange(0, to-from))
			for i := range x.High.Rows {
				sums.Row(i).addCombination(x.ColRange(from, to).Row(i), panel)
			}
		}
	})
	return z
}

// copiedTo copies the words that m has to store, and returns those.
func (m Matrix) copiedTo(store Matrix) Matrix {
	store.High.Copy(m.High)
	if !m.hasLow() {
		return Matrix{High: store.High}
	}
	store.Low.Copy(m.Low)
	return store
}

// addCombination adds factors·m to v.
func (v Vector) addCombination(factors Vector, m Matrix) {
	for k, factor := range factors.High {
		row := m.Row(k)
		v.AddMultiple(factor, row)
		if low := factors.low(k); low != 0 {
			v.AddMultiple(low, row)
		}
	}
}
