package main

import (
	"bytes"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
)

// tallText has the rows from ≤ i < to of a table with the columns a, b and y.
func tallText(from, to int) string {
	var text strings.Builder
	text.WriteString("a,b,y\n")
	for i := from; i < to; i++ {
		fmt.Fprintf(&text, "%d.1,0.%d,%de-3\n", i%17, i*i%1009, i%101)
	}
	return text.String()
}

func inFolderWithRows(t *testing.T) {
	inFolderWith(t, map[string]string{
		"all.csv": tallText(0, 9000), "1.csv": tallText(0, 5000), "2.csv": tallText(5000, 9000),
		"other.csv": "a,c,y\n1,2,3\n", "wide.csv": "1,2,3\n4,5,6\n", "gap.csv": tallText(0, 5000) + "1,,3\n",
	})
}

func mustRun(t *testing.T, format string, args ...any) string {
	t.Helper()
	got := runLine(fmt.Sprintf(format, args...))
	if got.status != exitDone {
		t.Fatalf("%s: %+v", fmt.Sprintf(format, args...), got)
	}
	return got.stdout
}

func TestMergedShardsAreTheBitsOfOneRun(t *testing.T) {
	inFolderWithRows(t)
	mustRun(t, "sums 1.csv 2.csv --target y -o one.sums")
	want, _ := os.ReadFile("one.sums")
	for _, count := range []int{1, 2, 5} { // by files, and by blocks with some shards empty
		var shards string
		for i := range count {
			mustRun(t, "sums 2.csv 1.csv --target y --shard %d/%d -o %[1]d.sums", i, count)
			shards = fmt.Sprintf("%d.sums %s", i, shards)
		}
		mustRun(t, "sums %s-o merged.sums", shards)
		if got, _ := os.ReadFile("merged.sums"); !bytes.Equal(got, want) {
			t.Errorf("%d shards give\n%s\nand one run\n%s", count, got, want)
		}
	}
	one, many := spectrumOf(t, "pca all.csv --drop y --one-pass"), spectrumOf(t, "pca merged.sums")
	if one.Input.Rows != 9000 || !reflect.DeepEqual(one.Reference, many.Reference) {
		t.Errorf("one file gives %+v, and the shards %+v", one.Reference, many.Reference)
	}
	const csv = " --intercept --routes none --format csv"
	held, summed := mustRun(t, "lstsq all.csv"+csv), mustRun(t, "lstsq merged.sums"+csv)
	if held != summed {
		t.Errorf("the rows give\n%s\nand the sums\n%s", held, summed)
	}
}

func TestOnePassRefuses(t *testing.T) {
	inFolderWithRows(t)
	mustRun(t, "sums 1.csv 2.csv --shard 0/2 -o 0.sums")
	mustRun(t, "sums 1.csv 2.csv --shard 1/2 -o 1.sums")
	mustRun(t, "sums 1.csv all.csv --shard 1/2 -o stray.sums")
	for line, message := range map[string]string{
		"svd 1.sums":                               "shard 0/2 is missing",
		"svd 0.sums 1.sums 0.sums":                 "both shard 0/2",
		"svd 0.sums stray.sums":                    "of other files or flags",
		"svd 0.sums 1.sums 2.csv":                  "would count twice",
		"svd --one-pass 1.csv other.csv":           `other.csv: column 2 is "c", after "b"`,
		"svd --one-pass 1.csv gap.csv":             "line 5002",
		"svd wide.csv --one-pass":                  "more rows than columns",
		"svd --one-pass 1.csv 2.csv --routes gram": "--routes needs the rows",
		"svd --one-pass 1.csv 2.csv --exact-input": "sums the float64 values",
		"svd 1.csv 2.csv":                          "add --one-pass",
		"svd 0.sums 1.sums --one-pass=false":       "only in one pass",
		"svd 0.sums 1.sums --drop a":               "give it when they are summed",
		"svd none.sums":                            "none.sums: no such file",
		"lstsq 0.sums 1.sums":                      "no target",
		"lstsq --one-pass 1.csv 2.csv --weights a": "--weights needs the rows",
		"kpca 0.sums --kernel rbf":                 "only svd, pca and lstsq",
		"sums 1.csv":                               "needs -o",
		"sums 1.csv -o 1.csv":                      "1.csv",
		"sums 0.sums --shard 0/2 -o next.sums":     "files of rows",
	} {
		wantRefusal(t, line, message)
	}
}

func TestQuickTakesOnePassOverALargeTallFile(t *testing.T) {
	// Long rows reach the size with little to sum. The columns have the norms 800 and 400.
	row := "0" + strings.Repeat(" ", 3000)
	rows := strings.Repeat("16,"+row+"\n"+row+",8\n", 2500) + strings.Repeat("0,"+row+"\n", 1000)
	inFolderWith(t, map[string]string{"x.csv": rows, "S.txt": "800\n400\n", "U.txt": strings.Repeat("0 0\n", 6000)})
	for flags, want := range map[string]bool{
		"--quick": true, "--routes none": false, "--quick --one-pass=false": false, "--quick --result U=U.txt": false,
	} {
		found := spectrumOf(t, "svd x.csv --result S=S.txt "+flags)
		if got := strings.Contains(found.Input.Read, "one pass"); got != want || found.Routes[0].TrustedValues != 2 {
			t.Errorf("%s: %d values are trusted, after %s", flags, found.Routes[0].TrustedValues, found.Input.Read)
		}
	}
}
