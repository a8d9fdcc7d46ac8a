package testmatrix

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"
)

func TestLabelsSeparateStreams(t *testing.T) {
	seen := map[uint64]bool{}
	for _, s := range []*Stream{New(1), New(2), New(1, "a", "b"), New(1, "ab"), New(1, "a b"), New(1, 1, 2), New(1, 12), New(11, 2)} {
		first := s.Uint64()
		if seen[first] {
			t.Error("two streams start alike")
		}
		seen[first] = true
	}
	if New(1, "n", 5).Uint64() != New(1, "n", int64(5)).Uint64() {
		t.Error("the type of an integer label changed the stream")
	}
}

// A true sample exceeds a Kolmogorov–Smirnov distance of 2/√n once in 1500 tries.
func TestDistributions(t *testing.T) {
	const n = 20_000
	for name, uniformized := range map[string]func(*Stream) float64{
		"Uniform": (*Stream).Uniform,
		"Normal":  func(s *Stream) float64 { return distuv.UnitNormal.CDF(s.Normal()) },
		"Perm":    func(s *Stream) float64 { return (float64(s.Perm(7)[2]) + s.Uniform()) / 7 },
		// By Archimedes, a coordinate on the sphere in three dimensions is uniform.
		"Sphere": func(s *Stream) float64 { return (Sphere(s, 1, 3).At(0, 1) + 1) / 2 },
	} {
		s := New(1, name)
		sample := make([]float64, n)
		for i := range sample {
			sample[i] = uniformized(s)
		}
		slices.Sort(sample)
		for i, x := range sample {
			if math.Abs(x-float64(i)/n) > 2/math.Sqrt(n) {
				t.Fatalf("%s: quantile %g is at %g", name, float64(i)/n, x)
			}
		}
	}
}

func TestPortableLog(t *testing.T) {
	s := New(2)
	for range 1000 {
		x := math.Ldexp(s.Uniform(), -s.IntN(3)*s.IntN(50))
		if got, want := portableLog(x), math.Log(x); math.Abs(got/want-1) > 0x1p-50 {
			t.Fatalf("log %g = %g, want %g", x, got, want)
		}
	}
}

func TestSphereExtendsItsList(t *testing.T) {
	few, many := Sphere(New(3), 4, 10), Sphere(New(3), 9, 10)
	if !mat.Equal(few, many.Slice(0, 4, 0, 10)) || math.Abs(floats.Norm(many.RawRowView(8), 2)-1) > 0x1p-50 {
		t.Error("the points differ or are not of unit length")
	}
}

func TestFeaturesAreExact(t *testing.T) {
	for _, d := range []int{1, 2, 40} {
		x, b := Sphere(New(4), 20, d), Sphere(New(5), 15, d)
		// Dot products that cancel to 0 and to a few bits.
		if d == 2 {
			b.SetRow(0, []float64{-x.At(0, 1), x.At(0, 0)})
			b.SetRow(1, []float64{-x.At(0, 1), x.At(0, 0) + math.Copysign(0x1p-52, x.At(0, 1))})
		}
		relu, err := Features(t.Context(), x, b, ReLU, true)
		if err != nil {
			t.Fatal(err)
		}
		indicator, err := Features(t.Context(), x, b, Indicator, false)
		if err != nil {
			t.Fatal(err)
		}
		for k, got := range relu.Exact {
			i, j, want := k/15, k%15, new(big.Rat)
			for c := range d {
				term := new(big.Rat).SetFloat64(x.At(i, c))
				want.Add(want, term.Mul(term, new(big.Rat).SetFloat64(b.At(j, c))))
			}
			if want.Sign() < 0 {
				want.SetInt64(0)
			}
			nearest, _ := want.Float64()
			if got.String() != want.String() || relu.Dense.At(i, j) != nearest || indicator.Dense.At(i, j) != float64(want.Sign()) {
				t.Fatalf("d = %d: entry (%d, %d) is %v, want %v", d, i, j, got, want)
			}
		}
	}
}

