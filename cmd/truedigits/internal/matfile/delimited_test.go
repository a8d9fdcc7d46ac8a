package matfile

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// clean is the matrix that most text cases hold.
const clean = "1.5 -2 3; 4 5.25 6"

func encoded(e encoding.Encoding, text string) string {
	s, _ := e.NewEncoder().String(text)
	return s
}

// pastSample is more rows than decide the layout.
func pastSample(row string) string { return strings.Repeat(row, sampleLines+5) }

var delimitedForms = []accepted{
	{"comma", "1.5,-2,3\n4,5.25,6\n", "", clean, "comma-separated text, no header"},
	{"comma and space", "1.5, -2, 3\n4, 5.25, 6", "", clean, "comma-separated"},
	{"spaces around commas", "1.5 , -2 , 3\n4 , 5.25 , 6", "", clean, "comma-separated"},
	{"comma and tab", "1.5,\t-2,\t3\n4,\t5.25,\t6", "", clean, "comma-separated"},
	{"semicolon", "1.5;-2;3\n4;5.25;6\n", "", clean, "semicolon"},
	{"tab", "a b\tc\td\n1.5\t-2\t3\n4\t5.25\t6\n", "", clean, `tab|["a b" "c" "d"]`},
	{"tab, text with numbers", "1.5\t-2\t3\ta 1 2\n4\t5.25\t6\tb\n", "--drop 4", clean, "tab"},
	{"coordinates without a banner", "2 2 3\n1 1 5\n2 1 6\n2 2 7\n", "", "2 2 3; 1 1 5; 2 1 6; 2 2 7", "Matrix Market"},
	{"numbers in names", "Year 2019,Year 2020\n1,2\n3,4\n", "", "1 2; 3 4", `["Year 2019" "Year 2020"]`},
	{"numbers in a title", "Test 2024 run 1000\nof 2000\na,b\n1,2\n", "", "1 2", "title lines 1, 2"},
	{"years as names", "land,2019,2020\nx,1,5\n", "--drop 1", "2019 2020; 1 5", "--header yes"},
	{"MATLAB's display", "A =\n\n 1.5 -2 3\n 4 5.25 6\n", "", clean, "title line 1 skipped, no header"},
	{"MATLAB's rows", "1.5 -2 3;\n4 5.25 6;\n", "", clean, "space-separated"},
	{"numbers in row names", ",x\nrow 10,1.5\nrow 11,2\n", "", "1.5; 2", "index"},
	{"title as wide as the table", "Run 7, 2024-01-05\n,x\n0,1.5\n1,2\n", "", "1.5; 2", "title line 1|index"},
	{"title over whole numbers", "Results\n\n4,1\n7,0\n", "", "4 1; 7 0", "title line 1"},
	{"title over write.table", "My matrix\n\"x\"\n\"1\" 5\n\"2\" 6\n", "", "5; 6", "title line 1|index"},
	{"typed header", "a, b\n1,2\n", "", "1 2", `["a" "b"]`},
	{"aligning tabs", "1.5\t-2\t\t3\n4\t\t5.25\t\t6\n", "", clean, "space-separated"},
	{"spaces", "  1.5   -2  3 \n  4\t5.25    6\n", "", clean, "space-separated"},
	{"no-break spaces", "1.5\u00a0-2\u00a03\n4\u00a05.25\u00a06\n", "", clean, "space-separated"},
	{"other delimiter", "1.5&-2&3\n4&5.25&6\n", "--delimiter &", clean, `"&"-separated`},
	{"markdown", "```\n| a | b | c |\n|---|:-:|--:|\n| 1.5 | -2 | 3 |\n| 4 | 5.25 | 6 |\n```\n", "", clean, `["a" "b" "c"]`},
	{"sep line", "sep=;\r\n1,5;-2;3\r\n4;5,25;6\r\n", "", clean, "semicolon"},
	{"decimal comma", "1,5;-2;3\n4;5,25;6\n", "", clean, "semicolon|decimal comma|warnings[]"},
	{"decimal comma, tab", "1,5\t-2\t3\n4\t5,25\t6\n", "", clean, "tab|decimal comma"},
	{"decimal comma, space", "1,5 -2,0 3,0\n4,0 5,25 6,0\n", "", clean, "space|decimal comma"},
	{"decimal comma, quoted", "\"1,5\",-2,3\n4,\"5,25\",6\n", "", clean, "comma-separated|decimal comma"},
	{"decimal comma, exponent", "1,5E+00;-2;3\n4;5,25D0;6\n", "", clean, "decimal comma"},
	{"comma alone separates", "1,5\n2,25\n", "", "1 5; 2 25", "comma-separated"},
	{"comma alone, declared decimal", "x\n1,5\n2,25\n3\n", "--decimal comma", "1.5; 2.25; 3", "one column"},
	{"comma with trailing semicolon", "1,5;\n2,25;\n", "--decimal comma", "1.5; 2.25", "decimal comma"},
	{"three places, semicolon", "1,234;5,678\n", "", "1.234 5.678", "--decimal point"},
	{"three places, point", "1.234;5.678\n", "", "1.234 5.678", "--decimal comma"},
	{"three places, settled", "1,234\t0,678\n", "", "1.234 0.678", "warnings[]"},
	{"declared thousands", "1,234\t5,678\n", "--decimal point", "1234 5678", "thousands"},
	{"English thousands", "\"1,234.5\",2\n\"12,000\",3\n", "", "1234.5 2; 12000 3", "thousands"},
	{"German thousands", "1.234,5;2\n12.000;3\n", "", "1234.5 2; 12000 3", "thousands|decimal comma"},
	{"French thousands", "1\u202f234,5;2\n12 000;3\n", "", "1234.5 2; 12000 3", "thousands"},
	{"Swiss thousands", "1’234.5;2\n", "", "1234.5 2", "thousands"},
	{"quotes", "\"a,\"\"1\"\"\",\"b\nc\",'d'\n\"1.5\", \"-2\" ,'3'\n=\"4\",\"5.25\",\"6\"\n", "", clean, `["a,\"1\"" "b c" "d"]`},
	{"inch marks", "2\" pipe,b,c\n1.5,-2,3\n4,5.25,6\n", "", clean, "header on line 1"},
	{"BOM", "\ufeff1.5,-2,3\r\n4,5.25,6\r\n", "", clean, "no header"},
	{"CR", "1.5,-2,3\r4,5.25,6\r\x1a", "", clean, ""},
	{"CR CR LF", "1.5,-2,3\r\r\n4,5.25,6\r\r\n", "", clean, ""},
	{"UTF-16", encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "σ\tb\tc\r\n1.5\t−2\t3\r\n4\t5.25\t6\r\n"), "", clean, "UTF-16|σ"},
	{"UTF-16 without BOM", encoded(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "1.5,-2,3\n4,5.25,6"), "", clean, "UTF-16"},
	{"UTF-32", encoded(utf32.UTF32(utf32.BigEndian, utf32.UseBOM), "1.5,-2,3\n4,5.25,6"), "", clean, "UTF-32"},
	{"Windows-1252", "Gr\xf6\xdfe;\xb5;\x80\n1,5;\x962;3\n4;5,25;6\n", "", clean, `Windows-1252|["Größe" "µ" "€"]`},
	{"title", "Results of run 7\n\na,b,c\n1.5,-2,3\n4,5.25,6\n", "", clean, "title line 1 skipped, header on line 3"},
	{"title, no header", "My matrix,,\n,,\n1.5,-2,3\n4,5.25,6\n", "", clean, "title line 1 skipped, no header"},
	{"title with a comma", "Results, second run\n1.5,-2,3\n4,5.25,6\n", "", clean, "title line 1 skipped, no header"},
	{"title of two words", "My matrix\n1.5 -2 3\n4 5.25 6\n", "", clean, "title line 1 skipped, no header"},
	{"title with numbers", "Matrix of run 7 (2024)\n1.5 -2 3\n4 5.25 6\n", "", clean, "title line 1 skipped"},
	{"title over two columns", "Results\n1.5,2\n3,4\n", "", "1.5 2; 3 4", "title line 1"},
	{"metadata", "Exported,2024-01-05\nRows,2\n2024-01-06\n\na,b,c\n1.5,-2,3\n4,5.25,6\n", "", clean, "title lines 1, 2, 3 skipped"},
	{"units", "a,b,c\nm,s,kg\n1.5,-2,3\n4,5.25,6\n", "", clean, `["a" "b" "c"]|title line 2`},
	{"group names", ",Group,\na,b,c\n1.5,-2,3\n4,5.25,6\n", "", clean, `["a" "b" "c"]`},
	{"comments", "# one\n% two\n1.5,-2,3 # three\n// four\n4,5.25,6\n", "", clean, "3 comment lines skipped"},
	{"savetxt header", "# a,b,c\n1.5,-2,3\n4,5.25,6\n", "", clean, `["a" "b" "c"]`},
	{"Octave", "# Created by Octave 9\n# name: A\n# type: matrix\n# rows: 2\n# columns: 3\n 1.5 -2 3\n 4 5.25 6\n\n", "", clean, "no header"},
	{"blank rows", "\n1.5,-2,3\n  \n,,\n4,5.25,6\n,,\n", "", clean, "4 blank lines skipped"},
	{"trailing separators", "a,b,c,\n1.5,-2,3,\n4,5.25,6,,\n", "", clean, `["a" "b" "c"]`},
	{"trailing separators below the header", "a,b,c\n1.5,-2,3,\n4,5.25,6,\n", "", clean, `["a" "b" "c"]`},
	{"margin", ",a,b,c\n,1.5,-2,3\n,4,5.25,6\n", "", clean, "1 empty leading column"},
	{"joined files", "a,b,c\n1.5,-2,3\n\ufeffa,b,c\n4,5.25,6\n", "", clean, "1 repeated header"},
	{"pandas", ",a,b,c\n7,1.5,-2,3\n9,4,5.25,6\n", "", clean, `index in column 1|["a" "b" "c"]`},
	{"pandas without names", ",0,1,2\n0,1.5,-2,3\n1,4,5.25,6\n", "", clean, "index in column 1"},
	{"pandas, tab", "\t0\t1\t2\n0\t1.5\t-2\t3\n1\t4\t5.25\t6\n", "", clean, "index in column 1"},
	{"pandas, dates", ",2019,2020,2021\n2024-01-01,1.5,-2,3\n2024-01-02,4,5.25,6\n", "", clean, "index in column 1"},
	{"pandas, printed", "     0     1  2\n0  1.5 -2.00  3\n1  4.0  5.25  6\n", "", clean, "index in column 1"},
	{"pandas, series", ",0\n0,1.5\n1,2.5\n", "", "1.5; 2.5", "index in column 1"},
	{"pandas, column numbers", "0,1,2\n1.5,-2.0,3.0\n4.0,5.25,6.0\n", "--header yes", clean, "header on line 1"},
	{"row that counts", "0,1,2\n3,4,5\n", "", "0 1 2; 3 4 5", "--header yes"},
	{"write.csv2", "\"\";\"V1\";\"V2\";\"V3\"\n\"1\";1,5;-2;3\n\"2\";4;5,25;6\n", "", clean, "index in column 1"},
	{"write.table", "\"V1\" \"V2\" \"V3\"\n\"row a\" 1.5 -2 3\n\"row b\" 4 5.25 6\n", "", clean, `index|["V1" "V2" "V3"]`},
	{"write.table, unquoted", "a,b,c\n1,1.5,-2,3\n2,4,5.25,6\n", "", clean, "index"},
	{"R, printed", "     [,1]  [,2] [,3]\n[1,]  1.5 -2.00    3\n[2,]  4.0  5.25    6\n", "", clean, "index"},
	{"quoted numbers as names", "\"1\",\"2\",\"4\"\n1.5,-2,3\n4,5.25,6\n", "", clean, "header on line 1"},
	{"named first column stays", "id,a\n0,1.5\n1,2.5\n", "", "0 1.5; 1 2.5", `["id" "a"]`},
	{"index declared", "id,a\n0,1.5\n1,2.5\n", "--index-column yes", "1.5; 2.5", "index"},
	{"index denied", ",a\n0,1.5\n1,2.5\n", "--index-column no", "0 1.5; 1 2.5", ""},
	{"mixed header", "x,1,2\n1.5,-2,3\n4,5.25,6\n", "--header yes", clean, `["x" "1" "2"]`},
	{"skip rows", "2 3\n1.5 -2 3\n4 5.25 6\n", "--skip-rows 1", clean, "first 1 line skipped"},
	{"spellings", "0.15D+01,−2,+3.\n0x1p2,21/4,６\n", "", clean, ""},
	{"Fortran", "1.0D+03 0.1234-100 2.5d0 1.5×10^3\n", "", "1000 1.234e-101 2.5 1500", ""},
	{"booleans", "a,b\nTrue,2\nFALSE,3\n", "", "1 2; 0 3", "true and false"},
	{"underflow", "1e-400,5e-324\n", "", "0 5e-324", "1e-400|underflows"},
	{"one number", "-2.5", "", "-2.5", "one column"},
	{"drop", "id,a,Note,b\nx y,1,,2\n\"z, w\",3,nan,4\n", "--drop 1 --drop note", "1 2; 3 4", "dropped column 1 (id), column 3 (Note)"},
	{"drop a list", "1,x,2,\n3,y,4,5\n", "--drop 2,4", "1 2; 3 4", "no header"},
	{"drop dates", "d;a\n01.02.2024;1,5\n02.02.2024;2\n", "--drop d", "1.5; 2", ""},
	{"drop times", "1,10:30,2\n3,10:31,4\n", "--drop 2", "1 2; 3 4", ""},
	{"last column is the target", "a,b,y,c\n1,2,3,x\n4,5,6,y\n", "numbers --drop c", "1 2; 4 5", "target column 3 (y)|{y [3 6] [] []}"},
	{"target by name", "y,a\n1,2\n3,4\n", "numbers --target y", "2; 4", "{y [1 3]"},
	{"labels as words", "1,2,Iris setosa\n3,4,1\n5,6,\"Iris setosa\"\n", "labels", "1 2; 3 4; 5 6", "{column 3 [] [] [Iris setosa 1 Iris setosa]}"},
	{"labels as words, header", "a,class\n1,yes\n2,no\n", "labels", "1; 2", "{class [] [] [yes no]}"},
	{"labels as signs", "1,-\n2,+\n", "labels", "1; 2", "[- +]"},
	{"labels as numbers", "1,+1\n2,-1.0\n", "labels", "1; 2", "[1 -1] [] []"},
}

