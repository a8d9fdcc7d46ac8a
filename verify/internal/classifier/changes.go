package classifier

// What may win back digits.

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/kernel"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/svm"
)

type change = audit.Change[*Model, *Measurement]

// CenterFlag repeats the change that centres the features.
const CenterFlag = "--center"

// Changes is that of [audit.Reference].
func (r *Reference) Changes(ctx context.Context, j *job, a *attempt) iter.Seq[change] {
	hasDigits := a.Has(j.TrustDigits) == audit.Yes
	switch {
	case r.Solver.NoRemedies, a.IsResult() && hasDigits && j.Quick:
		return slices.Values([]change{})
	case !a.IsResult():
		return r.forRoutes(ctx, j)
	case hasDigits: // so nothing more drastic is called for
		tight := tightSMO(j.TrustDigits)
		return slices.Values([]change{{
			Advice: "set tol=" + audit.Spell(tight.Tolerance), Flags: "--tol " + audit.Spell(tight.Tolerance),
			Settings: map[string]any{"tol": tight.Tolerance}, Run: r.smo(tight),
		}})
	}
	return r.forResult(tightSMO(j.TrustDigits))
}

// tightSMO is LIBSVM with a tolerance that leaves some digits to spare.
func tightSMO(trustDigits float64) svm.SMOSettings {
	const spareDigits, float64Digits = 3, 15
	digits := min(math.Ceil(trustDigits)+spareDigits, float64Digits)
	return svm.SMOSettings{Cache32: true, Tolerance: math.Pow10(-int(digits))}
}

// forResult keeps to LIBSVM's algorithm as long as it can, since most models are from that.
func (r *Reference) forResult(tight svm.SMOSettings) iter.Seq[change] {
	tolerance := tight.Tolerance
	setting := "tol=" + audit.Spell(tolerance)
	tolFlag := "--tol " + audit.Spell(tolerance)
	return func(yield func(change) bool) {
		if !yield(change{
			Advice: "train it with " + setting + " and no cap on iterations", Flags: tolFlag, Run: r.smo(tight),
			Settings: map[string]any{"tol": tolerance, "max_iter": -1},
		}) {
			return
		}
		if r.ShiftInvariant() && r.Scaling == Unscaled && !yield(change{
			Advice: "centre the features, and train it with " + setting, Flags: CenterFlag + " " + tolFlag,
			Run: r.centredSMO(tight),
		}) {
			return
		}
		if !yield(change{
			Advice: "use a solver that keeps the kernel's values in full precision", Flags: "--routes smo " + tolFlag,
			Run: r.smo(svm.SMOSettings{Tolerance: tolerance}),
		}) {
			return
		}
		for c := range r.otherProblems() {
			c.Route = RouteCache32
			if (c.Flags != CenterFlag || !r.ShiftInvariant()) && !yield(c) {
				return
			}
		}
	}
}

// ShiftInvariant reports whether moving all points alike leaves α and the classifier as they are.
func (p *Problem) ShiftInvariant() bool {
	return p.Kernel.Name == kernel.Linear || p.Kernel.Stationary() && !p.GammaScale
}

// centredSMO trains on centred features, and gives the same classifier for the features
// as they are. Only the linear kernel's bias differs: by w·mean.
func (p *Problem) centredSMO(settings svm.SMOSettings) runner {
	return func(ctx context.Context, f machine.Format) (*Model, error) {
		spec := p.Spec
		spec.Scaling = Centered
		centred, err := p.Pose(spec)
		if err != nil {
			return nil, err
		}
		m, err := centred.smo(settings)(ctx, f)
		if err != nil || p.Kernel.Name != kernel.Linear {
			return m, err
		}
		means, _ := Centered.fit(p.Data.Dense) // which Pose has done without an error
		for k, pair := range centred.Pairs {
			w := make([]float64, len(means.shifts))
			for i, alpha := range m.Pairs[k].Alpha {
				floats.AddScaled(w, alpha*float64(pair.Y[i]), pair.Floats.RawRowView(i))
			}
			m.Pairs[k].Bias -= floats.Dot(w, means.shifts)
		}
		return m, m.CheckFinite()
	}
}

// forRoutes tries each other problem on the SMO routes whose loss a tighter tolerance
// does not cure.
func (r *Reference) forRoutes(ctx context.Context, j *job) iter.Seq[change] {
	var ailing []string
	for _, route := range j.Picked {
		if route != RouteKKT && r.ails(ctx, j, route) {
			ailing = append(ailing, route)
		}
	}
	return func(yield func(change) bool) {
		if ailing == nil {
			return
		}
		for c := range r.otherProblems() {
			c.Always = true
			for _, c.Route = range ailing {
				if !yield(c) {
					return
				}
			}
		}
	}
}

func (r *Reference) ails(ctx context.Context, j *job, route string) bool {
	m, err := j.Answer(ctx, route, j.Format)
	if err != nil || m.Stop == svm.Capped {
		return true
	}
	measured := r.measure(ctx, m, j.Format)
	limit := audit.TenToMinus(j.TrustDigits)
	lacksDigits := func(m *Measurement) bool { return m.Worst(ClassifierError).AtMost(limit) != audit.Yes }
	return lacksDigits(measured) && lacksDigits(measured.RunOn)
}

// otherProblems lists changes to the problem that make it easier, without their routes.
func (r *Reference) otherProblems() iter.Seq[change] {
	return func(yield func(change) bool) {
		offer := func(advice, flags string, settings map[string]any, s Spec) bool {
			other, err := r.variant(s)
			return err != nil || yield(change{Advice: advice, Flags: flags, Settings: settings, Problem: other.Audit()})
		}
		centred, standard := r.Spec, r.Spec
		centred.Scaling, standard.Scaling = Centered, Standard
		if r.Scaling == Unscaled && !offer("centre the features", CenterFlag, nil, centred) {
			return
		}
		unitless := r.Scaling != Unscaled && r.Scaling != Centered
		if !unitless && !offer("standardise the features", "--standardize", nil, standard) {
			return
		}
		if c := r.smallerCost(); c > 0 && r.Costs.OfPairs == nil {
			softer := r.Spec
			softer.Costs.C = rat(c)
			offer(fmt.Sprintf("lower C to %g", c), fmt.Sprintf("--C %g", c), map[string]any{"C": c}, softer)
		}
	}
}

// smallerCost is a power of ten that is at most 1 and a hundredth of the largest α,
// so that it binds. It is 0 if there is none in float64.
func (r *Reference) smallerCost() float64 {
	const belowFloat64, roundingSlack = -400, 1e-9
	largest := math.Inf(-1)
	for _, optimum := range r.Optima {
		for _, alpha := range optimum.Alpha {
			largest = max(largest, alpha.MaxAbs().Log10())
		}
	}
	return math.Pow10(int(max(min(math.Floor(largest+roundingSlack)-2, 0), belowFloat64)))
}
