package main

import (
	"cmp"
	"context"
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify"
)

// spectrumKind is how svd, eig, pca and kpca differ.
type spectrumKind struct {
	audit func(context.Context, mat.Matrix, verify.SpectrumOptions) (*verify.Spectrum, error)
	// squareBytes is the memory for each entry of the square factor, beyond what eig takes.
	squareBytes float64
	// takesComplex lets the matrix and the results be complex.
	takesComplex bool
	// defineOwn, if not nil, adds the command's own flags.
	defineOwn func(*flagSet, *spectrumAudit)
}

// spectrumAudit holds the flags of one of those commands.
type spectrumAudit struct {
	*audit
	kind     spectrumKind
	spectrum verify.SpectrumOptions
	massPath string
	recipe   verify.MatrixRecipe
	kernel   *kernelFlags // nil but for kpca
	// preparation is nil for eig and kpca.
	preparation *preparationFlags
}

// complete adds to cmd what the four commands share.
func (kind spectrumKind) complete(cmd command) command {
	cmd.usage = cmp.Or(cmd.usage, "FILE|--example NAME [flags]")
	cmd.about += aboutFiles
	cmd.define = func(f *flagSet) action {
		s := &spectrumAudit{kind: kind}
		s.audit = newAudit(f, auditSetup{examples: matrixKindHelp().terms(), takesComplex: kind.takesComplex})
		defineRecipe(f, &s.recipe)
		s.defineReading(f)
		if kind.defineOwn != nil {
			kind.defineOwn(f, s)
		}
		return s.run
	}
	return cmd
}

// defineReading adds the flags that say what a result holds.
func (s *spectrumAudit) defineReading(f *flagSet) {
	flags, units := f.group(groupResult), verify.ValueUnits(f.command)
	flags.Var(valueOf(&s.spectrum.Top, positiveCount), "top",
		"exit 1 unless the result has `K` values, and judge only the first K")
	flags.StringVar(&s.spectrum.Which, "which", "", "the `VALUES` that a partial result has: largest (default), "+
		"smallest, magnitude, smallest-magnitude, or places such as 3-5,8")
	flags.Var(valueOf(&s.spectrum.ValuesAs, oneOf(units...)), "values-as",
		"the `UNIT` of the result's values: "+joinWords(units, "or"))
}

func (s *spectrumAudit) run(ctx context.Context, c *call) error {
	if err := s.checkFlags(c); err != nil {
		return err
	}
	s.morePaths = append(s.morePaths, s.massPath)
	if err := s.begin(c); err != nil {
		return err
	}
	s.reading.KeepSparse = s.isQuick() && s.massPath == "" && s.kernel == nil && !s.spectrum.Standardize
	data, err := s.load(ctx, c)
	if err != nil {
		return err
	}
	if err := s.readMass(ctx, c); err != nil {
		return err
	}
	rows, cols := data.Dims()
	results, err := ownResults(ctx, c, s.audit, func(own *ownResult) (*verify.Result, error) {
		return s.complexDecomposition(own, rows, cols)
	})
	if err != nil {
		return err
	}
	if s.spectrum.Options, err = s.start(ctx, c, rows, cols, s.generalFactor(data)*s.memoryFor(data, results)); err != nil {
		return err
	}
	return conclude(ctx, c, s.audit, results, func(first *verify.Result) (*verify.Spectrum, error) {
		s.spectrum.Result = first
		return s.kind.audit(ctx, data, s.spectrum)
	})
}

func (s *spectrumAudit) checkFlags(c *call) (err error) {
	if s.kernel != nil {
		if s.spectrum.Kernel, err = s.kernel.kernel(c, s.reading.Exact); err != nil {
			return err
		}
	}
	if s.spectrum.Top > 0 && s.results.specs == nil && s.options.MinDigits == 0 && s.options.MaxBackwardError == 0 {
		return errors.New("--top needs --result, --min-digits or --max-backward-error")
	}
	if s.results.specs == nil {
		if err := c.flags.refuse("needs --result", "which", "values-as", "whiten"); err != nil {
			return err
		}
	}
	if s.preparation != nil {
		if s.spectrum.Preparation, err = s.preparation.settle(c); err != nil {
			return err
		}
	}
	if s.example == "" {
		return c.flags.refuse("shapes a generated matrix, and needs --example", flagNames(c.flags.group(groupRecipe))...)
	}
	return nil
}

