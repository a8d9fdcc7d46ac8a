package verify_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify"
	"github.com/truedigits/truedigits/verify/internal/certify/certifytest"
	"github.com/truedigits/truedigits/verify/internal/soak"
)

// designOf is the matrix that the options make of x.
func designOf(x ratRows, o verify.LeastSquaresOptions) (design ratRows, firstPenalized int) {
	if o.Poly > 0 {
		x = newRatRows(len(x), o.Poly, func(i, j int) *big.Rat {
			power := big.NewInt(int64(j + 1))
			return new(big.Rat).SetFrac(new(big.Int).Exp(x[i][0].Num(), power, nil), new(big.Int).Exp(x[i][0].Denom(), power, nil))
		})
	}
	if !o.Intercept {
		return x, 0
	}
	return append(newRatRows(1, len(x), func(int, int) *big.Rat { return big.NewRat(1, 1) }), x.t()...).t(), 1
}

func TestPropertyLeastSquaresMatchesFractions(t *testing.T) {
	soak.Each(t, 200, func(t *testing.T, rng *rand.Rand) {
		o := verify.LeastSquaresOptions{Intercept: rng.IntN(3) == 0, Ridge: randomRidge(rng)}
		o.Digits, o.MinDigits = []int{3, 30, 30, 100}[rng.IntN(4)], float64(1+rng.IntN(17))
		rows, cols, decades := 1+rng.IntN(8), 1+rng.IntN(6), []float64{4, 40, 40, 400}[rng.IntN(4)]
		if rng.IntN(6) == 0 {
			cols, o.Poly, decades = 1, 1+rng.IntN(5), 8
		}
		x := randomData(rng, rows, cols, decades)
		y := randomTargets(rng, x)
		o.Routes = []string{"svd", "qr", "normal", "svd-scaled"}
		if rng.IntN(5) == 0 {
			o.Precision = verify.Float32
		}
		f, err := verify.LeastSquares(t.Context(), x, y, o)
		if err != nil {
			t.Error(err)
			return
		}
		certifytest.Holds(t, f.Certificate)
		design, first := designOf(ratRowsOf(x), o)
		a, rank := leastNorm(design.t().mul(design).plus(o.Ridge, diagonalFrom(len(design[0]), first)), design.t().mul(ratRowsOf(y)))
		if o.Ridge.Sign() == 0 && *f.Reference.Rank != rank {
			t.Errorf("rank %d, want %d", *f.Reference.Rank, rank)
		}
		balls := ballCheck{t, o.Digits, new(big.Rat)}
		for j, truth := range a.t()[0] {
			balls.holds(f.Names[j], f.Reference.Values[j], truth, new(big.Rat)) // so a zero must be proved
		}
		balls.holdsError("residual", *f.Reference.TrainError, meanSquaredResidual(design, a, ratRowsOf(y)), ratRowsOf(y))
		for i, r := range f.Routes {
			want := checkCoefficients(t, r, a.t()[0], tenToThe(-int(o.MinDigits)))
			if got := f.Gates[0].Verdict; i == 0 && got != want && (got != verify.Undecided || f.Reference.Unresolved == 0) {
				t.Errorf("the gate says %s (%s), want %s", got, f.Gates[0].Detail, want)
			}
		}
	})
}

// checkCoefficients checks the errors that a route reports, and returns the verdict of a gate on them.
func checkCoefficients(t *testing.T, r verify.FitRoute, truths []*big.Rat, limit *big.Rat) verify.Verdict {
	t.Helper()
	verdict, largest := verify.Pass, new(big.Rat)
	for _, truth := range truths {
		if size := new(big.Rat).Abs(truth); size.Cmp(largest) > 0 {
			largest = size
		}
	}
	for j, v := range r.Values {
		if !v.Value.Defined() {
			verdict = verify.Fail
			continue
		}
		distance, scale := new(big.Rat).SetFloat64(float64(v.Value)), new(big.Rat).Abs(truths[j])
		distance.Abs(distance.Sub(distance, truths[j]))
		if scale.Sign() == 0 {
			scale = largest
		} else if want, _ := new(big.Rat).Quo(distance, scale).Float64(); want < 1e300 && !(math.Abs(float64(v.RelError)-want) <= 1e-9*want+1e-29) {
			t.Errorf("%s, coefficient %d: relative error %v, want %v", r.Name, j, v.RelError, want)
		}
		if distance.Cmp(new(big.Rat).Mul(scale, limit)) > 0 {
			verdict = verify.Fail
		}
	}
	if r.Error != "" {
		return verify.Fail
	}
	return verdict
}

