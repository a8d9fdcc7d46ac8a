package verify

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/certify/certifytest"
	"github.com/truedigits/truedigits/verify/internal/soak"
)

// awkwardMatrix draws from the classic families, and from small integers, which
// bring repeated rows, ties and exact zeros.
func awkwardMatrix(t *testing.T, rng *rand.Rand) *mat.Dense {
	rows, cols := 2+rng.IntN(8), 1+rng.IntN(8)
	recipes := []MatrixRecipe{
		{Kind: "spectrum", Rows: rows, Cols: cols, Decades: float64(1 + rng.IntN(30))},
		{Kind: "hilbert", Rows: rows}, {Kind: "kahan", Rows: rows}, {Kind: "lauchli", Cols: cols},
		{Kind: "indicator", Rows: rows, Cols: cols, Dim: 2}, {Kind: "relu", Rows: rows, Cols: cols, Dim: 2},
	}
	if rng.IntN(200) == 0 {
		return generated(t, MatrixRecipe{Kind: "wilkinson", Rows: 42}).Dense
	}
	if k := rng.IntN(len(recipes) + 2); k < len(recipes) {
		recipes[k].Seed = rng.Uint64()
		return generated(t, recipes[k]).Dense
	}
	a := mat.NewDense(rows, cols, nil)
	a.Apply(func(_, _ int, _ float64) float64 { return float64(rng.IntN(3) - 1) }, a)
	return a
}

// shuffled permutes the rows and columns of a, and scales it by 2^exp.
func shuffled(rng *rand.Rand, a *mat.Dense, exp int) *mat.Dense {
	rows, cols := a.Dims()
	p, q, z := rng.Perm(rows), rng.Perm(cols), mat.NewDense(rows, cols, nil)
	z.Apply(func(i, j int, _ float64) float64 { return math.Ldexp(a.At(p[i], q[j]), exp) }, z)
	return z
}

// requireAgreement needs convert of each of first's values to meet the same value of second.
func requireAgreement(t *testing.T, what string, first, second *Spectrum, convert func(precision.Ball) precision.Ball) {
	t.Helper()
	x, y := first.Reference, second.Reference
	if x.Rank != nil && y.Rank != nil && *x.Rank != *y.Rank {
		t.Fatalf("%s: UNSOUND: ranks %d and %d", what, *x.Rank, *y.Rank)
	}
	for j := range min(len(x.Values), len(y.Values)) {
		if a, b := convert(enclosedBall(t, x.Values[j])), enclosedBall(t, y.Values[j]); !a.Overlaps(b) {
			t.Fatalf("%s: UNSOUND: value %d is %v and %v", what, j+1, a, b)
		}
	}
}

var referenceOnly = Options{Routes: []string{}}

func TestPropertySVDIsInvariantAndItsRoutesAreStable(t *testing.T) {
	soak.Each(t, 100, func(t *testing.T, rng *rand.Rand) {
		a, exp := awkwardMatrix(t, rng), []int{0, 7, -850, 990}[rng.IntN(4)]
		route := []string{"svd", "jacobi"}[rng.IntN(2)]
		first := mustAudit(t, SVD, a, SpectrumOptions{Options: Options{Routes: []string{route}, MaxBackwardError: 1000}})
		if first.Gates[0].Verdict != Pass || first.Reference.Unresolved > 0 || first.Reference.MaxSin > 1e-30 {
			t.Fatalf("%s of %v: %+v, %+v", route, mat.Formatted(a), first.Gates, first.Reference)
		}
		second := mustAudit(t, SVD, shuffled(rng, a, exp).T(), SpectrumOptions{Options: referenceOnly})
		certifytest.Holds(t, first.Certificate)
		certifytest.Holds(t, second.Certificate)
		requireAgreement(t, "svd", first, second, func(x precision.Ball) precision.Ball { return x.Scale(exp) })
	})
}

// The eigenvalues of [0 A; Aᵀ 0] are ±σ.
func TestPropertyEigOfTheDilationIsTheSVD(t *testing.T) {
	soak.Each(t, 60, func(t *testing.T, rng *rand.Rand) {
		a := awkwardMatrix(t, rng)
		rows, cols := a.Dims()
		dilation := mat.NewSymDense(rows+cols, nil)
		for k := range rows * cols {
			dilation.SetSym(k/cols, rows+k%cols, a.At(k/cols, k%cols))
		}
		route := []string{"eig", "jacobi"}[rng.IntN(2)]
		eig := mustAudit(t, Eig, dilation, SpectrumOptions{Options: Options{Routes: []string{route}, MaxBackwardError: 1000}})
		if *eig.Reference.Rank /= 2; eig.Gates[0].Verdict != Pass {
			t.Fatalf("%s of %v: %+v", route, mat.Formatted(a), eig.Gates)
		}
		certifytest.Holds(t, eig.Certificate)
		svd := mustAudit(t, SVD, a, SpectrumOptions{Options: referenceOnly})
		requireAgreement(t, "eig", svd, eig, func(x precision.Ball) precision.Ball { return x })
	})
}

func TestPropertyLinearKernelPCAIsPCA(t *testing.T) {
	soak.Each(t, 60, func(t *testing.T, rng *rand.Rand) {
		a := awkwardMatrix(t, rng)
		pca := mustAudit(t, PCA, a, SpectrumOptions{})
		certifytest.Holds(t, pca.Certificate)
		kpca := mustAudit(t, KernelPCA, shuffled(rng, a, 0), SpectrumOptions{Kernel: Kernel{Name: "linear"}})
		requireAgreement(t, "pca", pca, kpca, func(x precision.Ball) precision.Ball { return x.Square(400) })
	})
}

// Scaling the points by 2^exp and γ by 4^−exp leaves a kernel as it is.
func TestPropertyKernelPCAIsInvariant(t *testing.T) {
	soak.Each(t, 40, func(t *testing.T, rng *rand.Rand) {
		a, exp := awkwardMatrix(t, rng), rng.IntN(200)-100
		name, gamma := []string{"poly", "rbf", "sigmoid", "arccos"}[rng.IntN(4)], math.Ldexp(rng.Float64()+0.5, 3-rng.IntN(12))
		o := SpectrumOptions{Options: Options{MaxBits: 130 + rng.IntN(300)}, NoCenter: rng.IntN(2) == 0}
		o.Kernel = Kernel{Name: name, Gamma: exactFloat(gamma)}
		first, err := KernelPCA(t.Context(), a, o)
		if err != nil {
			o.MaxBits = 0
			first = mustAudit(t, KernelPCA, a, o)
		}
		o.Options, o.Kernel.Gamma = Options{Routes: []string{}, MaxBits: 1000}, exactFloat(math.Ldexp(gamma, -2*exp))
		second := mustAudit(t, KernelPCA, shuffled(rng, a, exp), o)
		if name != "arccos" { // which has no γ
			exp = 0
		}
		requireAgreement(t, fmt.Sprint(name, gamma), first, second, func(x precision.Ball) precision.Ball { return x.Scale(2 * exp) })
	})
}
