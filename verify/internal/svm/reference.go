package svm

import (
	"context"
	"math/big"
	"slices"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/kernel"
)

// Uniqueness is what was proved about a value being the only optimal one.
type Uniqueness string

// The outcomes.
const (
	Unique    Uniqueness = "unique"
	NotUnique Uniqueness = "not unique"
	Undecided Uniqueness = "undecided"
)

// Reference encloses one optimum. It is for one goroutine at a time.
type Reference struct {
	// Alpha has an entry for each point. Copies of a point get equal shares.
	Alpha []ball
	// Bias is the middle of the best biases, which run from LowBias to HighBias.
	Bias, LowBias, HighBias ball
	// Objective is the dual's minimum, and Norm is ‖w‖ in feature space.
	Objective, Norm ball
	// Weights is w, for the linear kernel.
	Weights []ball
	// Decisions is f at each point.
	Decisions []ball
	// AlphaUnique is about Alpha, and SumsUnique about its sums over copies.
	AlphaUnique, SumsUnique, BiasUnique Uniqueness
	// Free and Capped count the points proved to have 0 < α < C and α = C.
	Free, Capped int
	// Ties counts the points that lie, or may lie, on the margin with α at a bound.
	Ties int
	// Exact says that the proof was in rationals, so that no tie is left open.
	Exact bool
	// Unresolved counts the values that are enclosed around zero but not proved zero.
	Unresolved int
	Bits       int

	problem     Problem
	variableOf  []int
	dual        *dual
	optimum     *optimum
	gram, sizes *gram // K, and |K| once it is needed
}

// reference derives from an optimum all that does not depend on the single points.
func (d *dual) reference(ctx context.Context, k *gram, o *optimum) *Reference {
	prec := k.prec()
	r := &Reference{dual: d, optimum: o, gram: k, Bits: k.bits, BiasUnique: o.biasUnique, LowBias: o.lowBias, HighBias: o.highBias}
	r.Bias = o.lowBias.Add(o.highBias, prec).Scale(-1)
	square := dot(o.beta, o.sums, prec)
	r.Norm, r.Objective = square.Sqrt(prec), d.objective(o.beta, square, prec)
	if d.kernel.Name == kernel.Linear {
		_, features := d.floats.Dims()
		denominator := precision.FromInt(d.x.Denominator, 0)
		numerators := newGram(features, k.bits, d.x.Numerators.At).combine(ctx, o.beta)
		r.Weights = mapped(numerators, func(x ball) ball { return x.Div(denominator, prec) })
	}
	return r
}

// objective is ½ βᵀKβ − Σα, given βᵀKβ.
func (d *dual) objective(beta []ball, square ball, prec uint) ball {
	return square.Scale(-1).Sub(dot(beta, mapped(d.vars, func(v variable) ball { return integer(v.y) }), prec), prec)
}

// exactReference is reference with every sum that can cancel done in rationals.
func (d *dual) exactReference(ctx context.Context, k *gram, o *optimum) *Reference {
	r, e, prec := d.reference(ctx, k, o), o.exact, k.prec()
	square := new(big.Rat)
	for i, b := range e.beta {
		if b.Sign() != 0 && ctx.Err() == nil {
			square.Add(square, new(big.Rat).Mul(b, e.sums[i]))
		}
	}
	r.Exact, r.Bias = true, precision.FromRat(e.bias(), prec)
	r.Norm, r.Objective = precision.FromRat(square, prec).Sqrt(prec), d.objective(o.beta, precision.FromRat(square, prec), prec)
	if r.Weights != nil {
		r.Weights = ballsOf(newRationalGram(len(r.Weights), d.x.Numerators.At, d.x.Denominator).combine(ctx, e.beta), prec)
	}
	return r
}

func (o *rationalOptimum) bias() *big.Rat {
	middle := new(big.Rat).Add(o.lowBias, o.highBias)
	return middle.Quo(middle, whole(2))
}

// missingBits says how much too wide the widest value is, and counts Unresolved.
// One around zero must be narrow beside the smallest of its kind that is not.
func (r *Reference) missingBits(digitBits int) int {
	missing := -digitBits
	r.Unresolved = 0
	check := func(fallback precision.Bound, values ...ball) {
		smallest := precision.Infinite()
		for _, x := range values {
			if x.Sign() != 0 {
				smallest = smallest.Min(x.MinAbs())
			}
		}
		if smallest.IsInf() {
			smallest = fallback
		}
		for _, x := range values {
			if x.Sign() == 0 && !x.IsZero() {
				r.Unresolved++
			}
			if !x.IsExact() {
				missing = max(missing, min(x.Rad().Exp()-x.MinAbs().Max(smallest).Exp()+1+digitBits, max(r.Bits, 1)))
			}
		}
	}
	unit := precision.Pow2(0)
	weight := unit.Div(r.dual.scale.Sqrt()).Min(unit) // a w this long moves f by about 1
	check(unit, r.optimum.beta...)
	check(unit, r.Objective)
	check(unit, r.Bias)
	check(weight, r.Weights...)
	check(weight, r.Norm)
	if r.BiasUnique == NotUnique {
		check(unit, r.LowBias, r.HighBias)
	}
	return missing
}

// spread fills in what belongs to the single points.
func (r *Reference) spread(p Problem, variableOf []int, sumsUnique Uniqueness) {
	d, o, prec := r.dual, r.optimum, r.gram.prec()
	r.problem, r.variableOf, r.SumsUnique, r.AlphaUnique = p, variableOf, sumsUnique, sumsUnique
	for _, i := range variableOf {
		v, tied := d.vars[i], slices.Contains(o.ties, i)
		r.Alpha = append(r.Alpha, signed(v.y, o.beta[i]).Div(integer(v.copies), prec))
		decision := o.sums[i].Add(r.Bias, prec)
		if r.Exact {
			decision = precision.FromRat(new(big.Rat).Add(o.exact.sums[i], o.exact.bias()), prec)
		}
		r.Decisions = append(r.Decisions, decision)
		inside := r.Exact && o.places[i] == free || d.canMove(o, i, 1, prec) && d.canMove(o, i, -1, prec)
		open := !r.Exact && (tied || o.places[i] == free && !inside)
		if tied || open {
			r.Ties++
		}
		switch {
		case inside:
			r.Free++
		case !open && o.places[i] == capped:
			r.Capped++
		}
		switch {
		case v.copies > 1 && inside:
			r.AlphaUnique = NotUnique
		case v.copies > 1 && open && r.AlphaUnique == Unique:
			r.AlphaUnique = Undecided
		}
	}
}

// Margin encloses 1/‖w‖. Its radius is infinite if w may be zero.
func (r *Reference) Margin() precision.Ball { return one.Div(r.Norm, r.gram.prec()) }
