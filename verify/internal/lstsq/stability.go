package lstsq

// Whether an answer is one that a sound algorithm could have given.

import (
	"context"
	"fmt"
	"math"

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
	means, _ := r.means()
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

// judgeStability gives the evidence its proved backward error, and then the estimate that
// the verdict goes by. That also looks at badly scaled columns and at the statistics.
func (r *Reference) judgeStability(ctx context.Context, a Answer, f machine.Format, m *Measurement, e *audit.Evidence) {
	e.StableLimit = audit.StableLimit(r.rows(), len(r.active), f)
	if e.Flaw != "" {
		e.SetBackward(audit.Unbounded())
		e.Doubtful = r.Modes == nil
		return
	}
	if r.Modes == nil {
		r.judgeQuickly(f, m, e)
		return
	}
	if modes, err := r.stabilityModes(ctx); err == nil && modes != nil {
		m.Backward = r.backwardError(ctx, modes, nil, m, f)
	}
	if m.Backward.IsFinite() {
		e.SetBackward(audit.RangeOf(m.Backward))
	}
	if !a.isResult {
		return
	}
	if m.fits = r.newFits(ctx, m, f.Epsilon()); m.fits == nil {
		return
	}
	if !m.Backward.IsFinite() {
		e.Backward = r.roughBackward(m.fits, f, e.StableLimit)
	}
	if e.Stable() {
		e.Backward = max(e.Backward, r.columnwiseBackward(ctx, m, f, e.StableLimit))
	}
	m.coefStable = e.Stable()
	if worst, excess := r.worstStatistic(m, f, (*fit).soundStatistics); excess > e.StableLimit && m.coefStable {
		e.Backward = excess
		e.Flaw = fmt.Sprintf("rounding cannot explain the error in %s, though the coefficients are sound", worst)
	}
	e.Sensitivity, e.Untold = r.sensitivity(m), r.untold(m, e)
}

// backwardError encloses the largest over the targets, in ε. The modes are those of the
// augmented system with column j times 2^exps[j], unless exps is nil.
func (r *Reference) backwardError(ctx context.Context, modes *trajectory.Modes, exps []int, m *Measurement,
	f machine.Format) precision.Ball {
	var worst audit.Range
	for t := range r.Coef {
		coef, err := r.exactCoef(m, t)
		if err != nil {
			return trajectory.Undefined
		}
		if exps != nil {
			factors := make([]precision.Ball, len(exps))
			for i, exp := range exps {
				factors[i] = precision.FromInt64(1).Scale(-exp)
			}
			coef.Numerators = coef.Numerators.ScaleRows(factors, linalg.Exact)
		}
		backward := modes.BackwardError(ctx, t, coef)
		if !backward.IsFinite() {
			return backward
		}
		worst = worst.Max(audit.RangeOf(backward))
	}
	worst = worst.Over(audit.Exactly(f.Epsilon()))
	return precision.Interval(worst.Low.Big(), worst.High.Big(), audit.ErrorBits)
}

// roughBackward estimates the backward error where there are no modes to prove it. The
// least of three simple bounds overstates it by up to the root of the condition number,
// and a result gets the benefit of that doubt.
func (r *Reference) roughBackward(fits []*fit, f machine.Format, limit float64) (worst float64) {
	for _, fit := range fits {
		worst = max(worst, fit.backwardBound()/f.Epsilon())
	}
	if worst <= limit {
		return worst
	}
	return worst / math.Sqrt(r.condition())
}

// condition estimates that of the system with its ridge, over the nonzero singular values.
func (r *Reference) condition() float64 {
	m, ridge := r.Modes, precision.BoundOf(trajectory.Nearest(r.Ridge))
	if m.Rank() == 0 {
		return 1
	}
	return m.Lambdas[0].MaxAbs().Add(ridge).Div(m.Lambdas[m.Rank()-1].MinAbs().Add(ridge)).Sqrt().Float64()
}

const (
	// badScaling is the ratio of two columns' norms from which it matters.
	badScaling = 100
	// mostColumnwise is the size up to which LAPACK's SVDs use QR iteration. Above it they
	// divide and conquer, which is only stable in the norm.
	mostColumnwise = 25
	// luckOfSVD is how much worse than ours another SVD may do on badly scaled columns,
	// if its errors have the shape of rounding.
	luckOfSVD = 1000.0
)

// columnwiseBackward returns the backward error with the columns scaled alike, if that
// is too large both for a stable algorithm and for the SVD. Otherwise it is 0. In the
// norm, the coefficients of large columns can hide behind those of small ones.
func (r *Reference) columnwiseBackward(ctx context.Context, m *Measurement, f machine.Format, limit float64) float64 {
	if _, ratio := m.fits[0].longest(); ratio < badScaling || len(r.active) > mostColumnwise || r.rank() < len(r.active) {
		return 0
	}
	exps := make([]int, len(r.active))
	for i, norm := range m.fits[0].norms {
		exps[i] = -norm.Exp()
	}
	modes, err := r.scaled.Get(ctx, func() (*trajectory.Modes, error) {
		system, err := r.augmentedSystem(ctx)
		if err != nil || system.Wide() {
			return nil, err
		}
		return system.Scaled(exps).Decompose(ctx, linalg.Options{Digits: 2 * r.settings.Working, MaxBits: r.settings.MaxBits})
	})
	if err != nil || modes == nil {
		return 0
	}
	own := r.backwardError(ctx, modes, exps, m, f).Float64()
	if !(own > limit) {
		return 0
	}
	luck := luckOfSVD
	if !m.all((*fit).isScattered) {
		luck = 1
	}
	for _, d := range []*design{r.design, r.with(func(m *Model) { m.InterceptNorm = Outside })} {
		for _, solve := range []solver{solveBySVD, solveByPseudoInverse} {
			a, err := d.run(solve, noCutoff)(ctx, f.Working())
			if err != nil {
				return 0
			}
			route := r.measureCoef(a)
			if !machine.Finite(a.Arrays[ArrayCoef].Dense) || own <= luck*r.backwardError(ctx, modes, exps, route, f).Float64() {
				return 0
			}
		}
	}
	return own
}

// sensitivity says why a stable result may lack digits.
func (r *Reference) sensitivity(m *Measurement) string {
	const sensitive = 100
	fit := m.fits[0]
	switch {
	case r.rank() < len(r.active) && !r.HasRidge():
		return fmt.Sprintf("the rank is %d for %d coefficients, so many solutions fit equally well, "+
			"and a change at rounding level picks another than the shortest", r.rank(), len(r.active))
	case fit.condition > sensitive*float64(len(r.active)):
		return "the columns are nearly dependent: scaled alike, they have a condition number of about " +
			audit.Roughly(fit.condition)
	case r.condition() > sensitive:
		return "the matrix has the condition number " + audit.Roughly(r.condition())
	}
	return "what lacks digits is so near zero that rounding the data changes it that much"
}
