// Package newton finds and improves the candidates that package residual judges.
// Nothing here is trusted.
package newton

// A step adds (rⱼ·wᵢ)/(μⱼ − μᵢ)·wᵢ to wⱼ, for all i, which doubles its correct bits.
// Pairs for which that quotient is not small are coupled. A run of coupled pairs is
// corrected only against the others, and then turned by a float64 solve of its own
// small block. Singular values so small that the residual swamps them are the tail,
// whose long vectors are made anew from A·v.

import (
	"context"
	"math"
	"slices"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/internal/residual"
	"github.com/truedigits/truedigits/linalg/parallel"
)

const (
	// MostCoupling is the largest quotient that a step applies.
	MostCoupling = 0x1p-7
	// clearance keeps the rounding errors in a quotient from spoiling the orthogonality.
	clearance = 0x1p10
	// gain is the share of a residual that the rounding errors of a step may have.
	// It leaves room for a part of that residual, and a hundredth of that part.
	gain = 0x1p-22
)

// Candidates are pairs on their way to the truth.
type Candidates struct {
	*residual.Pairs
	// Rest counts the values that have no pair. It is nil if none is missing, or if
	// nothing is known of them.
	Rest *residual.Rest
	// others corrects the pairs along the vectors that are missing.
	others *others
}

// Finish lets go of the large matrices that further steps would need.
func (c *Candidates) Finish() { c.others = nil }

// measureAll computes the first residuals, of candidates that are good to about epsilon.
func (c *Candidates) measureAll(ctx context.Context, epsilon float64) {
	// The residuals of a stable method are about this share of ε·‖A‖_F, or more.
	const share = 0x1p-4
	n := len(c.Values)
	wanted := gain * share * epsilon * c.Sides[residual.Short].Operator.Size()
	c.Sort()
	c.Measure(ctx, residual.Indices(0, n), slices.Repeat([]float64{wanted}, n))
}

// step is one Newton step for some of the pairs. An index k counts among those.
type step struct {
	*Candidates
	rows   []int
	wanted []float64 // the slack that each pair may have
	// couplings has for each side the dot products of the residuals with all its vectors.
	couplings []dense.Matrix
	// runs cuts the rows into coupled runs, and tail is where the last begins if it is the tail.
	runs [][]int
	tail int
}

// Improve takes a step for the listed pairs, which are in the order of falling values.
func (c *Candidates) Improve(ctx context.Context, rows []int) {
	s := step{Candidates: c, rows: rows, wanted: make([]float64, len(c.Values))}
	s.refresh(ctx)
	for _, side := range c.Sides {
		s.couplings = append(s.couplings, dense.Mul(ctx, side.Residuals.Pick(rows), side.Vectors.High.T()))
	}
	s.findRuns()
	shifts, steps := s.corrections(ctx)
	before := s.Sides[len(s.Sides)-1].Norms[rows[len(rows)-1]]
	c.Move(ctx, rows, shifts, steps, s.wanted)

	var turned []int
	for k, run := range s.runs {
		switch {
		case ctx.Err() != nil:
			return
		case k == len(s.runs)-1 && s.tail < len(rows):
			s.rebuildTail(ctx, run, before)
		case len(run) > 1:
			s.turn(ctx, run)
		default:
			continue
		}
		turned = append(turned, run...)
	}
	c.Measure(ctx, turned, s.wanted)
}

// refresh sets the slack that is wanted, and measures again the pairs that have too much.
func (s *step) refresh(ctx context.Context) {
	const tolerated = 64 // times the wanted slack
	var stale []int
	for _, j := range s.rows {
		s.wanted[j] = gain * s.Norm(j)
		for _, side := range s.Sides {
			if side.Slack[j] > tolerated*s.wanted[j] {
				s.wanted[j] *= gain // the true residual may be far below its bound
				stale = append(stale, j)
				break
			}
		}
	}
	s.Measure(ctx, stale, s.wanted)
}

// coupling returns the part of row k's residual along pair i, and for an SVD that
// along the eigenvector of −σᵢ.
func (s *step) coupling(k, i int) (same, opposite float64) {
	short := s.couplings[residual.Short].Row(k)[i]
	if !s.Singular() {
		return short, 0
	}
	long := s.couplings[residual.Long].Row(k)[i]
	return (short + long) / 2, (short - long) / 2
}

