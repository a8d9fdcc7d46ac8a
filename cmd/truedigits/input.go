package main

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
	"github.com/truedigits/truedigits/cmd/truedigits/internal/sumsfile"
	"github.com/truedigits/truedigits/verify"
)

// aboutFiles ends the help's paragraph on a command that reads a matrix.
const aboutFiles = " FILE may be CSV or other text, .npy, .npz, .mat, Matrix Market, LIBSVM, IDX, " +
	"Parquet, .xlsx or safetensors, gzipped or not; - is standard input."

// selectionFlags choose a part of a file. The other flags of matfile override its detection or are limits.
var selectionFlags = []string{"var", "sheet", "drop", "keep", "factor", "numeric-only", "drop-missing", "target"}

func (a *audit) defineInput(f *flagSet, setup auditSetup) {
	flags := f.group(groupInput)
	if setup.examples != nil {
		flags.Var(valueOf(&a.example, oneOf(setup.examples...)), "example",
			"audit the built-in input `NAME` instead of a file: "+strings.Join(setup.examples, ", "))
	}
	if setup.takesTest {
		flags.StringVar(&a.testPath, "test", "", "a `FILE` of test data with the same columns")
	}
	flags.StringArrayVar(&a.columnNames, "column-name", nil, "give the next column of an array the name `NAME`; once for each")
	a.takesSecond = setup.takesSecond
	a.reading.AllowComplex = setup.takesComplex
	_, a.reading.AllowBatch = auditInfo(f.command)
	if a.reading.AllowBatch {
		flags.Var(valueOf(&a.matrix, positiveCount), "matrix",
			"audit only matrix `N`, from 1, of a 3-D array (default: each of them)")
	}
	a.reading.TargetKind = setup.target
	a.reading.ManyTargets = setup.manyTargets
	reading := pflag.NewFlagSet("", pflag.ContinueOnError)
	reading.SortFlags = false
	a.reading.AddFlags(reading)
	reading.VisitAll(func(flag *pflag.Flag) {
		switch {
		case strings.HasPrefix(flag.Name, "max-"):
			flag.Value = positiveValue{flag.Value}
			f.group(groupLimits).AddFlag(flag)
		case flag.Name == "exact-input" || slices.Contains(selectionFlags, flag.Name):
			flags.AddFlag(flag)
		default:
			f.group(groupDetection).AddFlag(flag)
		}
	})
}

// positiveValue narrows a numeric flag to positive numbers, which may be written as 1e9.
type positiveValue struct{ pflag.Value }

func (v positiveValue) Set(text string) error {
	x, err := positiveNumber.parseFloat(text)
	if err != nil {
		return err
	}
	return v.Value.Set(strconv.FormatFloat(x, 'f', -1, 64))
}

// chooseInput settles on FILE or on the example.
func (a *audit) chooseInput(c *call) (err error) {
	if a.takesSecond && len(c.arguments) == 2 {
		a.path, a.secondPath = c.arguments[0], c.arguments[1]
		return nil
	}
	if a.takesSecond && len(c.arguments) > 2 {
		return fmt.Errorf("%s takes one or two files, but got %d; quote a name that has spaces", c.command.name,
			len(c.arguments))
	}
	if canSum(c) && a.example == "" && len(c.arguments) > 1 {
		return a.chooseParts(c)
	}
	if a.example == "" {
		what := "a FILE"
		if c.flags.group(groupInput).Lookup("example") != nil {
			what += ", or --example NAME"
		}
		a.path, err = c.oneArgument(what)
		return err
	}
	if len(c.arguments) > 0 {
		return fmt.Errorf("both %q and --example %s name an input; give one", c.arguments[0], a.example)
	}
	a.input.Name = a.example
	return c.flags.refuse("is about a file, and --example reads none; leave it out",
		slices.Concat([]string{"test", "matrix"}, selectionFlags, flagNames(c.flags.group(groupDetection)))...)
}

// read reads FILE.
func (a *audit) read(ctx context.Context, c *call) (*matfile.Table, error) {
	if sumsfile.Is(a.path) {
		return nil, fmt.Errorf("%s has sums and no rows; only svd, pca and lstsq take those", a.path)
	}
	table, err := readTable(ctx, c, a.path, a.reading)
	if err != nil {
		return nil, err
	}
	longImag := func(t *matfile.Target) bool { return t.ExactImag != nil }
	if table.ExactImag != nil || slices.ContainsFunc(table.Targets, longImag) {
		return nil, errExactComplex
	}
	a.input = verify.Input{Name: inputName(a.path), Read: table.Echo, SHA256: table.SHA256}
	if a.columnNames != nil {
		if _, cols := table.Dims(); len(a.columnNames) != cols || table.Names != nil {
			return nil, fmt.Errorf("--column-name is given %d times; it is for a file that names none of its columns, once for each of the %d",
				len(a.columnNames), cols)
		}
		table.Names = a.columnNames
	}
	a.zeroBased = table.ZeroBased
	a.warnings = append(a.warnings, table.Warnings...)
	return a.matrixOf(c, table)
}

