package main

// A decomposition computed elsewhere, under the names that libraries give its parts.

import (
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
	"github.com/truedigits/truedigits/verify"
)

// rightVectorsAsColumns are MATLAB's and R's names for the transpose of Vh.
var rightVectorsAsColumns = []string{"V", "coeff", "rotation"}

// decomposition arranges a result for an input of rows×cols.
func (a *audit) decomposition(own *ownResult, rows, cols int) (*verify.Result, error) {
	values, isSVD := own.arrays["S"]
	left, hasLeft := own.arrays["U"]
	if !isSVD {
		values = own.arrays["eigenvalues"]
		left, hasLeft = own.arrays["eigenvectors"]
	}
	result := &verify.Result{Precision: own.precision, Origin: own.origin}
	var err error
	if result.Values, err = valuesOf(values, isSVD && slices.Equal(values.Shape, []int{rows, cols})); err != nil {
		return nil, err
	}
	if hasLeft {
		result.U = asColumns(left, rows)
	}
	if right, ok := own.arrays["Vh"]; ok {
		if result.Vh = matrixOf(right); holdsColumns(right, cols) {
			result.Vh = result.Vh.T()
			a.echo("Vh is %s transposed", right.Name)
		}
	}
	return result, nil
}

// valuesOf takes a vector or a diagonal matrix. MATLAB's S has the shape of the
// input, so it is a diagonal matrix even where that is one row or column.
func valuesOf(a matfile.Array, shapedAsInput bool) ([]float64, error) {
	values, err := vectorOf(a)
	if err == nil && !shapedAsInput {
		return values, nil
	}
	matrix := matrixOf(a)
	_, cols := matrix.Dims()
	var diagonal []float64
	for k, x := range a.Data {
		switch i, j := k/cols, k%cols; {
		case i == j:
			diagonal = append(diagonal, x)
		case x != 0:
			return nil, fmt.Errorf("--result: %s must be a vector or a diagonal matrix, but has %v in row %d, column %d", describeArray(a), x, i+1, j+1)
		}
	}
	return diagonal, nil
}

// asColumns returns an array whose columns are vectors of the given length. A single vector may be a row.
func asColumns(a matfile.Array, length int) mat.Matrix {
	matrix := matrixOf(a)
	if rows, cols := matrix.Dims(); rows == 1 && cols == length {
		return matrix.T()
	}
	return matrix
}

// holdsColumns reports whether right vectors of the given length are the array's
// columns. So they are in V, unless only its rows fit: NumPy's Vh is often called V.
func holdsColumns(a matfile.Array, length int) bool {
	rows, cols := matrixOf(a).Dims()
	named := slices.ContainsFunc(rightVectorsAsColumns, func(name string) bool { return strings.EqualFold(name, a.Name) })
	return rows == length && (named || cols == 1)
}
