package main

import (
	"cmp"
	"context"
	"errors"
	"math/big"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
	"github.com/truedigits/truedigits/cmd/truedigits/internal/svmmodel"
	"github.com/truedigits/truedigits/verify"
)

const groupSVM = "The SVM"

var (
	svmExamples = helpList{"Built-in inputs (linear kernel and hard margin, unless you choose others)", []helpItem{
		{"martin", "the origin against the points 2⁻ⁱeᵢ, whose α span 48 orders of magnitude"},
		{"martin-translated", "the same points moved by one vector, which the dual cannot bear"},
	}}
	svmScalings = []verify.Scaling{
		verify.ScaleNone, verify.ScaleCenter, verify.ScaleStandard, verify.ScaleSample,
		verify.ScaleMinMax, verify.ScaleSymmetric, verify.ScaleMaxAbs,
	}
)

func svmCommand() command {
	return command{
		name: "svm", usage: "FILE|--example NAME [flags]",
		about: "Proves the optimum of the SVM dual, and measures how far from it SMO or your own model lands: " +
			"in α, w, the bias and the predictions. The labels are the last column, and the larger one is +1. " +
			"More than two classes are trained one against one. " +
			"--result also takes a LIBSVM model file, and then its kernel." + aboutFiles,
		lists: []helpList{kernelHelp(), svmExamples},
		examples: []example{
			{"What LIBSVM's float32 cache does to your data", "svm data.csv --kernel linear --C 1"},
			{"A model from svm-train, and a test set", "svm train.txt --C 10 --result train.model --test test.txt"},
			{"Is scikit-learn's SVC right?", "svm data.csv --gamma scale --class-weight balanced --result m.npz"},
			{"Two of several classes", "svm iris.csv --classes setosa,versicolor --standardize"},
			{"Martin's example, where the dual does lose half the digits", "svm --example martin-translated"},
		},
		define: func(f *flagSet) action { return newSVMAudit(f).run },
	}
}

// svmAudit holds the flags of svm.
type svmAudit struct {
	*audit
	svm    verify.SVMOptions
	kernel kernelFlags
	cost   number
	size   int
	seed   uint64
	// pairCosts and classWeights are kept as typed until it is known whether input is exact.
	pairCosts    []number
	classWeights classWeights
	// firstModel is the LIBSVM model whose kernel was taken.
	firstModel *svmmodel.Model
}

func newSVMAudit(f *flagSet) *svmAudit {
	s := &svmAudit{kernel: kernelFlags{name: "rbf"}, svm: verify.SVMOptions{Tolerance: 1e-3}}
	s.audit = newAudit(f, auditSetup{
		target: matfile.LabelTarget, takesTest: true, examples: svmExamples.terms(),
	})
	s.kernel.define(f, 0)
	o, flags := &s.svm, f.group(groupSVM)
	flags.Var(valueOf(&s.cost, positiveNumber.orInfinite().parse), "C",
		"the cost `C` that bounds α, or inf for the hard margin (default 1)")
	flags.Var(valueOf(&s.classWeights, parseClassWeights), "class-weight",
		"multiply C for some classes, as in `A=2,B=0.5`; or balanced, or none")
	flags.StringVar(&s.reading.Weights, "weights", "", "multiply C for each row by the column `COL`")
	flags.Var(valueOf(&s.pairCosts, parseCosts), "pair-costs", "a C for each pair of classes, as in `C1,C2,C3`")
	flags.Var(listOf(&o.Classes, func(name string) (string, error) { return name, nil }), "classes",
		"keep only the rows of the classes `A,B`")
	flags.StringVar(&o.Positive, "positive", "", "take the `CLASS` as +1, of two (default the larger)")
	flags.BoolVar(&o.Center, "center", false, "subtract each feature's mean first")
	flags.BoolVar(&o.Standardize, "standardize", false,
		"centre each feature and divide it by its standard deviation first")
	flags.Var(valueOf(&o.Scaling, oneOf(svmScalings...)), "scale",
		"scale each feature first, by `RULE`: none, center, standard, sample (over n − 1), minmax, symmetric or maxabs")
	flags.Var(valueOf(&o.Tolerance, positiveNumber.parseFloat), "tol", "stop SMO at a KKT violation of `T`")
	flags.Var(valueOf(&o.MaxIterations, positiveCount), "max-iter",
		"cap SMO at `N` iterations (default: from 45000 to a million, by the size)")
	flags.BoolVar(&o.NoRemedies, "no-remedies", false,
		"do not try a tighter tolerance, centring, scaling and a smaller C")
	flags = f.group(groupRecipe)
	flags.Var(valueOf(&s.size, positiveCount), "size",
		"the example's `M` dimensions and M + 1 points (default 80, or 20 if translated)")
	flags.Uint64Var(&s.seed, "seed", 0, "the `N` that picks the translation")
	return s
}

