package verify_test

import (
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify"
	"github.com/truedigits/truedigits/verify/internal/soak"
)

// weightedCase is a random regression with weights and several targets.
type weightedCase struct {
	x, y    verify.Data
	weights ratRows // as a diagonal matrix
	options verify.LeastSquaresOptions
}

func randomWeightedCase(rng *rand.Rand) weightedCase {
	rows, cols := 1+rng.IntN(9), 1+rng.IntN(4)
	c := weightedCase{x: randomData(rng, rows, cols, 30), y: randomData(rng, rows, 1+rng.IntN(2), 10), weights: diagonalFrom(rows, 0)}
	if rng.IntN(3) == 0 {
		c.y = randomTargets(rng, c.x)
	}
	c.options = verify.LeastSquaresOptions{Intercept: rng.IntN(2) == 0, Ridge: randomRidge(rng)}
	c.options.Routes = []string{}
	c.options.InterceptNorm = []string{"inside", "outside"}[rng.IntN(2)]
	if rng.IntN(3) > 0 {
		w := mat.NewDense(rows, 1, nil)
		w.Apply(func(i, _ int, _ float64) float64 { return float64(rng.IntN(4)+max(1-i, 0)) * 0.3 }, w)
		weights := maybeFractions(rng, w)
		for i, row := range ratRowsOf(weights) {
			c.weights[i][i] = row[0]
		}
		c.options.Weights = weights
	}
	return c
}

// estimator returns the matrix that takes W·y to the coefficients, and the rank.
func (c weightedCase) estimator() (e ratRows, rank int) {
	design, first := designOf(ratRowsOf(c.x), c.options)
	outside := first == 1 && c.options.InterceptNorm == "outside"
	columns, means := design, ratRows(nil)
	if outside {
		means = c.mean().mul(design)
		columns = design.plus(big.NewRat(-1, 1), c.ones().mul(means)) // its first column is zero
	}
	gram := columns.t().mul(c.weights).mul(columns).plus(c.options.Ridge, diagonalFrom(len(design[0]), 0))
	for _, row := range columns {
		var a ratRows
		a, rank = leastNorm(gram, ratRows{row}.t())
		if outside {
			a[0][0].Sub(new(big.Rat).Inv(c.total()), means.mul(a)[0][0])
			rank++
		}
		e = append(e, a.t()[0])
	}
	return e.t(), rank
}

func (c weightedCase) ones() ratRows {
	return newRatRows(len(c.weights), 1, func(int, int) *big.Rat { return big.NewRat(1, 1) })
}

func (c weightedCase) total() *big.Rat { return c.squares(c.ones()) }

func (c weightedCase) squares(v ratRows) *big.Rat { return v.t().mul(c.weights).mul(v)[0][0] }

// mean is the row that takes a column to its weighted mean.
func (c weightedCase) mean() ratRows {
	return zeroColumn(len(c.weights)).t().plus(new(big.Rat).Inv(c.total()), c.ones().t().mul(c.weights))
}

func TestPropertyStatisticsMatchFractions(t *testing.T) {
	soak.Each(t, 120, func(t *testing.T, rng *rand.Rand) { randomWeightedCase(rng).check(t, rng) })
}

// check takes the covariance from the estimator itself, E·W·Eᵀ, and not from an inverse.
func (c weightedCase) check(t *testing.T, rng *rand.Rand) {
	capped := rng.IntN(4) == 0
	if capped {
		c.options.MaxBits = 130 + rng.IntN(150)
	}
	f, err := verify.LeastSquares(t.Context(), c.x, c.y, c.options)
	if capped && errors.Is(err, verify.ErrNotProved) {
		return
	} else if err != nil {
		t.Fatal(err)
	}
	balls := ballCheck{t, 30, new(big.Rat)}
	if capped { // only that the enclosures hold
		balls.digits = -5000
	}
	design, _ := designOf(ratRowsOf(c.x), c.options)
	e, rank := c.estimator()
	unit, rows := e.mul(c.weights).mul(e.t()), 0
	for i := range c.weights {
		rows += c.weights[i][i].Sign()
	}
	for k, column := range ratRowsOf(c.y).t() {
		y, s := ratRows{column}.t(), f.Reference.Statistics[k]
		a := e.mul(c.weights).mul(y)
		for j, truth := range a.t()[0] {
			balls.holds("a coefficient", f.Reference.Values[k*len(a)+j], truth, floorIf(capped))
		}
		squares, total := c.squares(y.plus(big.NewRat(-1, 1), design.mul(a))), c.squares(y)
		if c.options.Intercept {
			total = c.squares(y.plus(big.NewRat(-1, 1), c.ones().mul(c.mean().mul(y))))
		}
		if (s.RSquared != nil) != (total.Sign() > 0) {
			t.Fatalf("R² is %v, of a total of %v", s.RSquared, total)
		} else if s.RSquared != nil {
			balls.holds("R²", *s.RSquared, new(big.Rat).Sub(big.NewRat(1, 1), new(big.Rat).Quo(squares, total)), tenToThe(-29))
		}
		if c.options.Ridge.Sign() > 0 || capped && squares.Sign() == 0 {
			continue
		}
		if s.Freedom != rows-rank {
			t.Fatalf("%d degrees of freedom, want %d", s.Freedom, rows-rank)
		}
		for j, stderr := range s.StdErr {
			variance := new(big.Rat).Mul(unit[j][j], new(big.Rat).Quo(squares, big.NewRat(int64(s.Freedom), 1)))
			balls.holdsNorm("a standard error", stderr, variance)
		}
	}
}

