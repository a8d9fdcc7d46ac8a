package main

// A decomposition computed elsewhere, under the names that libraries give its parts.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
	"github.com/truedigits/truedigits/verify"
)

// rightVectorsAsColumns are MATLAB's and R's names for the transpose of Vh.
var rightVectorsAsColumns = []string{"V", "coeff", "rotation", "loadings", "eigenvectors"}

// decomposition arranges a result for an input of rows×cols.
func (a *audit) decomposition(own *ownResult, rows, cols int) (*verify.Result, error) {
	result := &verify.Result{Precision: own.precision, Origin: own.origin}
	if err := own.takeValues(result, rows, cols); err != nil {
		return nil, err
	}
	if err := own.takeColumnFacts(result, cols); err != nil {
		return nil, err
	}
	result.U = cmp.Or(own.columns("U", rows), own.columns("eigenvectors", rows))
	// Only beside R's sdev is x the scores. Elsewhere it is likelier to be the input.
	if scores := own.arrays["scores"]; strings.EqualFold(scores.Name, "x") && own.arrays["sdev"].Name == "" {
		result.Origin.Unused = append(result.Origin.Unused, describeArray(scores))
	} else {
		result.Scores = own.columns("scores", rows)
	}
	if right, ok := own.arrays["Vh"]; ok {
		result.Vh = own.data("Vh")
		if holdsColumns(right, cols) {
			result.Vh = transposed(own.data("Vh"))
			a.echo("Vh is %s transposed", right.Name)
		}
	}
	return result, nil
}

// takeValues takes the values under each of the names that they may have.
func (r *ownResult) takeValues(result *verify.Result, rows, cols int) error {
	found := false
	for _, list := range []struct {
		name   string
		values *[]float64
	}{
		{"S", &result.Values}, {"eigenvalues", &result.Values}, {"explained_variance", &result.Variances},
		{"sdev", &result.Deviations}, {"explained_variance_ratio", &result.Shares},
	} {
		array, has := r.arrays[list.name]
		if !has {
			continue
		}
		found = true
		entries, err := valueEntries(array, list.name == "S" && slices.Equal(array.Shape, []int{rows, cols}))
		if err != nil {
			return err
		}
		data := r.data(list.name)
		for _, k := range entries {
			*list.values = append(*list.values, array.Data[k])
			if list.values == &result.Values && data.UseExact && data.Exact != nil {
				result.ExactValues = append(result.ExactValues, data.Exact[k])
			}
		}
	}
	if !found {
		return errors.New("--result has no array S, explained_variance or sdev; " +
			"save one of them, or name it with --result S=FILE:ARRAY")
	}
	return nil
}

// takeColumnFacts takes the means and the scales. R has a single FALSE for those that it did not use.
func (r *ownResult) takeColumnFacts(result *verify.Result, cols int) (err error) {
	for name, facts := range map[string]*[]float64{"mean": &result.Mean, "scale": &result.Scale} {
		array, has := r.arrays[name]
		if isFalse := slices.Equal(array.Data, []float64{0}) && (cols > 1 || name == "scale"); has && !isFalse {
			if *facts, err = vectorOf(array); err != nil {
				return err
			}
		}
	}
	return nil
}

// valueEntries lists the entries of a vector, or the diagonal ones of a matrix. MATLAB's S has
// the shape of the input, so it is a diagonal matrix even where that is one row or column.
func valueEntries(a matfile.Array, shapedAsInput bool) ([]int, error) {
	rows, cols := matrixOf(a).Dims()
	isVector := min(rows, cols) == 1 && !shapedAsInput
	var entries []int
	for k, x := range a.Data {
		switch i, j := k/cols, k%cols; {
		case isVector || i == j:
			entries = append(entries, k)
		case x != 0:
			return nil, fmt.Errorf("--result: %s must be a vector or a diagonal matrix, but has %v in row %d, column %d",
				describeArray(a), x, i+1, j+1)
		}
	}
	return entries, nil
}

// columns returns an array whose columns are vectors of the given length, or nil. A single
// vector may be a row.
func (r *ownResult) columns(name string, length int) mat.Matrix {
	data := r.data(name)
	if data == nil {
		return nil
	}
	if rows, cols := data.Dims(); rows == 1 && cols == length {
		return transposed(data)
	}
	return data
}

// transposed keeps all the digits of the entries.
func transposed(d *verify.Data) *verify.Data {
	rows, cols := d.Dims()
	t := &verify.Data{Dense: mat.DenseCopyOf(d.T()), UseExact: d.UseExact, Precision: d.Precision}
	for k := range d.Exact {
		t.Exact = append(t.Exact, d.Exact[k%rows*cols+k/rows])
	}
	return t
}

// holdsColumns reports whether right vectors of the given length are the array's
// columns. So they are in V, unless only its rows fit: NumPy's Vh is often called V.
func holdsColumns(a matfile.Array, length int) bool {
	rows, cols := matrixOf(a).Dims()
	named := slices.ContainsFunc(rightVectorsAsColumns, func(name string) bool { return strings.EqualFold(name, a.Name) })
	return rows == length && (named || cols == 1)
}