func TestDelimitedForms(t *testing.T) { checkAccepted(t, delimitedForms) }

func TestDelimitedRefusals(t *testing.T) {
	checkRefused(t, []refused{
		{"empty", "", "", "empty"},
		{"blank", " \n\n", "", "empty"},
		{"header only", "a,b\n", "", "no row of numbers"},
		{"comments only", "# a\n", "", "no row of numbers"},
		{"words only", "a,b\nc,d\n", "", "line 2, column 1"},
		{"NaN", "1,2\n3,nan\n", "", "line 2, column 2|NaN"},
		{"NaN first", "nan,nan\n3,4\n", "", "line 1, column 1|NaN"},
		{"Inf", "a,b\n3,-Infinity\n", "", "line 2, column 2 (b)|-Inf"},
		{"overflow", "1,1e309\n", "", "overflows"},
		{"exponent", "1e-999999999999999999999\n", "--exact-input", "limit|--max-exponent"},
		{"hex exponent", "0x1p-99999999\n", "--exact-input", "limit|--max-exponent"},
		{"digits", "1,0." + strings.Repeat("3", 10001), "", "limit|--max-input-digits"},
		{"digits alone", strings.Repeat("3", 30000) + ",1\n", "", "limit|--max-input-digits"},
		{"entries", "1,2\n3,4\n5,6\n", "--max-entries 5", "line 3|limit|--max-entries"},
		{"memory", pastSample("1,2\n"), "--max-memory 1e-5", "limit|--max-memory"},
		{"empty cell", "1,2,3\n4,,6\n", "", "line 2, column 2|empty|--drop 2"},
		{"empty first cell", ",2,3\n4,5,6\n", "", "line 1, column 1|empty"},
		{"empty last cell", "1,2,\n4,5,6\n", "", "line 1, column 3|empty"},
		{"empty cells, tab", "1\t\t3\n\t5\t6\n", "", "line 1, column 2|empty"},
		{"empty column", "a,b,c\n1,2,\n4,5,\n", "", "line 2, column 3 (c)|--drop c"},
		{"first row nearly empty", "a,b,c\nx,,\n4,5,6\n", "", "line 2"},
		{"missing values first", "NA,NA\n3,4\n", "", "line 1, column 1|missing"},
		{"spreadsheet error", "1,2\n#N/A,4\n", "", "line 2, column 1|missing"},
		{"narrow spreadsheet column", "1,2\n#####,4\n", "", "line 2, column 1"},
		{"text column", "a,kind\n1,x\n2,y\n", "", "line 2, column 2 (kind)|holds text|--drop kind"},
		{"text column, no header", "x,1\ny,2\n", "", "line 1, column 1|--drop 1"},
		{"text target", "1,x\n2,y\n", "numbers", "--target"},
		{"missing label", "1,x\n2,\n3,y\n", "labels", "line 2, column 2|empty"},
		{"slip in the first row", "1.5,x2,3\n4,5,6\n", "", "line 1, column 2|--header yes"},
		{"slip in one column", "1.2.3\n4\n", "", "line 1"},
		{"percentages", "5%,6%\n1,2\n", "", "line 1"},
		{"percentage with a space", "1;5 %\n2;6 %\n", "", "line 1, column 2"},
		{"accountant's minus", "(2.5),1\n3,4\n", "", "line 1, column 1"},
		{"footer", "1,2\n3,4\nTotal,6\n", "", "line 3|--skip-footer"},
		{"complex", " (1+2j) (3+4j)\n", "", "complex"},
		{"zero denominator", "1/0,2\n", "", "zero"},
		{"short row", "1,2,3\n4,5,6\n7,8\n", "", "line 3 has 2 cells, but line 1 has 3"},
		{"short row under a wide header", "a,b\n0,\n1\n", "", "line 3 has 1 cell"},
		{"long row", pastSample("1,2\n") + "1,2,3\n", "", "line 2006 has 3"},
		{"size line", "2 3\n1 2 3\n4 5 6\n", "", "--skip-rows 1"},
		{"scaled display", "A =\n\n 1.0e+03 *\n\n 1.5 2 3\n 4 5 6\n", "", "MATLAB"},
		{"scaled display, two columns", " 1.0e+03 *\n\n 1.5 2\n 4 5\n", "", "line 1|MATLAB"},
		{"header too wide", "a,b,c\n1,2\n3,4\n", "", "header has 3"},
		{"unquoted decimal commas", "a,b\n1,5,2,5\n3,5,4,5\n", "", "header has 2"},
		{"one name, two cells", "x\n1,5\n2,5\n", "", "--decimal comma|--index-column|--skip-rows"},
		{"title or index", "My matrix\n1 2 3\n4 5 6\n", "", "--index-column|--skip-rows"},
		{"pandas' column numbers", "0,1,2\n1.5,2.0,3.0\n", "", "--header"},
		{"header denied", "a,b\n1,2\n", "--header no", "line 1"},
		{"thousands or decimals", "1,234\t5,678\n", "", "--decimal"},
		{"thousands or decimals, late", pastSample("1;2\n") + "1,234;5\n", "", "line 2006|--decimal"},
		{"both marks", "1.5;2,5\n3.5;4\n", "", "line 1, column 2|--decimal"},
		{"both marks, late", pastSample("1;2\n") + "1.5;2,5\n", "", "--decimal"},
		{"stray space", "1,2.5\n3,4 500\n", "", "line 2, column 2"},
		{"open quote", "1,2\n3,\"4\n5,6\n", "", "line 2|quote"},
		{"open quote before another", "\"a,1\nb,2\n\"c\",3\n", "--drop 1", "line 1|quote"},
		{"control codes", "1,2\n3,\x1b[2J\u202e\x07\n", "", "line 2"},
		{"Octave, sparse", "# Created by Octave\n# name: A\n# type: sparse matrix\n1 1 2\n", "", "-v7"},
		{"Octave, two matrices", "# Created by Octave\n# type: matrix\n1 2\n# type: matrix\n3 4\n", "", "-v7"},
		{"unknown column", "a,b\n1,2\n", "--drop c", "one of a, b"},
		{"column out of range", "1,2\n", "--drop 3", "from 1 to 2"},
		{"name used twice", "a,a\n1,2\n", "--drop a", "give the number"},
		{"all dropped", "1,2\n", "--drop 1 --drop 2", "no column is left"},
		{"target dropped", "1,2,3\n", "numbers --drop 1 --target 1", "both"},
		{"target alone", "1\n2\n", "numbers", "only one column"},
		{"all skipped", "1\n2\n", "--skip-rows 2", "leaves nothing"},
	})
}

func TestDecimalCommaFirstSeenLate(t *testing.T) {
	table, err := readStream(pastSample("1;2\n")+"1,5;2\n", Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got := table.Values.At(sampleLines+5, 0); got != 1.5 {
		t.Errorf("read %v, want 1.5", got)
	}
}

func TestLinesLongerThanTheBuffers(t *testing.T) {
	const cols = 40_000
	table, err := readStream(strings.Repeat(strings.Repeat("0.123456,", cols-1)+"7\r\n", 6), Options{})
	if err != nil {
		t.Fatal(err)
	}
	if r, c := table.Values.Dims(); r != 6 || c != cols || table.Values.At(5, cols-1) != 7 {
		t.Errorf("read %d×%d", r, c)
	}
}
