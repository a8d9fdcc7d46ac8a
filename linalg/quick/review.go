package quick

// Deciding which candidates keep an error of the result from being measured.

import (
	"context"
	"math"
	"slices"

	"github.com/truedigits/truedigits/linalg/internal/newton"
	"github.com/truedigits/truedigits/linalg/internal/residual"
	"github.com/truedigits/truedigits/linalg/internal/twofold"
)

const (
	// share is the radius, relative to an error or a value, that keeps their quotient within 1%.
	share = 1.0 / 256
	// Once two words can do no better, an error may instead be known to finestError, and
	// values may share an enclosure of the relative radius repeatedWidth.
	finestError   = 0x1p-80
	repeatedWidth = 0x1p-71
)

// widthFor returns the relative radius that a block may have.
func widthFor(b residual.Block, repeated float64) float64 {
	if b.Size() > 1 {
		return repeated
	}
	return share
}

// review measures the result, sets Sharp, and returns the candidates that need to get
// better and can. In the final review it settles for what two words allow.
func (r *Reference) review(ctx context.Context, final bool) (open []int) {
	if !r.Placed {
		return residual.Indices(0, len(r.candidates.Values))
	}
	var finest, repeated float64
	if final {
		finest, repeated = finestError, repeatedWidth
	}
	blocks := r.certificate.Blocks
	lacking := make([]bool, len(blocks))
	lack := func(s span) {
		for k := s.first; k < s.end; k++ {
			lacking[k] = true
		}
	}

	clusters, doubtful := r.clusters(r.p.clusterGap())
	clusterOf := make([]span, len(blocks))
	singles := make([]span, len(blocks))
	for _, cluster := range clusters {
		for k := cluster.first; k < cluster.end; k++ {
			clusterOf[k], singles[k] = cluster, span{first: k, end: k + 1}
		}
	}
	for i, j := range r.matches {
		k := r.blockOf[j]
		if cluster := clusterOf[k]; slices.Contains(doubtful[cluster.first:cluster.end], true) {
			lack(cluster)
		}
		if b := blocks[k]; !r.isZero(b) {
			err := math.Abs(b.Centre.Minus(twofold.Number{High: r.p.Values[i]}))
			measured := b.Radius <= max(share*err, finest*b.MinAbs()) && b.Radius <= widthFor(b, repeated)*b.MinAbs()
			lacking[k] = lacking[k] || !measured
		}
	}

	// Angles are dearer, so they wait for their values.
	waits := func(s span) bool { return slices.Contains(lacking[s.first:s.end], true) }
	own, chained := make([]span, len(r.matches)), make([]span, len(r.matches))
	for i, j := range r.matches {
		if k := r.blockOf[j]; !waits(singles[k]) {
			own[i] = singles[k]
		}
		if cluster := clusterOf[r.blockOf[j]]; !waits(cluster) {
			chained[i] = cluster
		}
	}
	for side, x := range r.p.Vectors {
		if x.Rows == 0 {
			continue
		}
		if r.measured[side] == nil {
			r.measured[side] = map[pairing]residual.Interval{}
		}
		for _, spans := range [][]span{own, chained} {
			for i, sine := range r.sines(ctx, side, x, spans, r.measured[side]) {
				switch s := spans[i]; {
				case s == span{} || isMeasured(sine, finest):
				case side == residual.Long && blocks[s.end-1].HoldsZero():
					lack(span{end: len(blocks)}) // its subspace is known through all the others
				default:
					lack(s)
				}
			}
		}
	}
	r.Sharp = !slices.Contains(lacking, true)
	return r.improvable(lacking)
}

func isMeasured(sine residual.Interval, finest float64) bool {
	return sine.High-sine.Low <= 2*max(share*sine.Low, finest)
}

// improvable lists the candidates of the blocks that lack something, and of their
// neighbours that stand in their way, unless they are as good as two words allow.
func (r *Reference) improvable(lacking []bool) (rows []int) {
	blocks := r.certificate.Blocks
	floor := 4 * r.candidates.Floor()
	for k, b := range blocks {
		crowds := func(neighbour int, gap float64) bool {
			exists := 0 <= neighbour && neighbour < len(blocks)
			return exists && lacking[neighbour] && b.Residual > newton.MostCoupling*gap
		}
		members := residual.Indices(b.From, b.To)
		if (lacking[k] || crowds(k-1, b.GapAbove) || crowds(k+1, b.GapBelow)) &&
			slices.ContainsFunc(members, func(j int) bool { return r.candidates.Norm(j) > floor }) {
			rows = append(rows, members...)
		}
	}
	return rows
}
