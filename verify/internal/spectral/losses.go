package spectral

// The known losses to rounding. Each test asks whether the result is stable for the
// problem that the faulty method really solves, and has that method's own marks.

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/kernel"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

const (
	// luck is a factor that two runs of one algorithm seldom differ by.
	luck = 300
	// usualError is what the values of a stable algorithm are seldom off by, in ε‖A‖.
	usualError = 10
)

// gramLoss holds for a result that is stable for the eigenproblem of the Gram matrix.
func (in *inquiry) gramLoss() audit.Loss {
	if in.Symmetric() || !in.attempt.Unstable() && !in.losesMoreThanSVD() || in.extrasStandOut() {
		return audit.Loss{}
	}
	if !(in.gramError() <= 2*in.stable) {
		return audit.Loss{}
	}
	if in.nearerToOnePass() {
		return in.onePass()
	}
	if in.oneValueStandsOut() || len(in.sides()) == 2 && in.areRitzTriplets() {
		return audit.Loss{}
	}
	why := "it looks like it went through " + in.gramName() + ", which squares the condition number"
	if in.Audit == PCA && in.Center {
		why = "it looks like it went through the covariance matrix, which squares the condition number"
	}
	return audit.Loss{Cause: audit.Gram, Why: why}
}

// losesMoreThanSVD reports whether a value that lacks digits is much further off than the
// SVD leaves it. The stable limit is generous, so in float32 a Gram matrix can pass it.
func (in *inquiry) losesMoreThanSVD() bool {
	const clearly = 30
	limit, excuse := audit.TenToMinus(in.settings.TrustDigits), in.excuses(in.m.format)
	var lost []int
	for j, c := range in.components {
		unusual := in.misses[j] > usualError*in.epsilon+excuse.value(in.wanted[j])
		if c.has(limit) == audit.No && unusual && !in.isDeflated(j) {
			lost = append(lost, j)
		}
	}
	if lost == nil || in.m.format != in.m.format.Working() {
		return false
	}
	return slices.Max(at(in.misses, lost)) > clearly*slices.Max(at(in.routeMisses(routeSVD), lost))
}

// isDeflated reports whether a tiny value is off as LAPACK's divide and conquer leaves it,
// which raises such values to its tolerance. A Gram matrix gives 0, or is off by about ε in σ².
func (in *inquiry) isDeflated(j int) bool {
	const tolerance, farLess = 64, 1000
	miss := in.misses[j]
	squared := miss * (2*in.wanted[j] + miss)
	return in.found[j] != 0 && miss <= tolerance*in.epsilon && squared < in.epsilon/farLess
}

// squaredMiss is the largest error of a σ², given the errors of the σ.
func (in *inquiry) squaredMiss(misses []float64) (worst float64) {
	for j, miss := range misses {
		worst = max(worst, miss*(2*in.wanted[j]+miss))
	}
	return worst
}

// gramError is the backward error for the Gram matrix's eigenproblem, over ‖A‖². The
// vectors of one side must be its orthonormal eigenvectors. Those of the other are found
// from them as Av/σ, and so need not be orthogonal.
func (in *inquiry) gramError() float64 {
	values, sides := in.squaredMiss(in.misses), in.sides()
	if len(sides) == 0 {
		return values
	}
	vectors := math.Inf(1)
	for _, side := range sides {
		switch {
		case in.orthonormal(side) && (len(sides) == 1 || in.derived(side)):
			vectors = min(vectors, 2*in.gramResidual(side))
		case len(sides) == 1 && side != in.shortSide(): // only the derived side
			scores := scaledColumns(in.vectors[side], in.found)
			vectors = max(largestEntry(lessDiagonal(scores, scores, squares(in.found))), in.scoreResidual(side, scores))
		}
	}
	return max(values, vectors)
}

func (in *inquiry) gramResidual(side truth.Side) float64 {
	c := in.m.candidate(in.m.judged)
	c.Vectors[side.Other()] = truth.Vectors{}
	defects := in.Truth.Defects(c)
	return in.estimate(in.ctx, defects[len(defects)-1])
}

// scoreResidual is the longest column of AAᵀT − TS².
func (in *inquiry) scoreResidual(side truth.Side, scores *mat.Dense) float64 {
	image := in.Truth.Times(in.ctx, side.Other(), in.Truth.Times(in.ctx, side, scores))
	image.Sub(image, scaledColumns(scores, squares(in.found)))
	return longestColumn(image)
}

// derived reports whether the other side's vectors follow from those of this one: AV − US
// is no larger than the errors of the values make it.
func (in *inquiry) derived(side truth.Side) bool {
	const spread = 100
	excuse := in.excuses(in.m.format)
	allowed := in.stable + excuse.means + spread*slices.Max(in.misses)
	switch skew := in.defect(truth.Orthogonality, side.Other()); {
	case slices.Contains(in.found, 0): // Av is noise there, however small the true value is
		allowed += math.Sqrt(in.stable)
	case skew > 0.5 && slices.Max(in.misses) <= usualError*in.epsilon:
		return false // a Gram matrix that ruins a vector does not spare its value
	}
	return in.defect(truth.Residual, side) <= allowed
}

