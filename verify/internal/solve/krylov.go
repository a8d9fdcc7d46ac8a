package solve

// Recognising an iteration that was stopped early.

import (
	"context"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// stoppedEarly runs the usual Krylov methods from zero, on the column that is furthest off.
// The result is like one of them if some iterate is far nearer to it than the truth is.
//
// Over a long run rounding makes two programs drift apart. So it is also enough that an
// iterate has the result's residual and error, where that error lies in the directions of
// the small singular values, and is larger than any direct method would leave.
func (s suspect) stoppedEarly(ctx context.Context) bool {
	const farNearer, alike, smooth, early = 0.3, 5, 0.3, 1e-2
	column := s.Measurement.Of(X).WorstCol
	x, truth, b := mat.Col(nil, column, s.x), mat.Col(nil, column, s.truth), mat.Col(nil, column, s.b)
	own, residual := floats.Distance(x, truth, 2), floats.Distance(s.apply(x), b, 2)
	typicalValue := mat.Norm(s.a, 2) / math.Sqrt(float64(len(x)))
	direct := s.Format.Epsilon() * typicalValue * floats.Norm(truth, 2) * s.condition
	mayDrift := direct < residual && residual < smooth*typicalValue*own && residual < early*floats.Norm(b, 2)
	for _, method := range []iter.Seq[[]float64]{s.cg(b), s.gmres(b, defaultRestart), s.gmres(b, longRestart),
		s.biCGStab(b)} {
		steps := 0
		for iterate := range method {
			its := floats.Distance(iterate, truth, 2)
			if floats.Distance(iterate, x, 2) < farNearer*own {
				return true
			}
			steps++
			drifted := mayDrift && steps > min(defaultRestart, s.n/2) && within(its, own, alike)
			if drifted && within(floats.Distance(s.apply(iterate), b, 2), residual, alike) {
				return true
			}
			if !(its > own/alike/alike) || steps > s.mostSteps() || ctx.Err() != nil {
				break
			}
		}
	}
	return false
}

// SciPy restarts GMRES after 20 steps. A run of 200 stands for one that is never restarted.
const defaultRestart, longRestart = 20, 200

// mostSteps is SciPy's limit of 10n, within a budget of multiply-adds.
func (s *floatSystem) mostSteps() int {
	const budget = 5e8
	side := s.n * s.block
	return min(10*side+100, budget/(side*side))
}

func (s *floatSystem) apply(x []float64) []float64 {
	y := make([]float64, len(x))
	for i := range y {
		y[i] = floats.Dot(s.a.RawRowView(i), x)
	}
	return y
}

// cg lists the iterates of conjugate gradients, in one slice that it overwrites.
func (s *floatSystem) cg(b []float64) iter.Seq[[]float64] {
	return func(yield func([]float64) bool) {
		x, r, p := make([]float64, len(b)), slices.Clone(b), slices.Clone(b)
		for s.hermitian {
			image, before := s.apply(p), floats.Dot(r, r)
			step := before / floats.Dot(p, image)
			floats.AddScaled(x, step, p)
			floats.AddScaled(r, -step, image)
			floats.AddScaledTo(p, r, floats.Dot(r, r)/before, p)
			if !yield(x) {
				return
			}
		}
	}
}

// gmres lists the iterates that have the least residual, restarting after so many steps. It
// keeps directions whose images are orthonormal, so that each iterate is at hand.
func (s *floatSystem) gmres(b []float64, restart int) iter.Seq[[]float64] {
	return func(yield func([]float64) bool) {
		x, r := make([]float64, len(b)), slices.Clone(b)
		var directions, images [][]float64
		for {
			p := slices.Clone(r)
			image := s.apply(p)
			for k, earlier := range images {
				along := floats.Dot(image, earlier)
				floats.AddScaled(image, -along, earlier)
				floats.AddScaled(p, -along, directions[k])
			}
			scale := 1 / floats.Norm(image, 2)
			floats.Scale(scale, image)
			floats.Scale(scale, p)
			step := floats.Dot(r, image)
			floats.AddScaled(x, step, p)
			floats.AddScaled(r, -step, image)
			directions, images = append(directions, p), append(images, image)
			if len(images) == restart {
				directions, images = nil, nil
			}
			if !yield(x) {
				return
			}
		}
	}
}

// biCGStab lists the iterates of van der Vorst's method, after each half of a step.
func (s *floatSystem) biCGStab(b []float64) iter.Seq[[]float64] {
	return func(yield func([]float64) bool) {
		x, r, p := make([]float64, len(b)), slices.Clone(b), slices.Clone(b)
		for {
			rho, v := floats.Dot(b, r), s.apply(p)
			alpha := rho / floats.Dot(b, v)
			floats.AddScaled(x, alpha, p)
			floats.AddScaled(r, -alpha, v)
			if !yield(x) {
				return
			}
			t := s.apply(r)
			omega := floats.Dot(t, r) / floats.Dot(t, t)
			floats.AddScaled(x, omega, r)
			floats.AddScaled(r, -omega, t)
			floats.AddScaled(p, -omega, v)
			floats.AddScaledTo(p, r, floats.Dot(b, r)/rho*alpha/omega, p)
			if !yield(x) {
				return
			}
		}
	}
}
