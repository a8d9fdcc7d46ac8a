package trajectory

// No precision proves a zero, but an exact rank does. In the units of the
// numerators the path's end is E·z for any solution z of an exact system M·z = v,
// where M has a known rank r and E vanishes on its null space. The end satisfies
// some linear equations if and only if the system still has a solution with those
// added, that is, if the augmented matrix still has rank r.

import (
	"context"
	"math/big"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
)

// Zeroness is what is known about whether something is exactly zero.
type Zeroness int

// The outcomes of a test for zero.
const (
	// SeemsZero holds modulo a prime, but the proof would take too long.
	SeemsZero Zeroness = iota
	ProvedZero
	NotZero
)

// hasRank tests whether m, whose rank is at least r, has no more.
func hasRank(ctx context.Context, m *linalg.Matrix, r int) Zeroness {
	switch atLeast, proved := linalg.Rank(ctx, m); {
	case atLeast > r:
		return NotZero
	case proved:
		return ProvedZero
	}
	return SeemsZero
}

// beside returns the matrices side by side.
func beside(left, right *linalg.Matrix) *linalg.Matrix { return linalg.Stack(left.T(), right.T()).T() }

func zeros(rows, cols int) *linalg.Matrix { return linalg.FromFloats(mat.NewDense(rows, cols, nil), 1) }

// ZeroCoefficients tests whether all the listed coefficients of the path's end are zero.
func (m *Modes) ZeroCoefficients(ctx context.Context, ridge *big.Rat, indices []int) Zeroness {
	units := mat.NewDense(len(indices), m.Cols, nil)
	for i, j := range indices {
		units.Set(i, j, 1)
	}
	return m.satisfies(ctx, ridge, linalg.FromFloats(units, linalg.Exact), zeros(len(indices), 1))
}

// ZeroIntercept tests whether ȳ = x̄·a at the path's end, where the modes are those of a
// centred table and its target k, and the totals those before centring.
func (m *Modes) ZeroIntercept(ctx context.Context, ridge *big.Rat, totals Totals, k int) Zeroness {
	return m.satisfies(ctx, ridge, totals.x, columnOf(totals.y, k))
}

// satisfies tests whether left·a = right, where a is the end in the units of the numerators.
func (m *Modes) satisfies(ctx context.Context, ridge *big.Rat, left, right *linalg.Matrix) Zeroness {
	side, _ := m.gram.Dims()
	system, rhs := m.gram, m.rhs
	rank := m.Rank()
	if m.Wide() {
		left = linalg.Mul(ctx, left, m.rows.whole().T(), linalg.Exact)
	}
	switch {
	case ridge != nil && ridge.Sign() > 0:
		shift := new(big.Rat).Quo(ridge, m.units.gram())
		system = linalg.Add(exact.Times(m.gram, shift.Denom()), exact.Times(linalg.Identity(side), shift.Num()))
		rhs = exact.Times(rhs, shift.Denom())
		rank = side
	case rank < side && m.Wide():
		system = linalg.Gram(ctx, m.gram, linalg.Exact)
		rhs = linalg.Mul(ctx, m.gram, rhs, linalg.Exact)
	case rank < side:
		system = linalg.Gram(ctx, m.gram, linalg.Exact)
		left = linalg.Mul(ctx, left, m.gram, linalg.Exact)
	}
	return hasRank(ctx, linalg.Stack(beside(system, rhs), beside(left, right)), rank)
}

// ProveExactFit makes the least training error exactly zero if y is proved to lie in
// the range of Φ: if [Φ y], or its Gram matrix, has Φ's rank.
func (m *Modes) ProveExactFit(ctx context.Context) {
	if m.unreached.Sign() != 0 || m.unreached.IsZero() {
		return
	}
	augmented := beside(m.gram, m.rhs)
	if !m.Wide() {
		augmented = linalg.Stack(augmented, beside(m.rhs.T(), m.squares))
	}
	if hasRank(ctx, augmented, m.Rank()) == ProvedZero {
		m.unreached = precision.Ball{}
	}
}

// ExactRank returns Φ's rank, if that can be proved without a decomposition.
func (s *System) ExactRank(ctx context.Context) (rank int, proved bool) {
	return linalg.Rank(ctx, s.gram)
}
