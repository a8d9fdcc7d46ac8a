package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
	"github.com/truedigits/truedigits/verify"
)

func genCommand() command {
	return command{
		name: "gen", usage: "KIND [flags]", summary: "write a test matrix",
		about: "Writes a test matrix, the same for a seed on every platform. Each entry is the exact one, rounded once to float64.",
		lists: []helpList{matrixKindHelp()},
		examples: []example{
			{"Martin's 80×80 matrix, for NumPy", "gen graded -o graded.npy"},
			{"Random features with as many columns as rows", "gen relu --rows 200 --dim 3 --seed 7 -o relu.csv"},
			{"Fractions, for --exact-input", "gen hilbert --rows 4 --exact"},
		},
		define: func(f *flagSet) action {
			g := &generation{format: "csv"}
			defineRecipe(f, &g.recipe)
			flags := f.group(groupOutput)
			flags.StringArrayVarP(&g.paths, "output", "o", nil, "write to `FILE` instead of standard output: .csv, .npy, .npz or .mtx; repeatable")
			flags.Var(valueOf(&g.format, parseMatrixFormat), "format", "the `FORMAT` of standard output: csv, npy, npz or mtx")
			flags.BoolVar(&g.recipe.Exact, "exact", false, "write the unrounded entries, as fractions in CSV")
			f.group(groupLimits).Var(valueOf((*float64)(&g.limits.Memory), positiveNumber.parseFloat), "max-memory",
				"refuse work that needs more than `GB` gigabytes (default: the free memory)")
			return g.run
		},
	}
}

var parseMatrixFormat = oneOf("csv", "npy", "npz", "mtx")

// generation holds the flags of gen.
type generation struct {
	recipe verify.MatrixRecipe
	paths  []string
	format string
	limits matfile.Limits
}

func (g *generation) run(ctx context.Context, c *call) error {
	kinds := matrixKindHelp().terms()
	kind, err := c.oneArgument("a KIND (" + strings.Join(kinds, ", ") + ")")
	if err != nil {
		return err
	}
	if g.recipe.Kind, err = oneOf(kinds...)(kind); err != nil {
		return unknownChoice("kind of matrix", kind, kinds)
	}
	formats, err := g.formats(c)
	if err != nil {
		return err
	}
	if err := c.claimOutputs(g.paths...); err != nil {
		return err
	}
	data, err := generate(ctx, c, g.recipe, g.limits)
	if err != nil {
		return err
	}
	if g.paths == nil {
		return c.writeStdout(ctx, func(w io.Writer) error { return g.write(w, data, g.format) })
	}
	for i, path := range g.paths {
		c.progress.begin("writing " + path)
		if err := c.writeFile(ctx, path, func(w io.Writer) error { return g.write(w, data, formats[i]) }); err != nil {
			return err
		}
	}
	return nil
}

// formats returns the format of each file, or else that of standard output.
func (g *generation) formats(c *call) ([]string, error) {
	var formats []string
	for _, path := range g.paths {
		format, err := parseMatrixFormat(strings.TrimPrefix(filepath.Ext(path), "."))
		if err != nil {
			return nil, fmt.Errorf("cannot tell the format of %q: end its name with .csv, .npy, .npz or .mtx", path)
		}
		if c.flags.given("format") && format != g.format {
			return nil, fmt.Errorf("--format %s does not match %s, whose name gives its format; leave it out", g.format, path)
		}
		formats = append(formats, format)
	}
	if formats == nil {
		if strings.HasPrefix(g.format, "np") && isTerminal(c.stdout) {
			return nil, fmt.Errorf("--format %s is binary, and would garble the terminal; add -o FILE.%[1]s", g.format)
		}
		formats = []string{g.format}
	}
	for _, format := range formats {
		if g.recipe.Exact && format != "csv" {
			return nil, errors.New("--exact writes fractions, which only CSV can hold; write a .csv file")
		}
	}
	return formats, nil
}

func (g *generation) write(w io.Writer, data verify.Data, format string) error {
	switch {
	case data.Exact != nil:
		return writeFractions(w, data)
	case format == "npy":
		return matfile.WriteNPY(w, data.Dense)
	case format == "npz":
		return matfile.WriteNPZ(w, matfile.MatrixArray("X", data.Dense))
	case format == "mtx":
		return matfile.WriteMatrixMarket(w, data.Dense)
	}
	return matfile.WriteCSV(w, data.Dense, nil)
}

func writeFractions(w io.Writer, data verify.Data) error {
	_, cols := data.Dims()
	return writeRows(w, len(data.Exact), cols, ',', func(k int) string { return data.Exact[k].RatString() })
}

// writeRows writes count cells, cols to a line.
func writeRows(w io.Writer, count, cols int, separator byte, cell func(k int) string) error {
	out := bufio.NewWriter(w)
	for k := range count {
		end := separator
		if (k+1)%cols == 0 {
			end = '\n'
		}
		out.WriteString(cell(k))
		if err := out.WriteByte(end); err != nil {
			return err
		}
	}
	return out.Flush()
}
