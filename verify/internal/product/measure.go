package product

import (
	"context"
	"fmt"
	"math"

	"github.com/truedigits/truedigits/verify/internal/arrays"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// stableLimit is the error, in ε times the yardstick, that a blocked or pairwise sum
// of n terms stays below. Its errors add up as a random walk does; only a plain loop
// over terms of one sign comes near the worst case of n/2.
func (r *reference) stableLimit(f machine.Format) float64 {
	const fewOperations = 8
	// Rounding two operands and the result costs up to 3/2.
	const storage = 2
	return audit.LimitIn(f, fewOperations+4*math.Sqrt(float64(r.terms)), storage)
}

// Measure gives as the backward error the largest of an entry over its yardstick.
func (r *reference) Measure(ctx context.Context, a arrays.Answer, f machine.Format) (*arrays.Measurement, audit.Evidence) {
	m, e := r.Compare(ctx, a)
	errs, terms := m.Of(Name), r.sound(ctx, f)
	scaled := errs.Against(terms)
	e.SetBackward(scaled.Largest.Over(audit.Exactly(f.Epsilon())))
	e.StableLimit = r.stableLimit(f)
	e.Flaw = fmt.Sprintf("%s is off by %.2g of the size of its terms, which rounding does not explain",
		r.truth.EntryName(scaled.Row, scaled.Col), scaled.Largest.Low.Float64())

	size := r.size(errs.WorstRow, errs.WorstCol)
	cancellation := terms(errs.WorstRow, errs.WorstCol) / size
	switch {
	case size < f.Smallest()/f.Epsilon():
		e.Sensitivity = fmt.Sprintf("it is too small for %s", f)
	case cancellation > 10 && e.Stable():
		e.Sensitivity = "its terms are " + audit.Roughly(cancellation) + " times as large as it is, so rounding them leaves no more"
		m.Facts = append(m.Facts, arrays.Fact{
			Name: "cancellation", Value: cancellation,
			Text: "The terms of its worst entry are " + audit.Roughly(cancellation) + " times as large as the entry.",
		})
	default:
		e.Sensitivity = fmt.Sprintf("%s holds no more", f)
	}
	if r.semidefinite() {
		if fact, found := arrays.NotSemidefinite(ctx, a[Name], f); found {
			m.Facts = append(m.Facts, fact)
			e.Notes = append(e.Notes, fact.Text)
		}
	}
	return m, e
}

// semidefinite reports whether theory says so of the true matrix.
func (p *Product) semidefinite() bool {
	switch {
	case !p.single() || p.Form == Distances:
		return false
	case p.Form == Kernel:
		return p.Kernel.Semidefinite()
	}
	return !p.complex() || !p.NoConjugate
}
