package verify_test

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify"
)

func auditFit(t testing.TB, x, y mat.Matrix, o verify.LeastSquaresOptions) *verify.Fit {
	t.Helper()
	f, err := verify.LeastSquares(t.Context(), x, y, o)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func ExampleLeastSquares() {
	x := mat.NewDense(4, 1, []float64{-1, 0, 1, 2})
	y := mat.NewDense(4, 1, []float64{4, 1, 4, 13})
	fit, err := verify.LeastSquares(context.Background(), x, y, verify.LeastSquaresOptions{Intercept: true, Poly: 2})
	if err != nil {
		panic(err)
	}
	for j, value := range fit.Reference.Values {
		fmt.Printf("%s %.4s\n", fit.Names[j], value.Mid)
	}
	// Output:
	// intercept 1.00
	// x1 0
	// x1^2 3.00
}

// incomeAndShare is fitted by 1 + 1e-7·income + 5·share.
func incomeAndShare(scale float64) (x verify.Data, y *mat.Dense) {
	x, y = verify.Data{Dense: mat.NewDense(20, 2, nil), Columns: []string{"income", "share"}}, mat.NewDense(20, 1, nil)
	for i := range 20 {
		income, share := float64(i*i%17+3)*1e7, float64(i*7%10)/10
		x.SetRow(i, []float64{income * scale, share})
		y.Set(i, 0, 1+1e-7*income+5*share)
	}
	return x, y
}

func TestLeastSquaresListsWhatScikitLearnDrops(t *testing.T) {
	x, y := incomeAndShare(1)
	f := auditFit(t, x, y, verify.LeastSquaresOptions{Intercept: true})
	if len(f.Cutoffs) != 1 {
		t.Fatalf("%+v", f.Cutoffs)
	}
	c := f.Cutoffs[0]
	d := c.Directions[0]
	if c.Name != "scikit-learn" || !c.Centered || c.Dropped != 1 || f.Names[c.Worst] != "share" || math.Abs(midFloat(c.Values[2])) > 1e-9 ||
		len(d.Terms) != 1 || d.Terms[0].Name != "share" || math.Abs(float64(d.Coefficient)-5) > 1e-9 {
		t.Errorf("%+v", c)
	}
}

func TestLeastSquaresFindsTheCauseAndARemedy(t *testing.T) {
	x, y := incomeAndShare(1e12)
	o := verify.LeastSquaresOptions{Intercept: true}
	o.Routes = []string{"svd", "svd-scaled"}
	f := auditFit(t, x, y, o)
	if svd := f.Routes[0]; svd.Cause != verify.CauseCutoff || svd.RoundingError > 1e-12 || f.Routes[1].TrustedValues != 3 || f.Remedies[0].TrustedComponents != 3 {
		t.Errorf("%+v\n%+v", f.Routes, f.Remedies)
	}

	hilbert := generateExample(t, verify.MatrixRecipe{Kind: "hilbert", Rows: 10, Cols: 7})
	f = auditFit(t, hilbert.Slice(0, 10, 0, 6), hilbert.ColView(6), verify.LeastSquaresOptions{Options: verify.Options{TrustDigits: 6}})
	if qr, normal := f.Routes[0], f.Routes[2]; qr.Blame != verify.BlameNone || normal.Cause != verify.CauseForming || normal.Blame != verify.BlameAlgorithm {
		t.Errorf("qr: %+v\nnormal: %+v", qr, normal)
	}

	o = verify.LeastSquaresOptions{Options: verify.Options{Precision: verify.Float32}}
	f = auditFit(t, mat.NewDense(2, 2, []float64{1, 1, 1, 1.000001}), oneColumn(1, 2), o)
	if qr := f.Routes[0]; qr.Cause != verify.CauseInput || f.RoundedDigits[0] > 2 || !strings.Contains(f.Remedies[len(f.Remedies)-1].Flags, "float64") {
		t.Errorf("%+v, %v, %+v", qr, f.RoundedDigits, f.Remedies)
	}
}

func TestLeastSquaresRoutesAgreeWithTheReference(t *testing.T) {
	for _, cols := range []int{3, 12} {
		x, y := generateExample(t, verify.MatrixRecipe{Kind: "gaussian", Rows: 7, Cols: cols}), oneColumn(1, 5, 2, 0, 3, 3, 9)
		for _, o := range []verify.LeastSquaresOptions{{}, {Intercept: true}, {Ridge: big.NewRat(1, 3)}, {Intercept: true, Ridge: big.NewRat(2, 1)}} {
			for _, r := range auditFit(t, x, y, o).Routes {
				if !(r.RelError < 1e-13) || r.BackwardError > 100 {
					t.Errorf("%d columns, %+v: %+v", cols, o, r)
				}
			}
		}
	}
}

// The coefficient is far below the first working precision, yet not zero.
func TestLeastSquaresTellsTinyFromZero(t *testing.T) {
	x := mat.NewDense(4, 3, []float64{1, 1, 0, 1, -1, 0, 0, 1, 0, 0, 0, 1})
	f := auditFit(t, x, oneColumn(1, 1, 3e-300, 0), verify.LeastSquaresOptions{})
	if v := f.Reference.Values; math.Abs(midFloat(v[1])/1e-300-1) > 1e-15 || v[2] != (verify.Enclosure{Mid: "0", Rad: "0"}) || f.Reference.Unresolved != 0 {
		t.Errorf("%+v", f.Reference)
	}
}

func TestLeastSquaresRefusesBadInput(t *testing.T) {
	x, y := mat.NewDense(2, 2, []float64{2, 0, 0, 1}), oneColumn(1, 1)
	for want, o := range map[string]verify.LeastSquaresOptions{
		"needs one predictor":  {Poly: 2},
		"degree must be":       {Poly: 1000},
		"rcond must be":        {RCond: new(math.NaN())},
		"the intercept first":  {Intercept: true, Result: &verify.FitResult{Coef: []float64{1, 2, 3, 4}}},
		"there is no route \"": {Options: verify.Options{Routes: []string{"lu"}}},
	} {
		if _, err := verify.LeastSquares(t.Context(), x, y, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
