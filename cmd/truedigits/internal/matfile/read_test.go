package matfile

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"codeberg.org/sbinet/npyio/npy"
	"gonum.org/v1/gonum/mat"
)

func writtenNPZ(t testing.TB, arrays ...Array) string {
	var b bytes.Buffer
	if err := WriteNPZ(&b, arrays...); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

var writers = map[string]func(io.Writer, mat.Matrix) error{
	"csv": func(w io.Writer, a mat.Matrix) error { return WriteCSV(w, a, nil) },
	"mtx": WriteMatrixMarket,
	"npy": WriteNPY,
	"npz": func(w io.Writer, a mat.Matrix) error { return WriteNPZ(w, MatrixArray("A", a)) },
}

func randomMatrix(rows, cols int) *mat.Dense {
	rng := rand.New(rand.NewPCG(3, 4))
	a := mat.NewDense(rows, cols, nil)
	a.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, a)
	return a
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestWrittenFilesReadBack(t *testing.T) {
	a := randomMatrix(70, 4)
	a.SetRow(1, []float64{5e-324, math.MaxFloat64, 0, 1e22})
	for format, write := range writers {
		for _, m := range []mat.Matrix{a, a.T(), a.Slice(1, 3, 1, 3)} {
			var b bytes.Buffer
			if err := write(&b, m); err != nil {
				t.Fatal(err)
			}
			table, err := readStream(b.String(), Options{})
			if err != nil || table.Format != format || !mat.Equal(table.Values, m) {
				t.Errorf("%s does not read back: %v", format, err)
			}
		}
		if write(fullDisk{}, a) == nil {
			t.Errorf("%s hides a failed write", format)
		}
	}
}

func TestAnotherReaderAcceptsWrittenNPY(t *testing.T) {
	var b bytes.Buffer
	var got mat.Dense
	want := randomMatrix(3, 2)
	if err := errors.Join(WriteNPY(&b, want), npy.Read(&b, &got)); err != nil || !mat.Equal(&got, want) {
		t.Errorf("read %v, %v", got, err)
	}
}

func TestWrittenNamesAndShapesReadBack(t *testing.T) {
	var b bytes.Buffer
	if err := WriteCSV(&b, mat.NewDense(1, 2, []float64{1, 2}), []string{"a,b", "c"}); err != nil || b.String() != "\"a,b\",c\n1,2\n" {
		t.Errorf("wrote %q, %v", b.String(), err)
	}
	want := []Array{VectorArray("S", []float64{2, math.Inf(1)}), VectorArray("none", nil), {Name: "bias", Data: []float64{3}, DType: Float64}}
	got, err := ReadArrays(t.Context(), saved(t, writtenNPZ(t, want...)), Options{})
	if err != nil || fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("read %v, %v; want %v", got, err, want)
	}
	if WriteNPZ(io.Discard, Array{Name: "A", Shape: []int{2, 2}, Data: []float64{1}}) == nil {
		t.Error("wrote an array whose data do not fill its shape")
	}
}

func TestDigestIsOfTheStoredBytes(t *testing.T) {
	for _, content := range []string{pastSample("1,2\n"), gzipped("1,2\n"), writtenNPZ(t, MatrixArray("A", randomMatrix(300, 300)))} {
		for _, path := range []string{"-", saved(t, content)} {
			table, err := Read(t.Context(), path, Options{Stdin: strings.NewReader(content)})
			if err != nil {
				t.Fatal(err)
			}
			if want := fmt.Sprintf("%x", sha256.Sum256([]byte(content))); table.SHA256 != want {
				t.Errorf("%s: digest %s, want %s", table.Echo, table.SHA256, want)
			}
		}
	}
}

func TestInputThatTricklesIn(t *testing.T) {
	table, err := Read(t.Context(), "-", Options{Stdin: iotest.OneByteReader(strings.NewReader(strings.Repeat("1,2\r\n", 400)))})
	if err != nil {
		t.Fatal(err)
	}
	if rows, _ := table.Values.Dims(); rows != 400 || strings.Contains(table.Echo, "blank") {
		t.Errorf("%d rows: %s", rows, table.Echo)
	}
}

