package svm

import (
	"context"
	"errors"
	"math"

	"github.com/truedigits/truedigits/verify/internal/kernel"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// Model is an answer in machine precision.
type Model struct {
	Alpha []float64
	Bias  float64
}

var (
	errOverflow       = errors.New("it overflowed")
	errKernelOverflow = errors.New("the kernel matrix overflowed")
)

func (m Model) checkFinite() error {
	if machine.AllFinite(m.Alpha) && machine.IsFinite(m.Bias) {
		return nil
	}
	return errOverflow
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
	// Format is that of all the arithmetic: float64 or float32.
	Format machine.Format
	// Cache32 rounds the kernel's rows to float32. As in LIBSVM, the diagonal that
	// scales each step is not rounded.
	Cache32       bool
	Tolerance     float64
	MaxIterations int
	// RunOn goes on after the tolerance is met, until only rounding is left.
	RunOn bool
}

func (p Problem) machineKernel(ctx context.Context, f machine.Format) *floatKernel {
	return newFloatKernel(ctx, p.Kernel, p.Floats, kernel.Arithmetic{Float32: f == machine.Float32, Expanded: true})
}

// SMO runs sequential minimal optimisation with the second-order working set of
// Fan, Chen and Lin, without shrinking. It returns the answer at the tolerance, and
// the last one. It does not use p.X.
func SMO(ctx context.Context, p Problem, settings SMOSettings) (stopped, last Run, err error) {
	if settings.Format == machine.Float32 {
		return newSMO[float32](ctx, p, settings).solve(ctx)
	}
	return newSMO[float64](ctx, p, settings).solve(ctx)
}

type float interface{ float32 | float64 }

// box is the β of a model, and their bounds.
type box[T float] struct{ beta, low, high []T }

// newBox has β = 0.
func newBox[T float](y []int, costs []float64) box[T] {
	b := box[T]{beta: make([]T, len(y))}
	for i, label := range y {
		limit := T(costs[i] * float64(label))
		b.low = append(b.low, min(limit, 0))
		b.high = append(b.high, max(limit, 0))
	}
	return b
}

// smo works with the labels negated, as scikit-learn does. That decides which pair
// comes first, and so which way rounding falls.
type smo[T float] struct {
	SMOSettings
	box[T]
	*rowCache[T]
	diagonal []T
	// marginBias is y − Kβ, the bias that would put each point on the margin.
	marginBias []T
	// noRise is −Inf where β cannot rise, noFall +Inf where it cannot fall, and both are
	// else 0. Adding them spares the scans a branch that no processor could predict.
	noRise, noFall []T
	iterations     int
	overflowed     bool
}

func newSMO[T float](ctx context.Context, p Problem, settings SMOSettings) *smo[T] {
	const entryBytes = 8
	k := p.machineKernel(ctx, settings.Format)
	negated := mapped(p.Y, func(y int) int { return -y })
	s := &smo[T]{
		SMOSettings: settings,
		box:         newBox[T](negated, p.FloatCosts()),
		diagonal:    mapped(k.diagonal, func(x float64) T { return T(x) }),
		marginBias:  mapped(negated, func(y int) T { return T(y) }),
		overflowed:  !machine.AllFinite(k.diagonal),
	}
	s.noRise, s.noFall = make([]T, len(p.Y)), make([]T, len(p.Y))
	for i := range p.Y {
		s.setBeta(i, 0)
	}
	s.rowCache = newRowCache(entryBytes*len(p.Y), func(ctx context.Context, i int) []T {
		row := k.row(ctx, i)
		s.overflowed = s.overflowed || !machine.AllFinite(row)
		if settings.Cache32 {
			return mapped(row, func(x float64) T { return T(float32(x)) })
		}
		return mapped(row, func(x float64) T { return T(x) })
	})
	return s
}

func (s *smo[T]) setBeta(i int, beta T) {
	s.beta[i] = beta
	s.noRise[i], s.noFall[i] = T(math.Inf(-1)), T(math.Inf(1))
	if beta < s.high[i] {
		s.noRise[i] = 0
	}
	if beta > s.low[i] {
		s.noFall[i] = 0
	}
}

func (s *smo[T]) solve(ctx context.Context) (stopped, last Run, err error) {
	const roundingLeft = 4 // in ε
	stopped = s.run(ctx, T(s.Tolerance), 0)
	last = stopped
	if s.RunOn && stopped.Stop == Converged {
		last = s.run(ctx, 0, T(roundingLeft*s.Format.Epsilon()))
	}
	if last.checkFinite() != nil {
		last = stopped
	}
	switch {
	case ctx.Err() != nil:
		return stopped, last, ctx.Err()
	case s.overflowed:
		return stopped, last, errKernelOverflow
	}
	return stopped, last, stopped.checkFinite()
}

// run goes on until the violation is below absolute + relative·(the size of the bias).
func (s *smo[T]) run(ctx context.Context, absolute, relative T) Run {
	for ; s.iterations < s.MaxIterations && !s.overflowed && ctx.Err() == nil; s.iterations++ {
		i, top := s.pickRising()
		if i < 0 {
			return s.ended(Converged)
		}
		rowI := s.row(ctx, i)
		j, bottom := s.pickFalling(i, rowI)
		if j < 0 || top-bottom < absolute+relative*max(top, -bottom, 1) {
			return s.ended(Converged)
		}
		if !s.step(i, j, rowI, s.row(ctx, j)) {
			return s.ended(Stalled)
		}
	}
	return s.ended(Capped)
}

func (s *smo[T]) ended(stop Stop) Run {
	alpha := mapped(s.beta, func(b T) float64 { return math.Abs(float64(b)) })
	return Run{Model{alpha, -float64(s.usualBias(s.marginBias))}, s.iterations, stop}
}

// curvature is the objective's along a pair. LIBSVM's τ stands in for one that is not positive.
func (s *smo[T]) curvature(i, j int, kij T) T {
	const tau = 1e-12
	if q := s.diagonal[i] + s.diagonal[j] - T(2*kij); q > 0 {
		return q
	}
	return tau
}

// pickRising returns the β with the highest marginBias of those that can rise, or −1.
func (s *smo[T]) pickRising() (i int, top T) {
	i, top = -1, T(math.Inf(-1))
	noRise := s.noRise[:len(s.marginBias)]
	for t, bias := range s.marginBias {
		if bias+noRise[t] >= top && noRise[t] == 0 {
			i, top = t, bias
		}
	}
	return i, top
}

// pickFalling returns the β that gains most by falling as βᵢ rises, or −1; and the
// lowest marginBias of those that gain at all.
func (s *smo[T]) pickFalling(i int, rowI []T) (j int, bottom T) {
	j, bottom = -1, T(math.Inf(1))
	top := s.marginBias[i]
	var best T
	noFall := s.noFall[:len(s.marginBias)]
	for t, bias := range s.marginBias {
		if !(bias+noFall[t] < top) {
			continue
		}
		if bias < bottom {
			bottom = bias
		}
		if gain := (top - bias) * (top - bias) / s.curvature(i, t, rowI[t]); gain >= best {
			j, best = t, gain
		}
	}
	return j, bottom
}

// step raises βᵢ and lowers βⱼ, and reports whether that made progress.
func (s *smo[T]) step(i, j int, rowI, rowJ []T) bool {
	oldI, oldJ := s.beta[i], s.beta[j]
	roomI, roomJ := s.high[i]-oldI, oldJ-s.low[j]
	length := min((s.marginBias[i]-s.marginBias[j])/s.curvature(i, j, rowI[j]), roomI, roomJ)
	newI, newJ := min(oldI+length, s.high[i]), max(oldJ-length, s.low[j])
	if length == roomI {
		newI = s.high[i]
	}
	if length == roomJ {
		newJ = s.low[j]
	}
	s.setBeta(i, newI)
	s.setBeta(j, newJ)
	up, down := newI-oldI, newJ-oldJ
	marginBias, rowJ := s.marginBias[:len(rowI)], rowJ[:len(rowI)]
	for t, kit := range rowI {
		marginBias[t] -= T(kit*up) + T(rowJ[t]*down)
	}
	return (up != 0 || down != 0) && machine.IsFinite(float64(up))
}

// UsualBias is the bias that LIBSVM gives an α, from each point's y − Kβ.
func UsualBias(y []int, costs, alpha, marginBias []float64) float64 {
	b := newBox[float64](y, costs)
	for i, a := range alpha {
		b.beta[i] = a * float64(y[i])
	}
	return b.usualBias(marginBias)
}

// usualBias is the mean marginBias of the free points, or else the middle of the
// range that the others allow.
func (b box[T]) usualBias(marginBias []T) T {
	var total, count T
	top, bottom := T(math.Inf(-1)), T(math.Inf(1))
	for i, beta := range b.beta {
		switch {
		case beta <= b.low[i]:
			top = max(top, marginBias[i])
		case beta >= b.high[i]:
			bottom = min(bottom, marginBias[i])
		default:
			total += marginBias[i]
			count++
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