func floorIf(capped bool) *big.Rat {
	if capped {
		return big.NewRat(1, 1)
	}
	return new(big.Rat)
}

// A result lies a hair to either side of the limit, which only exact numbers can state.
func TestPropertyTrustIsProvedAtItsEdge(t *testing.T) {
	soak.Each(t, 40, func(t *testing.T, rng *rand.Rand) {
		truth := big.NewRat(1+rng.Int64N(1000), 1+rng.Int64N(1000))
		side, digits := int64(2*rng.IntN(2)-1), 1+rng.IntN(12)
		excess := new(big.Rat).Mul(big.NewRat(side, 1), tenToThe(-17-rng.IntN(40)))
		excess.Mul(excess.Add(excess, big.NewRat(1, 1)), tenToThe(-digits))
		exactly := func(x *big.Rat) verify.Data {
			nearest, _ := x.Float64()
			return verify.Data{Dense: oneColumn(nearest), Exact: []*big.Rat{x}, UseExact: true}
		}
		coef := exactly(new(big.Rat).Mul(truth, excess.Add(excess, big.NewRat(1, 1))))
		shared := verify.Options{TrustDigits: float64(digits), Routes: []string{}}
		fit := auditFit(t, oneColumn(1), exactly(truth), verify.LeastSquaresOptions{
			Options: shared, Result: &verify.FitResult{Arrays: map[string]mat.Matrix{"coef": coef}, Precision: verify.Printed(80)},
		}).Routes[0]
		path := auditFlow(t, oneColumn(1), exactly(truth), verify.FlowOptions{
			Options: shared, Result: &verify.FlowResult{Times: []float64{forever}, Coef: coef, Precision: verify.Printed(80)},
		}).Routes[0]
		claims := fit.TrustedValues > 0 || fit.Values[0].Digits >= verify.Number(digits) ||
			path.TrustedTimes > 0 || path.TrustedUntil != nil || path.Times[0].Digits >= verify.Number(digits)
		if side > 0 && claims || fit.Values[0].Digits < verify.Number(digits)-0.001 {
			t.Errorf("side %d of %d digits: %+v, %+v", side, digits, fit, path)
		}
	})
}

// The singular values are 1 and 1/2 ± a hair, or 1/2 itself, in a rotated basis.
func TestPropertyCutKeepsOnlyWhatIsProvedAbove(t *testing.T) {
	soak.Each(t, 24, func(t *testing.T, rng *rand.Rand) {
		side := rng.IntN(3) - 1
		sigma := new(big.Rat).Mul(big.NewRat(int64(side), 1), tenToThe(-20-rng.IntN(100)))
		sigma.Add(sigma, big.NewRat(1, 2))
		x := verify.Data{Dense: mat.NewDense(2, 2, []float64{0.6, 0.8, -0.4, 0.3}), UseExact: true, Exact: []*big.Rat{
			big.NewRat(3, 5), big.NewRat(4, 5), new(big.Rat).Mul(sigma, big.NewRat(-4, 5)), new(big.Rat).Mul(sigma, big.NewRat(3, 5)),
		}}
		path := auditFlow(t, x, oneColumn(1, 2), verify.FlowOptions{Times: []float64{forever}, RCond: 0.5})
		fit := auditFit(t, x, oneColumn(1, 2), verify.LeastSquaresOptions{RCond: new(0.5)})
		want := 1 + max(side, 0)
		if path.Reference.Kept != want || fit.Reference.Kept != want || (len(path.Warnings) > 0) != (side == 0) {
			t.Errorf("side %d: kept %d and %d, with %q", side, path.Reference.Kept, fit.Reference.Kept, path.Warnings)
		}
	})
}

// The coefficients are 1, 10⁻³⁰⁰, …, 10⁻¹⁸⁰⁰, and then a true zero.
func TestLeastSquaresGivesNoDigitsBelowTheCap(t *testing.T) {
	x, y := mat.NewDense(8, 8, nil), mat.NewDense(8, 1, nil)
	for j := range 8 {
		x.Set(j, j, 1)
		if 0 < j && j < 7 {
			x.Set(j, j-1, -1e-300)
		}
	}
	y.Set(0, 0, 1)
	f := auditFit(t, x, y, verify.LeastSquaresOptions{Options: verify.Options{Routes: []string{"qr"}}})
	if v := f.Routes[0].Values; v[6].Digits != 0 || v[7].Digits < 15 || f.Reference.Values[7] != (verify.Enclosure{Mid: "0", Rad: "0"}) {
		t.Errorf("%+v\n%+v", v, f.Reference.Values)
	}
}

