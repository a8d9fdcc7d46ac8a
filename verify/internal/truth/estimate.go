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
	length := map[bool]int{false: rows, true: cols}[transposed]
	y := doubled{slices.Repeat([]float64{offset}, length), make([]float64, length)}
	for i := range rows {
		row := m.high.RawRowView(i)
		if transposed {
			xHigh, xLow, high, low := x.high[i], x.low[i], y.high[:len(row)], y.low[:len(row)]
			for j, a := range row {
				sum := math.FMA(a, xHigh, high[j])
				high[j], low[j] = sum, low[j]+(math.FMA(a, xHigh, high[j]-sum)+a*xLow)
			}
			continue
		}
		xHigh, xLow, high, low := x.high[:len(row)], x.low[:len(row)], offset, 0.0
		for j, a := range row {
			sum := math.FMA(a, xHigh[j], high)
			high, low = sum, low+(math.FMA(a, xHigh[j], high-sum)+a*xLow[j])
		}
		y.high[i], y.low[i] = high, low
	}
	floats.AddConst(-offset, y.high)
	if m.low != nil {
		var rest mat.VecDense
		rest.MulVec(map[bool]mat.Matrix{false: m.low, true: m.low.T()}[transposed], mat.NewVecDense(len(x.high), x.high))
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

// scaledMatrix returns the matrix times 2^−exp, with a norm near 1.
func (d *Decomposition) scaledMatrix(ctx context.Context) (m doubledMatrix, exp int) {
	if !d.Norm().IsZero() {
		exp = d.Norm().MaxAbs().Exp()
	}
	d.scaled.once.Do(func() {
		a := d.matrix(ctx, 64).Mid().Scale(-exp)
		m := doubledMatrix{high: a.ApproxFloats()}
		if rest := linalg.Sub(a, linalg.FromFloats(m.high, 120).Mid()); !rest.IsZero() {
			m.low = rest.ApproxFloats()
		}
		m.norm = mat.Norm(m.high, 2)
		d.scaled.doubledMatrix = m
	})
	return d.scaled.doubledMatrix, exp
}

// Estimate estimates the defect's 2-norm from below, usually within a tenth.
// It is infinite if the vectors or the values are so far off that it overflows.
func (f Defect) Estimate(ctx context.Context) precision.Bound {
	matrices, exp := map[byte]doubledMatrix{}, 0
	for name, q := range f.vectors {
		if q != nil && slices.ContainsFunc(slices.Concat(f.plus, f.minus), func(x factor) bool { return x.name == name }) {
			matrices[name] = doubledMatrix{high: f.columns(name), norm: mat.Norm(f.columns(name), 2)}
		}
	}
	values := slices.Clone(f.values)
	if !f.Orthogonality {
		matrices['A'], exp = f.truth.scaledMatrix(ctx)
		for j, v := range values {
			values[j] = math.Ldexp(v, -exp)
		}
	}
	product := func(factors []factor, x []float64, transposed bool) doubled {
		y := doubled{x, make([]float64, len(x))}
		for k := range factors {
			next := factors[map[bool]int{false: len(factors) - 1 - k, true: k}[transposed]]
			if next.name == 'S' {
				y = y.scaled(values)
			} else {
				y = matrices[next.name].apply(y, next.transposed != transposed)
			}
		}
		return y
	}
	size := lanczosNorm(ctx, matrices[f.plus[len(f.plus)-1].name].high.RawMatrix().Cols, func(x []float64, transposed bool) []float64 {
		plus, minus := product(f.plus, x, transposed), product(f.minus, x, transposed)
		for k := range plus.high {
			plus.high[k] = (plus.high[k] - minus.high[k]) + (plus.low[k] - minus.low[k])
		}
		return plus.high
	})
	if f.overTwoNorms && size != 0 {
		return precision.BoundOf(size).Scale(2*exp - 1).Div(f.truth.Norm().MaxAbs())
	}
	return precision.BoundOf(size).Scale(exp)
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
		if length-length != 0 {
			return math.Inf(1)
		}
		if basis, images = append(basis, x), append(images, y); len(basis) == steps || length < 1e-300 {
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
