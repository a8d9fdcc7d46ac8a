package fixed

// One long entry widens every entry of its matrix, and so do rows of very different
// sizes, and the cost of a product grows faster than the width. But most words of
// such a matrix only repeat the sign. So each row is cut into pieces that leave
// those words out, each with an exponent of its own, and the pieces are multiplied.

import (
	"math/big"
	"slices"
)

// narrowWords is the width up to which cutting cannot pay.
const narrowWords = 5

// pieces stands for a matrix. Unless it is whole, row i of that is the sum of
// the rows first[i] ≤ r < first[i+1] of Matrix, each times 2^shifts[r].
type pieces struct {
	*Matrix
	first, shifts []int
	top           int // of the matrix that it stands for
}

func (p pieces) whole() bool { return p.first == nil }

// rowsOf returns the range of the pieces of row i.
func (p pieces) rowsOf(i int) (from, to int) {
	if p.whole() {
		return i, i + 1
	}
	return p.first[i], p.first[i+1]
}

func (p pieces) shift(r int) int {
	if p.whole() {
		return 0
	}
	return p.shifts[r]
}

func (p pieces) wholeRows() int {
	if p.whole() {
		return p.rows
	}
	return len(p.first) - 1
}

// A piece is the digits from ≤ k < to of one row. Digit k of an entry is its word k,
// read as signed, plus the top bit of word k − 1; so it is 0 if it repeats the sign.
type piece struct{ row, from, to int }

// cutRows returns m with no trailing zeros, in pieces if those are much narrower
// and not many more.
func cutRows(m *Matrix) pieces {
	list := m.planPieces()
	if list == nil {
		return pieces{Matrix: m.Round(Exact), top: m.Top()}
	}
	longest := 0
	for _, p := range list {
		longest = max(longest, p.to-p.from)
	}
	cut := allocate(len(list), m.cols, 64*longest, 0)
	lows := make([]int, len(list)) // the trailing zeros of each piece
	m.inBands(len(list), 8*cut.rowStep, func(from, to int) {
		for j := range m.cols {
			for r, p := range list[from:to] {
				// Rounding to the piece's first word adds the top bit of the word below.
				cut.at(from+r, j).addShifted(m.at(p.row, j)[:p.to], 64*p.from, 0)
			}
		}
		for r := from; r < to; r++ {
			lows[r] = -max(cut.spanOf(r, r+1).trailing, 0)
		}
	})
	result := pieces{Matrix: cut.measure().ShiftRows(lows, Exact).Scale(m.exp), top: m.Top()}
	result.first = make([]int, m.rows+1)
	for r, p := range list {
		result.shifts = append(result.shifts, 64*p.from-lows[r])
		result.first[p.row+1]++
	}
	for i := range m.rows {
		result.first[i+1] += result.first[i]
	}
	return result
}

// planPieces covers the digits that are not zero, or returns nil if that does not pay.
// No piece is longer than most rows need.
func (m *Matrix) planPieces() []piece {
	width := wordsFor(m.size - m.trailing)
	if width <= narrowWords {
		return nil
	}
	used, runs := m.usedDigits(), make([]int, m.rows)
	for i := range used {
		run := 0
		for _, digit := range used[i] {
			run++
			if digit == 0 {
				run = 0
			}
			runs[i] = max(runs[i], run)
		}
	}
	slices.Sort(runs)
	longest := max(runs[m.rows*9/10], 1)
	var list []piece
	for i := range used {
		for from := 0; from < m.width; from++ {
			if used[i][from] == 0 {
				continue
			}
			to := min(from+longest, m.width)
			for used[i][to-1] == 0 {
				to--
			}
			list = append(list, piece{i, from, to})
			from = to - 1
		}
	}
	if 2*longest > width || len(list)*longest > m.rows*width/2 {
		return nil
	}
	return list
}

// usedDigits returns, for each digit of each row, a word that is 0 only if that digit is in all of the row.
func (m *Matrix) usedDigits() [][]big.Word {
	used := make([][]big.Word, m.rows)
	m.inBands(m.rows, m.cols*m.width, func(from, to int) {
		for i := from; i < to; i++ {
			used[i] = make([]big.Word, m.width)
		}
		for j := range m.cols {
			for i := from; i < to; i++ {
				var sign big.Word
				entry := m.at(i, j)
				digits := used[i][:len(entry)]
				for k, w := range entry {
					digits[k] |= w ^ sign
					sign = big.Word(int64(w) >> 63)
				}
			}
		}
	})
	return used
}

// join adds up the exact products of x's pieces with y's, and rounds the sums to the unit.
func (x pieces) join(y pieces, products *Matrix, unit int) *Matrix {
	carries := productSize(x.Matrix, y.Matrix) - x.size - y.size
	top := x.top + y.top + carries
	z := allocate(x.wholeRows(), y.wholeRows(), top-unit+1, unit)
	return z.fill(8, func(from, to int) {
		sum := make(integer, wordsFor(top-products.exp+1))
		for i := from; i < to; i++ {
			firstX, endX := x.rowsOf(i)
			for j := range z.cols {
				clear(sum)
				firstY, endY := y.rowsOf(j)
				for r := firstX; r < endX; r++ {
					for s := firstY; s < endY; s++ {
						sum.addShifted(products.at(r, s), -x.shift(r)-y.shift(s), 0)
					}
				}
				z.at(i, j).addShifted(sum, unit-products.exp, 0)
			}
		}
	})
}
