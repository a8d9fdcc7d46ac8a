package square

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/precision"
)

// ErrNotDefinite is proved: by a vector v ≠ 0 with vᵀAv ≤ 0.
var ErrNotDefinite = errors.New("the matrix is not positive definite")

// Definite is the proof that a symmetric matrix is positive definite: a lower
// triangular W with a positive diagonal, and W·a·Wᵀ = I + E with ‖E‖_F ≤ 1/4. Here a is
// the matrix scaled on both sides, so that its diagonal is at most 1.
//
// The Cholesky factor of I + E is some I + G with ‖G‖_F ≤ ‖E‖_F. As that factor is
// unique, a's is L = W⁻¹(I + G) = a·Wᵀ·(I + G)⁻ᵀ.
type Definite struct {
	form Form
	a    *fixed.Matrix
	exps []int

	mu   sync.Mutex
	best whitening
}

// whitening is a W with a·Wᵀ and E.
type whitening struct {
	w, factor, e *fixed.Matrix
	distance     precision.Bound
}

func (d *Definite) whiten(ctx context.Context, w *fixed.Matrix) whitening {
	factor := mul(ctx, d.a, w.T())
	e := lessIdentity(mul(ctx, w, factor))
	x := whitening{w, factor, e, e.Frobenius()}
	if ctx.Err() != nil || !positiveDiagonal(w) {
		x.distance = precision.Infinite()
	}
	return x
}

func positiveDiagonal(m *fixed.Matrix) bool {
	n, _ := m.Dims()
	for i := range n {
		if m.Ball(i, i).Sign() <= 0 {
			return false
		}
	}
	return true
}

// unitDiagonal returns the exponents that scale a positive diagonal into [1/4, 1].
func (f Form) unitDiagonal(m *fixed.Matrix) []int {
	side, _ := m.Dims()
	exps := make([]int, side/int(f))
	for i := range exps {
		exps[i] = -m.EntryTop(i*int(f), i*int(f)) >> 1
	}
	return exps
}

// ProveDefinite decides whether an exact symmetric matrix is positive definite. It fails
// with [ErrNotDefinite], a [RankError] or [ErrCap]. Its loop is that of [Factorize].
func ProveDefinite(ctx context.Context, m *fixed.Matrix, form Form, goal Goal) (*Definite, error) {
	if !positiveDiagonal(m) {
		return nil, ErrNotDefinite
	}
	d := &Definite{form: form, exps: form.unitDiagonal(m)}
	d.a = scaled(m, d.exps, d.exps)
	side, _ := m.Dims()
	w, product := fixed.Identity(side), d.a
	for count := range goal.depth(side, side) / leastLevelBits {
		step, err := choleskyLevel(ctx, product)
		if err != nil {
			return nil, err
		}
		const unit = -fixedBits - 8 // W's rows are no shorter than 1/‖a‖
		w = mul(ctx, step, w).Round(unit)
		d.best = d.whiten(ctx, w)
		if d.best.distance.Less(nearIdentity) {
			return d, nil
		}
		if err := ctx.Err(); err != nil { // the product is then not whole, and would pass for indefinite
			return nil, err
		}
		if count == 0 {
			if err := checkRank(ctx, m, form); err != nil {
				return nil, err
			}
		}
		if !positiveDiagonal(w) || 2*w.Top() > goal.depth(side, side) {
			break
		}
		product = fixed.Add(d.best.e, fixed.Identity(side))
	}
	return nil, ErrCap
}

// choleskyLevel returns a lower triangle that brings m nearer to the identity, unless it
// proves that m is not positive definite.
func choleskyLevel(ctx context.Context, m *fixed.Matrix) (*fixed.Matrix, error) {
	if !positiveDiagonal(m) {
		return nil, ErrNotDefinite
	}
	exps := Real.unitDiagonal(m)
	m = scaled(m, exps, exps)
	if m.Top() > 1 { // then a 2×2 minor is negative
		return nil, ErrNotDefinite
	}
	for shift := 0.0; ctx.Err() == nil; shift = max(4*shift, firstNoise) {
		inverse, v := guessCholesky(ctx, m, shift)
		if inverse != nil {
			return scaled(inverse, unscaled, exps), ctx.Err()
		}
		if v == nil || v.IsZero() {
			continue
		}
		if form := mul(ctx, v.T(), mul(ctx, m, v)); form.Ball(0, 0).Sign() <= 0 && ctx.Err() == nil {
			return nil, ErrNotDefinite
		}
	}
	return nil, ctx.Err()
}

