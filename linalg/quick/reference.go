package quick

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/internal/krylov"
	"github.com/truedigits/truedigits/linalg/internal/newton"
	"github.com/truedigits/truedigits/linalg/internal/residual"
	"github.com/truedigits/truedigits/precision"
)

// wordBits is the precision of two float64 words.
const wordBits = 106

// Reference is what was proved of a spectrum. It is safe for concurrent use.
type Reference struct {
	// Spectrum encloses every value. Where only one end of it was proved, the other values
	// are one wide group. A value is Resolved if it is proved zero, or is known to 1% and
	// told apart from all that differ from it by more than 10⁻²¹ of its size. Only lone
	// values and zeros are Equal.
	linalg.Spectrum
	// Placed says that the values which the result stands for were found. Without it all
	// values are one wide group and no angle is known, and Near then has, for each value of
	// the result, an enclosure of some true value; no true value is counted twice.
	Placed bool
	Near   []precision.Ball
	// Sharp says that every error of the result is enclosed to 1%, or to 10⁻²⁴, and that
	// no cluster is in doubt.
	Sharp bool

	p           *proof
	candidates  *newton.Candidates
	certificate *residual.Certificate
	// Each candidate has a block and, if they are Placed, its index in the whole spectrum.
	blockOf, places []int
	// matches lists the candidates that the result's values stand for.
	matches []int
	zeros   int // at least so many values are zero
	// measured has the sines of the result's own vectors, for each side.
	measured [2]map[pairing]residual.Interval

	norm struct {
		sync.Mutex
		known bool
		precision.Ball
	}
}

// isZero reports whether a block is proved zero: the zeros are so many, and lie in no other.
func (r *Reference) isZero(b residual.Block) bool {
	return r.Placed && b.HoldsZero() && b.Size() == r.zeros && r.restIsNotZero()
}

func (r *Reference) restIsNotZero() bool {
	if r.candidates.Rest == nil {
		return true
	}
	low, high := r.candidates.Rest.Bounds(r.p.Singular)
	return low > 0 || high < 0
}

// nearZero returns the only block that may hold zeros, if there is one.
func (r *Reference) nearZero() (b residual.Block, found bool) {
	k := slices.IndexFunc(r.certificate.Blocks, residual.Block.HoldsZero)
	if k < 0 || !r.Placed || !r.restIsNotZero() {
		return b, false
	}
	return r.certificate.Blocks[k], true
}

// findZeros looks for more zeros, once, if a block may have more than are known. It
// reports whether it found any.
func (r *Reference) findZeros(ctx context.Context) bool {
	p := r.p
	b, found := r.nearZero()
	if !found || b.Size() <= p.zeros || p.rankAsked {
		return false
	}
	p.rankAsked = true
	if p.matrix.patternZeros != nil {
		p.zeros = max(p.zeros, p.matrix.patternZeros())
	}
	if sameRank := p.matrix.source.SameRank; b.Size() > p.zeros && sameRank != nil {
		if m := sameRank(ctx); m != nil && m.Radius().IsZero() {
			if rank, proved := linalg.Rank(ctx, m); proved {
				p.zeros, p.rank = max(p.zeros, p.Order()-rank), rank
			}
		}
	}
	more := p.zeros > r.zeros
	r.zeros = p.zeros
	clear(r.measured[residual.Long]) // zeros have other long vectors
	return more
}

// provedRank returns the rank, or −1.
func (r *Reference) provedRank() int {
	b, found := r.nearZero()
	switch {
	case found && r.isZero(b):
		return r.p.Order() - r.zeros
	case !found && r.Placed && r.restIsNotZero():
		return r.p.Order()
	}
	return r.p.rank
}

// conclude fills in the public fields. It fails if the matrix has fewer zeros than claimed.
func (r *Reference) conclude(ctx context.Context) bool {
	r.findZeros(ctx)
	r.Rank, r.Bits = r.provedRank(), wordBits
	if r.Rank > r.p.Order()-r.zeros {
		return false
	}
	if !r.Sharp && r.Placed {
		r.review(ctx, true)
	}
	if !r.Placed {
		for _, k := range r.blockOf {
			r.Near = append(r.Near, r.valueOf(r.certificate.Blocks[k]))
		}
		r.addGroup(r.p.Order(), r.others(residual.Unlimited()), false, false)
		return true
	}
	missing, rest := r.p.Order()-len(r.blockOf), r.candidates.Rest
	for _, b := range r.certificate.Blocks {
		if missing > 0 && b.From == rest.Above {
			r.addGroup(missing, r.others(rest), false, false)
		}
		r.places = append(r.places, residual.Indices(len(r.Values), len(r.Values)+b.Size())...)
		r.addGroup(b.Size(), r.valueOf(b), r.isResolved(b), r.isZero(b))
	}
	if len(r.Values) < r.p.Order() {
		r.addGroup(missing, r.others(rest), false, false)
	}
	return true
}

