package sumsfile

import (
	"bytes"
	"strings"
	"testing"
)

// firstVersion has the sums of the rows (1, 0.5) and (2, −3), with the second column as the
// target. It must open for as long as there is a reader.
var firstVersion = withChecksum(`truedigits-sums 1
{"sources":[{"name":"a.csv","sha256":"` + strings.Repeat("0", 64) + `"}],"shard":{"index":1,"count":4,"job":"j"}}
{"rows":2,"columns":1,"targets":1,"column_names":["x"],"target_names":["y"]}
1p1
3p0 5p0
-5p-1 -bp-1 25p-2
`)

func withChecksum(content string) []byte {
	return append([]byte(content), checksumLine([]byte(content))...)
}

func TestFirstVersionOpens(t *testing.T) {
	f, err := Decode(firstVersion)
	if err != nil {
		t.Fatal(err)
	}
	if again, _ := f.Encode(); !bytes.Equal(again, firstVersion) {
		t.Errorf("it is written back as\n%s", again)
	}
}

func TestAnyDamageIsRefusedInOneLine(t *testing.T) {
	for k := range firstVersion {
		flipped := bytes.Clone(firstVersion)
		flipped[k] ^= 1
		for _, data := range [][]byte{flipped, firstVersion[:k]} {
			if _, err := Decode(data); err == nil || strings.Contains(err.Error(), "\n") {
				t.Errorf("%q gave %v", data, err)
			}
		}
	}
	for content, want := range map[string]string{
		"truedigits-sums 2\n":  "update it",
		"truedigits-sums 1\n[": "sources is not valid",
		"truedigits-sums 1\n" + `{"shard":{"index":4,"count":4}}` + "\n": "no shard 4/4",
	} {
		if _, err := Decode(withChecksum(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", content, err, want)
		}
	}
}
