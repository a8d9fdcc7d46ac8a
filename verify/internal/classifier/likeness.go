package classifier

// Whether a model looks like a solver's. Everything here is an estimate in float64.
//
// A solver that stops early leaves more than a small error. Its α meet the constraints
// to rounding, and its bias goes with them: LIBSVM's is the mean over the free points,
// to the last digits. A model that was damaged afterwards has neither mark.

import (
	"context"
	"fmt"
	"iter"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/kernel"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/svm"
)

type guess = audit.Guess[*Model, *Measurement]

// Guesses is that of [audit.Reference]. A solver's model that has its digits needs no
// neighbour; one that lacks them may have been stopped on this problem or on another.
func (r *Reference) Guesses(ctx context.Context, j *job, a *attempt) iter.Seq[guess] {
	return func(yield func(guess) bool) {
		l := r.likenessOf(ctx, a.Answer, a.Format)
		hasDigits := a.Has(j.TrustDigits) == audit.Yes
		if !r.optional && !(l.fromSolver() && hasDigits) {
			for g := range r.neighbours(ctx, a.Answer, a.Format, l) {
				if !yield(g) {
					return
				}
			}
		}
		if l.fromSolver() && (a.Unstable() || l.cache32) {
			yield(guess{Loss: l.loss(a.Measurement)})
		}
	}
}

// likeness is what a model looks like on one problem.
type likeness struct {
	// feasible says that α meets its constraints to rounding, and is better than α = 0.
	feasible bool
	// usualBias says that each bias is LIBSVM's for its α, and goodBias that it is about
	// as good as any.
	usualBias, goodBias bool
	// residual is that of [svm.Optimality].
	residual float64
	// tolerance is the least at which LIBSVM would have stopped here.
	tolerance float64
	// cache32 says that rounding the kernel to float32 accounts for most of the residual.
	cache32 bool
}

// fromSolver takes a model with another rule for the bias only if it is nearly optimal,
// since that mark is weak.
func (l likeness) fromSolver() bool {
	return l.feasible && (l.usualBias || l.goodBias && l.residual <= usualTolerance)
}

func (l likeness) loss(m *Measurement) audit.Loss {
	cost := fmt.Sprintf("which leaves its decision values off by about %.1g", m.Worst(DecisionError).Estimate())
	if l.cache32 {
		return audit.Loss{Cause: audit.Cache32,
			Why: "it looks like its kernel values were rounded to float32, as LIBSVM and SVC cache them, " + cost}
	}
	return audit.Loss{Cause: audit.Tolerance,
		Why: fmt.Sprintf("it looks like it was stopped at a tolerance of about %.1g, %s", l.tolerance, cost)}
}

func (p *Problem) likenessOf(ctx context.Context, m *Model, f machine.Format) likeness {
	l := likeness{feasible: true, usualBias: true, goodBias: true}
	var cacheNoise, cachedTolerance, plainTolerance float64
	for k, pair := range p.Pairs {
		v := newView(ctx, pair, p.own(m, k), f)
		l.feasible = l.feasible && v.isFeasible(p.allowedInfeasibility(f)) && v.hasDescended()
		l.usualBias = l.usualBias && (m.NoBias || v.hasUsualBias(v.plain) || v.hasUsualBias(v.cached))
		l.goodBias = l.goodBias && v.hasGoodBias()
		l.residual = max(l.residual, v.residual(v.plain, v.Bias))
		cacheNoise = max(cacheNoise, v.cacheNoise)
		plainTolerance = max(plainTolerance, v.gap(v.plain))
		cachedTolerance = max(cachedTolerance, v.gap(v.cached))
	}
	// The cache is to blame if the model is clearly nearer the optimum of the rounded
	// kernel, or if that rounding is too coarse for SMO to converge at all.
	l.cache32 = cachedTolerance < plainTolerance/2 || cacheNoise > max(usualTolerance, plainTolerance/10)
	l.tolerance = min(plainTolerance, cachedTolerance)
	if !l.usualBias {
		l.tolerance = l.residual
	}
	return l
}

// conditions are the optimality conditions of some points of a pair.
type conditions struct {
	y            []int
	alpha, costs []float64
	// largest is the largest α of the pair.
	largest float64
}

// misfit is a point's term of the residual, from its Kβ + b.
func (c conditions) misfit(i int, decision float64) float64 {
	slack := float64(c.y[i])*decision - 1
	toBound := c.alpha[i]
	if slack < 0 {
		toBound = c.costs[i] - c.alpha[i]
	}
	toMargin := math.Abs(slack) / (math.Abs(decision) + 1)
	if math.IsNaN(toMargin) {
		return 1
	}
	// The bound is no way out for an α that is not close to it.
	if relative := toBound / c.largest; relative < usualTolerance {
		return min(toMargin, max(relative, 0))
	}
	return toMargin
}

func (c conditions) residual(sums []float64, bias float64) (worst float64) {
	for i, sum := range sums {
		worst = max(worst, c.misfit(i, sum+bias))
	}
	return worst
}

// view is a pair's model, with Kβ in float64.
type view struct {
	conditions
	Bias float64
	// plain has Kβ, and cached the same with K rounded to float32.
	plain, cached []float64
	// cacheNoise is the most that they differ, and noise what rounding may do to a bias.
	cacheNoise, noise float64
}

