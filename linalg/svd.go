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

	"github.com/truedigits/truedigits/linalg/internal/certificate"
	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/linalg/internal/refine"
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
	tall        *certificate.Enclosures // of the tall one of A and Aᵀ, times the denominator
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
	d := &Singular{wide: a.Rows < a.Cols, denominator: big.NewInt(1)}
	if d.wide {
		a = a.T()
	}
	d.length = a.Rows
	// A float64 SVD of a long matrix takes longer than the whole proof, so it is not waited for.
	const long = 4
	if a.Rows >= long*a.Cols {
		o.Guess = nil
	}
	tall := a
	if a.isQuotient() {
		tall = RationalSource(a.Numerators, big.NewInt(1))
		d.denominator = a.Denominator
	}
	d.tall = certificate.NewEnclosures(a.Rows, a.Cols, tall.problem().Enclose)
	s, err := newSolver(d.gramProblem(a), o)
	if err != nil {
		return nil, nil, err
	}
	d.toleranceBits = s.prover.ToleranceBits()
	return d, s, nil
}

// gramProblem is the eigenproblem of AᵀA for a tall A.
func (d *Singular) gramProblem(a Source) certificate.Problem {
	squared := new(big.Int).Mul(d.denominator, d.denominator)
	var factor Matrix
	var product *Matrix // of that factor, so that an exact one is multiplied only once
	return certificate.Problem{
		N: a.Cols, SameRank: a.problem().SameRank, MinZeros: a.MinZeros, Semidefinite: true, Gram: true,
		Enclose: func(ctx context.Context, bits int) certificate.Ball {
			if next := d.enclose(ctx, bits); *next != factor {
				factor = *next
				product = Gram(ctx, next, Exact)
			}
			return divided(product, squared, bits).ball()
		},
		Quotient: func() (*fixed.Matrix, *big.Int) { return product.exact(), squared },
	}
}

// enclose returns the tall one of A and Aᵀ, times the denominator.
func (d *Singular) enclose(ctx context.Context, bits int) *Matrix {
	d.mu.Lock()
	defer d.mu.Unlock()
	const mostLostFactor = 4 // a source that loses more is taken as it is
	a, err := d.tall.At(ctx, bits, bits, mostLostFactor*bits)
	if err != nil {
		return unknown(d.length, 1)
	}
	return &Matrix{a.Mid, a.Rad}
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

// longVectors returns A·vⱼ/σⱼ as far as that is near orthonormal, and completes
// those to count vectors.
func (d *Singular) longVectors(ctx context.Context, count int) Basis {
	errs, images := d.imageErrors()
	const spareBits = 6 // beyond what rounding all the entries costs
	precise := d.toleranceBits + bits.Len(uint(d.length)) + bits.Len(uint(len(d.Values))) + spareBits
	u := d.images(ctx, min(images, count), precise)
	if count <= images {
		return newBasis(u, d.Groups, errs)
	}
	rest := &Matrix{mid: refine.Complete(ctx, u.mid, count-images, precise)}
	if last := len(d.Groups) - 1; d.Groups[last].From == images && d.Values[images].IsZero() {
		errs[last] = complementError(ctx, rest, newBasis(u, d.Groups, errs).Vectors, precise)
	}
	return newBasis(Stack(u, rest), d.Groups, errs)
}

// complementError bounds the distance of some rows from orthonormal ones that are
// orthogonal to the orthonormal columns in a ball. It is the certificate's second
// theorem, with s their part along those columns.
func complementError(ctx context.Context, rows, columns *Matrix, bits int) precision.Bound {
	s := Mul(ctx, rows, columns, bits).Norm()
	return certificate.Skew(ctx, rows.mid, bits).Add(s.Scale(1))
}

// imageErrors bounds the error of A·vⱼ/σⱼ for each group, and counts the leading
// vectors for which that is small. Beyond them the bounds are infinite.
func (d *Singular) imageErrors() (errs []precision.Bound, count int) {
	small := precision.Pow2(-4) // so that Complete converges
	errs = make([]precision.Bound, len(d.Groups))
	for k := range errs {
		errs[k] = precision.Infinite()
		b := &d.proof.blocks[k]
		if count < b.From || b.HoldsZero() || !b.ImageError().Less(small) {
			continue
		}
		// The divisor is the midpoint of σ's ball, which rounding may have moved.
		sigma := d.Values[b.From]
		errs[k] = b.ImageError().Add(sigma.Rad().Div(sigma.MinAbs()).Scale(1))
		count = b.To
	}
	return errs, count
}

// images returns A·vⱼ/σⱼ for j < count as rows, to about 2^−bits.
func (d *Singular) images(ctx context.Context, count, bits int) *Matrix {
	if count == 0 {
		return unknown(0, d.length).Mid()
	}
	precise := bits + d.Values[0].MaxAbs().Exp() - d.Values[count-1].MinAbs().Exp()
	prec := uint(precise + 16)
	reciprocals := make([]precision.Ball, count)
	for j := range reciprocals {
		sigma := precision.NewBall(d.Values[j].Mid(), precision.Bound{})
		reciprocals[j] = precision.FromInt64(1).Div(sigma.Mul(precision.FromInt(d.denominator, 0), prec), prec)
	}
	a := d.enclose(ctx, precise)
	if ctx.Err() != nil {
		return unknown(count, d.length)
	}
	return Mul(ctx, d.proof.rows.Rows(0, count).ScaleRows(reciprocals, precise), a.T(), precise)
}
