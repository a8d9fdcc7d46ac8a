package arrays

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// mostEigenSide is the largest matrix whose lowest eigenvector is looked for. Beyond
// it, that would take longer than the audit.
const mostEigenSide = 600

// NotSemidefinite looks at a computed matrix whose truth is positive semidefinite, and
// returns a fact if it is not.
//
// The proof is a vector v with vᵀCv < 0 in exact arithmetic: the symmetric part of C
// then has an eigenvalue of at most vᵀCv/vᵀv. The vector is a float64 eigenvector, so
// a negative eigenvalue far below ε‖C‖ can be missed.
func NotSemidefinite(ctx context.Context, c input.Matrix, f machine.Format) (Fact, bool) {
	real := c.Embedded()
	var symmetric mat.Dense
	symmetric.Add(real, real.T())
	if _, err := machine.Float64.Cholesky(&symmetric); err == nil || c.IsRounded() {
		return Fact{}, false
	}
	n, _ := symmetric.Dims()
	if n > mostEigenSide {
		return Fact{Name: "cholesky_fails", Value: 1, Text: "Its Cholesky factorisation fails in float64."}, true
	}
	d, err := parallel.Start(ctx, func() (*machine.Decomposition, error) { return machine.Float64.Eigen(&symmetric) })()
	if err != nil {
		return Fact{}, false
	}
	v := linalg.FromFloats(d.Right.ColView(n-1).T(), linalg.Exact)
	image := linalg.Mul(ctx, v, linalg.FromFloats(real, linalg.Exact), linalg.Exact)
	quotient := linalg.RowDots(image, v)[0].Div(linalg.RowDots(v, v)[0], audit.ErrorBits)
	if quotient.Sign() >= 0 {
		return Fact{}, false
	}
	// Two printed digits round by under 5%, so the printed bound still holds.
	const printed = 0.95
	bound := -printed * floatBelow(quotient.MinAbs())
	level := "far more than rounding its entries explains"
	if largest := d.Values[0] / 2; -bound <= float64(n)*f.Epsilon()*largest {
		level = "which rounding its entries explains"
	}
	return Fact{
		Name: "negative_eigenvalue", Value: bound, Proved: true,
		Text: fmt.Sprintf("It is not positive semidefinite, although the true matrix is: it has an eigenvalue below %.2g, %s.", bound, level),
	}, true
}
