package certify

import (
	"cmp"
	"context"
	"fmt"
	"math/big"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/kernel"
)

// Optimum is a proved optimum of a two-class SVM.
type Optimum struct {
	X exact.Matrix
	// Y holds the labels, ±1.
	Y      []int
	Kernel kernel.Kernel
	// Bounds has the bound on each α: C times the weight of its class, −1 first, and times its
	// own weight. Rounded says that the products are rounded to float64. A weight that is
	// nil is 1. For the hard margin, all are nil.
	Bounds       []*big.Rat
	C            *big.Rat
	ClassWeights [2]*big.Rat
	PointWeights []*big.Rat
	Rounded      bool

	// Weights is w, for the linear kernel.
	Alpha, Bias, Objective, Weights Array
	// Decisions is f at each point.
	Decisions    []precision.Ball
	Digits, Bits int
}

// partition is where the reference puts each α.
type partition struct {
	Optimum
	// capped has β where α is at its bound, and 0 elsewhere.
	capped []*big.Rat
	// free lists the points strictly between their bounds, with equal ones together.
	free [][]int
	// clearance is the least distance of the other points from the margin.
	clearance precision.Bound
}

// model is the witness of an optimum, and what must be added to the claims' radii for its error.
type model struct {
	beta  []*big.Rat
	bias  *big.Rat
	slack precision.Bound
}

// SVM certifies an optimum. Of the reference it keeps which α are free, and solves for those again.
func SVM(ctx context.Context, o Optimum) (*File, error) {
	switch {
	case o.Kernel.Name != kernel.Linear && o.Kernel.Name != kernel.Poly:
		return Nothing("the kernel is %s, and only linear and poly can be formed in rationals", o.Kernel.Name), nil
	case !o.Kernel.Semidefinite():
		return Nothing("with a negative coef0 no theorem says that the problem is convex"), nil
	}
	f := &File{problem: "svm"}
	if err := o.pose(f); err != nil {
		return nil, err
	}
	p := o.partition()
	solve := p.solveFree
	if p.free == nil {
		solve = p.solveBias
	}
	w, err := solve(ctx, f)
	if err != nil {
		return unproved(err)
	}
	if w == nil {
		return Nothing("points tie on the margin and the exact optimum is too long to write"), ctx.Err()
	}
	beta, betaErr := exact.FromRats(1, len(w.beta), w.beta)
	bias, biasErr := exact.FromRats(1, 1, []*big.Rat{w.bias})
	if err := cmp.Or(betaErr, biasErr); err != nil {
		return nil, err
	}
	f.witness("beta", beta)
	f.witness("bias", bias)
	f.enclosures("alpha", p.widenFree(w.slack), o.Digits)
	f.enclosures("bias", o.Bias.widened(w.slack), o.Digits)
	f.enclosures("objective", o.Objective.widened(w.slack), o.Digits)
	if o.Kernel.Name == kernel.Linear {
		f.enclosures("weights", o.Weights.widened(w.slack), o.Digits)
	}
	return f, ctx.Err()
}

func (o Optimum) pose(f *File) error {
	f.input("a", o.X)
	f.input("labels", binary(linalg.FromBalls(len(o.Y), 1, linalg.Exact, func(i, _ int) precision.Ball {
		return precision.FromInt64(int64(o.Y[i]))
	})))
	f.set("kernel", o.Kernel.Name)
	if o.Kernel.Name == kernel.Poly {
		f.set("gamma", o.Kernel.Gamma)
		f.set("coef0", o.Kernel.Coef0)
		f.set("degree", o.Kernel.Degree)
	}
	if o.PointWeights != nil {
		weights, err := exact.FromRats(len(o.Y), 1, o.PointWeights)
		if err != nil {
			return err
		}
		f.input("weights", weights)
	}
	if o.C == nil {
		f.set("cost", "inf")
		return nil
	}
	f.set("cost", o.C)
	for k, name := range []string{"negative-weight", "positive-weight"} {
		if o.ClassWeights[k] != nil {
			f.set(name, o.ClassWeights[k])
		}
	}
	if o.Rounded && (o.PointWeights != nil || o.ClassWeights != [2]*big.Rat{}) {
		f.set("products", "binary64")
	}
	return nil
}

