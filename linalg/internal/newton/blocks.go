package newton

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/internal/krylov"
	"github.com/truedigits/truedigits/linalg/internal/residual"
	"github.com/truedigits/truedigits/linalg/internal/twofold"
	"github.com/truedigits/truedigits/linalg/parallel"
)

// turn replaces a run by its Ritz pairs. The block is shifted by a value of the run,
// so float64 resolves it to 2⁻⁵³ of the run's own width.
func (s *step) turn(ctx context.Context, run []int) {
	block := dense.New(len(run), len(run))
	for _, side := range s.Sides {
		dense.AddMul(ctx, block, side.Residuals.Pick(run), side.Vectors.High.Pick(run).T())
	}
	centre := s.Values[run[len(run)/2]]
	for k, j := range run {
		floats.Scale(1/float64(len(s.Sides)), block.Row(k))
		block.Row(k)[k] += s.Values[j].Minus(centre)
	}
	offsets, rotation := krylov.Eigen(ctx, block)
	if offsets == nil {
		return
	}
	var turned []twofold.Matrix
	for side := range s.Sides {
		turned = append(turned, s.rotated(ctx, rotation, side, run))
	}
	for k, j := range run {
		s.Replace(j, centre.Plus(offsets[k]), turned[residual.Short].Row(k), turned[len(turned)-1].Row(k))
	}
}

// rotated returns rotation times the vectors of a run, closely enough to keep them
// as clean of all other vectors as the step has made them.
func (s *step) rotated(ctx context.Context, rotation dense.Matrix, side int, run []int) twofold.Matrix {
	wanted := math.Inf(1)
	for _, j := range run {
		wanted = min(wanted, s.wanted[j]/s.Sides[side].Operator.Size())
	}
	vectors := twofold.Unscaled(s.Sides[side].Vectors.Pick(run), 0)
	return vectors.Times(ctx, twofold.Matrix{High: rotation}, twofold.LevelsFor(vectors, wanted))
}

// rebuildTail replaces the tail by the singular triples of its images A·v. An image
// that is lost in the noise gets the value 0 and no long vector, until a later step.
// before is the size of the images before this step.
func (s *step) rebuildTail(ctx context.Context, run []int, before float64) {
	const (
		// The Gram matrix of the images gives long vectors that are orthogonal enough
		// down to this share of the largest.
		resolved = 0x1p-16
		// So much of what was taken off an image may still be in it.
		leftOver = 0x1p-12
	)
	long := s.Sides[residual.Long]
	images := long.Residuals.Pick(run).Clone()
	var noise float64
	for k, j := range run {
		dense.AddScaled(images.Row(k), s.Values[j].High, long.Vectors.High.Row(j))
		noise = max(noise, 4*long.Slack[j])
	}
	outside := slices.DeleteFunc(residual.Indices(0, len(s.Values)), func(j int) bool {
		_, inRun := slices.BinarySearch(run, j)
		return inRun
	})
	others := long.Vectors.High.Pick(outside)
	along := dense.Mul(ctx, images, others.T())
	dense.SubMul(ctx, images, along, others)
	noise = max(noise, leftOver*slices.Max(along.RowNorms()))
	if s.others != nil { // the long vectors of the other values are not at hand
		noise = max(noise, leftOver*before)
	}

	short := s.Sides[residual.Short].Vectors.Pick(run)
	if slices.Max(images.RowNorms()) > noise {
		_, rotation := krylov.Eigen(ctx, dense.Gram(ctx, images))
		if rotation.Rows == 0 {
			return
		}
		short, images = s.rotated(ctx, rotation, residual.Short, run), dense.Mul(ctx, rotation, images)
	}
	values := normalize(images, max(noise, resolved*slices.Max(images.RowNorms())))
	for k, j := range run {
		s.Replace(j, twofold.Number{High: values[k]}, short.Row(k), twofold.Vector{High: images.Row(k)})
	}
}

// normalize divides each row by its length, and returns the lengths. A row that is no
// longer than least becomes zero, and so does its length.
func normalize(x dense.Matrix, least float64) []float64 {
	lengths := make([]float64, x.Rows)
	parallel.Each(x.Rows, x.Cols, func(k int) {
		row := x.Row(k)
		if length := math.Sqrt(dense.Dot(row, row)); length > least {
			lengths[k] = length
			floats.Scale(1/length, row)
		} else {
			clear(row)
		}
	})
	return lengths
}
