package product

// What rounding may cost each entry. A sound algorithm errs by a few ε times the size
// of the terms that make the entry, |A||B| for a product, however much they cancel.
// The yardsticks are evaluated in float64; they define the backward error, and are
// no part of the true answer.

import (
	"context"
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/kernel"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// A yardstick gives the size of the terms of each entry.
type yardstick = func(i, j int) float64

// yardsticks holds what they are made of, which does not depend on the format.
type yardsticks struct {
	once sync.Once
	// absolute is |left|·|right|ᵀ, and squares has the squared distances.
	absolute, squares *mat.Dense
	// centered is |X − x̄|ᵀ|Y − ȳ|, the terms of a centred sum.
	centered *mat.Dense
	// mixed is |X|ᵀ|Y − ȳ| + |X − x̄|ᵀ|Y|: what moving each datum by its own size
	// does to a centred sum, to first order.
	mixed       *mat.Dense
	left, right lengths
}

// lengths describes each vector of a side.
type lengths struct {
	// norms are the 2-norms, and spreads those of the centred vectors.
	norms, spreads []float64
}

func moduli(m input.Matrix) *mat.Dense {
	var z mat.Dense
	z.Apply(func(i, j int, x float64) float64 {
		if m.Imag == nil {
			return math.Abs(x)
		}
		return math.Hypot(x, m.Imag.At(i, j))
	}, m.Dense)
	return &z
}

func rowNorms(m *mat.Dense) []float64 {
	var norms []float64
	for _, row := range machine.Rows(m) {
		norms = append(norms, floats.Norm(row, 2))
	}
	return norms
}

func (r *reference) yardsticks(ctx context.Context) *yardsticks {
	s := &r.sticks
	s.once.Do(func() {
		ctx := context.WithoutCancel(ctx) // a later caller needs them whole
		x, y := moduli(r.left), moduli(r.right)
		s.left.norms, s.right.norms = rowNorms(x), rowNorms(y)
		if r.expands() {
			s.squares = kernel.SquaredDistances(ctx, r.left.Dense, r.right.Dense, kernel.Arithmetic{})
			return
		}
		s.absolute = machine.Float64.Mul(x, y.T())
		if !r.centers() {
			return
		}
		centered := func(m input.Matrix) *mat.Dense {
			return moduli(input.Matrix{Dense: mat.DenseCopyOf(machine.Float64.Center(samples(machine.Float64, m.Dense)).T())})
		}
		xCentered, yCentered := centered(r.left), centered(r.right)
		s.left.spreads, s.right.spreads = rowNorms(xCentered), rowNorms(yCentered)
		s.centered = machine.Float64.Mul(xCentered, yCentered.T())
		s.mixed = machine.Float64.Mul(x, yCentered.T())
		s.mixed.Add(s.mixed, machine.Float64.Mul(xCentered, y.T()))
	})
	return s
}

// sound is the yardstick of a stable algorithm whose result is in f.
func (r *reference) sound(ctx context.Context, f machine.Format) yardstick {
	s := r.yardsticks(ctx)
	// Input that the format cannot hold is rounded before any algorithm sees it.
	rounds := !r.left.Fits(f) || !r.right.Fits(f)
	var terms yardstick
	switch {
	case r.centers() && rounds:
		return r.updating(ctx, f)
	case r.centers():
		terms = r.normalized(s, r.withMeans(s, s.centered, f), 0)
	case r.expands():
		terms = r.ofSquares(s, f, func(i, j int) float64 {
			square := s.squares.At(i, j)
			if !rounds {
				return square
			}
			reach := s.left.norms[i] + s.right.norms[j]
			return square + (math.Sqrt(square)+f.Epsilon()*reach)*reach
		})
	case r.Form == Kernel:
		ofKernel := r.Kernel.Terms()
		terms = func(i, j int) float64 {
			return ofKernel(r.size(i, j), s.absolute.At(i, j), s.left.norms[i], s.right.norms[j])
		}
	default:
		terms = func(i, j int) float64 { return s.absolute.At(i, j) / float64(r.divisor()) }
	}
	return r.aboveUnderflow(terms, f)
}

// withMeans adds to the terms of a centred sum what the errors of the means cost. Each
// is off by about √n·ε, and the product of the two errors is summed n times.
func (r *reference) withMeans(s *yardsticks, terms *mat.Dense, f machine.Format) yardstick {
	second := float64(r.terms) * f.Epsilon()
	return func(i, j int) float64 { return terms.At(i, j) + second*s.absolute.At(i, j) }
}

// updating is the yardstick of a centred sum whose data each move by their own rounding,
// as in Welford's running update.
func (r *reference) updating(ctx context.Context, f machine.Format) yardstick {
	s := r.yardsticks(ctx)
	return r.aboveUnderflow(r.normalized(s, r.withMeans(s, s.mixed, f), 1), f)
}

// careless is the yardstick of the one-pass formula or of expanded distances, whose
// terms are as large as the data however little is left of them.
func (r *reference) careless(ctx context.Context, f machine.Format) yardstick {
	s := r.yardsticks(ctx)
	if r.centers() {
		return r.aboveUnderflow(r.normalized(s, s.absolute.At, 2), f)
	}
	return r.aboveUnderflow(r.ofSquares(s, f, func(i, j int) float64 {
		return s.left.norms[i]*s.left.norms[i] + s.right.norms[j]*s.right.norms[j]
	}), f)
}

// aboveUnderflow allows each term the error of underflowing.
func (r *reference) aboveUnderflow(terms yardstick, f machine.Format) yardstick {
	floor := float64(r.terms) * f.Smallest() / f.Epsilon()
	if r.Form == Distances && !r.Squared { // the squares underflow
		floor = math.Sqrt(float64(r.terms)*f.Smallest()) / f.Epsilon()
	}
	if r.Form == Correlation { // the sums underflow, and are then divided
		left, right := r.sticks.left.spreads, r.sticks.right.spreads
		return func(i, j int) float64 {
			spread := min(left[i], right[j])
			allowed := floor / spread / spread
			if allowed*f.Epsilon() >= 1 { // that would excuse any correlation
				return math.NaN()
			}
			return terms(i, j) + allowed
		}
	}
	return func(i, j int) float64 { return terms(i, j) + floor }
}

func (r *reference) size(i, j int) float64 {
	x := r.truth.Approx(i, j)
	return math.Hypot(real(x), imag(x))
}

// normalized carries the yardstick of a centred sum over to a covariance or a
// correlation. That also has the errors of two variances, whose terms exceed them by a
// power of the ratio of a vector's norm to its spread.
func (r *reference) normalized(s *yardsticks, sums yardstick, power float64) yardstick {
	if r.Form == Covariance {
		return func(i, j int) float64 { return sums(i, j) / float64(r.divisor()) }
	}
	return func(i, j int) float64 {
		left := math.Pow(s.left.norms[i]/s.left.spreads[i], power)
		right := math.Pow(s.right.norms[j]/s.right.spreads[j], power)
		return sums(i, j)/s.left.spreads[i]/s.right.spreads[j] + r.size(i, j)*(left+right)/2
	}
}

// ofSquares carries the yardstick of a squared distance over to the entry.
func (r *reference) ofSquares(s *yardsticks, f machine.Format, squares yardstick) yardstick {
	epsilon := f.Epsilon()
	// entry is a monotonic function of the squared distance.
	entry := math.Sqrt
	switch {
	case r.Squared:
		return squares
	case r.Form == Kernel:
		entry = r.Kernel.OfSquaredDistance()
	}
	return func(i, j int) float64 {
		square, terms := s.squares.At(i, j), squares(i, j)
		// A step of under 2⁻²⁰ of the square is taken longer and scaled back, so that
		// float64 resolves the difference.
		step := max(epsilon*terms, 0x1p-20*square)
		if step == 0 {
			return r.size(i, j)
		}
		at := entry(square)
		moved := max(math.Abs(entry(square+step)-at), math.Abs(entry(max(square-step, 0))-at))
		return r.size(i, j) + moved*(terms/step)
	}
}