// oneValueStandsOut reports whether a single value is off, although others are as small.
// A Gram matrix spoils them alike.
func (in *inquiry) oneValueStandsOut() bool {
	const asSmall, farWorse, witnesses = 30, 1000, 2
	worst := floats.MaxIdx(in.misses)
	if in.misses[worst] <= in.stable {
		return false
	}
	spared := 0
	for j, miss := range in.misses {
		if j == worst || in.found[j] == 0 {
			continue
		}
		if miss > max(in.misses[worst]/farWorse, usualError*in.epsilon) {
			return false
		}
		if in.wanted[j] <= asSmall*in.wanted[worst] {
			spared++
		}
	}
	// Vectors of both sides that are orthonormal did not come from a Gram matrix either.
	bothSound := len(in.sides()) == 2 && in.orthonormal(truth.Left) && in.orthonormal(truth.Right)
	return spared >= witnesses || bothSound && in.found[worst] != 0 && in.wanted[worst] > in.stable
}

// offset is ‖X‖²/‖A‖² for data that are centred: how much larger the products are before
// centring. For a kernel matrix, which is itself of products, it is ‖K‖/‖A‖.
func (in *inquiry) offset() float64 {
	ratio := in.overNorm(in.formed().uncentered)
	if in.Symmetric() {
		return ratio
	}
	return ratio * ratio
}

// summing is the relative error that sums over the rows can have.
func (in *inquiry) summing() float64 {
	return in.epsilon * (8 + 2*math.Sqrt(float64(in.samples())))
}

// nearerToOnePass tells the two Gram routes apart, for a result that either could give.
func (in *inquiry) nearerToOnePass() bool {
	const clearly = 10
	if in.Audit != PCA || !in.Center {
		return false
	}
	worst := floats.MaxIdx(in.misses)
	twoPasses, onePass := slices.Max(in.routeMisses(routeGram)), slices.Max(in.routeMisses(routeOnePass))
	return onePass > clearly*twoPasses && in.misses[worst] > math.Sqrt(onePass*twoPasses) && !math.IsInf(onePass, 0)
}

func (in *inquiry) onePass() audit.Loss {
	return audit.Loss{Cause: audit.OnePass, Why: "it looks like the data were centred only after their products " +
		"were summed, which cancels on data far from zero"}
}

// onePassLoss holds for a result that is stable for the products of the uncentred data,
// if the one-pass route really loses about as much.
func (in *inquiry) onePassLoss() audit.Loss {
	var size, routeSize float64
	switch {
	case !in.Center:
		return audit.Loss{}
	case in.Audit == PCA:
		size, routeSize = in.gramError(), in.squaredMiss(in.routeMisses(routeOnePass))
	case in.Kernel.Name == kernel.Linear:
		size, routeSize = in.eigenError(), slices.Max(in.routeMisses(routeGram))
	default:
		return audit.Loss{}
	}
	const leastOffset = 4
	possible := in.offset() > leastOffset && size <= in.summing()*in.offset()
	if !possible || size*luck < routeSize && !math.IsInf(routeSize, 0) {
		return audit.Loss{}
	}
	// Far from zero one pass can explain any error, but seldom gives several a sketch's mark.
	const several = 3
	if sides := in.sides(); len(in.found) >= several && len(sides) == 1 && in.isSketch(sides[0]) {
		return audit.Loss{}
	}
	return in.onePass()
}

// eigenError is the backward error of eigenpairs; infinite if the vectors are not orthonormal.
func (in *inquiry) eigenError() float64 {
	if !in.orthonormal(truth.Right) {
		return math.Inf(1)
	}
	return max(slices.Max(in.misses), in.defect(truth.Residual, truth.Right))
}

// distancesLoss holds for a result that is stable for a kernel matrix whose squared
// distances are each off by some ε‖x‖².
func (in *inquiry) distancesLoss() audit.Loss {
	if in.Audit != KernelPCA || !in.Kernel.Euclidean() {
		return audit.Loss{}
	}
	_, features := in.Data.Dims()
	exponents := in.epsilon * in.formed().reach * (8 + math.Sqrt(float64(features)))
	if in.Kernel.Name == kernel.Matern { // which takes the root of the squared distance
		exponents = max(exponents, math.Sqrt(exponents))
	}
	// Errors in the exponent that are not small can leave any matrix of entries from 0 to 1.
	most := in.offset() * min(exponents, 1)
	if exponents >= 1 {
		most = in.overNorm(float64(in.samples()))
	}
	if size := in.eigenError(); size > most || size*luck*luck < most {
		return audit.Loss{}
	}
	return audit.Loss{Cause: audit.Distances, Why: "it looks like distances were formed as ‖x‖² − 2x·y + ‖y‖², " +
		"which cancels on points far from zero"}
}

