package verify

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/kernel"
)

// Kernel is a kernel function with scikit-learn's parameters.
type Kernel struct {
	// Name is "linear", "poly", "rbf", "sigmoid", "arccos", "ntk" (the tangent kernel
	// of a two-layer ReLU network), "cosine", "laplacian", "matern" or "precomputed".
	// With the last, the data are the kernel matrix itself, and a test set has a row of
	// values against the training points.
	Name string
	// Gamma is γ; nil means 1/features, rounded to float64 unless the data are exact.
	Gamma *big.Rat
	// GammaScale makes γ the float64 1/(features·variance of all entries), as
	// scikit-learn's gamma="scale" does. Gamma must then be nil.
	GammaScale bool
	// Coef0 is c₀; nil means scikit-learn's default, 1 in KernelPCA and 0 in SVM.
	Coef0 *big.Rat
	// Degree is the power of "poly"; 0 means 3.
	Degree int
	// Nu is the smoothness of "matern": 0.5, 1.5 or 2.5; 0 means 1.5. Its length scale
	// ℓ is given as for "rbf", by γ = 1/(2ℓ²).
	Nu float64
}

// on checks k and fills in its defaults, for a problem on the rows of data.
func (k Kernel) on(data input.Matrix, defaultCoef0 int) (kernel.Kernel, *KernelInfo, error) {
	if k.GammaScale && k.Gamma != nil {
		return kernel.Kernel{}, nil, errors.New("the kernel has both a gamma and the rule to scale it; give one")
	}
	if k.GammaScale {
		k.Gamma = kernel.ScaledGamma(data.Dense)
	}
	_, features := data.Dims()
	resolved, info, err := k.resolve(features, data.UseExact, defaultCoef0)
	if err == nil && k.Name == kernel.Precomputed {
		resolved, err = kernel.FromTable(data)
	}
	return resolved, info, err
}

// maxDegree bounds the power of "poly", which is also the bits that it cancels.
const maxDegree = 10_000

// resolve checks k and fills in its defaults. Parameters that the kernel does
// not use are ignored.
func (k Kernel) resolve(features int, exactInput bool, defaultCoef0 int) (kernel.Kernel, *KernelInfo, error) {
	resolved := kernel.Kernel{Name: k.Name}
	info := &KernelInfo{Name: k.Name, Gamma: undefined, Coef0: undefined, Degree: undefined}
	names := strings.Join(kernel.Names, ", ")
	switch {
	case k.Name == "":
		return resolved, nil, errors.New("no kernel was chosen; choose from " + names)
	case !slices.Contains(kernel.Names, k.Name):
		return resolved, nil, fmt.Errorf("there is no kernel %q; choose from %s", k.Name, names)
	case !resolved.HasGamma():
		return resolved, info, nil
	case k.Name == kernel.Matern:
		resolved.Nu = cmp.Or(k.Nu, 1.5)
		info.Nu = Number(resolved.Nu)
		if !slices.Contains(kernel.Smoothnesses, resolved.Nu) {
			return resolved, nil, fmt.Errorf("the kernel's nu must be 0.5, 1.5 or 2.5, not %g", k.Nu)
		}
	}
	defaultGamma := big.NewRat(1, int64(features))
	if !exactInput {
		defaultGamma.SetFloat64(1 / float64(features))
	}
	resolved.Gamma = cmp.Or(k.Gamma, defaultGamma)
	if info.Gamma = nearestNumber(resolved.Gamma); info.Gamma <= 0 || !info.Gamma.Defined() {
		return resolved, nil, fmt.Errorf("the kernel's gamma must be positive and within float64's range, not %g", info.Gamma)
	}
	if resolved.HasCoef0() {
		resolved.Coef0 = cmp.Or(k.Coef0, big.NewRat(int64(defaultCoef0), 1))
		if info.Coef0 = nearestNumber(resolved.Coef0); !info.Coef0.Defined() {
			return resolved, nil, errors.New("the kernel's coef0 must be within float64's range")
		}
	}
	if k.Name == kernel.Poly {
		resolved.Degree = cmp.Or(k.Degree, 3)
		if info.Degree = Number(resolved.Degree); k.Degree < 0 || k.Degree > maxDegree {
			return resolved, nil, fmt.Errorf("the kernel's degree must be from 1 to %d, not %d", maxDegree, k.Degree)
		}
	}
	return resolved, info, nil
}

func nearestNumber(x *big.Rat) Number {
	f, _ := x.Float64()
	return Number(f)
}

// sample checks the points of a kernel regression. test may be nil.
func (k Kernel) sample(x, test mat.Matrix, amplitude *big.Rat) (data input.Matrix, s kernel.Sample, info *KernelInfo, err error) {
	if data, err = realMatrix(x); err != nil {
		return data, s, nil, err
	}
	var points input.Matrix
	if test != nil {
		if points, err = realMatrix(test); err != nil {
			return data, s, nil, fmt.Errorf("the test set: %w", err)
		}
	}
	resolved, info, err := k.on(data, 1)
	if err == nil {
		s, err = kernel.NewSample(resolved, amplitude, data, points)
	}
	return data, s, info, err
}
