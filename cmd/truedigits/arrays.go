package main

// The shapes and number formats of a result's arrays.

import (
	"fmt"
	"math"
	"slices"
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

// settlePrecision returns the result's format. If the flag states it, text is
// rounded to it, which gives back the numbers that were printed.
func (r *resultReader) settlePrecision() verify.Precision {
	const float32Digits = 9 // identify any float32
	precision := r.results.precision
	if precision != "" {
		for _, array := range r.arrays {
			if array.DType == matfile.Text {
				roundTo(precision, array.Data)
			}
		}
		return precision
	}
	precision = verify.Float64
	for _, array := range r.arrays {
		if stored := verify.Precision(array.DType); stored.Epsilon() > precision.Epsilon() {
			precision = stored
		}
	}
	if precision == verify.Float64 && slices.Contains([]int{5, 6, 7, 8, float32Digits}, r.fewestDigits) {
		r.warn("--result has text with only %d digits, and is judged as float64; print 17, or add --result-precision float32 if that is what it was", r.fewestDigits)
	}
	return precision
}

// roundTo rounds each value to the nearest of the format, but lets none overflow.
func roundTo(precision verify.Precision, values []float64) {
	lowestExponent := map[verify.Precision]int{verify.Float32: -125, verify.Float16: -13}[precision]
	if lowestExponent == 0 {
		return
	}
	for i, x := range values {
		_, exponent := math.Frexp(x)
		spacing := math.Ldexp(precision.Epsilon(), max(exponent, lowestExponent)-1)
		values[i] = math.RoundToEven(x/spacing) * spacing
	}
}
