package refine

// A guess for a steep spectrum, which Newton steps alone would take apart only some
// 30 bits a pass.
//
// A pivoted elimination in the working precision gives N·A·Nᵀ = D. So A⁻¹ = Nᵀ·D⁻¹·N
// with N well-conditioned, however steep D is, and one-sided Jacobi rotations of N's
// rows in float64, with an exponent for each, find the eigenvectors of such a product
// in one go (Demmel and Veselić, 1992; for pivots of both signs, Veselić, 1993).
//
// In float64 those would still hold ε of the largest values' vectors, which drowns a
// small value. So only their coordinates in the rows of N are kept. Each row is as good
// as annihilated by the larger pivots, and the combinations have residuals of about ε
// times their own values. polish.go takes them on to the digits that are wanted.

import (
	"context"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/linalg/parallel"
)

// mostPolishBits is the most that a guess is taken to. Each of its steps gains a float64's
// bits, and the solver's double them.
const mostPolishBits = 4 * floatBits

// steepGuess returns new candidates for a pass that hides values, with the precision
// for the steps that follow. It returns no vectors if the matrix gives no pivot.
func (s *Solver) steepGuess(ctx context.Context, pass *Pass) (candidates, error) {
	const spareBits = 16 // for a gap that is somewhat smaller than its value
	belowPivot := min(s.bitsBelowGap(1)+spareBits, mostPolishBits)
	polishBits := belowPivot - spareBits/2
	if s.options.Accept != nil { // the values of the plain guess have twice its bits, and may do
		polishBits = 0
	}
	wanted := s.nonzeroValues()
	bits := max(2*pass.Bits, 4*firstBits) // a try in fewer bits costs as much, and seldom succeeds
	for {
		if 2*bits > s.cap.bits { // a further try would cost more than going there now
			bits = s.cap.bits
		}
		a, err := s.Enclose(ctx, bits)
		if err != nil {
			return candidates{}, err
		}
		e := eliminate(ctx, a.Mid, pass.Scale, bits, wanted)
		found := len(e.pivots)
		if found == 0 || ctx.Err() != nil {
			return candidates{}, ctx.Err()
		}
		depth := pass.Scale - e.pivots[found-1].MantExp(nil)
		brokeDown := found < wanted && !e.schur.IsZero() && e.schur.Top() > e.floor+growthBits
		complete := brokeDown || found == wanted && depth+guessBits <= bits
		if complete {
			bits = min(max(depth+belowPivot, pass.Bits), s.cap.bits)
		}
		if complete || bits == s.cap.bits {
			return candidates{e.eigenvectors(ctx, bits, polishBits), origin{madeAt: bits, guessed: true}}, nil
		}
		// The pivots that are left may fall as the others did, or faster, or lie beyond a chasm.
		needed := depth*wanted/found + belowPivot
		if found < wanted {
			needed = min(max(needed+needed/16, 5*bits/2), 8*bits)
		}
		bits = needed
	}
}

// nonzeroValues is the number of values that are not known to be zero, and do not seem so.
func (s *Solver) nonzeroValues() int {
	atLeast, atMost := s.prover.Zeros()
	if atMost < s.n {
		return s.n - atMost
	}
	return s.n - atLeast
}

// weightedRow is a row y in the sum Σ y·yᵀ/value, with value = mantissa·2^exp.
type weightedRow struct {
	// data has y, and then its coordinates in the rows of N.
	data     []float64
	square   float64 // ‖y‖²
	mantissa float64
	exp      int
}

func (r *weightedRow) y() []float64 { return r.data[:len(r.data)/2] }

func (r *weightedRow) normalize() {
	r.square = dense.Dot(r.y(), r.y())
	floats.Scale(1/math.Sqrt(r.square), r.data)
	mantissa, exp := math.Frexp(r.mantissa / r.square)
	r.square, r.mantissa = 1, mantissa
	r.exp += exp
}

// farBits is the ratio of two values beyond which the larger does not move the smaller's row.
const farBits = 80

// mostCoordinateBits bounds the coordinates of an eigenvector in the rows of N.
const mostCoordinateBits = 30

