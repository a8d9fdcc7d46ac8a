package spectral

// The forward errors of an answer. Everything here is proved.

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// Measurement is how an answer compares with the truth.
type Measurement struct {
	Components []Component
	// Unit is what the values were given as.
	Unit Unit
	// Backward and Orthogonality are estimates, in ε‖A‖ and in ε. The latter is NaN
	// if there are no vectors.
	Backward, Orthogonality float64

	answer   *Answer
	format   machine.Format
	clusters clustering
	// judged lists the components that the gates and the verdict look at.
	judged []int
	// flaws are the backward errors of those.
	flaws []flaw
}

// Component is one value of an answer, with its vectors.
type Component struct {
	// Place is that of its true value, from 0.
	Place int
	// Value is the singular value or eigenvalue that the given number stands for.
	Value precision.Ball
	// Distance is its absolute error and Error its relative one. GivenError is that of
	// the given number. A true zero is judged against the largest value.
	Distance, Error, GivenError audit.Range
	// Angles is nil for a side without vectors.
	Angles [2]*Angle
	// ScoreError is the relative error of the samples' projections on the component.
	ScoreError audit.Range
}

// Angle is how far a vector is from where it should be.
type Angle struct {
	// Sine is to the true vector, or to the subspace of values that agree to all the
	// digits of the reference. ClusterSine is to the subspace of the value's cluster.
	Sine, ClusterSine audit.Range
	Length            precision.Ball
	// Overlap is at most the cosine of its angle with vector Partner, an earlier one of
	// its cluster. Each may lie in the right subspace, and the two still not span it.
	Overlap float64
	Partner int
}

// Measure compares an answer with the truth.
func (r *Reference) Measure(ctx context.Context, a *Answer, f machine.Format) (*Measurement, audit.Evidence) {
	given := a
	a = r.inOrdinaryForm(ctx, a)
	m := r.measureValues(ctx, a, f)
	m.clusters = clustersOf(r.Spectrum, f.Epsilon())
	for _, side := range r.Sides() {
		if x := a.Vectors[side]; x.Dense != nil && ctx.Err() == nil {
			for j, angle := range r.angles(ctx, m, side, x) {
				m.Components[j].Angles[side] = &angle
			}
		}
	}
	if ctx.Err() != nil {
		return m, audit.Evidence{Backward: math.NaN()}
	}
	r.measureScores(ctx, m)
	r.measureStability(ctx, m)
	e := r.evidence(ctx, m)
	if r.General() && a.route == nil {
		r.explainGeneral(ctx, given, m, &e)
	}
	return m, e
}

func (r *Reference) measureValues(ctx context.Context, a *Answer, f machine.Format) *Measurement {
	m := &Measurement{answer: a, format: f, Unit: r.unitOf(a)}
	unit := r.conversion(ctx, m.Unit)
	given := a.Values[0].balls(r.bits())
	values := make([]precision.Ball, len(given))
	for j, x := range given {
		values[j] = unit.value(x)
	}
	places := upTo(len(values))
	if a.route == nil {
		places = r.Which.places(r.Values, values, f.Epsilon())
	}
	norm := r.Truth.Norm()
	for j, place := range places {
		want := r.Values[place]
		c := Component{Place: place, Value: values[j], ScoreError: audit.Anything()}
		c.Distance = audit.RangeOf(c.Value.Sub(want, audit.ErrorBits))
		c.Error = audit.RelativeError(c.Value, want, audit.RangeOf(norm))
		c.GivenError = c.Error
		if unit.name != Plain {
			c.GivenError = audit.RelativeError(given[j], unit.of(want), audit.RangeOf(unit.of(norm)))
		}
		m.Components = append(m.Components, c)
	}
	m.judged = upTo(len(values))
	if r.Top > 0 && r.Top < len(values) {
		m.judged = r.Which.first(values, r.Top)
	}
	return m
}

// unitOf is what the values of an answer are taken for. The question has the last word
// on a result's, so that a flag can mend a misleading name.
func (q Question) unitOf(a *Answer) Unit {
	if a.route != nil {
		return Plain
	}
	return cmp.Or(q.Unit, a.Values[0].Unit, Plain)
}

func (m *Measurement) places() []int {
	places := make([]int, len(m.Components))
	for j, c := range m.Components {
		places[j] = c.Place
	}
	return places
}

// angleDigits is how small a sine must be measured for an answer in a format.
func (r *Reference) angleDigits(f machine.Format) int {
	const guardDigits = 8
	most := max(f.Digits(), r.settings.MinDigits, r.settings.TrustDigits)
	return int(min(most, float64(r.settings.Working))) + guardDigits
}

// angles measures the vectors that have a value.
func (r *Reference) angles(ctx context.Context, m *Measurement, side truth.Side, x truth.Vectors) []Angle {
	places, clusters := m.places(), m.clusters
	x = x.Pick(upTo(len(places)))
	measured := r.Truth.Angles(ctx, side, x, r.angleDigits(m.format),
		at(clusters.group, places), at(clusters.sure, places), at(clusters.possible, places))
	toGroup, toSure, toPossible := measured.Sines[0], measured.Sines[1], measured.Sines[2]
	angles := make([]Angle, len(places))
	for j, place := range places {
		// A larger subspace is nearer, so the true cluster's sine lies between the two.
		angle := Angle{Sine: toGroup[j], Length: measured.Lengths[j]}
		angle.ClusterSine = audit.Range{Low: toPossible[j].Low, High: toSure[j].High}
		if !clusters.whole[place] {
			angle.ClusterSine.High = truth.AnySine().High
		}
		if !r.Equal[place] && !r.Resolved[place] {
			angle.Sine.High = truth.AnySine().High
		}
		angles[j] = angle
	}
	r.findOverlaps(angles, x, at(clusters.possible, places))
	return angles
}

// Trusted counts the leading values that are proved to have the given digits, and how
// many of those have vectors that are too.
func (m *Measurement) Trusted(digits float64) (values, components int) {
	limit := audit.TenToMinus(digits)
	leading := func(lacks func(Component) bool) int {
		if j := slices.IndexFunc(m.Components, lacks); j >= 0 {
			return j
		}
		return len(m.Components)
	}
	values = leading(func(c Component) bool { return c.GivenError.AtMost(limit) != audit.Yes })
	return values, leading(func(c Component) bool { return c.has(limit) != audit.Yes })
}

// has decides whether the value and the vectors have errors within a limit.
func (c Component) has(limit audit.Range) audit.Decision {
	return c.GivenError.AtMost(limit).And(c.vectorsHave(limit))
}

func (c Component) vectorsHave(limit audit.Range) audit.Decision {
	all := audit.Yes
	for _, angle := range c.Angles {
		if angle != nil {
			all = all.And(angle.ClusterSine.AtMost(limit)).And(audit.Exactly(angle.Overlap).AtMost(limit))
		}
	}
	return all
}
