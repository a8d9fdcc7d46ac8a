package arrays

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// Answer has some of an audit's arrays, by name. Each is finite, and a matrix: a
// vector is one column, and a scalar 1×1.
type Answer map[string]input.Matrix

// The types of package audit, for such answers.
type (
	Problem   = audit.Problem[Answer, *Measurement]
	Reference = audit.Reference[Answer, *Measurement]
	Route     = audit.Route[Answer]
	Job       = audit.Job[Answer]
	Attempt   = audit.Attempt[Answer, *Measurement]
	Guess     = audit.Guess[Answer, *Measurement]
	Change    = audit.Change[Answer, *Measurement]
	Outcome   = audit.Outcome[Answer, *Measurement]
)

// Layout is the shape of each array that an answer may have.
type Layout map[string][]int

// Real returns x as an array of an answer.
func Real(x *mat.Dense) input.Matrix { return input.Matrix{Dense: x} }

// Scalar returns x as an array of an answer.
func Scalar(x float64) input.Matrix { return input.Matrix{Dense: mat.NewDense(1, 1, []float64{x})} }

// Entries lists all the numbers of an answer.
func Entries(a Answer) [][]float64 {
	var rows [][]float64
	for _, m := range a {
		rows = append(rows, machine.Rows(m.Dense, m.Imag)...)
	}
	return rows
}

// Finite returns a route's answer, unless it has a NaN or an infinity.
func Finite(a Answer) (Answer, error) {
	for _, name := range slices.Sorted(maps.Keys(a)) {
		if err := a[name].CheckFinite(); err != nil {
			return nil, fmt.Errorf("in %s, %w", name, err)
		}
	}
	return a, nil
}

// Accept gives a caller's arrays their shapes, and lists those that have no role. A
// vector may be given as a row.
func (l Layout) Accept(given map[string]input.Matrix) (a Answer, unused []string, err error) {
	a = Answer{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		shape, known := l[name]
		if !known {
			unused = append(unused, name)
			continue
		}
		m := given[name]
		if err := m.CheckShape(); err != nil {
			return nil, nil, fmt.Errorf("the result's %s: %w", name, err)
		}
		wantRows, wantCols := audit.Array{Shape: shape}.Dims()
		rows, cols := m.Dims()
		switch {
		case rows == wantRows && cols == wantCols:
			a[name] = m
		case rows == wantCols && cols == wantRows && min(rows, cols) == 1:
			a[name] = m.Transposed()
		default:
			return nil, nil, fmt.Errorf("the result's %s is %d×%d, but this problem's is %d×%d; is it the result for this input?",
				name, rows, cols, wantRows, wantCols)
		}
	}
	if len(a) == 0 {
		return nil, nil, fmt.Errorf("the result has none of this problem's arrays: %s",
			strings.Join(slices.Sorted(maps.Keys(l)), ", "))
	}
	return a, unused, nil
}

// Rounded returns the real or complex truths in float64, to about an ulp. It fails
// if one overflows.
func (s *Set) Rounded() (Answer, error) {
	a := Answer{}
	for _, t := range s.Truths {
		t.prepare()
		rows, cols := t.Dims()
		m := input.Matrix{Dense: mat.NewDense(rows, cols, t.real.high)}
		if t.Imag != nil {
			m.Imag = mat.NewDense(rows, cols, t.imag.high)
		}
		a[t.Name] = m
	}
	return Finite(a)
}
