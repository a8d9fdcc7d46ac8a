package matfile

// Parquet, Excel and safetensors.

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
)

func parquetForms(t testing.TB) []accepted {
	frame, types := fixture(t, "frame.parquet"), fixture(t, "types.parquet")
	return []accepted{
		{"pandas", frame, "", clean, `Parquet, index in column 4 (id) left out|["a" "b" "c"]|type float64`},
		{"index denied", frame, "--index-column no", "1.5 -2 3 7; 4 5.25 6 3", ""},
		{"types", types, "--numeric-only --drop-missing",
			"0.5 1.5 4.294967295e+09 -9.007199254740992e+15 1 -0.1; -2 3 2 2 1 3",
			"column 7 (group), column 8 (day), column 9 (list)|left out: 2|--exact-input|type float16"},
		{"factors", types, "--keep f16 --factor group,flag", "1.5 1 1 0; 2 0 0 1; 3 1 0 0", `["f16" "flagTRUE" "groupb" "groupNA"]`},
		{"labels", types, "labels --keep f16 --target group", "1.5; 2; 3", "[b NA a]"},
		{"exact", types, "numbers --keep f16 --target price --exact-input", "1.5; 2; 3", "[-1/10 9/4 3/1]"},
	}
}

// parquetOf is a packed file with one row that has a number and a note.
func parquetOf(t *testing.T, note string) string {
	type record struct {
		X    float64
		Note string
	}
	var b bytes.Buffer
	options := []parquet.WriterOption{parquet.Compression(&parquet.Zstd), parquet.SkipPageBounds("Note"), parquet.SkipPageStatistics("Note")}
	if err := parquet.Write(&b, []record{{1, note}}, options...); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestParquet(t *testing.T) {
	frame, types := fixture(t, "frame.parquet"), fixture(t, "types.parquet")
	bomb := parquetOf(t, strings.Repeat("a", smallUnpacked+1000))
	checkAccepted(t, append(parquetForms(t), accepted{"huge column left packed", bomb, "--drop Note", "1", ""}))
	checkRefused(t, []refused{
		{"text", types, "", "column 7 (group)|strings|--drop group,day,list"},
		{"gap", types, "--numeric-only", "row 2, column 1 (f32)|missing|--drop-missing"},
		{"dates as the target", types, "numbers --keep f16 --target day", "dates|--target"},
		{"lists as a factor", types, "--keep f16 --factor list", "lists"},
		{"entries", frame, "--max-entries 5", "limit|--max-entries"},
		{"truncated", frame[:len(frame)-20], "", "truncated"},
		{"damaged page", frame[:6] + strings.Repeat("\xff", 40) + frame[46:], "", "Parquet"},
		{"unpacks to much", bomb, "labels", "unpack to|limit"},
	})
}

// Wherever it lands, the header of a list of 2³¹ items must not get its memory.
func TestParquetTakesNoMemoryForWhatItOnlyDeclares(t *testing.T) {
	const hugeList = "\xfc\xff\xff\xff\xff\x07"
	file := parquetOf(t, "note")
	for at := len(parquetMagic) + 1; at+len(hugeList) < len(file); at++ {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		readStream(file[:at]+hugeList+file[at+len(hugeList):], Options{TargetKind: LabelTarget})
		runtime.ReadMemStats(&after)
		if taken := after.TotalAlloc - before.TotalAlloc; taken > 100e6 {
			t.Fatalf("damage at byte %d took %d bytes", at, taken)
		}
	}
}

func workbookForms(t testing.TB) []accepted {
	two := fixture(t, "two.xlsx")
	return []accepted{
		{"one sheet", fixture(t, "one.xlsx"), "", clean, `sheet "Sheet", title line 1 skipped, header on line 3, index|warnings[]`},
		{"by name", two, "--sheet sheet", clean, ""},
		{"dates and gaps", two, "--sheet Trial --numeric-only --drop-missing", "1 2; 5 6", "column 1 (day)|left out: 2"},
	}
}

// workbookWith is a workbook whose only sheet with cells has that XML for its rows.
func workbookWith(t testing.TB, rows string) string {
	original := fixture(t, "one.xlsx")
	archive, err := zip.NewReader(strings.NewReader(original), int64(len(original)))
	if err != nil {
		t.Fatal(err)
	}
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for _, f := range archive.File {
		if f.Name == "xl/worksheets/sheet1.xml" {
			sheet, _ := w.Create(f.Name)
			io.WriteString(sheet, "<worksheet><sheetData>"+rows+"</sheetData></worksheet>")
		} else {
			w.Copy(f)
		}
	}
	w.Close()
	return b.String()
}

func TestWorkbooks(t *testing.T) {
	two := fixture(t, "two.xlsx")
	checkAccepted(t, workbookForms(t))
	checkRefused(t, []refused{
		{"several", two, "", "Sheet, Trial|--sheet"},
		{"unknown", two, "--sheet x", "no such sheet|Trial"},
		{"dates", two, "--sheet Trial", "line 2, column 1 (day)|date|--drop day"},
		{"gap at the end of a row", two, "--sheet Trial --drop day", "line 3, column 3 (y)|empty"},
		{"entries", fixture(t, "one.xlsx"), "--max-entries 5", "limit"},
		{"truncated", two[:len(two)/2], "", "truncated"},
		{"no workbook", zipFile("xl/workbook.xml", "x"), "", "workbook"},
		{"broken sheet", workbookWith(t, "<row><c><v>1</v></c></row><row><c><v>2</c></row><row><c><v>3</v></c></row>"), "", "damaged"},
		{"unpacks to much", workbookWith(t, strings.Repeat(" ", smallUnpacked)), "", "unpack to|limit"},
	})
}

func tensorFile(header, data string) string {
	return packed(littleEndian, uint64(len(header))) + header + data
}

func tensorForms(t testing.TB) []accepted {
	arrays := fixture(t, "arrays.safetensors")
	const withFloat8 = `{"a":{"dtype":"F8_E4M3","shape":[1],"data_offsets":[0,1]},"b":{"dtype":"I8","shape":[],"data_offsets":[1,2]}}`
	return []accepted{
		{"chosen", arrays, "numbers --var X --target y", clean, "safetensors, array X, float64|[7 -8]"},
		{"bfloat16", arrays, "--var brain", clean, "type bfloat16"},
		{"beside an unknown type", tensorFile(withFloat8, "\x01\x07"), "", "7", "1 other array"},
	}
}

func TestSafetensors(t *testing.T) {
	arrays := fixture(t, "arrays.safetensors")
	one := func(dtype, shape, offsets string) string {
		return tensorFile(fmt.Sprintf(`{"a":{"dtype":%q,"shape":[%s],"data_offsets":[%s]}}`, dtype, shape, offsets), "abcd")
	}
	checkAccepted(t, tensorForms(t))
	checkRefused(t, []refused{
		{"several", arrays, "", "X (2×3)|--var"},
		{"truncated", arrays[:len(arrays)-2], "--var y", "truncated"},
		{"truncated header", arrays[:30], "", "truncated"},
		{"huge", one("F32", "100000,100000", "0,4"), "", "limit"},
		{"wrong length", one("F32", "2", "0,4"), "", "do not fit"},
		{"float8", one("F8_E5M2", "4", "0,4"), "", "F8_E5M2|x.float()"},
	})
	read, err := ReadArrays(t.Context(), saved(t, arrays), Options{})
	if err != nil || len(read) != 3 || read[1].DType != BFloat16 {
		t.Errorf("read %v, %v", read, err)
	}
}
