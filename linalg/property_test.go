package linalg

import (
	"context"
	"errors"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/linalg/internal/refine"
	"github.com/truedigits/truedigits/linalg/internal/soak"
	"github.com/truedigits/truedigits/precision"
)

var forSeeds = soak.Each

// randomOptions draws digits, and half the time a cap so low that bounds are nearly tight.
func randomOptions(rng *rand.Rand) Options {
	o := Options{Digits: []int{1, 2, 5, 16, 30, 70}[rng.IntN(6)], Separate: rng.IntN(2) == 0}
	if rng.IntN(2) == 0 {
		o.MaxBits = 24 + 3*o.Digits + rng.IntN(60)
	}
	return o
}

// gaveUp reports whether a capped computation said "not proved". Any other error fails.
func gaveUp(t *testing.T, k known, o Options, err error) bool {
	t.Helper()
	if err != nil && (o.MaxBits == 0 || !errors.Is(err, ErrNotProved)) {
		t.Fatalf("%s, %d digits: %v", k.name, o.Digits, err)
	}
	return err != nil
}

func TestPropertySVDEnclosesKnownFactors(t *testing.T) {
	forSeeds(t, 300, func(t *testing.T, rng *rand.Rand) {
		k, o := randomKnown(rng, false), randomOptions(rng)
		d, err := SVD(t.Context(), k.source(), o)
		if gaveUp(t, k, o, err) {
			return
		}
		left, right := bothSides(t.Context(), d)
		k.checkValues(t, d.Spectrum)
		k.checkVectors(t, d.Spectrum, left, k.left)
		k.checkVectors(t, d.Spectrum, right, k.right)
		if o.MaxBits == 0 {
			k.checkNarrow(t, d.Spectrum, o.Digits, left, right)
			k.checkSeparated(t, d.Spectrum, o)
		}
	})
}

func TestPropertyEigenEnclosesKnownFactors(t *testing.T) {
	forSeeds(t, 300, func(t *testing.T, rng *rand.Rand) {
		k, o := randomKnown(rng, true), randomOptions(rng)
		e, err := SymmetricEigen(t.Context(), k.source(), o)
		if gaveUp(t, k, o, err) {
			return
		}
		k.checkValues(t, e.Spectrum)
		k.checkVectors(t, e.Spectrum, e.Basis, k.left)
		if o.MaxBits == 0 {
			k.checkNarrow(t, e.Spectrum, o.Digits, e.Basis)
			k.checkSeparated(t, e.Spectrum, o)
		}
	})
}

// spoilers damage candidates, each by an amount drawn from the whole precision.
var spoilers = []func(v *fixed.Matrix, z *big.Int, i, j, row, col, bit int){
	func(_ *fixed.Matrix, z *big.Int, i, j, row, col, bit int) { // a flipped bit
		if i == row && j == col {
			z.SetBit(z, bit, z.Bit(bit)^1)
		}
	},
	func(_ *fixed.Matrix, z *big.Int, _, _, _, _, bit int) { // a dropped slice
		z.AndNot(z, shifted(1<<21-1, max(bit-21, 0)))
	},
	func(v *fixed.Matrix, z *big.Int, i, j, row, col, _ int) { // swapped columns
		if swapped, ok := map[int]int{row: col, col: row}[j]; ok {
			v.Int(z, i, swapped)
		}
	},
	func(v *fixed.Matrix, z *big.Int, i, j, row, col, _ int) { // a vector twice
		if i == row {
			v.Int(z, col, j)
		}
	},
	func(v *fixed.Matrix, z *big.Int, i, j, row, col, bit int) { // a little of another vector
		if i == row {
			other := v.Int(new(big.Int), col, j)
			z.Add(z, other.Rsh(other, uint(bit)))
		}
	},
}

func spoil(rng *rand.Rand, v *fixed.Matrix) *fixed.Matrix {
	n, _ := v.Dims()
	spoiler := spoilers[rng.IntN(len(spoilers))]
	row, col, bit := rng.IntN(n), rng.IntN(n), rng.IntN(max(v.Top()-v.Unit(), 1))
	return fixed.FromInts(n, n, v.Top()+24, v.Unit(), func(z *big.Int, _ *fixed.Scratch, i, j int) {
		spoiler(v, v.Int(z, i, j), i, j, row, col, bit)
	})
}

