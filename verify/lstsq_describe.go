package verify

// Writing the findings of LeastSquares.

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/lstsq"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

// fitWriter holds what the routes are explained by.
type fitWriter struct {
	*Fit
	outcome *lstsq.Outcome
	// limit is the error of a coefficient that is just trusted.
	limit audit.Range
	// Whether rounding the input, or the cut-off of the route "svd", alone loses a coefficient.
	inputLoses, cutoffLoses bool
}

func describeFit(ctx context.Context, o *lstsq.Outcome, m lstsq.Model) *Fit {
	w := fitWriter{outcome: o, limit: audit.TenToMinus(o.TrustDigits), Fit: &Fit{
		Intercept: m.Intercept, Poly: m.Poly, Ridge: Number(trajectory.Nearest(m.Ridge)), RCond: Number(m.Cutoff(o.Format)),
		Names: m.AllNames(), Conventions: m.Conventions(), Routes: []FitRoute{},
		Reference: FitReference{Proof: proofOf(o), DesignSpectrum: unprovedSpectrum(), Values: []Enclosure{}},
	}}
	r, proved := o.Reference.(*lstsq.Reference)
	if proved {
		w.describeReference(ctx, r)
	}
	full := proved && r.Modes != nil
	if full && !o.Quick {
		w.describeCutoffs(ctx, r)
	}
	if full && slices.ContainsFunc(o.Attempts, func(a *lstsq.Attempt) bool { return !a.IsResult() }) {
		errors := r.IfStored(ctx, o.Format)
		w.inputLoses = countWithin(w.limit, errors) < len(errors)
		for _, x := range errors {
			w.RoundedDigits = append(w.RoundedDigits, Number(x.Digits(o.Working)))
		}
	}
	for _, a := range o.Attempts {
		if proved || a.IsResult() {
			w.Routes = append(w.Routes, w.route(a))
		}
	}
	w.Remedies = risingRemedies(o, func(a *lstsq.Attempt) (int, int) { return w.trusted(a), len(w.Names) })
	return w.Fit
}

func (w *fitWriter) describeReference(ctx context.Context, r *lstsq.Reference) {
	reference := &w.Reference
	if r.Modes == nil {
		reference.Quick, reference.Digits = true, r.LeastDigits()
	}
	digits := reference.Digits
	reference.Values = enclosuresOf(r.Values(), digits)
	if r.Modes == nil {
		reference.Rank = new(len(r.Names()) - len(r.Omit))
		return
	}
	reference.Bits = r.Modes.Bits
	reference.Unresolved = r.Unresolved(digits)
	reference.TrainError = new(enclosureOf(r.TrainError(digits), digits))
	aboveRounding := r.Modes.Rank()
	if !r.X.UseExact && r.Poly <= 1 {
		aboveRounding = r.AboveRounding(ctx, inputRounding)
	}
	reference.DesignSpectrum = designSpectrum(r.Modes, float64(w.RCond), aboveRounding, digits, &w.Header)
	optional := func(x precision.Ball) *Enclosure {
		if !x.IsFinite() {
			return nil
		}
		return new(enclosureOf(x, digits))
	}
	for t, s := range r.Statistics {
		reference.Statistics = append(reference.Statistics, FitStatistics{
			Target: r.TargetNames()[t], Freedom: s.Freedom, Sigma: optional(s.Sigma), RSquared: optional(s.RSquared),
			StdErr: enclosuresOf(s.StdErr, digits), TValues: enclosuresOf(s.TValues, digits),
		})
	}
}

func (w *fitWriter) describeCutoffs(ctx context.Context, r *lstsq.Reference) {
	cutoffs, ofRoute, err := r.Cutoffs(ctx, w.outcome.Format)
	if err != nil {
		w.Warnings = append(w.Warnings, "What a cut-off drops was not worked out: "+err.Error()+".")
	}
	if ofRoute {
		w.cutoffLoses = countWithin(w.limit, r.Errors(cutoffs[0].Solution)) < len(w.Names)
	}
	for _, c := range cutoffs {
		cutoff := Cutoff{
			Name: c.Name, RCond: Number(c.RCond), Centered: c.Centered, Dropped: c.Dropped,
			Values: enclosuresOf(c.Values(), w.Reference.Digits), RelError: numberOf(c.RelError), Worst: c.Worst,
		}
		for _, d := range c.Directions {
			cutoff.Directions = append(cutoff.Directions, directionOf(d))
		}
		w.Cutoffs = append(w.Cutoffs, cutoff)
	}
}

