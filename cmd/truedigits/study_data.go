package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
	"github.com/truedigits/truedigits/verify/study"
)

// mnistNames are the files of MNIST: the images and the labels to train on, then to test on.
var mnistNames = []string{"train-images-idx3-ubyte", "train-labels-idx1-ubyte", "t10k-images-idx3-ubyte", "t10k-labels-idx1-ubyte"}

// readData claims the inputs and the outputs, and reads --data. It is nil without that flag.
func (r *studyRun) readData(ctx context.Context, c *call) (data *study.Data, err error) {
	inputs := slices.DeleteFunc([]string{r.path, r.testPath}, func(path string) bool { return path == "" })
	if r.settings.Name == "mnist" {
		if inputs, err = findMNIST(r.path); err != nil {
			return nil, err
		}
	}
	if err := c.claimInputs(inputs...); err != nil {
		return nil, err
	}
	// A report may go into the folder. Shards write none, and must not remove a folder that another has just found.
	if _, missing := os.Stat(r.folder); missing != nil && r.folder != "" && r.shard.count == 0 {
		os.MkdirAll(filepath.Dir(filepath.Clean(r.folder)), 0o777) // the claim reports a failure
		if err := c.claimFolder(r.folder); err != nil {
			return nil, err
		}
	}
	switch err := r.output.claim(c); {
	case err != nil || r.path == "":
		return nil, err
	case r.settings.Name == "mnist":
		return r.readMNIST(ctx, c, inputs)
	}
	return r.readOwn(ctx, c)
}

func (r *studyRun) readOwn(ctx context.Context, c *call) (*study.Data, error) {
	train, err := r.read(ctx, c)
	if err != nil {
		return nil, err
	}
	rows, cols := train.Values.Dims()
	r.input.Read = fmt.Sprintf("%s, %d×%d: %s", r.input.Name, rows, cols, r.input.Read)
	data := &study.Data{X: train.Values, Y: train.Target.Values}
	test, err := r.readTest(ctx, c, train)
	if test != nil {
		data.TestX, data.TestY = test.Values, test.Target.Values
	}
	return data, err
}

// findMNIST returns the paths of mnistNames in a folder, under any of their usual spellings.
func findMNIST(folder string) ([]string, error) {
	var paths []string
	for _, name := range mnistNames {
		dotted := strings.Replace(name, "-idx", ".idx", 1)
		spellings := []string{name, name + ".gz", dotted, dotted + ".gz"}
		found := slices.IndexFunc(spellings, func(spelling string) bool {
			file, err := os.Stat(filepath.Join(folder, spelling))
			return err == nil && !file.IsDir()
		})
		if found < 0 {
			return nil, fmt.Errorf("there is no %s in %s; --data must name a folder with the four IDX files of MNIST, gzipped or not", name, folder)
		}
		paths = append(paths, filepath.Join(folder, spellings[found]))
	}
	return paths, nil
}

func (r *studyRun) readMNIST(ctx context.Context, c *call, paths []string) (*study.Data, error) {
	var parts []*mat.Dense
	for i, path := range paths {
		table, err := readTable(ctx, c, path, matfile.Options{Format: "idx", Limits: r.reading.Limits})
		if err != nil {
			return nil, err
		}
		if _, cols := table.Values.Dims(); i%2 == 1 && cols != 1 {
			return nil, fmt.Errorf("%s has %d numbers for each image; a file of labels has one", path, cols)
		}
		parts = append(parts, table.Values)
	}
	r.echo("%s: %d training and %d test images, of which the zeros and ones are used", r.path, parts[0].RawMatrix().Rows, parts[2].RawMatrix().Rows)
	return &study.Data{X: parts[0], Y: mat.Col(nil, 0, parts[1]), TestX: parts[2], TestY: mat.Col(nil, 0, parts[3])}, nil
}
