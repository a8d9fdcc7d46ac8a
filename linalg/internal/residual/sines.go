package residual

import (
	"context"
	"math"
	"slices"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/internal/twofold"
	"github.com/truedigits/truedigits/linalg/parallel"
)

// Interval holds a size that is not negative.
type Interval struct{ Low, High float64 }

// Sines encloses the sine of the angle between each row of x and the true subspace
// of the blocks first ≤ k < end. A row must be zero, which has the sine 1, or of
// ordinary size. With complement, the subspace is all that is orthogonal to the
// blocks before first; long vectors of values that may be zero have no other.
func (c *Certificate) Sines(ctx context.Context, side int, x dense.Matrix, first, end int, complement bool) []Interval {
	run, vectors, measure := c.Blocks[first:end], c.pairs.Sides[side].Vectors, distances
	if complement {
		run, measure = c.Blocks[:first], projections
	}
	complete := len(c.pairs.Values) == c.pairs.Sides[Short].Vectors.High.Cols
	parts, leak := make([]Interval, x.Rows), 0.0
	switch {
	case !c.Placed || complement && !complete:
		leak = math.Inf(1)
	case len(run) == 0 || !complement && run[len(run)-1].To-run[0].From == x.Cols: // the whole space
	case side == Long && c.reachesZero(run), len(run) > 1 && c.skewed(ctx, run):
		leak = math.Inf(1)
	default:
		leak = c.leak(run)
		parts = measure(ctx, x, vectors.RowRange(run[0].From, run[len(run)-1].To), leak/16)
	}
	sines := make([]Interval, x.Rows)
	for k, part := range parts {
		switch row := x.Row(k); {
		case twofold.Largest(row) == 0:
			sines[k] = Interval{1, 1}
		case part.High != 0 || leak != 0:
			sines[k].Low = dense.Down(dense.Down(part.Low/dense.Norm(row)) - leak)
			sines[k].High = min(dense.Up(part.High/dense.NormBelow(row)+leak), 1)
		}
	}
	return sines
}

// projections encloses the length of the part of each row of x in the span of the rows of w.
// It aims for an error of wanted times the row's length.
func projections(ctx context.Context, x dense.Matrix, w twofold.Matrix, wanted float64) []Interval {
	basis := twofold.Unscaled(w.T(), 0)
	levels := twofold.LevelsFor(basis, wanted)
	dots := basis.Times(ctx, twofold.Matrix{High: x}, levels).High
	parts := make([]Interval, x.Rows)
	for k := range parts {
		err := dense.Up(basis.Error(levels) * dense.Norm(x.Row(k)))
		parts[k].Low = dense.Down((dense.NormBelow(dots.Row(k)) - err) / skewFactor)
		parts[k].High = dense.Up((dense.Norm(dots.Row(k)) + err) * skewFactor)
	}
	return parts
}

// distances encloses the distance of each row of x from the span of the rows of w.
//
// Taking any combination of w off a row leaves its distance as it is. What is left,
// t, bounds that from above, and its part inside the span is at most ‖w·t‖/√(1−α).
// Each round shrinks that part by the factor α at least.
func distances(ctx context.Context, x dense.Matrix, w twofold.Matrix, wanted float64) []Interval {
	const (
		mostRounds = 11 // of ten bits each, at least
		// A part inside of this share changes the distance by 2⁻¹⁷ of itself.
		negligible = 0x1p-8
	)
	t := twofold.New(x.Rows, x.Cols)
	t.High.Copy(x)
	parts, errs := make([]Interval, x.Rows), make([]float64, x.Rows)
	// The error of w·t per unit of t; two more roundings stand for the low words.
	dotError := float64(x.Cols+2) * dense.Roundoff * math.Sqrt(float64(w.High.Rows)) * skewFactor
	along := dots(ctx, x, w.High)
	done := false
	for round := 0; round < mostRounds && !done; round++ {
		subtractCombinations(ctx, t, along, w, errs, wanted)
		along, done = dots(ctx, t.High, w.High), true
		for k := range parts {
			above, below := dense.Norm(t.High.Row(k)), dense.NormBelow(t.High.Row(k))
			inside := dense.Up((dense.Norm(along.Row(k)) + dotError*above) * skewFactor)
			outside := dense.Down(math.Sqrt(dense.Down(dense.Down(below*below) - dense.Up(inside*inside))))
			parts[k] = Interval{dense.Down(outside - errs[k]), dense.Up(above + errs[k])}
			done = done && inside <= max(negligible*below, errs[k])
		}
	}
	return parts
}

// fewVectors is the most for which work on single rows beats a blocked product.
const fewVectors = 12

// dots returns x·wᵀ.
func dots(ctx context.Context, x, w dense.Matrix) dense.Matrix {
	if w.Rows > fewVectors {
		return dense.Mul(ctx, x, w.T())
	}
	z := dense.New(x.Rows, w.Rows)
	for k := range x.Rows {
		for j := range w.Rows {
			z.Row(k)[j] = dense.Dot(x.Row(k), w.Row(j))
		}
	}
	return z
}

// subtractCombinations takes factors·w off t, and adds each row's error to errs.
// No row of w is longer than skewFactor.
func subtractCombinations(ctx context.Context, t twofold.Matrix, factors dense.Matrix, w twofold.Matrix,
	errs []float64, wanted float64,
) {
	count := w.High.Rows
	if count <= fewVectors {
		for k := range errs {
			terms := dense.Norm(t.High.Row(k))
			for j, factor := range factors.Row(k) {
				t.Row(k).AddMultiple(-factor, w.Row(j))
				terms += math.Abs(factor) * skewFactor
				errs[k] = dense.Up(errs[k] + twofold.Roundoff*terms)
			}
		}
		return
	}
	basis := twofold.Unscaled(w, 0)
	levels := twofold.LevelsFor(basis, wanted/slices.Max(factors.RowNorms()))
	sums := basis.Times(ctx, twofold.Matrix{High: factors}, levels)
	parallel.Each(len(errs), 8*w.High.Cols, func(k int) {
		terms := dense.Norm(t.High.Row(k)) + dense.Norm(sums.High.Row(k))
		t.Row(k).AddMultiple(-1, sums.Row(k))
		length := max(dense.Norm(factors.Row(k)), twofold.LeastNorm)
		errs[k] = dense.Up(errs[k] + basis.Error(levels)*length + twofold.Roundoff*terms)
	})
}
