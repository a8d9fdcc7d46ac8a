package linalg

import (
	"cmp"
	"context"
	"math"
	"math/bits"

	"github.com/truedigits/truedigits/linalg/internal/rank"
	"github.com/truedigits/truedigits/precision"
)

// goal says when the blocks are narrow enough, and what precision that will take.
type goal struct {
	n, sizeBits  int
	gram         bool // the values are squares, and there are vectors on the long side
	semidefinite bool
	// tolerance is 10^−Digits less a margin for sums over the vectors, square
	// roots and printing. toleranceBits is its logarithm.
	tolerance     precision.Bound
	toleranceBits int
	// Values closer than resolution are not told apart: even a chain of n of
	// them is within the tolerance. That bounds the precision a gap can call for.
	resolution precision.Bound
	maxBits    int
	fixedCap   bool

	// At least minZeros values are zero, and at most maxZeros.
	minZeros, maxZeros int
	rankAsked          bool
}

func newGoal(a Source, o Options, gram bool) goal {
	n := a.Rows
	g := goal{n: n, sizeBits: bits.Len(uint(n)), gram: gram, semidefinite: a.Semidefinite, minZeros: a.MinZeros, maxZeros: n}
	g.toleranceBits = int(math.Ceil(float64(cmp.Or(o.Digits, 30))*math.Log2(10))) + 3 + (g.sizeBits+1)/2
	g.tolerance = precision.Pow2(-g.toleranceBits)
	g.resolution = g.tolerance.Scale(-g.sizeBits - 4)
	g.maxBits, g.fixedCap = o.MaxBits, o.MaxBits > 0
	if !g.fixedCap {
		g.maxBits = g.capFor(2e7)
	}
	return g
}

// capFor is enough bits for values of one size, and more for small ones: about
// budget bits in all the entries of a matrix together.
func (g *goal) capFor(budget int) int {
	return 2*g.toleranceBits + min(max(budget/g.n/g.n, 128), 16384)
}

func holdsZero(b *block) bool { return b.value.Sign() == 0 }

// countZeros asks for the exact rank, once, if the blocks leave it in doubt. As a
// last resort, it waits until a step of refinement finds nothing.
func (g *goal) countZeros(ctx context.Context, c *candidates, sameRank func(context.Context) *Matrix, lastResort bool) {
	for k := range c.blocks {
		b := &c.blocks[k]
		if g.rankAsked || sameRank == nil || !holdsZero(b) || b.size() <= g.minZeros {
			continue
		}
		if lastResort && !c.foundNothing(b) && !g.isOutOfReach(c, b) {
			return
		}
		g.rankAsked = true
		exact := sameRank(ctx)
		if exact == nil || !exact.rad.IsZero() {
			return
		}
		r, proved := rank.Of(ctx, exact.mid, g.n-g.minZeros)
		if g.maxZeros = g.n - r; proved {
			g.minZeros = g.maxZeros
		}
		if !g.fixedCap { // the values that are left are not zero, so digging will find them
			const bitsOfMemory = 8 << 28
			g.maxBits = max(g.maxBits, min(g.capFor(2e8)+2*(exact.mid.Top()-exact.mid.Bottom()), bitsOfMemory/g.n/g.n))
		}
	}
}

// isZero reports whether the block's values are proved zero: zero is a value
// at least minZeros times, and lies in no other block.
func (g *goal) isZero(b *block) bool {
	return b.value.IsZero() || holdsZero(b) && b.size() == g.minZeros
}

// seemsZero reports whether the rank modulo primes says that the block is zero.
// That is no proof, but more precision would not bring one.
func (g *goal) seemsZero(b *block) bool {
	return g.rankAsked && holdsZero(b) && b.size() == g.maxZeros && g.maxZeros < g.n
}

func (g *goal) valueIsNarrow(b *block) bool {
	return g.isZero(b) || !holdsZero(b) && !b.value.MinAbs().MulDown(g.tolerance).Less(b.value.Rad())
}

// vectorError bounds the error of a block's vectors, on both sides of an SVD.
func (g *goal) vectorError(b *block) precision.Bound {
	if g.gram && !holdsZero(b) {
		return b.vectorError().Max(b.imageError())
	}
	return b.vectorError()
}

func (g *goal) isMet(b *block) bool {
	return (g.valueIsNarrow(b) || g.seemsZero(b)) && !g.tolerance.Less(g.vectorError(b))
}

// isOutOfReach reports whether a block lies so low that the cap leaves no room
// for its digits. It is then not worth taking apart.
func (g *goal) isOutOfReach(c *candidates, b *block) bool {
	return !g.isZero(b) && !g.seemsZero(b) && b.value.MaxAbs().Exp() < c.scale-g.maxBits+g.toleranceBits
}

// plan is what to do after a pass.
type plan struct {
	finished   bool // the goal is met, as far as the cap allows
	settled    bool // no block can get better at this precision
	neededBits int  // should meet the goal, as far as the spectrum is known
	nextBits   int  // is as much of that as the next Newton step can use
	done       float64
}

func (g *goal) assess(c *candidates) plan {
	p := plan{finished: true, settled: true}
	var worst precision.Bound
	for k := range c.blocks {
		b := &c.blocks[k]
		if g.isMet(b) || g.isOutOfReach(c, b) {
			continue
		}
		p.finished, worst = false, worst.Max(b.residual)
		atNoise := c.atNoise(b)
		skewed := g.valueIsNarrow(b) && g.tolerance.Scale(-1).Max(precision.Pow2(2*g.sizeBits+4-c.bits)).Less(b.skew)
		p.settled = p.settled && atNoise && !skewed
		p.neededBits = max(p.neededBits, g.bitsFor(c, b))
	}
	if p.settled {
		p.neededBits = max(p.neededBits, c.bits+32)
	}
	p.neededBits = min(p.neededBits, g.maxBits)
	accurate := min(max(c.scale-worst.Exp(), 0), g.maxBits)
	p.nextBits = max(c.bits, min(p.neededBits, 4*accurate+2*g.sizeBits))
	if p.settled {
		p.nextBits = p.neededBits
	}
	p.done = min(float64(accurate)/float64(max(p.neededBits, 1)), 1)
	return p
}

// bitsFor estimates the precision at which a block will meet the goal.
func (g *goal) bitsFor(c *candidates, b *block) int {
	finest := b.gapAbove.Min(b.gapBelow) // the scale that the residual must beat
	extra := g.sizeBits + bits.Len(uint(b.size()))/2 + 3
	switch {
	case !holdsZero(b):
		finest = finest.Min(b.value.MinAbs())
		if g.gram { // a larger neighbour's share grows on the long side
			finest = finest.Min(b.value.MinAbs().Mul(b.gapAbove).Sqrt())
		}
	case g.isZero(b) || g.seemsZero(b):
	case c.foundNothing(b):
		return c.bits + max(c.bits/4, g.toleranceBits)
	default:
		finest, extra = b.value.Rad(), extra+32
	}
	return max(g.toleranceBits, clearanceBits+noiseBits) + min(max(c.scale-finest.Exp(), 0), g.maxBits) + extra
}
