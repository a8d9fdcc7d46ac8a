// Package fixed implements matrices in binary fixed point: integers of one
// width that share one exponent. A matrix is never changed once it is built.
//
// An operation that takes a unit rounds its result to a multiple of 2^unit, and
// is within half of that of the exact result. With the unit Exact it does not round.
package fixed

import (
	"math"
	"math/big"
	"math/bits"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg/internal/pages"
	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
)

// Exact is a unit so small that nothing is rounded.
const Exact = -1 << 40

// Matrix is a matrix of integers times 2^exp.
type Matrix struct {
	rows, cols       int
	rowStep, colStep int // in words
	width            int // words per entry
	words            []big.Word
	exp              int
	bitSpan
}

// Zero returns a matrix of zeros.
func Zero(rows, cols int) *Matrix { return allocate(rows, cols, 0, 0) }

// Identity returns the n×n identity matrix.
func Identity(n int) *Matrix {
	m := allocate(n, n, 1, 0)
	for i := range n {
		m.at(i, i)[0] = 1
	}
	return m.measure()
}

// allocate returns zeros with room for integers in [−2^size, 2^size).
func allocate(rows, cols, size, exp int) *Matrix {
	w := wordsFor(max(size, 0))
	return &Matrix{
		rows: rows, cols: cols, rowStep: cols * w, colStep: w, width: w,
		words: pages.Zeros[big.Word](rows * cols * w), exp: exp, bitSpan: bitSpan{trailing: -1},
	}
}

// fill calls setRows on ranges of rows in parallel, and measures each while it is in the cache.
// cost estimates the nanoseconds that a word of the result takes.
func (m *Matrix) fill(cost int, setRows func(from, to int)) *Matrix {
	whole := bitSpan{trailing: -1}
	var mu sync.Mutex
	parallel.Ranges(m.rows, cost*m.rowStep, func(from, to int) {
		setRows(from, to)
		part := m.spanOf(from, to)
		mu.Lock()
		defer mu.Unlock()
		whole = whole.union(part)
	})
	m.bitSpan = whole
	return m
}

// inBands shares out so many rows, each of some cost, for work that goes along all the columns of m.
// If m is stored by columns it gives several at a time, since they lie together.
func (m *Matrix) inBands(rows, cost int, work func(from, to int)) {
	band := 1
	if m.colStep > m.rowStep {
		band = 16
	}
	parallel.Each(panels(rows, band), band*cost, func(b int) { work(b*band, min(b*band+band, rows)) })
}

// bitSpan says which bits some integers use.
type bitSpan struct {
	size     int // they lie in [−2^size, 2^size)
	trailing int // and are multiples of 2^trailing; −1 if all are zero
}

func (s bitSpan) union(t bitSpan) bitSpan {
	return bitSpan{max(s.size, t.size), int(min(uint(s.trailing), uint(t.trailing)))}
}

// measure finds the span of a new matrix.
func (m *Matrix) measure() *Matrix { return m.fill(1, func(int, int) {}) }

// spanOf finds the span of the rows from ≤ i < to.
func (m *Matrix) spanOf(from, to int) bitSpan {
	span := bitSpan{trailing: -1}
	if m.cols == 0 {
		return span
	}
	// The size shows in the top words and the trailing zeros in the bottom ones, so
	// the words between are seldom read.
	for k := m.width - 1; k >= 0 && span.size == 0; k-- {
		if magnitudes, _ := m.unionOfWords(from, to, k); magnitudes != 0 {
			span.size = 64*k + bits.Len(magnitudes)
		}
	}
	for k := 0; k < m.width && span.trailing < 0; k++ {
		if _, all := m.unionOfWords(from, to, k); all != 0 {
			span.trailing = 64*k + bits.TrailingZeros(all)
		}
	}
	return span
}

// unionOfWords returns the bits of word k that differ from the sign, and that are
// set, in any entry of some rows.
func (m *Matrix) unionOfWords(from, to, k int) (magnitudes, all uint) {
	for i := from; i < to; i++ {
		words, signs := m.words[i*m.rowStep+k:], m.words[i*m.rowStep+m.width-1:]
		for q := 0; q < m.cols*m.colStep; q += m.colStep {
			magnitudes |= uint(words[q]) ^ uint(int(signs[q])>>63)
			all |= uint(words[q])
		}
	}
	return magnitudes, all
}

func (m *Matrix) at(i, j int) integer { return m.words[i*m.rowStep+j*m.colStep:][:m.width] }

// Scratch is working storage that is reused from entry to entry.
type Scratch [3]big.Int

// FromInts builds the matrix whose entries, times 2^−unit, are the integers that
// entry puts in z. Each is below 2^(top−unit) in magnitude. Rows are built in
// parallel, and scratch is the calling goroutine's own.
func FromInts(rows, cols, top, unit int, entry func(z *big.Int, scratch *Scratch, i, j int)) *Matrix {
	m := allocate(rows, cols, top-unit, unit)
	return m.fill(50, func(from, to int) {
		var z big.Int
		var scratch Scratch
		for i := from; i < to; i++ {
			for j := range cols {
				entry(&z, &scratch, i, j)
				if z.BitLen() >= 64*m.width {
					panic("fixed: entry above its declared top")
				}
				m.at(i, j).setInt(&z)
			}
		}
	})
}

