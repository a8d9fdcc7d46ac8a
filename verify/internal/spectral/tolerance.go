package spectral

// Iterations and sketches that stopped early. They give the exact answer within some
// subspace, so values and vectors agree far better with each other than with the truth.
// Noise, or a value that is simply off, does not have that mark.

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

func (in *inquiry) toleranceLoss() audit.Loss {
	var holds bool
	switch sides := in.sides(); {
	case in.answersOtherPlaces():
	case len(sides) == 0:
		holds = in.fallsShort()
	case len(sides) == 2:
		holds = in.areRitzTriplets() || in.isPowerIteration(in.shortSide())
	case in.Symmetric():
		holds = in.areRitzPairs() || in.isSketch(truth.Right) || in.isPowerIteration(truth.Right)
	default:
		holds = in.isSketch(sides[0]) || in.isPowerIteration(sides[0])
	}
	if !holds {
		return audit.Loss{}
	}
	return stoppedEarly
}

var stoppedEarly = audit.Loss{Cause: audit.Tolerance, Why: "it looks like an iteration or a random sketch that stopped early"}

// sketchLoss holds for scores that are not AV, but are the US of a sketch: they are
// orthogonal, and AᵀUS = VS².
func (in *inquiry) sketchLoss() audit.Loss {
	v := in.vectors[truth.Right]
	if in.Audit != PCA || in.m.answer.Scores.Dense == nil || v == nil || !in.isPartial() || !in.attempt.Unstable() {
		return audit.Loss{}
	}
	if in.scoreFlaw(in.ctx, in.m).inEpsilons(in.stableLimit(in.m.format), in.epsilon) <= in.stableLimit(in.m.format) {
		return audit.Loss{}
	}
	scores, sizes := in.relativeScores(in.m)
	residual := in.Truth.Times(in.ctx, truth.Left, scores)
	residual.Sub(residual, scaledColumns(v, squares(sizes)))
	small := max(longestColumn(residual), largestEntry(lessDiagonal(scores, scores, squares(sizes))))
	if small > 2*in.stable || !in.orthonormal(truth.Right) {
		return audit.Loss{}
	}
	return stoppedEarly
}

func (in *inquiry) isPartial() bool { return len(in.m.Components) < len(in.Values) }

// converged is how closely the small problem inside an iteration is solved. LOBPCG's loses
// some digits, but stays far below the residual of the whole.
func (in *inquiry) converged(residual float64) float64 {
	const farBelow, mostLoss = 1e-4, 1e4
	return max(in.stable, min(farBelow*residual, mostLoss*in.stable))
}

// areRitzPairs reports whether V is orthonormal and VᵀAV = Λ, with a residual left over.
func (in *inquiry) areRitzPairs() bool {
	v, residual := in.vectors[truth.Right], in.defect(truth.Residual, truth.Right)
	within := lessDiagonal(v, in.Truth.Times(in.ctx, truth.Right, v), in.found)
	small := max(largestEntry(within), in.defect(truth.Orthogonality, truth.Right))
	return in.isPartial() && small <= in.converged(residual) && small < residual/10
}

// areRitzTriplets is areRitzPairs for UᵀAV = S. One of the two residuals must be gone too,
// since one side is found from the other.
func (in *inquiry) areRitzTriplets() bool {
	u, v := in.vectors[truth.Left], in.vectors[truth.Right]
	left, right := in.defect(truth.Residual, truth.Left), in.defect(truth.Residual, truth.Right)
	within := lessDiagonal(u, in.Truth.Times(in.ctx, truth.Right, v), in.found)
	small := max(largestEntry(within), min(left, right)-in.excuses(in.m.format).means)
	skews := []float64{in.defect(truth.Orthogonality, truth.Left), in.defect(truth.Orthogonality, truth.Right)}
	if !in.isPartial() {
		return false
	}
	if max(small, slices.Max(skews)) <= in.converged(max(left, right)) {
		return true
	}
	// Lanczos bidiagonalisation without full reorthogonalisation, as PROPACK's, keeps its
	// vectors orthogonal only to √ε, and its values exact all the same.
	return in.semiOrthogonal(skews) && slices.Max(in.misses) <= in.stable
}

// semiOrthogonal reports whether the errors of the vectors are below √ε and lie within the
// matrix's leading directions, where noise would be spread over all.
func (in *inquiry) semiOrthogonal(skews []float64) bool {
	if slices.Max(skews) > math.Sqrt(in.epsilon) {
		return false
	}
	u, v := in.vectors[truth.Left], in.vectors[truth.Right]
	within := lessDiagonal(u, in.Truth.Times(in.ctx, truth.Right, v), in.found)
	for j := range in.found {
		if math.Abs(within.At(j, j)) > in.stable+slices.Max(skews) {
			return false
		}
	}
	const share = 0.5
	residual := max(in.defect(truth.Residual, truth.Left), in.defect(truth.Residual, truth.Right))
	return slices.Min(skews) < slices.Max(skews)/100 && residual*share <= slices.Max(skews) && in.unitLength(v)
}

