package refine

// One step of the refinement of Ogita and Aishima (2018), written in terms of
// the residuals.
//
// With Sⱼᵢ = rⱼ·vᵢ, adding Eⱼᵢ·vᵢ = Sⱼᵢ/(μⱼ − μᵢ)·vᵢ to vⱼ doubles its correct
// bits. Where that quotient is not small, i and j belong to one cluster. A
// cluster is made orthonormal by a Newton–Schulz step, and then turned by a
// float64 solve of its own shifted and rescaled block.

import (
	"context"
	"math/bits"
	"slices"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/linalg/parallel"
)

const (
	// A pair needs a quotient below 2^−couplingBits to be corrected by itself.
	// 20 balances the Newton step's error against the reach of a float64 solve.
	couplingBits = 20
	// noiseBits is how many low bits of S are rounding errors.
	noiseBits = 4
	// A gap must stand this many bits above the noise, or the noise in its
	// quotient would spoil the orthogonality that the step relies on.
	clearanceBits = 40
)

// cluster is the indices from ≤ j < to.
type cluster struct{ from, to int }

func (c cluster) size() int { return c.to - c.from }

func (c cluster) rowsOf(m *fixed.Matrix) *fixed.Matrix { return m.Slice(c.from, c.to) }

// Newton returns better candidates, at the same precision. The candidates' norms
// must be near 1.
func Newton(ctx context.Context, pass *Pass) *fixed.Matrix {
	step := newNewtonStep(ctx, pass)
	clusters := step.clusters()
	e := step.correction(ctx, clusters)
	v := fixed.Add(pass.V, approxDots(ctx, e, pass.V.T(), -pass.Bits))

	var parts []*fixed.Matrix
	done := 0
	for _, c := range clusters {
		if rotation := step.rotation(ctx, e, c); rotation != nil {
			turned, _ := fixed.Dots(ctx, rotation, c.rowsOf(v).T(), -pass.Bits)
			parts = append(parts, v.Slice(done, c.from), turned)
			done = c.to
		}
	}
	if parts == nil {
		return v
	}
	return fixed.Stack(append(parts, v.Slice(done, len(pass.Norms)))...)
}

type newtonStep struct {
	*Pass
	s    *fixed.Matrix
	gaps *fixed.Matrix // μⱼ − μᵢ
	// floors has for each row of S the exponent of its rounding errors.
	floors []int
	// A block whose residuals are only noise is just made orthonormal: a
	// correction or a rotation inside it would bring in more noise.
	settled map[cluster]bool
}

// newNewtonStep forms S. Each residual counts only to the step's bits of its own
// size, which makes the product narrow even if their sizes fall steeply.
func newNewtonStep(ctx context.Context, pass *Pass) *newtonStep {
	step := &newtonStep{Pass: pass, gaps: fixed.Differences(pass.Mu), settled: map[cluster]bool{}}
	for k := range pass.Blocks {
		b := &pass.Blocks[k]
		step.settled[cluster{b.From, b.To}] = pass.atNoise(b)
	}
	tops := pass.R.RowTops()
	kept := max(min(pass.stepBits, pass.R.Top()-pass.Unit), 0)
	for _, top := range tops {
		step.floors = append(step.floors, max(top-kept, pass.Unit))
	}
	// A small product costs too little to give up its being the same on every kernel.
	const smallSize = 64
	if kept <= floatBits && len(tops) > smallSize {
		step.s = couplingsInFloats(ctx, pass, tops)
		return step
	}
	down := make([]int, len(tops))
	for j, top := range tops {
		down[j] = -top
	}
	step.s = approxDots(ctx, pass.R.ShiftRows(down, -kept-2), pass.V, -kept).ShiftRows(tops, pass.Unit)
	return step
}

// floatBits is the accuracy of a float64 product with an orthogonal matrix.
const floatBits = 51

// couplingsInFloats returns S to floatBits of each row, given the sizes of R's rows.
func couplingsInFloats(ctx context.Context, pass *Pass, tops []int) *fixed.Matrix {
	n := len(tops)
	r := dense.New(n, n)
	parallel.Each(n, 8*n, func(j int) {
		row := r.Row(j)
		for i := range row {
			row[i] = pass.R.Float(j, i, -tops[j])
		}
	})
	s := dense.Mul(ctx, r, dense.FromSlice(n, n, pass.V.Floats(0)).T())
	top := pass.R.Top() + bits.Len(uint(n)) + 1
	return fixed.FromScaled(n, n, top, pass.Unit, func(j, i int) (float64, int) { return s.At(j, i), tops[j] })
}

