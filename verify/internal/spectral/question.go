package spectral

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/kernel"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// Audit is one of the four audits.
type Audit string

// The audits.
const (
	SVD       Audit = "svd"
	Eig       Audit = "eig"
	PCA       Audit = "pca"
	KernelPCA Audit = "kpca"
)

// DefaultCoef0 is scikit-learn's c₀ for KernelPCA.
const DefaultCoef0 = 1

// Question is what is asked of one input. A neighbouring problem is a copy with some
// field changed.
type Question struct {
	Audit Audit
	// Data is the input as it was read.
	Data input.Matrix
	// Mass (Eig), unless it is empty, is the B of the pencil Av = λBv.
	Mass input.Matrix
	// Triangle (Eig) is the half that is read: Lower, Upper, or "" for the lower half
	// of a matrix that must be symmetric to rounding.
	Triangle string
	// Preparation is what is done to the columns or, for its Center, to the kernel matrix.
	Preparation
	Kernel kernel.Kernel

	// Which says which of the true values a result has, and Unit what it gives them as.
	Which Which
	Unit  Unit
	// Whitened says that a result's scores were scaled to unit variance.
	Whitened bool
	// Top, if positive, is how many components are judged.
	Top int

	purpose purpose
}

// Preparation is what is done to the columns of the data before their SVD.
type Preparation struct {
	Center bool
	// Standardize divides each column by its standard deviation, taken over rows − Ddof.
	// It leaves alone the constant columns, and the Unscaled ones, which count from 0.
	Standardize bool
	Ddof        int
	Unscaled    []int
}

// purpose says why a question is asked, and so how much trouble it is worth.
type purpose int

const (
	asPosed     purpose = iota
	asNeighbour         // to explain a result
	asRemedy            // to count the components that a route keeps
)

// Symmetric reports whether the answer is an eigendecomposition.
func (q Question) Symmetric() bool { return q.Audit == Eig || q.Audit == KernelPCA }

// HasScores reports whether the samples' projections on the components are of interest.
func (q Question) HasScores() bool { return q.Audit == PCA || q.Audit == KernelPCA }

// Sides lists the sides that have vectors.
func (q Question) Sides() []truth.Side { return truth.Sides(q.Symmetric()) }

// Dims is the shape of the matrix that is decomposed.
func (q Question) Dims() (rows, cols int) {
	rows, cols = q.Data.Dims()
	if q.Audit == KernelPCA {
		return rows, rows
	}
	return rows, cols
}

// Count is the number of values that it has.
func (q Question) Count() int { return min(q.Dims()) }

func (q Question) samples() int {
	rows, _ := q.Data.Dims()
	return rows
}

// length counts the real numbers in a vector of the given side.
func (q Question) length(side truth.Side) int {
	rows, cols := q.Dims()
	if side == truth.Left {
		return q.parts() * rows
	}
	return q.parts() * cols
}

// shortSide has the shorter vectors, or the right ones if the matrix is square.
func (q Question) shortSide() truth.Side {
	if rows, cols := q.Dims(); rows < cols {
		return truth.Left
	}
	return truth.Right
}

// Check says what is wrong with the question, or else what its asker should know.
func (q Question) Check() (warnings []string, err error) {
	rows, cols := q.Data.Dims()
	outside := func(j int) bool { return j < 0 || j >= cols }
	switch {
	case q.Audit == PCA && rows < 2:
		return nil, errors.New("there is only one sample, and nothing is left of it after centring; rows are samples")
	case q.Audit == KernelPCA && rows < 2:
		return nil, errors.New("there is only one sample, and kernel PCA needs two or more; rows are samples")
	case q.Audit == Eig && rows != cols:
		return nil, fmt.Errorf("the matrix is %d×%d, not square and symmetric; for data, use svd, pca or kpca", rows, cols)
	case q.Top < 0 || q.Top > q.Count():
		return nil, fmt.Errorf("cannot check the top %d values: the matrix has %d", q.Top, q.Count())
	case q.Ddof != 0 && q.Ddof != 1:
		return nil, fmt.Errorf("a standard deviation is over n or n − 1, so ddof is 0 or 1, not %d", q.Ddof)
	case slices.ContainsFunc(q.Unscaled, outside):
		return nil, fmt.Errorf("an unscaled column must be from 1 to %d", cols)
	}
	if err := errors.Join(q.Which.check(q.Count()), q.checkUnit(q.Unit)); err != nil {
		return nil, err
	}
	if q.General() {
		return q.checkGeneral()
	}
	switch {
	case q.Audit == Eig && q.Data.Sparse != nil:
		return nil, q.checkSparseSymmetry()
	case q.Audit == Eig:
		return q.checkSymmetry()
	case !q.Standardize:
		return nil, nil
	}
	if j := firstConstantColumn(q.Data); j >= 0 {
		warnings = append(warnings, fmt.Sprintf("column %d is constant, so it was not scaled", j+1))
	}
	return warnings, nil
}

