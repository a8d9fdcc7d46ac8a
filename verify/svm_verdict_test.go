package verify_test

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify"
)

func floatsOfAlpha(alpha []verify.Number) (list []float64) {
	for _, a := range alpha {
		list = append(list, float64(a))
	}
	return list
}

// trained is the model that a solver like LIBSVM gives.
func trained(t *testing.T, x mat.Matrix, labels []string, o verify.SVMOptions) verify.SVMResult {
	o.Routes, o.NoRemedies = []string{"smo-cache32"}, true
	answer := auditSVM(t, x, labels, o).Routes[0].Answer
	return verify.SVMResult{Alpha: floatsOfAlpha(answer.Alpha), Bias: new(float64(answer.Bias))}
}

func TestSVMVerdicts(t *testing.T) {
	x, labels := twoClouds(41, 3)
	posed := auditSVM(t, x, labels, onlyReference(verify.SVMOptions{}))
	spoiled := func(spoil func(*verify.SVMResult)) verify.SVMResult {
		r := trained(t, x, labels, verify.SVMOptions{})
		spoil(&r)
		return r
	}
	largest := func(r *verify.SVMResult) *float64 { return &r.Alpha[slices.Index(r.Alpha, slices.Max(r.Alpha))] }
	with := func(o verify.SVMOptions) verify.SVMResult { return trained(t, x, labels, o) }
	for want, result := range map[string]verify.SVMResult{
		"right tolerance []":                    with(verify.SVMOptions{}),
		"right cache32 []":                      with(verify.SVMOptions{Tolerance: 1e-12}),
		"avoidable tolerance []":                with(verify.SVMOptions{MaxIterations: 15}),
		"other-problem  [--C 0.3]":              with(verify.SVMOptions{C: new(big.Rat).SetFloat64(0.3)}),
		"other-problem  [--gamma 2]":            with(verify.SVMOptions{Kernel: verify.Kernel{Gamma: svmRat("2")}}),
		"other-problem  [--gamma scale]":        with(verify.SVMOptions{Kernel: verify.Kernel{GammaScale: true}}),
		"other-problem  [--kernel linear]":      with(verify.SVMOptions{Kernel: linearKernel}),
		"other-problem  [--scale minmax]":       with(verify.SVMOptions{Scaling: verify.ScaleMinMax}),
		"other-problem  [--positive 0]":         with(verify.SVMOptions{Positive: "0"}),
		"other-problem  [--class-weight 1=0.5]": with(verify.SVMOptions{ClassWeights: map[string]*big.Rat{"1": svmRat("0.5")}}),
		"wrong  [] α":                           spoiled(func(r *verify.SVMResult) { *largest(r) *= 1 - 1e-6 }),
		"wrong  [] bias":                        spoiled(func(r *verify.SVMResult) { *r.Bias += 0.02 }),
		"wrong  [] zeros":                       spoiled(func(r *verify.SVMResult) { clear(r.Alpha) }),
	} {
		f, err := posed.With(t.Context(), result)
		if err != nil {
			t.Fatal(err)
		}
		v := f.Routes[0].Verdict
		if got := fmt.Sprint(v.Kind, " ", v.Cause, " ", v.Flags); !strings.HasPrefix(want, got) {
			t.Errorf("got %q, want %q: %s", got, want, v.Summary)
		}
		if v.Kind == verify.KindAvoidable && (v.Settings["max_iter"] != -1 || v.Remedy.Digits < 5) {
			t.Errorf("the remedy is %+v with %v", v.Remedy, v.Settings)
		}
	}
}

// An interior-point method leaves no α at a bound, and takes its bias from a multiplier.
func TestSVMTakesAnInteriorPointForRight(t *testing.T) {
	x, labels := mat.NewDense(4, 1, []float64{-2, -1, 1, 2}), []string{"a", "a", "b", "b"}
	result := &verify.SVMResult{Alpha: []float64{1e-8, 0.5 - 1e-8, 0.5 - 2e-8, 2e-8}, Bias: new(3e-9)}
	f := auditSVM(t, x, labels, onlyReference(verify.SVMOptions{Kernel: linearKernel, Result: result}))
	if v := f.Routes[0].Verdict; v.Kind != verify.KindRight || v.Cause != verify.LossTolerance || v.Digits < 7 {
		t.Error(v.Summary)
	}
}

