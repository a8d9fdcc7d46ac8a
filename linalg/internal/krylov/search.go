// Package krylov finds a few eigenpairs of a large symmetric matrix, and solves
// shifted systems with it. Nothing here is trusted.
package krylov

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/internal/eigen"
	"github.com/truedigits/truedigits/linalg/parallel"
)

// Apply returns x·M.
type Apply func(x dense.Matrix) dense.Matrix

// Eigen returns the eigenvalues of the symmetric part of a, largest first, and
// the eigenvectors as rows; or nothing if it cannot.
func Eigen(ctx context.Context, a dense.Matrix) (values []float64, vectors dense.Matrix) {
	size := a.Frobenius()
	if math.IsInf(size, 1) {
		return nil, vectors
	}
	_, exp := math.Frexp(size)
	n, scale := a.Rows, -math.Ldexp(1, -exp) // negative, as the smallest are listed first
	scaled := a.T().Clone()
	parallel.Each(n, n, func(i int) {
		for j := i; j < n; j++ {
			scaled.Row(i)[j] = (scaled.Row(i)[j] + a.At(i, j)) / 2 * scale
		}
	})
	values, vectors, ok := eigen.Symmetric(ctx, scaled)
	if !ok {
		return nil, dense.Matrix{}
	}
	floats.Scale(1/scale, values)
	return values, vectors
}

// Search looks for the eigenpairs whose values have the largest keys. It is the block
// Davidson method, and keeps its last direction over a restart as LOBPCG does.
type Search struct {
	// Values, the rows of Vectors and the norms of their Residuals are the best Ritz
	// pairs so far, by falling key.
	Values, Residuals []float64
	Vectors           dense.Matrix
	// Spread estimates the width of the spectrum.
	Spread float64

	apply         Apply
	key           func(float64) float64
	random        *rand.Rand
	basis, images dense.Matrix
	// ritz has all Ritz vectors in terms of the basis, and previous those that the last
	// step set out to improve. directions are the residuals of Vectors.
	ritz, previous, directions dense.Matrix
}

// NewSearch starts from the rows of start, of which there may be none, and keeps
// track of width pairs. It returns nil if the matrix breaks the method.
func NewSearch(ctx context.Context, apply Apply, key func(float64) float64, start dense.Matrix, width int) *Search {
	none := dense.New(0, start.Cols)
	s := &Search{apply: apply, key: key, random: rand.New(rand.NewPCG(1, 1)), basis: none, images: none}
	s.extend(ctx, start.Clone())
	if !s.Widen(ctx, width) {
		return nil
	}
	return s
}

// Widen brings in random directions, to keep track of width pairs. Like Step, it
// reports whether the search can go on.
func (s *Search) Widen(ctx context.Context, width int) bool {
	fresh := dense.New(width-min(s.basis.Rows, max(len(s.Values), width-1)), s.basis.Cols)
	for i := range fresh.Rows {
		for j := range fresh.Cols {
			fresh.Row(i)[j] = s.random.NormFloat64()
		}
	}
	s.extend(ctx, fresh)
	return s.extract(ctx, min(width, s.basis.Rows))
}

// Step improves the pairs whose residuals are above the tolerance.
func (s *Search) Step(ctx context.Context, tolerance float64) bool {
	const spare, room = 8, 64 // Ritz vectors kept beyond the width, and directions between restarts
	width := len(s.Values)
	var open []int
	for j, residual := range s.Residuals {
		if residual > tolerance {
			open = append(open, j)
		}
	}
	current := s.ritz.Pick(open).Clone()
	if s.basis.Rows > width+room {
		kept := s.ritz.RowRange(0, width+spare)
		previous := dense.New(s.previous.Rows, kept.Cols)
		previous.ColRange(0, s.previous.Cols).Copy(s.previous)
		kept = stack(kept, orthonormalize(ctx, previous, kept))
		s.basis, s.images = dense.Mul(ctx, kept, s.basis), dense.Mul(ctx, kept, s.images)
		current = dense.Mul(ctx, current, kept.T())
	}
	s.previous = current
	before := s.basis.Rows
	s.extend(ctx, s.directions.Pick(open))
	return s.extract(ctx, width) && s.basis.Rows > before
}

// extend adds the directions x, which it spoils, to the basis.
func (s *Search) extend(ctx context.Context, x dense.Matrix) {
	if x = orthonormalize(ctx, x, s.basis); x.Rows > 0 {
		s.basis, s.images = stack(s.basis, x), stack(s.images, s.apply(x))
	}
}

// extract takes the Rayleigh–Ritz step.
func (s *Search) extract(ctx context.Context, width int) bool {
	values, vectors := Eigen(ctx, dense.Mul(ctx, s.basis, s.images.T()))
	if values == nil {
		return false
	}
	s.Spread = max(s.Spread, values[0]-values[len(values)-1])
	order := make([]int, len(values))
	for j := range order {
		order[j] = j
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(s.key(values[j]), s.key(values[i])) })
	s.ritz = vectors.Pick(order)
	best := s.ritz.RowRange(0, width)
	s.Vectors, s.directions = dense.Mul(ctx, best, s.basis), dense.Mul(ctx, best, s.images)
	s.Values = make([]float64, width)
	for j := range s.Values {
		s.Values[j] = values[order[j]]
		dense.AddScaled(s.directions.Row(j), -s.Values[j], s.Vectors.Row(j))
	}
	s.Residuals = s.directions.RowNorms()
	return true
}

func stack(a, b dense.Matrix) dense.Matrix {
	z := dense.New(a.Rows+b.Rows, a.Cols)
	z.RowRange(0, a.Rows).Copy(a)
	z.RowRange(a.Rows, z.Rows).Copy(b)
	return z
}

// Project takes off the rows of x their parts along the orthonormal rows of q.
func Project(ctx context.Context, x, q dense.Matrix) {
	dense.SubMul(ctx, x, dense.Mul(ctx, x, q.T()), q)
}

// orthonormalize returns an orthonormal basis of what the rows of x add to those of q.
// It spoils x. The second round makes up for the cancellation in the first.
func orthonormalize(ctx context.Context, x, q dense.Matrix) dense.Matrix {
	for _, leastShare := range []float64{1e-12, 0.5} {
		lengths := x.RowNorms()
		Project(ctx, x, q)
		kept := 0
		for i, before := range lengths {
			row := x.Row(i)
			for j := range kept {
				dense.AddScaled(row, -dense.Dot(row, x.Row(j)), x.Row(j))
			}
			if after := math.Sqrt(dense.Dot(row, row)); after > leastShare*before {
				floats.ScaleTo(x.Row(kept), 1/after, row)
				kept++
			}
		}
		x = x.RowRange(0, kept)
	}
	return x
}

// Dominant returns, as a row, a vector whose image is nearly as long as any.
func Dominant(ctx context.Context, apply Apply, n int) dense.Matrix {
	const (
		width                 = 4
		leastSteps, mostSteps = 8, 60
		// A Ritz value whose residual has this share of it is much closer than that.
		share = 0x1p-7
	)
	s := NewSearch(ctx, apply, math.Abs, dense.New(0, n), min(width, n))
	if s == nil {
		return dense.New(1, n)
	}
	for step := range mostSteps {
		if step >= leastSteps && s.Residuals[0] <= share*math.Abs(s.Values[0]) || !s.Step(ctx, 0) {
			break
		}
	}
	return s.Vectors.RowRange(0, 1)
}
