package linalg

// This file decides what is true. A is any symmetric matrix in a ball, and the
// rows vⱼ of V are any n candidate vectors. Take any numbers μⱼ, and let
// rⱼ = Avⱼ − μⱼvⱼ. For a set J of k indices let ρ = ‖R_J‖_F, let α ≥ ‖V_J·V_Jᵀ − I‖₂
// be at most 2⁻²⁰, and let the μⱼ of J lie within h of c.
//
//  1. Values. On the span of V_J, ‖(A − c)x‖ ≤ (h√(1+α) + ρ)/√(1−α)·‖x‖. By the
//     minimax theorem at least k eigenvalues lie within that radius of c. If the
//     sets J partition the indices and their intervals are disjoint, each holds
//     exactly its k, in order.
//  2. Vectors. Let gap be the distance from J's interval to the others. The part
//     of V_J outside J's invariant subspace has norm at most s = ρ/gap. The part
//     inside has singular values within α + s of 1, and so lies within α + s of its
//     polar factor Q, an orthonormal basis of the subspace: ‖V_J − Q‖₂ ≤ α + 2s.
//  3. A lone value. Write the unit vector v/‖v‖ as Σ cᵢqᵢ in eigenvectors, and let
//     d be the distance of μ from v's Rayleigh quotient, so |Σ cᵢ²(λᵢ − μ)| = d.
//     The other terms sum to at most ‖r‖²/(‖v‖²·gap), and cⱼ² ≥ 1 − s²/‖v‖². So if
//     s ≤ ½, then |λ − μ| ≤ 2(d + ρ·s).

import (
	"context"
	"math/big"
	"slices"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/precision"
)

var (
	// maxSkew is the largest α that the certificate accepts.
	maxSkew = precision.Pow2(-20)
	// skewFactor is at least √(1+α)/√(1−α), and 1/(1−α), for such an α.
	skewFactor = precision.BoundOf(1 + 0x1p-19)
)

// residuals describes candidate vectors, sorted by falling μ.
type residuals struct {
	v       *fixed.Matrix     // the candidates, as rows
	squares *fixed.Matrix     // ‖vⱼ‖², exactly
	mu      *fixed.Matrix     // μⱼ: the Rayleigh quotient, rounded
	r       *fixed.Matrix     // rⱼ, rounded
	norms   []precision.Bound // at least ‖rⱼ‖
	drift   precision.Bound   // at least every d
	unit    int
}

// measure computes the residuals of the rows of v to the unit. Its bounds hold
// if every ‖vⱼ‖² is within maxSkew of 1, which certify checks.
func measure(ctx context.Context, a *Matrix, v *fixed.Matrix, unit int) *residuals {
	n, _ := v.Dims()
	images, imagesRounded := fixed.Dots(ctx, v, a.mid, unit)
	squares := fixed.RowDots(v, v)
	mu := quotients(fixed.RowDots(v, images), squares, unit)
	multiples, multiplesRounded := v.ScaleRows(mu, unit)
	m := &residuals{v: v, squares: squares, mu: mu, r: fixed.Sub(images, multiples), unit: unit}
	m.sort()

	slack := a.rad.Mul(skewFactor)
	if imagesRounded || multiplesRounded {
		slack = slack.Add(roundingError(1, n, unit+1))
	}
	m.norms = (&Matrix{m.r, slack}).RowNorms()
	m.drift = slack.Mul(skewFactor).Add(precision.Pow2(unit))
	return m
}

// quotients divides two columns to within one unit. A zero divisor gives 0.
func quotients(x, y *fixed.Matrix, unit int) *fixed.Matrix {
	n, _ := x.Dims()
	shift := x.Unit() - y.Unit() - unit
	results, top := make([]big.Int, n), unit
	for i := range results {
		dividend, divisor := x.Int(new(big.Int), i, 0), y.Int(new(big.Int), i, 0)
		if divisor.Sign() != 0 {
			results[i].Quo(dividend.Lsh(dividend, uint(max(shift, 0))), divisor.Lsh(divisor, uint(max(-shift, 0))))
		}
		top = max(top, unit+results[i].BitLen())
	}
	return fixed.FromInts(n, 1, top, unit, func(z *big.Int, _ *fixed.Scratch, i, _ int) { z.Set(&results[i]) })
}

