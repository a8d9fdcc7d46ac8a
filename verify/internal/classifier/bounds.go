package classifier

// Guessing C and the class weights from the largest α.

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/truedigits/truedigits/verify/internal/audit"
)

// peak is the largest of some α, each over its weights.
type peak struct {
	height float64
	// count is how many reach it.
	count int
}

func (p *peak) add(height, tolerance float64) {
	switch {
	case height > p.height*(1+tolerance):
		*p = peak{height, 1}
	case height >= p.height*(1-tolerance):
		p.count++
	}
}

// isTyped reports whether a number is as short as those that people type.
func isTyped(x, tolerance float64) bool {
	const fourDigits = 5e-4
	return audit.Snap(x, tolerance) == audit.Snap(x, fourDigits)
}

// peaks groups the α of a model, each over its point's weight and its class's.
func (h *hunt) peaks(v variation, classWeights []*big.Rat, groups int, groupOf func(pair, class int) int) []peak {
	peaks := make([]peak, groups)
	for k, pair := range h.Pairs {
		for j, alpha := range v.own(h.model, k).Alpha {
			point := pair.Points[j]
			class := h.ClassOf[point]
			if h.Weights != nil {
				alpha /= nearest(h.Weights[point])
			}
			if classWeights != nil {
				alpha /= nearest(classWeights[class])
			}
			peaks[groupOf(k, class)].add(alpha, h.rounding())
		}
	}
	return peaks
}

// rounding is how far a bound may be from the product of its factors.
func (h *hunt) rounding() float64 { return 2 * h.format.Epsilon() }

// costVariations lists v, and v with other bounds. Bounds that some α are seen to lie on
// come before those that merely hold them.
func (h *hunt) costVariations(v variation) []variation {
	overall := func(classWeights []*big.Rat) peak {
		return h.peaks(v, classWeights, 1, func(int, int) int { return 0 })[0]
	}
	top := overall(v.Costs.ClassWeights)
	if !(top.height > 0) || math.IsInf(top.height, 0) {
		return nil
	}
	seen, possible := []variation{v}, []variation(nil)
	offer := func(v variation, top peak) {
		c := audit.Snap(top.height, h.rounding())
		if isTyped(c, h.rounding()) {
			seen = append(seen, v.withCost(c))
		} else if top.count > 1 {
			possible = append(possible, v.withCost(c))
		}
	}
	offer(v, top)
	balanced := h.BalancedWeights()
	if !slices.EqualFunc(balanced, v.Costs.ClassWeights, sameNumber) && slices.Min(h.sizes) < slices.Max(h.sizes) {
		offer(v.withClassWeights(balanced, `it has class_weight="balanced"`, "balanced"), overall(balanced))
	}
	if v.Costs.ClassWeights != nil {
		offer(v.withClassWeights(nil, "it has no class weights", "none"), overall(nil))
	}
	if v.Costs.C != nil && top.height > nearest(v.Costs.C) {
		roomy := math.Pow10(int(math.Floor(math.Log10(top.height))) + 1)
		seen = append(seen, v.withCostAs(roomy, "its C is so large that no α reaches it"))
	}
	return distinct(slices.Concat(seen, possible, h.classVariations(v), h.pairVariations(v)))
}

// classVariations gives each class its own bound: its largest α, or the posed C if that
// α is below it and looks like no bound.
func (h *hunt) classVariations(v variation) (variations []variation) {
	peaks := h.peaks(v, nil, len(h.Classes), func(_, class int) int { return class })
	v = v.withCost(cmp.Or(v.posedCost(), 1))
	for _, everyPeakBinds := range []bool{false, true} {
		var weights []*big.Rat
		var spelt []string
		for class, p := range peaks {
			weight := audit.Snap(p.height/v.posedCost(), h.rounding())
			if !(weight > 0) || math.IsInf(weight, 0) {
				return nil
			}
			if !everyPeakBinds && p.count == 1 && !isTyped(weight, h.rounding()) {
				weight = math.Pow10(max(int(math.Ceil(math.Log10(weight))), 0))
			}
			weights = append(weights, rat(weight))
			if weight != 1 {
				spelt = append(spelt, h.Classes[class]+"="+audit.Spell(weight))
			}
		}
		if spelt == nil {
			continue
		}
		clause := "it has the class weights " + strings.Join(spelt, ", ")
		variations = append(variations, v.withClassWeights(weights, clause, strings.Join(spelt, ",")))
	}
	return variations
}

// pairVariations gives each pair its own C. That is what NuSVC's solution is, once LIBSVM
// has scaled it to a margin of 1.
func (h *hunt) pairVariations(v variation) []variation {
	var costs []*big.Rat
	var spelt []string
	for _, p := range h.peaks(v, v.Costs.ClassWeights, len(h.Pairs), func(pair, _ int) int { return pair }) {
		if !(p.height > 0) {
			return nil
		}
		costs = append(costs, rat(p.height))
		spelt = append(spelt, audit.Spell(p.height))
	}
	if len(costs) == 1 {
		return []variation{v.withCost(nearest(costs[0]))}
	}
	v = v.and("each pair of classes has a C of its own, as in NuSVC", "--pair-costs", strings.Join(spelt, ","))
	v.Costs.OfPairs = costs
	return []variation{v}
}

// posedCost is 0 for the hard margin.
func (v variation) posedCost() float64 {
	if v.Costs.C == nil {
		return 0
	}
	return nearest(v.Costs.C)
}

func (v variation) withCost(c float64) variation {
	const sixDigits = 5e-6
	return v.withCostAs(c, "its C is "+audit.Spell(audit.Snap(c, sixDigits)))
}

func (v variation) withCostAs(c float64, clause string) variation {
	if c == v.posedCost() || math.IsInf(c, 0) {
		return v
	}
	v = v.and(clause, "--C", audit.Spell(c))
	v.Costs.C = rat(c)
	return v
}

func (v variation) withClassWeights(weights []*big.Rat, clause, spelt string) variation {
	v = v.and(clause, "--class-weight", spelt)
	v.Costs.ClassWeights = weights
	return v
}

func sameNumber(a, b *big.Rat) bool { return a.Cmp(b) == 0 }

// distinct keeps the first of the variations that have the same flags.
func distinct(variations []variation) (kept []variation) {
	for _, v := range variations {
		if !slices.ContainsFunc(kept, func(k variation) bool { return slices.Equal(k.differences.Flags, v.differences.Flags) }) {
			kept = append(kept, v)
		}
	}
	return kept
}
