package spectral

// The true answer of a complex matrix or a pencil, for saving.

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// span encloses some true vectors, as columns.
type span = linalg.Complex

// generalArrays proves the reduced problem again: with single vectors, and with the digits
// that small entries and the way back from C take.
func (r *Reference) generalArrays(ctx context.Context) ([]audit.Array, error) {
	const spareDigits, negligibleBits = 20, 80
	digits := r.settings.Working + spareDigits
	if p := r.pencilTruth(); p != nil {
		digits += p.lostBits / 6 // half of them, as W has the root of B's condition number
	}
	bits := 4 * digits
	// The pairs of a real form need no proof that they are equal, and a hard one is not tried for.
	o := linalg.Options{Digits: digits, MaxBits: r.settings.MaxBits, Separate: slices.Contains(r.Equal, false)}
	reduced, err := r.reduce(ctx, o)
	if err != nil {
		return nil, err
	}
	s := reduced.Spectrum
	if r.Complex() {
		s = halve(&s)
	}
	sides := r.trueVectors(ctx, reduced, s, bits)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	rows, cols := r.Dims()
	count := len(s.Values)
	entries := func(side truth.Side, part int) func(i, j int) precision.Ball {
		return func(i, j int) precision.Ball {
			v := sides[side][j]
			return []*linalg.Matrix{v.Re, v.Im}[part].At(i, 0)
		}
	}
	vectors := func(name string, side truth.Side, length int) audit.Array {
		a := audit.Array{Name: name, Shape: []int{length, count}, Entry: entries(side, 0)}
		a.Negligible = sides[side][0].Re.Mid().Norm().Scale(-negligibleBits)
		if r.Complex() {
			a.Imag = entries(side, 1)
		}
		return a
	}
	values := audit.Array{
		Name: "eigenvalues", Shape: []int{count}, Entry: func(j, _ int) precision.Ball { return s.Values[j] },
		Negligible: reduced.Norm().MaxAbs().Scale(-negligibleBits),
	}
	arrays := []audit.Array{values, vectors("eigenvectors", truth.Right, cols)}
	if !r.Symmetric() {
		v := arrays[1]
		vh := audit.Array{Name: "Vh", Shape: []int{count, cols}, Negligible: v.Negligible}
		vh.Entry = func(j, i int) precision.Ball { return v.Entry(i, j) }
		vh.Imag = func(j, i int) precision.Ball { return v.Imag(i, j).Neg() }
		values.Name = "S"
		arrays = []audit.Array{values, vectors("U", truth.Left, rows), vh}
	}
	arrays[0].Caveat, arrays[1].Caveat = caveats(&truth.Decomposition{Spectrum: s})
	return arrays, ctx.Err()
}

// trueVectors encloses the vector of each value, on each side. The largest entry of a right
// vector is real and positive.
func (r *Reference) trueVectors(ctx context.Context, reduced reduction, s linalg.Spectrum, bits int) (sides [2][]span) {
	var bases [2]linalg.Basis
	for _, side := range r.Sides() {
		bases[side] = reduced.Vectors(ctx, side, len(reduced.Values))
	}
	if ctx.Err() != nil {
		return sides
	}
	for _, g := range s.Groups {
		for _, side := range r.Sides() {
			vectors := r.groupVectors(ctx, bases[side], g, bits)
			if !s.Equal[g.From] { // the bound is on a subspace, and a vector may be anywhere in it
				vectors = vectors.Each(func(m *linalg.Matrix) *linalg.Matrix { return m.Widen(anyUnitVector) })
			}
			for j := range g.To - g.From {
				sides[side] = append(sides[side],
					vectors.Each(func(m *linalg.Matrix) *linalg.Matrix { return m.T().Rows(j, j+1).T() }))
			}
		}
	}
	var back span
	if reduced.pencil != nil {
		back = reduced.pencil.backwards(ctx, bits)
	}
	for j := range s.Values {
		if back.Re != nil {
			sides[truth.Right][j] = back.Mul(ctx, sides[truth.Right][j], linalg.Exact)
		}
		turn := phaseOf(sides[truth.Right][j], bits)
		for _, side := range r.Sides() {
			sides[side][j] = sides[side][j].Mul(ctx, turn, bits)
		}
	}
	return sides
}

