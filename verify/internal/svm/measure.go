package svm

import (
	"context"
	"math"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/kernel"
)

// Errors compares a model, evaluated without rounding, with the optimum. Every
// ball holds the quantity that it names.
type Errors struct {
	// Alpha is the relative error of each α, with the copies of a point summed. An α
	// that is or may be zero is judged against the largest.
	Alpha []ball
	// Bias is the distance to the nearest best bias, over its size, or over 1 if that
	// is or may be zero.
	Bias ball
	// Weights is ‖ŵ − w‖/‖w‖ in feature space. If w is or may be zero, it is
	// ‖ŵ − w‖·max‖φ(x)‖, which bounds the change in f.
	Weights ball
	// Decisions is the largest |f̂ − f|/max(|f|, 1) on the training set.
	Decisions ball
	// Objective is the model's, and ObjectiveError its relative error.
	Objective, ObjectiveError ball
	// Violation is the most by which y·f̂ − 1 has the wrong sign for its α.
	Violation ball
	// Equality is Σyα, and Box the furthest that an α lies outside [0, C].
	Equality, Box ball
	// Infeasibility is the larger of |Equality|/Σ|α| and Box/max|α|.
	Infeasibility ball
	// Backward is the larger of Infeasibility and each point's violation over the
	// size of its terms, Σ|αK| + |b| + 1.
	Backward ball
	// Gap is the primal objective of ŵ and the bias, less the dual's value. For the
	// hard margin both are first scaled to a margin of 1, if they separate at all.
	Gap ball
	// Gained and Lost list the points that are support vectors only of the model,
	// and only of the optimum. Of the copies of a point, the first stands for all.
	Gained, Lost []int
	// Training compares the predictions.
	Training Flips

	beta       []ball
	bias, best ball // the model's bias, and the nearest best one
}

// errorBits is the precision of a quotient that is only reported.
const errorBits = 64

// Measure compares a finite model with the optimum. An α within ε·C of C counts as
// capped, because C itself was rounded. A bias that is NaN is chosen by LIBSVM's rule.
func (r *Reference) Measure(ctx context.Context, m Model, epsilon float64) *Errors {
	prec, o := r.gram.prec(), r.optimum
	e := &Errors{beta: r.signedSums(m.Alpha, false)}
	sums := r.gram.combine(ctx, e.beta)
	if math.IsNaN(m.Bias) {
		m.Bias = r.usualBias(m.Alpha, sums)
	}
	e.bias, e.best = precision.FromFloat64(m.Bias), r.Bias
	if r.BiasUnique == NotUnique {
		e.best = larger(r.LowBias, smaller(e.bias, r.HighBias))
	}
	e.Bias = relative(e.bias.Sub(e.best, prec), e.best, one)

	change := differences(e.beta, o.beta, prec)
	r.compareAlphas(e, change)
	e.Weights = relative(r.distance(ctx, change), r.Norm, r.unitWeight())
	square := dot(e.beta, sums, prec)
	e.Objective = r.dual.objective(e.beta, square, prec)
	e.ObjectiveError = relative(e.Objective.Sub(r.Objective, prec), r.Objective, one)

	decisions, truth := make([]ball, len(m.Alpha)), r.Decisions
	if r.BiasUnique == NotUnique {
		truth = mapped(r.variableOf, func(v int) ball { return o.sums[v].Add(e.best, prec) })
	}
	for i, v := range r.variableOf {
		decisions[i] = sums[v].Add(e.bias, prec)
		e.Decisions = larger(e.Decisions, decisions[i].Sub(truth[i], prec).Div(larger(truth[i].Abs(), one), errorBits).Abs())
		e.Training.add(i, decisions[i], truth[i], r.problem.Y[i])
	}
	r.checkFeasible(e, m.Alpha)
	r.checkKKT(ctx, e, m.Alpha, decisions, epsilon)
	e.Gap = r.primal(square, decisions).Add(e.Objective, prec)
	return e
}

// signedSums returns each variable's β, or the sum of its points' |α|.
func (r *Reference) signedSums(alpha []float64, sizes bool) []ball {
	const unrounded = 4096
	beta := make([]ball, len(r.dual.vars))
	for i, v := range r.variableOf {
		term := signed(r.problem.Y[i], precision.FromFloat64(alpha[i]))
		if sizes {
			term = term.Abs()
		}
		beta[v] = beta[v].Add(term, unrounded)
	}
	return beta
}

