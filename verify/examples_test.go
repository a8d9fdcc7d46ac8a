package verify_test

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify"
)

func generateExample(t testing.TB, recipe verify.MatrixRecipe) verify.Data {
	t.Helper()
	data, err := verify.Generate(t.Context(), recipe)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// The digests pin the bits of every default matrix, on every platform.
func TestGenerateIsReproducible(t *testing.T) {
	want := map[string]string{
		"graded":    "80×80 4336436f0223d955",
		"hilbert":   "12×12 12f5de4505c2d2fb",
		"kahan":     "90×90 47f8f15096c630de",
		"lauchli":   "11×10 1960e884e97be9f9",
		"spectrum":  "100×100 c8f889c5085a671a",
		"wilkinson": "63×63 fe46862df9d2373f",
		"gaussian":  "100×100 3196e3ca00f22bde",
		"relu":      "500×500 9758118d5b5e2b5d",
		"indicator": "500×500 b759bdc61164200a",
	}
	for _, kind := range verify.MatrixKinds() {
		data := generateExample(t, verify.MatrixRecipe{Kind: kind.Name})
		hash := sha256.New()
		if err := binary.Write(hash, binary.LittleEndian, data.RawMatrix().Data); err != nil {
			t.Fatal(err)
		}
		rows, cols := data.Dims()
		if got := fmt.Sprintf("%d×%d %.8x", rows, cols, hash.Sum(nil)); got != want[kind.Name] || data.Exact != nil {
			t.Errorf("%q: %q, want %q and no exact entries", kind.Name, got, want[kind.Name])
		}
	}
}

func TestGenerateRoundsExactEntriesOnce(t *testing.T) {
	for _, kind := range verify.MatrixKinds() {
		for _, size := range [][2]int{{1, 1}, {1, 6}, {7, 1}, {23, 9}, {8, 25}} {
			recipe := verify.MatrixRecipe{Kind: kind.Name, Rows: size[0], Cols: size[1], Seed: 3}
			plain := generateExample(t, recipe)
			recipe.Exact = true
			data := generateExample(t, recipe)
			if !mat.Equal(plain, data) || len(data.Exact) != size[0]*size[1] {
				t.Fatalf("%+v differs from the matrix without Exact", recipe)
			}
			for k, exact := range data.Exact {
				if want, _ := exact.Float64(); data.RawMatrix().Data[k] != want {
					t.Fatalf("%+v: entry %d is %g, want %g", recipe, k, data.RawMatrix().Data[k], want)
				}
			}
		}
	}
}

func exampleSingularValues(t *testing.T, m mat.Matrix) []float64 {
	t.Helper()
	var svd mat.SVD
	if !svd.Factorize(m, mat.SVDThin) {
		t.Fatal("the SVD failed")
	}
	return svd.Values(nil)
}

func TestGradedExampleShowsMartinsResult(t *testing.T) {
	firstOff := func(values []float64) int {
		for j, value := range values {
			if !(math.Abs(math.Ldexp(value, j+1)-1) <= 0.1) {
				return j + 1
			}
		}
		return 0
	}
	for seed := range uint64(3) {
		x := generateExample(t, verify.MatrixRecipe{Kind: "graded", Seed: seed}).Dense
		var gram mat.SymDense
		gram.SymOuterK(1, x.T())
		var eigen mat.EigenSym
		if !eigen.Factorize(&gram, true) {
			t.Fatal("the eigensolver failed")
		}
		roots := eigen.Values(nil)
		slices.Reverse(roots)
		for j := range roots {
			roots[j] = math.Sqrt(roots[j])
		}
		byGram, bySVD := firstOff(roots), firstOff(exampleSingularValues(t, x))
		t.Logf("seed %d: gram %d, svd %d", seed, byGram, bySVD)
		if byGram < 24 || byGram > 28 || bySVD < 53 || bySVD > 60 {
			t.Error("want the first value 10% off at 24–28 and 53–60")
		}
	}
}

func TestGenerateHasTheStatedSpectrum(t *testing.T) {
	for _, c := range []struct {
		recipe verify.MatrixRecipe
		want   []float64
	}{
		{verify.MatrixRecipe{Kind: "spectrum", Values: []float64{1, 3, 3}}, []float64{3, 3, 1}},
		{verify.MatrixRecipe{Kind: "spectrum", Rows: 4, Cols: 9, Rank: 3, Decades: 4}, []float64{1, 1e-2, 1e-4, 0}},
		{verify.MatrixRecipe{Kind: "graded", Cols: 3, Rank: 2}, []float64{0.5, 0.25, 0}},
		{verify.MatrixRecipe{Kind: "lauchli", Rows: 4, Epsilon: 1}, []float64{2, 1, 1}},
		{verify.MatrixRecipe{Kind: "wilkinson", Rows: 3, Dim: 3}, []float64{2, 1, 1}},
	} {
		got := exampleSingularValues(t, generateExample(t, c.recipe).Dense)
		if !slices.EqualFunc(got, c.want, func(a, b float64) bool { return math.Abs(a-b) < 1e-14 }) {
			t.Errorf("%+v has singular values %v, want %v", c.recipe, got, c.want)
		}
	}
}

func TestGenerateRefusesBadRecipes(t *testing.T) {
	for want, recipe := range map[string]verify.MatrixRecipe{
		"choose one of graded, hilbert": {Kind: "magic"},
		"must be from 1 to":             {Kind: "hilbert", Rows: -1},
		"rows and columns":              {Kind: "lauchli", Cols: math.MaxInt},
		"is too large: ask":             {Kind: "gaussian", Rows: 100_000},
		"too large to keep exactly":     {Kind: "gaussian", Rows: 5000, Exact: true},
		"takes no dim":                  {Kind: "graded", Dim: 3},
		"dim -2":                        {Kind: "relu", Dim: -2},
		"rank 81":                       {Kind: "graded", Rank: 81},
		"has room for 2":                {Kind: "spectrum", Rows: 2, Values: []float64{1, 2, 3}},
		"value 2 is NaN":                {Kind: "spectrum", Values: []float64{1, math.NaN()}},
		"one or the other":              {Kind: "spectrum", Values: []float64{1}, Decades: 2},
		"decades 1e+09":                 {Kind: "spectrum", Decades: 1e9},
		"epsilon +Inf":                  {Kind: "lauchli", Epsilon: math.Inf(1)},
	} {
		if _, err := verify.Generate(t.Context(), recipe); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: error %v, want %q", recipe, err, want)
		}
	}
}

func TestGenerateStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, kind := range verify.MatrixKinds() {
		if _, err := verify.Generate(ctx, verify.MatrixRecipe{Kind: kind.Name}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: error %v", kind.Name, err)
		}
	}
}

func ExampleGenerate() {
	data, err := verify.Generate(context.Background(), verify.MatrixRecipe{Kind: "hilbert", Rows: 3, Exact: true})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(data.At(1, 1), data.Exact[4])
	// Output: 0.3333333333333333 1/3
}

func BenchmarkGenerate(b *testing.B) {
	for _, recipe := range []verify.MatrixRecipe{
		{Kind: "graded", Rows: 80, Exact: true}, {Kind: "graded", Rows: 500}, {Kind: "spectrum", Rows: 500},
		{Kind: "spectrum", Rows: 500, Exact: true}, {Kind: "kahan", Rows: 500, Exact: true},
		{Kind: "relu", Rows: 500, Exact: true}, {Kind: "relu", Rows: 2000},
	} {
		b.Run(fmt.Sprintf("%s/%d/exact=%t", recipe.Kind, recipe.Rows, recipe.Exact), func(b *testing.B) {
			for b.Loop() {
				generateExample(b, recipe)
			}
		})
	}
}
