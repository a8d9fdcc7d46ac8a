package matfile

// Complex numbers, batches, sparse matrices, printed digits and blocks of rows.

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func inFortranOrder(npy string) string { return strings.Replace(npy, "False", " True", 1) }

func TestComplexNumbers(t *testing.T) {
	const imaginary = "0 -0 0; 0 0 0 + i 1.5 -2 3; 4 5.25 6"
	const coordinate = banner + "coordinate complex "
	pairs := packed(littleEndian, []float64{1, 2, 3, 4, 5, 6, 7, 8})
	checkAccepted(t, []accepted{
		{"npy", npyFile("'<c16'", "(2, 2)", pairs), "complex", "1 3; 5 7 + i 2 4; 6 8", "complex128|type float64"},
		{"by columns", inFortranOrder(npyFile("'<c16'", "(2, 2)", pairs)), "complex", "1 5; 3 7 + i 2 6; 4 8", ""},
		{"single", npyFile("'>c8'", "(1,)", packed(bigEndian, []float32{1, -2})), "complex", "1 + i -2", "type float32"},
		{"real after all", npyFile("'<c16'", "(1, 2)", packed(littleEndian, []float64{1, 0, 3, 0})), "", "1 3", ""},
		{"real once dropped", npyFile("'<c16'", "(1, 2)", packed(littleEndian, []float64{1, 0, 3, 4})), "--drop 2", "1", ""},
		{"target", npyFile("'<c16'", "(2, 2)", pairs), "numbers complex", "1; 5 + i 2; 6", "[3 7] [] []}[4 8]"},
		{"npz", fixture(t, "arrays.npz"), "complex --var z", imaginary, ""},
		{"mat", fixture(t, "v5.mat"), "complex --var z", imaginary, "complex float64"},
		{"mat, sparse", fixture(t, "forms.mat"), "complex --var Z", "0 2.5 0; 1 0 0 + i 0 5 0; 2 0 0", ""},
		{"mat 4", fixture(t, "forms4.mat"), "complex --var z", imaginary, ""},
		{"mat 4, sparse", fixture(t, "forms4.mat"), "complex --var Z", "0 2.5 0; 1 0 0 + i 0 5 0; 2 0 0", ""},
		{"mtx", banner + "array complex general\n1 2\n1 2\n3 4\n", "complex", "1 3 + i 2 4", "warnings[]"},
		{"hermitian", coordinate + "hermitian\n2 2 2\n2 1 3 4\n1 1 1 0\n", "complex", "1 3; 3 0 + i 0 -4; 4 0", ""},
		{"symmetric", coordinate + "symmetric\n2 2 1\n2 1 3 4\n", "complex", "0 3; 3 0 + i 0 4; 4 0", ""},
		{"skew", coordinate + "skew-symmetric\n2 2 1\n2 1 3 4\n", "complex", "0 -3; 3 0 + i 0 -4; 4 0", ""},
		{"hermitian array", banner + "array complex hermitian\n2 2\n1 0\n3 4\n2 0\n", "complex", "1 3; 3 2 + i 0 -4; 4 0", ""},
		{"repeated place", coordinate + "general\n1 1 2\n1 1 1 2\n1 1 3 4\n", "complex", "4 + i 6", "added"},
	})
	checkRefused(t, []refused{
		{"NaN", npyFile("'<c16'", "(1,)", packed(littleEndian, 1.0, math.NaN())), "complex", "row 1|NaN"},
		{"one part", coordinate + "general\n1 1 1\n1 1 1\n", "complex", "line 3|IMAGINARY"},
		{"target", fixture(t, "arrays.npz"), "many --var X --target z", "array z|complex"},
	})
}

func TestBFloat16(t *testing.T) {
	stored := packed(littleEndian, []uint16{0x3fc0, 0xc000, 0x3f81})
	checkAccepted(t, []accepted{{"raw bytes", npyFile("'<V2'", "(3,)", stored), "", "1.5; -2; 1.0078125", "type bfloat16"}})
	checkRefused(t, []refused{{"float8", npyFile("'|V1'", "(1,)", "a"), "", "V1|astype"}})
}

func TestBatches(t *testing.T) {
	cube := npyFile("'|i1'", "(2, 2, 3)", "\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b")
	checkAccepted(t, []accepted{
		{"npy", cube, "batch", "0 1 2; 3 4 5 / 6 7 8; 9 10 11", ""},
		{"by columns", inFortranOrder(cube), "batch", "0 4 8; 2 6 10 / 1 5 9; 3 7 11", ""},
		{"target", cube, "numbers batch", "0 1; 3 4 / 6 7; 9 10", "[2 5 8 11]"},
		{"MATLAB's pages", fixture(t, "forms.mat"), "batch --var pages", "0 2 4; 6 8 10 / 1 3 5; 7 9 11", "page"},
	})
	checkRefused(t, []refused{
		{"4-D", npyFile("'|i1'", "(1, 1, 1, 1)", "a"), "batch", "4-D"},
		{"NaN", npyFile("'<f8'", "(2, 1, 1)", packed(littleEndian, 1.0, math.NaN())), "batch", "matrix 2, row 1"},
		{"rows dropped", cube, "batch --drop-missing", "batch"},
	})
}

