package linalg

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"runtime"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/linalg/internal/refine"
	"github.com/truedigits/truedigits/linalg/internal/tile"
	"github.com/truedigits/truedigits/precision"
)

func mustSVD(t *testing.T, a mat.Matrix, o Options) *Singular {
	t.Helper()
	d, err := SVD(t.Context(), FloatSource(a), o)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestValuesFromTheLeastToTheGreatestFloat(t *testing.T) {
	// The columns are orthogonal, so the values are √2 times their scales.
	huge, tiny := 1e308, 5e-324
	d := mustSVD(t, mat.NewDense(4, 3, []float64{huge, tiny, 0, huge, -tiny, 0, 0, 0, 1, 0, 0, 1}), Options{})
	for j, scale := range []float64{huge, 1, tiny} {
		want := precision.FromInt64(2).Sqrt(9000).Mul(precision.FromFloat64(scale), 9000)
		if !d.Values[j].Contains(want) || !d.Resolved[j] {
			t.Errorf("value %d is %v, not %v", j, d.Values[j], want)
		}
	}
}

// The eigenvalues of the path of n vertices are 2·cos(kπ/(n+1)).
func TestEigenvaluesOfAPathInClosedForm(t *testing.T) {
	const n = 23
	a := mat.NewSymDense(n, nil)
	for i := range n - 1 {
		a.SetSym(i, i+1, 1)
	}
	e, err := SymmetricEigen(t.Context(), FloatSource(a), Options{Digits: 200})
	if err != nil || e.Rank != n-1 || !e.Values[n/2].IsZero() {
		t.Fatalf("error %v, decomposition %+v", err, e)
	}
	for k, value := range e.Values {
		angle := precision.Pi(900).Mul(precision.FromInt64(int64(k+1)), 900).Div(precision.FromInt64(n+1), 900)
		if got := precision.Acos(value.Scale(-1), 900); !got.Overlaps(angle) || precision.Pow2(-660).Less(got.Rad()) {
			t.Errorf("value %d has the angle %v, not %v", k, got, angle)
		}
	}
}

func TestFactorsRebuildTheMatrix(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var deficient mat.Dense
	deficient.Augment(randomFloats(rng, 30, 8), mat.NewDense(30, 4, nil))
	for _, a := range []mat.Matrix{randomFloats(rng, 25, 14), randomFloats(rng, 6, 19), &deficient, deficient.T()} {
		d := mustSVD(t, a, Options{Digits: 50})
		left, right := bothSides(t.Context(), d)
		rebuilt := Mul(t.Context(), left.Vectors, right.Vectors.T().ScaleRows(d.Values, 400), 400)
		requireInside(t, "U·S·Vᵀ", FromFloats(a, Exact), rebuilt)
		requireInside(t, "UᵀU", Identity(len(d.Values)), Gram(t.Context(), left.Vectors, 400))
		if rebuilt.Norm().Scale(-150).Less(rebuilt.rad) {
			t.Errorf("the radius is %v", rebuilt.rad)
		}
	}
}

func TestJacobiAgreesWithRefinement(t *testing.T) {
	a := randomFloats(rand.New(rand.NewPCG(2, 2)), 20, 15)
	_, s, _ := newSingular(FloatSource(a), Options{})
	s.Step = func(_ context.Context, pass *refine.Pass) *fixed.Matrix { return pass.V } // stalls at once
	byJacobi, err := s.solve(t.Context())
	if err != nil || byJacobi.Unresolved > 0 {
		t.Fatal(err, byJacobi)
	}
	for j, value := range mustSVD(t, a, Options{}).Values {
		if !value.Overlaps(byJacobi.Values[j]) {
			t.Errorf("value %d is %v, and by Jacobi %v", j, value, byJacobi.Values[j])
		}
	}
}

func TestEveryKernelAndThreadCountGivesOneReference(t *testing.T) {
	a := randomFloats(rand.New(rand.NewPCG(3, 3)), 70, 60)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	kernels := tile.Kernels()
	defer kernels[0].Use()
	var first string
	for k, threads := range []int{1, 2, 7} {
		runtime.GOMAXPROCS(threads)
		kernel := kernels[k%len(kernels)]
		kernel.Use()
		d := mustSVD(t, a, Options{})
		u := d.Left(t.Context(), 60)
		all := fmt.Sprint(u.Errors, u.Vectors.At(69, 59).Mid().Text('p', 0))
		for _, v := range d.Values {
			all += fmt.Sprint(v.Mid().Text('p', 0), v.Rad().Big())
		}
		if first == "" {
			first = all
		} else if all != first {
			t.Errorf("the reference differs on %d threads with the %s kernel", threads, kernel.Name)
		}
	}
}

func TestTheCapBoundsSmallValuesOrGivesUp(t *testing.T) {
	a := mat.NewDense(2, 2, []float64{3, 1e-200, 4, -1e-200})
	d := mustSVD(t, a, Options{MaxBits: 200})
	if d.Unresolved != 1 || !d.Resolved[0] || d.Values[1].Sign() != 0 || d.Values[1].IsZero() || d.Rank != 2 {
		t.Errorf("below the cap: %+v", d.Spectrum)
	}
	if _, err := SVD(t.Context(), FloatSource(a), Options{MaxBits: 60}); !errors.Is(err, ErrNotProved) {
		t.Errorf("60 bits for 30 digits: %v", err)
	}
}

// Zeros that cannot be proved send the solver to its cap, which it must reach by
// multiplying the precision, not by adding to it. Zeros that can must be asked for.
func TestZerosTakeFewPasses(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	factor := FromFloats(randomFloats(rng, 4, 8), Exact)
	for name, provable := range map[string]bool{"provable": true, "not provable": false} {
		source := RationalSource(Gram(t.Context(), factor, Exact), big.NewInt(1))
		if !provable {
			source.SameRank = nil
		}
		passes := 0
		e, err := SymmetricEigen(t.Context(), source, Options{
			Accept: func([]precision.Ball) bool { return false }, Progress: func(float64) { passes++ },
		})
		if most := map[bool]int{true: 6, false: 25}[provable]; err != nil || passes > most || (e.Rank == 4) != provable {
			t.Errorf("%s: %d passes, error %v, decomposition %+v", name, passes, err, e)
		}
	}
}

func TestRefusals(t *testing.T) {
	eigen := func(ctx context.Context, s Source) error {
		_, err := SymmetricEigen(ctx, s, Options{})
		return err
	}
	falseClaim := FloatSource(mat.NewDiagDense(2, []float64{1, 2}))
	falseClaim.MinZeros = 1
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, err := range map[string]error{
		"not symmetric": eigen(t.Context(), FloatSource(mat.NewDense(2, 2, []float64{1, 2, 3, 4}))),
		"not square":    eigen(t.Context(), FloatSource(mat.NewDense(1, 2, nil))),
		"NaN":           eigen(t.Context(), FloatSource(mat.NewDense(1, 1, []float64{math.NaN()}))),
		"false zeros":   eigen(t.Context(), falseClaim),
		"cancelled":     eigen(cancelled, FloatSource(mat.NewDense(1, 1, []float64{1}))),
	} {
		if err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func TestABadGuessCostsOnlyTime(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	a := randomFloats(rng, 9, 6)
	for _, guess := range []mat.Matrix{mat.NewDense(6, 6, nil), randomFloats(rng, 6, 6), randomFloats(rng, 2, 6)} {
		d := mustSVD(t, a, Options{Guess: func() mat.Matrix { return guess }})
		if want := mustSVD(t, a, Options{}).Values[5]; d.Unresolved > 0 || !d.Values[5].Overlaps(want) {
			t.Errorf("the last value is %v, not %v", d.Values[5], want)
		}
	}
}

func TestRank(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	product := func(rows, inner, cols int) *Matrix {
		return Mul(t.Context(), FromFloats(randomFloats(rng, rows, inner), Exact), FromFloats(randomFloats(rng, inner, cols), Exact), Exact)
	}
	// 2⁵⁶ − 5 is the first prime that is tried, so this determinant vanishes modulo it.
	unlucky := FromBalls(2, 2, Exact, func(i, j int) precision.Ball {
		return precision.FromInt64([]int64{1, 1, 1, 1<<56 - 4}[2*i+j])
	})
	for name, c := range map[string]struct {
		m    *Matrix
		want int
	}{
		"long null vectors": {product(30, 11, 25), 11},
		"tall":              {product(200, 3, 7), 3},
		"repeated rows":     {product(8, 20, 12).Pick([]int{0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3}), 8},
		"full":              {product(9, 9, 14), 9},
		"zero":              {FromFloats(mat.NewDense(3, 2, nil), Exact), 0},
		"unlucky prime":     {unlucky, 2},
	} {
		if rank, proved := Rank(t.Context(), c.m); rank != c.want || !proved {
			t.Errorf("%s: rank %d, proved %v; want %d", name, rank, proved, c.want)
		}
	}
}

func ExampleSVD() {
	a := mat.NewDense(3, 3, []float64{1, 2, 3, 4, 5, 6, 7, 8, 9})
	d, err := SVD(context.Background(), FloatSource(a), Options{Digits: 40})
	if err != nil {
		panic(err)
	}
	for _, value := range d.Values {
		mid, _ := value.Decimal(40)
		fmt.Println(mid)
	}
	fmt.Println("rank", d.Rank)
	// Output:
	// 1.684810335261420861496730469529721665894e+01
	// 1.068369514554708569679010405354875398001e+00
	// 0
	// rank 2
}
