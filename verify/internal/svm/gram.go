package svm

import (
	"context"
	"slices"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
)

// gram is a kernel matrix whose rows are evaluated when they are first needed,
// because only those of support vectors ever are.
type gram struct {
	cols, bits int
	entry      func(i, j int) ball
	blocks     []block
	loaded     map[int]bool
}

// block holds some rows of a gram, in rising order.
type block struct {
	rows    []int
	entries *linalg.Matrix
}

const blockRows = 128

func newGram(cols, bits int, entry func(i, j int) ball) *gram {
	return &gram{cols: cols, bits: bits, entry: entry, loaded: map[int]bool{}}
}

func (d *dual) gram(bits int) *gram { return newGram(len(d.vars), bits, d.pairs.Entries(bits)) }

// prec is a precision for scalars that wastes none of g's.
func (g *gram) prec() uint { return uint(min(g.bits, 1<<30) + 32) }

func (g *gram) load(ctx context.Context, rows []int) {
	missing := slices.DeleteFunc(slices.Clone(rows), func(i int) bool { return g.loaded[i] })
	for part := range slices.Chunk(missing, blockRows) {
		g.blocks = append(g.blocks, block{part, linalg.FromBalls(len(part), g.cols, g.bits, func(i, j int) ball {
			if ctx.Err() != nil {
				return unknown
			}
			return g.entry(part[i], j)
		})})
		for _, i := range part {
			g.loaded[i] = true
		}
	}
}

// combine encloses Σᵢ βᵢ·(row i).
func (g *gram) combine(ctx context.Context, beta []ball) []ball {
	var support []int
	for i, b := range beta {
		if !b.IsZero() {
			support = append(support, i)
		}
	}
	g.load(ctx, support)
	sums := make([]ball, g.cols)
	for _, b := range g.blocks {
		factors := linalg.Column(picked(beta, b.rows), g.bits)
		if factors.IsZero() {
			continue
		}
		part := linalg.Mul(ctx, factors.T(), b.entries, g.bits)
		for j := range sums {
			sums[j] = sums[j].Add(part.At(0, j), g.prec())
		}
	}
	return sums
}

// bordered returns [K ρ; ρ 0] for the rows and columns in set, which is sorted.
// The border is ρ = 2^exp in every entry.
func (g *gram) bordered(ctx context.Context, set []int, exp int) *linalg.Matrix {
	g.load(ctx, set)
	var parts []*linalg.Matrix
	order, stacked := make([]int, len(set)), 0
	for _, b := range g.blocks {
		var rows []int
		for r, i := range b.rows {
			if k, found := slices.BinarySearch(set, i); found {
				rows, order[k] = append(rows, r), stacked
				stacked++
			}
		}
		if rows == nil {
			continue
		}
		part := b.entries.Pick(rows).T().Pick(set).T()
		if norm := part.Norm(); norm.Less(precision.Pow2(exp - g.bits)) { // too far below the rest to share a scale
			part = linalg.FromBalls(len(rows), len(set), g.bits, func(int, int) ball { return ball{} }).Widen(norm)
		}
		parts = append(parts, part)
	}
	border := append(slices.Repeat([]ball{one.Scale(exp)}, len(set)), ball{})
	upper := linalg.Stack(linalg.Stack(parts...).Pick(order), linalg.Column(border[:len(set)], g.bits).T())
	return linalg.Stack(upper.T(), linalg.Column(border, g.bits).T()).Round(g.bits)
}
