package verify

import (
	"context"
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/certify/certifytest"
	"github.com/truedigits/truedigits/verify/internal/soak"
)

func mustSolve(t *testing.T, a, b mat.Matrix, o SolveOptions) *Comparison {
	t.Helper()
	c, err := Solve(context.Background(), a, b, o)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// solvedEntry returns the enclosure of entry k of an array.
func solvedEntry(t *testing.T, c *Comparison, name string, k int) precision.Ball {
	t.Helper()
	array := c.Reference.Arrays[slices.IndexFunc(c.Reference.Arrays, func(a TrueArray) bool { return a.Name == name })]
	x, err := precision.ParseBall(array.Entries[k].Mid, array.Entries[k].Rad)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

// fractions returns entries that are taken as exact.
func fractions(rows, cols int, entry func(i, j int) *big.Rat) Data {
	d := Data{Dense: mat.NewDense(rows, cols, nil), UseExact: true}
	for k := range rows * cols {
		x := entry(k/cols, k%cols)
		nearest, _ := x.Float64()
		d.Set(k/cols, k%cols, nearest)
		d.Exact = append(d.Exact, x)
	}
	return d
}

func resultWith(name string, m mat.Matrix) *ArrayResult {
	return &ArrayResult{Arrays: map[string]mat.Matrix{name: m}}
}

// The system is built from its answer: A + jitter = LLᵀ and b = LLᵀx, all in fractions.
func TestPropertySolveFractions(t *testing.T) {
	const bits = 300
	soak.Each(t, 60, func(t *testing.T, random *rand.Rand) {
		n := 1 + random.IntN(5)
		fraction := func() *big.Rat { return big.NewRat(random.Int64N(9)-4, 1+random.Int64N(6)) }
		det := big.NewRat(1, 1)
		l := fractions(n, n, func(i, j int) *big.Rat {
			switch {
			case i < j:
				return new(big.Rat)
			case i > j:
				return fraction()
			}
			pivot := big.NewRat(1+random.Int64N(3), 1+random.Int64N(3))
			det.Mul(det, pivot).Mul(det, pivot)
			return pivot
		})
		dot := func(x, y []*big.Rat) *big.Rat {
			sum := new(big.Rat)
			for k := range n {
				sum.Add(sum, new(big.Rat).Mul(x[k], y[k]))
			}
			return sum
		}
		whole := fractions(n, n, func(i, j int) *big.Rat { return dot(l.Exact[i*n:], l.Exact[j*n:]) })
		x, jitter := fractions(n, 1, func(_, _ int) *big.Rat { return fraction() }), fraction()
		b := fractions(n, 1, func(i, _ int) *big.Rat { return dot(whole.Exact[i*n:], x.Exact) })
		a := fractions(n, n, func(i, j int) *big.Rat {
			if i == j {
				return new(big.Rat).Sub(whole.Exact[i*n+j], jitter)
			}
			return whole.Exact[i*n+j]
		})
		c := mustSolve(t, a, b, SolveOptions{Cholesky: true, Jitter: jitter})
		certifytest.Holds(t, c.Certificate)
		check := func(name string, k int, truth precision.Ball) {
			got := solvedEntry(t, c, name, k)
			if !got.Overlaps(truth) || truth.MaxAbs().Mul(precision.BoundOf(1e-30)).Less(got.Rad()) {
				t.Fatalf("%s[%d] is %v, want %v", name, k, got, truth)
			}
		}
		for k, entry := range x.Exact {
			check("x", k, precision.FromRat(entry, bits))
		}
		for k, entry := range l.Exact {
			check("L", k, precision.FromRat(entry, bits))
		}
		check("logdet", 0, precision.Log(precision.FromRat(det, bits), bits))
		check("sign", 0, precision.FromInt64(1))
	})
}

func TestSolveRoutesAreStable(t *testing.T) {
	a := Data{Dense: mat.NewDense(2, 2, []float64{3, 1, 1, 0.7}), Imag: mat.NewDense(2, 2, []float64{0, 0.3, -0.3, 0})}
	var routes []string
	for _, r := range solveInfo.Routes {
		routes = append(routes, r.Name)
	}
	for _, data := range []Data{a, {Dense: a.Dense}} {
		for p, digits := range map[Precision][2]Number{Float64: {12, 17}, Float32: {4, 9}} {
			o := SolveOptions{Options: Options{Routes: routes, Precision: p}, Cholesky: true, Upper: true}
			for _, r := range mustSolve(t, data, mat.NewDense(1, 2, []float64{0.1, 0.9}), o).Routes {
				if r.Digits < digits[0] || r.Digits > digits[1] || !(r.BackwardError < r.StableLimit) {
					t.Errorf("%s in %s: %v digits, backward error %v, %s", r.Name, p, r.Digits, r.BackwardError, r.Error)
				}
			}
		}
	}
}

// Each result is off by a known amount, so that the gate must turn at a known limit.
func TestSolveBackwardErrors(t *testing.T) {
	const d, epsilon = 0x1p-30, 0x1p-52
	a := mat.NewDense(2, 2, []float64{4, 0, 0, 1})
	norm := math.Sqrt(17)
	for _, c := range []struct {
		name    string
		b, m    mat.Matrix
		defined float64
	}{
		{"x", mat.NewDense(2, 1, []float64{4, 0}), mat.NewDense(2, 1, []float64{1, d}), d / (norm + 4)},
		{"inverse", nil, mat.NewDense(2, 2, []float64{0.25, d, 0, 1}), d / (17.0 / 4)},
		{"L", nil, mat.NewDense(2, 2, []float64{2, 0, 0, 1 + d}), 2 * d / norm},
		{"logdet", nil, mat.NewDense(1, 1, []float64{math.Log(4) + d}), d / (17.0/4 + math.Log(4))},
	} {
		for factor, want := range map[float64]Verdict{0.999: Fail, 1.001: Pass} {
			o := SolveOptions{Cholesky: true, Result: resultWith(c.name, c.m)}
			o.MaxBackwardError = factor * c.defined / epsilon
			if gate := mustSolve(t, a, c.b, o).Gates[0]; gate.Verdict != want {
				t.Errorf("%s at %v of its backward error: %s, since %s", c.name, factor, gate.Verdict, gate.Detail)
			}
		}
	}
}

func TestSolveBlamesCholesky(t *testing.T) {
	for corner, definite := range map[float64]Number{1 + 1e-9: 1, 1 - 1e-9: 0} {
		c := mustSolve(t, mat.NewDense(2, 2, []float64{1, 1, 1, corner}), nil,
			SolveOptions{Options: Options{Precision: Float32}})
		facts := map[string]Fact{}
		for _, fact := range c.Reference.Facts {
			facts[fact.Name] = fact
		}
		if blame := facts["positive_definite"]; !blame.Proved || blame.Value != definite || facts["jitter"].Value != 1e-7 {
			t.Errorf("with the corner %v: %v", corner, c.Reference.Facts)
		}
	}
}

func TestSolveQuick(t *testing.T) {
	a, b := mat.NewDense(1, 1, []float64{3}), mat.NewDense(1, 1, []float64{1})
	c := mustSolve(t, a, b,
		SolveOptions{Options: Options{Quick: true}, Result: resultWith("x", mat.NewDense(1, 1, []float64{1.0 / 3}))})
	relError := float64(c.Routes[0].Arrays[0].Entries[0].RelError)
	if !c.Reference.Quick || len(c.Routes) != 1 || math.Abs(relError/0x1p-54-1) > 0.01 {
		t.Errorf("quick: %v, %d routes, an error of %v", c.Reference.Quick, len(c.Routes), relError)
	}
}

func TestSolveRefusals(t *testing.T) {
	square := func(entries ...float64) *mat.Dense { return mat.NewDense(2, 2, entries) }
	for _, c := range []struct {
		a, b mat.Matrix
		o    SolveOptions
		want string
	}{
		{a: mat.NewDense(3, 2, nil), want: "3×2, not square"},
		{a: square(1, 0, 0, 1), b: mat.NewDense(3, 1, nil), want: "they need 2 rows"},
		{a: square(1, 2, 2, 4), want: "singular: its rank is exactly 1"},
		{a: square(0, 0, 0, 0), want: "singular: its rank is exactly 0"},
		{a: square(1, 2, 3, 4), o: SolveOptions{Cholesky: true}, want: "not symmetric"},
		{a: square(1, 1, 1, 1-1e-9), o: SolveOptions{Cholesky: true}, want: "--jitter 1e-09 makes it so"},
		{a: square(1, 0, 0, 1), o: SolveOptions{Result: resultWith("L", square(1, 0, 0, 1))}, want: "add --cholesky"},
	} {
		_, err := Solve(context.Background(), c.a, c.b, c.o)
		if err == nil || !strings.Contains(err.Error(), c.want) || errors.Is(err, ErrNotProved) {
			t.Errorf("got %v, want %q", err, c.want)
		}
		if strings.Contains(c.want, "singular") && !errors.As(err, &linalg.SingularError{}) {
			t.Errorf("%v is no SingularError", err)
		}
	}
}
