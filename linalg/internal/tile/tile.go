// Package tile holds the kernels that are written in assembly: a small block of a
// matrix product. [Add] takes any float64 numbers. [Product] takes integers held
// in float64, and reduces the result modulo primes. rows.go has those for single rows.
//
// While the sum of the integer terms' magnitudes is at most 2⁵³ nothing rounds, so
// fused multiply-adds and the order of summation cannot change the result.
package tile

import "math"

// The shape of a tile.
const (
	Rows = 6
	Cols = 8
)

// Moduli holds for each row of a tile a modulus and its reciprocal.
// A row whose pair is zero is left unreduced.
type Moduli [Rows]struct{ P, Inverse float64 }

// Product sets c[i·stride+j] to Σₖ a[k·Rows+i]·b[k·Cols+j], over k < terms,
// less a multiple of row i's modulus p ≥ 2¹⁰ that leaves at most p/2 + 4.
// Kernels may differ in the multiple when the remainder is within 4 of p/2.
//
// Meanwhile it may draw the 2·terms numbers that begin at ahead into the cache.
func Product(terms int, a, b, c []float64, stride int, moduli *Moduli, ahead *float64) {
	_, _, _ = a[terms*Rows-1], b[terms*Cols-1], c[(Rows-1)*stride+Cols-1]
	if inUse.assembly != nil {
		inUse.assembly(terms, &a[0], &b[0], &c[0], stride, moduli, ahead)
		return
	}
	productGo(terms, a, b, c, stride, moduli)
}

// Kernel is one implementation of them all.
type Kernel struct {
	Name     string
	assembly func(terms int, a, b, c *float64, stride int, moduli *Moduli, ahead *float64)
	adder    adder // if it is missing, Add goes through Product
	rows     *rowKernels
}

// Kernels lists those that the processor can run, fastest first.
func Kernels() []Kernel { return append(assemblyKernels(), Kernel{Name: "Go"}) }

// Use makes Product run k. It is for tests, and must not overlap a Product.
func (k Kernel) Use() { inUse = k }

var inUse = Kernels()[0]

// productGo works in 2×4 blocks, which fit the registers of every target.
func productGo(terms int, a, b, c []float64, stride int, moduli *Moduli) {
	for i := 0; i < Rows; i += 2 {
		for j := 0; j < Cols; j += 4 {
			var s0, s1, s2, s3, t0, t1, t2, t3 float64
			for k := range terms {
				x, y := (*[2]float64)(a[k*Rows+i:]), (*[4]float64)(b[k*Cols+j:])
				s0, s1, s2, s3 = s0+x[0]*y[0], s1+x[0]*y[1], s2+x[0]*y[2], s3+x[0]*y[3]
				t0, t1, t2, t3 = t0+x[1]*y[0], t1+x[1]*y[1], t2+x[1]*y[2], t3+x[1]*y[3]
			}
			*(*[4]float64)(c[i*stride+j:]) = [4]float64{s0, s1, s2, s3}
			*(*[4]float64)(c[(i+1)*stride+j:]) = [4]float64{t0, t1, t2, t3}
		}
	}
	for i, m := range moduli {
		if m.P == 0 {
			continue
		}
		row := c[i*stride:][:Cols]
		for j, x := range row {
			row[j] = float64(int64(x) - int64(math.RoundToEven(x*m.Inverse))*int64(m.P))
		}
	}
}
