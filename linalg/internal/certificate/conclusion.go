package certificate

import (
	"errors"

	"github.com/truedigits/truedigits/precision"
)

// Conclusion is what a certificate proves about each value, largest first.
type Conclusion struct {
	// Values are the eigenvalues, or their roots for a Gram matrix. Proved zeros are exact.
	Values []precision.Ball
	// Resolved says that a value is zero, or that it and its block's vectors meet the tolerance.
	Resolved []bool
	// Equal says that a value is equal to all the others of its block.
	Equal []bool
	// Rank is −1 if it is not proved.
	Rank int
}

// Conclude says what c proves.
func (p *Prover) Conclude(c *Certificate) (Conclusion, error) {
	if !c.Proved {
		return Conclusion{}, errors.New("linalg: the candidates prove nothing")
	}
	found := Conclusion{Rank: p.problem.N}
	roomForZeros := 0
	for k := range c.Blocks {
		b := &c.Blocks[k]
		zeros := 0 // at the end of the block
		if b.HoldsZero() {
			roomForZeros = b.Size()
			zeros, found.Rank = p.zerosIn(b)
		}
		value := b.Value
		if p.problem.Gram {
			value = singularValue(b, c.Bits)
		}
		resolved := p.HasValues(b) && p.HasVectors(b)
		for j := b.From; j < b.To; j++ {
			if j >= b.To-zeros {
				value, resolved = precision.Ball{}, true
			}
			found.Values = append(found.Values, value)
			found.Resolved = append(found.Resolved, resolved)
			found.Equal = append(found.Equal, p.IsEqual(b))
		}
	}
	if roomForZeros < p.minZeros {
		return Conclusion{}, errors.New("linalg: the matrix has fewer zero values than its source claims")
	}
	return found, nil
}

// singularValue encloses the square roots of a block's eigenvalues.
func singularValue(b *Block, bits int) precision.Ball {
	if b.HoldsZero() {
		return precision.Ball{}.Widen(b.Value.MaxAbs().Sqrt())
	}
	const guardBits = 16
	return b.Value.Sqrt(uint(bits + guardBits))
}

// HasValues reports whether a proved block's values are zero, or meet the tolerance.
func (p *Prover) HasValues(b *Block) bool {
	if b.HoldsZero() {
		return p.IsZero(b)
	}
	return !b.Value.MinAbs().MulDown(precision.Pow2(-p.toleranceBits)).Less(b.Value.Rad())
}

// HasVectors reports whether a proved block's vectors meet the tolerance, on both
// sides of an SVD.
func (p *Prover) HasVectors(b *Block) bool {
	err := b.VectorError()
	if p.problem.Gram && !b.HoldsZero() {
		err = err.Max(b.ImageError())
	}
	return !precision.Pow2(-p.toleranceBits).Less(err)
}
