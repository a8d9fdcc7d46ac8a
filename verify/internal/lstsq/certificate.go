package lstsq

import (
	"context"
	"math/big"

	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/certify"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// Certify certifies the coefficients, and the digits of a result's, which may be nil.
func Certify(ctx context.Context, o *Outcome, result *audit.Attempt[Answer, *Measurement]) (*certify.File, error) {
	r := o.Reference.(*Reference)
	t, err := r.exactTable(ctx)
	if err != nil {
		return nil, err
	}
	p := certify.Fit{
		X: t.X, Y: t.Y, Weights: t.Weights, Intercept: r.Intercept, PenalizeIntercept: !r.IsCentered(), Ridge: r.Ridge,
		Rank: r.Modes.Rank(), Digits: o.Working, Bits: r.Modes.Bits,
	}
	if r.IsCentered() {
		p.Rank++
	}
	switch {
	case r.HasRidge():
	case r.Modes.Open > 0:
		return certify.Nothing("the rank was not proved"), nil
	case r.IsCentered() && p.Rank < len(r.active):
		return certify.Nothing("the design lacks full rank, and the norm leaves out the intercept"), nil
	}
	changed := r.Standardize || len(r.Omit) > 0
	if r.Poly > 1 && !changed { // the checker forms the powers itself
		p.Poly = r.Poly
		if p.X, err = r.X.Problem(); err != nil {
			return nil, err
		}
	}
	p.Coef = r.coefficientClaims(result)
	f, err := certify.LeastSquares(ctx, p)
	if err != nil || f.ClaimsNothing() {
		return f, err
	}
	if changed {
		f.LeaveOut("the standardising or omitting of columns; its input is the columns that remain")
	}
	if t.Weights != nil && r.WeightPower != 1 {
		f.LeaveOut("the power of the weights, which is taken in float64; its input is the raised weights")
	}
	if result != nil && (result.Measurement.StdErr != nil || len(result.Measurement.Others) > 0) {
		f.LeaveOut("the digits of the result's statistics")
	}
	return f, nil
}

// coefficientClaims lists the coefficients that are not omitted, with those of one predictor together.
func (r *Reference) coefficientClaims(result *audit.Attempt[Answer, *Measurement]) (a certify.Array) {
	for _, j := range r.active {
		for t, coef := range r.Coef {
			a.Truths = append(a.Truths, coef[j])
			if result == nil {
				continue
			}
			var given *big.Rat
			own, row := result.Measurement.coef, j+1-r.first()
			if own.Dense != nil && machine.IsFinite(own.At(row, t)) {
				given = own.Entry(row, t)
			}
			a.Result = append(a.Result, given)
		}
	}
	return a
}
