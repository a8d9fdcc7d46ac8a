package trajectory

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
)

// BackwardError encloses the least ‖[ΔΦ/‖Φ‖₂, Δy/‖y‖₂]‖_F for which the finite a
// is a least-squares solution of the changed problem.
//
// Let r = y − Φa and κ = 1/(‖a‖² + ‖y‖²/‖Φ‖²). By the theorem of Waldén, Karlson
// and Sun, ‖Φ‖² times its square is e = κ‖r‖² + min(0, λmin(ΦΦᵀ − κ·rrᵀ)). The secular
// equation of that eigenvalue makes e the least solution of
//
//	e = F(e) = κ·Σ (vᵢᵀΦᵀr)²/(λᵢ + κ‖r‖² − e).
//
// F is rising and convex, and F(κ‖r‖²) ≤ κ‖r‖². So up to κ‖r‖², F(x) > x exactly
// where x < e, which bisection can decide in ball arithmetic.
func (m *Modes) BackwardError(ctx context.Context, a []float64) precision.Ball {
	prec, n := m.prec, m.X.block(m.X.allRows(), m.X.allCols())
	coefficients := linalg.FromFloats(mat.NewDense(len(a), 1, a), linalg.Exact)
	r := linalg.Sub(times(m.Y.Numerators, m.X.denominator), times(linalg.Mul(ctx, n, coefficients, linalg.Exact), m.Y.Denominator))
	normal := linalg.Mul(ctx, n.T(), r, linalg.Exact)
	if normal.IsZero() {
		return precision.Ball{}
	}
	xScale := reciprocal(m.X.denominator, prec)
	rScale := xScale.Mul(reciprocal(m.Y.Denominator, prec), prec).Square(prec)
	targets := m.MeanSquare(prec).Mul(precision.FromInt64(int64(m.X.Rows)), prec)
	kappa := one.Div(dot(coefficients, coefficients).Add(targets.Div(m.Lambdas[0], prec), prec), prec).Mul(rScale, prec)

	s := secular{lambdas: m.Lambdas, end: dot(r, r).Mul(kappa, prec)}
	if m.Wide() {
		normal = r
	}
	expansion := linalg.Mul(ctx, m.vectors, normal, int(prec))
	for i, factor := range m.Lambdas {
		if !m.Wide() {
			factor = xScale.Square(prec)
		}
		s.weights = append(s.weights, expansion.At(i, 0).Square(prec).Mul(factor, prec).Mul(kappa, prec))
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
