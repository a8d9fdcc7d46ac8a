package svm

// Every claim about an optimum or a model, against the oracle.

import (
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/kernel"
)

func abs(x rat) rat { return new(big.Rat).Abs(x) }

func most(list ...rat) rat  { return slices.MaxFunc(list, (*big.Rat).Cmp) }
func least(list ...rat) rat { return slices.MinFunc(list, (*big.Rat).Cmp) }

// anyWidth lets a ball be as wide as it likes, even infinite.
const anyWidth = -100_000

// within checks a range against |difference|/|truth|, or against |difference|/scale
// for a truth of 0.
func (s sample) within(t *testing.T, name string, got audit.Range, difference, truth, scale rat) {
	t.Helper()
	if truth.Sign() == 0 {
		truth = scale
	}
	want := abs(over(difference, truth))
	low, _ := got.Low.Big().Rat(nil)
	high, _ := got.High.Big().Rat(nil)
	if low == nil || want.Cmp(low) < 0 || high != nil && want.Cmp(high) > 0 {
		t.Fatalf("%s is %v, which misses %v: %v", name, got, want.FloatString(40), s)
	}
}

// nearModel is an optimum in float64, with some of it moved by amounts of any size.
func nearModel(rng *rand.Rand, s sample, v vertex) Model {
	moved := func(x rat) float64 {
		f, _ := x.Float64()
		return f + oneOf(rng, 0, 0, 0, 1e-15, -1e-9, 1e-3, -0.5)*oneOf(rng, f, f, 1)
	}
	m := Model{Bias: moved(oneOf(rng, v.low, v.high))}
	for i, beta := range v.beta {
		m.Alpha = append(m.Alpha, moved(times(beta, whole(s.Y[i]))))
	}
	return m
}

// exactModel is a model in rationals, beside an optimum.
type exactModel struct {
	sample
	k           [][]rat
	best        vertex
	alpha, beta []rat
	// bestBias is the optimal bias that is nearest to bias.
	bias, bestBias rat
}

func (m exactModel) decision(row []rat) rat { return plus(inner(row, m.beta), m.bias) }
func (m exactModel) truth(row []rat) rat    { return plus(inner(row, m.best.beta), m.bestBias) }

func (m exactModel) square(beta []rat) rat {
	return inner(beta, mapped(m.k, func(row []rat) rat { return inner(row, beta) }))
}

func (m exactModel) objective(beta []rat) rat {
	return minus(over(m.square(beta), whole(2)), inner(beta, mapped(m.Y, whole)))
}

// overCopies sums a β over the points that equal point i and have its label.
func (m exactModel) overCopies(beta []rat, i int) rat {
	total := whole(0)
	for j, point := range m.points {
		if m.Y[j] == m.Y[i] && slices.EqualFunc(point, m.points[i], func(a, b rat) bool { return a.Cmp(b) == 0 }) {
			total = plus(total, beta[j])
		}
	}
	return total
}

func (m exactModel) checkDistances(t *testing.T, r *Reference, e *Errors) {
	m.within(t, "the bias's error", e.Bias, minus(m.bias, m.bestBias), m.bestBias, whole(1))
	objective, best := m.objective(m.beta), m.objective(m.best.beta)
	m.holds(t, "the objective", e.Objective, objective, anyWidth)
	m.within(t, "the objective's error", e.ObjectiveError, minus(objective, best), best, whole(1))

	var change, sums, diagonal, misses []rat
	for i, row := range m.k {
		change = append(change, minus(m.beta[i], m.best.beta[i]))
		sums = append(sums, abs(m.overCopies(m.best.beta, i)))
		diagonal = append(diagonal, row[i])
		misses = append(misses, over(abs(minus(m.decision(row), m.truth(row))), most(abs(m.truth(row)), whole(1))))
	}
	m.holds(t, "the decisions' error", e.Decisions, most(misses...), anyWidth)
	if unit := most(diagonal...); unit.Sign() > 0 {
		squared := audit.Range{Low: e.Weights.Low.MulDown(e.Weights.Low), High: e.Weights.High.Mul(e.Weights.High)}
		m.within(t, "w's squared error", squared, m.square(change), m.square(m.best.beta), over(whole(1), unit))
	}
	if r.SumsUnique != Unique {
		return
	}
	for i := range m.Y {
		m.within(t, "an α's error", e.Alpha[i], m.overCopies(change, i), sums[i], most(sums...))
		own := m.overCopies(m.beta, i)
		if slices.Contains(e.Gained, i) && (sums[i].Sign() != 0 || own.Sign() == 0) ||
			slices.Contains(e.Lost, i) && (sums[i].Sign() == 0 || own.Sign() != 0) {
			t.Fatalf("point %d is not gained (%v) or lost (%v): %v", i, e.Gained, e.Lost, m.sample)
		}
	}
}

