package verify

import (
	"context"
	"errors"
	"fmt"
	"math/big"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/solve"
)

var solveInfo = AuditInfo{
	Name: "solve", Summary: "linear systems, the inverse, log|det| and the Cholesky factor",
	Routes: []RouteInfo{
		{Name: "lu", Summary: "LU with partial pivoting, as np.linalg.solve, inv and slogdet"},
		{Name: "cholesky", Summary: "Cholesky, for a symmetric matrix"},
		{Name: "qr", Summary: "Householder QR"},
		{Name: "inverse", Summary: "multiplying by the inverse"},
		{Name: "refined", Summary: "LU and a step of refinement", OnRequest: true},
		{Name: "scaled", Summary: "LU after scaling the rows and columns", OnRequest: true},
		{Name: "no-pivoting", Summary: "elimination with no pivoting", OnRequest: true},
		{Name: "normal", Summary: "the normal equations AᵀAx = Aᵀb", OnRequest: true},
	},
	Arrays: []ArrayInfo{
		{Name: "x", Aliases: []string{"solution", "sol", "coef", "arr_0"}},
		{Name: "inverse", Aliases: []string{"inv", "Ainv", "A_inv", "precision_"}},
		{Name: "logdet", Aliases: []string{"logabsdet", "log_det"}},
		{Name: "sign"},
		{Name: "L", Aliases: []string{"cholesky", "chol", "U", "R"}},
	},
}

// SolveOptions are the settings of [Solve]. The zero value is the default.
type SolveOptions struct {
	Options
	// Uplo is "lower" or "upper" to read only that triangle, as one of a symmetric or
	// Hermitian matrix. Triangular reads one as a triangular matrix.
	Uplo, Triangular string
	// Transpose and Conjugate then change the matrix, and Jitter is added to its diagonal.
	Transpose, Conjugate bool
	Jitter               *big.Rat
	// Cholesky adds the array L, with A = LLᴴ. With Upper it is Lᴴ, as SciPy gives it.
	Cholesky, Upper bool
	// Result, if not nil, has some of the arrays, and is audited as the route "result".
	Result *ArrayResult
}

// Solve audits the solution x of a·x = b or, if b is nil, the inverse of a. It also proves
// logdet and sign, as np.linalg.slogdet defines them. Each entry gets its own digits,
// however the matrix is scaled.
//
// The error wraps a [linalg.SingularError] for a matrix that is proved singular, and
// [linalg.ErrNotDefinite] for one that has no Cholesky factor.
//
// The backward error of x is ‖b − ax‖₂/(‖a‖_F·‖x‖₂ + ‖b‖₂), for the worst column.
func Solve(ctx context.Context, a, b mat.Matrix, o SolveOptions) (*Comparison, error) {
	spec := solve.Spec{
		Uplo: o.Uplo, Triangular: o.Triangular, Transpose: o.Transpose, Conjugate: o.Conjugate, Jitter: o.Jitter,
		Cholesky: o.Cholesky, Upper: o.Upper,
	}
	var err error
	if spec.A, err = checkedMatrix(a); err != nil {
		return nil, err
	}
	if b != nil {
		if spec.B, err = checkedMatrix(b); err != nil {
			return nil, fmt.Errorf("the right-hand sides: %w", err)
		}
	}
	s, err := solve.New(spec)
	if err != nil {
		return nil, err
	}
	if o.Result != nil && o.Result.Arrays[solve.Factor] != nil && !o.Cholesky {
		return nil, errors.New("the result has a Cholesky factor, but the problem has none; add --cholesky")
	}
	return arrayAudit{
		name: solveInfo.Name, data: spec.A, warnings: s.Warnings, setup: s.Setup(), problem: s.Problem(), layout: s.Layout(),
		certify: solve.Certify,
	}.run(ctx, o.Options, o.Result)
}
