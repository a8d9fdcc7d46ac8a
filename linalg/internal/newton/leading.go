package newton

// Candidates for one end of the spectrum, and the count of the values beyond them.

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/internal/krylov"
	"github.com/truedigits/truedigits/linalg/internal/residual"
)

// End is a set of signs: the values that are wanted have the largest sign·λ for one of them.
type End []float64

// Key is large for the values that are wanted.
func (e End) Key(value float64) float64 {
	key := math.Inf(-1)
	for _, sign := range e {
		key = max(key, sign*value)
	}
	return key
}

const (
	// spare is how many more pairs than it needs the search keeps track of.
	spare = 6
	// wholeOrder is the order up to which it costs less to solve the whole eigenproblem.
	wholeOrder = 150
	// The search takes at least and at most so many steps between two attempts at a proof.
	leastSteps, mostSteps = 8, 400
)

// others is what it takes to correct the candidates along all other eigenvectors.
type others struct {
	Problem
	apply krylov.Apply
	// Beyond limit there are only the candidates' keys, and the others seem to begin a gap below it.
	limit, gap, spread float64
	// factors has for each sign the factor that proved that.
	factors map[float64]*dense.Matrix
}

// Leading returns candidates for at least as many values at one end as the answer has,
// with a Rest; or nil. It stops only at a relative gap that is wider than clusterGap.
func (p Problem) Leading(ctx context.Context, end End, clusterGap float64) *Candidates {
	o := &others{Problem: p, apply: func(x dense.Matrix) dense.Matrix { return times(ctx, x, p.A) }}
	form := func() residual.Formed { return p.Form(ctx) }
	if p.Singular {
		gram := p.Form(ctx)
		o.apply = func(x dense.Matrix) dense.Matrix { return dense.Mul(ctx, x, gram.Matrix) }
		form = func() residual.Formed { return residual.Formed{Matrix: gram.Clone(), Error: gram.Error} }
		clusterGap *= 2
	}
	width := min(len(p.Values)+spare, p.Order())
	search := krylov.NewSearch(ctx, o.apply, end.Key, p.firstBasis(ctx), width)
	proved := func(count int) *Candidates {
		rest := o.count(ctx, form, search, end, count)
		if rest == nil {
			return nil
		}
		c := p.fromShort(ctx, search.Values[:count], search.Vectors.RowRange(0, count), epsilon64)
		if c != nil {
			c.Rest, c.others = rest, o
		}
		return c
	}
	if search == nil {
		return nil
	}
	if o.presumeGap(search, end, clusterGap) {
		if c := proved(len(p.Values)); c != nil {
			return c
		}
	}
	// If the count fails, a value is missing or the next one is closer than it seemed.
	for _, certainty := range []float64{4, 64, 4096} {
		count := o.findGap(ctx, search, end, clusterGap, certainty)
		if count == 0 {
			return nil
		}
		if c := proved(count); c != nil {
			return c
		}
	}
	return nil
}

func (p Problem) firstBasis(ctx context.Context) dense.Matrix {
	const manyShare = 4 // of the values, beyond which a search gains nothing
	switch n := p.Order(); {
	case n <= wholeOrder || manyShare*len(p.Values) > n:
		return dense.Identity(n)
	case p.Vectors[residual.Short].Rows > 0:
		return p.Vectors[residual.Short]
	case p.Vectors[residual.Long].Rows > 0:
		return times(ctx, p.Vectors[residual.Long], p.A)
	default:
		return dense.New(0, n)
	}
}

// converged is the share of the gap that a residual must be below for Newton's method.
const converged = 0x1p-20

// presumeGap reports whether the answer's pairs of a large matrix are so good that it pays to
// try the count without looking for the next value. The limit is then just below the last
// pair: the next value is seldom much closer to that than the pairs are to each other.
func (o *others) presumeGap(search *krylov.Search, end End, clusterGap float64) bool {
	const leastOrder, share = 500, 0x1p-7
	count := len(o.Values)
	if o.Order() < leastOrder || count >= len(search.Values) {
		return false
	}
	last := end.Key(search.Values[count-1])
	spacing := last - end.Key(search.Values[count]) // at least the true gap
	if count > 1 {
		spacing = min(spacing, end.Key(search.Values[count-2])-last)
	} else {
		spacing /= math.Sqrt(float64(o.Order()))
	}
	o.gap, o.spread = spacing/2, search.Spread
	o.limit = last - share*spacing
	return share*spacing > o.leastGap(last, clusterGap) &&
		floats.Max(search.Residuals[:count]) <= converged*spacing
}

