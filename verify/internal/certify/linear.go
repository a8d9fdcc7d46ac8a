package certify

import (
	"context"
	"errors"
	"fmt"
	"math/big"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
)

const (
	// finerBits makes a witness so much finer than the reference that allowing for
	// its error leaves the printed enclosures as they are.
	finerBits = 24
	// maxUnknowns bounds a system that the audit did not have to solve itself.
	maxUnknowns = 3000
)

// system is M·x = b for each column b of B, with the proof that M is invertible.
type system struct {
	m, b    exact.Matrix
	inverse *linalg.Inverse // of m's numerators
	bits    int
}

// newSystem inverts M. bits is the precision of the reference, which bounds M's condition.
func newSystem(ctx context.Context, m, b exact.Matrix, bits int) (*system, error) {
	_, bottom := m.Numerators.Integers()
	bits = 2*bits + 2*max(m.Numerators.Norm().Exp()-bottom, 0)
	inverse, err := linalg.Invert(ctx, m.Numerators, bits)
	return &system{m, b, inverse, bits}, err
}

func (s *system) approximateInverse() exact.Matrix {
	return binary(exact.Times(s.inverse.Approximate(), s.m.Denominator))
}

// solveWithin returns solutions as columns, and a bound on their error that is at most the tolerance.
// largest is a guess at their size.
func (s *system) solveWithin(ctx context.Context, largest, tolerance precision.Bound) (z exact.Matrix, err precision.Bound) {
	const guardBits, mostTries = 16, 6
	b := exact.Times(s.b.Numerators, s.m.Denominator)
	denominator := precision.Below(new(big.Float).SetInt(s.b.Denominator))
	bits := max(largest.Exp()-tolerance.Exp(), 0) + guardBits
	for range mostTries {
		solution := s.inverse.Solve(ctx, b, bits)
		z, err = exact.Matrix{Numerators: solution.Mid(), Denominator: s.b.Denominator}, solution.Radius().Div(denominator)
		if !tolerance.Less(err) || ctx.Err() != nil {
			break
		}
		bits += err.Exp() - tolerance.Exp() + guardBits
	}
	return z, err
}

// solveExactly returns the solutions as columns, unless they are too long to find.
func (s *system) solveExactly(ctx context.Context) (z exact.Matrix, found bool) {
	m, b := exact.Times(s.m.Numerators, s.b.Denominator), exact.Times(s.b.Numerators, s.m.Denominator)
	null, _ := nullVectors(ctx, linalg.Stack(m.T(), negated(b.T())).T())
	if null == nil {
		return z, false
	}
	n, _ := m.Dims()
	denominator, _ := null.At(0, n).Mid().Int(nil)
	return exact.Matrix{Numerators: null.T().Rows(0, n), Denominator: denominator}, true
}

// solveFor returns a witness for the claims, and what must be added to their radii.
// An error in the solution moves a claimed number by at most stretch times as much.
func (s *system) solveFor(ctx context.Context, f *File, stretch precision.Bound, claims ...Array) (exact.Matrix, precision.Bound) {
	largest, _, exacts := extremes(claims...)
	if exacts > 0 {
		if z, found := s.solveExactly(ctx); found {
			return z, precision.Bound{}
		}
	}
	z, err := s.solveWithin(ctx, largest.Div(stretch), toleranceFor(s.bits, claims...).DivDown(stretch))
	if exacts > 0 && !err.IsZero() {
		f.leaveOutExactness(exacts)
	}
	// The checker's interval is about the witness, so it reaches twice the error from the truth.
	return z, err.Mul(stretch).Scale(widerBits)
}

func (f *File) leaveOutExactness(count int) {
	f.LeaveOut("that %d of the numbers are exact, since the exact solution is too long to write; they are enclosed", count)
}

// toleranceFor is an error that the claims do not notice.
func toleranceFor(bits int, claims ...Array) precision.Bound {
	largest, finest, _ := extremes(claims...)
	if finest.IsInf() {
		finest = largest.Max(precision.Pow2(-bits)).Scale(-bits)
	}
	return finest.Scale(-finerBits)
}

// Solution is the proved X with AX = B.
type Solution struct {
	A exact.Matrix
	// B is nil for the inverse.
	B *exact.Matrix
	X Array
	// Digits were asked for, and Bits is the precision that the proof took.
	Digits, Bits int
}

// Solve certifies a solution.
func Solve(ctx context.Context, p Solution) (*File, error) {
	f := &File{problem: "solve"}
	f.input("a", p.A)
	n, _ := p.A.Numerators.Dims()
	name, b := "inverse", binary(linalg.Identity(n))
	if p.B != nil {
		name, b = "x", *p.B
		f.input("b", b)
	}
	s, err := newSystem(ctx, p.A, b, p.Bits)
	if err != nil {
		return unproved(err)
	}
	z, slack := s.solveFor(ctx, f, precision.Pow2(0), p.X)
	f.witness("inverse", s.approximateInverse())
	f.witness("solution", z.T())
	f.claim("rank", fmt.Sprint(n))
	f.enclosures(name, p.X.widened(slack), p.Digits)
	return f, ctx.Err()
}

