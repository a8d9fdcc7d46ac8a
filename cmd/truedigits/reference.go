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

func checkReferencePaths(paths []string) error {
	for _, path := range paths {
		if _, err := referenceWriterFor(path); err != nil {
			return err
		}
	}
	return nil
}

func (a *audit) saveReference(ctx context.Context, c *call, findings verify.Findings, notProved error) error {
	if a.referencePaths == nil {
		return nil
	}
	if notProved != nil {
		a.warn("--save-reference wrote nothing, because the reference is not proved")
		return nil
	}
	c.progress.begin("saving the reference")
	factors, err := findings.Head().Factors(ctx)
	if err != nil {
		return fmt.Errorf("--save-reference: %w", err)
	}
	a.warnings = append(a.warnings, factors.Warnings...)
	for _, path := range a.referencePaths {
		write, err := referenceWriterFor(path)
		if err != nil {
			return err
		}
		if err := c.writeFile(ctx, path, func(w io.Writer) error { return write(w, factors.Arrays) }); err != nil {
			return err
		}
		if strings.EqualFold(filepath.Ext(path), ".npz") {
			a.warnOfUndecided(path, factors.Arrays)
		}
	}
	return nil
}

func (a *audit) warnOfUndecided(path string, arrays []verify.Array) {
	var counts []string
	for _, array := range withImaginaryParts(arrays) {
		if array.Undecided > 0 {
			counts = append(counts, fmt.Sprintf("%d of %d in %s", array.Undecided, len(array.Rounded), array.Name))
		}
	}
	if counts != nil {
		a.warn("%s has entries too near zero or a tie to prove their rounding (%s); a .csv reference gives their radii", path, strings.Join(counts, ", "))
	}
}

func writeRounded(w io.Writer, arrays []verify.Array) error {
	var rounded []matfile.Array
	for _, array := range arrays {
		saved := matfile.Array{Name: array.Name, Shape: array.Shape, Data: array.Rounded}
		if array.Imag != nil {
			saved.Imag = array.Imag.Rounded
		}
		rounded = append(rounded, saved)
	}
	return matfile.WriteNPZ(w, rounded...)
}

// withImaginaryParts lists those of each complex array after it, as an array of their own.
func withImaginaryParts(arrays []verify.Array) (all []verify.Array) {
	for _, array := range arrays {
		all = append(all, array)
		if array.Imag != nil {
			all = append(all, *array.Imag)
		}
	}
	return all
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
	for _, array := range withImaginaryParts(arrays) {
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
	for _, array := range withImaginaryParts(arrays) {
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
