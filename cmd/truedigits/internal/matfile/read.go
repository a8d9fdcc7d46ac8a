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

	"gonum.org/v1/gonum/mat"
)

// ErrNotArchive is what ReadArrays wraps for a file that is neither .npz nor .mat.
var ErrNotArchive = errors.New("not an .npz or .mat file of named arrays")

// Read reads the matrix in the file at path; "-" is standard input.
func Read(ctx context.Context, path string, o Options) (*Table, error) {
	return withReader(ctx, path, o, (*reader).table)
}

// ReadArrays reads the real arrays of up to two dimensions in an .npz or .mat file, in the file's
// order, and lists other members as Unusable. NaN and ±Inf are let through. The limit on entries is on their sum.
func ReadArrays(ctx context.Context, path string, limits Limits) ([]Array, error) {
	return withReader(ctx, path, Options{Limits: limits, AllowNonFinite: true}, (*reader).arrays)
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
}

// withReader opens path, runs read, and puts the file's name in front of any error.
func withReader[T any](ctx context.Context, path string, o Options, read func(*reader) (T, error)) (result T, err error) {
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
	r.numbers = numberParser{reader: r, mark: '.'}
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

func (r *reader) table() (*Table, error) {
	g, format, err := r.grid()
	if err != nil {
		return nil, err
	}
	if r.Var != "" && format != "npz" && format != "mat" {
		r.warn("--var has no effect: this %s file holds one matrix", format)
	}
	if g.rows == 0 || g.cols == 0 {
		return nil, fmt.Errorf("the matrix is empty (%d×%d); it needs at least one row and one column", g.rows, g.cols)
	}
	if err := r.selectColumns(g); err != nil {
		return nil, err
	}
	t := &Table{
		Values: mat.NewDense(g.rows, g.cols, g.values), Names: g.names, Target: g.target,
		DType: g.dtype, OneD: g.oneD, Format: format, libsvm: g.libsvm,
	}
	if t.Exact, err = r.allExact(g.entries); err != nil {
		return nil, err
	}
	if g.dtype == Text {
		t.Digits = r.numbers.mostDigits
	}
	if t.SHA256, err = r.src.digest(); err != nil {
		return nil, err
	}
	if r.src.compression != "" {
		r.note("unpacked from %s", r.src.compression)
	}
	t.Echo, t.Warnings = strings.Join(r.echo, ", "), r.warnings
	return t, nil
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
		return binaryFormat(head)
	case "npy", "npz", "mat", "idx":
		return r.Format, nil
	}
	return "", nil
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
	case "idx":
		g, err = r.readIDX()
	default:
		g, err = r.readArchive(format)
	}
	return g, format, err
}
