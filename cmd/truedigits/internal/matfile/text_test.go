package matfile

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

var literalForms = []accepted{
	{"Python", "[[1.5, -2, 3], [4, 5.25, 6]]", "", clean, "array literal"},
	{"repr", "array([[ 1.5 , -2.  ,  3.  ],\n       [ 4.  ,  5.25,  6.  ]])\n", "", clean, ""},
	{"print", "[[ 1.5  -2.\n   3.  ]\n [ 4.    5.25\n  6.  ]]\n", "", clean, ""},
	{"source", "# data\nA = np.array([\n  [3/2, -2, 3],  # first\n  [4, 5.25, 6],\n], dtype=np.float64)\n", "", clean, ""},
	{"tensor", "tensor([[1.5, -2, 3], [4, 5.25, 6]], device='cuda:0', grad_fn=<MmBackward0>)", "", clean, ""},
	{"scalars", "[[np.float64(1.5), -2, 3], [4, 5.25, np.float64(6.0)]]", "", clean, ""},
	{"list of arrays", "[array([1.5, -2, 3]), array([4, 5.25, 6])]", "", clean, ""},
	{"tuples", "((1.5, -2, 3), (4, 5.25, 6))", "", clean, ""},
	{"a list a line", "[1.5, -2, 3]\n[4, 5.25, 6]\n", "", clean, ""},
	{"MATLAB", "A = [1.5 -2 3; 4 5.25 6];", "", clean, ""},
	{"MATLAB, lines", "A = [ ...\n1.5, -2, ...\n 3 % first\n4, 5.25, 6\n];\n", "", clean, ""},
	{"MATLAB, bracketed rows", "[[1.5 -2 3]; [4 5.25 6]]", "", clean, ""},
	{"Mathematica", "{{15*^-1, -2, 3}, {4, 21/4, 6}}", "", clean, ""},
	{"vector", "array([1., 2.,\n 3.])", "", "1; 2; 3", ""},
	{"row", "[1 2 3]", "", "1 2 3", ""},
	{"float32", "array([[0.1]], dtype=float32)", "", "0.10000000149011612", "float32"},
	{"target", "[1 2 nan; 3 4 5]", "numbers --drop 3", "1; 3", "[2 4]"},
	{"units are no literal", "[m],[s]\n1,2\n", "", "1 2", "header"},
}

func TestLiterals(t *testing.T) {
	checkAccepted(t, literalForms)
	checkRefused(t, []refused{
		{"ragged", "[[1, 2],\n [3]]", "", "line 2|row 2 has 1 entry"},
		{"elided", "array([[1, 2, ..., 4]])", "", "not printed"},
		{"3-D", "[[[1]]]", "", "3-D"},
		{"unclosed", "[[1, 2], [3, 4]", "", "closing ]"},
		{"crossed", "[1, 2)", "", "closes nothing"},
		{"transposed", "[1 2; 3 4]'", "", "outside"},
		{"scaled", "np.array([[1, 2]]) * 2", "", "outside"},
		{"two arrays", "[[1, 2]]\n[[3, 4]]", "", "outside"},
		{"arithmetic", "[1 - 2]", "", "column 2"},
		{"code", "[[1, sqrt(2)]]", "", "not run"},
		{"argument", "matrix([1, 2], nrow=2)", "", "nrow"},
		{"gap", "[1,,2]", "", "empty"},
		{"mixed depth", "[[1], 2]", "", "brackets"},
		{"wrapped list", "[1, 2,\n 3, 4]", "", "one long list"},
		{"null first", "[[null, 2], [3, 4]]", "", "row 1, column 1|missing"},
		{"word first", `[["n/a", 2]]`, "", "row 1, column 1|missing"},
		{"nothing", "[]", "", "empty"},
	})
}

const banner = "%%MatrixMarket matrix "

var marketForms = []accepted{
	{"array", banner + "array real general\n% note\n\n2 3\n1.5\n4\n-2\n5.25\n3\n6\n", "", clean, "Matrix Market array real general"},
	{"coordinate", "%%matrixmarket MATRIX Coordinate Real General\r\n2 2 2\r\n 2\t1 1.0D+01 % note\r\n1 2 -3\r\n", "", "0 -3; 10 0", ""},
	{"symmetric array", banner + "array integer symmetric\n2 2\n1\n2\n3\n", "", "1 2; 2 3", ""},
	{"skew array", banner + "array real skew-symmetric\n3 3\n1\n2\n3\n", "", "0 -1 -2; 1 0 -3; 2 3 0", ""},
	{"skew", banner + "coordinate real skew-symmetric\n2 2 2\n2 1 5\n1 1 0\n", "", "0 -5; 5 0", ""},
	{"upper triangle", banner + "coordinate real hermitian\n2 2 2\n1 2 5\n2 2 1\n", "", "0 5; 5 1", ""},
	{"pattern", banner + "coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n", "", "1 1; 1 0", ""},
	{"repeated place", banner + "coordinate real general\n1 1 2\n1 1 2\n1 1 3\n", "", "5", "added"},
	{"coloured", "\x1b[32m" + banner + "array real general\x1b[0m\n1 1\n5\n", "", "5", "Matrix Market"},
	{"no entries", banner + "coordinate real general\n1 2 0\n", "", "0 0", ""},
	{"target", banner + "array real general\n1 3\n1\nnan\n3\n", "numbers --drop 2", "1", "[3]"},
}

