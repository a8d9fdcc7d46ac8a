// Package verifytest checks results in Go tests against a proved reference. It has a
// function for each audit of package verify, which fails the test unless the result is
// proved to be within the limits, and returns the findings. Signs, and the choice of
// vectors for a repeated value, never matter.
package verifytest

import (
	"context"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify"
)

// Limits are the gates to apply. At least one of the first two must be set.
type Limits struct {
	// MinDigits asks for so many correct digits in every value and vector.
	MinDigits float64
	// MaxBackwardError asks for stability, in units of ε. A sound algorithm meets
	// a few hundred on a small matrix, however ill-conditioned that is.
	MaxBackwardError float64
	// Strict fails a result that lacks values or arrays, or is in a coarser format than
	// the input. Without it, that is only logged.
	Strict bool
}

// SVD checks a singular value decomposition of a.
func SVD(t testing.TB, a mat.Matrix, result verify.Result, limits Limits) *verify.Spectrum {
	t.Helper()
	return Spectrum(t, verify.SVD, a, verify.SpectrumOptions{Result: &result}, limits)
}

// Eig checks an eigendecomposition of the symmetric matrix a.
func Eig(t testing.TB, a mat.Matrix, result verify.Result, limits Limits) *verify.Spectrum {
	t.Helper()
	return Spectrum(t, verify.Eig, a, verify.SpectrumOptions{Result: &result}, limits)
}

// Spectrum checks o.Result with any of verify's SVD, Eig, PCA and KernelPCA.
func Spectrum(t testing.TB, audit func(context.Context, mat.Matrix, verify.SpectrumOptions) (*verify.Spectrum, error),
	a mat.Matrix, o verify.SpectrumOptions, limits Limits,
) *verify.Spectrum {
	t.Helper()
	return check(t, &o.Options, limits, func() (*verify.Spectrum, error) { return audit(t.Context(), a, o) })
}

// LeastSquares checks o.Result as the regression of y on x.
func LeastSquares(t testing.TB, x, y mat.Matrix, o verify.LeastSquaresOptions, limits Limits) *verify.Fit {
	t.Helper()
	return check(t, &o.Options, limits, func() (*verify.Fit, error) { return verify.LeastSquares(t.Context(), x, y, o) })
}

// Flow checks o.Result as a path of gradient flow or descent.
func Flow(t testing.TB, x, y mat.Matrix, o verify.FlowOptions, limits Limits) *verify.Trajectory {
	t.Helper()
	return check(t, &o.Options, limits, func() (*verify.Trajectory, error) { return verify.Flow(t.Context(), x, y, o) })
}

// SVM checks o.Result as a support vector machine.
func SVM(t testing.TB, x mat.Matrix, labels []string, o verify.SVMOptions, limits Limits) *verify.SVMFindings {
	t.Helper()
	return check(t, &o.Options, limits, func() (*verify.SVMFindings, error) { return verify.SVM(t.Context(), x, labels, o) })
}

// Product checks o.Result as a product, or a covariance, distance or kernel matrix.
func Product(t testing.TB, a, b mat.Matrix, o verify.ProductOptions, limits Limits) *verify.Comparison {
	t.Helper()
	return check(t, &o.Options, limits, func() (*verify.Comparison, error) { return verify.Product(t.Context(), a, b, o) })
}

// Solve checks o.Result as the solution of a·x = b or, if b is nil, as the inverse of a.
func Solve(t testing.TB, a, b mat.Matrix, o verify.SolveOptions, limits Limits) *verify.Comparison {
	t.Helper()
	return check(t, &o.Options, limits, func() (*verify.Comparison, error) { return verify.Solve(t.Context(), a, b, o) })
}

// GaussianProcess checks o.Result as a kernel regression of y on x.
func GaussianProcess(t testing.TB, x, y mat.Matrix, o verify.GaussianProcessOptions, limits Limits) *verify.Comparison {
	t.Helper()
	return check(t, &o.Options, limits, func() (*verify.Comparison, error) {
		return verify.GaussianProcess(t.Context(), x, y, o)
	})
}

// KernelFlow checks o.Result as the predictions of gradient flow on a kernel.
func KernelFlow(t testing.TB, x, y, test mat.Matrix, o verify.KernelFlowOptions, limits Limits) *verify.Comparison {
	t.Helper()
	return check(t, &o.Options, limits, func() (*verify.Comparison, error) {
		return verify.KernelFlow(t.Context(), x, y, test, o)
	})
}

// check puts the limits into the options of an audit, and runs it. With no routes, the
// audit refuses a gate if there is no result, so that nothing passes unchecked.
func check[F verify.Findings](t testing.TB, o *verify.Options, limits Limits, audit func() (F, error)) F {
	t.Helper()
	if limits.MinDigits == 0 && limits.MaxBackwardError == 0 {
		t.Fatal("verifytest: no limit is set, so nothing could fail")
	}
	o.Routes = []string{}
	o.MinDigits, o.MaxBackwardError, o.Strict = limits.MinDigits, limits.MaxBackwardError, limits.Strict
	found, err := audit()
	if err != nil {
		t.Fatalf("verifytest: %v", err)
	}
	verdict := verify.Judgements(found)[0]
	for _, line := range slices.Concat(verdict.Notes, found.Head().Warnings) {
		t.Log(line)
	}
	for _, gate := range found.Head().Gates {
		if gate.Verdict != verify.Pass {
			t.Errorf("%s\n%s: %s: %s", verdict.Summary, gate.Name, gate.Verdict, gate.Detail)
		}
	}
	return found
}
