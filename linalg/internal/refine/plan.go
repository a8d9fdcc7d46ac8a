package refine

import (
	"math/bits"

	"github.com/truedigits/truedigits/linalg/internal/certificate"
	"github.com/truedigits/truedigits/precision"
)

// plan is what to do after a pass.
type plan struct {
	finished   bool    // the goal is met, as far as the cap allows
	settled    bool    // no block can get better at this precision
	neededBits int     // should meet the goal, as far as the spectrum is known
	nextBits   int     // is as much of that as the next Newton step can use
	stepBits   int     // of each residual are of use to that step
	done       float64 // estimates the fraction of the work that is behind
}

// leastRiseBits is the least rise in precision that is worth a pass.
const leastRiseBits = 32

func (s *Solver) plan(pass *Pass) plan {
	var unmet []*certificate.Block
	for k := range pass.Blocks {
		if b := &pass.Blocks[k]; !s.isMet(b) && !s.isOutOfReach(pass, b) {
			unmet = append(unmet, b)
		}
	}
	p := plan{finished: unmet == nil, settled: true}
	// Errors feed one another, so the least accurate vectors set the pace for all.
	deepest, correct := 0, s.cap.bits
	for _, b := range unmet {
		p.settled = p.settled && pass.atNoise(b) && !s.isSkewed(pass, b)
		p.neededBits = max(p.neededBits, s.bitsFor(pass, b))
		depth := s.depthOf(pass, b)
		deepest = max(deepest, depth)
		correct = min(correct, max(pass.Scale-depth-b.Residual.Exp(), 0))
	}
	for _, b := range unmet {
		p.stepBits = max(p.stepBits, s.stepBitsFor(pass, b, correct))
	}
	if p.settled {
		p.neededBits = max(p.neededBits, pass.Bits+leastRiseBits)
	}
	p.neededBits = min(p.neededBits, s.cap.bits)
	p.nextBits = p.neededBits
	if !p.settled { // this pass's step doubles the correct bits, and the next one's again
		usable := deepest + 4*max(correct+s.sizeBits, floatBits)
		p.nextBits = max(pass.Bits, min(p.neededBits, usable))
	}
	p.done = min(float64(deepest+correct)/float64(max(p.neededBits, 1)), 1)
	return p
}

// hasDigits reports whether a block is as narrow as more precision could usefully make it.
func (s *Solver) hasDigits(b *certificate.Block) bool {
	return (s.prover.HasValues(b) || s.prover.SeemsZero(b)) && s.prover.HasVectors(b)
}

func (s *Solver) isMet(b *certificate.Block) bool { return s.hasDigits(b) && !s.mustSplit(b) }

// mustSplit reports whether a block's values are still to be told apart, or proved equal.
func (s *Solver) mustSplit(b *certificate.Block) bool {
	return s.separating && !b.HoldsZero() && !s.prover.IsEqual(b)
}

// hidesValues reports whether a block holds zero and values that are not zero.
func (s *Solver) hidesValues(b *certificate.Block) bool {
	return b.HoldsZero() && !s.prover.IsZero(b) && !s.prover.SeemsZero(b)
}

// isOutOfReach reports whether a block lies so low that the cap leaves no room
// for its digits. It is then not worth taking apart.
func (s *Solver) isOutOfReach(pass *Pass, b *certificate.Block) bool {
	if s.prover.IsZero(b) || s.prover.SeemsZero(b) {
		return false
	}
	return b.Value.MaxAbs().Exp() < pass.Scale-s.cap.bits+s.toleranceBits
}

// isSkewed reports whether a step would help a block just by making its vectors orthonormal.
func (s *Solver) isSkewed(pass *Pass, b *certificate.Block) bool {
	noise := precision.Pow2(2*s.sizeBits + noiseBits - pass.Bits)
	return s.prover.HasValues(b) && noise.Max(precision.Pow2(-s.toleranceBits-1)).Less(b.Skew)
}

