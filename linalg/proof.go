package linalg

import (
	"errors"
	"fmt"

	"github.com/truedigits/truedigits/precision"
)

// proof is the outcome of a solver: the spectrum, and the candidates that prove it.
type proof struct {
	Spectrum
	rows   *Matrix // the vectors, as rows
	blocks []block
}

// conclude turns proved blocks into a spectrum. If it is final, the value of
// largest magnitude must be resolved.
func (g *goal) conclude(c *candidates, final bool) (*proof, error) {
	p := &proof{Spectrum: Spectrum{Rank: g.n, Bits: c.bits}, rows: &Matrix{mid: c.v}, blocks: c.blocks}
	zerosFit := g.minZeros == 0
	var largest *block
	for k := range c.blocks {
		b := &c.blocks[k]
		if largest == nil || largest.value.MaxAbs().Less(b.value.MaxAbs()) {
			largest = b
		}
		zeros := 0 // at the end of the block
		if holdsZero(b) {
			zerosFit = b.size() >= g.minZeros
			zeros, p.Rank = g.zerosIn(b)
		}
		p.Groups = append(p.Groups, b.Group)
		for j := b.From; j < b.To; j++ {
			value, resolved := b.value, g.valueIsNarrow(b) && g.isMet(b)
			if j >= b.To-zeros {
				value, resolved = precision.Ball{}, true
			} else if g.gram {
				value = singularValue(b, c.bits)
			}
			if p.Values, p.Resolved = append(p.Values, value), append(p.Resolved, resolved); !resolved {
				p.Unresolved++
			}
		}
	}
	switch {
	case !zerosFit:
		return nil, errors.New("linalg: the matrix has fewer zero values than its source claims")
	case final && !g.isMet(largest):
		return nil, fmt.Errorf("%w: even the largest value needs more bits than the cap of %d", ErrNotProved, c.bits)
	}
	return p, nil
}

// zerosIn returns how many of the last values of the block that holds zero are
// proved zero, and the rank or −1.
func (g *goal) zerosIn(b *block) (zeros, rank int) {
	if g.isZero(b) {
		return b.size(), g.n - b.size()
	}
	if g.semidefinite {
		zeros = g.minZeros
	}
	if g.minZeros == g.maxZeros {
		return zeros, g.n - g.minZeros
	}
	return zeros, -1
}

// basis returns the first count vectors.
func (p *proof) basis(count int) Basis {
	errs := make([]precision.Bound, len(p.blocks))
	for k := range p.blocks {
		errs[k] = p.blocks[k].vectorError()
	}
	return newBasis(p.rows.Rows(0, count), p.Groups, errs)
}