func (r *Reference) usualBias(alpha []float64, sums []ball) float64 {
	beta, wish := make([]float64, len(alpha)), make([]float64, len(alpha))
	for i, y := range r.problem.Y {
		beta[i], wish[i] = alpha[i]*float64(y), integer(y).Sub(sums[r.variableOf[i]], errorBits).Float64()
	}
	return r.problem.biasFor(beta, wish)
}

func differences(x, y []ball, prec uint) []ball {
	z := make([]ball, len(x))
	for i := range z {
		z[i] = x[i].Sub(y[i], prec)
	}
	return z
}

// relative is |difference/truth|, or |difference/otherwise| if the truth may be zero.
func relative(difference, truth, otherwise ball) ball {
	if difference.IsZero() {
		return difference
	}
	if truth.Sign() == 0 {
		truth = otherwise
	}
	return difference.Div(truth, errorBits).Abs()
}

// distance is ‖Σ change·φ(x)‖. A kernel that is semidefinite only on Σβ = 0 has no
// such norm, so its origin is moved to the first point.
func (r *Reference) distance(ctx context.Context, change []ball) ball {
	prec := r.gram.prec()
	if !r.dual.kernel.Semidefinite() {
		change = append([]ball{sum(change[1:], prec).Neg()}, change[1:]...)
	}
	return dot(change, r.gram.combine(ctx, change), prec).Sqrt(errorBits)
}

// unitWeight is 1/max‖φ(x)‖.
func (r *Reference) unitWeight() ball {
	var square ball
	for i := range r.dual.vars {
		square = larger(square, r.gram.entry(i, i).Abs())
	}
	if square.IsZero() {
		return one
	}
	return one.Div(square.Sqrt(errorBits), errorBits)
}

func (r *Reference) compareAlphas(e *Errors, change []ball) {
	truth := r.optimum.beta
	largest, seen := fold(mapped(truth, ball.Abs), larger), make([]bool, len(truth))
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

func (r *Reference) checkFeasible(e *Errors, alpha []float64) {
	prec := r.gram.prec()
	var mass, largest ball
	for _, a := range mapped(alpha, precision.FromFloat64) {
		mass, largest, e.Box = mass.Add(a.Abs(), prec), larger(largest, a.Abs()), larger(e.Box, a.Neg())
		if r.problem.C != nil {
			e.Box = larger(e.Box, a.Sub(precision.FromRat(r.problem.C, prec), prec))
		}
	}
	e.Equality = sum(e.beta, 4096)
	e.Infeasibility = larger(relative(e.Equality, mass, one), relative(e.Box, largest, one))
}

func (r *Reference) checkKKT(ctx context.Context, e *Errors, alpha []float64, decisions []ball, epsilon float64) {
	if r.sizes == nil {
		if r.sizes = r.gram; r.dual.kernel.Name != kernel.RBF && r.dual.kernel.Name != kernel.ArcCos {
			r.sizes = newGram(r.gram.cols, r.gram.bits, func(i, j int) ball { return r.gram.entry(i, j).Abs() })
		}
	}
	prec, full := r.gram.prec(), r.problem.Cost()*(1-epsilon)
	terms := r.sizes.combine(ctx, r.signedSums(alpha, true))
	e.Backward = e.Infeasibility
	for i, v := range r.variableOf {
		slack := signed(r.problem.Y[i], decisions[i]).Sub(one, prec)
		violation := slack.Abs()
		if alpha[i] <= 0 {
			violation = positivePart(slack.Neg())
		} else if alpha[i] >= full {
			violation = positivePart(slack)
		}
		e.Violation = larger(e.Violation, violation)
		e.Backward = larger(e.Backward, violation.Div(terms[v].Add(e.bias.Abs(), errorBits).Add(one, errorBits), errorBits))
	}
}

// primal is the primal objective of a model with the given ‖w‖² and decision values.
func (r *Reference) primal(square ball, decisions []ball) ball {
	prec := r.gram.prec()
	margins := make([]ball, len(decisions))
	for i, f := range decisions {
		margins[i] = signed(r.problem.Y[i], f)
	}
	if r.problem.C == nil {
		if least := fold(margins, smaller); least.Sign() > 0 {
			return square.Scale(-1).Div(least.Square(prec), prec)
		}
		return unknown
	}
	loss := sum(mapped(margins, func(m ball) ball { return positivePart(one.Sub(m, prec)) }), prec)
	return square.Scale(-1).Add(loss.Mul(precision.FromRat(r.problem.C, prec), prec), prec)
}
