package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// quickRows time the quick audit of NumPy's result against NumPy's own call.
func quickRows(size sizing) []row {
	quick := func(name, command, task, call string, rows, cols int, limit target) row {
		stem := filepath.Join(buildFolder, fmt.Sprintf("numpy-%s-%dx%d", task, rows, cols))
		theirs := job{label: call + ", 2 threads", program: numpy{}, args: []any{task, rows, cols, stem}}
		data := madeBy{theirs, stem + ".npy"}
		if task == "sparse" {
			data.path = stem + ".npz"
		}
		ours := job{
			label: fmt.Sprintf("%s --quick of its result, %s %d×%d", command, task, rows, cols),
			args:  []any{command, data, "--result", stem + "-result.npz", "--quick", "--format", "json"},
		}
		return row{"quick-" + name, ours, &theirs, limit}
	}
	var rows []row
	for _, n := range []int{1000, 2000} {
		limit := target{slower: 3, bytes: 1e9}
		rows = append(rows,
			quick(fmt.Sprint("svd-", n), "svd", "svd", "numpy.linalg.svd", size(n), size(n), limit),
			quick(fmt.Sprint("eig-", n), "eig", "eig", "numpy.linalg.eigh", size(n), size(n), limit))
	}
	return append(rows,
		quick("top", "svd", "top", "NumPy's X @ X", size(4000), size(4000), target{slower: 4, belowCap: true}),
		quick("sparse", "svd", "sparse", "SciPy's svds", size(1_000_000), size(10_000),
			target{seconds: 120, bytes: 4e9, belowCap: true}))
}

// madeBy stands for a file that a peer writes when it runs.
type madeBy struct {
	peer job
	path string
}

func (m madeBy) write(ctx context.Context, r *runner) (string, error) {
	command, err := r.prepare(ctx, m.peer)
	if err != nil {
		return "", err
	}
	return m.path, refresh(m.path, []byte(strings.Join(command, " ")), func() error {
		_, err := r.runOnce(ctx, m.peer, command)
		return err
	})
}

// numpy is the peer peers/numpy_calls.py. It runs in $PYTHON, or else in python3: NumPy
// from PyPI or conda-forge picks the processor's best BLAS kernel, and Debian's may not.
type numpy struct{}

func (numpy) prepare(ctx context.Context) ([]string, error) {
	python := cmp.Or(os.Getenv("PYTHON"), "python3")
	if exec.CommandContext(ctx, python, "-c", "import numpy, scipy").Run() != nil {
		return nil, missingError("python3-scipy libopenblas0")
	}
	return []string{python, filepath.Join(peerFolder, "numpy_calls.py")}, nil
}
