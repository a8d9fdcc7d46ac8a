package certify

import (
	"context"
	"fmt"
	"math/big"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
)

// Solution is the proved X with AX = B.
type Solution struct {
	// Given is the matrix as it was read. A is that with only a Triangle read as symmetric, or as
	// Triangular; then transposed; then with the Jitter, which may be nil, on its diagonal.
	Given, A             exact.Matrix
	Triangle, Triangular string
	Transpose            bool
	Jitter               *big.Rat
	// B is nil for the inverse.
	B *exact.Matrix
	X Array
	// Factors are those of A's numerators, and Start is near X. Either may be nil.
	Factors *linalg.Factorization
	Start   *linalg.Matrix
	// Digits were asked for, and Bits is the precision that the proof took.
	Digits, Bits int
}

// Solve certifies a solution.
func Solve(ctx context.Context, p Solution) (*File, error) {
	f := &File{problem: "solve"}
	f.input("a", p.Given)
	if p.Triangle != "" {
		f.set("triangle", p.Triangle)
	}
	if p.Triangular != "" {
		f.set("triangular", p.Triangular)
	}
	if p.Transpose {
		f.set("transpose", "yes")
	}
	if p.Jitter != nil {
		f.set("jitter", p.Jitter)
	}
	n, _ := p.A.Numerators.Dims()
	name, b := "inverse", binary(linalg.Identity(n))
	if p.B != nil {
		name, b = "x", *p.B
		f.input("b", b)
	}
	s, err := newSystem(ctx, p.A, b, p.Factors, p.Bits)
	if err != nil {
		return unproved(err)
	}
	s.start = p.Start
	z, slack := s.solveFor(ctx, f, p.X, precision.Pow2(0))
	f.witness("inverse", s.approximateInverse())
	f.witness("solution", z.T())
	f.claim("rank", fmt.Sprint(n))
	f.enclosures(name, p.X.widened(slack), p.Digits)
	return f, ctx.Err()
}
