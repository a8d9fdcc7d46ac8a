package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
	"github.com/truedigits/truedigits/reports"
	"github.com/truedigits/truedigits/verify"
)

func stacked(name string, shape []int, data ...float64) matfile.Array {
	return matfile.Array{Name: name, Shape: shape, Data: data}
}

// inFolderWithBatch has three 2×2 matrices, of which the second is not symmetric, and their products with
// themselves and with one matrix for all. The second of those in wrong.npz is off in the fourth digit.
func inFolderWithBatch(t *testing.T) {
	cube := []int{3, 2, 2}
	inFolderWith(t, map[string]string{
		"a.npz":      npzOf(t, stacked("A", cube, 2, 0, 0, 1, 1, 2, 3, 4, 5, 1, 1, 5)),
		"two.npz":    npzOf(t, stacked("A", []int{2, 2, 2}, 1, 0, 0, 1, 1, 0, 0, 1)),
		"swap.csv":   "0,1\n1,0\n",
		"right.npz":  npzOf(t, stacked("C", cube, 4, 0, 0, 1, 7, 10, 15, 22, 26, 10, 10, 26)),
		"wrong.npz":  npzOf(t, stacked("C", cube, 4, 0, 0, 1, 7.01, 10, 15, 22, 26, 10, 10, 26)),
		"shared.npz": npzOf(t, stacked("C", cube, 0, 2, 1, 0, 2, 1, 4, 3, 1, 5, 5, 1)),
		"flat.npz":   npzOf(t, stacked("C", []int{2, 2}, 4, 0, 0, 1)),
	})
}

func batchOf(t *testing.T, line string, status int) *verify.Batch {
	t.Helper()
	got := runLine(line + " --format json")
	findings, err := reports.Read(strings.NewReader(got.stdout))
	if err != nil || got.status != status {
		t.Fatalf("%s: status %d, want %d; %v\n%s", line, got.status, status, err, got.stderr)
	}
	return findings.(*verify.Batch)
}

func verdictsOf(b *verify.Batch) (list []string) {
	for _, m := range b.Matrices {
		list = append(list, fmt.Sprint(m.Index, " ", m.Leading().Verdict.Kind))
	}
	return list
}

func TestEachMatrixOfABatchHasItsVerdict(t *testing.T) {
	inFolderWithBatch(t)
	for _, line := range []string{"product a.npz a.npz --result right.npz", "product a.npz swap.csv --result C=shared.npz"} {
		b := batchOf(t, line+" --min-digits 14", exitDone)
		if got := fmt.Sprint(verdictsOf(b)); got != "[1 right 2 right 3 right]" || b.Of != "product" || b.Input.Rows != 2 {
			t.Errorf("%s: %s of %s", line, got, b.Of)
		}
	}
	b := batchOf(t, "product a.npz a.npz --result wrong.npz --min-digits 14", exitGateFailed)
	if got := fmt.Sprint(verdictsOf(b)); got != "[2 wrong 1 right 3 right]" {
		t.Errorf("verdicts %s", got)
	}
	if detail := b.Gates[0].Detail; !strings.HasPrefix(detail, "2 of 3 matrices pass; matrix 2:") {
		t.Errorf("the gate says %q", detail)
	}
	text := runLine("product a.npz a.npz --result wrong.npz").stdout
	for _, part := range []string{"1 wrong, 2 right", "--matrix 2"} {
		if !strings.Contains(text, part) {
			t.Errorf("the report lacks %q:\n%s", part, text)
		}
	}
}

func TestOneBadMatrixCostsNoOtherItsAudit(t *testing.T) {
	inFolderWithBatch(t)
	b := batchOf(t, "eig a.npz --min-digits 10", exitBadInput)
	if first := b.Matrices[0]; first.Index != 2 || !strings.Contains(first.Error, "symmetric") {
		t.Errorf("the first is %+v", first)
	}
	if b.Matrices[2].Leading().Digits < 15 || b.Gates[0].Verdict != verify.Undecided {
		t.Errorf("the last is %+v, and the gate %+v", b.Matrices[2], b.Gates[0])
	}
}

func TestOneMatrixOfABatch(t *testing.T) {
	inFolderWithBatch(t)
	values := spectrumOf(t, "eig a.npz --matrix 3 --save-reference truth.npz").Reference.Values
	if _, err := os.Stat("truth.npz"); err != nil || !slices.Contains([]string{"6.000", "5.999"}, values[0].Mid[:5]) {
		t.Errorf("values %v, %v", values, err)
	}
	for matrix, want := range map[int]int{1: exitDone, 2: exitGateFailed} {
		if got := runLine(fmt.Sprint("product a.npz a.npz --result wrong.npz --min-digits 14 --matrix ", matrix)); got.status != want {
			t.Errorf("matrix %d: %+v", matrix, got)
		}
	}
}

func TestABatchAgainstItsBaseline(t *testing.T) {
	inFolderWithBatch(t)
	batchOf(t, "product a.npz a.npz --routes none --result right.npz -o old.json", exitDone)
	batchOf(t, "product a.npz a.npz --routes none --result right.npz --baseline old.json", exitDone)
	batchOf(t, "product a.npz a.npz --routes none --result wrong.npz --baseline old.json", exitGateFailed)
}

func TestBatchesThatDoNotFit(t *testing.T) {
	inFolderWithBatch(t)
	for line, message := range map[string]string{
		"product a.npz a.npz --result flat.npz": "first axis",
		"product a.npz two.npz":                 "has 2 matrices, but the batch has 3",
		"product swap.csv a.npz":                "3-D",
		"svd a.npz --matrix 4":                  "only 3 matrices",
		"svd swap.csv --matrix 1":               "3-D array",
		"svd a.npz --save-reference r.npz":      "--matrix",
		"svd a.npz --certificate c.txt":         "one matrix",
	} {
		wantRefusal(t, line, message)
	}
}
