package matfile

import "testing"

// floats is four rows that no rule has doubts about, and floatRows is how they are read.
const (
	floats    = "1.5,-2.25\n4.75,5.5\n7.25,8.5\n0.5,11.5\n"
	floatRows = "1.5 -2.25; 4.75 5.5; 7.25 8.5; 0.5 11.5"
)

var commentForms = []accepted{
	{"row names", ",a,b\nGDP,1,2\n% growth,4,5\n# of firms,7,9\n", "", "1 2; 4 5; 7 9", "line 3|--comments yes"},
	{"row names, declared", ",a,b\n#1,1,2\n#2,4,5\n", "--comments no", "1 2; 4 5", "warnings[]"},
	{"comments, declared", ",a,b\nGDP,1,2\n#old,4,5\n", "--comments yes", "1 2", "warnings[]"},
	{"first row name", "!x,1,2\ny,4,5\n", "--drop 1", "1 2; 4 5", "line 1"},
	{"levels", "g,x\n#f00,1\nred,2\n", "--factor g", "0 1; 1 2", "line 2"},
	{"mark inside a name", ",a,b\nQ1 % growth,1,2\nQ2 # firms,4,5\n", "", "1 2; 4 5", "warnings[]"},
	{"commented out", "1,2\n# 3,4\n5,6\n", "", "1 2; 5 6", "line 2|--comments"},
	{"commented out under an index", ",a\n0,1\n#1,4\n2,6\n", "", "1; 6", "line 3|--comments"},
	{"prose", "1,2\n# then, later\n5,6\n", "", "1 2; 5 6", "warnings[]"},
	{"above the header", "# seed,42\na,b\n1,2\n", "", "1 2", "warnings[]"},
	{"dashes", "1,2\n---,---\n5,6\n", "", "1 2; 5 6", "line 2|ruling"},
	{"empty cells", "a,b\n1,2\n,\n5,6\n,\n", "", "1 2; 5 6", "line 3|--drop-missing"},
	{"empty cells at the end", "a,b\n1,2\n,\n", "", "1 2", "warnings[]"},
	{"errors as gaps", "1;2\n#ДЕЛ/0!;3\n#N/D;4\nErr:502;5\n", "--drop-missing", "1 2", "left out: 2-4"},
}

func TestLinesThatCouldBeRows(t *testing.T) {
	checkAccepted(t, commentForms)
	checkAccepted(t, []accepted{
		{"name with a space", "New York 1 2\nParis 3 4\nRome 5 7\n", "--drop 1", "3 4; 5 7", "line 1|--skip-rows 1"},
		{"gaps in other words", "k.A.;k.A.\n1;2\n", "", "1 2", "line 1|--header yes"},
		{"two lines in one cell", "1,\"a\nb\",2\n3,c,4\n", "--drop 2", "1 2; 3 4", "lines 1 to 2"},
	})
	checkRefused(t, []refused{
		{"German error", "a;b\n1;2\n#WERT!;5\n", "", "line 3, column 1|missing"},
		{"Spanish errors", "1;2\n#¿NOMBRE?;#¡VALOR!\n", "", "line 2, column 1|missing"},
		{"unknown error", "1;2\n#Fehler;5\n", "", "line 2, column 1|--comments yes"},
		{"unknown error in one column", "1\n#FEHL\n2\n", "", "line 2|--comments yes"},
		{"late error", pastSample("1;2\n") + "#Fehler;5\n", "", "line 2006"},
		{"only such rows", "id,a\n#1,2\n", "", "--comments no"},
		{"stray quote", "n,a,b\n\"Bob,3,4\nCy,5,7\nnut 3\",8,1\n", "--drop 1", "line 2|quote"},
		{"stray quote in the last cell", "1,2,\"Bob\n5,6,nut 3\"\n", "--drop 3", "line 1|quote"},
	})
}