// findGap searches until the wanted pairs, and perhaps a few more, are close enough
// for Newton's method and the next value seems to lie clearly below them: its residual
// is less than the gap over certainty. It returns how many pairs that is, or 0.
func (o *others) findGap(ctx context.Context, search *krylov.Search, end End, clusterGap, certainty float64) int {
	n, wanted := o.Order(), len(o.Values)
	mostWidth := min(n, 2*wanted+wholeOrder)
	alive := true
	for step := 0; step <= mostSteps && ctx.Err() == nil; step++ {
		count, gap := o.firstGap(search, end, clusterGap)
		if count == 0 {
			if len(search.Values) == mostWidth {
				return 0
			}
			if !search.Widen(ctx, min(len(search.Values)+spare, mostWidth)) {
				return 0
			}
			alive = true
			continue
		}
		tolerance := max(converged*gap, float64(n)*epsilon64*search.Spread/4)
		distinct := floats.Max(search.Residuals[:count]) <= tolerance && certainty*search.Residuals[count] <= gap
		if distinct && step >= leastSteps || !alive || step == mostSteps {
			o.gap, o.spread = gap/2, search.Spread
			o.limit = end.Key(search.Values[count-1]) - o.gap
			return count
		}
		alive = search.Step(ctx, tolerance)
	}
	return 0
}

// firstGap returns the first gap after the wanted Ritz values that a proof can use, and
// how many values come before it; or zeros.
func (o *others) firstGap(search *krylov.Search, end End, clusterGap float64) (count int, gap float64) {
	for count = o.reach(search, end, clusterGap); count < len(search.Values); count++ {
		last := end.Key(search.Values[count-1])
		if gap = last - end.Key(search.Values[count]); gap > o.leastGap(last, clusterGap) {
			return count, gap
		}
	}
	return 0, 0
}

// reach is how many Ritz pairs are wanted: as many as the answer has or, if it has skipped
// a few, all down to its last. That lets a verdict say which values it has instead.
func (o *others) reach(search *krylov.Search, end End, clusterGap float64) int {
	count := len(o.Values)
	least := math.Inf(1)
	for _, value := range o.Values {
		if o.Singular {
			value *= value
		}
		least = min(least, end.Key(value))
	}
	for j := count - 1; j < min(count+spare, len(search.Values)); j++ {
		if math.Abs(end.Key(search.Values[j])-least) <= clusterGap*math.Abs(least) {
			return j + 1
		}
	}
	return count
}

// leastGap is the narrowest gap below a key that ends a cluster, and that the count can tell.
// The factorisation's shift is about n·u times the trace of limit·I − M.
func (o *others) leastGap(key, clusterGap float64) float64 {
	n, size := float64(o.Order()), o.A.Size()
	trace := n*math.Abs(key) + 2*math.Sqrt(n)*size
	if o.Singular {
		trace = n*math.Abs(key) + 2*size*size
	}
	resolution := (n*dense.Roundoff + o.A.Error(1)/size) * trace
	return 4 * max(clusterGap*math.Abs(key), resolution)
}

// count proves that no value but those of the first Ritz pairs has a key beyond the limit.
func (o *others) count(ctx context.Context, form func() residual.Formed, search *krylov.Search, end End,
	pairs int,
) *residual.Rest {
	rest := residual.Unlimited()
	o.factors = map[float64]*dense.Matrix{}
	for _, sign := range end {
		z := dense.New(pairs, o.Order())
		rows := 0
		for j, value := range search.Values[:pairs] {
			if sign*value > o.limit {
				floats.ScaleTo(z.Row(rows), math.Sqrt(2*(sign*value-o.limit)), search.Vectors.Row(j))
				rows++
			}
		}
		m := form()
		if !rest.Limit(ctx, m, sign, o.limit, z.RowRange(0, rows)) {
			return nil
		}
		o.factors[sign] = &m.Matrix
	}
	return rest
}

// correct adds to the steps their parts outside the candidates. For an SVD the short
// part z solves z·(μ² − AᵀA) = r_long·A + μ·r_short, and adds z·Aᵀ/μ to the long one.
func (o *others) correct(ctx context.Context, s *step, steps []dense.Matrix) {
	short := s.Sides[residual.Short]
	r := short.Residuals.Pick(s.rows).Clone()
	if o.Singular {
		r = times(ctx, s.Sides[residual.Long].Residuals.Pick(s.rows), o.A)
	}
	systems := krylov.Shifted{Apply: o.apply, Known: short.Vectors.High}
	for k, j := range s.rows {
		shift := s.Values[j].High
		if o.Singular {
			dense.AddScaled(r.Row(k), shift, short.Residuals.Row(j))
			shift *= shift
		}
		systems.Shifts = append(systems.Shifts, shift)
		systems.Factors = append(systems.Factors, o.factorFor(shift))
	}
	z := systems.Solve(ctx, r, gain)
	for k := range s.rows {
		floats.Add(steps[residual.Short].Row(k), z.Row(k))
	}
	if o.Singular {
		images := times(ctx, z, o.A.T())
		for k, j := range s.rows[:s.tail] {
			dense.AddScaled(steps[residual.Long].Row(k), 1/s.Values[j].High, images.Row(k))
		}
	}
}

// factorFor returns the factor that speeds up the system with the given shift, if one
// does. At a distance d from the other values the condition number is about d/gap with
// it, and spread/d without. With it, few values are far from 1, and that is worth much more.
func (o *others) factorFor(shift float64) *dense.Matrix {
	const worth = 64
	for sign, factor := range o.factors {
		if d := sign*shift - o.limit + o.gap; d > o.gap && d*d < worth*o.gap*o.spread {
			return factor
		}
	}
	return nil
}
