package svm

import (
	"context"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/kernel"
)

// Problem is a training set with both classes in it.
type Problem struct {
	// X holds the points as rows, and Floats their float64 values.
	X      exact.Matrix
	Floats *mat.Dense
	// Y holds the labels, ±1.
	Y      []int
	Kernel kernel.Kernel
	// Costs has the positive bound C of each α. It is nil for the hard margin.
	Costs []*big.Rat
}

// FloatCosts returns the costs in float64, with +Inf for the hard margin.
func (p Problem) FloatCosts() []float64 {
	if p.Costs == nil {
		return slices.Repeat([]float64{math.Inf(1)}, len(p.Y))
	}
	return mapped(p.Costs, func(c *big.Rat) float64 {
		nearest, _ := c.Float64()
		return nearest
	})
}

// dual is the problem that is searched and proved. Points that are equal and have
// the same label are one variable, whose α is the sum of theirs.
type dual struct {
	kernel kernel.Kernel
	x      exact.Matrix
	floats *mat.Dense
	vars   []variable
	// diagonal encloses that of K, roughly.
	diagonal []ball
	// scale is about the largest entry of K, and faintest about the smallest diagonal
	// entry that is not zero. No proof rests on them.
	scale, faintest precision.Bound
	// exactBits is about the length of an exact entry.
	exactBits float64
	// keptEntries is how many entries of K a [gram] may keep.
	keptEntries int
}

type variable struct {
	y int
	// target is the value of f on the margin: y, except in the test for uniqueness.
	target int
	// copies counts the points merged. capacity is the sum of their costs, and nil for
	// the hard margin.
	copies   int
	capacity *big.Rat
	// site is equal for variables at the same point.
	site int
}

// place is where an α lies.
type place int8

const (
	atZero place = iota
	free         // strictly between its bounds
	capped
)

// merge returns the dual of p, and the variable of each point.
func merge(ctx context.Context, p Problem) (d *dual, variableOf []int) {
	type labelledSite struct{ site, y int }
	sites := map[string]int{}
	known := map[labelledSite]int{}
	var vars []variable
	var rows []int
	for i, y := range p.Y {
		key := rowKey(p.X, i)
		if _, seen := sites[key]; !seen {
			sites[key] = len(sites)
		}
		id := labelledSite{sites[key], y}
		if _, seen := known[id]; !seen {
			known[id] = len(vars)
			vars = append(vars, variable{y: y, target: y, site: id.site})
			rows = append(rows, i)
		}
		v := &vars[known[id]]
		v.copies++
		if p.Costs != nil {
			if v.capacity == nil {
				v.capacity = new(big.Rat)
			}
			v.capacity.Add(v.capacity, p.Costs[i])
		}
		variableOf = append(variableOf, known[id])
	}
	unmerged := dual{kernel: p.Kernel, x: p.X, floats: p.Floats, keptEntries: mostKeptEntries}
	return unmerged.restrict(ctx, rows, vars), variableOf
}

// restrict returns the dual with the given variables at the given rows of d.
func (d *dual) restrict(ctx context.Context, rows []int, vars []variable) *dual {
	r := &dual{
		kernel: d.kernel, vars: vars, x: pickRows(d.x, rows), floats: PickFloats(d.floats, rows),
		keptEntries: d.keptEntries, faintest: precision.Infinite(),
	}
	r.exactBits = r.kernel.Pairs(ctx, pickRows(r.x, []int{0}), r.x).ExactBits()
	const diagonalBlock = 16
	blocks := r.blocks(errorBits)
	for part := range slices.Chunk(upTo(len(rows)), diagonalBlock) {
		entry := blocks(ctx, part, part)
		for k := range part {
			r.diagonal = append(r.diagonal, entry(k, k))
		}
	}
	for _, entry := range r.diagonal {
		if size := entry.MaxAbs(); !size.IsZero() {
			r.scale = r.scale.Max(size)
			r.faintest = r.faintest.Min(size)
		}
	}
	if r.scale.IsZero() {
		r.scale, r.faintest = precision.Pow2(0), precision.Pow2(0)
	}
	return r
}