// unproved is the outcome where a system could not be inverted.
func unproved(err error) (*File, error) {
	if errors.Is(err, linalg.ErrNotProved) {
		return Nothing("the linear system behind the answer could not be proved invertible"), nil
	}
	return nil, err
}

// Fit is a proved least-squares solution of minimum norm.
type Fit struct {
	// X has the predictors as they were given, and Y a column for each target.
	X, Y exact.Matrix
	// Weights is a column, or nil.
	Weights   *exact.Matrix
	Intercept bool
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
	switch hasRidge := p.Ridge != nil && p.Ridge.Sign() > 0; {
	case !hasRidge && p.Rank == rows && rows < cols:
		m, b = times(ctx, a, a.T()), p.Y
		inverseName = "row-inverse"
		stretch = a.Numerators.Norm().Div(precision.Below(new(big.Float).SetInt(a.Denominator)))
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
				return Nothing("the design lacks full rank and its exact null vectors are too long to write"), ctx.Err()
			}
			f.witness("null", binary(null))
			m = plus(m, binary(linalg.Gram(ctx, null, linalg.Exact)))
		}
	}
	s, err := newSystem(ctx, m, b, p.Bits)
	if err != nil {
		return unproved(err)
	}
	z, slack := s.solveFor(ctx, f, stretch, p.Coef)
	f.witness(inverseName, s.approximateInverse())
	f.witness("solution", z.T())
	if p.Ridge == nil || p.Ridge.Sign() == 0 {
		f.claim("rank", fmt.Sprint(p.Rank))
	}
	f.enclosures("coef", p.Coef.widened(slack), p.Digits)
	return f, ctx.Err()
}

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
			return p.X.Numerators.At(i, 0).PowInt(int64(j+1), unrounded).Mul(precision.FromInt(power(p.Poly-j-1), 0), unrounded)
		})
	}
	if p.Intercept {
		f.set("intercept", "yes")
		a.Numerators = linalg.Stack(exact.Times(ones(rows).T(), a.Denominator), a.Numerators.T()).T()
	}
	return a
}

// normalEquations returns AᵀWA and AᵀWy.
func (p Fit) normalEquations(ctx context.Context, a exact.Matrix) (m, b exact.Matrix) {
	if p.Weights == nil {
		gram := exact.Matrix{Numerators: linalg.Gram(ctx, a.Numerators, linalg.Exact), Denominator: product(a.Denominator, a.Denominator)}
		return gram, times(ctx, a.T(), p.Y)
	}
	rows, _ := a.Numerators.Dims()
	weights := make([]precision.Ball, rows)
	for i := range weights {
		weights[i] = p.Weights.Numerators.At(i, 0)
	}
	weighted := exact.Matrix{Numerators: a.Numerators.ScaleRows(weights, linalg.Exact), Denominator: product(a.Denominator, p.Weights.Denominator)}
	return times(ctx, weighted.T(), a), times(ctx, weighted.T(), p.Y)
}

// penalty is ρ on the diagonal, but for the intercept.
func (p Fit) penalty(n int) exact.Matrix {
	return exact.Matrix{Denominator: p.Ridge.Denom(), Numerators: linalg.FromBalls(n, n, linalg.Exact, func(i, j int) precision.Ball {
		if i != j || i == 0 && p.Intercept {
			return precision.Ball{}
		}
		return precision.FromInt(p.Ridge.Num(), 0)
	})}
}

// balancedNull returns null vectors N of h, scaled so that NᵀN is about as large as h. It is nil if there are none to be had.
func balancedNull(ctx context.Context, h exact.Matrix) *linalg.Matrix {
	null, _ := nullVectors(ctx, h.Numerators)
	if null == nil || h.Numerators.IsZero() {
		return null
	}
	return null.Scale((h.Numerators.Norm().Exp()-h.Denominator.BitLen())/2 - null.Norm().Exp())
}

// unrounded is a precision at which no product of input entries is rounded.
const unrounded = 1 << 30

func product(x, y *big.Int) *big.Int { return new(big.Int).Mul(x, y) }

func negated(m *linalg.Matrix) *linalg.Matrix { return exact.Times(m, big.NewInt(-1)) }

func times(ctx context.Context, x, y exact.Matrix) exact.Matrix {
	return exact.Matrix{Numerators: linalg.Mul(ctx, x.Numerators, y.Numerators, linalg.Exact), Denominator: product(x.Denominator, y.Denominator)}
}

func plus(x, y exact.Matrix) exact.Matrix {
	sum := linalg.Add(exact.Times(x.Numerators, y.Denominator), exact.Times(y.Numerators, x.Denominator))
	return exact.Matrix{Numerators: sum, Denominator: product(x.Denominator, y.Denominator)}
}
