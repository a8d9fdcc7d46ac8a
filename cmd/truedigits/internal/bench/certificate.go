package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A certificate stands for the file that an audit with --certificate writes.
type certificate struct{ audit job }

func certificateRows(size sizing) []row {
	var rows []row
	add := func(name string, plain job, checkLimit target) {
		writing := plain
		writing.label += " --certificate"
		path := filepath.Join(buildFolder, fmt.Sprintf("%s-%d.cert", name, size(500)))
		writing.args = slices.Concat(plain.args, []any{"--certificate", path})
		checking := job{label: "check of that", args: []any{"check", certificate{writing}}}
		if plain.args[0] == "svd" {
			checking.label += ", with its input"
			checking.args = append(checking.args, plain.args[1])
		}
		rows = append(rows,
			row{"certificate-write-" + name, writing, &plain, target{slower: 1.2}},
			row{"certificate-check-" + name, checking, nil, checkLimit})
	}
	relu := func(n int) input { return input{"relu", size(n), size(n)} }
	large := target{seconds: 180, bytes: 1e9}
	add("200", svd(relu(200), 30), target{seconds: 10})
	add("500", svd(relu(500), 30), large)
	solve := audit("solve", relu(500))
	solve.label += ", one right-hand side"
	solve.args = append(solve.args, input{"gaussian", size(500), 1})
	add("solve", solve, large)
	add("inverse", audit("solve", relu(500)), large)
	add("lstsq", audit("lstsq", input{"relu", size(500), size(500) + 1}), large)
	add("svm", audit("svm", input{"two-classes", size(500), 10}, "--kernel", "poly", "--C", "1"), large)
	return rows
}

// write runs the audit, and returns the certificate's path.
func (c certificate) write(ctx context.Context, r *runner) (string, error) {
	command, err := r.prepare(ctx, c.audit)
	if err != nil {
		return "", err
	}
	_, err = output(exec.CommandContext(ctx, command[0], command[1:]...))
	return command[len(command)-1], err
}

// holds reports whether a program printed what check does for a certificate that holds.
func holds(printed []byte) bool { return strings.HasPrefix(string(printed), "The certificate holds.") }
