package verify

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"strconv"

	"github.com/truedigits/truedigits/verify/internal/kernel"
)

// svmChange is a remedy that has yet to be run.
type svmChange struct {
	SVMRemedy
	apply func(*SVMOptions)
}

// remedies runs each change on the SMO routes whose loss a tighter tolerance does not cure.
func (a *svmAudit) remedies(ctx context.Context, f *SVMFindings) []SVMRemedy {
	var ailing []string
	for _, r := range f.Routes {
		if _, isSMO := a.smoRuns[r.Name]; isSMO && (r.Answer == nil || r.Stop == "capped" || max(r.Answer.Digits, r.RunOn.Digits) < f.TrustDigits) {
			ailing = append(ailing, r.Name)
		}
	}
	if ailing == nil {
		return nil
	}
	labels := make([]string, len(f.Labels))
	for i, y := range f.Labels {
		labels[i] = strconv.Itoa(y)
	}
	var remedies []SVMRemedy
	changes := a.changes(f)
	for k, change := range changes {
		a.Progress("trying to "+change.Change, 0.6+0.4*float64(k)/float64(len(changes)))
		o := SVMOptions{
			Options: Options{MaxBits: a.MaxBits, Precision: a.Precision, Routes: ailing}, NoRemedies: true,
			Kernel: a.Kernel, C: a.C, HardMargin: a.HardMargin, Tolerance: a.Tolerance, MaxIterations: a.MaxIterations,
		}
		change.apply(&o)
		changed, err := auditRemedy(ctx, a.data, labels, o)
		if err != nil {
			continue // such as a hard margin that the change does away with
		}
		for _, r := range changed.Routes {
			remedy := change.SVMRemedy
			remedy.Route, remedy.Iterations, remedy.Stop, remedy.Digits, remedy.RunOnDigits = r.Name, r.Iterations, r.Stop, undefined, undefined
			if r.Answer != nil {
				remedy.Digits, remedy.RunOnDigits, remedy.Flips = r.Answer.Digits, r.RunOn.Digits, len(r.Answer.Training.Flipped)
			}
			remedies = append(remedies, remedy)
		}
	}
	return remedies
}

func auditRemedy(ctx context.Context, x Data, labels []string, o SVMOptions) (*SVMFindings, error) {
	a, err := newSVMAudit(x, labels, o)
	if err != nil {
		return nil, err
	}
	a.isRemedy = true
	return a.audit(ctx)
}

func (a *svmAudit) changes(f *SVMFindings) []svmChange {
	var changes []svmChange
	if !f.Centered {
		invariant := f.Kernel.Name == kernel.Linear || f.Kernel.Name == kernel.RBF
		changes = append(changes, svmChange{
			SVMRemedy{Change: "centre the features", Flags: "--center", ChangesProblem: !invariant},
			func(o *SVMOptions) { o.Center = true },
		})
	}
	if !f.Standardized {
		changes = append(changes, svmChange{
			SVMRemedy{Change: "standardise the features", Flags: "--standardize", ChangesProblem: true},
			func(o *SVMOptions) { o.Standardize = true },
		})
	}
	if c := smallerCost(f); c > 0 {
		changes = append(changes, svmChange{
			SVMRemedy{Change: fmt.Sprintf("lower C to %g", c), Flags: fmt.Sprintf("--C %g", c), ChangesProblem: true},
			func(o *SVMOptions) { o.C, o.HardMargin = new(big.Rat).SetFloat64(c), false },
		})
	}
	return changes
}

// smallerCost is a power of ten that is at most 1 and a hundredth of the largest α,
// so that it binds. It is 0 if there is none in float64.
func smallerCost(f *SVMFindings) float64 {
	var largest float64
	for _, alpha := range f.Reference.Alpha {
		mid, _ := strconv.ParseFloat(alpha.Mid, 64) // Inf if it is too large
		largest = max(largest, mid)
	}
	return math.Pow10(int(max(min(math.Floor(math.Log10(largest)+1e-9)-2, 0), -400)))
}
