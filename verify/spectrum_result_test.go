package verify

import (
	"math"
	"math/big"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func exactFloat(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }

// gonumResult is a sound SVD, with factors that a test may change.
func gonumResult(a mat.Matrix, kind mat.SVDKind) (r *Result, u, v *mat.Dense) {
	var svd mat.SVD
	svd.Factorize(a, kind)
	u, v = new(mat.Dense), new(mat.Dense)
	svd.UTo(u)
	svd.VTo(v)
	return &Result{Values: svd.Values(nil), U: u, Vh: v.T()}, u, v
}

func negateColumn(x *mat.Dense, j int) {
	column := x.ColView(j).(*mat.VecDense)
	column.ScaleVec(-1, column)
}

func TestGatesOnSoundAndSpoiledResults(t *testing.T) {
	a := generated(t, MatrixRecipe{Kind: "spectrum", Rows: 22, Cols: 18, Decades: 17})
	_, otherU, otherV := gonumResult(generated(t, MatrixRecipe{Kind: "gaussian", Rows: 22, Cols: 18}), mat.SVDThin)
	for _, c := range []struct {
		name           string
		spoil          func(r *Result, u, v *mat.Dense)
		stable, digits Verdict // of all components, and of the top five
		says           string
	}{
		{"sound", func(*Result, *mat.Dense, *mat.Dense) {}, Pass, Pass, ""},
		{"both flipped", func(_ *Result, u, v *mat.Dense) { negateColumn(u, 0); negateColumn(v, 0) }, Pass, Pass, ""},
		{"values only", func(r *Result, _, _ *mat.Dense) { r.U, r.Vh = nil, nil }, Pass, Pass, "left vectors"},
		{"only Vh", func(r *Result, _, _ *mat.Dense) { r.U = nil }, Pass, Pass, "left vectors"},
		{"full U", func(r *Result, _, _ *mat.Dense) { _, r.U, _ = gonumResult(a, mat.SVDFull) }, Pass, Pass, ""},
		{"top six", func(r *Result, _, _ *mat.Dense) { r.Values = r.Values[:6] }, Pass, Pass, "components 7 to 18"},
		{"one flipped", func(_ *Result, u, _ *mat.Dense) { negateColumn(u, 2) }, Fail, Pass, "vector 3"},
		{"2U", func(_ *Result, u, _ *mat.Dense) { u.Scale(2, u) }, Fail, Pass, "UᵀU − I"},
		{"other vectors", func(r *Result, _, _ *mat.Dense) { r.U, r.Vh = otherU, otherV.T() }, Fail, Fail, "left vector 1 has"},
		{"only another Vh", func(r *Result, _, _ *mat.Dense) { r.U, r.Vh = nil, otherV.T() }, Fail, Fail, "AᵀAV"},
		{"one value", func(r *Result, _, _ *mat.Dense) { r.Values[3] *= 1 + 1e-6 }, Fail, Fail, "value 4 has 6.00"},
		{"NaN", func(_ *Result, _, v *mat.Dense) { v.Set(1, 2, math.NaN()) }, Fail, Fail, "entry 2 of vector 3 is NaN"},
		{"V for Vh", func(r *Result, _, v *mat.Dense) { r.Vh = v }, Fail, Fail, "Vh looks transposed"},
		{"squares", func(r *Result, _, _ *mat.Dense) {
			for j, v := range r.Values {
				r.Values[j] = v * v
			}
		}, Fail, Fail, "eigenvalues of the Gram matrix"},
	} {
		r, u, v := gonumResult(a, mat.SVDThin)
		c.spoil(r, u, v)
		stable := mustAudit(t, SVD, a, SpectrumOptions{Result: r, Options: Options{Routes: []string{}, MaxBackwardError: 200}})
		digits := mustAudit(t, SVD, a, SpectrumOptions{Result: r, Top: 5, Options: Options{Routes: []string{}, MinDigits: 9}})
		said := strings.Join(append(stable.Warnings, stable.Routes[0].NotChecked...), ";") + stable.Gates[0].Detail + digits.Gates[1].Detail +
			stable.Routes[0].Verdict.Summary
		if stable.Gates[0].Verdict != c.stable || digits.Gates[1].Verdict != c.digits || !strings.Contains(said, c.says) {
			t.Errorf("%s: %s and %s, saying %q", c.name, stable.Gates[0].Verdict, digits.Gates[1].Verdict, said)
		}
	}
}

// Eigenvectors turned by θ leave a residual of exactly gap·sin θ, twice over, so
// that the Frobenius norm and the longest row would both decide wrongly.
func TestTheStabilityGateUsesThe2Norm(t *testing.T) {
	const theta = 0x1p-40
	a := mat.NewDiagDense(4, []float64{1, 1, 0, 0})
	q := mat.NewDense(4, 4, []float64{1, 0, -theta, -theta, 0, 1, -theta, -theta, theta, theta, 1, 0, theta, theta, 0, 1})
	const backward = 2 * theta / 0x1p-52
	for limit, want := range map[float64]Verdict{backward * 0.999: Fail, backward * 1.001: Pass} {
		found := mustAudit(t, Eig, a, SpectrumOptions{Result: &Result{Values: []float64{1, 1, 0, 0}, U: q}, Options: Options{MaxBackwardError: limit}})
		if estimate := float64(found.Routes[0].BackwardError); found.Gates[0].Verdict != want || math.Abs(estimate/backward-1) > 1e-6 {
			t.Errorf("limit %g: %+v, estimate %g", limit, found.Gates[0], estimate)
		}
	}
}

func TestAnglesKnowClustersRepeatsAndZeros(t *testing.T) {
	const small = 0x1p-70
	values := []float64{2, 2, 1 + 0x1p-40, 1, 0}
	a := mat.NewDense(6, 5, nil)
	a.Copy(mat.NewDiagDense(5, values))
	u := mat.NewDense(6, 5, []float64{
		-3, 4, 0, 0, small,
		4, 3, 0, 0, 0,
		0, 0, 0.6, 0.8, 0,
		0, 0, -0.8, 0.6, 0,
		0, 5 * small, 0, 0, 0.6,
		0, 0, small, 0, 0.8,
	})
	r := mustAudit(t, SVD, a, SpectrumOptions{Result: &Result{Values: values, U: u}}).Routes[0]
	for j, want := range [][2]float64{{0, 0}, {small, small}, {0.8, small}, {0.8, 0}, {small, small}} {
		for k, got := range []Number{r.Values[j].LeftSin, r.Values[j].ClusterSin} {
			if !(math.Abs(float64(got)-want[k]) <= 1e-9*want[k]+1e-31) {
				t.Errorf("vector %d: sine %g, want %g", j+1, got, want[k])
			}
		}
	}
}

func TestScoreErrorCountsLengthAndAngle(t *testing.T) {
	x := mat.NewDense(4, 1, []float64{1, -1, 0, 0})
	u := mat.NewDense(4, 1, []float64{-1.003, 1.003, 0.004, -0.004})
	c := mustAudit(t, PCA, x, SpectrumOptions{Result: &Result{Values: []float64{1}, U: u}}).Routes[0].Values[0]
	if math.Abs(float64(c.ScoreError)-0.005) > 1e-12 {
		t.Errorf("score error %g", c.ScoreError)
	}
}

func TestGatesThatCountOrCannotDecide(t *testing.T) {
	a := mat.NewDense(2, 2, []float64{3, 4e-200, 4, -3e-200})
	gate := func(values []float64, o SpectrumOptions) Verdict {
		o.Result = &Result{Values: values}
		return mustAudit(t, SVD, a, o).Gates[0].Verdict
	}
	digits := func(maxBits int) SpectrumOptions {
		return SpectrumOptions{Options: Options{MinDigits: 9, MaxBits: maxBits}}
	}
	for name, c := range map[string][2]Verdict{
		"too few":           {gate([]float64{5}, SpectrumOptions{Top: 2}), Fail},
		"right":             {gate([]float64{5, 5e-200}, digits(0)), Pass},
		"below the cap":     {gate([]float64{5, 5e-200}, digits(200)), Undecided},
		"far above the cap": {gate([]float64{5, 1e-3}, digits(200)), Fail},
	} {
		if c[0] != c[1] {
			t.Errorf("%s: %s, not %s", name, c[0], c[1])
		}
	}
}

func TestResultsOfTheWrongShapeAreRefused(t *testing.T) {
	a := mat.NewDense(2, 3, []float64{1, 2, 3, 4, 5, 6})
	for says, r := range map[string]Result{
		"no values":              {},
		"eigenvalues of a Gram":  {Values: []float64{3, 2, 1}},
		"looks transposed":       {Values: []float64{2, 1}, Vh: mat.NewDense(3, 2, nil)},
		"the result for this in": {Values: []float64{2, 1}, U: mat.NewDense(5, 2, nil)},
	} {
		if _, err := SVD(t.Context(), a, SpectrumOptions{Result: &r}); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("error %v does not say %q", err, says)
		}
	}
}
