package verify

// Measuring a decomposition against the truth. Everything here is an enclosure.

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// measurement holds the forward errors of one attempt.
type measurement struct {
	attempt
	*machine.Decomposition // nil if it failed
	failure                error
	truth                  *truth.Decomposition
	clusters               []linalg.Group
	// valueErrors are relative to the truth, or to the largest value for a true zero.
	valueErrors []precision.Ball
	// angles has an entry for each side with vectors.
	angles map[truth.Side]truth.Angles
}

func (a *spectralAudit) measure(ctx context.Context, attempt attempt, t *truth.Decomposition) *measurement {
	m := &measurement{attempt: attempt, truth: t, angles: map[truth.Side]truth.Angles{}}
	if m.Decomposition, m.failure = attempt.wait(); m.failure != nil {
		m.Decomposition = nil
		return m
	}
	norm := t.Norm()
	for j, v := range m.Values {
		scale := t.Values[j]
		if scale.IsZero() {
			scale = norm
		}
		m.valueErrors = append(m.valueErrors, errorOver(v, t.Values[j], scale))
	}
	m.clusters = t.Clusters(precision.BoundOf(attempt.precision.Epsilon()).Sqrt().Float64())
	for _, side := range t.Sides() {
		if x := m.vectors(side); x != nil && ctx.Err() == nil {
			m.angles[side] = t.Angles(ctx, side, x, len(m.Values), m.clusters)
		}
	}
	return m
}

func (m *measurement) vectors(side truth.Side) *mat.Dense {
	if side == truth.Left {
		return m.Left
	}
	return m.Right
}

// trusted counts the leading values that are proved to have the given digits,
// and how many of those have vectors that are too.
func (m *measurement) trusted(digits float64) (values, components int) {
	limit := tenToMinus(digits).MinAbs()
	for values < len(m.valueErrors) && !limit.Less(m.valueErrors[values].MaxAbs()) {
		values++
	}
	components = values
	for _, angles := range m.angles {
		for j := range components {
			if limit.Less(angles.ClusterSines[j].MaxAbs()) {
				components = j
				break
			}
		}
	}
	return values, components
}

// absError encloses the absolute error of value j.
func (m *measurement) absError(j int) precision.Ball {
	return precision.FromFloat64(m.Values[j]).Sub(m.truth.Values[j], errorBits).Abs()
}

// scoreError encloses the relative error of the projections σⱼuⱼ, or √λⱼvⱼ.
// With ρ the ratio of the lengths, its square is (ρ cos θ − 1)² + (ρ sin θ)².
func (m *measurement) scoreError(j int) precision.Ball {
	const bits = 3 * errorBits
	side, value := truth.Left, precision.FromFloat64(m.Values[j])
	ratio := value.Div(m.truth.Values[j], bits)
	if m.truth.Symmetric {
		side, ratio = truth.Right, precision.FromFloat64(max(m.Values[j], 0)).Div(m.truth.Values[j], bits).Sqrt(bits)
	}
	angles, ok := m.angles[side]
	if !ok || m.truth.Values[j].Sign() <= 0 {
		return value.Widen(precision.Infinite())
	}
	one, sine := precision.FromInt64(1), angles.Sines[j]
	ratio = ratio.Mul(angles.Lengths[j], bits)
	along := ratio.Mul(one.Sub(sine.Square(bits), bits).Sqrt(bits), bits).Sub(one, bits)
	return along.Square(bits).Add(ratio.Mul(sine, bits).Square(bits), bits).Sqrt(errorBits)
}

// unitOf is the size of one ε of a defect: ε‖A‖₂ for a residual, ε for orthogonality.
func (m *measurement) unitOf(orthogonality bool) precision.Ball {
	epsilon := precision.FromFloat64(m.precision.Epsilon())
	if orthogonality {
		return epsilon
	}
	return m.truth.Norm().Mul(epsilon, 2*errorBits)
}