// backwards encloses Wᴴ, which takes a vector of C to one of the pencil.
func (p *pencil) backwards(ctx context.Context, bits int) span {
	root := []precision.Ball{precision.FromInt(p.denominator, 0).Sqrt(uint(bits))}
	return p.cholesky.InverseFactor(ctx,
		bits).H().Each(func(m *linalg.Matrix) *linalg.Matrix { return m.ScaleRows(root, bits) })
}

// groupVectors encloses an orthonormal basis of a group's subspace.
//
// The real form has 2m vectors for m complex dimensions. The basis is the Q of a QR
// factorisation of m combinations of those; the two sides of an SVD share its R. An upper
// triangular factor that makes them nearly orthonormal, Y, leaves Q as it is. With
// e = ‖YᴴY − I‖_F ≤ 1/4, Y is within e of Q, and otherwise within 1 + √(1 + e) < 9e.
func (r *Reference) groupVectors(ctx context.Context, basis linalg.Basis, g linalg.Group, bits int) span {
	from, to := r.parts()*g.From, r.parts()*g.To
	real := basis.Vectors.Mid().T().Rows(from, to).T().Widen(basis.Errors[from])
	if !r.Complex() {
		return span{Re: real}
	}
	length, _ := real.Dims()
	y := span{Re: real.Rows(0, length/2), Im: real.Rows(length/2, length)}
	random := rand.New(rand.NewPCG(1, 1))
	mixing := mat.NewDense(to-from, g.To-g.From, nil)
	mixing.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, mixing)
	y = y.Mul(ctx, span{Re: linalg.FromFloats(mixing, linalg.Exact)}, bits)

	mid := y.Each((*linalg.Matrix).Mid)
	cholesky, err := linalg.ProveDefinite(ctx, mid.H().Mul(ctx, mid, linalg.Exact), linalg.Options{})
	if err == nil {
		y = y.Mul(ctx, cholesky.InverseFactor(ctx, bits).H().Each((*linalg.Matrix).Mid), bits)
	}
	defect := y.H().Mul(ctx, y, bits).Sub(span{Re: linalg.Identity(g.To - g.From)})
	distance := defect.Re.Norm().Add(defect.Im.Norm()).Mul(precision.BoundOf(9))
	return y.Each(func(m *linalg.Matrix) *linalg.Matrix { return m.Widen(distance) })
}

// phaseOf encloses the 1×1 number of modulus 1 that makes the largest entry of a vector real
// and positive, or 1 if that entry may be 0.
func phaseOf(v span, bits int) span {
	floats := v.WithIm().Each(func(m *linalg.Matrix) *linalg.Matrix { return m.Scale(-v.Re.Norm().Add(v.WithIm().Im.Norm()).Exp()) })
	re, im := floats.Re.ApproxFloats(), floats.Im.ApproxFloats()
	const clearly = 1 + 0x1p-40
	pivot, largest := 0, 0.0
	for i := range re.RawMatrix().Rows {
		if size := math.Hypot(re.At(i, 0), im.At(i, 0)); size > largest*clearly {
			pivot, largest = i, size
		}
	}
	prec := uint(bits)
	x, y := floats.Re.At(pivot, 0), floats.Im.At(pivot, 0)
	modulus := x.Square(prec).Add(y.Square(prec), prec).Sqrt(prec)
	scalar := func(x precision.Ball) *linalg.Matrix { return linalg.Column([]precision.Ball{x}, bits) }
	switch {
	case modulus.Sign() <= 0:
		return span{Re: linalg.Identity(1)}
	case v.Im == nil:
		return span{Re: scalar(precision.FromInt64(int64(x.Sign())))}
	}
	return span{Re: scalar(x.Div(modulus, prec)), Im: scalar(y.Neg().Div(modulus, prec))}
}