func TestPathsAndFlagsThatCannotBeUsed(t *testing.T) {
	dir := t.TempDir()
	for _, c := range []struct{ path, flags, says string }{
		{filepath.Join(dir, "a\x1b.csv"), "", ".csv"},
		{filepath.Join(dir, "absent.csv"), "", "absent.csv: no such file"},
		{dir, "", "folder"},
		{dir, "--header maybe", "--header takes yes or no"},
		{dir, "--delimiter 12", "--delimiter takes"},
		{dir, "--decimal x", "--decimal takes"},
		{dir, "--input-format xls", "--input-format takes"},
		{dir, "--max-entries -1", "positive"},
	} {
		_, err := Read(t.Context(), c.path, options(t, c.flags))
		checkSays(t, fmt.Sprint(err), c.says)
	}
}

// endless repeats its text for ever.
type endless string

func (e endless) Read(p []byte) (int, error) {
	return copy(p, strings.Repeat(string(e), len(p)/len(e))), nil
}

func TestEndlessStreamsMeetALimit(t *testing.T) {
	for _, c := range [][2]string{{"", "1,2\n"}, {"", "1,"}, {"", "\n"}, {"", "1 1:2\n"}, {"[", "1\n"}, {"PK\x03\x04", "a"}} {
		stream := io.MultiReader(strings.NewReader(c[0]), endless(c[1]))
		_, err := Read(t.Context(), "-", Options{Stdin: stream, Limits: Limits{Entries: 10_000}})
		checkSays(t, fmt.Sprint(err), "limit|--max-entries")
	}
}

func TestCancellingEndsAReadThatWaits(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	in, out := io.Pipe()
	defer out.Close()
	go func() {
		out.Write([]byte(pastSample("1,2\n")))
		cancel()
	}()
	if _, err := Read(ctx, "-", Options{Stdin: in}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestDeclaredSizesTakeNoMemoryInAdvance(t *testing.T) {
	for _, content := range []string{
		npyFile("'<f8'", "(5000, 5000)", "12345678"),
		banner + "array real general\n5000 5000\n1\n",
		banner + "coordinate real general\n5000 5000 9000000\n1 1 1\n",
		"\x00\x00\x08\x02" + packed(bigEndian, []int32{5000, 5000}),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := readStream(content, Options{})
		runtime.ReadMemStats(&after)
		checkSays(t, fmt.Sprint(err), "truncated")
		if taken := after.TotalAlloc - before.TotalAlloc; taken > 20e6 {
			t.Errorf("%d bytes were taken for the 200 MB that %.40q declares", taken, content)
		}
	}
}

// BenchmarkRead reads a 50,000×100 matrix, which is about 100 MB as text.
func BenchmarkRead(b *testing.B) {
	a := randomMatrix(50_000, 100)
	run := func(name, content string) {
		b.Run(name, func(b *testing.B) {
			path := saved(b, content)
			b.SetBytes(int64(len(content)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Read(b.Context(), path, Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	b.Run("bytes", func(b *testing.B) { // the floor for an .npy file
		path := saved(b, written(b, "npy", a))
		b.ReportAllocs()
		for b.Loop() {
			if _, err := os.ReadFile(path); err != nil {
				b.Fatal(err)
			}
		}
	})
	run("npy-by-columns", byColumns(a))
	run("npy-float32", npyFile("'<f4'", "(50000, 100)", packed(littleEndian, make([]float32, 50_000*100))))
	for _, format := range []string{"csv", "mtx", "npy", "npz"} {
		var text strings.Builder
		if err := writers[format](&text, a); err != nil {
			b.Fatal(err)
		}
		if run(format, text.String()); format == "csv" {
			run("csv-decimal-comma", strings.NewReplacer(",", ";", ".", ",", "\n", "\r\n").Replace(text.String()))
		}
	}
}
