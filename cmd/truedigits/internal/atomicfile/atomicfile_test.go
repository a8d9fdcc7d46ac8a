//go:build unix

package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func checkHolds(t *testing.T, path, want string, files int) {
	t.Helper()
	got, err := os.ReadFile(path)
	must(t, err)
	list, err := os.ReadDir(filepath.Dir(path))
	must(t, err)
	if string(got) != want || len(list) != files {
		t.Errorf("%s holds %.20q among %d files, want %q among %d", path, got, len(list), want, files)
	}
}

func TestFailureKeepsTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	must(t, Write(path, text("old")))
	broken := errors.New("broken")
	err := Write(path, func(w io.Writer) error {
		must(t, text(strings.Repeat("new", 1<<17))(w))
		return broken
	})
	if !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
	checkHolds(t, path, "old", 1)
}

func TestLinksAndModesSurvive(t *testing.T) {
	dir := t.TempDir()
	path, link := filepath.Join(dir, "out"), filepath.Join(dir, "link")
	must(t, os.Symlink("out", link))
	must(t, Write(link, text("first")))
	must(t, os.Chmod(path, 0o662))
	must(t, Write(link, text("second")))
	checkHolds(t, path, "second", 2)
	info, err := os.Stat(path)
	must(t, err)
	if info.Mode().Perm() != 0o662 {
		t.Errorf("mode %v", info.Mode())
	}
	must(t, os.Chmod(path, 0o444))
	if err := Write(path, text("third")); !errors.Is(err, os.ErrPermission) {
		t.Errorf("a read-only file: %v", err)
	}
}

func TestPipesAreWrittenDirectly(t *testing.T) {
	r, w, err := os.Pipe()
	must(t, err)
	defer r.Close()
	must(t, Write(fmt.Sprint("/dev/fd/", w.Fd()), text("piped")))
	w.Close()
	if got, _ := io.ReadAll(r); string(got) != "piped" {
		t.Errorf("got %q", got)
	}
}

func TestCheck(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, Write("in", text("data")))
	must(t, Write("other", text("data")))
	must(t, os.Symlink("in", "soft"))
	must(t, os.Link("in", "hard"))
	for output, want := range map[string]string{
		"./in": "same file", "soft": "same file", "hard": "same file", ".": "folder", "absent/out": "does not exist",
		"other": "<nil>", "new": "<nil>", "-": "<nil>",
	} {
		if got := fmt.Sprint(Check(output, "missing", "in")); !strings.Contains(got, want) {
			t.Errorf("%s: %s, want %s", output, got, want)
		}
	}
	checkHolds(t, "in", "data", 4)
}
