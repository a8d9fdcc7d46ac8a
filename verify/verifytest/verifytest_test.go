package verifytest_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify"
	"github.com/truedigits/truedigits/verify/verifytest"
)

// recorder stands in for a test, and keeps its failures.
type recorder struct {
	testing.TB
	failures []string
}

func (*recorder) Helper()                  {}
func (*recorder) Log(...any)               {}
func (*recorder) Context() context.Context { return context.Background() }
func (r *recorder) Errorf(format string, args ...any) {
	r.failures = append(r.failures, fmt.Sprintf(format, args...))
}

func ExampleSVD() {
	t := new(recorder) // in a test, its *testing.T

	a := mat.NewDense(3, 2, []float64{1, 2, 3, 4, 5, 6})
	var svd mat.SVD
	var u, v mat.Dense
	svd.Factorize(a, mat.SVDThin)
	svd.UTo(&u)
	svd.VTo(&v)

	result := verify.Result{Values: svd.Values(nil), U: &u, Vh: v.T()}
	verifytest.SVD(t, a, result, verifytest.Limits{MinDigits: 13, MaxBackwardError: 100})
	fmt.Println(len(t.failures), "failures")
	// Output: 0 failures
}

func TestAWrongVectorFailsTheTest(t *testing.T) {
	inner := new(recorder)
	result := verify.Result{Values: []float64{3, 1}, U: mat.NewDense(2, 2, []float64{1, 0, 0, 1})}
	verifytest.Eig(inner, mat.NewSymDense(2, []float64{2, 1, 1, 2}), result, verifytest.Limits{MinDigits: 3})
	if len(inner.failures) != 1 || !strings.Contains(inner.failures[0], "eigenvector 1") {
		t.Errorf("failures: %q", inner.failures)
	}
}

func TestStrictFailsAPartOfTheAnswer(t *testing.T) {
	for strict, want := range map[bool]int{false: 0, true: 1} {
		inner := new(recorder)
		limits := verifytest.Limits{MinDigits: 10, Strict: strict}
		verifytest.Eig(inner, mat.NewDiagDense(3, []float64{3, 2, 1}), verify.Result{Values: []float64{3}}, limits)
		if len(inner.failures) != want {
			t.Errorf("strict is %v: failures %q", strict, inner.failures)
		}
	}
}

func TestEveryAuditFailsAWrongResultWithItsVerdict(t *testing.T) {
	x, y := mat.NewDense(2, 2, []float64{2, 1, 1, 3}), mat.NewDense(2, 1, []float64{1, 2})
	limits, linear := verifytest.Limits{MinDigits: 3}, verify.Kernel{Name: "linear"}
	wrong := func(name string, rows, cols int) *verify.ArrayResult {
		return &verify.ArrayResult{Arrays: map[string]mat.Matrix{name: mat.NewDense(rows, cols, []float64{7, -5, 9, 8}[:rows*cols])}}
	}
	inner := new(recorder)
	verifytest.Spectrum(inner, verify.PCA, x, verify.SpectrumOptions{Result: &verify.Result{Values: []float64{7, 5}}}, limits)
	verifytest.LeastSquares(inner, x, y, verify.LeastSquaresOptions{Result: &verify.FitResult{Coef: []float64{7, -5}}}, limits)
	verifytest.Flow(inner, x, y, verify.FlowOptions{Result: &verify.FlowResult{Times: []float64{1}, Coef: mat.NewDense(1, 2, []float64{7, -5})}}, limits)
	verifytest.SVM(inner, x, []string{"a", "b"}, verify.SVMOptions{Result: &verify.SVMResult{Alpha: []float64{0.2, 0.7}}}, limits)
	verifytest.Product(inner, x, nil, verify.ProductOptions{Result: wrong("C", 2, 2)}, limits)
	verifytest.Solve(inner, x, y, verify.SolveOptions{Result: wrong("x", 2, 1)}, limits)
	verifytest.GaussianProcess(inner, x, y, verify.GaussianProcessOptions{Kernel: linear, Result: wrong("alpha", 2, 1)}, limits)
	verifytest.KernelFlow(inner, x, y, x, verify.KernelFlowOptions{Kernel: linear, Times: []float64{1}, Result: wrong("predictions", 1, 2)}, limits)
	if len(inner.failures) != 8 || slices.ContainsFunc(inner.failures, func(f string) bool { return !strings.HasPrefix(f, "Your ") }) {
		t.Errorf("failures: %q", inner.failures)
	}
}