var printedForms = []accepted{
	{"names with spaces", "   sepal length     b\n0          1.50 -2.25\n1          4.75  5.50\n", "", "1.5 -2.25; 4.75 5.5",
		`aligned|index in column 1|["sepal length" "b"]`},
	{"without an index", " sepal length     b\n         1.50 -2.25\n         4.75  5.50\n", "", "1.5 -2.25; 4.75 5.5",
		`["sepal length" "b"]`},
	{"named index", "var    a     b\nid            \n7   1.50 -2.25\n2   4.75  5.50\n", "", "1.5 -2.25; 4.75 5.5",
		`["a" "b"]|warnings[]`},
	{"two levels", "     a  b\n0 0  1  2\n  1  3  4\n1 0  5  6\n", "", "1 2; 3 4; 5 6", `["a" "b"]`},
	{"row names with numbers", "           mpg cyl\nMazda RX4 21.0   6\nMerc 230  22.8   4\n", "", "21 6; 22.8 4", "index"},
	{"wide characters", "  体重 b\n1  1.5 2\n5  4.5 3\n", "", "1.5 2; 4.5 3", `["体重" "b"]`},
	{"first column on the left", "id   a\n1  2.5\n10 3.5\n", "", "1 2.5; 10 3.5", `["id" "a"]|--drop id`},
}

func TestPrintedTables(t *testing.T) {
	checkAccepted(t, printedForms)
	const short = "shortened printout|numpy.save"
	checkRefused(t, []refused{
		{"tibble", "# A tibble: 400 × 1\n      a\n  <dbl>\n1   1.5\n# ℹ 399 more rows\n", "", "line 5|" + short},
		{"pandas' rows", "      a\n0   1.5\n..  ...\n99  2.5\n", "--drop-missing", "line 3|" + short},
		{"pandas' columns", "     a  ...    z\n0  1.5  ...  2.5\n1  3.5  ...  4.5\n", "--numeric-only", short},
		{"R", "  a\n1 5\n [ reached 'max' / getOption(\"max.print\") -- omitted 4 rows ]\n", "", "line 3|" + short},
		{"Julia", "100×2 Matrix{Float64}:\n 1.0  2.0\n ⋮\n 3.0  4.0\n", "", "line 3|" + short},
		{"data.table", "     a\n 1:  5\n 2:  6\n---\n99:  7\n", "", "line 4|" + short},
		{"MATLAB's blocks", " Columns 1 through 2:\n 1 2\n Columns 3 and 4:\n 3 4\n", "", "line 1|blocks"},
		{"R's blocks", "     [,1] [,2]\n[1,]    1    2\n[2,]    1    2\n     [,3]\n[1,]    3\n", "", "line 4|blocks"},
		{"scale over one column", "A =\n\nCommon scale factor is 10000\n\n 0.15\n 0.47\n", "", "line 3|scaled"},
		{"a no-break space alone", "\xa0\n 1 2\n 3\n- 4\n", "", "line"},
		{"JSON records", `[{"a": 1, "b": 2}]`, "", "JSON records|pandas"},
		{"JSON lines", "{\"a\":1}\n{\"a\":2}\n", "", "each line|pandas"},
	})
}

