package verify

// The paths that users compute, in machine precision.

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/machine"
)

// maxRouteEntries is the largest generated Φ that the routes are given.
const maxRouteEntries = 50_000_000

var errRouteTooLarge = errors.New("the feature matrix is too large to hold in machine precision")

// flowRoute is one way of evaluating the closed form.
type flowRoute struct {
	gram  bool
	naive bool // 1 − exp in place of −expm1
	// nonPositive gives the eigenvalue to use for a computed λ ≤ 0. If it is nil, the mode is dropped.
	nonPositive func(lambda float64) float64
	note        string
}

var flowRoutes = map[string]flowRoute{
	"svd":         {note: "with expm1; it forms no Gram matrix, and drops σ = 0"},
	"naive":       {naive: true, note: "with 1 − exp in place of expm1; it forms no Gram matrix, and drops σ = 0"},
	"gram":        {gram: true, note: "with expm1; it drops λ ≤ 0"},
	"gram-clamp":  {gram: true, nonPositive: func(float64) float64 { return 0 }, note: "with expm1; it takes λ ≤ 0 as 0, which grows like t"},
	"gram-signed": {gram: true, nonPositive: func(l float64) float64 { return l }, note: "with expm1; it takes λ ≤ 0 as computed, which grows like eᵗ"},
}

func (r flowRoute) algorithm(wide bool, rcond float64) string {
	text := "SVD of Φ (gonum's Dgesvd), "
	if r.gram {
		text = fmt.Sprintf("eigendecomposition of %s (gonum's Dsyev), ", map[bool]string{false: "ΦᵀΦ", true: "ΦΦᵀ"}[wide])
	}
	if text += r.note; rcond > 0 {
		text += fmt.Sprintf("; it also cuts off σ ≤ %g·σ₁", rcond)
	}
	return text
}

// startRoutes sets the decompositions going while the reference is proved.
func (a *flowAudit) startRoutes(ctx context.Context) {
	if len(a.routes) == 0 || a.Features != nil && a.train.X.Rows > maxRouteEntries/a.train.X.Cols {
		return
	}
	a.machine = newMachineSystem(ctx, a.floats(ctx), a.targets.Dense, a.Precision)
	for _, name := range a.routes {
		go flowRoutes[name].decomposition(a.machine)
	}
}

func (a *flowAudit) floats(ctx context.Context) *mat.Dense {
	if a.Features == nil {
		return a.data.Dense
	}
	return a.train.X.Floats(ctx)
}

// svdForGuess returns the machine system if its SVD is computed anyway.
func (a *flowAudit) svdForGuess() *machineSystem {
	if slices.ContainsFunc(a.routes, func(name string) bool { return !flowRoutes[name].gram }) {
		return a.machine
	}
	return nil
}

func (r flowRoute) decomposition(s *machineSystem) (*machine.Decomposition, error) {
	if r.gram {
		return s.gram()
	}
	return s.svd()
}

// pathSettings say which path a route computes.
type pathSettings struct {
	times []float64
	steps bool
	// rate is 0 for 1/λmax.
	rate, ridge, rcond float64
}

// run returns a row of coefficients for each time, and how many λ ≤ 0 it met.
func (r flowRoute) run(s *machineSystem, p pathSettings) (coef *mat.Dense, nonPositive int, err error) {
	d, err := r.decomposition(s)
	if err != nil {
		return nil, 0, err
	}
	// The coefficients are (factors ∘ projections)·basisᵀ, and then times Φ for a wide Gram route.
	basis, projections := d.Right, s.product(d.Left.T(), s.y)
	switch {
	case r.gram && s.wide():
		basis = d.Left
	case r.gram:
		projections = s.product(d.Right.T(), s.product(s.x.T(), s.y))
	}
	factors := mat.NewDense(len(p.times), len(d.Values), nil)
	for i := range d.Values {
		if r.gram && d.Squares[i] <= 0 {
			nonPositive++
		}
		if factor := r.filter(s, d, i, p); factor != nil {
			for k, t := range p.times {
				factors.Set(k, i, factor(t)*projections.At(i, 0))
			}
		}
	}
	coef = s.product(s.Round(factors), basis.T())
	if r.gram && s.wide() {
		coef = s.product(coef, s.x)
	}
	return coef, nonPositive, nil
}

// filter returns mode i's factor as a function of time, or nil if the mode is dropped.
func (r flowRoute) filter(s *machineSystem, d *machine.Decomposition, i int, p pathSettings) func(t float64) float64 {
	round := func(x float64) float64 { return x }
	if s.Format == machine.Float32 {
		round = func(x float64) float64 { return float64(float32(x)) }
	}
	sigma := d.Values[i]
	lambda, largest := round(sigma*sigma), round(d.Values[0]*d.Values[0])
	if r.gram {
		lambda, largest = d.Squares[i], d.Squares[0]
	}
	switch {
	case r.nonPositive != nil && lambda <= 0 && p.rcond == 0:
		lambda = r.nonPositive(lambda)
	case sigma <= p.rcond*d.Values[0]:
		return nil
	}
	rows, cols := s.x.Dims()
	unit, shifted := 1/(float64(rows)*float64(cols)), round(lambda+p.ridge)
	if p.steps && p.rate == 0 {
		unit = 1 / round(largest+p.ridge)
	} else if p.steps {
		unit *= p.rate
	}
	speed := round(shifted * unit)
	return func(t float64) float64 {
		done := round(r.done(speed, t, p.steps, round))
		switch {
		case r.gram && shifted == 0:
			return round(t * unit)
		case r.gram:
			return round(done / shifted)
		case p.ridge == 0:
			return round(done / sigma)
		}
		return round(done * round(sigma/shifted))
	}
}

// done is 1 − exp(−speed·t), or 1 − (1 − speed)^t for steps.
func (r flowRoute) done(speed, t float64, steps bool, round func(float64) float64) float64 {
	switch {
	case t == 0:
		return 0
	case math.IsInf(t, 0) && speed >= 0:
		return 1
	case steps && (r.naive || speed >= 1):
		return 1 - round(math.Pow(round(1-speed), t))
	case steps:
		return -math.Expm1(round(t * round(math.Log1p(-speed))))
	case r.naive:
		return 1 - round(math.Exp(round(-speed*t)))
	}
	return -math.Expm1(round(-speed * t))
}
