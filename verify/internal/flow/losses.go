package flow

// The known ways of losing digits, and what may win them back.

import (
	"context"
	"fmt"
	"iter"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

var (
	throughGram = audit.Loss{Cause: audit.Gram,
		Why: "it looks like it went through ΦᵀΦ or ΦΦᵀ, which squares the condition number"}
	cancellation = audit.Loss{Cause: audit.Solver,
		Why: "it looks like it took 1 − exp(−x), which cancels at short times"}
	integrator = audit.Loss{Cause: audit.Tolerance,
		Why: "it looks like it comes from an ODE solver, which errs in the fastest modes"}
)

// viaGram is the allowance of a route through the Gram matrix, which acts as if the
// residual were as long as the targets and Φa together.
func viaGram(s *shape, m motion, at moment) (distance, misfit float64) {
	most := s.gains(m, at, at.time)
	distance, misfit = sound(s, m, at)
	size := max(at.norm, at.ownNorm) + 1
	if s.wide || s.singular {
		return distance + most.g*(size+most.h), misfit + most.h*size + most.g
	}
	return distance + most.g*size, misfit + most.h*size
}

// cancelling is that of 1 − exp, whose errors at any time are those of the path's end.
func cancelling(s *shape, m motion, at moment) (distance, misfit float64) {
	distance, misfit = sound(s, m, at)
	return distance + s.gains(m, at, math.Inf(1)).h, misfit
}

// viaExponential is that of solving with the Gram matrix for a matrix exponential's share of y.
func viaExponential(s *shape, m motion, at moment) (distance, misfit float64) {
	at.time = math.Inf(1)
	return viaGram(s, m, at)
}

// knownLoss compares the result's errors with what each known way of computing allows.
func (r *Reference) knownLoss(ctx context.Context, s *shape, a *Attempt) (audit.Loss, bool) {
	m, moments := r.motion(), a.Measurement.moments
	if keep := s.cutRank(m, moments, a.Format.Epsilon()*a.StableLimit); keep > 0 {
		// Cutting off what is no more than the input's rounding loses nothing that could be had.
		const margin = 8
		if a.Unstable() || keep < r.Modes.AboveRounding(ctx, margin*a.Format.Working().Epsilon(), nil) {
			why := fmt.Sprintf("it is the exact path without the singular values from %.2g·σ₁ down", s.sigmas[keep])
			return audit.Loss{Cause: audit.Cutoff, Why: why}, true
		}
	}
	within := func(allowed allowance) bool {
		return s.excess(m, moments, allowed, a.Format.Epsilon()) <= a.StableLimit
	}
	marked := s.pervading(m, moments, a.Format.Epsilon()*a.StableLimit)
	switch {
	case a.Stable():
		return audit.Loss{}, false
	case within(cancelling):
		return cancellation, true
	case within(viaGram) || marked != nil && !s.singular && within(viaExponential):
		return throughGram, true
	case s.looksIntegrated(marked):
		return integrator, true
	}
	return audit.Loss{}, false
}

// cutRank returns how many leading modes the result has, if it lacks the others; else 0.
func (s *shape) cutRank(m motion, moments []moment, noise float64) int {
	rank := len(s.sigmas)
	// Each mode's squared error if it is kept and if it is cut, relative to the path and summed over the times.
	kept, cut := make([]float64, rank), make([]float64, rank)
	var size float64
	for _, at := range moments {
		if at.norm == 0 {
			continue
		}
		for i, e := range at.errors {
			own := (e + s.component(m, i, at.time)) / at.norm
			kept[i%rank] += e / at.norm * e / at.norm
			cut[i%rank] += own * own
		}
		size = max(size, at.ownNorm/at.norm+1/at.norm)
	}
	keep := rank
	for keep > 0 && !(kept[keep-1] < cut[keep-1]) {
		keep--
	}
	if keep == rank || keep == 0 {
		return 0
	}
	const closely = 1e-4 // of squares
	left := floats.Sum(kept[:keep]) + floats.Sum(cut[keep:])
	gap := s.sigmas[keep-1] - s.sigmas[keep]
	if left > closely*floats.Sum(kept) || cut[keep] > kept[keep]/100 || math.Sqrt(left) > noise*size/gap/s.sigmas[keep-1] {
		return 0
	}
	return keep
}

// pervading returns the moments at which a result is unstable, if those are most of all and
// its error there is no mere multiple of the path. A method leaves its mark at every time.
func (s *shape) pervading(m motion, moments []moment, noise float64) (marked []moment) {
	const parallel = 0.9999
	for _, at := range moments {
		var along float64
		for i, e := range at.errors {
			along += e / at.distance * s.component(m, i, at.time) / at.norm
		}
		if s.excess(m, []moment{at}, sound, noise) > 1 && !(math.Abs(along) > parallel) {
			marked = append(marked, at)
		}
	}
	if 2*len(marked) <= len(moments) {
		return nil
	}
	return marked
}

// looksIntegrated reports whether the errors are small, and at most times lie in the faster
// half of the modes, as an integrator's do.
func (s *shape) looksIntegrated(moments []moment) bool {
	const (
		fewestModes = 4
		// The largest relative error, and the share of its square in the slower half.
		mostError, mostSlow = 0.02, 0.03
	)
	rank, tilted := len(s.sigmas), 0
	for _, at := range moments {
		if at.distance > mostError*at.norm {
			return false
		}
		var fast float64
		for i, e := range at.errors {
			if i%rank < (rank+1)/2 {
				fast += e / at.distance * e / at.distance
			}
		}
		if 1-fast <= mostSlow {
			tilted++
		}
	}
	return rank >= fewestModes && len(moments) > 1 && 2*tilted >= len(moments)
}

// Changes lists what may do better than an attempt.
func (r *Reference) Changes(_ context.Context, _ *job, patient *Attempt) iter.Seq[change] {
	f := patient.Format.Working()
	usual := func(f machine.Format) float64 {
		return min(trajectory.PowerOfTenAbove(f.UsualCutoff(r.Modes.Rows, r.Modes.Cols)), 0.1)
	}
	whole := r.run(bySVD, func(machine.Format) float64 { return 0 })
	var changes []change
	// A sound result gains from the same formula only by luck.
	if patient.Verdict == nil || patient.Verdict.Kind != audit.Limited {
		changes = append(changes, change{Advice: "use the whole SVD, with expm1", Flags: "--routes svd --rcond 0", Run: whole})
	}
	changes = append(changes, change{
		Advice: fmt.Sprintf("cut the SVD at rounding level (rcond=%g)", usual(f)),
		Flags:  fmt.Sprintf("--routes svd --rcond %g", usual(f)), Run: r.run(bySVD, usual), Slow: true,
	})
	if f == machine.Float32 {
		changes = append(changes, change{
			Advice: "use the SVD in float64", Flags: "--routes svd --precision float64",
			Route: bySVD.name, Format: machine.Float64, Slow: true,
		})
	}
	if r.Modes.Rank() == 0 || trajectory.Nearest(r.Ridge) > 0 {
		return slices.Values(changes)
	}
	if ridge := trajectory.PowerOfTenAbove(r.Modes.Lambdas[0].Float64() * math.Sqrt(f.Epsilon())); ridge > 0 && machine.IsFinite(ridge) {
		model := r.Model
		model.Test, model.Times = nil, r.Times
		model.Ridge, model.RCond = new(big.Rat).SetFloat64(ridge), 0
		changes = append(changes, change{
			Advice: "add a small ridge", Flags: fmt.Sprintf("--routes svd --ridge %g", ridge), Route: bySVD.name, Slow: true,
			Problem: (&path{model, r.shared, &audit.Lazy[[]float64]{}}).problem(),
		})
	}
	return slices.Values(changes)
}
