package main

import (
	"context"
	"fmt"
	"path/filepath"
)

// pythonRows time the Python package: alone on a small result, and against the command
// on a large one.
func pythonRows(size sizing) []row {
	command := func(n int) job { return quickRows(func(int) int { return n })[0].ours }
	inPython := func(n int) job {
		args := command(n).args // svd INPUT --result RESULT ...
		label := fmt.Sprintf("truedigits.svd in Python, of NumPy's result, %d×%[1]d", n)
		return job{label: label, program: pythonPackage{}, args: []any{program, args[1], args[3]}}
	}
	n := size(1000)
	return []row{
		{"python-10", inPython(10), nil, target{seconds: 0.01}},
		{"python-1000", inPython(n), new(command(n)), target{slower: 1.25}},
	}
}

// pythonPackage is peers/python_package.py, which runs where numpy does.
type pythonPackage struct{}

func (pythonPackage) prepare(ctx context.Context) ([]string, error) {
	command, err := numpy{}.prepare(ctx)
	if err != nil {
		return nil, err
	}
	return []string{command[0], filepath.Join(peerFolder, "python_package.py")}, nil
}
