package certificate

import (
	"context"
	"errors"
	"math"
	"math/big"
	"math/bits"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/precision"
)

// Problem is one true symmetric matrix. Its fields are taken on trust.
type Problem struct {
	N int
	// Enclose returns a ball that holds the matrix, with a radius that shrinks like 2^−bits.
	Enclose func(ctx context.Context, bits int) Ball
	// Quotient, if not nil, returns the matrix as numerators over a positive
	// denominator, or nil numerators.
	Quotient func() (*fixed.Matrix, *big.Int)
	// SameRank, if not nil, returns a matrix of the same rank, or nil.
	SameRank func(ctx context.Context) *fixed.Matrix
	// MinZeros is how many values are known to be zero.
	MinZeros int
	// Semidefinite says that no value is negative.
	Semidefinite bool
	// Gram says that the matrix is AᵀA, and that A's singular values and vectors are wanted.
	Gram bool
}

// A Prover examines candidates for one problem, and keeps what it has proved by
// exact arithmetic. It is not safe for concurrent use.
type Prover struct {
	problem    Problem
	enclosures *Enclosures
	// toleranceBits is −log₂ of the error that a resolved value or vector may have.
	toleranceBits int
	// At least minZeros values are zero, and at most maxZeros.
	minZeros, maxZeros int
	// multiplicities is keyed by the integers that were tried as eigenvalues.
	multiplicities map[string]multiplicity
}

// NewProver returns a prover that resolves values and vectors to the given digits.
func NewProver(problem Problem, digits int) *Prover {
	// The tolerance leaves room for square roots and printing, and for a sum over the vectors.
	const printingBits = 3
	sumBits := (bits.Len(uint(problem.N)) + 1) / 2
	return &Prover{
		problem:        problem,
		enclosures:     NewEnclosures(problem.N, problem.N, problem.Enclose),
		toleranceBits:  int(math.Ceil(float64(digits)*math.Log2(10))) + printingBits + sumBits,
		minZeros:       problem.MinZeros,
		maxZeros:       problem.N,
		multiplicities: map[string]multiplicity{},
	}
}

// Problem returns what p was made for.
func (p *Prover) Problem() Problem { return p.problem }

// ToleranceBits is −log₂ of the relative error of a resolved value, and of the
// error of its vectors.
func (p *Prover) ToleranceBits() int { return p.toleranceBits }

// Effort says how hard one examination works. The bounds hold whatever it says.
type Effort struct {
	// Bits is the working precision, relative to the matrix's norm.
	Bits int
	// LikelyBits will be wanted soon, and no more than MaxBits ever.
	LikelyBits, MaxBits int
	// Values share a block if they lie within RelativeResolution of their size,
	// and also within Resolution of the matrix's norm.
	RelativeResolution, Resolution precision.Bound
}

// ErrNotFinite is the error for a source that gives an infinite radius.
var ErrNotFinite = errors.New("the matrix has an entry that is not finite")

// Enclose returns the matrix with a radius of about 2^−Bits of its norm.
func (p *Prover) Enclose(ctx context.Context, e Effort) (Ball, error) {
	a, err := p.enclosures.At(ctx, e.Bits, e.LikelyBits, e.MaxBits)
	if err == nil && a.Rad.IsInf() {
		err = ErrNotFinite
	}
	return a, err
}

// Certificate is a set of candidate vectors with what is proved about them.
type Certificate struct {
	*Residuals
	// Blocks partitions the indices. They are true only if Proved is.
	Blocks []Block
	Proved bool
	// Bits is the working precision. The matrix's norm is below 2^Scale.
	Bits, Scale int
}

// Examine applies the theorems to the rows of v.
func (p *Prover) Examine(ctx context.Context, v *fixed.Matrix, e Effort) (*Certificate, error) {
	a, err := p.Enclose(ctx, e)
	if err != nil {
		return nil, err
	}
	c := &Certificate{Bits: e.Bits}
	if norm := p.enclosures.norm.Add(a.Rad); !norm.IsZero() {
		c.Scale = norm.Exp()
	}
	unit := c.Scale - e.Bits
	c.Residuals = measure(ctx, a.RoundTo(unit), v, unit)
	c.Blocks = c.partition(resolution{e.RelativeResolution, e.Resolution.Scale(c.Scale)})
	// α must show against both the tolerance and maxSkew, after a rounding of n² entries.
	const spareBits = 8
	skewBits := max(p.toleranceBits, maxSkewBits+4) + 2*bits.Len(uint(p.problem.N)) + spareBits
	c.Proved = c.certify(ctx, c.Blocks, skewBits)
	return c, ctx.Err()
}
