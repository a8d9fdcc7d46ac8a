package gp

// The regression as users compute it.

import (
	"context"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/arrays"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// The routes.
const (
	choleskyRoute = "cholesky"
	inverseRoute  = "inverse"
	expandedRoute = "expanded"
)

// method is one way through the formulas.
type method struct{ inverts, expands bool }

func (r Regression) routes() []arrays.Route {
	route := func(name, algorithm string, m method, loss audit.Loss) arrays.Route {
		if r.Jitter > 0 {
			algorithm += ", with the jitter " + audit.Spell(r.Jitter)
		}
		run := func(ctx context.Context, f machine.Format) (arrays.Answer, error) { return r.solve(ctx, f, m) }
		return arrays.Route{Name: name, Algorithm: audit.Described(algorithm), Loss: loss, Run: run}
	}
	routes := []arrays.Route{
		route(choleskyRoute, "Cholesky factorisation and triangular solves", method{}, audit.Loss{}),
		route(inverseRoute, "multiplying by the inverse, found by LU", method{inverts: true},
			audit.Loss{Cause: audit.Solver, Why: "it looks like it multiplied by an explicit inverse"}),
	}
	if r.Euclidean() {
		expanded := route(expandedRoute, "Cholesky factorisation, with distances as ‖x‖² − 2x·y + ‖y‖²", method{expands: true},
			audit.Loss{Cause: audit.Distances, Why: "it looks like ‖x − y‖² was formed as ‖x‖² − 2x·y + ‖y‖²"})
		expanded.OnRequest = true
		routes = append(routes, expanded)
	}
	return routes
}

// machineSystem returns A with the jitter, in a format.
func (r Regression) machineSystem(ctx context.Context, f machine.Format, expands bool) *mat.Dense {
	a := r.Approx(ctx, r.Train.Dense, f, expands)
	for i := range a.RawMatrix().Rows {
		a.Set(i, i, f.Nearest(a.At(i, i)+f.Nearest(r.noise()+r.Jitter)))
	}
	return a
}

// machineTargets returns the targets that are solved for, and what undoes normalising.
func (r Regression) machineTargets(f machine.Format) (y *mat.Dense, shift, spread float64) {
	y = f.Round(r.Y.Dense)
	if !r.Normalize {
		return y, 0, 1
	}
	centered := f.Center(y)
	spread = f.Nearest(mat.Norm(centered, 2) / math.Sqrt(float64(y.RawMatrix().Rows)))
	if spread == 0 {
		spread = 1
	}
	centered.Apply(func(_, _ int, v float64) float64 { return f.Nearest(v / spread) }, centered)
	return centered, f.Means(y)[0], spread
}

// solver applies A⁻¹.
type solver struct {
	solve  func(b mat.Matrix) *mat.Dense
	logDet float64
	// explain returns two matrices whose columns have the products kᵀA⁻¹k, for the columns k.
	explain func(k mat.Matrix) (left, right mat.Matrix)
}

func sumOfLogs(factor *mat.Dense) (sum float64) {
	for i := range factor.RawMatrix().Rows {
		sum += math.Log(math.Abs(factor.At(i, i)))
	}
	return sum
}

func byCholesky(f machine.Format, a *mat.Dense) (solver, error) {
	l, err := f.Cholesky(a)
	if err != nil {
		return solver{}, err
	}
	return solver{
		solve:  func(b mat.Matrix) *mat.Dense { return f.SolveCholesky(l, b) },
		logDet: 2 * sumOfLogs(l),
		explain: func(k mat.Matrix) (left, right mat.Matrix) {
			v := f.SolveTriangular(machine.Triangle{Matrix: l, Uplo: blas.Lower, Diag: blas.NonUnit}, blas.NoTrans, k)
			return v, v
		},
	}, nil
}

func byInverse(f machine.Format, a *mat.Dense) (solver, error) {
	lu, err := f.LU(a)
	if err != nil {
		return solver{}, err
	}
	n, _ := a.Dims()
	ones := make([]float64, n)
	floats.AddConst(1, ones)
	inverse := lu.Solve(mat.NewDiagDense(n, ones))
	return solver{
		solve:   func(b mat.Matrix) *mat.Dense { return f.Mul(inverse, b) },
		logDet:  sumOfLogs(lu.Packed),
		explain: func(k mat.Matrix) (left, right mat.Matrix) { return k, f.Mul(inverse, k) },
	}, nil
}

// columnDots returns the dot product of each column of x with the same column of y.
func columnDots(f machine.Format, x, y mat.Matrix) []float64 {
	rows, cols := x.Dims()
	sums := make([]float64, cols)
	for i := range rows {
		for j := range sums {
			sums[j] = f.Nearest(sums[j] + f.Nearest(x.At(i, j)*y.At(i, j)))
		}
	}
	return sums
}

func (r Regression) solve(ctx context.Context, f machine.Format, m method) (arrays.Answer, error) {
	factor := byCholesky
	if m.inverts {
		factor = byInverse
	}
	s, err := factor(f, r.machineSystem(ctx, f, m.expands))
	if err != nil {
		return nil, err
	}
	y, shift, spread := r.machineTargets(f)
	n, targets := y.Dims()
	alpha := s.solve(y)
	likelihood := -(floats.Sum(columnDots(f, y, alpha)) + float64(targets)*(s.logDet+float64(n)*math.Log(2*math.Pi))) / 2
	answer := arrays.Answer{alphaName: {Dense: alpha}, likelihoodName: arrays.Scalar(f.Nearest(likelihood))}
	if r.Test.Dense == nil {
		return arrays.Finite(answer)
	}
	cross := r.Approx(ctx, r.Test.Dense, f, m.expands)
	mean := f.Mul(cross, alpha)
	mean.Apply(func(_, _ int, v float64) float64 { return f.Nearest(f.Nearest(v*spread) + shift) }, mean)
	answer[meanName] = arrays.Real(mean)
	if !r.hasVariance() {
		return arrays.Finite(answer)
	}
	left, right := s.explain(cross.T())
	explained, variance := columnDots(f, left, right), r.ApproxOwn(ctx, f)
	variance.Apply(func(i, _ int, own float64) float64 {
		if r.WithNoise {
			own = f.Nearest(own + r.noise())
		}
		return f.Nearest(f.Nearest(own-explained[i]) * spread * spread)
	}, variance)
	var deviation mat.Dense
	deviation.Apply(func(_, _ int, v float64) float64 { return f.Nearest(math.Sqrt(max(v, 0))) }, variance)
	answer[varianceName], answer[deviationName] = arrays.Real(variance), arrays.Real(&deviation)
	return arrays.Finite(answer)
}
