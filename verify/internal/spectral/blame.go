package spectral

import (
	"math"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// AtFault reports whether a route that lost components could have kept them. It could
// if it is far from stable; if it is not stable, and an error of 10·ε‖A‖ would have
// spared the first lost component; or if another algorithm in its precision does better.
func (r *Reference) AtFault(route *Attempt, trials []audit.Trial[*Answer, *Measurement]) bool {
	const farFromStable, stableError = 1000, 10
	m := route.Measurement
	_, lost := m.Trusted(r.settings.TrustDigits)
	switch {
	case r.outdone(route, lost, trials):
		return true
	case route.Stable() || r.underflows(m, lost):
		return false
	case !(route.Backward <= farFromStable*route.StableLimit):
		return true
	}
	spared := r.margin(m, lost).Mul(audit.TenToMinus(r.settings.TrustDigits).High)
	return r.relative(spared) >= stableError*m.format.Epsilon()
}

// outdone reports whether a trial in the same precision keeps all, or more than luck gives.
// The values were then only badly scaled.
func (r *Reference) outdone(route *Attempt, kept int, trials []audit.Trial[*Answer, *Measurement]) bool {
	const luckyComponents = 3
	for _, t := range trials {
		_, trusted := t.Attempt.Measurement.Trusted(r.settings.TrustDigits)
		better := trusted > kept+luckyComponents || trusted > kept && trusted == len(r.Values)
		if better && t.Problem == nil && t.Attempt.Format == route.Format {
			return true
		}
	}
	return false
}

// margin is how far the matrix may move before component j is lost: the smaller of its
// value and of its cluster's gap.
func (r *Reference) margin(m *Measurement, j int) precision.Bound {
	c := m.Components[j]
	margin := r.Values[c.Place].MinAbs()
	if r.Values[c.Place].IsZero() {
		margin = r.Truth.Norm().MinAbs()
	}
	if math.IsNaN(m.Orthogonality) { // there are no vectors
		return margin
	}
	cluster := m.clusters.possible[c.Place]
	for _, edge := range []int{cluster.From, cluster.To} {
		if 0 < edge && edge < len(r.Values) {
			margin = margin.Min(r.Values[edge-1].Sub(r.Values[edge], audit.ErrorBits).MinAbs())
		}
	}
	return margin
}

// underflows reports whether value j is as near the truth as float64's subnormal numbers
// allow, and still lacks the trusted digits.
func (r *Reference) underflows(m *Measurement, j int) bool {
	c := m.Components[j]
	want := r.Values[c.Place]
	if m.format != machine.Float64 || want.Sign() == 0 || !c.Distance.High.Less(precision.BoundOf(m.format.Smallest())) {
		return false
	}
	best := audit.RelativeError(precision.FromFloat64(want.Float64()), want, audit.Range{})
	return best.AtMost(audit.TenToMinus(r.settings.TrustDigits)) == audit.No
}

// Predicted is Martin's estimate of the relative error of component j, or NaN.
func (r *Reference) Predicted(m *Measurement, j int) float64 {
	want := r.Values[m.Components[j].Place]
	if want.Sign() == 0 || r.HasMass() {
		return math.NaN()
	}
	ratio, epsilon := r.Truth.Norm().Div(want, audit.ErrorBits).Abs().Float64(), m.format.Epsilon()
	if d := m.answer.route; d != nil && d.Squares != nil {
		return min(epsilon*ratio, math.Sqrt(epsilon)) * ratio
	}
	return epsilon * ratio
}

// SpuriousNegatives counts the eigenvalues that an answer has as negative though the true
// ones are not; for a route through a Gram matrix, those of that matrix.
func (r *Reference) SpuriousNegatives(m *Measurement) (count int) {
	found := m.answer.Values[0].floats()
	if d := m.answer.route; d != nil && d.Squares != nil {
		found = d.Squares
	}
	for j, c := range m.Components {
		want := r.Values[c.Place]
		if found[j] < 0 && (want.Sign() > 0 || want.IsZero() || r.semidefinite()) {
			count++
		}
	}
	return count
}
