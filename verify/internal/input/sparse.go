package input

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// Sparse has the fields of verify.Sparse, which explains them.
type Sparse struct {
	Rows, Cols      int
	Starts, Columns []int
	Values          []float64
}

// Check says whether the fields of s fit together, and its entries are finite.
func (s *Sparse) Check() error {
	if s.Rows < 1 || s.Cols < 1 {
		return errors.New("the matrix is empty")
	}
	if len(s.Starts) != s.Rows+1 || s.Starts[0] != 0 || !slices.IsSorted(s.Starts) ||
		s.Starts[s.Rows] != len(s.Values) || len(s.Columns) != len(s.Values) {
		return fmt.Errorf("the row starts do not fit a sparse matrix of %d rows and %d entries", s.Rows, len(s.Values))
	}
	for i := range s.Rows {
		previous := -1
		for k := s.Starts[i]; k < s.Starts[i+1]; k++ {
			j, x := s.Columns[k], s.Values[k]
			if j <= previous || j >= s.Cols {
				return fmt.Errorf("the columns of row %d of the sparse matrix do not rise within its %d", i+1, s.Cols)
			}
			if math.IsNaN(x) || math.IsInf(x, 0) {
				return fmt.Errorf("row %d, column %d is %v; every entry must be finite", i+1, j+1, x)
			}
			previous = j
		}
	}
	return nil
}

// At returns entry (i, j).
func (s *Sparse) At(i, j int) float64 {
	k, found := slices.BinarySearch(s.Columns[s.Starts[i]:s.Starts[i+1]], j)
	if !found {
		return 0
	}
	return s.Values[s.Starts[i]+k]
}

// Dims returns the shape of m, which may be sparse or summed.
func (m Matrix) Dims() (rows, cols int) {
	if m.Sums != nil {
		return m.Sums.Rows, m.Sums.Cols
	}
	if m.Sparse != nil {
		return m.Sparse.Rows, m.Sparse.Cols
	}
	return m.Dense.Dims()
}

// Densified returns m with the zeros of a checked sparse matrix written out.
func (m Matrix) Densified() Matrix {
	s := m.Sparse
	if s == nil {
		return m
	}
	m.Dense, m.Sparse = mat.NewDense(s.Rows, s.Cols, nil), nil
	for i := range s.Rows {
		for k := s.Starts[i]; k < s.Starts[i+1]; k++ {
			m.Set(i, s.Columns[k], s.Values[k])
		}
	}
	return m
}
