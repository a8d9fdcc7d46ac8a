package gp

// Stability. A sound algorithm solves the problem for some A + ΔA with ‖ΔA‖ a few ε‖A‖,
// and test values and targets that are a few ε off. The backward error is the residual of
// alpha on that scale, or the largest error of another entry over what such a change
// does to it to first order.

import (
	"context"
	"fmt"
	"math"
	"sync"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/arrays"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// yardsticks has the norms that the first-order changes are made of, as float64 estimates.
type yardsticks struct {
	once sync.Once
	// The Frobenius norms of A and of alpha, and the trace of A⁻¹.
	system, alpha, inverseTrace float64
	// For each test point: its own kernel value, and the norms of its kernel values k,
	// or of their terms where those cancel, and of its weights A⁻¹k.
	own, values, weights []float64
}

// yardstickBits is enough for the weights, whose product cancels half the digits of the
// condition number, wherever a machine format has any.
const yardstickBits = 80

func (r *reference) yardsticks(ctx context.Context) *yardsticks {
	s := &r.sticks
	s.once.Do(func() {
		ctx := context.WithoutCancel(ctx) // a later caller needs them whole
		s.system = r.system.Norm().Float64()
		s.alpha = r.Truth(alphaName).Matrix.Norm().Float64()
		s.inverseTrace = math.Pow(r.whitening.Norm().Float64(), 2)
		if r.whitened == nil {
			return
		}
		values := r.cross.Rows.RowNorms()
		for i, weights := range linalg.Mul(ctx, r.whitened, r.whitening, yardstickBits).RowNorms() {
			scale := r.cross.Scales[i].MaxAbs()
			s.values = append(s.values, values[i].Mul(scale).Float64())
			s.weights = append(s.weights, weights.Mul(scale).Float64())
		}
		for i, terms := range r.CrossTerms(ctx) {
			if machine.IsFinite(terms) {
				s.values[i] = max(s.values[i], terms)
			}
		}
		if r.hasVariance() {
			s.own = r.ApproxOwn(ctx, machine.Float64).RawMatrix().Data
		}
	})
	return s
}

// yardstick is what a change of relative size ε does to an entry of an array, over ε.
func (r *reference) yardstick(s *yardsticks, t *arrays.Truth, f machine.Format) func(i, j int) float64 {
	n, targets := r.targets.Dims()
	spread, moved := r.spread.Float64(), s.system*s.alpha+r.targetSize().Float64()
	// An exponential's argument is rounded too, which costs in proportion to its size.
	values := func(i int) float64 {
		if !r.Stationary() || s.values[i] == 0 {
			return s.values[i]
		}
		return s.values[i] * (1 + math.Abs(math.Log(s.values[i]/s.own[i])))
	}
	variance := func(i int) float64 {
		return spread * spread * (s.own[i] + r.noise() + s.weights[i]*(2*values(i)+s.system*s.weights[i]))
	}
	floor := float64(n) * max(1, s.alpha) * f.Smallest() / f.Epsilon()
	return func(i, j int) float64 {
		size := math.Abs(real(t.Approx(i, j)))
		switch t.Name {
		case meanName:
			return size + floor + math.Abs(r.shift.Float64()) + spread*(values(i)*s.alpha+s.weights[i]*moved)
		case varianceName:
			return variance(i) + floor
		case deviationName:
			return size + variance(i)/(size+math.Sqrt(f.Epsilon()*variance(i))) + floor
		}
		return size + s.alpha*moved + float64(targets)*(s.system*s.inverseTrace+float64(n))
	}
}

// targetSize is the norm of the targets before their mean is taken off.
func (r *reference) targetSize() precision.Bound {
	n, _ := r.Sizes()
	mean := r.shift.MaxAbs().Div(r.spread.MinAbs())
	return r.targets.Norm().Add(precision.BoundOf(float64(n)).Sqrt().Mul(mean))
}

// residual is ‖y − A·alpha‖/(‖A‖·‖alpha‖ + ‖y‖), in Frobenius norms.
func (r *reference) residual(ctx context.Context, given input.Matrix) audit.Range {
	x, err := given.Problem()
	if err != nil {
		return audit.Anything()
	}
	alpha := x.Source().Enclose(ctx, r.Bits)
	rest := linalg.Sub(r.targets, linalg.Mul(ctx, r.system, alpha, r.Bits))
	var size audit.Range
	for _, square := range linalg.RowDots(rest.T(), rest.T()) {
		size = audit.Range{Low: size.Low.AddDown(square.MinAbs()), High: size.High.Add(square.MaxAbs())}
	}
	size = audit.Range{Low: size.Low.SqrtDown(), High: size.High.Sqrt()}
	terms := r.system.Norm().Mul(alpha.Norm()).Add(r.targetSize()) // which may be beyond float64's range
	return size.Over(audit.Range{Low: terms, High: terms})
}

// Measure adds the backward error, negative variances, and what jitter explains.
func (r *reference) Measure(ctx context.Context, a arrays.Answer, f machine.Format) (*arrays.Measurement, audit.Evidence) {
	m, e := r.Compare(ctx, a)
	s := r.yardsticks(ctx)
	var backward audit.Range
	for _, errs := range m.Errors {
		var size audit.Range
		flaw := "alpha does not solve the system to rounding"
		if errs.Truth.Name == alphaName {
			size = r.residual(ctx, errs.Answer)
		} else {
			scaled := errs.Against(r.yardstick(s, errs.Truth, f))
			size = scaled.Largest
			flaw = errs.Truth.EntryName(scaled.Row, scaled.Col) + " is further off than rounding the kernel matrix explains"
		}
		if backward.High.Less(size.High) {
			e.Flaw = flaw
		}
		backward = backward.Max(size)
	}
	n, _ := r.Sizes()
	e.SetBackward(backward.Over(audit.Exactly(f.Epsilon())))
	e.StableLimit = r.stableLimit(f)
	e.Sensitivity = fmt.Sprintf("the kernel matrix with its noise has a condition number of about %s", audit.Roughly(r.condition(s)))
	if r.condition(s)*f.Epsilon()*float64(n) < 1e-6 {
		e.Sensitivity = "it is far smaller than the terms that make it"
	}
	if fact, found := r.negativeVariances(m); found {
		m.Facts = append(m.Facts, fact)
		e.Notes = append(e.Notes, fact.Text)
	}
	m.Facts = append(m.Facts, r.beyondJitter(ctx, a)...)
	return m, e
}

// stableLimit allows for sums of n terms, and for a kernel of so many features.
func (r *reference) stableLimit(f machine.Format) float64 {
	const fewOperations, storage = 10, 2
	n, features := r.Train.Dims()
	return audit.LimitIn(f, fewOperations+2*math.Sqrt(float64(n+features)), storage)
}

// condition estimates the condition number of A, from above.
func (r *reference) condition(s *yardsticks) float64 {
	inverse := s.inverseTrace
	if r.Semidefinite() && r.Noise.Sign() > 0 {
		inverse = min(inverse, 1/r.noise())
	}
	return s.system * inverse
}

func (r *reference) negativeVariances(m *arrays.Measurement) (arrays.Fact, bool) {
	errs := m.Of(varianceName)
	if errs == nil {
		return arrays.Fact{}, false
	}
	count, lowest := 0, 0.0
	for i, row := range machine.Rows(errs.Answer.Dense) {
		truth := errs.Truth.Entry(i, 0)
		if row[0] < 0 && (r.Semidefinite() || truth.Sign() > 0) {
			count++
			lowest = min(lowest, row[0])
		}
	}
	text := fmt.Sprintf("%d of its %d variances are negative, down to %.2g, although the true ones are not.",
		count, errs.Answer.RawMatrix().Rows, lowest)
	return arrays.Fact{Name: "negative_variances", Value: float64(count), Text: text, Proved: true}, count > 0
}