// clusters partitions the indices into runs that no coupled pair straddles.
func (r *newtonStep) clusters() []cluster {
	n := len(r.Norms)
	reach := make([]int, n) // the last index that is coupled to each
	parallel.Each(n, 20*n, func(i int) {
		j := n - 1
		for j > i && !r.coupled(i, j) {
			j--
		}
		reach[i] = j
	})
	for c, settled := range r.settled {
		if settled {
			reach[c.from] = max(reach[c.from], c.to-1)
		}
	}
	var clusters []cluster
	for from := 0; from < n; {
		to := from + 1
		for i := from; i < to; i++ {
			to = max(to, reach[i]+1)
		}
		clusters = append(clusters, cluster{from, to})
		from = to
	}
	return clusters
}

// coupled reports whether a pair's gap is too small for its quotients.
func (r *newtonStep) coupled(i, j int) bool {
	needed := max(r.floors[i], r.floors[j]) + noiseBits + clearanceBits
	if !r.s.IsZero() {
		needed = max(needed, r.s.EntryTop(i, j)+couplingBits, r.s.EntryTop(j, i)+couplingBits)
	}
	return r.gaps.EntryTop(i, j) <= max(needed, r.gaps.Unit())
}

// correction returns E: the quotients between clusters, and (I − VVᵀ)/2 within them.
func (r *newtonStep) correction(ctx context.Context, clusters []cluster) *fixed.Matrix {
	var defects []*fixed.Matrix
	for _, c := range clusters {
		gram := c.rowsOf(r.Squares)
		if c.size() > 1 {
			rows := c.rowsOf(r.V)
			gram = approxDots(ctx, rows, rows, -r.Bits)
		}
		defects = append(defects, fixed.Sub(fixed.Identity(c.size()), gram).Scale(-1))
	}
	// The quotients' own errors stay below those of S, even summed over a row.
	const guardBits = 8
	return fixed.ApproxQuotients(r.s, r.gaps, defects, min(r.stepBits+guardBits, r.Bits), -r.Bits)
}

// isDiagonal reports whether no entry off the diagonal of a square m is above 2^floor.
func isDiagonal(m *fixed.Matrix, floor int) bool {
	n, _ := m.Dims()
	for k := range n * n {
		if i, j := k/n, k%n; i != j && m.EntryTop(i, j) > max(floor, m.Unit()) {
			return false
		}
	}
	return true
}

// rotation returns, as rows, the float64 eigenvectors of a cluster's block; or
// nil if the block is diagonal as far as can be told yet.
func (r *newtonStep) rotation(ctx context.Context, e *fixed.Matrix, c cluster) *fixed.Matrix {
	k := c.size()
	if k == 1 || r.settled[c] || r.s.IsZero() || ctx.Err() != nil {
		return nil
	}
	couplings := c.rowsOf(r.s)
	inner := c.rowsOf(couplings.T())
	floor := slices.Max(r.floors[c.from:c.to]) + noiseBits
	if inner.IsZero() || inner.Top() <= floor {
		return nil
	}
	// What the cluster's vectors still hold of the others shifts the block by
	// −S·Eᵀ, to second order. The third order is some 2^−couplingBits of that.
	pollution := approxDots(ctx, couplings, c.rowsOf(e), max(r.Unit, inner.Top()-guessBits))
	clean := fixed.Add(inner, pollution)
	if !pollution.IsZero() {
		floor = max(floor, pollution.Top()-couplingBits/2)
	}
	if isDiagonal(clean, floor) { // a needless rotation would spoil the cluster's orthogonality
		return nil
	}

	shifted := fixed.Sub(c.rowsOf(r.Mu), r.Mu.Repeat(c.from+k/2, k))
	scale := -clean.Top()
	if !shifted.IsZero() {
		scale = min(scale, -shifted.Top())
	}
	block := dense.FromSlice(k, k, clean.Floats(scale))
	for i := range k {
		block.Row(i)[i] += shifted.Float(i, 0, scale)
	}
	return approxEigenvectors(ctx, block)
}
