package matfile

import (
	"math/big"

	"gonum.org/v1/gonum/mat"
)

// DType is how a file stores its numbers.
type DType string

// The stored types. Booleans count as integers.
const (
	Float64    DType = "float64"
	Float32    DType = "float32"
	Float16    DType = "float16"
	LongDouble DType = "longdouble"
	Integer    DType = "integer"
	Text       DType = "text"
)

// Table is a matrix that was read, and how it was read.
type Table struct {
	// Values holds the nearest float64 of each entry, without the dropped columns and the target.
	// It has at least one row and one column.
	Values *mat.Dense
	// Exact holds every entry of Values as the file has it, row by row. It is nil unless
	// Options.Exact is set and some entry is not a float64. Entries may be shared: do not change them.
	Exact []*big.Rat
	// Names has a name for each column of Values, or is nil.
	Names []string
	// Target is nil unless Options.TargetKind asks for one.
	Target *Target

	DType DType
	// Digits is, for Text, the most significant digits that any number was written with.
	// Trailing zeros count. It is 0 for other types.
	Digits int
	// OneD says that the file held an array with fewer than two dimensions, which became one column.
	// A line or a column of text keeps its shape, and is not OneD.
	OneD bool

	Format   string // a value of --input-format
	Echo     string // one line on how the file was read; it has neither the file's name nor the shape
	Warnings []string
	SHA256   string // of the file's bytes as stored, in hexadecimal

	libsvm libsvmShape
}

// Target is the labels or the right-hand side: one entry for each row.
type Target struct {
	Name   string     // the column's or the array's name, "column 5" or "label"
	Values []float64  // nil if the labels are words
	Exact  []*big.Rat // as Table.Exact
	Labels []string   // nil unless some label is not a number
}

// Array is one named array of an .npz or .mat file.
type Array struct {
	Name  string
	Shape []int     // no, one or two dimensions; in a .mat file always two
	Data  []float64 // row by row; may be empty
	DType DType     // ignored when writing
	// Unusable, if not nil, says why the array was not read. It then has no Data.
	Unusable error
}
