package classifier

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/kernel"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/svm"
)

// Spec is the choices that make a problem of a training set.
type Spec struct {
	Kernel kernel.Kernel
	// GammaScale makes the kernel's γ scikit-learn's "scale", for the scaled features.
	GammaScale bool
	Scaling    Scaling
	Costs      Costs
	// Reversed makes the earlier class of each pair +1.
	Reversed bool
	Solver   Solver
}

// Solver has the settings of the routes; see verify.SVMOptions.
type Solver struct {
	Tolerance     float64
	MaxIterations int
	NoRemedies    bool
}

// Problem is the training of a classifier.
type Problem struct {
	*Training
	Spec
	// Scaled is Data after the scaling, and Points has its rows that have weight.
	Scaled, Points input.Matrix
	Pairs          []Pair

	scaledTest input.Matrix
	// optional says that the problem only serves to explain or mend a result of another.
	optional bool
	// proved is the last reference, for the route that needs the true support set.
	proved atomic.Pointer[Reference]
}

// Pair is the problem of two classes. Its X is set only in a reference.
type Pair struct {
	svm.Problem
	// Classes has the class −1 and the class +1, and Points lists theirs.
	Classes [2]int
	Points  []int
}

type (
	job     = audit.Job[*Model]
	attempt = audit.Attempt[*Model, *Measurement]
)

// Pose checks a spec, and fills in its defaults.
func (t *Training) Pose(s Spec) (*Problem, error) {
	p := &Problem{Training: t, Spec: s}
	if err := cmp.Or(p.Solver.fill(len(t.Rows)), s.Costs.check(len(t.Classes.pairs())), p.scale()); err != nil {
		return nil, err
	}
	for k, classes := range t.Classes.pairs() {
		if s.Reversed {
			classes = [2]int{classes[1], classes[0]}
		}
		pair := Pair{Classes: classes}
		for i, class := range t.ClassOf {
			if sign := pair.sign(class); sign != 0 {
				pair.Points = append(pair.Points, i)
				pair.Y = append(pair.Y, sign)
			}
		}
		pair.Kernel = p.Kernel
		pair.Floats = pickRows(p.Points, pair.Points).Dense
		var err error
		if pair.Costs, err = t.bounds(s.Costs, k, pair.Points); err != nil {
			return nil, err
		}
		p.Pairs = append(p.Pairs, pair)
	}
	return p, nil
}

// sign is ±1 for the pair's classes, and else 0.
func (p Pair) sign(class int) int {
	switch class {
	case p.Classes[0]:
		return -1
	case p.Classes[1]:
		return 1
	}
	return 0
}

const (
	// usualTolerance is that of LIBSVM, scikit-learn and e1071.
	usualTolerance = 1e-3
	// An iteration visits each point, and SMO is given at least leastVisits and at most
	// mostVisits of them.
	leastVisits, mostVisits = 20_000_000, 5_000_000_000
	iterationsPerPoint      = 100
	mostIterations          = 1_000_000
)

func (s *Solver) fill(points int) error {
	s.Tolerance = cmp.Or(s.Tolerance, usualTolerance)
	usual := max(leastVisits/points, iterationsPerPoint*points)
	s.MaxIterations = cmp.Or(s.MaxIterations, min(usual, mostIterations, int(mostVisits/float64(points))))
	switch {
	case !(s.Tolerance > 0) || math.IsInf(s.Tolerance, 0):
		return fmt.Errorf("the stopping tolerance must be positive and finite, not %g", s.Tolerance)
	case s.MaxIterations < 0:
		return fmt.Errorf("the cap on iterations must be positive, not %d", s.MaxIterations)
	}
	return nil
}

func (p *Problem) scale() error {
	if p.Kernel.Name == kernel.Precomputed && p.Scaling != Unscaled {
		return errors.New("a precomputed kernel has no features to centre or scale; leave that out")
	}
	scaling, err := p.Scaling.fit(p.Data.Dense)
	if err != nil {
		return err
	}
	if p.Scaled, err = scaling.apply(p.Data); err != nil {
		return err
	}
	p.Points = pickRows(p.Scaled, p.Rows)
	if p.GammaScale {
		p.Kernel.Gamma = kernel.ScaledGamma(p.Scaled.Dense)
		if p.Kernel.Gamma.Sign() == 0 {
			return errors.New("gamma is beyond float64's range for these features; scale them")
		}
	}
	if p.test.Dense == nil {
		return nil
	}
	if p.scaledTest, err = scaling.apply(p.test); err != nil {
		return fmt.Errorf("the test set: %w", err)
	}
	return nil
}

// Reverses says whether naming a class as +1 reverses the usual order. "" does not.
func (t *Training) Reverses(positive string) (bool, error) {
	if positive == "" {
		return false, nil
	}
	if len(t.Classes) > 2 {
		return false, fmt.Errorf("--positive picks one of two classes, and there are %d; leave it out", len(t.Classes))
	}
	class, err := t.Classes.find(positive)
	return class == 0, err
}

// variant poses another problem on the same data, which the audit can do without.
func (p *Problem) variant(s Spec) (*Problem, error) {
	other, err := p.Pose(s)
	if err != nil {
		return nil, err
	}
	other.optional = true
	return other, nil
}

