// Package input holds the matrices that audits are given.
package input

import (
	"errors"
	"fmt"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/sums"
)

// Matrix has the fields of verify.Data, which explains them.
type Matrix struct {
	*mat.Dense
	Columns  []string
	Exact    []*big.Rat
	UseExact bool
	Imag     *mat.Dense
	Format   machine.Format
	// Sparse, if not nil, stands in place of Dense. Only the quick spectral proof takes that.
	Sparse *Sparse
	// Sums, if not nil, stands in place of Dense too. Only svd, pca and lstsq take that.
	Sums *sums.Sums
}

// CheckShape says whether the fields of m fit together.
func (m Matrix) CheckShape() error {
	if m.Sums != nil {
		return sums.ErrNoRows
	}
	if m.Dense == nil || m.IsEmpty() {
		return errors.New("the matrix is empty")
	}
	rows, cols := m.Dims()
	exactFits := m.Exact == nil || len(m.Exact) == rows*cols && !slices.Contains(m.Exact, nil)
	if !exactFits || m.Columns != nil && len(m.Columns) != cols {
		return fmt.Errorf("the exact entries or the column names do not fit a %d×%d matrix", rows, cols)
	}
	if m.Imag == nil {
		return nil
	}
	if r, c := m.Imag.Dims(); r != rows || c != cols {
		return fmt.Errorf("the imaginary parts are %d×%d, and the real parts %d×%d", r, c, rows, cols)
	}
	return nil
}

// Check says whether m can be the input of a problem.
func (m Matrix) Check() error {
	if err := m.CheckShape(); err != nil {
		return err
	}
	if err := m.CheckFinite(); err != nil {
		return fmt.Errorf("%w; every entry must be finite", err)
	}
	return nil
}

// CheckFinite names the first entry that is NaN or infinite.
func (m Matrix) CheckFinite() error {
	for _, part := range []*mat.Dense{m.Dense, m.Imag} {
		if part == nil {
			continue
		}
		if i, j, found := machine.FirstNonFinite(part); found {
			return fmt.Errorf("row %d, column %d is %v", i+1, j+1, part.At(i, j))
		}
	}
	return nil
}

// IsRounded reports whether Dense is only a rounding of the problem.
func (m Matrix) IsRounded() bool { return m.UseExact && m.Exact != nil }

// Entry returns the real part of entry (i, j) of the problem, which must not be changed.
func (m Matrix) Entry(i, j int) *big.Rat {
	if m.IsRounded() {
		return m.Exact[i*m.RawMatrix().Cols+j]
	}
	return new(big.Rat).SetFloat64(m.At(i, j))
}

// Problem returns the real part of the matrix that the reference is about.
func (m Matrix) Problem() (exact.Matrix, error) {
	if m.IsRounded() {
		rows, cols := m.Dims()
		return exact.FromRats(rows, cols, m.Exact)
	}
	return exact.FromFloats(m.Dense), nil
}

// Source is Problem for linalg. It does not hold floats of a wide range exactly
// unless that is needed.
func (m Matrix) Source() (linalg.Source, error) {
	if !m.IsRounded() {
		return linalg.FloatSource(m.Dense), nil
	}
	x, err := m.Problem()
	if err != nil {
		return linalg.Source{}, err
	}
	return x.Source(), nil
}

// Equals reports whether the finite x has the real parts of the problem.
func (m Matrix) Equals(x *mat.Dense) bool {
	if !mat.Equal(m.Dense, x) {
		return false
	}
	return !m.IsRounded() || !slices.ContainsFunc(m.Exact, func(r *big.Rat) bool {
		_, isFloat := r.Float64()
		return !isFloat
	})
}

// CheckSameColumns says whether a test set has the columns of the training set m.
func (m Matrix) CheckSameColumns(test Matrix) error {
	_, want := m.Dims()
	if _, got := test.Dims(); got != want {
		return fmt.Errorf("the test set has %d feature columns and the training set %d; both need the same columns",
			got, want)
	}
	for j := range min(len(m.Columns), len(test.Columns)) {
		if m.Columns[j] != test.Columns[j] {
			return fmt.Errorf("feature column %d is %q in the test set and %q in the training set; "+
				"both need the same columns in the same order", j+1, test.Columns[j], m.Columns[j])
		}
	}
	return nil
}

// Transposed returns the transpose of m, which has no column names.
func (m Matrix) Transposed() Matrix {
	t := Matrix{Dense: mat.DenseCopyOf(m.T()), UseExact: m.UseExact, Format: m.Format}
	if m.Imag != nil {
		t.Imag = mat.DenseCopyOf(m.Imag.T())
	}
	rows, cols := m.Dims()
	for k := range m.Exact {
		t.Exact = append(t.Exact, m.Exact[k%rows*cols+k/rows])
	}
	return t
}

// Fits reports whether the problem's entries are all numbers of the format.
func (m Matrix) Fits(f machine.Format) bool {
	inexact := func(row []float64) bool { return !f.Holds(row) }
	return m.Equals(m.Dense) && !slices.ContainsFunc(machine.Rows(m.Dense, m.Imag), inexact)
}

// Embedded returns the real matrix [Re −Im; Im Re] of a complex m, and Dense of a real one.
func (m Matrix) Embedded() *mat.Dense {
	if m.Imag == nil {
		return m.Dense
	}
	var negated, top, bottom, whole mat.Dense
	negated.Scale(-1, m.Imag)
	top.Augment(m.Dense, &negated)
	bottom.Augment(m.Imag, m.Dense)
	whole.Stack(&top, &bottom)
	return &whole
}