func TestMatrixMarket(t *testing.T) {
	const general = banner + "coordinate real general\n"
	checkAccepted(t, marketForms)
	checkRefused(t, []refused{
		{"complex", banner + "coordinate complex general\n1 1 1\n1 1 1 1\n", "", "complex"},
		{"banner", "%%MatrixMarket tensor\n", "", "line 1|banner"},
		{"late banner", "Output:\n" + general + "1 1 1\n1 1 1\n", "", "--skip-rows 1"},
		{"no size", general, "", "size"},
		{"bad size", general + "2 -2 1\n", "", "line 2|ROWS COLUMNS ENTRIES"},
		{"huge", general + "900000 900000 1\n1 1 1\n", "", "limit|--max-entries"},
		{"past int64", general + "99999999999999999999 2 1\n1 1 1\n", "", "limit"},
		{"cannot hold", banner + "array real general\n10000 10000\n1\n", "", "cannot hold"},
		{"too few", general + "2 2 2\n1 1 1\n", "", "declares 2 entries|after 1"},
		{"too many", general + "2 2 1\n1 1 1\n2 2 1\n", "", "line 4|more entries"},
		{"index 0", general + "2 2 1\n0 1 1\n", "", "line 3|from 1"},
		{"no value", general + "2 2 1\n1 1\n", "", "line 3|2 fields"},
		{"Inf", general + "2 2 1\n1 1 inf\n", "", "line 3|Inf"},
		{"sum overflows", general + "1 1 2\n1 1 1e308\n1 1 1e308\n", "", "Inf"},
		{"both triangles", banner + "coordinate real symmetric\n2 2 2\n1 2 5\n2 1 5\n", "", "both sides"},
		{"skew diagonal", banner + "coordinate real skew-symmetric\n2 2 1\n1 1 5\n", "", "diagonal"},
		{"not square", banner + "array real symmetric\n2 3\n", "", "square"},
		{"no rows", general + "0 3 0\n", "", "empty"},
	})
}

var libsvmForms = []accepted{
	{"labels left out", "+1 1:1.5 3:2 \n-1 2:4\n", "", "1.5 0 2; 0 4 0", "LIBSVM text, labels left out"},
	{"labels", "# note\n-1\n+1 qid:3 2:1 1:0.5 # note\n", "labels", "0 0; 0.5 1", "{label [-1 1] [] []}|query ids"},
	{"words", "cat 1:1\ndog\t1:2\n", "labels", "1; 2", "[cat dog]"},
	{"from 0", "1 1:5\n2 0:3\n", "numbers", "0 5; 3 0", "indices from 0"},
	{"query first", "1 qid:1\n-1 qid:1 1:2 2:3\n", "", "0 0; 2 3", "LIBSVM"},
	{"a row without labels", "1,2 1:1.5\n 2:4\n", "", "1.5 0; 0 4", "warnings[]"},
	{"no labels at all", " 1:2\n 2:3\n", "", "2 0; 0 3", "--input-format csv"},
	{"wider", "1 1:5\n", "--libsvm-features 3", "5 0 0", ""},
	{"feature as target", "1 1:5 2:6 3:7\n", "numbers --target 1 --drop 2", "7", "labels left out|[5]"},
}

func TestLIBSVM(t *testing.T) {
	checkAccepted(t, libsvmForms)
	checkRefused(t, []refused{
		{"bad pair", "1 1:2\n1 3\n", "", "line 2|INDEX:VALUE"},
		{"no label", "1:2 2:3\n", "labels", "no label"},
		{"twice", "1 2:1 1:1 2:3\n", "", "index 2 is given twice"},
		{"NaN", "1 1:nan\n", "", "line 1|NaN"},
		{"huge index", "1 99999999999:1\n", "", "limit"},
		{"too many rows", "1 5:1\n1\n1\n", "--max-entries 12", "line 3|limit"},
		{"too wide", "1 5:1\n", "--libsvm-features 4", "--libsvm-features"},
		{"multi-label", "1,2 1:1\n", "labels", "several labels"},
		{"model", "svm_type c_svc\n", "", "--result"},
	})
}

