// Command mutants weakens each term of the trusted code in turn, and demands that
// a test fails. "make mutants" runs it from the root of the repository, on all
// packages or on the folders that it is given. No source file is changed.
//
// A package lists its mutants in testdata/mutants.txt:
//
//	# A comment.
//	test . TestEdge|TestTheorem
//	file bound.go
//
//	mutant the rounding of the residual
//	- slack.Add(rounding)
//	+ slack
//
// "test" names a package, relative to the list's, and a -run pattern; "file" names
// a source file. Both hold for the mutants that follow. The text after "-" must
// occur exactly once in the file, and the text after "+" replaces it. Several "-"
// or "+" lines stand for as many lines of source, indented as there.
//
// The exit status is 1 if a mutant survives, no longer matches its file or does
// not compile, or if the tests fail with no mutant.
package main

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	folders := os.Args[1:]
	if len(folders) == 0 {
		folders = []string{"."}
	}
	if err := run(ctx, os.Stdout, folders); err != nil {
		fmt.Fprintln(os.Stderr, "mutants:", err)
		os.Exit(1)
	}
}

// run tries the mutants of every list in or below the folders.
func run(ctx context.Context, out io.Writer, folders []string) error {
	lists, err := findLists(folders)
	if err != nil {
		return err
	}
	tried, survived := 0, 0
	for _, path := range lists {
		mutants, err := readList(path)
		if err != nil {
			return err
		}
		survivors, err := survivorsOf(ctx, mutants)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		for _, m := range survivors {
			fmt.Fprintf(out, "%s: SURVIVED: %s\n", m.place, m.name)
		}
		fmt.Fprintf(out, "%s: %d of %d caught\n", path, len(mutants)-len(survivors), len(mutants))
		tried += len(mutants)
		survived += len(survivors)
	}
	if survived > 0 {
		return fmt.Errorf("%d of %d mutants survived; add a test in which each term matters", survived, tried)
	}
	return nil
}

// listPath is where a package keeps its list.
var listPath = filepath.Join("testdata", "mutants.txt")

func findLists(folders []string) (lists []string, err error) {
	for _, folder := range folders {
		root := strings.TrimSuffix(folder, "/...")
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && strings.HasSuffix(path, listPath) {
				lists = append(lists, path)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	if lists == nil {
		return nil, fmt.Errorf("there is no %s in %s", listPath, strings.Join(folders, " or "))
	}
	return lists, nil
}
