package dense

import (
	"math"
	"math/big"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg/internal/tile"
)

// padded returns a matrix of the given entries, perhaps stored by columns, that has NaN all around it.
func padded(rows, cols int, transposed bool, entry func() float64) Matrix {
	if transposed {
		return padded(cols, rows, false, entry).T()
	}
	m := FromSlice(rows+2, cols+3, slices.Repeat([]float64{math.NaN()}, (rows+2)*(cols+3)))
	m = m.RowRange(1, rows+1).ColRange(1, cols+1)
	for i := range rows {
		for j := range cols {
			m.Row(i)[j] = entry()
		}
	}
	return m
}

func onEveryKernel(t *testing.T, test func(t *testing.T)) {
	defer tile.Kernels()[0].Use()
	for _, kernel := range tile.Kernels() {
		kernel.Use()
		t.Run(kernel.Name, test)
	}
}

func TestProductOfIntegersIsExactInEveryShape(t *testing.T) {
	onEveryKernel(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		entry := func() float64 { return float64(rng.IntN(2001) - 1000) }
		shapes := [][3]int{
			{0, 3, 2}, {2, 0, 3}, {1, 1, 1}, {2, 300, 70}, {12, 7, 16},
			{13, 258, 17}, {50, 515, 201}, {1100, 3, 5}, {3, 6, 1100},
		}
		for _, shape := range shapes {
			for layout := range 4 {
				a := padded(shape[0], shape[1], layout&1 != 0, entry)
				b := padded(shape[1], shape[2], layout&2 != 0, entry)
				c := padded(shape[0], shape[2], false, entry)
				before := c.Clone()
				SubMul(t.Context(), c, a, b)
				numbers := 0
				for _, x := range c.data {
					if !math.IsNaN(x) {
						numbers++
					}
				}
				if numbers != c.Rows*c.Cols {
					t.Fatalf("%v, layout %d: the product left its result", shape, layout)
				}
				for q := range c.Rows * c.Cols {
					i, j := q/c.Cols, q%c.Cols
					want := before.At(i, j)
					for k := range a.Cols {
						want -= a.At(i, k) * b.At(k, j)
					}
					if c.At(i, j) != want {
						t.Fatalf("%v, layout %d: entry (%d, %d) is %v, not %v", shape, layout, i, j, c.At(i, j), want)
					}
				}
			}
		}
	})
}

func TestGramMatchesTheProductOnAnyNumberOfThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	a := padded(211, 300, true, rand.New(rand.NewPCG(1, 2)).NormFloat64)
	want := Mul(t.Context(), a, a.T())
	for _, threads := range []int{1, 2, 7} {
		runtime.GOMAXPROCS(threads)
		if !slices.Equal(Gram(t.Context(), a).data, want.data) {
			t.Errorf("the bits differ on %d threads", threads)
		}
	}
}

// After a leading 1, each term of just over u rounds the sum up by nearly u.
func TestGammaHoldsWhereEveryRoundingGoesOneWay(t *testing.T) {
	onEveryKernel(t, func(t *testing.T) {
		const term = Roundoff * (1 + 0x1p-20)
		for _, terms := range []int{2, 200, runTerms, 5000} {
			a := FromSlice(fewRows+1, terms, slices.Repeat([]float64{term}, (fewRows+1)*terms))
			a.Row(0)[0] = 1
			ones := FromSlice(terms, 1, slices.Repeat([]float64{1}, terms))
			err := math.Abs(Mul(t.Context(), a, ones).At(0, 0) - 1 - float64(terms-1)*term)
			if bound := Gamma(1, terms); err > bound || err < bound/4 {
				t.Errorf("%d terms: the error is %g and its bound %g", terms, err, bound)
			}
		}
	})
}

func TestNormsHoldAtBothEndsOfTheRange(t *testing.T) {
	for _, scale := range []float64{0x1p-1074, 0x1p-540, 1, 0x1p600} {
		x := []float64{3 * scale, 0, 0, 0, -4 * scale}
		rows := FromSlice(5, 1, x).T().RowNorms()
		if NormBelow(x) > 5*scale || Norm(x) < 5*scale || rows[0] < 5*scale {
			t.Errorf("5·%g is not between %g and both of %g and %g", scale, NormBelow(x), Norm(x), rows[0])
		}
	}
	if x := []float64{math.NaN()}; !math.IsInf(Norm(x), 1) || NormBelow(x) != 0 {
		t.Error("NaN has a norm")
	}
}

