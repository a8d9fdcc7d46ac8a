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
	// Optional says that the caller can do without this proof, so it gets less work.
	Optional bool
	// Peers counts the other references that are held at the same time, and share the memory.
	Peers int
}

const (
	// MaxPoints is the most that a problem may have.
	MaxPoints = 20_000
	// densePoints is the most points that may all be free. With more, the rows of the
	// free ones may take as many entries.
	densePoints = 5000

	// firstSearchBits is the precision of the search that follows the one in float64.
	firstSearchBits = 192
	// spareBits are what a first proof allows for the condition number and for cancellation.
	spareBits = 90
	// Rationals are tried first if they take quickExactSeconds. Where balls do not
	// decide, each doubling of the precision allows them 16 times as long.
	quickExactSeconds = 0.3
	// mostKernelExp keeps the exponents of the kernel's values within 10^±300000.
	mostKernelExp = 1 << 20
)

func (l Limits) digitBits() int { return int(math.Ceil(float64(l.Digits)*math.Log2(10))) + 2 }
func (l Limits) firstBits() int { return l.digitBits() + spareBits }

// bitsFor is the precision at which d's kernel matrix costs as much as so many
// entries do at 256 bits, up to most.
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

// mostFree is how many free variables the memory allows.
func (d *dual) mostFree() int { return densePoints * densePoints / len(d.vars) }

// Prove returns the optimum of p. The search starts from a model's α, unless that is
// nil; this saves time, and proves nothing. The error is the context's, or a
// [NotProvedError], or wraps [ErrNotSeparable].
func Prove(ctx context.Context, p Problem, start []float64, limits Limits) (*Reference, error) {
	d, variableOf := merge(ctx, p)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	d.keptEntries /= 1 + limits.Peers
	if d.scale.IsInf() || max(d.scale.Exp(), -d.scale.Exp()) > mostKernelExp {
		return nil, notProved("the kernel's values are beyond 10^±300000; scale the features or lower the degree")
	}
	if err := d.conflict(variableOf); err != nil && d.hardMargin() {
		return nil, err
	}
	if err := d.checkConvex(ctx, limits); err != nil {
		return nil, err
	}
	prover := &prover{dual: d, limits: limits, effort: newEffort(len(d.vars), limits)}
	r, err := prover.run(ctx, d.guessInFloats(ctx, d.startAt(start, variableOf)))
	if err != nil {
		return nil, err
	}
	r.unmerge(p, variableOf, d.alphaIsUnique(ctx, r.optimum, limits))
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

// run tries to prove the guess, and on each turn mends what stood in the way: a wrong
// partition by a search in more bits, and wide enclosures by a proof in more bits. It
// ends with a reference that has its digits, at the cap, or when the effort is spent.
func (p *prover) run(ctx context.Context, first guess) (*Reference, error) {
	p.guess = first
	p.searchBits = firstSearchBits / 2
	most := p.bitCap(p.limits)
	bits := min(p.limits.firstBits(), most)
	// usable has its digits, though more bits might settle its ties and values near zero.
	var usable *Reference
	for {
		if p.guess.tooManyFree {
			return nil, notProved(fmt.Sprintf("more than %d of the %d points are free support vectors, "+
				"which is too many; take a sample of at most %d", p.mostFree(), len(p.vars), densePoints))
		}
		if p.guess.ray != nil && p.isRay(ctx, p.guess.ray, bits, p.effort) {
			return nil, ErrNotSeparable
		}
		r := p.attempt(ctx, bits)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		nextBits := bits
		if r != nil {
			missing := r.missingBits(p.limits.digitBits())
			nextBits = r.nextBits(bits, missing)
			if missing <= 0 {
				usable = r
			}
			if missing <= 0 && (r.Exact || r.settled() || nextBits > p.zeroCap(p.limits)) {
				return r, nil
			}
		}
		wrongGuess := r == nil || r.optimum.violated
		atCap := bits >= most && (!wrongGuess || p.searchBits >= most)
		if wrongGuess && !atCap && !p.effort.spent() {
			p.searchAgain(ctx, most)
		}
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case usable != nil && (atCap || p.effort.spent()):
			return usable, nil
		case atCap:
			return nil, notProved(
				fmt.Sprintf("no optimum could be enclosed to %d digits in %d bits", p.limits.Digits, most))
		case p.effort.spent():
			return nil, notProved(fmt.Sprintf("no optimum was found within the limit on work, at %d bits; "+
				"scale the features or choose a milder kernel, or lift the limit with --max-bits %d",
				max(bits, p.searchBits), most))
		}
		bits = min(max(nextBits, p.searchBits), most)
	}
}

// settled reports whether r has no tie, and no value that may be zero.
func (r *Reference) settled() bool { return r.optimum.ties == nil && r.Unresolved() == 0 }

// nextBits is the precision to try after a proof in so many bits gave r.
func (r *Reference) nextBits(bits, missing int) int {
	const margin, leastStep = 32, 64
	next := bits + max(missing+margin, leastStep)
	if r.settled() {
		return next
	}
	return max(next, 2*bits)
}

// searchAgain doubles the search's precision, and skips those at which the small values
// of the kernel would drown in the large.
func (p *prover) searchAgain(ctx context.Context, most int) {
	const leastBits = 64
	next := 2 * p.searchBits
	if spread := p.spreadBits(); spread > next {
		next = spread + firstSearchBits
	}
	p.searchBits = min(next, most)
	p.guess = p.guessAgain(ctx, p.guess, max(p.searchBits, leastBits), p.effort)
}

// attempt tries to prove the guess: in rationals if that is quick, or if balls leave
// something open and it can afford to.
func (p *prover) attempt(ctx context.Context, bits int) *Reference {
	if p.guess.ray != nil {
		return nil
	}
	unknowns := len(where(p.guess.places, free))
	support := unknowns + len(where(p.guess.places, capped))
	seconds := math.Inf(1)
	if p.rational() {
		seconds = p.exactSeconds(unknowns, support)
	}
	if seconds < quickExactSeconds {
		return p.attemptExactly(ctx, bits)
	}
	p.effort.spend(p.ballSeconds(support, unknowns, bits))
	if p.effort.spent() {
		return nil
	}
	r := p.attemptInBalls(ctx, bits)
	if r != nil && r.settled() {
		return r
	}
	usefulBits := max(max(bits, p.searchBits)-p.spreadBits(), 0)
	allowed := quickExactSeconds * math.Pow(float64(usefulBits)/firstSearchBits, 4)
	if seconds < allowed && p.effort.afford(seconds) {
		return p.attemptExactly(ctx, bits)
	}
	return r
}

func (p *prover) attemptExactly(ctx context.Context, bits int) *Reference {
	o := p.certifyExactly(ctx, p.surrogate(ctx), p.guess.places)
	if o == nil {
		return nil
	}
	// Measuring a model against it takes the bits that Kβ cancels.
	var mass precision.Bound
	for _, b := range ballsOf(o.beta, errorBits) {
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