func newConditions(y []int, alpha, costs []float64, f machine.Format) conditions {
	c := conditions{y: y, costs: costs}
	for i, a := range alpha {
		c.largest = max(c.largest, a)
		// A bound that was multiplied out or stored differs from ours in its last bits.
		if math.Abs(a-costs[i]) <= 4*f.Epsilon()*a {
			a = costs[i]
		}
		c.alpha = append(c.alpha, a)
	}
	return c
}

// supportOf lists the points whose α is not 0, and their β.
func supportOf(y []int, alpha []float64) (points []int, beta []float64) {
	for i, a := range alpha {
		if a != 0 {
			points = append(points, i)
			beta = append(beta, a*float64(y[i]))
		}
	}
	return points, beta
}

func newView(ctx context.Context, pair Pair, m svm.Model, f machine.Format) view {
	const blockEntries = 1 << 21
	n, features := pair.Floats.Dims()
	v := view{
		conditions: newConditions(pair.Y, m.Alpha, pair.FloatCosts(), f), Bias: m.Bias,
		plain: make([]float64, n), cached: make([]float64, n),
	}
	support, beta := supportOf(pair.Y, m.Alpha)
	if support != nil {
		vectors := svm.PickFloats(pair.Floats, support)
		step := max(blockEntries/len(support), 1)
		for from := 0; from < n; from += step {
			points := pair.Floats.Slice(from, min(from+step, n), 0, features).(*mat.Dense)
			block := pair.Kernel.Floats(ctx, points, vectors, kernel.Arithmetic{Expanded: true})
			for r, row := range machine.Rows(block) {
				v.addRow(from+r, row, beta, f)
			}
		}
	}
	if math.IsNaN(v.Bias) {
		v.Bias = v.usualBias(v.plain)
	}
	return v
}

func (v *view) addRow(i int, row, beta []float64, f machine.Format) {
	var squares float64
	for k, entry := range row {
		term := entry * beta[k]
		v.plain[i] += term
		v.cached[i] += float64(float32(entry)) * beta[k]
		squares += term * term
	}
	v.cacheNoise = max(v.cacheNoise, math.Abs(v.plain[i]-v.cached[i]))
	// A kernel that differs from ours in its last bits may round some entries the other way.
	if v.alpha[i] > 0 {
		v.noise = max(v.noise, (math.Sqrt(squares)+1)*max(machine.Float32.Epsilon()/4, 4*f.Epsilon()))
	}
}

func (c conditions) isFeasible(allowed float64) bool {
	var sum, mass float64
	for i, a := range c.alpha {
		if max(-a, a-c.costs[i]) > allowed*c.largest {
			return false
		}
		sum += a * float64(c.y[i])
		mass += a
	}
	return mass > 0 && math.Abs(sum) <= allowed*mass
}

// hasDescended reports whether the objective is below that of α = 0, where solvers start.
// With a cache so coarse that SMO steps blindly, it need not be.
func (v view) hasDescended() bool {
	var objective float64
	for i, a := range v.alpha {
		objective += a*float64(v.y[i])*v.cached[i]/2 - a
	}
	return objective < 0 || v.cacheNoise > usualTolerance
}

// marginBiases has the bias that would put each point on the margin.
func (c conditions) marginBiases(sums []float64) []float64 {
	biases := make([]float64, len(sums))
	for i, sum := range sums {
		biases[i] = float64(c.y[i]) - sum
	}
	return biases
}

func (c conditions) usualBias(sums []float64) float64 {
	return svm.UsualBias(c.y, c.costs, c.alpha, c.marginBiases(sums))
}

func (v view) hasUsualBias(sums []float64) bool { return math.Abs(v.Bias-v.usualBias(sums)) <= v.noise }

// limits returns the least bias that the β which can rise allow, and the greatest that
// those which can fall do. An α within near of a bound counts as at it.
func (v view) limits(sums []float64, near float64) (low, high float64) {
	low, high = math.Inf(-1), math.Inf(1)
	for i, bias := range v.marginBiases(sums) {
		canRise, canFall := v.alpha[i] < v.costs[i]-near, v.alpha[i] > near
		if v.y[i] < 0 {
			canRise, canFall = canFall, canRise
		}
		if canRise {
			low = max(low, bias)
		}
		if canFall {
			high = min(high, bias)
		}
	}
	return low, high
}

// gap is what LIBSVM compares with its tolerance.
func (v view) gap(sums []float64) float64 {
	low, high := v.limits(sums, 0)
	return max(low-high, 0)
}

// fitsOwnBounds reports whether no support vector lies outside the margin, and no other
// point inside it. That two or more lie on it is no accident.
func (v view) fitsOwnBounds() bool {
	onMargin := 0
	for i, sum := range v.cached {
		slack := float64(v.y[i])*(sum+v.Bias) - 1
		if v.alpha[i] > 0 && slack > usualTolerance || v.alpha[i] == 0 && slack < -usualTolerance {
			return false
		}
		if v.alpha[i] > 0 && slack > -usualTolerance {
			onMargin++
		}
	}
	return onMargin >= 2
}

// hasGoodBias reports whether no other bias has a much smaller residual. The best one
// is halfway between the limits, once the α that are nearly at a bound are put there.
func (v view) hasGoodBias() bool {
	const muchSmaller = 4
	own := v.residual(v.plain, v.Bias)
	low, high := v.limits(v.plain, own*v.largest)
	return !(muchSmaller*v.residual(v.plain, (low+high)/2)+v.noise < own)
}
