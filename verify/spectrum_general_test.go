package verify

import (
	"context"
	"math/big"
	"math/cmplx"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/soak"
)

// The problems here are built from their answers, in binary fractions so short that
// complex128 makes no rounding error.
type gridOfComplex [][]complex128

func complexGrid(rows, cols int, entry func(i, j int) complex128) gridOfComplex {
	g := make(gridOfComplex, rows)
	for i := range g {
		for j := range cols {
			g[i] = append(g[i], entry(i, j))
		}
	}
	return g
}

func (g gridOfComplex) times(h gridOfComplex) gridOfComplex {
	return complexGrid(len(g), len(h[0]), func(i, j int) (sum complex128) {
		for k := range h {
			sum += g[i][k] * h[k][j]
		}
		return sum
	})
}

func (g gridOfComplex) adjoint() gridOfComplex {
	return complexGrid(len(g[0]), len(g), func(i, j int) complex128 { return cmplx.Conj(g[j][i]) })
}

func (g gridOfComplex) data(isComplex bool) Data {
	m := input.Build(len(g), len(g[0]), isComplex, func(i, j int) complex128 { return g[i][j] })
	return Data{Dense: m.Dense, Imag: m.Imag}
}

func diagonalGrid(rows, cols int, values []float64) gridOfComplex {
	return complexGrid(rows, cols, func(i, j int) complex128 {
		if i != j {
			return 0
		}
		return complex(values[i], 0)
	})
}

// shortUnitary is a product of reflections along vectors of squared length 4, for n ≥ 4.
func shortUnitary(random *rand.Rand, n int, isComplex bool) gridOfComplex {
	units := []complex128{1, -1, 1i, -1i}
	if !isComplex {
		units = units[:2]
	}
	q := diagonalGrid(n, n, []float64{1, 1, 1, 1, 1, 1, 1, 1})
	for range 3 {
		v := make([]complex128, n)
		for _, i := range random.Perm(n)[:4] {
			v[i] = units[random.IntN(len(units))]
		}
		image := q.times(gridOfComplex{v}.adjoint())
		q = complexGrid(n, n, func(i, j int) complex128 { return q[i][j] - image[i][0]*v[j]/2 })
	}
	return q
}

// fallingValues has repeats, and may have zeros.
func fallingValues(random *rand.Rand, count int) []float64 {
	values := make([]float64, count)
	for j := count - 1; j >= 0; j-- {
		values[j] = float64(random.IntN(3))
		if j+1 < count {
			values[j] += values[j+1]
		}
	}
	values[0]++
	return values
}

// savedGrid returns a saved array in float64, and fails unless all of it has 30 places.
func savedGrid(t *testing.T, found Findings, name string) gridOfComplex {
	t.Helper()
	factors, err := found.Head().Factors(context.Background())
	if err != nil {
		t.Fatal(err)
	}
	for _, a := range factors.Arrays {
		if a.Name != name {
			continue
		}
		rows, cols := append(a.Shape, 1)[0], append(a.Shape, 1)[1]
		part := func(e Enclosure) float64 {
			x, err := precision.ParseBall(e.Mid, e.Rad)
			if err != nil || x.Rad().Float64() > 1e-30*max(1, x.MaxAbs().Float64()) {
				t.Fatalf("an entry of %s is %v", name, e)
			}
			return x.Float64()
		}
		return complexGrid(rows, cols, func(i, j int) complex128 {
			if a.Imag == nil {
				return complex(part(a.Entry(i*cols+j)), 0)
			}
			return complex(part(a.Entry(i*cols+j)), part(a.Imag.Entry(i*cols+j)))
		})
	}
	t.Fatalf("%s was not saved", name)
	return nil
}

func wantNear(t *testing.T, what string, got, want gridOfComplex) {
	t.Helper()
	for i := range want {
		for j, x := range want[i] {
			if !(cmplx.Abs(got[i][j]-x) < 1e-11) {
				t.Fatalf("entry (%d, %d) of %s is %v, want %v", i, j, what, got[i][j], x)
			}
		}
	}
}

// wantExact wants the values enclosed, every route stable, and the exact result seen to be so.
func wantExact(t *testing.T, found *Spectrum, err error, values []float64) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	for j, e := range found.Reference.Values {
		if x, _ := precision.ParseBall(e.Mid, e.Rad); !x.Contains(precision.FromFloat64(values[j])) ||
			x.Rad().Float64() > 1e-30*x.Abs().Float64() {
			t.Fatalf("value %d is %v, want %v", j+1, e, values[j])
		}
	}
	if result, first := found.Routes[0], found.Routes[1]; !(result.Verdict.Digits >= 24) || !(first.BackwardError < 50) {
		t.Fatalf("%s The route %s has the backward error %v.", result.Verdict.Summary, first.Name, first.BackwardError)
	}
}

func TestPropertyComplexSVD(t *testing.T) {
	soak.Each(t, 15, func(t *testing.T, random *rand.Rand) {
		rows, cols := 4+random.IntN(3), 4+random.IntN(3)
		count := min(rows, cols)
		u, vh, values := shortUnitary(random, rows, true), shortUnitary(random, cols, true), fallingValues(random, count)
		a := u.times(diagonalGrid(rows, cols, values)).times(vh)
		result := &Result{Values: values, U: u.data(true), Vh: vh.data(true)}
		found, err := SVD(context.Background(), a.data(true), SpectrumOptions{Result: result})
		wantExact(t, found, err, values)
		u, vh = savedGrid(t, found, "U"), savedGrid(t, found, "Vh")
		wantNear(t, "U·S·Vh", u.times(diagonalGrid(count, count, values)).times(vh), a)
		wantNear(t, "UᴴU", u.adjoint().times(u), diagonalGrid(count, count, []float64{1, 1, 1, 1, 1, 1}))
	})
}

