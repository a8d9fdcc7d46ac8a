package quick

import (
	"context"
	"math"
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
	// Spectrum has all values, or only those at the result's end and perhaps a few more.
	// A value is Resolved if it is proved zero, or is known to 1% and told apart from all
	// that differ from it by more than 10⁻²¹ of its size. Only lone values and zeros are Equal.
	linalg.Spectrum
	// Places has the index of each value in the whole spectrum, and Matches has for each
	// value of the result the index in Values of the one that it stands for.
	Places, Matches []int
	// Placed says that the values are those of their Places. Without it they are distinct
	// true values from anywhere in the spectrum, Places is nil, and no angle is known.
	Placed bool
	// Sharp says that every error of the result is enclosed to 1%, or to 10⁻²⁴, and that
	// no cluster is in doubt.
	Sharp bool

	p           *proof
	candidates  *newton.Candidates
	certificate *residual.Certificate
	blockOf     []int // the block of each value
	zeros       int   // at least so many values are zero

	norm struct {
		once sync.Once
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

// countZeros asks for the exact rank, if a block that holds zero has more values than
// are known to be zero. It returns the rank, or −1.
func (r *Reference) countZeros(ctx context.Context) int {
	if !r.Placed || !r.restIsNotZero() {
		return -1
	}
	for _, b := range r.certificate.Blocks {
		if !b.HoldsZero() {
			continue
		}
		if sameRank := r.p.matrix.source.SameRank; b.Size() > r.zeros && sameRank != nil {
			if m := sameRank(ctx); m != nil && m.Radius().IsZero() {
				if rank, proved := linalg.Rank(ctx, m); proved {
					r.zeros = r.p.Order() - rank
					return rank
				}
			}
		}
		if b.Size() != r.zeros {
			return -1
		}
		return r.p.Order() - r.zeros
	}
	return r.p.Order()
}

// conclude fills in the public fields. It fails if the matrix has fewer zeros than claimed.
func (r *Reference) conclude(ctx context.Context) bool {
	known := r.zeros
	r.Rank, r.Bits = r.countZeros(ctx), wordBits
	if r.Rank > r.p.Order()-known {
		return false
	}
	if !r.Sharp && r.Placed {
		r.review(ctx, true)
	}
	for _, b := range r.certificate.Blocks {
		r.Groups = append(r.Groups, linalg.Group{From: b.From, To: b.To})
		value, zero := b.Ball().Scale(r.p.matrix.exp), r.isZero(b)
		if zero {
			value = precision.Ball{}
		}
		resolved := zero || r.Placed && b.Radius <= widthFor(b, repeatedWidth)*b.MinAbs()
		for j := b.From; j < b.To; j++ {
			r.Values = append(r.Values, value)
			r.Resolved = append(r.Resolved, resolved)
			r.Equal = append(r.Equal, zero || r.Placed && b.Size() == 1)
			if !resolved {
				r.Unresolved++
			}
			if r.Placed {
				r.Places = append(r.Places, r.place(j))
			}
		}
	}
	return true
}

// place returns the index of value j in the whole spectrum.
func (r *Reference) place(j int) int {
	if rest := r.candidates.Rest; rest != nil && j >= rest.Above {
		return j + r.p.Order() - len(r.candidates.Values)
	}
	return j
}

// Others returns limits on the values that are missing from Values. They are
// infinite where nothing is known, and high < low if none is missing.
func (r *Reference) Others() (low, high float64) {
	rest := r.candidates.Rest
	switch {
	case len(r.Values) == r.p.Order():
		return math.Inf(1), math.Inf(-1)
	case rest == nil:
		rest = residual.Unlimited()
	}
	low, high = rest.Bounds(r.p.Singular)
	// The next float64 covers a rounding on underflow.
	low = math.Nextafter(math.Ldexp(low, r.p.matrix.exp), math.Inf(-1))
	return low, math.Nextafter(math.Ldexp(high, r.p.matrix.exp), math.Inf(1))
}

// Norm encloses ‖A‖₂, to 1% or better if the values are Placed. Where it is not among
// them, the first call takes about as long as their proof did.
func (r *Reference) Norm(ctx context.Context) precision.Ball {
	r.norm.once.Do(func() { r.norm.Ball = r.findNorm(ctx) })
	return r.norm.Ball
}

func (r *Reference) findNorm(ctx context.Context) precision.Ball {
	first, last := r.Values[0].Abs(), r.Values[len(r.Values)-1].Abs()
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
	case len(r.Values) == r.p.Order() || len(r.p.end) == 2 || top && (r.p.Singular || r.p.matrix.source.Semidefinite):
		return largest
	case !r.p.Singular && r.p.end[0]*r.outermost() > 0 && residual.Unlimited().Limit(ctx, form(), -r.p.end[0], norm.Low, none):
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
