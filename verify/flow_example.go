package verify

import (
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/testmatrix"
)

// FlowExample returns the data of Ma, Wu and E: points uniform on the unit sphere
// in dim dimensions, all with the target 1. The options hold a test set of the
// same kind and the features, whose seed also picks the points.
func FlowExample(rows, testRows, dim int, features RandomFeatures) (x, y mat.Matrix, o FlowOptions, err error) {
	if min(rows, testRows, dim) < 1 || max(rows, testRows) > maxExactExampleEntries/dim {
		return nil, nil, o, fmt.Errorf("%d and %d points in %d dimensions: each number must be positive, and a set can have at most %d coordinates",
			rows, testRows, dim, maxExactExampleEntries)
	}
	draw := func(label string, n int) (x, y mat.Matrix) {
		return testmatrix.Sphere(testmatrix.New(features.Seed, label), n, dim), machine.Ones(n)
	}
	x, y = draw("samples", rows)
	o.Test, o.TestTargets = draw("test", testRows)
	o.Features = &features
	return x, y, o, nil
}
