package svm

// Proofs that a problem is ill-posed: unbounded, or not convex.

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/kernel"
)

// ErrNotSeparable says that a hard margin is proved not to exist.
var ErrNotSeparable = errors.New("the classes are not separable with this kernel, so there is no hard margin")

// ConflictError names two equal points with different labels, from 0. It wraps
// [ErrNotSeparable].
type ConflictError struct{ First, Second int }

func (e *ConflictError) Unwrap() error { return ErrNotSeparable }
func (e *ConflictError) Error() string {
	return fmt.Sprintf("%v (points %d and %d are equal, but their labels differ)", e.Unwrap(), e.First+1, e.Second+1)
}

// conflict finds two equal points with different labels.
func (d *dual) conflict(variableOf []int) error {
	first := map[int]int{}
	for i, v := range variableOf {
		j, seen := first[d.vars[v].site]
		if !seen {
			first[d.vars[v].site] = i
		} else if variableOf[j] != v {
			return &ConflictError{j, i}
		}
	}
	return nil
}

// isRay proves the hard-margin problem unbounded. It writes the last point of a
// set as an affine combination of the others in feature space, which gives a δ with
// Σδ = 0 and Σδφ(x) = 0, so that Σδf(x) = 0 for every model. If yδ ≥ 0 and
// Σδ·target > 0, no model has y·f ≥ y·target at all these points.
func (d *dual) isRay(ctx context.Context, set []int, bits int, e *effort) bool {
	last := set[len(set)-1]
	basis := slices.Sorted(slices.Values(set[:len(set)-1]))
	signs := d.spannedSigns(ctx, basis, last, bits)
	if signs == nil && d.hasSurrogate() && e.afford(d.exactSeconds(len(set), 0)) {
		signs = d.exactSigns(ctx, basis, last)
	}
	if signs == nil || ctx.Err() != nil {
		return false
	}
	gains := d.vars[last].target != 0
	for k, i := range basis {
		sign := -d.vars[last].y * signs[k]
		if sign == -d.vars[i].y {
			return false
		}
		gains = gains || sign*d.vars[i].target > 0
	}
	return gains
}

// spannedSigns returns the signs of the combination if the basis is large enough
// to span the feature space, and if balls decide them.
func (d *dual) spannedSigns(ctx context.Context, basis []int, last, bits int) []int {
	if len(basis) != d.mostIndependent() {
		return nil
	}
	k, exp := d.gram(bits), d.scale.Exp()
	inverse, err := linalg.Invert(ctx, k.bordered(ctx, basis, exp), bits)
	if err != nil {
		return nil
	}
	entry := k.blocks(ctx, basis, []int{last})
	right := mapped(upTo(len(basis)), func(row int) ball { return entry(row, 0) })
	right = append(right, one.Scale(exp))
	combination := columnOf(inverse.Solve(ctx, linalg.Column(right, bits), bits))
	signs := mapped(combination[:len(basis)], ball.Sign)
	if slices.Contains(signs, 0) {
		return nil
	}
	return signs
}

// exactSigns returns the signs of the combination, or nil if there is none.
func (d *dual) exactSigns(ctx context.Context, basis []int, last int) []int {
	n := len(basis)
	k := d.surrogate(ctx)
	column := k.block(ctx, []int{last}, append(slices.Clone(basis), last))[0]
	u := k.solveBordered(ctx, basis, column[:n], whole(1))
	if u == nil {
		return nil
	}
	// The squared distance from the last point to the basis's affine span.
	distance := new(big.Rat).Sub(column[n], u[n])
	for row := range basis {
		distance.Sub(distance, new(big.Rat).Mul(u[row], column[row]))
	}
	if distance.Sign() != 0 {
		return nil
	}
	return mapped(u[:n], (*big.Rat).Sign)
}

// checkConvex proves K semidefinite on Σβ = 0, as the certificates assume. It tries
// small subsets first, because one that is indefinite settles the matter.
func (d *dual) checkConvex(ctx context.Context, limits Limits) error {
	const firstSize, growth = 16, 4
	if d.kernel.Semidefinite() || d.kernel.Name == kernel.Poly && d.kernel.Degree == 1 {
		return nil
	}
	var points []int // one of each site
	for i, v := range d.vars {
		if v.site == len(points) {
			points = append(points, i)
		}
	}
	hasNegative := func(values []ball) bool {
		return slices.ContainsFunc(values, func(x ball) bool { return x.Sign() < 0 })
	}
	for size := firstSize; len(points) > 1; size *= growth {
		subset := points[:min(size, len(points))]
		if len(subset) > densePoints {
			return notProved(fmt.Sprintf("this kernel can be proved convex on at most %d points", densePoints))
		}
		options := linalg.Options{Digits: 1, MaxBits: limits.MaxBits, Accept: hasNegative}
		e, err := linalg.SymmetricEigen(ctx, d.anchored(subset), options)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err == nil && hasNegative(e.Values):
			return notProved("the kernel is indefinite on these points, so the problem is non-convex " +
				"and a solver may stop at any local optimum; use a semidefinite kernel such as rbf")
		case size < len(points):
		case err != nil || slices.ContainsFunc(e.Values, mayBeZero):
			return notProved("the kernel may be indefinite on these points, so the problem may be non-convex; " +
				"scale the features, lower --gamma, or use a semidefinite kernel such as rbf")
		default:
			return nil
		}
	}
	return nil
}

// anchored is K on the differences between the first point and each other one.
func (d *dual) anchored(points []int) linalg.Source {
	n := len(points) - 1
	build := func(ctx context.Context, bits int, of blocks) *linalg.Matrix {
		lessFirstRow := func(m *linalg.Matrix) *linalg.Matrix {
			return linalg.Sub(m.Rows(1, n+1), m.Pick(make([]int, n)))
		}
		k := linalg.FromBalls(n+1, n+1, bits, of(ctx, points, points))
		return lessFirstRow(lessFirstRow(k).T())
	}
	s := linalg.Source{Rows: n, Cols: n}
	s.Enclose = func(ctx context.Context, bits int) *linalg.Matrix { return build(ctx, bits, d.blocks(bits)) }
	if d.kernel.Rational() && d.exactSeconds(0, n) < usualSeconds {
		s.SameRank = func(ctx context.Context) *linalg.Matrix {
			return build(ctx, linalg.Exact, kernelBlocks(d.kernel, d.x, d.x, numerators))
		}
	}
	if d.odd() {
		s.MinZeros = n - oddRank(pickRows(d.x, points))
	}
	return s
}

// oddRank bounds the dimension of the affine span of distinct points in the feature
// space of an odd kernel. Opposite points share a direction there, and the origin has none.
func oddRank(x exact.Matrix) int {
	points, _ := x.Numerators.Dims()
	opposite := exact.Matrix{Numerators: exact.Times(x.Numerators, big.NewInt(-1))}
	seen := map[string]bool{}
	directions := 0
	for i := range points {
		seen[rowKey(x, i)] = true
		if !seen[rowKey(opposite, i)] {
			directions++
		}
	}
	return min(directions, points-1)
}

// NotProvedError says why there is no reference. It wraps [linalg.ErrNotProved].
type NotProvedError struct{ Reason string }

func notProved(reason string) error     { return &NotProvedError{reason} }
func (e *NotProvedError) Error() string { return e.Unwrap().Error() + ": " + e.Reason }
func (e *NotProvedError) Unwrap() error { return linalg.ErrNotProved }