func (m exactModel) checkOptimality(t *testing.T, e *Errors) {
	zero, unit := whole(0), whole(1)
	sizes := mapped(m.alpha, abs)
	mass, largest := fold(sizes, plus), most(sizes...)
	if mass.Sign() == 0 {
		return
	}
	box, violation := zero, zero
	backward, residual := zero, zero
	loss := zero
	for i, row := range m.k {
		f := m.decision(row)
		slack := minus(times(f, whole(m.Y[i])), unit)
		weight := most(abs(row[i]), over(unit, largest))
		box = most(box, minus(zero, m.alpha[i]))
		toBound := []rat{times(most(m.alpha[i], zero), weight)}
		atCap := false
		if slack.Sign() < 0 {
			toBound = nil
		}
		if m.Costs != nil {
			room := minus(m.Costs[i], m.alpha[i])
			box = most(box, minus(zero, room))
			loss = plus(loss, times(m.Costs[i], most(minus(zero, slack), zero)))
			alpha, _ := m.alpha[i].Float64()
			atCap = alpha >= m.FloatCosts()[i]
			if slack.Sign() < 0 {
				toBound = []rat{times(most(room, zero), weight)}
			}
		}
		if slack.Sign() > 0 && m.alpha[i].Sign() <= 0 || slack.Sign() < 0 && atCap {
			continue
		}
		violation = most(violation, abs(slack))
		backward = most(backward, over(abs(slack), plus(inner(mapped(row, abs), sizes), plus(abs(m.bias), unit))))
		residual = most(residual, least(append(toBound, over(abs(slack), plus(abs(f), unit)))...))
	}
	equality := fold(m.beta, plus)
	infeasibility := most(over(abs(equality), mass), over(box, largest))
	m.holds(t, "Σyα", e.Equality, equality, anyWidth)
	m.holds(t, "the box's violation", e.Box, box, anyWidth)
	m.holds(t, "the infeasibility", e.Infeasibility, infeasibility, anyWidth)
	m.holds(t, "the violation", e.Violation, violation, anyWidth)
	m.holds(t, "the residual", e.Residual, residual, anyWidth)
	m.holds(t, "the backward error", e.Backward, most(backward, infeasibility), anyWidth)
	if m.Costs != nil {
		m.holds(t, "the gap", e.Gap, plus(plus(over(m.square(m.beta), whole(2)), loss), m.objective(m.beta)), anyWidth)
	}
}

func (m exactModel) checkPredictions(t *testing.T, rows [][]rat, predictions []Prediction) {
	agrees := func(claim int, decision rat) bool { return claim == 0 || claim > 0 == (decision.Sign() >= 0) }
	for i, row := range rows {
		if p := predictions[i]; !agrees(p.Model, m.decision(row)) || !agrees(p.Optimum, m.truth(row)) {
			t.Fatalf("point %d is predicted as %v: %v", i, p, m.sample)
		}
	}
}

