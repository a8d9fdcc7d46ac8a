package square

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/precision"
)

// refinement is a candidate z for a⁻¹·b with its exact residual. Column j of z is
// within ‖a⁻¹‖·‖rⱼ‖ of the solution.
type refinement struct {
	*Factorization
	*Entries
	b, residual *fixed.Matrix
}

// Solve encloses each entry of the solution for the exact right-hand sides b.
//
// Each turn refines until the radius is what the entries in sight need. The others may
// be zero, so it then tries to prove that, and otherwise digs half as deep again. It
// ends when every entry is resolved, or at the cap.
func (f *Factorization) Solve(ctx context.Context, b *fixed.Matrix, goal Goal) (*Entries, error) {
	r := f.start(b)
	rows, cols := b.Dims()
	gap := r.gaps(ctx)
	floor, wanted := -goal.depth(rows, cols), -goal.Bits
	for {
		reached := r.refine(ctx, max(wanted, floor))
		hidden, next := r.settle(goal, gap)
		if hidden > 0 {
			r.tryRounded(ctx)
			hidden, next = r.settle(goal, gap)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if r.Unresolved == 0 || !reached || wanted <= floor {
			return r.useful(goal)
		}
		if hidden > 0 {
			next = min(next, wanted+wanted/2)
		}
		wanted = next
	}
}

// start scales b like the rows of the matrix, and then each column to about 1.
func (f *Factorization) start(b *fixed.Matrix) *refinement {
	rows, cols := b.Dims()
	down, up := make([]int, cols), make([]int, cols)
	for j := range cols {
		up[j] = math.MinInt
		for i, exp := range f.scaling.rowExps {
			if e := f.form.extent(b, i, j); e.nonzero {
				up[j] = max(up[j], e.top+exp)
			}
		}
		if up[j] == math.MinInt {
			up[j] = 0
		}
		down[j] = -up[j]
	}
	b = scaled(b, f.scaling.rowExps, down)
	entries := &Entries{
		form: f.form, mid: fixed.Zero(rows, cols), rowExps: f.scaling.colExps, colExps: up,
		zero: f.structure.zeros(b, f.form),
	}
	r := &refinement{f, entries, b, b}
	r.bound()
	return r
}

// bound sets the radii from the residual.
func (r *refinement) bound() {
	r.radii = r.residual.T().RowNorms()
	for j, norm := range r.radii {
		r.radii[j] = r.inverseNorm.Mul(norm)
	}
}

// refine brings every radius below 2^wanted, unless that stalls.
func (r *refinement) refine(ctx context.Context, wanted int) (reached bool) {
	const patience = 4 // a step that converges may yet lengthen the residual
	gained := fixed.Zero(r.mid.Dims())
	best, idle := r.widest(), 0
	for r.widest() > wanted && idle < patience && ctx.Err() == nil {
		step := r.approxSolve(ctx, r.residual, false)
		gained = fixed.Add(gained, step)
		r.residual = fixed.Sub(r.residual, mul(ctx, r.a, step))
		r.bound()
		idle++
		if r.widest() < best {
			best, idle = r.widest(), 0
		}
	}
	r.mid = fixed.Add(r.mid, gained)
	return r.widest() <= wanted
}

// tryRounded finds the columns whose solution is a short binary fraction, which
// refinement would only approach. Rounding reveals it, and a zero residual proves it.
func (r *refinement) tryRounded(ctx context.Context) {
	if r.residual.IsZero() {
		return
	}
	rounded := r.mid.Round(r.widest() + 1)
	residuals := fixed.Sub(r.b, mul(ctx, r.a, rounded)).T().RowNorms()
	if !slices.ContainsFunc(residuals, precision.Bound.IsZero) {
		return
	}
	rows, cols := r.mid.Dims()
	choose := func(exact, other *fixed.Matrix) *fixed.Matrix {
		return fixed.Stack(exact, other).Gather(rows, cols, func(i, j int) fixed.Term {
			if !residuals[j].IsZero() {
				i += rows
			}
			return fixed.Term{Row: i, Col: j, Sign: 1}
		})
	}
	r.mid = choose(rounded, r.mid)
	r.residual = choose(fixed.Zero(rows, cols), r.residual)
	r.bound()
}

// gaps returns exponents such that an entry which is not zero is at least 2^gap. By
// Cramer's rule it is det(aᵢ)/det(a), where aᵢ has a column of b for its column i, and
// det(aᵢ) is a multiple of a power of two.
func (r *refinement) gaps(ctx context.Context) func(i, j int) int {
	gaps := sync.OnceValues(func() (rows, cols []int) {
		const roughBits = 8
		re, im := r.Det(ctx, roughBits)
		detTop := number{re, im}.maxAbs().Exp() + sum(r.scaling.rowExps) + sum(r.scaling.colExps)
		l := newLattice(r.a, r.Entries.form, everyEntry)
		whole := l.unit() - detTop
		for _, replaced := range l.cols {
			rows = append(rows, whole-replaced)
		}
		for j := range r.radii {
			bottom := math.MaxInt32 // for a column of zeros, whose solution is zero
			for i, exp := range l.rows {
				if e := r.Entries.form.extent(r.b, i, j); e.nonzero {
					bottom = min(bottom, e.bottom-exp)
				}
			}
			cols = append(cols, bottom)
		}
		return rows, cols
	})
	return func(i, j int) int {
		rows, cols := gaps()
		return rows[i] + cols[j]
	}
}
