package verify

import (
	"math/big"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// The 5×5 grid has 12 pairs of opposite points on 8 lines. The ranks are
// those that mpmath finds at 400 digits.
func TestOppositePointsGiveProvedZeros(t *testing.T) {
	grid := mat.NewDense(25, 2, nil)
	grid.Apply(func(i, j int, _ float64) float64 { return float64([]int{i / 5, i % 5}[j] - 2) }, grid)
	star := mat.NewDense(6, 2, []float64{1, 0, -1, 0, 0, 1, 0, -1, 1, 1, -1, -1})
	for _, c := range []struct {
		x        *mat.Dense
		kernel   string
		noCenter bool
		rank     int
	}{
		{grid, "arccos", true, 8 + 2}, {grid, "arccos", false, 8 + 2}, {grid, "sigmoid", false, 12},
		{star, "arccos", true, 5}, {star, "arccos", false, 4},
		{mat.NewDense(5, 1, []float64{-2, -1, 0, 1, 2}), "sigmoid", true, 2},
	} {
		o := SpectrumOptions{Kernel: Kernel{Name: c.kernel, Coef0: new(big.Rat)}, NoCenter: c.noCenter}
		if r := mustAudit(t, KernelPCA, c.x, o).Reference; r.Rank == nil || *r.Rank != c.rank || r.Unresolved > 0 {
			t.Errorf("%s: want rank %d, got %+v", c.kernel, c.rank, r)
		}
	}
}

// The float64 mean of six times 0.1 is not 0.1.
func TestStandardizingLeavesAConstantColumnAlone(t *testing.T) {
	x := mat.NewDense(6, 2, []float64{1, 0.1, 2, 0.1, 4, 0.1, 8, 0.1, 3, 0.1, 5, 0.1})
	for _, r := range mustAudit(t, PCA, x, SpectrumOptions{Standardize: true}).Routes {
		if r.TrustedValues != 2 {
			t.Errorf("%s finds %g for a true zero", r.Name, r.Values[1].Value)
		}
	}
}

func TestNoStepIsBlamedForWhatItDidNotDo(t *testing.T) {
	if r := spectrumRoute(t, mustAudit(t, SVD, mat.NewDense(3, 2, nil), SpectrumOptions{}), "gram"); r.Cause != "" {
		t.Errorf("the Gram matrix of zeros is exact, but the cause is %q", r.Cause)
	}
	const least = 0x1p-1074 // the value is 5√2 of it, and the nearest float64 is 7
	r := spectrumRoute(t, mustAudit(t, SVD, mat.NewDense(2, 1, []float64{5 * least, 5 * least}), SpectrumOptions{}), "svd")
	if r.Values[0].Value != 7*least || r.Blame != BlameProblem {
		t.Errorf("value %g, blame %q", r.Values[0].Value, r.Blame)
	}
}

func TestASkippedComponentIsNamed(t *testing.T) {
	a := mat.NewDiagDense(4, []float64{4, 3, 2, 1})
	skipsOne := mat.NewDense(4, 3, []float64{1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1})
	found := mustAudit(t, SVD, a, SpectrumOptions{Result: &Result{Values: []float64{4, 3, 1}, U: skipsOne, Vh: skipsOne.T()}})
	if flags := strings.Join(found.Routes[0].Verdict.Flags, " "); flags != "--which 1-2,4" || found.Routes[0].TrustedComponents != 2 {
		t.Errorf("the third component is the fourth, but the flags are %q", flags)
	}
}
