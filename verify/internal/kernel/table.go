package kernel

// The precomputed kernel. Its points are row numbers, so that any subset of them
// keeps its values.

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/input"
)

// table has a row for each training point, and then for each test point, of its values
// against the training points. Only the lower triangle of the first part is read.
type table struct {
	given  input.Matrix
	floats *mat.Dense
	exact  exact.Matrix
}

// asymmetry is how far aᵢⱼ and aⱼᵢ may differ, in ε of the largest entry. Libraries do
// not always evaluate both in the same order.
const asymmetry = 1000

// FromTable returns the kernel that has the given matrix.
func FromTable(m input.Matrix) (Kernel, error) {
	rows, cols := m.Dims()
	if rows != cols {
		return Kernel{}, fmt.Errorf("a precomputed kernel matrix is square, but this is %d×%d; for points, choose another kernel", rows, cols)
	}
	allowed := asymmetry * m.Format.Epsilon() * max(mat.Max(m.Dense), -mat.Min(m.Dense))
	for i := range rows {
		for j := range i {
			if math.Abs(m.At(i, j)-m.At(j, i)) > allowed {
				return Kernel{}, fmt.Errorf("a precomputed kernel matrix is symmetric, but entry (%d, %d) is %v and entry (%d, %d) is %v",
					i+1, j+1, m.At(i, j), j+1, i+1, m.At(j, i))
			}
		}
	}
	return tableKernel(m)
}

func tableKernel(m input.Matrix) (Kernel, error) {
	entries, err := m.Problem()
	return Kernel{Name: Precomputed, table: &table{m, m.Dense, entries}}, err
}

// Points returns what k is evaluated on for the rows of the training data: those rows,
// or for a precomputed kernel their numbers.
func (k Kernel) Points(data input.Matrix) input.Matrix {
	if k.Name != Precomputed {
		return data
	}
	rows, _ := data.Dims()
	return rowNumbers(0, rows)
}

// WithTest returns a kernel that is k on the training points, and the points that stand
// for a test set. A precomputed kernel has no value for two test points.
func (k Kernel) WithTest(test input.Matrix) (_ Kernel, points input.Matrix, err error) {
	if k.Name != Precomputed {
		return k, test, nil
	}
	train := k.table.given
	rows, cols := train.Dims()
	count, width := test.Dims()
	if width != cols {
		return k, test, fmt.Errorf("a row has %d kernel values, but there are %d training points", width, cols)
	}
	both := input.Matrix{Dense: new(mat.Dense), UseExact: train.UseExact, Format: train.Format}
	both.Stack(train.Dense, test.Dense)
	if train.IsRounded() || test.IsRounded() {
		both.Exact = slices.Concat(entriesOf(train), entriesOf(test))
	}
	k, err = tableKernel(both)
	return k, rowNumbers(rows, count), err
}

func entriesOf(m input.Matrix) []*big.Rat {
	rows, cols := m.Dims()
	entries := make([]*big.Rat, rows*cols)
	for k := range entries {
		entries[k] = m.Entry(k/cols, k%cols)
	}
	return entries
}

func rowNumbers(first, count int) input.Matrix {
	numbers := make([]float64, count)
	for i := range numbers {
		numbers[i] = float64(first + i)
	}
	return input.Matrix{Dense: mat.NewDense(count, 1, numbers)}
}

// place finds the value of two points, at least one of which is a training point.
func (t *table) place(p, q int) (row, col int) { return max(p, q), min(p, q) }

// pairs presents the looked-up values as the dot products of a linear kernel.
func (t *table) pairs(x, z exact.Matrix) *Pairs {
	left, right := x.Numerators.ApproxFloats(), z.Numerators.ApproxFloats()
	p := &Pairs{kernel: Kernel{Name: Linear, Degree: 1}, denominator: t.exact.Denominator, baseDenominator: t.exact.Denominator}
	p.rows, _ = left.Dims()
	p.cols, _ = right.Dims()
	p.dots = linalg.FromBalls(p.rows, p.cols, linalg.Exact, func(i, j int) precision.Ball {
		return t.exact.Numerators.At(t.place(int(left.At(i, 0)), int(right.At(j, 0))))
	})
	p.slope = precision.FromInt64(1)
	// ExactBits takes the entries' length from these.
	p.xSquares = linalg.RowDots(p.dots, p.dots)
	return p
}
