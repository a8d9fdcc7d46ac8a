// Package machine is arithmetic in machine precision: the number formats, and the
// algorithms that are audited, as a user would write them. The float64
// factorisations are stock gonum's. Numbers of every format are carried in float64.
package machine

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Format names a number format: one of the constants, or a [Printed] one.
type Format string

// The binary formats. Routes work in Float64 or Float32.
const (
	LongDouble Format = "longdouble" // x87's 64-bit mantissa
	Float64    Format = "float64"
	Float32    Format = "float32"
	TF32       Format = "tf32" // what tensor cores round float32 operands to
	Float16    Format = "float16"
	BFloat16   Format = "bfloat16"
)

// layout is the shape of a binary format.
type layout struct {
	// bits counts the mantissa with its leading one.
	bits int
	// Normal numbers lie in [2^(minExp−1), 2^maxExp).
	minExp, maxExp int
}

var layouts = map[Format]layout{
	LongDouble: {64, -16381, 16384},
	Float64:    {53, -1021, 1024},
	Float32:    {24, -125, 128},
	TF32:       {11, -125, 128},
	Float16:    {11, -13, 16},
	BFloat16:   {8, -125, 128},
}

const (
	printedSuffix = " digits"
	// MaxPrinted is the most digits of a Printed format. Its ε is still a float64.
	MaxPrinted = 300
)

// Printed is the format of decimal text with so many significant digits.
func Printed(digits int) Format { return Format(strconv.Itoa(digits) + printedSuffix) }

// PrintedDigits undoes [Printed]. It is 0 for any other format.
func (f Format) PrintedDigits() int {
	text, isPrinted := strings.CutSuffix(string(f), printedSuffix)
	digits, err := strconv.Atoi(text)
	if !isPrinted || err != nil || digits < 1 || digits > MaxPrinted {
		return 0
	}
	return digits
}

// Known reports whether f names a format.
func (f Format) Known() bool { return layouts[f].bits > 0 || f.PrintedDigits() > 0 }

// Epsilon is the gap between 1 and the next number. An unknown format has float64's.
func (f Format) Epsilon() float64 {
	if digits := f.PrintedDigits(); digits > 0 {
		return math.Pow10(1 - digits)
	}
	return math.Ldexp(1, 1-f.layout().bits)
}

func (f Format) layout() layout {
	if l, binary := layouts[f]; binary {
		return l
	}
	return layouts[Float64]
}

// Digits is how many decimal digits rounding to f is sure to leave correct.
func (f Format) Digits() float64 { return -math.Log10(f.Epsilon() / 2) }

// Smallest is the least positive number of f that float64 can carry.
func (f Format) Smallest() float64 {
	l := f.layout()
	return max(math.Ldexp(1, l.minExp-l.bits), math.SmallestNonzeroFloat64)
}

// Working is the format in which routes stand for an algorithm whose result is in
// f. Libraries compute in float32 what they store in 16 bits, and in float64 what
// they print.
func (f Format) Working() Format {
	if f.layout().bits <= layouts[Float32].bits {
		return Float32
	}
	return Float64
}

// Nearest rounds x to f, and may overflow. It also keeps a compiler from fusing
// the operation that gave x with the next.
func (f Format) Nearest(x float64) float64 {
	switch f {
	case Float64:
		return float64(x)
	case Float32:
		return float64(float32(x))
	}
	l := f.layout()
	if l.bits >= layouts[Float64].bits || !IsFinite(x) {
		return x
	}
	_, exp := math.Frexp(x)
	spacing := math.Ldexp(1, max(exp, l.minExp)-l.bits)
	rounded := math.RoundToEven(x/spacing) * spacing
	if math.Abs(rounded) >= math.Ldexp(1, l.maxExp) {
		return math.Copysign(math.Inf(1), x)
	}
	return rounded
}

// Holds reports whether all the values are numbers of f.
func (f Format) Holds(values []float64) bool {
	return !slices.ContainsFunc(values, func(x float64) bool { return f.Nearest(x) != x })
}

// Round returns x in the format: x itself, or a rounded copy.
func (f Format) Round(x *mat.Dense) *mat.Dense {
	if f == Float64 || x == nil {
		return x
	}
	return entrywise(x, func(_, _ int, v float64) float64 { return f.Nearest(v) })
}

// Truncate returns a copy of x whose mantissas are cut off at the format's length, as
// some hardware does in place of rounding.
func (f Format) Truncate(x *mat.Dense) *mat.Dense {
	if x == nil {
		return nil
	}
	dropped := uint64(1)<<max(layouts[Float64].bits-f.layout().bits, 0) - 1
	return entrywise(x, func(_, _ int, v float64) float64 { return math.Float64frombits(math.Float64bits(v) &^ dropped) })
}

// CheckFinite keeps NaN and Inf from gonum, which can hang on them.
func (f Format) CheckFinite(x *mat.Dense, what string) error {
	if Finite(x) {
		return nil
	}
	return fmt.Errorf("%s overflows %s", what, f)
}

func entrywise(x *mat.Dense, entry func(i, j int, v float64) float64) *mat.Dense {
	var z mat.Dense
	z.Apply(entry, x)
	return &z
}

// IsFinite reports whether x is neither NaN nor infinite.
func IsFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// AllFinite reports whether every value is finite.
func AllFinite(values []float64) bool {
	return !slices.ContainsFunc(values, func(x float64) bool { return !IsFinite(x) })
}

// Finite reports whether every entry of x is finite.
func Finite(x *mat.Dense) bool {
	_, _, found := FirstNonFinite(x)
	return !found
}

// FirstNonFinite finds the first NaN or infinity of x, row by row.
func FirstNonFinite(x *mat.Dense) (i, j int, found bool) {
	for i := range x.RawMatrix().Rows {
		for j, v := range x.RawRowView(i) {
			if !IsFinite(v) {
				return i, j, true
			}
		}
	}
	return 0, 0, false
}

// Identity returns that of order n.
func Identity(n int) *mat.Dense {
	z := mat.NewDense(n, n, nil)
	for i := range n {
		z.Set(i, i, 1)
	}
	return z
}

// Frobenius is mat.Norm(x, 2), but faster unless a square may overflow or underflow.
func Frobenius(x *mat.Dense) float64 {
	var squares float64
	for _, row := range Rows(x) {
		squares += floats.Dot(row, row)
	}
	const safe = 0x1p900
	if 1/safe < squares && squares < safe {
		return math.Sqrt(squares)
	}
	return mat.Norm(x, 2)
}

// Rows lists the rows of the matrices that are not nil, without copying them.
func Rows(matrices ...*mat.Dense) [][]float64 {
	var rows [][]float64
	for _, x := range matrices {
		if x == nil {
			continue
		}
		for i := range x.RawMatrix().Rows {
			rows = append(rows, x.RawRowView(i))
		}
	}
	return rows
}