func TestMatchingGivesATestFileTheTrainingColumns(t *testing.T) {
	o := Options{TargetKind: LabelTarget}
	train, err := readStream("1 0:1 2:3\n", o)
	if err != nil {
		t.Fatal(err)
	}
	test, err := readStream("1 1:7\n", o.Matching(train))
	if err != nil {
		t.Fatal(err)
	}
	if got := show(test.Values); got != "0 7 0" {
		t.Errorf("read %s", got)
	}
	wider, err := readStream("1 1:7 3:5\n1 2:1\n", o.Matching(train))
	if err != nil {
		t.Fatal(err)
	}
	checkSays(t, show(wider.Values)+account(wider), "0 7 0; 0 0 1|--libsvm-features 4")
}

func TestExactEntries(t *testing.T) {
	for _, c := range []struct{ content, flags, want string }{
		{"0.5,3\n", "", "[]"},
		{"0.1,0.5\n1/3,0\n", "", "[1/10 1/2 1/3 0/1]"},
		{"0,1;1,5D-1\n", "", "[1/10 3/20]"},
		{"9007199254740993,0x1.00000000000008p0\n", "", "[9007199254740993/1 9007199254740993/9007199254740992]"},
		{"0.5,0.1\n", "--drop 2", "[]"},
		{"[0.1 0.2 2]", "--drop 1", "[1/5 2/1]"},
		{banner + "array real general\n2 2\n1\n0.1\n2\n3\n", "", "[1/1 2/1 1/10 3/1]"},
		{banner + "coordinate real skew-symmetric\n2 2 2\n2 1 0.1\n2 1 0.2\n", "", "[0/1 -3/10 3/10 0/1]"},
		{"1 2:0.1\n", "", "[0/1 1/10]"},
		{"1,0.1\n2,2\n", "numbers", "[] [1/10 2/1]"},
	} {
		table, err := readStream(c.content, options(t, c.flags+" --exact-input"))
		if err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprint(table.Exact)
		if table.Target != nil {
			got += fmt.Sprint(" ", table.Target.Exact)
		}
		if got != c.want {
			t.Errorf("%q: exact entries %s, want %s", c.content, got, c.want)
		}
	}
}

// The oracle is big.Rat, which rounds once and shares no code with the fast paths.
func TestDecimalsRoundCorrectly(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	texts := []string{"1" + strings.Repeat("0", 900) + "e-900", "0." + strings.Repeat("0", 900) + "25e901", "2.4703282292062328e-324", "-0"}
	for range 20000 {
		digits := strconv.FormatUint(rng.Uint64()>>rng.IntN(64), 10) + strings.Repeat("7", rng.IntN(3))
		point := rng.IntN(len(digits) + 1)
		texts = append(texts, fmt.Sprintf("%s%s.%se%d", []string{"", "-"}[rng.IntN(2)], digits[:point], digits[point:], rng.IntN(60)-35))
	}
	for _, exact := range []bool{false, true} {
		table, err := readStream(strings.Join(texts, "\n"), Options{Exact: exact})
		if err != nil {
			t.Fatal(err)
		}
		for i, text := range texts {
			q, _ := new(big.Rat).SetString(text)
			if want, _ := q.Float64(); table.Values.At(i, 0) != want || exact && table.Exact[i].Cmp(q) != 0 {
				t.Fatalf("%s read as %v, want %v", text, table.Values.At(i, 0), want)
			}
		}
	}
}

func TestDigitsSeen(t *testing.T) {
	for content, want := range map[string]int{"0.00123456,1.5\n": 6, "1.50000e+03,2\n": 6, "x,1.23456789\n1,2\n": 1, "0x1p0\n": 17} {
		table, err := readStream(content, Options{Header: map[bool]string{true: "yes"}[content[0] == 'x']})
		if err != nil {
			t.Fatal(err)
		}
		if table.Digits != want || table.DType != Text {
			t.Errorf("%q: %s with %d digits, want %d", content, table.DType, table.Digits, want)
		}
	}
}

func TestNonFiniteAllowed(t *testing.T) {
	table, err := readStream("nan,-inf,1\n", Options{AllowNonFinite: true})
	if err != nil {
		t.Fatal(err)
	}
	if !math.IsNaN(table.Values.At(0, 0)) || !math.IsInf(table.Values.At(0, 1), -1) {
		t.Errorf("read %s", show(table.Values))
	}
}