// FloatSpan returns exponents such that the finite entries data[i·stride+j] are
// below 2^top in magnitude and multiples of 2^bottom. Both are 0 if all are zero.
func FloatSpan(rows, cols, stride int, data []float64) (top, bottom int) {
	top, bottom = math.MinInt, math.MaxInt
	var mu sync.Mutex
	parallel.Ranges(rows, 3*cols, func(from, to int) {
		high, low := math.MinInt, math.MaxInt
		for i := from; i < to; i++ {
			for _, x := range data[i*stride:][:cols] {
				if mantissa, exp := splitFloat(math.Abs(x)); mantissa != 0 {
					high = max(high, exp+bits.Len64(uint64(mantissa)))
					low = min(low, exp+bits.TrailingZeros64(uint64(mantissa)))
				}
			}
		}
		mu.Lock()
		defer mu.Unlock()
		top, bottom = max(top, high), min(bottom, low)
	})
	if top < bottom {
		return 0, 0
	}
	return top, bottom
}

// FromFloats rounds the finite entries data[i·stride+j], all below 2^top.
func FromFloats(rows, cols, stride int, data []float64, top, unit int) *Matrix {
	m := allocate(rows, cols, top-unit+1, unit)
	return m.fill(5, func(from, to int) {
		for i := from; i < to; i++ {
			for j, x := range data[i*stride:][:cols] {
				if mantissa, exp := splitFloat(x); mantissa != 0 {
					m.at(i, j).addShifted(integer{big.Word(mantissa)}, unit-exp, 0)
				}
			}
		}
	})
}

// FromDense returns a to the given bits of its largest entry, and a bound on the
// 2-norm of what that changes. NaN and ±Inf give zeros and an infinite bound.
func FromDense(a mat.Matrix, bits int) (*Matrix, precision.Bound) {
	if t, ok := a.(mat.Transpose); ok {
		m, rounding := FromDense(t.Matrix, bits)
		return m.T(), rounding
	}
	dense, ok := a.(mat.RawMatrixer)
	if !ok {
		dense = mat.DenseCopyOf(a)
	}
	raw := dense.RawMatrix()
	top, bottom := FloatSpan(raw.Rows, raw.Cols, raw.Stride, raw.Data)
	if top > maxFloatTop {
		return Zero(raw.Rows, raw.Cols), precision.Infinite()
	}
	unit := max(bottom, top-bits)
	m := FromFloats(raw.Rows, raw.Cols, raw.Stride, raw.Data, top, unit)
	if unit > bottom {
		return m, RoundingError(raw.Rows, raw.Cols, unit)
	}
	return m, precision.Bound{}
}

// maxFloatTop bounds the exponent of a finite float64. NaN and ±Inf have the next.
const maxFloatTop = 1024

// Dims returns the shape of m.
func (m *Matrix) Dims() (rows, cols int) { return m.rows, m.cols }

// IsZero reports whether every entry is zero.
func (m *Matrix) IsZero() bool { return m.trailing < 0 }

// Top is an exponent such that no entry exceeds 2^Top in magnitude.
func (m *Matrix) Top() int { return m.exp + m.size }

// Bottom is the largest exponent such that every entry is a multiple of 2^Bottom.
func (m *Matrix) Bottom() int { return m.exp + max(m.trailing, 0) }

// Unit is the exponent of the integers that Int returns.
func (m *Matrix) Unit() int { return m.exp }

// Int sets z to entry (i, j) times 2^−Unit, and returns z.
func (m *Matrix) Int(z *big.Int, i, j int) *big.Int { return m.at(i, j).toInt(z) }

// EntryTop is an exponent such that entry (i, j) is at most 2^EntryTop in
// magnitude, and more than half of that unless it is zero or a power of two.
func (m *Matrix) EntryTop(i, j int) int { return m.exp + m.at(i, j).size() }

// Float returns entry (i, j) times 2^scale, within one unit in the last place.
func (m *Matrix) Float(i, j, scale int) float64 { return m.at(i, j).float(m.exp + scale) }

// Floats returns Float of every entry, row by row.
func (m *Matrix) Floats(scale int) []float64 {
	data := make([]float64, m.rows*m.cols)
	m.inBands(m.rows, 8*m.cols, func(from, to int) {
		for j := range m.cols {
			for i := from; i < to; i++ {
				data[i*m.cols+j] = m.Float(i, j, scale)
			}
		}
	})
	return data
}

// T returns the transpose, which shares m's storage.
func (m *Matrix) T() *Matrix {
	t := *m
	t.rows, t.cols, t.rowStep, t.colStep = m.cols, m.rows, m.colStep, m.rowStep
	return &t
}

// Scale returns m·2^exp, which shares m's storage.
func (m *Matrix) Scale(exp int) *Matrix {
	s := *m
	s.exp += exp
	return &s
}

// view returns the rows [from, to) in m's storage, with m's size and trailing zeros.
func (m *Matrix) view(from, to int) *Matrix {
	v := *m
	v.rows, v.words = to-from, m.words[min(from*m.rowStep, len(m.words)):]
	return &v
}

// Rows returns the listed rows of m.
func (m *Matrix) Rows(list []int) *Matrix {
	z := allocate(len(list), m.cols, m.size, m.exp)
	return z.fill(2, func(from, to int) {
		for i := from; i < to; i++ {
			if m.colStep == z.width && m.width == z.width {
				copy(z.words[i*z.rowStep:][:z.rowStep], m.words[list[i]*m.rowStep:])
				continue
			}
			for j := range m.cols {
				copy(z.at(i, j), m.at(list[i], j))
			}
		}
	})
}

// Slice returns the rows from ≤ i < to of m.
func (m *Matrix) Slice(from, to int) *Matrix {
	if from == 0 && to == m.rows {
		return m
	}
	list := make([]int, to-from)
	for k := range list {
		list[k] = from + k
	}
	return m.Rows(list)
}

// Repeat returns row i of m, the given number of times.
func (m *Matrix) Repeat(i, times int) *Matrix { return m.Rows(slices.Repeat([]int{i}, times)) }
