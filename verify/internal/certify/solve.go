package certify

import (
	"context"
	"fmt"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
)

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
	z, slack := s.solveFor(ctx, f, p.X, precision.Pow2(0))
	f.witness("inverse", s.approximateInverse())
	f.witness("solution", z.T())
	f.claim("rank", fmt.Sprint(n))
	f.enclosures(name, p.X.widened(slack), p.Digits)
	return f, ctx.Err()
}