// With B = TᴴT and A = TᴴΛT, the vectors are the columns of T⁻¹.
func TestPropertyPencil(t *testing.T) {
	soak.Each(t, 16, func(t *testing.T, random *rand.Rand) {
		const n = 4
		isComplex := random.IntN(2) == 0
		p, q := shortUnitary(random, n, isComplex), shortUnitary(random, n, isComplex)
		factor := p.times(diagonalGrid(n, n, []float64{8, 2, 1, 0.25})).times(q)
		vectors := q.adjoint().times(diagonalGrid(n, n, []float64{0.125, 0.5, 1, 4})).times(p.adjoint())
		values := []float64{float64(3 + random.IntN(9)), 2, 0, -1}
		a, b := factor.adjoint().times(diagonalGrid(n, n, values)).times(factor), factor.adjoint().times(factor)
		o := SpectrumOptions{Mass: b.data(isComplex), Result: &Result{Values: values, U: vectors.data(isComplex)}}
		found, err := Eig(context.Background(), a.data(isComplex), o)
		wantExact(t, found, err, values)
		v := savedGrid(t, found, "eigenvectors")
		wantNear(t, "VᴴAV", v.adjoint().times(a).times(v), diagonalGrid(n, n, values))
		wantNear(t, "VᴴBV", v.adjoint().times(b).times(v), diagonalGrid(n, n, []float64{1, 1, 1, 1}))
	})
}

// With A = USVᴴ and b = Uc, the shortest best fit is VS⁺c.
func TestPropertyComplexLeastSquares(t *testing.T) {
	soak.Each(t, 30, func(t *testing.T, random *rand.Rand) {
		rows, cols := 4+random.IntN(3), 4+random.IntN(3)
		values, inverses := make([]float64, 6), make([]float64, 6)
		for j := range 3 + random.IntN(4) {
			values[j] = float64(int(1) << random.IntN(5))
			inverses[j] = 1 / values[j]
		}
		u, v := shortUnitary(random, rows, true), shortUnitary(random, cols, true)
		c := complexGrid(rows, 2,
			func(_, _ int) complex128 { return complex(float64(random.IntN(9)+1), float64(random.IntN(9))) })
		a, want := u.times(diagonalGrid(rows, cols, values)).times(v.adjoint()), v.times(diagonalGrid(cols, rows,
			inverses)).times(c)
		found, err := ComplexLeastSquares(context.Background(), a.data(true), u.times(c).data(true),
			ComplexLeastSquaresOptions{})
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range found.Reference.Arrays[0].Entries {
			re, _ := precision.ParseBall(e.Mid, e.Rad)
			im, _ := precision.ParseBall(e.Imag.Mid, e.Imag.Rad)
			x := want[e.Row][e.Col]
			holds := re.Contains(precision.FromFloat64(real(x))) && im.Contains(precision.FromFloat64(imag(x)))
			if !holds || re.Rad().Max(im.Rad()).Float64() > 1e-30*max(cmplx.Abs(x), 1e-30) {
				t.Fatalf("coefficient (%d, %d) is %v + i·%v, want %v", e.Row, e.Col, re, im, x)
			}
		}
		if svd := found.Routes[1]; !(svd.BackwardError < svd.StableLimit) {
			t.Fatalf("the route %s has the backward error %v", svd.Name, svd.BackwardError)
		}
	})
}

func TestGeneralRefusals(t *testing.T) {
	square := func(entries ...float64) *mat.Dense { return mat.NewDense(2, 2, entries) }
	identity := square(1, 0, 0, 1)
	for want, c := range map[string]struct{ a, mass mat.Matrix }{
		"mass matrix is not positive definite": {identity, square(1, 2, 2, 1)},
		"mass matrix is not positive":          {identity, square(0.25, 0.5, 0.5, 1)},
		"mass matrix is not symmetric":         {identity, square(2, 1, 0, 2)},
		"mass matrix is 1×1, but must be 2×2":  {identity, mat.NewDense(1, 1, []float64{1})},
		"the matrix is not Hermitian":          {Data{Dense: identity, Imag: square(0, 1, 1, 0)}, nil},
	} {
		_, err := Eig(context.Background(), c.a, SpectrumOptions{Mass: c.mass})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "uplo") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestARidgeDoesNotRaiseTheRankOfAComplexMatrix(t *testing.T) {
	a := complexGrid(2, 3, func(_, j int) complex128 { return complex(1, float64(j)) }).data(true)
	y := complexGrid(2, 1, func(i, _ int) complex128 { return complex(float64(i), 1) }).data(true)
	for _, ridge := range []*big.Rat{nil, big.NewRat(1, 2)} {
		found, err := ComplexLeastSquares(t.Context(), a, y, ComplexLeastSquaresOptions{Ridge: ridge})
		if err != nil {
			t.Fatal(err)
		}
		first := found.Reference.Facts[0]
		if stated := first.Name == "rank"; stated != (ridge == nil) || stated && first.Value != 1 {
			t.Errorf("the rank is 1; with the ridge %v: %s", ridge, first.Text)
		}
	}
}
