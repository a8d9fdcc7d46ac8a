package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// ResultRoute is the name under which the caller's first result is audited. Further
// ones are "result-2", "result-3" and so on.
const ResultRoute = "result"

// Outcome is all that an audit found. It is immutable.
type Outcome[A, M any] struct {
	Settings
	// Reference is nil if it was not proved. NotProved then says why.
	Reference Reference[A, M]
	NotProved error
	// Attempts has the results, and then the routes.
	Attempts []*Attempt[A, M]
	Gates    []Gate
	// Trials are the changes that were run for the first result or, if there is none,
	// for the worst route. For a result, only those that beat it are kept.
	Trials   []Trial[A, M]
	Warnings []string

	problem *Problem[A, M]
	job     *Job[A]
	results []Result[A]
}

// Attempt is a route's answer or a caller's result, and how it fared.
type Attempt[A, M any] struct {
	Name, Algorithm string
	Format          machine.Format
	Answer          A
	// Loss is that of the route, if it has a known one.
	Loss Loss
	// Failure says why there is no answer.
	Failure error
	// Measurement and Evidence are set if there are an answer and a reference.
	Measurement M
	Evidence
	// Verdict is nil for a route, and set for a result.
	Verdict *Verdict

	isResult bool
}

// IsResult reports whether the attempt is the caller's.
func (a *Attempt[A, M]) IsResult() bool { return a.isResult }

// The shares of an audit's progress at which its stages end.
const (
	proofDone     = 0.75
	measuringDone = 0.85
	judgingDone   = 0.92
)

// Run audits the routes of p and the results. If the reference cannot be proved, it
// returns an outcome that claims nothing together with the error.
func Run[A, M any](ctx context.Context, p *Problem[A, M], s Settings, results ...Result[A]) (*Outcome[A, M], error) {
	ctx, cancel := context.WithCancel(ctx) // stops the routes that nobody waits for
	defer cancel()
	o, err := prepare(p, s, results)
	if err != nil {
		return nil, err
	}
	o.Progress("running the routes", 0)
	for _, name := range o.job.Picked {
		if !o.job.route(name).AfterProof {
			o.job.start(ctx, name, o.Format)
		}
	}
	if err := o.prove(ctx); err != nil {
		return nil, err
	}
	return o.conclude(ctx)
}

// With returns the outcome with one more result, judged on the same proof.
func (o *Outcome[A, M]) With(ctx context.Context, result Result[A]) (*Outcome[A, M], error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s := o.Settings
	s.Routes = append([]string{}, o.job.Picked...)
	next, err := prepare(o.problem, s, append(slices.Clone(o.results), result))
	if err != nil {
		return nil, err
	}
	next.job = next.job.fresh(o.answers())
	next.Reference = o.Reference
	next.NotProved = o.NotProved
	next.Warnings = slices.Concat(o.Warnings, newIn(next.Warnings, o.Warnings))
	// A quick proof rests on the results, and a finer format needs more digits.
	if o.Quick || next.Working > o.Working {
		if err := next.prove(ctx); err != nil {
			return nil, err
		}
		return next.conclude(ctx)
	}
	next.Attempts = slices.Clone(o.Attempts)
	next.Trials = o.Trials
	return next.conclude(ctx)
}

func newIn(list, old []string) []string {
	return slices.DeleteFunc(list, func(s string) bool { return slices.Contains(old, s) })
}

// answers returns what the routes gave, as runs that have ended.
func (o *Outcome[A, M]) answers() map[runKey]func() (A, error) {
	answers := map[runKey]func() (A, error){}
	for _, a := range o.Attempts {
		if !a.isResult {
			answers[runKey{a.Name, a.Format}] = func() (A, error) { return a.Answer, a.Failure }
		}
	}
	return answers
}

// ErrNothingToGate refuses a gate that could only pass.
var ErrNothingToGate = errors.New("a gate needs a result or a route to judge")

// prepare checks the request.
func prepare[A, M any](p *Problem[A, M], s Settings, results []Result[A]) (*Outcome[A, M], error) {
	s, err := s.Checked()
	if err != nil {
		return nil, err
	}
	o := &Outcome[A, M]{problem: p}
	for _, r := range results {
		r.Format = cmp.Or(r.Format, machine.Float64)
		if !r.Format.Known() {
			o.warn("the result's precision %.30q is not known, so it is judged as float64", r.Format)
			r.Format = machine.Float64
		}
		o.results = append(o.results, r)
	}
	o.job, err = newJob(p.Routes, s, o.results)
	if err != nil {
		return nil, err
	}
	o.Settings = o.job.Settings
	if len(results) > 0 {
		return o, nil
	}
	if len(o.job.Picked) == 0 && (s.MinDigits > 0 || s.MaxBackwardError > 0) {
		return nil, ErrNothingToGate
	}
	if s.Quick {
		o.warn("a quick proof rests on a result, and there is none, so the reference was proved in full")
	}
	return o, nil
}

