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

// options parses a command line. Words that are no flags set what the program would: "numbers", "labels" and "many"
// ask for targets, and "complex", "batch", "sparse", "long", "origin" and "weights=COL" set the other options.
func options(t testing.TB, commandLine string) Options {
	t.Helper()
	var o Options
	args := strings.Fields(commandLine)
	for ; len(args) > 0 && args[0][0] != '-'; args = args[1:] {
		switch word, value, _ := strings.Cut(args[0], "="); word {
		case "numbers", "many":
			o.TargetKind, o.ManyTargets = NumberTarget, word == "many"
		case "labels":
			o.TargetKind = LabelTarget
		case "weights":
			o.Weights = value
		default:
			*map[string]*bool{
				"complex": &o.AllowComplex, "batch": &o.AllowBatch, "sparse": &o.KeepSparse,
				"long": &o.KeepLong, "origin": &o.NoIntercept,
			}[word] = true
		}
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

// showTable prints the numbers of a table, whatever form they have.
func showTable(t *Table) string {
	switch {
	case t.Sparse != nil:
		return fmt.Sprint("sparse ", *t.Sparse)
	case t.Batch > 0:
		items := make([]string, t.Batch)
		for k := range items {
			items[k] = showTable(t.Item(k))
		}
		return strings.Join(items, " / ")
	case t.Imag != nil:
		return show(t.Values) + " + i " + show(t.Imag)
	}
	return show(t.Values)
}

// account prints all else that a table says.
func account(t *Table) string {
	said := fmt.Sprintf("%s names%q warnings%q type %s", t.Echo, t.Names, t.Warnings, t.DType)
	for _, y := range t.Targets {
		said += fmt.Sprintf(" target{%s %v %v %v}%v", y.Name, y.Values, y.Exact, y.Labels, y.Imag)
	}
	if t.Weights != nil {
		said += fmt.Sprint(" weights", t.Weights.Values)
	}
	return said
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
				said := account(table)
				if got := showTable(table); got != c.want {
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
				t.Fatalf("read as %.200s (%s)", showTable(table), table.Echo)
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
