// Package flow is the audit of gradient flow and descent on a linear model.
//
// A [Model] has exact samples, which may be made a block at a time, and the times. Its
// reference (reference.go) is the path that package trajectory encloses, and stopping.go
// sums up its test error. An [Answer] is measured at each time (measure.go). A path has
// no backward error, so shape.go estimates from the modes how far rounding may move it,
// and guesses.go looks there for the clock or the loss that explains a result.
//
// With several targets, a is a matrix with a column for each. Its norm is Frobenius's, its
// errors are means over all targets, and as a row it is read row by row.
package flow

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

// The types of package audit, for a path.
type (
	Problem = audit.Problem[Answer, *Measurement]
	Outcome = audit.Outcome[Answer, *Measurement]
	Attempt = audit.Attempt[Answer, *Measurement]

	job    = audit.Job[Answer]
	guess  = audit.Guess[Answer, *Measurement]
	change = audit.Change[Answer, *Measurement]
)

// Model is a path; verify.FlowOptions explains its settings.
type Model struct {
	Train trajectory.Sample
	// Test may be nil.
	Test *trajectory.Sample
	// Floats returns Φ as the routes get it, and Targets has y.
	Floats  func(context.Context) (*mat.Dense, error)
	Targets *mat.Dense

	trajectory.Dynamics
	// Times is nil for a grid over the whole path.
	Times      []float64
	ExactTimes []*big.Rat
	// TimeScale is nil for 1.
	TimeScale *big.Rat
	RCond     float64
}

// Answer is a path in machine precision.
type Answer struct {
	// Coef has a row for each time. It need not be finite.
	Coef input.Matrix
	// NonPositive counts the eigenvalues λ ≤ 0 that a route met.
	NonPositive int

	isResult bool
}

const maxTimes = 100_000

// Check says what is wrong with the model's settings.
func (m Model) Check() error {
	switch {
	case m.Rate != nil && !m.Steps:
		return errors.New("a rate belongs to gradient descent; ask for steps too, or leave it out")
	case m.Rate != nil && m.Rate.Sign() <= 0:
		return fmt.Errorf("the rate must be positive, not %g", trajectory.Nearest(m.Rate))
	case !(m.scale() > 0 && machine.IsFinite(m.scale())):
		return fmt.Errorf("the time scale must be positive and finite, not %g", m.scale())
	case m.Times != nil && len(m.Times) == 0 || len(m.Times) > maxTimes:
		return fmt.Errorf("there are %d times; give from 1 to %d", len(m.Times), maxTimes)
	case m.ExactTimes != nil && len(m.ExactTimes) != len(m.Times):
		return fmt.Errorf("there are %d exact times for %d times", len(m.ExactTimes), len(m.Times))
	}
	for k, t := range m.Times {
		if !(t >= 0) {
			return fmt.Errorf("time %d is %v; a time is a number that is not negative, or inf", k+1, t)
		}
		switch exact := m.givenTime(m.Times, k); {
		case exact != nil && (exact.Sign() < 0 || trajectory.Nearest(exact) != t):
			return fmt.Errorf("time %d is %v, which is not the rounding of its exact value", k+1, t)
		case m.Steps && m.TimeScale == nil && exact != nil && !exact.IsInt():
			return fmt.Errorf("%v is not a whole number of steps", t)
		}
	}
	return trajectory.CheckRegularization(m.Ridge, m.RCond)
}

func (m Model) scale() float64 {
	if m.TimeScale == nil {
		return 1
	}
	return trajectory.Nearest(m.TimeScale)
}

// givenTime returns time k, or nil for infinity.
func (m Model) givenTime(times []float64, k int) *big.Rat {
	if m.ExactTimes != nil && m.ExactTimes[k] != nil {
		return m.ExactTimes[k]
	}
	return new(big.Rat).SetFloat64(times[k])
}

// clock returns what the times stand for: each times the scale, and for descent rounded
// to a whole step. Nil is infinity.
func (m Model) clock(times []float64) []*big.Rat {
	clock := make([]*big.Rat, len(times))
	for k := range clock {
		t := m.givenTime(times, k)
		if t != nil && m.TimeScale != nil {
			t = new(big.Rat).Mul(t, m.TimeScale)
		}
		if t != nil && m.Steps && !t.IsInt() {
			t.Add(t, big.NewRat(1, 2))
			t.SetInt(new(big.Int).Quo(t.Num(), t.Denom()))
		}
		clock[k] = t
	}
	return clock
}

// approxClock is clock in float64.
func (m Model) approxClock(times []float64) []float64 {
	var clock []float64
	for _, t := range m.clock(times) {
		if t == nil {
			clock = append(clock, math.Inf(1))
		} else {
			clock = append(clock, trajectory.Nearest(t))
		}
	}
	return clock
}

// width is the length of a row of an answer.
func (m Model) width() int { return m.Train.X.Cols * m.Train.Targets() }

// Accept checks a caller's path. Its times may be nil.
func (m Model) Accept(times []float64, coef input.Matrix) (Answer, error) {
	sameTime := func(s, t float64) bool { return s == t || s == float64(float32(t)) && !math.IsInf(s, 0) }
	switch {
	case coef.Dense == nil:
		return Answer{}, errors.New("the result has no coefficients")
	case m.Times == nil || times != nil && !slices.EqualFunc(times, m.Times, sameTime):
		return Answer{}, errors.New("the result's times are not the times that were asked for; " +
			"leave those out to use the result's")
	case coef.Imag != nil:
		return Answer{}, errors.New("the result is complex, and the problem is real")
	}
	if err := coef.CheckShape(); err != nil {
		return Answer{}, fmt.Errorf("the result: %w", err)
	}
	switch rows, cols := coef.Dims(); {
	case rows == len(m.Times) && cols == m.width():
	case cols == len(m.Times) && rows == m.width(): // as SciPy's solve_ivp gives it
		coef = coef.Transposed()
	case rows == len(m.Times)*m.Train.X.Cols && cols == m.Train.Targets(): // a matrix for each time
		stacked := coef
		coef = input.Assemble(len(m.Times), m.width(), func(k, j int) (*input.Matrix, int, int) {
			return &stacked, k*m.Train.X.Cols + j/cols, j % cols
		})
	default:
		return Answer{}, fmt.Errorf("the result's coefficients are %d×%d; they must be %d×%d, a row for each time",
			rows, cols, len(m.Times), m.width())
	}
	return Answer{Coef: coef, isResult: true}, nil
}

// path is a model with what is worked out from it once.
type path struct {
	Model
	*shared
	// grid has the times, which the first proof picks if the model has none.
	grid *audit.Lazy[[]float64]
}

// shared is what does not depend on the dynamics or the times.
type shared struct {
	system           audit.Lazy[*trajectory.System]
	float64, float32 audit.Lazy[*stored]
}

// Problem returns the checked model as the driver takes it.
func (m Model) Problem() *Problem {
	return (&path{m, &shared{}, &audit.Lazy[[]float64]{}}).problem()
}

func (p *path) problem() *Problem {
	return &Problem{
		Subject: "path", Routes: p.routes(), Prove: p.prove,
		Entries: func(a Answer) [][]float64 { return machine.Rows(a.Coef.Dense) },
	}
}
