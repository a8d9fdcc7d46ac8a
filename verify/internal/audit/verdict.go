package audit

// Explaining a result by reproducing it. One that is far from the truth is seldom
// bad arithmetic: more often it answers a neighbouring question.

import (
	"context"
	"math"
	"slices"

	"github.com/truedigits/truedigits/verify/internal/machine"
)

// Kind is the class of a verdict; verify.Kind explains them.
type Kind string

// The kinds.
const (
	Right        Kind = "right"
	Limited      Kind = "limited"
	Avoidable    Kind = "avoidable"
	OtherProblem Kind = "other-problem"
	Wrong        Kind = "wrong"
	Undecided    Kind = "undecided"
)

// Verdict answers "is mine right?".
type Verdict struct {
	Kind Kind
	Loss
	// Digits is the least that any part is proved to have, for the problem as posed.
	Digits float64
	// Flags pose the neighbouring problem that the result answers.
	Flags []string
	// Summary says it all in a sentence or two, and Notes what else to know.
	Summary string
	Notes   []string
	// Gaps has the kinds of what the strict gate fails.
	Gaps   []string
	Source string
	// Remedy is nil if no change beats the result.
	Remedy *Remedy

	// neighbour says what the neighbouring problem is, and there how the result fares on it.
	neighbour string
	there     *Verdict
	// backward is the backward error on the problem that the result answers, or 0 if it is stable there.
	backward float64
}

func (v *Verdict) sound() bool { return v.Kind == Right || v.Kind == Limited }

// maxGuessDepth lets a result differ from the problem in two ways, such as its
// scaling and its choice of values, and still be known to have lost digits there.
const maxGuessDepth = 3

// judge gives the verdicts on one problem.
type judge[A, M any] struct {
	problem   *Problem[A, M]
	reference Reference[A, M]
	job       *Job[A]
	// depth counts the guesses that led to this problem.
	depth int
}

// explain gives a result its verdict and its remedy.
func (o *Outcome[A, M]) explain(ctx context.Context, a *Attempt[A, M], r Result[A], first bool) {
	v := &Verdict{Kind: Undecided, Digits: math.NaN()}
	if o.Reference != nil {
		v = judge[A, M]{o.problem, o.Reference, o.job, 0}.verdict(ctx, a)
	}
	a.Verdict = v
	if o.Reference != nil && v.Kind != OtherProblem && (v.Kind != Undecided || v.neighbour == "") {
		trials := o.tryChanges(ctx, a, v.Kind != Right || v.Cause != "")
		v.Remedy = bestRemedy(trials)
		if first {
			o.Trials = trials
		}
	}
	v.Source = r.Source
	v.Summary = o.summary(a)
	var clauses []string
	v.Gaps, clauses = o.gaps(a, r)
	for _, gap := range clauses {
		v.Notes = append(v.Notes, sentence(gap))
	}
	v.Notes = append(v.Notes, a.Notes...)
}

// verdict asks, in this order: is the result stable and has its digits? Does it answer
// a neighbouring problem? Is its loss a known one? If none of these, a stable result
// is limited by the problem, and an unstable one is wrong.
func (j judge[A, M]) verdict(ctx context.Context, a *Attempt[A, M]) *Verdict {
	if a.Failure != nil {
		return &Verdict{Kind: Wrong}
	}
	trusted := a.Has(j.job.TrustDigits)
	v := &Verdict{Kind: Right}
	if a.Unstable() || trusted != Yes {
		v = j.explanation(ctx, a)
	}
	v.Digits = a.Digits(j.job.Working)
	if v.there == nil && !a.Stable() {
		v.backward = a.Backward * a.Format.Epsilon()
	}
	switch {
	case v.Kind == Avoidable && trusted == Yes && v.Flags == nil:
		v.Kind = Right
	case v.Kind != "":
	case a.Unstable() && a.Untold == "":
		v.Kind = Wrong
	case a.Stable() && trusted == No:
		v.Kind = Limited
	default:
		v.Kind = Undecided
	}
	return v
}

// explanation returns a verdict of the kind OtherProblem or Avoidable, or of none.
func (j judge[A, M]) explanation(ctx context.Context, a *Attempt[A, M]) *Verdict {
	if v := j.lowerPrecision(ctx, a); v != nil {
		return v
	}
	// A result that answers a neighbour and has lost digits there as well is explained
	// so only if nothing simpler does.
	lastResort := &Verdict{}
	for guess := range j.reference.Guesses(ctx, j.job, a) {
		if ctx.Err() != nil {
			break
		}
		v := j.check(ctx, a, guess)
		switch {
		case v == nil:
		case v.Kind == OtherProblem || v.Flags == nil:
			return v
		case lastResort.Kind == "":
			lastResort = v
		}
	}
	if loss, found := j.likeRoute(ctx, a); found {
		return &Verdict{Kind: Avoidable, Loss: loss}
	}
	return lastResort
}