func TestWrittenComplexBatchReadsBack(t *testing.T) {
	want := Array{Name: "U", Shape: []int{2, 1, 2}, Data: []float64{1, 2, 3, 4}, Imag: []float64{0, 0, 7, 8}, DType: Float64}
	path := saved(t, writtenNPZ(t, want))
	got, err := ReadArrays(t.Context(), path, Options{AllowComplex: true, AllowBatch: true})
	if err != nil || fmt.Sprint(got) != fmt.Sprint([]Array{want}) {
		t.Fatalf("read %v, %v", got, err)
	}
	if first, second := got[0].Item(0), got[0].Item(1); first.Imag != nil || fmt.Sprint(second.Shape, second.Data, second.Imag) != "[1 2] [3 4] [7 8]" {
		t.Errorf("items %v and %v", first, second)
	}
	for says, o := range map[string]Options{"complex": {AllowBatch: true}, "3-D": {AllowComplex: true}} {
		got, err := ReadArrays(t.Context(), path, o)
		if err != nil || got[0].Data != nil {
			t.Fatalf("read %v, %v", got, err)
		}
		checkSays(t, got[0].Unusable.Error(), says)
	}
}

func TestSparseStaysSparse(t *testing.T) {
	const want = "sparse {2 3 [0 1 2] [1 0] [2.5 1]}"
	const general = banner + "coordinate real general\n"
	checkAccepted(t, []accepted{
		{"csr", fixture(t, "csr.npz"), "sparse", want, ""},
		{"csc", fixture(t, "csc.npz"), "sparse", want, ""},
		{"coo", fixture(t, "coo.npz"), "sparse", want, ""},
		{"mat", fixture(t, "problem.mat"), "numbers sparse --target b", want, "[7 8]"},
		{"mat 4", fixture(t, "v4.mat"), "sparse --var S", want, ""},
		{"mtx", general + "2 3 3\n2 1 1\n1 2 2\n1 2 0.5\n", "sparse", want, "added"},
		{"libsvm", "1 2:2.5\n-1 1:1\n", "sparse --libsvm-features 3", want, ""},
		{"columns chosen", general + "2 5 4\n1 1 9\n1 3 2.5\n2 2 1\n2 5 4\n", "numbers sparse --drop 1", want, "[0 4]"},
		{"symmetric", banner + "coordinate real symmetric\n2 2 1\n2 1 5\n", "sparse", "sparse {2 2 [0 1 2] [1 0] [5 5]}", ""},
		{"past the dense limit", general + "3 9 1\n3 9 1\n", "sparse --max-entries 9", "sparse {3 9 [0 0 0 1] [8] [1]}", ""},
		{"exact entries need a dense matrix", general + "1 2 1\n1 2 0.1\n", "sparse --exact-input", "0 0.1", ""},
		{"dense stays dense", "1,0\n", "sparse", "1 0", ""},
	})
	checkRefused(t, []refused{
		{"huge side", general + "900000000 2 1\n1 1 1\n", "sparse", "limit"},
		{"sum overflows", general + "2 2 2\n2 1 1e308\n2 1 1e308\n", "sparse", "row 2, column 1|Inf"},
	})
}

// MATLAB tags the bytes of a logical sparse matrix as doubles. Others write the doubles.
func TestLogicalSparseAsBytesOrDoubles(t *testing.T) {
	file := func(data string) string {
		const classAndFlags = classSparse | flagLogical
		body := packed(bigEndian, []int32{6, 8, classAndFlags, 2, 5, 8, 2, 2, 1<<16 | 1}, []byte("A\x00\x00\x00"),
			[]int32{5, 8, 1, 0, 5, 12, 0, 1, 2, 0, 9, int32(len(data))}) + data
		return bigEndianMAT(0, 0, nil, false)[:matHeaderBytes] + packed(bigEndian, []int32{miMatrix, int32(len(body))}) + body
	}
	checkAccepted(t, []accepted{
		{"bytes", file("\x01\x01"), "", "0 1; 1 0", ""},
		{"doubles", file(packed(bigEndian, 1.0, 1.0)), "", "0 1; 1 0", ""},
	})
}

func TestRoundingOfPrintedNumbers(t *testing.T) {
	for content, want := range map[string][]float64{
		"123.456,0.001\n":       {5e-4, 5e-4},      // %.3f
		"1.23e+05,4.56e-07\n":   {5e2, 5e-10},      // %.2e
		"123457,0.00123457,2\n": {0.5, 5e-9, 5e-6}, // %g
	} {
		table, err := readStream(content, Options{})
		if err != nil {
			t.Fatal(err)
		}
		for j, want := range want {
			if got := table.Rounding(table.Values.At(0, j)); math.Abs(got/want-1) > 1e-12 {
				t.Errorf("%q: entry %d was rounded by up to %g, want %g", content, j+1, got, want)
			}
		}
	}
}

