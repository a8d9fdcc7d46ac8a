package square

// Triangular factors from float64. Nothing here is trusted but their shape: each is
// exactly triangular once it is permuted, so that its determinant is its diagonal's.

import (
	"context"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/floats"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/internal/fixed"
)

const (
	// firstNoise is a few rounding errors. A matrix that is singular in float64 is
	// replaced by one that near, whose factors still take 14 digits off its condition.
	firstNoise = 0x1p-50
	// mostInverse is the largest entry that the inverse of such a matrix should have,
	// and mostGrowth the largest that a good elimination leaves in L⁻¹ or U.
	mostInverse, mostGrowth = 0x1p62, 0x1p16
	// factorBits is how many bits the factors keep of their diagonal entries.
	factorBits = 54
)

// inverseLU has the inverses of the factors of PAQ ≈ LU. Row i of PA is row rows[i] of
// A, and column j of AQ is column cols[j]. A complex factor is in its real form.
type inverseLU struct {
	lower, upper dense.Matrix
	rows, cols   []int
}

// guessLU factors a matrix whose entries are at most about 1.
func guessLU(ctx context.Context, m *fixed.Matrix, f Form) inverseLU {
	side, _ := m.Dims()
	entries := m.Floats(0)
	random := rand.New(rand.NewPCG(1, 1))
	factor := partialPivoting
	if f == Complex {
		factor = f.completePivoting
	}
	for noise := firstNoise; ; noise *= 4 {
		lu, grew := factor(ctx, side, entries)
		if grew {
			factor = f.completePivoting
			lu, _ = factor(ctx, side, entries)
		}
		if largest(lu.lower) < mostInverse && largest(lu.upper) < mostInverse || ctx.Err() != nil {
			return lu
		}
		for k := range entries {
			entries[k] += noise * (random.Float64() - 0.5)
		}
	}
}

// largest is NaN or infinite if an entry is.
func largest(m dense.Matrix) (size float64) {
	if m.Transposed() {
		m = m.T()
	}
	for i := range m.Rows {
		for _, x := range m.Row(i) {
			if x = math.Abs(x); x > size || math.IsNaN(x) {
				size = x
			}
		}
	}
	return size
}

func inOrder(n int) []int {
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	return order
}

func partialPivoting(ctx context.Context, n int, entries []float64) (lu inverseLU, grew bool) {
	packed := dense.FromSlice(n, n, slices.Clone(entries))
	lu.lower, lu.upper, lu.rows = dense.InvertFactors(ctx, packed)
	lu.cols = inOrder(n)
	return lu, !(largest(packed) < mostGrowth && largest(lu.lower) < mostGrowth)
}

// completePivoting is slower, but its factors do not grow. It works in complex numbers.
func (f Form) completePivoting(ctx context.Context, side int, entries []float64) (lu inverseLU, grew bool) {
	n := side / int(f)
	a := make([][]complex128, n)
	for i := range a {
		a[i] = make([]complex128, n)
		for j := range n {
			a[i][j] = complex(entries[(i*side+j)*int(f)], 0)
			if f == Complex {
				a[i][j] += complex(0, entries[(2*i+1)*side+2*j])
			}
		}
	}
	lu.rows, lu.cols = inOrder(n), inOrder(n)
	for k := 0; k < n && ctx.Err() == nil; k++ {
		row, col := largestFrom(a, k)
		a[k], a[row] = a[row], a[k]
		lu.rows[k], lu.rows[row] = lu.rows[row], lu.rows[k]
		lu.cols[k], lu.cols[col] = lu.cols[col], lu.cols[k]
		for _, r := range a {
			r[k], r[col] = r[col], r[k]
		}
		for _, r := range a[k+1:] {
			r[k] /= a[k][k]
			cmplxs.AddScaled(r[k+1:], -r[k], a[k][k+1:])
		}
	}
	lu.lower = f.invertLower(n, func(i, j int) complex128 {
		if i == j {
			return 1
		}
		return a[i][j]
	})
	// The real form's transpose is that of the conjugate transpose.
	lu.upper = f.invertLower(n, func(i, j int) complex128 { return cmplx.Conj(a[j][i]) }).T()
	return lu, false
}

