package main

// These tests hold the program to its last release. The released program wrote
// all of testdata/released but the inputs, so those files are never edited.

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// inReleasedFolder moves the test to a copy of testdata/released.
func inReleasedFolder(t *testing.T) {
	t.Helper()
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("testdata/released")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(folder)
}

func releasedFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// releasedRun is a line of runs.txt: the exit status, the saved report or "-", and the arguments.
type releasedRun struct {
	status       int
	report, line string
}

func releasedRuns(t *testing.T) []releasedRun {
	t.Helper()
	var runs []releasedRun
	for line := range strings.Lines(releasedFile(t, "runs.txt")) {
		words := strings.Fields(line)
		status, err := strconv.Atoi(words[0])
		if err != nil {
			t.Fatal(err)
		}
		runs = append(runs, releasedRun{status, words[1], strings.Join(words[2:], " ")})
	}
	return runs
}

// jsonLeaves returns each number, string, boolean and null of a JSON text, by its path.
func jsonLeaves(t *testing.T, text string) map[string]any {
	t.Helper()
	var root any
	if err := json.Unmarshal([]byte(text), &root); err != nil {
		t.Fatalf("%v in %.200q", err, text)
	}
	leaves := map[string]any{}
	var visit func(path string, node any)
	visit = func(path string, node any) {
		switch node := node.(type) {
		case map[string]any:
			for key, child := range node {
				visit(path+"."+key, child)
			}
		case []any:
			for i, child := range node {
				visit(fmt.Sprintf("%s[%d]", path, i), child)
			}
		default:
			leaves[path] = node
		}
	}
	visit("", root)
	return leaves
}

var listIndex = regexp.MustCompile(`\[\d+]`)

// jsonFieldNames is the set of paths in a JSON text, without the indices of lists.
func jsonFieldNames(t *testing.T, text string) map[string]bool {
	t.Helper()
	names := map[string]bool{}
	for path := range jsonLeaves(t, text) {
		names[listIndex.ReplaceAllString(path, "[]")] = true
	}
	return names
}

func TestReleasedFlagsExist(t *testing.T) {
	for line := range strings.Lines(releasedFile(t, "testdata/released/flags.txt")) {
		words := strings.Fields(line)
		// The help indents a flag by two spaces, and gives its short form first.
		listed := regexp.MustCompile(`(?m)^  (?:(-\w), )?(--[\w-]+)`).FindAllStringSubmatch(runLine("help "+words[0]).stdout, -1)
		flags := slices.Concat(listed...)
		for _, flag := range words[1:] {
			if !slices.Contains(flags, flag) {
				t.Errorf("%s has lost %s", words[0], flag)
			}
		}
	}
}

func TestReleasedRunsKeepStatusAndFields(t *testing.T) {
	inReleasedFolder(t)
	for _, run := range releasedRuns(t) {
		got := runLine(run.line + " --format json")
		if got.status != run.status {
			t.Errorf("%s: status %d, was %d\n%s", run.line, got.status, run.status, got.stderr)
			continue
		}
		if run.report == "-" {
			continue
		}
		today := jsonFieldNames(t, got.stdout)
		for name := range jsonFieldNames(t, releasedFile(t, run.report)) {
			// Which advice is given is no promise; the list of the Go API keeps its fields.
			advice := strings.HasPrefix(name, ".warnings") || strings.HasPrefix(name, ".remedies")
			if !today[name] && !advice {
				t.Errorf("%s: the field %s is lost", run.line, name)
			}
		}
	}
}

func TestReleasedReportsOpenWhole(t *testing.T) {
	inReleasedFolder(t)
	for _, run := range releasedRuns(t) {
		if run.report == "-" {
			continue
		}
		for _, format := range []string{"text", "csv", "md", "html", "junit"} {
			if got := runLine("report " + run.report + " --format " + format); got.status != 0 || got.stdout == "" {
				t.Errorf("%s as %s: status %d, %s", run.report, format, got.status, got.stderr)
			}
		}
		today := jsonLeaves(t, runLine("report "+run.report+" --format json").stdout)
		for path, saved := range jsonLeaves(t, releasedFile(t, run.report)) {
			if value, kept := today[path]; !kept || value != saved {
				t.Errorf("%s: %s was %v, and reads as %v", run.report, path, saved, value)
			}
		}
	}
}

func TestReleasedCSVColumnsExist(t *testing.T) {
	inReleasedFolder(t)
	for line := range strings.Lines(releasedFile(t, "columns.txt")) {
		report, columns, _ := strings.Cut(strings.TrimSpace(line), " ")
		header, _, _ := strings.Cut(runLine("report "+report+" --format csv").stdout, "\n")
		if !strings.HasPrefix(header+",", columns+",") {
			t.Errorf("the CSV of %s has the columns\n%s\nwhich do not start with\n%s", report, header, columns)
		}
	}
}

func TestReleasedStudyFolderIsUsedWhole(t *testing.T) {
	inReleasedFolder(t)
	got := runLine("study sweep --n 6 --m 4,6 --seeds 1 --test-rows 10 --dir study")
	if got.status != 0 || !strings.Contains(got.stderr, ", 0 computed") {
		t.Errorf("status %d, and want no cell computed:\n%s", got.status, got.stderr)
	}
}
