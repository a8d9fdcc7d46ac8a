package quick

import (
	"context"
	"maps"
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

// Angles compares some vectors with true subspaces.
type Angles struct {
	// Sines has a list for each list of subspaces. Where nothing is known, a sine is from 0 to 1.
	Sines [][]Range
	// Lengths are the 2-norms of the vectors.
	Lengths []precision.Ball
}

// Range holds a size.
type Range struct{ Low, High precision.Bound }

// Angles encloses the sine of the angle between column k of x and subspace k of each list.
// A subspace is the span of the true vectors of whole Groups. On the long side of an SVD,
// a To beyond the values takes in all that no value has, and so do values proved zero.
func (r *Reference) Angles(ctx context.Context, s Side, x mat.Matrix, lists ...[]linalg.Group) Angles {
	side := r.p.side(s)
	_, count := x.Dims()
	rows, exps := rowsOf(x, count)
	a := Angles{Lengths: make([]precision.Ball, count)}
	parallel.Each(count, 8*rows.Cols, func(k int) { a.Lengths[k] = twofold.Length(rows.Row(k)).Scale(exps[k]) })
	known := map[pairing]residual.Interval{}
	if sameEntries(rows, r.p.Vectors[side]) {
		maps.Copy(known, r.measured[side])
	}
	for _, subspaces := range lists {
		spans := make([]span, len(subspaces))
		for k, subspace := range subspaces {
			spans[k] = r.spanOf(subspace)
		}
		var sines []Range
		for _, sine := range r.sines(ctx, side, rows, spans, known) {
			if ctx.Err() != nil {
				sine = residual.Interval{High: 1}
			}
			sines = append(sines, Range{precision.BoundOf(sine.Low), precision.BoundOf(sine.High)})
		}
		a.Sines = append(a.Sines, sines)
	}
	return a
}

func sameEntries(x, y dense.Matrix) bool {
	same := x.Rows == y.Rows
	for k := 0; same && k < x.Rows; k++ {
		same = slices.Equal(x.Row(k), y.Row(k))
	}
	return same
}

// span is the blocks first ≤ k < end and, with beyond, all that no value has. The
// zero value is a subspace of which nothing is known.
type span struct {
	first, end int
	beyond     bool
}

// spanOf finds the blocks of a subspace.
func (r *Reference) spanOf(subspace linalg.Group) span {
	to := min(subspace.To, r.p.Order())
	first, hasFirst := slices.BinarySearch(r.places, subspace.From)
	last, hasLast := slices.BinarySearch(r.places, to-1)
	if !hasFirst || !hasLast || last-first != to-1-subspace.From {
		return span{}
	}
	return span{r.blockOf[first], r.blockOf[last] + 1, subspace.To > to}
}

// pairing is a vector and the subspace that it is compared with.
type pairing struct {
	vector int
	span
}

// sines measures row k of x against spans[k], and adds to known what was not yet there.
func (r *Reference) sines(ctx context.Context, side int, x dense.Matrix, spans []span,
	known map[pairing]residual.Interval,
) []residual.Interval {
	sines := slices.Repeat([]residual.Interval{{High: 1}}, len(spans))
	var open []span
	members := map[span][]int{}
	for k, s := range spans {
		if sine, isKnown := known[pairing{k, s}]; isKnown {
			sines[k] = sine
		} else if s != (span{}) {
			members[s] = append(members[s], k)
			if len(members[s]) == 1 {
				open = append(open, s)
			}
		}
	}
	rows, cols := r.p.A.Dims()
	parallel.Each(len(open), 10*x.Cols, func(i int) {
		s := open[i]
		last := r.certificate.Blocks[s.end-1]
		complement := side == residual.Long && (s.beyond || r.isZero(last) || rows == cols && last.HoldsZero())
		for m, sine := range r.certificate.Sines(ctx, side, x.Pick(members[s]), s.first, s.end, complement) {
			sines[members[s][m]] = sine
		}
	})
	for k, s := range spans {
		known[pairing{k, s}] = sines[k]
	}
	return sines
}

// MaxSin bounds the sine of the angle between the corrected vectors of each Resolved value
// and their true subspace.
func (r *Reference) MaxSin() precision.Bound {
	var worst float64
	for k, b := range r.certificate.Blocks {
		if r.isResolved(b) {
			worst = max(worst, r.certificate.Leak(k))
		}
	}
	if !r.Placed {
		worst = 1
	}
	return precision.BoundOf(min(worst, 1))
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
			spans = append(spans, span{first: 0, end: 1})
			continue
		}
		above := blocks[k-1]
		distance, unsure := above.Centre.Minus(b.Centre), above.Radius+b.Radius
		if distance-unsure > gap*max(above.MaxAbs(), b.MaxAbs()) {
			spans = append(spans, span{first: k, end: k + 1})
			continue
		}
		spans[len(spans)-1].end = k + 1
		if distance+unsure > gap*max(above.MinAbs(), b.MinAbs()) {
			doubtful[k-1], doubtful[k] = true, true
		}
	}
	return spans, doubtful
}