// check returns the verdict that a guess gives, or nil if it does not hold.
func (j judge[A, M]) check(ctx context.Context, a *Attempt[A, M], guess Guess[A, M]) *Verdict {
	unproved := &Verdict{Kind: Undecided, Flags: guess.Flags, neighbour: guess.Why}
	if guess.Problem == nil && guess.Recognised {
		return unproved
	}
	if guess.Problem == nil {
		return &Verdict{Kind: Avoidable, Loss: guess.Loss}
	}
	if j.depth+1 >= maxGuessDepth {
		return nil
	}
	other, err := j.pose(ctx, guess.Problem, Result[A]{Answer: a.Answer, Format: a.Format})
	if err != nil && guess.Recognised {
		return unproved
	}
	if err != nil {
		return nil
	}
	again := other.remeasure(ctx, a, a.Format)
	there := other.verdict(ctx, again)
	better := again.score(j.job.Settings).beats(a.score(j.job.Settings))
	// A loss that is known there is no sign of that problem, unless the result is much nearer to it.
	const muchNearer = 30
	if muchNearer*there.backward > a.Backward*a.Format.Epsilon() && !guess.Recognised {
		return nil
	}
	// A result that is stable here needs no other explanation, unless that one is better.
	// One that has lost digits there as well must be clearly nearer than it is here.
	const clearly = 2
	nearer := guess.Recognised || there.Cause == "" || there.Digits >= a.Digits(j.job.Working)+clearly
	holds := there.Kind == Right && nearer || there.Kind == Limited && (!a.Stable() || better)
	switch {
	case guess.Cause != "" && holds:
		return &Verdict{Kind: Avoidable, Loss: guess.Loss}
	case guess.Cause != "":
		return nil
	case holds:
		return &Verdict{Kind: OtherProblem, Flags: guess.Flags, neighbour: guess.Why, there: there, backward: there.backward}
	case there.Kind == OtherProblem:
		there.Flags = slices.Concat(guess.Flags, there.Flags)
		there.neighbour = guess.Why + ", and " + there.neighbour
		return there
	case there.Kind == Avoidable && there.Flags == nil && !a.Stable():
		return &Verdict{Kind: Avoidable, Loss: there.Loss, Flags: guess.Flags, neighbour: guess.Why, there: there, backward: there.backward}
	}
	return nil
}

// pose proves another problem, to measure one answer on it.
func (j judge[A, M]) pose(ctx context.Context, p *Problem[A, M], results ...Result[A]) (judge[A, M], error) {
	job, err := newJob(p.Routes, j.job.Aside(), results)
	if err != nil {
		return j, err
	}
	job.Guessed = true
	reference, err := p.Prove(ctx, job)
	return judge[A, M]{p, reference, job, j.depth + 1}, err
}

// remeasure measures the answer of an attempt on this problem, in the given format.
func (j judge[A, M]) remeasure(ctx context.Context, a *Attempt[A, M], f machine.Format) *Attempt[A, M] {
	again := &Attempt[A, M]{Name: a.Name, Format: f, Answer: a.Answer, isResult: a.isResult}
	again.measure(ctx, j.reference)
	return again
}

// lowerPrecision explains an unstable result whose entries all fit a coarser format
// than it is stored in, if it is sound in that one.
func (j judge[A, M]) lowerPrecision(ctx context.Context, a *Attempt[A, M]) *Verdict {
	if !a.Unstable() || j.problem.Entries == nil {
		return nil
	}
	entries := j.problem.Entries(a.Answer)
	fits := func(f machine.Format) bool {
		return f.Epsilon() > a.Format.Epsilon() && !slices.ContainsFunc(entries, func(row []float64) bool { return !f.Holds(row) })
	}
	// The judgement in float32 goes on to the 16-bit formats by itself.
	coarser := []machine.Format{machine.Float32, machine.Float16, machine.BFloat16}
	k := slices.IndexFunc(coarser, fits)
	if k < 0 {
		return nil
	}
	v := j.verdict(ctx, j.remeasure(ctx, a, coarser[k]))
	why := "its numbers all fit " + string(coarser[k]) + ", so it looks like it was computed in that"
	switch {
	case v.Cause == Precision || v.Kind == OtherProblem:
	case v.Cause != "":
		v.Loss = Loss{Precision, why + ", and " + v.Why}
	case v.sound():
		v.Loss = Loss{Precision, why}
	default:
		return nil
	}
	if v.Kind != OtherProblem {
		v.Kind = Avoidable
	}
	return v
}

// likeRoute runs the routes that lose digits in a known way, in the result's own
// precision, and returns the loss of the one whose errors are most like the result's.
func (j judge[A, M]) likeRoute(ctx context.Context, a *Attempt[A, M]) (loss Loss, found bool) {
	// Two runs of one algorithm differ by the luck of rounding, which seldom makes a
	// factor of 100. A later route must be clearly more alike than an earlier one.
	const mostDigitsApart, clearly = 2, 0.5
	if a.Stable() {
		return loss, false
	}
	nearest := mostDigitsApart + clearly
	for _, route := range j.problem.Routes {
		if route.Loss.Cause == "" {
			continue
		}
		run := &Attempt[A, M]{Format: a.Format.Working()}
		run.Answer, run.Failure = j.job.Answer(ctx, route.Name, run.Format)
		run.measure(ctx, j.reference)
		if run.Failure != nil {
			continue
		}
		if apart := digitsApart(a.Evidence, a.Format, run.Evidence, run.Format, j.job.Settings); apart < nearest-clearly {
			nearest = apart
			loss, found = route.Loss, true
		}
	}
	return loss, found
}

// digitsApart is how unlike two answers' errors are, in size and in shape: the most
// digits by which the worst part, the median part or the backward error differ.
func digitsApart(result Evidence, resultFormat machine.Format, route Evidence, routeFormat machine.Format, s Settings) float64 {
	route = route.shared(result)
	own, its := result.score(s), route.score(s)
	// Neither is told from the other by digits that the result's format cannot hold.
	most := resultFormat.Digits()
	apart := max(
		math.Abs(min(own.least, most)-min(its.least, most)),
		math.Abs(min(own.typical, most)-min(its.typical, most)),
	)
	ratio := result.Backward * resultFormat.Epsilon() / (route.Backward * routeFormat.Epsilon())
	if math.IsNaN(ratio) {
		return apart
	}
	// A result of a few components may lack those that make the route's backward error.
	return max(apart, math.Log10(ratio))
}
