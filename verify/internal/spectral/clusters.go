package spectral

// Clusters: neighbours are chained when they differ by at most √ε of the larger. The
// enclosures may leave a link in doubt, and a vector's error is then a wide range.

import (
	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// linkBits decides a link unless the gap is within 2⁻¹⁰⁰⁰ of its limit, or the values are wider.
const linkBits = 1100

func clusterGap(epsilon float64) precision.Ball { return precision.FromFloat64(epsilon).Sqrt(linkBits) }

// linked decides whether a and b differ by at most gap times the larger in size.
func linked(a, b, gap precision.Ball) audit.Decision {
	distance := a.Sub(b, linkBits).Abs()
	decision := audit.No
	for _, size := range []precision.Ball{a.Abs(), b.Abs()} {
		room := size.Mul(gap, linkBits).Sub(distance, linkBits)
		if room.Sign() > 0 || room.IsZero() {
			return audit.Yes
		}
		if room.Sign() == 0 {
			decision = audit.Unknown
		}
	}
	return decision
}

// within reports whether a and b may be linked.
func within(a, b, gap precision.Ball) bool { return linked(a, b, gap) != audit.No }

// clustering has an entry for each value.
type clustering struct {
	group []truth.Subspace
	// The true cluster holds the sure one, and lies within the possible one.
	sure, possible []truth.Subspace
	// whole says that all of the value's group is proved to be one chain. If not, the true
	// cluster may be less than the group, and nothing is known of its subspace.
	whole []bool
}

func clustersOf(s *linalg.Spectrum, epsilon float64) clustering {
	gap := clusterGap(epsilon)
	links := make([]audit.Decision, len(s.Values)) // links[j] is that of values j − 1 and j
	whole := make([]bool, len(s.Values))
	for _, g := range s.Groups {
		chained := true
		for j := max(g.From, 1); j < g.To; j++ {
			links[j] = audit.Yes
			if j == g.From || !s.Equal[j] {
				links[j] = linked(s.Values[j-1], s.Values[j], gap)
			}
			chained = chained && (j == g.From || links[j] == audit.Yes)
		}
		for j := g.From; j < g.To; j++ {
			whole[j] = chained
		}
	}
	return clustering{
		group:    chains(s, func(int) bool { return false }),
		sure:     chains(s, func(j int) bool { return links[j] == audit.Yes && whole[j-1] && whole[j] }),
		possible: chains(s, func(j int) bool { return links[j] != audit.No }),
		whole:    whole,
	}
}

// chains joins the group that starts at j to the one before if joins(j), and returns
// the chain of each value.
func chains(s *linalg.Spectrum, joins func(j int) bool) []truth.Subspace {
	var list []truth.Subspace
	for _, g := range s.Groups {
		if g.From > 0 && joins(g.From) {
			list[len(list)-1].To = g.To
		} else {
			list = append(list, g)
		}
	}
	each := make([]truth.Subspace, 0, len(s.Values))
	for _, chain := range list {
		for range chain.To - chain.From {
			each = append(each, chain)
		}
	}
	return each
}

// at returns the entries of a list at some places.
func at[T any](list []T, places []int) []T {
	picked := make([]T, len(places))
	for j, place := range places {
		picked[j] = list[place]
	}
	return picked
}