// directionOf names the largest entries of a unit vector, and turns it so that the first is positive.
func directionOf(v lstsq.Direction) Direction {
	const mostTerms, leastWeight = 3, 0.01
	terms := make([]Term, len(v.Weights))
	for j, weight := range v.Weights {
		terms[j] = Term{v.Names[j], Number(weight)}
	}
	size := func(t Term) float64 { return math.Abs(float64(t.Weight)) }
	slices.SortStableFunc(terms, func(s, t Term) int { return cmp.Compare(size(t), size(s)) })
	sign := Number(math.Copysign(1, float64(terms[0].Weight)))
	d := Direction{Index: v.Index + 1, Log10Ratio: Number(v.Log10Ratio), Coefficient: sign * Number(v.Coefficient)}
	for j, t := range terms[:min(mostTerms, len(terms))] {
		if j == 0 || size(t) >= leastWeight {
			d.Terms = append(d.Terms, Term{t.Name, sign * t.Weight})
		}
	}
	return d
}

// trusted counts the coefficients that have their digits.
func (w *fitWriter) trusted(a *lstsq.Attempt) (count int) {
	if a.Measurement == nil {
		return 0
	}
	for _, v := range a.Measurement.Coef {
		if v.Given && v.Error.AtMost(w.limit) == audit.Yes {
			count++
		}
	}
	return count
}

func (w *fitWriter) route(a *lstsq.Attempt) FitRoute {
	r := FitRoute{
		Name: a.Name, Algorithm: a.Algorithm, Precision: Precision(a.Format), Verdict: judgementOf(a),
		Error: errorText(a.Failure), RelError: undefined, RoundingError: undefined, BackwardError: undefined,
	}
	m := a.Measurement
	if m == nil {
		return r
	}
	r.Values, r.StdErr = w.values(m.Coef), w.values(m.StdErr)
	for name, x := range m.Others {
		if r.Statistics == nil {
			r.Statistics = map[string]Number{}
		}
		r.Statistics[name] = Number(x.Digits(w.outcome.Working))
	}
	r.RelError = numberOf(m.RelError)
	r.RoundingError = numberOf(m.RoundingError)
	r.BackwardError = numberOf(m.Backward)
	r.TrustedValues = w.trusted(a)
	lacks := func(v lstsq.Value) bool { return v.Given && v.Error.AtMost(w.limit) != audit.Yes }
	switch {
	case !slices.ContainsFunc(m.Coef, lacks):
		r.Blame = BlameNone
		return r
	case a.Stable():
		r.Blame = BlameProblem
	case a.Unstable():
		r.Blame = BlameAlgorithm
	}
	switch {
	case a.IsResult():
	case w.inputLoses:
		r.Cause = CauseInput
	case w.cutoffLoses && m.RoundingError.IsFinite():
		r.Cause = CauseCutoff
	case a.Loss.Cause == audit.Gram:
		r.Cause = CauseForming
	default:
		r.Cause = CauseSolver
	}
	return r
}

func (w *fitWriter) values(values []lstsq.Value) (list []CoefficientError) {
	list = slices.Grow(list, len(values))
	for _, v := range values {
		c := CoefficientError{Value: undefined, AbsError: undefined, RelError: undefined, Digits: undefined}
		if v.Given {
			c.Value = numberOf(v.Value)
			c.AbsError = Number(v.Distance.Estimate())
			c.Digits = Number(v.Error.Digits(w.outcome.Working))
		}
		if v.Given && v.Truth.Sign() != 0 {
			c.RelError = Number(v.Error.Estimate())
		}
		list = append(list, c)
	}
	return list
}
