package svm

import (
	"context"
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
	// C is positive, or nil for the hard margin.
	C *big.Rat
}

// dual is the problem that is searched and proved. Points that are equal and have
// the same label are one variable, whose α is the sum of theirs.
type dual struct {
	kernel kernel.Kernel
	c      *big.Rat
	x      exact.Matrix
	floats *mat.Dense
	pairs  *kernel.Pairs
	vars   []variable
	// scale is about the largest entry of K. No proof rests on it.
	scale precision.Bound
	// faintest is about the smallest diagonal entry that is not zero.
	faintest precision.Bound
}

type variable struct {
	y int
	// target is the value of f on the margin: y, except in the test for uniqueness.
	target int
	// copies counts the points merged, and so α ≤ copies·C.
	copies int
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
	sites, known := map[string]int{}, map[[2]int]int{}
	var vars []variable
	var rows []int
	for i, y := range p.Y {
		key := rowKey(p.X, i)
		if _, ok := sites[key]; !ok {
			sites[key] = len(sites)
		}
		id := [2]int{sites[key], y}
		if _, ok := known[id]; !ok {
			known[id] = len(vars)
			vars, rows = append(vars, variable{y: y, target: y, site: id[0]}), append(rows, i)
		}
		vars[known[id]].copies++
		variableOf = append(variableOf, known[id])
	}
	whole := dual{kernel: p.Kernel, c: p.C, x: p.X, floats: p.Floats}
	return whole.restrict(ctx, rows, vars), variableOf
}

// restrict returns the dual with the given variables at the given rows of d.
func (d *dual) restrict(ctx context.Context, rows []int, vars []variable) *dual {
	_, features := d.floats.Dims()
	r := &dual{kernel: d.kernel, c: d.c, vars: vars, floats: mat.NewDense(len(rows), features, nil)}
	r.x = exact.Matrix{Numerators: d.x.Numerators.Pick(rows), Denominator: d.x.Denominator}
	r.pairs = r.kernel.Pairs(ctx, r.x, r.x)
	entry := r.pairs.Entries(64)
	r.faintest = precision.Infinite()
	for i, row := range rows {
		r.floats.SetRow(i, d.floats.RawRowView(row))
		if size := entry(i, i).MaxAbs(); !size.IsZero() {
			r.scale, r.faintest = r.scale.Max(size), r.faintest.Min(size)
		}
	}
	if r.scale.IsZero() {
		r.scale, r.faintest = precision.Pow2(0), precision.Pow2(0)
	}
	return r
}

// spreadBits is the precision that a search loses to the range of the kernel's
// values, and so of α. A value below 1/C does not count, as α stops at C.
func (d *dual) spreadBits() int {
	least := d.faintest
	if d.c != nil {
		least = least.Max(one.Div(precision.FromRat(d.c, 64), 64).MinAbs())
	}
	return max(d.scale.Exp()-least.Exp(), 0) * 4 / 3
}

func rowKey(x exact.Matrix, i int) string {
	_, cols := x.Numerators.Dims()
	var key []byte
	for j := range cols {
		key = append(x.Numerators.At(i, j).Mid().Append(key, 'p', 0), ' ')
	}
	return string(key)
}

// capacity is the upper bound of α for the soft margin.
func (d *dual) capacity(i int) *big.Rat {
	return new(big.Rat).Mul(d.c, whole(d.vars[i].copies))
}

// fixed returns the β that places sets, with 0 for the free ones, and their sum.
func (d *dual) fixed(places []place) (beta []*big.Rat, sum *big.Rat) {
	beta, sum = make([]*big.Rat, len(places)), new(big.Rat)
	for i, p := range places {
		if beta[i] = new(big.Rat); p == capped {
			sum.Add(sum, beta[i].Mul(d.capacity(i), whole(d.vars[i].y)))
		}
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
	_, features := d.floats.Dims()
	count, degree := big.NewInt(int64(len(d.vars))), int64(d.kernel.Degree)
	switch {
	case d.kernel.Name == kernel.Linear:
		count.SetInt64(int64(features) + 1)
	case d.kernel.Name == kernel.Poly && d.kernel.Coef0.Sign() == 0: // the monomials of one degree, and 1
		count.Add(count.Binomial(int64(features)+degree-1, degree), big.NewInt(1))
	case d.kernel.Name == kernel.Poly:
		count.Binomial(int64(features)+degree, degree)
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

func whole(n int) *big.Rat { return big.NewRat(int64(n), 1) }
