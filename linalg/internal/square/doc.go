// Package square proves determinants, solutions and Cholesky factors of exact square
// matrices, each entry to its own relative accuracy. docs/solve.md has the theorems.
//
// All three rest on one idea. Triangular factors from float64, whose determinants are
// plain to see, are multiplied into the matrix with no rounding until it is I + E for
// a small E. The factors are not trusted: every bound comes from E, or from an exact
// residual. The heuristics are in guess.go and scaling.go.
//
// # Complex matrices
//
// A complex matrix is held in its real form, with the block [[x, −y], [y, x]] for the
// entry x + iy. Right-hand sides and results keep the first column of each block.
package square
