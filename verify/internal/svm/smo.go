package svm

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"
)

// Model is an answer in machine precision.
type Model struct {
	Alpha []float64
	Bias  float64
}

// Stop is why an SMO run ended.
type Stop string

// The reasons.
const (
	Converged Stop = "converged"
	// Stalled means that a step no longer changed α, short of the tolerance.
	Stalled Stop = "stalled"
	Capped  Stop = "capped"
)

// Run is an SMO answer, and how it was reached.
type Run struct {
	Model
	Iterations int
	Stop       Stop
}

// SMOSettings describe one way of running SMO.
type SMOSettings struct {
	// Float32 does all arithmetic in float32.
	Float32 bool
	// Cache32 rounds the kernel's rows to float32. As in LIBSVM, the diagonal that
	// scales each step is not rounded.
	Cache32       bool
	Tolerance     float64
	MaxIterations int
}

var errOverflow = errors.New("it overflowed")

// SMO runs sequential minimal optimisation with the second-order working set of
// Fan, Chen and Lin, without shrinking, on the kernel matrix k. It returns the
// answer at the tolerance, and the answer after going on until only rounding is left.
func SMO(ctx context.Context, k *mat.Dense, y []int, c float64, s SMOSettings) (stopped, exhausted Run, err error) {
	if s.Float32 {
		return runSMO(ctx, newSMO[float32](k, y, c, s.Cache32), s, 0x1p-23)
	}
	return runSMO(ctx, newSMO[float64](k, y, c, s.Cache32), s, 0x1p-52)
}

func runSMO[T float](ctx context.Context, s *smo[T], settings SMOSettings, epsilon T) (stopped, exhausted Run, err error) {
	if stopped = s.run(ctx, T(settings.Tolerance), 0, settings.MaxIterations); stopped.Stop == Converged {
		exhausted = s.run(ctx, 0, 4*epsilon, settings.MaxIterations)
	}
	if ctx.Err() != nil {
		return stopped, exhausted, ctx.Err()
	}
	if !stopped.Finite() {
		return stopped, exhausted, errOverflow
	}
	if exhausted.Alpha == nil || !exhausted.Finite() {
		exhausted = stopped
	}
	return stopped, exhausted, nil
}

// Finite reports whether m is free of NaN and Inf.
func (m Model) Finite() bool {
	for _, x := range m.Alpha {
		if x-x != 0 {
			return false
		}
	}
	return m.Bias-m.Bias == 0
}

type float interface{ float32 | float64 }

// smo works with the labels negated, as scikit-learn does. That decides which pair
// comes first, and so which way rounding falls.
type smo[T float] struct {
	rows            [][]T
	diagonal        []T
	beta, low, high []T
	// wish is y − Kβ, the bias that would put each point on the margin.
	wish       []T
	iterations int
}

func newSMO[T float](k *mat.Dense, y []int, c float64, cache32 bool) *smo[T] {
	s := &smo[T]{beta: make([]T, len(y))}
	for i, label := range y {
		s.rows = append(s.rows, mapped(k.RawRowView(i), func(x float64) T {
			if cache32 {
				return T(float32(x))
			}
			return T(x)
		}))
		label = -label
		limit := T(c * float64(label))
		s.diagonal, s.wish = append(s.diagonal, T(k.At(i, i))), append(s.wish, T(label))
		s.low, s.high = append(s.low, min(limit, 0)), append(s.high, max(limit, 0))
	}
	return s
}

// run goes on until the violation is below absolute + relative·(the size of the bias).
func (s *smo[T]) run(ctx context.Context, absolute, relative T, most int) Run {
	stop := Capped
	for ; s.iterations < most && (s.iterations%256 != 0 || ctx.Err() == nil); s.iterations++ {
		i, j, top, bottom := s.pick()
		if j < 0 || top-bottom < absolute+relative*max(top, -bottom, 1) {
			stop = Converged
			break
		}
		if !s.step(i, j) {
			stop = Stalled
			break
		}
	}
	return Run{s.model(), s.iterations, stop}
}

// curvature stands in a tiny value for one that is not positive.
func (s *smo[T]) curvature(i, j int, kij T) T {
	if q := s.diagonal[i] + s.diagonal[j] - T(2*kij); q > 0 {
		return q
	}
	return 1e-12
}

// pick returns the β to raise and the β to lower, or −1; and the highest wish of
// those that can rise and the lowest of those that can fall.
func (s *smo[T]) pick() (i, j int, top, bottom T) {
	i, j, top, bottom = -1, -1, T(math.Inf(-1)), T(math.Inf(1))
	for t, wish := range s.wish {
		if wish >= top && s.beta[t] < s.high[t] {
			i, top = t, wish
		}
	}
	if i < 0 {
		return i, j, top, bottom
	}
	var best T
	for t, kit := range s.rows[i] {
		if wish := s.wish[t]; wish < top && s.beta[t] > s.low[t] {
			if wish < bottom {
				bottom = wish
			}
			if gain := (top - wish) * (top - wish) / s.curvature(i, t, kit); gain >= best {
				j, best = t, gain
			}
		}
	}
	return i, j, top, bottom
}

// step raises βᵢ and lowers βⱼ, and reports whether that made progress.
func (s *smo[T]) step(i, j int) bool {
	oldI, oldJ := s.beta[i], s.beta[j]
	roomI, roomJ := s.high[i]-oldI, oldJ-s.low[j]
	length := min((s.wish[i]-s.wish[j])/s.curvature(i, j, s.rows[i][j]), roomI, roomJ)
	s.beta[i], s.beta[j] = min(oldI+length, s.high[i]), max(oldJ-length, s.low[j])
	if length == roomI {
		s.beta[i] = s.high[i]
	}
	if length == roomJ {
		s.beta[j] = s.low[j]
	}
	up, down, rowJ := s.beta[i]-oldI, s.beta[j]-oldJ, s.rows[j]
	for t, kit := range s.rows[i] {
		s.wish[t] -= T(kit*up) + T(rowJ[t]*down)
	}
	return (up != 0 || down != 0) && up-up == 0
}

func (s *smo[T]) model() Model {
	return Model{mapped(s.beta, func(b T) float64 { return math.Abs(float64(b)) }), -float64(biasOf(s.beta, s.low, s.high, s.wish))}
}

// biasOf is LIBSVM's rule: the mean wish of the free points, or else the middle
// of the range that the others allow.
func biasOf[T float](beta, low, high, wish []T) T {
	var total, count T
	top, bottom := T(math.Inf(-1)), T(math.Inf(1))
	for i, b := range beta {
		switch {
		case b <= low[i]:
			top = max(top, wish[i])
		case b >= high[i]:
			bottom = min(bottom, wish[i])
		default:
			total, count = total+wish[i], count+1
		}
	}
	switch {
	case count > 0:
		return total / count
	case math.IsInf(float64(top), 0):
		return bottom
	case math.IsInf(float64(bottom), 0):
		return top
	}
	return (top + bottom) / 2
}
