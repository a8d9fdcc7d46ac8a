package trajectory

// Random features are made exactly, yet in float64 arithmetic. The directions are
// short integers, and the points are cut into slices so short that no product of a
// slice with a direction rounds, in whatever order it is summed.

import (
	"context"
	"math"
	"math/big"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/testmatrix"
)

const (
	// directionBits is how many binary places of a direction count.
	directionBits = 20
	// heldBlocks is how many blocks of features are kept instead of made again.
	heldBlocks = 4
)

// Features returns the design act(xᵢ·bⱼ), with exact dot products. The rows of
// points are the xᵢ. The rows of directions, which are unit vectors, are rounded
// to directionBits to give the bⱼ.
func Features(ctx context.Context, points exact.Matrix, directions *mat.Dense, act testmatrix.Activation) Design {
	n, _ := points.Numerators.Dims()
	m, _ := directions.Dims()
	f := newFeatures(points.Numerators, directions)
	d := Design{Rows: n, Cols: m, denominator: points.Denominator, generate: f.relu}
	if act == testmatrix.Indicator {
		d.denominator, d.generate = big.NewInt(1), f.indicator
	}
	if n > heldBlocks*blockEntries/m {
		return d
	}
	var parts []*linalg.Matrix
	for rows := range d.allRows().split(m) {
		if ctx.Err() != nil {
			return d
		}
		parts = append(parts, d.generate(rows, d.allCols()))
	}
	d.held = linalg.Stack(parts...)
	return d
}

// features holds the points as Σ slices[s]·2^(top − (s+1)·width), and the
// directions as columns in units of 2^−directionBits. All entries are integers.
type features struct {
	slices     []*mat.Dense
	top, width int
	directions *mat.Dense
}

func newFeatures(points *linalg.Matrix, directions *mat.Dense) features {
	f := features{directions: new(mat.Dense)}
	f.directions.Apply(func(_, _ int, b float64) float64 { return math.Round(b * (1 << directionBits)) }, directions.T())
	_, sumBits := math.Frexp(mat.Norm(f.directions, 1))
	f.width = 53 - sumBits
	if !points.IsZero() {
		leading, exp := leadingSlice(points)
		_, top := math.Frexp(floats.Norm(leading.RawMatrix().Data, math.Inf(1)))
		f.top = exp + top
	}
	for rest := points; len(f.slices) == 0 || !rest.IsZero(); {
		unit := f.unit(len(f.slices))
		slice := rest.Scale(-unit).ApproxFloats()
		slice.Apply(func(_, _ int, x float64) float64 { return math.Round(x) }, slice)
		f.slices, rest = append(f.slices, slice), linalg.Sub(rest, fromSlice(slice, unit))
	}
	return f
}

func (f features) unit(slice int) int { return f.top - (slice+1)*f.width }

// products returns each slice's exact products with the directions, and a matrix
// with the signs of the whole dot products.
func (f features) products(rows, cols span) (parts []*mat.Dense, signs *mat.Dense) {
	dim, _ := f.directions.Dims()
	signs = mat.NewDense(rows.size(), cols.size(), nil)
	sums, radix := signs.RawMatrix().Data, math.Ldexp(1, f.width)
	for _, slice := range f.slices {
		part := new(mat.Dense)
		part.Mul(slice.Slice(rows.from, rows.to, 0, dim), f.directions.Slice(0, dim, cols.from, cols.to))
		// Horner's rule. Each term is below 2⁵³, so a sum that reaches 2⁵³ keeps its
		// sign for good, and a smaller one is exact.
		for k, term := range part.RawMatrix().Data {
			if math.Abs(sums[k]) < 1<<53 {
				sums[k] = sums[k]*radix + term
			}
		}
		parts = append(parts, part)
	}
	return parts, signs
}

func (f features) relu(rows, cols span) (sum *linalg.Matrix) {
	parts, signs := f.products(rows, cols)
	sums := signs.RawMatrix().Data
	for s, part := range parts {
		entries := part.RawMatrix().Data
		for k, sign := range sums {
			entries[k] *= step(sign)
		}
		sum = accumulate(sum, fromSlice(part, f.unit(s)-directionBits))
	}
	return sum
}

func (f features) indicator(rows, cols span) *linalg.Matrix {
	_, signs := f.products(rows, cols)
	entries := signs.RawMatrix().Data
	for k, sign := range entries {
		entries[k] = step(sign)
	}
	return fromSlice(signs, 0)
}

// step is 1 for a positive integer and 0 for any other, without a branch.
func step(integer float64) float64 { return min(max(integer, 0), 1) }

// leadingSlice returns floats and an exponent such that floats·2^exp is near z.
func leadingSlice(z *linalg.Matrix) (leading *mat.Dense, exp int) {
	exp = z.Norm().Exp()
	return z.Scale(-exp).ApproxFloats(), exp
}

func fromSlice(slice *mat.Dense, exp int) *linalg.Matrix {
	return linalg.FromFloats(slice, linalg.Exact).Scale(exp)
}

// WithConstant returns m with a first or a last column of ones.
func WithConstant(m exact.Matrix, first bool) exact.Matrix {
	rows, _ := m.Numerators.Dims()
	ones := linalg.Column([]precision.Ball{precision.FromInt(m.Denominator, 0)}, linalg.Exact).Pick(make([]int, rows))
	if first {
		return exact.Matrix{Numerators: beside(ones, m.Numerators), Denominator: m.Denominator}
	}
	return exact.Matrix{Numerators: beside(m.Numerators, ones), Denominator: m.Denominator}
}
