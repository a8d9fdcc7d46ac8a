package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"codeberg.org/sbinet/npyio/npy"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
	"github.com/truedigits/truedigits/verify"
)

// The SVD of permuted is exact in any format, and its V is not its own transpose.
const permuted = "0,4,0\n0,0,2\n1,0,0\n0,0,0\n"

var (
	permutedS  = []float64{4, 2, 1}
	permutedU  = mat.NewDense(4, 3, []float64{1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0})
	permutedVh = mat.NewDense(3, 3, []float64{0, 1, 0, 0, 0, 1, 1, 0, 0})
)

func npzOf(t *testing.T, arrays ...matfile.Array) string {
	t.Helper()
	var file bytes.Buffer
	if err := matfile.WriteNPZ(&file, arrays...); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func resultRouteOf(t *testing.T, line string) verify.SpectrumRoute {
	t.Helper()
	routes := spectrumOf(t, line).Routes
	i := slices.IndexFunc(routes, func(r verify.SpectrumRoute) bool { return r.Name == "result" })
	if i < 0 {
		t.Fatalf("%s: no route is named result", line)
	}
	return routes[i]
}

func TestOneResultInEveryForm(t *testing.T) {
	vector, matrix := matfile.VectorArray, matfile.MatrixArray
	inFolderWith(t, map[string]string{
		"x.csv":      permuted,
		"numpy.npz":  npzOf(t, vector("S", permutedS), matrix("U", permutedU), matrix("Vh", permutedVh)),
		"scipy.npz":  npzOf(t, vector("s", permutedS), matrix("u", permutedU), matrix("VT", permutedVh)),
		"matlab.npz": npzOf(t, matrix("S", mat.NewDiagonalRect(4, 3, permutedS)), matrix("U", permutedU), matrix("V", permutedVh.T())),
		"own.npz":    npzOf(t, vector("a", permutedS), matrix("b", permutedU), matrix("c", permutedVh)),
		"top2.npz":   npzOf(t, vector("S", permutedS[:2]), matrix("U", permutedU.Slice(0, 4, 0, 2)), matrix("V", permutedVh.Slice(0, 2, 0, 3))),
		"k=3.txt":    "4 2 1\n",
		"U.csv":      "1,0,0\n0,1,0\n0,0,1\n0,0,0\n",
		"V.csv":      "0,0,1\n1,0,0\n0,1,0\n",
		"s1.txt":     "4\n", "u1.txt": "1 0 0 0\n", "v1.txt": "0\n1\n0\n",
	})
	for results, count := range map[string]int{
		"numpy.npz": 3, "scipy.npz": 3, "matlab.npz": 3, "top2.npz": 2,
		"S=own.npz:a U=own.npz:b Vt=own.npz:c": 3,
		"k=3.txt U.csv V.csv":                  3,
		"s=k=3.txt u=U.csv v=V.csv":            3,
		"S=s1.txt U=u1.txt Vh=v1.txt":          1,
	} {
		route := resultRouteOf(t, "svd x.csv --max-backward-error 1 --result "+strings.ReplaceAll(results, " ", " --result "))
		if route.TrustedComponents != count || len(route.Values) != count || strings.Contains(strings.Join(route.NotChecked, " "), "vector") {
			t.Errorf("%s: %d of %d trusted and %q not checked, want %d checked in full", results, route.TrustedComponents, len(route.Values), route.NotChecked, count)
		}
	}
	wantRefusal(t, "svd x.csv --result own.npz", "has no array S, but has a (3), b (4×3), c (3×3)")
	wantRefusal(t, "svd x.csv --result S=own.npz", "--result S=own.npz:ARRAY")
}

func TestVectorsUnderAnUnknownNameAreNotPassedOverSilently(t *testing.T) {
	inFolderWith(t, map[string]string{"x.csv": permuted, "r.npz": npzOf(t, matfile.VectorArray("S", permutedS), matfile.MatrixArray("left", permutedU))})
	if got := runLine("svd x.csv --result r.npz"); got.status != exitDone || !strings.Contains(got.stderr, "left (4×3) went unused") {
		t.Errorf("got status %d and %q", got.status, got.stderr)
	}
}

func TestComplexVectorsAreRefusedNotSkipped(t *testing.T) {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	values, _ := archive.Create("S.npy")
	matfile.WriteNPY(values, mat.NewDense(1, 1, []float64{2}))
	vectors, _ := archive.Create("u.npy")
	if err := errors.Join(npy.Write(vectors, []complex128{1i}), archive.Close()); err != nil {
		t.Fatal(err)
	}
	inFolderWith(t, map[string]string{"x.csv": "2\n", "r.npz": file.String()})
	wantRefusal(t, "pca x.csv --result r.npz --min-digits 5", "complex")
}

func TestPrecisionOfAResult(t *testing.T) {
	for _, c := range []struct {
		stored       []matfile.DType
		stated, want verify.Precision
	}{
		{[]matfile.DType{matfile.Text, matfile.Integer}, "", verify.Float64},
		{[]matfile.DType{matfile.Integer, matfile.LongDouble}, "", verify.LongDouble},
		{[]matfile.DType{matfile.Float16, matfile.BFloat16}, "", verify.BFloat16},
		{[]matfile.DType{matfile.Float64, matfile.Float32}, "", verify.Float32},
		{[]matfile.DType{matfile.Float16, matfile.Float32}, "", verify.Float16},
		{[]matfile.DType{matfile.Float64}, verify.Float32, verify.Float32},
	} {
		reader := resultReader{audit: &audit{results: resultFlags{precision: c.stated}}}
		reader.arrays = map[string]matfile.Array{}
		for _, dtype := range c.stored {
			reader.arrays[string(dtype)] = matfile.Array{DType: dtype}
		}
		if got := reader.settlePrecision(); got != c.want {
			t.Errorf("%q stated as %q: got %s, want %s", c.stored, c.stated, got, c.want)
		}
	}
}

func TestTextIsRoundedToTheStatedPrecision(t *testing.T) {
	values := []float64{0, 0.1, -1.0 / 3, 1 + 0x1p-24, 1 + 3*0x1p-24, 1e-40, 1e-46, 3e38, math.Inf(1)}
	rounded := slices.Clone(values)
	roundTo(verify.Float32, rounded)
	for i, x := range values {
		if rounded[i] != float64(float32(x)) {
			t.Errorf("%v became %v, want %v", x, rounded[i], float64(float32(x)))
		}
	}
	half := []float64{0.1, 6e-8, 65500}
	if roundTo(verify.Float16, half); !slices.Equal(half, []float64{0x1.998p-4, 0x1p-24, 65504}) {
		t.Errorf("float16: got %v", half)
	}
}

func TestKernelFlagsAreFloat64UnlessTheInputIsExact(t *testing.T) {
	inFolderWith(t, map[string]string{"x.csv": "1\n0\n"})
	// The kernel matrix is diag(γ, 0).
	const line = "kpca x.csv --no-center --kernel poly --degree 1 --coef0 0 --gamma 0.1"
	for flags, want := range map[string]*big.Rat{"": new(big.Rat).SetFloat64(0.1), " --exact-input": big.NewRat(1, 10)} {
		value := spectrumOf(t, line+flags).Reference.Values[0]
		mid, _ := new(big.Rat).SetString(value.Mid)
		if distance, _ := mid.Sub(mid, want).Float64(); math.Abs(distance) > 1e-30 {
			t.Errorf("with %q the value is %s, want %s", flags, value.Mid, want.FloatString(30))
		}
	}
	if gamma := spectrumOf(t, "kpca x.csv --kernel rbf --sigma 2").Kernel.Gamma; gamma != 0.125 {
		t.Errorf("--sigma 2 gave γ = %v, want 1/8", gamma)
	}
}

func TestATextIsJudgedToItsPrintedDigits(t *testing.T) {
	for text, want := range map[string]verify.Precision{
		"3\n2\n0.5\n":                   "",
		"0.6\n0.8\n":                    verify.Printed(3),
		"1.23457\n0.5\n":                verify.Printed(6),
		"0.33333334\n0.6666667\n":       verify.Float32,
		"0.33333333\n0.66666667\n":      verify.Printed(8),
		"0.333333333333333\n":           verify.Printed(15),
		"3.333333333333333148e-01\n":    verify.Float64,
		"0.3333333333333333333333333\n": verify.Printed(25),
	} {
		path := filepath.Join(t.TempDir(), "s.txt")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		table, err := matfile.Read(t.Context(), path, matfile.Options{KeepLong: true})
		if err != nil {
			t.Fatal(err)
		}
		if got := printedPrecision(table.Array("S")); got != want {
			t.Errorf("%q is judged as %q, want %q", text, got, want)
		}
	}
}
