package kernel

import (
	"context"
	"math"
	"math/big"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg/parallel"
)

// Arithmetic says how a kernel is evaluated in machine precision.
type Arithmetic struct {
	// Float32 rounds the inputs, every operation and the result to float32.
	Float32 bool
	// Expanded forms squared distances as scikit-learn does: ‖x‖² − 2x·y + ‖y‖²,
	// clamped at 0 and with a zero diagonal. Otherwise it sums squared differences.
	Expanded bool
}

// Floats returns the matrix of k(xᵢ, zⱼ), which may hold NaN or ±Inf after an
// overflow. If z is x or nil, the result is symmetric. If ctx is cancelled, it is unfinished.
func (k Kernel) Floats(ctx context.Context, x, z *mat.Dense, a Arithmetic) *mat.Dense {
	if z == nil {
		z = x
	}
	if a.Float32 {
		return floats[float32](ctx, k, x, z, a.Expanded)
	}
	return floats[float64](ctx, k, x, z, a.Expanded)
}

type float interface{ float32 | float64 }

// A point is a row and its squared norm.
type point[T float] struct {
	at     []T
	square T
}

func floats[T float](ctx context.Context, k Kernel, x, z *mat.Dense, expanded bool) *mat.Dense {
	left, right := points[T](x), points[T](z)
	m := mat.NewDense(len(left), len(right), nil)
	entry, diagonal := formula[T](k, expanded), formula[T](k, false)
	parallel.Each(len(left), 30*len(right), func(i int) {
		if ctx.Err() != nil {
			return
		}
		row := m.RawRowView(i)
		if x != z {
			for j, q := range right {
				row[j] = float64(entry(left[i], q))
			}
			return
		}
		for j, q := range right[:i] {
			row[j] = float64(entry(left[i], q))
			m.Set(j, i, row[j])
		}
		row[i] = float64(diagonal(left[i], left[i]))
	})
	return m
}

func points[T float](x *mat.Dense) []point[T] {
	rows, cols := x.Dims()
	list := make([]point[T], rows)
	for i := range list {
		at := make([]T, cols)
		for j, entry := range x.RawRowView(i) {
			at[j] = T(entry)
		}
		list[i] = point[T]{at, dot(at, at)}
	}
	return list
}

// formula returns k in T's arithmetic. The conversions keep products from being
// fused, so that all platforms agree.
func formula[T float](k Kernel, expanded bool) func(p, q point[T]) T {
	gamma, coef0 := rounded[T](k.Gamma), rounded[T](k.Coef0)
	base := func(p, q point[T]) float64 { return float64(T(gamma*dot(p.at, q.at)) + coef0) }
	switch {
	case k.Name == Poly:
		return func(p, q point[T]) T { return T(math.Pow(base(p, q), float64(k.Degree))) }
	case k.Name == Sigmoid:
		return func(p, q point[T]) T { return T(math.Tanh(base(p, q))) }
	case k.Name == ArcCos:
		return floatArcCos[T]
	case k.Name == RBF && expanded:
		return func(p, q point[T]) T {
			return T(math.Exp(float64(-gamma * max(T(-2*dot(p.at, q.at))+p.square+q.square, 0))))
		}
	case k.Name == RBF:
		return func(p, q point[T]) T { return T(math.Exp(float64(-gamma * squaredDistance(p.at, q.at)))) }
	}
	return func(p, q point[T]) T { return dot(p.at, q.at) }
}

func rounded[T float](x *big.Rat) T {
	if x == nil {
		return 0
	}
	f, _ := x.Float64()
	return T(f)
}

func dot[T float](x, y []T) (sum T) {
	for k, entry := range x {
		sum += T(entry * y[k])
	}
	return sum
}

func squaredDistance[T float](x, y []T) (sum T) {
	for k, entry := range x {
		difference := entry - y[k]
		sum += T(difference * difference)
	}
	return sum
}

func floatArcCos[T float](p, q point[T]) T {
	norms := T(math.Sqrt(float64(p.square))) * T(math.Sqrt(float64(q.square)))
	if norms == 0 {
		return 0
	}
	cos := min(max(dot(p.at, q.at)/norms, -1), 1)
	angle := T(math.Acos(float64(cos)))
	return norms * (T(math.Sin(float64(angle))) + T((math.Pi-angle)*cos)) / math.Pi
}
