package main

// Whether a certificate is about the numbers in a file.

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
	"github.com/truedigits/truedigits/verify/check"
)

// notedReading is how a certificate's notes say that its input was read.
type notedReading struct {
	matfile.Options
	classes []string
	// firstIsPositive says that the certificate's first label is +1.
	firstIsPositive bool
	words           []string
}

// readingOf takes from the notes only the flags that say how to read a file.
func readingOf(c *check.Certificate) (*notedReading, error) {
	r := &notedReading{}
	switch c.Settings["problem"] {
	case "lstsq":
		r.TargetKind = matfile.NumberTarget
		r.ManyTargets = true
		r.NoIntercept = c.Settings["intercept"] == ""
	case "svm":
		r.TargetKind = matfile.LabelTarget
		labels, found := c.Matrices["input labels"]
		r.firstIsPositive = found && labels.At(0, 0).Sign() > 0
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	r.AddFlags(flags)
	flags.StringVar(&r.Weights, "weights", "", "")
	flags.StringSliceVar(&r.classes, "classes", nil, "")
	for _, note := range c.Notes {
		word, isFlag := strings.CutPrefix(note, flagNote)
		if !isFlag {
			continue
		}
		name, quoted, _ := strings.Cut(strings.TrimPrefix(word, "--"), "=")
		value, err := strconv.Unquote(quoted)
		if err != nil || strings.HasPrefix(name, "max-") || flags.Set(name, value) != nil {
			return nil, fmt.Errorf("the note %.60q is no way to read a file; check without INPUT", note)
		}
		r.words = append(r.words, strings.TrimSuffix("--"+name+" "+value, " true"))
	}
	return r, nil
}

// compareInput compares every entry of the certificate's input with the files, and returns how
// they were read. If they differ, its error wraps check.ErrRefused.
func compareInput(ctx context.Context, c *call, certificate *check.Certificate, paths []string) (string, error) {
	r, err := readingOf(certificate)
	if err != nil {
		return "", err
	}
	_, hasB := certificate.Matrices["input b"]
	switch twoFiles := certificate.Settings["problem"] == "solve" && hasB; {
	case twoFiles && len(paths) != 2:
		return "", errors.New("this certificate is about AX = B; name both files, A and B")
	case !twoFiles && len(paths) != 1:
		return "", fmt.Errorf("this certificate has one input, and %d files follow it", len(paths))
	}
	inputs := map[string]fileMatrix{}
	table, err := readTable(ctx, c, paths[0], r.Options)
	if err != nil {
		return "", err
	}
	account := fmt.Sprintf("the numbers in %s (%s%s)", inputName(paths[0]), table.Echo, r.collect(table, inputs))
	if r.words != nil {
		account += ", read with " + strings.Join(r.words, " ")
	}
	if len(paths) > 1 {
		if inputs["b"], err = readSides(ctx, c, paths[1], r.Exact, inputs["a"].rows); err != nil {
			return "", err
		}
		account += ", and those in " + inputName(paths[1])
	}
	err = sameInputs(certificate, inputs, inputName(paths[0]), inputName(paths[len(paths)-1]))
	isAboutInput := func(what string) bool { return strings.Contains(what, "its input is") }
	if k := slices.IndexFunc(certificate.Uncertified, isAboutInput); err != nil && k >= 0 {
		err = fmt.Errorf("%w; it leaves out %s", err, certificate.Uncertified[k])
	}
	return account, err
}

// readSides reads the B of solve, for which one row stands for a column.
func readSides(ctx context.Context, c *call, path string, exact bool, n int) (fileMatrix, error) {
	options := matfile.Options{Exact: exact}
	path, options.Var = splitMember(path)
	table, err := readTable(ctx, c, path, options)
	if err != nil {
		return fileMatrix{}, err
	}
	b := matrixNumbers(table)
	if b.rows == 1 && b.cols == n {
		return fileMatrix{n, 1, func(i, _ int) *big.Rat { return b.at(0, i) }}, nil
	}
	return b, nil
}

// fileMatrix is a matrix of a file.
type fileMatrix struct {
	rows, cols int
	at         func(i, j int) *big.Rat
}

func matrixNumbers(t *matfile.Table) fileMatrix {
	rows, cols := t.Dims()
	return fileMatrix{rows, cols, func(i, j int) *big.Rat {
		if t.Exact != nil {
			return t.Exact[i*cols+j]
		}
		return new(big.Rat).SetFloat64(t.Values.At(i, j))
	}}
}

func targetNumbers(targets ...*matfile.Target) fileMatrix {
	return fileMatrix{len(targets[0].Values), len(targets), func(i, j int) *big.Rat {
		if targets[j].Exact != nil {
			return targets[j].Exact[i]
		}
		return new(big.Rat).SetFloat64(targets[j].Values[i])
	}}
}

// collect names the parts of a table as a certificate does, and returns what to add to its echo.
func (r *notedReading) collect(t *matfile.Table, inputs map[string]fileMatrix) (echo string) {
	inputs["a"] = matrixNumbers(t)
	if t.Weights != nil {
		inputs["weights"] = targetNumbers(t.Weights)
	}
	if r.TargetKind == matfile.NumberTarget {
		inputs["b"] = targetNumbers(t.Targets...)
	}
	if r.TargetKind != matfile.LabelTarget {
		return ""
	}
	labels := labelsOf(t.Target)
	var kept []int
	for i, label := range labels {
		isLabel := func(class string) bool { return sameLabel(class, label) }
		hasWeight := t.Weights == nil || t.Weights.Values[i] != 0
		if hasWeight && (r.classes == nil || slices.ContainsFunc(r.classes, isLabel)) {
			kept = append(kept, i)
		}
	}
	for name, all := range inputs {
		inputs[name] = fileMatrix{len(kept), all.cols, func(i, j int) *big.Rat { return all.at(kept[i], j) }}
	}
	isOther := func(i int) bool { return !sameLabel(labels[i], labels[kept[0]]) }
	other := slices.IndexFunc(kept, isOther)
	if other < 0 {
		return ""
	}
	positive, negative := labels[kept[0]], labels[kept[other]]
	if !r.firstIsPositive {
		positive, negative = negative, positive
	}
	inputs["labels"] = fileMatrix{len(kept), 1, func(i, _ int) *big.Rat {
		switch label := labels[kept[i]]; {
		case sameLabel(label, positive):
			return big.NewRat(1, 1)
		case sameLabel(label, negative):
			return big.NewRat(-1, 1)
		}
		return new(big.Rat) // a third class
	}}
	return fmt.Sprintf("; the class %s is +1", positive)
}

// sameLabel compares numbers by value, and words without the spaces around them.
func sameLabel(a, b string) bool {
	a, b = strings.TrimSpace(a), strings.TrimSpace(b)
	x, aErr := strconv.ParseFloat(a, 64)
	y, bErr := strconv.ParseFloat(b, 64)
	return a == b || aErr == nil && bErr == nil && x == y
}

// sameInputs names the first difference. Only b can come from the last file.
func sameInputs(c *check.Certificate, inputs map[string]fileMatrix, firstFile, lastFile string) error {
	for _, part := range []struct{ name, what, file string }{
		{"a", "matrix", firstFile},
		{"b", "right-hand side", lastFile},
		{"labels", "labels", firstFile},
		{"weights", "weights", firstFile},
	} {
		theirs, read := inputs[part.name]
		ours, held := c.Matrices["input "+part.name]
		if read != held {
			return fmt.Errorf("%w for %s: only one of them has the %s", check.ErrRefused, part.file, part.what)
		}
		if !held {
			continue
		}
		if rows, cols := ours.Dims(); rows != theirs.rows || cols != theirs.cols {
			return fmt.Errorf("%w for %s: it has the %s as %d×%d, and the file as %d×%d",
				check.ErrRefused, part.file, part.what, rows, cols, theirs.rows, theirs.cols)
		}
		for k := range theirs.rows * theirs.cols {
			i, j := k/theirs.cols, k%theirs.cols
			if x, y := ours.At(i, j), theirs.at(i, j); x.Cmp(y) != 0 {
				return fmt.Errorf("%w for %s: at row %d, column %d of the %s, %s",
					check.ErrRefused, part.file, i+1, j+1, part.what, describeDifference(x, y))
			}
		}
	}
	return nil
}

func describeDifference(ours, theirs *big.Rat) string {
	x, _ := ours.Float64()
	y, _ := theirs.Float64()
	if x == y {
		return fmt.Sprintf("they differ beyond the digits of %v", x)
	}
	return fmt.Sprintf("it has %v and the file %v", x, y)
}
