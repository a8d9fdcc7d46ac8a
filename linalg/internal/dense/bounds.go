package dense

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/truedigits/truedigits/linalg/internal/tile"
	"github.com/truedigits/truedigits/linalg/parallel"
)

const (
	// Roundoff is u: one rounding errs by at most u times its result, unless it underflows.
	Roundoff = 0x1p-53
	// Tiny exceeds all that underflow can do to a norm or a product of matrices that
	// fit in memory: the root of 2⁶⁰ times the least float64 is below it.
	Tiny = 0x1p-500
	// margin covers 2³⁰ roundings of a sum or a product of numbers that are not negative.
	margin = 0x1p-22
)

// Up turns a rounded sum, product or root of non-negative bounds into an upper
// bound on the exact one. NaN becomes +Inf.
func Up(x float64) float64 {
	if math.IsNaN(x) {
		return math.Inf(1)
	}
	return x*(1+margin) + Tiny
}

// Down is the lower bound that matches Up. It is never negative, and 0 for NaN.
func Down(x float64) float64 {
	if !(x > 2*Tiny) {
		return 0
	}
	return min(x, math.MaxFloat64)*(1-margin) - Tiny
}

// Gamma bounds the rounding of the given number of products that are added to one
// matrix c, each with sums of the given number of terms. If the result is finite,
// an entry errs by at most Gamma·(|c| + Σ|a|·|b|) + Tiny; an overflow leaves it
// infinite or NaN. A term is rounded once for each term of its run, and once
// whenever a run is added to c.
func Gamma(products, terms int) float64 {
	return Up(float64(min(terms, runTerms)+products*pieces(terms, runTerms)) * Roundoff)
}

// Dot returns x·y, which errs by at most Up(len(x)·Roundoff·‖x‖·‖y‖).
func Dot(x, y []float64) float64 {
	sum, done := tile.Dot(x, y)
	return sum + floats.Dot(x[done:], y[done:len(x)])
}

// AddScaled adds a·x to z. Each entry takes two roundings at most.
func AddScaled(z []float64, a float64, x []float64) {
	done := tile.AddScaled(z, a, x)
	floats.AddScaled(z[done:], a, x[done:])
}

// Norm bounds ‖x‖₂ from above. It is +Inf if a square overflows.
func Norm(x []float64) float64 { return Up(math.Sqrt(Dot(x, x))) }

// NormBelow bounds ‖x‖₂ from below.
func NormBelow(x []float64) float64 { return Down(math.Sqrt(min(Dot(x, x), math.MaxFloat64))) }

// RowNorms bounds the 2-norm of each row from above.
func (m Matrix) RowNorms() []float64 {
	norms := make([]float64, m.Rows)
	if !m.transposed {
		parallel.Each(m.Rows, m.Cols, func(i int) { norms[i] = Norm(m.Row(i)) })
		return norms
	}
	const band = 512 // rows, whose entries lie side by side
	parallel.Each(pieces(m.Rows, band), band*m.Cols, func(b int) {
		sums := norms[b*band : min(b*band+band, m.Rows)]
		for j := range m.Cols {
			for i, x := range m.data[j*m.stride+b*band:][:len(sums)] {
				sums[i] += x * x
			}
		}
		for i, sum := range sums {
			sums[i] = Up(math.Sqrt(sum))
		}
	})
	return norms
}

// Frobenius bounds the Frobenius norm from above.
func (m Matrix) Frobenius() float64 {
	if m.transposed {
		m = m.T()
	}
	return Norm(m.RowNorms())
}

// DistanceFromIdentity bounds ‖m − I‖_F from above, for a square m that is stored by rows.
func (m Matrix) DistanceFromIdentity() float64 {
	norms := make([]float64, m.Rows)
	parallel.Each(m.Rows, m.Cols, func(i int) {
		row := m.Row(i)
		norms[i] = Norm([]float64{Norm(row[:i]), row[i] - 1, Norm(row[i+1:])})
	})
	return Norm(norms)
}