// load reads FILE or generates the example.
func (s *spectrumAudit) load(ctx context.Context, c *call) (mat.Matrix, error) {
	if sums, err := s.readSums(ctx, c); sums != nil || err != nil {
		return sums, err
	}
	if s.example == "" {
		table, err := s.read(ctx, c)
		if err != nil {
			return nil, err
		}
		if m := table.Sparse; m != nil {
			return &verify.Sparse{Rows: m.Rows, Cols: m.Cols, Starts: m.Starts, Columns: m.Columns, Values: m.Values}, nil
		}
		return s.data(table), nil
	}
	// Exact entries show what rounding the input does, at the price of a second reference.
	const mostExactEntries = 4_000_000
	rows, cols := recipeShape(s.recipe)
	s.recipe.Kind, s.recipe.Exact = s.example, s.reading.Exact || float64(rows)*float64(cols) <= mostExactEntries
	if !s.recipe.Exact {
		s.warn("the example has over %d entries, so the error of rounding it is not shown; --exact-input shows it", mostExactEntries)
	}
	if err := s.checkMemory(c, rows, cols, s.memory(rows, cols, s.recipe.Exact)); err != nil {
		return nil, err
	}
	data, err := generate(ctx, c, s.recipe, s.reading.Limits)
	data.UseExact = s.reading.Exact
	return data, err
}

// memory estimates the bytes that the audit needs when memory is short, so that
// garbage is collected early. Its constants are fitted to peaks with GOGC=10.
func (s *spectrumAudit) memory(rows, cols int, exactEntries bool) float64 {
	const idle, mostBuffers = 25e6, 350e6
	bytes := 0.0
	if exactEntries {
		bytes = 400 * float64(rows) * float64(cols)
	}
	if s.kernel != nil {
		bytes, cols = bytes+50*float64(rows)*float64(cols), rows
	}
	entries, side := float64(rows)*float64(cols), float64(min(rows, cols))
	extraDigits := float64(max(s.options.Digits-30, 0))
	bytes += idle + min(300*entries, mostBuffers) + (130+0.15*extraDigits)*entries
	return bytes + (s.kind.squareBytes+3*extraDigits)*side*side
}

func (s *spectrumAudit) isQuick() bool { return s.options.Quick && s.results.specs != nil }

// memoryFor estimates the bytes for an input that has been read. Of a quick audit it
// leaves out the full proof, which is seldom needed.
func (s *spectrumAudit) memoryFor(a mat.Matrix, results []*verify.Result) float64 {
	rows, cols := a.Dims()
	if _, isSummed := a.(*verify.Sums); isSummed {
		return s.memory(cols, cols, false)
	}
	data, _ := a.(verify.Data)
	if !s.isQuick() || s.kernel != nil || data.Exact != nil {
		return s.memory(rows, cols, data.Exact != nil)
	}
	// The matrix and its result, two copies of the square that is factored, and the
	// words, residuals and steps of each vector.
	const idle, entryBytes, squareBytes, vectorBytes, largestFactored = 100e6, 16, 16, 80, 16000
	var count, side float64
	entries := float64(rows) * float64(cols)
	for _, r := range results {
		count = max(count, float64(len(r.Values)))
	}
	if sparse, isSparse := a.(*verify.Sparse); isSparse {
		entries = 2 * float64(len(sparse.Values))
	}
	if min(rows, cols) <= largestFactored {
		side = float64(min(rows, cols))
	}
	return idle + entryBytes*entries + squareBytes*side*side + vectorBytes*count*float64(rows+cols)
}
