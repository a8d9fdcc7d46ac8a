package linalg

// These tests put the truth on the edge of each ball, at a few bits. All the entries
// of a matrix are equal, and so are all their errors, so that no bound has slack.

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/precision"
)

func filled(rows, cols int, x float64) *mat.Dense {
	a := mat.NewDense(rows, cols, nil)
	a.Apply(func(_, _ int, _ float64) float64 { return x }, a)
	return a
}

// onEdge returns a matrix, and a ball that it is on the edge of. The sides must be squares.
func onEdge(rng *rand.Rand, rows, cols int) (truth, ball *Matrix) {
	mid := float64(1+rng.IntN(63)) / 16
	offset := float64(rng.IntN(3)) / float64(int(1)<<rng.IntN(6))
	radius := precision.BoundOf(offset * math.Sqrt(float64(rows*cols)))
	return FromFloats(filled(rows, cols, mid+offset), Exact), FromFloats(filled(rows, cols, mid), Exact).Widen(radius)
}

func TestPropertyOperationsHoldTheEdge(t *testing.T) {
	forSeeds(t, 400, func(t *testing.T, rng *rand.Rand) {
		ctx := t.Context()
		side := func() int { return []int{1, 4}[rng.IntN(2)] }
		bits := []int{1 + rng.IntN(12), Exact}[rng.IntN(2)]
		rows, inner := side(), side()
		x, xBall := onEdge(rng, rows, inner)
		y, yBall := onEdge(rng, inner, side())
		z, zBall := onEdge(rng, rows, inner)
		factor, factorBall := onEdge(rng, 1, 1)
		long := []precision.Ball{precision.FromFloat64(1 + math.Ldexp(rng.Float64(), -rng.IntN(40)))}
		picks := make([]int, 4)

		requireInside(t, "FromFloats", x, FromFloats(x.ApproxFloats(), bits))
		entry := func(int, int) precision.Ball { return factorBall.At(0, 0) }
		requireInside(t, "FromBalls", factor.Pick(picks), FromBalls(4, 1, bits, entry))
		requireInside(t, "Round", x, xBall.Round(bits))
		requireInside(t, "Scale", x.Scale(3), xBall.Scale(3))
		requireInside(t, "Add", Add(x, z), Add(xBall, zBall))
		requireInside(t, "Sub", Sub(x.Scale(1), Sub(zBall.Mid().Scale(1), z)), Sub(xBall.Scale(1), zBall))
		requireInside(t, "Pick", x.Pick(picks), xBall.Pick(picks))
		requireInside(t, "Stack", Stack(x, z), Stack(xBall, zBall))
		requireInside(t, "Mul", Mul(ctx, x, y, Exact), Mul(ctx, xBall, yBall, bits))
		requireInside(t, "Gram", Gram(ctx, x, Exact), Gram(ctx, xBall, bits))
		requireInside(t, "ScaleRows", x.ScaleRows([]precision.Ball{factor.At(0, 0)}, Exact),
			xBall.ScaleRows([]precision.Ball{factorBall.At(0, 0)}, bits))
		requireInside(t, "ScaleRows by a long factor", x.ScaleRows(long, Exact), xBall.ScaleRows(long, bits))
		square := RowDots(x, x)[0]
		if !RowDots(xBall, zBall)[0].Contains(RowDots(x, z)[0]) || !xBall.At(0, 0).Contains(x.At(0, 0)) {
			t.Fatal("UNSOUND: RowDots or At")
		}
		if norm := square.MinAbs().SqrtDown(); xBall.RowNorms()[0].Less(norm) || xBall.Norm().Less(norm) {
			t.Fatal("UNSOUND: a norm")
		}
	})
}

func scalar(mid, radius float64) *Matrix {
	return FromFloats(filled(1, 1, mid), Exact).Widen(precision.BoundOf(radius))
}

// With a = 1 ± ⅛, the solution of a·z = 7 reaches 8, which is the bound exactly.
func TestSolveHoldsTheEdge(t *testing.T) {
	inverse, err := Invert(t.Context(), scalar(1, 0.125), 50)
	if err != nil {
		t.Fatal(err)
	}
	requireInside(t, "Solve", scalar(8, 0), inverse.Solve(t.Context(), scalar(7, 0), 50))
	requireInside(t, "Solve", scalar(16, 0), inverse.Solve(t.Context(), scalar(7, 7), 50))
	if _, err := Invert(t.Context(), scalar(1, 1), 50); err == nil {
		t.Error("UNSOUND: 1 ± 1 is called invertible")
	}
}

// Float64 sees neither these operands' last bits nor their product's.
func TestAContractionInFloatsHoldsTheEdge(t *testing.T) {
	for _, a := range []*Matrix{Add(scalar(1, 0), scalar(0x1p-55, 0)), scalar(3, 0), scalar(5, 0x1p-30)} {
		x := scalar(1/a.At(0, 0).Float64(), 0)
		farthest := Add(a.Mid(), scalar(a.rad.Float64(), 0))
		distance := Sub(Identity(1), Mul(t.Context(), x, farthest, Exact)).At(0, 0).MinAbs()
		if bound := floatContraction(t.Context(), x, a); distance.IsZero() || bound.Less(distance) || bound.IsInf() {
			t.Errorf("UNSOUND: the distance is %v, and its bound %v", distance, bound)
		}
	}
}

func TestABasisHoldsTheEdge(t *testing.T) {
	errs := []precision.Bound{precision.BoundOf(3), precision.BoundOf(4)}
	b := newBasis(Identity(2).Widen(precision.BoundOf(1)), []Group{{0, 1}, {1, 2}}, errs)
	if b.Errors[1].Less(precision.BoundOf(5)) || b.Vectors.Radius().Less(precision.BoundOf(6)) {
		t.Errorf("UNSOUND: errors %v, radius %v", b.Errors, b.Vectors.Radius())
	}
}

func TestLongVectorsHaveEveryTermOfTheirBoundsOnTheEdge(t *testing.T) {
	// The row (¼, 1) has α = 1/16, and s = ¼ along (1, 0).
	row := FromFloats(mat.NewDense(1, 2, []float64{0.25, 1}), Exact)
	err := complementError(t.Context(), row, Identity(2).Rows(0, 1).T(), 50)
	if err.Less(precision.BoundOf(1.0/16 + 0.5)) {
		t.Errorf("UNSOUND: the complement's error is %v", err)
	}
	d := mustSVD(t, mat.NewDense(3, 2, []float64{1, 2, 3, 4, 5, 7}), Options{Digits: 1, MaxBits: 24})
	sigma := d.Values[1]
	needed := d.proof.blocks[1].ImageError().AddDown(sigma.Rad().DivDown(sigma.MaxAbs()))
	if got := d.Left(t.Context(), 2).Errors[1]; got.Less(needed) {
		t.Errorf("UNSOUND: the error is %v, not %v", got, needed)
	}
}
