package flow

// How far rounding may move a path. All of this is estimated, in float64, and in units
// in which σ₁ and ‖y‖ are 1.
//
// The path is a = g(ΦᵀΦ)·Φᵀy. Let G be the largest g(σ²), and H the largest σ·g(σ²). To
// first order, changing Φ and y by ε of their norms moves a by ε·(G‖r‖ + H(‖a‖ + 1)), and
// Φa by ε·(H‖r‖ + ‖a‖ + 1). A sound algorithm stays within a modest multiple of both. The
// second shows a spoiled entry even where the first allows anything.

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

// shape is the problem in its modes.
type shape struct {
	// sigmas are the nonzero singular values. projections has uᵢᵀy, for one target after another.
	sigmas, projections []float64
	// lambda is σ₁², entries is mn, and unit is ‖y‖/σ₁, the unit of the coefficients.
	lambda, entries float64
	unit            precision.Ball
	singular, wide  bool
}

// newShape is nil if the path never moves.
func (r *Reference) newShape() *shape {
	const bits = audit.ErrorBits
	m := r.Modes
	targets := r.Train.MeanSquare(bits).Mul(precision.FromInt64(int64(m.Rows*m.Targets())), bits).Sqrt(bits)
	if m.Rank() == 0 || targets.IsZero() {
		return nil
	}
	s := &shape{
		lambda: m.Lambdas[0].Float64(), entries: float64(m.Rows) * float64(m.Cols),
		unit:     targets.Div(m.Lambdas[0].Sqrt(bits), bits),
		singular: m.Rank() < min(m.Rows, m.Cols), wide: m.Wide(),
	}
	for _, lambda := range m.Lambdas {
		s.sigmas = append(s.sigmas, lambda.Div(m.Lambdas[0], bits).Sqrt(bits).Float64())
	}
	for _, target := range m.ByTarget() {
		for _, p := range target.Projections() {
			s.projections = append(s.projections, p.Div(targets, bits).Float64())
		}
	}
	return s
}

// motion is a way down the loss, in the units of the user: see [Model].
type motion struct {
	steps              bool
	rate, scale, ridge float64
}

func (r *Reference) motion() motion {
	return motion{r.Steps, r.Modes.Rate(r.Dynamics).Float64(), r.scale(), trajectory.Nearest(r.Ridge)}
}

// speed is that of a mode with the singular value 1 and no ridge.
func (s *shape) speed(m motion) float64 { return s.lambda / s.entries * m.rate }

// gain is g(σ²) at the time t.
func (s *shape) gain(m motion, sigma, t float64) float64 {
	shifted := sigma*sigma + m.ridge/s.lambda
	speed := s.speed(m) * shifted
	t *= m.scale
	if m.steps && (speed >= 1 || s.speed(m) >= 1) {
		t = math.Round(t)
	}
	if speed == 0 {
		return s.speed(m) * t
	}
	return formula{}.done(speed, t, m.steps, machine.Float64.Nearest) / shifted
}

// moment is an answer at one time.
type moment struct {
	time float64
	// norm is ‖a‖, ownNorm ‖â‖, and residual ‖y − Φa‖.
	norm, ownNorm, residual float64
	// distance is ‖â − a‖, and misfit ‖Φ(â − a)‖, which only a result has.
	distance, misfit float64
	// errors has the components of â − a along the modes, as shape.projections has; only for a result.
	errors []float64
}

// gains are G and H.
type gains struct{ g, h float64 }

// garbage is the relative error from which a path's end looks like it has divided by a
// singular value that is only a rounding error.
const garbage = 0.01

func (s *shape) gains(m motion, at moment, t float64) (most gains) {
	for _, sigma := range s.sigmas {
		g := math.Abs(s.gain(m, sigma, t))
		most = gains{max(most.g, g), max(most.h, g*sigma)}
	}
	// Rounding turns a zero singular value into a small one, unless that is cut off.
	if noise := s.gain(m, 0, t); s.singular && (machine.IsFinite(noise) || at.distance > garbage*at.norm) {
		most.g = max(most.g, min(noise, math.MaxFloat64/16))
	}
	return most
}

