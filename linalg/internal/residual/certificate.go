package residual

// For a run J of pairs, let ρ be the Frobenius norm of their residuals, let the
// vectors of each side have ‖W_J·W_Jᵀ − I‖₂ ≤ α = 2⁻¹⁰, and let the μⱼ lie within h of c.
//
//  1. At least |J| values lie within (h√(1+α) + ρ)/√(1−α) of c. If the intervals are
//     disjoint, and the pairs are complete or a [Rest] counts the others, then each
//     holds exactly its own. For singular values an interval that reaches zero takes
//     c = 0; it only needs ‖A·V_J‖ to be small, so its long vectors may be zero.
//  2. On each side, the sine of the largest angle between the span of W_J and the true
//     subspace is at most s = ρ/(gap·√(1−α)).
//  3. A lone value with s ≤ ¼ is within 2(d + ρ·s) of μ, where d is the distance of μ
//     from the Rayleigh quotient.

import (
	"context"
	"math"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/internal/twofold"
	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
)

const (
	// maxSkew is α.
	maxSkew = 0x1p-10
	// skewFactor is at least √(1+α)/√(1−α), and 1/(1−α).
	skewFactor = 1 + 0x1p-9
)

// Block is a run of pairs, From ≤ j < To, whose values are not told apart.
type Block struct {
	From, To int
	// Its values lie within Radius of Centre.
	Centre twofold.Number
	Radius float64
	// Residual is ρ.
	Residual float64
	// GapAbove and GapBelow are at most the distance from any of its μⱼ or its
	// values to the values of others; +Inf if there are none.
	GapAbove, GapBelow float64
	// Skewed says that its vectors are too far from orthonormal to prove anything.
	Skewed bool
}

// Size counts the values of the block.
func (b Block) Size() int { return b.To - b.From }

// MinAbs bounds the magnitudes of the block's values from below.
func (b Block) MinAbs() float64 { return dense.Down(dense.Down(math.Abs(b.Centre.High)) - b.Radius) }

// MaxAbs bounds the magnitudes of the block's values from above.
func (b Block) MaxAbs() float64 { return dense.Up(math.Abs(b.Centre.High) + b.Radius) }

// HoldsZero reports whether a value of the block may be zero.
func (b Block) HoldsZero() bool { return b.MinAbs() == 0 }

// Ball encloses each value of the block.
func (b Block) Ball() precision.Ball { return b.Centre.Ball().Widen(precision.BoundOf(b.Radius)) }

// gapTo bounds from below the distance from b's interval down to a lower one's.
func (b Block) gapTo(lower Block) float64 {
	rounding := twofold.Roundoff * (math.Abs(b.Centre.High) + math.Abs(lower.Centre.High))
	return dense.Down(dense.Down(b.Centre.Minus(lower.Centre)) - dense.Up(b.Radius+lower.Radius+rounding))
}

// Certificate is what some pairs prove, until they are changed.
type Certificate struct {
	pairs  *Pairs
	Blocks []Block
	// Found says that each block holds at least as many true values as it has pairs.
	// Placed says that it holds exactly those of its place in the spectrum. The gaps,
	// and all that is said of vectors, are true only then.
	Found, Placed bool
}

// Certify sorts the pairs and applies the theorems. rest is nil if nothing is
// known of the values that have no pair.
func Certify(ctx context.Context, p *Pairs, rest *Rest) *Certificate {
	p.Sort()
	c := &Certificate{pairs: p, Found: true}
	for j := range p.Values {
		b := p.block(j, j+1, p.Norm(j))
		for len(c.Blocks) > 0 && c.Blocks[len(c.Blocks)-1].gapTo(b) == 0 {
			above := c.Blocks[len(c.Blocks)-1]
			c.Blocks = c.Blocks[:len(c.Blocks)-1]
			b = p.block(above.From, b.To, hypot(above.Residual, b.Residual))
		}
		c.Blocks = append(c.Blocks, b)
	}
	for k := 1; k < len(c.Blocks); k++ {
		gap := c.Blocks[k-1].gapTo(c.Blocks[k])
		c.Blocks[k-1].GapBelow, c.Blocks[k].GapAbove = gap, gap
	}
	length := p.Sides[Short].Vectors.High.Cols
	parallel.Each(len(c.Blocks), 4*length, func(k int) { c.Blocks[k].Skewed = c.skewed(ctx, c.Blocks[k:k+1]) })
	for _, b := range c.Blocks {
		c.Found = c.Found && !b.Skewed && !math.IsInf(b.Radius, 1) && !math.IsNaN(b.Centre.High)
	}
	c.Found = c.Found && ctx.Err() == nil
	counted := len(p.Values) == length || rest != nil && rest.place(c.Blocks, p.Singular())
	c.Placed = c.Found && counted
	if c.Placed {
		parallel.Each(len(c.Blocks), 4*length, func(k int) { c.sharpen(k) })
	}
	return c
}

