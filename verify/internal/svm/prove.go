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
	// MaxBits caps the precision; 0 chooses a cap from the size and Digits.
	MaxBits int
}

const (
	firstSearchBits = 192
	// Rationals are tried first if they take quickExactSeconds. Each doubling of
	// the precision allows 16 times as long, up to mostExactSeconds.
	quickExactSeconds = 0.3
	mostExactSeconds  = 300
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
	r, err := (&prover{dual: d, limits: limits}).run(ctx)
	if err != nil {
		return nil, err
	}
	r.spread(p, variableOf, d.alphaIsUnique(ctx, r.optimum, limits))
	return r, ctx.Err()
}

type prover struct {
	*dual
	limits     Limits
	guess      guess
	searchBits int
	balls      *gram
}

func (p *prover) run(ctx context.Context) (*Reference, error) {
	p.guess, p.searchBits = p.guessInFloats(ctx), firstSearchBits/2
	most := p.bitCap(p.limits)
	var fallback *Reference // one that only lacks the size of values near zero
	for bits := min(p.limits.firstBits(), most); ; {
		if p.guess.ray != nil && p.isRay(ctx, p.guess.ray, bits) {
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
		if bits >= most && (!again || p.searchBits >= most) {
			if fallback != nil {
				return fallback, nil
			}
			return nil, notProved(fmt.Sprintf("no optimum could be enclosed to %d digits in %d bits", p.limits.Digits, most))
		}
		if again {
			p.searchBits = min(2*p.searchBits, most)
			p.guess = p.guessAgain(ctx, p.guess, max(p.searchBits, 64))
		}
		bits = min(max(next, p.searchBits), most)
	}
}

// attempt tries to prove the guess, in rationals if it can afford to.
func (p *prover) attempt(ctx context.Context, bits int) *Reference {
	places := p.guess.places
	if p.guess.ray != nil {
		return nil
	}
	allowed := min(quickExactSeconds*math.Pow(float64(max(bits, p.searchBits))/firstSearchBits, 4), mostExactSeconds)
	if p.rational() && p.exactSeconds(len(where(places, free)), len(places)-len(where(places, atZero))) < allowed {
		o := p.certifyExactly(ctx, p.skeleton(ctx), places)
		if o == nil {
			return nil
		}
		// Measuring a model against it takes the bits that Kβ cancels.
		var mass precision.Bound
		for _, b := range ballsOf(o.beta, 64) {
			mass = mass.Add(b.MaxAbs())
		}
		k := p.gram(max(bits, p.limits.firstBits()+mass.Mul(p.scale).Exp()))
		return p.exactReference(ctx, k, o.enclose(places, k.prec()))
	}
	if p.balls == nil || p.balls.bits != bits {
		p.balls = p.gram(bits)
	}
	if o := p.certify(ctx, p.balls, places); o != nil {
		return p.reference(ctx, p.balls, o)
	}
	return nil
}
