package verify

import (
	"testing"

	"gonum.org/v1/gonum/mat"
)

func generated(t testing.TB, recipe MatrixRecipe) Data {
	t.Helper()
	d, err := Generate(t.Context(), recipe)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// BenchmarkSpectrum times whole audits beside gonum's float64 SVD, for profiling.
// "make bench" compares whole processes with the peers.
func BenchmarkSpectrum(b *testing.B) {
	relu := func(n int) MatrixRecipe { return MatrixRecipe{Kind: "relu", Rows: n, Cols: n} }
	rbf := SpectrumOptions{Kernel: Kernel{Name: "rbf"}}
	digits := func(n int) SpectrumOptions { return SpectrumOptions{Options: Options{Digits: n}} }
	b.Run("gonum500", func(b *testing.B) {
		x := generated(b, relu(500))
		for b.Loop() {
			new(mat.SVD).Factorize(x.Dense, mat.SVDThin)
		}
	})
	for _, c := range []struct {
		name    string
		audit   spectralAuditFunc
		recipe  MatrixRecipe
		options SpectrumOptions
	}{
		{"relu500", SVD, relu(500), digits(30)},
		{"relu200digits100", SVD, relu(200), digits(100)},
		{"relu100digits1000", SVD, relu(100), digits(1000)},
		{"decades500", SVD, MatrixRecipe{Kind: "spectrum", Rows: 500, Cols: 500, Decades: 30}, digits(30)},
		{"rbf500", KernelPCA, MatrixRecipe{Kind: "gaussian", Rows: 500, Cols: 10}, rbf},
		{"flat500", KernelPCA, MatrixRecipe{Kind: "gaussian", Rows: 500, Cols: 1}, SpectrumOptions{Kernel: Kernel{Name: "rbf", Gamma: exactFloat(0.01)}}},
		{"tall", PCA, MatrixRecipe{Kind: "gaussian", Rows: 100_000, Cols: 100}, digits(30)},
	} {
		b.Run(c.name, func(b *testing.B) {
			x := generated(b, c.recipe)
			for b.Loop() {
				if _, err := c.audit(b.Context(), x, c.options); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