// checkCounts holds Free, Capped and Ties to the oracle's only optimum.
func (s sample) checkCounts(t *testing.T, r *Reference, v vertex) {
	var inside, atCap, ties int
	for i, beta := range v.beta {
		onMargin := v.low.Cmp(v.high) == 0 && plus(v.sums[i], v.low).Cmp(whole(s.Y[i])) == 0
		isCapped := s.Costs != nil && abs(beta).Cmp(s.Costs[i]) == 0
		switch {
		case beta.Sign() != 0 && !isCapped:
			inside++
		case onMargin:
			ties++
		}
		if isCapped {
			atCap++
		}
	}
	exact := r.Free == inside && r.Capped == atCap && r.Ties == ties
	if r.Exact && !exact || r.Free > inside || r.Capped > atCap || r.Ties < ties {
		t.Fatalf("%d free, %d capped and %d ties, but the oracle has %d, %d and %d: %v",
			r.Free, r.Capped, r.Ties, inside, atCap, ties, s)
	}
}

// inBalls proves r's partition again in few bits, keeping few or no rows of K. It is nil if that fails.
func inBalls(t *testing.T, rng *rand.Rand, r *Reference) *Reference {
	d := *r.dual
	d.keptEntries = oneOf(rng, 0, 2*len(d.vars), mostKeptEntries)
	k := d.gram(oneOf(rng, 24, 40, 64, 200))
	o := d.certify(t.Context(), k, r.optimum.places)
	if o == nil {
		return nil
	}
	again := d.reference(t.Context(), k, o)
	again.unmerge(r.Problem, r.variableOf, d.alphaIsUnique(t.Context(), o, Limits{Digits: 30}))
	return again
}

func TestPropertyMeasuresHoldTheExactValues(t *testing.T) {
	forSeeds(t, 80, func(t *testing.T, rng *rand.Rand) string {
		s := randomSample(rng, 2+rng.IntN(4), oneOf(rng, kernel.Linear, kernel.Poly))
		k := s.kernelMatrix()
		vertices := allOptima(k, s.Y, s.Costs, whole(0))
		if vertices == nil {
			return "not separable"
		}
		best := oneOf(rng, vertices...)
		model := nearModel(rng, s, best)
		r, err := Prove(t.Context(), s.Problem, oneOf(rng, nil, model.Alpha), Limits{Digits: oneOf(rng, 3, 30)})
		if err != nil {
			t.Fatalf("%v: %v", err, s)
		}
		outcome := "in rationals"
		if rough := inBalls(t, rng, r); rough != nil && rng.IntN(3) > 0 {
			r, outcome = rough, "in balls"
		}
		s.checkAgainst(t, r, vertices, anyWidth)
		if r.AlphaUnique == Unique {
			s.checkCounts(t, r, best)
		}

		m := exactModel{sample: s, k: k, best: best, alpha: mapped(model.Alpha, fromFloat), bias: fromFloat(model.Bias)}
		m.bestBias = most(best.low, least(m.bias, best.high))
		for i, alpha := range m.alpha {
			m.beta = append(m.beta, times(alpha, whole(s.Y[i])))
		}
		e := r.Measure(t.Context(), model, 0)
		m.checkDistances(t, r, e)
		m.checkOptimality(t, e)
		m.checkPredictions(t, k, e.Predictions)

		// Midpoints are where a decision value is most likely exactly 0.
		midpoints := mapped(s.points, func(x []rat) []rat {
			other := oneOf(rng, s.points...)
			return mapped(upTo(len(x)), func(j int) rat { return over(plus(x[j], other[j]), whole(2)) })
		})
		_, each := r.Predict(t.Context(), newSample(midpoints, nil, s.Kernel, nil).X, upTo(len(midpoints)), []*Errors{e})
		m.checkPredictions(t, mapped(midpoints, func(z []rat) []rat {
			return mapped(s.points, func(x []rat) rat { return oracleKernel(s.Kernel, x, z) })
		}), each[0])
		return outcome
	})
}

