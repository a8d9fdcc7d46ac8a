package spectral

// What may explain a result. All of this is estimates in float64: the driver proves a
// neighbouring problem before it says that the result answers it.

import (
	"context"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

type guess = audit.Guess[*Answer, *Measurement]

// Guesses lists what may explain a result. Two losses go first, whose tests are cheap
// and which no neighbour passes. A neighbour is asked only for its own losses.
func (r *Reference) Guesses(ctx context.Context, job *Job, a *Attempt) iter.Seq[guess] {
	return func(yield func(guess) bool) {
		in := r.inquire(ctx, job, a)
		offer := func(loss audit.Loss) bool { return loss.Cause == "" || yield(guess{Loss: loss}) }
		if !offer(in.sketchLoss()) || !offer(in.gramLoss()) {
			return
		}
		if r.purpose == asPosed && (a.Unstable() || r.scalesNoise()) {
			if alone, possible := r.withoutMass(a); possible && !yield(alone) {
				return
			}
			for neighbour := range in.neighbours() {
				if !yield(neighbour) {
					return
				}
			}
		}
		for _, test := range []func() audit.Loss{
			in.precisionLoss, in.onePassLoss, in.distancesLoss, in.cutoffLoss, in.solverLoss, in.toleranceLoss,
		} {
			if ctx.Err() != nil || !a.Unstable() || in.extrasStandOut() || !offer(test()) {
				return
			}
		}
	}
}

// scalesNoise reports whether a column that is constant but for rounding is standardised.
// Any result is then stable, so that says nothing against its having left the column alone.
func (q Question) scalesNoise() bool {
	return q.Standardize && q.Unscaled == nil && q.Data.Sparse == nil && q.nearlyConstant() != nil
}

// inquiry is the judged components of a result, with every size over ‖A‖.
type inquiry struct {
	*Reference
	ctx     context.Context
	job     *Job
	attempt *Attempt
	m       *Measurement

	components []Component
	// found has the result's values, wanted the true ones, and misses their distances.
	found, wanted, misses []float64
	// vectors is nil for a side that has none.
	vectors [2]*mat.Dense
	// epsilon is that of the result, or of float64 if that is coarser. stable is the
	// largest backward error of a sound algorithm.
	epsilon, stable float64
	// estimates has all the true values, not over ‖A‖, once they were needed.
	estimates []float64
}

func (r *Reference) inquire(ctx context.Context, job *Job, a *Attempt) *inquiry {
	m := a.Measurement
	in := &inquiry{Reference: r, ctx: ctx, job: job, attempt: a, m: m, components: at(m.Components, m.judged)}
	for _, c := range in.components {
		in.found = append(in.found, r.signed(c.Value))
		in.wanted = append(in.wanted, r.signed(r.Values[c.Place]))
		in.misses = append(in.misses, r.valueError(c))
	}
	for side, x := range m.answer.Vectors {
		in.vectors[side] = x.Pick(m.judged).Dense
	}
	in.epsilon = max(m.format.Epsilon(), machine.Float64.Epsilon())
	in.stable = r.stableLimit(m.format)*in.epsilon + r.excuses(m.format).value(1)
	return in
}

// signed returns the midpoint of a value over ‖A‖.
func (r *Reference) signed(value precision.Ball) float64 {
	mid := value.Mid()
	return math.Copysign(r.relative(precision.Above(mid)), float64(mid.Sign()))
}

// defect is the size of a defect that was estimated, or 0 if the result has no such.
func (in *inquiry) defect(kind truth.DefectKind, side truth.Side) float64 {
	for _, f := range in.m.flaws {
		if f.defect != nil && f.defect.Kind == kind && f.defect.Side == side {
			return f.size
		}
	}
	return 0
}

// orthonormal reports whether the vectors of a side are, as far as a sound algorithm's would be.
func (in *inquiry) orthonormal(side truth.Side) bool {
	return in.defect(truth.Orthogonality, side) <= in.stableLimit(in.m.format)*in.epsilon
}

// sides lists those that the result has vectors for.
func (in *inquiry) sides() []truth.Side {
	return slices.DeleteFunc(in.Sides(), func(side truth.Side) bool { return in.vectors[side] == nil })
}

// extrasStandOut reports whether an array beside the factors is unstable, and so much
// worse than the factors that no loss of theirs explains it.
func (in *inquiry) extrasStandOut() bool {
	const farWorse = 1000
	isExtra := func(f flaw) bool { return f.says != "" }
	_, factors := in.worstFlaw(slices.DeleteFunc(slices.Clone(in.m.flaws), isExtra), in.m.format)
	limit := in.stableLimit(in.m.format)
	return in.attempt.Unstable() && (factors <= limit/10 || in.attempt.Backward > farWorse*factors)
}

// routeMisses returns the errors of a route's values at the result's places, in the
// result's precision. They are infinite if the route fails.
func (in *inquiry) routeMisses(route string) []float64 {
	f := in.m.format.Working()
	answer, err := in.job.Answer(in.ctx, route, f)
	if err != nil {
		return slices.Repeat([]float64{math.Inf(1)}, len(in.components))
	}
	all := in.measureValues(in.ctx, answer, f).Components
	var misses []float64
	for _, c := range in.components {
		misses = append(misses, in.valueError(all[c.Place]))
	}
	return misses
}

// largestEntry is the largest magnitude in x, and infinite if one is not finite.
func largestEntry(x *mat.Dense) float64 {
	if !machine.Finite(x) {
		return math.Inf(1)
	}
	return max(mat.Max(x), -mat.Min(x))
}

// lessDiagonal returns xᵀy − diag(diagonal).
func lessDiagonal(x, y mat.Matrix, diagonal []float64) *mat.Dense {
	var z mat.Dense
	z.Mul(x.T(), y)
	for j, d := range diagonal {
		z.Set(j, j, z.At(j, j)-d)
	}
	return &z
}

// scaledColumns returns x·diag(factors).
func scaledColumns(x mat.Matrix, factors []float64) *mat.Dense {
	var z mat.Dense
	z.Apply(func(_, j int, v float64) float64 { return v * factors[j] }, x)
	return &z
}

func squares(values []float64) []float64 {
	list := make([]float64, len(values))
	for j, v := range values {
		list[j] = v * v
	}
	return list
}
