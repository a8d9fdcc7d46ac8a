package kernelflow

// What may explain a result, and what may do better.

import (
	"context"
	"iter"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/arrays"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/kernel"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

const (
	// near is the misfit below which a neighbour is worth a proof.
	near = 1e-3
	// mostSearchedPoints is the largest problem that is decomposed again and again to find its kernel.
	mostSearchedPoints = 60
)

// Guesses tries another clock, which is the same as another amplitude, and another kernel.
func (r *reference) Guesses(ctx context.Context, job *arrays.Job, a *arrays.Attempt) iter.Seq[arrays.Guess] {
	return func(yield func(arrays.Guess) bool) {
		if a.Stable() || job.Guessed {
			return
		}
		for _, amplitude := range r.amplitudes(ctx, a) {
			other := r.Flow
			other.Amplitude = new(big.Rat).SetFloat64(amplitude)
			why := "its kernel, or its clock, is multiplied by " + audit.Spell(amplitude)
			if !yield(arrays.Guess{Loss: audit.Loss{Why: why}, Flags: []string{"--amplitude", audit.Spell(amplitude)}, Problem: other.Problem()}) {
				return
			}
		}
		if n, _ := r.Sizes(); n > mostSearchedPoints {
			return
		}
		for _, v := range r.Variants(r.Train.Dense, a.Format.Epsilon(), func(k kernel.Kernel) float64 { return r.with(k).misfit(ctx, a)(1) }) {
			other := r.with(v.Kernel)
			if other.Check() == nil && !yield(arrays.Guess{Loss: audit.Loss{Why: v.Why}, Flags: v.Flags, Problem: other.Problem()}) {
				return
			}
		}
	}
}

func (f Flow) with(k kernel.Kernel) Flow {
	f.Kernel = k
	return f
}

// misfit returns an estimate of how far a result is from the flow with its clock
// multiplied by a speed. Only the earlier half of the times after 0 counts, since late
// ones may have lost their digits, and the end does not depend on the clock.
func (f Flow) misfit(ctx context.Context, a *arrays.Attempt) func(speed float64) float64 {
	modes, modesErr := f.modes(ctx, machine.Float64)
	moving := slices.DeleteFunc(slices.Sorted(slices.Values(f.Times)), func(t float64) bool { return t == 0 })
	return func(speed float64) float64 {
		if modesErr != nil || len(moving) == 0 {
			return math.Inf(1)
		}
		times := moving[:(len(moving)+1)/2]
		answer, err := modes.predict(times, speed, math.Expm1)
		if err != nil {
			return math.Inf(1)
		}
		worst := 0.0
		for k, t := range times {
			var difference mat.VecDense
			model := answer[name].RowView(k)
			difference.SubVec(a.Answer[name].RowView(slices.Index(f.Times, t)), model)
			worst = max(worst, difference.Norm(2)/mat.Norm(model, 2))
		}
		return worst
	}
}

// amplitudes lists those that fit a result: the usual factors first.
func (r *reference) amplitudes(ctx context.Context, a *arrays.Attempt) []float64 {
	const reach = 1e8
	misfit := r.misfit(ctx, a)
	speed := audit.Minimize(1/reach, reach, misfit)
	if !(misfit(speed) < min(near, misfit(1)/10)) {
		return nil
	}
	posed, _ := r.Amplitude.Float64()
	found, doubt := posed*speed, 100*max(misfit(speed), a.Format.Epsilon())
	return slices.Compact([]float64{audit.Snap(found, doubt), 1 / audit.Snap(1/found, doubt), found})
}

// Changes has the sound route in the user's words.
func (r *reference) Changes(_ context.Context, _ *arrays.Job, patient *arrays.Attempt) iter.Seq[arrays.Change] {
	sound := arrays.Change{Advice: "use np.linalg.eigh and np.expm1", Flags: "--routes " + eigRoute, Route: eigRoute}
	return slices.Values(append([]arrays.Change{sound}, r.LastResorts(patient, eigRoute)...))
}