// block applies the first theorem to the pairs from ≤ j < to.
func (p *Pairs) block(from, to int, residual float64) Block {
	top, bottom := p.Values[from], p.Values[to-1]
	b := Block{From: from, To: to, Residual: residual, GapAbove: math.Inf(1), GapBelow: math.Inf(1)}
	half := top.Minus(bottom) / 2
	b.Centre = bottom.Plus(half)
	rounding := 2 * twofold.Roundoff * (math.Abs(top.High) + math.Abs(bottom.High))
	b.Radius = dense.Up((half + rounding + residual) * skewFactor)
	if p.Singular() && (b.HoldsZero() || b.Centre.High < 0) {
		b.Centre = twofold.Number{}
		b.Radius = dense.Up((max(top.High, -bottom.High) + residual) * skewFactor)
	}
	return b
}

// reachesZero reports whether a run of blocks ends in singular values that may be zero.
func (c *Certificate) reachesZero(run []Block) bool {
	return c.pairs.Singular() && run[len(run)-1].HoldsZero()
}

// skewed reports whether the vectors of a run of blocks fail to be within α of orthonormal.
func (c *Certificate) skewed(ctx context.Context, run []Block) bool {
	for side, s := range c.pairs.Sides {
		w := s.Vectors.High.RowRange(run[0].From, run[len(run)-1].To)
		if !(skew(ctx, w, side == Long && c.reachesZero(run)) <= maxSkew) {
			return true
		}
	}
	return false
}

// skew bounds ‖W·Wᵀ − I‖₂, for the vectors whose high words are w. If they may be
// short it only bounds ‖W‖₂² − 1.
func skew(ctx context.Context, w dense.Matrix, mayBeShort bool) float64 {
	var defect dense.Matrix
	if w.Rows == 1 {
		defect = dense.FromSlice(1, 1, []float64{dense.Dot(w.Row(0), w.Row(0))})
	} else {
		defect = dense.Gram(ctx, w)
	}
	var trace float64
	for j := range w.Rows {
		square := defect.At(j, j)
		trace += square
		if mayBeShort {
			square = max(square, 1)
		}
		defect.Row(j)[j] = square - 1
	}
	// Two more roundings stand for the low words.
	return dense.Up(defect.Frobenius() + float64(w.Cols+2)*dense.Roundoff*trace)
}

// Leak is s for block k of a Placed certificate.
func (c *Certificate) Leak(k int) float64 { return c.leak(c.Blocks[k : k+1]) }

// leak is s for a run of blocks whose vectors are not skewed.
func (c *Certificate) leak(run []Block) float64 {
	last := run[len(run)-1]
	gap := min(run[0].GapAbove, last.GapBelow)
	if c.pairs.Singular() && !last.HoldsZero() { // zero and −σ are eigenvalues too
		gap = min(gap, last.MinAbs())
	}
	var residual float64
	for _, b := range run {
		residual = hypot(residual, b.Residual)
	}
	return dense.Up(residual / gap * skewFactor)
}

// sharpen applies the third theorem to block k, if it can.
func (c *Certificate) sharpen(k int) {
	b, run := &c.Blocks[k], c.Blocks[k:k+1]
	s := c.leak(run)
	if b.Size() > 1 || c.reachesZero(run) || s > 0.25 {
		return
	}
	var drift float64
	for _, side := range c.pairs.Sides {
		w, r := side.Vectors.High.Row(b.From), side.Residuals.Row(b.From)
		rounding := float64(len(w)+1) * dense.Roundoff * side.Norms[b.From]
		drift += math.Abs(dense.Dot(w, r)) + rounding + side.Slack[b.From]
	}
	b.Centre = c.pairs.Values[b.From]
	b.Radius = min(b.Radius, dense.Up(2*(drift*skewFactor+b.Residual*s)))
}
