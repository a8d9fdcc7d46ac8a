package svm

import (
	"context"
	"math/big"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
)

// Flips compares a model's predictions with the optimum's. A decision value of
// exactly 0 predicts +1.
type Flips struct {
	// Flipped lists the points where they are proved to differ, and Undecided
	// counts those where one of the two decision values may be zero.
	Flipped   []int
	Undecided int
	// Misclassified counts the points that the model is proved to get wrong.
	Misclassified int
}

// predicted is ±1, or 0 if that is not proved.
func predicted(decision ball) int {
	if decision.IsZero() {
		return 1
	}
	return decision.Sign()
}

// add counts point i, whose label is 0 if it is not known.
func (f *Flips) add(i int, decision, truth ball, label int) {
	switch predicted(decision) * predicted(truth) {
	case -1:
		f.Flipped = append(f.Flipped, i)
	case 0:
		f.Undecided++
	}
	if predicted(decision)*label < 0 {
		f.Misclassified++
	}
}

// Misclassified counts the training points that the optimum is proved to get wrong.
func (r *Reference) Misclassified() int {
	var own Flips
	for i, f := range r.Decisions {
		own.add(i, f, f, r.problem.Y[i])
	}
	return own.Misclassified
}

// testRows is how many test points are held against the support vectors at once.
const testRows = 512

// Predict compares the predictions of measured models on the rows of z, whose
// labels are ±1 or 0. It also returns how many of them the optimum gets wrong.
func (r *Reference) Predict(ctx context.Context, z exact.Matrix, labels []int, models []*Errors) (flips []Flips, misclassified int) {
	flips = make([]Flips, len(models))
	prec := r.gram.prec()
	var own Flips
	for from := 0; from < len(labels) && ctx.Err() == nil; from += testRows {
		part := labels[from:min(from+testRows, len(labels))]
		pairs := r.dual.kernel.Pairs(ctx, r.dual.x, exact.Matrix{Numerators: z.Numerators.Rows(from, from+len(part)), Denominator: z.Denominator})
		k := newGram(len(part), r.gram.bits, pairs.Entries(r.gram.bits))
		sums := k.combine(ctx, r.optimum.beta)
		truth := mapped(sums, func(sum ball) ball { return sum.Add(r.Bias, prec) })
		if r.Exact && r.dual.kernel.Rational() && anyUndecided(truth) {
			e := r.optimum.exact
			truth = mapped(newRationalGram(len(part), pairs.Numerator, pairs.Denominator()).combine(ctx, e.beta), func(sum *big.Rat) ball {
				return precision.FromRat(sum.Add(sum, e.bias()), prec)
			})
		}
		for j, label := range part {
			own.add(from+j, truth[j], truth[j], label)
		}
		for m, e := range models {
			for j, sum := range k.combine(ctx, e.beta) {
				want := truth[j]
				if r.BiasUnique == NotUnique {
					want = sums[j].Add(e.best, prec)
				}
				flips[m].add(from+j, sum.Add(e.bias, prec), want, part[j])
			}
		}
	}
	return flips, own.Misclassified
}

func anyUndecided(decisions []ball) bool {
	for _, f := range decisions {
		if predicted(f) == 0 {
			return true
		}
	}
	return false
}
