package quick

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/internal/residual"
	"github.com/truedigits/truedigits/linalg/internal/twofold"
	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
)

// Side picks the left or the right vectors. Eigenvectors are Right.
type Side int

// The two sides.
const (
	Left Side = iota
	Right
)

// side returns the candidates' name for s.
func (p *proof) side(s Side) int {
	if (s == Left) != p.transposed {
		return residual.Long
	}
	return residual.Short
}

// Sines encloses the sine of the angle between column k of x and the true subspace of
// the run of Values that holds matches[k]. The matches rise, and the runs are made of
// whole Groups and cover Values. A sine of which nothing is known has an infinite radius.
func (r *Reference) Sines(ctx context.Context, s Side, x mat.Matrix, matches []int, runs []linalg.Group) []precision.Ball {
	rows, _ := rowsOf(x, len(matches))
	var spans []span
	for _, g := range runs {
		spans = append(spans, span{r.blockOf[g.From], r.blockOf[g.To-1] + 1})
	}
	balls := make([]precision.Ball, len(matches))
	for k, sine := range r.sinesTo(ctx, r.p.side(s), rows, matches, spans, nil) {
		if balls[k] = ballOf(sine); sine == anySine {
			balls[k] = balls[k].Widen(precision.Infinite())
		}
	}
	return balls
}

// Lengths encloses the 2-norms of the first count columns of x.
func Lengths(x mat.Matrix, count int) []precision.Ball {
	rows, exps := rowsOf(x, count)
	lengths := make([]precision.Ball, count)
	parallel.Each(count, 8*rows.Cols, func(j int) { lengths[j] = twofold.Length(rows.Row(j)).Scale(exps[j]) })
	return lengths
}

// anySine is all that is known of a sine that was not measured.
var anySine = residual.Interval{Low: 0, High: 1}

// span is the blocks first ≤ k < end.
type span struct{ first, end int }

// sinesTo measures row k of x against the span that holds value matches[k]. It leaves
// out a span for which skip, if not nil, says so.
func (r *Reference) sinesTo(ctx context.Context, side int, x dense.Matrix, matches []int, spans []span,
	skip func(span) bool,
) []residual.Interval {
	blocks := r.certificate.Blocks
	rows, cols := r.p.A.Dims()
	sines := slices.Repeat([]residual.Interval{anySine}, len(matches))
	parallel.Each(len(spans), 10*x.Cols, func(k int) {
		s := spans[k]
		from, _ := slices.BinarySearch(matches, blocks[s.first].From)
		to, _ := slices.BinarySearch(matches, blocks[s.end-1].To)
		// Only a true zero has all of the complement of the range for its long vectors.
		last := blocks[s.end-1]
		unknown := side == residual.Long && rows > cols && last.HoldsZero() && !r.isZero(last)
		if from < to && !unknown && (skip == nil || !skip(s)) {
			copy(sines[from:to], r.certificate.Sines(ctx, side, x.RowRange(from, to), s.first, s.end))
		}
	})
	return sines
}

// clusters chains the blocks that may be within the relative gap of each other. It
// also says of each block whether it is in doubt that its own values are chained, or
// whether it is chained to a neighbour.
func (r *Reference) clusters(gap float64) (spans []span, doubtful []bool) {
	blocks := r.certificate.Blocks
	doubtful = make([]bool, len(blocks))
	for k, b := range blocks {
		doubtful[k] = b.Size() > 1 && !r.isZero(b) && 2*b.Radius > gap*b.MinAbs()
		if k == 0 {
			spans = append(spans, span{0, 1})
			continue
		}
		above := blocks[k-1]
		distance, unsure := above.Centre.Minus(b.Centre), above.Radius+b.Radius
		if distance-unsure > gap*max(above.MaxAbs(), b.MaxAbs()) {
			spans = append(spans, span{k, k + 1})
			continue
		}
		spans[len(spans)-1].end = k + 1
		if distance+unsure > gap*math.Max(above.MinAbs(), b.MinAbs()) {
			doubtful[k-1], doubtful[k] = true, true
		}
	}
	return spans, doubtful
}