// largestFrom finds the largest entry in the rows and columns from k on.
func largestFrom(a [][]complex128, k int) (row, col int) {
	row, col = k, k
	var most float64
	for i := k; i < len(a); i++ {
		for j, x := range a[i][k:] {
			if size := math.Abs(real(x)) + math.Abs(imag(x)); size > most {
				most = size
				row, col = i, k+j
			}
		}
	}
	return row, col
}

// invertLower returns the real form of the inverse of a lower triangle.
func (f Form) invertLower(n int, entry func(i, j int) complex128) dense.Matrix {
	side := n * int(f)
	inverse, form := make([][]complex128, n), make([]float64, side*side)
	for i := range inverse {
		row := make([]complex128, i+1)
		row[i] = 1
		for j, above := range inverse[:i] {
			cmplxs.AddScaled(row[:j+1], -entry(i, j), above)
		}
		cmplxs.Scale(1/entry(i, i), row)
		inverse[i] = row
		for j, x := range row {
			corner := (i*side + j) * int(f)
			form[corner] = real(x)
			if f == Complex {
				form[corner+1] = -imag(x)
				form[corner+side], form[corner+side+1] = imag(x), real(x)
			}
		}
	}
	return dense.FromSlice(side, side, form)
}

// exactLower returns the lower triangle of a factor, rounded so that its smallest
// diagonal entry keeps factorBits. Entry (i, j) goes to column cols[j].
func (f Form) exactLower(m dense.Matrix, cols []int) *fixed.Matrix {
	n := len(cols)
	smallest := math.Inf(1)
	first := make([]float64, m.Rows*n)
	for i := range n {
		var size float64
		for row := i * int(f); row < (i+1)*int(f); row++ {
			for j, to := range cols[:i+1] {
				first[row*n+to] = m.At(row, j*int(f))
			}
			size = max(size, math.Abs(first[row*n+cols[i]]))
		}
		smallest = min(smallest, size)
	}
	_, exp := math.Frexp(smallest)
	top, bottom := fixed.FloatSpan(m.Rows, n, n, first)
	return f.Expand(fixed.FromFloats(m.Rows, n, n, first, top, max(bottom, exp-factorBits)))
}

// guessCholesky returns about L⁻¹ for LLᵀ = m + shift·I. If there is no L, it returns
// a column v for which vᵀ·m·v seems not to be positive.
func guessCholesky(ctx context.Context, m *fixed.Matrix, shift float64) (inverse, witness *fixed.Matrix) {
	n, _ := m.Dims()
	l := m.Floats(0)
	for i := 0; i < n && ctx.Err() == nil; i++ {
		row := l[i*n:][:n]
		for j := range i {
			row[j] = (row[j] - floats.Dot(row[:j], l[j*n:][:j])) / l[j*n+j]
		}
		pivot := row[i] + shift - floats.Dot(row[:i], row[:i])
		if !(pivot > 0) {
			leading := blas64.Triangular{Uplo: blas.Lower, Diag: blas.NonUnit, N: i, Stride: n, Data: l}
			blas64.Trsv(blas.Trans, leading, blas64.Vector{N: i, Inc: 1, Data: row})
			row[i] = -1
			clear(row[i+1:])
			return nil, fromFloats(dense.FromSlice(n, 1, row), fixedBits)
		}
		row[i] = math.Sqrt(pivot)
	}
	x := dense.InvertLower(ctx, dense.FromSlice(n, n, l))
	if !(largest(x) < mostInverse) {
		return nil, nil
	}
	return Real.exactLower(x, inOrder(n)), nil
}

// fixedBits is what is kept of a float64 matrix: its largest entries whole.
const fixedBits = 56

// fromFloats rounds m to so many bits of its largest entry. It is 0 if m is not finite.
func fromFloats(m dense.Matrix, bits int) *fixed.Matrix {
	z, _ := fixed.FromDense(m.ByRows().Gonum(), bits)
	return z
}
