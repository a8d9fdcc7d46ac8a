package refine

import (
	"context"
	"errors"
	"fmt"
	"math/bits"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg/internal/certificate"
	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/linalg/internal/rank"
	"github.com/truedigits/truedigits/precision"
)

// Options are those of package linalg, which describes them.
type Options struct {
	MaxBits  int
	Separate bool
	Guess    func() mat.Matrix
	Accept   func(values []precision.Ball) bool
	Progress func(done float64)
}

// ErrStalled is the error of a solver whose candidates stopped getting better.
var ErrStalled = errors.New("the solver stalled")

// Solver raises the precision and improves the candidates of one eigenproblem
// until the prover is content.
type Solver struct {
	// Step and Fallback make better candidates. Tests replace them.
	Step     func(context.Context, *Pass) *fixed.Matrix
	Fallback func(ctx context.Context, a *fixed.Matrix, bits int) *fixed.Matrix

	prover  *certificate.Prover
	options Options
	cap     precisionCap
	// The matrix is n×n, and n has sizeBits bits.
	n, sizeBits   int
	toleranceBits int
	rankAsked     bool
	// separating says that a block must also be split, or proved equal.
	separating bool
}

// NewSolver returns a solver for the prover's problem.
func NewSolver(prover *certificate.Prover, o Options) *Solver {
	n := prover.Problem().N
	return &Solver{
		Step: Newton, Fallback: jacobi,
		prover: prover, options: o, cap: newCap(n, prover.ToleranceBits(), o.MaxBits),
		n: n, sizeBits: bits.Len(uint(n)), toleranceBits: prover.ToleranceBits(),
	}
}

// Pass is a certificate, with the history that the heuristics need.
type Pass struct {
	*certificate.Certificate
	origin
	// stepBits is how many bits of each residual the next step should use.
	stepBits int
	// Accepted says that the caller's Accept ended the work.
	Accepted bool
}

// Solve returns the last pass, which is proved. Its blocks meet the tolerance as
// far as the cap allows.
func (s *Solver) Solve(ctx context.Context) (*Pass, error) {
	v, err := s.guess(ctx)
	if err != nil {
		return nil, err
	}
	first := min(firstBits, s.cap.bits)
	pass, err := s.iterate(ctx, candidates{v, origin{madeAt: first, guessed: true}}, first)
	if err != nil {
		return nil, err
	}
	// Unasked, equality may cost about what a pass does.
	const leastWork, workPerPass = 1e8, 4
	s.prover.ProveEqual(ctx, pass.Certificate, leastWork+workPerPass*float64(s.n)*float64(s.n)*float64(s.n))
	if s.options.Separate && !pass.Accepted {
		pass = s.separate(ctx, pass)
	}
	return pass, ctx.Err()
}

// origin says how some candidates were made.
type origin struct {
	madeAt  int  // the precision of the step
	guessed bool // in float64
}

// candidates are vectors, as rows.
type candidates struct {
	v *fixed.Matrix
	origin
}

// iterate is the main loop. Each pass has the prover examine the candidates, plans
// from its blocks what precision the goal will take, and makes a Newton step. That
// doubles the correct bits of the vectors that stand apart, and takes some 30 bits
// of each cluster apart; the precision rises only as fast as the steps can use it.
// A spectrum that falls too steeply for that gets a new guess, once.
//
// The loop ends because the precision never falls and has a cap, and at one
// precision the accuracy can rise only so far. A few passes that raise neither are
// a stall. The first hands over to the fallback, and the second is an error.
func (s *Solver) iterate(ctx context.Context, next candidates, bits int) (*Pass, error) {
	var watch stallWatch
	fellBack, guessedAgain := false, false
	for {
		pass, err := s.examine(ctx, next, bits)
		if err != nil || pass.Accepted {
			return pass, err
		}
		plan := s.plan(pass)
		stalled := watch.stalled(pass) || !pass.nearUnit()
		exhausted := bits >= s.cap.bits && (plan.settled || stalled)
		if pass.Proved && (plan.finished || exhausted) {
			return pass, nil
		}
		if s.options.Progress != nil && !s.separating {
			s.options.Progress(plan.done)
		}

		if !guessedAgain && s.isSteep(ctx, pass) {
			guessedAgain = true
			guess, err := s.steepGuess(ctx, pass)
			if err != nil {
				return nil, err
			}
			if guess.v != nil {
				next, bits = guess, guess.madeAt
				watch = stallWatch{}
				continue
			}
		}
		if stalled {
			if fellBack || s.n > maxJacobiSize {
				return nil, fmt.Errorf("%w at %d bits", ErrStalled, bits)
			}
			fellBack = true
			watch = stallWatch{}
		}
		if !fellBack {
			pass.stepBits = plan.stepBits
			next = candidates{s.Step(ctx, pass), origin{madeAt: bits}}
			bits = plan.nextBits
			continue
		}
		bits = max(bits, plan.neededBits)
		a, err := s.Enclose(ctx, bits)
		if err != nil {
			return nil, err
		}
		next = candidates{s.Fallback(ctx, a.Mid, bits), origin{madeAt: bits}}
	}
}

