package trajectory

import (
	"fmt"
	"math/big"

	"github.com/truedigits/truedigits/precision"
)

// Dynamics is a way down the loss. The zero value is gradient flow with no ridge.
type Dynamics struct {
	// Ridge is ρ, or nil.
	Ridge *big.Rat
	// Steps chooses a ← a − η·(Φᵀ(Φa − y) + ρa)/(mn), and makes times count steps.
	Steps bool
	// Rate is η; nil means mn/(λ₁ + ρ).
	Rate *big.Rat
}

func (d Dynamics) ridge(prec uint) precision.Ball {
	if d.Ridge == nil {
		return precision.Ball{}
	}
	return precision.FromRat(d.Ridge, prec)
}

func (m *Modes) entries() precision.Ball {
	return precision.FromInt64(int64(m.Rows) * int64(m.Cols))
}

// Rate encloses the time that one step stands for; it is 1 for the flow.
func (m *Modes) Rate(d Dynamics) precision.Ball {
	switch {
	case d.Steps && d.Rate != nil:
		return precision.FromRat(d.Rate, m.prec)
	case d.Steps && m.Rank() > 0:
		return m.entries().Div(m.Lambdas[0].Add(d.ridge(m.prec), m.prec), m.prec)
	}
	return one
}

// Speeds returns η·(λ + ρ)/(mn) for each mode. It fails if descent is not proved to converge.
func (m *Modes) Speeds(d Dynamics) ([]precision.Ball, error) {
	rate, ridge := m.Rate(d), d.ridge(m.prec)
	unit := rate.Div(m.entries(), m.prec)
	speeds := make([]precision.Ball, m.Rank())
	for i, lambda := range m.Lambdas {
		speeds[i] = lambda.Add(ridge, m.prec).Mul(unit, m.prec)
	}
	if d.Steps && len(speeds) > 0 && one.Scale(1).Sub(speeds[0], m.prec).Sign() <= 0 {
		return nil, fmt.Errorf("descent diverges at the rate %.6g, or never settles: choose a rate below 2/λmax = %.6g, or leave it out for 1/λmax",
			rate.Mid(), rate.Scale(1).Div(speeds[0], 64).Mid())
	}
	return speeds, nil
}

// A decay says how much of one mode is left to fit at a time t > 0, and how much is done.
type decay func(t moment) (left, done precision.Ball)

// moment is a finite time or number of steps.
type moment struct {
	precision.Ball
	odd bool
}

// flowDecay is exp(−speed·t).
func flowDecay(speed precision.Ball, prec uint) decay {
	return func(t moment) (left, done precision.Ball) { return expAndRest(speed.Mul(t.Ball, prec), prec) }
}

// descentDecay is (1 − speed)^t, for a speed between 0 and 2.
func descentDecay(speed precision.Ball, prec uint) decay {
	base := one.Sub(speed, prec)
	if base.Sign() == 0 { // its powers are no larger than it is
		left := precision.Ball{}.Widen(base.MaxAbs())
		return func(moment) (_, _ precision.Ball) { return left, one.Sub(left, prec) }
	}
	log := precision.Log(base.Abs(), prec)
	if speed.MaxAbs().Less(precision.Pow2(-1)) {
		log = precision.Log1p(speed.Neg(), prec)
	}
	return func(t moment) (left, done precision.Ball) {
		left, done = expAndRest(log.Neg().Mul(t.Ball, prec), prec)
		if base.Sign() < 0 && t.odd {
			return left.Neg(), one.Add(left, prec)
		}
		return left, done
	}
}

// expAndRest returns e^−x and 1 − e^−x for x > 0, both to prec relative bits
// until the first is below 2^(−2·prec).
func expAndRest(x precision.Ball, prec uint) (left, done precision.Ball) {
	switch {
	case x.MaxAbs().Less(precision.Pow2(0)):
		done = precision.Expm1(x.Neg(), prec).Neg()
		return one.Sub(done, prec), done
	case x.Sign() > 0 && precision.BoundOf(2*float64(prec)).Less(x.MinAbs()):
		left = precision.Ball{}.Widen(precision.Pow2(-2 * int(prec)))
	default:
		left = precision.Exp(x.Neg(), prec)
	}
	return left, one.Sub(left, prec)
}