func (o *Outcome[A, M]) warn(format string, args ...any) {
	o.Warnings = append(o.Warnings, fmt.Sprintf(format, args...))
}

// prove sets Reference or NotProved. Any other error ends the audit.
func (o *Outcome[A, M]) prove(ctx context.Context) error {
	job := *o.job
	job.Settings = o.within(0, proofDone)
	reference, err := o.problem.Prove(ctx, &job)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if errors.Is(err, linalg.ErrNotProved) {
		o.Reference = nil
		o.NotProved = err
		return nil
	}
	o.Reference = reference
	o.NotProved = nil
	return err
}

// conclude does all that follows the proof.
func (o *Outcome[A, M]) conclude(ctx context.Context) (*Outcome[A, M], error) {
	o.Progress("measuring", proofDone)
	o.measureAll(ctx)
	o.applyGates(ctx)
	if closer := o.closer(ctx); closer != nil {
		o = closer
	}
	o.Progress("judging", measuringDone)
	for k, r := range o.results {
		if o.Attempts[k].Verdict == nil {
			o.explain(ctx, o.Attempts[k], r, k == 0)
		}
	}
	if patient := o.worstRoute(); len(o.results) == 0 && patient != nil {
		o.Trials = o.tryChanges(ctx, patient, patient.Failure != nil || patient.Has(o.TrustDigits) != Yes)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	o.Progress("done", 1)
	return o, o.NotProved
}

// measureAll lists the attempts, and measures those that are new.
func (o *Outcome[A, M]) measureAll(ctx context.Context) {
	done := o.Attempts
	o.Attempts = nil
	var work parallel.Group
	add := func(a *Attempt[A, M], answer func() (A, error)) {
		if k := slices.IndexFunc(done, func(d *Attempt[A, M]) bool { return d.Name == a.Name }); k >= 0 {
			o.Attempts = append(o.Attempts, done[k])
			return
		}
		o.Attempts = append(o.Attempts, a)
		work.Go(func() error {
			a.Answer, a.Failure = answer()
			a.measure(ctx, o.Reference)
			return nil
		})
	}
	for k, r := range o.results {
		a := &Attempt[A, M]{Name: ResultRoute, Algorithm: "computed elsewhere", Format: r.Format, isResult: true}
		if k > 0 {
			a.Name = fmt.Sprintf("%s-%d", ResultRoute, k+1)
		}
		add(a, func() (A, error) { return r.Answer, r.Failure })
	}
	for _, name := range o.job.Picked {
		route := o.job.route(name)
		a := &Attempt[A, M]{Name: name, Algorithm: route.Algorithm(o.Format), Format: o.Format, Loss: route.Loss}
		add(a, o.job.start(ctx, name, o.Format))
	}
	_ = work.Wait() // no task has an error to give
}

func (a *Attempt[A, M]) measure(ctx context.Context, r Reference[A, M]) {
	a.Evidence = Evidence{Backward: math.NaN()}
	if r != nil && a.Failure == nil && ctx.Err() == nil {
		a.Measurement, a.Evidence = r.Measure(ctx, a.Answer, a.Format)
	}
}

// closer proves the reference again if something was left undecided: in full if it
// was quick, and else to three times the digits. It is nil if that was not needed or
// did not succeed.
func (o *Outcome[A, M]) closer(ctx context.Context) *Outcome[A, M] {
	if o.Reference == nil || !o.doubtful() {
		return nil
	}
	job := *o.job
	if job.Quick {
		job.Quick = false
	} else {
		job.Working = min(3*job.Working, job.Working+maxLimitDigits)
	}
	next := *o
	next.job = &job
	next.Settings = job.Settings
	next.Attempts = nil
	if next.prove(ctx) != nil || next.Reference == nil {
		return nil
	}
	next.measureAll(ctx)
	next.applyGates(ctx)
	return &next
}

func (o *Outcome[A, M]) doubtful() bool {
	for _, a := range o.Attempts {
		judged := a.isResult && a.Verdict == nil
		if a.Doubtful || judged && a.Has(o.TrustDigits) == Unknown {
			return true
		}
	}
	return slices.ContainsFunc(o.Gates, func(g Gate) bool { return g.Passed == Unknown })
}

// worstRoute is the route with the fewest trusted parts. It is nil if there is none
// or no reference.
func (o *Outcome[A, M]) worstRoute() *Attempt[A, M] {
	if o.Reference == nil || len(o.Attempts) == 0 {
		return nil
	}
	return slices.MinFunc(o.Attempts, func(a, b *Attempt[A, M]) int {
		return a.score(o.Settings).trusted - b.score(o.Settings).trusted
	})
}