// eigenvectors returns candidates, as rows to the given bits, of which about polishBits are correct; or nil.
func (e *elimination) eigenvectors(ctx context.Context, bits, polishBits int) *fixed.Matrix {
	n, exact := len(e.order), e.rows()
	pivots := slices.Clone(e.pivots)
	for len(pivots) < n { // far apart, so that their rows are only made orthonormal
		pivots = append(pivots, new(big.Float).SetMantExp(pivots[len(pivots)-1], -2*mostPolishBits))
	}
	approximate := dense.FromSlice(n, n, exact.Floats(0))
	rows := make([]weightedRow, n)
	for k := range rows {
		r := &rows[k]
		r.data = make([]float64, 2*n)
		copy(r.data, approximate.Row(k))
		r.data[n+k] = 1
		var mantissa big.Float
		r.exp = pivots[k].MantExp(&mantissa)
		r.mantissa, _ = mantissa.Float64()
	}
	if !orthogonalize(ctx, rows) {
		return nil
	}
	const guardBits = 16
	g := newGraded(ctx, exact, pivots, rows, max(polishBits, floatBits)+guardBits)
	g.polish(ctx, polishBits)
	return approxDots(ctx, g.coordinates(len(e.pivots), -bits), exact.T(), -bits)
}

// orthogonalize makes the rows orthonormal without changing their sum, and reports
// whether their coordinates stayed moderate.
func orthogonalize(ctx context.Context, rows []weightedRow) bool {
	// The cosines fall quadratically, so a sweep that meets none above nearlyDone is the last.
	const maxSweeps, nearlyDone, largest = 30, 0x1p-30, 1 << mostCoordinateBits
	worst := 1.0
	for sweeps := 0; ctx.Err() == nil; sweeps++ {
		for k := range rows {
			rows[k].normalize()
			if !(floats.Norm(rows[k].data, 1) < largest) {
				return false
			}
		}
		if worst < nearlyDone || sweeps == maxSweeps {
			return true
		}
		worst = sweep(ctx, rows)
	}
	return false
}

// sweep rotates every pair of rows once, from the last to the first, and returns the
// largest cosine that it met. Blocks of pairs on one antidiagonal share no row, so
// they can go side by side without changing the result.
func sweep(ctx context.Context, rows []weightedRow) float64 {
	const height = 24 // two blocks of rows stay in the second cache
	n := len(rows)
	last := (n - 1) / height
	worst := make([]float64, last+1)
	for sum := 2 * last; sum >= 0 && ctx.Err() == nil; sum-- {
		first := max(sum-last, 0)
		parallel.Each(sum/2-first+1, height*height*n, func(task int) {
			left, top := (first+task)*height, (sum-first-task)*height
			for j := min(top+height, n) - 1; j >= top; j-- {
				for k := min(left+height, j) - 1; k >= left; k-- {
					worst[task] = max(worst[task], rotate(&rows[j], &rows[k]))
				}
			}
		})
	}
	return slices.Max(worst)
}

// rotate makes two rows orthogonal, and returns the cosine that they had. It is a
// rotation of the rows over the roots of their values, a hyperbolic one if those
// differ in sign, written as two shears whose scales go into the values.
func rotate(heavy, light *weightedRow) (cosine float64) {
	dot := dense.Dot(heavy.y(), light.y())
	cosine = math.Abs(dot) / math.Sqrt(heavy.square*light.square)
	if cosine <= 0x1p-52 {
		return cosine
	}
	if light.exp < heavy.exp {
		heavy, light = light, heavy
	}
	ratio := 0.0 // of the values
	if light.exp-heavy.exp < farBits {
		ratio = math.Ldexp(heavy.mantissa/light.mantissa, heavy.exp-light.exp)
	}
	difference := heavy.square - ratio*light.square
	shear := 2 * dot / (difference + math.Copysign(math.Sqrt(difference*difference+4*ratio*dot*dot), difference))
	scale := 1 + shear*shear*ratio
	dense.AddScaled(light.data, -shear, heavy.data)
	light.mantissa *= scale
	light.square = dense.Dot(light.y(), light.y())
	if ratio != 0 {
		dense.AddScaled(heavy.data, shear*ratio/scale, light.data)
		heavy.mantissa /= scale
		heavy.square = dense.Dot(heavy.y(), heavy.y())
	}
	return cosine
}
