package matfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// ErrNotArchive is what ReadArrays wraps for a file that has no named arrays.
var ErrNotArchive = errors.New("not an .npz, .mat or safetensors file of named arrays")

// Read reads the matrix in the file at path; "-" is standard input.
func Read(ctx context.Context, path string, o Options) (*Table, error) {
	return withReader(ctx, path, o, (*reader).table)
}

// ReadArrays reads the arrays of numbers in an .npz, .mat or safetensors file, in the file's order. It lists as
// Unusable the other members and those that the options do not allow. Of the options, only Limits, Exact, KeepLong,
// AllowComplex and AllowBatch count. NaN and ±Inf are let through. The limit on entries is on their sum.
func ReadArrays(ctx context.Context, path string, o Options) ([]Array, error) {
	o = Options{
		Limits: o.Limits, Exact: o.Exact, KeepLong: o.KeepLong, Stdin: o.Stdin,
		AllowComplex: o.AllowComplex, AllowBatch: o.AllowBatch, AllowNonFinite: true,
	}
	return withReader(ctx, path, o, (*reader).arrays)
}

// reader is the state of reading one file.
type reader struct {
	Options
	ctx      context.Context
	src      *source
	numbers  numberParser
	echo     []string
	warnings []string
	warned   map[string]bool

	blocks *blockSink // nil unless the rows are wanted in blocks
	coding coding
	// exactIsOptional says that Exact was set only because KeepLong found long numbers in a text.
	exactIsOptional bool
	rowsKept        int
	rowsDropped     []int // by --drop-missing
}

// withReader opens path, runs read, and puts the file's name in front of any error.
func withReader[T any](
	ctx context.Context, path string, o Options, read func(*reader) (T, error),
) (result T, err error) {
	if err := o.check(); err != nil {
		return result, err
	}
	name, input := path, o.Stdin
	defer func() {
		if err != nil {
			err = cmp.Or(ctx.Err(), error(oneLine{fmt.Errorf("%s: %w", name, err)}))
		}
	}()
	if path == "-" {
		if name = "standard input"; input == nil {
			input = os.Stdin
		}
	} else {
		f, err := openFile(ctx, path)
		if err != nil {
			return result, err
		}
		defer f.Close()
		input = f
	}
	o.Limits = o.Limits.withDefaults()
	r := &reader{Options: o, ctx: ctx, warned: map[string]bool{}}
	r.coding.levels = map[int][]string{}
	r.numbers = numberParser{reader: r, mark: '.', printed: Printed{Places: -ceiling}}
	if r.src, err = newSource(ctx, input); err != nil {
		return result, err
	}
	return read(r)
}

// note adds to the echo.
func (r *reader) note(format string, args ...any) {
	if note := printable(fmt.Sprintf(format, args...)); !slices.Contains(r.echo, note) {
		r.echo = append(r.echo, note)
	}
}

// warn gives a warning, but only the first of each format.
func (r *reader) warn(format string, args ...any) {
	if !r.warned[format] {
		r.warned[format] = true
		r.warnings = append(r.warnings, printable(fmt.Sprintf(format, args...)))
	}
}

// table reads the file's matrix. If blocks are wanted, it hands them on and returns only the account of the reading.
func (r *reader) table() (*Table, error) {
	digest := r.src.startDigest()
	g, format, err := r.grid()
	if err != nil {
		return nil, err
	}
	if g.firstRow+g.rows == 0 || g.cols == 0 {
		return nil, fmt.Errorf("the matrix is empty (%d×%d); it needs at least one row and one column", g.rows, g.cols)
	}
	t, err := r.lastRows(g)
	if err != nil {
		return nil, err
	}
	if r.rowsKept == 0 {
		return nil, errors.New("every row has a missing value, so --drop-missing leaves none; " +
			"leave out the columns with most gaps with --drop")
	}
	if t.SHA256, err = digest(); err != nil {
		return nil, err
	}
	r.closeAccount(g, format)
	t.Format = format
	t.Echo = strings.Join(r.echo, ", ")
	t.Warnings = r.warnings
	t.coding = new(r.coding)
	t.ZeroBased = r.coding.libsvm != nil && r.coding.libsvm.zeroBased
	if g.dtype == Text {
		t.Printed = r.numbers.printed
	}
	if t.Exact != nil && r.exactIsOptional && t.printsFloat64() {
		t.Exact = nil
	}
	return t, nil
}

// lastRows returns the rows that g still holds as a table, or delivers them if blocks are wanted.
func (r *reader) lastRows(g *grid) (*Table, error) {
	if r.blocks != nil && g.batch == 0 {
		account := &Table{DType: g.dtype}
		if g.rows == 0 {
			return account, nil
		}
		return account, r.deliver(g)
	}
	if err := r.prepare(g); err != nil {
		return nil, err
	}
	return r.arranged(g)
}

// closeAccount adds to the echo and the warnings what is known only at the end.
func (r *reader) closeAccount(g *grid, format string) {
	if r.coding.leftOut != nil {
		r.note("left out as not numeric: %s", g.labels(r.coding.leftOut))
	}
	if r.rowsDropped != nil {
		r.note("%s with a missing value left out: %s", counted(len(r.rowsDropped), "data row"),
			listedRanges(r.rowsDropped))
	}
	if r.src.compression != "" {
		r.note("unpacked from %s", r.src.compression)
	}
	if r.Var != "" && !holdsArrays(format) && format != "xlsx" {
		r.warn("--var has no effect: this %s file holds one matrix, and no sheets", format)
	}
}

// holdsArrays says whether a format has named arrays.
func holdsArrays(format string) bool {
	return format == "npz" || format == "mat" || format == "safetensors"
}

// format returns the binary format that the file has or is said to have, or "" for text.
func (r *reader) format() (string, error) {
	head, err := r.src.Peek(1024)
	if err != nil && err != io.EOF {
		return "", err
	}
	if len(head) == 0 {
		return "", errors.New("the file is empty; check the step that wrote it")
	}
	switch r.Format {
	case "":
		format, err := binaryFormat(head)
		if format == "npz" {
			return r.zipFormat()
		}
		return format, err
	case "csv", "literal", "mtx", "libsvm":
		return "", nil
	}
	return r.Format, nil
}

func (r *reader) grid() (g *grid, format string, err error) {
	if format, err = r.format(); err != nil {
		return nil, "", err
	}
	switch format {
	case "":
		return r.readText()
	case "npy":
		g, err = r.readNPY()
	case "parquet":
		g, err = r.readParquet()
	case "xlsx":
		g, err = r.readWorkbook()
	case "idx":
		g, err = r.readIDX()
	default:
		g, err = r.readArchive(format)
	}
	return g, format, err
}
