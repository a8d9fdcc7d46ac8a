package matfile

import (
	"archive/zip"
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
)

var littleEndian, bigEndian = binary.LittleEndian, binary.BigEndian

func packed(order binary.ByteOrder, values ...any) string {
	var b bytes.Buffer
	for _, v := range values {
		binary.Write(&b, order, v)
	}
	return b.String()
}

func npyFile(descr, shape, data string) string {
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': %s, }\n", descr, shape)
	return npyMagic + "\x01\x00" + packed(littleEndian, uint16(len(header))) + header + data
}

func zipFile(name, content string) string {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	f, _ := w.Create(name)
	f.Write([]byte(content))
	w.Close()
	return b.String()
}

// bigEndianMAT is a version 5 file with one double matrix, whose numbers are stored as int16.
func bigEndianMAT(rows, cols int32, data []int16, compress bool) string {
	body := packed(bigEndian, []int32{6, 8, 6, 0, 5, 8, rows, cols, 1<<16 | 1}, []byte("A\x00\x00\x00"), []int32{3, int32(2 * len(data))}, data)
	variable := packed(bigEndian, []int32{miMatrix, int32(len(body))}) + body
	if compress {
		var b bytes.Buffer
		w := zlib.NewWriter(&b)
		w.Write([]byte(variable))
		w.Close()
		variable = packed(bigEndian, []int32{miCompressed, int32(b.Len())}) + b.String()
	}
	return fmt.Sprintf("%-124s\x01\x00MI", "MATLAB 5.0 MAT-file") + variable
}

func flipLastByte(s string) string { return s[:len(s)-1] + string([]byte{^s[len(s)-1]}) }

func npyForms() []accepted {
	const header = "{\"shape\":(2L,2L),'fortran_order':True,'descr':'>i2'}"
	return []accepted{
		{"float64", npyFile("'<f8'", "(1, 2)", packed(littleEndian, 0.1, -2.0)), "", "0.1 -2", "NumPy .npy, float64"},
		{"float32", npyFile("'>f4'", "(2,)", packed(bigEndian, []float32{0.5, -3})), "", "0.5; -3", "float32"},
		{"float16", npyFile("'<f2'", "(3,)", packed(littleEndian, []uint16{1, 0x7bff, 0xc000})), "", "5.960464477539063e-08; 65504; -2", "float16"},
		{"int8", npyFile("'|i1'", "(2,)", "\x80\x7f"), "", "-128; 127", "int8"},
		{"uint32", npyFile("'<u4'", "()", "\xff\xff\xff\xff"), "", "4.294967295e+09", ""},
		{"int64", npyFile("'<i8'", "(2,)", packed(littleEndian, []int64{math.MinInt64, 1<<53 + 1})), "", "-9.223372036854776e+18; 9.007199254740992e+15", "--exact-input"},
		{"bool", npyFile("'|b1'", "(1, 2)", "\x01\x00"), "", "1 0", "bool"},
		{"binary128", npyFile("'<f16'", "(2,)", packed(littleEndian, []uint64{0, 0x3fff8 << 44, 0, 0xc000 << 48})), "", "1.5; -2", "binary128"},
		{"version 3, Fortran order", npyMagic + "\x03\x00" + packed(littleEndian, uint32(len(header))) + header + packed(bigEndian, []int16{1, 2, -3, 4}), "", "1 -3; 2 4", ""},
		{"NaN dropped", npyFile("'<f8'", "(1, 3)", packed(littleEndian, math.NaN(), 1.0, 2.0)), "numbers --drop 1", "1", "{column 3 [2]"},
	}
}

