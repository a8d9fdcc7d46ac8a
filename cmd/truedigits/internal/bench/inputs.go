package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"os/exec"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/atomicfile"
	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
)

// An input is a float64 matrix in a .npy file. A column of targets is not counted in cols.
type input struct {
	kind       string
	rows, cols int
}

func (in input) String() string { return fmt.Sprintf("%s %d×%d", in.kind, in.rows, in.cols) }

// recipe returns what to ask of "truedigits gen", and what to do with that, if anything.
func (in input) recipe() (source input, flags []string, change func(*mat.Dense) mat.Matrix) {
	m, n := in.rows, in.cols
	switch in.kind {
	case "graded-spectrum":
		return input{"spectrum", m, n}, []string{"--decades", "30"}, nil
	case "graded-columns":
		return input{"relu", m, n}, nil, gradeColumns
	case "no-data-mark":
		return input{"gaussian", m, n}, nil, markOneCell
	case "vandermonde":
		return input{"gaussian", m, n}, nil, vandermonde
	case "scaled-columns":
		return input{"gaussian", m, n}, nil, scaleColumns
	case "complex":
		return input{"relu", m, n}, nil, withImaginaryParts
	case "half-rank":
		return input{"gaussian", m, n}, nil, halveRank
	case "train":
		return input{"relu", m, n}, nil, func(a *mat.Dense) mat.Matrix { return withOnes(a) }
	case "test": // the points that follow those of an n×n "train"
		return input{"relu", n + m, n}, nil, func(a *mat.Dense) mat.Matrix { return withOnes(a.Slice(n, n+m, 0, n)) }
	case "three-classes":
		return input{"gaussian", m, n + 1}, nil, clouds(3, 2)
	case "two-clouds":
		return input{"gaussian", m, n + 1}, nil, clouds(2, 4)
	case "two-classes":
		return input{"gaussian", m, n + 1}, nil, labelQuadrants
	}
	return in, nil, nil
}

func (in input) write(ctx context.Context, path string) error {
	source, flags, change := in.recipe()
	args := append([]string{"gen", source.kind, "--rows", strconv.Itoa(source.rows), "--cols", strconv.Itoa(source.cols), "-o", path}, flags...)
	if _, err := output(exec.CommandContext(ctx, program, args...)); err != nil || change == nil {
		return err
	}
	table, err := matfile.Read(ctx, path, matfile.Options{})
	if err != nil {
		return err
	}
	changed := change(table.Values)
	if c, isComplex := changed.(complexInput); isComplex {
		return atomicfile.Write(path, c.write)
	}
	return atomicfile.Write(path, func(w io.Writer) error { return matfile.WriteNPY(w, changed) })
}

// gradeColumns scales the columns geometrically from 1 to 10⁻³⁰.
func gradeColumns(a *mat.Dense) mat.Matrix {
	_, cols := a.Dims()
	a.Apply(func(_, j int, x float64) float64 { return x * math.Pow(10, -30*float64(j)/float64(cols-1)) }, a)
	return a
}

// halveRank makes small integers of a square Gaussian matrix, and multiplies its left
// half by the transpose of its right half. No sum is rounded, so the rank is at most half.
func halveRank(a *mat.Dense) mat.Matrix {
	n, _ := a.Dims()
	a.Apply(func(_, _ int, x float64) float64 { return math.Round(4 * x) }, a)
	var product mat.Dense
	product.Mul(a.Slice(0, n, 0, n/2), a.Slice(0, n, n-n/2, n).T())
	return &product
}

// withOnes appends the target 1 to each row.
func withOnes(a mat.Matrix) mat.Matrix {
	rows, cols := a.Dims()
	b := mat.NewDense(rows, cols+1, nil)
	b.Copy(a)
	for i := range rows {
		b.Set(i, cols, 1)
	}
	return b
}

// labelQuadrants turns the last column into the sign of x₁x₂ plus noise: classes
// that overlap, and that no plane separates.
func labelQuadrants(a *mat.Dense) mat.Matrix {
	rows, cols := a.Dims()
	for i := range rows {
		x := a.RawRowView(i)
		x[cols-1] = math.Copysign(1, x[0]*x[1]+x[cols-1]/4)
	}
	return a
}
