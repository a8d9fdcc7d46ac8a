package verify

import (
	"context"
	"fmt"
	"math/big"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/solve"
)

// ComplexLeastSquaresOptions are the settings of [ComplexLeastSquares]. The zero value is the default.
type ComplexLeastSquaresOptions struct {
	Options
	// Intercept, Ridge and RCond are as in [LeastSquaresOptions].
	Intercept bool
	Ridge     *big.Rat
	RCond     *float64
	// Result, if not nil, has the array coef, and is audited as the route "result".
	Result *ArrayResult
}

// ComplexLeastSquares is [LeastSquares] where x or y is a [Data] with imaginary parts. It
// proves the shortest best fit, for any shape and rank, each coefficient relative to its
// modulus. The routes are "qr", "svd" and "normal".
func ComplexLeastSquares(ctx context.Context, x, y mat.Matrix, o ComplexLeastSquaresOptions) (*Comparison, error) {
	fit := solve.Fit{Intercept: o.Intercept, Ridge: o.Ridge, RCond: o.RCond}
	var err error
	if fit.X, err = checkedMatrix(x); err != nil {
		return nil, err
	}
	if fit.Y, err = checkedMatrix(y); err != nil {
		return nil, fmt.Errorf("the targets: %w", err)
	}
	if err := fit.Check(); err != nil {
		return nil, err
	}
	return arrayAudit{
		name: "complex-lstsq", data: fit.X, setup: fit.Setup(), problem: fit.Problem(), layout: fit.Layout(),
	}.run(ctx, o.Options, o.Result)
}
