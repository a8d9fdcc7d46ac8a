package spectral

// What the driver is told of a measurement.

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

func (r *Reference) evidence(ctx context.Context, m *Measurement) audit.Evidence {
	e := audit.Evidence{
		Errors: r.errorsOf(m), StableLimit: r.stableLimit(m.format), Parts: len(m.judged), Part: "component",
		Defects: func(ctx context.Context, limit float64) iter.Seq[audit.Defect] { return r.provedDefects(ctx, m, limit) },
	}
	switch {
	case m.answer.Vectors[truth.Left].Dense == nil && m.answer.Vectors[truth.Right].Dense == nil:
		e.Part = "value"
	case r.Audit == Eig:
		e.Part = "eigenpair"
	}
	if m.answer.route == nil {
		r.checkExtras(ctx, m, &e)
	}
	_, e.Backward = r.worstFlaw(m.flaws, m.format)
	if m.answer.route == nil {
		e.Missing = r.missing(m)
		r.explain(ctx, m, &e)
		r.reviewQuick(m, &e)
	}
	return e
}

func (q Question) vectorName(side truth.Side) string {
	switch {
	case q.Symmetric():
		return "eigenvector"
	case side == truth.Left:
		return "left vector"
	}
	return "right vector"
}

func (r *Reference) errorsOf(m *Measurement) []audit.Error {
	var errs []audit.Error
	noun := r.rule(m.Unit).noun
	for _, c := range at(m.Components, m.judged) {
		number := c.Place + 1
		errs = append(errs, audit.Error{
			Name: fmt.Sprint("value ", number), Entry: fmt.Sprint(noun, " ", number), Size: c.GivenError,
		})
		for _, side := range r.Sides() {
			angle := c.Angles[side]
			if angle == nil {
				continue
			}
			name := fmt.Sprint(r.vectorName(side), " ", number)
			errs = append(errs, audit.Error{Name: name, Size: angle.ClusterSine})
			if angle.Overlap > 0 {
				errs = append(errs, audit.Error{Name: name, Size: audit.Exactly(angle.Overlap), Use: audit.VerdictOnly})
			}
		}
		if m.answer.Scores.Dense != nil {
			errs = append(errs, audit.Error{Name: fmt.Sprint("column ", number, " of the scores"), Size: c.ScoreError})
		}
	}
	return errs
}

// absent lists the places that an answer has no value for.
func (r *Reference) absent(m *Measurement) []int {
	places := m.places()
	return slices.DeleteFunc(upTo(len(r.Values)), func(place int) bool {
		_, found := slices.BinarySearch(places, place)
		return found
	})
}

// NotChecked lists all that an answer leaves out.
func (r *Reference) NotChecked(m *Measurement) []string {
	var list []string
	for _, side := range r.Sides() {
		if m.answer.Vectors[side].Dense == nil {
			list = append(list, r.vectorName(side)+"s")
		}
	}
	if absent := r.absent(m); len(absent) > 0 {
		list = append(list, named("component", absent))
	}
	return list
}

// missing lists what makes a result partial. A PCA is whole without left vectors, and
// without the components that have no variance; and so is a result that has all that
// the question names.
func (r *Reference) missing(m *Measurement) []string {
	var list []string
	for _, side := range r.Sides() {
		standsIn := side == r.scoreSide() && (r.Audit == PCA || m.answer.Scores.Dense != nil)
		if m.answer.Vectors[side].Dense == nil && !standsIn {
			list = append(list, r.vectorName(side)+"s")
		}
	}
	if m.answer.missing != nil && r.Top == 0 {
		return append(list, m.answer.missing...)
	}
	absent := r.absent(m)
	matters := func(place int) bool { return !r.HasScores() || !r.Values[place].IsZero() }
	if r.Top == 0 && r.Which.isRule() && slices.ContainsFunc(absent, matters) {
		list = append(list, named("component", absent))
	}
	return list
}