// precisionLoss holds for a result that is stable only in a coarser format that it may have
// passed through: float64 if it has more digits, and else that of a float32 input.
func (in *inquiry) precisionLoss() audit.Loss {
	const leastError = 1e-3 // in ε; one rounding leaves more
	f := machine.Float64
	if in.m.format.Epsilon() >= f.Epsilon() {
		f = machine.Float32
		if in.Data.Dense == nil || in.Data.StoredEpsilon() != f.Epsilon() || !in.isOfNearbyMatrix() {
			return audit.Loss{}
		}
	}
	coarse := *in.m
	coarse.format = f
	_, size := in.worstFlaw(in.flawsOf(in.ctx, &coarse, in.m.judged), f)
	if in.m.format.Epsilon() >= f.Epsilon() || size > in.stableLimit(f) || size < leastError/in.stableLimit(f) {
		return audit.Loss{}
	}
	why := fmt.Sprintf("it has only the accuracy of %s, so it looks like some step was computed in that", f)
	return audit.Loss{Cause: audit.Precision, Why: why}
}

// isOfNearbyMatrix reports whether the result looks like a sound decomposition of a matrix with
// noise in it: its vectors are orthonormal, and most values are off, each in its own way.
func (in *inquiry) isOfNearbyMatrix() bool {
	const sameFactor = 1.01
	var factors []float64
	for j, miss := range in.misses {
		if miss > usualError*in.epsilon {
			factors = append(factors, miss/math.Abs(in.wanted[j]))
		}
	}
	most := 2*len(factors) > len(in.misses) && slices.Max(factors) > sameFactor*slices.Min(factors)
	return most && in.orthonormal(truth.Left) && in.orthonormal(truth.Right)
}

// cutoffLoss holds if the smallest values are given as exactly 0, and the rest are stable.
// scikit-learn's KernelPCA does that below 10⁻¹² of the largest (2·10⁻⁷ in float32), and to
// negative values down to 10⁻⁵ of it (5·10⁻³).
func (in *inquiry) cutoffLoss() audit.Loss {
	mostCut := 1e-5
	if in.m.format.Working() == machine.Float32 {
		mostCut = 5e-3
	}
	var kept []int
	count, largestCut, leastKept := 0, 0.0, math.Inf(1)
	for k, j := range in.m.judged {
		switch {
		case in.found[k] != 0:
			kept = append(kept, j)
			leastKept = min(leastKept, math.Abs(in.wanted[k]))
		case math.Abs(in.wanted[k]) > mostCut:
			return audit.Loss{}
		case in.wanted[k] != 0:
			count++
			largestCut = max(largestCut, in.wanted[k])
		}
	}
	if count == 0 || kept == nil || largestCut > leastKept+in.stable || !in.orthonormal(truth.Right) {
		return audit.Loss{}
	}
	if _, size := in.worstFlaw(in.flawsOf(in.ctx, in.m, kept), in.m.format); size > in.stableLimit(in.m.format) {
		return audit.Loss{}
	}
	why := fmt.Sprintf("it gives 0 for %d of the values that are small but not zero", count)
	if in.Audit == KernelPCA {
		why += ", as scikit-learn's KernelPCA does"
	}
	return audit.Loss{Cause: audit.Cutoff, Why: why}
}

// solverLoss holds for unit eigenvectors that are each stable, and independent, but not
// orthogonal. Their small residuals leave room for that only between close values.
func (in *inquiry) solverLoss() audit.Loss {
	const parallel = 1e-6 // a sine below which a vector only repeats another
	v := in.vectors[truth.Right]
	if !in.Symmetric() || v == nil || in.orthonormal(truth.Right) || slices.Max(in.misses) > in.stable {
		return audit.Loss{}
	}
	residual := in.Truth.Times(in.ctx, truth.Right, v)
	residual.Sub(residual, scaledColumns(v, in.found))
	if longestColumn(residual) > in.stable || !in.unitLength(v) {
		return audit.Loss{}
	}
	cosines := in.cosinesOf(v)
	for j := range in.found {
		if _, cosine := largestBefore(cosines, j); 1-cosine*cosine < max(parallel*parallel, in.stable) {
			return audit.Loss{}
		}
	}
	why := "it looks like a solver that does not keep the vectors of close values orthogonal, as np.linalg.eig does not"
	if skew := in.describeSkew(in.m, truth.Right); skew != "" {
		why = skew + ": " + why
	}
	return audit.Loss{Cause: audit.Solver, Why: why}
}

func (in *inquiry) unitLength(x *mat.Dense) bool {
	for j := range in.found {
		if !(math.Abs(mat.Norm(x.ColView(j), 2)-1) <= in.stableLimit(in.m.format)*in.epsilon) {
			return false
		}
	}
	return true
}
