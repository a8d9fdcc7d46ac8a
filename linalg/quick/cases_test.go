package quick

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// cases returns how many cases a property test tries, and logs that.
func cases(t *testing.T, usual int) int {
	times, _ := strconv.Atoi(os.Getenv("TRUEDIGITS_SOAK"))
	n := usual * max(times, 1)
	t.Logf("%d cases", n)
	return n
}

func filled(rows, cols int, entry func(i, j int) float64) *mat.Dense {
	a := mat.NewDense(rows, cols, nil)
	a.Apply(func(i, j int, _ float64) float64 { return entry(i, j) }, a)
	return a
}

func gaussian(rng *rand.Rand, rows, cols int) *mat.Dense {
	return filled(rows, cols, func(_, _ int) float64 { return rng.NormFloat64() })
}

func product(a, b mat.Matrix) *mat.Dense {
	var c mat.Dense
	c.Mul(a, b)
	return &c
}

func orthonormal(rng *rand.Rand, rows, cols int) *mat.Dense {
	var qr mat.QR
	var q mat.Dense
	qr.Factorize(gaussian(rng, rows, cols))
	qr.QTo(&q)
	return mat.DenseCopyOf(q.Slice(0, rows, 0, cols))
}

// family makes a matrix. With symmetric it is square, and only its lower triangle counts.
type family struct {
	name string
	// within says that two words always suffice for it.
	within bool
	make   func(rng *rand.Rand, rows, cols int, symmetric bool) *mat.Dense
}

// withValues is a matrix with about the given values.
func withValues(value func(rng *rand.Rand, j, n int) float64) func(*rand.Rand, int, int, bool) *mat.Dense {
	return func(rng *rand.Rand, rows, cols int, symmetric bool) *mat.Dense {
		n := min(rows, cols)
		u, v := orthonormal(rng, rows, n), orthonormal(rng, cols, n)
		if symmetric {
			v = u
		}
		values := make([]float64, n)
		for j := range values {
			values[j] = value(rng, j, n)
		}
		return product(product(u, mat.NewDiagDense(n, values)), v.T())
	}
}

var families = []family{
	{"gaussian", true, func(rng *rand.Rand, rows, cols int, _ bool) *mat.Dense { return gaussian(rng, rows, cols) }},
	{"graded", true, withValues(func(_ *rand.Rand, j, n int) float64 {
		return math.Pow(1e-12, float64(j)/float64(n))
	})},
	{"noise tail", false, withValues(func(_ *rand.Rand, j, _ int) float64 { return math.Pow(0.03, float64(j)) })},
	{"clusters", true, withValues(func(rng *rand.Rand, _, _ int) float64 {
		return float64(1+rng.IntN(3)) + math.Pow(10, -16*rng.Float64())
	})},
	{"low rank", true, func(rng *rand.Rand, rows, cols int, symmetric bool) *mat.Dense {
		whole := func(_, _ int) float64 { return float64(rng.IntN(19) - 9) }
		rank := 1 + rng.IntN(min(rows, cols))
		left, right := filled(rows, rank, whole), filled(cols, rank, whole)
		left.Set(0, 0, 11)
		right.Set(0, 0, 13)
		if symmetric {
			right = left
		}
		return product(left, right.T())
	}},
	{"repeated", true, func(rng *rand.Rand, rows, cols int, _ bool) *mat.Dense {
		off := float64(rng.IntN(3))
		return filled(rows, cols, func(i, j int) float64 {
			if i == j {
				return 3 + off
			}
			return off
		})
	}},
	{"scaled", false, func(rng *rand.Rand, rows, cols int, _ bool) *mat.Dense {
		step := rng.IntN(12)
		return filled(rows, cols, func(i, j int) float64 { return math.Ldexp(rng.NormFloat64(), -step*(i+j)) })
	}},
	{"sparse", false, func(rng *rand.Rand, rows, cols int, _ bool) *mat.Dense {
		return filled(rows, cols, func(i, j int) float64 {
			if i+j > 0 && rng.IntN(4) > 0 {
				return 0
			}
			return rng.NormFloat64()
		})
	}},
}

func mirrored(a *mat.Dense) *mat.Dense {
	n, _ := a.Dims()
	return filled(n, n, func(i, j int) float64 { return a.At(max(i, j), min(i, j)) })
}

func sparseOf(a *mat.Dense) Matrix {
	rows, cols := a.Dims()
	starts := []int{0}
	var columns []int
	var values []float64
	for i := range rows {
		for j, x := range a.RawRowView(i) {
			if x != 0 {
				columns, values = append(columns, j), append(values, x)
			}
		}
		starts = append(starts, len(values))
	}
	return FromSparse(cols, starts, columns, values)
}

// decompose returns gonum's result.
func decompose(a *mat.Dense, symmetric bool) Result {
	var u, v mat.Dense
	if !symmetric {
		var svd mat.SVD
		svd.Factorize(a, mat.SVDThin)
		svd.UTo(&u)
		svd.VTo(&v)
		return Result{Values: svd.Values(nil), Left: &u, Right: &v}
	}
	n, _ := a.Dims()
	var eigen mat.EigenSym
	eigen.Factorize(mat.NewSymDense(n, a.RawMatrix().Data), true)
	eigen.VectorsTo(&v)
	rising := Result{Values: eigen.Values(nil), Right: &v}
	order := make([]int, n)
	for j := range order {
		order[j] = n - 1 - j
	}
	return rising.pick(order)
}

// pick returns the listed components.
func (r Result) pick(list []int) Result {
	columns := func(x mat.Matrix) mat.Matrix {
		if x == nil {
			return nil
		}
		rows, _ := x.Dims()
		return filled(rows, len(list), func(i, k int) float64 { return x.At(i, list[k]) })
	}
	values := make([]float64, len(list))
	for k, j := range list {
		values[k] = r.Values[j]
	}
	r.Values, r.Left, r.Right = values, columns(r.Left), columns(r.Right)
	return r
}

// leading returns the count components at one end.
func (r Result) leading(count int, end End) Result {
	from, to := 0, len(r.Values)
	var list []int
	for len(list) < count {
		if end == Smallest || end == LargestMagnitude && -r.Values[to-1] > r.Values[from] {
			to--
			list = append(list, to)
		} else {
			list = append(list, from)
			from++
		}
	}
	slices.Sort(list)
	r.End = end
	return r.pick(list)
}

// changed applies f to every entry of the vectors.
func (r Result) changed(f func(x float64) float64) Result {
	each := func(x mat.Matrix) mat.Matrix {
		if x == nil {
			return nil
		}
		rows, cols := x.Dims()
		return filled(rows, cols, func(i, j int) float64 { return f(x.At(i, j)) })
	}
	r.Left, r.Right = each(r.Left), each(r.Right)
	return r
}

func (r Result) inFloat32() Result {
	round := func(x float64) float64 { return float64(float32(x)) }
	r = r.changed(round)
	r.Values, r.Epsilon = slices.Clone(r.Values), 0x1p-23
	for j, value := range r.Values {
		r.Values[j] = round(value)
	}
	return r
}
