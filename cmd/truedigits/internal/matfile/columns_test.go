package matfile

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

// trial has a factor, a gap in it, a gap in a number, and a note that is not needed.
const trial = "dose,group,note,w,y\n1,b,x,1,10\n2,A,,2,20\n3,NA,x,3,30\n4,a,x,4,40\n,c,x,5,50\n6,b,x,6,60\n"

// The levels, their order and the names are those that R's model.matrix gives.
func TestFactors(t *testing.T) {
	checkAccepted(t, []accepted{
		{"words", trial, "numbers weights=w --factor group --drop note --drop-missing", "1 0 1; 2 1 0; 4 0 0; 6 0 1",
			`["dose" "groupA" "groupb"]|3 levels, against "a"|2 data rows with a missing value left out: 3, 5|` +
				"[10 20 40 60]|weights[1 2 4 6]"},
		{"baseline", "g,x\na,1\nb,2\nc,3\n", "--factor g=c", "1 0 1; 0 1 2; 0 0 3", `["ga" "gb" "x"]`},
		{"numbers by size", "g\n10\n9.0\n1e5\n9\n", "--factor g", "1 0; 0 0; 0 1; 0 0", `["g10" "g1e+05"]`},
		{"numbers among words", "g\n10\n9\nnone\n", "--factor g", "0 0; 1 0; 0 1", `["g9" "gnone"]`},
		{"logical", "g,x\nTRUE,1\nFALSE,2\n", "--factor g", "1 1; 0 2", `["gTRUE" "x"]`},
		{"no intercept", "g,h,y\na,u,1\nb,v,2\n", "numbers origin --factor g,h", "1 0 0; 0 1 1", `["ga" "gb" "hv"]`},
		{"last column", "x,y,g\n1,2,a\n3,4,b\n", "numbers --factor g", "1 0; 3 1", "{y [2 4]"},
		{"array", npyFile("'|i1'", "(3, 2)", "\x07\x02\x08\x01\x09\x02"), "--factor 2", "7 1; 8 0; 9 1", `["V1" "V22"]`},
	})
	checkRefused(t, []refused{
		{"gap", trial, "--factor group --drop note", "line 4, column 2 (group)|--drop-missing"},
		{"one level", "g,x\na,1\na,2\n", "--factor g", "fewer than two levels|--drop g"},
		{"unknown baseline", "g,x\na,1\nb,2\n", "--factor g=z", `no level "z"|a, b`},
		{"target", "g,x\na,1\nb,2\n", "labels --factor g --target g", "--factor and --target"},
		{"too many levels", "g,x\na,1\nb,2\nc,3\nd,4\n", "--factor g --max-entries 10", "--factor|limit"},
	})
}

func TestChoosingRowsAndColumns(t *testing.T) {
	gaps := npyFile("'<f8'", "(3, 2)", packed(littleEndian, 1.0, math.NaN(), 3.0, 4.0, math.NaN(), 6.0))
	checkAccepted(t, []accepted{
		{"numeric only", trial, "numbers --numeric-only --drop-missing", "1 1; 2 2; 3 3; 4 4; 6 6",
			"not numeric: column 2 (group), column 3 (note)|left out: 5|warnings[]"},
		{"labels are spared", "a,note,class\n1,x,u\n2,y,v\n", "labels --numeric-only", "1; 2", "[u v]|column 2 (note)"},
		{"target before text", "a,y,note\n1,2,x\n3,4,y\n", "numbers --numeric-only", "1; 3", "{y [2 4]"},
		{"a slip", "a,b\n1,2\n3,4\n5,6x\n", "--numeric-only", "1; 3; 5", "6x|slip"},
		{"keep", trial, "--keep y,w", "10 1; 20 2; 30 3; 40 4; 50 5; 60 6", `["y" "w"]|kept`},
		{"keep spares the others", "a,b,g,w,y\n1,x,u,2,3\n4,x,v,5,6\n", "numbers weights=w --keep a --target y --factor g",
			"1 0; 4 1", "[3 6]|weights[2 5]"},
		{"several targets", "a,b,c\n1,2,3\n", "many --target c,a", "2", "{c [3] [] []}[] target{a [1]"},
		{"gaps in an array", gaps, "--drop-missing", "3 4", "left out: 1, 3"},
		{"gaps in a dropped column", gaps, "--drop-missing --drop 2", "1; 3", "left out: 3"},
		{"gap in a label", "1,u\n2,NA\n3,\n4,v\n", "labels --drop-missing", "1; 4", "[u v]|2-3"},
		{"gap in LIBSVM", "1 1:nan\n 1:2\n2 1:3\n", "numbers --drop-missing", "3", "{label [2]"},
		{"arrays", fixture(t, "arrays.npz"), "many weights=y --var X --target half", clean, "half, column 3 [3 6]|weights[7 -8]"},
	})
	checkRefused(t, []refused{
		{"all text at once", trial, "", "column 2 (group)|column 3 (note)|--numeric-only|--drop group,note|--factor"},
		{"nothing left", "a,b\n1,\n,2\n", "--drop-missing", "every row"},
		{"Inf is no gap", "1,inf\n", "--drop-missing", "Inf"},
		{"text is no gap", "1,2\n3,4\n5,6x\n", "--drop-missing", "line 3"},
		{"gaps need their own flag", trial, "--numeric-only", "line 6|--drop-missing"},
		{"one target only", "a,b,c\n1,2,3\n", "numbers --target a,b", "several targets"},
		{"kept and dropped", "a,b\n1,2\n", "--keep a --drop a", "both"},
		{"weights as the target", "a,b\n1,2\n", "numbers weights=b --target b", "both"},
	})
}

func TestTextAfterTheSampleIsLeftOutToo(t *testing.T) {
	table, err := readStream(pastSample("1,2,3\n")+"1,x,3\n1,,3\n", Options{NumericOnly: true})
	if err != nil {
		t.Fatal(err)
	}
	if got := show(table.Values); got != strings.Repeat("1 3; ", sampleLines+6)+"1 3" {
		t.Errorf("read %.50s", got)
	}
	checkSays(t, account(table), "not numeric: column 2")
}

func TestATestFileIsCodedLikeTheTrainingFile(t *testing.T) {
	o := options(t, "numbers --factor g --numeric-only --drop-missing")
	train, err := readStream("id,g,y\nx1,a,1\n2,b,2\nx3,c,3\n", o)
	if err != nil {
		t.Fatal(err)
	}
	test, err := readStream("id,g,y\n7,c,4\n8,,5\n", o.Matching(train))
	if err != nil {
		t.Fatal(err)
	}
	checkSays(t, show(test.Values)+account(test), `0 1comma|["gb" "gc"]|{y [4]`)
	_, err = readStream("id,g,y\n7,d,4\n", o.Matching(train))
	if err == nil {
		t.Fatal("a new level was accepted")
	}
	checkSays(t, err.Error(), `level "d"|training file`)
}

func TestCoefficientTablesKeepTheirNames(t *testing.T) {
	for _, content := range []string{
		"\"\",\"Estimate\"\n\"(Intercept)\",1.5\n\"x\",NA\n\"z\",2\n",
		"term,Estimate\n(Intercept),1.5\nx,\nz,2\n",
	} {
		table, err := readStream(content, Options{AllowNonFinite: true, NamedRows: true})
		if err != nil {
			t.Fatal(err)
		}
		a := table.Array("coef")
		if got := fmt.Sprint(a.RowNames, a.Names, a.Data); got != "[(Intercept) x z] [Estimate] [1.5 NaN 2]" {
			t.Errorf("read %s", got)
		}
	}
}
