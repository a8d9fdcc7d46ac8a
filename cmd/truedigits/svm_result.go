package main

// The --result of svm: arrays, or a LIBSVM model file.

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"os"
	"strconv"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/svmmodel"
	"github.com/truedigits/truedigits/verify"
)

// readOwnModels reads --result, if it is given, for data of the given shape.
func (s *svmAudit) readOwnModels(ctx context.Context, c *call, rows, cols int) ([]*verify.SVMResult, error) {
	if len(s.results.specs) == 1 {
		path := s.results.specs[0]
		if err := s.readLIBSVM(ctx, c, path, rows, cols); !errors.Is(err, svmmodel.ErrNotModel) {
			return []*verify.SVMResult{s.svm.Result}, err
		}
	}
	return ownResults(ctx, c, s.audit, s.ownModel)
}

// ownModel arranges a --result of arrays.
func (s *svmAudit) ownModel(own *ownResult) (*verify.SVMResult, error) {
	vectors := map[string][]float64{}
	for _, name := range s.results.wantedNames() {
		array, found := own.arrays[name]
		if !found {
			continue
		}
		vector, err := vectorOf(array)
		if err != nil {
			return nil, fmt.Errorf("%w, as a model of two classes has", err)
		}
		vectors[name] = vector
	}
	r := &verify.SVMResult{Alpha: vectors["alpha"], DualCoef: vectors["dual_coef_"], Precision: own.precision, Origin: own.origin}
	switch bias := vectors["bias"]; {
	case r.Alpha == nil && (r.DualCoef == nil || vectors["support_"] == nil):
		return nil, errors.New("--result needs the array alpha, or scikit-learn's dual_coef_ and support_; save one or the other, and the bias")
	case len(bias) > 1:
		return nil, fmt.Errorf("--result has %d biases; a model of two classes has one", len(bias))
	case len(bias) == 1:
		r.Bias = &bias[0]
	}
	for _, index := range vectors["support_"] {
		if index != math.Trunc(index) || math.Abs(index) > math.MaxInt32 {
			return nil, fmt.Errorf("--result: support_ has %v, which is no number of a row", index)
		}
		r.Support = append(r.Support, int(index))
	}
	return r, nil
}

// readLIBSVM fails with svmmodel.ErrNotModel if path is some other kind of --result.
func (s *svmAudit) readLIBSVM(ctx context.Context, c *call, path string, rows, cols int) error {
	if !canReadAgain(path) {
		return svmmodel.ErrNotModel
	}
	file, err := os.Open(path)
	if err != nil {
		return svmmodel.ErrNotModel
	}
	defer file.Close()
	m, err := svmmodel.Read(ctx, file, svmmodel.Data{Points: rows, Features: cols, ZeroBased: s.zeroBased})
	if err == nil {
		err = s.adoptKernel(c, m)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	s.svm.Result = &verify.SVMResult{
		DualCoef: m.Coefficients, SupportVectors: m.Vectors, Bias: new(-m.Rho), Positive: m.Labels[0], Precision: s.results.precision,
	}
	s.echo("result: a LIBSVM model of %d support vectors from %s", len(m.Coefficients), path)
	return nil
}

// adoptKernel takes the model's kernel. Flags may repeat it, with more digits than
// the six that older versions of LIBSVM save.
func (s *svmAudit) adoptKernel(c *call, m *svmmodel.Model) error {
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
