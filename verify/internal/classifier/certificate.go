package classifier

import (
	"context"
	"math/big"

	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/certify"
	"github.com/truedigits/truedigits/verify/internal/svm"
)

// Certify certifies the optimum of two classes, and the digits of a result, which may be nil.
func Certify(ctx context.Context, o *audit.Outcome[*Model, *Measurement], result *attempt) (*certify.File, error) {
	r := o.Reference.(*Reference)
	if len(r.Optima) > 1 {
		return certify.Nothing("there are %d classes; choose two with --classes", len(r.Classes)), nil
	}
	optimum := r.Optima[0]
	p := optimum.Claims(r.Digits)
	p.C = r.Costs.OfPair(0)
	p.PointWeights = r.Weights
	p.Rounded = !r.Data.UseExact
	if weights, classes := r.Costs.ClassWeights, r.Pairs[0].Classes; weights != nil {
		p.ClassWeights = [2]*big.Rat{weights[classes[0]], weights[classes[1]]}
	}
	// The distance from one optimum of many says nothing of a result.
	uniqueAlpha, uniqueBias := optimum.AlphaUnique == svm.Unique, optimum.BiasUnique == svm.Unique
	if result != nil && uniqueAlpha {
		p.Alpha.Result = certify.Floats(r.own(result.Answer, 0).Alpha...)
	}
	if result != nil && uniqueBias {
		p.Bias.Result = certify.Floats(r.own(result.Answer, 0).Bias)
	}
	f, err := certify.SVM(ctx, p)
	if err != nil || f.ClaimsNothing() {
		return f, err
	}
	if r.Scaled.Dense != r.Data.Dense {
		f.LeaveOut("the scaling of the features, which is done in float64; its input is the scaled points")
	}
	if result != nil && !uniqueAlpha {
		f.LeaveOut("the digits of the result's α, since α is not proved unique")
	}
	if result != nil && !uniqueBias {
		f.LeaveOut("the digits of the result's bias, since the bias is not proved unique")
	}
	return f, nil
}