// Audit returns the problem as the driver takes it.
func (p *Problem) Audit() *audit.Problem[*Model, *Measurement] {
	return &audit.Problem[*Model, *Measurement]{
		Subject: "SVM", Input: p.Data.Format, Routes: p.routes(), Entries: (*Model).entries,
		Prove: func(ctx context.Context, j *job) (audit.Reference[*Model, *Measurement], error) {
			r, err := p.prove(ctx, j)
			if err != nil {
				return nil, err
			}
			return r, nil
		},
	}
}

// quickDigits, with the bits that every proof has to spare, measure a float64 model's
// errors to 1%. Where they do not, the measurement asks for the full proof.
const quickDigits = 10

func (p *Problem) prove(ctx context.Context, j *job) (*Reference, error) {
	if r := p.proved.Load(); r != nil && p.optional {
		return r, nil
	}
	r := &Reference{Problem: p, Quick: j.Quick, Digits: j.Working}
	if j.Quick {
		r.Digits = quickDigits
	}
	limits := svm.Limits{Digits: r.Digits, MaxBits: j.MaxBits, Optional: p.optional, Peers: len(p.Pairs) - 1}
	for k, pair := range p.Pairs {
		j.Progress("proving the optimum", float64(k)/float64(len(p.Pairs)))
		var start []float64
		if len(j.Results) > 0 && (j.Quick || p.optional) {
			start = p.own(j.Results[0].Answer, k).Alpha
		}
		var err error
		if pair.X, err = pickRows(p.Points, pair.Points).Problem(); err != nil {
			return nil, err
		}
		optimum, err := svm.Prove(ctx, pair.Problem, start, limits)
		if err != nil {
			return nil, p.failureIn(pair, err)
		}
		r.Optima = append(r.Optima, optimum)
	}
	p.proved.Store(r)
	return r, nil
}

// failureIn says which pair an error is about, in the numbers of the rows.
func (p *Problem) failureIn(pair Pair, err error) error {
	if conflict, ok := errors.AsType[*svm.ConflictError](err); ok {
		return &svm.ConflictError{First: p.rowOf(pair, conflict.First), Second: p.rowOf(pair, conflict.Second)}
	}
	if len(p.Pairs) == 1 {
		return err
	}
	if unproved, ok := errors.AsType[*svm.NotProvedError](err); ok {
		return &svm.NotProvedError{Reason: p.nameOf(pair) + ": " + unproved.Reason}
	}
	return fmt.Errorf("%s: %w", p.nameOf(pair), err)
}

// rowOf is the row in Data of a pair's point.
func (p *Problem) rowOf(pair Pair, point int) int { return p.Rows[pair.Points[point]] }

// ClassesOf names a pair's class −1 and its class +1.
func (p *Problem) ClassesOf(pair Pair) []string {
	return []string{p.Classes[pair.Classes[0]], p.Classes[pair.Classes[1]]}
}

func (p *Problem) nameOf(pair Pair) string {
	return fmt.Sprintf("%.30s against %.30s", p.Classes[pair.Classes[0]], p.Classes[pair.Classes[1]])
}

// The names of the routes.
const (
	RouteSMO     = "smo"
	RouteCache32 = "smo-cache32"
	RouteKKT     = "kkt"
)

// routes have no Loss: a spoiled model can have errors of their size, so a likeness
// needs more than that.
func (p *Problem) routes() []audit.Route[*Model] {
	smo := func(cache32 bool) runner {
		return p.smo(svm.SMOSettings{Cache32: cache32, Tolerance: p.Solver.Tolerance, RunOn: true})
	}
	return []audit.Route[*Model]{
		{Name: RouteSMO, Run: smo(false), Algorithm: audit.Described("SMO with second-order working sets")},
		{
			Name: RouteCache32, Run: smo(true),
			Algorithm: audit.Described("the same SMO on kernel rows rounded to float32, as LIBSVM caches them"),
		},
		{
			Name: RouteKKT, Run: p.direct, AfterProof: true,
			Algorithm: audit.Described(
				"the KKT system of the true support set, from the rounded kernel matrix, by LU in float64"),
		},
	}
}

type runner = func(context.Context, machine.Format) (*Model, error)

func (p *Problem) smo(settings svm.SMOSettings) runner {
	settings.MaxIterations = p.Solver.MaxIterations
	return func(ctx context.Context, f machine.Format) (*Model, error) {
		inFormat := settings
		inFormat.Format = f
		m, runOn := &Model{}, &Model{}
		for _, pair := range p.Pairs {
			stopped, last, err := svm.SMO(ctx, pair.Problem, inFormat)
			if err != nil {
				return nil, err
			}
			m.add(stopped)
			runOn.add(last)
		}
		if settings.RunOn {
			m.RunOn = runOn
		}
		return m, nil
	}
}

func (p *Problem) direct(ctx context.Context, f machine.Format) (*Model, error) {
	r := p.proved.Load()
	if r == nil {
		return nil, errors.New("it needs the true support set")
	}
	m := &Model{}
	for _, optimum := range r.Optima {
		pair, err := optimum.Direct(ctx, f)
		if err != nil {
			return nil, err
		}
		m.Pairs = append(m.Pairs, pair)
	}
	return m, nil
}