// within returns a whitening with ‖E‖_F below 2^wanted, unless the context is cancelled.
// Newton's step takes from W the lower half of E times W, which squares E.
func (d *Definite) within(ctx context.Context, wanted int) whitening {
	d.mu.Lock()
	defer d.mu.Unlock()
	side, _ := d.a.Dims()
	sizeBits := 2*precision.BoundOf(float64(side)).Exp() + 2
	for d.best.distance.Exp() > wanted {
		unit := max(2*d.best.distance.Exp(), wanted) - sizeBits
		half := d.best.e.Round(unit).Gather(side, side, func(i, j int) fixed.Term {
			switch {
			case i > j:
				return fixed.Term{Row: i, Col: j, Sign: 1}
			case i == j:
				return fixed.Term{Row: i, Col: j, Exp: -1, Sign: 1}
			}
			return fixed.Term{}
		})
		next := d.whiten(ctx, fixed.Sub(d.best.w, mul(ctx, half, d.best.w)).Round(unit))
		if !next.distance.Less(d.best.distance) {
			break
		}
		d.best = next
	}
	return d.best
}

// InverseFactor returns the parts of about L⁻¹, for the matrix as it was given, and a bound
// on the 2-norm of their errors, which is about 2^−bits of it. For a, L⁻¹ = (I + G)⁻¹·W.
func (d *Definite) InverseFactor(ctx context.Context, bits int) ([]*fixed.Matrix, precision.Bound) {
	x := d.within(ctx, -bits)
	inverse := scaled(x.w, unscaled, d.exps)
	rad := inverse.Frobenius().Mul(x.distance).Div(precision.Pow2(0).SubDown(x.distance))
	return d.form.parts(d.form.firstColumns(inverse, everyEntry)), rad
}

// Factor encloses each entry of the lower Cholesky factor. Its loop is that of
// [Factorization.Solve].
func (d *Definite) Factor(ctx context.Context, goal Goal) (*Entries, error) {
	n := len(d.exps)
	e := &Entries{form: d.form, rowExps: negated(d.exps), colExps: make([]int, n), zero: choleskyZeros(d.a, d.form)}
	const smallEntryBits = 32 // saves a step, for all but graded factors
	floor, wanted := -goal.depth(n*int(d.form), n*int(d.form)), -goal.Bits-smallEntryBits
	for {
		wanted = max(wanted, floor)
		x := d.within(ctx, wanted-1)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		// L − aWᵀ = −L·Gᵀ. A column of that is at most ‖L‖₂·‖G‖, and ‖L‖₂² ≤ trace(a).
		radius := precision.BoundOf(float64(n)).Sqrt().Mul(x.distance)
		e.mid = d.form.firstColumns(x.factor, func(i, j int) bool { return i >= j })
		e.radii = slices.Repeat([]precision.Bound{radius}, n)
		hidden, next := e.settle(goal, d.gaps(e))
		if e.Unresolved == 0 || wanted == floor || x.distance.Exp() >= wanted {
			return e.useful(goal)
		}
		if hidden > 0 {
			next = min(next, 2*wanted)
		}
		wanted = min(next-smallEntryBits, wanted-1)
	}
}

// gaps returns exponents such that an entry of L which is not zero is at least 2^gap.
// Entry (i, j) is the minor of the first j rows and row i, with the first j + 1 columns,
// over L₀₀² ⋯ Lⱼ₋₁,ⱼ₋₁²·Lⱼⱼ; and the minor is a multiple of a power of two.
func (d *Definite) gaps(e *Entries) func(i, j int) int {
	gaps := sync.OnceValues(func() (rows, cols []int) {
		l := newLattice(d.a, d.form, everyEntry)
		unit, leading := 0, precision.Pow2(0)
		for j := range l.cols {
			pivot := d.form.at(e.mid, j, j).maxAbs().Add(e.radii[j])
			cols = append(cols, unit+l.cols[j]-leading.Mul(pivot).Exp())
			unit += l.rows[j] + l.cols[j]
			leading = leading.Mul(pivot).Mul(pivot)
		}
		return l.rows, cols
	})
	return func(i, j int) int {
		rows, cols := gaps()
		return rows[i] + cols[j]
	}
}