func TestCholeskySolvesAndInverts(t *testing.T) {
	for _, n := range []int{1, 16, 17, 33, 230} {
		a := Gram(t.Context(), padded(n, 2*n+3, false, rand.New(rand.NewPCG(1, 2)).NormFloat64))
		l := a.Clone()
		if !Cholesky(t.Context(), l) {
			t.Fatalf("order %d: no factor", n)
		}
		solved := a.Clone()
		Solve(t.Context(), solved, l.T())
		Solve(t.Context(), solved, l)
		inverse := InvertLower(t.Context(), l)
		whitened := Mul(t.Context(), Mul(t.Context(), inverse, a), inverse.T())
		for _, m := range []Matrix{solved, whitened} {
			if !mat.EqualApprox(m.Gonum(), Identity(n).Gonum(), 1e-12) {
				t.Errorf("order %d: the result is not the identity", n)
			}
		}
	}
}

// Rounding a singular Gram matrix leaves it definite about half of the time, and
// plain Cholesky often succeeds on the other half.
func TestProveDefiniteIsNotFooledByRounding(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	fooled := 0
	for range 300 {
		a := Gram(t.Context(), padded(3, 2, false, rng.NormFloat64))
		if determinant3(a).Sign() > 0 {
			continue
		}
		if Cholesky(t.Context(), a.Clone()) {
			fooled++
		}
		if ProveDefinite(t.Context(), a, 0) {
			t.Fatal("a matrix that is not definite was proved to be")
		}
	}
	if fooled == 0 {
		t.Error("no case was close enough to test anything")
	}
	if !ProveDefinite(t.Context(), Identity(40), 0.999) || ProveDefinite(t.Context(), Identity(40), 1) {
		t.Error("the identity is definite with a slack below 1, and only then")
	}
}

func determinant3(a Matrix) *big.Rat {
	sum := new(big.Rat)
	at := func(i, j int) *big.Rat { return new(big.Rat).SetFloat64(a.At(i, j%3)) }
	for j := range 3 {
		plus, minus := at(1, j+1), at(1, j+2)
		minor := plus.Sub(plus.Mul(plus, at(2, j+2)), minus.Mul(minus, at(2, j+1)))
		sum.Add(sum, minor.Mul(minor, at(0, j)))
	}
	return sum
}

func BenchmarkProduct(b *testing.B) {
	const n = 1500
	x := padded(n, n, false, rand.Float64)
	c := New(n, n)
	for b.Loop() {
		AddMul(b.Context(), c, x, x)
	}
	b.ReportMetric(2*n*n*n*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFlop/s")
}

func BenchmarkThinProduct(b *testing.B) {
	const n = 4000
	x, y := padded(10, n, false, rand.Float64), padded(n, n, false, rand.Float64)
	for name, y := range map[string]Matrix{"by rows": y, "by columns": y.T()} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(8 * n * n)
			for b.Loop() {
				Mul(b.Context(), x, y)
			}
		})
	}
}

func TestInvertedFactorsUndoTheMatrix(t *testing.T) {
	for _, n := range []int{1, luPanel, luPanel + 1, 150} {
		a := padded(n, n, false, rand.New(rand.NewPCG(1, 2)).NormFloat64)
		lower, upper, rows := InvertFactors(t.Context(), a.Clone())
		product := Mul(t.Context(), Mul(t.Context(), lower, a.Pick(rows)), upper)
		if !mat.EqualApprox(product.Gonum(), Identity(n).Gonum(), 1e-10) {
			t.Errorf("order %d: the result is not the identity", n)
		}
		for i := range n {
			for j := range i {
				if lower.At(j, i) != 0 || upper.At(i, j) != 0 {
					t.Fatalf("order %d: the factors are not triangular at (%d, %d)", n, i, j)
				}
			}
		}
	}
}
