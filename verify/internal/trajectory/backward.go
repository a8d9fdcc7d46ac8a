package trajectory

import (
	"context"
	"math/big"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
)

// Residual is r = y − Φa for some exact coefficients a.
type Residual struct {
	// Squares encloses ‖r‖², and Length ‖a‖².
	Squares, Length precision.Ball
	// gap times unit is Φᵀr or, if the system is wide, r. gap is exact.
	gap  *linalg.Matrix
	unit precision.Ball
	// normal is Φᵀr over normalUnit.
	normal     *linalg.Matrix
	normalUnit precision.Ball
}

// Residual returns that of target k for a column of coefficients, with no cancellation.
func (s *System) Residual(ctx context.Context, k int, a exact.Matrix, prec uint) Residual {
	// In the units of the numerators the coefficients are z/q.
	ratio := new(big.Rat).Quo(product(s.units.x, unitOf(a.Denominator)), s.units.y)
	z, q := exact.Times(a.Numerators, ratio.Num()), ratio.Denom()
	over := unitOf(q)
	rhs := exact.Times(s.targets[k].rhs, q)
	r := Residual{
		Length:     dot(a.Numerators, a.Numerators).Mul(reciprocal(a.Denominator, prec).Square(prec), prec),
		normalUnit: precision.FromRat(product(s.units.cross(), over), prec),
	}
	if s.wide {
		n := s.rows.whole()
		r.gap = linalg.Sub(rhs, linalg.Mul(ctx, n, z, linalg.Exact))
		r.unit = precision.FromRat(product(s.units.y, over), prec)
		r.normal = linalg.Mul(ctx, n.T(), r.gap, linalg.Exact)
		r.Squares = dot(r.gap, r.gap)
	} else {
		r.normal = linalg.Sub(rhs, linalg.Mul(ctx, s.gram, z, linalg.Exact))
		r.gap, r.unit = r.normal, r.normalUnit
		r.Squares = residualSquares(exact.Times(s.targets[k].squares, new(big.Int).Mul(q, q)), rhs, z, r.gap)
	}
	r.Squares = r.Squares.Mul(precision.FromRat(product(s.units.squares(), over, over), prec), prec)
	return r
}

// Gradient encloses entry j of Φᵀr.
func (r Residual) Gradient(j int, prec uint) precision.Ball {
	return r.normal.At(j, 0).Mul(r.normalUnit, prec)
}

// BackwardError encloses the least ‖[ΔΦ/‖Φ‖₂, Δy/‖y‖₂]‖_F for which a is a least-squares
// solution of the changed problem with target k.
//
// Let r = y − Φa and κ = 1/(‖a‖² + ‖y‖²/‖Φ‖²). By the theorem of Waldén, Karlson
// and Sun, ‖Φ‖² times its square is e = κ‖r‖² + min(0, λmin(ΦΦᵀ − κ·rrᵀ)). The secular
// equation of that eigenvalue makes e the least solution of
//
//	e = F(e) = κ·Σ (vᵢᵀΦᵀr)²/(λᵢ + κ‖r‖² − e).
//
// F is rising and convex, and F(κ‖r‖²) ≤ κ‖r‖². So up to κ‖r‖², F(x) > x exactly
// where x < e, which bisection can decide in ball arithmetic.
func (m *Modes) BackwardError(ctx context.Context, k int, a exact.Matrix) precision.Ball {
	prec := m.prec
	r := m.Residual(ctx, k, a, prec)
	if r.normal.IsZero() {
		return precision.Ball{}
	}
	targets := m.byTarget[k].MeanSquare(prec).Mul(precision.FromInt64(int64(m.Rows)), prec)
	kappa := one.Div(r.Length.Add(targets.Div(m.Lambdas[0], prec), prec), prec)

	s := secular{lambdas: m.Lambdas, end: r.Squares.Mul(kappa, prec)}
	expansion, _ := m.expand(ctx, r.gap)
	unit := kappa.Mul(r.unit.Square(prec), prec)
	for i, lambda := range m.Lambdas {
		weight := expansion[i].Square(prec).Mul(unit, prec)
		if m.Wide() { // vᵢᵀΦᵀr = σᵢ·uᵢᵀr
			weight = weight.Mul(lambda, prec)
		}
		s.weights = append(s.weights, weight)
	}
	return s.leastRoot().Div(m.Lambdas[0], secularBits).Sqrt(secularBits)
}

const secularBits = 96

// secular is F(x) = Σ weights/(lambdas + end − x).
type secular struct {
	weights, lambdas []precision.Ball
	end              precision.Ball
}

// at encloses F(x) − x.
func (s secular) at(x precision.Bound) precision.Ball {
	sum := precision.NewBall(x.Big(), precision.Bound{}).Neg()
	shift := s.end.Add(sum, secularBits)
	for i, w := range s.weights {
		sum = sum.Add(w.Div(s.lambdas[i].Add(shift, secularBits), secularBits), secularBits)
	}
	return sum
}

func (s secular) leastRoot() precision.Ball {
	start, end := s.at(precision.Bound{}), s.end.MinAbs()
	low, high := start.MinAbs(), s.end.MaxAbs()
	// The root is known to be at most 2·F(0), but that is only used as a first try.
	x := start.MaxAbs().Scale(2)
	for range 32 {
		if !x.Less(high.Min(end)) {
			x = low.Add(high).Scale(-1)
		}
		sign := s.at(x).Sign()
		if sign == 0 || !x.Less(end) {
			break
		}
		if sign > 0 {
			low = x
		} else {
			high = x
		}
		x = high
	}
	return precision.Interval(low.Big(), high.Big(), secularBits)
}
