package solve

import (
	"context"
	"math/big"

	"github.com/truedigits/truedigits/verify/internal/arrays"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/certify"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// Certify certifies the solution or the inverse, and the digits of a result, which may be nil.
func Certify(ctx context.Context, o *audit.Outcome[arrays.Answer, *arrays.Measurement],
	result *audit.Attempt[arrays.Answer, *arrays.Measurement],
) (*certify.File, error) {
	r := o.Reference.(*reference)
	if r.isComplex {
		return certify.Nothing("the input is complex"), nil
	}
	given, err := r.A.Problem()
	if err != nil {
		return nil, err
	}
	p := certify.Solution{
		Given: given, Triangle: r.Uplo, Triangular: r.Triangular, Transpose: r.Transpose,
		A:       exact.Matrix{Numerators: r.system.a.Re, Denominator: r.system.a.denominator},
		Factors: r.proof, Start: r.Truths[0].Matrix,
		Digits: o.Working, Bits: r.Bits,
	}
	if r.Cholesky && r.Uplo == "" {
		p.Triangle = "lower"
	}
	if r.jitter() != 0 {
		p.Jitter = r.Jitter
	}
	if r.hasB() {
		p.B = &exact.Matrix{Numerators: r.system.b.Re, Denominator: r.system.b.denominator}
	}
	for k := range r.n * r.columns {
		p.X.Truths = append(p.X.Truths, r.Truths[0].Entry(k/r.columns, k%r.columns))
	}
	var own input.Matrix
	if result != nil {
		own = result.Answer[r.solution()]
	}
	if own.Dense != nil && own.Imag == nil {
		p.X.Result = make([]*big.Rat, len(p.X.Truths))
		_, cols := own.Dims()
		for k := range p.X.Result {
			if machine.IsFinite(own.At(k/cols, k%cols)) {
				p.X.Result[k] = own.Entry(k/cols, k%cols)
			}
		}
	}
	f, err := certify.Solve(ctx, p)
	if err != nil || f.ClaimsNothing() {
		return f, err
	}
	if r.Cholesky {
		f.LeaveOut("logdet, sign and the Cholesky factor")
	} else {
		f.LeaveOut("logdet and sign")
	}
	return f, nil
}
