package main

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
	"github.com/truedigits/truedigits/verify"
)

const groupSVM = "The SVM"

var (
	svmExamples = helpList{"Built-in inputs (linear kernel and hard margin, unless you choose others)", []helpItem{
		{"martin", "the origin against the points 2⁻ⁱeᵢ, whose α span 48 orders of magnitude"},
		{"martin-translated", "the same points moved by one vector, which the dual cannot bear"},
	}}
)

func svmCommand() command {
	return command{
		name: "svm", usage: "FILE|--example NAME [flags]",
		about: "Proves the optimum of the two-class SVM dual, and measures how far from it SMO or your own model lands: " +
			"in α, w, the bias and the predictions. The labels are the last column, and the larger one is +1. " +
			"--result also takes a LIBSVM model file, and then its kernel." + aboutFiles,
		lists: []helpList{kernelHelp(), svmExamples},
		examples: []example{
			{"What LIBSVM's float32 cache does to your data", "svm data.csv --kernel linear --C 1"},
			{"A model from svm-train, with its predictions on a test set", "svm train.txt --C 10 --result train.model --test test.txt"},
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
}

func newSVMAudit(f *flagSet) *svmAudit {
	s := &svmAudit{kernel: kernelFlags{name: "rbf"}, svm: verify.SVMOptions{Tolerance: 1e-3}}
	s.audit = newAudit(f, auditSetup{
		target: matfile.LabelTarget, takesTest: true, examples: svmExamples.terms(),
	})
	s.kernel.define(f, 0)
	o, flags := &s.svm, f.group(groupSVM)
	flags.Var(valueOf(&s.cost, positiveNumber.orInfinite().parse), "C", "the cost `C` that bounds α, or inf for the hard margin (default 1)")
	flags.Var(listOf(&o.Classes, func(name string) (string, error) { return name, nil }), "classes", "keep only the rows of the classes `A,B`")
	flags.BoolVar(&o.Center, "center", false, "subtract each feature's mean first")
	flags.BoolVar(&o.Standardize, "standardize", false, "centre each feature and divide it by its standard deviation first")
	flags.Var(valueOf(&o.Tolerance, positiveNumber.parseFloat), "tol", "stop SMO at a KKT violation of `T`")
	flags.Var(valueOf(&o.MaxIterations, positiveCount), "max-iter", "cap SMO at `N` iterations (default: from 45000 to a million, by the size)")
	flags.BoolVar(&o.NoRemedies, "no-remedies", false, "do not try centring, scaling and a smaller C")
	flags = f.group(groupRecipe)
	flags.Var(valueOf(&s.size, positiveCount), "size", "the example's `M` dimensions and M + 1 points (default 80, or 20 if translated)")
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
	s.svm.C = s.cost.value(s.reading.Exact)
	if s.svm.HardMargin = s.svm.C == nil && s.cost.text != ""; results != nil && s.cost.text == "" {
		s.warn("a saved model does not hold C, so it is judged for C = 1; add --C if it was trained with another")
	}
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

// svmMemory estimates the peak bytes: a few machine kernel matrices, and one of
// the reference. More rows than package verify takes are its to refuse.
func svmMemory(rows, cols, digits int) float64 {
	n := float64(min(rows, 5000))
	return n*n*(160+2*float64(digits)) + 200*n*float64(cols)
}

func (s *svmAudit) readFiles(ctx context.Context, c *call) (verify.Data, []string, error) {
	if err := c.flags.refuse("shapes Martin's example, and needs --example", "size", "seed"); err != nil {
		return verify.Data{}, nil, err
	}
	table, err := s.read(ctx, c)
	if err != nil {
		return verify.Data{}, nil, err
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
