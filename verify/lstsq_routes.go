package verify

// The solutions that users compute, in machine precision.

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// machineFit is a regression as the routes take it.
type machineFit struct {
	*machineSystem
	ridge float64
	// If the columns were centred, these are the means that were taken off.
	xMeans, yMean *mat.Dense
}

func (a *fitAudit) newMachineFit(ctx context.Context, p Precision) *machineFit {
	format, fit := machine.Format(p), &machineFit{ridge: ratOrZero(a.Ridge)}
	x, y := format.Round(a.predictors.Dense), format.Round(a.targets.Dense)
	rows, _ := x.Dims()
	ones := columnOfOnes(rows)
	switch {
	case a.problem.centered:
		mean := func(m *mat.Dense) *mat.Dense {
			var sums mat.Dense
			sums.Mul(ones.T(), m)
			sums.Scale(1/float64(rows), &sums)
			return format.Round(&sums)
		}
		fit.xMeans, fit.yMean, x, y = mean(x), mean(y), format.Center(x), format.Center(y)
	case a.Intercept:
		augmented := new(mat.Dense)
		augmented.Augment(ones, x)
		x = augmented
	}
	fit.machineSystem = newMachineSystem(ctx, x, y, p)
	return fit
}

// fitRoute is one way of solving. Its solve returns a column.
type fitRoute struct {
	solve func(ctx context.Context, s *machineFit, rcond float64) (*mat.Dense, error)
	// tall and wide describe it.
	tall, wide string
	cuts       bool
}

var fitRoutes = map[string]fitRoute{
	"qr":         {solveByQR, "Householder QR with no pivoting (gonum's Dgels)", "Householder LQ with no pivoting (gonum's Dgels)", false},
	"svd":        {solveBySVD, "SVD (gonum's Dgesvd)", "SVD (gonum's Dgesvd)", true},
	"normal":     {solveByCholesky, "Cholesky factorisation of AᵀA", "Cholesky factorisation of AAᵀ", false},
	"svd-scaled": {solveScaled, "SVD with the columns scaled by powers of two", "SVD with the columns scaled by powers of two", true},
}

func (r fitRoute) algorithm(wide bool, rcond float64) string {
	text := r.tall
	if wide {
		text = r.wide
	}
	if r.cuts && rcond > 0 {
		text += fmt.Sprintf(", cutting off σ ≤ %.2g·σ₁", rcond)
	}
	return text
}

// run returns the coefficients, which may have overflowed.
func (r fitRoute) run(ctx context.Context, s *machineFit, rcond float64) ([]float64, error) {
	if !machine.Finite(s.x) || !machine.Finite(s.y) {
		return nil, fmt.Errorf("the data overflow %s", s.precision)
	}
	column, err := parallel.Start(ctx, func() (*mat.Dense, error) { return r.solve(ctx, s, rcond) })()
	if err != nil {
		return nil, err
	}
	if column = s.Round(column); s.xMeans != nil {
		var intercept, all mat.Dense
		intercept.Sub(s.yMean, s.product(s.xMeans, column))
		all.Stack(s.Round(&intercept), column)
		column = &all
	}
	return mat.Col(nil, 0, column), nil
}

// augmented returns the plain least-squares problem that has the ridge in its rows.
func (s *machineFit) augmented() (x, y *mat.Dense) {
	rows, cols := s.x.Dims()
	if s.ridge == 0 {
		return mat.DenseCopyOf(s.x), s.y
	}
	x, y = mat.NewDense(rows+cols, cols, nil), mat.NewDense(rows+cols, 1, nil)
	x.Copy(s.x)
	y.Copy(s.y)
	for j := range cols {
		x.Set(rows+j, j, math.Sqrt(s.ridge))
	}
	return s.Round(x), y
}

func solveByQR(_ context.Context, s *machineFit, _ float64) (*mat.Dense, error) {
	x, y := s.augmented()
	rows, cols := x.Dims()
	b := mat.NewDense(max(rows, cols), 1, nil)
	b.Copy(y)
	var solved bool
	machine.WithWork(func(work []float64, size int) {
		solved = lapack64.Gels(blas.NoTrans, x.RawMatrix(), b.RawMatrix(), work, size)
	})
	if !solved {
		return nil, errors.New("the triangular factor is singular")
	}
	return b.Slice(0, cols, 0, 1).(*mat.Dense), nil
}

func solveBySVD(_ context.Context, s *machineFit, rcond float64) (*mat.Dense, error) {
	row, _, err := flowRoutes["svd"].run(s.machineSystem, pathSettings{times: []float64{math.Inf(1)}, ridge: s.ridge, rcond: rcond})
	if err != nil {
		return nil, err
	}
	return mat.DenseCopyOf(row.T()), nil
}

func solveScaled(ctx context.Context, s *machineFit, rcond float64) (*mat.Dense, error) {
	x, y := s.augmented()
	exps := make([]int, x.RawMatrix().Cols)
	for j := range exps {
		_, exps[j] = math.Frexp(mat.Norm(x.ColView(j), math.Inf(1)))
	}
	x.Apply(func(_, j int, v float64) float64 { return math.Ldexp(v, -exps[j]) }, x)
	column, err := solveBySVD(ctx, &machineFit{machineSystem: newMachineSystem(ctx, x, y, s.precision)}, rcond)
	if err == nil {
		column.Apply(func(j, _ int, v float64) float64 { return math.Ldexp(v, -exps[j]) }, column)
	}
	return column, err
}

func solveByCholesky(_ context.Context, s *machineFit, _ float64) (*mat.Dense, error) {
	tall, b := mat.Matrix(s.x), s.product(s.x.T(), s.y)
	if s.wide() {
		tall, b = s.x.T(), mat.DenseCopyOf(s.y)
	}
	gram := s.product(tall.T(), tall)
	side, _ := gram.Dims()
	for j := range side {
		gram.Set(j, j, gram.At(j, j)+s.ridge)
	}
	if gram = s.Round(gram); !machine.Finite(gram) || !machine.Finite(b) {
		return nil, fmt.Errorf("the normal equations overflow %s", s.precision)
	}
	factor, ok := lapack64.Potrf(mat.NewSymDense(side, gram.RawMatrix().Data).RawSymmetric())
	if !ok {
		return nil, errors.New("the Gram matrix is not positive definite as computed")
	}
	if lapack64.Potrs(factor, b.RawMatrix()); s.wide() {
		return s.product(tall, s.Round(b)), nil
	}
	return b, nil
}
