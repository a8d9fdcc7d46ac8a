package trajectory

import (
	"context"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
)

// Stability measures backward errors. With a ridge, its Φ and y are those of the
// plain problem that has the rows √ρ·eⱼᵀ, with targets 0, beneath the data.
type Stability struct {
	sample  Sample
	ridge   *big.Rat
	spared  int // how many leading coefficients the ridge leaves out
	prec    uint
	lambdas []precision.Ball
	vectors *linalg.Matrix // as rows
	left    bool           // they are Φ's left singular vectors
}

// Stability is for the problem with no ridge.
func (m *Modes) Stability() *Stability {
	return &Stability{sample: m.Sample, ridge: new(big.Rat), prec: m.prec, lambdas: m.Lambdas, vectors: m.vectors, left: m.Wide()}
}

// RidgeStability is for a positive ridge on all but the first spared coefficients.
// √ρ may be irrational, but only ρ enters the Gram matrix that this decomposes.
func (s Sample) RidgeStability(ctx context.Context, ridge *big.Rat, spared int, o linalg.Options) (*Stability, error) {
	st := &Stability{sample: s, ridge: ridge, spared: spared, prec: workingBits(o.Digits)}
	gram := linalg.Gram(ctx, s.X.whole(), linalg.Exact)
	gram = linalg.Add(exact.Times(gram, ridge.Denom()), st.penalty(linalg.Identity(s.X.Cols)))
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	source := linalg.RationalSource(gram, big.NewInt(1))
	source.Semidefinite = true
	eigen, err := linalg.SymmetricEigen(ctx, source, o)
	if err != nil {
		return nil, err
	}
	scale := reciprocal(s.X.denominator, st.prec).Square(st.prec).Mul(reciprocal(ridge.Denom(), st.prec), st.prec)
	for _, g := range eigen.Groups {
		st.lambdas = append(st.lambdas, slices.Repeat([]precision.Ball{eigen.Values[g.From].Mul(scale, st.prec)}, g.To-g.From)...)
	}
	st.vectors = eigen.Vectors.T()
	return st, nil
}

// penalty multiplies the rows of m by the ridge's numerator, in the units of the
// numerators' Gram matrix, and the spared ones by 0.
func (st *Stability) penalty(m *linalg.Matrix) *linalg.Matrix {
	x := st.sample.X
	weight := new(big.Int).Mul(x.denominator, x.denominator)
	factors := slices.Repeat([]precision.Ball{precision.FromInt(weight.Mul(weight, st.ridge.Num()), 0)}, x.Cols)
	clear(factors[:st.spared])
	return m.ScaleRows(factors, linalg.Exact)
}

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
func (st *Stability) BackwardError(ctx context.Context, a []float64) precision.Ball {
	x, y, prec, n := st.sample.X, st.sample.Y, st.prec, st.sample.X.whole()
	coefficients := linalg.FromFloats(mat.NewDense(len(a), 1, a), linalg.Exact)
	// The numerators of the data's residual, and of Φᵀr.
	r := linalg.Sub(exact.Times(y.Numerators, x.denominator), exact.Times(linalg.Mul(ctx, n, coefficients, linalg.Exact), y.Denominator))
	penalized := st.penalty(coefficients)
	normal := linalg.Sub(exact.Times(linalg.Mul(ctx, n.T(), r, linalg.Exact), st.ridge.Denom()), exact.Times(penalized, y.Denominator))
	if normal.IsZero() {
		return precision.Ball{}
	}
	xScale, ridgeScale := reciprocal(x.denominator, prec).Square(prec), reciprocal(st.ridge.Denom(), prec)
	rScale := xScale.Mul(reciprocal(y.Denominator, prec).Square(prec), prec)
	residual := dot(r, r).Mul(rScale, prec).Add(dot(coefficients, penalized).Mul(xScale, prec).Mul(ridgeScale, prec), prec)
	targets := st.sample.MeanSquare(prec).Mul(precision.FromInt64(int64(x.Rows)), prec)
	kappa := one.Div(dot(coefficients, coefficients).Add(targets.Div(st.lambdas[0], prec), prec), prec)

	s := secular{lambdas: st.lambdas, end: residual.Mul(kappa, prec)}
	if st.left {
		normal = r
	}
	expansion, unit := linalg.Mul(ctx, st.vectors, normal, int(prec)), kappa.Mul(rScale, prec)
	for i, factor := range st.lambdas {
		if !st.left {
			factor = xScale.Mul(ridgeScale.Square(prec), prec)
		}
		s.weights = append(s.weights, expansion.At(i, 0).Square(prec).Mul(factor, prec).Mul(unit, prec))
	}
	return s.leastRoot().Div(st.lambdas[0], secularBits).Sqrt(secularBits)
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
