package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/classifier"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/kernel"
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
	// PairCosts, if not nil, replaces C with one for each pair of classes: the first
	// class with each later one, then the second, and so on.
	PairCosts []*big.Rat
	// ClassWeights multiplies the bound of some classes. Balanced does so instead by
	// rows/(classes·the class's rows).
	ClassWeights map[string]*big.Rat
	Balanced     bool
	// Weights, if not nil, is a column that multiplies the bound of each row. The
	// products are rounded to float64 unless the data are exact.
	Weights mat.Matrix
	// Positive, if set, names which of two classes is +1.
	Positive string
	// Classes, if not nil, names two or more classes. Rows with other labels are left out.
	Classes []string
	// Center subtracts each feature's mean, and Standardize also divides by its
	// standard deviation. The problem is then the features as float64 leaves them.
	Center, Standardize bool
	// Scaling, if set, takes their place.
	Scaling Scaling
	// Tolerance is the KKT violation at which SMO stops; 0 means 0.001.
	Tolerance float64
	// MaxIterations caps SMO; 0 means max(2·10⁷/n, 100·n) for n points, at most 10⁶
	// and 5·10⁹/n.
	MaxIterations int
	// Test, if not nil, has more points to compare predictions on. TestLabels may be nil.
	Test       mat.Matrix
	TestLabels []string
	// Result, if not nil, is audited as the route "result".
	Result *SVMResult
	// NoRemedies skips the further runs that try a tighter tolerance, centring, scaling
	// and a smaller C.
	NoRemedies bool
}

// Scaling is what is done to each feature before an SVM is trained.
type Scaling string

// The scalings. A feature that is constant is shifted, but not divided.
const (
	ScaleNone      Scaling = "none"
	ScaleCenter    Scaling = "center"    // less its mean
	ScaleStandard  Scaling = "standard"  // and over its standard deviation, as StandardScaler does
	ScaleSample    Scaling = "sample"    // the same with n − 1, as R's scale and e1071 do
	ScaleMinMax    Scaling = "minmax"    // onto [0, 1], as MinMaxScaler does
	ScaleSymmetric Scaling = "symmetric" // onto [−1, 1], as svm-scale does
	ScaleMaxAbs    Scaling = "maxabs"    // over its largest size, as MaxAbsScaler does
)

// SVMResult is a model that was trained elsewhere on the rows that are kept. It
// has Alpha, or DualCoef with one of Support and SupportVectors, or Pairs.
type SVMResult struct {
	// Alpha has an entry for each point. With more than two classes it has such a row
	// for each pair, in the order of SVMOptions.PairCosts.
	Alpha []float64
	// DualCoef has yα for each support vector, and Support their rows, from 0. With
	// more than two classes DualCoef is scikit-learn's dual_coef_, row by row, and the
	// support vectors come class by class.
	DualCoef []float64
	Support  []int
	// SupportCounts, if not nil, is scikit-learn's n_support_. It is checked against the rows.
	SupportCounts []int
	// SupportVectors has them as rows instead, to 8 digits or more, as LIBSVM saves
	// them. Trailing columns of zeros may be left out.
	SupportVectors mat.Matrix
	// Bias is nil if it is not known.
	Bias *float64
	// Biases has one for each pair instead. With Alpha the later class of a pair is +1.
	// With DualCoef and more than two classes the earlier is, as in scikit-learn's intercept_.
	Biases []float64
	// Rho has the biases as LIBSVM and e1071 do instead: negated, and with +1 for the class
	// whose support vectors come first.
	Rho []float64
	// Positive, if set, names the class that DualCoef and Bias take as +1.
	Positive string
	// Pairs has the dual coefficients of each pair of classes as a model of its own, which
	// names both its Positive and its Negative class.
	Pairs    []SVMResult
	Negative string
	// KnowsKernel says that the model was saved with the kernel of the options, so that no
	// other is guessed.
	KnowsKernel bool
	// Precision is the format that the result was stored in.
	Precision Precision
	Origin    Origin
}

// ErrNotSeparable is wrapped by the error of a hard margin that is proved not to exist.
var ErrNotSeparable = svm.ErrNotSeparable

// SVM audits the training of a support vector machine on the rows of x: minimise
// ½ Σ αᵢαⱼyᵢyⱼK(xᵢ,xⱼ) − Σ αᵢ with Σ yᵢαᵢ = 0 and 0 ≤ α ≤ C. The larger label is +1;
// labels are compared as numbers if they are, and else as text. More than two classes
// make one such problem for each pair, and the pairs vote, as in LIBSVM.
//
// A kernel that makes the problem non-convex gives findings that are not
// certified, with an error that wraps [ErrNotProved].
func SVM(ctx context.Context, x mat.Matrix, labels []string, o SVMOptions) (*SVMFindings, error) {
	data, err := realMatrix(x)
	if err != nil {
		return nil, err
	}
	// The rule for γ is applied later, once the features are scaled.
	chosen := o.Kernel
	chosen.Name = cmp.Or(chosen.Name, kernel.RBF)
	chosen.GammaScale = chosen.GammaScale && chosen.Gamma != nil
	k, info, err := chosen.on(data, 0)
	if err != nil {
		return nil, err
	}
	training, k, err := o.training(data, labels, k)
	if err != nil {
		return nil, err
	}
	problem, err := o.pose(training, k)
	if err != nil {
		return nil, err
	}
	if k.Name != kernel.Precomputed {
		data = problem.Scaled
	}
	if problem.GammaScale {
		info.Gamma = nearestNumber(problem.Kernel.Gamma)
	}
	a := svmAudit{problem, *info}
	b := binding[*classifier.Model, *classifier.Measurement, SVMResult, *SVMFindings]{
		name: "svm", data: data, problem: problem.Audit(), accept: a.accept, describe: a.describe,
		certify: classifier.Certify,
	}
	return b.run(ctx, o.Options, o.Result)
}

