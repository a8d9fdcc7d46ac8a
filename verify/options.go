package verify

import (
	"errors"
	"math/big"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// Precision names a number format: one of the constants, or a [Printed] one.
type Precision string

// The formats of routes (the first two) and of results.
const (
	Float64    Precision = "float64"
	Float32    Precision = "float32"
	Float16    Precision = "float16"
	BFloat16   Precision = "bfloat16"
	LongDouble Precision = "longdouble"
)

// Printed is the format of decimal text with so many significant digits, from 1 to
// 300: "6 digits". A result with more digits than float64 holds gives them all in a
// [Data] with UseExact.
func Printed(digits int) Precision { return Precision(machine.Printed(digits)) }

// Epsilon is the gap between 1 and the next number of the format.
// The zero Precision is Float64.
func (p Precision) Epsilon() float64 { return machine.Format(p).Epsilon() }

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
	// Strict is a gate that fails a result with an array that is unused, missing, or
	// in a coarser format than the input.
	Strict bool
	// Quick proves only what it takes to measure each error of the result to 1%, and
	// runs routes only to explain a loss. The enclosures are as true as ever, and the
	// reference's Digits says what they have.
	Quick bool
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
	// Imag holds the imaginary parts of a complex matrix, or is nil.
	Imag *mat.Dense
	// Precision is the format that the entries were stored in; "" means Float64.
	Precision Precision
}

// Origin says where a result is from.
type Origin struct {
	// Source names it in a report, as a file or a library would.
	Source string
	// Unused lists the arrays that came with it and have no role in the audit.
	Unused []string
}

func (o Options) settings() audit.Settings {
	return audit.Settings{
		Digits: o.Digits, MaxBits: o.MaxBits, Format: machine.Format(o.Precision), Routes: o.Routes,
		TrustDigits: o.TrustDigits, MinDigits: o.MinDigits, MaxBackwardError: o.MaxBackwardError,
		Strict: o.Strict, Quick: o.Quick, Progress: o.Progress,
	}
}

// matrixOf returns any matrix as the audits take it, unchecked.
func matrixOf(a mat.Matrix) input.Matrix {
	switch a := a.(type) {
	case nil:
		return input.Matrix{}
	case *Data:
		if a == nil {
			return input.Matrix{}
		}
		return matrixOf(*a)
	case Data:
		return input.Matrix{
			Dense: a.Dense, Columns: a.Columns, Exact: a.Exact, UseExact: a.UseExact,
			Imag: a.Imag, Format: machine.Format(a.Precision),
		}
	case *Sums:
		return a.matrix()
	case *mat.Dense:
		return input.Matrix{Dense: a}
	}
	if rows, cols := a.Dims(); rows == 0 || cols == 0 {
		return input.Matrix{}
	}
	return input.Matrix{Dense: mat.DenseCopyOf(a)}
}

// checkedMatrix returns a as the input of a problem that may be complex.
func checkedMatrix(a mat.Matrix) (input.Matrix, error) {
	m := matrixOf(a)
	return m, m.Check()
}

// realMatrix returns a as the input of a problem that must be real.
func realMatrix(a mat.Matrix) (input.Matrix, error) {
	m, err := checkedMatrix(a)
	if err == nil && m.Imag != nil {
		err = errors.New("the matrix is complex, and this audit takes real numbers")
	}
	return m, err
}
