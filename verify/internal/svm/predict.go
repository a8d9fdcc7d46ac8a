package svm

import (
	"context"
	"math/big"
	"slices"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
)

// Prediction is the class of one point, by a model and by the optimum that has the
// nearest bias. Each is ±1, or 0 if that is not proved. A decision value of exactly
// 0 predicts +1.
type Prediction struct{ Model, Optimum int }

func predicted(decision ball) int {
	if decision.IsZero() {
		return 1
	}
	return decision.Sign()
}

// Predictions are those of the optimum itself, on the training set.
func (r *Reference) Predictions() []Prediction { return mapped(r.Decisions, ownPrediction) }

func ownPrediction(decision ball) Prediction {
	return Prediction{predicted(decision), predicted(decision)}
}

// testRows is how many points are held against the support vectors at once.
const testRows = 512

// Predict classifies the listed rows of z by the optimum, and by each measured model.
func (r *Reference) Predict(
	ctx context.Context, z exact.Matrix, rows []int, models []*Errors,
) (own []Prediction, each [][]Prediction) {
	prec := r.gram.prec()
	each = make([][]Prediction, len(models))
	for part := range slices.Chunk(rows, testRows) {
		points := pickRows(z, part)
		k := r.dual.gramWith(points, r.gram.bits)
		sums := k.combine(ctx, r.optimum.beta)
		truth := mapped(sums, func(sum ball) ball { return sum.Add(r.Bias, prec) })
		if r.Exact && r.dual.kernel.Rational() && slices.ContainsFunc(truth, mayBeZero) {
			truth = r.exactDecisions(ctx, points)
		}
		own = append(own, mapped(truth, ownPrediction)...)
		for m, e := range models {
			for j, sum := range k.combine(ctx, e.beta) {
				want := truth[j]
				if r.BiasUnique == NotUnique {
					want = sums[j].Add(e.bestBias, prec)
				}
				each[m] = append(each[m], Prediction{predicted(sum.Add(e.bias, prec)), predicted(want)})
			}
		}
	}
	return own, each
}

func (r *Reference) exactDecisions(ctx context.Context, z exact.Matrix) []ball {
	o := r.optimum.exact
	return mapped(r.dual.rationalGramWith(ctx, z).combine(ctx, o.beta), func(sum *big.Rat) ball {
		return precision.FromRat(sum.Add(sum, o.bias()), r.gram.prec())
	})
}
