package testmatrix

import (
	"context"
	"math"
	"math/big"
	"math/bits"

	"gonum.org/v1/gonum/mat"
)

// An Activation is the function that a random feature applies to a dot product.
type Activation int

// The activations max(z, 0) and 1{z > 0}.
const (
	ReLU Activation = iota
	Indicator
)

// Features returns the matrix of act(xᵢ·bⱼ), with exact dot products. The rows
// of x and b must come from [Sphere] in one dimension.
func Features(ctx context.Context, x, b *mat.Dense, act Activation, exact bool) (Matrix, error) {
	samples, directions := onGrid(x), onGrid(b)
	shape := Shape{len(samples), len(directions), exact}
	zero, one := shape.float(0), shape.float(1)
	return shape.fill(ctx, func(i, j int) entry {
		hi, lo := dot128(samples[i], directions[j])
		switch {
		case int64(hi) < 0 || hi|lo == 0:
			return zero
		case act == Indicator:
			return one
		}
		e := entry{rounded: nearest128(hi, lo) / (1 << (2 * gridBits))}
		if exact {
			e.exact = dyadic128(hi, lo, 2*gridBits)
		}
		return e
	})
}

// onGrid returns the rows of points in units of the grid.
func onGrid(points *mat.Dense) [][]int64 {
	n, d := points.Dims()
	rows := make([][]int64, n)
	for i := range rows {
		rows[i] = make([]int64, d)
		for j, x := range points.RawRowView(i) {
			rows[i][j] = int64(x * (1 << gridBits))
			if math.Abs(x) > 1 || float64(rows[i][j]) != x*(1<<gridBits) {
				panic("testmatrix: the points did not come from Sphere")
			}
		}
	}
	return rows
}

// dot128 returns x·y in two's complement.
func dot128(x, y []int64) (hi, lo uint64) {
	for k, a := range x {
		b := y[k]
		top, bottom := bits.Mul64(uint64(a), uint64(b))
		var carry uint64
		lo, carry = bits.Add64(lo, bottom, 0)
		hi += top + carry - uint64(a>>63&b) - uint64(b>>63&a)
	}
	return hi, lo
}

// nearest128 rounds hi·2⁶⁴ + lo < 2¹²⁶ to float64, by way of its top 63 bits and
// a last bit that records whether any were dropped.
func nearest128(hi, lo uint64) float64 {
	dropped := bits.Len64(hi<<1 | lo>>63)
	top := hi<<(64-dropped) | lo>>dropped
	if lo<<(64-dropped) != 0 {
		top |= 1
	}
	return math.Ldexp(float64(int64(top)), dropped)
}

// dyadic128 returns (hi·2⁶⁴ + lo)/2^shift, for a numerator that is not 0.
func dyadic128(hi, lo uint64, shift uint) *big.Rat {
	num := new(big.Int).SetUint64(hi)
	num.Lsh(num, 64).Or(num, new(big.Int).SetUint64(lo))
	twos := min(num.TrailingZeroBits(), shift)
	// The fraction is in lowest terms, so setting the denominator in place saves a GCD.
	r := new(big.Rat).SetInt(num.Rsh(num, twos))
	r.Denom().Lsh(r.Denom(), shift-twos)
	return r
}

// Waves returns n standard normal frequencies in d dimensions, a row each, and their
// phases, uniform on [0, 2π). A larger n extends the same lists.
func Waves(s *Stream, n, d int) (frequencies *mat.Dense, phases []float64) {
	frequencies = mat.NewDense(n, d, nil)
	for i := range n {
		for j := range d {
			frequencies.Set(i, j, s.Normal())
		}
		phases = append(phases, 2*math.Pi*s.Uniform())
	}
	return frequencies, phases
}