// training also returns the kernel, which takes in the test set if it is precomputed.
func (o SVMOptions) training(
	data input.Matrix, labels []string, k kernel.Kernel,
) (t *classifier.Training, _ kernel.Kernel, err error) {
	var weights input.Matrix
	if o.Weights != nil {
		if weights, err = realMatrix(o.Weights); err != nil {
			return nil, k, fmt.Errorf("the weights: %w", err)
		}
	}
	t, err = classifier.NewTraining(k.Points(data), labels, o.Classes, weights)
	if err != nil || o.Test == nil {
		return t, k, err
	}
	test, err := realMatrix(o.Test)
	if err == nil {
		k, test, err = k.WithTest(test)
	}
	if err == nil {
		err = t.SetTest(test, o.TestLabels)
	}
	if err != nil {
		return nil, k, fmt.Errorf("the test set: %w", err)
	}
	return t, k, nil
}

func (o SVMOptions) pose(t *classifier.Training, k kernel.Kernel) (_ *classifier.Problem, err error) {
	s := classifier.Spec{
		Kernel: k, GammaScale: o.Kernel.GammaScale && k.HasGamma(), Scaling: classifier.Scaling(o.scaling()),
		Solver: classifier.Solver{Tolerance: o.Tolerance, MaxIterations: o.MaxIterations, NoRemedies: o.NoRemedies},
	}
	if s.Costs, err = o.costs(t); err != nil {
		return nil, err
	}
	if s.Reversed, err = t.Reverses(o.Positive); err != nil {
		return nil, err
	}
	return t.Pose(s)
}

func (o SVMOptions) scaling() Scaling {
	switch {
	case o.Scaling != "":
		return o.Scaling
	case o.Standardize:
		return ScaleStandard
	case o.Center:
		return ScaleCenter
	}
	return ScaleNone
}

func (o SVMOptions) costs(t *classifier.Training) (c classifier.Costs, err error) {
	switch {
	case o.HardMargin && o.C != nil:
		return c, errors.New("the hard margin has no C; give one or the other")
	case o.Balanced && len(o.ClassWeights) > 0:
		return c, errors.New("the class weights are both given and balanced; choose one")
	case !o.HardMargin:
		c.C = cmp.Or(o.C, big.NewRat(1, 1))
	}
	c.OfPairs = o.PairCosts
	if o.Balanced {
		c.ClassWeights = t.BalancedWeights()
		return c, nil
	}
	c.ClassWeights, err = t.NamedWeights(o.ClassWeights)
	return c, err
}

// svmAudit takes in the results of a problem, and describes its outcome.
type svmAudit struct {
	*classifier.Problem
	kernelInfo KernelInfo
}

func (a svmAudit) accept(r SVMResult) (audit.Result[*classifier.Model], error) {
	model, err := a.Accept(r.saved())
	if err != nil {
		return audit.Result[*classifier.Model]{}, fmt.Errorf("the result: %w", err)
	}
	result := resultOf(model, r.Precision, r.Origin)
	result.Failure = model.CheckFinite()
	return result, nil
}

func (r SVMResult) saved() classifier.Saved {
	s := classifier.Saved{
		Alpha: r.Alpha, DualCoef: r.DualCoef, Support: r.Support, SupportCounts: r.SupportCounts,
		SupportVectors: r.SupportVectors, Biases: r.Biases, Rho: r.Rho,
		Positive: r.Positive, Negative: r.Negative, KnowsKernel: r.KnowsKernel,
	}
	if r.Bias != nil {
		s.Biases = append([]float64{*r.Bias}, r.Biases...)
	}
	for _, pair := range r.Pairs {
		s.Pairs = append(s.Pairs, pair.saved())
	}
	return s
}

var svmInfo = AuditInfo{
	Name: "svm", Summary: "a support vector machine, against its proved optimum",
	Routes: []RouteInfo{
		{Name: "smo", Summary: "sequential minimal optimisation with second-order working sets"},
		{
			Name:    "smo-cache32",
			Summary: "the same on kernel values rounded to float32, as LIBSVM and scikit-learn's SVC do",
		},
		{
			Name:    "kkt",
			Summary: "a direct solve on the true support set, which shows what rounding the kernel matrix costs",
		},
	},
	Arrays: []ArrayInfo{
		{Name: "alpha", Aliases: []string{"alphas"}},
		{Name: "bias", Aliases: []string{"intercept_", "intercept"}},
		{Name: "dual_coef_", Aliases: []string{"dual_coef", "coefs"}},
		{Name: "support_", Aliases: []string{"support"}},
		{Name: "n_support_", Aliases: []string{"n_support", "nSV"}},
		{Name: "index"},
		{Name: "rho"},
	},
}
