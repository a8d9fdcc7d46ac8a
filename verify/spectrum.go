package verify

// The audit that svd, eig, pca and kpca share.

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// spectralProblem is what sets one of the four audits apart.
type spectralProblem struct {
	data      Data
	symmetric bool
	// source gives the matrix whose spectrum is wanted, for this or other data.
	source func(context.Context, Data) (linalg.Source, error)
	// usual routes run by default, and optional ones when asked for.
	usual, optional []spectralRoute
	// guide names the route whose vectors make the best first guess.
	guide string
	// scores says that projections on the components are of interest.
	scores bool
	// changes lists the remedies to try, beyond the other routes.
	changes func(found *Spectrum) []change
	// describe adds what only this audit reports.
	describe func(found *Spectrum, t *truth.Decomposition)
}

// spectralRoute is one way to compute a spectrum in machine precision.
type spectralRoute struct {
	name, algorithm string
	// advice is the remedy of switching to this route; empty if it never is one.
	advice string
	// slow says that it takes many times as long as the others.
	slow bool
	run  func(context.Context, machine.Format, *mat.Dense) (*machine.Decomposition, error)
}

// plainRoute adapts an algorithm that cannot be interrupted.
func plainRoute(algorithm func(machine.Format, *mat.Dense) (*machine.Decomposition, error)) func(context.Context, machine.Format, *mat.Dense) (*machine.Decomposition, error) {
	return func(_ context.Context, f machine.Format, x *mat.Dense) (*machine.Decomposition, error) {
		return algorithm(f, x)
	}
}

// attempt is a route under way, or the caller's result.
type attempt struct {
	name, algorithm string
	precision       Precision
	wait            func() (*machine.Decomposition, error)
}

// start runs r on the data, rounded to the precision.
func (r spectralRoute) start(ctx context.Context, d Data, p Precision) attempt {
	a := attempt{name: r.name, algorithm: r.algorithm, precision: p}
	if p == Float32 {
		a.algorithm += "; in float32, but factored in float64 and rounded, as NumPy does"
	}
	a.wait = parallel.Start(ctx, func() (*machine.Decomposition, error) {
		format := machine.Format(p)
		x := format.Round(d.Dense)
		if !machine.Finite(x) {
			return nil, errors.New("an entry overflows float32")
		}
		return r.run(ctx, format, x)
	})
	return a
}

// spectralAudit is one run of a spectralProblem.
type spectralAudit struct {
	spectralProblem
	options  SpectrumOptions
	found    *Spectrum
	attempts []attempt
	truth    *truth.Decomposition
}

// run audits p. found has the header and what the problem already knows.
func (p spectralProblem) run(ctx context.Context, o SpectrumOptions, found *Spectrum) (*Spectrum, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	a := &spectralAudit{spectralProblem: p, options: o, found: found}
	source, err := p.source(ctx, p.data)
	if err == nil {
		err = a.startAttempts(ctx, source)
	}
	if err != nil {
		return nil, err
	}
	found.Routes = make([]SpectrumRoute, len(a.attempts))

	// The exact spectra of the steps of each route need no reference, so they
	// fill the cores while it is proved.
	var work parallel.Group
	if source.Rows*source.Cols > 1<<22 {
		work.SetLimit(1) // memory matters more
	}
	work.Go(func() (err error) {
		if err = a.prove(ctx, source); err != nil {
			cancel()
		}
		return err
	})
	steps := a.traceSteps(ctx, &work)
	if err := work.Wait(); err != nil {
		return a.notProved(err)
	}

	o.Progress("measuring the routes", 0.7)
	a.describeReference(ctx, steps)
	measured := make([]*measurement, len(a.attempts))
	for k, attempt := range a.attempts {
		work.Go(func() error {
			measured[k] = a.measure(ctx, attempt, a.truth)
			found.Routes[k] = a.report(ctx, measured[k], steps, k)
			return ctx.Err()
		})
	}
	if err := work.Wait(); err != nil {
		return nil, err
	}
	a.checkResult(ctx, measured)
	a.applyGates(ctx, measured)
	o.Progress("trying remedies", 0.9)
	a.tryRemedies(ctx)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	found.kept = &kept{factors: a.factors}
	return found, nil
}

// startAttempts starts the routes. The result, if there is one, comes first.
func (a *spectralAudit) startAttempts(ctx context.Context, source linalg.Source) error {
	names := func(routes []spectralRoute) (list []string) {
		for _, r := range routes {
			list = append(list, r.name)
		}
		return list
	}
	o := a.options
	picked, err := o.pickRoutes(names(a.usual), names(a.optional)...)
	switch count := min(source.Rows, source.Cols); {
	case err != nil:
		return err
	case o.Top < 0 || o.Top > count:
		return fmt.Errorf("cannot check the top %d values: the matrix has %d", o.Top, count)
	case o.Result == nil && len(picked) == 0 && (o.MinDigits > 0 || o.MaxBackwardError > 0 || o.Top > 0):
		return errors.New("a gate needs a result or a route to check")
	}
	if o.Result != nil {
		result, err := a.resultAttempt(source.Rows, source.Cols)
		if err != nil {
			return err
		}
		a.attempts = append(a.attempts, result)
	}
	o.Progress("running the routes", 0)
	all := slices.Concat(a.usual, a.optional)
	for _, name := range picked {
		r := all[slices.Index(names(all), name)]
		a.attempts = append(a.attempts, r.start(ctx, a.data, o.Precision))
	}
	return nil
}

func (a *spectralAudit) prove(ctx context.Context, source linalg.Source) (err error) {
	o := a.options
	a.truth, err = truth.Prove(ctx, source, a.symmetric, linalg.Options{
		Digits: o.workingDigits(), MaxBits: o.MaxBits,
		Guess:    a.guessFrom(a.guide, Float64, source),
		Progress: func(done float64) { o.Progress("proving the reference", 0.25+0.45*done) },
	})
	return err
}

// guessFrom offers the short vectors of a route as a first guess, if it ran in
// the given precision or a finer one.
func (a *spectralAudit) guessFrom(name string, p Precision, source linalg.Source) func() mat.Matrix {
	return func() mat.Matrix {
		for _, attempt := range a.attempts {
			if attempt.name != name || attempt.precision.Epsilon() > p.Epsilon() {
				continue
			}
			if d, err := attempt.wait(); err == nil && source.Rows < source.Cols {
				return d.Left
			} else if err == nil {
				return d.Right
			}
		}
		return nil
	}
}

// notProved returns findings that claim nothing, if that is what err means.
func (a *spectralAudit) notProved(err error) (*Spectrum, error) {
	if !errors.Is(err, ErrNotProved) {
		return nil, err
	}
	a.found.Reference = SpectrumReference{
		Proof:  Proof{Reason: err.Error(), Digits: a.options.Digits},
		Values: []Enclosure{}, MaxSin: undefined, Log10Condition: undefined,
	}
	a.found.Routes = []SpectrumRoute{}
	return a.found, err
}

// prepareSpectrum checks the data and the options, and starts the findings.
func prepareSpectrum(audit string, a mat.Matrix, o *SpectrumOptions) (d Data, found *Spectrum, err error) {
	if o.Options, err = o.checked(); err != nil {
		return d, nil, err
	}
	if d, err = asData(a); err != nil {
		return d, nil, err
	}
	return d, &Spectrum{Header: newHeader(audit, d, o.Options)}, nil
}
