package main

// The number format that a result is judged in.

import (
	"math"
	"slices"
	"strconv"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
	"github.com/truedigits/truedigits/verify"
)

// storedPrecision is the binary format of a file's numbers, or "" for text and integers.
func storedPrecision(dtype matfile.DType) verify.Precision {
	if dtype == matfile.Text || dtype == matfile.Integer {
		return ""
	}
	return verify.Precision(dtype)
}

// settlePrecision returns the result's format: the coarsest of its arrays, unless the
// flag states it. Text is rounded to a binary format, which gives back the numbers
// that were printed.
func (r *resultReader) settlePrecision() verify.Precision {
	precision := r.results.precision
	if precision == "" {
		precision = r.coarsest()
	}
	for _, array := range r.arrays {
		if array.ExactImag != nil && precision.Epsilon() < verify.Float64.Epsilon() {
			r.warn("the result's complex numbers were rounded to float64, and are judged as that")
			precision = verify.Float64
		}
	}
	for _, array := range r.arrays {
		if array.DType == matfile.Text {
			roundTo(precision, array.Data)
			roundTo(precision, array.Imag)
		}
	}
	return precision
}

func (r *resultReader) coarsest() verify.Precision {
	var coarsest verify.Precision
	for _, array := range r.arrays {
		own := storedPrecision(array.DType)
		if array.DType == matfile.Text {
			own = printedPrecision(array)
		}
		if own != "" && (coarsest == "" || own.Epsilon() > coarsest.Epsilon()) {
			coarsest = own
		}
	}
	if coarsest == "" {
		return verify.Float64
	}
	return coarsest
}

// printedPrecision is the format that a text shows, or "" if it shows none: numbers
// such as 3, 0.5 and 0 are short because they are exact.
func printedPrecision(array matfile.Array) verify.Precision {
	const (
		// Nobody rounds to fewer digits than leastDigits: 0.6 and 0.8 are meant as they stand.
		leastDigits   = 3
		float32Digits = 9  // identify any float32
		float64Digits = 16 // come within a few ε of any float64
		mostDigits    = 300
	)
	switch {
	case array.Exact != nil:
		return verify.Printed(min(array.Digits, mostDigits))
	case !slices.ContainsFunc(array.Data, isLong):
		return ""
	case array.Digits >= float64Digits:
		return verify.Float64
	case array.Digits >= float32Digits-1 && array.Digits <= float32Digits && printsFloat32(array):
		return verify.Float32
	}
	return verify.Printed(max(array.Digits, leastDigits))
}

// isLong reports whether x is neither a whole number nor a multiple of a short binary fraction.
func isLong(x float64) bool {
	const sixteenths = 16
	return x*sixteenths != math.Trunc(x*sixteenths)
}

// printsFloat32 reports whether every entry is what a float32 looks like in print.
func printsFloat32(array matfile.Array) bool {
	return !slices.ContainsFunc(array.Data, func(x float64) bool {
		nearest := float64(float32(x))
		shortest, _ := strconv.ParseFloat(strconv.FormatFloat(nearest, 'g', -1, 32), 64)
		return x != shortest && math.Abs(x-nearest) > array.Rounding(x)
	})
}

// roundTo rounds each value to the nearest of a binary format that is coarser than
// float64, but lets none overflow.
func roundTo(precision verify.Precision, values []float64) {
	lowestExponent := map[verify.Precision]int{verify.Float32: -125, verify.BFloat16: -125, verify.Float16: -13}[precision]
	if lowestExponent == 0 {
		return
	}
	for i, x := range values {
		_, exponent := math.Frexp(x)
		spacing := math.Ldexp(precision.Epsilon(), max(exponent, lowestExponent)-1)
		values[i] = math.RoundToEven(x/spacing) * spacing
	}
}