// Under a low cap the proof may fail, but what it gives is true.
func TestPropertyLowCapsProveNothingFalse(t *testing.T) {
	forSeeds(t, 40, func(t *testing.T, rng *rand.Rand) string {
		s := randomSample(rng, 2+rng.IntN(3), oneOf(rng, kernel.RBF, kernel.ArcCos, kernel.Cosine))
		vertices := allOptima(s.kernelMatrix(), s.Y, s.Costs, s.tiny())
		r, err := Prove(t.Context(), s.Problem, nil, Limits{Digits: 3, MaxBits: oneOf(rng, 16, 30, 50, 80)})
		switch {
		case errors.Is(err, linalg.ErrNotProved):
			return "not proved"
		case errors.Is(err, ErrNotSeparable) != (vertices == nil):
			t.Fatalf("the error is %v, and the oracle has %d optima: %v", err, len(vertices), s)
		case err != nil:
			return "not separable"
		}
		s.checkAgainst(t, r, vertices, 3)
		return outcomeOf(r)
	})
}

// Without c₀, points on the axes make the sigmoid kernel semidefinite, and singular if
// some are opposite. The cosine kernel is singular along rays.
func TestPropertyStructuralZerosAreNoObstacle(t *testing.T) {
	forSeeds(t, 30, func(t *testing.T, rng *rand.Rand) string {
		k := kernel.Kernel{Name: oneOf(rng, kernel.Sigmoid, kernel.Sigmoid, kernel.Cosine), Gamma: whole(1), Coef0: whole(0)}
		y := []int{1, -1, oneOf(rng, 1, -1), oneOf(rng, 1, -1), 1}
		points := make([][]rat, len(y))
		for i := range points {
			axis, length := rng.IntN(3), oneOf(rng, -1, -1, 0, 1, 1)
			if k.Name == kernel.Cosine {
				length *= 1 + rng.IntN(2)
			}
			points[i] = slices.Repeat([]rat{whole(0)}, 3)
			points[i][axis] = whole(length * (1 + axis))
		}
		s := newSample(points, y, k, randomCosts(rng, len(y), oneOf(rng, whole(1), whole(10))))
		r, err := Prove(t.Context(), s.Problem, nil, Limits{Digits: 30})
		if err != nil {
			t.Fatalf("%v: %v", err, s)
		}
		s.checkAgainst(t, r, allOptima(s.kernelMatrix(), s.Y, s.Costs, s.tiny()), 30)
		return outcomeOf(r)
	})
}

// Five points lie on the margin, where only four can be independent.
func TestMoreTiesThanTheCosineKernelHasFeatures(t *testing.T) {
	point := func(x, y, z int) []rat { return []rat{whole(x), whole(y), whole(z)} }
	points := [][]rat{point(1, 0, 0), point(0, 4, 0), point(-2, 0, 0), point(0, 0, 0), point(0, 0, -3)}
	costs := mapped([]int{1, 2, 2, 1, 3}, whole)
	s := newSample(points, []int{1, -1, 1, 1, 1}, kernel.Kernel{Name: kernel.Cosine}, costs)
	r, err := Prove(t.Context(), s.Problem, nil, Limits{Digits: 30})
	if err != nil {
		t.Fatal(err)
	}
	s.checkAgainst(t, r, allOptima(s.kernelMatrix(), s.Y, s.Costs, s.tiny()), 30)
}

// More support vectors than a block has rows are combined through the features.
func TestLowRankProductsAgreeWithTheRows(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	points := mapped(upTo(2*blockRows), func(int) []rat {
		return []rat{big.NewRat(rng.Int64N(1e6), 30), fromFloat(math.Ldexp(rng.NormFloat64(), -20))}
	})
	s := newSample(points, slices.Repeat([]int{1, -1}, blockRows), kernel.Kernel{Name: kernel.Linear}, nil)
	d, _ := merge(t.Context(), s.Problem)
	beta := mapped(points, func([]rat) rat { return big.NewRat(rng.Int64N(100)+1, 7) })
	rounded := d.gram(60).combine(t.Context(), mapped(beta, func(b rat) ball { return precision.FromRat(b, 60) }))
	exact := d.surrogate(t.Context()).combine(t.Context(), beta)
	for i, row := range s.kernelMatrix() {
		want := inner(row, beta)
		s.holds(t, "a sum", rounded[i], want, 10)
		if exact[i].Cmp(want) != 0 {
			t.Fatalf("sum %d is %v, want %v", i, exact[i], want)
		}
	}
}
