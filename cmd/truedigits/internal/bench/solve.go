package main

import (
	"io"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
)

// solveRows time a complex SVD against a real one, and the whole of solve, routes and
// determinant included, against Arb's solution alone.
func solveRows(size sizing) []row {
	n := size(500)
	a, b := input{"relu", n, n}, input{"gaussian", n, 1}
	solve := audit("solve", a)
	solve.label += ", one right-hand side"
	solve.args = append(solve.args, b)
	const bits = 128 // the fewest whole words that hold 30 digits
	return []row{
		{"complex-svd", svd(input{"complex", n, n}, 30), new(svd(a, 30)), target{slower: 6, bytes: 1e9}},
		{"solve-arb", solve, inBits("arb_mat_solve", arb, bits, "solve", a, b), target{faster: 10, bytes: 1e9}},
		{"solve-inverse", audit("solve", a), inBits("arb_mat_inv", arb, bits, "inverse", a), target{faster: 4, bytes: 1e9}},
	}
}

// complexInput is written as an archive, since only that holds imaginary parts.
type complexInput struct {
	*mat.Dense
	imag []float64
}

// withImaginaryParts takes them from the transpose of a square matrix, in reverse.
func withImaginaryParts(a *mat.Dense) mat.Matrix {
	imag := mat.DenseCopyOf(a.T()).RawMatrix().Data
	slices.Reverse(imag)
	return complexInput{a, imag}
}

func (c complexInput) write(w io.Writer) error {
	rows, cols := c.Dims()
	return matfile.WriteNPZ(w, matfile.Array{Name: "A", Shape: []int{rows, cols}, Data: c.RawMatrix().Data, Imag: c.imag})
}
