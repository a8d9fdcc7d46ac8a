// Package testmatrix generates test matrices and the random numbers behind them.
//
// Every matrix is defined exactly, and each float64 entry is the exact one
// rounded once to nearest. A seed gives the same bits on every platform and Go
// version: the code uses integers and correctly rounded float64 operations only,
// and wraps products in float64(…) so that no compiler fuses them with a sum.
//
// Sizes must be positive. Generators fail only when their context is done.
package testmatrix