func TestSVMQuickMeasuresAsTheFullAuditDoes(t *testing.T) {
	x, labels := twoClouds(60, 3)
	for _, tolerance := range []float64{1e-2, 1e-14} {
		o := verify.SVMOptions{Result: new(trained(t, x, labels, verify.SVMOptions{Tolerance: tolerance}))}
		full := auditSVM(t, x, labels, onlyReference(o))
		o.Quick = true
		quick := auditSVM(t, x, labels, o)
		if !quick.Reference.Quick || quick.Reference.Bits >= full.Reference.Bits || len(quick.Routes) != 1 {
			t.Errorf("the quick proof is %+v, with %d routes", quick.Reference.Proof, len(quick.Routes))
		}
		sizes := func(a *verify.SVMAnswer) []verify.Number {
			return append(a.AlphaErrors, a.BiasError, a.WeightError, a.DecisionError, a.ObjectiveError, a.BackwardError)
		}
		near := func(a, b verify.Number) bool { return math.Abs(float64(a-b)) <= 0.01*float64(b) }
		if got, want := sizes(quick.Routes[0].Answer), sizes(full.Routes[0].Answer); !slices.EqualFunc(got, want, near) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestSVMGatesLeaveDoubtUndecided(t *testing.T) {
	gate := func(x *mat.Dense, labels string, k verify.Kernel, r verify.SVMResult) (verify.Gate, *verify.SVMFindings) {
		o := onlyReference(verify.SVMOptions{Kernel: k, C: svmRat("10"), Result: &r})
		o.MinDigits = 8
		f := auditSVM(t, x, strings.Fields(labels), o)
		return f.Gates[0], f
	}
	// Opposite points can trade their α under an odd kernel, and no ball decides whether they may.
	cross, alpha := mat.NewDense(4, 2, []float64{1, 0, -1, 0, 0, 1, 0, -1}), 0.5/math.Tanh(1)
	sigmoid := verify.Kernel{Name: "sigmoid", Gamma: svmRat("1")}
	g, f := gate(cross, "b a b a", sigmoid, verify.SVMResult{Alpha: []float64{alpha + 0.1, alpha - 0.1, alpha - 0.1, alpha + 0.1}})
	if f.Reference.SumsUnique != verify.UniquenessUndecided || g.Verdict != verify.Undecided || f.Routes[0].Verdict.Kind != verify.KindRight {
		t.Errorf("α is %s, the gate %+v, and %s", f.Reference.SumsUnique, g, f.Routes[0].Verdict.Summary)
	}
	if g, _ = gate(cross, "b a b a", sigmoid, verify.SVMResult{Alpha: []float64{1, 1, 1, 1}}); g.Verdict != verify.Fail {
		t.Errorf("a model that fails both forms: %+v", g)
	}

	// The far points move the bias from 0 by less than e⁻⁹⁰⁰⁰⁰⁰, and a bias of 0 has no digit of that.
	far := mat.NewDense(4, 1, []float64{-1, 1, 1000, -2000})
	rbf := verify.Kernel{Gamma: svmRat("1")}
	near := 1 / (1 - math.Exp(-4))
	g, f = gate(far, "a b b a", rbf, verify.SVMResult{Alpha: []float64{near, near, 1, 1}, Bias: new(0.0)})
	if g.Verdict != verify.Undecided || f.Routes[0].Answer.BiasError.Defined() || f.Routes[0].Verdict.Kind != verify.KindRight {
		t.Errorf("the gate is %+v, and %s", g, f.Routes[0].Verdict.Summary)
	}

	// Copies whose α are truly 0 cancel in their sum.
	copies := mat.NewDense(4, 1, []float64{-3, -3, -1, 1})
	if g, _ = gate(copies, "a a a b", linearKernel, verify.SVMResult{Alpha: []float64{1, -1, 0.5, 0.5}}); g.Verdict != verify.Fail {
		t.Errorf("copies out of bounds: %+v", g)
	}
}

// Two points a distance d apart have α = 2/d², and f = 0 halfway.
func TestSVMTrainsOneAgainstOne(t *testing.T) {
	x, labels := mat.NewDense(3, 1, []float64{4, 0, 2}), []string{"c", "a", "b"}
	sklearn := verify.SVMResult{
		Support: []int{1, 2, 0}, SupportCounts: []int{1, 1, 1},
		DualCoef: []float64{0.5, -0.5, -0.125, 0.125, 0.5, -0.5}, Biases: []float64{1, 1, 3},
	}
	f := auditSVM(t, x, labels, verify.SVMOptions{
		Kernel: linearKernel, Result: &sklearn,
		Test: mat.NewDense(3, 1, []float64{0.9, 2.9, 3.1}), TestLabels: []string{"a", "c", "c"},
	})
	for k, want := range []struct{ classes, alpha, bias string }{{"[a b]", "1/2", "-1"}, {"[a c]", "1/8", "-1"}, {"[b c]", "1/2", "-3"}} {
		pair := f.Pairs[k]
		svmEncloses(t, "α", pair.Reference.Alpha[0], svmRat(want.alpha))
		svmEncloses(t, "the bias", pair.Reference.Bias, svmRat(want.bias))
		if fmt.Sprint(pair.Classes) != want.classes {
			t.Errorf("pair %d has the classes %v", k, pair.Classes)
		}
	}
	svmEncloses(t, "the objective", f.Reference.Objective, svmRat("-9/8"))
	if f.Reference.Misclassified != 0 || f.Reference.TestMisclassified != 1 {
		t.Errorf("%+v", f.Reference)
	}

	// e1071 and LIBSVM keep the classes in the order of the rows.
	e1071 := verify.SVMResult{
		Support: []int{0, 1, 2}, DualCoef: []float64{0.125, -0.125, -0.5, 0.5, 0.5, -0.5}, Rho: []float64{1, 3, -1},
	}
	ours := verify.SVMResult{Alpha: []float64{0, 0.5, 0.5, 0.125, 0.125, 0, 0.5, 0, 0.5}, Biases: []float64{-1, -1, -3}}
	shifted := verify.SVMResult{Alpha: ours.Alpha, Biases: []float64{-1, -1, -2.8}}
	for _, result := range []verify.SVMResult{e1071, ours, shifted} {
		var err error
		if f, err = f.With(t.Context(), result); err != nil {
			t.Fatal(err)
		}
	}
	for _, route := range f.Routes[:3] {
		if route.Verdict.Kind != verify.KindRight || route.Answer.Digits < 30 {
			t.Errorf("%s: %s", route.Name, route.Verdict.Summary)
		}
	}
	if last := f.Routes[3]; last.Verdict.Kind != verify.KindWrong || !slices.Equal(last.Answer.Test.Flipped, []int{1}) {
		t.Errorf("%s, with %+v", last.Verdict.Summary, last.Answer.Test)
	}
}

// A whole weight is so many copies of its row.
func TestSVMWeighsRowsAndClasses(t *testing.T) {
	x, labels := twoClouds(12, 2)
	weights := []float64{0, 1, 2, 3, 1, 0, 2, 1, 1, 3, 1, 2}
	var entries []float64
	var repeated []string
	for i, weight := range weights {
		for range int(weight) * (1 + i%2) {
			entries = append(entries, x.RawRowView(i)...)
			repeated = append(repeated, labels[i])
		}
	}
	want := auditSVM(t, mat.NewDense(len(repeated), 2, entries), repeated, onlyReference(verify.SVMOptions{}))
	f := auditSVM(t, x, labels, verify.SVMOptions{
		Weights: mat.NewVecDense(12, weights), ClassWeights: map[string]*big.Rat{"1.0": svmRat("2")},
	})
	svmEncloses(t, "the objective", f.Reference.Objective, svmRat(want.Reference.Objective.Mid))
	svmEncloses(t, "the bias", f.Reference.Bias, svmRat(want.Reference.Bias.Mid))
	if !slices.Equal(f.Rows, []int{1, 2, 3, 4, 6, 7, 8, 9, 10, 11}) || f.Routes[0].RunOn.Digits < 12 || f.Routes[2].Answer.Digits < 12 {
		t.Errorf("the rows are %v, and the routes %+v", f.Rows, f.Routes)
	}
}

func TestSVMWorksWithEveryKernel(t *testing.T) {
	x, labels := twoClouds(24, 3)
	for _, name := range []string{"ntk", "cosine", "laplacian", "matern"} {
		f := auditSVM(t, x, labels, verify.SVMOptions{Kernel: verify.Kernel{Name: name}, Test: x})
		// In float64 the arc cosine on ntk's diagonal keeps only half the digits.
		if direct := f.Routes[2].Answer; direct.Digits < 7 || direct.Test.Flipped != nil {
			t.Errorf("%s: %v digits, and %+v", name, direct.Digits, direct.Test)
		}
	}
	x.Apply(func(_, _ int, entry float64) float64 { return math.Round(8 * entry) }, x)
	var dots mat.Dense
	dots.Mul(x, x.T())
	want := auditSVM(t, x, labels, verify.SVMOptions{Kernel: linearKernel}).Reference
	got := auditSVM(t, &dots, labels, verify.SVMOptions{Kernel: verify.Kernel{Name: "precomputed"}, Test: &dots, TestLabels: labels})
	svmEncloses(t, "the objective", got.Reference.Objective, svmRat(want.Objective.Mid))
	if got.Reference.TestMisclassified != want.Misclassified {
		t.Errorf("%d test points are misclassified, want %d", got.Reference.TestMisclassified, want.Misclassified)
	}
}
