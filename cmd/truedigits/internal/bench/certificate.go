package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// A certificate stands for the file that an audit with --certificate writes.
type certificate struct{ audit job }

func certificateRows(size sizing) []row {
	var rows []row
	for _, limits := range []struct {
		n int
		target
	}{{200, target{seconds: 10}}, {500, target{seconds: 180, bytes: 1e9}}} {
		in := input{"relu", size(limits.n), size(limits.n)}
		plain := svd(in, 30)
		writing := svd(in, 30)
		writing.label += " --certificate"
		path := filepath.Join(buildFolder, fmt.Sprintf("relu-%d.cert", in.rows))
		writing.args = append(writing.args, "--certificate", path)
		checking := job{label: "check of that, with its input", args: []any{"check", certificate{writing}, in}}
		rows = append(rows,
			row{fmt.Sprintf("certificate-write-%d", limits.n), writing, &plain, target{slower: 1.2}},
			row{fmt.Sprintf("certificate-check-%d", limits.n), checking, nil, limits.target})
	}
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
