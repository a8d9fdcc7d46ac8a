package svm

// The certificate in balls. It takes a partition from anywhere.

import (
	"context"
	"slices"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
)

// optimum encloses one optimal β.
type optimum struct {
	places []place
	beta   []ball
	sums   []ball // Kβ
	// base is a β whose product with K is known, so that a β near it costs only the
	// rows in which they differ. It has the capped α, or is zero.
	base, baseSums []ball
	// The best biases run from lowBias to highBias.
	lowBias, highBias ball
	biasUnique        Uniqueness
	// ties are the variables at a bound that are, or may be, on the margin.
	ties []int
	// violated says that the partition is provably not quite the optimum's, though
	// the enclosures are true.
	violated bool
	// dependent says that the free and tied points are, so that there may be other optima.
	dependent bool
	// exact is set if the optimum is known in rationals.
	exact *rationalOptimum
}

// multiply encloses Kβ, for a β that is exactly the base where atBase says so.
func (o *optimum) multiply(ctx context.Context, k *gram, beta []ball, atBase func(i int) bool) []ball {
	rest := differences(beta, o.base, k.prec())
	for i := range rest {
		if atBase(i) {
			rest[i] = ball{}
		}
	}
	sums := k.combine(ctx, rest)
	for i, sum := range sums {
		sums[i] = sum.Add(o.baseSums[i], k.prec())
	}
	return sums
}

// updateSums sets Kβ, after the β of a sorted set of variables has left the base.
func (o *optimum) updateSums(ctx context.Context, k *gram, moved []int) {
	o.sums = o.multiply(ctx, k, o.beta, func(i int) bool {
		_, hasMoved := slices.BinarySearch(moved, i)
		return !hasMoved
	})
}

// certify proves that an optimum lies in the balls that it returns, and, unless it
// says dependent, that it is the only one. It returns nil if it cannot.
func (d *dual) certify(ctx context.Context, k *gram, places []place) *optimum {
	o := d.stationaryPoint(ctx, k, places)
	switch {
	case o == nil:
		return nil
	case o.biasUnique == Unique:
		o.ties = d.notStrict(o, o.lowBias, k.prec())
	case compare(o.lowBias, o.highBias) < 0:
		o.biasUnique = NotUnique // and every bias strictly between makes all signs strict
	default:
		o.ties = d.notStrict(o, o.lowBias.Union(o.highBias, k.prec()), k.prec())
	}
	if o.ties != nil && !d.allowForTies(ctx, k, o) {
		return nil
	}
	return o
}

// stationaryPoint encloses the β that is at its bounds as places says, sums to
// zero and puts the free points on the margin. It proves that β feasible.
func (d *dual) stationaryPoint(ctx context.Context, k *gram, places []place) *optimum {
	prec := k.prec()
	fixed, excess := d.fixed(places)
	o := &optimum{places: places, base: ballsOf(fixed, prec), biasUnique: Undecided}
	o.baseSums = k.combineOnce(ctx, o.base)
	o.beta, o.sums = slices.Clone(o.base), o.baseSums

	inner := where(places, free)
	if inner == nil {
		var bounded bool
		o.lowBias, o.highBias, bounded = d.biasLimits(o, upTo(len(places)), prec)
		if excess.Sign() != 0 || !bounded {
			return nil
		}
		return o
	}
	exp := d.scale.Exp()
	inverse, err := linalg.Invert(ctx, k.bordered(ctx, inner, exp), k.bits)
	if err != nil {
		return nil
	}
	right := mapped(inner, func(i int) ball { return d.marginBias(o, i, prec) })
	right = append(right, precision.FromRat(excess, prec).Neg().Scale(exp))
	solution := inverse.Solve(ctx, linalg.Column(right, k.bits), k.bits)
	for row, i := range inner {
		o.beta[i] = solution.At(row, 0)
		if !d.isInside(o, i, prec) {
			return nil
		}
	}
	o.updateSums(ctx, k, inner)
	o.lowBias = solution.At(len(inner), 0).Scale(exp)
	o.highBias = o.lowBias
	o.biasUnique = Unique
	return o
}

// marginBias is the bias that would put point i on the margin.
func (d *dual) marginBias(o *optimum, i int, prec uint) ball {
	return integer(d.vars[i].target).Sub(o.sums[i], prec)
}

