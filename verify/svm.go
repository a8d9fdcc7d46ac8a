package verify

import (
	"context"
	"errors"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/svm"
)

// SVMOptions are the settings of SVM. The routes are "smo", "smo-cache32" and "kkt".
type SVMOptions struct {
	Options
	// Kernel is the kernel; with no Name it is "rbf", as in scikit-learn and LIBSVM.
	Kernel Kernel
	// C bounds α; nil means 1. With HardMargin there is no bound, and C must be nil.
	C          *big.Rat
	HardMargin bool
	// Classes, if not nil, names two classes. Rows with other labels are left out.
	Classes []string
	// Center subtracts each feature's mean, and Standardize also divides by its
	// standard deviation. The problem is then the features as float64 leaves them.
	Center, Standardize bool
	// Tolerance is the KKT violation at which SMO stops; 0 means 0.001.
	Tolerance float64
	// MaxIterations caps SMO; 0 means max(2·10⁷/n, 100·n) for n points, at most 10⁶.
	MaxIterations int
	// Test, if not nil, has more points to compare predictions on. TestLabels may be nil.
	Test       mat.Matrix
	TestLabels []string
	// Result, if not nil, is audited as the route "result".
	Result *SVMResult
	// NoRemedies skips the further audits that try centring, scaling and a smaller C.
	NoRemedies bool
}

// SVMResult is a model that was trained elsewhere on the rows that are kept. It
// has Alpha, or DualCoef with one of Support and SupportVectors.
type SVMResult struct {
	// Alpha has an entry for each point.
	Alpha []float64
	// DualCoef has yα for each support vector, and Support their rows, from 0.
	DualCoef []float64
	Support  []int
	// SupportVectors has them as rows instead, to 8 digits or more, as LIBSVM saves
	// them. Trailing columns of zeros may be left out.
	SupportVectors mat.Matrix
	// Bias is nil if it is not known.
	Bias *float64
	// Positive, if set, names the class that DualCoef and Bias take as +1.
	Positive string
	// Precision is the format that the result was stored in.
	Precision Precision
	Origin    Origin
}

// ErrNotSeparable is wrapped by the error of a hard margin that is proved not to exist.
var ErrNotSeparable = svm.ErrNotSeparable

// SVM audits the training of a two-class support vector machine on the rows of x:
// minimise ½ Σ αᵢαⱼyᵢyⱼK(xᵢ,xⱼ) − Σ αᵢ with Σ yᵢαᵢ = 0 and 0 ≤ α ≤ C. The larger label
// is +1; labels are compared as numbers if all are, and else as text.
//
// A kernel that makes the problem non-convex gives findings that are not
// certified, with an error that wraps [ErrNotProved].
func SVM(ctx context.Context, x mat.Matrix, labels []string, o SVMOptions) (*SVMFindings, error) {
	a, err := newSVMAudit(x, labels, o)
	if err != nil {
		return nil, err
	}
	return a.audit(ctx)
}

func (a *svmAudit) audit(ctx context.Context) (*SVMFindings, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	a.startRoutes(ctx)
	digits := max(a.workingDigits(), int(math.Min(a.MinDigits, 1000))+5)
	f, err := a.run(ctx, digits)
	if err == nil && f.undecided() {
		if closer, err := a.run(ctx, 3*digits); err == nil {
			f = closer
		}
	}
	if err == nil && !a.NoRemedies {
		f.Remedies = a.remedies(ctx, f)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	a.Progress("done", 1)
	return f, err
}

// run proves the reference to so many digits and measures the routes against it.
func (a *svmAudit) run(ctx context.Context, digits int) (*SVMFindings, error) {
	f := a.blankFindings()
	a.Progress("proving the optimum", 0.05)
	reference, err := svm.Prove(ctx, a.problem, svm.Limits{Digits: digits, MaxBits: a.MaxBits, Aside: a.isRemedy})
	if unproved, ok := errors.AsType[*svm.NotProvedError](err); ok {
		f.Reference.Reason = unproved.Reason
	} else if err != nil {
		return nil, err
	} else {
		f.Reference = describeOptimum(reference, a.Digits, digits)
	}
	a.Progress("measuring the routes", 0.5)
	a.measureRoutes(ctx, f, reference, digits)
	return f, err
}

func (a *svmAudit) blankFindings() *SVMFindings {
	f := &SVMFindings{
		Header: newHeader("svm", a.data, a.Options), Kernel: *a.kernelInfo, C: Number(a.problem.Cost()), Tolerance: Number(a.Tolerance),
		Classes: a.classes.names[:], Labels: a.problem.Y, Centered: a.Center || a.Standardize, Standardized: a.Standardize, TestRows: len(a.testLabels),
	}
	f.Reference.Digits = a.Digits
	return f
}

func describeOptimum(r *svm.Reference, asked, digits int) SVMReference {
	ref := SVMReference{
		Proof:     Proof{Certified: true, Digits: asked, Bits: r.Bits},
		Objective: enclosureOf(r.Objective, digits), Bias: enclosureOf(r.Bias, digits), WeightNorm: enclosureOf(r.Norm, digits),
		Alpha: enclosuresOf(r.Alpha, digits), Free: r.Free, Capped: r.Capped, Ties: r.Ties, Rational: r.Exact,
		AlphaUnique: Uniqueness(r.AlphaUnique), SumsUnique: Uniqueness(r.SumsUnique), BiasUnique: Uniqueness(r.BiasUnique),
		Unresolved: r.Unresolved, Misclassified: r.Misclassified(),
	}
	if r.Weights != nil {
		ref.Weights = enclosuresOf(r.Weights, digits)
	}
	if margin := r.Margin(); margin.IsFinite() {
		ref.Margin = enclosureOf(margin, digits)
	}
	if r.BiasUnique == svm.NotUnique {
		ref.BiasRange = []Enclosure{enclosureOf(r.LowBias, digits), enclosureOf(r.HighBias, digits)}
	}
	for i, alpha := range r.Alpha {
		if alpha.Sign() > 0 {
			ref.Support = append(ref.Support, i)
		}
	}
	return ref
}

// undecided reports whether a gate or a prediction is left open.
func (f *SVMFindings) undecided() bool {
	return slices.ContainsFunc(f.Gates, func(g Gate) bool { return g.Verdict == Undecided }) ||
		slices.ContainsFunc(f.Routes, func(r SVMRoute) bool {
			return r.Answer != nil && (r.Answer.Training.Undecided > 0 || r.Answer.Test != nil && r.Answer.Test.Undecided > 0)
		})
}

var svmInfo = AuditInfo{
	Name: "svm", Summary: "a support vector machine, against its proved optimum",
	Routes: []RouteInfo{
		{Name: "smo", Summary: "sequential minimal optimisation with second-order working sets"},
		{Name: "smo-cache32", Summary: "the same on kernel values rounded to float32, as LIBSVM and scikit-learn's SVC do"},
		{Name: "kkt", Summary: "a direct solve on the true support set, which shows what rounding the kernel matrix costs"},
	},
	Arrays: []ArrayInfo{
		{Name: "alpha", Aliases: []string{"alphas"}},
		{Name: "bias", Aliases: []string{"intercept_", "intercept"}},
		{Name: "dual_coef_", Aliases: []string{"dual_coef"}},
		{Name: "support_", Aliases: []string{"support"}},
	},
}
