package linalg

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/precision"
)

const (
	// firstBits is enough for the first Newton step from a float64 guess.
	firstBits = 112
	// maxIdlePasses in a row without progress are a stall.
	maxIdlePasses = 4
)

// solver raises the precision and improves the candidates of one symmetric
// eigenproblem until the certificate meets the goal.
type solver struct {
	goal
	source   Source
	options  Options
	encloser *encloser
	// improve is refine and fallback is jacobi, unless a test spoils them.
	improve  func(context.Context, *candidates) *fixed.Matrix
	fallback func(context.Context, *fixed.Matrix, int) *fixed.Matrix
}

// newSolver prepares to solve a. With gram, a is the Gram matrix of an SVD.
func newSolver(a Source, o Options, gram bool) (*solver, error) {
	if o.Digits < 0 || o.MaxBits < 0 {
		return nil, errors.New("linalg: Digits and MaxBits must not be negative")
	}
	return &solver{
		goal: newGoal(a, o, gram), source: a, options: o, encloser: newEncloser(a),
		improve: refine, fallback: jacobi,
	}, nil
}

// enclosure returns the matrix with a radius of about 2^−bits of its norm.
func (s *solver) enclosure(ctx context.Context, bits int) (*Matrix, error) {
	likely := min(s.maxBits, max(bits+bits/4, s.toleranceBits+96))
	a := s.encloser.at(ctx, bits, likely, s.maxBits)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case a.rad.IsInf():
		return nil, fmt.Errorf("%w: the matrix has an entry that is not finite", ErrNotProved)
	}
	return a, nil
}

// candidates are vectors with what the certificate says about them.
type candidates struct {
	*residuals
	blocks []block
	proved bool
	bits   int
	madeAt int // the precision of the step that made them
	scale  int // the matrix's norm is below 2^scale
}

// examine runs the certificate on v at the given precision.
func (s *solver) examine(ctx context.Context, v *fixed.Matrix, bits int) (*candidates, error) {
	a, err := s.enclosure(ctx, bits)
	if err != nil {
		return nil, err
	}
	c := &candidates{bits: bits, madeAt: bits}
	if !a.IsZero() {
		c.scale = s.encloser.norm.Add(a.rad).Exp()
	}
	c.residuals = measure(ctx, a.roundTo(c.scale-bits), v, c.scale-bits)
	c.blocks, c.proved = certify(ctx, c.residuals, s.resolution, max(s.toleranceBits, 24)+2*s.sizeBits+8)
	return c, ctx.Err()
}

func (s *solver) solve(ctx context.Context) (*proof, error) {
	v, err := s.guess(ctx)
	if err != nil {
		return nil, err
	}
	bits, useJacobi := min(firstBits, s.maxBits), false
	madeAt := bits
	var watch stallWatch
	for {
		c, err := s.examine(ctx, v, bits)
		if err != nil {
			return nil, err
		}
		if c.madeAt = madeAt; c.proved && s.accepts(c) {
			return s.conclude(c, false)
		}
		s.countZeros(ctx, c, s.source.SameRank, s.options.Accept != nil)
		plan := s.assess(c)
		stalled := watch.stalled(c) || !c.nearUnit()
		final := plan.finished || bits >= s.maxBits && (plan.settled || stalled)
		if c.proved && final {
			return s.conclude(c, true)
		}
		if s.options.Progress != nil {
			s.options.Progress(plan.done)
		}

		if stalled && (useJacobi || s.n > maxJacobiSize) {
			return nil, fmt.Errorf("%w: the solver stalled at %d bits", ErrNotProved, bits)
		}
		if stalled {
			useJacobi, watch = true, stallWatch{}
		}
		if useJacobi {
			bits = max(bits, plan.neededBits)
			a, err := s.enclosure(ctx, bits)
			if err != nil {
				return nil, err
			}
			v, madeAt = s.fallback(ctx, a.mid, bits), bits
		} else {
			v, madeAt, bits = s.improve(ctx, c), bits, plan.nextBits
		}
	}
}

// guess returns float64 eigenvectors as rows: the caller's, or else gonum's.
func (s *solver) guess(ctx context.Context) (*fixed.Matrix, error) {
	a, err := s.enclosure(ctx, min(firstBits, s.maxBits))
	if err != nil {
		return nil, err
	}
	if s.options.Guess != nil {
		if q := s.options.Guess(); q != nil {
			v := FromFloats(q.T(), guessBits)
			if rows, cols := v.Dims(); rows == s.n && cols == s.n && !v.rad.IsInf() {
				return v.mid, nil
			}
		}
	}
	if v := approxEigenvectors(ctx, mat.NewSymDense(s.n, a.mid.Floats(-a.mid.Top()))); v != nil {
		return v, nil
	}
	return Identity(s.n).mid, ctx.Err()
}

func (s *solver) accepts(c *candidates) bool {
	if s.options.Accept == nil {
		return false
	}
	p, err := s.conclude(c, false)
	return err == nil && s.options.Accept(p.Values)
}

// atNoise reports whether a block's residuals are as small as the precision allows.
func (c *candidates) atNoise(b *block) bool { return !c.noise(b).Less(b.residual) }

// foundNothing reports whether the last step took a block's residuals down to its
// own noise. If the block holds zero, its values then lie at an unknown depth.
func (c *candidates) foundNothing(b *block) bool {
	return !c.noise(b).Scale(c.bits - c.madeAt).Less(b.residual)
}

func (c *candidates) noise(b *block) precision.Bound {
	perVector := c.drift.Max(precision.BoundOf(float64(len(c.norms))).Scale(c.unit)).Scale(3)
	return perVector.Mul(precision.BoundOf(float64(b.size())).Sqrt())
}

// nearUnit reports whether the candidates' norms allow a Newton step.
func (c *candidates) nearUnit() bool {
	for j := range c.norms {
		if square := c.squares.Float(j, 0, 0); !(0.5 < square && square < 2) {
			return false
		}
	}
	return true
}

// stallWatch notices passes that raise neither the precision nor the accuracy.
// The accuracy is bounded at each precision, so the passes end.
type stallWatch struct{ bits, best, idle int }

func (w *stallWatch) stalled(c *candidates) bool {
	lack := func(err precision.Bound, unit int) int { return min(max(err.Exp()-unit, 0), c.bits) }
	total := 0
	for _, b := range c.blocks {
		for _, norm := range c.norms[b.From:b.To] {
			total += lack(norm, c.unit) + lack(b.skew, -c.bits)
		}
	}
	if w.idle++; c.bits > w.bits || total < w.best-4 {
		*w = stallWatch{bits: c.bits, best: total}
	}
	return w.idle >= maxIdlePasses
}