func TestNPY(t *testing.T) {
	checkAccepted(t, npyForms())
	checkRefused(t, []refused{
		{"NaN", npyFile("'<f8'", "(1, 2)", packed(littleEndian, 1.0, math.NaN())), "", "row 1, column 2|NaN"},
		{"huge", npyFile("'<f8'", "(100000, 100000)", ""), "", "limit|--max-entries"},
		{"huge and empty", npyFile("'<f8'", "(0, 9223372036854775807)", ""), "", "limit"},
		{"truncated data", npyFile("'<f8'", "(1000, 1000)", "12345678"), "", "truncated"},
		{"truncated header", npyFile("'<f8'", "(1,)", "")[:30], "", "truncated"},
		{"two arrays", strings.Repeat(npyFile("'|i1'", "(1,)", "a"), 2), "", "more data"},
		{"complex", npyFile("'<c16'", "(1, 1)", packed(littleEndian, 1.0, 2.0)), "", "row 1, column 1|complex"},
		{"3-D", npyFile("'<f8'", "(2, 3, 4)", ""), "", "3-D|reshape"},
		{"objects", npyFile("'|O'", "(1,)", ""), "", "Python objects"},
		{"records", npyFile("[('a', '<f8')]", "(1,)", ""), "", "structured"},
		{"no rows", npyFile("'<f8'", "(0, 3)", ""), "", "empty"},
		{"not npy", "1,2,3,4,5,6,7\n", "--input-format npy", "--input-format"},
	})
}

func npzForms(t testing.TB) []accepted {
	arrays := fixture(t, "arrays.npz")
	forms := []accepted{
		{"chosen", arrays, "--var X", clean, "NumPy .npz, array X, float64"},
		{"float16, Fortran order", arrays, "--var half", clean, "float16"},
		{"long double", arrays, "--var long", "1; 2", "x87|--exact-input"},
		{"only one", zipFile("a.npy", npyFile("'|i1'", "(1,)", "\x07")), "", "7", "array a"},
		{"target array", arrays, "numbers --var X --target y", clean, "{y [7 -8] [] []}"},
		{"target words", arrays, "labels --var X --target words", clean, "[né yes]"},
		{"target column", arrays, "numbers --var X", "1.5 -2; 4 5.25", "[3 6]|--target"},
	}
	for _, layout := range []string{"csr", "csc", "coo"} {
		forms = append(forms, accepted{layout, fixture(t, layout+".npz"), "", "0 2.5 0; 1 0 0", "SciPy sparse " + layout})
	}
	return forms
}

func TestNPZ(t *testing.T) {
	arrays := fixture(t, "arrays.npz")
	checkAccepted(t, npzForms(t))
	checkRefused(t, []refused{
		{"several", arrays, "", "X (2×3)|y (2)|--var"},
		{"unknown", arrays, "--var Q", "no such array|X (2×3)"},
		{"complex", arrays, "--var z", "complex"},
		{"words", arrays, "numbers --var X --target words", "strings"},
		{"target length", arrays, "numbers --var X --target scalar", "2 rows"},
		{"target not finite", arrays, "numbers --var X --target times", "entry 2|Inf"},
		{"truncated", arrays[:len(arrays)/2], "", "truncated"},
		{"member cannot hold", zipFile("a.npy", npyFile("'<f8'", "(1000, 1000)", "")), "", "truncated"},
		{"checksum", strings.Replace(writtenNPZ(t, VectorArray("a", []float64{1})), "\xf0\x3f", "\xf1\x3f", 1), "", "checksum"},
	})
}

func matForms(t testing.TB) []accepted {
	v4, v5, problem := fixture(t, "v4.mat"), fixture(t, "v5.mat"), fixture(t, "problem.mat")
	return []accepted{
		{"big-endian", bigEndianMAT(2, 2, []int16{1, 2, -3, 4}, false), "", "1 -3; 2 4", "MATLAB .mat, array A, float64"},
		{"compressed", bigEndianMAT(1, 3, []int16{1, 2, 3}, true), "", "1 2 3", ""},
		{"single", v5, "labels --var A --target y", clean, "float32|[7 8]"},
		{"logical sparse", v5, "--var L", "0 1 0; 1 0 0", "sparse bool"},
		{"SuiteSparse", problem, "numbers --target b", "0 2.5 0; 1 0 0", "Problem.A|{Problem.b [7 8]"},
		{"nested field", problem, "--var Problem.aux.c", clean, ""},
		{"version 4", v4, "--var A", clean, "version 4"},
		{"version 4, sparse", v4, "--var S", "0 2.5 0; 1 0 0", ""},
	}
}

