package svm

// The loop that guesses, proves and raises the precision.

import (
	"context"
	"fmt"
	"math"

	"github.com/truedigits/truedigits/precision"
)

// Limits say how far a proof goes.
type Limits struct {
	// Digits is the relative accuracy of every value that is not zero.
	Digits int
	// MaxBits caps the precision; 0 chooses a cap, and a limit on the work, from the size and Digits.
	MaxBits int
	// Aside says that the caller can do without this proof, so it gets less work.
	Aside bool
}

const (
	firstSearchBits = 192
	// Rationals are tried first if they take quickExactSeconds. Where balls do not
	// decide, each doubling of the precision allows them 16 times as long.
	quickExactSeconds = 0.3
)

func (l Limits) digitBits() int { return int(math.Ceil(float64(l.Digits)*math.Log2(10))) + 2 }
func (l Limits) firstBits() int { return l.digitBits() + 90 }

// bitsFor is the precision at which d's kernel matrix costs as much as so many
// entries do at 256 bits, within reason.
func (d *dual) bitsFor(entries float64, most int) int {
	return min(int(256*math.Sqrt(entries)/float64(len(d.vars))), most)
}

// bitCap is the precision at which the proof gives up.
func (d *dual) bitCap(l Limits) int {
	if l.MaxBits > 0 {
		return l.MaxBits
	}
	if d.rational() {
		return 4*l.firstBits() + d.bitsFor(1e8, 1<<15)
	}
	return 4*l.firstBits() + d.bitsFor(1e7, 6000) // beyond which an entry takes milliseconds
}

// zeroCap is the precision at which a value that may be zero is left so.
func (d *dual) zeroCap(l Limits) int {
	if l.MaxBits > 0 {
		return l.MaxBits
	}
	return 2*l.firstBits() + d.bitsFor(1e6, 1<<12)
}

// Prove returns the optimum of p. Its error is the context's, or a
// [NotProvedError], or wraps [ErrNotSeparable].
func Prove(ctx context.Context, p Problem, limits Limits) (*Reference, error) {
	d, variableOf := merge(ctx, p)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if d.scale.IsInf() || max(d.scale.Exp(), -d.scale.Exp()) > 1<<20 {
		return nil, notProved("the kernel's values are beyond 10^±300000; scale the features or lower the degree")
	}
	if err := d.conflict(variableOf); err != nil && p.C == nil {
		return nil, err
	}
	if err := d.checkConvex(ctx, limits); err != nil {
		return nil, err
	}
	r, err := (&prover{dual: d, limits: limits, effort: newEffort(len(d.vars), limits)}).run(ctx)
	if err != nil {
		return nil, err
	}
	r.spread(p, variableOf, d.alphaIsUnique(ctx, r.optimum, limits))
	return r, ctx.Err()
}

type prover struct {
	*dual
	limits     Limits
	effort     *effort
	guess      guess
	searchBits int
	balls      *gram
}

func (p *prover) run(ctx context.Context) (*Reference, error) {
	p.guess, p.searchBits = p.guessInFloats(ctx), firstSearchBits/2
	most := p.bitCap(p.limits)
	var fallback *Reference // one that only lacks the size of values near zero
	for bits := min(p.limits.firstBits(), most); ; {
		if p.guess.ray != nil && p.isRay(ctx, p.guess.ray, bits, p.effort) {
			return nil, ErrNotSeparable
		}
		r := p.attempt(ctx, bits)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		next := bits
		if r != nil {
			missing := r.missingBits(p.limits.digitBits())
			if missing <= 0 {
				fallback = r
			}
			if next += max(missing+32, 64); r.Unresolved > 0 || r.optimum.ties != nil {
				next = max(next, 2*bits)
			}
			if missing <= 0 && (r.Exact || r.Unresolved == 0 && r.optimum.ties == nil || next > p.zeroCap(p.limits)) {
				return r, nil
			}
		}
		again := r == nil || r.optimum.violated
		atCap := bits >= most && (!again || p.searchBits >= most)
		if again && !atCap && !p.effort.spent() {
			p.searchBits = min(p.nextSearchBits(), most)
			p.guess = p.guessAgain(ctx, p.guess, max(p.searchBits, 64), p.effort)
		}
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case fallback != nil && (atCap || p.effort.spent()):
			return fallback, nil
		case atCap:
			return nil, notProved(fmt.Sprintf("no optimum could be enclosed to %d digits in %d bits", p.limits.Digits, most))
		case p.effort.spent():
			return nil, notProved(fmt.Sprintf("no optimum was found within the limit on work, at %d bits; "+
				"scale the features or choose a milder kernel, or lift the limit with --max-bits %d", max(bits, p.searchBits), most))
		}
		bits = min(max(next, p.searchBits), most)
	}
}

// nextSearchBits doubles the precision, and skips those at which the small values
// of the kernel would drown in the large.
func (p *prover) nextSearchBits() int {
	if spread := p.spreadBits(); spread > 2*p.searchBits {
		return spread + firstSearchBits
	}
	return 2 * p.searchBits
}

// attempt tries to prove the guess: in rationals if that is quick, or if balls leave
// something open and it can afford to.
func (p *prover) attempt(ctx context.Context, bits int) *Reference {
	if p.guess.ray != nil {
		return nil
	}
	places := p.guess.places
	unknowns, support := len(where(places, free)), len(places)-len(where(places, atZero))
	seconds := math.Inf(1)
	if p.rational() {
		seconds = p.exactSeconds(unknowns, support)
	}
	if seconds < quickExactSeconds {
		return p.attemptExactly(ctx, bits)
	}
	if p.effort.secondsLeft -= p.ballSeconds(support, unknowns, bits); p.effort.spent() {
		return nil
	}
	r := p.attemptInBalls(ctx, bits)
	if r != nil {
		if r.missingBits(p.limits.digitBits()); r.Unresolved == 0 && r.optimum.ties == nil {
			return r
		}
	}
	useful := max(max(bits, p.searchBits)-p.spreadBits(), 0)
	if seconds < quickExactSeconds*math.Pow(float64(useful)/firstSearchBits, 4) && p.effort.afford(seconds) {
		return p.attemptExactly(ctx, bits)
	}
	return r
}

func (p *prover) attemptExactly(ctx context.Context, bits int) *Reference {
	o := p.certifyExactly(ctx, p.skeleton(ctx), p.guess.places)
	if o == nil {
		return nil
	}
	// Measuring a model against it takes the bits that Kβ cancels.
	var mass precision.Bound
	for _, b := range ballsOf(o.beta, 64) {
		mass = mass.Add(b.MaxAbs())
	}
	k := p.gram(max(bits, p.limits.firstBits()+mass.Mul(p.scale).Exp()))
	return p.exactReference(ctx, k, o.enclose(p.guess.places, k.prec()))
}

func (p *prover) attemptInBalls(ctx context.Context, bits int) *Reference {
	if p.balls == nil || p.balls.bits != bits {
		p.balls = p.gram(bits)
	}
	if o := p.certify(ctx, p.balls, p.guess.places); o != nil {
		return p.reference(ctx, p.balls, o)
	}
	return nil
}