func (s *svmAudit) run(ctx context.Context, c *call) error {
	if err := s.begin(c); err != nil {
		return err
	}
	load := s.readFiles
	if s.example != "" {
		load = s.makeExample
	}
	data, labels, err := load(ctx, c)
	if err != nil {
		return err
	}
	rows, cols := data.Dims()
	results, err := s.readOwnModels(ctx, c, rows, cols)
	if err != nil {
		return err
	}
	if s.svm.Kernel, err = s.kernel.kernel(c, s.reading.Exact); err != nil {
		return err
	}
	s.setCosts()
	s.setScaling(c)
	if s.svm.Options, err = s.start(ctx, c, rows, cols, svmMemory(rows, cols, s.options.Digits)); err != nil {
		return err
	}
	return conclude(ctx, c, s.audit, results, func(first *verify.SVMResult) (*verify.SVMFindings, error) {
		s.svm.Result = first
		findings, err := verify.SVM(ctx, data, labels, s.svm)
		if errors.Is(err, verify.ErrNotSeparable) {
			err = errors.New(err.Error() + "; give a finite --C")
		}
		return findings, err
	})
}

func (s *svmAudit) setCosts() {
	o, exact := &s.svm, s.reading.Exact
	o.C = s.cost.value(exact)
	o.HardMargin = o.C == nil && s.cost.text != ""
	for _, cost := range s.pairCosts {
		o.PairCosts = append(o.PairCosts, cost.value(exact))
	}
	o.Balanced = s.classWeights.balanced
	o.ClassWeights = map[string]*big.Rat{}
	for class, weight := range s.classWeights.named {
		o.ClassWeights[class] = weight.value(exact)
	}
}

// setScaling lets the later flag win, since a verdict's flags are added after the user's.
func (s *svmAudit) setScaling(c *call) {
	if c.flags.follows("standardize", "scale") || c.flags.follows("center", "scale") {
		s.svm.Scaling = ""
	}
}

// svmMemory estimates the peak bytes: the rows of the kernel matrix that the reference
// and the routes keep, and the exact points.
func svmMemory(rows, cols, digits int) float64 {
	const mostEntriesKept = 6e6
	n := float64(rows)
	return min(n*n, mostEntriesKept)*(160+2*float64(digits)) + 200*n*float64(cols)
}

func (s *svmAudit) readFiles(ctx context.Context, c *call) (verify.Data, []string, error) {
	if err := c.flags.refuse("shapes Martin's example, and needs --example", "size", "seed"); err != nil {
		return verify.Data{}, nil, err
	}
	table, err := s.read(ctx, c)
	if err != nil {
		return verify.Data{}, nil, err
	}
	if w := table.Weights; w != nil {
		column := mat.NewDense(len(w.Values), 1, w.Values)
		s.svm.Weights = verify.Data{Dense: column, Exact: w.Exact, UseExact: s.reading.Exact}
	}
	test, err := s.readTest(ctx, c, table)
	if test != nil {
		s.svm.Test, s.svm.TestLabels = s.data(test), labelsOf(test.Target)
	}
	return s.data(table), labelsOf(table.Target), err
}

func labelsOf(target *matfile.Target) []string {
	labels := target.Labels
	for _, x := range target.Values {
		labels = append(labels, strconv.FormatFloat(x, 'g', -1, 64))
	}
	return labels
}

func (s *svmAudit) makeExample(_ context.Context, c *call) (verify.Data, []string, error) {
	if !c.flags.given("kernel") {
		s.kernel.name = "linear"
	}
	s.cost.text = cmp.Or(s.cost.text, "inf")
	if s.example == "martin-translated" {
		return verify.TranslatedMartinSVM(cmp.Or(s.size, 20), s.seed)
	}
	if err := c.flags.refuse("picks the translation, and needs --example martin-translated", "seed"); err != nil {
		return verify.Data{}, nil, err
	}
	return verify.MartinSVM(cmp.Or(s.size, 80))
}
