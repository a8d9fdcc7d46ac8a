package svm

import (
	"context"
	"math/big"
	"math/rand/v2"
	"slices"

	"github.com/truedigits/truedigits/precision"
)

// search is a primal active-set method on the dual problem. β is always feasible.
// The basis is a set of points on the margin that are affinely independent in
// feature space, so a singular K is no obstacle. Unlike SMO's, its number of
// steps does not grow with the condition number.
type search[T any] struct {
	numbers[T]
	vars     []variable
	kernel   *shifted[T]
	capacity []T // nil for the hard margin

	beta    []T
	bias    T
	basis   []int
	inBasis []bool
	columns [][]T     // of the basis
	factor  factor[T] // of the kernel on the basis
	outside []T       // Σ βⱼ·(column j) outside the basis, less the targets
}

// guess is what a search found. Any of it may be wrong.
type guess struct {
	places []place
	// ray, if not nil, is a basis and one more variable, along which α seems unbounded.
	ray []int
	// beta starts the next search, or is nil.
	beta []*big.Float
	// tooManyFree says that the search gave up for lack of memory.
	tooManyFree bool
}

const (
	// poolSize is how many candidates of each direction a round picks from.
	poolSize = 24
	// mostStalls is how many rounds in a row may fail to lower the objective.
	mostStalls = 24
)

// runSearch first makes a basis of the free β of the start. Each round then prices all
// the variables, and enters the worst violators of a small pool one by one. It ends when
// none is left, or when rounding keeps the objective from falling.
func runSearch[T any](ctx context.Context, d *dual, k *shifted[T], start []*big.Float) guess {
	s := newSearch(ctx, d, k, start)
	tolerance := s.tolerance()
	for i := range s.vars {
		if s.placeOf(i, precision.Bound{}) == free && !s.enter(ctx, i, tolerance) {
			return s.guess(append(s.basis, i))
		}
		if len(s.basis) > d.mostFree() {
			return guess{places: s.guess(nil).places, tooManyFree: true}
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	mostRounds := 100 + 4*len(s.vars) // a guard against cycles, far above what a search needs
	stalls := 0
	var best T
	for round := 0; round < mostRounds && stalls < mostStalls && ctx.Err() == nil; round++ {
		if len(s.basis) > d.mostFree() {
			return guess{places: s.guess(nil).places, tooManyFree: true}
		}
		pool, objective := s.price()
		if len(pool) == 0 {
			break
		}
		stalls++
		if round == 0 || s.less(objective, best) {
			best, stalls = objective, 0
		}
		for range 2 * poolSize {
			tolerance := s.tolerance()
			ranked := s.violators(pool, mapped(pool, s.residual), tolerance)
			if len(ranked) == 0 || ctx.Err() != nil {
				break
			}
			i := ranked[0]
			if stalls > 1 { // chance breaks a cycle of degenerate steps
				i = ranked[random.IntN(len(ranked))]
			}
			if !s.enter(ctx, i, tolerance) {
				return s.guess(append(s.basis, i))
			}
		}
	}
	return s.guess(nil)
}

func newSearch[T any](ctx context.Context, d *dual, k *shifted[T], start []*big.Float) *search[T] {
	n := len(d.vars)
	s := &search[T]{numbers: k.numbers, vars: d.vars, kernel: k, bias: k.zero, inBasis: make([]bool, n)}
	s.factor.numbers = s.numbers
	s.beta = slices.Repeat([]T{s.zero}, n)
	s.outside = mapped(d.vars, func(v variable) T { return s.signed(-v.target, s.one) })
	if !d.hardMargin() {
		s.capacity = mapped(d.vars, func(v variable) T { return s.fromRat(v.capacity) })
	}
	if start != nil {
		s.beta = mapped(start, s.from)
		s.balance()
	}
	for i, b := range s.beta {
		if s.sign(b) != 0 && ctx.Err() == nil {
			s.addScaled(s.outside, b, k.row(ctx, i))
		}
	}
	return s
}

// balance restores Σβ = 0, which held only to a lower precision, by lowering
// some α of the heavier class: free ones if they suffice.
func (s *search[T]) balance() {
	excess := s.dot(s.beta, slices.Repeat([]T{s.one}, len(s.beta)))
	heavier := s.sign(excess)
	for _, from := range []place{free, capped} {
		for i, b := range s.beta {
			if s.vars[i].y != heavier || s.placeOf(i, precision.Bound{}) != from {
				continue
			}
			if rest := s.sub(b, excess); s.sign(rest) != -heavier {
				s.beta[i] = rest
				return
			}
			s.beta[i] = s.zero
			excess = s.sub(excess, b)
		}
	}
}

func (s *search[T]) mass() (total precision.Bound) {
	for _, b := range s.beta {
		total = total.Add(s.size(b))
	}
	return total
}

// tolerance is the noise in a residual.
func (s *search[T]) tolerance() precision.Bound {
	return s.mass().Mul(s.kernel.scale).Add(precision.Pow2(0)).Mul(s.noise())
}

// price returns the worst violators of each direction, and twice the objective.
func (s *search[T]) price() (pool []int, objective T) {
	residuals := slices.Clone(s.outside)
	for k, j := range s.basis {
		s.addScaled(residuals, s.beta[j], s.columns[k])
	}
	objective = s.zero
	for i, v := range s.vars {
		objective = s.add(objective, s.mul(s.beta[i], s.sub(residuals[i], s.signed(v.target, s.one))))
		residuals[i] = s.add(residuals[i], s.bias)
	}
	taken := map[int]int{}
	for _, i := range s.violators(upTo(len(s.vars)), residuals, s.tolerance()) {
		direction := s.sign(residuals[i])
		taken[direction]++
		if taken[direction] <= poolSize {
			pool = append(pool, i)
		}
	}
	return pool, objective
}

// violators lists the candidates that can move downhill, steepest first.
func (s *search[T]) violators(candidates []int, residuals []T, tolerance precision.Bound) []int {
	var found []int
	slopes := mapped(residuals, s.size)
	for k, i := range candidates {
		if s.inBasis[i] || !tolerance.Less(slopes[k]) {
			continue
		}
		if room, _ := s.room(i, -s.sign(residuals[k])); s.sign(room) > 0 {
			found = append(found, k)
		}
	}
	slices.SortFunc(found, func(a, b int) int { return s.sign(s.sub(s.abs(residuals[b]), s.abs(residuals[a]))) })
	return picked(candidates, found)
}

func (s *search[T]) abs(x T) T { return s.signed(s.sign(x), x) }

// placeOf takes an α within a distance of a bound to be at it.
func (s *search[T]) placeOf(i int, distance precision.Bound) place {
	below, _ := s.room(i, -s.vars[i].y)
	above, bounded := s.room(i, s.vars[i].y)
	switch {
	case bounded && !distance.Less(s.size(above)) && s.less(above, below):
		return capped
	case !distance.Less(s.size(below)):
		return atZero
	}
	return free
}

func (s *search[T]) guess(ray []int) guess {
	g := guess{places: make([]place, len(s.vars)), ray: ray}
	near := s.mass().Mul(s.noise())
	for i := range g.places {
		g.places[i] = s.placeOf(i, near)
	}
	g.beta = mapped(s.beta, s.toBig)
	if slices.Contains(g.beta, nil) {
		g.beta = nil
	}
	return g
}
