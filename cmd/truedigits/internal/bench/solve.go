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
	// With 32 bits fewer, Arb does not prove 30 digits of every entry, and the peer says so.
	const solveBits, inverseBits = 128, 160
	return []row{
		{"complex-svd", svd(input{"complex", n, n}, 30), new(svd(a, 30)), target{slower: 6, bytes: 1e9}},
		{"solve-arb", solve, inBits("arb_mat_solve", arb, solveBits, "solve", a, b), target{faster: 10, bytes: 1e9}},
		{"solve-inverse", audit("solve", a), inBits("arb_mat_inv", arb, inverseBits, "inverse", a), target{faster: 4, bytes: 1e9}},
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
