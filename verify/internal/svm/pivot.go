package svm

// One step of the active-set method.

import (
	"context"
	"slices"

	"github.com/truedigits/truedigits/precision"
)

// residual is f(xᵢ) − target, the objective's slope along βᵢ if the basis follows.
func (s *search[T]) residual(i int) T {
	return s.add(s.add(s.outside[i], s.bias), s.dot(s.basisRow(i), picked(s.beta, s.basis)))
}

func (s *search[T]) basisRow(i int) []T {
	return mapped(s.columns, func(column []T) T { return column[i] })
}

// room is how far βᵢ can move in a direction, ±1.
func (s *search[T]) room(i, direction int) (length T, bounded bool) {
	alpha := s.signed(s.vars[i].y, s.beta[i])
	if direction == s.vars[i].y {
		if s.capacity == nil {
			return s.one, false
		}
		alpha = s.sub(s.capacity[i], alpha)
	}
	if s.sign(alpha) < 0 {
		return s.zero, true
	}
	return alpha, true
}

// bound is where βᵢ ends if it moves in a direction.
func (s *search[T]) bound(i, direction int) T {
	if direction == s.vars[i].y {
		return s.signed(direction, s.capacity[i])
	}
	return s.zero
}

// enter moves βᵢ downhill, with the basis following so that it stays on the
// margin, until i joins the basis or meets a bound. Members of the basis that meet
// a bound on the way leave it. If nothing stops the move, enter returns false.
func (s *search[T]) enter(ctx context.Context, i int, tolerance precision.Bound) bool {
	column, start := s.kernel.row(ctx, i), s.beta[i]
	for ctx.Err() == nil {
		residual := s.add(s.residual(i), s.mul(column[i], s.sub(s.beta[i], start))) // outside still has βᵢ at start
		if len(s.basis) == 0 {
			s.bias = s.sub(s.bias, residual)
			s.join(i, start, column, nil, column[i])
			return true
		}
		direction := -s.sign(residual)
		if !tolerance.Less(s.size(residual)) { // level ground: an α off its bounds heads for 0
			direction, residual = -s.vars[i].y, s.zero
		}
		e := s.factor.extend(s.basisRow(i), column[i])
		step, ok := s.stepLength(i, direction, residual, e)
		if !ok {
			return false
		}
		change := s.signed(direction, step.length)
		s.beta[i] = s.add(s.beta[i], change)
		s.bias = s.add(s.bias, s.mul(change, e.shift))
		for k, j := range s.basis {
			s.beta[j] = s.sub(s.beta[j], s.mul(change, e.u[k]))
		}
		switch step.stop {
		case atMargin:
			s.join(i, start, column, e.row, e.pivot)
			return true
		case atOwnBound:
			s.beta[i] = s.bound(i, direction)
			s.addScaled(s.outside, s.sub(s.beta[i], start), column)
			return true
		}
		s.leave(step.stop, -direction*s.sign(e.u[step.stop]))
	}
	return true
}

// step is a length, and what ends it: a position in the basis, or one of these.
type step[T any] struct {
	length T
	stop   int
}

const (
	atMargin = -1 - iota
	atOwnBound
)

func (s *search[T]) stepLength(i, direction int, residual T, e extension[T]) (shortest step[T], bounded bool) {
	offer := func(length T, stop int) {
		if !bounded || s.less(length, shortest.length) {
			shortest, bounded = step[T]{length, stop}, true
		}
	}
	if room, ok := s.room(i, direction); ok {
		offer(room, atOwnBound)
	}
	spread := precision.Pow2(0)
	for _, u := range e.u {
		spread = spread.Add(s.size(u))
	}
	noise := s.noise().Mul(spread)
	for k, u := range e.u {
		if room, ok := s.room(s.basis[k], -direction*s.sign(u)); ok && noise.Less(s.size(u)) {
			offer(s.div(room, s.signed(s.sign(u), u)), k)
		}
	}
	if s.sign(e.pivot) > 0 && noise.Mul(spread).Mul(s.kernel.scale).Less(s.size(e.pivot)) {
		offer(s.div(s.signed(-direction, residual), e.curvature), atMargin)
	}
	return shortest, bounded
}

// join adds i, whose β was start when it was last counted as outside, to the basis.
func (s *search[T]) join(i int, start T, column, row []T, pivot T) {
	s.addScaled(s.outside, s.neg(start), column)
	s.factor.append(row, pivot)
	s.basis = append(s.basis, i)
	s.columns = append(s.columns, column)
	s.inBasis[i] = true
}

// leave takes position k out of the basis, at its bound in a direction.
func (s *search[T]) leave(k, direction int) {
	j := s.basis[k]
	s.beta[j] = s.bound(j, direction)
	s.inBasis[j] = false
	s.addScaled(s.outside, s.beta[j], s.columns[k])
	s.factor.remove(k)
	s.basis = slices.Delete(s.basis, k, k+1)
	s.columns = slices.Delete(s.columns, k, k+1)
}
