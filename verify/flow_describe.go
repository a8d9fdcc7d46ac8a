package verify

// Writing the findings of Flow.

import (
	"context"

	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/flow"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

// describe leaves the findings unfinished only if ctx is cancelled.
func (o FlowOptions) describe(ctx context.Context, outcome *flow.Outcome, m flow.Model, exactEntries bool) *Trajectory {
	f := &Trajectory{
		Features: o.Features, Width: m.Train.X.Cols, Steps: o.Steps, Rate: undefined, RCond: Number(o.RCond),
		Ridge: Number(trajectory.Nearest(o.Ridge)), TimeScale: Number(trajectory.Nearest(o.TimeScale)),
		Reference: TrajectoryReference{Proof: proofOf(outcome), DesignSpectrum: unprovedSpectrum(), Times: []TrajectoryPoint{}},
		Routes:    []TrajectoryRoute{},
	}
	if m.Train.Targets() > 1 {
		f.Targets = m.Train.Targets()
	}
	if m.Test != nil {
		f.TestRows = m.Test.X.Rows
	}
	r, proved := outcome.Reference.(*flow.Reference)
	for _, a := range outcome.Attempts {
		if proved || a.IsResult() {
			f.Routes = append(f.Routes, trajectoryRoute(outcome, r, a))
		}
	}
	if !proved {
		return f
	}
	f.describeReference(ctx, outcome, r, exactEntries)
	if m.Test != nil {
		f.describeStopping(ctx, r)
	}
	limit := audit.TenToMinus(outcome.TrustDigits)
	f.Remedies = risingRemedies(outcome, func(a *flow.Attempt) (int, int) { return trustedTimes(a, limit), len(r.Times) })
	// Of those that keep the problem, only the best is of use.
	for len(f.Remedies) > 1 && !f.Remedies[1].ChangesProblem {
		f.Remedies = f.Remedies[1:]
	}
	modes, _ := r.Leading(ctx, o.Modes)
	for _, mode := range modes {
		f.Modes = append(f.Modes, Mode(mode))
	}
	return f
}

func (f *Trajectory) describeReference(ctx context.Context, o *flow.Outcome, r *flow.Reference, exactEntries bool) {
	reference := &f.Reference
	reference.Bits = r.Modes.Bits
	if o.Quick {
		reference.Quick, reference.Digits = true, r.Digits
	}
	digits := reference.Digits
	f.Rate = numberOf(r.Modes.Rate(r.Dynamics))
	aboveRounding := r.Modes.Rank()
	if !exactEntries {
		aboveRounding = r.Modes.AboveRounding(ctx, inputRounding, nil)
	}
	reference.DesignSpectrum = designSpectrum(r.Modes, r.RCond, aboveRounding, digits, &f.Header)
	accuracy := trajectory.AccuracyOf(digits)
	trainFloor := r.TrainFloor(accuracy)
	cut, _ := r.Cut(ctx)
	for k, t := range r.Times {
		point := TrajectoryPoint{
			Time: Time(t), Norm: enclosureOf(r.Norms[k], digits), CutError: undefined,
			TrainError: enclosureOf(accuracy.Shown(r.TrainErrors[k], trainFloor), digits),
		}
		if r.Test != nil {
			point.TestError = new(enclosureOf(accuracy.Shown(r.TestScores.Errors[k], r.TestFloor(accuracy)), digits))
		}
		if cut != nil {
			point.CutError = Number(audit.RangeOf(cut.Dropped[k]).Over(audit.RangeOf(r.Norms[k])).Estimate())
		}
		reference.Times = append(reference.Times, point)
	}
}

func (f *Trajectory) describeStopping(ctx context.Context, r *flow.Reference) {
	s, err := r.Stopping(ctx, f.Reference.BelowRounding)
	if err != nil {
		return
	}
	f.Stopping = &Stopping{
		BestTime: Time(r.Times[s.Best]), BestError: numberOf(r.TestScores.Errors[s.Best]),
		PlateauFrom: Time(r.Times[s.PlateauFrom]), PlateauUntil: Time(r.Times[s.PlateauUntil]),
		FinalTime: Time(r.Times[s.Final]), FinalError: numberOf(r.TestScores.Errors[s.Final]), Rise: RiseNone,
	}
	if s.FromInput {
		f.Stopping.Rise = RiseFromInput
	} else if s.Rises {
		f.Stopping.Rise = RiseReal
	}
	if g := r.Growth(s.Best); g != nil {
		f.Growth = &Growth{Output: Number(g.Output), Error: Number(g.Error), Bound: Number(g.Bound), Theorem: Number(g.Theorem)}
	}
}

func trustedTimes(a *flow.Attempt, limit audit.Range) int {
	var errors []audit.Range
	for _, x := range a.Errors {
		errors = append(errors, x.Size)
	}
	return countWithin(limit, errors)
}

func trajectoryRoute(o *flow.Outcome, r *flow.Reference, a *flow.Attempt) TrajectoryRoute {
	route := TrajectoryRoute{
		Name: a.Name, Algorithm: a.Algorithm, Precision: Precision(a.Format), Verdict: judgementOf(a),
		Error: errorText(a.Failure), NonPositive: a.Answer.NonPositive,
	}
	m := a.Measurement
	if m == nil {
		return route
	}
	for _, p := range m.Points {
		point := PointError{
			Overflow: p.Overflow, RelError: Number(p.Error.Estimate()), Digits: Number(p.Error.Digits(o.Working)),
			RoundingError: numberOf(p.RoundingError), Norm: numberOf(p.Norm), TrainError: numberOf(p.TrainError),
			TestError: numberOf(p.TestError), TestDigits: undefined,
		}
		if p.TestError.IsFinite() {
			point.TestDigits = Number(p.TestAccuracy.Digits(o.Working))
		}
		route.Times = append(route.Times, point)
	}
	limit := audit.TenToMinus(o.TrustDigits)
	until := func(errorAt func(k int) audit.Range) *Time {
		if k := r.TrustedUntil(limit, errorAt); k >= 0 {
			return new(Time(r.Times[k]))
		}
		return nil
	}
	route.TrustedTimes = trustedTimes(a, limit)
	route.TrustedUntil = until(func(k int) audit.Range { return m.Points[k].Error })
	route.TestTrustedUntil = until(func(k int) audit.Range { return m.Points[k].TestAccuracy })
	route.FalseRise = m.FalseRise
	return route
}
