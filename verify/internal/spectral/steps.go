package spectral

// Attribution. Between the true spectrum and a route's values lie the exact
// spectra of the stored input and of the matrix that the route formed. Each
// step's error is the distance between two neighbours in that chain.

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// Step is a step of a route.
type Step int

// The steps, in the order in which they happen.
const (
	Storing Step = iota // rounding the entries to the route's precision
	Forming             // centring, or forming the Gram or kernel matrix
	Solving             // the factorisation
	stepCount
)

// link is one spectrum of the chain. A link that is needed and has no values could not be
// proved, and nothing may stand in for it.
type link struct {
	needed bool
	values []precision.Ball
}

func (l link) failed() bool { return l.needed && l.values == nil }

// or returns the link's values, or the given ones if it is not needed.
func (l link) or(values []precision.Ball) []precision.Ball {
	if l.needed {
		return l.values
	}
	return values
}

type steps struct {
	// unrounded is needed if exact entries are known but are not the problem, and stored
	// if the routes get entries that are not the problem.
	unrounded, stored link
	// formed has a link for each route that was traced.
	formed map[string]*link
}

// traceSteps adds the work of finding the steps' spectra to a group.
func (q Question) traceSteps(ctx context.Context, job *Job, work *parallel.Group) *steps {
	s := &steps{formed: map[string]*link{}}
	if q.purpose != asPosed {
		return s
	}
	trace := func(l *link, data input.Matrix) {
		l.needed = true
		work.Go(func() error {
			if !machine.Finite(data.Dense) {
				return nil
			}
			other, err := q.on(data)
			if err != nil {
				return nil
			}
			o := linalg.Options{Digits: audit.DefaultDigits, Guess: q.firstGuess(ctx, job)}
			if t, err := other.decompose(ctx, o); err == nil {
				l.values = t.Values
			}
			return nil
		})
	}
	if unrounded := q.Data; unrounded.Exact != nil && !unrounded.UseExact {
		unrounded.UseExact = true
		trace(&s.unrounded, unrounded)
	}
	if stored := job.Format.Round(q.Data.Dense); q.Data.IsRounded() || !mat.Equal(stored, q.Data.Dense) {
		trace(&s.stored, input.Matrix{Dense: stored})
	}
	for _, name := range job.Picked {
		formed := &link{}
		s.formed[name] = formed
		work.Go(func() error {
			if a, err := job.Answer(ctx, name, job.Format); err == nil && a.route.Formed != nil {
				*formed = link{true, q.formedSpectrum(ctx, a, job.Format)}
			}
			return nil
		})
	}
	return s
}

// formedSpectrum proves the spectrum of the matrix that a route formed, only as
// far as it takes to know each of the solver's errors to 2%.
func (q Question) formedSpectrum(ctx context.Context, a *Answer, f machine.Format) []precision.Ball {
	const (
		digits = 19
		// A solver's error counts as no less than 2⁻⁵⁷ of the value, and 2⁻⁶ of it is 2%.
		leastErrorBits, errorBits = 57, 6
	)
	d := a.route
	computed, isGram := d.Values, d.Squares != nil
	if isGram {
		computed = d.Squares
	}
	o := linalg.Options{Digits: digits, Accept: func(values []precision.Ball) bool {
		for j, v := range values {
			solverError := precision.FromFloat64(computed[j]).Sub(v, audit.ErrorBits).MinAbs()
			if solverError.Max(v.MinAbs().Scale(-leastErrorBits)).Scale(-errorBits).Less(v.Rad()) {
				return false
			}
		}
		return true
	}}
	if f == machine.Float64 {
		o.Guess = func() mat.Matrix { return a.Vectors[q.shortSide()].Dense }
	}
	t, err := truth.Prove(ctx, linalg.FloatSource(d.Formed), q.Symmetric() || isGram, o)
	if err != nil {
		return nil
	}
	if !isGram {
		return t.Values
	}
	roots := make([]precision.Ball, len(t.Values))
	for j, v := range t.Values {
		if v.Sign() >= 0 { // the route takes √max(λ, 0) too
			roots[j] = v.Sqrt(2 * audit.ErrorBits)
		}
	}
	return roots
}

// Rounding returns the spectra of the entries before and after they were rounded to the
// routes' precision. Both are nil if no rounding is known, or if either is not proved.
func (r *Reference) Rounding() (exact, stored []precision.Ball) {
	s := r.steps
	if !s.unrounded.needed && !s.stored.needed || s.unrounded.failed() || s.stored.failed() {
		return nil, nil
	}
	return s.unrounded.or(r.Values), s.stored.or(r.Values)
}

// Moves returns how far each step of a route moved value j. A step that is absent or
// could not be traced has no upper end.
func (r *Reference) Moves(route *Attempt, j int) [stepCount]audit.Range {
	moves := [stepCount]audit.Range{audit.Anything(), audit.Anything(), audit.Anything()}
	formed, traced := r.steps.formed[route.Name]
	if !traced {
		return moves
	}
	before := r.Values[j]
	for step, l := range []link{Storing: r.steps.stored, Forming: *formed} {
		if l.failed() {
			return moves
		}
		if l.needed {
			moves[step] = audit.RangeOf(l.values[j].Sub(before, audit.ErrorBits))
			before = l.values[j]
		}
	}
	moves[Solving] = audit.RangeOf(route.Measurement.Components[j].Value.Sub(before, audit.ErrorBits))
	return moves
}

// Cause names the earliest step that by itself moves a value beyond the trusted digits,
// since no later step can mend that; or else the one that moves them most. It finds none
// if only vectors are wrong, or the steps are not known.
func (r *Reference) Cause(route *Attempt) (cause Step, found bool) {
	const looksAt = 4 // values from the first lost one, since one can be spared by chance
	_, trusted := route.Measurement.Trusted(r.settings.TrustDigits)
	var worst [stepCount]precision.Bound
	for j := trusted; j < min(trusted+looksAt, len(r.Values)); j++ {
		moves := r.Moves(route, j)
		if moves[Solving].High.IsInf() {
			return 0, false
		}
		scale := r.Values[j].MinAbs()
		if scale.IsZero() {
			scale = r.Truth.Norm().MinAbs()
		}
		for step, move := range moves {
			if !move.Low.IsZero() {
				worst[step] = worst[step].Max(move.Low.Div(scale))
			}
		}
	}
	limit := audit.TenToMinus(r.settings.TrustDigits).High
	if step := slices.IndexFunc(worst[:], limit.Less); step >= 0 {
		return Step(step), true
	}
	for step, size := range worst {
		if worst[cause].Less(size) {
			cause = Step(step)
		}
	}
	return cause, !worst[cause].IsZero()
}
