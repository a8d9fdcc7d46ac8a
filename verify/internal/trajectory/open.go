package trajectory

// Open modes are those whose eigenvalue lies in [0, δ] and is neither proved zero
// nor told from zero. The path leaves them out, and is widened by what they can add.
//
// Their g(λ) is at most G = min(η·t/(mn), 2/ρ), because |1 − e^(−st)| and
// |1 − (1 − s)^t| are at most st and at most 2. So they add at most G·√δ·‖y‖ to a,
// at right angles to the rest, and they scale their part of the residual by 1 − λg.

import (
	"fmt"
	"math/big"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
)

// Ends reports whether the end of the path can be enclosed. With no ridge it is not
// continuous in a singular value at zero, so it needs the exact rank.
func (m *Modes) Ends(d Dynamics) bool { return m.Open == 0 || d.Ridge != nil && d.Ridge.Sign() > 0 }

func (m *Modes) errOpen() error {
	return fmt.Errorf("%w: at %d bits, %d singular values are neither proved zero nor told from zero, and the solution of minimum norm depends on which",
		linalg.ErrNotProved, m.Bits, m.Open)
}

// openShare bounds what the open modes add to ‖a‖ and to the training error at
// the time t, where nil is infinity.
func (m *Modes) openShare(d Dynamics, t *big.Rat) (norm, trainError precision.Bound) {
	if m.Open == 0 {
		return norm, trainError
	}
	g := precision.Infinite()
	if ridge := d.ridge(64); !ridge.IsZero() {
		g = precision.BoundOf(2).Div(ridge.MinAbs())
	}
	if t != nil {
		g = g.Min(precision.FromRat(t, 64).Mul(m.Rate(d), 64).Div(m.entries(), 64).MaxAbs())
	}
	meanSquare, fitted := m.MeanSquare(64).MaxAbs(), m.openLimit.Mul(g)
	norm = g.Mul(m.openLimit.Mul(meanSquare).Mul(precision.BoundOf(float64(m.Rows))).Sqrt())
	return norm, fitted.Mul(fitted.Add(precision.BoundOf(2))).Mul(meanSquare)
}
