package twofold

import (
	"context"
	"math"
	"slices"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
)

// Operator is a true matrix A, known through products with proved errors.
type Operator interface {
	Dims() (rows, cols int)
	T() Operator
	// Size bounds ‖A‖_F, and the norms of all that Times forms from a unit vector.
	Size() float64
	// Squares encloses ‖A‖²_F.
	Squares(ctx context.Context) precision.Ball
	// Times returns x·A, for an x that is stored by rows. Each row errs by at most
	// Error(levels) times the norm of that row of x, or times LeastNorm if that is more.
	Times(ctx context.Context, x Matrix, levels int) Matrix
	Error(levels int) float64
	// Gram returns AᵀA in new storage, and a bound on the 2-norm of the error of
	// the symmetric matrix that has its lower triangle.
	Gram(ctx context.Context) (dense.Matrix, float64)
	// Floats returns A in new storage, and a like bound: on the 2-norm of the
	// error, and if A is symmetric also on that of the mirrored lower triangle.
	Floats() (dense.Matrix, float64)
}

// LevelsFor returns the fewest levels at which a's error is at most wanted, or
// nearly as small as it can be.
func LevelsFor(a Operator, wanted float64) int {
	wanted = max(wanted, 2*a.Error(MostLevels))
	levels := 1
	for levels < MostLevels && !(a.Error(levels) <= wanted) {
		levels++
	}
	return levels
}

// ordinaryRange is the largest |log₂| of a matrix's largest entry that needs no scaling.
const ordinaryRange = 40

// ScaleFor returns the exp for which entries up to largest, over 2^exp, are of ordinary size.
func ScaleFor(largest float64) int {
	_, exp := math.Frexp(largest)
	if -ordinaryRange <= exp && exp <= ordinaryRange {
		return 0
	}
	return exp
}

// Largest returns the largest magnitude in x, or NaN if there is one.
func Largest(x []float64) float64 {
	// Without its sign, a float64 is ordered as its bits are, and NaN comes last.
	var largest uint64
	for _, entry := range x {
		largest = max(largest, math.Float64bits(entry)<<1)
	}
	return math.Float64frombits(largest >> 1)
}

// full is a dense Operator.
type full struct {
	m      Matrix
	radius float64
	// The longest column and row bound the units of the slices.
	longestColumn, longestRow float64
	frobenius                 float64
}

// Dense returns the matrix, over 2^exp, that is within radius of m in the 2-norm.
// It keeps m unless that needs scaling. Its Size is +Inf if an entry is not finite.
func Dense(m Matrix, radius float64) (a Operator, exp int) {
	if m.High.Transposed() {
		a, exp = Dense(m.T(), radius)
		return a.T(), exp
	}
	largest := make([]float64, m.High.Rows)
	parallel.Each(m.High.Rows, m.High.Cols, func(i int) { largest[i] = Largest(m.High.Row(i)) })
	if exp = ScaleFor(Largest(largest)); exp != 0 {
		m = m.scaled(-exp)
	}
	return Unscaled(m, math.Ldexp(radius, -exp)), exp
}

// Unscaled is [Dense] for a matrix that is known to be of ordinary size.
func Unscaled(m Matrix, radius float64) Operator {
	rows := m.High.RowNorms()
	return full{
		m: m, radius: dense.Up(radius), frobenius: dense.Norm(rows),
		longestRow:    max(slices.Max(rows), LeastNorm),
		longestColumn: max(slices.Max(m.High.T().RowNorms()), LeastNorm),
	}
}

func (a full) Dims() (rows, cols int) { return a.m.High.Rows, a.m.High.Cols }

func (a full) T() Operator {
	a.m = a.m.T()
	a.longestColumn, a.longestRow = a.longestRow, a.longestColumn
	return a
}

func (a full) Size() float64 {
	return dense.Up(a.frobenius + a.frobeniusRadius())
}

func (a full) Squares(context.Context) precision.Ball {
	m := a.m
	if m.High.Transposed() {
		m = m.T()
	}
	var sum precision.Ball
	for i := range m.High.Rows {
		sum = sum.Add(m.Row(i).squares(), ballBits)
	}
	return sum.Widen(precision.BoundOf(dense.Up(2 * a.Size() * a.frobeniusRadius())))
}

func (a full) Times(ctx context.Context, x Matrix, levels int) Matrix {
	return Mul(ctx, x, a.m, a.longestColumn, levels)
}

func (a full) Error(levels int) float64 {
	rows, cols := a.Dims()
	columns := math.Sqrt(float64(cols)) * a.longestColumn
	if levels == 1 { // nothing is sliced, so each column counts with its own norm
		columns = max(a.frobenius, LeastNorm)
	}
	return dense.Up(Accuracy(levels, rows)*columns + a.radius)
}

func (a full) Gram(ctx context.Context) (dense.Matrix, float64) {
	rounding := dense.Gamma(1, a.m.High.Rows) * a.frobenius * a.frobenius
	apart := dense.Roundoff*a.frobenius + a.radius // the high word from A
	return dense.Gram(ctx, a.m.High.T()), dense.Up(rounding + apart*(2*a.frobenius+apart))
}

// Floats allows for a high word that is not quite symmetric: mirroring a triangle of
// the error can raise its Frobenius norm by √2.
func (a full) Floats() (dense.Matrix, float64) {
	return a.m.High.Clone(), dense.Up(math.Sqrt2 * (dense.Roundoff*a.frobenius + a.frobeniusRadius()))
}

func (a full) frobeniusRadius() float64 { return math.Sqrt(float64(a.m.High.Cols)) * a.radius }
