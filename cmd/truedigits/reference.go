package main

// --save-reference.

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
	"github.com/truedigits/truedigits/verify"
)

type referenceWriter func(io.Writer, []verify.Array) error

func referenceWriterFor(path string) (referenceWriter, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".npz":
		return writeRounded, nil
	case ".txt":
		return writeMidpoints, nil
	case ".csv":
		return writeEnclosures, nil
	}
	return nil, fmt.Errorf("--save-reference %s: end the name with .npz (rounded to float64), .txt (all digits) or .csv (digits and radii)", path)
}

func (s *spectrumAudit) saveReference(ctx context.Context, c *call, findings *verify.Spectrum) error {
	if s.referencePaths == nil {
		return nil
	}
	c.progress.begin("saving the reference")
	factors, err := findings.Factors(ctx)
	if err != nil {
		return fmt.Errorf("--save-reference: %w", err)
	}
	if unresolved := findings.Reference.Unresolved; unresolved > 0 {
		s.warn("%d of the saved values lie below the precision cap, so they and their vectors are not accurate; raise --max-bits", unresolved)
	}
	for _, path := range s.referencePaths {
		write, err := referenceWriterFor(path)
		if err != nil {
			return err
		}
		if err := c.writeFile(ctx, path, func(w io.Writer) error { return write(w, factors.Arrays) }); err != nil {
			return err
		}
		if strings.EqualFold(filepath.Ext(path), ".npz") {
			s.warnOfUndecided(path, factors.Arrays)
		}
	}
	return nil
}

func (s *spectrumAudit) warnOfUndecided(path string, arrays []verify.Array) {
	var counts []string
	for _, array := range arrays {
		if array.Undecided > 0 {
			counts = append(counts, fmt.Sprintf("%d of %d in %s", array.Undecided, len(array.Rounded), array.Name))
		}
	}
	if counts != nil {
		s.warn("%s has entries too near zero or a tie to prove their rounding (%s); a .csv reference gives their radii", path, strings.Join(counts, ", "))
	}
}

func writeRounded(w io.Writer, arrays []verify.Array) error {
	var rounded []matfile.Array
	for _, array := range arrays {
		rounded = append(rounded, matfile.Array{Name: array.Name, Shape: array.Shape, Data: array.Rounded})
	}
	return matfile.WriteNPZ(w, rounded...)
}

// columnsOf counts a vector as one column.
func columnsOf(array verify.Array) int {
	if len(array.Shape) < 2 {
		return 1
	}
	return array.Shape[1]
}

// writeMidpoints writes each array as rows of numbers under a comment with its name and shape.
func writeMidpoints(w io.Writer, arrays []verify.Array) error {
	for _, array := range arrays {
		if _, err := fmt.Fprintf(w, "# %s %s\n", array.Name, strings.Trim(fmt.Sprint(array.Shape), "[]")); err != nil {
			return err
		}
		if err := writeRows(w, len(array.Rounded), columnsOf(array), ' ', func(k int) string { return array.Entry(k).Mid }); err != nil {
			return err
		}
	}
	return nil
}

// writeEnclosures writes one line for each entry, with rows and columns counted from 1.
func writeEnclosures(w io.Writer, arrays []verify.Array) error {
	out := bufio.NewWriter(w)
	out.WriteString("array,row,col,mid,rad\n")
	for _, array := range arrays {
		cols := columnsOf(array)
		for k := range array.Rounded {
			entry := array.Entry(k)
			if _, err := fmt.Fprintf(out, "%s,%d,%d,%s,%s\n", array.Name, k/cols+1, k%cols+1, entry.Mid, entry.Rad); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}
