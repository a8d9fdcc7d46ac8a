package machine

import (
	"errors"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// A solve in a format must be stable in it, and in float32 no better than that.
func TestSolvesWorkInTheirFormat(t *testing.T) {
	const n = 30
	random := rand.New(rand.NewPCG(1, 2))
	gaussian := func(_, _ int, _ float64) float64 { return float64(float32(random.NormFloat64())) }
	a, b := entrywise(mat.NewDense(n, n, nil), gaussian), entrywise(mat.NewDense(n, 2, nil), gaussian)
	definite := Float32.Syrk(a)
	for _, f := range []Format{Float64, Float32} {
		lu, err := f.LU(a)
		l, choleskyErr := f.Cholesky(definite)
		if err != nil || choleskyErr != nil {
			t.Fatal(err, choleskyErr)
		}
		for name, system := range map[string][2]*mat.Dense{"LU": {a, lu.Solve(b)}, "Cholesky": {definite, f.SolveCholesky(l, b)}} {
			matrix, x := system[0], system[1]
			residual := Float64.Mul(matrix, x)
			residual.Sub(residual, b)
			backward := mat.Norm(residual, 2) / (mat.Norm(matrix, 2) * mat.Norm(x, 2) * f.Epsilon())
			if backward > 5 || backward < 0.005 || !f.Holds(x.RawMatrix().Data) {
				t.Errorf("%s in %s: the backward error is %.3g ε", name, f, backward)
			}
		}
		if _, err := f.Cholesky(mat.NewDense(2, 2, []float64{1, 2, 2, 1})); !errors.Is(err, ErrNotDefinite) {
			t.Errorf("%s: an indefinite matrix gives %v", f, err)
		}
		if _, err := f.LU(mat.NewDense(2, 2, []float64{1, 2, 2, 4})); err == nil {
			t.Errorf("%s: a singular matrix is factored", f)
		}
	}
}

func TestInverseIsTheSolutionForTheIdentity(t *testing.T) {
	const n = 150 // more than one panel
	random := rand.New(rand.NewPCG(1, 2))
	a := entrywise(mat.NewDense(n, n, nil), func(_, _ int, _ float64) float64 { return random.NormFloat64() })
	for _, f := range []Format{Float64, Float32} {
		lu, err := f.LU(a)
		if err != nil || !mat.Equal(lu.Inverse(), lu.Solve(Identity(n))) {
			t.Errorf("%s: the two differ, or the error is %v", f, err)
		}
	}
}