// stackedProblem is the plain least-squares problem that the options make of x and y.
func stackedProblem(x, y verify.Data, o verify.LeastSquaresOptions) (*mat.Dense, *mat.VecDense) {
	design, first := designOf(ratRowsOf(x), o)
	rows, cols := len(design), len(design[0])
	ridge, _ := o.Ridge.Float64()
	if ridge > 0 {
		rows += cols - first
	}
	stacked, targets := mat.NewDense(rows, cols, nil), mat.NewVecDense(rows, nil)
	for i, row := range design {
		targets.SetVec(i, y.At(i, 0))
		for j, entry := range row {
			rounded, _ := entry.Float64()
			stacked.Set(i, j, rounded)
		}
	}
	for i := len(design); i < rows; i++ {
		stacked.Set(i, first+i-len(design), math.Sqrt(ridge))
	}
	return stacked, targets
}

// The oracle is the formula of Waldén, Karlson and Sun in float64, which is
// accurate for errors as large as these.
func TestPropertyBackwardErrorMatchesItsFormula(t *testing.T) {
	soak.Each(t, 100, func(t *testing.T, rng *rand.Rand) {
		rows, cols := 1+rng.IntN(7), 1+rng.IntN(5)
		x := randomData(rng, rows, cols, 0)
		y := randomData(rng, rows, 1, 0)
		o := verify.LeastSquaresOptions{Intercept: rng.IntN(2) == 0, Ridge: big.NewRat(int64(rng.IntN(3)), 3)}
		stacked, targets := stackedProblem(x, y, o)
		rows, cols = stacked.Dims()
		a := mat.NewVecDense(cols, nil)
		for j := range cols {
			a.SetVec(j, rng.NormFloat64())
		}
		var svd mat.SVD
		var r mat.VecDense
		svd.Factorize(stacked, mat.SVDNone)
		r.MulVec(stacked, a)
		r.SubVec(targets, &r)
		norm, residual := svd.Values(nil)[0], mat.Norm(&r, 2)
		if norm == 0 || residual == 0 {
			return
		}
		phi := residual / math.Hypot(mat.Norm(a, 2), mat.Norm(targets, 2)/norm)
		projector := mat.NewDense(rows, rows, nil)
		projector.Outer(-phi/(residual*residual), &r, &r)
		for i := range rows {
			projector.Set(i, i, projector.At(i, i)+phi)
		}
		var beside mat.Dense
		beside.Augment(stacked, projector)
		svd.Factorize(&beside, mat.SVDNone)
		want := min(phi, svd.Values(nil)[rows-1]) / norm * 0x1p52

		o.Result = &verify.FitResult{Coef: a.RawVector().Data}
		factor, verdict := 0.999, verify.Fail
		if rng.IntN(2) == 0 {
			factor, verdict = 1.001, verify.Pass
		}
		o.Routes, o.MaxBackwardError = []string{}, want*factor
		f, err := verify.LeastSquares(t.Context(), x, y, o)
		if err != nil {
			t.Error(err)
		} else if got := float64(f.Routes[0].BackwardError); !(math.Abs(got-want) <= 1e-4*want) || f.Gates[0].Verdict != verdict {
			t.Errorf("backward error %v ε and %v, want %v ε and %s", got, f.Gates, want, verdict)
		}
	})
}
