package svm

import (
	"errors"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/kernel"
)

// steepProblem has kernel values that span hundreds of orders of magnitude.
func steepProblem() Problem {
	rng := rand.New(rand.NewPCG(1, 1))
	x, y := mat.NewDense(24, 2, nil), make([]int, 24)
	for i := range y {
		y[i] = i%2*2 - 1
		x.SetRow(i, []float64{rng.NormFloat64() + float64(y[i])/2, rng.NormFloat64()})
	}
	poly := kernel.Kernel{Name: kernel.Poly, Gamma: big.NewRat(1, 2), Coef0: new(big.Rat), Degree: 200}
	return Problem{X: exact.FromFloats(x), Floats: x, Y: y, Kernel: poly, Costs: slices.Repeat([]*big.Rat{whole(1)}, len(y))}
}

func TestSteepKernelIsProvedInBallsOrGivenUp(t *testing.T) {
	d, _ := merge(t.Context(), steepProblem())
	prove := func(seconds float64) (*Reference, error) {
		return (&prover{dual: d, limits: Limits{Digits: 30}, effort: &effort{seconds}}).run(t.Context(), d.guessInFloats(t.Context(), nil))
	}
	if r, err := prove(2); err != nil || r.Exact || r.Unresolved() > 0 {
		t.Errorf("want a proof in balls, got %v", err)
	}
	if _, err := prove(0.002); !errors.Is(err, linalg.ErrNotProved) || !strings.Contains(err.Error(), "--max-bits") {
		t.Errorf("want the limit on work, got %v", err)
	}
}
