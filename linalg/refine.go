package linalg

// One step of the refinement of Ogita and Aishima (2018), written in terms of
// the residuals. Nothing here is trusted: see certificate.go.
//
// With Sⱼᵢ = rⱼ·vᵢ, adding Eⱼᵢ·vᵢ = Sⱼᵢ/(μⱼ − μᵢ)·vᵢ to vⱼ doubles its correct
// bits. Where that quotient is not small, i and j belong to one cluster. A
// cluster is made orthonormal by a Newton–Schulz step, and then turned by a
// float64 solve of its own shifted and rescaled block.

import (
	"context"
	"math"
	"math/big"

	"gonum.org/v1/gonum/mat"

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

// refine returns better candidates, at the same precision. The candidates' norms
// must be near 1.
func refine(ctx context.Context, m *candidates) *fixed.Matrix {
	n, bits := len(m.norms), m.bits
	step := refinement{candidates: m, s: approxDots(ctx, m.r, m.v, m.unit), values: make([]big.Int, n), settled: map[Group]bool{}}
	for k := range m.blocks {
		step.settled[m.blocks[k].Group] = m.atNoise(&m.blocks[k])
	}
	for j := range step.values {
		m.mu.Int(&step.values[j], j, 0)
	}
	clusters := step.clusters()
	e := step.correction(ctx, clusters)
	v := fixed.Add(m.v, approxDots(ctx, e, m.v.T(), -bits))

	var parts []*fixed.Matrix
	done := 0
	for _, c := range clusters {
		if rotation := step.rotation(ctx, e, c); rotation != nil {
			turned, _ := fixed.Dots(ctx, rotation, v.Rows(c.indices()).T(), -bits)
			parts = append(parts, v.Rows(indices(done, c.From)), turned)
			done = c.To
		}
	}
	if parts == nil {
		return v
	}
	return fixed.Stack(append(parts, v.Rows(indices(done, n)))...)
}

type refinement struct {
	*candidates
	s      *fixed.Matrix
	values []big.Int // μ, in units
	// A block whose residuals are only noise is just made orthonormal: a
	// correction or a rotation inside it would bring in more noise.
	settled map[Group]bool
}

// clusters partitions the indices into runs that no coupled pair straddles.
func (r *refinement) clusters() []Group {
	n := len(r.values)
	reach := make([]int, n) // the last index that is coupled to each
	parallel.Ranges(n, 20*n, func(from, to int) {
		var gap big.Int
		for i := from; i < to; i++ {
			j := n - 1
			for ; j > i; j-- {
				coupling := max(r.s.EntryTop(i, j), r.s.EntryTop(j, i))
				if r.s.IsZero() {
					coupling = r.unit
				}
				needed := max(coupling-r.unit+couplingBits, noiseBits+clearanceBits)
				if gap.Sub(&r.values[i], &r.values[j]).BitLen() <= needed {
					break
				}
			}
			reach[i] = j
		}
	})
	for g, settled := range r.settled {
		if settled {
			reach[g.From] = max(reach[g.From], g.To-1)
		}
	}
	var clusters []Group
	for from := 0; from < n; {
		to := from + 1
		for i := from; i < to; i++ {
			to = max(to, reach[i]+1)
		}
		clusters, from = append(clusters, Group{from, to}), to
	}
	return clusters
}

// correction returns E: the quotients between clusters, and (I − VVᵀ)/2 within them.
func (r *refinement) correction(ctx context.Context, clusters []Group) *fixed.Matrix {
	n := len(r.values)
	type home struct {
		Group
		defect *fixed.Matrix // (I − VVᵀ)/2 of the cluster
	}
	homes := make([]home, n)
	for _, c := range clusters {
		w := r.squares.Rows([]int{c.From})
		if c.size() > 1 {
			rows := r.v.Rows(c.indices())
			w = approxDots(ctx, rows, rows, -r.bits)
		}
		defect := fixed.Sub(Identity(c.size()).mid, w).Scale(-1).Round(-r.bits)
		for j := c.From; j < c.To; j++ {
			homes[j] = home{c, defect}
		}
	}
	if ctx.Err() != nil {
		return fixed.Zero(n, n)
	}
	return fixed.FromInts(n, n, 2, -r.bits, func(z *big.Int, scratch *fixed.Scratch, j, i int) {
		if h := homes[j]; h.From <= i && i < h.To {
			z.Lsh(h.defect.Int(z, j-h.From, i-h.From), uint(max(h.defect.Unit()+r.bits, 0)))
			return
		}
		coupling, gap := r.s.Int(&scratch[0], j, i), scratch[1].Sub(&r.values[j], &r.values[i])
		z.QuoRem(coupling.Lsh(coupling, uint(r.s.Unit()-r.unit+r.bits)), gap, &scratch[2])
	})
}

// rotation returns, as rows, the float64 eigenvectors of a cluster's block; or
// nil if the block is diagonal as far as can be told yet.
func (r *refinement) rotation(ctx context.Context, e *fixed.Matrix, c Group) *fixed.Matrix {
	k := c.size()
	if k == 1 || r.settled[c] || r.s.IsZero() || ctx.Err() != nil {
		return nil
	}
	couplings := r.s.Rows(c.indices())
	inner := couplings.T().Rows(c.indices())
	if inner.IsZero() || inner.Top() <= r.unit+noiseBits {
		return nil
	}
	// What the cluster's vectors still hold of the others shifts the block by
	// −S·Eᵀ, to second order. The third order is some 2^−couplingBits of that.
	pollution := approxDots(ctx, couplings, e.Rows(c.indices()), max(r.unit, inner.Top()-56))
	clean := fixed.Add(inner, pollution)
	floor := r.unit + noiseBits
	if !pollution.IsZero() {
		floor = max(floor, pollution.Top()-couplingBits/2)
	}
	if clean.IsZero() || clean.Top() <= floor {
		return nil
	}

	centre := c.From + k/2
	shifted := fixed.Sub(r.mu.Rows(c.indices()), r.mu.Rows(repeated(centre, k)))
	scale := -clean.Top()
	if !shifted.IsZero() {
		scale = min(scale, -shifted.Top())
	}
	block := mat.NewSymDense(k, clean.Floats(scale))
	for i := range k {
		block.SetSym(i, i, block.At(i, i)+shifted.Float(i, 0, scale))
	}
	return approxEigenvectors(ctx, block)
}

func repeated(index, times int) []int {
	list := make([]int, times)
	for k := range list {
		list[k] = index
	}
	return list
}

// guessBits is the precision, in fixed point, of a float64 orthogonal matrix.
const guessBits = 58

// approxEigenvectors returns a's eigenvectors as rows, for falling values; or nil.
// The entries of a must be at most about 1.
func approxEigenvectors(ctx context.Context, a *mat.SymDense) *fixed.Matrix {
	n := a.SymmetricDim()
	v, _ := parallel.Start(ctx, func() (*fixed.Matrix, error) {
		var eigen mat.EigenSym
		var q mat.Dense
		if eigen.Factorize(a, true) {
			eigen.VectorsTo(&q)
		}
		if q.IsEmpty() || math.IsNaN(mat.Sum(&q)) {
			return nil, nil
		}
		falling := make([]int, n)
		for j := range falling {
			falling[j] = n - 1 - j
		}
		return FromFloats(q.T(), guessBits).mid.Rows(falling), nil
	})()
	return v
}
