package main

// The --result of svm: arrays, or a LIBSVM model file.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"os"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
	"github.com/truedigits/truedigits/cmd/truedigits/internal/svmmodel"
	"github.com/truedigits/truedigits/verify"
)

// readOwnModels reads each --result, for data of the given shape. A LIBSVM model file is a
// result by itself, and the specs between such files are arrays.
func (s *svmAudit) readOwnModels(ctx context.Context, c *call, rows, cols int) ([]*verify.SVMResult, error) {
	var results []*verify.SVMResult
	specs := s.results.specs
	readArrays := func() error {
		more, err := ownResults(ctx, c, s.audit, ownModel)
		results = append(results, more...)
		s.results.specs = nil
		return err
	}
	s.results.specs = nil
	defer func() { s.results.specs = specs }()
	for _, spec := range specs {
		model, err := s.readLIBSVM(ctx, c, spec, rows, cols)
		if errors.Is(err, svmmodel.ErrNotModel) {
			s.results.specs = append(s.results.specs, spec)
			continue
		}
		if err := cmp.Or(err, readArrays()); err != nil {
			return nil, err
		}
		results = append(results, model)
	}
	err := readArrays()
	return results, err
}

// ownModel arranges a --result of arrays: ours, scikit-learn's, or those of R's e1071.
func ownModel(own *ownResult) (*verify.SVMResult, error) {
	r := &verify.SVMResult{
		Alpha: own.arrays["alpha"].Data, Biases: own.arrays["bias"].Data, Rho: own.arrays["rho"].Data,
		Precision: own.precision, Origin: own.origin,
	}
	// The rows of the support vectors give the classes and their order.
	r.Origin.Unused = slices.DeleteFunc(r.Origin.Unused, func(array string) bool {
		return strings.HasPrefix(array, "classes_ ")
	})
	fromZero, err1 := wholeNumbers(own.arrays["support_"], 0)
	fromOne, err2 := wholeNumbers(own.arrays["index"], 1)
	counts, err3 := wholeNumbers(own.arrays["n_support_"], 0)
	if err := cmp.Or(err1, err2, err3); err != nil {
		return nil, err
	}
	r.Support, r.SupportCounts = append(fromZero, fromOne...), counts
	if coefficients, found := own.arrays["dual_coef_"]; found {
		r.DualCoef = byOtherClass(coefficients, len(r.Support))
	}
	switch {
	case r.Alpha == nil && (r.DualCoef == nil || r.Support == nil):
		return nil, errors.New("--result needs the array alpha, or scikit-learn's dual_coef_ and support_; " +
			"save one or the other, and the bias")
	case fromZero != nil && fromOne != nil:
		return nil, errors.New("--result has both support_ and index; save only one")
	case r.Biases != nil && r.Rho != nil:
		return nil, errors.New("--result has both a bias and rho; save only one")
	}
	return r, nil
}

// byOtherClass lists dual coefficients with a column for each support vector, as
// scikit-learn has them. e1071's coefs have a row for each.
func byOtherClass(coefficients matfile.Array, vectors int) []float64 {
	m := matrixOf(coefficients)
	if _, cols := m.Dims(); cols == vectors {
		return coefficients.Data
	}
	return mat.DenseCopyOf(m.T()).RawMatrix().Data
}

// wholeNumbers returns the entries of an array less first, or nil if it has none.
func wholeNumbers(array matfile.Array, first int) (numbers []int, err error) {
	for _, x := range array.Data {
		if x != math.Trunc(x) || math.Abs(x) > math.MaxInt32 {
			return nil, fmt.Errorf("--result: %s has %v, which is no count or number of a row", array.Name, x)
		}
		numbers = append(numbers, int(x)-first)
	}
	return numbers, nil
}

// readLIBSVM fails with svmmodel.ErrNotModel if path is some other kind of --result.
func (s *svmAudit) readLIBSVM(ctx context.Context, c *call, path string, rows, cols int) (*verify.SVMResult, error) {
	if !canReadAgain(path) {
		return nil, svmmodel.ErrNotModel
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, svmmodel.ErrNotModel
	}
	defer file.Close()
	pairs, err := svmmodel.ReadPairs(ctx, file, svmmodel.Data{Points: rows, Features: cols, ZeroBased: s.zeroBased})
	if err == nil {
		err = s.adoptKernel(c, pairs[0])
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	r := &verify.SVMResult{Precision: s.results.precision, Origin: verify.Origin{Source: path}, KnowsKernel: true}
	for _, m := range pairs {
		r.Pairs = append(r.Pairs, verify.SVMResult{
			DualCoef: m.Coefficients, SupportVectors: m.Vectors, Rho: []float64{m.Rho},
			Positive: m.Labels[0], Negative: m.Labels[1],
		})
	}
	s.echo("result: a LIBSVM model from %s", path)
	return r, nil
}

// adoptKernel takes the model's kernel. Flags may repeat it, with more digits than
// the six that older versions of LIBSVM save.
func (s *svmAudit) adoptKernel(c *call, m *svmmodel.Model) error {
	if first := s.firstModel; first != nil {
		if m.Kernel != first.Kernel || m.Gamma != first.Gamma || m.Coef0 != first.Coef0 || m.Degree != first.Degree {
			return errors.New("its kernel is not that of the first model; audit it by itself")
		}
		return nil
	}
	s.firstModel = m
	k := &s.kernel
	differs := func(flag string, saved any) error {
		return fmt.Errorf("the model was trained with --%s %v; leave that flag out", flag, saved)
	}
	switch {
	case c.flags.given("kernel") && k.name != m.Kernel:
		return differs("kernel", m.Kernel)
	case m.Degree > 0 && k.degree > 0 && k.degree != m.Degree:
		return differs("degree", m.Degree)
	case m.Kernel == "rbf" && c.flags.given("sigma"):
		return errors.New("the model has its own gamma; leave --sigma out")
	}
	k.name, k.degree = m.Kernel, m.Degree
	adopt := func(flag string, n *number, saved float64) error {
		if !c.flags.given(flag) {
			*n = number{strconv.FormatFloat(saved, 'g', -1, 64), new(big.Rat).SetFloat64(saved), saved}
		} else if m.Kernel != "linear" && math.Abs(n.nearest-saved) > 1e-5*math.Abs(saved) {
			return differs(flag, saved)
		}
		return nil
	}
	if err := adopt("gamma", &k.gamma, m.Gamma); err != nil {
		return err
	}
	return adopt("coef0", &k.coef0, m.Coef0)
}
