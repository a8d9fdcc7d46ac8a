package verify

import (
	"context"
	"slices"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// maxSlowWork is the largest rows·cols·min(rows, cols) at which a slow route is
// tried unasked.
const maxSlowWork = 3e7

// change is something to do differently.
type change struct {
	advice, flags string
	route         spectralRoute
	// source, if not nil, is the other problem that the change solves.
	source func(context.Context, Data) (linalg.Source, error)
	// precision, if not empty, replaces the routes'.
	precision Precision
}

// tryRemedies measures other ways, if some route lost components.
func (a *spectralAudit) tryRemedies(ctx context.Context) {
	all, indefinite := len(a.truth.Values), a.found.Reference.Definiteness == "indefinite"
	lost := slices.ContainsFunc(a.found.Routes, func(r SpectrumRoute) bool { return r.Error != "" || r.TrustedComponents < len(r.Values) })
	if !lost && !indefinite {
		return
	}
	var changes []change
	if a.changes != nil {
		changes = a.changes(a.found)
	}
	solved := false // by a way that was already tried, so that slow ones are not needed
	for _, c := range a.candidateChanges(changes) {
		if ctx.Err() != nil || solved && (c.route.slow || c.source != nil) && !indefinite {
			continue
		}
		if remedy, ok := a.try(ctx, c); ok && (lost || c.source != nil) {
			a.found.Remedies = append(a.found.Remedies, remedy)
			solved = solved || !remedy.ChangesProblem && remedy.TrustedComponents == all
			a.shiftBlame(c, remedy)
		}
	}
	if !solved && lost && ctx.Err() == nil {
		a.tryReference(ctx)
	}
}

// candidateChanges lists the routes that can be advised, float64, and the problem's own changes.
func (a *spectralAudit) candidateChanges(own []change) (list []change) {
	rows, cols := float64(a.truth.Source.Rows), float64(a.truth.Source.Cols)
	for _, r := range slices.Concat(a.usual, a.optional) {
		if r.advice != "" && (!r.slow || rows*cols*min(rows, cols) <= maxSlowWork || a.reported(r.name) != nil) {
			list = append(list, change{advice: r.advice, flags: "--routes " + r.name, route: r})
		}
		if r.name == a.guide && a.options.Precision == Float32 {
			list = append(list, change{advice: "work in float64", flags: "--precision float64 --routes " + r.name, route: r, precision: Float64})
		}
	}
	return append(list, own...)
}

func (a *spectralAudit) reported(name string) *SpectrumRoute {
	if k := slices.IndexFunc(a.found.Routes, func(r SpectrumRoute) bool { return r.Name == name }); k >= 0 {
		return &a.found.Routes[k]
	}
	return nil
}

// try runs a change, unless it is a route that has run already.
func (a *spectralAudit) try(ctx context.Context, c change) (Remedy, bool) {
	remedy := Remedy{Change: c.advice, Flags: c.flags, Components: len(a.truth.Values), ChangesProblem: c.source != nil}
	if r := a.reported(c.route.name); r != nil && c.source == nil && c.precision == "" {
		remedy.TrustedComponents = r.TrustedComponents
		return remedy, r.Error == ""
	}
	if c.precision == "" {
		c.precision = a.options.Precision
	}
	started, t := c.route.start(ctx, a.data, c.precision), a.truth
	if c.source != nil {
		source, err := c.source(ctx, a.data)
		if err != nil {
			return remedy, false
		}
		// Counting needs few digits, and no values far below the routes' reach.
		o := linalg.Options{Digits: int(a.options.TrustDigits) + 10}
		if o.MaxBits = 100 + 4*o.Digits; a.options.MaxBits > 0 {
			o.MaxBits = min(o.MaxBits, a.options.MaxBits)
		}
		if t, err = truth.Prove(ctx, source, a.symmetric, o); err != nil {
			return remedy, false
		}
	}
	m := a.measure(ctx, started, t)
	_, remedy.TrustedComponents = m.trusted(a.options.TrustDigits)
	return remedy, m.failure == nil && ctx.Err() == nil
}

// shiftBlame blames the algorithm for a loss that another one, in the same
// precision, avoids: then the values were only badly scaled.
func (a *spectralAudit) shiftBlame(c change, remedy Remedy) {
	for k := range a.found.Routes {
		r := &a.found.Routes[k]
		gain := remedy.TrustedComponents - r.TrustedComponents
		samePrecision := c.precision == "" && r.Precision == a.options.Precision
		if r.Blame == BlameProblem && samePrecision && c.source == nil && (gain > 3 || gain > 0 && remedy.TrustedComponents == remedy.Components) {
			r.Blame = BlameAlgorithm
		}
	}
}

// tryReference measures the reference itself, rounded to float64, as a route.
func (a *spectralAudit) tryReference(ctx context.Context) {
	t := a.truth
	count := slices.Index(append(slices.Clone(t.Resolved), false), false)
	if count == 0 {
		return
	}
	d := &machine.Decomposition{}
	for _, v := range t.Values[:count] {
		d.Values = append(d.Values, v.Float64())
	}
	if !machine.AllFinite(d.Values) {
		return
	}
	// Rounding leaves a proved unit vector its digits; a value may leave float64's range.
	m := a.measure(ctx, attempt{precision: Float64, wait: func() (*machine.Decomposition, error) { return d, nil }}, t)
	trusted, _ := m.trusted(a.options.TrustDigits)
	a.found.Remedies = append(a.found.Remedies, Remedy{
		Change: "use the proved reference", Flags: "--save-reference true.npz", UsesReference: true,
		TrustedComponents: trusted, Components: len(t.Values),
	})
}
