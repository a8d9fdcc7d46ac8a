package machine

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// awkward draws a float32 matrix that is Gaussian, of small integers, or graded.
func awkward(rng *rand.Rand, rows, cols int) *mat.Dense {
	kind, scale := rng.IntN(4), math.Ldexp(1, 20*(rng.IntN(5)-2))
	return entrywise(mat.NewDense(rows, cols, nil), func(i, j int, _ float64) float64 {
		entries := []float64{
			rng.NormFloat64(), float64(rng.IntN(3) / 2), math.Ldexp(rng.NormFloat64(), -3*j), 1 / float64(i+j+1),
		}
		return Float32.Nearest(scale * entries[kind])
	})
}

// defects returns ‖AV − US‖/‖A‖ and the loss of orthogonality, in float32's ε.
func defects(a *mat.Dense, d *Decomposition) (residual, skew float64) {
	left := d.Left
	if left == nil {
		left = d.Right
	}
	var r mat.Dense
	r.Mul(a, d.Right)
	r.Apply(func(i, j int, x float64) float64 { return x - left.At(i, j)*d.Values[j] }, &r)
	for _, q := range []*mat.Dense{left, d.Right} {
		var g mat.Dense
		g.Mul(q.T(), q)
		g.Sub(&g, Identity(len(d.Values)))
		skew = max(skew, mat.Norm(&g, 2))
	}
	return mat.Norm(&r, 2) / max(mat.Norm(a, 2), 1e-300) / epsilon32, skew / epsilon32
}

func TestFloat32FactorisationsAreStableAndNoBetter(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	worst := map[string]float64{}
	for range 300 {
		rows, cols := 1+rng.IntN(25), 1+rng.IntN(25)
		x, square := awkward(rng, rows, cols), awkward(rng, rows, rows)
		symmetric := entrywise(square, func(i, j int, _ float64) float64 { return square.At(min(i, j), max(i, j)) })
		check := func(name string, a *mat.Dense) func(*Decomposition, error) {
			return func(d *Decomposition, err error) {
				if err != nil {
					t.Fatalf("%s of %v: %v", name, mat.Formatted(a), err)
				}
				residual, skew := defects(a, d)
				if !(max(residual, skew) <= float64(10+4*max(rows, cols))) || !Float32.Holds(d.Values) {
					t.Fatalf("%s of %v: residual %g ε, skew %g ε", name, mat.Formatted(a), residual, skew)
				}
				worst[name] = max(worst[name], residual)
			}
		}
		check("svd", x)(Float32.SVD(x))
		check("jacobi svd", x)(Float32.JacobiSVD(t.Context(), x))
		check("eigen", symmetric)(Float32.Eigen(symmetric))
		check("jacobi eigen", symmetric)(Float32.JacobiEigen(t.Context(), symmetric))
	}
	for name, residual := range worst {
		if residual < 1.5 { // rounding the three factors of a float64 answer leaves no more
			t.Errorf("%s is never off by more than %g ε, so it does not work in float32", name, residual)
		}
	}
}