// Whatever the certificate says of spoiled candidates must still be true.
func TestPropertyCertificateSurvivesSpoiledCandidates(t *testing.T) {
	refused, widened := 0, 0
	forSeeds(t, 400, func(t *testing.T, rng *rand.Rand) {
		symmetric := rng.IntN(2) == 0
		k := randomKnown(rng, symmetric)
		d, s := &Singular{}, (*solver)(nil)
		if symmetric {
			s, _ = newSolver(k.source().problem(), Options{})
		} else {
			d, s, _ = newSingular(k.source(), Options{})
		}
		good, err := s.solve(t.Context())
		if err != nil {
			t.Fatal(k.name, err)
		}
		c, _ := s.prover.Examine(t.Context(), spoil(rng, good.rows.mid), s.Effort(good.Bits))
		if !c.Proved {
			refused++
			return
		}
		if d.proof, err = s.conclude(c); err != nil {
			t.Fatal(k.name, err)
		}
		d.Spectrum = d.proof.Spectrum
		widened += min(d.Unresolved, 1)
		k.checkValues(t, d.Spectrum)
		if symmetric {
			k.checkVectors(t, d.Spectrum, d.proof.basis(len(k.values)), k.left)
			return
		}
		left, right := bothSides(t.Context(), d)
		k.checkVectors(t, d.Spectrum, left, k.left)
		k.checkVectors(t, d.Spectrum, right, k.right)
	})
	if refused < 20 || widened < 20 {
		t.Errorf("the spoilers are too mild: %d refused, %d widened", refused, widened)
	}
}

// A solver that is spoiled at every pass must stall, and hand over to Jacobi.
func TestPropertySpoiledSolverStillGivesTheTruth(t *testing.T) {
	forSeeds(t, 60, func(t *testing.T, rng *rand.Rand) {
		k := randomKnown(rng, true)
		s, _ := newSolver(k.source().problem(), Options{})
		s.Step = func(ctx context.Context, pass *refine.Pass) *fixed.Matrix {
			return spoil(rng, refine.Newton(ctx, pass))
		}
		p, err := s.solve(t.Context())
		if err != nil {
			t.Fatal(k.name, err)
		}
		k.checkValues(t, p.Spectrum)
		k.checkVectors(t, p.Spectrum, p.basis(len(k.values)), k.left)
		k.checkNarrow(t, p.Spectrum, 30, p.basis(len(k.values)))
	})
}

// Refinement alone must cope with every family: the fallback is far slower.
func TestPropertyRefinementNeedsNoFallback(t *testing.T) {
	forSeeds(t, 200, func(t *testing.T, rng *rand.Rand) {
		k := randomKnown(rng, false)
		o := randomOptions(rng)
		_, s, _ := newSingular(k.source(), o)
		s.Fallback = func(context.Context, *fixed.Matrix, int) *fixed.Matrix {
			t.Fatalf("%s: refinement stalled with %+v", k.name, o)
			return nil
		}
		if p, err := s.solve(t.Context()); !gaveUp(t, k, o, err) {
			k.checkValues(t, p.Spectrum)
		}
	})
}

func TestPropertySolveEnclosesKnownSolution(t *testing.T) {
	forSeeds(t, 150, func(t *testing.T, rng *rand.Rand) {
		k := randomKnown(rng, true)
		n := len(k.values)
		exact := k.source().SameRank(t.Context())
		truth := FromBalls(n, 2, Exact, func(i, j int) precision.Ball {
			return precision.FromInt64(int64(7*i - 5*j + 1))
		})
		bits := 10 + rng.IntN(300)
		inverse, err := Invert(t.Context(), exact.Round([]int{Exact, 700, 60}[rng.IntN(3)]), 900)
		singular := false
		for _, v := range k.values {
			singular = singular || v.Sign() == 0
		}
		if err != nil {
			if _, err := Invert(t.Context(), exact, 900); errors.Is(err, ErrNotProved) != singular {
				t.Fatalf("%s: singular is %v, but the error is %v", k.name, singular, err)
			}
			return
		}
		z := inverse.Solve(t.Context(), Mul(t.Context(), exact, truth, Exact), bits)
		for q := range 2 * n {
			if singular || !z.At(q/2, q%2).Contains(truth.At(q/2, q%2)) {
				t.Fatalf("%s: UNSOUND: %v is not in %v", k.name, truth.At(q/2, q%2), z.At(q/2, q%2))
			}
		}
		if inverse.a.rad.IsZero() && z.Norm().Scale(-bits).Less(z.rad) {
			t.Fatalf("%s: the radius %v lacks %d bits", k.name, z.rad, bits)
		}
	})
}