// canMove reports whether βᵢ is proved short of its bound in a direction.
func (d *dual) canMove(o *optimum, i, direction int, prec uint) bool {
	v := d.vars[i]
	alpha := signed(v.y, o.beta[i])
	switch {
	case direction != v.y:
		return alpha.Sign() > 0
	case v.capacity == nil:
		return alpha.IsFinite()
	}
	return compare(alpha, precision.FromRat(v.capacity, prec)) < 0
}

// isInside reports whether αᵢ is proved to lie strictly between its bounds.
func (d *dual) isInside(o *optimum, i int, prec uint) bool {
	return d.canMove(o, i, 1, prec) && d.canMove(o, i, -1, prec)
}

// biasLimits returns what KKT on a set implies: a β that can rise needs a bias of
// at least its marginBias, and one that can fall at most that.
func (d *dual) biasLimits(o *optimum, set []int, prec uint) (low, high ball, bounded bool) {
	var lows, highs []ball
	for _, i := range set {
		if d.canMove(o, i, 1, prec) {
			lows = append(lows, d.marginBias(o, i, prec))
		}
		if d.canMove(o, i, -1, prec) {
			highs = append(highs, d.marginBias(o, i, prec))
		}
	}
	if lows == nil || highs == nil {
		return low, high, false
	}
	return fold(lows, larger), fold(highs, smaller), true
}

// violation is positive where a variable at a bound breaks KKT for a bias.
func (d *dual) violation(o *optimum, i int, bias ball, prec uint) ball {
	return signed(d.side(i, o.places[i]), d.marginBias(o, i, prec).Sub(bias, prec))
}

// notStrict lists the variables at a bound for which KKT is not proved to hold strictly.
func (d *dual) notStrict(o *optimum, bias ball, prec uint) (list []int) {
	for i, p := range o.places {
		if p != free && d.violation(o, i, bias, prec).Sign() >= 0 {
			list = append(list, i)
		}
	}
	return list
}

// allowForTies widens o to hold the optimum although its ties may break KKT by r.
//
// Let only the free and tied variables T move. β is the optimum of that problem
// with r added to its targets, so the true one is β + δ with δᵀKδ ≤ ‖r‖‖δ‖. If the
// bordered matrix M of T is invertible, then δᵀKδ ≥ ‖δ‖²/‖M⁻¹‖, and ‖δ‖ ≤ ‖M⁻¹‖‖r‖.
// If KKT holds strictly outside T for all such δ, β + δ is the whole problem's optimum.
func (d *dual) allowForTies(ctx context.Context, k *gram, o *optimum) bool {
	// A larger violation means a wrong partition, which another search mends sooner.
	const worthTrying = -32
	prec := k.prec()
	moving := union(where(o.places, free), o.ties)
	bias := o.lowBias.Union(o.highBias, prec)
	o.violated = compare(o.lowBias, o.highBias) > 0
	var r precision.Bound
	for _, i := range o.ties {
		violation := d.violation(o, i, bias, prec)
		r = r.Add(violation.MaxAbs())
		o.violated = o.violated || violation.Sign() > 0
	}
	if !r.Less(precision.Pow2(worthTrying)) {
		return false
	}
	basis, h := d.basisOf(ctx, moving)
	if basis == nil || len(basis) > d.mostIndependent() {
		return false
	}
	o.dependent = len(basis) < len(moving)
	inverse, err := linalg.Invert(ctx, k.bordered(ctx, basis, d.scale.Exp()), k.bits)
	if err != nil {
		return false
	}
	// A ball that holds M⁻¹v for every ‖v‖ ≤ r reaches ‖M⁻¹‖·r.
	anyViolation := linalg.Column(make([]ball, len(basis)+1), k.bits).Widen(r)
	distance := inverse.Solve(ctx, anyViolation, k.bits).Norm().Mul(h).Mul(h)
	for _, i := range moving {
		o.beta[i] = o.beta[i].Widen(distance)
	}
	o.updateSums(ctx, k, moving)

	low, high, bounded := d.biasLimits(o, moving, prec)
	o.lowBias = low.Union(high, prec)
	o.highBias = o.lowBias
	o.biasUnique = Undecided
	if slices.ContainsFunc(moving, func(i int) bool { return d.isInside(o, i, prec) }) {
		o.biasUnique = Unique
	}
	return bounded && len(union(moving, d.notStrict(o, o.lowBias, prec))) == len(moving)
}
