package main

import (
	"context"
	"slices"

	"github.com/truedigits/truedigits/verify"
)

// complexFlags are those of the model that a complex fit takes.
var complexFlags = []string{"intercept", "ridge", "rcond"}

// runComplex audits a fit whose predictors or targets have imaginary parts.
func (a *lstsqAudit) runComplex(ctx context.Context, c *call, x, y verify.Data) error {
	others := slices.Concat(flagNames(c.flags.group("The model")),
		flagNames(c.flags.group("Other libraries' conventions")))
	others = slices.DeleteFunc(others, func(name string) bool { return slices.Contains(complexFlags, name) })
	if err := c.flags.refuse("is not supported for complex data; apply it to the data before saving them",
		others...); err != nil {
		return err
	}
	o := verify.ComplexLeastSquaresOptions{Intercept: a.fit.Intercept, Ridge: a.ridge.value(a.reading.Exact)}
	if c.flags.given("rcond") {
		o.RCond = &a.rcond.nearest
	}
	const forEntry, forGramEntry = 700, 2500 // bytes
	rows, cols := x.Dims()
	side := float64(cols)
	if o.Ridge == nil {
		side = float64(min(rows, cols))
	}
	return a.compare(ctx, c, rows, cols, forEntry*float64(rows)*float64(cols)+forGramEntry*side*side,
		func(options verify.Options, result *verify.ArrayResult) (*verify.Comparison, error) {
			o.Options, o.Result = options, result
			return verify.ComplexLeastSquares(ctx, x, y, o)
		})
}
