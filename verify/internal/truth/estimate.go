package truth

// Estimating the 2-norm of a defect without forming it. Nothing here is proved.
// A defect is what is left when some 16 digits cancel, so its factors are applied
// to vectors in twice the precision of float64.

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

const float64Epsilon = 0x1p-52

func (f formula) estimate(ctx context.Context) precision.Bound {
	if f.Epsilon < float64Epsilon { // more cancels than two float64 can hold
		return estimateNorm(ctx, f.enclose(ctx))
	}
	applied, scaled := f.operands()
	q := doubledOf(applied.Dense)
	if f.kind == Orthogonality {
		return precision.BoundOf(lanczosNorm(ctx, applied.Count(), func(x []float64, _ bool) []float64 {
			return q.apply(q.apply(widen(x), false), true).minus(widen(x))
		}))
	}
	a, exp := f.scaledMatrix(ctx)
	p := doubledOf(scaled.Dense)
	values := make([]float64, len(f.Values))
	for j, v := range f.Values {
		values[j] = v.Scale(-exp).Float64()
	}
	// The defect is image(Q) − P·scale(I).
	image := func(x doubled, transposed bool) doubled { return a.apply(x, transposed != (f.side == Left)) }
	scale := func(x doubled) doubled { return x.scaled(values) }
	if f.kind == GramResidual {
		image = func(x doubled, _ bool) doubled { return a.apply(a.apply(x, f.side == Left), f.side == Right) }
		scale = func(x doubled) doubled { return x.scaled(values).scaled(values) }
	}
	size := lanczosNorm(ctx, len(values), func(x []float64, transposed bool) []float64 {
		if transposed {
			return q.apply(image(widen(x), true), true).minus(scale(p.apply(widen(x), true)))
		}
		return image(q.apply(widen(x), false), false).minus(p.apply(scale(widen(x)), false))
	})
	if f.kind == GramResidual && size != 0 {
		return precision.BoundOf(size).Scale(2*exp - 1).Div(f.Norm().MaxAbs())
	}
	return precision.BoundOf(size).Scale(exp)
}

// estimateNorm estimates the 2-norm of the midpoint of m.
func estimateNorm(ctx context.Context, m *linalg.Matrix) precision.Bound {
	size := m.Mid().Norm()
	if size.IsZero() || m.Radius().IsInf() {
		return m.Norm()
	}
	a := doubledMatrix{high: m.Mid().Scale(-size.Exp()).ApproxFloats(), norm: 2}
	_, cols := m.Dims()
	apply := func(x []float64, transposed bool) []float64 { return a.apply(widen(x), transposed).high }
	return precision.BoundOf(lanczosNorm(ctx, cols, apply)).Scale(size.Exp())
}

// lanczosNorm returns the 2-norm of an operator on a small Krylov space.
func lanczosNorm(ctx context.Context, cols int, apply func(x []float64, transposed bool) []float64) float64 {
	const steps = 5
	x, random := make([]float64, cols), rand.New(rand.NewPCG(1, 1))
	for j := range x {
		x[j] = random.Float64() - 0.5
	}
	var basis, images [][]float64
	for ctx.Err() == nil {
		before := floats.Norm(x, 2)
		for k := range 2 * len(basis) {
			floats.AddScaled(x, -floats.Dot(x, basis[k%len(basis)]), basis[k%len(basis)])
		}
		if !(floats.Norm(x, 2) > max(before*1e-10, 1e-300)) {
			break
		}
		floats.Scale(1/floats.Norm(x, 2), x)
		y := apply(x, false)
		length := floats.Norm(y, 2)
		if !machine.IsFinite(length) {
			return math.Inf(1)
		}
		basis = append(basis, x)
		images = append(images, y)
		if len(basis) == steps || length < 1e-300 {
			break
		}
		x = apply(floats.ScaleTo(make([]float64, len(y)), 1/length, y), true)
	}
	var svd mat.SVD
	if len(images) == 0 || !svd.Factorize(mat.NewDense(len(images), len(images[0]), slices.Concat(images...)), mat.SVDNone) {
		return math.Inf(1)
	}
	return svd.Values(nil)[0]
}
