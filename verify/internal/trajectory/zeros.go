package trajectory

// No precision proves a zero, but an exact rank does. The path's end is a multiple
// of E·z for any solution z of an exact system M·z = v, where M has a known rank r
// and E vanishes on its null space. Some coefficients are all zero if and only if
// the system still has a solution with their rows of E·z = 0 added, that is, if
// the augmented matrix still has rank r.

import (
	"context"
	"math/big"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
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

// times returns n·m exactly.
func times(m *linalg.Matrix, n *big.Int) *linalg.Matrix {
	return m.ScaleRows([]precision.Ball{precision.FromInt(n, 0)}, linalg.Exact)
}

// ZeroCoefficients tests whether all the listed coefficients of the path's end are zero.
func (m *Modes) ZeroCoefficients(ctx context.Context, ridge *big.Rat, indices []int) Zeroness {
	side, _ := m.gram.Dims()
	system, rhs, rank := m.gram, m.rhs, m.Rank()
	readout := m.X.block(m.X.allRows(), m.X.allCols()).T()
	if !m.Wide() {
		readout = linalg.Identity(side)
	}
	switch {
	case ridge != nil && ridge.Sign() > 0:
		shift := new(big.Int).Mul(m.X.denominator, m.X.denominator)
		shift.Mul(shift, ridge.Num())
		system, rank = linalg.Add(times(m.gram, ridge.Denom()), times(linalg.Identity(side), shift)), side
	case rank < side && m.Wide():
		system, rhs = linalg.Gram(ctx, m.gram, linalg.Exact), linalg.Mul(ctx, m.gram, rhs, linalg.Exact)
	case rank < side:
		system, readout = linalg.Gram(ctx, m.gram, linalg.Exact), m.gram
	}
	return hasRank(ctx, linalg.Stack(beside(system, rhs), beside(readout.Pick(indices), zeros(len(indices), 1))), rank)
}

// ProveExactFit makes the least training error exactly zero if y is proved to
// lie in the range of Φ. It reads all of Φ at once.
func (m *Modes) ProveExactFit(ctx context.Context) {
	if m.unreached.Sign() != 0 || m.unreached.IsZero() {
		return
	}
	if hasRank(ctx, beside(m.X.block(m.X.allRows(), m.X.allCols()), m.Y.Numerators), m.Rank()) == ProvedZero {
		m.unreached = precision.Ball{}
	}
}
