package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
)

// tallRows time the audit of scikit-learn's PCA, in one pass, against that PCA. With ten times
// the rows only the memory has a target.
func tallRows(size sizing) []row {
	const fullRows, mostBytes = 500_000, 300e6
	cols := size(100)
	tall := func(rows, copies int) (ours, theirs job) {
		stem := filepath.Join(buildFolder, fmt.Sprintf("sklearn-pca-%dx%d", copies*rows, cols))
		theirs = job{
			label: `scikit-learn's PCA(svd_solver="full"), 2 threads`, program: scikitLearn{},
			args: []any{rows, cols, copies, stem},
		}
		ours = job{
			label: fmt.Sprintf("pca --quick of its result, %d×%d", copies*rows, cols),
			args: []any{
				"pca", madeBy{theirs, stem + ".npy"}, "--result", stem + "-result.npz", "--quick", "--format", "json",
			},
		}
		if rows < fullRows { // a small file does not take one pass by itself
			ours.args = append(ours.args, "--one-pass")
		}
		return ours, theirs
	}
	ours, theirs := tall(size(fullRows), 1)
	longer, _ := tall(size(fullRows), 10)
	return []row{
		{"tall-pca", ours, &theirs, target{slower: 1, bytes: mostBytes}},
		{"tall-memory", longer, nil, target{bytes: mostBytes}},
	}
}

// scikitLearn is the peer peers/sklearn_pca.py. It runs in the same Python as [numpy].
type scikitLearn struct{}

func (scikitLearn) prepare(ctx context.Context) ([]string, error) {
	command, err := numpy{}.prepare(ctx)
	if err != nil || exec.CommandContext(ctx, command[0], "-c", "import sklearn").Run() != nil {
		return nil, missingError("python3-sklearn libopenblas0")
	}
	return []string{command[0], filepath.Join(peerFolder, "sklearn_pca.py")}, nil
}
