package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Running the mutants is for "make mutants", but a list that has gone stale shows at once.
func TestEveryListMatchesItsSource(t *testing.T) {
	lists, err := findLists([]string{filepath.Join("..", "..", "..", "..")})
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range lists {
		if _, err := readList(path); err != nil {
			t.Error(err)
		}
	}
}

const sampleSource = `package sample

const floor = 1

type scale struct{ factor int }

func (s scale) sum(terms ...int) int {
	total := floor
	for _, term := range terms {
		total += s.factor * term
	}
	return max(total, 0)
}
`

const sampleTest = `package sample

import "testing"

func TestSum(t *testing.T) {
	if (scale{2}).sum(3, 4) != 15 {
		t.Fail()
	}
}
`

func TestOutcomes(t *testing.T) {
	const head = "test . TestSum\nfile sample.go\nmutant the factor\n- s.factor * term\n+ term\n"
	for name, c := range map[string]struct{ list, want string }{
		"survivor": {
			head + "mutant the floor\n- floor = 1\n+ floor = 0\nmutant the clamp\n- max(total, 0)\n+ total\n",
			"mutants.txt:9: SURVIVED: the clamp",
		},
		"stale":     {head + "mutant gone\n- min(total, 0)\n+ total\n", "occurs 0 times"},
		"ambiguous": {head + "mutant twice\n- total\n+ 0\n", "occurs 3 times"},
		"broken":    {head + "mutant typo\n- max(total, 0)\n+ totl\n", "does not compile"},
		"no tests":  {strings.Replace(head, "TestSum", "TestNothing", 1), "must pass with no mutant"},
	} {
		folder := t.TempDir()
		if err := os.Mkdir(filepath.Join(folder, "testdata"), 0o777); err != nil {
			t.Fatal(err)
		}
		files := map[string]string{
			"go.mod": "module sample\n\ngo 1.26\n", "sample.go": sampleSource, "sample_test.go": sampleTest,
			listPath: c.list,
		}
		for file, text := range files {
			if err := os.WriteFile(filepath.Join(folder, file), []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		var out strings.Builder
		err := run(t.Context(), &out, []string{folder})
		said := fmt.Sprint(out.String(), err)
		if err == nil || !strings.Contains(said, c.want) || strings.Count(said, "SURVIVED") > 1 {
			t.Errorf("%s: printed %q with the error %v; want %q", name, out.String(), err, c.want)
		}
	}
}
