package lstsq

// Whether an answer is one that a sound algorithm could have given.

import (
	"context"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

// cheapStability is the most coefficients at which a backward error that takes a second
// decomposition is measured with no gate asking for it.
const cheapStability = 100

// spared counts the leading columns of A that the ridge leaves out.
func (d *design) spared() int { return len(d.active) - d.unknowns() }

// plainSystem returns the system of A itself, with no centring.
func (r *Reference) plainSystem(ctx context.Context) (*trajectory.System, error) {
	if !r.IsCentered() {
		return r.Modes.System, nil
	}
	return r.asides.plain.Get(ctx, func() (*trajectory.System, error) { return r.design.plain().system(ctx, silent) })
}

// augmentedSystem returns the plain problem that has the ridge in its rows.
func (r *Reference) augmentedSystem(ctx context.Context) (*trajectory.System, error) {
	if !r.HasRidge() {
		return r.plainSystem(ctx)
	}
	sums, err := r.exactSums(ctx, silent)
	if err != nil {
		return nil, err
	}
	if r.Intercept {
		sums = sums.WithConstant()
	}
	return sums.Penalized(ctx, r.Ridge, r.spared()), nil
}

// stabilityModes returns those of the augmented system. They are nil if they would cost
// more than they are worth.
func (r *Reference) stabilityModes(ctx context.Context) (*trajectory.Modes, error) {
	if !r.HasRidge() && !r.IsCentered() {
		return r.Modes, nil
	}
	if len(r.active) > cheapStability && r.settings.MaxBackwardError == 0 || len(r.active) > trajectory.MaxSide {
		return nil, nil
	}
	return r.stability.Get(ctx, func() (*trajectory.Modes, error) {
		system, err := r.augmentedSystem(ctx)
		if err != nil {
			return nil, err
		}
		// The gradient's small components must stand out from the error of its large ones.
		digits := r.settings.Working + int(r.Modes.Log10Condition())
		return system.Decompose(ctx, linalg.Options{Digits: digits, MaxBits: r.settings.MaxBits})
	})
}

// exactCoef returns the finite coefficients of target t, for the columns of A. A missing
// intercept is the best one for the others, to the reference's precision.
func (r *Reference) exactCoef(m *Measurement, t int) (exact.Matrix, error) {
	values := m.Coef[t*len(r.names):]
	column := input.Assemble(len(r.active), 1, func(i, _ int) (*input.Matrix, int, int) {
		return &m.coef.Matrix, r.active[i] + 1 - r.first(), t
	})
	if values[0].Given {
		return column.Problem()
	}
	prec := r.prec()
	means, _ := r.totals.Means(prec)
	intercept := values[0].Truth
	for i, j := range r.active[1:] {
		intercept = intercept.Add(values[j].Truth.Sub(values[j].Value, prec).Mul(means.At(0, i), prec), prec)
	}
	column.Set(0, 0, 0)
	a, err := column.Problem()
	if err == nil {
		first := intercept.Mul(precision.FromInt(a.Denominator, 0), prec)
		a.Numerators = linalg.Stack(linalg.Column([]precision.Ball{first}, int(prec)).Mid(), a.Numerators.Rows(1, len(r.active)))
	}
	return a, err
}

// judgeStability gives the evidence its backward errors.
func (r *Reference) judgeStability(ctx context.Context, a Answer, f machine.Format, m *Measurement, e *audit.Evidence) {
	e.StableLimit = audit.StableLimit(r.rows(), len(r.active), f)
	if e.Flaw != "" {
		e.SetBackward(audit.Unbounded())
		return
	}
	modes, err := r.stabilityModes(ctx)
	if err != nil || modes == nil {
		return
	}
	var worst precision.Ball
	for t := range r.Coef {
		coef, err := r.exactCoef(m, t)
		if err != nil {
			return
		}
		backward := modes.BackwardError(ctx, t, coef).Div(precision.FromFloat64(f.Epsilon()), audit.ErrorBits)
		if !backward.IsFinite() {
			return
		}
		worst = precision.Interval(worst.MinAbs().Max(backward.MinAbs()).Big(), worst.MaxAbs().Max(backward.MaxAbs()).Big(), audit.ErrorBits)
	}
	m.Backward = worst
	e.SetBackward(audit.RangeOf(worst))
}

type fit struct{}
