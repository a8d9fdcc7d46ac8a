package verify

// Turning a measurement into the findings about a route.

import (
	"context"
	"math"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

func (a *spectralAudit) report(ctx context.Context, m *measurement, steps *stepSpectra, k int) SpectrumRoute {
	r := SpectrumRoute{
		Name: m.name, Algorithm: m.algorithm, Precision: m.precision,
		BackwardError: undefined, Orthogonality: undefined,
	}
	if m.failure != nil {
		r.Error = m.failure.Error()
		return r
	}
	if ctx.Err() != nil {
		return r
	}
	r.TrustedValues, r.TrustedComponents = m.trusted(a.options.TrustDigits)
	for j, value := range m.Values {
		c := a.component(m, j)
		if m.name != resultRoute {
			moved := steps.stepErrors(k, j, m.Decomposition, m.truth.Values[j])
			for step, field := range []*Number{&c.InputError, &c.FormingError, &c.SolverError} {
				*field = numberOf(moved[step].Div(m.truth.Values[j], errorBits).Abs())
			}
		}
		if m.Squares != nil {
			value = m.Squares[j]
		}
		if value < 0 && (m.truth.Values[j].Sign() > 0 || m.truth.Values[j].IsZero() || m.truth.Source.Semidefinite || !a.symmetric) {
			r.SpuriousNegatives++
		}
		r.Values = append(r.Values, c)
	}
	r.BackwardError, r.Orthogonality = m.estimateStability(ctx)
	r.Blame = a.blame(m, r)
	if r.Blame != BlameNone && m.name != resultRoute {
		r.Cause = steps.cause(k, m, r, a.options.TrustDigits)
	}
	if m.name == resultRoute {
		r.NotChecked = a.notChecked(m)
	}
	return r
}

func (a *spectralAudit) component(m *measurement, j int) ComponentError {
	c := ComponentError{
		Value: Number(m.Values[j]), AbsError: numberOf(m.absError(j)),
		RelError: undefined, Digits: undefined, PredictedRelError: undefined,
		LeftSin: undefined, RightSin: undefined, Sin: undefined, ClusterSin: undefined, ScoreError: undefined,
		InputError: undefined, FormingError: undefined, SolverError: undefined,
	}
	value := m.truth.Values[j]
	if value.Sign() != 0 || value.IsZero() {
		c.Digits = digitsOf(m.valueErrors[j], a.options.workingDigits())
	}
	if value.Sign() != 0 {
		c.RelError = numberOf(m.valueErrors[j])
		ratio, epsilon := m.truth.Norm().Div(value, errorBits).Abs().Float64(), m.precision.Epsilon()
		if c.PredictedRelError = Number(epsilon * ratio); m.Squares != nil {
			c.PredictedRelError = Number(min(epsilon*ratio, math.Sqrt(epsilon)) * ratio)
		}
	}
	sineOf := func(x precision.Ball) Number { return min(numberOf(x), 1) }
	for side, angles := range m.angles {
		switch {
		case a.symmetric:
			c.Sin = sineOf(angles.Sines[j])
		case side == truth.Left:
			c.LeftSin = sineOf(angles.Sines[j])
		default:
			c.RightSin = sineOf(angles.Sines[j])
		}
	}
	if len(m.angles) > 0 {
		c.ClusterSin = 0
		for _, angles := range m.angles {
			c.ClusterSin = max(c.ClusterSin, sineOf(angles.ClusterSines[j]))
		}
	}
	if a.scores {
		c.ScoreError = numberOf(m.scoreError(j))
	}
	return c
}

// estimateStability returns the backward error and the loss of orthogonality, in ε.
func (m *measurement) estimateStability(ctx context.Context) (backward, orthogonality Number) {
	inUnits := func(size precision.Bound, orthogonality bool) Number {
		if size.IsZero() {
			return 0
		}
		return Number(size.Div(m.unitOf(orthogonality).MaxAbs()).Float64())
	}
	orthogonality = undefined
	for j := range m.Values {
		backward = max(backward, inUnits(precision.Above(m.absError(j).Mid()), false))
	}
	for _, defect := range m.truth.Defects(m.Values, m.Left, m.Right) {
		size := inUnits(defect.Estimate(ctx), defect.Orthogonality)
		if !defect.Orthogonality {
			backward = max(backward, size)
		} else if !(size < orthogonality) {
			orthogonality = size
		}
	}
	return backward, orthogonality
}

// blame finds the algorithm at fault if it is far from backward stable; or if it
// is not stable, and an error of 10·ε‖A‖ would have spared the first lost component.
func (a *spectralAudit) blame(m *measurement, r SpectrumRoute) Blame {
	t, j := m.truth, r.TrustedComponents
	if j == len(m.Values) {
		return BlameNone
	}
	if a.underflows(m, j) {
		return BlameProblem
	}
	limit := stableLimit(t.Source.Rows, t.Source.Cols)
	if r.BackwardError <= limit && !(r.Orthogonality > limit) {
		return BlameProblem
	}
	if !(r.BackwardError <= 1000*limit) || r.Orthogonality > 1000*limit {
		return BlameAlgorithm
	}
	margin := t.Values[j].MinAbs() // the smaller of the value and its cluster's gap
	if t.Values[j].IsZero() {
		margin = t.Norm().MinAbs()
	}
	for _, c := range m.clusters {
		for _, edge := range []int{c.From, c.To} {
			if c.From <= j && j < c.To && 0 < edge && edge < len(t.Values) && len(m.angles) > 0 {
				margin = margin.Min(t.Values[edge-1].Sub(t.Values[edge], errorBits).MinAbs())
			}
		}
	}
	stableError := m.unitOf(false).MaxAbs().Mul(precision.BoundOf(10))
	if margin.Mul(tenToMinus(a.options.TrustDigits).MaxAbs()).Less(stableError) {
		return BlameProblem
	}
	return BlameAlgorithm
}

// underflows reports whether the route's value j is as near the truth as float64's
// subnormal numbers allow, and still lacks the trusted digits.
func (a *spectralAudit) underflows(m *measurement, j int) bool {
	value := m.truth.Values[j]
	return m.precision == Float64 && value.Sign() != 0 && m.absError(j).MaxAbs().Less(precision.Pow2(-1074)) &&
		tenToMinus(a.options.TrustDigits).MaxAbs().Less(errorOver(value.Float64(), value, value).MinAbs())
}

// cause names the earliest step that by itself moves a value beyond the trusted
// digits, since no later step can mend that; or else the one that moves them most.
// It looks at four values from the first lost one: one can be spared by chance.
func (s *stepSpectra) cause(k int, m *measurement, r SpectrumRoute, digits float64) Cause {
	causes := []Cause{CauseInput, CauseForming, CauseSolver}
	var worst [3]precision.Bound
	for j := r.TrustedComponents; j < min(r.TrustedComponents+4, len(m.Values)); j++ {
		moved := s.stepErrors(k, j, m.Decomposition, m.truth.Values[j])
		if !moved[2].IsFinite() {
			return ""
		}
		scale := m.truth.Values[j].MinAbs()
		if scale.IsZero() {
			scale = m.truth.Norm().MinAbs()
		}
		for step, x := range moved {
			if x.IsFinite() && x.Sign() != 0 {
				worst[step] = worst[step].Max(precision.Above(x.Mid()).Div(scale))
			}
		}
	}
	for step, size := range worst {
		if tenToMinus(digits).MaxAbs().Less(size) {
			return causes[step]
		}
	}
	if step := largestIndex(worst[:]); !worst[step].IsZero() {
		return causes[step]
	}
	return "" // only vectors are wrong
}
