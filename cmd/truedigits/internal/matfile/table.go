package matfile

import (
	"math"
	"math/big"

	"gonum.org/v1/gonum/mat"
)

// DType is how a file stores its numbers, or each part of its complex numbers.
type DType string

// The stored types. Booleans count as integers.
const (
	Float64    DType = "float64"
	Float32    DType = "float32"
	Float16    DType = "float16"
	BFloat16   DType = "bfloat16"
	LongDouble DType = "longdouble"
	Integer    DType = "integer"
	Text       DType = "text"
)

// Table is a matrix that was read, and how it was read.
type Table struct {
	// Values holds the nearest float64 of each entry, or of its real part, without the columns that were
	// left out, the targets and the weights. It has at least one row and one column, and is nil only if Sparse is not.
	Values *mat.Dense
	// Imag holds the imaginary parts. It is nil if they are all zero.
	Imag *mat.Dense
	// Exact and ExactImag hold every entry of Values and Imag as the file has it, row by row. Each is nil unless
	// the options ask for it and some entry is not a float64. Entries may be shared: do not change them.
	Exact, ExactImag []*big.Rat
	// Sparse takes the place of Values under Options.KeepSparse.
	Sparse *Sparse
	// Batch is the number of matrices of a 3-D array, and otherwise 0. They are stacked in Values; Item gives one.
	Batch int
	// Names has a name for each column of the matrix, or is nil.
	Names []string
	// RowNames has a name for each row, if Options.NamedRows is set and the file has an index.
	RowNames []string
	// Targets is nil unless Options.TargetKind asks for one. Target is the first of them.
	Targets []*Target
	Target  *Target
	// Weights is nil unless Options.Weights names them. Their signs are not checked.
	Weights *Target

	DType DType
	Printed
	// OneD says that the file held an array with fewer than two dimensions, which became one column.
	// A line or a column of text keeps its shape, and is not OneD.
	OneD bool
	// ZeroBased says that the indices of a LIBSVM file start at 0.
	ZeroBased bool

	Format   string // a value of --input-format
	Echo     string // one line on how the file was read; it has neither the file's name nor the shape
	Warnings []string
	SHA256   string // of the file's bytes as stored, in hexadecimal

	coding *coding
}

// Sparse is a real matrix in compressed rows. Row i has the Values from Starts[i] up to Starts[i+1],
// in the columns that Columns lists for them, which count from 0 and rise strictly within a row.
type Sparse struct {
	Rows, Cols      int
	Starts, Columns []int
	Values          []float64
}

// Target is the labels, a right-hand side or the weights: one entry for each row.
type Target struct {
	Name             string     // the column's or the array's name, "column 5" or "label"
	Values           []float64  // nil if the labels are words
	Imag             []float64  // as Table.Imag
	Exact, ExactImag []*big.Rat // as in Table
	Labels           []string   // nil unless some label is not a number
}

// Printed says how finely the numbers of a text were written. It is zero for other types.
type Printed struct {
	// Digits is the most significant digits of any number. Trailing zeros count.
	Digits int
	// Places is the finest decimal place of any number: 3 for 1.250, and 9 for 1.25e-7.
	Places int
}

// Rounding bounds what printing may have changed in the entry x, whether the text has
// a fixed number of digits (%g, %e) or of places (%f). It is 0 for types other than Text.
func (p Printed) Rounding(x float64) float64 {
	if p == (Printed{}) {
		return 0
	}
	lastPlace := float64(-p.Places)
	if x != 0 {
		lastPlace = max(lastPlace, math.Floor(math.Log10(math.Abs(x)))+1-float64(p.Digits))
	}
	return math.Pow(10, lastPlace) / 2
}

// Array is one named array of a file.
type Array struct {
	Name string
	// Shape has up to two dimensions, and in a .mat file always two. A batch has a third, which comes first.
	Shape []int
	Data  []float64 // row by row; may be empty
	Imag  []float64 // as Table.Imag

	// The rest is ignored when writing.
	Exact, ExactImag []*big.Rat // as in Table
	Names, RowNames  []string   // as in Table
	DType            DType
	Printed
	// Unusable, if not nil, says why the array was not read. It then has no Data.
	Unusable error
}

