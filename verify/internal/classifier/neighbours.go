package classifier

// Guessing the problem that a model was trained on. The bounds show in its α alone. The
// kernel and the scaling show in a few of its points, which should lie on the margin.

import (
	"context"
	"iter"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/kernel"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// variation is a spec, with the flags that pose it and the clauses that say what differs.
type variation struct {
	Spec
	flags, clauses []string
}

// and returns v with one more difference.
func (v variation) and(clause string, flags ...string) variation {
	v.clauses = append(slices.Clone(v.clauses), clause)
	v.flags = slices.Concat(v.flags, flags)
	return v
}

// A variation is looked at closely if its probes miss by less than plausible. Only
// mostLooks are, because each look costs about as much as training.
const (
	plausible = 0.1
	mostLooks = 60
)

// hunt is the search for one model's problem.
type hunt struct {
	*Problem
	model  *Model
	format machine.Format
	// here is what the model looks like on the problem as it was posed.
	here  likeness
	looks int
	// nearMiss is the neighbour on which the model is most nearly optimal, though its
	// bias is not LIBSVM's, and missedBy is its residual there.
	nearMiss *guess
	missedBy float64
}

// neighbours lists the problems on which a model looks like a solver's.
func (p *Problem) neighbours(ctx context.Context, m *Model, f machine.Format, here likeness) iter.Seq[guess] {
	h := &hunt{Problem: p, model: m, format: f, here: here}
	return func(yield func(guess) bool) {
		s := h.newScreen()
		if s == nil {
			return
		}
		for _, variations := range []iter.Seq[variation]{s.usual(ctx), s.searched(ctx)} {
			for v := range variations {
				if ctx.Err() != nil || h.looks >= mostLooks {
					break
				}
				if g, found := h.look(ctx, v); found && !yield(g) {
					return
				}
			}
			// A search in γ would only fit the noise of a model that is this near already.
			if h.nearMiss != nil && h.missedBy < usualTolerance/100 {
				break
			}
		}
		if h.nearMiss != nil {
			yield(*h.nearMiss)
		}
	}
}

// look reports whether the model has all the marks of LIBSVM on a variation, and fits it
// clearly better than the posed problem.
func (h *hunt) look(ctx context.Context, v variation) (guess, bool) {
	const clearly = 2
	if v.flags == nil {
		return guess{}, false
	}
	other, err := h.variant(v.Spec)
	if err != nil {
		return guess{}, false
	}
	h.looks++
	there := other.likenessOf(ctx, h.model, h.format)
	better := clearly*there.residual < h.here.residual || !h.here.feasible || !h.here.usualBias && there.usualBias
	if !there.fromSolver() || !better {
		return guess{}, false
	}
	g := guess{Flags: v.flags, Problem: other.Audit()}
	g.Why = strings.Join(v.clauses, ", and ")
	// A model without a bias is given the usual one, which then shows nothing.
	if there.usualBias && !h.model.NoBias {
		return g, true
	}
	if there.residual <= usualTolerance && (h.nearMiss == nil || clearly*there.residual < h.missedBy) {
		h.nearMiss, h.missedBy = &g, there.residual
	}
	return guess{}, false
}

func (h *hunt) orientations() []variation {
	posed := variation{Spec: h.Spec}
	if len(h.Pairs) > 1 {
		return []variation{posed}
	}
	other := h.Classes[h.Pairs[0].Classes[0]]
	reversed := posed.and("it takes the class "+strconv.Quote(other)+" as +1", "--positive", other)
	reversed.Reversed = !h.Reversed
	return []variation{posed, reversed}
}

// posedFirst lists the posed scaling, and then the others of a list. The features of a
// model that was saved with its kernel have been matched already.
func (h *hunt) posedFirst(others ...Scaling) []Scaling {
	if h.Kernel.Name == kernel.Precomputed || h.model.knowsKernel {
		return []Scaling{h.Scaling}
	}
	others = slices.DeleteFunc(slices.Clone(others), func(s Scaling) bool { return s == h.Scaling })
	return append([]Scaling{h.Scaling}, others...)
}

var scalingClauses = map[Scaling]string{
	Unscaled:  "its features were left as they are",
	Centered:  "its features were centred",
	Standard:  "its features were standardised",
	Sample:    "its features were standardised over n − 1, as R's scale and e1071 do",
	MinMax:    "its features were scaled to [0, 1]",
	Symmetric: "its features were scaled to [−1, 1]",
	MaxAbs:    "its features were divided by their largest sizes",
}

func (v variation) scaled(s Scaling) variation {
	switch {
	case s == v.Scaling:
		return v
	case s == Standard:
		v = v.and(scalingClauses[s], "--standardize")
	default:
		v = v.and(scalingClauses[s], "--scale", string(s))
	}
	v.Scaling = s
	return v
}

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
		return kernel.Variant{Kernel: k, Why: "its kernel is " + k.Name, Flags: append([]string{"--kernel", k.Name}, flags...)}
	}
	formulas := []kernel.Variant{posed}
	for _, other := range []kernel.Variant{
		named(kernel.Kernel{Name: kernel.Linear}),
		named(kernel.Kernel{Name: kernel.RBF}),
		named(kernel.Kernel{Name: kernel.Poly, Coef0: new(big.Rat), Degree: 3}, "--degree", "3", "--coef0", "0"),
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
func (s *screen) yieldPlausible(ctx context.Context, x *scaledProbes, k kernel.Variant, yield func(variation) bool) bool {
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
