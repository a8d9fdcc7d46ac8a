package audit

// Remedies: changes that are run on the same input, and measured.

import (
	"cmp"
	"context"
	"slices"

	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// Trial is a change that was run, and what it gave.
type Trial[A, M any] struct {
	Change[A, M]
	Attempt *Attempt[A, M]
	// Helps says that it beats the attempt that it was tried for, on that one's parts.
	Helps bool

	score score
}

// Remedy is the change that a verdict advises.
type Remedy struct {
	Advice, Flags  string
	Settings       map[string]any
	Format         machine.Format
	ChangesProblem bool
	// Digits is the least that any part then has. Trusted of Parts have their digits.
	Digits         float64
	Trusted, Parts int
}

// tryChanges runs what the reference suggests for an attempt. Unless that is ailing,
// only the changes that are always tried.
func (o *Outcome[A, M]) tryChanges(ctx context.Context, patient *Attempt[A, M], ailing bool) []Trial[A, M] {
	var trials []Trial[A, M]
	before := patient.score(o.Settings)
	cured := false
	for change := range o.Reference.Changes(ctx, o.job, patient) {
		if ctx.Err() != nil {
			break
		}
		// A result needs one remedy; the routes' report compares all that are cheap.
		needless := !ailing || cured && (change.Slow || patient.isResult)
		if needless && !change.Always {
			continue
		}
		o.Progress("trying to "+change.Advice, judgingDone)
		trial, ok := o.try(ctx, change, patient)
		if !ok {
			continue
		}
		trial.Helps = trial.score.beats(before)
		cured = cured || trial.score.whole() && change.Problem == nil && (trial.Helps || !patient.isResult)
		if trial.Helps || change.Always || !patient.isResult {
			trials = append(trials, trial)
		}
	}
	return trials
}

// try runs a change in the patient's precision, unless it raises that. It fails if
// the change gives no answer.
func (o *Outcome[A, M]) try(ctx context.Context, change Change[A, M], patient *Attempt[A, M]) (Trial[A, M], bool) {
	trial := Trial[A, M]{Change: change}
	a := &Attempt[A, M]{Name: change.Route, Format: cmp.Or(change.Format, patient.Format.Working())}
	if k := slices.IndexFunc(o.Attempts, func(ran *Attempt[A, M]) bool {
		return ran.Name == a.Name && ran.Format == a.Format && change.Run == nil && change.Problem == nil
	}); k >= 0 {
		a = o.Attempts[k]
	} else {
		o.runChange(ctx, change, a)
	}
	trial.Attempt = a
	shared := a.shared(patient.Evidence)
	trial.score = shared.score(o.Settings)
	return trial, a.Failure == nil
}

func (o *Outcome[A, M]) runChange(ctx context.Context, change Change[A, M], a *Attempt[A, M]) {
	j := judge[A, M]{o.problem, o.Reference, o.job, 0}
	if change.Problem != nil {
		j, a.Failure = j.pose(ctx, change.Problem)
		if a.Failure != nil {
			return
		}
	}
	if change.Run != nil {
		a.Answer, a.Failure = parallel.Start(ctx, func() (A, error) { return change.Run(ctx, a.Format) })()
	} else {
		a.Answer, a.Failure = j.job.Answer(ctx, change.Route, a.Format)
	}
	a.measure(ctx, j.reference)
	blurred := func(e Error) bool { return !e.Size.IsSharp() }
	if o.Quick && slices.ContainsFunc(a.Errors, blurred) {
		// A quick reference is only as sharp as its result needed, and would understate a better answer.
		if own, err := j.pose(ctx, j.problem, Result[A]{Answer: a.Answer, Format: a.Format}); err == nil {
			a.measure(ctx, own.reference)
		}
	}
}

// bestRemedy picks the first trial that helps, or a later one that beats it. One that
// changes the problem is taken only if no other helps.
func bestRemedy[A, M any](trials []Trial[A, M]) *Remedy {
	var best *Trial[A, M]
	for k, t := range trials {
		switch {
		case !t.Helps:
		case best == nil, best.Problem != nil && t.Problem == nil:
			best = &trials[k]
		case (t.Problem == nil) == (best.Problem == nil) && t.score.beats(best.score):
			best = &trials[k]
		}
	}
	if best == nil {
		return nil
	}
	return &Remedy{
		Advice: best.Advice, Flags: best.Flags, Settings: best.Settings, Format: best.Attempt.Format,
		ChangesProblem: best.Problem != nil, Digits: best.score.least, Trusted: best.score.trusted, Parts: best.score.parts,
	}
}