// Dims returns the shape of the matrix, dense or sparse. The rows of a batch are those of all its matrices.
func (t *Table) Dims() (rows, cols int) {
	if t.Sparse != nil {
		return t.Sparse.Rows, t.Sparse.Cols
	}
	return t.Values.Dims()
}

// Array returns a dense table as an array, which shares its memory.
func (t *Table) Array(name string) Array {
	rows, cols := t.Dims()
	a := Array{
		Name: name, Shape: []int{rows, cols}, Data: t.Values.RawMatrix().Data,
		Exact: t.Exact, ExactImag: t.ExactImag, Names: t.Names, RowNames: t.RowNames,
		DType: t.DType, Printed: t.Printed,
	}
	if t.Imag != nil {
		a.Imag = t.Imag.RawMatrix().Data
	}
	switch {
	case t.OneD:
		a.Shape = []int{rows}
	case t.Batch > 0:
		a.Shape = []int{t.Batch, rows / t.Batch, cols}
	}
	return a
}

// Item returns matrix k of a batch, from 0, with its targets and weights. It shares the table's memory.
func (t *Table) Item(k int) *Table {
	rows, _ := t.Dims()
	each := rows / t.Batch
	return t.rows(k*each, (k+1)*each)
}

// Item returns the part of an array that has k as its first index. It shares the array's memory.
func (a Array) Item(k int) Array {
	each := len(a.Data) / a.Shape[0]
	from, to := k*each, (k+1)*each
	a.Shape = a.Shape[1:]
	a.Data, a.Imag = a.Data[from:to], unlessZero(part(a.Imag, from, to))
	a.Exact, a.ExactImag = part(a.Exact, from, to), part(a.ExactImag, from, to)
	return a
}

// rows returns the rows of a dense table that lie in [from, to).
func (t *Table) rows(from, to int) *Table {
	_, cols := t.Dims()
	u := *t
	u.Batch = 0
	u.Values = t.Values.Slice(from, to, 0, cols).(*mat.Dense)
	if t.Imag != nil {
		u.Imag = t.Imag.Slice(from, to, 0, cols).(*mat.Dense)
	}
	u.Exact, u.ExactImag = part(t.Exact, from*cols, to*cols), part(t.ExactImag, from*cols, to*cols)
	u.RowNames = part(t.RowNames, from, to)
	u.Weights = t.Weights.rows(from, to)
	u.Targets = nil
	for _, target := range t.Targets {
		u.Targets = append(u.Targets, target.rows(from, to))
		u.Target = u.Targets[0]
	}
	return &u
}

func (t *Target) rows(from, to int) *Target {
	if t == nil {
		return nil
	}
	return &Target{
		Name: t.Name, Values: part(t.Values, from, to), Imag: part(t.Imag, from, to), Labels: part(t.Labels, from, to),
		Exact: part(t.Exact, from, to), ExactImag: part(t.ExactImag, from, to),
	}
}

// part is items[from:to], or nil if items is.
func part[T any](items []T, from, to int) []T {
	if items == nil {
		return nil
	}
	return items[from:to:to]
}

func unlessZero(values []float64) []float64 {
	if every(values, func(x float64) bool { return x == 0 }) {
		return nil
	}
	return values
}

// printsFloat64 says whether the exact entries are float64 values that were printed with digits to spare.
func (t *Table) printsFloat64() bool {
	for i, x := range t.Values.RawMatrix().Data {
		if t.Exact[i] == nil {
			continue
		}
		gap := new(big.Rat).SetFloat64(x)
		size, _ := gap.Sub(gap, t.Exact[i]).Float64()
		if math.Abs(size) > 2*t.Rounding(x) {
			return false
		}
	}
	return true
}
