package verify

import (
	"math/big"

	"gonum.org/v1/gonum/mat"
)

// Precision names a binary floating-point format.
type Precision string

// The formats of routes (the first two) and of results.
const (
	Float64 Precision = "float64"
	Float32 Precision = "float32"
	Float16 Precision = "float16"
)

// Epsilon is the gap between 1 and the next number of the format.
// The zero Precision is Float64.
func (p Precision) Epsilon() float64 {
	switch p {
	case Float32:
		return 0x1p-23
	case Float16:
		return 0x1p-10
	}
	return 0x1p-52
}

// Options are the settings that all audits share. The zero value is the default.
type Options struct {
	// Digits is the relative accuracy that the reference must prove; 0 means 30.
	Digits int
	// MaxBits caps the working precision; 0 chooses a cap from the size and Digits.
	MaxBits int
	// Precision is the format that the routes work in: Float64 or Float32.
	Precision Precision
	// Routes picks routes by name, in order; nil runs the audit's usual ones.
	Routes []string
	// TrustDigits is how many correct digits make a result trusted; 0 means 3.
	TrustDigits float64
	// MinDigits, if positive, is a gate on the forward error of the caller's
	// result, or else of the first route.
	MinDigits float64
	// MaxBackwardError, if positive, is a gate on its stability, in units of ε.
	MaxBackwardError float64
	// Progress, if not nil, is told the stage under way and the fraction of the
	// audit that is done. It may be called from several goroutines.
	Progress func(stage string, done float64)
}

// Data is a matrix whose rows are samples and whose columns are features.
// Any other mat.Matrix stands for a Data with only Dense set.
type Data struct {
	// Dense holds the float64 values, which the routes get.
	*mat.Dense
	// Columns names the columns, or is nil.
	Columns []string
	// Exact holds the entries before rounding, row by row, or is nil.
	Exact []*big.Rat
	// UseExact makes Exact the problem. Otherwise the problem is Dense, and Exact
	// only serves to show what rounding it changed.
	UseExact bool
}
