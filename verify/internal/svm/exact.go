package svm

// The certificate in rationals, for kernels that have rational values.

import (
	"context"
	"math/big"
	"slices"

	"github.com/truedigits/truedigits/precision"
)

// rationalOptimum is an optimal β, with Kβ and the range of the best biases.
type rationalOptimum struct {
	beta, sums        []*big.Rat
	lowBias, highBias *big.Rat
	ties              []int
}

// bias is the middle of the best biases.
func (o *rationalOptimum) bias() *big.Rat {
	middle := new(big.Rat).Add(o.lowBias, o.highBias)
	return middle.Quo(middle, whole(2))
}

// certifyExactly returns the optimum that has the given partition, or nil if there is none.
func (d *dual) certifyExactly(ctx context.Context, k *rationalGram, places []place) *rationalOptimum {
	beta, excess := d.fixed(places)
	o := &rationalOptimum{beta: beta, sums: k.combine(ctx, beta)}
	marginBias := func(i int) *big.Rat { return new(big.Rat).Sub(whole(d.vars[i].target), o.sums[i]) }
	if inner := where(places, free); inner != nil {
		solution := k.solveBordered(ctx, inner, mapped(inner, marginBias), excess.Neg(excess))
		if solution == nil {
			return nil
		}
		for row, i := range inner {
			beta[i] = solution[row]
			if !d.vars[i].strictlyAllows(beta[i]) {
				return nil
			}
		}
		o.sums = k.combine(ctx, beta)
	}

	// From here on nothing depends on how β was found.
	total := new(big.Rat)
	limits := make([]*big.Rat, len(places))
	for i, p := range places {
		if ctx.Err() != nil {
			return nil
		}
		total.Add(total, beta[i])
		limits[i] = marginBias(i)
		canRise, canFall := p == free || d.side(i, p) > 0, p == free || d.side(i, p) < 0
		if canRise && (o.lowBias == nil || limits[i].Cmp(o.lowBias) > 0) {
			o.lowBias = limits[i]
		}
		if canFall && (o.highBias == nil || limits[i].Cmp(o.highBias) < 0) {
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

// strictlyAllows reports whether a β puts α strictly between its bounds.
func (v variable) strictlyAllows(beta *big.Rat) bool {
	return beta.Sign() == v.y && (v.capacity == nil || new(big.Rat).Abs(beta).Cmp(v.capacity) < 0)
}

func (o *rationalOptimum) enclose(places []place, prec uint) *optimum {
	zero := make([]ball, len(places))
	e := &optimum{
		places: places, ties: o.ties, exact: o,
		beta: ballsOf(o.beta, prec), sums: ballsOf(o.sums, prec), base: zero, baseSums: zero,
		lowBias: precision.FromRat(o.lowBias, prec), highBias: precision.FromRat(o.highBias, prec), biasUnique: Unique,
	}
	if o.lowBias.Cmp(o.highBias) != 0 {
		e.biasUnique = NotUnique
	}
	return e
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
	cone := d.coneAt(ctx, o)
	k := cone.surrogate(ctx)
	g := cone.guessInFloats(ctx, nil)
	e := newEffort(len(d.vars), limits)
	isOptimum := func() bool {
		seconds := cone.exactSeconds(len(where(g.places, free)), 0)
		return e.afford(seconds) && cone.certifyExactly(ctx, k, g.places) != nil
	}
	for bits := firstSearchBits; ctx.Err() == nil; bits *= 2 {
		switch {
		case g.ray != nil && cone.isRay(ctx, g.ray, bits, e):
			return NotUnique
		case g.ray == nil && isOptimum():
			return Unique
		case bits > d.bitCap(limits) || e.spent():
			return Undecided
		}
		g = cone.guessAgain(ctx, g, bits, e)
	}
	return Undecided
}

// coneAt is the hard-margin problem of alphaIsUnique.
func (d *dual) coneAt(ctx context.Context, o *optimum) *dual {
	rows := slices.Clone(o.ties)
	vars := mapped(rows, func(i int) variable {
		inward := d.side(i, o.places[i])
		return variable{y: inward, target: inward, copies: 1, site: d.vars[i].site}
	})
	for _, i := range where(o.places, free) {
		for _, y := range []int{1, -1} {
			rows = append(rows, i)
			vars = append(vars, variable{y: y, copies: 1, site: d.vars[i].site})
		}
	}
	return d.restrict(ctx, rows, vars)
}