// readOperands reads FILE and the second file, B, which is nil if there is none.
func (a *audit) readOperands(ctx context.Context, c *call) (first verify.Data, second *verify.Data, err error) {
	table, err := a.read(ctx, c)
	if err != nil {
		return first, nil, err
	}
	if second, err = a.readOther(ctx, c, "B", a.secondPath); err != nil {
		return first, nil, err
	}
	return a.data(table), second, nil
}

// readOther reads a further matrix of the problem, which the report calls name. It is nil
// if path is "". The flags that choose an array or columns are for FILE alone, so
// PATH:ARRAY picks an array.
func (a *audit) readOther(ctx context.Context, c *call, name, path string) (*verify.Data, error) {
	if path == "" {
		return nil, nil
	}
	options := matfile.Options{Exact: a.reading.Exact, Limits: a.reading.Limits, AllowComplex: a.reading.AllowComplex}
	path, options.Var = splitMember(path)
	table, err := readMatrix(ctx, c, path, options)
	if err != nil {
		return nil, errors.New(strings.Replace(err.Error(), "--var NAME", path+":ARRAY", 1))
	}
	if table.ExactImag != nil {
		return nil, errExactComplex
	}
	rows, cols := table.Dims()
	a.echo("%s %s: %d×%d", name, inputName(path), rows, cols)
	for _, warning := range table.Warnings {
		a.warn("%s: %s", inputName(path), warning)
	}
	return new(a.data(table)), nil
}

var errExactComplex = errors.New("--exact-input takes no imaginary parts beyond float64's digits; leave it out")

// splitMember splits PATH:ARRAY. A text that names an existing file is never split.
func splitMember(text string) (path, member string) {
	if i := strings.LastIndexByte(text, ':'); i > 0 && !exists(text) && exists(text[:i]) {
		return text[:i], text[i+1:]
	}
	return text, ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// readTest reads --test, which must have the columns of train. It is nil without the flag.
func (a *audit) readTest(ctx context.Context, c *call, train *matfile.Table) (*matfile.Table, error) {
	if a.testPath == "" {
		return nil, nil
	}
	name := inputName(a.testPath)
	test, err := readMatrix(ctx, c, a.testPath, a.reading.Matching(train))
	if err != nil {
		return nil, err
	}
	rows, cols := test.Dims()
	if _, want := train.Dims(); cols != want {
		return nil, fmt.Errorf("%s has %d columns of features, but %s has %d; --test needs the same columns", name,
			cols, a.input.Name, want)
	}
	for j := range min(len(test.Names), len(train.Names)) {
		if test.Names[j] != train.Names[j] {
			return nil, fmt.Errorf("%s has the column %q where %s has %q; "+
				"--test needs the same columns in the same order",
				name, test.Names[j], a.input.Name, train.Names[j])
		}
	}
	a.echo("test %s: %d×%d", name, rows, cols)
	for _, warning := range test.Warnings {
		a.warn("%s: %s", name, warning)
	}
	return test, nil
}

// readMatrix reads a file that goes with FILE. It may be a batch only if FILE is.
func readMatrix(ctx context.Context, c *call, path string, o matfile.Options) (*matfile.Table, error) {
	o.AllowBatch = false
	table, err := readTable(ctx, c, path, o)
	if err != nil {
		return nil, err
	}
	return c.batch.matrixOf(table, path)
}

func readTable(ctx context.Context, c *call, path string, o matfile.Options) (*matfile.Table, error) {
	announceReading(c, path)
	if c.batch != nil {
		return c.batch.readTable(ctx, path, o)
	}
	return matfile.Read(ctx, path, o)
}

func announceReading(c *call, path string) {
	if path == "-" && isTerminal(os.Stdin) {
		c.say("type or paste the matrix, then end it with Ctrl-D (Ctrl-Z on Windows)")
		return
	}
	c.progress.begin("reading " + inputName(path))
}

// data returns a table that was read as the matrix of a problem.
func (a *audit) data(table *matfile.Table) verify.Data {
	return verify.Data{
		Dense: table.Values, Imag: table.Imag, Columns: table.Names, Exact: table.Exact, UseExact: a.reading.Exact,
		Precision: storedPrecision(table.DType),
	}
}

// targets returns the targets of a table, a column each.
func (a *audit) targets(table *matfile.Table) verify.Data {
	targets := table.Targets
	if targets == nil {
		targets = []*matfile.Target{table.Target}
	}
	rows, cols := len(table.Target.Values), len(targets)
	d := verify.Data{Dense: mat.NewDense(rows, cols, nil), UseExact: a.reading.Exact}
	if slices.ContainsFunc(targets, func(t *matfile.Target) bool { return t.Imag != nil }) {
		d.Imag = mat.NewDense(rows, cols, nil)
	}
	if slices.ContainsFunc(targets, func(t *matfile.Target) bool { return t.Exact != nil }) {
		d.Exact = make([]*big.Rat, rows*cols)
	}
	for j, t := range targets {
		d.Columns = append(d.Columns, t.Name)
		d.SetCol(j, t.Values)
		if t.Imag != nil {
			d.Imag.SetCol(j, t.Imag)
		}
		for i := 0; d.Exact != nil && i < rows; i++ {
			d.Exact[i*cols+j] = new(big.Rat).SetFloat64(t.Values[i])
			if t.Exact != nil {
				d.Exact[i*cols+j] = t.Exact[i]
			}
		}
	}
	return d
}

func inputName(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}
