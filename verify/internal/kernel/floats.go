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
		return pairwise(ctx, x, z, formula[float32](k, a.Expanded), formula[float32](k, false))
	}
	return pairwise(ctx, x, z, formula[float64](k, a.Expanded), formula[float64](k, false))
}

// SquaredDistances is [Kernel.Floats] for ‖xᵢ − zⱼ‖².
func SquaredDistances(ctx context.Context, x, z *mat.Dense, a Arithmetic) *mat.Dense {
	if a.Float32 {
		return pairwise(ctx, x, z, squaredDistance[float32](a.Expanded), squaredDistance[float32](false))
	}
	return pairwise(ctx, x, z, squaredDistance[float64](a.Expanded), squaredDistance[float64](false))
}

type float interface{ float32 | float64 }

// A point is a row and its squared norm.
type point[T float] struct {
	at     []T
	square T
}

// pairwise evaluates entry on all pairs or, for a point with itself, diagonal.
func pairwise[T float](ctx context.Context, x, z *mat.Dense, entry, diagonal func(p, q point[T]) T) *mat.Dense {
	left, right := points[T](x), points[T](z)
	m := mat.NewDense(len(left), len(right), nil)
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
	entries := make([]T, rows*cols)
	for i := range list {
		at := entries[i*cols : (i+1)*cols]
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
	switch k.Name {
	case Poly:
		return func(p, q point[T]) T { return T(math.Pow(base(p, q), float64(k.Degree))) }
	case Sigmoid:
		return func(p, q point[T]) T { return T(math.Tanh(base(p, q))) }
	case ArcCos:
		return func(p, q point[T]) T { return floatReLU(p, q, 1) }
	case Tangent:
		return func(p, q point[T]) T { return floatReLU(p, q, 2) }
	case Cosine:
		return func(p, q point[T]) T {
			_, cos := angleOf(p, q)
			return cos
		}
	case Laplacian:
		return func(p, q point[T]) T { return T(math.Exp(float64(-gamma * cityBlock(p.at, q.at)))) }
	case RBF, Matern:
		square := squaredDistance[T](expanded)
		return func(p, q point[T]) T { return T(k.floatRadial(float64(gamma * square(p, q)))) }
	case Precomputed:
		return func(p, q point[T]) T { return T(k.table.floats.At(k.table.place(int(p.at[0]), int(q.at[0])))) }
	}
	return func(p, q point[T]) T { return dot(p.at, q.at) }
}

// floatRadial is a Euclidean kernel, given γ‖x − y‖².
func (k Kernel) floatRadial(scaled float64) float64 {
	if k.Name == RBF || math.IsInf(scaled, 0) {
		return math.Exp(-scaled)
	}
	r := math.Sqrt(4 * k.Nu * scaled)
	factor := 1.0
	if k.Nu > 1 {
		factor += r
	}
	if k.Nu > 2 {
		factor += float64(r*r) / 3
	}
	return factor * math.Exp(-r)
}

// OfSquaredDistance returns a Euclidean kernel as a function of ‖x − y‖², in float64.
func (k Kernel) OfSquaredDistance() func(float64) float64 {
	gamma := rounded[float64](k.Gamma)
	return func(square float64) float64 { return k.floatRadial(gamma * square) }
}

// Terms returns a function that estimates the size of the terms that make a value of a
// kernel that is not Euclidean: evaluating it soundly errs by a few ε of that. The
// function takes |k(x, y)|, |x|·|y| and the two norms.
func (k Kernel) Terms() func(size, absoluteDot, xNorm, yNorm float64) float64 {
	gamma, coef0, degree := rounded[float64](k.Gamma), math.Abs(rounded[float64](k.Coef0)), float64(k.Degree)
	return func(size, absoluteDot, xNorm, yNorm float64) float64 {
		base := gamma*absoluteDot + coef0
		switch k.Name {
		case Linear:
			return absoluteDot
		case Poly:
			return size + degree*base*math.Pow(math.Pow(size, 1/degree)+0x1p-52*base, degree-1)
		case Sigmoid:
			return size + base*max(1-size*size, 0)
		case ArcCos, Tangent:
			return xNorm * yNorm
		case Cosine:
			return 1
		case Laplacian:
			return size * (1 + gamma*(xNorm+yNorm))
		}
		return size
	}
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

func squaredDistance[T float](expanded bool) func(p, q point[T]) T {
	if expanded {
		return func(p, q point[T]) T { return max(T(-2*dot(p.at, q.at))+p.square+q.square, 0) }
	}
	return func(p, q point[T]) (sum T) {
		for k, entry := range p.at {
			difference := entry - q.at[k]
			sum += T(difference * difference)
		}
		return sum
	}
}

func cityBlock[T float](x, y []T) (sum T) {
	for k, entry := range x {
		sum += T(math.Abs(float64(entry - y[k])))
	}
	return sum
}

// angleOf returns ‖x‖‖y‖ and cos θ, both 0 for a zero vector.
func angleOf[T float](p, q point[T]) (norms, cos T) {
	norms = T(math.Sqrt(float64(p.square))) * T(math.Sqrt(float64(q.square)))
	if norms == 0 {
		return 0, 0
	}
	return norms, min(max(dot(p.at, q.at)/norms, -1), 1)
}

// floatReLU is ‖x‖‖y‖(sin θ + weight·(π−θ) cos θ)/π.
func floatReLU[T float](p, q point[T], weight T) T {
	norms, cos := angleOf(p, q)
	angle := T(math.Acos(float64(cos)))
	return norms * (T(math.Sin(float64(angle))) + T(weight*(math.Pi-angle)*cos)) / math.Pi
}
