package matfile

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/spf13/pflag"
	"gonum.org/v1/gonum/mat"
)

// options parses a command line. The words "numbers" and "labels" ask for a target.
func options(t testing.TB, commandLine string) Options {
	t.Helper()
	var o Options
	args := strings.Fields(commandLine)
	if len(args) > 0 {
		o.TargetKind = map[string]TargetKind{"numbers": NumberTarget, "labels": LabelTarget}[args[0]]
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	o.AddFlags(flags)
	if err := flags.Parse(args); err != nil {
		t.Fatal(err)
	}
	return o
}

func readStream(content string, o Options) (*Table, error) {
	o.Stdin = strings.NewReader(content)
	return Read(context.Background(), "-", o)
}

func saved(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func fixture(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func gzipped(content string) string {
	var b bytes.Buffer
	w, _ := gzip.NewWriterLevel(&b, gzip.BestSpeed)
	w.Write([]byte(content))
	w.Close()
	return b.String()
}

// show prints a matrix as "1 2; 3 4".
func show(a *mat.Dense) string {
	rows := make([]string, a.RawMatrix().Rows)
	for i := range rows {
		rows[i] = strings.Trim(fmt.Sprint(a.RawRowView(i)), "[]")
	}
	return strings.Join(rows, "; ")
}

// accepted is a file that must be read. Its echo, names, target and warnings must include each part of says, split at "|".
type accepted struct{ name, content, flags, want, says string }

// checkAccepted reads each case from a file, from a stream, and gzipped.
func checkAccepted(t *testing.T, cases []accepted) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			o := options(t, c.flags)
			for _, read := range []func() (*Table, error){
				func() (*Table, error) { return Read(t.Context(), saved(t, c.content), o) },
				func() (*Table, error) { return readStream(c.content, o) },
				func() (*Table, error) { return readStream(gzipped(c.content), o) },
			} {
				table, err := read()
				if err != nil {
					t.Fatal(err)
				}
				said := fmt.Sprintf("%s names%q target%v warnings%q", table.Echo, table.Names, table.Target, table.Warnings)
				if got := show(table.Values); got != c.want {
					t.Fatalf("read %s, want %s (%s)", got, c.want, said)
				}
				checkSays(t, said, c.says)
			}
		})
	}
}

// refused is a file whose error must include each part of says.
type refused struct{ name, content, flags, says string }

func checkRefused(t *testing.T, cases []refused) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			o := options(t, c.flags)
			table, err := Read(t.Context(), saved(t, c.content), o)
			if err == nil {
				t.Fatalf("read as %.200s (%s)", show(table.Values), table.Echo)
			}
			_, cause, _ := strings.Cut(err.Error(), "input: ")
			checkSays(t, cause, c.says)
			if _, err := readStream(c.content, o); err == nil {
				t.Error("accepted as a stream")
			}
		})
	}
}

func checkSays(t testing.TB, said, want string) {
	t.Helper()
	if strings.ContainsFunc(said, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		t.Errorf("%q is not one printable line", said)
	}
	for part := range strings.SplitSeq(want, "|") {
		if !strings.Contains(said, part) {
			t.Errorf("%s\nlacks: %s", said, part)
		}
	}
}
