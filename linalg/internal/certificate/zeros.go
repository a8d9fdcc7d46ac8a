package certificate

import (
	"context"

	"github.com/truedigits/truedigits/linalg/internal/rank"
)

// Zeros returns bounds on the number of values that are zero.
func (p *Prover) Zeros() (atLeast, atMost int) { return p.minZeros, p.maxZeros }

// CountZeros narrows those bounds by the exact rank, if the problem has a matrix
// of the same rank. It then returns the bits that this matrix's entries span.
func (p *Prover) CountZeros(ctx context.Context) (span int, counted bool) {
	if p.problem.SameRank == nil {
		return 0, false
	}
	exact := p.problem.SameRank(ctx)
	if exact == nil {
		return 0, false
	}
	atLeast, proved := rank.Of(ctx, exact, p.problem.N-p.minZeros)
	p.maxZeros = p.problem.N - atLeast
	if proved {
		p.minZeros = p.maxZeros
	}
	return exact.Top() - exact.Bottom(), true
}

// IsZero reports whether a proved block's values are zero: zero is a value at
// least minZeros times, and lies in no other block.
func (p *Prover) IsZero(b *Block) bool {
	return b.Value.IsZero() || b.HoldsZero() && b.Size() == p.minZeros
}

// SeemsZero reports whether the rank modulo primes says that the block is zero.
// That is no proof, but more precision would not bring one.
func (p *Prover) SeemsZero(b *Block) bool {
	return b.HoldsZero() && b.Size() == p.maxZeros && p.maxZeros < p.problem.N
}

// zerosIn returns how many of the last values of the block that holds zero are
// proved zero, and the rank or −1.
func (p *Prover) zerosIn(b *Block) (zeros, rank int) {
	if p.IsZero(b) {
		return b.Size(), p.problem.N - b.Size()
	}
	if p.problem.Semidefinite { // the zeros are the least
		zeros = p.minZeros
	}
	if p.minZeros == p.maxZeros {
		return zeros, p.problem.N - p.minZeros
	}
	return zeros, -1
}
