package linalg

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/precision"
)

func mustEigen(t *testing.T, a Source, o Options) *Eigen {
	t.Helper()
	e, err := SymmetricEigen(t.Context(), a, o)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func allTrue(list []bool) bool { return !slices.Contains(list, false) }

func TestCloseValuesAreNotEqualUntilSeparated(t *testing.T) {
	for _, corner := range []float64{1e-40, 1e-300} {
		a := FloatSource(mat.NewDense(2, 2, []float64{1, corner, corner, 1}))
		for name, o := range map[string]Options{"unasked": {}, "capped": {Separate: true, MaxBits: 200}} {
			if e := mustEigen(t, a, o); len(e.Groups) != 1 || e.Equal[0] || e.Equal[1] || e.Unresolved > 0 {
				t.Errorf("%g, %s: %+v", corner, name, e.Spectrum)
			}
		}
		e := mustEigen(t, a, Options{Separate: true})
		d, err := SVD(t.Context(), a, Options{Separate: true})
		if err != nil || !allTrue(e.Equal) || !allTrue(d.Equal) {
			t.Fatalf("%g: %v, %+v", corner, err, e.Spectrum)
		}
		rootHalf := precision.FromFloat64(0.5).Sqrt(300)
		left, right := bothSides(t.Context(), d)
		for _, b := range []Basis{e.Basis, left, right} {
			for k := range 4 {
				if x := b.Vectors.At(k/2, k%2).Abs(); !x.Contains(rootHalf) || precision.Pow2(-100).Less(x.Rad()) {
					t.Errorf("%g: an entry is %v, not ±√½", corner, x)
				}
			}
		}
	}
}

// gridLaplacian has the eigenvalues 4 − 2·cos(iπ/(k+1)) − 2·cos(jπ/(k+1)), most of
// them irrational and double.
func gridLaplacian(k int) *mat.SymDense {
	a := mat.NewSymDense(k*k, nil)
	for i := range k * k {
		a.SetSym(i, i, 4)
		if i%k > 0 {
			a.SetSym(i, i-1, -1)
		}
		if i >= k {
			a.SetSym(i, i-k, -1)
		}
	}
	return a
}

func TestRepeatedValuesAreProvedEqual(t *testing.T) {
	// 0.25·I + x·xᵀ for x of 26 bits, so that nothing rounds.
	rng := rand.New(rand.NewPCG(8, 8))
	x := mat.NewDense(30, 12, nil)
	x.Apply(func(_, _ int, _ float64) float64 { return math.Ldexp(float64(rng.IntN(1<<20)), -20) }, x)
	var ridge mat.Dense
	ridge.Mul(x, x.T())
	ridge.Add(&ridge, mat.NewDiagDense(30, slices.Repeat([]float64{0.25}, 30)))
	for name, c := range map[string]struct {
		a        mat.Matrix
		separate bool
		groups   int
	}{
		"diagonal":         {mat.NewDiagDense(5, []float64{0.1, 3, 0.1, 3, 0}), false, 3},
		"small Laplacian":  {gridLaplacian(4), false, 9},
		"larger Laplacian": {gridLaplacian(8), true, 33},
		"ridge":            {&ridge, false, 13},
	} {
		o := Options{Separate: c.separate}
		e, d := mustEigen(t, FloatSource(c.a), o), mustSVD(t, c.a, o)
		for _, s := range []Spectrum{e.Spectrum, d.Spectrum} {
			if len(s.Groups) != c.groups || !allTrue(s.Equal) || s.Bits > 600 {
				t.Errorf("%s: %d groups at %d bits, equal %v", name, len(s.Groups), s.Bits, s.Equal)
			}
		}
	}
}

// The values of diag(B, B + δ·I) are those of B, mostly irrational, and the same
// plus δ. However small δ is, and whatever the cap, they are equal only if it is 0.
func TestPropertyOnlyEqualValuesAreCalledEqual(t *testing.T) {
	forSeeds(t, 120, func(t *testing.T, rng *rand.Rand) {
		k := 1 + rng.IntN(4)
		depth := rng.IntN(3) * rng.IntN(200) // of δ, or 0 for none
		place := rng.Perm(2 * k)
		twice, shift := mat.NewSymDense(2*k, nil), mat.NewSymDense(2*k, nil)
		for i := range k {
			// B is tridiagonal with no zero beside the diagonal, so its values are distinct.
			diagonal, beside := float64(20+rng.IntN(9)), float64(1+rng.IntN(5))
			for _, j := range []int{i, k + i} {
				twice.SetSym(place[j], place[j], diagonal)
				if i > 0 {
					twice.SetSym(place[j], place[j-1], beside)
				}
			}
			if depth > 0 {
				shift.SetSym(place[i], place[i], math.Ldexp(1, -depth-20))
			}
		}
		a := Add(FromFloats(twice, Exact), FromFloats(shift, Exact))
		o := randomOptions(rng)
		e, err := SymmetricEigen(t.Context(), RationalSource(a, shifted(int64(1+rng.IntN(5)), 0)), o)
		if gaveUp(t, known{name: "diag(B, B + δ·I)"}, o, err) {
			return
		}
		for _, g := range e.Groups {
			if size := g.To - g.From; e.Equal[g.From] && size > 1 && (depth > 0 || size > 2) {
				t.Fatalf("UNSOUND: %v are called equal, with δ at depth %d and %+v", g, depth, o)
			}
		}
		if o.Separate && o.MaxBits == 0 && !allTrue(e.Equal) {
			t.Fatalf("with δ at depth %d and %+v: %+v", depth, o, e.Spectrum)
		}
	})
}
