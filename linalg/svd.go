package linalg

// The SVD of a tall A is the eigendecomposition of AᵀA. Forming that squares the
// condition number, which here costs only bits: it is formed exactly, or in a
// ball that the certificate accounts for. The long vectors are A·vⱼ/σⱼ.

import (
	"context"
	"errors"
	"math/big"
	"math/bits"
	"sync"

	"github.com/truedigits/truedigits/precision"
)

// Singular is a proved thin singular value decomposition. Its methods are safe
// for concurrent use.
type Singular struct {
	Spectrum
	proof         *proof
	wide          bool
	length        int // of the long vectors
	toleranceBits int

	mu          sync.Mutex
	tall        *encloser
	denominator *big.Int
}

// SVD encloses the min(rows, cols) singular values of a, and its vectors. Values
// too small for the precision cap are left unresolved. It fails with
// [ErrNotProved] if even the largest is.
func SVD(ctx context.Context, a Source, o Options) (*Singular, error) {
	d, s, err := newSingular(a, o)
	if err != nil {
		return nil, err
	}
	if d.proof, err = s.solve(ctx); err != nil {
		return nil, err
	}
	d.Spectrum = d.proof.Spectrum
	return d, nil
}

// newSingular returns a decomposition that lacks its proof, and the solver for that.
func newSingular(a Source, o Options) (*Singular, *solver, error) {
	if a.Rows < 1 || a.Cols < 1 {
		return nil, nil, errors.New("linalg: the matrix is empty")
	}
	d := &Singular{wide: a.Rows < a.Cols}
	if d.wide {
		a = a.T()
	}
	d.length, d.tall, d.denominator = a.Rows, newEncloser(a), big.NewInt(1)
	if a.Numerators != nil && a.Denominator != nil {
		d.tall, d.denominator = newEncloser(RationalSource(a.Numerators, d.denominator)), a.Denominator
	}
	var factor, product *Matrix // an exact factor is multiplied only once
	gram := Source{Rows: a.Cols, Cols: a.Cols, SameRank: a.SameRank, MinZeros: a.MinZeros, Semidefinite: true}
	gram.Enclose = func(ctx context.Context, bits int) *Matrix {
		if next := d.enclose(ctx, bits); next != factor {
			factor, product = next, Gram(ctx, next, Exact)
		}
		return divided(product, new(big.Int).Mul(d.denominator, d.denominator), bits)
	}
	s, err := newSolver(gram, o, true)
	if err != nil {
		return nil, nil, err
	}
	d.toleranceBits = s.toleranceBits
	return d, s, nil
}

// enclose returns the tall one of A and Aᵀ, times the denominator.
func (d *Singular) enclose(ctx context.Context, bits int) *Matrix {
	d.mu.Lock()
	defer d.mu.Unlock()
	if a := d.tall.at(ctx, bits, bits, 4*bits); a != nil {
		return a
	}
	return unknown(d.length, 1) // cancelled
}

// Left returns the first count left singular vectors. The true vectors of zero
// values are some orthonormal set that is orthogonal to the range.
// Left and Right match: a true pair has A·V = U·Σ, where Σ is block diagonal by
// groups, symmetric, and has the singular values as its eigenvalues.
func (d *Singular) Left(ctx context.Context, count int) Basis {
	if d.wide {
		return d.proof.basis(count)
	}
	return d.longVectors(ctx, count)
}

// Right returns the first count right singular vectors.
func (d *Singular) Right(ctx context.Context, count int) Basis {
	if d.wide {
		return d.longVectors(ctx, count)
	}
	return d.proof.basis(count)
}

// singularValue encloses the square roots of a block's eigenvalues.
func singularValue(b *block, bits int) precision.Ball {
	if holdsZero(b) {
		return precision.Ball{}.Widen(b.value.MaxAbs().Sqrt())
	}
	return b.value.Sqrt(uint(bits + 16))
}

// imageError bounds ‖A·V_J/σ − U‖₂ for a block of AᵀA that does not hold zero,
// where σ² is any point of its enclosure and U = A·Q·Σ⁻¹.
//
// A component of vⱼ along another singular vector i is rⱼ's over σᵢ² − μⱼ, and A
// multiplies it by σᵢ. The factor σᵢ/|σᵢ² − μⱼ| is largest at the nearest
// neighbours; call it f. So the part outside the subspace is at most ρ·f/σ. The
// part inside is within α + s of Q, as in certificate.go, and Σ/σ is within w of I.
func (b *block) imageError() precision.Bound {
	var f precision.Bound
	top := b.interval.MaxAbs()
	if !b.gapAbove.IsInf() {
		f = top.Add(b.gapAbove).Sqrt().Div(b.gapAbove)
	}
	if !b.gapBelow.IsInf() {
		f = f.Max(top.Sqrt().Div(b.gapBelow))
	}
	// Two such σ differ by at most rad(σ²)/min σ² of either.
	w := b.value.Rad().Div(b.value.MinAbs())
	inside := b.skew.Add(b.leak())
	return b.residual.Mul(f).Div(b.value.MinAbs().SqrtDown()).Add(inside).Add(w.Mul(inside)).Add(w)
}

// longVectors returns A·vⱼ/σⱼ as far as that is near orthonormal, and completes
// those to count vectors.
func (d *Singular) longVectors(ctx context.Context, count int) Basis {
	blocks := d.proof.blocks
	errs := make([]precision.Bound, len(blocks))
	images := 0
	for k := range blocks {
		errs[k] = precision.Infinite()
		if b := &blocks[k]; images == b.From && !holdsZero(b) && b.imageError().Less(precision.Pow2(-4)) {
			// The divisor is the midpoint of σ's ball, which rounding may have moved.
			sigma := d.Values[b.From]
			errs[k], images = b.imageError().Add(sigma.Rad().Div(sigma.MinAbs()).Scale(1)), b.To
		}
	}
	guard := bits.Len(uint(d.length)) + bits.Len(uint(len(d.Values))) + 6
	u := d.images(ctx, min(images, count), d.toleranceBits+guard)
	if count <= images {
		return newBasis(u, d.Groups, errs)
	}
	rest := complete(ctx, u.Mid(), count-images, d.toleranceBits+guard)
	if last := len(blocks) - 1; blocks[last].From == images && d.Values[images].IsZero() {
		// As in the second theorem of certificate.go, with s the part in the range.
		s := Mul(ctx, rest, newBasis(u, d.Groups, errs).Vectors, d.toleranceBits+guard).Norm()
		errs[last] = skewOf(ctx, rest, d.toleranceBits+guard).Add(s.Scale(1))
	}
	return newBasis(Stack(u, rest), d.Groups, errs)
}

// images returns A·vⱼ/σⱼ for j < count as rows, to about 2^−bits.
func (d *Singular) images(ctx context.Context, count, bits int) *Matrix {
	if count == 0 {
		return unknown(0, d.length).Mid()
	}
	precise := bits + d.Values[0].MaxAbs().Exp() - d.Values[count-1].MinAbs().Exp()
	reciprocals := make([]precision.Ball, count)
	for j := range reciprocals {
		sigma := precision.NewBall(d.Values[j].Mid(), precision.Bound{})
		reciprocals[j] = precision.FromInt64(1).Div(sigma.Mul(precision.FromInt(d.denominator, 0), uint(precise+16)), uint(precise+16))
	}
	a := d.enclose(ctx, precise)
	if ctx.Err() != nil {
		return unknown(count, d.length)
	}
	return Mul(ctx, d.proof.rows.Rows(0, count).ScaleRows(reciprocals, precise), a.T(), precise)
}