// isSketch reports whether the values and the vectors of a side are those of QᵀA, for some
// orthonormal Q. Then (AV)ᵀAV − S² is semidefinite, and the vectors are as inexact as it is large.
func (in *inquiry) isSketch(side truth.Side) bool {
	const asLarge = 100
	x := in.vectors[side]
	if !in.isPartial() || !in.orthonormal(side) || !in.captures() {
		return false
	}
	images := in.Truth.Times(in.ctx, side, x)
	excess := lessDiagonal(images, images, squares(in.found))
	var eigen mat.EigenSym
	if math.IsInf(largestEntry(excess), 0) || !eigen.Factorize(mat.NewSymDense(len(in.found), excess.RawMatrix().Data), false) {
		return false
	}
	outside := in.Truth.Times(in.ctx, side.Other(), images)
	var inside mat.Dense
	inside.Mul(x, lessDiagonal(x, outside, nil))
	outside.Sub(outside, &inside)
	values, residual := eigen.Values(nil), longestColumn(outside)
	if in.Symmetric() && !in.signsAgree(x, images) {
		return false
	}
	return values[0] >= -2*in.stable && residual > in.stable/asLarge && values[len(values)-1] <= asLarge*residual
}

// captures reports whether the largest value is at least half of the true one, as even a poor
// sketch's is. The values of data that were scaled down fall short too, but further.
func (in *inquiry) captures() bool {
	return in.Which == Smallest || 2*floats.Norm(in.found, math.Inf(1)) >= floats.Norm(in.wanted, math.Inf(1))
}

// signsAgree reports whether each value has the sign of its vector's Rayleigh quotient.
func (in *inquiry) signsAgree(x, images *mat.Dense) bool {
	for j, value := range in.found {
		if mat.Dot(x.ColView(j), images.ColView(j))*value < -in.stable {
			return false
		}
	}
	return true
}

// isPowerIteration reports whether the vectors were found one by one. Each has unit length
// and a value that is about as good as its Rayleigh quotient. What is left in the first
// inexact one is mostly the next eigenvector, where noise would have some of each.
func (in *inquiry) isPowerIteration(side truth.Side) bool {
	const asGood, mostly, slowest = 30, 0.25, 0.2
	x := in.vectors[side]
	if !in.unitLength(x) || !in.captures() || !in.isPartial() && slices.Max(in.misses) <= in.stable {
		return false
	}
	apply, values := func(x *mat.Dense) *mat.Dense { return in.Truth.Times(in.ctx, side, x) }, in.found
	if !in.Symmetric() {
		once := apply
		apply, values = func(x *mat.Dense) *mat.Dense { return in.Truth.Times(in.ctx, side.Other(), once(x)) }, squares(values)
	}
	residuals := apply(x)
	lengths := make([]float64, len(values))
	worstMiss := 0.0
	for j, value := range values {
		column := residuals.ColView(j).(*mat.VecDense)
		quotient := mat.Dot(x.ColView(j), column)
		column.AddScaledVec(column, -quotient, x.ColView(j))
		lengths[j] = mat.Norm(column, 2)
		worstMiss = max(worstMiss, math.Abs(value-quotient))
	}
	longest := slices.Max(lengths)
	if !(longest > in.stable) || worstMiss > in.stable+min(asGood*slices.Max(in.misses), longest) {
		return false
	}
	if len(in.sides()) == 2 && min(in.defect(truth.Residual, truth.Left), in.defect(truth.Residual, truth.Right)) >
		in.stable+asGood*longest/math.Abs(slices.Min(in.found)) {
		return false
	}
	order := in.Which.ranked(at(in.Values, at(in.m.places(), in.m.judged)))
	first := order[slices.IndexFunc(order, func(j int) bool { return lengths[j] > max(longest/luck, in.stable) || lengths[j] == longest })]
	rest := mat.Col(nil, first, residuals)
	normalize(rest)
	image := mat.Col(nil, 0, apply(mat.NewDense(len(rest), 1, rest)))
	next := floats.Dot(rest, image)
	floats.AddScaled(image, -next, rest)
	floats.AddScaled(image, -lengths[first], mat.Col(nil, first, x))
	return floats.Norm(image, 2) <= mostly*math.Abs(next) && math.Abs(next) >= slowest*math.Abs(values[first])
}

// fallsShort reports whether values without vectors lie inside the true ones, as those of a
// subspace must, with several of them off and the innermost furthest.
func (in *inquiry) fallsShort() bool {
	const several, furthest = 2, 30
	if !in.isPartial() || !in.Which.isRule() || !in.captures() {
		return false
	}
	off := 0
	var relative []float64
	for j, found := range in.found {
		inward := in.wanted[j] - found
		if in.Which == Smallest || in.Which == SmallestMagnitude || in.Which == Magnitude && in.wanted[j] < 0 {
			inward = -inward
		}
		if inward < -in.stable {
			return false
		}
		if inward > usualError*in.epsilon {
			off++
		}
		relative = append(relative, in.misses[j]/math.Abs(in.wanted[j]))
	}
	order := in.Which.ranked(at(in.Values, at(in.m.places(), in.m.judged)))
	outermost, innermost := relative[order[0]], relative[order[len(order)-1]]
	const grows = 1.05 // more than a common factor does
	return off >= several && innermost > grows*outermost && innermost*furthest >= slices.Max(relative)
}
