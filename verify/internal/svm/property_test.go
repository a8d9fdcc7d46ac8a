package svm

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/certify"
	"github.com/truedigits/truedigits/verify/internal/certify/certifytest"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/kernel"
	"github.com/truedigits/truedigits/verify/internal/soak"
)

// forSeeds runs a property, and logs how often each outcome came up.
func forSeeds(t *testing.T, quick int, property func(t *testing.T, rng *rand.Rand) (outcome string)) {
	outcomes := map[string]int{}
	soak.Each(t, quick, func(t *testing.T, rng *rand.Rand) { outcomes[property(t, rng)]++ })
	t.Log(outcomes)
}

// sample is a problem with its points in rationals.
type sample struct {
	Problem
	points [][]rat
}

func (s sample) String() string {
	return fmt.Sprintf("%v, C %v, points %v, labels %v", s.Kernel, s.Costs, s.points, s.Y)
}

func newSample(points [][]rat, y []int, k kernel.Kernel, costs []rat) sample {
	entries := slices.Concat(points...)
	x, _ := exact.FromRats(len(points), len(points[0]), entries)
	floats := mapped(entries, func(x rat) float64 { f, _ := x.Float64(); return f })
	return sample{Problem{x, mat.NewDense(len(points), len(points[0]), floats), y, k, costs}, points}
}

