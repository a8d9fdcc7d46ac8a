package trajectory

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/verify/internal/exact"
)

// One row or column is too faint for the cap to resolve, yet the times are so late
// that it moves the path by far more than the other modes' radii.
func TestPropertyOpenModesWidenThePathEnough(t *testing.T) {
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 9))
		rows, cols := 2+rng.IntN(4), 2+rng.IntN(4)
		x, y := mat.NewDense(rows, cols, nil), mat.NewDense(rows, 1, nil)
		y.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, y)
		x.Apply(func(i, j int, _ float64) float64 {
			if rows < cols && i == 0 || rows >= cols && j == 0 {
				return math.Ldexp(rng.NormFloat64(), -110)
			}
			return rng.NormFloat64()
		}, x)
		var d Dynamics
		times := []*big.Rat{new(big.Rat).SetFloat64(0x1p80), new(big.Rat).SetFloat64(0x1p190)}
		if d.Steps = seed%2 == 0; seed%3 == 0 {
			d.Ridge, times[1] = new(big.Rat).SetFloat64(0x1p-180), nil
		}
		follow := func(o linalg.Options, open int) *Path {
			system, err := NewSystem(t.Context(), Sample{Held(exact.FromFloats(x)), exact.FromFloats(y)}, func(float64) {})
			if err != nil {
				t.Fatal(err)
			}
			m, err := system.DecomposeOpen(t.Context(), o)
			if err != nil || m.Open != open {
				t.Fatalf("seed %d: %v, or not %d open modes", seed, err, open)
			}
			p, err := m.Path(t.Context(), d, times, m.Rank())
			if err != nil {
				t.Fatal(err)
			}
			return p
		}
		wide, sharp := follow(linalg.Options{Digits: 35, MaxBits: 200}, 1), follow(linalg.Options{Digits: 200}, 0)
		for k, v := range wide.Vectors(t.Context()) {
			distance := Norm(linalg.Sub(v.Mid(), sharp.Vectors(t.Context())[k]))
			if v.Radius().Less(distance.MaxAbs()) || !wide.Norms[k].Contains(sharp.Norms[k]) || !wide.TrainErrors[k].Contains(sharp.TrainErrors[k]) {
				t.Errorf("seed %d, time %d: the enclosures miss the true path", seed, k)
			}
		}
	}
}
