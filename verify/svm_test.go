package verify_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify"
	"github.com/truedigits/truedigits/verify/internal/testmatrix"
)

var linearKernel = verify.Kernel{Name: "linear"}

func auditSVM(t testing.TB, x mat.Matrix, labels []string, o verify.SVMOptions) *verify.SVMFindings {
	t.Helper()
	f, err := verify.SVM(t.Context(), x, labels, o)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// onlyReference runs no route.
func onlyReference(o verify.SVMOptions) verify.SVMOptions {
	o.Routes = []string{}
	return o
}

func svmRat(text string) *big.Rat {
	x, _ := new(big.Rat).SetString(text)
	return x
}

// svmEncloses checks that e holds want, to 30 digits.
func svmEncloses(t *testing.T, name string, e verify.Enclosure, want *big.Rat) {
	t.Helper()
	miss, allowed := new(big.Rat).Sub(svmRat(e.Mid), want), new(big.Rat).Mul(want, svmRat("1e-30"))
	if rad := svmRat(e.Rad); miss.Abs(miss).Cmp(rad) > 0 || rad.Cmp(allowed.Abs(allowed)) > 0 {
		t.Errorf("%s is %v, want %s", name, e, want.FloatString(40))
	}
}

// offsetPoints have w = 1, the bias −20003 and α = 0, ½, ½, 0.
func offsetPoints() (mat.Matrix, []string) {
	return mat.NewDense(4, 1, []float64{20001, 20002, 20004, 20005}), []string{"no", "no", "yes", "yes"}
}

// twoClouds returns overlapping normal classes.
func twoClouds(n, dim int) (*mat.Dense, []string) {
	random, x, labels := testmatrix.New(1, "clouds"), mat.NewDense(n, dim, nil), make([]string, n)
	for i := range n {
		labels[i] = fmt.Sprint(i % 2)
		for j := range dim {
			x.Set(i, j, random.Normal()+1.5*float64(i%2)/math.Sqrt(float64(dim)))
		}
	}
	return x, labels
}

// With ν = min(2, C/Σ4ⁱ): αᵢ = ν·4ⁱ, wᵢ = ν·2ⁱ, and the bias is 1 − ν.
func TestSVMMatchesMartinsClosedForms(t *testing.T) {
	for _, m := range []int{2, 10, 28, 80} {
		for _, c := range []*big.Rat{nil, svmRat("1"), svmRat("1e20")} {
			t.Run(fmt.Sprint(m, c), func(t *testing.T) {
				x, labels, _ := verify.MartinSVM(m)
				o := onlyReference(verify.SVMOptions{Kernel: linearKernel, C: c, HardMargin: c == nil})
				ref := auditSVM(t, x, labels, o).Reference
				moved, _, _ := verify.TranslatedMartinSVM(m, 1)
				movedRef := auditSVM(t, moved, labels, o).Reference
				power := func(e int) *big.Rat { return new(big.Rat).SetFloat64(math.Ldexp(1, e)) }
				times := func(a, b *big.Rat) *big.Rat { return new(big.Rat).Mul(a, b) }
				total, nu := times(new(big.Rat).Sub(power(2*m), power(0)), big.NewRat(4, 3)), power(1)
				if c != nil && c.Cmp(times(nu, total)) < 0 {
					nu.Quo(c, total)
				}
				svmEncloses(t, "the bias", ref.Bias, new(big.Rat).Sub(power(0), nu))
				for _, r := range []verify.SVMReference{ref, movedRef} {
					svmEncloses(t, "α₀", r.Alpha[0], times(nu, total))
					svmEncloses(t, "the objective", r.Objective, times(times(nu, total), new(big.Rat).Sub(times(nu, power(-1)), power(1))))
					for i := 1; i <= m; i++ {
						svmEncloses(t, "α", r.Alpha[i], times(nu, power(2*i)))
						svmEncloses(t, "w", r.Weights[i-1], times(nu, power(i)))
					}
				}
			})
		}
	}
}

func TestSVMLosesHalfTheDigitsOnlyOnceTranslated(t *testing.T) {
	o := verify.SVMOptions{Options: verify.Options{Routes: []string{"kkt"}}, Kernel: linearKernel, HardMargin: true}
	x, labels, _ := verify.MartinSVM(20)
	moved, _, _ := verify.TranslatedMartinSVM(20, 1)
	own, translated := slices.Max(auditSVM(t, x, labels, o).Routes[0].Answer.AlphaErrors), slices.Max(auditSVM(t, moved, labels, o).Routes[0].Answer.AlphaErrors)
	if own > 1e-14 || translated < 1e-6 {
		t.Errorf("α is off by %g, and once translated by %g", own, translated)
	}
}

func TestSVMBlamesTheFloat32Cache(t *testing.T) {
	x, labels := offsetPoints()
	f := auditSVM(t, x, labels, verify.SVMOptions{Kernel: linearKernel, Test: mat.NewDense(3, 1, []float64{0, 20003, 40000})})
	svmEncloses(t, "the bias", f.Reference.Bias, svmRat("-20003"))
	svmEncloses(t, "the margin", f.Reference.Margin, svmRat("1"))
	smo, cached := f.Routes[0], f.Routes[1]
	if smo.Answer.Digits < 6 || smo.Cause != "" || smo.Answer.Training.Flipped != nil || smo.Answer.Test.Undecided != 0 {
		t.Errorf("smo: %+v", smo.Answer)
	}
	if cached.Cause != verify.CauseRounding || len(cached.Answer.Training.Flipped) != 2 || cached.Answer.Training.Misclassified != 2 {
		t.Errorf("smo-cache32: %s, %+v", cached.Cause, cached.Answer)
	}
	if r := f.Remedies[0]; r.Flags != "--center" || r.Route != "smo-cache32" || r.Digits < 15 || r.ChangesProblem {
		t.Errorf("the first remedy is %+v", r)
	}
}

func TestSVMTellsToleranceFromRoundingAndTheCap(t *testing.T) {
	x, labels := twoClouds(60, 3)
	f := auditSVM(t, x, labels, verify.SVMOptions{Tolerance: 0.1})
	smo, cached, kkt := f.Routes[0], f.Routes[1], f.Routes[2]
	if smo.Cause != verify.CauseTolerance || smo.RunOn.Digits < 12 || cached.RunOn.Digits < 5 || cached.RunOn.Digits > 9 || kkt.Answer.Digits < 12 || f.Remedies != nil {
		t.Errorf("%+v, then %+v, %+v and %v", smo, smo.RunOn, cached.RunOn, kkt.Answer.Digits)
	}
	if capped := auditSVM(t, x, labels, verify.SVMOptions{MaxIterations: 3, NoRemedies: true}).Routes[0]; capped.Stop != "capped" || capped.Cause != verify.CauseIterations {
		t.Errorf("%+v", capped)
	}
	single := auditSVM(t, x, labels, verify.SVMOptions{Options: verify.Options{Precision: verify.Float32}}).Routes[0]
	if single.RunOn.Digits < 4 || single.RunOn.Digits > 8 {
		t.Errorf("in float32: %+v", single.RunOn)
	}
}

// The model is w = ¼·3 − ¼·(−2) = 1.25 and b = 1.5, where the optimum has α = 0, ½, ½, 0, w = 1 and b = 0.
func TestSVMMeasuresAResultExactly(t *testing.T) {
	x, labels := mat.NewDense(4, 1, []float64{-2, -1, 1, 3}), []string{"-1", "-1.0", "+1", "1"}
	f := auditSVM(t, x, labels, onlyReference(verify.SVMOptions{
		Kernel: linearKernel, Test: mat.NewDense(2, 1, []float64{-1.1, 5}), TestLabels: []string{"-1", "-1"},
		Result: &verify.SVMResult{DualCoef: []float64{0.25, -0.25}, Support: []int{3, 0}, Bias: new(1.5)},
	}))
	a := f.Routes[0].Answer
	got := []verify.Number{a.WeightError, a.BiasError, a.DecisionError, a.Objective, a.KKTViolation, a.EqualityResidual, a.DualityGap, a.BackwardError}
	want := []verify.Number{0.25, 1.5, 1.75, 0.28125, 4.25, 0, 2.3125, 4.25 / 6.25 * 0x1p52}
	if !slices.Equal(got, want) || !slices.Equal(a.AlphaErrors, []verify.Number{0.5, 1, 1, 0.5}) {
		t.Errorf("got %v and %v, want %v", got, a.AlphaErrors, want)
	}
	if sets := fmt.Sprint(a.Gained, a.Lost, a.Training, *a.Test, f.Reference.TestMisclassified); sets != "[0 3] [1 2] {[1] 0 1} {[0] 0 2} 1" {
		t.Error(sets)
	}
}

func TestSVMGates(t *testing.T) {
	line := func(points ...float64) mat.Matrix { return mat.NewDense(len(points), 1, points) }
	square := mat.NewDense(4, 2, []float64{-1, 0, -1, 1, 1, 0, 1, 1}) // α = (t, ½ − t, t, ½ − t)
	for _, c := range []struct {
		name            string
		x               mat.Matrix
		cost            string
		alpha           []float64
		bias            *float64
		digits, kktHold verify.Verdict
	}{
		{"exact", line(-2, -1, 1, 2), "1", []float64{0, 0.5, 0.5, 0}, new(0.0), verify.Pass, verify.Pass},
		{"no bias", line(-2, -1, 1, 2), "1", []float64{0, 0.5, 0.5, 0}, nil, verify.Pass, verify.Pass},
		{"ten digits", line(-2, -1, 1, 2), "1", []float64{0, 0.5 + 1e-11, 0.5, 0}, new(0.0), verify.Pass, verify.Fail},
		{"wrong bias", line(-2, -1, 1, 2), "1", []float64{0, 0.5, 0.5, 0}, new(1e-6), verify.Fail, verify.Fail},
		{"NaN", line(-2, -1, 1, 2), "1", []float64{0, math.NaN(), 0.5, 0}, new(0.0), verify.Fail, verify.Fail},
		{"a bias in the range", line(-2, -1, 1, 2), "0.01", []float64{0.01, 0.01, 0.01, 0.01}, new(0.8), verify.Pass, verify.Pass},
		{"a bias beyond it", line(-2, -1, 1, 2), "0.01", []float64{0.01, 0.01, 0.01, 0.01}, new(0.9), verify.Fail, verify.Fail},
		{"other shares", line(-1, -1, 1, 1), "1", []float64{0.5, 0, 0.125, 0.375}, new(0.0), verify.Pass, verify.Pass},
		{"negative shares", line(-1, -1, 1, 1), "1", []float64{0.75, -0.25, 0.25, 0.25}, new(0.0), verify.Fail, verify.Fail},
		{"another optimum", square, "1", []float64{0.125, 0.375, 0.125, 0.375}, new(0.0), verify.Pass, verify.Pass},
		{"no optimum", square, "1", []float64{0.125, 0.375, 0.375, 0.125}, new(0.0), verify.Fail, verify.Fail},
	} {
		o := onlyReference(verify.SVMOptions{Kernel: linearKernel, C: svmRat(c.cost), Result: &verify.SVMResult{Alpha: c.alpha, Bias: c.bias}})
		o.MinDigits, o.MaxBackwardError = 10, 10
		if gates := auditSVM(t, c.x, []string{"a", "a", "b", "b"}, o).Gates; gates[0].Verdict != c.digits || gates[1].Verdict != c.kktHold {
			t.Errorf("%s: %+v", c.name, gates)
		}
	}
}

func TestSVMLeavesTrueTiesUndecided(t *testing.T) {
	// By symmetry the bias is 0, and so is f(0); but no ball proves that.
	o := onlyReference(verify.SVMOptions{HardMargin: true, Test: mat.NewDense(1, 1, nil), Result: &verify.SVMResult{Alpha: []float64{1, 1}, Bias: new(0.5)}})
	f := auditSVM(t, mat.NewDense(2, 1, []float64{-1, 1}), []string{"a", "b"}, o)
	if test := f.Routes[0].Answer.Test; test.Undecided != 1 || test.Flipped != nil || f.Reference.Unresolved != 1 {
		t.Errorf("%+v against %+v", test, f.Reference)
	}
}

func TestSVMCertifiesOnlyConvexProblems(t *testing.T) {
	x, labels := twoClouds(40, 2)
	for _, k := range []verify.Kernel{{Name: "sigmoid"}, {Name: "poly", Coef0: svmRat("-1")}} {
		f, err := verify.SVM(t.Context(), x, labels, verify.SVMOptions{Options: verify.Options{MinDigits: 1}, Kernel: k})
		if !errors.Is(err, verify.ErrNotProved) || f.Reference.Certified || !strings.Contains(f.Reference.Reason, "is non-convex") || f.Gates[0].Verdict != verify.Undecided {
			t.Errorf("%s: %v", k.Name, err)
		}
	}
	// A constant added to the kernel changes nothing, though it makes K indefinite.
	shifted := auditSVM(t, x, labels, verify.SVMOptions{Kernel: verify.Kernel{Name: "poly", Degree: 1, Gamma: svmRat("1"), Coef0: svmRat("-100")}})
	svmEncloses(t, "the objective", shifted.Reference.Objective, svmRat(auditSVM(t, x, labels, onlyReference(verify.SVMOptions{Kernel: linearKernel})).Reference.Objective.Mid))
	// Two points have α = 2/(K₁₁ − 2K₁₂ + K₂₂) = 1/(2 tanh 1).
	pair := auditSVM(t, mat.NewDense(2, 1, []float64{-1, 1}), labels[:2], verify.SVMOptions{Kernel: verify.Kernel{Name: "sigmoid"}})
	if alpha, _ := svmRat(pair.Reference.Alpha[0].Mid).Float64(); math.Abs(alpha-0.5/math.Tanh(1)) > 1e-15 {
		t.Errorf("α is %v", alpha)
	}
}

func TestSVMProvesInseparability(t *testing.T) {
	clouds, cloudLabels := twoClouds(200, 30)
	for name, x := range map[string]*mat.Dense{
		"linear": clouds,
		"rbf":    mat.NewDense(3, 1, []float64{1, 2, 2}),
		"arccos": mat.NewDense(3, 2, []float64{1, 3, 2, 6, 3, 9}),
	} {
		rows, _ := x.Dims()
		_, err := verify.SVM(t.Context(), x, cloudLabels[:rows], onlyReference(verify.SVMOptions{Kernel: verify.Kernel{Name: name}, HardMargin: true}))
		if !errors.Is(err, verify.ErrNotSeparable) || errors.Is(err, verify.ErrNotProved) {
			t.Errorf("%s: %v", name, err)
		}
	}
	// One unit in the last place keeps the middle point off the line.
	x := mat.NewDense(3, 2, []float64{0, 0, 1, 1 + 0x1p-52, 2, 2})
	ref := auditSVM(t, x, cloudLabels[:3], onlyReference(verify.SVMOptions{Kernel: linearKernel, HardMargin: true})).Reference
	svmEncloses(t, "w₂", ref.Weights[1], new(big.Rat).SetFloat64(0x1p53))
}

func TestSVMFindsTheSupportVectorsOfASavedModel(t *testing.T) {
	x := mat.NewDense(5, 2, []float64{7, 7, -2, 0, -1.000000001, 0, 1, 0, 2, 0})
	result := &verify.SVMResult{DualCoef: []float64{0.5, -0.5}, SupportVectors: mat.NewDense(2, 1, []float64{-1, 1}), Bias: new(0.25), Positive: "2"}
	f := auditSVM(t, x, []string{"5", "2", "2", "10", "10"}, onlyReference(verify.SVMOptions{Kernel: linearKernel, Classes: []string{"10", "2.0"}, Result: result}))
	if a := f.Routes[0].Answer; !slices.Equal(a.Alpha, []verify.Number{0, 0.5, 0.5, 0}) || a.Bias != -0.25 || !slices.Equal(f.Classes, []string{"2", "10"}) {
		t.Errorf("%+v for the classes %v", a, f.Classes)
	}
}

func TestSVMRefusesBadRequests(t *testing.T) {
	x, two := mat.NewDense(4, 1, []float64{1e9, 1e9 + 1, 3, 4}), "a a b b"
	withResult := func(r verify.SVMResult) verify.SVMOptions { return verify.SVMOptions{Result: &r} }
	for _, c := range []struct {
		labels string
		o      verify.SVMOptions
		want   string
	}{
		{"a a a a", verify.SVMOptions{}, `one class "a"`},
		{"0.5 1 2 3", verify.SVMOptions{}, "the 4 labels look like measurements"},
		{"a b c c", verify.SVMOptions{Classes: []string{"a", "d"}}, `no row has the class "d"`},
		{"a b c c", verify.SVMOptions{Classes: []string{"a"}}, "two different classes"},
		{"a b", verify.SVMOptions{}, "2 labels for 4 rows"},
		{two, verify.SVMOptions{C: svmRat("0")}, "C must be positive"},
		{two, verify.SVMOptions{Weights: mat.NewVecDense(4, []float64{1, -1, 1, 1})}, "row 2 has the weight -1"},
		{two, verify.SVMOptions{Weights: mat.NewVecDense(4, []float64{0, 0, 1, 1})}, `class "a" have the weight 0`},
		{two, verify.SVMOptions{ClassWeights: map[string]*big.Rat{"c": svmRat("2")}}, `no row has the class "c"`},
		{two, verify.SVMOptions{PairCosts: []*big.Rat{svmRat("1"), svmRat("2")}}, "2 costs for 1 pairs"},
		{"a b c c", verify.SVMOptions{Positive: "a"}, "one of two classes"},
		{"a b c c", withResult(verify.SVMResult{DualCoef: []float64{1, -1}, Support: []int{0, 1}}), "need 2×2"},
		{two, verify.SVMOptions{C: svmRat("1"), HardMargin: true}, "has no C"},
		{two, verify.SVMOptions{Tolerance: math.NaN()}, "tolerance"},
		{two, verify.SVMOptions{Kernel: verify.Kernel{Name: "cubic"}}, `no kernel "cubic"`},
		{two, verify.SVMOptions{Kernel: verify.Kernel{Gamma: svmRat("-1")}}, "gamma must be positive"},
		{two, verify.SVMOptions{Kernel: verify.Kernel{Name: "poly", Degree: -1}}, "degree"},
		{two, verify.SVMOptions{Test: mat.NewDense(1, 2, nil)}, "test set"},
		{two, verify.SVMOptions{Test: mat.NewDense(1, 1, nil), TestLabels: []string{"c"}}, `the label "c"`},
		{two, withResult(verify.SVMResult{Alpha: []float64{1}}), "1 entries for 4 points"},
		{two, withResult(verify.SVMResult{DualCoef: []float64{1}, Support: []int{4}}), "index 4"},
		{two, withResult(verify.SVMResult{DualCoef: []float64{1}, Support: []int{0}}), "sign of the other class"},
		{two, withResult(verify.SVMResult{DualCoef: []float64{1}, SupportVectors: mat.NewDense(1, 1, []float64{5})}), "no point of its class"},
		{two, withResult(verify.SVMResult{DualCoef: []float64{-1}, SupportVectors: mat.NewDense(1, 1, []float64{1e9})}), "rows 1 and 2 agree"},
	} {
		if f, err := verify.SVM(t.Context(), x, strings.Fields(c.labels), c.o); f != nil || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("the error is %v, want %s", err, c.want)
		}
	}
}

