package matfile

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"
)

// fuzz checks that a format's reader never panics, and returns either one printable line or a table that is sound.
func fuzz(f *testing.F, format string, seeds []accepted) {
	for i, seed := range seeds {
		f.Add(seed.content, uint8(i), uint8(37*i))
	}
	f.Fuzz(func(t *testing.T, content string, choices, extras uint8) {
		o := Options{
			Format: format, Exact: choices&1 != 0, TargetKind: TargetKind(choices >> 1 & 3 % 3),
			Limits: Limits{Entries: 1 << 14, Digits: 1000, Exponent: 1000}, Stdin: strings.NewReader(content),
		}
		if choices&8 != 0 {
			o.Drop = []string{"2"}
		}
		if format == "csv" {
			o.Header, o.IndexColumn = []string{"", "", "yes", "no"}[choices>>4&3], []string{"", "", "yes", "no"}[choices>>6]
		}
		if format == "csv" || format == "parquet" || format == "xlsx" {
			o.NumericOnly, o.DropMissing = extras&1 != 0, extras&2 != 0
			o.Factors = [][]string{nil, {"1"}}[extras>>2&1]
		}
		o.AllowComplex, o.AllowBatch, o.KeepSparse = extras&8 != 0, extras&16 != 0, extras&32 != 0
		if holdsArrays(format) {
			o.Var, o.Target = []string{"", "A", "X", "S", "L", "long", "half", "c"}[choices>>4&7], []string{"", "y"}[choices>>7]
		}
		table, err := Read(context.Background(), "-", o)
		if err != nil {
			checkSays(t, err.Error(), "standard input: ")
			return
		}
		checkSound(t, table, o)
	})
}

func checkSound(t *testing.T, table *Table, o Options) {
	checkSays(t, table.Echo+strings.Join(table.Warnings, "")+strings.Join(table.Names, ""), "")
	if s := table.Sparse; s != nil {
		if len(s.Starts) != s.Rows+1 || s.Starts[s.Rows] != len(s.Values) || len(s.Columns) != len(s.Values) ||
			!every(s.Values, isFinite) || !every(s.Columns, func(j int) bool { return 0 <= j && j < s.Cols }) {
			t.Fatalf("sparse %+v", s)
		}
		return
	}
	raw := table.Values.RawMatrix()
	if len(raw.Data) > o.Limits.Entries || table.Names != nil && len(table.Names) != raw.Cols || table.Exact != nil && len(table.Exact) != len(raw.Data) {
		t.Fatalf("%d×%d with %d names and %d exact entries", raw.Rows, raw.Cols, len(table.Names), len(table.Exact))
	}
	if y := table.Target; (y != nil) != (o.TargetKind != NoTarget) || y != nil && len(y.Values)+len(y.Labels) != raw.Rows {
		t.Fatalf("target %v for %d rows", y, raw.Rows)
	}
	for i, x := range raw.Data {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			t.Fatalf("entry %d is %v", i, x)
		}
		if table.Exact != nil {
			if nearest, _ := table.Exact[i].Float64(); nearest != x {
				t.Fatalf("entry %d is %v, but exactly %v", i, x, table.Exact[i])
			}
		}
	}
}

func FuzzDelimited(f *testing.F) {
	fuzz(f, "csv", slices.Concat(delimitedForms, commentForms, printedForms))
}
func FuzzLiteral(f *testing.F)      { fuzz(f, "literal", literalForms) }
func FuzzMatrixMarket(f *testing.F) { fuzz(f, "mtx", marketForms) }
func FuzzLIBSVM(f *testing.F)       { fuzz(f, "libsvm", libsvmForms) }
func FuzzNPY(f *testing.F)          { fuzz(f, "npy", npyForms()) }
func FuzzNPZ(f *testing.F)          { fuzz(f, "npz", npzForms(f)) }
func FuzzMAT(f *testing.F)          { fuzz(f, "mat", matForms(f)) }
func FuzzParquet(f *testing.F)      { fuzz(f, "parquet", parquetForms(f)) }
func FuzzWorkbook(f *testing.F)     { fuzz(f, "xlsx", workbookForms(f)) }
func FuzzSafetensors(f *testing.F)  { fuzz(f, "safetensors", tensorForms(f)) }

// FuzzSheet changes the XML of a sheet, which a change to the packed workbook seldom reaches.
func FuzzSheet(f *testing.F) {
	f.Add(`<row r="2"><c r="B2"><v>1.5</v></c><c t="inlineStr"><is><t>a</t></is></c><c t="s" s="1"><v>0</v></c></row>`)
	f.Fuzz(func(t *testing.T, rows string) {
		o := Options{NumericOnly: true, Limits: Limits{Entries: 1 << 14}}
		table, err := readStream(workbookWith(t, rows), o)
		if err != nil {
			checkSays(t, err.Error(), "standard input: ")
			return
		}
		checkSound(t, table, o)
	})
}

// FuzzDetected covers IDX, decompression and the choice of a reader.
func FuzzDetected(f *testing.F) {
	fuzz(f, "", append(idxForms(), delimitedForms[0], literalForms[1], marketForms[0], libsvmForms[0], accepted{content: gzipped("1,2\n")}))
}
