package verify

// Attribution. Between the true spectrum and a route's values lie the exact
// spectra of the stored input and of the matrix that the route formed. Each
// step's error is the distance between two neighbours in that chain.

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// stepSpectra are nil where a step is absent or could not be proved.
type stepSpectra struct {
	unrounded []precision.Ball   // of exact entries that are known but are not the problem
	stored    []precision.Ball   // of the entries that the routes get, if those are not the problem
	formed    [][]precision.Ball // for each attempt
	// lost says that the stored spectrum is needed but unknown.
	lost bool
}

// traceSteps adds the work of finding the steps' spectra to a group.
func (a *spectralAudit) traceSteps(ctx context.Context, work *parallel.Group) *stepSpectra {
	steps := &stepSpectra{formed: make([][]precision.Ball, len(a.attempts))}
	spectrumOf := func(d Data) []precision.Ball {
		source, err := a.source(ctx, d)
		if err != nil {
			return nil
		}
		o := linalg.Options{Digits: defaultDigits, Guess: a.guessFrom(a.guide, Float64, source)}
		if t, err := truth.Prove(ctx, source, a.symmetric, o); err == nil {
			return t.Values
		}
		return nil
	}
	background := func(task func()) { work.Go(func() error { task(); return nil }) }

	if unrounded := a.data; unrounded.Exact != nil && !unrounded.UseExact {
		unrounded.UseExact = true
		background(func() { steps.unrounded = spectrumOf(unrounded) })
	}
	stored := machine.Format(a.options.Precision).Round(a.data.Dense)
	if steps.lost = !machine.Finite(stored); !steps.lost && (a.data.isRounded() || !mat.Equal(stored, a.data.Dense)) {
		background(func() {
			steps.stored = spectrumOf(Data{Dense: stored})
			steps.lost = steps.stored == nil
		})
	}
	for k, attempt := range a.attempts {
		background(func() {
			if d, err := attempt.wait(); err == nil && d.Formed != nil {
				steps.formed[k] = a.formedSpectrum(ctx, d, attempt.precision)
			}
		})
	}
	return steps
}

// formedSpectrum proves the spectrum of the matrix that a route formed, only as
// far as it takes to know each of the solver's errors to 2%.
func (a *spectralAudit) formedSpectrum(ctx context.Context, d *machine.Decomposition, p Precision) []precision.Ball {
	const digits = 19
	source := linalg.FloatSource(d.Formed)
	computed, vectors := d.Values, d.Right
	if d.Squares != nil {
		computed = d.Squares
	}
	if vectors.RawMatrix().Rows != len(computed) || d.Squares != nil && a.wide() {
		vectors = d.Left
	}
	tooWide := func(j int, v precision.Ball) bool {
		solverError := precision.FromFloat64(computed[j]).Sub(v, errorBits).MinAbs()
		return solverError.Max(v.MinAbs().Scale(-57)).Scale(-6).Less(v.Rad())
	}
	o := linalg.Options{Digits: digits, Accept: func(values []precision.Ball) bool {
		for j, v := range values {
			if tooWide(j, v) {
				return false
			}
		}
		return true
	}}
	if p == Float64 {
		o.Guess = func() mat.Matrix { return vectors }
	}
	t, err := truth.Prove(ctx, source, a.symmetric || d.Squares != nil, o)
	if err != nil {
		return nil
	}
	for j, v := range t.Values {
		switch {
		case !t.Resolved[j] && tooWide(j, v): // below the cap
			t.Values[j] = v.Widen(precision.Infinite())
		case d.Squares != nil && v.Sign() < 0:
			t.Values[j] = precision.Ball{} // the route takes √max(λ, 0) too
		case d.Squares != nil:
			t.Values[j] = v.Sqrt(2 * errorBits)
		}
	}
	return t.Values
}

func (a *spectralAudit) wide() bool {
	rows, cols := a.data.Dims()
	return rows < cols
}

// stepErrors returns how far rounding the input, forming and solving moved value
// j of attempt k. A step that is absent or unknown has an infinite radius.
func (s *stepSpectra) stepErrors(k, j int, d *machine.Decomposition, trueValue precision.Ball) (moved [3]precision.Ball) {
	for step := range moved {
		moved[step] = moved[step].Widen(precision.Infinite())
	}
	if s.lost {
		return moved
	}
	before := trueValue
	if s.stored != nil {
		moved[0], before = s.stored[j].Sub(before, errorBits), s.stored[j]
	}
	if d.Formed != nil {
		if s.formed[k] == nil {
			return moved
		}
		moved[1], before = s.formed[k][j].Sub(before, errorBits), s.formed[k][j]
	}
	moved[2] = precision.FromFloat64(d.Values[j]).Sub(before, errorBits)
	return moved
}
