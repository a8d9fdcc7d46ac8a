package main

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/truedigits/truedigits/verify"
)

const groupKernel = "Choosing the kernel"

// kernels lists each kernel with the flags that it takes.
var kernels = []struct {
	name, formula string
	flags         []string
}{
	{"linear", "x·y", nil},
	{"poly", "(γ x·y + c₀)^degree", []string{"gamma", "coef0", "degree"}},
	{"rbf", "exp(−γ‖x − y‖²)", []string{"gamma", "sigma"}},
	{"sigmoid", "tanh(γ x·y + c₀), which may be indefinite", []string{"gamma", "coef0"}},
	{"arccos", "the arc-cosine kernel, the limit of random ReLU features", nil},
	{"ntk", "the tangent kernel of a two-layer ReLU network", nil},
	{"cosine", "x·y/(‖x‖‖y‖)", nil},
	{"laplacian", "exp(−γ‖x − y‖₁)", []string{"gamma"}},
	{"matern", "Matérn's, with the length scale --sigma and the smoothness --nu", []string{"gamma", "sigma", "nu"}},
	{"precomputed", "FILE is the kernel matrix; a test file has a row of values against its points", nil},
}

func kernelHelp() helpList {
	list := helpList{title: "Kernels"}
	for _, k := range kernels {
		list.items = append(list.items, helpItem{k.name, k.formula})
	}
	return list
}

// kernelFlags choose a kernel. A name that is set before define is the default.
type kernelFlags struct {
	hasDefault          bool
	name                string
	gamma, sigma, coef0 number
	degree              int
	nu                  float64
}

// define adds the flags; defaultCoef0 is for the help, since package verify applies it.
func (k *kernelFlags) define(f *flagSet, defaultCoef0 int) {
	k.hasDefault = k.name != ""
	names, flags := kernelHelp().terms(), f.group(groupKernel)
	flags.Var(valueOf(&k.name, oneOf(names...)), "kernel", "the kernel's `NAME`: "+joinWords(names, "or"))
	flags.Var(valueOf(&k.gamma, parseGamma), "gamma",
		"the number `G` that is γ; or scale, for 1/(features·variance) as in scikit-learn's SVC (default auto, 1/features)")
	flags.Var(valueOf(&k.sigma, positiveNumber.parse), "sigma", "the length scale `S` of rbf or matern instead, so that γ = 1/(2S²)")
	flags.Var(valueOf(&k.coef0, anyNumber.parse), "coef0", fmt.Sprintf("the constant `C` that is c₀ (default %d)", defaultCoef0))
	flags.Var(valueOf(&k.degree, countUpTo(10_000)), "degree", "the power `N` of poly (default 3)")
	flags.Var(valueOf(&k.nu, positiveNumber.parseFloat), "nu", "the smoothness `NU` of matern: 0.5, 1.5 or 2.5 (default 1.5)")
}

// scikit-learn's rules for γ.
const (
	gammaScale = "scale"
	gammaAuto  = "auto"
)

func parseGamma(text string) (number, error) {
	if rule := strings.ToLower(text); rule == gammaScale || rule == gammaAuto {
		return number{text: rule}, nil
	}
	gamma, err := positiveNumber.parse(text)
	if err != nil {
		return gamma, fmt.Errorf("%w, %s or %s", err, gammaScale, gammaAuto)
	}
	return gamma, nil
}

// kernel returns the kernel that the flags describe.
func (k *kernelFlags) kernel(c *call, exactInput bool) (verify.Kernel, error) {
	kernel := verify.Kernel{Name: k.name, Gamma: k.gamma.value(exactInput), Coef0: k.coef0.value(exactInput), Degree: k.degree, Nu: k.nu}
	kernel.GammaScale = k.gamma.text == gammaScale
	names := kernelHelp().terms()
	chosen := slices.Index(names, k.name)
	if chosen < 0 {
		return kernel, fmt.Errorf("%s needs --kernel %s", c.command.name, joinWords(names, "or"))
	}
	// A verdict's flags are added after the user's, so they must be able to replace them.
	for _, flag := range []string{"gamma", "sigma", "coef0", "degree", "nu"} {
		replaced := (c.flags.count("kernel") > 1 || k.hasDefault) && c.flags.follows("kernel", flag)
		if !c.flags.given(flag) || slices.Contains(kernels[chosen].flags, flag) {
			continue
		}
		problem := fmt.Sprintf("--%s does not apply to the %s kernel", flag, k.name)
		if !replaced {
			return kernel, errors.New(problem + "; leave it out")
		}
		c.flags.overridden = append(c.flags.overridden, problem+", so it is not used")
	}
	sigma := k.sigma.value(exactInput)
	if sigma == nil || !slices.Contains(kernels[chosen].flags, "sigma") {
		return kernel, nil
	}
	if c.flags.given("gamma") {
		c.flags.overridden = append(c.flags.overridden, "--gamma and --sigma both set γ = 1/(2σ²), so the later one is used")
	}
	if c.flags.follows("gamma", "sigma") {
		return kernel, nil
	}
	kernel.GammaScale = false
	kernel.Gamma = new(big.Rat).Quo(big.NewRat(1, 2), new(big.Rat).Mul(sigma, sigma))
	if _, ok := nearestFloat(kernel.Gamma); !ok {
		return kernel, fmt.Errorf("--sigma %s: γ = 1/(2σ²) is beyond the range of float64; rescale the data", k.sigma)
	}
	return kernel, nil
}