func (m *residuals) sort() {
	n, _ := m.v.Dims()
	order := indices(0, n)
	var x, y big.Int
	slices.SortStableFunc(order, func(i, j int) int { return m.mu.Int(&y, j, 0).Cmp(m.mu.Int(&x, i, 0)) })
	if !slices.IsSorted(order) {
		m.v, m.squares, m.mu, m.r = m.v.Rows(order), m.squares.Rows(order), m.mu.Rows(order), m.r.Rows(order)
	}
}

// block is a set J of consecutive indices, and what is proved about it.
type block struct {
	Group
	value    precision.Ball  // holds each of its eigenvalues
	interval precision.Ball  // holds value and every μⱼ, and meets no other block's
	residual precision.Bound // ρ
	skew     precision.Bound // α
	// The distances to the next intervals, infinite where there is none.
	gapAbove, gapBelow precision.Bound
}

// leak is s, the norm of the part of the vectors outside the invariant subspace.
func (b *block) leak() precision.Bound {
	if gap := b.gapAbove.Min(b.gapBelow); !gap.IsInf() {
		return b.residual.Div(gap)
	}
	return precision.Bound{}
}

// vectorError bounds ‖V_J − Q‖₂.
func (b *block) vectorError() precision.Bound { return b.skew.Add(b.leak().Scale(1)) }

// certify splits the candidates into blocks. Values that differ by less than
// resolution, relatively, always share one. The blocks are true only if proved
// is. α is measured to skewBits.
func certify(ctx context.Context, m *residuals, resolution precision.Bound, skewBits int) (blocks []block, proved bool) {
	prec := uint(max(m.mu.Top()-m.unit, 0) + 64)
	for j, norm := range m.norms {
		b := m.block(j, j+1, norm, resolution, prec)
		for len(blocks) > 0 && blocks[len(blocks)-1].interval.Overlaps(b.interval) {
			last := blocks[len(blocks)-1]
			blocks = blocks[:len(blocks)-1]
			b = m.block(last.From, b.To, rootSumSquare([]precision.Bound{last.residual, b.residual}), resolution, prec)
		}
		blocks = append(blocks, b)
	}

	proved = true
	for k := range blocks {
		b := &blocks[k]
		if k+1 < len(blocks) {
			b.gapBelow = b.interval.Sub(blocks[k+1].interval, prec).MinAbs()
			blocks[k+1].gapAbove = b.gapBelow
		}
		b.skew = m.skew(ctx, b.Group, skewBits)
		proved = proved && !maxSkew.Less(b.skew)
		if s := b.leak(); b.size() == 1 && s.Less(precision.Pow2(-1)) {
			radius := m.drift.Add(b.residual.Mul(s)).Scale(1)
			b.value = precision.NewBall(b.value.Mid(), radius.Min(b.value.Rad()))
		}
	}
	return blocks, proved && ctx.Err() == nil
}

// block applies the first theorem to the indices from ≤ j < to.
func (m *residuals) block(from, to int, residual, resolution precision.Bound, prec uint) block {
	hull := entryOf(m.mu, from, 0).Union(entryOf(m.mu, to-1, 0), prec)
	value := precision.NewBall(hull.Mid(), hull.Rad().Add(residual).Mul(skewFactor))
	return block{
		Group: Group{from, to}, residual: residual,
		value: value, interval: value.Widen(precision.Above(hull.Mid()).Mul(resolution)),
		gapAbove: precision.Infinite(), gapBelow: precision.Infinite(),
	}
}

// skew bounds ‖V_J·V_Jᵀ − I‖₂.
func (m *residuals) skew(ctx context.Context, g Group, bits int) precision.Bound {
	if g.size() == 1 {
		return entryOf(m.squares, g.From, 0).Sub(precision.FromInt64(1), 64).MaxAbs()
	}
	return skewOf(ctx, (&Matrix{mid: m.v}).Rows(g.From, g.To), bits)
}

// skewOf bounds ‖V·Vᵀ − I‖₂.
func skewOf(ctx context.Context, v *Matrix, bits int) precision.Bound {
	rows, _ := v.Dims()
	return Sub(Gram(ctx, v.T(), bits), Identity(rows)).Norm()
}
