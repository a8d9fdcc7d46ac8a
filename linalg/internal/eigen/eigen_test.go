package eigen

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg/internal/dense"
)

func symmetric(n int, entry func(i, j int) float64) *mat.SymDense {
	a := mat.NewSymDense(n, nil)
	for i := range n {
		for j := i; j < n; j++ {
			a.SetSym(i, j, entry(i, j))
		}
	}
	return a
}

func when(condition bool, x float64) float64 {
	if condition {
		return x
	}
	return 0
}

func TestResidualsAndOrthogonalityAreAtRoundingLevel(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for name, entry := range map[string]func(i, j int) float64{
		"random":   func(int, int) float64 { return rng.NormFloat64() },
		"zero":     func(int, int) float64 { return 0 },
		"ones":     func(int, int) float64 { return 1 },
		"Hilbert":  func(i, j int) float64 { return 1 / float64(1+i+j) },
		"graded":   func(i, j int) float64 { return math.Ldexp(rng.NormFloat64(), -4*(i+j)) },
		"identity": func(i, j int) float64 { return when(i == j, 1) + 1e-15*rng.NormFloat64() },
		"path":     func(i, j int) float64 { return when(j == i+1, -1) },
		"glued Wilkinson": func(i, j int) float64 {
			return when(i == j, math.Abs(float64(i%21-10))) + when(j == i+1, max(when(j%21 > 0, 1), 1e-9))
		},
	} {
		for _, n := range []int{1, 64, 65, 211} {
			a := symmetric(n, entry)
			values, vectors, ok := Symmetric(t.Context(), dense.Of(mat.DenseCopyOf(a)))
			if !ok || !slices.IsSorted(values) {
				t.Fatalf("%s, n = %d: ok is %v, values %v", name, n, ok, values)
			}
			v := vectors.Gonum()
			var rebuilt, gram mat.Dense
			rebuilt.Product(v.T(), mat.NewDiagDense(n, values), v)
			rebuilt.Sub(&rebuilt, a)
			gram.Mul(v, v.T())
			gram.Sub(&gram, dense.Identity(n).Gonum())
			limit := 35 * float64(n) * dense.Roundoff // as in LAPACK's tests
			residual, skew := mat.Norm(&rebuilt, 2), mat.Norm(&gram, 2)
			if !(residual <= limit*mat.Norm(a, 2) && skew <= limit) {
				t.Errorf("%s, n = %d: residual %g, loss of orthogonality %g", name, n, residual, skew)
			}
		}
	}
}

func BenchmarkSymmetric(b *testing.B) {
	const n = 500
	rng := rand.New(rand.NewPCG(1, 1))
	a := symmetric(n, func(int, int) float64 { return rng.NormFloat64() })
	b.Run("ours", func(b *testing.B) {
		for b.Loop() {
			Symmetric(b.Context(), dense.Of(mat.DenseCopyOf(a)))
		}
	})
	b.Run("gonum", func(b *testing.B) {
		for b.Loop() {
			new(mat.EigenSym).Factorize(a, true)
		}
	})
}
