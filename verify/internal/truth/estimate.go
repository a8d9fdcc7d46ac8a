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

// doubled is the vector high + low.
type doubled struct{ high, low []float64 }

// doubledMatrix is the matrix high + low, of Frobenius norm at most norm. low may be nil.
type doubledMatrix struct {
	high, low *mat.Dense
	norm      float64
}

// apply returns M·x, or Mᵀ·x. Each sum starts from an offset so large that what
// a term adds to it is known exactly; the rest of the term goes to the low part.
func (m doubledMatrix) apply(x doubled, transposed bool) doubled {
	rows, cols := m.high.Dims()
	_, exp := math.Frexp(m.norm * floats.Norm(x.high, 2))
	offset := math.Ldexp(3, exp+1)
	length := rows
	if transposed {
		length = cols
	}
	y := doubled{slices.Repeat([]float64{offset}, length), make([]float64, length)}
	for i := range rows {
		row := m.high.RawRowView(i)
		if transposed {
			xHigh, xLow := x.high[i], x.low[i]
			high, low := y.high[:len(row)], y.low[:len(row)]
			for j, a := range row {
				sum := math.FMA(a, xHigh, high[j])
				high[j], low[j] = sum, low[j]+(math.FMA(a, xHigh, high[j]-sum)+a*xLow)
			}
			continue
		}
		xHigh, xLow := x.high[:len(row)], x.low[:len(row)]
		high, low := offset, 0.0
		for j, a := range row {
			sum := math.FMA(a, xHigh[j], high)
			high, low = sum, low+(math.FMA(a, xHigh[j], high-sum)+a*xLow[j])
		}
		y.high[i], y.low[i] = high, low
	}
	floats.AddConst(-offset, y.high)
	if m.low != nil {
		var low mat.Matrix = m.low
		if transposed {
			low = low.T()
		}
		var rest mat.VecDense
		rest.MulVec(low, mat.NewVecDense(len(x.high), x.high))
		floats.Add(y.low, rest.RawVector().Data)
	}
	return y
}

// scaled multiplies x entry by entry.
func (x doubled) scaled(factors []float64) doubled {
	y := doubled{make([]float64, len(factors)), make([]float64, len(factors))}
	for j, f := range factors {
		y.high[j] = float64(f * x.high[j])
		y.low[j] = math.FMA(f, x.high[j], -y.high[j]) + f*x.low[j]
	}
	return y
}

// minus returns x − y in float64. It overwrites x.
func (x doubled) minus(y doubled) []float64 {
	for k := range x.high {
		x.high[k] = (x.high[k] - y.high[k]) + (x.low[k] - y.low[k])
	}
	return x.high
}

func widen(x []float64) doubled { return doubled{x, make([]float64, len(x))} }

func doubledOf(x Vectors) doubledMatrix {
	return doubledMatrix{high: x.Dense, norm: mat.Norm(x.Dense, 2)}
}

const float64Epsilon = 0x1p-52

func (f formula) estimate(ctx context.Context) precision.Bound {
	if f.Epsilon < float64Epsilon { // more cancels than two float64 can hold
		return estimateNorm(ctx, f.enclose(ctx))
	}
	applied, scaled := f.operands()
	q := doubledOf(applied)
	if f.kind == Orthogonality {
		return precision.BoundOf(lanczosNorm(ctx, applied.Count(), func(x []float64, _ bool) []float64 {
			return q.apply(q.apply(widen(x), false), true).minus(widen(x))
		}))
	}
	a, exp := f.scaledMatrix(ctx)
	p := doubledOf(scaled)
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
