package main

// --one-pass, and when an audit takes one pass without it.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
	"github.com/truedigits/truedigits/cmd/truedigits/internal/sumsfile"
	"github.com/truedigits/truedigits/verify"
)

const onePassFlag = "one-pass"

// rowArrays has, for each audit that can take one pass, the arrays of a result with an
// entry for each row, and what a report calls them.
var rowArrays = map[string]struct {
	names []string
	words string
}{
	"svd":   {[]string{"U"}, "left vectors"},
	"pca":   {[]string{"U", "scores"}, "left vectors or scores"},
	"lstsq": {[]string{"fitted"}, "fitted values"},
}

// rowFlags are those that need the rows.
var rowFlags = []string{"example", "matrix", "certificate", "weights", "poly"}

func canSum(c *call) bool { return rowArrays[c.command.name].names != nil }

func (a *audit) defineOnePass(f *flagSet) {
	if arrays, found := rowArrays[f.command]; found {
		f.group(groupInput).BoolVar(&a.onePass, onePassFlag, false, "keep only the exact sums of the rows of one FILE or "+
			"more; check no "+arrays.words+", and run no route (default: for saved sums, or --quick of a large tall FILE)")
	}
}

// chooseParts settles on several FILEs. Rows are joined only on request, since a second
// file may as well be a result that lacks its flag.
func (a *audit) chooseParts(c *call) error {
	if !a.onePass && !slices.ContainsFunc(c.arguments, sumsfile.Is) {
		return fmt.Errorf("%s takes one FILE, but got both %q and %q; add --one-pass to join their rows, "+
			"or quote a name that has spaces", c.command.name, c.arguments[0], c.arguments[1])
	}
	a.path = c.arguments[0]
	return c.claimInputs(c.arguments[1:]...)
}

// readSums returns the sums of the FILEs if the audit takes one pass, and otherwise nil.
func (a *audit) readSums(ctx context.Context, c *call) (*verify.Sums, error) {
	if !canSum(c) {
		return nil, nil
	}
	needed := slices.ContainsFunc(c.arguments, sumsfile.Is)
	switch declined := c.flags.given(onePassFlag) && !a.onePass; {
	case declined && needed:
		return nil, errors.New("saved sums are audited only in one pass; leave out --one-pass=false")
	case declined || !a.onePass && !needed && !a.suitsOnePass(ctx, c):
		return nil, nil
	}
	needRows := rowFlags
	if len(a.options.Routes) > 0 {
		needRows = append([]string{"routes"}, needRows...)
	}
	if err := c.flags.refuse("needs the rows, and one pass keeps only their sums; leave it out", needRows...); err != nil {
		return nil, err
	}
	file, err := a.sumFiles(ctx, c, c.arguments)
	if err != nil {
		return nil, err
	}
	a.input.Name, a.input.SHA256 = inputName(a.path), file.Digest()
	if more := len(c.arguments) - 1; more > 0 {
		a.input.Name += fmt.Sprintf(" and %d more", more)
	}
	of := "exact sums"
	if len(file.Sources) > 1 {
		of = fmt.Sprintf("the exact sums of %d files", len(file.Sources))
	}
	a.echo("one pass into %s, which checks no %s and runs no route or remedy", of, rowArrays[c.command.name].words)
	if !needed && !a.onePass {
		a.input.Read += " (--one-pass=false does)"
	}
	return &file.Sums, nil
}

// suitsOnePass reports whether a quick audit of FILE has much to gain from one pass, and
// nothing to lose that was asked for. Whatever fails here is left for the usual reading to report.
func (a *audit) suitsOnePass(ctx context.Context, c *call) bool {
	asksMore := slices.ContainsFunc(rowFlags, c.flags.given) || a.reading.Exact ||
		len(a.options.Routes) > 0 || len(a.referencePaths) > 0
	return a.options.Quick && a.results.specs != nil && !asksMore && !c.collects() &&
		a.isLargeAndTall(ctx) && a.resultsLackRows(ctx, c)
}

// isLargeAndTall looks at the size and the first row of FILE, if that can be read in blocks.
func (a *audit) isLargeAndTall(ctx context.Context) bool {
	const (
		// Below leastBytes the rows are cheap to hold. Beyond mostCols the proof of all the
		// values takes longer than the quick one of a few.
		leastBytes, mostCols = 16 << 20, 1000
		// tallness is the least rows for each column, if an entry takes entryBytes.
		tallness, entryBytes = 20, 8
	)
	info, err := os.Stat(a.path)
	if err != nil || !info.Mode().IsRegular() || info.Size() < leastBytes {
		return false
	}
	if ext := filepath.Ext(strings.TrimSuffix(strings.ToLower(a.path), ".gz")); !slices.Contains(streamed, ext) {
		return false
	}
	var cols int
	seen := errors.New("the first row is enough")
	_, err = matfile.ReadBlocks(ctx, a.path, a.summing(), 1, func(row *matfile.Table) error {
		if _, cols = row.Dims(); row.Format == "libsvm" { // which stays sparse
			return errors.ErrUnsupported
		}
		return seen
	})
	return err == seen && cols <= mostCols && info.Size() >= int64(tallness*entryBytes*cols*cols)
}

// streamed are the endings of the files that are read a block at a time.
var streamed = []string{".npy", ".csv", ".tsv", ".txt"}

// resultsLackRows reads the results ahead, and reports whether one pass can check all of each.
func (a *audit) resultsLackRows(ctx context.Context, c *call) bool {
	paths, err := a.results.paths(c)
	if err != nil || slices.ContainsFunc(paths, func(path string) bool { return !canReadAgain(path) }) {
		return false
	}
	ahead := *a // so that nothing is said twice
	ahead.reading = a.summing()
	_, err = ownResults(ctx, c, &ahead, func(own *ownResult) (*ownResult, error) {
		for _, name := range rowArrays[c.command.name].names {
			if _, found := own.arrays[name]; found {
				return nil, errors.ErrUnsupported
			}
		}
		return own, nil
	})
	return err == nil
}