// bitsFor estimates the precision at which a block will meet the goal.
func (s *Solver) bitsFor(pass *Pass, b *certificate.Block) int {
	finest := b.Gap() // the scale that the residual must beat
	switch {
	case s.hidesValues(b) || s.mustSplit(b):
		if pass.foundNothing(b) {
			// What it hides lies at an unknown depth, which a geometric rise finds in few passes.
			return pass.Bits + max(pass.Bits/4, s.toleranceBits)
		}
		finest = b.Value.Rad().Scale(-leastRiseBits)
	case !b.HoldsZero():
		finest = finest.Min(b.Value.MinAbs())
		if s.prover.Problem().Gram { // a larger neighbour's share grows on the long side
			finest = finest.Min(b.Value.MinAbs().Mul(b.GapAbove).Sqrt())
		}
	}
	depth := min(max(pass.Scale-finest.Exp(), 0), s.cap.bits)
	return depth + s.bitsBelowGap(b.Size())
}

// depthOf is how many bits a lone value's gap, or the value, lies below the matrix's
// norm. For a block that is still to come apart it is 0.
func (s *Solver) depthOf(pass *Pass, b *certificate.Block) int {
	if b.Size() > 1 || b.HoldsZero() {
		return 0
	}
	return min(max(pass.Scale-b.Gap().Min(b.Value.MinAbs()).Exp(), 0), s.cap.bits)
}

// stepBitsFor estimates how many bits of a block's residuals the next step can use.
// That is all of them if the block is still to come apart. Otherwise it is as many as
// its bounds lack, but a step cannot gain much more than the bits that are correct.
func (s *Solver) stepBitsFor(pass *Pass, b *certificate.Block, correct int) int {
	if b.Size() > 1 || b.HoldsZero() || s.separating {
		return pass.Bits
	}
	lacking := b.Residual.Exp() - pass.Scale + s.bitsFor(pass, b)
	// A product in float64 has no noise of the unit's to allow for.
	if pass.guessed || lacking-s.sizeBits-noiseMarginBits <= floatBits {
		return floatBits
	}
	return min(lacking, 2*correct+floatBits)
}

// bitsBelowGap is how far the unit must lie below the gap of a block of some size:
// by the tolerance, or what a Newton step needs, and by the noise of its residuals.
func (s *Solver) bitsBelowGap(size int) int {
	noise := s.sizeBits + bits.Len(uint(size))/2 + noiseMarginBits
	return max(s.toleranceBits, clearanceBits+noiseBits) + noise
}

// zeroBlock returns the block that holds zero, or nil.
func (p *Pass) zeroBlock() *certificate.Block {
	for k := range p.Blocks {
		if b := &p.Blocks[k]; b.HoldsZero() {
			return b
		}
	}
	return nil
}

// noiseMarginBits is how far above its typical size a rounding error is still taken for one.
const noiseMarginBits = 3

// noise is the residual that rounding alone leaves a block.
func (p *Pass) noise(b *certificate.Block) precision.Bound {
	perVector := p.Drift.Max(precision.BoundOf(float64(len(p.Norms))).Scale(p.Unit)).Scale(noiseMarginBits)
	return perVector.Mul(precision.BoundOf(float64(b.Size())).Sqrt())
}

// atNoise reports whether a block's residuals are as small as the precision allows.
func (p *Pass) atNoise(b *certificate.Block) bool { return !p.noise(b).Less(b.Residual) }

// foundNothing reports whether the last step took a block's residuals down to its own noise.
func (p *Pass) foundNothing(b *certificate.Block) bool {
	return !p.noise(b).Scale(p.Bits - p.madeAt).Less(b.Residual)
}

// nearUnit reports whether the candidates' norms allow a Newton step.
func (p *Pass) nearUnit() bool {
	for j := range p.Norms {
		if square := p.Squares.Float(j, 0, 0); !(0.5 < square && square < 2) {
			return false
		}
	}
	return true
}
