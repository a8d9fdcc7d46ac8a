package svm

import (
	"context"
	"math/big"
	"slices"

	"github.com/truedigits/truedigits/linalg"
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

// Reference encloses one optimum. It is immutable, and safe for concurrent use.
type Reference struct {
	Problem Problem
	// Alpha has an entry for each point. Copies of a point share as their costs do.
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
	Bits  int

	variableOf []int
	dual       *dual
	optimum    *optimum
	gram       *gram
}

// reference derives from an optimum all that does not depend on the single points.
func (d *dual) reference(ctx context.Context, k *gram, o *optimum) *Reference {
	prec := k.prec()
	square := dot(o.beta, o.sums, prec)
	r := &Reference{
		dual: d, optimum: o, gram: k, Bits: k.bits,
		BiasUnique: o.biasUnique, LowBias: o.lowBias, HighBias: o.highBias,
		Bias: o.lowBias.Add(o.highBias, prec).Scale(-1),
		Norm: square.Sqrt(prec), Objective: d.objective(o.beta, square, prec),
	}
	if d.kernel.Name == kernel.Linear {
		denominator := precision.FromInt(d.x.Denominator, 0)
		r.Weights = mapped(d.combinePoints(ctx, o.beta, k.bits), func(x ball) ball { return x.Div(denominator, prec) })
	}
	return r
}

// combinePoints encloses Σβx times the points' denominator.
func (d *dual) combinePoints(ctx context.Context, beta []ball, bits int) []ball {
	support := supportOf(beta)
	if len(support) == 0 {
		return make([]ball, d.features())
	}
	return columnOf(linalg.Mul(ctx, d.x.Numerators.Pick(support).T(), linalg.Column(picked(beta, support), bits), bits))
}

// objective is ½ βᵀKβ − Σα, given βᵀKβ.
func (d *dual) objective(beta []ball, square ball, prec uint) ball {
	y := mapped(d.vars, func(v variable) ball { return integer(v.y) })
	return square.Scale(-1).Sub(dot(beta, y, prec), prec)
}

// exactReference is reference with every sum that can cancel done in rationals.
func (d *dual) exactReference(ctx context.Context, k *gram, o *optimum) *Reference {
	prec := k.prec()
	exactSquare := new(big.Rat)
	for i, b := range o.exact.beta {
		if b.Sign() != 0 && ctx.Err() == nil {
			exactSquare.Add(exactSquare, new(big.Rat).Mul(b, o.exact.sums[i]))
		}
	}
	square := precision.FromRat(exactSquare, prec)
	r := d.reference(ctx, k, o)
	r.Exact = true
	r.Bias = precision.FromRat(o.exact.bias(), prec)
	r.Norm = square.Sqrt(prec)
	r.Objective = d.objective(o.beta, square, prec)
	if r.Weights != nil {
		combine := func(beta []ball) []ball { return d.combinePoints(ctx, beta, linalg.Exact) }
		r.Weights = ballsOf(applyExactly(ctx, o.exact.beta, new(big.Rat).SetInt(d.x.Denominator), combine), prec)
	}
	return r
}

// family is some values of one kind, and a size that is usual for them.
type family struct {
	values []ball
	usual  precision.Bound
}

// families lists all that must have its digits.
func (r *Reference) families() []family {
	unit := precision.Pow2(0)
	weight := unit.Div(r.dual.scale.Sqrt()).Min(unit) // a w this long moves f by about 1
	list := []family{
		{r.optimum.beta, unit},
		{[]ball{r.Objective}, unit},
		{[]ball{r.Bias}, unit},
		{r.Weights, weight},
		{[]ball{r.Norm}, weight},
	}
	if r.BiasUnique == NotUnique {
		list = append(list, family{[]ball{r.LowBias, r.HighBias}, unit})
	}
	return list
}

// Unresolved counts the values that are enclosed around zero but not proved zero.
func (r *Reference) Unresolved() (count int) {
	for _, f := range r.families() {
		for _, x := range f.values {
			if mayBeZero(x) {
				count++
			}
		}
	}
	return count
}

// missingBits says how much too wide the widest value is. One around zero must be
// narrow beside the smallest of its family that is not.
func (r *Reference) missingBits(digitBits int) int {
	missing := -digitBits
	for _, f := range r.families() {
		smallest := precision.Infinite()
		for _, x := range f.values {
			if x.Sign() != 0 {
				smallest = smallest.Min(x.MinAbs())
			}
		}
		if smallest.IsInf() {
			smallest = f.usual
		}
		for _, x := range f.values {
			if x.IsExact() {
				continue
			}
			goodBits := x.MinAbs().Max(smallest).Exp() - x.Rad().Exp() - 1
			missing = max(missing, min(digitBits-goodBits, max(r.Bits, 1))) // at most double the precision
		}
	}
	return missing
}

// unmerge fills in what belongs to the single points.
func (r *Reference) unmerge(p Problem, variableOf []int, sumsUnique Uniqueness) {
	d, o := r.dual, r.optimum
	r.Problem, r.variableOf = p, variableOf
	r.SumsUnique, r.AlphaUnique = sumsUnique, sumsUnique
	for point, i := range variableOf {
		r.Alpha = append(r.Alpha, r.shareOf(point))
		r.Decisions = append(r.Decisions, r.decisionAt(i))

		_, tied := slices.BinarySearch(o.ties, i)
		inside := r.Exact && o.places[i] == free || d.isInside(o, i, r.gram.prec())
		unplaced := !r.Exact && (tied || o.places[i] == free && !inside)
		if tied || unplaced {
			r.Ties++
		}
		switch {
		case inside:
			r.Free++
		case !unplaced && o.places[i] == capped:
			r.Capped++
		}
		switch {
		case d.vars[i].copies == 1:
		case inside:
			r.AlphaUnique = NotUnique
		case unplaced && r.AlphaUnique == Unique:
			r.AlphaUnique = Undecided
		}
	}
}

// share is the part of its variable's α that a point gets.
func (r *Reference) share(point int) *big.Rat {
	v := r.dual.vars[r.variableOf[point]]
	if v.capacity == nil {
		return big.NewRat(1, int64(v.copies))
	}
	return new(big.Rat).Quo(r.Problem.Costs[point], v.capacity)
}

func (r *Reference) shareOf(point int) ball {
	prec := r.gram.prec()
	share := r.share(point)
	sum := signed(r.Problem.Y[point], r.optimum.beta[r.variableOf[point]])
	return sum.Mul(precision.FromInt(share.Num(), 0), unrounded).Div(precision.FromInt(share.Denom(), 0), prec)
}

func (r *Reference) decisionAt(i int) ball {
	if o := r.optimum.exact; r.Exact {
		return precision.FromRat(new(big.Rat).Add(o.sums[i], o.bias()), r.gram.prec())
	}
	return r.optimum.sums[i].Add(r.Bias, r.gram.prec())
}

// HasCopies reports whether some points are equal and have the same label.
func (r *Reference) HasCopies() bool { return len(r.dual.vars) < len(r.variableOf) }

// Margin encloses 1/‖w‖. Its radius is infinite if w may be zero.
func (r *Reference) Margin() precision.Ball { return one.Div(r.Norm, r.gram.prec()) }
