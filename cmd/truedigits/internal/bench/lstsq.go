package main

import (
	"context"
	"fmt"
	"path/filepath"
)

// lstsqRows time the quick audit of NumPy's fit against NumPy's own call, and the audit of
// a fit with all its statistics against that of its coefficients alone.
func lstsqRows(size sizing) []row {
	fit := func(rows, cols int) (numpyCall job, auditOf func(arrays string, flags ...any) job) {
		stem := filepath.Join(buildFolder, fmt.Sprintf("numpy-lstsq-%dx%d", rows, cols))
		numpyCall = job{label: "numpy.linalg.lstsq, 2 threads", program: numpyLstsq{}, args: []any{rows, cols, stem}}
		return numpyCall, func(arrays string, flags ...any) job {
			args := []any{"lstsq", madeBy{numpyCall, stem + ".npy"}, "--result", stem + "-" + arrays + ".npz", "--format", "json"}
			return job{label: fmt.Sprintf("lstsq %v of NumPy's %s, %d×%d", flags[0], arrays, rows, cols), args: append(args, flags...)}
		}
	}
	numpyCall, square := fit(size(1000), size(1000))
	_, tall := fit(size(100_000), size(100))
	coefficients := tall("coef", "--routes=none")
	return []row{
		{"quick-lstsq", square("coef", "--quick"), &numpyCall, target{slower: 3}},
		{"lstsq-statistics", tall("statistics", "--routes=none"), &coefficients, target{slower: 2}},
	}
}

// numpyLstsq is the peer peers/numpy_lstsq.py, which runs as [numpy] does.
type numpyLstsq struct{}

func (numpyLstsq) prepare(ctx context.Context) ([]string, error) {
	command, err := numpy{}.prepare(ctx)
	if err != nil {
		return nil, err
	}
	return []string{command[0], filepath.Join(peerFolder, "numpy_lstsq.py")}, nil
}
