package flow

// The paths that users compute, in machine precision.

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

// formula is one way of evaluating the closed form.
type formula struct {
	name      string
	onRequest bool
	gram      bool
	naive     bool // 1 − exp in place of −expm1
	// nonPositive gives the eigenvalue to use for a computed λ ≤ 0. If it is nil, the mode is dropped.
	nonPositive func(lambda float64) float64
	note        string
}

var (
	bySVD    = formula{name: "svd", note: "with expm1; it forms no Gram matrix, and drops σ = 0"}
	formulas = []formula{
		bySVD,
		{name: "gram", gram: true, note: "with expm1; it drops λ ≤ 0"},
		{
			name: "naive", naive: true,
			note: "with 1 − exp in place of expm1; it forms no Gram matrix, and drops σ = 0",
		},
		{
			name: "gram-clamp", onRequest: true, gram: true, nonPositive: func(float64) float64 { return 0 },
			note: "with expm1; it takes λ ≤ 0 as 0, which grows like t",
		},
		{
			name: "gram-signed", onRequest: true, gram: true, nonPositive: func(lambda float64) float64 { return lambda },
			note: "with expm1; it takes λ ≤ 0 as computed, which grows like eᵗ",
		},
	}
)

func (p *path) routes() (routes []audit.Route[Answer]) {
	for _, f := range formulas {
		routes = append(routes, audit.Route[Answer]{
			Name: f.name, Algorithm: audit.Described(p.algorithm(f)), OnRequest: f.onRequest,
			AfterProof: p.Times == nil, Run: p.run(f, func(machine.Format) float64 { return p.RCond }),
		})
	}
	return routes
}

func (p *path) algorithm(f formula) string {
	text := "SVD of Φ, "
	if f.gram && p.Train.X.Rows < p.Train.X.Cols {
		text = "eigendecomposition of ΦΦᵀ, "
	} else if f.gram {
		text = "eigendecomposition of ΦᵀΦ, "
	}
	text += f.note
	if p.RCond > 0 {
		text += fmt.Sprintf("; it also cuts off σ ≤ %g·σ₁", p.RCond)
	}
	return text
}

// stored is the training sample in a format.
type stored struct {
	machine.Stored
	machine.Format
	y *mat.Dense
}

func (p *path) store(ctx context.Context, f machine.Format) (*stored, error) {
	cache := &p.float64
	if f == machine.Float32 {
		cache = &p.float32
	}
	return cache.Get(ctx, func() (*stored, error) {
		x, err := p.Floats(ctx)
		if err != nil {
			return nil, err
		}
		return &stored{f.Store(x), f, f.Round(p.Targets)}, nil
	})
}

func (p *path) decompose(ctx context.Context, gram bool, f machine.Format) (*stored, *machine.Decomposition, error) {
	s, err := p.store(ctx, f)
	if err != nil {
		return nil, nil, err
	}
	decompose := s.Stored.SVD
	if gram {
		decompose = s.Stored.Gram
	}
	d, err := decompose()
	return s, d, err
}

// startRoutes sets their decompositions going, which need no times. It returns the
// float64 SVD if that is among them.
func (p *path) startRoutes(ctx context.Context, j *job) (svd func() (*machine.Decomposition, error)) {
	for _, f := range formulas {
		if !j.Runs(f.name) {
			continue
		}
		wait := parallel.Start(ctx, func() (*machine.Decomposition, error) {
			_, d, err := p.decompose(ctx, f.gram, j.Format)
			return d, err
		})
		if !f.gram && j.Format == machine.Float64 {
			svd = wait
		}
	}
	return svd
}

