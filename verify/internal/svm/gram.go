package svm

// The proved kernel matrix. It is never held whole: only the rows of support vectors
// are evaluated, and only those that are needed again are kept.

import (
	"context"
	"slices"
	"sync"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/kernel"
)

const (
	// A block has at most blockRows rows and, if the rows are long, about blockEntries
	// entries, which take some 100 MB while they are single balls.
	blockRows    = 128
	blockEntries = 1 << 19
	// mostKeptEntries take about 400 MB at the usual precision.
	mostKeptEntries = 5_000_000
	// entryCost is about the nanoseconds that an entry takes.
	entryCost = 3000
)

// entries gives the entries of a matrix, and is safe for concurrent use.
type entries = func(i, j int) ball

// blocks gives the part of a matrix in some rows and columns. Nil lists them all.
type blocks func(ctx context.Context, rows, cols []int) entries

// kernelBlocks evaluates a kernel between the rows of x and those of z.
func kernelBlocks(k kernel.Kernel, x, z exact.Matrix, evaluate func(*kernel.Pairs) entries) blocks {
	return func(ctx context.Context, rows, cols []int) entries {
		return untilCancelled(ctx, evaluate(k.Pairs(ctx, pickRows(x, rows), pickRows(z, cols))))
	}
}

func untilCancelled(ctx context.Context, entry entries) entries {
	return func(i, j int) ball {
		if ctx.Err() != nil {
			return unknown
		}
		return entry(i, j)
	}
}

func inBits(bits int) func(*kernel.Pairs) entries {
	return func(p *kernel.Pairs) entries { return p.Entries(bits) }
}

func numerators(p *kernel.Pairs) entries { return p.Numerator }

func (d *dual) blocks(bits int) blocks { return kernelBlocks(d.kernel, d.x, d.x, inBits(bits)) }

// gram is a matrix whose rows are evaluated when they are needed. It is safe for
// concurrent use.
type gram struct {
	cols, bits int
	blocks     blocks
	// lowRank, if not nil, combines many rows faster than by evaluating them.
	lowRank func(ctx context.Context, beta []ball) []ball
	// mostKept is how many rows may be kept.
	mostKept int

	mutex  sync.Mutex
	kept   []block
	isKept map[int]bool
}

// block holds some rows of a gram.
type block struct {
	rows    []int
	entries *linalg.Matrix
}

func (d *dual) newGram(cols, bits int, of blocks) *gram {
	return &gram{cols: cols, bits: bits, blocks: of, mostKept: d.keptEntries / cols, isKept: map[int]bool{}}
}

// gram is K, and gramWith the kernel between the variables and the rows of z.
func (d *dual) gram(bits int) *gram { return d.gramWith(d.x, bits) }

func (d *dual) gramWith(z exact.Matrix, bits int) *gram {
	cols, _ := z.Numerators.Dims()
	g := d.newGram(cols, bits, kernelBlocks(d.kernel, d.x, z, inBits(bits)))
	if d.kernel.Name != kernel.Linear {
		return g
	}
	denominator := precision.FromInt(d.x.Denominator, 0).Mul(precision.FromInt(z.Denominator, 0), unrounded)
	g.lowRank = func(ctx context.Context, beta []ball) []ball {
		sums := throughFeatures(ctx, d.x.Numerators, z.Numerators, linalg.Column(beta, bits))
		return mapped(sums, func(sum ball) ball { return sum.Div(denominator, g.prec()) })
	}
	return g
}

// throughFeatures is Z·(Xᵀβ), with no rounding.
func throughFeatures(ctx context.Context, x, z, beta *linalg.Matrix) []ball {
	return columnOf(linalg.Mul(ctx, z, linalg.Mul(ctx, x.T(), beta, linalg.Exact), linalg.Exact))
}

func columnOf(m *linalg.Matrix) []ball {
	rows, _ := m.Dims()
	return mapped(upTo(rows), func(i int) ball { return m.At(i, 0) })
}

// prec is a precision for scalars that wastes none of g's.
func (g *gram) prec() uint {
	const guardBits = 32
	return uint(min(g.bits, unrounded) + guardBits)
}

func (g *gram) rowsInBlock() int { return min(max(blockEntries/g.cols, 1), blockRows) }

