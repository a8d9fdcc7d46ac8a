package spectral

// The backward error of an answer: estimated for the verdict, and proved for the gate.

import (
	"context"
	"fmt"
	"iter"
	"math"

	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// flaw estimates one way in which an answer is not exact, relative to ‖A‖ unless it has no scale.
type flaw struct {
	// defect is nil for an error of the values, or of another list of numbers.
	defect *truth.Defect
	size   float64
	// excused is as much of it as forming the matrix can cause, however soundly that is done.
	excused float64
	// says, if not "", is the clause for a verdict that rests on it.
	says string
}

// inEpsilons is the size in ε, scaled so that the limit stands for itself and all that is excused.
func (f flaw) inEpsilons(limit, epsilon float64) float64 {
	if math.IsInf(f.size, 0) {
		return f.size
	}
	return f.size / (epsilon + f.excused/limit)
}

func (r *Reference) stableLimit(f machine.Format) float64 {
	rows, cols := r.Dims()
	return audit.StableLimit(rows, cols, f)
}

// scale is ‖A‖, unless centring has left next to nothing: sizes over that would overflow.
func (r *Reference) scale() precision.Bound {
	const vanishingBits = 200
	norm := r.Truth.Norm().MaxAbs()
	if r.Center && machine.IsFinite(r.formed().uncentered) {
		return norm.Max(precision.BoundOf(r.formed().uncentered).Scale(-vanishingBits))
	}
	return norm
}

func (r *Reference) vanishes() bool { return r.Truth.Norm().MaxAbs().Less(r.scale()) }

// relative returns a size over ‖A‖.
func (r *Reference) relative(size precision.Bound) float64 {
	if size.IsZero() {
		return 0
	}
	return size.Div(r.scale()).Float64()
}

// candidate returns some of the components of an answer.
func (m *Measurement) candidate(components []int) truth.Candidate {
	c := truth.Candidate{Vectors: m.answer.Vectors, Epsilon: m.format.Epsilon()}
	for _, j := range components {
		c.Values = append(c.Values, m.Components[j].Value)
	}
	if len(components) < len(m.Components) {
		c.Vectors = [2]truth.Vectors{c.Vectors[0].Pick(components), c.Vectors[1].Pick(components)}
	}
	return c
}

// valueError is as much of a value's error, over ‖A‖, as is sure to be there.
func (r *Reference) valueError(c Component) float64 { return r.relative(r.backwardDistance(c).Low) }

// estimate returns the size of a defect, over ‖A‖ if it has a scale.
func (r *Reference) estimate(ctx context.Context, d truth.Defect) float64 {
	switch {
	case d.Kind == truth.Orthogonality:
		return d.Estimate(ctx).Float64()
	case d.Kind == truth.GramResidual && r.vanishes(): // it is itself over ‖A‖, and says nothing
		return 0
	}
	return r.relative(d.Estimate(ctx))
}

func (r *Reference) flawsOf(ctx context.Context, m *Measurement, components []int) []flaw {
	excuse := r.excuses(m.format)
	var flaws []flaw
	for _, j := range components {
		c := m.Components[j]
		flaws = append(flaws, flaw{size: r.valueError(c), excused: excuse.value(r.relative(r.Values[c.Place].MinAbs()))})
	}
	defects := r.Truth.Defects(m.candidate(components))
	estimates := make([]flaw, len(defects))
	rows, cols := r.Dims()
	parallel.Each(len(defects), rows*cols, func(k int) {
		estimates[k] = flaw{defect: &defects[k], size: r.estimate(ctx, defects[k]), excused: excuse.defect(defects[k])}
	})
	return append(flaws, estimates...)
}

func (r *Reference) measureStability(ctx context.Context, m *Measurement) {
	m.flaws = r.flawsOf(ctx, m, upTo(len(m.Components)))
	m.Orthogonality = math.NaN()
	for _, f := range m.flaws {
		size := f.size / m.format.Epsilon()
		if f.defect == nil || f.defect.Kind != truth.Orthogonality {
			m.Backward = max(m.Backward, size)
		} else if !(size < m.Orthogonality) {
			m.Orthogonality = size
		}
	}
	if r.vanishes() && m.Backward > 0 {
		m.Backward = math.Inf(1)
	}
	if len(m.judged) < len(m.Components) {
		m.flaws = r.flawsOf(ctx, m, m.judged)
	}
}

// worstFlaw returns the flaw that is largest in ε, and that size.
func (r *Reference) worstFlaw(flaws []flaw, f machine.Format) (worst flaw, size float64) {
	limit := r.stableLimit(f)
	for _, each := range flaws {
		if s := each.inEpsilons(limit, f.Epsilon()); !(s <= size) {
			worst, size = each, s
		}
	}
	return worst, size
}

// provedDefects lists the backward errors for the gate, which excuses nothing.
func (r *Reference) provedDefects(ctx context.Context, m *Measurement, limit float64) iter.Seq[audit.Defect] {
	epsilon := precision.FromFloat64(m.format.Epsilon())
	epsilonNorm := audit.RangeOf(r.Truth.Norm().Mul(epsilon, 2*audit.ErrorBits))
	defect := func(size audit.Range, estimate float64, format string, args ...any) audit.Defect {
		estimate = min(max(estimate, size.Low.Float64()), size.High.Float64())
		describe := func() string { return fmt.Sprintf(format, append([]any{estimate}, args...)...) }
		return audit.Defect{Size: size, Estimate: estimate, Describe: describe}
	}
	return func(yield func(audit.Defect) bool) {
		for _, c := range at(m.Components, m.judged) {
			size := r.backwardDistance(c).Over(epsilonNorm)
			if !yield(defect(size, size.Estimate(), "the error of value %[2]d is about %.3[1]g ε‖A‖", c.Place+1)) {
				return
			}
		}
		for _, f := range m.flaws {
			if f.defect == nil || ctx.Err() != nil {
				continue
			}
			unit, unitName := epsilonNorm, "ε‖A‖"
			if f.defect.Kind == truth.Orthogonality {
				unit, unitName = audit.RangeOf(epsilon), "ε"
			}
			norm, vector := f.defect.Enclose(ctx, func(norm audit.Range) bool {
				return norm.Over(unit).AtMost(audit.Exactly(limit)) != audit.Unknown
			})
			if vector < len(m.judged) {
				vector = m.Components[m.judged[vector]].Place
			}
			const says = "%[2]s is about %.3[1]g %[3]s, most of all in vector %[4]d"
			name := f.defect.Name(r.Symmetric())
			if !yield(defect(norm.Over(unit), f.size/m.format.Epsilon(), says, name, unitName, vector+1)) {
				return
			}
		}
	}
}
