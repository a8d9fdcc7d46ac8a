package verify

import (
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func verdictOn(t *testing.T, audit spectralAuditFunc, a mat.Matrix, r *Result, o SpectrumOptions) *Judgement {
	t.Helper()
	o.Result, o.Routes = r, []string{}
	return mustAudit(t, audit, a, o).Routes[0].Verdict
}

func TestSpectralNeighboursAndTheirOptions(t *testing.T) {
	x := generated(t, MatrixRecipe{Kind: "gaussian", Rows: 12, Cols: 5})
	diagonal := mat.NewDiagDense(5, []float64{5, 3, 1, -2, -5})
	rbf := func(gamma float64) Kernel { return Kernel{Name: "rbf", Gamma: exactFloat(gamma)} }
	for flags, c := range map[string]struct {
		audit       spectralAuditFunc
		a           mat.Matrix
		posed, used SpectrumOptions
		pick        []int
		unit        func(float64) float64
	}{
		"--which smallest":           {audit: SVD, a: x, used: SpectrumOptions{Which: "smallest"}, pick: []int{3, 4}},
		"--which 2,4":                {audit: SVD, a: x, used: SpectrumOptions{Which: "2,4"}, pick: []int{1, 3}},
		"--which magnitude":          {audit: Eig, a: diagonal, used: SpectrumOptions{Which: "magnitude"}, pick: []int{0, 1, 4}},
		"--which smallest-magnitude": {audit: Eig, a: diagonal, used: SpectrumOptions{Which: "smallest-magnitude"}, pick: []int{2, 3}},
		"--standardize":              {audit: PCA, a: x, used: SpectrumOptions{Standardize: true}},
		"--prepare none":             {audit: PCA, a: x, used: SpectrumOptions{Preparation: &Preparation{}}},
		"--standardize --ddof 1": {audit: PCA, a: x,
			used: SpectrumOptions{Preparation: &Preparation{Center: true, Standardize: true, Ddof: 1}}},
		"--values-as variance": {audit: PCA, a: x, used: SpectrumOptions{ValuesAs: "variance"},
			unit: func(s float64) float64 { return s * s / 11 }},
		"--gamma 0.037": {audit: KernelPCA, a: x, posed: SpectrumOptions{Kernel: rbf(1)},
			used: SpectrumOptions{Kernel: rbf(0.037)}, pick: []int{0, 1, 2}},
		"--no-center": {audit: KernelPCA, a: x, posed: SpectrumOptions{Kernel: rbf(1)},
			used: SpectrumOptions{Kernel: rbf(1), NoCenter: true}},
	} {
		r := &Result{}
		for j, v := range mustAudit(t, c.audit, c.a, c.used).Routes[0].Values {
			value := float64(v.Value)
			if c.unit != nil {
				value = c.unit(value)
			}
			if c.pick == nil || slices.Contains(c.pick, j) {
				r.Values = append(r.Values, value)
			}
		}
		if v := verdictOn(t, c.audit, c.a, r, c.posed); v.Kind != KindOtherProblem || strings.Join(v.Flags, " ") != flags {
			t.Errorf("want %s, got %v: %s", flags, v.Flags, v.Summary)
		}
		if v := verdictOn(t, c.audit, c.a, r, c.used); v.Kind != KindRight {
			t.Errorf("with %s: %s", flags, v.Summary)
		}
	}
}

func TestEitherOfATieInMagnitudeIsRight(t *testing.T) {
	for _, last := range []float64{3, -3} {
		r := &Result{Values: []float64{-7, last}}
		v := verdictOn(t, Eig, mat.NewDiagDense(4, []float64{3, 1, -3, -7}), r, SpectrumOptions{Which: "magnitude"})
		if v.Kind != KindRight {
			t.Errorf("%v: %s", r.Values, v.Summary)
		}
	}
}

func TestSkewVectorsOfAClusterAreNotTrusted(t *testing.T) {
	r := &Result{Values: []float64{1, 1}, U: mat.NewDense(2, 2, []float64{1, 0.28, 0, 0.96})}
	route := mustAudit(t, Eig, mat.NewDiagDense(2, []float64{1, 1}), SpectrumOptions{Result: r}).Routes[0]
	if v := route.Verdict; route.TrustedComponents != 1 || v.Cause != LossSolver || !strings.Contains(v.Summary, "dot product 0.28") {
		t.Errorf("%d trusted: %s", route.TrustedComponents, v.Summary)
	}
}

func TestABasisOfARoundedNullSpaceIsToldThatItsSpanIsRight(t *testing.T) {
	r := &Result{Values: []float64{1, 0, 0}, U: mat.NewDense(3, 3, []float64{1, 0, 0, 0, 0.6, 0.8, 0, -0.8, 0.6})}
	v := verdictOn(t, Eig, mat.NewDiagDense(3, []float64{1, 1e-17, -1e-17}), r, SpectrumOptions{})
	if v.Kind != KindLimited || !strings.Contains(strings.Join(v.Notes, " "), "2 to 3 do span the right subspace") {
		t.Errorf("%s %v", v.Summary, v.Notes)
	}
}

func TestAPartialResultIsStrictOnlyIfItsSizeWasNamed(t *testing.T) {
	r := &Result{Values: []float64{3}, U: mat.NewDense(2, 1, []float64{1, 0})}
	for want, list := range map[Verdict][]SpectrumOptions{Fail: {{}, {Which: "largest"}}, Pass: {{Top: 1}, {Which: "1"}}} {
		for _, o := range list {
			o.Result, o.Strict = r, true
			gates := mustAudit(t, Eig, mat.NewDiagDense(2, []float64{3, 1}), o).Gates
			if strict := gates[len(gates)-1]; strict.Verdict != want {
				t.Errorf("top %d, which %q: %+v", o.Top, o.Which, strict)
			}
		}
	}
}

func TestAResultOfManyDigitsIsJudgedToAllOfThem(t *testing.T) {
	a := mat.NewDense(2, 2, []float64{1, 1, 1, -1})
	root := new(big.Float).SetPrec(300).Sqrt(big.NewFloat(2))
	printed := func(x *big.Float) *big.Rat {
		r, _ := new(big.Rat).SetString(x.Text('e', 49))
		return r
	}
	half := func(sign float64) *big.Rat { // cos or sin of π/8
		x := new(big.Float).Mul(root, big.NewFloat(sign/4))
		return printed(x.Sqrt(x.Add(x, big.NewFloat(0.5))))
	}
	c, s := half(1), half(-1)
	vectors := Data{Exact: []*big.Rat{c, new(big.Rat).Neg(s), s, c}, UseExact: true}
	vectors.Dense = mat.NewDense(2, 2, []float64{ratFloat(c), -ratFloat(s), ratFloat(s), ratFloat(c)})
	r := &Result{
		Values: []float64{math.Sqrt2, -math.Sqrt2}, ExactValues: []*big.Rat{printed(root), new(big.Rat).Neg(printed(root))},
		U: vectors, Precision: Printed(50),
	}
	if v := verdictOn(t, Eig, a, r, SpectrumOptions{}); v.Kind != KindRight || v.Cause != "" || v.Digits < 49 {
		t.Errorf("%g digits: %s", v.Digits, v.Summary)
	}
	r.ExactValues = nil
	if v := verdictOn(t, Eig, a, r, SpectrumOptions{}); v.Cause != LossPrecision || v.Digits > 17 {
		t.Errorf("with float64 values, %g digits: %s", v.Digits, v.Summary)
	}
}

func TestAStepThatFailedIsNotTakenForTheTruth(t *testing.T) {
	found := mustAudit(t, SVD, mat.NewDiagDense(2, []float64{1e60, 1e59}), SpectrumOptions{Options: Options{Precision: Float32}})
	if found.Rounding != nil {
		t.Errorf("float32 cannot store it, but the rounding is %+v", found.Rounding)
	}
}

// With t = 100 and 200, K − 1 is −2e⁻²ᵗ, of which centring leaves (K₁₁ − 2K₁₂ + K₂₂)/2.
func TestASaturatedSigmoidIsProvedAndHasARemedy(t *testing.T) {
	o := SpectrumOptions{Options: Options{MaxBits: 200}, Kernel: Kernel{Name: "sigmoid", Coef0: new(big.Rat)}}
	found := mustAudit(t, KernelPCA, mat.NewDense(2, 1, []float64{10, 20}), o)
	if got := enclosedBall(t, found.Reference.Values[1]).Float64(); math.Abs(got/math.Exp(-200)+1) > 1e-13 {
		t.Errorf("the eigenvalue is %g, not −e⁻²⁰⁰", got)
	}
	if remedyCount(t, found, "scale the data") != 2 {
		t.Errorf("remedies %+v", found.Remedies)
	}
}

func TestOptionsThatDoNotApplyGetAWarning(t *testing.T) {
	o := SpectrumOptions{Kernel: Kernel{Name: "rbf"}, NoCenter: true, Standardize: true, Triangle: "upper"}
	found := mustAudit(t, SVD, mat.NewDense(2, 1, []float64{3, 4}), o)
	if len(found.Warnings) != 4 || found.Routes[0].Values[0].Value != 5 {
		t.Errorf("warnings %q, value %g", found.Warnings, found.Routes[0].Values[0].Value)
	}
}

func TestTheMeanOfAColumnWhoseNormOverflowsIsChecked(t *testing.T) {
	x := mat.NewDense(2, 2, []float64{1.5e308, 1, 1.5e308, 3})
	for mean, want := range map[float64]float64{1.5e308: 16, 0: 0} {
		r := &Result{Values: []float64{math.Sqrt2}, Mean: []float64{mean, 2}}
		if v := verdictOn(t, PCA, x, r, SpectrumOptions{}); math.Floor(float64(v.Digits)) != want {
			t.Errorf("with the mean %g: %v digits, want %v", mean, v.Digits, want)
		}
	}
}
