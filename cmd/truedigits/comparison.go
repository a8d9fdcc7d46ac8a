package main

// What the commands whose findings are a verify.Comparison share.

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify"
)

// compare reads the results, and runs such an audit of a rows×cols input that needs so
// many bytes.
func (a *audit) compare(ctx context.Context, c *call, rows, cols int, bytes float64,
	run func(verify.Options, *verify.ArrayResult) (*verify.Comparison, error),
) error {
	results, err := ownResults(ctx, c, a, arrayResult)
	if err != nil {
		return err
	}
	options, err := a.start(ctx, c, rows, cols, bytes)
	if err != nil {
		return err
	}
	return conclude(ctx, c, a, results, func(first *verify.ArrayResult) (*verify.Comparison, error) {
		return run(options, first)
	})
}

func arrayResult(own *ownResult) (*verify.ArrayResult, error) {
	result := &verify.ArrayResult{Arrays: map[string]mat.Matrix{}, Precision: own.precision, Origin: own.origin}
	for name := range own.arrays {
		result.Arrays[name] = own.data(name)
	}
	return result, nil
}

// optional turns a nil matrix into a nil interface.
func optional(d *verify.Data) mat.Matrix {
	if d == nil {
		return nil
	}
	return d
}