func (o Optimum) partition() *partition {
	p := &partition{Optimum: o, clearance: precision.Infinite()}
	_, features := o.X.Numerators.Dims()
	entry, _ := o.X.Numerators.Integers()
	places := map[string]int{} // in free
	for i, alpha := range o.Alpha.Truths {
		label := big.NewRat(int64(o.Y[i]), 1)
		p.capped = append(p.capped, new(big.Rat))
		isCapped := o.Bounds != nil && alpha.Overlaps(precision.FromRat(o.Bounds[i], uint(2*o.Bits)))
		if isCapped {
			p.capped[i].Mul(o.Bounds[i], label)
		}
		if isCapped || alpha.Sign() == 0 {
			p.clearance = p.clearance.Min(o.Decisions[i].Sub(precision.FromRat(label, 64), 64).MinAbs())
			continue
		}
		key := fmt.Append(nil, o.Y[i])
		for j := range features {
			key = entry(new(big.Int), i, j).Append(append(key, ' '), 16)
		}
		if _, known := places[string(key)]; !known {
			places[string(key)] = len(p.free)
			p.free = append(p.free, nil)
		}
		place := places[string(key)]
		p.free[place] = append(p.free[place], i)
	}
	return p
}

// kernelRows returns the rows of K of some points.
func (p *partition) kernelRows(ctx context.Context, numerators *linalg.Matrix) exact.Matrix {
	rows, _ := numerators.Dims()
	pairs := p.Kernel.Pairs(ctx, over(numerators, p.X.Denominator), p.X)
	return over(linalg.FromBalls(rows, len(p.Y), linalg.Exact, pairs.Numerator), pairs.Denominator())
}

// solveBias is for an optimum with no free α. Its bias is the middle of those that the KKT conditions allow.
func (p *partition) solveBias(ctx context.Context, _ *File) (*model, error) {
	capped, err := exact.FromRats(len(p.Y), 1, p.capped)
	if err != nil {
		return nil, err
	}
	const blockRows = 64
	var low, high *big.Rat
	var sums exact.Matrix // Kβ for the block that i is in
	for i, y := range p.Y {
		if i%blockRows == 0 {
			sums = times(ctx, p.kernelRows(ctx, p.X.Numerators.Rows(i, min(i+blockRows, len(p.Y)))), capped)
		}
		limit := new(big.Rat).Sub(big.NewRat(int64(y), 1), entryOf(sums, i%blockRows))
		canRise := (y > 0) == (p.capped[i].Sign() == 0)
		if canRise && (low == nil || limit.Cmp(low) > 0) {
			low = limit
		}
		if !canRise && (high == nil || limit.Cmp(high) < 0) {
			high = limit
		}
	}
	if low == nil || high == nil || low.Cmp(high) > 0 {
		return nil, ctx.Err()
	}
	bias := new(big.Rat).Add(low, high)
	return &model{beta: p.capped, bias: bias.Quo(bias, big.NewRat(2, 1))}, ctx.Err()
}

