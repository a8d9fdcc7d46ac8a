package classifier

// The kernels that a model may have been trained with.

import (
	"context"
	"iter"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/kernel"
)

func (v variation) withKernel(k kernel.Variant) variation {
	if k.Flags == nil {
		return v
	}
	v = v.and(k.Why, k.Flags...)
	v.Kernel, v.GammaScale = k.Kernel, slices.Contains(k.Flags, "scale")
	return v
}

// usual lists, for each scaling, the posed kernel and the libraries' defaults.
func (s *screen) usual(ctx context.Context) iter.Seq[variation] {
	return func(yield func(variation) bool) {
		for _, scaling := range s.posedFirst(scalings...) {
			x := s.in(scaling)
			if x == nil {
				continue
			}
			for _, k := range s.usualKernels(x) {
				if !s.yieldPlausible(ctx, x, k, yield) {
					return
				}
			}
		}
	}
}

func (s *screen) usualKernels(x *scaledProbes) []kernel.Variant {
	posed := kernel.Variant{Kernel: s.Kernel}
	if s.GammaScale {
		posed.Gamma = x.gammaScale
	}
	if s.model.knowsKernel || s.Kernel.Name == kernel.Precomputed {
		return []kernel.Variant{posed}
	}
	named := func(k kernel.Kernel, flags ...string) kernel.Variant {
		flags = append([]string{"--kernel", k.Name}, flags...)
		return kernel.Variant{Kernel: k, Why: "its kernel is " + k.Name, Flags: flags}
	}
	formulas := []kernel.Variant{posed}
	for _, other := range []kernel.Variant{
		named(kernel.Kernel{Name: kernel.Linear}),
		named(kernel.Kernel{Name: kernel.RBF}),
		named(kernel.Kernel{Name: kernel.Poly, Coef0: new(big.Rat), Degree: 3}, "--degree", "3", "--coef0", "0"),
		named(kernel.Kernel{Name: kernel.Sigmoid, Coef0: new(big.Rat)}, "--coef0", "0"),
	} {
		if other.Name != posed.Name {
			formulas = append(formulas, other)
		}
	}
	_, features := s.Data.Dims()
	var list []kernel.Variant
	for _, k := range formulas {
		if k.Flags == nil || !k.HasGamma() {
			list = append(list, k)
		}
		if k.HasGamma() {
			list = append(list,
				withGamma(k, x.gammaScale, "scale", `scikit-learn's default gamma="scale"`),
				withGamma(k, s.rounded(big.NewRat(1, int64(features))), "auto", "γ = 1/features"))
		}
	}
	return list
}

func withGamma(k kernel.Variant, gamma *big.Rat, spelt, words string) kernel.Variant {
	k.Gamma = gamma
	k.Flags = slices.Concat(k.Flags, []string{"--gamma", spelt})
	if k.Why == "" {
		k.Why = "it has " + words
	} else {
		k.Why += " with " + words
	}
	return k
}

// searched lists, for the common scalings, the kernels that a search in γ finds.
func (s *screen) searched(ctx context.Context) iter.Seq[variation] {
	// What the usual tolerance leaves is the noise that a fit must allow for.
	const noise = usualTolerance * usualTolerance
	return func(yield func(variation) bool) {
		for _, scaling := range s.posedFirst(Unscaled, Standard, MinMax, Symmetric) {
			x := s.in(scaling)
			if x == nil || s.model.knowsKernel {
				continue
			}
			misfit := func(k kernel.Kernel) float64 { return slices.Min(s.misfits(ctx, x, k)) }
			for _, k := range withGridValues(s.Kernel.Variants(x.data, noise, misfit)) {
				if !s.yieldPlausible(ctx, x, k, yield) {
					return
				}
			}
		}
	}
}

// withGridValues adds, before the γ that was found, those near it that a grid search has.
// A model's tolerance hides more than the third digit of γ, so that no rounding finds them.
// It drops the length scales, which no SVM library takes.
func withGridValues(variants []kernel.Variant) []kernel.Variant {
	const near = 0.03
	variants = slices.DeleteFunc(variants, func(k kernel.Variant) bool { return slices.Contains(k.Flags, "--sigma") })
	if len(variants) == 0 || !variants[len(variants)-1].HasGamma() {
		return variants
	}
	last := len(variants) - 1
	found := variants[last]
	gamma := nearest(found.Gamma)
	spelt := found.Flags[len(found.Flags)-1]
	if spelt != audit.Spell(gamma) {
		return variants
	}
	for _, value := range []float64{
		math.Exp2(math.Round(math.Log2(gamma))), math.Pow(10, math.Round(2*math.Log10(gamma))/2),
		audit.Snap(gamma, 5e-3), audit.Snap(gamma, 5e-4),
	} {
		known := slices.ContainsFunc(variants, func(k kernel.Variant) bool { return nearest(k.Gamma) == value })
		if known || math.Abs(value/gamma-1) > near {
			continue
		}
		k := found
		k.Gamma = rat(value)
		k.Why = strings.TrimSuffix(k.Why, spelt) + audit.Spell(value)
		k.Flags = append(slices.Clone(k.Flags[:len(k.Flags)-1]), audit.Spell(value))
		variants = slices.Insert(variants, len(variants)-1, k)
	}
	return variants
}

// yieldPlausible offers a kernel with each choice of bounds that it fits about best.
func (s *screen) yieldPlausible(
	ctx context.Context, x *scaledProbes, k kernel.Variant, yield func(variation) bool,
) bool {
	const aboutAsGood = 3
	misfits := s.misfits(ctx, x, k.Kernel)
	limit := min(plausible, aboutAsGood*slices.Min(misfits)+s.format.Epsilon())
	for n, misfit := range misfits {
		if misfit <= limit && !yield(s.bounds[n].scaled(x.scaling).withKernel(k)) {
			return false
		}
	}
	return true
}
