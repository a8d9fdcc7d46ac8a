package kernelflow

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/arrays"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// Measure estimates the backward error: the largest error of a prediction over what a
// change of ε‖K‖ in K does to it. The divided differences of φ are at most φ(λ)·φ(μ), so to
// first order that is at most ε‖K‖·‖φ(K)k*‖·‖φ(K)y‖.
func (r *reference) Measure(ctx context.Context, a arrays.Answer, f machine.Format) (*arrays.Measurement, audit.Evidence) {
	m, e := r.Compare(ctx, a)
	e.Part = "prediction"
	sticks := r.yardsticks(f)
	scaled := m.Of(name).Against(sticks.At)
	const fewOperations, storage = 10, 2
	n, features := r.Train.Dims()
	e.SetBackward(scaled.Largest.Over(audit.Exactly(f.Epsilon())))
	e.StableLimit = audit.LimitIn(f, fewOperations+4*math.Sqrt(float64(n+features)), storage)
	e.Sensitivity = "by then the flow depends on eigenvalues that rounding the kernel matrix changes"
	e.Flaw = fmt.Sprintf("at t = %g it is further off than rounding the kernel matrix explains", r.Times[scaled.Row])
	for k := range e.Errors {
		if len(e.Errors) == len(r.Times) {
			e.Errors[k].Entry = fmt.Sprintf("a prediction at t = %g", r.Times[k])
		}
	}
	return m, e
}

// yardsticks has that first-order change, over ε, for each time and test point.
func (r *reference) yardsticks(f machine.Format) *mat.Dense {
	n, m := r.Sizes()
	lambdas := make([]float64, n)
	for j, v := range r.values {
		lambdas[j] = v.Float64()
	}
	norm := floats.Norm(lambdas, 2)
	projections, outputs := r.projections.ApproxFloats().RawMatrix().Data, r.outputs.ApproxFloats()
	sticks := mat.NewDense(len(r.Times), m, nil)
	factors, scratch := make([]float64, n), make([]float64, n)
	filtered := func(v []float64) float64 { return floats.Norm(floats.MulTo(scratch, factors, v), 2) }
	for k, t := range r.Times {
		var outside float64 // the part of y that the end of the flow leaves out
		for j, lambda := range lambdas {
			factors[j] = floatPhi(lambda, t/float64(n), math.Expm1)
			if lambda == 0 && math.IsInf(t, 1) {
				outside = math.Hypot(outside, projections[j])
			}
		}
		coefficients := filtered(projections)
		moved := norm*(coefficients+outside*floats.Max(factors)) + floats.Norm(projections, 2)
		for i := range m {
			scale, values := r.scales[i].Float64(), outputs.RawRowView(i)
			// An exponential's argument is rounded too, which costs in proportion to its size.
			rounding := 1 + math.Abs(math.Log(max(scale, f.Smallest())))
			terms := scale * (filtered(values)*moved + rounding*floats.Norm(values, 2)*coefficients)
			sticks.Set(k, i, terms+float64(n)*max(coefficients, 1)*f.Smallest()/f.Epsilon())
		}
	}
	return sticks
}
