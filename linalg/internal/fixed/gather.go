package fixed

import (
	"math"
	"math/big"
	"math/bits"
	"sync"

	"github.com/truedigits/truedigits/linalg/parallel"
)

// Term is Sign·2^Exp times entry (Row, Col) of a matrix. The zero value is 0.
type Term struct{ Row, Col, Exp, Sign int }

// Gather returns the matrix whose entries are terms of m, exactly. It permutes, scales
// by powers of two, and takes triangles.
func (m *Matrix) Gather(rows, cols int, term func(i, j int) Term) *Matrix {
	top, bottom := math.MinInt, math.MaxInt
	var mu sync.Mutex
	parallel.Each(rows, 10*cols, func(i int) {
		rowTop, rowBottom := math.MinInt, math.MaxInt
		for j := range cols {
			t := term(i, j)
			if t.Sign == 0 {
				continue
			}
			if low, nonzero := m.EntryBottom(t.Row, t.Col); nonzero {
				rowTop = max(rowTop, m.EntryTop(t.Row, t.Col)+t.Exp)
				rowBottom = min(rowBottom, low+t.Exp)
			}
		}
		mu.Lock()
		defer mu.Unlock()
		top, bottom = max(top, rowTop), min(bottom, rowBottom)
	})
	if top < bottom {
		return Zero(rows, cols)
	}
	z := allocate(rows, cols, top-bottom+1, bottom)
	return z.fill(8, func(from, to int) {
		for i := from; i < to; i++ {
			for j := range cols {
				if t := term(i, j); t.Sign != 0 {
					z.at(i, j).addShifted(m.at(t.Row, t.Col), z.exp-m.exp-t.Exp, big.Word(t.Sign>>1))
				}
			}
		}
	})
}

// EntryBottom is the largest exponent such that entry (i, j) is a multiple of
// 2^bottom, unless the entry is zero.
func (m *Matrix) EntryBottom(i, j int) (bottom int, nonzero bool) {
	for k, w := range m.at(i, j) {
		if w != 0 {
			return m.exp + 64*k + bits.TrailingZeros(uint(w)), true
		}
	}
	return 0, false
}

// thinRows is the most rows of y for which reducing x to residues costs more than
// multiplying word by word.
const thinRows = 4

// ThinDots returns x·yᵀ exactly if y has few rows, all of short entries, and else nil.
func ThinDots(x, y *Matrix) *Matrix {
	const mostWordProducts = 16
	if y.rows == 0 || y.rows > thinRows || y.rows*wordsFor(x.size)*wordsFor(y.size) > mostWordProducts {
		return nil
	}
	columns := make([]*Matrix, y.rows)
	for j := range columns {
		repeated := y.view(j, j+1)
		repeated.rows, repeated.rowStep = x.rows, 0
		columns[j] = RowDots(x, repeated).T()
	}
	return Stack(columns...).T()
}
