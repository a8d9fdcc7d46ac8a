// Package verifytest checks decompositions in Go tests against a proved
// reference. Signs, and the choice of vectors for a repeated value, never matter.
package verifytest

import (
	"context"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify"
)

// Limits are the gates to apply. At least one must be set.
type Limits struct {
	// MinDigits asks for so many correct digits in every value and vector.
	MinDigits float64
	// MaxBackwardError asks for stability, in units of ε. A sound algorithm meets
	// a few hundred on a small matrix, however ill-conditioned that is.
	MaxBackwardError float64
}

// SVD fails the test unless result is proved to be an SVD of a within the
// limits. It returns the findings.
func SVD(t testing.TB, a mat.Matrix, result verify.Result, limits Limits) *verify.Spectrum {
	t.Helper()
	return check(t, verify.SVD, a, result, limits)
}

// Eig is [SVD] for the eigendecomposition of a symmetric matrix.
func Eig(t testing.TB, a mat.Matrix, result verify.Result, limits Limits) *verify.Spectrum {
	t.Helper()
	return check(t, verify.Eig, a, result, limits)
}

type audit func(context.Context, mat.Matrix, verify.SpectrumOptions) (*verify.Spectrum, error)

func check(t testing.TB, run audit, a mat.Matrix, result verify.Result, limits Limits) *verify.Spectrum {
	t.Helper()
	if limits == (Limits{}) {
		t.Fatal("verifytest: no limit is set, so nothing could fail")
	}
	found, err := run(t.Context(), a, verify.SpectrumOptions{
		Options: verify.Options{Routes: []string{}, MinDigits: limits.MinDigits, MaxBackwardError: limits.MaxBackwardError},
		Result:  &result,
	})
	if err != nil {
		t.Fatalf("verifytest: %v", err)
	}
	for _, warning := range found.Warnings {
		t.Log(warning)
	}
	for _, gate := range found.Gates {
		if gate.Verdict != verify.Pass {
			t.Errorf("%s %g: %s: %s", gate.Name, gate.Limit, gate.Verdict, gate.Detail)
		}
	}
	return found
}