// marginSystem is the system that puts the free points on the margin and makes Σβ = 0.
// Its unknowns are the sum of β over each set of equal points, and then the bias.
func (p *partition) marginSystem(ctx context.Context) (*system, error) {
	k := len(p.free)
	firsts, targets := make([]int, k), make([]*big.Rat, k+1)
	for row, points := range p.free {
		firsts[row] = points[0]
	}
	capped, err := exact.FromRats(len(p.Y), 1, p.capped)
	if err != nil {
		return nil, err
	}
	rows := p.kernelRows(ctx, p.X.Numerators.Pick(firsts))
	sums := times(ctx, rows, capped)
	for row, i := range firsts {
		targets[row] = new(big.Rat).Sub(big.NewRat(int64(p.Y[i]), 1), entryOf(sums, row))
	}
	targets[k] = new(big.Rat)
	for _, beta := range p.capped {
		targets[k].Sub(targets[k], beta)
	}
	b, err := exact.FromRats(k+1, 1, targets)
	if err != nil {
		return nil, err
	}
	m := linalg.FromBalls(k+1, k+1, linalg.Exact, func(i, j int) precision.Ball {
		switch {
		case i < k && j < k:
			return rows.Numerators.At(i, firsts[j])
		case i == j:
			return precision.Ball{}
		}
		return precision.FromInt(rows.Denominator, 0)
	})
	return newSystem(ctx, over(m, rows.Denominator), b, nil, p.Bits)
}

// solveFree returns nil if only the exact optimum would do, and that is too long.
func (p *partition) solveFree(ctx context.Context, f *File) (*model, error) {
	s, err := p.marginSystem(ctx)
	if err != nil {
		return nil, err
	}
	claims := []Array{p.freeAlpha(), p.Bias, p.Objective, p.Weights}
	largest, _, exacts := extremes(claims...)
	var z exact.Matrix
	var slack precision.Bound
	found := false
	if exacts > 0 || p.clearance.IsZero() {
		z, found = s.solveExactly(ctx)
	}
	if !found {
		if p.clearance.IsZero() {
			return nil, nil
		}
		if exacts > 0 {
			f.leaveOutExactness(exacts)
		}
		stretch := p.stretch(ctx)
		tolerance := toleranceFor(p.Bits, claims...).Min(p.clearance.Scale(-finerBits)).DivDown(stretch)
		z, slack = s.solveWithin(ctx, largest, tolerance)
		slack = slack.Mul(stretch).Scale(widerBits)
		f.witness("inverse", s.approximateInverse())
	}
	w := &model{beta: p.capped, bias: entryOf(z, len(p.free)), slack: slack}
	for row, points := range p.free {
		p.share(w.beta, points, entryOf(z, row))
	}
	return w, nil
}

// share divides a sum of β among equal points, in proportion to their bounds.
func (p *partition) share(beta []*big.Rat, points []int, sum *big.Rat) {
	total := new(big.Rat)
	for _, i := range points {
		beta[i].SetInt64(1)
		if p.C != nil {
			beta[i].Set(p.Bounds[i])
		}
		total.Add(total, beta[i])
	}
	for _, i := range points {
		beta[i].Mul(beta[i].Quo(beta[i], total), sum)
	}
}

// stretch bounds how far an error of 1 in the unknowns moves, for the checker, any
// margin, the objective or w.
func (p *partition) stretch(ctx context.Context) precision.Bound {
	one, n := precision.Pow2(0), precision.BoundOf(float64(len(p.Y)))
	var longest, mass precision.Bound
	farthest := 0
	for i, norm := range p.X.Numerators.RowNorms() {
		mass = mass.Add(p.Alpha.Truths[i].MaxAbs())
		if longest.Less(norm) {
			longest, farthest = norm, i
		}
	}
	point := over(p.X.Numerators.Rows(farthest, farthest+1), p.X.Denominator)
	largest := p.Kernel.Pairs(ctx, point, point).Entries(64)(0, 0).MaxAbs() // entry of K, nearly
	return n.Mul(largest.Scale(1).Add(one)).Mul(mass.Add(one)).Scale(1)
}

func (p *partition) freeAlpha() (a Array) {
	for _, points := range p.free {
		a.Truths = append(a.Truths, p.Alpha.Truths[points[0]])
	}
	return a
}

// widenFree returns α with r added to the radii of the free ones.
func (p *partition) widenFree(r precision.Bound) Array {
	alpha := p.Alpha.widened(precision.Bound{})
	for _, points := range p.free {
		for _, i := range points {
			alpha.Truths[i] = alpha.Truths[i].Widen(r)
		}
	}
	return alpha
}
