package certify

import (
	"context"
	"fmt"
	"math/big"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
)

// maxUnknowns bounds a system that the audit did not have to solve itself.
const maxUnknowns = 3000

// Fit is a proved least-squares solution of minimum norm.
type Fit struct {
	// X has the predictors as they were given, and Y a column for each target.
	X, Y exact.Matrix
	// Weights is a column, or nil.
	Weights *exact.Matrix
	// PenalizeIntercept makes a ridge count the intercept too.
	Intercept, PenalizeIntercept bool
	// Poly, if not 0, is the highest power of the one predictor.
	Poly int
	// Ridge may be nil.
	Ridge *big.Rat
	// Coef has a row for each coefficient, the intercept first.
	Coef Array
	// Rank is that of the weighted design with its intercept. A ridge does not need it.
	Rank         int
	Digits, Bits int
}

// LeastSquares certifies a fit.
func LeastSquares(ctx context.Context, p Fit) (*File, error) {
	f := &File{problem: "lstsq"}
	a := p.pose(f)
	rows, cols := a.Numerators.Dims()
	inverseName, stretch := "inverse", precision.Pow2(0)
	var m, b exact.Matrix
	hasRidge := p.hasRidge()
	switch {
	case !hasRidge && p.Rank == rows && rows < cols:
		m, b = times(ctx, a, a.T()), p.Y
		inverseName = "row-inverse"
		stretch = divided(a.Numerators.Norm(), a.Denominator)
	case cols > maxUnknowns:
		return Nothing("it would take the inverse of a %d×%[1]d matrix", cols), nil
	case hasRidge:
		f.set("ridge", p.Ridge)
		m, b = p.normalEquations(ctx, a)
		m = plus(m, p.penalty(cols))
	default:
		m, b = p.normalEquations(ctx, a)
		if p.Rank < cols {
			null := balancedNull(ctx, m)
			if null == nil {
				return Nothing("the design lacks full rank and its null vectors are too long to write"), ctx.Err()
			}
			f.witness("null", binary(null))
			m = plus(m, binary(linalg.Gram(ctx, null, linalg.Exact)))
		}
	}
	s, err := newSystem(ctx, m, b, nil, p.Bits)
	if err != nil {
		return unproved(err)
	}
	z, slack := s.solveFor(ctx, f, p.Coef, stretch)
	f.witness(inverseName, s.approximateInverse())
	f.witness("solution", z.T())
	if !hasRidge {
		f.claim("rank", fmt.Sprint(p.Rank))
	}
	f.enclosures("coef", p.Coef.widened(slack), p.Digits)
	return f, ctx.Err()
}

func (p Fit) hasRidge() bool { return p.Ridge != nil && p.Ridge.Sign() > 0 }

// pose writes the input and the model, and returns the design.
func (p Fit) pose(f *File) exact.Matrix {
	f.input("a", p.X)
	f.input("b", p.Y)
	if p.Weights != nil {
		f.input("weights", *p.Weights)
	}
	a := p.X
	rows, _ := a.Numerators.Dims()
	if p.Poly > 0 {
		f.set("poly", p.Poly)
		power := func(n int) *big.Int { return new(big.Int).Exp(p.X.Denominator, big.NewInt(int64(n)), nil) }
		a.Denominator = power(p.Poly)
		a.Numerators = linalg.FromBalls(rows, p.Poly, linalg.Exact, func(i, j int) precision.Ball {
			numerator := p.X.Numerators.At(i, 0).PowInt(int64(j+1), unrounded)
			return numerator.Mul(precision.FromInt(power(p.Poly-j-1), 0), unrounded)
		})
	}
	if p.Intercept {
		if p.PenalizeIntercept && p.hasRidge() {
			f.set("intercept", "penalised")
		} else {
			f.set("intercept", "yes")
		}
		a.Numerators = linalg.Stack(exact.Times(ones(rows).T(), a.Denominator), a.Numerators.T()).T()
	}
	return a
}

// normalEquations returns AᵀWA and AᵀWy.
func (p Fit) normalEquations(ctx context.Context, a exact.Matrix) (m, b exact.Matrix) {
	if p.Weights == nil {
		gram := over(linalg.Gram(ctx, a.Numerators, linalg.Exact), product(a.Denominator, a.Denominator))
		return gram, times(ctx, a.T(), p.Y)
	}
	rows, _ := a.Numerators.Dims()
	weights := make([]precision.Ball, rows)
	for i := range weights {
		weights[i] = p.Weights.Numerators.At(i, 0)
	}
	weighted := over(a.Numerators.ScaleRows(weights, linalg.Exact), product(a.Denominator, p.Weights.Denominator))
	return times(ctx, weighted.T(), a), times(ctx, weighted.T(), p.Y)
}

// penalty is ρ on the diagonal, but for the intercept.
func (p Fit) penalty(n int) exact.Matrix {
	return over(linalg.FromBalls(n, n, linalg.Exact, func(i, j int) precision.Ball {
		if i != j || i == 0 && p.Intercept && !p.PenalizeIntercept {
			return precision.Ball{}
		}
		return precision.FromInt(p.Ridge.Num(), 0)
	}), p.Ridge.Denom())
}

// balancedNull returns null vectors N of h, scaled so that NᵀN is about as large as h.
// It is nil if there are none to be had.
func balancedNull(ctx context.Context, h exact.Matrix) *linalg.Matrix {
	null, _ := nullVectors(ctx, h.Numerators)
	if null == nil || h.Numerators.IsZero() {
		return null
	}
	return null.Scale((h.Numerators.Norm().Exp()-h.Denominator.BitLen())/2 - null.Norm().Exp())
}