func TestNearestQuotient(t *testing.T) {
	s := New(6)
	for i := range 5000 {
		num := big.NewInt(int64(s.Uint64()) >> s.IntN(64))
		den := big.NewInt(1 + int64(s.Uint64()>>(2+s.IntN(62))*uint64(i%2)))
		num.Lsh(num, uint(s.IntN(2)*s.IntN(1100)))
		den.Lsh(den, uint(s.IntN(2)*(1000+s.IntN(120))))
		if want, _ := new(big.Rat).SetFrac(num, den).Float64(); nearestQuotient(num, den) != want {
			t.Fatalf("%v/%v = %g, want %g", num, den, nearestQuotient(num, den), want)
		}
	}
}

// ratProduct returns AᵀB for matrices with n columns.
func ratProduct(a, b []*big.Rat, n int) []*big.Rat {
	product := make([]*big.Rat, n*n)
	for k := range product {
		product[k] = new(big.Rat)
		for row := 0; row < len(a); row += n {
			product[k].Add(product[k], new(big.Rat).Mul(a[row+k/n], b[row+k%n]))
		}
	}
	return product
}

// The traces of the powers of AᵀA determine its eigenvalues.
func TestSpectrumIsExact(t *testing.T) {
	values := []*big.Float{big.NewFloat(1e20), big.NewFloat(0.1), big.NewFloat(0x1p-200)}
	for _, shape := range []Shape{{3, 3, true}, {8, 5, true}, {4, 5, true}} {
		m, err := Spectrum(t.Context(), shape, values, New(7))
		if err != nil {
			t.Fatal(err)
		}
		n := shape.Cols
		gram := ratProduct(m.Exact, m.Exact, n)
		power := gram
		for p := 1; p <= n; p++ {
			miss := new(big.Rat)
			for i := range n {
				miss.Add(miss, power[i*n+i])
			}
			for _, value := range values {
				sigma, _ := value.Rat(nil)
				exp := big.NewInt(int64(2 * p))
				miss.Sub(miss, new(big.Rat).SetFrac(new(big.Int).Exp(sigma.Num(), exp, nil), new(big.Int).Exp(sigma.Denom(), exp, nil)))
			}
			if miss.Sign() != 0 {
				t.Fatalf("%+v: the trace of power %d is off", shape, p)
			}
			power = ratProduct(power, gram, n)
		}
	}
}

// With one singular value the matrix is u·vᵀ. For uniform unit vectors Σxᵢ⁴ is
// about 3/n; vectors left concentrated would give much more.
func TestSingularVectorsAreSpreadOut(t *testing.T) {
	const n, trials = 80, 20
	mean := 0.0
	for seed := range uint64(trials) {
		m, err := Spectrum(t.Context(), Shape{n, n, false}, []*big.Float{big.NewFloat(1)}, New(seed))
		if err != nil {
			t.Fatal(err)
		}
		mean += math.Pow(floats.Norm(m.Dense.RawMatrix().Data, 4), 2) / trials
	}
	if ratio := mean / (3.0 / (n + 2)); ratio < 0.85 || ratio > 1.2 {
		t.Errorf("fourth moments are %.2f times those of uniform vectors", ratio)
	}
}

func TestClassicEntries(t *testing.T) {
	show := func(m Matrix, err error) string { return fmt.Sprint(m.Exact, err) }
	ctx := t.Context()
	for got, want := range map[string]string{
		show(Hilbert(ctx, Shape{2, 3, true})):            "[1/1 1/2 1/3 1/2 1/3 1/4] <nil>",
		show(Kahan(ctx, Shape{2, 3, true})):              "[1/1 -96/265 -96/265 0/1 247/265 -23712/70225] <nil>",
		show(Lauchli(ctx, Shape{3, 2, true}, 0.25)):      "[1/1 1/1 1/4 0/1 0/1 1/4] <nil>",
		show(Wilkinson(ctx, Shape{3, 3, true}, 2, 0.25)): "[1/2 1/1 0/1 1/1 1/2 1/4 0/1 1/4 1/2] <nil>",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