func TestMAT(t *testing.T) {
	v5 := fixture(t, "v5.mat")
	checkAccepted(t, matForms(t))
	checkRefused(t, []refused{
		{"several", v5, "", "A (2×3)|--var"},
		{"complex", v5, "--var z", "complex"},
		{"3-D", v5, "--var cube", "3-D|reshape"},
		{"text", v5, "--var note", "text"},
		{"truncated", v5[:200], "", "truncated"},
		{"truncated header", v5[:60], "", "header"},
		{"huge", bigEndianMAT(1<<30, 1<<30, nil, true), "", "limit"},
		{"too littleEndian data", bigEndianMAT(1000, 1000, []int16{1}, true), "", "damaged"},
		{"checksum", flipLastByte(bigEndianMAT(1, 1, []int16{1}, true)), "", "checksum"},
		{"7.3", fmt.Sprintf("%-124s\x00\x02IM", "MATLAB 7.3 MAT-file"), "", "7.3|-v7"},
	})
}

func idxForms() []accepted {
	return []accepted{
		{"images", "\x00\x00\x08\x03" + packed(bigEndian, []int32{2, 1, 2}) + "\x01\x02\x03\xff", "", "1 2; 3 255", "one row for each 1×2 image"},
		{"labels", "\x00\x00\x0d\x01" + packed(bigEndian, int32(2), []float32{0.5, -1}), "", "0.5; -1", "IDX, float32"},
	}
}

func TestIDX(t *testing.T) {
	checkAccepted(t, idxForms())
	checkRefused(t, []refused{
		{"huge", "\x00\x00\x08\x03" + packed(bigEndian, []int32{-1, -1, -1}), "", "limit"},
		{"truncated", "\x00\x00\x08\x01" + packed(bigEndian, int32(5)) + "abc", "", "truncated"},
	})
}

func TestForeignFormatsSayHowToConvert(t *testing.T) {
	checkRefused(t, []refused{
		{"PyTorch", zipFile("m/data.pkl", ""), "", "safetensors"},
		{"zip", zipFile("a.csv", "1"), "", "unzip"},
		{"tar", gzipped(strings.Repeat("a", 257) + "ustar\x00"), "", "tar xf"},
		{"binary", "\x7fELF\x02\x01\x01\x00\x00\x03", "", "binary"},
		{"truncated gzip", gzipped(pastSample("1,2\n"))[:40], "", "truncated"},
		{"gzip checksum", flipLastByte(gzipped("1,2\n")), "", "checksum"},
	})
}

func TestExactBinaryEntries(t *testing.T) {
	for _, c := range []struct{ content, flags, want string }{
		{npyFile("'<i8'", "(2,)", packed(littleEndian, []int64{-(1<<53 + 1), 3})), "", "[-9007199254740993/1 3/1]"},
		{npyFile("'<u8'", "()", packed(littleEndian, uint64(math.MaxUint64))), "", "[18446744073709551615/1]"},
		{fixture(t, "arrays.npz"), "--var long", "[1152921504606846977/1152921504606846976 2305843009213693953/1152921504606846976]"},
	} {
		table, err := readStream(c.content, options(t, "--exact-input "+c.flags))
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(table.Exact); got != c.want || !table.OneD {
			t.Errorf("exact entries %s, want %s; one-dimensional: %v", got, c.want, table.OneD)
		}
	}
}

func TestReadArrays(t *testing.T) {
	arrays, err := ReadArrays(t.Context(), "testdata/arrays.npz", Options{})
	const want = "[{X [2 3] [1.5 -2 3 4 5.25 6] float64} {half [2 3] [1.5 -2 3 4 5.25 6] float16} {long [2] [1 2] longdouble} " +
		"{y [2] [7 -8] integer} {scalar [] [0.5] float32} {times [2] [1 +Inf] float64}]"
	var read, unusable []string
	for _, a := range arrays {
		if a.Unusable != nil {
			unusable = append(unusable, a.Name)
		} else {
			read = append(read, fmt.Sprintf("{%s %v %v %s}", a.Name, a.Shape, a.Data, a.DType))
		}
	}
	if got := fmt.Sprint(read); err != nil || got != want || !strings.HasPrefix(fmt.Sprint(unusable), "[words cube z") {
		t.Errorf("got %s, unusable %v, %v\nwant %s", got, unusable, err, want)
	}
	if _, err := ReadArrays(t.Context(), "testdata/arrays.npz", Options{Limits: Limits{Entries: 10}}); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("past the limit in all: %v", err)
	}
	if _, err := ReadArrays(t.Context(), saved(t, "1,2\n"), Options{}); !errors.Is(err, ErrNotArchive) {
		t.Errorf("text: %v", err)
	}
}
