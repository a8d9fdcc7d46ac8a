package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A mutant is one weakening of a source file, and the tests that must catch it.
type mutant struct {
	name, place string
	file        string // an absolute path
	old, new    []string
	tests       tests
}

// tests are those of the package in a folder that match a -run pattern.
type tests struct{ folder, pattern string }

// readList reads a list, and checks that each mutant matches its file.
func readList(path string) ([]mutant, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	folder, err := filepath.Abs(filepath.Dir(filepath.Dir(path)))
	if err != nil {
		return nil, err
	}
	var mutants []mutant
	var next mutant // holds the file and the tests that are in force
	for number, line := range strings.Split(string(text), "\n") {
		place := fmt.Sprintf("%s:%d", path, number+1)
		keyword, rest, _ := strings.Cut(strings.TrimRight(line, " \r"), " ")
		last := len(mutants) - 1
		switch {
		case keyword == "" || strings.HasPrefix(keyword, "#"):
		case keyword == "test":
			name, pattern, _ := strings.Cut(rest, " ")
			next.tests = tests{filepath.Join(folder, name), strings.TrimSpace(pattern)}
		case keyword == "file":
			next.file = filepath.Join(folder, rest)
		case keyword == "mutant" && next.file != "" && next.tests.folder != "":
			next.name, next.place = rest, place
			mutants = append(mutants, next)
		case keyword == "-" && last >= 0:
			mutants[last].old = append(mutants[last].old, rest)
		case keyword == "+" && last >= 0:
			mutants[last].new = append(mutants[last].new, rest)
		default:
			return nil, fmt.Errorf(`%s: expected "test" and "file", then "mutant", "-" and "+", not %q`, place, line)
		}
	}
	for _, m := range mutants {
		if _, err := m.locate(); err != nil {
			return nil, err
		}
	}
	return mutants, nil
}

// An edit replaces the bytes from ≤ i < to of a source.
type edit struct {
	source   string
	from, to int
	text     string
}

// within returns some bytes of the source, which include the edit's, once it is made.
func (e edit) within(from, to int) string { return e.source[from:e.from] + e.text + e.source[e.to:to] }

// locate finds the one place that the mutant changes.
func (m mutant) locate() (edit, error) {
	source, err := os.ReadFile(m.file)
	if err != nil {
		return edit{}, fmt.Errorf("%s: %w", m.place, err)
	}
	e := edit{source: string(source), text: strings.Join(m.new, "\n")}
	old := strings.Join(m.old, "\n")
	if old == "" || old == e.text {
		return e, fmt.Errorf(`%s: the mutant needs a "-" line, and a "+" line that differs`, m.place)
	}
	if count := strings.Count(e.source, old); count != 1 {
		return e, fmt.Errorf("%s: %q occurs %d times in %s, not once; bring the mutant up to date",
			m.place, old, count, filepath.Base(m.file))
	}
	e.from = strings.Index(e.source, old)
	e.to = e.from + len(old)
	return e, nil
}