func (r *Reference) addGroup(size int, value precision.Ball, resolved, equal bool) {
	r.Groups = append(r.Groups, linalg.Group{From: len(r.Values), To: len(r.Values) + size})
	for range size {
		r.Values = append(r.Values, value)
		r.Resolved = append(r.Resolved, resolved)
		r.Equal = append(r.Equal, equal || size == 1)
	}
	if !resolved {
		r.Unresolved += size
	}
}

func (r *Reference) valueOf(b residual.Block) precision.Ball {
	if r.isZero(b) {
		return precision.Ball{}
	}
	return b.Ball().Scale(r.p.matrix.exp)
}

func (r *Reference) isResolved(b residual.Block) bool {
	return r.isZero(b) || r.Placed && b.Radius <= widthFor(b, repeatedWidth)*b.MinAbs()
}

// others encloses the values that have no candidate.
func (r *Reference) others(rest *residual.Rest) precision.Ball {
	low, high := rest.Bounds(r.p.Singular)
	if r.p.matrix.source.Semidefinite {
		low = max(low, 0)
	}
	size := r.p.A.Size()
	return ballOf(residual.Interval{Low: max(low, -size), High: min(high, size)}).Scale(r.p.matrix.exp)
}

// Norm encloses ‖A‖₂, to 1% or better if the values are Placed. Where it is not among
// them, the first call takes about as long as their proof did.
func (r *Reference) Norm(ctx context.Context) precision.Ball {
	r.norm.Lock()
	defer r.norm.Unlock()
	if !r.norm.known {
		norm := r.findNorm(ctx)
		if ctx.Err() != nil {
			return norm.Widen(precision.Infinite())
		}
		r.norm.Ball, r.norm.known = norm, true
	}
	return r.norm.Ball
}

func (r *Reference) findNorm(ctx context.Context) precision.Ball {
	blocks := r.certificate.Blocks
	first, last := r.valueOf(blocks[0]).Abs(), r.valueOf(blocks[len(blocks)-1]).Abs()
	largest := first.Union(last, 2*wordBits)
	switch difference := first.Sub(last, wordBits).Sign(); {
	case difference > 0:
		largest = first
	case difference < 0:
		largest = last
	}
	below := largest.MinAbs().Scale(-r.p.matrix.exp).Float64()
	norm := residual.Interval{Low: dense.Down(below), High: r.p.A.Size()}
	form := func() residual.Formed { return r.p.Form(ctx) }
	none := dense.New(0, r.p.Order())
	switch top := r.p.end[0] > 0; {
	case !r.Placed:
	case len(r.blockOf) == r.p.Order() || len(r.p.end) == 2 || top && (r.p.Singular || r.p.matrix.source.Semidefinite):
		return largest
	case !r.p.Singular && r.p.end[0]*r.outermost() > 0 &&
		residual.Unlimited().Limit(ctx, form(), -r.p.end[0], norm.Low, none):
		return largest // the other end of the spectrum is nearer to zero
	default:
		m := form()
		x := krylov.Dominant(ctx, func(x dense.Matrix) dense.Matrix { return dense.Mul(ctx, x, m.Matrix) }, m.Rows)
		if norm = residual.Norm(ctx, form, x, r.p.Singular); r.p.Singular {
			norm = roots(norm)
		}
	}
	return ballOf(norm).Scale(r.p.matrix.exp)
}

// outermost is the value at the very end of the spectrum.
func (r *Reference) outermost() float64 {
	values := r.candidates.Values
	if r.p.end[0] > 0 {
		return values[0].High
	}
	return values[len(values)-1].High
}

func roots(squares residual.Interval) residual.Interval {
	return residual.Interval{Low: dense.Down(math.Sqrt(squares.Low)), High: dense.Up(math.Sqrt(squares.High))}
}

// ballOf encloses an interval.
func ballOf(x residual.Interval) precision.Ball {
	const bits = 64
	return precision.FromFloat64(x.Low).Union(precision.FromFloat64(x.High), bits)
}
