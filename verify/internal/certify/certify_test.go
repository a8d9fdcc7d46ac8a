package certify

import (
	"context"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/certify/certifytest"
	"github.com/truedigits/truedigits/verify/internal/exact"
)

// lowRank returns a 12×12 matrix of rank 6 whose null vectors are long on both sides.
func lowRank(symmetric bool) *mat.Dense {
	rng := rand.New(rand.NewPCG(1, 2))
	factor := func() *mat.Dense {
		m := mat.NewDense(12, 6, nil)
		m.Apply(func(int, int, float64) float64 { return float64(rng.IntN(1 << 24)) }, m)
		return m
	}
	left, right := factor(), factor()
	if symmetric {
		right = left
	}
	var a mat.Dense
	a.Mul(left, right.T())
	return &a
}

func TestLongNullVectorsAreFoundOrOwnedUpTo(t *testing.T) {
	defer func(work float64) { maxWork = work }(maxWork)
	for _, problem := range []string{"svd", "eig"} {
		a := lowRank(problem == "eig")
		d := Decomposition{Symmetric: problem == "eig", A: exact.FromFloats(a), Digits: 30}
		if problem == "eig" {
			e, err := linalg.SymmetricEigen(t.Context(), linalg.FloatSource(a), linalg.Options{})
			if err != nil {
				t.Fatal(err)
			}
			d.Spectrum, d.Basis = e.Spectrum, e.Basis
		} else {
			s, err := linalg.SVD(t.Context(), linalg.FloatSource(a), linalg.Options{})
			if err != nil {
				t.Fatal(err)
			}
			d.Spectrum, d.Basis = s.Spectrum, s.Right(t.Context(), 12)
		}

		certify := func(ctx context.Context) (*File, error) { return Spectrum(ctx, d) }
		maxWork = 1e10
		c := certifytest.Holds(t, certify)
		if c.Uncertified != nil || c.Claims["rank"][0][0] != "6" {
			t.Errorf("%s: the rank is %v, and %q is left out", problem, c.Claims["rank"], c.Uncertified)
		}
		maxWork = 0
		c = certifytest.Holds(t, certify)
		if len(c.Uncertified) != 2 || c.Claims["rank"] != nil || c.Claims["values"][11][1] == "0" {
			t.Errorf("%s with no work: the rank is %v, and %q is left out", problem, c.Claims["rank"], c.Uncertified)
		}
	}
}

func TestAnExactZeroInALongSolutionIsFoundOrOwnedUpTo(t *testing.T) {
	defer func(work float64) { maxWork = work }(maxWork)
	a := mat.NewDense(4, 4, []float64{0.1, 0.2, 0.7, 1, 0.3, 0.9, 0.4, 1, 0.6, 0.8, 1.1, 1, 0, 0, 0, 1})
	b := exact.FromFloats(mat.NewDense(4, 1, []float64{1, 2, 3, 0}))
	p := Solution{Given: exact.FromFloats(a), A: exact.FromFloats(a), B: &b, Digits: 30, Bits: 128}
	inverse, err := linalg.Invert(t.Context(), p.A.Numerators, p.Bits)
	if err != nil {
		t.Fatal(err)
	}
	x := inverse.Solve(t.Context(), b.Numerators, p.Bits)
	p.X.Truths = []precision.Ball{x.At(0, 0), x.At(1, 0), x.At(2, 0), {}}

	certify := func(ctx context.Context) (*File, error) { return Solve(ctx, p) }
	c := certifytest.Holds(t, certify)
	if c.Uncertified != nil || c.Claims["x"][3][1] != "0" {
		t.Errorf("the zero is %v, and %q is left out", c.Claims["x"][3], c.Uncertified)
	}
	maxWork = 0
	c = certifytest.Holds(t, certify)
	if len(c.Uncertified) != 1 || c.Claims["x"][3][1] == "0" {
		t.Errorf("with no work allowed the zero is %v, and %q is left out", c.Claims["x"][3], c.Uncertified)
	}
}

func TestAResultIsSpelledExactly(t *testing.T) {
	for _, x := range []float64{0, 1, -0.1, 100, 1e22, 1e23, math.MaxFloat64, math.SmallestNonzeroFloat64, 0x1p-1022} {
		got, ok := new(big.Rat).SetString(exactNumber(Floats(x)[0]))
		if !ok || got.Cmp(new(big.Rat).SetFloat64(x)) != 0 {
			t.Errorf("%g is spelled %s", x, exactNumber(Floats(x)[0]))
		}
	}
}

func TestALongShiftIsWrittenOut(t *testing.T) {
	if got, want := string(appendInteger(nil, big.NewInt(-6), 10006)), "-300p9999"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTheHashDependsOnTheNumbersAlone(t *testing.T) {
	fractions, err := exact.FromRats(1, 2, []*big.Rat{big.NewRat(3, 4), big.NewRat(8, 1)})
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range []exact.Matrix{fractions, exact.FromFloats(mat.NewDense(1, 2, []float64{0.75, 8}))} {
		var text strings.Builder
		if err := matrixRecord("input a", m).write(t.Context(), &text); err != nil {
			t.Fatal(err)
		}
		if want := "input a 1 2 1p2\n3 1p5\n"; text.String() != want {
			t.Errorf("got %q, want %q", text.String(), want)
		}
	}
}