// run makes a route of a formula, with a cut-off.
func (p *path) run(f formula, rcond func(machine.Format) float64) func(context.Context, machine.Format) (Answer, error) {
	return func(ctx context.Context, format machine.Format) (Answer, error) {
		times := p.Times
		if times == nil {
			var err error
			times, err = p.grid.Get(ctx, func() ([]float64, error) { return nil, errors.New("the proof picked no times") })
			if err != nil {
				return Answer{}, err
			}
		}
		s, d, err := p.decompose(ctx, f.gram, format)
		if err != nil {
			return Answer{}, err
		}
		e := evaluation{formula: f, stored: s, Decomposition: d, Dynamics: p.Dynamics, rcond: rcond(format)}
		return e.at(p.approxClock(times)), nil
	}
}

// evaluation is one run of a formula.
type evaluation struct {
	formula
	*stored
	*machine.Decomposition
	trajectory.Dynamics
	rcond float64
}

// at returns (factors ∘ projections)·basisᵀ, and then times Φ for a wide Gram route.
func (e evaluation) at(times []float64) (a Answer) {
	basis, projections := e.Right, e.Mul(e.Left.T(), e.y)
	switch {
	case e.gram && e.Wide():
		basis = e.Left
	case e.gram:
		projections = e.Mul(e.Right.T(), e.Mul(e.X.T(), e.y))
	}
	_, targets := e.y.Dims()
	factors := mat.NewDense(len(times)*targets, len(e.Values), nil)
	for i := range e.Values {
		if e.gram && e.Squares[i] <= 0 {
			a.NonPositive++
		}
		factor := e.filter(i)
		for k := 0; k < len(times) && factor != nil; k++ {
			size := factor(times[k])
			for t := range targets {
				factors.Set(k*targets+t, i, e.Nearest(size*projections.At(i, t)))
			}
		}
	}
	rows := input.Matrix{Dense: e.Mul(factors, basis.T())}
	if e.gram && e.Wide() {
		rows.Dense = e.Mul(rows.Dense, e.X)
	}
	a.Coef = input.Assemble(len(times), e.X.RawMatrix().Cols*targets, func(k, j int) (*input.Matrix, int, int) {
		return &rows, k*targets + j%targets, j / targets
	})
	return a
}

// filter returns mode i's factor as a function of time, or nil if the mode is dropped.
func (e evaluation) filter(i int) func(t float64) float64 {
	round, sigma := e.Nearest, e.Values[i]
	lambda, largest := round(sigma*sigma), round(e.Values[0]*e.Values[0])
	if e.gram {
		lambda, largest = e.Squares[i], e.Squares[0]
	}
	switch {
	case e.nonPositive != nil && lambda <= 0 && e.rcond == 0:
		lambda = e.nonPositive(lambda)
	case sigma <= e.rcond*e.Values[0]:
		return nil
	}
	rows, cols := e.X.Dims()
	ridge := trajectory.Nearest(e.Ridge)
	unit := 1 / (float64(rows) * float64(cols))
	if e.Steps && e.Rate == nil {
		unit = 1 / round(largest+ridge)
	} else if e.Steps {
		unit *= trajectory.Nearest(e.Rate)
	}
	shifted := round(lambda + ridge)
	speed := round(shifted * unit)
	return func(t float64) float64 {
		done := round(e.done(speed, t, e.Steps, round))
		switch {
		case e.gram && shifted == 0:
			return round(t * unit)
		case e.gram:
			return round(done / shifted)
		case ridge == 0:
			return round(done / sigma)
		}
		return round(done * round(sigma/shifted))
	}
}

// done is 1 − exp(−speed·t), or 1 − (1 − speed)^t for steps.
func (f formula) done(speed, t float64, steps bool, round func(float64) float64) float64 {
	switch {
	case t == 0:
		return 0
	case math.IsInf(t, 0) && speed >= 0:
		return 1
	case steps && (f.naive || speed >= 1):
		return 1 - round(math.Pow(round(1-speed), t))
	case steps:
		return -math.Expm1(round(t * round(math.Log1p(-speed))))
	case f.naive:
		return 1 - round(math.Exp(round(-speed*t)))
	}
	return -math.Expm1(round(-speed * t))
}
