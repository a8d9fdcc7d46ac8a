package classifier

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/truedigits/truedigits/verify/internal/machine"
)

// Costs bound α. A point's bound is its pair's C, times its class's weight, times its own.
type Costs struct {
	// C is nil for the hard margin. OfPairs, if not nil, replaces it in each pair of classes.
	C       *big.Rat
	OfPairs []*big.Rat
	// ClassWeights has one for each class, or is nil for none.
	ClassWeights []*big.Rat
}

// BalancedWeights is scikit-learn's class_weight="balanced": rows/(classes·the class's rows).
func (t *Training) BalancedWeights() (weights []*big.Rat) {
	rows, _ := t.Data.Dims()
	for _, size := range t.sizes {
		weights = append(weights, t.rounded(big.NewRat(int64(rows), int64(len(t.sizes)*size))))
	}
	return weights
}

// NamedWeights lists the weights of some classes for all, with 1 for the others.
func (t *Training) NamedWeights(named map[string]*big.Rat) ([]*big.Rat, error) {
	if len(named) == 0 {
		return nil, nil
	}
	weights := make([]*big.Rat, len(t.Classes))
	for _, name := range slices.Sorted(maps.Keys(named)) {
		class, err := t.Classes.find(name)
		switch {
		case err != nil:
			return nil, fmt.Errorf("the class weights: %w", err)
		case weights[class] != nil:
			return nil, fmt.Errorf("the class %.30q has two weights; give it one", name)
		case !isUsable(named[name]):
			return nil, fmt.Errorf("the weight of the class %.30q must be positive and within float64's range", name)
		}
		weights[class] = named[name]
	}
	for class, weight := range weights {
		if weight == nil {
			weights[class] = big.NewRat(1, 1)
		}
	}
	return weights, nil
}

func isUsable(cost *big.Rat) bool {
	return cost != nil && nearest(cost) > 0 && machine.IsFinite(nearest(cost))
}

// rounded is the float64 that a program would hold, unless the input is exact.
func (t *Training) rounded(x *big.Rat) *big.Rat {
	if t.Data.UseExact || !isUsable(x) {
		return x
	}
	return rat(nearest(x))
}

func (c Costs) check(pairs int) error {
	switch {
	case c.C != nil && !isUsable(c.C):
		return fmt.Errorf("the cost C must be positive and within float64's range, or inf for the hard margin, not %g",
			nearest(c.C))
	case c.OfPairs != nil && len(c.OfPairs) != pairs:
		return fmt.Errorf("there are %d costs for %d pairs of classes; give one for each", len(c.OfPairs), pairs)
	case slices.ContainsFunc(c.OfPairs, func(cost *big.Rat) bool { return !isUsable(cost) }):
		return errors.New("the cost of each pair of classes must be positive and within float64's range")
	}
	return nil
}

// OfPair is the C of a pair of classes, or nil for the hard margin.
func (c Costs) OfPair(pair int) *big.Rat {
	if c.OfPairs != nil {
		return c.OfPairs[pair]
	}
	return c.C
}

// bounds returns those of some points in a pair, multiplied in the order of LIBSVM.
// They are nil for the hard margin.
func (t *Training) bounds(c Costs, pair int, points []int) ([]*big.Rat, error) {
	cost := c.OfPair(pair)
	if cost == nil {
		return nil, nil
	}
	ofClass := slices.Repeat([]*big.Rat{cost}, len(t.Classes))
	for class, weight := range c.ClassWeights {
		ofClass[class] = t.rounded(new(big.Rat).Mul(cost, weight))
	}
	bounds := make([]*big.Rat, len(points))
	for k, i := range points {
		bounds[k] = ofClass[t.ClassOf[i]]
		if t.Weights != nil {
			bounds[k] = t.rounded(new(big.Rat).Mul(bounds[k], t.Weights[i]))
		}
		if !isUsable(bounds[k]) {
			return nil, fmt.Errorf("the weights of row %d take its C beyond float64's range; scale them", t.Rows[i]+1)
		}
	}
	return bounds, nil
}
