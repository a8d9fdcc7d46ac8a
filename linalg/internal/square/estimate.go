package square

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/precision"
)

// Estimates of norms, which prove nothing.

// IsScaled reports whether the rows or the columns were scaled unequally.
func (f *Factorization) IsScaled() bool {
	return !allEqual(f.scaling.rowExps) || !allEqual(f.scaling.colExps)
}

// Norms has estimates for a matrix and its inverse.
type Norms struct{ Two, InverseTwo, InverseFrobenius precision.Bound }

// EstimateNorms runs the power method, on the matrix as it was given or as it was scaled.
func (f *Factorization) EstimateNorms(ctx context.Context, asScaled bool) (n Norms) {
	const probes, steps = 4, 6
	side, _ := f.a.Dims()
	exps := [2][]int{f.scaling.rowExps, f.scaling.colExps}
	if asScaled {
		exps = [2][]int{unscaled, unscaled}
	}
	random := rand.New(rand.NewPCG(1, 1))
	entries := make([]float64, side*probes)
	for k := range entries {
		entries[k] = random.NormFloat64()
	}
	x := fromFloats(dense.FromSlice(side, probes, entries), fixedBits)
	y, a := x, toFloats(f.a, 0)
	for step := range steps {
		in, out := exps[step%2], exps[1-step%2]
		next := scaled(f.approxSolve(ctx, scaled(x, in, unscaled), step%2 == 1), out, unscaled)
		n.InverseTwo = next.Frobenius().Div(x.Frobenius())
		if step == 0 {
			n.InverseFrobenius = n.InverseTwo.Mul(precision.BoundOf(math.Sqrt(float64(len(f.scaling.rowOf)))))
		}
		x = next

		next = scaled(y, negated(out), unscaled)
		next = fromFloats(dense.Mul(ctx, a, toFloats(next, -next.Top())), fixedBits).Scale(next.Top())
		next = scaled(next, negated(in), unscaled)
		n.Two = next.Frobenius().Div(y.Frobenius())
		y, a = next, a.T()
	}
	return n
}

func negated(exps []int) []int {
	z := make([]int, len(exps))
	for i, exp := range exps {
		z[i] = -exp
	}
	return z
}
