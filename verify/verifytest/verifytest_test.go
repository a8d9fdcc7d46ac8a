package verifytest_test

import (
	"context"
	"fmt"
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
