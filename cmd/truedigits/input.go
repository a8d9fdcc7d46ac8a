package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
	"github.com/truedigits/truedigits/verify"
)

// aboutFiles ends the help's paragraph on a command that reads a matrix.
const aboutFiles = " FILE may be CSV or other text, .npy, .npz, .mat, Matrix Market, LIBSVM or IDX, gzipped or not; - is standard input."

// selectionFlags choose a part of a file. The other flags of matfile override its detection or are limits.
var selectionFlags = []string{"var", "drop", "keep", "factor", "numeric-only", "drop-missing", "target"}

func (a *audit) defineInput(f *flagSet, setup auditSetup) {
	flags := f.group(groupInput)
	if setup.examples != nil {
		flags.Var(valueOf(&a.example, oneOf(setup.examples...)), "example", "audit the built-in input `NAME` instead of a file: "+strings.Join(setup.examples, ", "))
	}
	if setup.takesTest {
		flags.StringVar(&a.testPath, "test", "", "a `FILE` of test data with the same columns")
	}
	a.reading.TargetKind = setup.target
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
		slices.Concat([]string{"test"}, selectionFlags, flagNames(c.flags.group(groupDetection)))...)
}

// read reads FILE.
func (a *audit) read(ctx context.Context, c *call) (*matfile.Table, error) {
	table, err := readTable(ctx, c, a.path, a.reading)
	if err != nil {
		return nil, err
	}
	a.input = verify.Input{Name: inputName(a.path), Read: table.Echo, SHA256: table.SHA256}
	a.zeroBased = table.ZeroBased
	a.warnings = append(a.warnings, table.Warnings...)
	return table, nil
}

// readTest reads --test, which must have the columns of train. It is nil without the flag.
func (a *audit) readTest(ctx context.Context, c *call, train *matfile.Table) (*matfile.Table, error) {
	if a.testPath == "" {
		return nil, nil
	}
	name := inputName(a.testPath)
	test, err := readTable(ctx, c, a.testPath, a.reading.Matching(train))
	if err != nil {
		return nil, err
	}
	rows, cols := test.Dims()
	if _, want := train.Dims(); cols != want {
		return nil, fmt.Errorf("%s has %d columns of features, but %s has %d; --test needs the same columns", name, cols, a.input.Name, want)
	}
	for j := range min(len(test.Names), len(train.Names)) {
		if test.Names[j] != train.Names[j] {
			return nil, fmt.Errorf("%s has the column %q where %s has %q; --test needs the same columns in the same order",
				name, test.Names[j], a.input.Name, train.Names[j])
		}
	}
	a.echo("test %s: %d×%d", name, rows, cols)
	for _, warning := range test.Warnings {
		a.warn("%s: %s", name, warning)
	}
	return test, nil
}

func readTable(ctx context.Context, c *call, path string, o matfile.Options) (*matfile.Table, error) {
	announceReading(c, path)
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
	return verify.Data{Dense: table.Values, Columns: table.Names, Exact: table.Exact, UseExact: a.reading.Exact}
}

func inputName(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}
