package svm

// A model's distance from the optimum.

import (
	"context"
	"math"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
)

// Errors compares a model, evaluated without rounding, with the optimum. Every
// ball and range holds the quantity that it names. The ranges follow
// [audit.Relative] where the truth is, or may be, zero.
type Errors struct {
	// Alpha is the relative error of each α, with the copies of a point summed. A true
	// 0 is judged against the largest α.
	Alpha []audit.Range
	// Bias is the relative distance to the nearest best bias. A true 0 is judged against 1.
	Bias audit.Range
	// Weights is ‖ŵ − w‖/‖w‖ in feature space. If w is 0, it is ‖ŵ‖·max‖φ(x)‖, which
	// bounds the change in f.
	Weights audit.Range
	// Decisions is the largest |f̂ − f|/max(|f|, 1) on the training set.
	Decisions ball
	// Objective is the model's, and ObjectiveError its relative error.
	Objective      ball
	ObjectiveError audit.Range
	Optimality
	// Gained and Lost list the points that are support vectors only of the model,
	// and only of the optimum. Of the copies of a point, the first stands for all.
	Gained, Lost []int
	// Predictions has those of the training set.
	Predictions []Prediction

	beta []ball
	// bias is the model's, and bestBias the nearest optimal one.
	bias, bestBias ball
}

// Measure compares a finite model with the optimum. An α within ε·C of C counts as
// capped, because C itself was rounded. A bias that is NaN is chosen by LIBSVM's rule.
func (r *Reference) Measure(ctx context.Context, m Model, epsilon float64) *Errors {
	prec, o := r.gram.prec(), r.optimum
	e := &Errors{beta: r.perVariable(m.Alpha, func(i int, alpha ball) ball { return signed(r.Problem.Y[i], alpha) })}
	sums := o.multiply(ctx, r.gram, e.beta, func(int) bool { return false })
	if math.IsNaN(m.Bias) {
		m.Bias = r.usualBias(m.Alpha, sums)
	}
	e.bias, e.bestBias = precision.FromFloat64(m.Bias), r.Bias
	if r.BiasUnique == NotUnique {
		e.bestBias = larger(r.LowBias, smaller(e.bias, r.HighBias))
	}
	e.Bias = relative(e.bias.Sub(e.bestBias, prec), e.bestBias, one)

	change := differences(e.beta, o.beta, prec)
	r.compareAlphas(e, change)
	e.Weights = relative(r.distance(ctx, change, sums), r.Norm, r.unitWeight())
	square := dot(e.beta, sums, prec)
	e.Objective = r.dual.objective(e.beta, square, prec)
	e.ObjectiveError = relative(e.Objective.Sub(r.Objective, prec), r.Objective, one)

	decisions := mapped(r.variableOf, func(v int) ball { return sums[v].Add(e.bias, prec) })
	r.compareDecisions(e, decisions)
	r.checkFeasible(e, m.Alpha)
	r.checkKKT(ctx, e, m.Alpha, decisions, epsilon)
	e.Gap = r.primal(square, decisions).Add(e.Objective, prec)
	return e
}

// perVariable sums a term of each point's α over the copies, with no rounding.
func (r *Reference) perVariable(alpha []float64, term func(point int, alpha ball) ball) []ball {
	sums := make([]ball, len(r.dual.vars))
	for i, v := range r.variableOf {
		sums[v] = sums[v].Add(term(i, precision.FromFloat64(alpha[i])), floatSumBits)
	}
	return sums
}

func (r *Reference) usualBias(alpha []float64, sums []ball) float64 {
	marginBias := make([]float64, len(alpha))
	for i, y := range r.Problem.Y {
		marginBias[i] = integer(y).Sub(sums[r.variableOf[i]], errorBits).Float64()
	}
	return UsualBias(r.Problem.Y, r.Problem.FloatCosts(), alpha, marginBias)
}

func relative(difference, truth, scale ball) audit.Range {
	return audit.Relative(audit.RangeOf(difference), audit.RangeOf(truth), audit.RangeOf(scale))
}

// distance is ‖Σ change·φ(x)‖, for the change that leads from the optimum to a model
// with the given Kβ. A kernel that is semidefinite only on Σβ = 0 has no such norm, so
// its origin is moved to the first point.
func (r *Reference) distance(ctx context.Context, change, sums []ball) ball {
	prec := r.gram.prec()
	if r.dual.kernel.Semidefinite() {
		return dot(change, differences(sums, r.optimum.sums, prec), prec).Sqrt(errorBits)
	}
	change = append([]ball{sum(change[1:], prec).Neg()}, change[1:]...)
	return dot(change, r.gram.combine(ctx, change), prec).Sqrt(errorBits)
}

// unitWeight is 1/max‖φ(x)‖.
func (r *Reference) unitWeight() ball {
	square := fold(mapped(r.dual.diagonal, ball.Abs), larger)
	if square.IsZero() {
		return one
	}
	return one.Div(square.Sqrt(errorBits), errorBits)
}

func (r *Reference) compareAlphas(e *Errors, change []ball) {
	truth := r.optimum.beta
	largest := fold(mapped(truth, ball.Abs), larger)
	seen := make([]bool, len(truth))
	for i, v := range r.variableOf {
		e.Alpha = append(e.Alpha, relative(change[v], truth[v], largest))
		switch {
		case seen[v]:
		case truth[v].IsZero() && !e.beta[v].IsZero():
			e.Gained = append(e.Gained, i)
		case truth[v].Sign() != 0 && e.beta[v].IsZero():
			e.Lost = append(e.Lost, i)
		}
		seen[v] = true
	}
}

func (r *Reference) compareDecisions(e *Errors, decisions []ball) {
	prec := r.gram.prec()
	for i, decision := range decisions {
		truth := r.Decisions[i]
		if r.BiasUnique == NotUnique {
			truth = r.optimum.sums[r.variableOf[i]].Add(e.bestBias, prec)
		}
		miss := decision.Sub(truth, prec).Div(larger(truth.Abs(), one), errorBits)
		e.Decisions = larger(e.Decisions, miss.Abs())
		e.Predictions = append(e.Predictions, Prediction{predicted(decision), predicted(truth)})
	}
}
