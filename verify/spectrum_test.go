package verify

import (
	"context"
	"errors"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/precision"
)

type spectralAuditFunc func(context.Context, mat.Matrix, SpectrumOptions) (*Spectrum, error)

func mustAudit(t *testing.T, audit spectralAuditFunc, a mat.Matrix, o SpectrumOptions) *Spectrum {
	t.Helper()
	found, err := audit(t.Context(), a, o)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func spectrumRoute(t *testing.T, found *Spectrum, name string) SpectrumRoute {
	t.Helper()
	k := slices.IndexFunc(found.Routes, func(r SpectrumRoute) bool { return r.Name == name })
	if k < 0 {
		t.Fatalf("no route %s", name)
	}
	return found.Routes[k]
}

func enclosedBall(t *testing.T, e Enclosure) precision.Ball {
	t.Helper()
	x, err := precision.ParseBall(e.Mid, e.Rad)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

func testdataMatrix(t *testing.T, name string) *mat.Dense {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Fields(string(text))
	var entries []float64
	for field := range strings.SplitSeq(strings.Join(lines, ","), ",") {
		x, err := strconv.ParseFloat(field, 64)
		if err != nil {
			t.Fatal(err)
		}
		entries = append(entries, x)
	}
	return mat.NewDense(len(lines), len(entries)/len(lines), entries)
}

// remedyCount is how many components the remedy with the given words gave.
func remedyCount(t *testing.T, found *Spectrum, words string) int {
	t.Helper()
	for _, r := range found.Remedies {
		if strings.Contains(r.Change, words) {
			return r.TrustedComponents
		}
	}
	t.Fatalf("no remedy %q in %+v", words, found.Remedies)
	return 0
}

func TestMartinsGradedMatrix(t *testing.T) {
	found := mustAudit(t, SVD, generated(t, MatrixRecipe{Kind: "graded", Exact: true}), SpectrumOptions{})
	for _, want := range []struct {
		name      string
		low, high int
		blame     Blame
		cause     Cause
	}{{"gram", 24, 28, BlameAlgorithm, CauseForming}, {"svd", 53, 60, BlameProblem, CauseSolver}} {
		r := spectrumRoute(t, found, want.name)
		value := 1 + slices.IndexFunc(r.Values, func(c ComponentError) bool { return c.RelError > 0.1 })
		vector := 1 + slices.IndexFunc(r.Values, func(c ComponentError) bool { return c.RightSin*c.RightSin > 1-0.81 })
		if min(value, vector) < want.low || max(value, vector) > want.high || r.Blame != want.blame || r.Cause != want.cause {
			t.Errorf("%s: value %d and vector %d are the first wrong; blame %s, cause %s", r.Name, value, vector, r.Blame, r.Cause)
		}
	}
	if gram := spectrumRoute(t, found, "gram"); gram.SpuriousNegatives < 20 || gram.BackwardError < 1e6 {
		t.Errorf("gram: %d negative eigenvalues, backward error %g", gram.SpuriousNegatives, gram.BackwardError)
	}
	if last := enclosedBall(t, found.Rounding.Exact[79]); !last.Contains(precision.FromInt64(1).Scale(-80)) || found.Rounding.RelErrors[79] < 100 {
		t.Errorf("the exact σ80 is %v, and rounding moves it by %g", last, found.Rounding.RelErrors[79])
	}
}

// For one column, every step has a closed form.
func TestStepsAddUpToTheError(t *testing.T) {
	x := []float64{0.1, 0.7}
	found := mustAudit(t, SVD, mat.NewDense(2, 1, x), SpectrumOptions{Options: Options{Precision: Float32}})
	a, b := float32(x[0]), float32(x[1])
	sigma, stored := math.Hypot(x[0], x[1]), math.Hypot(float64(a), float64(b))
	c := spectrumRoute(t, found, "gram").Values[0]
	formed := math.Sqrt(float64(float32(a*a) + float32(b*b)))
	for step, pair := range map[string][2]float64{
		"input":   {float64(c.InputError), stored - sigma},
		"forming": {float64(c.FormingError), formed - stored},
		"solver":  {float64(c.SolverError), float64(c.Value) - formed},
	} {
		if want := math.Abs(pair[1]) / sigma; !(math.Abs(pair[0]-want) <= want/50) {
			t.Errorf("the %s error is %g, not %g", step, pair[0], want)
		}
	}
}

func TestJacobiMendsScaledColumns(t *testing.T) {
	x := generated(t, MatrixRecipe{Kind: "gaussian", Rows: 20, Cols: 12})
	x.Apply(func(_, j int, v float64) float64 { return math.Ldexp(v, 60*(j*5%12)-600) }, x.Dense)
	found := mustAudit(t, SVD, x, SpectrumOptions{Options: Options{TrustDigits: 11}})
	if r := spectrumRoute(t, found, "svd"); r.TrustedComponents > 6 || r.Blame != BlameAlgorithm || remedyCount(t, found, "Jacobi") != 12 {
		t.Errorf("svd keeps %d, blame %s; remedies %+v", r.TrustedComponents, r.Blame, found.Remedies)
	}
}

func TestARouteThatOverflowsLeavesTheOthers(t *testing.T) {
	found := mustAudit(t, SVD, mat.NewDense(2, 2, []float64{3e160, 1e160, 1e160, 2e160}), SpectrumOptions{})
	if gram := spectrumRoute(t, found, "gram"); !strings.Contains(gram.Error, "overflow") || spectrumRoute(t, found, "svd").TrustedComponents != 2 {
		t.Errorf("routes: %+v", found.Routes)
	}
}

func TestTheUsualFaultsGetTheirCauseAndRemedy(t *testing.T) {
	kpca := func(file, name string, gamma float64) *Spectrum {
		k := Kernel{Name: name, Gamma: exactFloat(gamma)}
		return mustAudit(t, KernelPCA, testdataMatrix(t, file), SpectrumOptions{Kernel: k})
	}
	offset := mustAudit(t, PCA, testdataMatrix(t, "offset.csv"), SpectrumOptions{})
	if r := spectrumRoute(t, offset, "gram-onepass"); r.TrustedValues != 0 || r.Cause != CauseForming || remedyCount(t, offset, "centre first") != 3 {
		t.Errorf("offset: %d trusted, cause %s, remedies %+v", r.TrustedValues, r.Cause, offset.Remedies)
	}
	shifted := kpca("rbf-offset.csv", "rbf", 0.5)
	if r := spectrumRoute(t, shifted, "gram"); r.SpuriousNegatives == 0 || r.Cause != CauseForming || shifted.Reference.Definiteness != "positive semidefinite" ||
		remedyCount(t, shifted, "centre the data") != 20 || remedyCount(t, shifted, "differences") != 20 {
		t.Errorf("rbf-offset: %d negative, cause %s, remedies %+v", r.SpuriousNegatives, r.Cause, shifted.Remedies)
	}
	sigmoid := kpca("sigmoid.csv", "sigmoid", 1)
	if sigmoid.Reference.Definiteness != "indefinite" || sigmoid.Routes[0].Blame != BlameNone || remedyCount(t, sigmoid, "RBF") != 8 {
		t.Errorf("sigmoid: %s, blame %s, remedies %+v", sigmoid.Reference.Definiteness, sigmoid.Routes[0].Blame, sigmoid.Remedies)
	}
	flat := kpca("flat.csv", "rbf", 0.01)
	if kept := flat.Routes[0].TrustedComponents; *flat.Reference.Rank != 15 || kept < 3 || kept > 5 || remedyCount(t, flat, "reference") != 16 || remedyCount(t, flat, "less flat") < 10 {
		t.Errorf("flat: rank %d, %d trusted, remedies %+v", *flat.Reference.Rank, kept, flat.Remedies)
	}
}

func TestValuesBelowTheCapAreBoundedAndCounted(t *testing.T) {
	o := SpectrumOptions{Options: Options{MaxBits: 180}, Kernel: Kernel{Name: "rbf", Gamma: exactFloat(0.01)}}
	found := mustAudit(t, KernelPCA, testdataMatrix(t, "flat.csv"), o)
	r := found.Reference
	if !r.Certified || r.Unresolved < 5 || r.Unresolved > 12 || r.Values[14].Mid != "0" || r.Values[14].Rad == "0" || r.Values[15].Rad != "0" ||
		found.Routes[0].Values[14].RelError.Defined() || !strings.Contains(strings.Join(found.Warnings, ""), "precision cap") {
		t.Errorf("reference %+v, warnings %v", r, found.Warnings)
	}
	o.MaxBits = 40
	found, err := KernelPCA(t.Context(), testdataMatrix(t, "flat.csv"), o)
	if !errors.Is(err, ErrNotProved) || found.Reference.Certified || len(found.Reference.Values) > 0 {
		t.Errorf("with 40 bits: error %v, reference %+v", err, found.Reference)
	}
}

func TestZerosThatStructureGivesAreProved(t *testing.T) {
	x := mat.NewDense(6, 2, []float64{1, 2, 3, 6, -1, -2, 0, 0, 5, 1, 5, 1})
	for name, want := range map[string]int{"rbf": 4, "sigmoid": 4, "arccos": 3, "linear": 2} {
		r := mustAudit(t, KernelPCA, x, SpectrumOptions{Kernel: Kernel{Name: name}}).Reference
		if r.Rank == nil || *r.Rank != want || r.Unresolved > 0 {
			t.Errorf("%s: want rank %d, got %+v", name, want, r)
		}
	}
}

func TestEigTellsKindsOfIndefinitenessAndAsymmetry(t *testing.T) {
	const above = 1 + 0x1p-52
	for _, c := range []struct {
		entries            []float64
		triangle, is, says string
	}{
		{[]float64{2, 1, 1, 2}, "", "positive definite", ""},
		{[]float64{1, 1, 1, 1}, "", "positive semidefinite", ""},
		{[]float64{-2, 1, 1, -2}, "", "negative definite", ""},
		{[]float64{1, 2, 2, 1}, "", "indefinite", ""},
		{[]float64{1, 1, above, 1}, "", "indefinite at rounding level", "only to rounding"},
		{[]float64{-1, above, above, -1}, "", "indefinite at rounding level", ""},
		{[]float64{0x1p200, above, above, 0x1p-200}, "", "indefinite at rounding level", ""},
		{[]float64{1e20, 2, 2, 1e-20}, "", "indefinite", ""},
		{[]float64{1, 0, 0, -1e-20}, "", "indefinite", ""},
		{[]float64{1e20, 1, 1, 0}, "", "indefinite", ""},
		{[]float64{1, 1, 7, 1}, "upper", "positive semidefinite", "upper triangle"},
	} {
		found := mustAudit(t, Eig, mat.NewDense(2, 2, c.entries), SpectrumOptions{Triangle: c.triangle})
		warnings := strings.Join(found.Warnings, "")
		if found.Reference.Definiteness != c.is || !strings.Contains(warnings, c.says) || c.says == "" && warnings != "" {
			t.Errorf("%v: %s, warnings %q", c.entries, found.Reference.Definiteness, warnings)
		}
	}
}

// Two standardised columns with correlation r have the values √(n(1 ± r)).
func TestStandardizedPCAInClosedForm(t *testing.T) {
	x := mat.NewDense(4, 3, []float64{1, 3000, 7, 2, 1000, 7, 3, 4000, 7, 4, 2000 + 4000, 7})
	found := mustAudit(t, PCA, x, SpectrumOptions{Standardize: true})
	r := precision.FromInt64(6).Div(precision.FromInt64(65).Sqrt(300), 300)
	for j, sign := range []precision.Ball{r, r.Neg()} {
		want := sign.Add(precision.FromInt64(1), 300).Scale(2).Sqrt(300)
		if got := enclosedBall(t, found.Reference.Values[j]); !got.Contains(want) {
			t.Errorf("value %d is %v, not %v", j+1, got, want)
		}
	}
	if ratio := float64(found.Reference.ExplainedRatio[0]); *found.Reference.Rank != 2 || math.Abs(ratio-(1+r.Float64())/2) > 1e-15 || len(found.Warnings) != 1 {
		t.Errorf("rank %d, first ratio %g, warnings %v", *found.Reference.Rank, ratio, found.Warnings)
	}
}

func TestFactorsAreCorrectlyRounded(t *testing.T) {
	found := mustAudit(t, SVD, mat.NewDense(3, 2, []float64{2, 1, 1, 2, 0, 0}), SpectrumOptions{})
	factors, err := found.Factors(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	const h = math.Sqrt2 / 2
	for k, want := range [][]float64{{3, 1}, {h, h, h, -h, 0, 0}, {h, h, h, -h}} {
		if array := factors.Arrays[k]; !slices.Equal(array.Rounded, want) || array.Undecided > 0 {
			t.Errorf("%s is %v with %d undecided, not %v", array.Name, array.Rounded, array.Undecided, want)
		}
	}
}

func TestSpectralAuditsRefuseBadInput(t *testing.T) {
	good, row := mat.NewDense(2, 2, []float64{1e20, 1, 2, 1}), mat.NewDense(1, 2, []float64{1, 2})
	for _, c := range []struct {
		audit spectralAuditFunc
		a     mat.Matrix
		o     SpectrumOptions
		says  string
	}{
		{SVD, nil, SpectrumOptions{}, "empty"},
		{SVD, mat.NewDense(1, 2, []float64{1, math.Inf(1)}), SpectrumOptions{}, "row 1, column 2 is +Inf"},
		{SVD, good, SpectrumOptions{Options: Options{Routes: []string{"qr"}}}, "choose from svd, gram, jacobi"},
		{SVD, good, SpectrumOptions{Options: Options{Digits: -1}}, "digits"},
		{SVD, good, SpectrumOptions{Top: 3}, "top 3"},
		{SVD, good, SpectrumOptions{Options: Options{Routes: []string{}, MinDigits: 3}}, "needs a result"},
		{Eig, good, SpectrumOptions{}, "entry (2, 1) is 2 but entry (1, 2) is 1"},
		{Eig, row, SpectrumOptions{}, "not square"},
		{PCA, row, SpectrumOptions{}, "one sample"},
		{KernelPCA, row, SpectrumOptions{Kernel: Kernel{Name: "rbf"}}, "one sample"},
		{KernelPCA, good, SpectrumOptions{Kernel: Kernel{Name: "rbf", Gamma: exactFloat(-1)}}, "gamma"},
	} {
		if _, err := c.audit(t.Context(), c.a, c.o); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("error %v does not say %q", err, c.says)
		}
	}
}

func TestCancellingAtAnyStageStopsTheAudit(t *testing.T) {
	x := generated(t, MatrixRecipe{Kind: "graded", Rows: 40, Cols: 30})
	for _, audit := range []spectralAuditFunc{SVD, PCA, KernelPCA} {
		for _, stopAt := range []float64{0, 0.25, 0.7, 0.9} {
			ctx, cancel := context.WithCancel(t.Context())
			o := SpectrumOptions{Kernel: Kernel{Name: "rbf"}, Options: Options{MaxBackwardError: 99, Progress: func(_ string, done float64) {
				if done >= stopAt {
					cancel()
				}
			}}}
			if _, err := audit(ctx, x, o); !errors.Is(err, context.Canceled) {
				t.Errorf("stopped at %g: %v", stopAt, err)
			}
			cancel()
		}
	}
}