func TestSVMStopsAtItsLimits(t *testing.T) {
	x, labels := twoClouds(40, 2)
	f, err := verify.SVM(t.Context(), x, labels, verify.SVMOptions{Options: verify.Options{MaxBits: 64}})
	if !errors.Is(err, verify.ErrNotProved) || f.Reference.Certified || f.Reference.Alpha != nil || f.Routes[0].Answer != nil {
		t.Errorf("with 64 bits: %v", err)
	}
	for _, stage := range []string{"proving", "measuring"} {
		ctx, cancel := context.WithCancel(t.Context())
		progress := func(now string, _ float64) {
			if strings.HasPrefix(now, stage) {
				cancel()
			}
		}
		if f, err := verify.SVM(ctx, x, labels, verify.SVMOptions{Options: verify.Options{Progress: progress}}); f != nil || !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled while %s: %v", stage, err)
		}
		cancel()
	}
}

func ExampleSVM() {
	x := mat.NewDense(4, 1, []float64{20001, 20002, 20004, 20005})
	f, err := verify.SVM(context.Background(), x, []string{"no", "no", "yes", "yes"}, verify.SVMOptions{Kernel: verify.Kernel{Name: "linear"}})
	if err != nil {
		panic(err)
	}
	for _, route := range f.Routes[:2] {
		fmt.Println(route.Name, "flips", len(route.Answer.Training.Flipped), "predictions")
	}
	// Output:
	// smo flips 0 predictions
	// smo-cache32 flips 2 predictions
}

func BenchmarkSVM(b *testing.B) {
	for _, c := range []struct {
		kernel string
		n, dim int
	}{{"rbf", 270, 13}, {"linear", 270, 13}, {"rbf", 2000, 10}, {"linear", 2000, 10}} {
		b.Run(fmt.Sprintf("%s/%d", c.kernel, c.n), func(b *testing.B) {
			x, labels := twoClouds(c.n, c.dim)
			for b.Loop() {
				b.ReportMetric(float64(auditSVM(b, x, labels, verify.SVMOptions{Kernel: verify.Kernel{Name: c.kernel}}).Reference.Free), "free")
			}
		})
	}
}