func TestLabelsThatCouldBeData(t *testing.T) {
	const numbered = "0,1.5,-2.25\n1,4.75,5.5\n2,7.25,8.5\n3,0.5,11.5\n"
	const withNumbers = "0 1.5 -2.25; 1 4.75 5.5; 2 7.25 8.5; 3 0.5 11.5"
	checkAccepted(t, []accepted{
		{"plain", floats, "", floatRows, "warnings[]"},
		{"small whole numbers", "1,2,3\n4,5,6\n7,8,10\n", "", "1 2 3; 4 5 6; 7 8 10", "warnings[]"},
		{"one predictor that counts", "x,y\n1,1.5\n2,4.5\n3,2.5\n4,9.5\n", "numbers", "1; 2; 3; 4", "warnings[]"},
		{"counting column", numbered, "", withNumbers, "column 1 could name the rows|--drop 1"},
		{"counting column, denied", numbered, "--index-column no", withNumbers, "warnings[]"},
		{"named index", "sample,a,b\n" + numbered, "", withNumbers, "--drop sample"},
		{"index saved twice", ",Unnamed: 0,a\n0,5,1\n1,3,2\n", "", "5 1; 3 2", "--drop 2"},
		{"quoted row names", "\"7\" 1 2\n\"3\" 4 5\n", "", "7 1 2; 3 4 5", "--drop 1"},
		{"two named levels", "g,k,a\n0,0,.5\n0,1,.25\n1,0,2\n1,1,3\n", "", "0 0 0.5; 0 1 0.25; 1 0 2; 1 1 3", "--drop g,k"},
		{"two levels", ",,a,b\n0,0,1,2\n0,1,3,4\n", "", "1 2; 3 4", "columns 1 to 2"},
		{"index of floats", ",a\n0.5,1\n0.25,2\n", "", "1; 2", "--index-column"},
		{"title or header", " a b\n0.5 1 2\n0.25 3 4\n", "", "0.5 1 2; 0.25 3 4", "line 1|--header yes"},
		{"years", "2019,2020\n1990,2100\n", "", "2019 2020; 1990 2100", "line 1|--header yes"},
		{"years, denied", "2019,2020\n1990,2100\n", "--header no", "2019 2020; 1990 2100", "warnings[]"},
		{"wavelengths", "400.5,410.2,421\n.1,.2,.3\n", "", "400.5 410.2 421; 0.1 0.2 0.3", "--header yes"},
		{"years from R", "\"\",\"2019\",\"2020\"\n\"11\",1,2\n\"12\",3,4\n", "", "1 2; 3 4", `["2019" "2020"]`},
		{"size", "4,2\n" + floats, "", "4 2; " + floatRows, "--skip-rows 1"},
		{"months", "d,b\n10/2020,2\n11/2020,3\n", "", "0.0049504950495049506 2; 0.005445544554455445 3", "--drop d"},
		{"fractions", "1,1/2\n1/2,1/4\n", "", "1 0.5; 0.5 0.25", "warnings[]"},
		{"codes", "a,zip\n1.5,01234\n2.5,90210\n", "", "1.5 1234; 2.5 90210", "--drop zip"},
		{"total", ",a\nA,1\nB,3\nTotal,4\n", "", "1; 3; 4", "line 4|--skip-footer 1"},
		{"total in any language", ",a\nA,1\nB,3\nΣύνολο,4\n", "", "1; 3; 4", "line 4 is the sum"},
		{"total without a name", floats + "14,23.25\n", "", floatRows + "; 14 23.25", "line 5 is the sum"},
		{"total, skipped", floats + "Total,23.25\n\n", "--skip-footer 1", floatRows, "last 1 line skipped|warnings[]"},
		{"numeric header again", "1,2\n3,4\n1,2\n", "--header yes", "3 4; 1 2", "line 3 repeats"},
		{"MATLAB's rows", "1 200 300;\n4 500 600;\n", "", "1 200 300; 4 500 600", "warnings[]"},
		{"MATLAB's rows with commas", "1,2;\n3,4;\n", "--decimal point", "1 2; 3 4", ""},
		{"MATLAB's rows on one line", "1 200; 4 500\n", "", "1200 4500", "[ and ]"},
		{"MATLAB's rows on one line, commas", "1,2;4,5\n", "", "1.2 4.5", "[ and ]"},
	})
	checkRefused(t, []refused{
		{"wavelengths", "400,415,420,class\n.1,.2,.3,a\n.3,.5,.1,b\n", "--drop 4", "line 1|--header yes"},
		{"years", "2019,2020,2021\n1,2,3\n4,5,7\n", "", "line 1|--header no"},
		{"months", "d,b\n01/2020,2\n02/2020,3\n", "", "line 2, column 1 (d)|--drop d"},
		{"final semicolons", "1,2;\n3,4;\n", "", "--decimal point|--decimal comma"},
		{"only a footer", "1,2\n", "--skip-footer 1", "leaves nothing"},
	})
}
