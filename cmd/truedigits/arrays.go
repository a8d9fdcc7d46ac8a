package main

// The shapes of a result's arrays.

import (
	"fmt"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
	"github.com/truedigits/truedigits/verify"
)

func describeArray(a matfile.Array) string {
	lengths := make([]string, len(a.Shape))
	for i, n := range a.Shape {
		lengths[i] = strconv.Itoa(n)
	}
	if len(lengths) == 0 {
		lengths = []string{"1"}
	}
	return fmt.Sprintf("%.40s (%s)", a.Name, strings.Join(lengths, "×"))
}

// vectorOf returns the entries of an array that is one row or one column.
func vectorOf(a matfile.Array) ([]float64, error) {
	if rows, cols := matrixOf(a).Dims(); min(rows, cols) > 1 {
		return nil, fmt.Errorf("--result: %s must be a vector", describeArray(a))
	}
	return a.Data, nil
}

// matrixOf returns an array as a matrix. One with fewer than two dimensions is a column.
func matrixOf(a matfile.Array) *mat.Dense {
	if len(a.Shape) < 2 {
		return mat.NewDense(len(a.Data), 1, a.Data)
	}
	return mat.NewDense(a.Shape[0], a.Shape[1], a.Data)
}

// data returns an array of the result with all that it holds: its imaginary parts, and
// any digits beyond float64's. It is nil if the result lacks the array.
func (r *ownResult) data(name string) *verify.Data {
	array, has := r.arrays[name]
	if !has {
		return nil
	}
	d := &verify.Data{Dense: matrixOf(array), Precision: r.precision}
	if array.Imag != nil {
		rows, cols := d.Dims()
		d.Imag = mat.NewDense(rows, cols, array.Imag)
	}
	if r.precision.Epsilon() < verify.Float64.Epsilon() {
		d.Exact, d.UseExact = array.Exact, true
	}
	return d
}
