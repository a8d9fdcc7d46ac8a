package certificate

import (
	"context"
	"math/bits"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/precision"
)

// Ball is the set of matrices within Rad of Mid, in the 2-norm.
type Ball struct {
	Mid *fixed.Matrix
	Rad precision.Bound
}

// RoundTo returns a ball that holds b, and whose midpoint is a multiple of 2^unit.
func (b Ball) RoundTo(unit int) Ball {
	if b.Mid.IsZero() || unit <= b.Mid.Bottom() {
		return b
	}
	rows, cols := b.Mid.Dims()
	return Ball{b.Mid.Round(unit), b.Rad.Add(fixed.RoundingError(rows, cols, unit))}
}

// Enclosures gets balls of a given relative radius from a source, which may lose
// bits to cancellation. It keeps the last one.
type Enclosures struct {
	enclose func(ctx context.Context, bits int) Ball
	lost    int // bits to ask for beyond those wanted
	asked   int
	last    Ball
	norm    precision.Bound // of last's midpoint
}

// NewEnclosures returns the enclosures of a matrix of the given shape.
func NewEnclosures(rows, cols int, enclose func(ctx context.Context, bits int) Ball) *Enclosures {
	return &Enclosures{enclose: enclose, lost: bits.Len(uint(rows)) + bits.Len(uint(cols))}
}

// At returns an enclosure whose radius is at most 2^−wanted of its norm, unless
// the source loses more than mostLost bits. If it has to ask, it asks for enough
// to serve likely bits too. It fails only if ctx is cancelled.
func (e *Enclosures) At(ctx context.Context, wanted, likely, mostLost int) (Ball, error) {
	for ctx.Err() == nil && !e.serves(wanted) {
		if e.last.Mid != nil && e.asked >= wanted+e.lost { // it loses more than was thought
			if e.lost >= mostLost {
				break
			}
			const spareBits = 8
			kept := e.norm.Exp() - e.last.Rad.Exp()
			e.lost = min(mostLost, max(2*e.lost, e.asked-kept+spareBits))
		}
		e.asked = max(wanted, likely) + e.lost
		e.last = e.enclose(ctx, e.asked)
		e.norm = e.last.Mid.Frobenius()
	}
	return e.last, ctx.Err()
}

func (e *Enclosures) serves(wanted int) bool {
	return e.last.Mid != nil && !e.norm.Scale(-wanted).Less(e.last.Rad)
}
