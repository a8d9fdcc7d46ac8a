package svm

// How nearly a model meets the conditions of an optimum.

import (
	"context"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
)

// Optimality is what a model says of itself. All of it is 0 at an optimum.
type Optimality struct {
	// Violation is the most by which y·f̂ − 1 has the wrong sign for its α.
	Violation ball
	// Equality is Σyα, and Box the furthest that an α lies outside [0, C].
	Equality, Box ball
	// Infeasibility is the larger of |Equality|/Σ|α| and Box/max|α|.
	Infeasibility ball
	// Backward is the larger of Infeasibility and each point's violation over the
	// size of its terms, Σ|αK| + |b| + 1.
	Backward ball
	// Residual is the largest relative change that a point needs to meet its KKT
	// condition, and WorstPoint is that point. It may move onto the margin, which
	// takes |y·f̂ − 1|/(|f̂| + 1). Or its α may move to the bound that its side of the
	// margin asks for, which takes |Δα|·max(|K(x,x)|, 1/max|α|).
	Residual   ball
	WorstPoint int
	// Gap is the primal objective of ŵ and the bias, less the dual's value. For the
	// hard margin both are first scaled to a margin of 1, if they separate at all.
	Gap ball
}

func (r *Reference) checkFeasible(e *Errors, alpha []float64) {
	prec := r.gram.prec()
	var mass, largest ball
	for i, a := range mapped(alpha, precision.FromFloat64) {
		mass = mass.Add(a.Abs(), prec)
		largest = larger(largest, a.Abs())
		e.Box = larger(e.Box, a.Neg())
		if r.Problem.Costs != nil {
			e.Box = larger(e.Box, a.Sub(precision.FromRat(r.Problem.Costs[i], prec), prec))
		}
	}
	e.Equality = sum(e.beta, floatSumBits)
	if !mass.IsZero() {
		e.Infeasibility = larger(e.Equality.Div(mass, errorBits).Abs(), e.Box.Div(largest, errorBits))
	}
}

func (r *Reference) checkKKT(ctx context.Context, e *Errors, alpha []float64, decisions []ball, epsilon float64) {
	costs := r.Problem.FloatCosts()
	largest := fold(mapped(alpha, func(a float64) ball { return precision.FromFloat64(a).Abs() }), larger)
	// violations has the worst of each variable's points.
	violations := make([]ball, len(r.dual.vars))
	for i, v := range r.variableOf {
		slack := signed(r.Problem.Y[i], decisions[i]).Sub(one, r.gram.prec())
		violation := slack.Abs()
		if alpha[i] <= 0 {
			violation = positivePart(slack.Neg())
		} else if alpha[i] >= costs[i]*(1-epsilon) {
			violation = positivePart(slack)
		}
		if violation.IsZero() {
			continue
		}
		violations[v] = larger(violations[v], violation)
		residual := r.residual(i, precision.FromFloat64(alpha[i]), largest, slack, decisions[i])
		if compare(residual, e.Residual) > 0 {
			e.WorstPoint = i
		}
		e.Residual = larger(e.Residual, residual)
	}
	e.Violation = fold(violations, larger)

	violators := supportOf(violations)
	sizes := r.gram.termSizes(ctx, violators, r.perVariable(alpha, func(_ int, a ball) ball { return a.Abs() }))
	e.Backward = e.Infeasibility
	for _, v := range violators {
		size := ballOf(sizes[v]).Add(e.bias.Abs(), errorBits).Add(one, errorBits)
		e.Backward = larger(e.Backward, violations[v].Div(size, errorBits))
	}
}

// residual is one point's term of [Optimality.Residual].
func (r *Reference) residual(point int, alpha, largest, slack, decision ball) ball {
	toMargin := func(distance ball) ball {
		return positivePart(distance).Div(decision.Abs().Add(one, errorBits), errorBits)
	}
	outside, inside := toMargin(slack), toMargin(slack.Neg())
	if largest.IsZero() {
		return inside
	}
	weight := larger(r.dual.diagonal[r.variableOf[point]].Abs(), one.Div(largest, errorBits))
	outside = smaller(outside, positivePart(alpha).Mul(weight, errorBits))
	if r.Problem.Costs != nil {
		room := precision.FromRat(r.Problem.Costs[point], r.gram.prec()).Sub(alpha, errorBits)
		inside = smaller(inside, positivePart(room).Mul(weight, errorBits))
	}
	return larger(outside, inside)
}

func ballOf(size audit.Range) ball {
	if size.High.IsInf() {
		return unknown
	}
	return precision.Interval(size.Low.Big(), size.High.Big(), errorBits)
}

// primal is the primal objective of a model with the given ‖w‖² and decision values.
func (r *Reference) primal(square ball, decisions []ball) ball {
	prec := r.gram.prec()
	margins := make([]ball, len(decisions))
	for i, f := range decisions {
		margins[i] = signed(r.Problem.Y[i], f)
	}
	if r.Problem.Costs != nil {
		losses := mapped(margins, func(m ball) ball { return positivePart(one.Sub(m, prec)) })
		return square.Scale(-1).Add(dot(losses, ballsOf(r.Problem.Costs, prec), prec), prec)
	}
	if least := fold(margins, smaller); least.Sign() > 0 {
		return square.Scale(-1).Div(least.Square(prec), prec)
	}
	return unknown
}
