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
	name                string
	gamma, sigma, coef0 number
	degree              int
}

// define adds the flags; defaultCoef0 is for the help, since package verify applies it.
func (k *kernelFlags) define(f *flagSet, defaultCoef0 int) {
	names, flags := kernelHelp().terms(), f.group(groupKernel)
	flags.Var(valueOf(&k.name, oneOf(names...)), "kernel", "the kernel's `NAME`: "+joinWords(names, "or"))
	flags.Var(valueOf(&k.gamma, parseGamma), "gamma",
		"the number `G` that is γ; or scale, for 1/(features·variance) as in scikit-learn's SVC (default auto, 1/features)")
	flags.Var(valueOf(&k.sigma, positiveNumber.parse), "sigma", "the width `S` of rbf instead, so that γ = 1/(2S²)")
	flags.Var(valueOf(&k.coef0, anyNumber.parse), "coef0", fmt.Sprintf("the constant `C` that is c₀ (default %d)", defaultCoef0))
	flags.Var(valueOf(&k.degree, countUpTo(10_000)), "degree", "the power `N` of poly (default 3)")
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
	kernel := verify.Kernel{Name: k.name, Gamma: k.gamma.value(exactInput), Coef0: k.coef0.value(exactInput), Degree: k.degree}
	kernel.GammaScale = k.gamma.text == gammaScale
	names := kernelHelp().terms()
	chosen := slices.Index(names, k.name)
	if chosen < 0 {
		return kernel, fmt.Errorf("%s needs --kernel %s", c.command.name, joinWords(names, "or"))
	}
	for _, flag := range []string{"gamma", "sigma", "coef0", "degree"} {
		if c.flags.given(flag) && !slices.Contains(kernels[chosen].flags, flag) {
			return kernel, fmt.Errorf("--%s does not apply to the %s kernel; leave it out", flag, k.name)
		}
	}
	sigma := k.sigma.value(exactInput)
	if sigma == nil {
		return kernel, nil
	}
	if k.gamma.text != "" {
		return kernel, errors.New("--gamma and --sigma both set the width, as γ = 1/(2σ²); give one")
	}
	kernel.Gamma = new(big.Rat).Quo(big.NewRat(1, 2), new(big.Rat).Mul(sigma, sigma))
	if _, ok := nearestFloat(kernel.Gamma); !ok {
		return kernel, fmt.Errorf("--sigma %s: γ = 1/(2σ²) is beyond the range of float64; rescale the data", k.sigma)
	}
	return kernel, nil
}