func TestLongNumbersAreKeptOnRequest(t *testing.T) {
	for content, want := range map[string]string{
		"0.1000000000000000000000001,0.1\n":                                          "[1000000000000000000000001/10000000000000000000000000 1/10]",
		fmt.Sprintf("%.18e,%.18e\n", 0.1, 0.3):                                       "[]",
		fmt.Sprintf("%.30f,%.30f\n", 0.1, 1.0/3):                                     "[]",
		npyFile("'<f16'", "(1,)", packed(littleEndian, []uint64{1<<63 | 1, 0x3fff})): "[9223372036854775809/9223372036854775808]",
	} {
		table, err := readStream(content, Options{KeepLong: true})
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(table.Exact); got != want || table.Warnings != nil {
			t.Errorf("%q: exact entries %s, want %s; warnings %q", content, got, want, table.Warnings)
		}
	}
}

func written(t testing.TB, format string, a mat.Matrix) string {
	var b bytes.Buffer
	if err := writers[format](&b, a); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

// byColumns is an .npy file of a in Fortran order.
func byColumns(a *mat.Dense) string {
	rows, cols := a.Dims()
	data := packed(littleEndian, mat.DenseCopyOf(a.T()).RawMatrix().Data)
	return inFortranOrder(npyFile("'<f8'", fmt.Sprintf("(%d, %d)", rows, cols), data))
}

func TestBlocksAddUpToTheWhole(t *testing.T) {
	a := randomMatrix(sampleLines+50, 11)
	for i := range 45 { // the whole of the second block, and more
		a.Set(30+i, i%11, math.NaN())
	}
	files := map[string]string{"by columns": byColumns(a)}
	for format := range writers {
		files[format] = written(t, format, a)
	}
	for name, content := range files {
		for _, path := range []string{saved(t, content), saved(t, gzipped(content))} {
			o := options(t, "numbers weights=2 --drop 1 --drop-missing")
			whole, err := Read(t.Context(), path, o)
			if err != nil {
				t.Fatal(err)
			}
			if first := whole.Values.RawRowView(0); fmt.Sprint(first) != fmt.Sprint(a.RawRowView(0)[2:10]) {
				t.Fatalf("%s: the first row is %v", name, first)
			}
			next := 0
			got, err := ReadBlocks(t.Context(), path, o, 32, func(block *Table) error {
				rows, _ := block.Dims()
				want := whole.rows(next, next+rows)
				if rows > 32 || !mat.Equal(block.Values, want.Values) ||
					fmt.Sprint(block.Target, block.Weights) != fmt.Sprint(want.Target, want.Weights) {
					return fmt.Errorf("the %d rows from %d differ", rows, next)
				}
				next += rows
				return nil
			})
			if rows, _ := whole.Dims(); err != nil || next != rows || got.Echo != whole.Echo || got.SHA256 != whole.SHA256 {
				t.Fatalf("%s: %d of %d rows, %v, %+v", name, next, rows, err, got)
			}
		}
	}
}

func TestBlocksHoldLittleMemory(t *testing.T) {
	a := mat.NewDense(100_000, 10, nil) // 8 MB
	for name, content := range map[string]string{"csv": written(t, "csv", a), "npy": written(t, "npy", a), "F": byColumns(a)} {
		path := saved(t, content)
		var before, during runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&before)
		blocks := 0
		_, err := ReadBlocks(t.Context(), path, Options{Limits: Limits{Entries: 10_000}}, 1000, func(*Table) error {
			if blocks++; blocks == 99 {
				runtime.GC()
				runtime.ReadMemStats(&during)
			}
			return nil
		})
		if held := int64(during.HeapAlloc - before.HeapAlloc); err != nil || blocks != 100 || held > 3e6 {
			t.Errorf("%s: %d blocks held %d bytes, %v", name, blocks, held, err)
		}
	}
}

func TestBlocksPassOnErrors(t *testing.T) {
	path := saved(t, npyFile("'<f8'", "(3, 1)", packed(littleEndian, 1.0, 2.0, math.Inf(1))))
	enough := errors.New("enough")
	if _, err := ReadBlocks(t.Context(), path, Options{}, 1, func(*Table) error { return enough }); err != enough {
		t.Errorf("got %v", err)
	}
	_, err := ReadBlocks(t.Context(), path, Options{}, 1, func(*Table) error { return nil })
	checkSays(t, fmt.Sprint(err), "row 3|Inf")
}

func TestGzipMembersAndPadding(t *testing.T) {
	padding := strings.Repeat("\x00", 600)
	table, err := readStream(gzipped("1,2\n")+padding+gzipped("3,4\n")+padding, Options{})
	if err != nil || show(table.Values) != "1 2; 3 4" {
		t.Errorf("read %v, %v", table, err)
	}
	checkRefused(t, []refused{{"junk after it", gzipped("1,2\n") + padding + "3,4\n5,6\n7,8\n", "", "damaged gzip"}})
}
