package quick

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
)

// checkSystem holds the solution and the determinant to the full engine's.
func checkSystem(t *testing.T, a, b *mat.Dense, system *System, solution *Solution, candidate *mat.Dense) {
	t.Helper()
	ctx, exact := t.Context(), linalg.FromFloats(a, linalg.Exact)
	inverse, err := linalg.Invert(ctx, linalg.Gram(ctx, exact, linalg.Exact), 4000)
	if err != nil {
		t.Fatalf("the columns are not independent: %v", err)
	}
	truth := inverse.Solve(ctx, linalg.Mul(ctx, exact.T(), linalg.FromFloats(b, linalg.Exact), linalg.Exact), 1500)
	for c, column := range solution.Columns {
		for j, x := range column {
			if !x.Overlaps(truth.At(j, c)) {
				t.Fatalf("entry (%d, %d) is %v, not %v", j, c, truth.At(j, c), x)
			}
			err := x.Sub(precision.FromFloat64(candidate.At(j, c)), oracleBits).Div(x, oracleBits)
			if solution.Sharp && !isSharp(err) {
				t.Fatalf("the error of entry (%d, %d) is only known as %v", j, c, err)
			}
		}
	}
	var logDet precision.Ball
	for _, value := range newOracle(t, linalg.FloatSource(a), false).Values {
		logDet = logDet.Add(precision.Log(value, oracleBits), oracleBits)
	}
	if got := system.LogDet(ctx); !got.Overlaps(logDet) || precision.BoundOf(1e-9).Less(got.Rad()) {
		t.Fatalf("the log-determinant is %v, not %v", logDet, got)
	}
}

func TestPropertySolutionsAreThoseOfTheFullEngine(t *testing.T) {
	for seed := range cases(t, 80) {
		rng := rand.New(rand.NewPCG(uint64(seed), 2))
		f, cols := families[seed%len(families)], 1+rng.IntN(12)
		rows := cols + rng.IntN(2)*rng.IntN(20)
		a, b := f.make(rng, rows, cols, false), gaussian(rng, rows, 1+rng.IntN(3))
		if rng.IntN(2) == 0 { // a small residual
			b = product(a, gaussian(rng, cols, b.RawMatrix().Cols))
		}
		var candidate mat.Dense
		if _ = candidate.Solve(a, b); math.IsNaN(0 * mat.Sum(&candidate)) {
			candidate.Zero()
		}
		if rng.IntN(3) == 0 {
			exps := filled(1, cols, func(_, _ int) float64 { return float64(rng.IntN(100) + 600*(seed%3-1)) })
			a.Apply(func(_, j int, x float64) float64 { return math.Ldexp(x, int(exps.At(0, j))) }, a)
			candidate.Apply(func(j, _ int, x float64) float64 { return math.Ldexp(x, -int(exps.At(0, j))) }, &candidate)
		}
		t.Run(fmt.Sprintf("%d %s %dx%d", seed, f.name, rows, cols), func(t *testing.T) {
			mustWork := f.name == "gaussian" || f.name == "graded" || f.name == "clusters"
			system, err := Factor(t.Context(), FromFloats(a))
			if !mustWork && errors.Is(err, linalg.ErrNotProved) {
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			solution, err := system.Solve(t.Context(), FromFloats(b), &candidate)
			if err != nil || mustWork && !solution.Sharp {
				t.Fatalf("the solution is not sharp: %v", err)
			}
			checkSystem(t, a, b, system, solution, &candidate)
		})
	}
}

// ballAround is the matrix a, known only to the radius.
func ballAround(t *testing.T, a *mat.Dense, radius float64) Matrix {
	source := linalg.FloatSource(a)
	source.Enclose = func(context.Context, int) *linalg.Matrix {
		return linalg.FromFloats(a, linalg.Exact).Widen(precision.BoundOf(radius))
	}
	return FromSource(t.Context(), source)
}

func TestSolutionsHoldForEveryMatrixOfABall(t *testing.T) {
	const radius = 0x1p-12
	column := func(entries ...float64) *mat.Dense { return mat.NewDense(len(entries), 1, entries) }
	for name, c := range map[string]struct {
		a, b Matrix
		x    float64
	}{
		"b is larger":  {FromFloats(column(1)), ballAround(t, column(1), radius), 1 + radius},
		"A is smaller": {ballAround(t, column(1), radius), FromFloats(column(1)), 1 / (1 - radius)},
		"A is turned":  {ballAround(t, column(1, 0), radius), FromFloats(column(0, 1)), radius / (1 + radius*radius)},
	} {
		system, err := Factor(t.Context(), c.a)
		if err != nil {
			t.Fatal(err)
		}
		solution, err := system.Solve(t.Context(), c.b, nil)
		if err != nil || !solution.Columns[0][0].Contains(precision.FromFloat64(c.x)) {
			t.Errorf("%s: %v is not in %v: %v", name, c.x, solution.Columns, err)
		}
		logDet := system.LogDet(t.Context())
		if name != "b is larger" && !logDet.Contains(precision.FromFloat64(-radius)) {
			t.Errorf("%s: the log-determinant is not only %v", name, logDet)
		}
	}
	if _, err := Factor(t.Context(), ballAround(t, column(1), 1)); !errors.Is(err, linalg.ErrNotProved) {
		t.Errorf("a ball that holds a singular matrix gives %v", err)
	}
}
