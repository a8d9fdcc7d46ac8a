package gp

// What may explain a result, and what may do better.

import (
	"context"
	"fmt"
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

// neighbour is another way to pose the problem.
type neighbour struct {
	Regression
	differences audit.Differences
}

func (n neighbour) with(why string, flags ...string) neighbour {
	n.differences = n.differences.And(why, flags...)
	return n
}

// Guesses tries the other conventions, and with each another noise, amplitude or kernel.
func (r *reference) Guesses(ctx context.Context, job *arrays.Job, a *arrays.Attempt) iter.Seq[arrays.Guess] {
	return func(yield func(arrays.Guess) bool) {
		if a.Stable() || job.Guessed {
			return
		}
		for n := range r.neighbours(ctx, a) {
			if len(n.differences.Flags) == 0 || n.Check() != nil || n.distance(ctx, a) > near {
				continue
			}
			guess := arrays.Guess{Loss: audit.Loss{Why: n.differences.Why}, Flags: n.differences.Flags, Problem: n.Problem()}
			if !yield(guess) {
				return
			}
		}
	}
}

// conventions lists the problem as it is, and with the target normalised or the noise
// in the variance the other way.
func (r *reference) conventions(a *arrays.Attempt) []neighbour {
	own := neighbour{Regression: r.Regression}
	own.Jitter = 0
	list := []neighbour{own}
	normalized := own.with("its target is normalised", "--normalize-target")
	if r.Normalize {
		normalized = own.with("its target is not normalised", "--normalize-target=false")
	}
	normalized.Normalize = !r.Normalize
	if normalized.Check() == nil {
		list = append(list, normalized)
	}
	for _, n := range list {
		if hasVariance(a) && !r.WithNoise {
			noisy := n.with("its variance includes the noise", "--with-noise")
			noisy.WithNoise = true
			list = append(list, noisy)
		}
	}
	return list
}

const (
	// near is the misfit below which a neighbour is worth a proof.
	near = 1e-3
	// probedRows is how many equations a guess from alpha is fitted to.
	probedRows = 40
	// mostSearchedPoints is the largest problem that is solved again and again to find a
	// parameter, for a result without alpha.
	mostSearchedPoints = 100
)

func hasVariance(a *arrays.Attempt) bool {
	return a.Answer[varianceName].Dense != nil || a.Answer[deviationName].Dense != nil
}

// neighbours lists each convention with the parameters that fit a result; and then, since
// that search is dear, each with the kernels that fit.
func (r *reference) neighbours(ctx context.Context, a *arrays.Attempt) iter.Seq[neighbour] {
	fit := neighbour.bySearch
	if a.Answer[alphaName].Dense != nil {
		fit = neighbour.byAlpha
	}
	return func(yield func(neighbour) bool) {
		yieldAll := func(list []neighbour) bool {
			return !slices.ContainsFunc(list, func(n neighbour) bool { return ctx.Err() != nil || !yield(n) })
		}
		conventions := r.conventions(a)
		for _, n := range conventions {
			if !yieldAll(fit(n, ctx, a)) {
				return
			}
		}
		// The noise in the variance does not change which kernel fits.
		variants := map[bool][]kernel.Variant{}
		for _, n := range conventions {
			if _, searched := variants[n.Normalize]; !searched {
				misfit := func(k kernel.Kernel) float64 { return n.misfitOf(ctx, a, k) }
				variants[n.Normalize] = n.Variants(n.Train.Dense, a.Format.Epsilon(), misfit)
			}
			for _, v := range variants[n.Normalize] {
				other := n.with(v.Why, v.Flags...)
				other.Kernel = v.Kernel
				if !yieldAll(fit(other, ctx, a)) {
					return
				}
			}
		}
	}
}

// misfitOf is a cheap measure of how badly a kernel fits a result.
func (n neighbour) misfitOf(ctx context.Context, a *arrays.Attempt, k kernel.Kernel) float64 {
	n.Kernel = k
	if _, has := a.Answer[alphaName]; has {
		_, _, misfit := n.regress(ctx, a)
		return misfit
	}
	if points, _ := n.Sizes(); points > mostSearchedPoints {
		return math.Inf(1)
	}
	return n.distance(ctx, a)
}

// distance estimates how far a result is from n's answer: the largest relative distance
// of an array from that of the float64 route. An ill-conditioned alpha is left to its residual.
func (n neighbour) distance(ctx context.Context, a *arrays.Attempt) float64 {
	answer, err := n.solve(ctx, machine.Float64, method{})
	if err != nil {
		return math.Inf(1)
	}
	worst := 0.0
	for name, given := range a.Answer {
		if name != alphaName {
			var difference mat.Dense
			difference.Sub(given.Dense, answer[name].Dense)
			worst = max(worst, mat.Norm(&difference, 2)/mat.Norm(answer[name].Dense, 2))
		}
	}
	return worst
}

// regress finds the amplitude and the noise in y = amplitude·K·alpha + noise·alpha, by least
// squares on the first rows. The misfit is what is left, relative to y.
func (n neighbour) regress(ctx context.Context, a *arrays.Attempt) (amplitude, noise, misfit float64) {
	points, features := n.Train.Dims()
	rows := min(points, probedRows)
	unit := n.Sample
	unit.Amplitude = big.NewRat(1, 1)
	alpha := a.Answer[alphaName].Slice(0, points, 0, 1)
	k := unit.Approx(ctx, n.Train.Slice(0, rows, 0, features).(*mat.Dense), machine.Float64, false)
	var terms, solution, rest mat.Dense
	terms.Augment(machine.Float64.Mul(k, alpha), a.Answer[alphaName].Slice(0, rows, 0, 1))
	targets, _, _ := n.machineTargets(machine.Float64)
	y := targets.Slice(0, rows, 0, 1)
	if rows < 3 || !machine.Finite(&terms) {
		return 0, 0, math.Inf(1)
	}
	_ = solution.Solve(&terms, y) // ill-conditioning shows in the misfit, and then in the proof
	if solution.IsEmpty() {
		return 0, 0, math.Inf(1)
	}
	rest.Mul(&terms, &solution)
	rest.Sub(&rest, y)
	return solution.At(0, 0), solution.At(1, 0), mat.Norm(&rest, 2) / mat.Norm(y, 2)
}

// byAlpha lists the amplitudes and noises that a result's alpha suggests.
func (n neighbour) byAlpha(ctx context.Context, a *arrays.Attempt) []neighbour {
	amplitude, noise, misfit := n.regress(ctx, a)
	if !(misfit < near) || !(amplitude > 0) {
		return nil
	}
	// The errors of the two are those of the equations, over the size of their terms.
	targets, _, _ := n.machineTargets(machine.Float64)
	doubt := 30 * max(misfit, a.Format.Epsilon())
	noiseDoubt := doubt * mat.Norm(targets, 2) / mat.Norm(a.Answer[alphaName].Dense, 2)
	short := n.withParameters(audit.Snap(amplitude, doubt), audit.Snap(max(noise, 0), noiseDoubt/max(noise, noiseDoubt)))
	if math.Abs(noise-n.noise()) <= noiseDoubt {
		short = n.withParameters(audit.Snap(amplitude, doubt), n.noise())
	}
	return []neighbour{short, n.withParameters(amplitude, max(noise, 0))}
}

// bySearch lists the noises that fit a result which has no alpha.
func (n neighbour) bySearch(ctx context.Context, a *arrays.Attempt) []neighbour {
	list := []neighbour{n}
	if points, _ := n.Sizes(); points > mostSearchedPoints || n.distance(ctx, a) < 100*a.Format.Epsilon() {
		return list
	}
	amplitude, _ := n.Amplitude.Float64()
	at := func(noise float64) float64 { return n.withParameters(amplitude, noise).distance(ctx, a) }
	found := audit.Minimize(1e-14*amplitude, 1e4*amplitude, at)
	for _, tolerance := range []float64{1e-2, 1e-5, 0} {
		if noise := audit.Snap(found, tolerance); at(noise) < 1000*(at(found)+a.Format.Epsilon()) {
			list = append(list, n.withParameters(amplitude, noise))
		}
	}
	return list
}

// withParameters adds flags only for what changes.
func (n neighbour) withParameters(amplitude, noise float64) neighbour {
	if old, _ := n.Amplitude.Float64(); math.Abs(amplitude-old) > 0x1p-40*old {
		n = n.with("its kernel has the amplitude "+audit.Spell(amplitude), "--amplitude", audit.Spell(amplitude))
		n.Amplitude = new(big.Rat).SetFloat64(amplitude)
	}
	if noise != n.noise() {
		n = n.with("its noise, with any jitter, is "+audit.Spell(noise), "--noise", audit.Spell(noise))
		n.Regression = n.withNoise(noise)
	}
	return n
}

// Changes has the sound route, float64, the reference, and enough noise for the format.
func (r *reference) Changes(ctx context.Context, _ *arrays.Job, patient *arrays.Attempt) iter.Seq[arrays.Change] {
	sound := arrays.Change{
		Advice: "solve with the Cholesky factor (scipy.linalg.cho_solve), and form distances from differences",
		Flags:  "--routes " + choleskyRoute, Route: choleskyRoute,
	}
	changes := append([]arrays.Change{sound}, r.LastResorts(patient, choleskyRoute)...)
	// This much noise leaves the solution about half the format's digits.
	enough := r.yardsticks(ctx).system * math.Sqrt(patient.Format.Working().Epsilon())
	if noise := math.Pow10(int(math.Ceil(math.Log10(enough)))); noise > r.noise() && machine.IsFinite(noise) {
		changes = append(changes, arrays.Change{
			Advice: fmt.Sprintf("raise the noise to %g", noise), Flags: "--noise " + audit.Spell(noise),
			Route: choleskyRoute, Problem: r.withNoise(noise).Problem(),
		})
	}
	return slices.Values(changes)
}
