package verify

// Writing the findings of svd, eig, pca and kpca.

import (
	"context"
	"fmt"
	"slices"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/spectral"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// spectrumWriter describes an outcome that has its reference.
type spectrumWriter struct {
	outcome *spectral.Outcome
	*spectral.Reference
}

func describeSpectrum(ctx context.Context, q spectral.Question, o *spectral.Outcome) *Spectrum {
	found := &Spectrum{Pencil: q.HasMass(), Centered: q.Center, Standardized: q.Standardize, Routes: []SpectrumRoute{}}
	if q.Standardize {
		found.Ddof = q.Ddof
		for _, j := range q.Unscaled {
			found.Unscaled = append(found.Unscaled, j+1)
		}
	}
	found.Gates = topGates(q.Top, o)
	if o.Reference == nil {
		found.Reference = SpectrumReference{
			Proof: proofOf(o), Values: []Enclosure{}, MaxSin: undefined, Log10Condition: undefined,
		}
		for _, a := range o.Attempts {
			if a.IsResult() {
				found.Routes = append(found.Routes, spectrumRouteOf(a))
			}
		}
		return found
	}
	w := spectrumWriter{o, o.Reference.(*spectral.Reference)}
	found.Reference = w.reference(ctx)
	found.Rounding = w.rounding()
	for _, a := range o.Attempts {
		found.Routes = append(found.Routes, w.route(a))
	}
	found.Remedies = w.remedies(found.Routes)
	if w.Unresolved > 0 && !w.Quick() {
		found.Warnings = append(found.Warnings, w.unresolvedWarning())
	}
	return found
}

// topGates counts the values of each result or, if there is none, of the first route.
func topGates(top int, o *spectral.Outcome) []Gate {
	var gates []Gate
	for k, a := range o.Attempts {
		if top == 0 || k > 0 && !a.IsResult() {
			break
		}
		g := Gate{Name: "top", Limit: Number(top), Route: a.Name, Verdict: Fail}
		switch {
		case a.Failure != nil:
			g.Detail = "there is no answer to check: " + a.Failure.Error()
		case a.Answer.Count() < top:
			g.Detail = fmt.Sprintf("there are only %d values, so value %d is missing", a.Answer.Count(), a.Answer.Count()+1)
		default:
			g.Verdict, g.Detail = Pass, fmt.Sprintf("there are %d values", a.Answer.Count())
		}
		gates = append(gates, g)
	}
	return gates
}

func (w spectrumWriter) reference(ctx context.Context) SpectrumReference {
	digits := w.outcome.Working
	r := SpectrumReference{
		Proof: proofOf(w.outcome), Values: enclosuresOf(w.Values, digits), Unresolved: w.Unresolved,
		MaxSin: Number(w.Truth.MaxSin(ctx).Float64()), Log10Condition: Number(w.Log10Condition()),
	}
	r.Bits = w.Bits
	if w.Quick() {
		r.Quick, r.Digits = true, w.QuickDigits()
	}
	if rank := w.ProvedRank(); rank >= 0 {
		r.Rank = &rank
	}
	if w.Symmetric() {
		r.Signs, r.Definiteness = w.Signs(), w.Definiteness(ctx)
	}
	switch w.Audit {
	case spectral.KernelPCA:
		r.Sigmas = enclosuresOf(w.Roots(), digits)
	case spectral.PCA:
		variances, total := w.Variances(ctx)
		r.ExplainedVariance = enclosuresOf(variances, digits)
		for _, variance := range variances {
			r.ExplainedRatio = append(r.ExplainedRatio, w.measured(audit.RangeOf(variance).Over(audit.RangeOf(total))))
		}
		if total.IsZero() {
			r.ExplainedRatio = slices.Repeat([]Number{undefined}, len(variances))
		}
	}
	return r
}

func (w spectrumWriter) unresolvedWarning() string {
	why := fmt.Sprintf("lie too low for the precision cap (the proof took %d bits; --max-bits raises it)", w.Bits)
	if w.ProvedRank() < 0 {
		why += ", or are zeros that could not be proved"
	}
	return fmt.Sprintf("%d of %d values %s: they are bounded, but not proved to %d digits",
		w.Unresolved, len(w.Values), why, w.outcome.Digits)
}

// measured is a relative error or a sine as a number. It is undefined unless it is known
// to 2%, or lies below what a reference to 30 digits can tell from 0.
func (w spectrumWriter) measured(size audit.Range) Number {
	negligible := 1e-28
	if w.Quick() {
		negligible = spectral.QuickNegligible
	}
	return measuredAbove(size, precision.BoundOf(negligible))
}

func measuredAbove(size audit.Range, negligible precision.Bound) Number {
	const widest = 1.04
	switch {
	case size.High.IsInf():
		return undefined
	case !size.Low.Mul(precision.BoundOf(widest)).Less(size.High):
		return Number(size.Estimate())
	case negligible.Less(size.High):
		return undefined
	case size.Low.IsZero():
		return 0
	}
	return Number(size.Estimate())
}

// relativeTo is a distance over a true value, and undefined if that may be zero.
func (w spectrumWriter) relativeTo(value precision.Ball, distance audit.Range) Number {
	if value.Sign() == 0 {
		return undefined
	}
	return w.measured(distance.Over(audit.RangeOf(value)))
}

// rounding compares the spectra of the exact and of the stored entries.
func (w spectrumWriter) rounding() *Rounding {
	exact, stored := w.Rounding()
	if exact == nil {
		return nil
	}
	r := &Rounding{Exact: enclosuresOf(exact, w.outcome.Working), Stored: enclosuresOf(stored, w.outcome.Working)}
	limit := audit.TenToMinus(w.outcome.TrustDigits)
	for j, x := range exact {
		moved := audit.RangeOf(stored[j].Sub(x, audit.ErrorBits))
		r.RelErrors = append(r.RelErrors, w.relativeTo(x, moved))
		err := audit.Relative(moved, audit.RangeOf(x), audit.RangeOf(w.Truth.Norm()))
		if r.TrustedValues == j && err.AtMost(limit) == audit.Yes {
			r.TrustedValues++
		}
	}
	return r
}

func spectrumRouteOf(a *spectral.Attempt) SpectrumRoute {
	return SpectrumRoute{
		Name: a.Name, Algorithm: a.Algorithm, Precision: Precision(a.Format), Verdict: judgementOf(a),
		Error: errorText(a.Failure), BackwardError: undefined, Orthogonality: undefined,
	}
}

func (w spectrumWriter) route(a *spectral.Attempt) SpectrumRoute {
	r, m := spectrumRouteOf(a), a.Measurement
	if m == nil {
		return r
	}
	r.TrustedValues, r.TrustedComponents = m.Trusted(w.outcome.TrustDigits)
	r.BackwardError, r.Orthogonality = Number(m.Backward), Number(m.Orthogonality)
	r.SpuriousNegatives = w.SpuriousNegatives(m)
	for j, c := range m.Components {
		r.Values = append(r.Values, w.component(a, j))
		r.Indices = append(r.Indices, c.Place+1)
	}
	if count := len(r.Indices); r.Indices[count-1] == count {
		r.Indices = nil
	}
	if m.Unit != spectral.Plain {
		r.ValuesAs = string(m.Unit)
	}
	if a.IsResult() {
		r.NotChecked = w.NotChecked(m)
	}
	r.Blame = w.blame(a, r.TrustedComponents)
	if step, found := w.Cause(a); found {
		r.Cause = []Cause{spectral.Storing: CauseInput, spectral.Forming: CauseForming, spectral.Solving: CauseSolver}[step]
	}
	return r
}

// blame follows the verdict of a result, and has no answer where that has none.
func (w spectrumWriter) blame(a *spectral.Attempt, trusted int) Blame {
	switch {
	case trusted == len(a.Measurement.Components):
		return BlameNone
	case a.IsResult() && (a.Verdict.Kind == audit.OtherProblem || a.Verdict.Kind == audit.Undecided):
		return ""
	case a.IsResult() && (a.Verdict.Kind == audit.Avoidable || a.Verdict.Kind == audit.Wrong):
		return BlameAlgorithm
	case a.IsResult() && a.Verdict.Kind == audit.Limited:
		return BlameProblem
	case w.AtFault(a, w.outcome.Trials):
		return BlameAlgorithm
	}
	return BlameProblem
}

func (w spectrumWriter) component(a *spectral.Attempt, j int) ComponentError {
	c := a.Measurement.Components[j]
	want := w.Values[c.Place]
	e := ComponentError{
		Value: numberOf(c.Value), RelError: w.relativeTo(want, c.Distance), Digits: undefined,
		AbsError:          measuredAbove(c.Distance, want.MinAbs().Scale(-90)),
		PredictedRelError: Number(w.Predicted(a.Measurement, j)), ScoreError: w.measured(c.ScoreError),
		LeftSin: undefined, RightSin: undefined, Sin: undefined, ClusterSin: undefined,
	}
	if want.Sign() != 0 || want.IsZero() {
		e.Digits = Number(c.GivenError.Digits(w.outcome.Working))
	}
	sines := [2]*Number{truth.Left: &e.LeftSin, truth.Right: &e.RightSin}
	if w.Symmetric() {
		sines[truth.Right] = &e.Sin
	}
	var cluster audit.Range
	for side, angle := range c.Angles {
		if angle != nil {
			*sines[side] = w.measured(angle.Sine)
			cluster = cluster.Max(angle.ClusterSine)
			e.ClusterSin = w.measured(cluster)
		}
	}
	moves := w.Moves(a, j)
	e.InputError = w.relativeTo(want, moves[spectral.Storing])
	e.FormingError = w.relativeTo(want, moves[spectral.Forming])
	e.SolverError = w.relativeTo(want, moves[spectral.Solving])
	return e
}

// remedies lists the changes that were run and, if none of them keeps all that the first
// result or some route lost, the reference itself.
func (w spectrumWriter) remedies(routes []SpectrumRoute) []Remedy {
	var remedies []Remedy
	all, cured := len(w.Values), false
	for _, t := range w.outcome.Trials {
		_, trusted := t.Attempt.Measurement.Trusted(w.outcome.TrustDigits)
		remedies = append(remedies, remedyOf(t, trusted, all))
		cured = cured || trusted == all && t.Problem == nil
	}
	lost := func(r SpectrumRoute) bool { return r.Error != "" || r.TrustedComponents < len(r.Values) }
	ailing := slices.ContainsFunc(routes, lost)
	if len(routes) > 0 && routes[0].Verdict != nil {
		ailing = routes[0].Verdict.Kind == KindLimited
	}
	if trusted := w.TrustedIfRounded(); ailing && !cured && trusted > 0 {
		remedies = append(remedies, Remedy{
			Change: "use the proved reference", Flags: "--save-reference true.npz", UsesReference: true,
			TrustedComponents: trusted, Components: all,
		})
	}
	return remedies
}