func (g *gram) evaluate(ctx context.Context, rows []int) block {
	return block{rows, linalg.FromBalls(len(rows), g.cols, g.bits, g.blocks(ctx, rows, nil))}
}

// keep evaluates rows until so many are kept. It returns all the blocks that are kept,
// and the rows that are in none.
func (g *gram) keep(ctx context.Context, rows []int, most int) (kept []block, missing []int) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	missing = slices.DeleteFunc(slices.Clone(rows), func(i int) bool { return g.isKept[i] })
	for len(missing) > 0 && len(g.isKept) < most {
		count := min(len(missing), g.rowsInBlock())
		b := g.evaluate(ctx, missing[:count])
		if ctx.Err() != nil { // the block is unfinished, and must not spoil a later use
			break
		}
		g.kept = append(g.kept, b)
		for _, i := range b.rows {
			g.isKept[i] = true
		}
		missing = missing[count:]
	}
	return slices.Clone(g.kept), missing
}

// combine encloses Σᵢ βᵢ·(row i).
func (g *gram) combine(ctx context.Context, beta []ball) []ball {
	return g.combineKeeping(ctx, beta, g.mostKept)
}

// combineOnce is combine for rows that are seldom needed again, and so leaves most of
// the room to others.
func (g *gram) combineOnce(ctx context.Context, beta []ball) []ball {
	const share = 20
	return g.combineKeeping(ctx, beta, g.mostKept/share)
}

func (g *gram) combineKeeping(ctx context.Context, beta []ball, mostKept int) []ball {
	support := supportOf(beta)
	if g.lowRank != nil && len(support) > g.rowsInBlock() {
		return g.lowRank(ctx, beta)
	}
	sums := make([]ball, g.cols)
	add := func(b block) {
		factors := linalg.Column(picked(beta, b.rows), g.bits)
		if factors.IsZero() {
			return
		}
		part := linalg.Mul(ctx, factors.T(), b.entries, g.bits)
		for j := range sums {
			sums[j] = sums[j].Add(part.At(0, j), g.prec())
		}
	}
	kept, missing := g.keep(ctx, support, mostKept)
	for _, b := range kept {
		add(b)
	}
	for rows := range slices.Chunk(missing, g.rowsInBlock()) {
		if ctx.Err() != nil {
			return slices.Repeat([]ball{unknown}, g.cols)
		}
		add(g.evaluate(ctx, rows))
	}
	return sums
}

func supportOf(beta []ball) []int {
	return slices.DeleteFunc(upTo(len(beta)), func(i int) bool { return beta[i].IsZero() })
}

// termSizes encloses Σⱼ |Kᵢⱼ|·|βⱼ| for the listed rows i, and leaves the others 0.
func (g *gram) termSizes(ctx context.Context, rows []int, beta []ball) []audit.Range {
	sizes := make([]audit.Range, g.cols)
	support := supportOf(beta)
	if len(support) == 0 {
		return sizes
	}
	factors := mapped(picked(beta, support), audit.RangeOf)
	// add takes the rows of a block whose columns are the support's.
	add := func(part []int, entry entries) {
		parallel.Each(len(part), entryCost*len(support), func(r int) {
			if _, wanted := slices.BinarySearch(rows, part[r]); !wanted {
				return
			}
			size := &sizes[part[r]]
			for k, factor := range factors {
				term := audit.RangeOf(entry(r, k))
				size.Low = size.Low.AddDown(term.Low.MulDown(factor.Low))
				size.High = size.High.Add(term.High.Mul(factor.High))
			}
		})
	}
	kept, missing := g.keep(ctx, rows, 0)
	for _, b := range kept {
		add(b.rows, func(r, k int) ball { return b.entries.At(r, support[k]) })
	}
	for part := range slices.Chunk(missing, g.rowsInBlock()) {
		add(part, g.blocks(ctx, part, support))
	}
	return sizes
}

// bordered returns [K ρ; ρ 0] for the rows and columns in set. The border is ρ = 2^exp
// in every entry.
func (g *gram) bordered(ctx context.Context, set []int, exp int) *linalg.Matrix {
	n := len(set)
	entry := g.blocks(ctx, set, set)
	border := one.Scale(exp)
	return linalg.FromBalls(n+1, n+1, g.bits, func(i, j int) ball {
		switch {
		case i < n && j < n:
			return entry(i, j)
		case i == j:
			return ball{}
		}
		return border
	})
}
