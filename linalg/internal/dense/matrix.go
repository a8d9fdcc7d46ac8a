// Package dense is fast float64 linear algebra on the tile kernels, with bounds on
// its rounding errors that hold on every kernel.
//
// Results do not depend on the number of threads; their last bits do depend on
// the kernel. A result must not overlap an operand. Shapes that do not fit
// together panic. Once a context is cancelled, results mean nothing.
package dense

import (
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg/internal/pages"
	"github.com/truedigits/truedigits/linalg/internal/tile"
	"github.com/truedigits/truedigits/linalg/parallel"
)

// Matrix is a view of float64 numbers, stored by rows, or its transpose.
// Either dimension may be zero.
type Matrix struct {
	Rows, Cols int
	data       []float64
	stride     int
	transposed bool
}

// New returns a matrix of zeros.
func New(rows, cols int) Matrix { return FromSlice(rows, cols, pages.Zeros[float64](rows*cols)) }

// FromSlice views data as a matrix, row after row.
func FromSlice(rows, cols int, data []float64) Matrix {
	return Matrix{Rows: rows, Cols: cols, data: data[:rows*cols], stride: cols}
}

// Identity returns the n×n identity matrix.
func Identity(n int) Matrix {
	m := New(n, n)
	for i := range n {
		m.Row(i)[i] = 1
	}
	return m
}

// Of views a. It copies only a matrix that is not stored densely.
func Of(a mat.Matrix) Matrix {
	switch a := a.(type) {
	case mat.Transpose:
		return Of(a.Matrix).T()
	case mat.RawMatrixer:
		raw := a.RawMatrix()
		return Matrix{Rows: raw.Rows, Cols: raw.Cols, data: raw.Data, stride: raw.Stride}
	}
	return Of(mat.DenseCopyOf(a))
}

// Gonum views m, which must not be empty, as a gonum matrix. It copies a transpose.
func (m Matrix) Gonum() *mat.Dense {
	m = m.ByRows()
	var d mat.Dense
	d.SetRawMatrix(blas64.General{Rows: m.Rows, Cols: m.Cols, Stride: m.stride, Data: m.data})
	return &d
}

// T views the transpose of m.
func (m Matrix) T() Matrix {
	return Matrix{Rows: m.Cols, Cols: m.Rows, data: m.data, stride: m.stride, transposed: !m.transposed}
}

// Transposed reports whether m is stored by columns.
func (m Matrix) Transposed() bool { return m.transposed }

// At returns entry (i, j).
func (m Matrix) At(i, j int) float64 { return m.data[m.offset(i, j)] }

func (m Matrix) offset(i, j int) int {
	if m.transposed {
		return j*m.stride + i
	}
	return i*m.stride + j
}

// Row views row i of a matrix that is stored by rows.
func (m Matrix) Row(i int) []float64 {
	if m.transposed {
		panic("dense: the matrix is stored by columns")
	}
	if m.Cols == 0 {
		return nil
	}
	return m.data[i*m.stride:][:m.Cols]
}

// RowRange views the rows from ≤ i < to.
func (m Matrix) RowRange(from, to int) Matrix {
	if from < 0 || to < from || to > m.Rows {
		panic("dense: rows out of range")
	}
	if from < to && m.Cols > 0 {
		m.data = m.data[m.offset(from, 0):]
	}
	m.Rows = to - from
	return m
}

// ColRange views the columns from ≤ j < to.
func (m Matrix) ColRange(from, to int) Matrix { return m.T().RowRange(from, to).T() }

// ByRows returns m if it is stored by rows, and otherwise a copy that is.
func (m Matrix) ByRows() Matrix {
	if m.transposed {
		return m.Clone()
	}
	return m
}

// Clone returns a copy of m that is stored by rows.
func (m Matrix) Clone() Matrix {
	z := New(m.Rows, m.Cols)
	z.Copy(m)
	return z
}

// Copy sets m, which is stored by rows, to a.
func (m Matrix) Copy(a Matrix) {
	if m.Rows != a.Rows || m.Cols != a.Cols {
		panic("dense: shapes differ")
	}
	if !a.transposed {
		parallel.Each(m.Rows, m.Cols, func(i int) { copy(m.Row(i), a.Row(i)) })
		return
	}
	const side, band = 16, 256 // of a block that is transposed within the cache
	parallel.Each(pieces(m.Rows, band), band*m.Cols, func(b int) {
		top := b * band
		for j := 0; j < m.Cols; j += side {
			rows, cols := min(band, m.Rows-top), min(side, m.Cols-j)
			tile.Transpose(m.data[m.offset(top, j):], m.stride, a.data[a.offset(top, j):], a.stride, cols, rows)
		}
	})
}

// Pick returns the listed rows of a matrix that is stored by rows: a view if they
// follow each other, and otherwise a copy.
func (m Matrix) Pick(rows []int) Matrix {
	consecutive := len(rows) > 0
	for k, i := range rows {
		consecutive = consecutive && i == rows[0]+k
	}
	if consecutive {
		return m.RowRange(rows[0], rows[0]+len(rows))
	}
	z := New(len(rows), m.Cols)
	parallel.Each(z.Rows, z.Cols, func(i int) { copy(z.Row(i), m.Row(rows[i])) })
	return z
}

// IsZero reports whether all entries of a matrix that is stored by rows are zero.
func (m Matrix) IsZero() bool {
	for i := range m.Rows {
		if slices.ContainsFunc(m.Row(i), func(x float64) bool { return x != 0 }) {
			return false
		}
	}
	return true
}

// MirrorLower copies the lower triangle of a square matrix to the upper one.
func (m Matrix) MirrorLower() {
	if m.Rows < 2 {
		return
	}
	half := m.Rows / 2
	top, bottom := m.RowRange(0, half), m.RowRange(half, m.Rows)
	top.ColRange(half, m.Cols).Copy(bottom.ColRange(0, half).T())
	top.ColRange(0, half).MirrorLower()
	bottom.ColRange(half, m.Cols).MirrorLower()
}