// An allowance is how far some kind of algorithm may move a and Φa, in ε.
type allowance func(s *shape, m motion, at moment) (distance, misfit float64)

// sound is the allowance of a stable algorithm. A loop of steps stalls where a step
// falls below the rounding of a, or else gathers an error in each.
func sound(s *shape, m motion, at moment) (distance, misfit float64) {
	most := s.gains(m, at, at.time)
	distance = most.g*max(at.residual, machine.Float64.Epsilon()) + most.h*(at.norm+1) + at.norm
	misfit = most.h*at.residual + max(at.norm, at.ownNorm) + 1
	if steps := at.time * m.scale; m.steps {
		distance += at.norm * min(steps, most.g/s.speed(m))
		misfit += at.norm * min(steps, most.h/s.speed(m))
	}
	return distance, misfit
}

// excess is the largest of an answer's errors over their allowance, in the unit ε.
func (s *shape) excess(m motion, moments []moment, allowed allowance, epsilon float64) (worst float64) {
	for _, at := range moments {
		distance, misfit := allowed(s, m, at)
		if at.distance > 0 {
			worst = max(worst, at.distance/distance/epsilon, at.misfit/misfit/epsilon)
		}
	}
	return worst
}

// judgeStability estimates the backward error from how far the path has moved.
func (r *Reference) judgeStability(ctx context.Context, a Answer, f machine.Format, own []*linalg.Matrix,
	m *Measurement, e *audit.Evidence) {
	e.StableLimit = audit.StableLimit(r.Modes.Rows, r.Modes.Cols, f)
	e.Shortfall = r.shortfall(m)
	s := r.newShape()
	if s == nil || e.Flaw != "" {
		e.Backward = 0
		if slices.ContainsFunc(m.Points, func(p Point) bool { return !p.Error.High.IsZero() }) {
			e.Backward = math.Inf(1)
		}
		return
	}
	inUnits := func(x precision.Ball) float64 { return x.Div(s.unit, audit.ErrorBits).Float64() }
	meanSquare := r.Train.MeanSquare(audit.ErrorBits).MinAbs()
	for k, truth := range r.Vectors(ctx) {
		difference := linalg.Sub(own[k], truth).Mid()
		at := moment{
			time: r.Times[k], norm: inUnits(r.Norms[k]), ownNorm: inUnits(m.Points[k].Norm),
			residual: r.TrainErrors[k].MaxAbs().Div(meanSquare).Sqrt().Float64(), distance: inUnits(frobenius(difference)),
		}
		if a.isResult {
			for _, c := range slices.Concat(r.Modes.Coordinates(ctx, difference)...) {
				at.errors = append(at.errors, inUnits(c))
			}
			at.misfit = s.output(at.errors)
		}
		m.moments = append(m.moments, at)
	}
	e.Backward = s.excess(r.motion(), m.moments, sound, f.Epsilon())
	e.Sensitivity = fmt.Sprintf("Φ has the condition number %s, so rounding it moves the later path that much",
		audit.Roughly(math.Pow(10, r.Modes.Log10Condition())))
	if s.singular {
		e.Sensitivity = fmt.Sprintf("Φ has the rank %d of %d, and rounding makes its zero singular values nonzero",
			r.Modes.Rank(), min(r.Modes.Rows, r.Modes.Cols))
	}
}

// output is ‖Φv‖, given the components of v.
func (s *shape) output(components []float64) float64 {
	scaled := make([]float64, len(components))
	for i, c := range components {
		scaled[i] = c * s.sigma(i)
	}
	return floats.Norm(scaled, 2)
}

// sigma is the singular value of a component.
func (s *shape) sigma(component int) float64 { return s.sigmas[component%len(s.sigmas)] }

// component is that of the true path.
func (s *shape) component(m motion, i int, t float64) float64 {
	return s.gain(m, s.sigma(i), t) * s.sigma(i) * s.projections[i]
}

// asMatrix views a row of an answer as a matrix with a column for each target.
func asMatrix(row []float64, targets int) *mat.Dense {
	return mat.NewDense(len(row)/targets, targets, row)
}
