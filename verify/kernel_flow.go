package verify

import (
	"context"
	"fmt"
	"math"
	"math/big"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/kernelflow"
)

var kernelFlowInfo = AuditInfo{
	Name: "kernel-flow", Summary: "gradient flow at infinite width; also flow --kernel",
	Routes: []RouteInfo{
		{Name: "eig", Summary: "the eigendecomposition of the kernel matrix, with expm1"},
		{Name: "naive", Summary: "as eig, with 1 − exp in place of expm1"},
		{Name: "features", Summary: "with a width: the flow on so many random features"},
	},
	Arrays: []ArrayInfo{
		{Name: "predictions", Aliases: []string{"pred", "f"}, Required: true},
		{Name: "times", Aliases: []string{"t"}},
	},
}

// KernelFlowOptions are the settings of [KernelFlow].
type KernelFlowOptions struct {
	Options
	// Kernel is multiplied by Amplitude, which speeds the clock up as much; nil means 1.
	Kernel    Kernel
	Amplitude *big.Rat
	// Times are from 0 to +Inf, in any order. Nil means the powers of ten from 1 to 10¹².
	Times []float64
	// ExactTimes is nil or as long as Times. An entry that is not nil is the time that
	// the reference takes, of which Times has the rounding.
	ExactTimes []*big.Rat
	// Width, if positive, adds the route "features": the flow on so many random features
	// from Seed, whose limit is the kernel "arccos" or "rbf".
	Width int
	Seed  uint64
	// Result, if not nil, has the array predictions, and is audited as the route "result".
	Result *ArrayResult
}

// KernelFlow audits the predictions at the rows of test, a row for each time, of gradient
// flow on the kernel regression of the column y on the n rows of x:
//
//	K_test·K⁻¹(I − exp(−tK/n))·y,  in the limit where K is singular.
//
// It is what [Flow] on random features tends to as their number grows.
func KernelFlow(ctx context.Context, x, y, test mat.Matrix, o KernelFlowOptions) (*Comparison, error) {
	data, sample, info, err := o.Kernel.sample(x, test, o.Amplitude)
	if err != nil {
		return nil, err
	}
	f := kernelflow.Flow{Sample: sample, Times: o.Times, Width: o.Width, Seed: o.Seed}
	if f.Y, err = realMatrix(y); err != nil {
		return nil, fmt.Errorf("the targets: %w", err)
	}
	const lastDefaultPower = 12
	for power := 0; len(o.Times) == 0 && power <= lastDefaultPower; power++ {
		f.Times = append(f.Times, math.Pow10(power))
	}
	if err := f.Check(); err != nil {
		return nil, err
	}
	if o.ExactTimes != nil && len(o.ExactTimes) != len(f.Times) {
		return nil, fmt.Errorf("there are %d exact times for %d times", len(o.ExactTimes), len(f.Times))
	}
	for k, t := range f.Times {
		exact := new(big.Rat).SetFloat64(t)
		if o.ExactTimes != nil && o.ExactTimes[k] != nil {
			exact = o.ExactTimes[k]
		}
		if exact != nil && (exact.Sign() < 0 || float64(nearestNumber(exact)) != t) {
			return nil, fmt.Errorf("time %d is %v, which is not the rounding of its exact value", k+1, t)
		}
		f.Exact = append(f.Exact, exact)
	}
	return arrayAudit{
		name: kernelFlowInfo.Name, data: data, setup: f.Setup(), kernel: info, problem: f.Problem(), layout: f.Layout(),
	}.run(ctx, o.Options, o.Result)
}
