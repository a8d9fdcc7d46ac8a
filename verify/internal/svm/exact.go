package svm

// The certificate in rationals, for kernels that have rational values.

import (
	"context"
	"math"
	"math/big"
	"slices"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/kernel"
)

// rationalOptimum is an optimal β, with Kβ and the range of the best biases.
type rationalOptimum struct {
	beta, sums        []*big.Rat
	lowBias, highBias *big.Rat
	ties              []int
}

// certifyExactly returns the optimum that has the given partition, or nil if there is none.
func (d *dual) certifyExactly(ctx context.Context, k *rationalGram, places []place) *rationalOptimum {
	beta, excess := d.fixed(places)
	o, inner := &rationalOptimum{beta: beta, sums: k.combine(ctx, beta)}, where(places, free)
	marginBias := func(i int) *big.Rat { return new(big.Rat).Sub(whole(d.vars[i].target), o.sums[i]) }
	if inner != nil {
		solution := k.solveBordered(ctx, inner, mapped(inner, marginBias), excess.Neg(excess))
		if solution == nil {
			return nil
		}
		for row, i := range inner {
			beta[i] = solution[row]
			if beta[i].Sign() != d.vars[i].y || d.c != nil && new(big.Rat).Abs(beta[i]).Cmp(d.capacity(i)) >= 0 {
				return nil
			}
		}
		o.sums = k.combine(ctx, beta)
	}
	// From here on nothing depends on how β was found.
	total, limits := new(big.Rat), make([]*big.Rat, len(places))
	for i, p := range places {
		if ctx.Err() != nil {
			return nil
		}
		total.Add(total, beta[i])
		limits[i] = marginBias(i)
		if (p == free || d.side(i, p) > 0) && (o.lowBias == nil || limits[i].Cmp(o.lowBias) > 0) {
			o.lowBias = limits[i]
		}
		if (p == free || d.side(i, p) < 0) && (o.highBias == nil || limits[i].Cmp(o.highBias) < 0) {
			o.highBias = limits[i]
		}
	}
	if total.Sign() != 0 || o.lowBias == nil || o.highBias == nil || o.lowBias.Cmp(o.highBias) > 0 {
		return nil
	}
	for i, p := range places {
		if p != free && limits[i].Cmp(o.lowBias) == 0 && limits[i].Cmp(o.highBias) == 0 {
			o.ties = append(o.ties, i)
		}
	}
	return o
}

func (o *rationalOptimum) enclose(places []place, prec uint) *optimum {
	e := &optimum{
		places: places, beta: ballsOf(o.beta, prec), sums: ballsOf(o.sums, prec), ties: o.ties, exact: o,
		lowBias: precision.FromRat(o.lowBias, prec), highBias: precision.FromRat(o.highBias, prec), biasUnique: Unique,
	}
	if o.lowBias.Cmp(o.highBias) != 0 {
		e.biasUnique = NotUnique
	}
	return e
}

// rational reports whether the kernel's values are. On a line, arccos is max(x·y, 0).
func (d *dual) rational() bool {
	_, features := d.floats.Dims()
	return d.kernel.Rational() || d.kernel.Name == kernel.ArcCos && features == 1
}

func (d *dual) hasSkeleton() bool { return d.kernel.Rational() || d.kernel.Name == kernel.ArcCos }

// skeleton returns a rational matrix whose null vectors are null vectors of K:
// K itself if that is rational. It returns nil if there is none to be had.
//
// The arc-cosine kernel's features are relu(v·x) = (v·x + |v·x|)/2. They cancel if
// Σβx = 0 and if Σβ‖x‖ = 0 on each line through the origin.
func (d *dual) skeleton(ctx context.Context) *rationalGram {
	switch d.kernel.Name {
	case kernel.Linear, kernel.Poly:
		return newRationalGram(len(d.vars), d.pairs.Numerator, d.pairs.Denominator())
	case kernel.ArcCos:
		const unrounded = 1 << 30
		linear := kernel.Kernel{Name: kernel.Linear}.Pairs(ctx, d.x, d.x)
		return newRationalGram(len(d.vars), func(i, j int) ball {
			dot := linear.Numerator(i, j)
			if compare(dot.Mul(dot, unrounded), linear.Numerator(i, i).Mul(linear.Numerator(j, j), unrounded)) == 0 {
				dot = dot.Add(dot.Abs(), unrounded)
			}
			return dot.Scale(-1)
		}, linear.Denominator())
	}
	return nil
}

// exactSeconds estimates the time that the skeleton takes to solve for some
// unknowns and to combine some rows.
func (d *dual) exactSeconds(unknowns, rows int) float64 {
	k, n, bits := float64(unknowns+1), float64(len(d.vars)), d.pairs.ExactBits()
	product := func(bits float64) float64 { return 50 + math.Pow(bits/64, 1.8)*2 }
	return 1e-9 * (k*k*k*product(k*bits/3) + n*float64(rows)*(1000+20*bits+product(bits)) + 30*n*product(k*bits))
}

// alphaIsUnique decides whether o is the only optimum.
//
// Another differs by a δ ≠ 0 with Σδ = 0 and Σδφ(x) = 0 that leaves all but the free
// and tied variables alone, and moves ties inward. That is an unbounded ray of a
// hard-margin problem on those points, in which the free ones have both signs
// and earn nothing. So either that problem has a ray, or it has an optimum.
func (d *dual) alphaIsUnique(ctx context.Context, o *optimum, limits Limits) Uniqueness {
	if o.dependent {
		return Undecided
	}
	if o.exact == nil || o.ties == nil {
		return Unique // the bordered matrix of all that can move is invertible
	}
	rows := slices.Clone(o.ties)
	vars := mapped(rows, func(i int) variable {
		return variable{y: d.side(i, o.places[i]), target: d.side(i, o.places[i]), copies: 1, site: d.vars[i].site}
	})
	for _, i := range where(o.places, free) {
		site := d.vars[i].site
		rows, vars = append(rows, i, i), append(vars, variable{y: 1, copies: 1, site: site}, variable{y: -1, copies: 1, site: site})
	}
	cone := d.restrict(ctx, rows, vars)
	cone.c = nil
	k, g := cone.skeleton(ctx), cone.guessInFloats(ctx)
	e := newEffort(len(d.vars), limits)
	for bits := firstSearchBits; ctx.Err() == nil; bits *= 2 {
		switch {
		case g.ray != nil && cone.isRay(ctx, g.ray, bits, e):
			return NotUnique
		case g.ray == nil && e.afford(cone.exactSeconds(len(where(g.places, free)), 0)) && cone.certifyExactly(ctx, k, g.places) != nil:
			return Unique
		case bits > d.bitCap(limits) || e.spent():
			return Undecided
		}
		g = cone.guessAgain(ctx, g, bits, e)
	}
	return Undecided
}