// isSteep reports whether values that the cap allows hide around zero, even after a
// Newton step, or where a step would have nothing to work on.
func (s *Solver) isSteep(ctx context.Context, pass *Pass) bool {
	b := pass.zeroBlock()
	if b == nil || s.separating || !s.hidesValues(b) || pass.guessed && !pass.atNoise(b) {
		return false
	}
	s.askRank(ctx)
	return s.hidesValues(b) && !s.isOutOfReach(pass, b)
}

// examine has the prover judge candidates, and use exact arithmetic on what they leave open.
func (s *Solver) examine(ctx context.Context, c candidates, bits int) (*Pass, error) {
	judged, err := s.prover.Examine(ctx, c.v, s.Effort(bits))
	if err != nil {
		return nil, err
	}
	pass := &Pass{Certificate: judged, origin: c.origin}
	if s.separating {
		s.prover.ProveEqual(ctx, judged, rank.MaxWork)
	} else if s.options.Accept != nil {
		found, err := s.prover.Conclude(judged)
		pass.Accepted = err == nil && s.options.Accept(found.Values)
	}
	if !pass.Accepted {
		s.countZeros(ctx, pass)
	}
	return pass, nil
}

// separate goes on from a finished pass until each block is one value or equal ones.
// It gives that pass back if going on fails, or loses digits.
func (s *Solver) separate(ctx context.Context, finished *Pass) *Pass {
	s.separating = true
	s.prover.ProveEqual(ctx, finished.Certificate, rank.MaxWork)
	if s.plan(finished).finished {
		return finished
	}
	if sameRank := s.prover.Problem().SameRank; sameRank != nil {
		if exact := sameRank(ctx); exact != nil {
			s.cap.raise(blindBudget, exact.Top()-exact.Bottom())
		}
	}
	pass, err := s.iterate(ctx, candidates{finished.V, finished.origin}, finished.Bits)
	if err != nil || s.resolvedValues(pass) < s.resolvedValues(finished) {
		return finished
	}
	return pass
}

func (s *Solver) resolvedValues(pass *Pass) (count int) {
	for k := range pass.Blocks {
		if b := &pass.Blocks[k]; s.hasDigits(b) {
			count += b.Size()
		}
	}
	return count
}

// countZeros asks for the exact rank, once, if the blocks leave it in doubt. A
// caller who may accept less waits until a step of refinement finds nothing.
func (s *Solver) countZeros(ctx context.Context, pass *Pass) {
	b := pass.zeroBlock()
	if known, _ := s.prover.Zeros(); b == nil || b.Size() <= known {
		return
	}
	if s.options.Accept != nil && !pass.foundNothing(b) && !s.isOutOfReach(pass, b) {
		return
	}
	s.askRank(ctx)
}

func (s *Solver) askRank(ctx context.Context) {
	if s.rankAsked {
		return
	}
	s.rankAsked = true
	if span, counted := s.prover.CountZeros(ctx); counted {
		s.cap.raise(informedBudget, span)
	}
}

// Enclose returns the matrix with a radius of about 2^−bits of its norm.
func (s *Solver) Enclose(ctx context.Context, bits int) (certificate.Ball, error) {
	return s.prover.Enclose(ctx, s.Effort(bits))
}

// Effort is how the solver has candidates examined at the given precision.
func (s *Solver) Effort(bits int) certificate.Effort {
	// usualDepthBits serves a condition number that float64 could cope with.
	const usualDepthBits = 96
	e := certificate.Effort{
		Bits:       bits,
		LikelyBits: min(s.cap.bits, max(bits+bits/4, s.toleranceBits+usualDepthBits)),
		MaxBits:    s.cap.bits,
		// Even a chain of n values that are not told apart is well within the tolerance.
		// That bounds the precision that a gap can call for.
		RelativeResolution: precision.Pow2(-s.toleranceBits - s.sizeBits - 4),
		Resolution:         precision.Infinite(),
	}
	if s.separating { // only the cap bounds it
		e.Resolution = precision.Pow2(s.bitsBelowGap(s.n) - s.cap.bits)
	}
	return e
}

// maxIdlePasses in a row without progress are a stall.
const maxIdlePasses = 4

// stallWatch notices passes that raise neither the precision nor the accuracy.
type stallWatch struct {
	bits int
	best int // the fewest bits that the candidates have lacked at that precision, in all
	idle int
}

func (w *stallWatch) stalled(pass *Pass) bool {
	lack := func(err precision.Bound, unit int) int { return min(max(err.Exp()-unit, 0), pass.Bits) }
	total := 0
	for _, b := range pass.Blocks {
		for _, norm := range pass.Norms[b.From:b.To] {
			total += lack(norm, pass.Unit) + lack(b.Skew, -pass.Bits)
		}
	}
	w.idle++
	if pass.Bits > w.bits || total < w.best-noiseBits {
		*w = stallWatch{bits: pass.Bits, best: total}
	}
	return w.idle >= maxIdlePasses
}
