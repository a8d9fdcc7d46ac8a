package classifier

// Trying many kernels on a few points of a model.

import (
	"context"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/kernel"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/svm"
)

// screen holds the probes of a model, and the bounds that its α allow.
type screen struct {
	*hunt
	probes []probe
	bounds []bounded
}

// probe is a few points of one pair.
type probe struct {
	// places numbers them in the pair. at has their rows, and support those of the
	// support vectors.
	places, at, support []int
}

// bounded is a choice of bounds and of the class +1.
type bounded struct {
	variation
	// models has one for each probe.
	models []probedModel
}

type probedModel struct {
	conditions
	beta []float64
	bias float64
}

// scaledProbes has the rows of each probe, in one scaling of the data.
type scaledProbes struct {
	scaling     Scaling
	data        *mat.Dense
	at, support []*mat.Dense
	// gammaScale is scikit-learn's γ for these features.
	gammaScale *big.Rat
}

// newScreen has no bounds if none make α feasible.
func (h *hunt) newScreen() *screen {
	const mostPairs = 3
	s := &screen{hunt: h}
	for k, pair := range h.Pairs[:min(len(h.Pairs), mostPairs)] {
		s.probes = append(s.probes, h.newProbe(pair, h.model.Pairs[k].Alpha))
	}
	for _, oriented := range h.orientations() {
		for _, v := range h.costVariations(oriented) {
			if b, feasible := s.bound(v); feasible {
				s.bounds = append(s.bounds, b)
			}
		}
	}
	return s
}

// newProbe takes points from all over the pair. Those whose α no other has are most
// likely free, and say the most. The rest keep a guess from fitting a few by chance.
func (p *Problem) newProbe(pair Pair, alpha []float64) probe {
	counts := map[float64]int{}
	for _, a := range alpha {
		counts[a]++
	}
	largest := max(slices.Max(alpha), -slices.Min(alpha))
	var single, repeated, zero []int
	for i, a := range alpha {
		switch {
		case math.Abs(a) <= usualTolerance*largest:
			zero = append(zero, i)
		case counts[a] == 1:
			single = append(single, i)
		default:
			repeated = append(repeated, i)
		}
	}
	var pr probe
	pr.support, _ = supportOf(pair.Y, alpha)
	// Each probe costs a kernel value for each support vector, some thousand times over.
	const mostSingle, leastSingle, mostValues = 16, 6, 10_000
	count := min(max(mostValues/max(len(pr.support), 1), leastSingle), mostSingle)
	pr.places = slices.Concat(spaced(single, count), spaced(repeated, count/3), spaced(zero, count/3))
	for _, i := range pr.places {
		pr.at = append(pr.at, p.rowOf(pair, i))
	}
	for k, i := range pr.support {
		pr.support[k] = p.rowOf(pair, i)
	}
	return pr
}

// spaced picks at most so many of a list, evenly.
func spaced(list []int, most int) (picked []int) {
	count := min(len(list), most)
	for k := range count {
		picked = append(picked, list[k*len(list)/count])
	}
	return picked
}

// bound reports whether α meets the constraints of v.
func (s *screen) bound(v variation) (bounded, bool) {
	b := bounded{variation: v}
	posed, err := s.Pose(v.Spec)
	if err != nil {
		return b, false
	}
	for k, pair := range posed.Pairs {
		m := v.own(s.model, k)
		all := newConditions(pair.Y, m.Alpha, pair.FloatCosts(), s.format)
		if !all.isFeasible(s.allowedInfeasibility(s.format)) {
			return b, false
		}
		if k >= len(s.probes) {
			continue
		}
		probed := probedModel{conditions: conditions{largest: all.largest}, bias: m.Bias}
		_, probed.beta = supportOf(pair.Y, m.Alpha)
		for _, i := range s.probes[k].places {
			probed.y = append(probed.y, all.y[i])
			probed.alpha = append(probed.alpha, all.alpha[i])
			probed.costs = append(probed.costs, all.costs[i])
		}
		b.models = append(b.models, probed)
	}
	return b, true
}

// in is nil if the scaling overflows.
func (s *screen) in(scaling Scaling) *scaledProbes {
	fitted, err := scaling.fit(s.Data.Dense)
	if err != nil {
		return nil
	}
	data, err := fitted.apply(input.Matrix{Dense: s.Data.Dense})
	if err != nil {
		return nil
	}
	x := &scaledProbes{scaling: scaling, data: data.Dense, gammaScale: kernel.ScaledGamma(data.Dense)}
	for _, p := range s.probes {
		x.at = append(x.at, svm.PickFloats(data.Dense, p.at))
		x.support = append(x.support, svm.PickFloats(data.Dense, p.support))
	}
	return x
}

// misfits has the probes' mean residual with a kernel, for each choice of bounds.
func (s *screen) misfits(ctx context.Context, x *scaledProbes, k kernel.Kernel) []float64 {
	misfits := make([]float64, len(s.bounds))
	for n, p := range s.probes {
		rows := machine.Rows(k.Floats(ctx, x.at[n], x.support[n], kernel.Arithmetic{}))
		sums := make([]float64, len(rows))
		for b, choice := range s.bounds {
			m := choice.models[n]
			for i, row := range rows {
				sums[i] = floats.Dot(row, m.beta)
			}
			if math.IsNaN(m.bias) {
				m.bias = m.usualBias(sums)
			}
			for i, sum := range sums {
				misfits[b] += m.misfit(i, sum+m.bias) / float64(len(p.at)*len(s.probes))
			}
		}
	}
	return misfits
}
