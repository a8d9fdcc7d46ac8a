package lstsq

// What cut-offs and rounding the input do to the solution, in exact arithmetic.

import (
	"context"
	"slices"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

// scikitLearnCutoff is the default of LinearRegression since version 1.9.
const scikitLearnCutoff = 1e-6

// Cutoff is the solution without the singular values up to RCond·σ₁; verify.Cutoff
// explains the fields.
type Cutoff struct {
	Name     string
	RCond    float64
	Centered bool
	Dropped  int
	Solution
	RelError   precision.Ball
	Worst      int
	Directions []Direction
}

// Direction is a right singular vector that a cut-off drops.
type Direction struct {
	// Index counts from 0.
	Index      int
	Log10Ratio float64
	// Weights has an entry for each of Names, and Coefficient is the first target's
	// solution along them.
	Names       []string
	Weights     []float64
	Coefficient float64
}

// cutAt returns the solution under a cut-off, or nil if that drops nothing.
func (r *Reference) cutAt(ctx context.Context, rcond float64) (*Solution, error) {
	keep, _ := r.Modes.Above(rcond)
	if keep == r.Modes.Rank() {
		return nil, nil
	}
	cut, err := r.end(ctx, keep)
	return &cut, err
}

// recentred returns the reference with the intercept outside the norm if it is inside
// here, and the other way round.
func (r *Reference) recentred(ctx context.Context) (*Reference, error) {
	return r.asides.recentred.Get(ctx, func() (*Reference, error) {
		return r.aside(ctx, r.with(func(m *Model) { m.InterceptNorm = r.otherNorm() }))
	})
}

func (m Model) otherNorm() string {
	if m.IsCentered() {
		return Inside
	}
	return Outside
}

// Cutoffs lists those of the usual cut-offs that drop a nonzero singular value. The first
// is that of the route svd, if ofRoute. The error is that of one that was not worked out.
func (r *Reference) Cutoffs(ctx context.Context, f machine.Format) (list []Cutoff, ofRoute bool, err error) {
	add := func(name string, rcond float64, on *Reference) {
		cut, failure := on.cutAt(ctx, rcond)
		if failure != nil {
			err = failure
		} else if cut != nil {
			list = append(list, r.describeCutoff(ctx, name, rcond, on, *cut))
		}
	}
	switch {
	case r.RCond != nil:
		add("rcond", *r.RCond, r)
	case f == machine.Float32:
		add("default", r.Cutoff(f), r)
	default:
		add("numpy", r.Cutoff(f), r)
	}
	ofRoute = list != nil
	// The centred singular values interlace these, so they spread no further.
	if keep, _ := r.Modes.Above(scikitLearnCutoff); r.HasRidge() || keep == r.Modes.Rank() {
		return list, ofRoute, err
	}
	centered := r
	if r.Intercept && !r.IsCentered() {
		if centered, err = r.recentred(ctx); err != nil {
			return list, ofRoute, err
		}
	}
	add("scikit-learn", scikitLearnCutoff, centered)
	return list, ofRoute, err
}

// describeCutoff compares the true solution with one that was cut in the modes of on.
func (r *Reference) describeCutoff(ctx context.Context, name string, rcond float64, on *Reference, cut Solution) Cutoff {
	const mostDirections, bits = 10, audit.ErrorBits
	m := on.Modes
	keep, _ := m.Above(rcond)
	c := Cutoff{Name: name, RCond: rcond, Centered: on.IsCentered(), Dropped: m.Rank() - keep, Solution: cut}
	var moves []precision.Ball
	truths := r.Values()
	for k, v := range cut.Values() {
		moves = append(moves, v.Sub(truths[k], bits))
		if bySize(moves[k], moves[c.Worst]) > 0 {
			c.Worst = k
		}
	}
	c.RelError = r.distance(asValues(cut.Values()), truths)

	var names []string
	for _, j := range on.solved() {
		names = append(names, on.names[j])
	}
	ridge := precision.FromFloat64(trajectory.Nearest(r.Ridge))
	vectors, projections := m.Directions(ctx, keep, min(keep+mostDirections, m.Rank()))
	for i, v := range vectors.Vectors(ctx) {
		lambda := m.Lambdas[keep+i]
		c.Directions = append(c.Directions, Direction{
			Index: keep + i, Log10Ratio: lambda.MaxAbs().Div(m.Lambdas[0].MaxAbs()).Log10() / 2,
			Names: names, Weights: v.ApproxFloats().RawRowView(0),
			Coefficient: projections[i].Mul(lambda.Sqrt(bits), bits).Div(lambda.Add(ridge, bits), bits).Float64(),
		})
	}
	return c
}

// roundedTo returns the design with its predictors, and its targets too if so asked,
// stored in a format. It is nil if they overflow or are summed, or if that changes nothing.
func (d *design) roundedTo(f machine.Format, targetsToo bool) *design {
	x, y := d.X, d.Y
	if x.Sums != nil {
		return nil
	}
	if d.Poly > 1 {
		x = powersOf(x, d.Poly)
	}
	rounded := input.Matrix{Dense: f.Round(x.Dense), Columns: d.predictorNames()}
	if targetsToo {
		y = input.Matrix{Dense: f.Round(y.Dense), Columns: y.Columns}
	}
	finite := !slices.ContainsFunc(machine.Rows(rounded.Dense, y.Dense), func(row []float64) bool { return !machine.AllFinite(row) })
	if !finite || x.Equals(rounded.Dense) && (!targetsToo || d.Y.Equals(y.Dense)) {
		return nil
	}
	m := d.Model
	m.X, m.Y = rounded, y
	m.Poly = 0
	return newDesign(m)
}

// IfStored returns the errors of the exact solution of the problem that the routes store
// in a format. It is nil if that is this problem, or cannot be proved.
func (r *Reference) IfStored(ctx context.Context, f machine.Format) []audit.Range {
	d := r.roundedTo(f, true)
	if d == nil {
		return nil
	}
	rounded, err := r.aside(ctx, d)
	if err != nil {
		return nil
	}
	return r.Errors(rounded.Solution)
}
