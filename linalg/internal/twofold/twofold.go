// Package twofold holds numbers as unevaluated sums of two float64 words, and
// multiplies matrices of them to as many as 105 bits with a priori bounds.
//
// The low word is at most 2⁻⁵³ of the high one. The bounds are made for
// matrices whose norms are below 2²⁰⁰, and are absolute below about 2⁻⁴⁰⁰.
package twofold

import (
	"math"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/internal/tile"
	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
)

// Roundoff is 16u². An operation of this package on single numbers errs by at
// most that times the sum of its terms' magnitudes.
const Roundoff = 0x1p-102

// ballBits is more than two words hold.
const ballBits = 128

// Number is High + Low.
type Number struct{ High, Low float64 }

// twoSum returns a + b, rounded, and exactly what the rounding lost.
func twoSum(a, b float64) (sum, lost float64) {
	sum = a + b
	fromB := sum - a
	return sum, (a - (sum - fromB)) + (b - fromB)
}

// Nearest returns a number, and a bound on its distance from every point of x.
func Nearest(x precision.Ball) (n Number, apart float64) {
	const bits = 64
	n.High = x.Float64()
	rest := x.Sub(precision.FromFloat64(n.High), bits)
	n.Low = rest.Float64()
	return n, rest.Sub(precision.FromFloat64(n.Low), bits).MaxAbs().Float64()
}

// square returns x², exactly unless it underflows.
func square(x float64) Number {
	high := float64(x * x)
	return Number{high, math.FMA(x, x, -high)}
}

// Plus returns x + y.
func (x Number) Plus(y float64) Number {
	sum, lost := twoSum(x.High, y)
	x.High, x.Low = twoSum(sum, lost+x.Low)
	return x
}

// Minus returns x − y in one word, which adds two roundings of the result.
func (x Number) Minus(y Number) float64 { return (x.High - y.High) + (x.Low - y.Low) }

// Ball encloses x.
func (x Number) Ball() precision.Ball {
	return precision.FromFloat64(x.High).Add(precision.FromFloat64(x.Low), ballBits)
}

// Length encloses ‖x‖₂, for an x of ordinary size.
func Length(x []float64) precision.Ball { return Vector{High: x}.squares().Sqrt(ballBits) }

// squares encloses ‖v‖₂². Two sums are kept under way at a time.
func (v Vector) squares() precision.Ball {
	var sum, other Number
	for k, entry := range v.High {
		term := square(entry)
		high, lost := twoSum(sum.High, term.High)
		sum.High, sum.Low = twoSum(high, sum.Low+(lost+(term.Low+2*entry*v.low(k))))
		sum, other = other, sum
	}
	err := dense.Up(float64(len(v.High)) * Roundoff * (sum.High + other.High))
	return sum.Ball().Add(other.Ball(), ballBits).Widen(precision.BoundOf(err))
}

// Matrix is High + Low. Low is laid out like High, or has no rows and means zero.
type Matrix struct{ High, Low dense.Matrix }

// New returns a matrix of zeros with both words.
func New(rows, cols int) Matrix { return Matrix{dense.New(rows, cols), dense.New(rows, cols)} }

func (m Matrix) hasLow() bool { return m.Low.Rows > 0 }

// each applies a view or a copy to both words.
func (m Matrix) each(f func(dense.Matrix) dense.Matrix) Matrix {
	if !m.hasLow() {
		return Matrix{High: f(m.High)}
	}
	return Matrix{f(m.High), f(m.Low)}
}

// T views the transpose of m.
func (m Matrix) T() Matrix { return m.each(dense.Matrix.T) }

// RowRange views the rows from ≤ i < to.
func (m Matrix) RowRange(from, to int) Matrix {
	return m.each(func(word dense.Matrix) dense.Matrix { return word.RowRange(from, to) })
}

// ColRange views the columns from ≤ j < to.
func (m Matrix) ColRange(from, to int) Matrix { return m.T().RowRange(from, to).T() }

// Pick returns the listed rows, as [dense.Matrix.Pick] does.
func (m Matrix) Pick(rows []int) Matrix {
	return m.each(func(word dense.Matrix) dense.Matrix { return word.Pick(rows) })
}

// At returns entry (i, j).
func (m Matrix) At(i, j int) Number {
	if !m.hasLow() {
		return Number{High: m.High.At(i, j)}
	}
	return Number{m.High.At(i, j), m.Low.At(i, j)}
}

// Vector is a row of a Matrix. A nil Low means zero.
type Vector struct{ High, Low []float64 }

// Row views row i of a matrix that is stored by rows.
func (m Matrix) Row(i int) Vector {
	if !m.hasLow() {
		return Vector{High: m.High.Row(i)}
	}
	return Vector{m.High.Row(i), m.Low.Row(i)}
}

func (v Vector) low(k int) float64 {
	if v.Low == nil {
		return 0
	}
	return v.Low[k]
}

// Set copies x to v, which has both words.
func (v Vector) Set(x Vector) {
	copy(v.High, x.High)
	clear(v.Low[copy(v.Low, x.Low):])
}

// Normalize moves bits between the words of v, exactly, until the low ones are as small as they must be.
func (v Vector) Normalize() {
	for k, low := range v.Low {
		v.High[k], v.Low[k] = twoSum(v.High[k], low)
	}
}

// Add adds x to v, which has both words.
func (v Vector) Add(x []float64) { v.AddMultiple(1, Vector{High: x}) }

// AddMultiple adds a·x to v, which has both words.
func (v Vector) AddMultiple(a float64, x Vector) {
	high, low := v.High[:len(x.High)], v.Low[:len(x.High)]
	for k := tile.AddMultiple(high, low, a, x.High, x.Low); k < len(high); k++ {
		entry := x.High[k]
		product := float64(a * entry)
		rest := math.FMA(a, entry, -product) + a*x.low(k)
		sum, lost := twoSum(high[k], product)
		high[k], low[k] = twoSum(sum, low[k]+(lost+rest))
	}
}

// LessMultiple sets z to v − a·x in one word, and returns a bound on the norm of the
// error. z may be the high word of v.
func (v Vector) LessMultiple(z []float64, a Number, x Vector) float64 {
	terms := dense.Norm(v.High) + math.Abs(a.High)*dense.Norm(x.High)
	high, z := v.High[:len(x.High)], z[:len(x.High)]
	for k, entry := range x.High {
		z[k] = math.FMA(-a.High, entry, high[k]) + (v.low(k) - a.High*x.low(k) - a.Low*entry)
	}
	return dense.Up(Roundoff*terms + 2*dense.Roundoff*dense.Norm(z))
}

// scaled returns m·2^exp in new storage. An entry that underflows errs by less than dense.Tiny.
func (m Matrix) scaled(exp int) Matrix {
	return m.each(func(word dense.Matrix) dense.Matrix {
		z := word.Clone()
		parallel.Each(z.Rows, 4*z.Cols, func(i int) { Scale(z.Row(i), exp) })
		return z
	})
}

// Scale multiplies x by 2^exp.
func Scale(x []float64, exp int) {
	for k, entry := range x {
		x[k] = math.Ldexp(entry, exp)
	}
}
