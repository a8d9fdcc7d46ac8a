package verify_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify"
)

var forever = math.Inf(1)

func oneColumn(entries ...float64) *mat.Dense { return mat.NewDense(len(entries), 1, entries) }

func sphereProblem(t testing.TB, rows, testRows, dim int, kind string, width int) (x, y mat.Matrix, o verify.FlowOptions) {
	t.Helper()
	x, y, o, err := verify.FlowExample(rows, testRows, dim, verify.RandomFeatures{Kind: kind, Width: width})
	if err != nil {
		t.Fatal(err)
	}
	return x, y, o
}

func auditFlow(t testing.TB, x, y mat.Matrix, o verify.FlowOptions) *verify.Trajectory {
	t.Helper()
	f, err := verify.Flow(t.Context(), x, y, o)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func midFloat(e verify.Enclosure) float64 {
	x, _ := strconv.ParseFloat(e.Mid, 64)
	return x
}

func TestFlowShowsSlowDeterioration(t *testing.T) {
	x, y, o := sphereProblem(t, 60, 200, 3, "relu", 60)
	o.Precision = verify.Float32
	f := auditFlow(t, x, y, o)
	s, g := f.Stopping, f.Growth
	if s.Rise != verify.RiseReal || !(s.PlateauFrom < s.BestTime && 100*s.BestTime < s.PlateauUntil && s.FinalError > 4*s.BestError) {
		t.Errorf("no fall, plateau and rise: %+v", s)
	}
	if !(0 < g.Error && g.Error < g.Output && g.Output < g.Bound && g.Bound < g.Theorem) {
		t.Errorf("the constants of √t are out of order: %+v", g)
	}
	svd, gram := f.Routes[0], f.Routes[1]
	if *gram.TrustedUntil >= *svd.TrustedUntil || *gram.TestTrustedUntil < *gram.TrustedUntil {
		t.Errorf("svd is trusted until %v; gram until %v, and its test error until %v", *svd.TrustedUntil, *gram.TrustedUntil, *gram.TestTrustedUntil)
	}
	if last := f.Remedies[0]; last.TrustedComponents != len(f.Reference.Times) {
		t.Errorf("the remedy leaves times untrusted: %+v", f.Remedies)
	}
	times := f.Reference.Times
	if first, last, end := times[1], times[len(times)-2], times[len(times)-1]; midFloat(first.TrainError) < 0.9 || last.Norm.Mid[:25] != end.Norm.Mid[:25] {
		t.Errorf("the grid does not cover the path: from %+v to %+v, and then %+v", first, last, end)
	}
}

// Every route is accurate on well-conditioned data, of either shape and under each dynamics.
func TestFlowRoutesAgreeWithTheReference(t *testing.T) {
	for _, width := range []int{4, 30} {
		for _, variant := range []verify.FlowOptions{{}, {Steps: true}, {Ridge: big.NewRat(1, 2)}, {Steps: true, Rate: big.NewRat(20, 1), Ridge: big.NewRat(1, 8)}} {
			x, y, o := sphereProblem(t, 10, 5, 8, "relu", width)
			o.Steps, o.Rate, o.Ridge, o.Times = variant.Steps, variant.Rate, variant.Ridge, []float64{0, 1, 2, 301, 1e10, 1e300, forever}
			o.Routes, o.TrustDigits = []string{"svd", "gram", "naive", "gram-clamp", "gram-signed"}, 11
			for _, r := range auditFlow(t, x, y, o).Routes {
				if r.TrustedTimes != len(o.Times) || *r.TestTrustedUntil != verify.Time(forever) {
					t.Errorf("width %d, %+v: %s has %+v", width, variant, r.Name, r.Times)
				}
			}
		}
	}
}

func TestDescentAtTheDefaultRateMatchesALiteralLoop(t *testing.T) {
	phi := generateExample(t, verify.MatrixRecipe{Kind: "relu", Rows: 12, Cols: 12, Dim: 4})
	y, a, norm := mat.NewVecDense(12, nil), mat.NewVecDense(12, nil), exampleSingularValues(t, phi)[0]
	floats.Span(y.RawVector().Data, -1, 2)
	var r, gradient mat.VecDense
	for range 10_000 {
		r.MulVec(phi, a)
		r.SubVec(&r, y)
		gradient.MulVec(phi.T(), &r)
		a.AddScaledVec(a, -1/(norm*norm), &gradient)
	}
	o := verify.FlowOptions{Steps: true, Result: &verify.FlowResult{Times: []float64{10_000}, Coef: a.T()}}
	o.MinDigits = 12
	if f := auditFlow(t, phi, y, o); f.Gates[0].Verdict != verify.Pass {
		t.Errorf("10000 steps: %+v", f.Gates)
	}
	o.Result.Times[0]++
	if f := auditFlow(t, phi, y, o); f.Gates[0].Verdict != verify.Fail {
		t.Errorf("one step too many: %+v", f.Gates)
	}
}

func TestFlowKeepsCuttingApartFromRounding(t *testing.T) {
	phi := mat.NewDense(2, 2, []float64{1, 0, 0, 0.25e-3})
	o := verify.FlowOptions{Times: []float64{1e-12, forever}, RCond: 1e-3}
	f := auditFlow(t, phi, oneColumn(3, 1e-3), o) // the end is (3, 4)
	svd, naive := f.Routes[0].Times, f.Routes[2].Times
	if cut := f.Reference.Times[1].CutError; f.Reference.Kept != 1 || math.Abs(float64(cut)-0.8) > 1e-15 || svd[1].RoundingError > 1e-15 || svd[1].Digits > 0.1 {
		t.Errorf("the cut-off keeps %d and errs by %v; svd has %+v", f.Reference.Kept, cut, svd[1])
	}
	if svd[0].RoundingError > 1e-15 || naive[0].RoundingError < 1e-6 {
		t.Errorf("at a short time expm1 errs by %v, and 1 − exp by %v", svd[0].RoundingError, naive[0].RoundingError)
	}
}

func TestFlowBlamesARiseOnTheRoundedInput(t *testing.T) {
	// The second column is a tenth of the first, but for rounding.
	phi := mat.NewDense(3, 2, []float64{1, 0.1, 3, 0.3, 7, 0.7})
	o := verify.FlowOptions{Test: mat.NewDense(1, 2, []float64{1, 0}), TestTargets: oneColumn(5)}
	f := auditFlow(t, phi, oneColumn(2, 2, 7), o)
	if *f.Reference.Rank != 2 || f.Reference.BelowRounding != 1 || len(f.Warnings) != 1 || f.Stopping.Rise != verify.RiseFromInput {
		t.Errorf("%+v, %q, %+v", f.Reference.DesignSpectrum, f.Warnings, f.Stopping)
	}
	scaled := mat.NewDense(3, 2, []float64{1, 1e-30, 3, -1e-30, 7, 2e-30})
	if f := auditFlow(t, scaled, oneColumn(2, 2, 7), o); f.Warnings != nil {
		t.Errorf("a small column is no rounding error: %q", f.Warnings)
	}
	scaled = mat.NewDense(3, 2, []float64{1, 3, 1e-30, -1e-30, 2e-30, 1e-30})
	if f := auditFlow(t, scaled, oneColumn(2, 2, 7), o); f.Warnings != nil {
		t.Errorf("small rows are no rounding error: %q", f.Warnings)
	}
}

func TestFlowReportsOverflowAndGoesOn(t *testing.T) {
	f := auditFlow(t, mat.NewDense(2, 2, []float64{1e160, 0, 1e160, 2e160}), oneColumn(1, 1), verify.FlowOptions{Times: []float64{1, forever}})
	if svd, gram := f.Routes[0], f.Routes[1]; svd.TrustedTimes != 2 || !strings.Contains(gram.Error, "overflows") {
		t.Errorf("svd: %+v\ngram: %+v", svd, gram)
	}
	x, y, o := sphereProblem(t, 30, 30, 2, "indicator", 30)
	o.Routes, o.Times = []string{"gram-signed"}, []float64{1, 1e30}
	if r := auditFlow(t, x, y, o).Routes[0]; r.NonPositive == 0 || r.Times[0].Overflow || !r.Times[1].Overflow || *r.TrustedUntil != 1 || !r.FalseRise {
		t.Errorf("%+v", r)
	}
}

// Rounding these features would give them full rank.
func TestFlowFormsFeaturesExactly(t *testing.T) {
	x, y, o := sphereProblem(t, 40, 1, 2, "relu", 40)
	o.Routes = []string{}
	if rank := *auditFlow(t, x, y, o).Reference.Rank; rank < 20 || rank > 35 {
		t.Errorf("rank %d", rank)
	}
}

func TestFlowModesSumToTheFit(t *testing.T) {
	for _, width := range []int{5, 20} {
		x, y, o := sphereProblem(t, 8, 1, 6, "relu", width)
		o.Modes, o.Times, o.Features.Bias = 99, []float64{forever}, true
		f, residual := auditFlow(t, x, y, o), -1.0
		for _, m := range f.Modes {
			residual += m.Projection / m.Sigma * m.TestValues[0]
		}
		if want := midFloat(*f.Reference.Times[0].TestError); math.Abs(residual*residual-want) > 1e-12 {
			t.Errorf("width %d: the modes give the test error %v, want %v", width, residual*residual, want)
		}
	}
}

func TestFlowFindingsSurviveJSON(t *testing.T) {
	x, y, o := sphereProblem(t, 4, 3, 3, "relu", 4)
	o.Times = []float64{0, 1e300, forever}
	saved, err := json.Marshal(auditFlow(t, x, y, o))
	var back verify.Trajectory
	if err := errors.Join(err, json.Unmarshal(saved, &back)); err != nil {
		t.Fatal(err)
	}
	if again, _ := json.Marshal(back); string(again) != string(saved) || back.Reference.Times[2].Time != verify.Time(forever) {
		t.Errorf("%s\nbecame\n%s", saved, again)
	}
}

func TestFlowSaysWhatItCannotProve(t *testing.T) {
	hilbert := generateExample(t, verify.MatrixRecipe{Kind: "hilbert"})
	y := mat.DenseCopyOf(hilbert.ColView(0))
	f, err := verify.Flow(t.Context(), hilbert, y, verify.FlowOptions{Options: verify.Options{MaxBits: 130}})
	if !errors.Is(err, verify.ErrNotProved) || f.Reference.Certified || f.Reference.Reason == "" {
		t.Errorf("%v, %+v", err, f)
	}
	fit, err := verify.LeastSquares(t.Context(), hilbert, y, verify.LeastSquaresOptions{Options: verify.Options{MaxBits: 130}})
	if !errors.Is(err, verify.ErrNotProved) || fit.Reference.Certified || fit.Reference.Reason == "" {
		t.Errorf("%v, %+v", err, fit)
	}
}

func TestRegressionsStopWhenCancelled(t *testing.T) {
	x, y, o := sphereProblem(t, 12, 5, 3, "relu", 14)
	o.Modes, o.RCond = 2, 1e-2
	audits := []func(context.Context, verify.Options) error{
		func(ctx context.Context, shared verify.Options) error {
			o.Options = shared
			_, err := verify.Flow(ctx, x, y, o)
			return err
		},
		func(ctx context.Context, shared verify.Options) error {
			shared.Precision = verify.Float32
			_, err := verify.LeastSquares(ctx, oneColumn(1, 2, 3, 50, 70), oneColumn(1, 0, 2, 0, 0.1), verify.LeastSquaresOptions{Options: shared, Poly: 4, Intercept: true})
			return err
		},
	}
	for i, audit := range audits {
		for patience, finished := 0, false; !finished; patience++ {
			ctx, cancel := context.WithCancel(t.Context())
			left := patience
			progress := func(stage string, _ float64) {
				if finished = stage == "done"; left == 0 {
					cancel()
				}
				left--
			}
			if progress("", 0); !errors.Is(audit(ctx, verify.Options{Progress: progress}), context.Canceled) && !finished {
				t.Fatalf("audit %d went on after report %d", i, patience)
			}
			cancel()
		}
	}
}

func TestFlowRefusesBadInput(t *testing.T) {
	x, y := mat.NewDense(2, 2, []float64{2, 0, 0, 1}), oneColumn(1, 1)
	for want, o := range map[string]verify.FlowOptions{
		"time 2 is -1":             {Times: []float64{1, -1}},
		"time 1 is NaN":            {Times: []float64{math.NaN()}},
		"0 times":                  {Times: []float64{}},
		"not the rounding":         {Times: []float64{1}, ExactTimes: []*big.Rat{big.NewRat(2, 1)}},
		"whole number of steps":    {Steps: true, Times: []float64{1.5}},
		"below 2/λmax = 2,":        {Steps: true, Rate: big.NewRat(2, 1)},
		"diverges at the rate 3":   {Steps: true, Rate: big.NewRat(3, 1)},
		"ask for steps":            {Rate: big.NewRat(1, 1)},
		"ridge must be":            {Ridge: big.NewRat(-1, 1)},
		"rcond must be":            {RCond: 1},
		"has 1 feature columns":    {Test: y, TestTargets: y},
		"both data and targets":    {Test: x},
		"the targets are 2×2":      {Test: x, TestTargets: x},
		"no \"gelu\" features":     {Features: &verify.RandomFeatures{Kind: "gelu", Width: 1}},
		"width must be":            {Features: &verify.RandomFeatures{Kind: "relu"}},
		"--min-digits":             {Options: verify.Options{MaxBackwardError: 1}},
		"has no times":             {Result: &verify.FlowResult{Coef: x}},
		"not the times that were":  {Times: []float64{1, 2}, Result: &verify.FlowResult{Times: []float64{1, 3}, Coef: x}},
		"must be 1×2, a row for":   {Result: &verify.FlowResult{Times: []float64{1}, Coef: x}},
		"needs a result or a rout": {Options: verify.Options{MinDigits: 1, Routes: []string{}}},
	} {
		if _, err := verify.Flow(t.Context(), x, y, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