func TestQRIsStableAtTheEdgeOfTheRange(t *testing.T) {
	x := mat.NewDense(3, 2, []float64{1e300, 2e300, 3e300, -1e300, 5e299, 1e300})
	r := auditFit(t, x, oneColumn(1e299, 2e299, 4e299), verify.LeastSquaresOptions{}).Routes[0]
	if r.TrustedValues != 2 || !(r.BackwardError < 10) {
		t.Errorf("%+v", r)
	}
}

func TestPropertyQuickFitsMeasureAsFullOnesDo(t *testing.T) {
	quickly := 0
	soak.Each(t, 40, func(t *testing.T, rng *rand.Rand) {
		cols := 1 + rng.IntN(5)
		x := randomData(rng, cols+1+rng.IntN(6), cols, 12)
		y := randomData(rng, x.RawMatrix().Rows, 1, 0)
		o := verify.LeastSquaresOptions{Intercept: rng.IntN(2) == 0, Options: verify.Options{Routes: []string{"svd-scaled"}}}
		full := auditFit(t, x, y, o)
		o.Result = &verify.FitResult{}
		for _, v := range full.Routes[0].Values {
			o.Result.Coef = append(o.Result.Coef, float64(v.Value))
		}
		o.Quick, o.Routes = true, nil
		quick := auditFit(t, x, y, o)
		if quick.Reference.Quick {
			quickly++
		}
		for j, v := range quick.Routes[0].Values {
			low, high, _ := endsOf(t, quick.Reference.Values[j])
			trueLow, trueHigh, _ := endsOf(t, full.Reference.Values[j])
			want := float64(full.Routes[0].Values[j].RelError)
			if low.Cmp(trueHigh) > 0 || high.Cmp(trueLow) < 0 || math.Abs(float64(v.RelError)-want) > want/100+1e-24 {
				t.Errorf("coefficient %d: %v errs by %v, want %v", j, quick.Reference.Values[j], v.RelError, want)
			}
		}
	})
	if quickly < 5 {
		t.Errorf("only %d proofs were quick", quickly)
	}
}

func TestSeveralTargetsFlowAsEachDoes(t *testing.T) {
	x, y := generateExample(t, verify.MatrixRecipe{Kind: "gaussian", Rows: 4, Cols: 6}), mat.NewDense(4, 2, []float64{1, 2, 3, 4, 0, 1, 5, -2})
	o := verify.FlowOptions{Times: []float64{3, forever}, TimeScale: big.NewRat(2, 1), Test: x, TestTargets: y}
	both := auditFlow(t, x, y, o)
	var squares, errs float64
	for k := range 2 {
		alone := verify.FlowOptions{Times: []float64{6}, Test: x, TestTargets: y.ColView(k)}
		p := auditFlow(t, x, y.ColView(k), alone).Reference.Times[0]
		squares += midFloat(p.Norm) * midFloat(p.Norm)
		errs += midFloat(*p.TestError) / 2
	}
	p := both.Reference.Times[0]
	if math.Abs(midFloat(p.Norm)/math.Sqrt(squares)-1) > 1e-14 || math.Abs(midFloat(*p.TestError)/errs-1) > 1e-14 {
		t.Errorf("%+v, want the norm %v and the error %v", p, math.Sqrt(squares), errs)
	}
	factors, err := both.Factors(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	saved := verify.FlowResult{Coef: mat.NewDense(2, 12, factors.Arrays[0].Rounded), Times: factors.Arrays[1].Rounded}
	judged, err := both.With(t.Context(), saved)
	if err != nil || judged.Routes[0].Verdict.Digits < 15 ||
		slices.ContainsFunc(judged.Routes, func(r verify.TrajectoryRoute) bool { return r.TrustedTimes != 2 }) {
		t.Errorf("%v, %+v", err, judged)
	}
}

func TestTargetsBeyondFloat32AreJudged(t *testing.T) {
	// The solution is 10¹⁰⁰, and the result is off by as much as float32 could explain.
	x, y := mat.NewDense(2, 1, []float64{0.1, 0.3}), mat.NewDense(2, 1, []float64{1e99, 3e99})
	found := auditFit(t, x, y, verify.LeastSquaresOptions{Result: &verify.FitResult{Coef: []float64{1.000000002e100}}})
	if v := found.Routes[0].Verdict; v.Digits < 8.6 || v.Digits > 8.8 {
		t.Errorf("got %v digits, want 8.7: %s", v.Digits, v.Summary)
	}
}
