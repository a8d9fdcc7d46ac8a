package trajectory

import (
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/testmatrix"
)

// hardPoints have entries of very different sizes. In some the largest cancel
// against the first direction, so that the smallest decides the sign.
func hardPoints(rng *rand.Rand, n int, directions *mat.Dense) *mat.Dense {
	_, dim := directions.Dims()
	x, spread := mat.NewDense(n, dim, nil), []int{1, 1, 100, 900}[rng.IntN(4)]
	x.Apply(func(int, int, float64) float64 {
		return math.Ldexp(rng.NormFloat64(), -rng.IntN(spread)) * float64(min(rng.IntN(5), 1))
	}, x)
	if dim > 1 {
		x.Set(0, 0, onGrid(directions.At(0, 1)))
		x.Set(0, 1, -onGrid(directions.At(0, 0)))
	}
	return x
}

func onGrid(b float64) float64 { return math.Round(b*(1<<directionBits)) / (1 << directionBits) }

// featuresByFractions is the definition of Features.
func featuresByFractions(t *testing.T, x, directions *mat.Dense, act testmatrix.Activation) Design {
	n, dim := x.Dims()
	m, _ := directions.Dims()
	var entries []*big.Rat
	for k := range n * m {
		z := new(big.Rat)
		for c := range dim {
			term := new(big.Rat).SetFloat64(x.At(k/m, c))
			z.Add(z, term.Mul(term, new(big.Rat).SetFloat64(onGrid(directions.At(k%m, c)))))
		}
		if z.Sign() <= 0 {
			z.SetInt64(0)
		} else if act == testmatrix.Indicator {
			z.SetInt64(1)
		}
		entries = append(entries, z)
	}
	matrix, err := exact.FromRats(n, m, entries)
	if err != nil {
		t.Fatal(err)
	}
	return Held(matrix)
}

// outcome lists the norms and errors of a short path.
func outcome(t *testing.T, s Sample) []precision.Ball {
	quiet := func(float64) {}
	system, err := NewSystem(t.Context(), s, quiet)
	if err != nil {
		t.Fatal(err)
	}
	modes, err := system.Decompose(t.Context(), linalg.Options{Digits: 40})
	if err != nil {
		t.Fatal(err)
	}
	path, err := modes.Path(t.Context(), Dynamics{}, []*big.Rat{big.NewRat(7, 1), new(big.Rat), big.NewRat(1e6, 1)}, modes.Rank())
	if err != nil {
		t.Fatal(err)
	}
	scores, err := path.Score(t.Context(), s, quiet)
	if err != nil {
		t.Fatal(err)
	}
	for k, e := range scores.Errors { // two formulas for one number
		if !e.Overlaps(path.TrainErrors[k]) || precision.Pow2(-64).Less(e.Rad()) {
			t.Fatalf("the training error is %v by the modes and %v by the predictions", path.TrainErrors[k], e)
		}
	}
	return append(path.Norms, scores.Errors...)
}

func TestPropertyBlocksOfFeaturesAreExact(t *testing.T) {
	defer func(entries, rows int) { blockEntries, passRows = entries, rows }(blockEntries, passRows)
	factor, _ := strconv.Atoi(os.Getenv("TRUEDIGITS_SOAK"))
	count := 60 * max(factor, 1)
	for seed := range uint64(count) {
		rng := rand.New(rand.NewPCG(seed, 3))
		n, m, act := 1+rng.IntN(8), 1+rng.IntN(30), testmatrix.Activation(rng.IntN(2))
		if rng.IntN(3) == 0 {
			n, m = m, n
		}
		directions := testmatrix.Sphere(testmatrix.New(seed), m, 1+rng.IntN(4))
		x, y := hardPoints(rng, n, directions), mat.NewDense(n, 1, nil)
		y.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, y)

		blockEntries, passRows = 1<<20, 1<<14
		whole := featuresByFractions(t, x, directions, act)
		want := outcome(t, Sample{whole, exact.FromFloats(y)})
		blockEntries, passRows = 4+rng.IntN(12), 1+rng.IntN(9)
		blocks := Features(t.Context(), exact.FromFloats(x), directions, act)
		if !linalg.Sub(blocks.block(blocks.allRows(), blocks.allCols()), whole.held).IsZero() {
			t.Fatalf("seed %d: the features are not exact", seed)
		}
		for k, got := range outcome(t, Sample{blocks, exact.FromFloats(y)}) {
			if !got.Overlaps(want[k]) {
				t.Fatalf("seed %d: number %d is %v in blocks and %v whole", seed, k, got, want[k])
			}
		}
	}
	t.Logf("%d cases", count)
}
