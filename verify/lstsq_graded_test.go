package verify_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify"
	"github.com/truedigits/truedigits/verify/internal/soak"
)

// gradedCase has a column that is far larger or smaller than the others, or one such cell.
func gradedCase(rng *rand.Rand) weightedCase {
	cols := 2 + rng.IntN(3)
	rows := cols + 2 + rng.IntN(3)
	x := randomData(rng, rows, cols, 0).Dense
	j, scale := rng.IntN(cols), math.Pow(10, []float64{-120, -50, 50, 120}[rng.IntN(4)])
	if rng.IntN(3) == 0 {
		x.Set(rng.IntN(rows), j, -1.7e308)
	} else {
		for i := range rows {
			x.Set(i, j, x.At(i, j)*scale)
		}
	}
	c := weightedCase{x: maybeFractions(rng, x), weights: diagonalFrom(rows, 0)}
	c.y = randomTargets(rng, c.x)
	c.options = verify.LeastSquaresOptions{Intercept: rng.IntN(2) == 0, Ridge: randomRidge(rng)}
	c.options.Routes = []string{}
	c.options.InterceptNorm = []string{"inside", "outside"}[rng.IntN(2)]
	return c
}

func TestPropertyGradedStatisticsMatchFractions(t *testing.T) {
	soak.Each(t, 40, func(t *testing.T, rng *rand.Rand) { gradedCase(rng).check(t, rng) })
}

// The columns (0, 0, s, s), (1, 1, 0, 0) and (1, −1, 0, 0) are orthogonal, and the last two
// share a singular value. So a = (3/s, 2, −1), and a cut-off keeps only the first.
func TestGradedColumnsTakeOneProof(t *testing.T) {
	const scale, bitsOfGram = 0x1p1000, 2000
	x := mat.NewDense(4, 3, []float64{0, 1, 1, 0, 1, -1, scale, 0, 0, scale, 0, 0})
	f := auditFit(t, x, mat.NewDense(4, 1, []float64{1, 3, 2, 4}), verify.LeastSquaresOptions{})
	balls, zero := ballCheck{t, 30, new(big.Rat)}, new(big.Rat)
	first := new(big.Rat).SetFloat64(3 / scale)
	for j, truth := range []*big.Rat{first, big.NewRat(2, 1), big.NewRat(-1, 1)} {
		balls.holds("a coefficient", f.Reference.Values[j], truth, zero)
	}
	for j, truth := range []*big.Rat{first, zero, zero} {
		balls.holds("a cut coefficient", f.Cutoffs[0].Values[j], truth, first)
	}
	balls.holds("the training error", *f.Reference.TrainError, big.NewRat(1, 2), zero)
	if f.Reference.Bits > bitsOfGram*5/4 {
		t.Errorf("the proof took %d bits", f.Reference.Bits)
	}
}

// With x = (s·u, v) the fitted values and the scaled covariance do not depend on s.
func TestGradedColumnsMeasureFittedValuesAndCovariance(t *testing.T) {
	const scale = 0x1p400
	x := mat.NewDense(4, 2, []float64{scale, 0, scale, 1, scale, 1, scale, 2})
	y := mat.NewDense(4, 1, []float64{1, 1, 3, 3})
	result := &verify.FitResult{Coef: []float64{1 / scale, 1}, Arrays: map[string]mat.Matrix{
		"fitted": mat.NewDense(4, 1, []float64{1, 2, 2, 3}),
		"cov":    mat.NewDense(2, 2, []float64{0.75 / scale / scale, -0.5 / scale, -0.5 / scale, 0.5}),
	}}
	o := verify.LeastSquaresOptions{Result: result}
	o.Routes = []string{}
	digits := auditFit(t, x, y, o).Routes[0].Statistics
	if !(digits["fitted"] >= 30 && digits["cov"] >= 30) {
		t.Errorf("exact statistics have the digits %v", digits)
	}
}

// NumPy keeps only the direction of a column that dwarfs the others.
func TestGradedColumnsShowACutOff(t *testing.T) {
	const scale = 1e60
	x := mat.NewDense(4, 3, []float64{1, scale, 2, 3, scale, -1, 0, scale, 1, 2, scale, 5})
	y := mat.NewDense(4, 1, []float64{1, 2, 4, 3})
	// With the mean 2.5 of y, that is 2.5·x̄/scale².
	cut := []float64{2.5 * 1.5 / scale / scale, 2.5 / scale, 2.5 * 1.75 / scale / scale}
	o := verify.LeastSquaresOptions{Result: &verify.FitResult{Coef: cut}}
	o.Routes = []string{}
	if verdict := auditFit(t, x, y, o).Routes[0].Verdict; verdict.Cause != "cutoff" {
		t.Errorf("the verdict is %+v", verdict)
	}
}