func oneOf[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

func fromFloat(x float64) rat { return new(big.Rat).SetFloat64(x) }

// randomSample is mostly on a small grid, where ties, copies and dependence are the rule.
func randomSample(rng *rand.Rand, n int, name string) sample {
	k := kernel.Kernel{Name: name, Gamma: oneOf(rng, whole(1), big.NewRat(1, 3), fromFloat(0.1)), Coef0: whole(rng.IntN(2)), Degree: 1 + rng.IntN(3)}
	costs := []rat{nil, whole(1), whole(1), whole(2), big.NewRat(1, 2), big.NewRat(1, 10), fromFloat(1e-3), whole(100), fromFloat(1e12)}
	steps, offsets := []rat{whole(1), whole(1), big.NewRat(1, 10), fromFloat(0.1)}, []rat{whole(0)}
	if k.Rational() {
		costs = append(costs, fromFloat(1e100))
		steps, offsets = append(steps, whole(1), whole(1000), fromFloat(1e-30)), append(offsets, whole(0), whole(0), whole(20000), whole(1e15))
	}
	dim, width, noisy := 1+rng.IntN(3), 2+rng.IntN(2+n/4), rng.IntN(5) == 0
	step, offset, flip := oneOf(rng, steps...), oneOf(rng, offsets...), oneOf(rng, 0, 0.1, 0.5)
	points, y := make([][]rat, n), make([]int, n)
	for i := range points {
		side := 0
		for range dim {
			at := rng.IntN(width) - width/2
			entry := plus(times(whole(at), step), offset)
			if side += at; noisy {
				entry = plus(entry, times(step, fromFloat(math.Round(rng.NormFloat64()*1024)/1024)))
			}
			points[i] = append(points[i], entry)
		}
		if y[i] = 1; side < 0 != (rng.Float64() < flip) {
			y[i] = -1
		}
	}
	if !slices.Contains(y, -y[0]) {
		y[0] = -y[0]
	}
	return newSample(points, y, k, randomCosts(rng, n, oneOf(rng, costs...)))
}

// randomCosts are all c or, one time in three, small multiples of it.
func randomCosts(rng *rand.Rand, n int, c rat) []rat {
	if c == nil {
		return nil
	}
	most := oneOf(rng, 1, 1, 3)
	return mapped(upTo(n), func(int) rat { return times(c, whole(1+rng.IntN(most))) })
}

func (s sample) kernelMatrix() [][]rat {
	return mapped(s.points, func(x []rat) []rat {
		return mapped(s.points, func(z []rat) rat { return oracleKernel(s.Kernel, x, z) })
	})
}

// tiny is 0 where the oracle is exact, and else far above its error.
func (s sample) tiny() rat {
	if s.Kernel.Rational() {
		return whole(0)
	}
	return fromFloat(math.Ldexp(1, -oracleBits*5/8))
}

// holds checks that a ball holds the truth and has the digits.
func (s sample) holds(t *testing.T, name string, got ball, want rat, digits int) {
	t.Helper()
	if !got.IsFinite() && digits == anyWidth {
		return
	}
	miss := minus(ratOf(got), want)
	rad, _ := got.Rad().Big().Rat(nil)
	if !got.IsFinite() || miss.Abs(miss).Cmp(plus(rad, s.tiny())) > 0 {
		t.Fatalf("%s is %v, which misses %v: %v", name, got, precision.FromRat(want, 200), s)
	}
	scale := got.MinAbs()
	if got.Sign() == 0 {
		scale = precision.Pow2(0)
	}
	if got.Rad().Div(scale).Log10() > -float64(digits) {
		t.Fatalf("%s is %v, which lacks %d digits: %v", name, got, digits, s)
	}
}

func (s sample) checkAgainst(t *testing.T, r *Reference, vertices []vertex, digits int) {
	v, y := vertices[0], mapped(s.Y, whole)
	square := inner(v.beta, v.sums)
	s.holds(t, "the objective", r.Objective, minus(over(square, whole(2)), inner(v.beta, y)), digits)
	s.holds(t, "‖w‖²", r.Norm.Square(1000), square, digits-1)
	s.holds(t, "the bias", r.Bias, over(plus(v.low, v.high), whole(2)), digits)
	for j, w := range r.Weights {
		s.holds(t, "a weight", w, inner(v.beta, mapped(s.points, func(x []rat) rat { return x[j] })), digits)
	}
	differ := func(a, b rat) bool { d := minus(a, b); return d.Abs(d).Cmp(s.tiny()) > 0 }
	unique := !slices.ContainsFunc(vertices, func(u vertex) bool {
		return !slices.EqualFunc(u.beta, v.beta, func(a, b rat) bool { return !differ(a, b) })
	})
	for claim, truth := range map[*Uniqueness]bool{&r.AlphaUnique: unique, &r.BiasUnique: !differ(v.low, v.high)} {
		if *claim == Undecided && r.Exact || *claim != Undecided && (*claim == Unique) != truth {
			t.Fatalf("α is %s and the bias %s, but the oracle has %v and %v to %v: %v", r.AlphaUnique, r.BiasUnique, unique, v.low, v.high, s)
		}
	}
	if r.BiasUnique == NotUnique {
		s.holds(t, "the least bias", r.LowBias, v.low, digits)
		s.holds(t, "the greatest bias", r.HighBias, v.high, digits)
	}
	for i := 0; unique && i < len(y); i++ {
		s.holds(t, fmt.Sprint("α ", i), r.Alpha[i], times(v.beta[i], y[i]), digits)
	}
}

// checkKKT proves the exact optimum behind a reference again, on the oracle's kernel.
func (s sample) checkKKT(t *testing.T, r *Reference, k [][]rat) vertex {
	v := vertex{beta: mapped(upTo(len(s.Y)), func(i int) rat { return times(r.optimum.exact.beta[r.variableOf[i]], r.share(i)) })}
	if fold(v.beta, plus).Sign() != 0 || !v.isOptimal(k, s.Y, s.Costs, whole(0)) {
		t.Fatalf("%v is not optimal: %v", v.beta, s)
	}
	for i, beta := range v.beta {
		s.holds(t, "α", r.Alpha[i], times(beta, whole(s.Y[i])), 30)
	}
	return v
}

func outcomeOf(r *Reference) string {
	return fmt.Sprintf("[α %s, bias %s, ties %v]", r.AlphaUnique, r.BiasUnique, r.Ties > 0)
}

// secondOpinion has the checker of certificates prove the optimum again, where it can.
func secondOpinion(t *testing.T, r *Reference, digits int) {
	if r.Problem.Kernel.Rational() {
		certifytest.Holds(t, func(ctx context.Context) (*certify.File, error) { return certify.SVM(ctx, r.Claims(digits)) })
	}
}

func TestPropertyReferenceMatchesEveryPartition(t *testing.T) {
	forSeeds(t, 150, func(t *testing.T, rng *rand.Rand) string {
		name, most := oneOf(rng, kernel.Linear, kernel.Linear, kernel.Linear, kernel.Poly, kernel.Poly, kernel.RBF, kernel.ArcCos), 6
		if name == kernel.RBF || name == kernel.ArcCos {
			most = 5
		}
		s, digits := randomSample(rng, 2+rng.IntN(most-1), name), oneOf(rng, 30, 30, 60)
		k := s.kernelMatrix()
		vertices := allOptima(k, s.Y, s.Costs, s.tiny())
		r, err := Prove(t.Context(), s.Problem, nil, Limits{Digits: digits})
		switch {
		case vertices == nil && errors.Is(err, ErrNotSeparable):
			return "not separable"
		case vertices == nil || err != nil:
			t.Fatalf("the error is %v, and the oracle has %d optima: %v", err, len(vertices), s)
		}
		if s.checkAgainst(t, r, vertices, digits); r.Exact && s.Kernel.Rational() {
			s.checkKKT(t, r, k)
		}
		secondOpinion(t, r, digits)
		return outcomeOf(r)
	})
}

func TestPropertyLargerProblemsAreProved(t *testing.T) {
	forSeeds(t, 60, func(t *testing.T, rng *rand.Rand) string {
		s := randomSample(rng, 7+rng.IntN(40), oneOf(rng, kernel.Linear, kernel.Linear, kernel.Poly, kernel.RBF, kernel.ArcCos))
		r, err := Prove(t.Context(), s.Problem, nil, Limits{Digits: 30})
		switch {
		case errors.Is(err, ErrNotSeparable) && s.Costs == nil:
			return "not separable"
		case err != nil || r.Exact && r.AlphaUnique == Undecided:
			t.Fatalf("%v: %v", err, s)
		case r.Exact && s.Kernel.Rational():
			v := s.checkKKT(t, r, s.kernelMatrix())
			if o := r.dual.certify(t.Context(), r.dual.gram(r.Bits), r.optimum.places); o != nil { // balls must agree
				inBalls := r.dual.reference(t.Context(), r.gram, o)
				inBalls.unmerge(s.Problem, r.variableOf, Undecided)
				inBalls.AlphaUnique = Undecided
				s.checkAgainst(t, inBalls, []vertex{v}, -1000)
			}
		}
		secondOpinion(t, r, 30)
		return outcomeOf(r)
	})
}

// Points on two lines through the origin make the arc-cosine kernel singular.
func TestPropertyDependentArcCosPoints(t *testing.T) {
	forSeeds(t, 20, func(t *testing.T, rng *rand.Rand) string {
		points, y := make([][]rat, 5), []int{1, -1, 1, 1, oneOf(rng, 1, 1, -1)}
		for i := range points {
			length := oneOf(rng, -2, -1, 0, 1, 1, 2, 2, 3, 4)
			points[i] = []rat{whole(length), whole(length * oneOf(rng, 0, 0, 0, 1))}
		}
		s := newSample(points, y, kernel.Kernel{Name: kernel.ArcCos}, randomCosts(rng, len(y), oneOf(rng, whole(1), whole(10))))
		r, err := Prove(t.Context(), s.Problem, nil, Limits{Digits: 30})
		if err != nil {
			t.Fatalf("%v: %v", err, s)
		}
		vertices := allOptima(s.kernelMatrix(), s.Y, s.Costs, s.tiny())
		s.checkAgainst(t, r, vertices, 30)
		return fmt.Sprint("dependent ties ", r.optimum.dependent)
	})
}

// The certificates must refuse, or enclose the truth, whatever partition they get.
func TestPropertyCertificatesAreSoundForAnyPartition(t *testing.T) {
	forSeeds(t, 60, func(t *testing.T, rng *rand.Rand) string {
		s := randomSample(rng, 2+rng.IntN(3), oneOf(rng, kernel.Linear, kernel.Poly))
		for _, point := range s.points { // near ties are where a wrong partition almost passes
			point[0] = plus(point[0], fromFloat(math.Ldexp(float64(rng.IntN(3)-1), -50)))
		}
		s = newSample(s.points, s.Y, s.Kernel, s.Costs)
		vertices := allOptima(s.kernelMatrix(), s.Y, s.Costs, whole(0))
		d, variableOf := merge(t.Context(), s.Problem)
		k, outcome := d.gram(oneOf(rng, 40, 60, 100, 300)), "refused all"
		for code := range int(math.Pow(3, float64(len(d.vars)))) {
			places := make([]place, len(d.vars))
			for i := range places {
				places[i], code = place(code%3), code/3
			}
			if s.Costs == nil && slices.Contains(places, capped) {
				continue
			}
			optima := []*optimum{d.certify(t.Context(), k, places)}
			if o := d.certifyExactly(t.Context(), d.surrogate(t.Context()), places); o != nil {
				optima = append(optima, o.enclose(places, k.prec()))
			}
			for _, o := range slices.DeleteFunc(optima, func(o *optimum) bool { return o == nil }) {
				if vertices == nil {
					t.Fatalf("an unbounded problem was certified: %v", s)
				}
				r := d.reference(t.Context(), k, o)
				r.unmerge(s.Problem, variableOf, d.alphaIsUnique(t.Context(), o, Limits{Digits: 30}))
				if s.checkAgainst(t, r, vertices, -1000); o.violated {
					outcome = "enclosed from a wrong partition"
				} else if outcome == "refused all" {
					outcome = "enclosed"
				}
			}
		}
		return outcome
	})
}
