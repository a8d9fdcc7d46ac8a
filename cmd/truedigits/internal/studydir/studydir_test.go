package studydir

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

type settings = map[string]any

const cell = `{"x":[1.5,null]}`

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, path string, s settings) *Folder {
	t.Helper()
	f, err := Open(path, s)
	must(t, err)
	return f
}

func TestEveryDamageIsNoticed(t *testing.T) {
	f := open(t, filepath.Join(t.TempDir(), "new", "runs"), settings{"n": 1})
	must(t, f.Save("a", []byte(cell)))
	if got := string(f.Load("a")); got != cell || f.Load("b") != nil {
		t.Fatalf("got %s", got)
	}
	sound, err := os.ReadFile(f.cellPath("a"))
	must(t, err)
	sound = sound[:len(sound)-1] // the line end may change
	for i := range sound {
		flipped := []byte(string(sound))
		flipped[i] ^= 1
		for _, text := range [][]byte{sound[:i], flipped} {
			if must(t, os.WriteFile(f.cellPath("a"), text, 0o666)); f.Load("a") != nil {
				t.Errorf("%q was loaded", text)
			}
		}
	}
	if loaded, damaged := f.Counts(); loaded != 1 || damaged != 2*len(sound) {
		t.Errorf("%d loaded and %d damaged", loaded, damaged)
	}
}

func TestCellsBelongToTheirNameAndStudy(t *testing.T) {
	f, other := open(t, t.TempDir(), settings{"n": 1}), open(t, t.TempDir(), settings{"n": 2})
	must(t, f.Save("a", []byte(cell)))
	if must(t, os.Rename(f.cellPath("a"), f.cellPath("b"))); f.Load("b") != nil {
		t.Error("a renamed cell was loaded")
	}
	if must(t, os.Rename(f.cellPath("b"), other.cellPath("a"))); other.Load("a") != nil {
		t.Error("a cell of another study was loaded")
	}
}

func TestOtherFoldersAreRefusedAndKept(t *testing.T) {
	for text, want := range map[string]string{
		`{"version":1,"settings":{"m":[1],"name":"b"}}`:          `name is "b" there and "a" here`,
		`{"version":1,"settings":{"m":[1,2],"name":"a"}}`:        "m is [1,2] there and [1] here",
		`{"version":1,"settings":{"m":[1],"name":"a","z":true}}`: "z is true there and not set here",
		`{"version":2,"settings":[]}`:                            "upgrade",
		`{"version":1,"sett`:                                     "damaged",
		`{}`:                                                     "damaged",
	} {
		path := filepath.Join(t.TempDir(), manifestName)
		must(t, os.WriteFile(path, []byte(text), 0o666))
		_, err := Open(filepath.Dir(path), settings{"name": "a", "m": []int{1}})
		if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), want) || string(after) != text {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestOneOfTwoRacingStudiesWins(t *testing.T) {
	for range 5 {
		path := filepath.Join(t.TempDir(), "runs")
		var opened [2]atomic.Int32
		var shards sync.WaitGroup
		for i := range 8 {
			shards.Go(func() {
				if f, err := Open(path, settings{"n": i % 2}); err == nil && f.Save("a", []byte(cell)) == nil && f.Load("a") != nil {
					opened[i%2].Add(1)
				}
			})
		}
		shards.Wait()
		files, _ := os.ReadDir(path)
		if a, b := opened[0].Load(), opened[1].Load(); a+b != 4 || a*b != 0 || len(files) != 2 {
			t.Fatalf("%d and %d shards ran, and left %v", a, b, files)
		}
	}
}

func TestFailedSaveSaysWhatIsKept(t *testing.T) {
	f := open(t, t.TempDir(), settings{})
	must(t, os.Mkdir(f.cellPath("a"), 0o777))
	if err := f.Save("a", []byte(cell)); err == nil || !strings.Contains(err.Error(), "finished cells are kept") || f.Load("a") != nil {
		t.Errorf("got %v", err)
	}
}