// findRuns cuts the rows into runs that no coupled pair straddles.
func (s *step) findRuns() {
	n := len(s.rows)
	lowest, highest := make([]int, n), make([]int, n) // the furthest rows that each is coupled to
	parallel.Each(n, 4*n, func(k int) {
		lowest[k], highest[k] = k, k
		j := s.rows[k]
		value := s.Values[j]
		// A gap is only as good as the value, and must stand clear of the rounding errors.
		shift, _ := s.coupling(k, j)
		blur := max(math.Abs(shift), clearance*s.Sides[residual.Short].Slack[j])
		for l, i := range s.rows {
			same, opposite := s.coupling(k, i)
			apart := max(math.Abs(same), blur) < MostCoupling*math.Abs(value.Minus(s.Values[i]))
			if !apart || math.Abs(opposite) > MostCoupling*math.Abs(value.High+s.Values[i].High) {
				lowest[k], highest[k] = min(lowest[k], l), max(highest[k], l)
			}
		}
	})
	s.tail = n
	for k, j := range slices.Backward(s.rows) {
		highest[lowest[k]] = max(highest[lowest[k]], k)
		if s.Singular() && s.Sides[residual.Long].Norms[j] > MostCoupling*s.Values[j].High {
			s.tail, highest[k] = k, n-1
		}
	}
	for from := 0; from < n; {
		to := from + 1
		for k := from; k < to; k++ {
			to = max(to, highest[k]+1)
		}
		if from <= s.tail && s.tail < to {
			s.tail = from
		}
		s.runs = append(s.runs, s.rows[from:to])
		from = to
	}
}

// corrections returns what to add to the values and to the vectors. It spoils the couplings.
func (s *step) corrections(ctx context.Context) (shifts []float64, steps []dense.Matrix) {
	runOf := slices.Repeat([]int{-1}, len(s.Values))
	for r, run := range s.runs {
		for _, j := range run {
			runOf[j] = r
		}
	}
	shifts = make([]float64, len(s.rows))
	parallel.Each(len(s.rows), 6*len(s.Values), func(k int) { shifts[k] = s.toQuotients(k, runOf) })
	for side, quotients := range s.couplings {
		steps = append(steps, dense.Mul(ctx, quotients, s.Sides[side].Vectors.High))
	}
	s.couplings = nil
	if s.Singular() {
		long := s.Sides[residual.Long].Residuals
		parallel.Each(s.tail, long.Cols, func(k int) {
			dense.AddScaled(steps[residual.Long].Row(k), 1/s.Values[s.rows[k]].High, long.Row(s.rows[k]))
		})
	}
	if s.others != nil {
		s.others.correct(ctx, s, steps)
	}
	return shifts, steps
}

// toQuotients turns row k of the couplings into the factors of the vectors in its
// step, and returns the shift of its value. A long vector also gets all of r/μ, for
// its part outside the others, so the part inside is taken off here.
func (s *step) toQuotients(k int, runOf []int) (shift float64) {
	j := s.rows[k]
	value := s.Values[j]
	inTail := k >= s.tail
	if !inTail {
		shift, _ = s.coupling(k, j)
	}
	short, long := s.couplings[residual.Short].Row(k), s.couplings[len(s.Sides)-1].Row(k)
	for i, other := range s.Values {
		same, opposite := s.coupling(k, i)
		switch {
		case runOf[i] == runOf[j] && inTail:
			same, opposite = 0, 0
		case runOf[i] == runOf[j]:
			same = 0
		default:
			same = quotient(same, value.Minus(other))
		}
		if s.Singular() {
			opposite = quotient(opposite, value.High+other.High)
			if inTail {
				long[i] = 0
			} else {
				long[i] = same - opposite - long[i]/value.High
			}
		}
		short[i] = same + opposite
	}
	// Both vectors shrink alike, to the length 1 of the short one. A step leaves out the
	// low words, so a needless one would only bring in errors.
	const tolerated = 0x1p-15
	w := s.Sides[residual.Short].Vectors.High.Row(j)
	if excess := (dense.Dot(w, w)-1)/2 + short[j]; math.Abs(excess) > tolerated {
		short[j] -= excess
		if s.Singular() && !inTail {
			long[j] -= excess
		}
	}
	return shift
}

// quotient is a/b, or 0 where that is too large to be a correction.
func quotient(a, b float64) float64 {
	if q := a / b; math.Abs(q) < 0.5 {
		return q
	}
	return 0
}
