package classifier

// Guessing the problem that a model was trained on. The bounds show in its α alone. The
// kernel and the scaling show in a few of its points, which should lie on the margin.

import (
	"context"
	"iter"
	"slices"
	"strconv"

	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/kernel"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// variation is a spec, and how it differs from the one that was posed.
type variation struct {
	Spec
	differences audit.Differences
}

// and returns v with one more difference.
func (v variation) and(clause string, flags ...string) variation {
	v.differences = v.differences.And(clause, flags...)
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
		for _, variations := range []iter.Seq[variation]{s.usual(ctx), s.searched(ctx)} {
			if s.bounds == nil {
				break
			}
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
		if h.nearMiss != nil && !yield(*h.nearMiss) {
			return
		}
		// A model that is nearly optimal as it is would fit bounds of its own as well.
		farOff := !here.feasible || !here.fromSolver() && here.residual > 10*usualTolerance
		if farOff && h.hasOwnBounds(ctx) {
			g := guess{Recognised: true}
			g.Why = "each row has a bound of its own, as sample_weight gives. Name the column of weights with --weights"
			yield(g)
		}
	}
}

// hasOwnBounds reports whether the model is optimal, with the posed kernel or
// scikit-learn's γ, once each α inside the margin is taken for its own bound.
func (h *hunt) hasOwnBounds(ctx context.Context) bool {
	kernels := []kernel.Kernel{h.Kernel}
	if h.Kernel.HasGamma() && !h.GammaScale {
		scaled := h.Kernel
		scaled.Gamma = kernel.ScaledGamma(h.Scaled.Dense)
		kernels = append(kernels, scaled)
	}
	fits := func(k kernel.Kernel) bool {
		for n, pair := range h.Pairs {
			pair.Kernel, pair.Costs = k, nil
			v := newView(ctx, pair, h.own(h.model, n), h.format)
			if !v.isFeasible(h.allowedInfeasibility(h.format)) || !v.fitsOwnBounds() {
				return false
			}
		}
		return true
	}
	return !h.model.NoBias && !h.model.knowsKernel && slices.ContainsFunc(kernels, fits)
}

// look reports whether the model has all the marks of LIBSVM on a variation, and fits it
// clearly better than the posed problem.
func (h *hunt) look(ctx context.Context, v variation) (guess, bool) {
	const clearly = 2
	if v.differences.Flags == nil {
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
	g := guess{Flags: v.differences.Flags, Problem: other.Audit()}
	g.Why = v.differences.Why
	// A model without a bias is given the usual one, which then shows nothing.
	if there.usualBias && !h.model.NoBias {
		g.Recognised = true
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
