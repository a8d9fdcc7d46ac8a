package certificate

import (
	"context"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/precision"
)

// Block is a set J of consecutive indices, and what is proved about it.
type Block struct {
	From, To int
	Value    precision.Ball  // holds each of its eigenvalues
	Interval precision.Ball  // holds Value and every μⱼ, and meets no other block's
	Residual precision.Bound // ρ
	Skew     precision.Bound // α
	// The distances to the next intervals, infinite where there is none.
	GapAbove, GapBelow precision.Bound
	// equal says that ProveEqual found its values equal.
	equal bool
}

// Size is the number of values in the block.
func (b *Block) Size() int { return b.To - b.From }

// HoldsZero reports whether the block's values may be zero.
func (b *Block) HoldsZero() bool { return b.Value.Sign() == 0 }

// Gap is the distance to the nearest other interval.
func (b *Block) Gap() precision.Bound { return b.GapAbove.Min(b.GapBelow) }

// leak is s, the norm of the part of the vectors outside the invariant subspace.
func (b *Block) leak() precision.Bound {
	if b.Gap().IsInf() {
		return precision.Bound{}
	}
	return b.Residual.Div(b.Gap())
}

// VectorError bounds ‖V_J − Q‖₂, by the second theorem.
func (b *Block) VectorError() precision.Bound { return b.Skew.Add(b.leak().Scale(1)) }

// ImageError bounds ‖A·V_J/σ − U‖₂ for a block of AᵀA that does not hold zero,
// where σ² is any point of its enclosure and U = A·Q·Σ⁻¹.
//
// A component of vⱼ along another singular vector i is rⱼ's over σᵢ² − μⱼ, and A
// multiplies it by σᵢ. The factor σᵢ/|σᵢ² − μⱼ| is largest at the nearest
// neighbours; call it f. So the part outside the subspace is at most ρ·f/σ. The
// part inside is within α + s of Q, as in the second theorem, and Σ/σ is within w of I.
func (b *Block) ImageError() precision.Bound {
	var f precision.Bound
	top := b.Interval.MaxAbs()
	if !b.GapAbove.IsInf() {
		f = top.Add(b.GapAbove).Sqrt().Div(b.GapAbove)
	}
	if !b.GapBelow.IsInf() {
		f = f.Max(top.Sqrt().Div(b.GapBelow))
	}
	outside := b.Residual.Mul(f).Div(b.Value.MinAbs().SqrtDown())
	inside := b.Skew.Add(b.leak())
	// Two such σ differ by at most rad(σ²)/min σ² of either.
	w := b.Value.Rad().Div(b.Value.MinAbs())
	return outside.Add(inside).Add(w.Mul(inside)).Add(w)
}

// resolution says which values are not worth telling apart.
type resolution struct{ relative, absolute precision.Bound }

// around returns the numbers that are not told from a block's values.
func (r resolution) around(b Block) precision.Ball {
	return b.Interval.Widen(precision.Above(b.Interval.Mid()).Mul(r.relative).Min(r.absolute))
}

// ballBits holds any μ, and any sum of two, exactly.
func (m *Residuals) ballBits() uint { return uint(max(m.Mu.Top()-m.Unit, 0) + 64) }

// partition merges neighbours until the blocks' intervals are disjoint.
func (m *Residuals) partition(r resolution) []Block {
	var blocks []Block
	for j, norm := range m.Norms {
		b := m.block(j, j+1, norm)
		for len(blocks) > 0 {
			last := blocks[len(blocks)-1]
			if !r.around(last).Overlaps(r.around(b)) {
				break
			}
			blocks = blocks[:len(blocks)-1]
			b = m.block(last.From, b.To, fixed.RootSumSquare(last.Residual, b.Residual))
		}
		blocks = append(blocks, b)
	}
	for k := 1; k < len(blocks); k++ {
		gap := blocks[k-1].Interval.Sub(blocks[k].Interval, m.ballBits()).MinAbs()
		blocks[k-1].GapBelow, blocks[k].GapAbove = gap, gap
	}
	return blocks
}

// block applies the first theorem to the indices from ≤ j < to.
func (m *Residuals) block(from, to int, residual precision.Bound) Block {
	hull := m.Mu.Ball(from, 0)
	if to-from > 1 {
		hull = hull.Union(m.Mu.Ball(to-1, 0), m.ballBits())
	}
	value := precision.NewBall(hull.Mid(), hull.Rad().Add(residual).Mul(skewFactor))
	return Block{
		From: from, To: to, Value: value, Interval: value, Residual: residual,
		GapAbove: precision.Infinite(), GapBelow: precision.Infinite(),
	}
}

// certify measures each block's α to skewBits, and reports whether all are small
// enough for the theorems. It narrows the lone values by the third.
func (m *Residuals) certify(ctx context.Context, blocks []Block, skewBits int) (proved bool) {
	proved = true
	for k := range blocks {
		b := &blocks[k]
		b.Skew = m.skew(ctx, b, skewBits)
		if maxSkew.Less(b.Skew) {
			proved = false
		}
		if s := b.leak(); b.Size() == 1 && s.Less(precision.Pow2(-1)) {
			radius := m.Drift.Add(b.Residual.Mul(s)).Scale(1)
			b.Value = precision.NewBall(b.Value.Mid(), radius.Min(b.Value.Rad()))
		}
	}
	return proved && ctx.Err() == nil
}
