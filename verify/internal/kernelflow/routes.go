package kernelflow

// The flow as users compute it, and at a finite width.

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/arrays"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/kernel"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/testmatrix"
)

// The routes.
const (
	eigRoute      = "eig"
	naiveRoute    = "naive"
	featuresRoute = "features"
)

// mostFeatureEntries keeps the random features to about a gigabyte.
const mostFeatureEntries = 50_000_000

func (f Flow) routes() []arrays.Route {
	byKernel := func(expm1 func(machine.Format) func(float64) float64) func(context.Context, machine.Format) (arrays.Answer, error) {
		return func(ctx context.Context, format machine.Format) (arrays.Answer, error) {
			modes, err := f.modes(ctx, format)
			if err != nil {
				return nil, err
			}
			return modes.predict(f.Times, 1, expm1(format))
		}
	}
	routes := []arrays.Route{{
		Name: eigRoute, Algorithm: audit.Described("gonum's eigendecomposition (Dsyev) of the kernel matrix, with expm1"),
		Run: byKernel(func(machine.Format) func(float64) float64 { return math.Expm1 }),
	}, {
		Name: naiveRoute, Algorithm: audit.Described("the same eigendecomposition, with 1 − exp"),
		Loss: audit.Loss{Cause: audit.Solver, Why: "it looks like it took 1 − exp(−x), which cancels for small x, in place of expm1"},
		Run: byKernel(func(format machine.Format) func(float64) float64 {
			return func(x float64) float64 { return format.Nearest(math.Exp(x)) - 1 }
		}),
	}}
	if f.Width == 0 {
		return routes
	}
	return append(routes, arrays.Route{
		Name: featuresRoute, Algorithm: audit.Described(fmt.Sprintf("the flow on %d random features whose limit is the kernel", f.Width)),
		Loss: audit.Loss{Cause: audit.Tolerance, Why: "it looks like the flow on finitely many random features"},
		Run:  f.atWidth,
	})
}

// modes is a computed eigendecomposition with what the predictions need of it.
type modes struct {
	format  machine.Format
	lambdas []float64
	// projections is Qᵀy, and outputs K*·Q.
	projections, outputs *mat.Dense
	// clamps takes negative eigenvalues as 0.
	clamps bool
}

func (f Flow) modes(ctx context.Context, format machine.Format) (modes, error) {
	return f.modesOf(format, f.Approx(ctx, f.Train.Dense, format, false), f.Approx(ctx, f.Test.Dense, format, false))
}

func (f Flow) modesOf(format machine.Format, train, cross *mat.Dense) (modes, error) {
	d, err := format.Eigen(train)
	if err != nil {
		return modes{}, err
	}
	return modes{format, d.Values, format.Mul(d.Right.T(), f.Y.Dense), format.Mul(cross, d.Right), f.Semidefinite()}, nil
}

// predict follows the flow with its clock multiplied by speed. At its end it drops the
// eigenvalues up to n·ε of the largest, as a pseudo-inverse does.
func (m modes) predict(times []float64, speed float64, expm1 func(float64) float64) (arrays.Answer, error) {
	n := len(m.lambdas)
	weights := mat.NewDense(len(times), n, nil)
	weights.Apply(func(k, j int, _ float64) float64 {
		lambda := m.lambdas[j]
		negligible := math.Abs(lambda) <= float64(n)*m.format.Epsilon()*m.lambdas[0]
		if m.clamps && lambda < 0 || negligible && math.IsInf(times[k], 1) {
			lambda = 0
		}
		return m.format.Nearest(floatPhi(lambda, speed*times[k]/float64(n), expm1) * m.projections.At(j, 0))
	}, weights)
	return arrays.Finite(arrays.Answer{name: arrays.Real(m.format.Mul(weights, m.outputs.T()))})
}

// floatPhi is φ(λ) at the time n·rate, and 0 for λ = 0 at the end.
func floatPhi(lambda, rate float64, expm1 func(float64) float64) float64 {
	switch {
	case lambda != 0:
		return -expm1(-rate*lambda) / lambda
	case math.IsInf(rate, 1):
		return 0
	}
	return rate
}

// atWidth runs the flow with ΦΦᵀ/m for the kernel.
func (f Flow) atWidth(_ context.Context, format machine.Format) (arrays.Answer, error) {
	features := f.features()
	train, test := format.Round(features(f.Train.Dense)), format.Round(features(f.Test.Dense))
	modes, err := f.modesOf(format, format.Mul(train, train.T()), format.Mul(test, train.T()))
	if err != nil {
		return nil, err
	}
	return modes.predict(f.Times, 1, math.Expm1)
}

// features returns a random map whose inner products have the kernel as their mean: ReLUs
// of directions on the sphere for arccos, and Rahimi and Recht's cosines for rbf.
func (f Flow) features() func(points *mat.Dense) *mat.Dense {
	_, dim := f.Train.Dims()
	amplitude, _ := f.Amplitude.Float64()
	random := testmatrix.New(f.Seed, "features")
	scale := math.Sqrt(2 * amplitude / float64(f.Width))
	var directions *mat.Dense
	var activate func(feature int, z float64) float64
	if f.Name == kernel.ArcCos {
		directions = testmatrix.Sphere(random, f.Width, dim)
		activate = func(_ int, z float64) float64 { return scale * math.Sqrt(float64(dim)) * max(z, 0) }
	} else {
		gamma, _ := f.Gamma.Float64()
		var phases []float64
		directions, phases = testmatrix.Waves(random, f.Width, dim)
		activate = func(j int, z float64) float64 { return scale * math.Cos(math.Sqrt(2*gamma)*z+phases[j]) }
	}
	return func(points *mat.Dense) *mat.Dense {
		phi := machine.Float64.Mul(points, directions.T())
		phi.Apply(func(_, j int, z float64) float64 { return activate(j, z) }, phi)
		return phi
	}
}
