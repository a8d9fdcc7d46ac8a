package linalg

import (
	"context"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/precision"
)

func randomFloats(rng *rand.Rand, rows, cols int) *mat.Dense {
	a := mat.NewDense(rows, cols, nil)
	a.Apply(func(_, _ int, _ float64) float64 { return math.Ldexp(rng.NormFloat64(), rng.IntN(30)) }, a)
	return a
}

// requireInside needs the exact matrix to be within the ball's radius in the
// 2-norm, which gonum finds for the scaled difference.
func requireInside(t *testing.T, what string, exact, ball *Matrix) {
	t.Helper()
	difference := Sub(exact, ball.Mid())
	if !exact.rad.IsZero() {
		t.Fatalf("%s: the exact result has radius %v", what, exact.rad)
	}
	if difference.IsZero() {
		return
	}
	exp := difference.Norm().Exp()
	var svd mat.SVD
	svd.Factorize(difference.Scale(-exp).ApproxFloats(), mat.SVDNone)
	if distance := precision.BoundOf(svd.Values(nil)[0] * (1 - 1e-12)).Scale(exp); ball.rad.Less(distance) {
		t.Fatalf("%s: UNSOUND: %v away, with radius %v", what, distance, ball.rad)
	}
}

func TestPropertyOperationsContainTheExactResult(t *testing.T) {
	forSeeds(t, 400, func(t *testing.T, rng *rand.Rand) {
		ctx, bits := t.Context(), func() int { return 1 + rng.IntN(90) }
		rows, inner, cols := 1+rng.IntN(9), 1+rng.IntN(9), 1+rng.IntN(9)
		a, b := randomFloats(rng, rows, inner), randomFloats(rng, inner, cols)
		x, y := FromFloats(a, Exact), FromFloats(b, Exact)
		xBall, yBall := FromFloats(a, bits()), FromFloats(b.T(), bits()).T()
		factors, factorBalls, picks := make([]precision.Ball, rows), make([]precision.Ball, rows), make([]int, 2*rows)
		for i := range factors {
			factors[i] = precision.FromFloat64(rng.NormFloat64())
			factorBalls[i], picks[i] = factors[i].Round(uint(1+bits())), rng.IntN(rows)
		}
		short := func(i, j int) precision.Ball { return x.At(i, j).Round(20) }
		requireInside(t, "FromBalls", x, FromBalls(rows, inner, bits(), short))
		requireInside(t, "Round", x, xBall.Round(bits()))
		requireInside(t, "Add", x.Scale(1), Add(xBall, xBall))
		requireInside(t, "Pick", x.Pick(picks), xBall.Pick(picks))
		requireInside(t, "Stack", Stack(x, y.T(), x), Stack(xBall, yBall.T(), xBall))
		requireInside(t, "Mul", Mul(ctx, x, y, Exact), Mul(ctx, xBall, yBall, bits()))
		requireInside(t, "Gram", Mul(ctx, x.T(), x, Exact), Gram(ctx, xBall, bits()))
		requireInside(t, "ScaleRows", x.ScaleRows(factors, Exact), xBall.ScaleRows(factorBalls, bits()))
		requireInside(t, "ScaleRows by one", x.ScaleRows(factors[:1], Exact), xBall.ScaleRows(factorBalls[:1], bits()))
		for i, dot := range RowDots(xBall, xBall) {
			if !dot.Contains(RowDots(x, x)[i]) {
				t.Fatalf("RowDots: UNSOUND: %v is not in %v", RowDots(x, x)[i], dot)
			}
		}
	})
}

func TestIntegersHaveNoCommonPowerOfTwo(t *testing.T) {
	m := Add(FromFloats(mat.NewDense(1, 2, []float64{-1.25, 5.75}), Exact), FromFloats(filled(1, 2, -0.25), Exact))
	entry, exp := m.Integers()
	first, second := entry(new(big.Int), 0, 0), entry(new(big.Int), 0, 1)
	if exp != -1 || first.Int64() != -3 || second.Int64() != 11 {
		t.Errorf("−1.5 and 5.5 are %v and %v times 2^%d", first, second, exp)
	}
}

func TestUnusableInputGivesAnInfiniteRadius(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, m := range map[string]*Matrix{
		"NaN":       FromFloats(mat.NewDense(1, 2, []float64{1, math.NaN()}), 60),
		"Inf":       FromFloats(mat.NewDense(1, 2, []float64{math.Inf(-1), 1}), 60),
		"cancelled": Mul(cancelled, Identity(9), Identity(9), Exact),
	} {
		if !m.Radius().IsInf() {
			t.Errorf("%s: radius %v", name, m.Radius())
		}
	}
}
