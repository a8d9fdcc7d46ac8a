package certify

import (
	"context"
	"errors"
	"math/big"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
)

// finerBits makes a witness so much finer than the reference that allowing for its
// error leaves the printed enclosures as they are.
const finerBits = 24

// system is M·x = b for each column b of B, with the proof that M is invertible.
type system struct {
	m, b    exact.Matrix
	inverse *linalg.Inverse // of m's numerators
	bits    int
	// start, if not nil, is near the solutions.
	start *linalg.Matrix
}

// newSystem inverts M, from the factors of its numerators unless those are nil. bits is the
// precision of the reference, which bounds M's condition.
func newSystem(ctx context.Context, m, b exact.Matrix, factors *linalg.Factorization, bits int) (s *system, err error) {
	_, bottom := m.Numerators.Integers()
	s = &system{m: m, b: b, bits: 2*bits + 2*max(m.Numerators.Norm().Exp()-bottom, 0)}
	if factors != nil {
		s.inverse, err = factors.Invert(ctx, s.bits)
	} else {
		s.inverse, err = linalg.Invert(ctx, m.Numerators, s.bits)
	}
	return s, err
}

func (s *system) approximateInverse() exact.Matrix {
	return binary(exact.Times(s.inverse.Approximate(), s.m.Denominator))
}

// solveWithin returns solutions as columns, and a bound on their error that is at most the tolerance.
// largest is a guess at their size.
func (s *system) solveWithin(ctx context.Context, largest, tolerance precision.Bound) (exact.Matrix, precision.Bound) {
	const guardBits, mostTries = 16, 6
	b := exact.Times(s.b.Numerators, s.m.Denominator)
	bits := max(largest.Exp()-tolerance.Exp(), 0) + guardBits
	solution := linalg.Sub(b, b) // zero
	if s.start != nil {
		solution = exact.Times(s.start, s.b.Denominator)
	}
	for tries := 1; ; tries++ {
		solution = s.inverse.SolveFrom(ctx, solution, b, bits)
		err := divided(solution.Radius(), s.b.Denominator)
		if !tolerance.Less(err) || tries == mostTries || ctx.Err() != nil {
			return over(solution.Mid(), s.b.Denominator), err
		}
		bits += err.Exp() - tolerance.Exp() + guardBits
	}
}

// solveExactly returns the solutions as columns, unless they are too long to find.
func (s *system) solveExactly(ctx context.Context) (z exact.Matrix, found bool) {
	m, b := exact.Times(s.m.Numerators, s.b.Denominator), exact.Times(s.b.Numerators, s.m.Denominator)
	null, _ := nullVectors(ctx, linalg.Stack(m.T(), exact.Times(b.T(), big.NewInt(-1))).T())
	if null == nil {
		return z, false
	}
	n, _ := m.Dims()
	denominator, _ := null.At(0, n).Mid().Int(nil)
	return over(null.T().Rows(0, n), denominator), true
}

// solveFor returns a witness for an array, and what must be added to its radii.
// An error in the solution moves a claimed number by at most stretch times as much.
func (s *system) solveFor(ctx context.Context, f *File, a Array, stretch precision.Bound,
) (exact.Matrix, precision.Bound) {
	largest, _, exacts := extremes(a)
	if exacts > 0 {
		if z, found := s.solveExactly(ctx); found {
			return z, precision.Bound{}
		}
	}
	z, err := s.solveWithin(ctx, largest.Div(stretch), toleranceFor(s.bits, a).DivDown(stretch))
	if exacts > 0 && !err.IsZero() {
		f.leaveOutExactness(exacts)
	}
	// The checker's interval is about the witness, so it reaches twice the error from the truth.
	return z, err.Mul(stretch).Scale(widerBits)
}

func (f *File) leaveOutExactness(count int) {
	f.LeaveOut("that %d of the numbers are exact, since the exact solution is too long to write", count)
}

// toleranceFor is an error that the claims do not notice.
func toleranceFor(bits int, claims ...Array) precision.Bound {
	largest, finest, _ := extremes(claims...)
	if finest.IsInf() {
		finest = largest.Max(precision.Pow2(-bits)).Scale(-bits)
	}
	return finest.Scale(-finerBits)
}

// unproved is the outcome where a system could not be inverted.
func unproved(err error) (*File, error) {
	if errors.Is(err, linalg.ErrNotProved) {
		return Nothing("the linear system behind the answer could not be proved invertible"), nil
	}
	return nil, err
}