func firstConstantColumn(d input.Matrix) int {
	rows, cols := d.Dims()
	for j := range cols {
		if d.Sums != nil {
			if d.Sums.Scatter(j).IsZero() {
				return j
			}
			continue
		}
		same := func(i int) bool {
			return d.At(i, j) == d.At(0, j) && (!d.IsRounded() || d.Entry(i, j).Cmp(d.Entry(0, j)) == 0)
		}
		i := 1
		for i < rows && same(i) {
			i++
		}
		if i == rows {
			return j
		}
	}
	return -1
}

// Entries returns the input as the problem and the routes read it.
func (q Question) Entries() input.Matrix {
	if q.Audit == Eig && q.Data.Sparse == nil {
		return mirrored(q.Data, q.Triangle == Upper)
	}
	return q.Kernel.Points(q.Data)
}

// on returns the same question about other data.
func (q Question) on(data input.Matrix) (_ Question, err error) {
	q.Data = data
	if q.Kernel.Name == kernel.Precomputed {
		q.Kernel, err = kernel.FromTable(data)
	}
	return q, err
}

// Source returns the matrix whose spectrum is wanted.
func (q Question) Source(ctx context.Context) (linalg.Source, error) {
	if q.Data.Sparse != nil {
		return linalg.Source{}, errOnlyQuick
	}
	if q.Audit == KernelPCA {
		return q.Kernel.Source(q.Entries(), q.Center)
	}
	if !q.Center && !q.Standardize {
		return q.Entries().Source()
	}
	x, err := q.Data.Problem()
	if err != nil {
		return linalg.Source{}, err
	}
	return q.preparedSource(ctx, x), ctx.Err()
}

// preparedSource centres exactly. The scales are roots, and so are enclosed.
func (q Question) preparedSource(ctx context.Context, x exact.Matrix) linalg.Source {
	centered := x.Centered(ctx)
	if q.Center {
		x = centered
	}
	source := x.Source()
	if q.Center {
		source.MinZeros = max(q.Count()-(source.Rows-1), 0)
	}
	if !q.Standardize {
		return source
	}
	columns, deviations := x.Numerators.T(), q.deviations(centered)
	source.Numerators = nil // of another matrix, with the same rank
	source.Denominator = nil
	source.Enclose = func(_ context.Context, bits int) *linalg.Matrix {
		work := uint(bits + 16)
		factors := deviations(work)
		for j, deviation := range factors {
			factors[j] = precision.FromInt64(1).Div(deviation.Mul(precision.FromInt(x.Denominator, 0), work), work)
		}
		return columns.ScaleRows(factors, bits).T()
	}
	return source
}

// deviations returns a function that encloses what each column is divided by.
func (q Question) deviations(centered exact.Matrix) func(bits uint) []precision.Ball {
	columns := centered.Numerators.T()
	squares := linalg.RowDots(columns, columns)
	degrees := precision.FromInt64(int64(q.samples() - q.Ddof))
	return func(bits uint) []precision.Ball {
		list := make([]precision.Ball, len(squares))
		for j, square := range squares {
			list[j] = precision.FromInt64(1)
			if !square.IsZero() && !slices.Contains(q.Unscaled, j) {
				list[j] = square.Div(degrees, bits).Sqrt(bits).Div(precision.FromInt(centered.Denominator, 0), bits)
			}
		}
		return list
	}
}