// pickRows returns the listed rows of x, or all of it for nil.
func pickRows(x exact.Matrix, rows []int) exact.Matrix {
	if rows == nil {
		return x
	}
	return exact.Matrix{Numerators: x.Numerators.Pick(rows), Denominator: x.Denominator}
}

// PickFloats copies the listed rows of x. There must be at least one.
func PickFloats(x *mat.Dense, rows []int) *mat.Dense {
	_, cols := x.Dims()
	z := mat.NewDense(len(rows), cols, nil)
	for k, i := range rows {
		z.SetRow(k, x.RawRowView(i))
	}
	return z
}

func (d *dual) hardMargin() bool { return d.vars[0].capacity == nil }

func (d *dual) features() int {
	_, features := d.floats.Dims()
	return features
}

// spreadBits is the precision that a search loses to the range of the kernel's
// values, and so of α. A value below 1/C does not count, as α stops at C.
func (d *dual) spreadBits() int {
	least := d.faintest
	if !d.hardMargin() {
		largest := slices.MaxFunc(d.vars, func(a, b variable) int { return a.capacity.Cmp(b.capacity) })
		least = least.Max(one.Div(precision.FromRat(largest.capacity, errorBits), errorBits).MinAbs())
	}
	// The search takes the last quarter of its bits for noise.
	return max(d.scale.Exp()-least.Exp(), 0) * 4 / 3
}

// rowKey is the same for equal rows, and only for them.
func rowKey(x exact.Matrix, i int) string {
	_, cols := x.Numerators.Dims()
	var key []byte
	for j := range cols {
		key = append(x.Numerators.At(i, j).Mid().Append(key, 'p', 0), ' ')
	}
	return string(key)
}

// fixed returns the β that places sets, with 0 for the free ones, and their sum.
func (d *dual) fixed(places []place) (beta []*big.Rat, sum *big.Rat) {
	sum = new(big.Rat)
	for i, v := range d.vars {
		b := new(big.Rat)
		if places[i] == capped {
			b.Mul(v.capacity, whole(v.y))
			sum.Add(sum, b)
		}
		beta = append(beta, b)
	}
	return beta, sum
}

// side is +1 for a variable at a bound whose β can only rise, so that KKT asks
// for f ≥ target, and −1 for one whose β can only fall.
func (d *dual) side(i int, p place) int {
	if p == capped {
		return -d.vars[i].y
	}
	return d.vars[i].y
}

// mostIndependent bounds the number of points that are affinely independent in
// the kernel's feature space, as far as that is less than the number of variables.
func (d *dual) mostIndependent() int {
	features, degree := int64(d.features()), int64(d.kernel.Degree)
	count := big.NewInt(int64(len(d.vars)))
	switch {
	case d.kernel.Name == kernel.Linear, d.kernel.Name == kernel.Cosine:
		count.SetInt64(features + 1)
	case d.kernel.Name == kernel.Poly && d.kernel.Coef0.Sign() == 0: // the monomials of one degree, and 1
		count.Binomial(features+degree-1, degree)
		count.Add(count, big.NewInt(1))
	case d.kernel.Name == kernel.Poly:
		count.Binomial(features+degree, degree)
	}
	if !count.IsInt64() {
		return len(d.vars)
	}
	return int(min(count.Int64(), int64(len(d.vars))))
}

// where lists the variables in a place.
func where(places []place, p place) []int {
	var list []int
	for i := range places {
		if places[i] == p {
			list = append(list, i)
		}
	}
	return list
}

func union(a, b []int) []int {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func upTo(n int) []int {
	list := make([]int, n)
	for i := range list {
		list[i] = i
	}
	return list
}

func whole(n int) *big.Rat { return big.NewRat(int64(n), 1) }
