package linalg

// Determinants, solutions and Cholesky factors of exact matrices, entry by entry.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/linalg/internal/square"
	"github.com/truedigits/truedigits/precision"
)

// SingularError says that a square matrix is proved singular.
type SingularError struct{ Rank, Order int }

func (e SingularError) Error() string {
	return fmt.Sprintf("the matrix is singular: its rank is exactly %d, not %d", e.Rank, e.Order)
}

// ErrNotDefinite says that a matrix is proved not to be positive definite.
var ErrNotDefinite = square.ErrNotDefinite

var errNotExact = errors.New("linalg: the matrix must have radius 0, and must not be empty")

// parts returns the midpoint in the given form, with the parts of each entry one below the other.
func (c Complex) parts(form square.Form) (*fixed.Matrix, error) {
	rows, cols := c.Re.Dims()
	switch {
	case rows == 0 || cols == 0 || c.Re.exact() == nil || c.Im != nil && c.Im.exact() == nil:
		return nil, errNotExact
	case form == square.Real:
		return c.Re.mid, nil
	}
	return square.Interleave(c.Re.mid, c.WithIm().Im.mid), nil
}

// realForm checks that c is square and exact.
func (c Complex) realForm() (*fixed.Matrix, square.Form, error) {
	form := square.Real
	if c.Im != nil {
		form = square.Complex
	}
	if rows, cols := c.Re.Dims(); rows != cols {
		return nil, form, fmt.Errorf("linalg: a %d×%d matrix is not square", rows, cols)
	}
	m, err := c.parts(form)
	if err != nil {
		return nil, form, err
	}
	return form.Expand(m), form, nil
}

func (o Options) goal() square.Goal {
	const spareBits = 4 // for printing, and for a further operation
	bits := math.Ceil(float64(cmp.Or(o.Digits, defaultDigits)) * math.Log2(10))
	return square.Goal{Bits: int(bits) + spareBits, MaxBits: o.MaxBits}
}

// squareError turns the errors of package square into this package's.
func squareError(err error, order int) error {
	var rank square.RankError
	switch {
	case errors.As(err, &rank) && rank.Proved:
		return SingularError{rank.Rank, order}
	case errors.As(err, &rank):
		return fmt.Errorf("%w: the matrix is almost surely singular, of rank %d, but too large to prove that",
			ErrNotProved, rank.Rank)
	case errors.Is(err, square.ErrCap):
		return fmt.Errorf("%w: %w", ErrNotProved, err)
	}
	return err
}

// Factorization is the proof that an exact matrix is invertible. Unlike [Inverse], it
// gives each entry of a solution its own digits, however the matrix is scaled. It is
// safe for concurrent use.
type Factorization struct {
	proof *square.Factorization
	form  square.Form
	a     *fixed.Matrix // in that form
}

// Factorize proves a square matrix of radius 0 invertible. It fails with a
// [SingularError], or with [ErrNotProved]. Of the options only MaxBits counts, which
// caps the bits of the condition number.
func Factorize(ctx context.Context, a Complex, o Options) (*Factorization, error) {
	m, form, err := a.realForm()
	if err != nil {
		return nil, err
	}
	proof, err := square.Factorize(ctx, m, form, o.goal())
	if err != nil {
		order, _ := a.Re.Dims()
		return nil, squareError(err, order)
	}
	return &Factorization{proof, form, m}, nil
}

// Det encloses the determinant to so many bits, relative to its modulus. With enough
// bits it is exact.
func (f *Factorization) Det(ctx context.Context, bits int) (re, im precision.Ball) {
	return f.proof.Det(ctx, bits)
}

// Solve encloses A⁻¹·b for a b of radius 0, which may be complex only if A is. Of the
// options, Digits and MaxBits count.
func (f *Factorization) Solve(ctx context.Context, b Complex, o Options) (*Entries, error) {
	if b.Im != nil && f.form == square.Real {
		return nil, errors.New("linalg: complex right-hand sides need a matrix that was factored with an Im")
	}
	m, err := b.parts(f.form)
	if err != nil {
		return nil, err
	}
	return entriesOf(f.proof.Solve(ctx, m, o.goal()))
}

// Invert is [Invert] for a real matrix that is factored already, which saves most of its work.
func (f *Factorization) Invert(ctx context.Context, bits int) (*Inverse, error) {
	if f.form != square.Real {
		return nil, errors.New("linalg: only a real matrix has an Inverse")
	}
	return invert(ctx, &Matrix{mid: f.a}, f.proof.ApproxInverse(ctx), bits)
}

// Conditions are estimates, to within a small factor.
type Conditions struct {
	// Two is ‖A‖₂·‖A⁻¹‖₂, and Scaled the same once the rows and columns are well scaled.
	Two, Scaled precision.Bound
	// InverseFrobenius is ‖A⁻¹‖_F.
	InverseFrobenius precision.Bound
}

// EstimateConditions takes a few solves. It proves nothing.
func (f *Factorization) EstimateConditions(ctx context.Context) Conditions {
	given := f.proof.EstimateNorms(ctx, false)
	scaled := given
	if f.proof.IsScaled() {
		scaled = f.proof.EstimateNorms(ctx, true)
	}
	return Conditions{given.Two.Mul(given.InverseTwo), scaled.Two.Mul(scaled.InverseTwo), given.InverseFrobenius}
}

// Entries encloses each entry of a matrix to its own relative accuracy; for a complex
// entry, relative to its modulus. An entry that is proved zero is exact.
type Entries struct {
	// Unresolved counts the entries that lack their digits at the precision cap. Bits is
	// the working precision.
	Unresolved, Bits int

	entries *square.Entries
}

func entriesOf(e *square.Entries, err error) (*Entries, error) {
	if err != nil {
		return nil, squareError(err, 0)
	}
	return &Entries{e.Unresolved, e.Bits, e}, nil
}

// At encloses the parts of entry (i, j).
func (e *Entries) At(i, j int) (re, im precision.Ball) { return e.entries.At(i, j) }

// Whole returns the entries as balls of matrices. They are nil if the rows or columns
// differ so much in scale that one radius cannot serve them all.
func (e *Entries) Whole() Complex { return complexOf(e.entries.Whole()) }

// complexOf has as many parts as are given.
func complexOf(parts []*fixed.Matrix, rad precision.Bound) (c Complex) {
	if len(parts) > 0 {
		c.Re = &Matrix{parts[0], rad}
	}
	if len(parts) > 1 {
		c.Im = &Matrix{parts[1], rad}
	}
	return c
}

// Cholesky is the proof that an exact Hermitian matrix is positive definite, and so is
// LLᴴ for a lower triangular L with a positive diagonal. It is safe for concurrent use.
type Cholesky struct{ proof *square.Definite }

// ProveDefinite decides whether a Hermitian matrix of radius 0 is positive definite. It
// fails with [ErrNotDefinite], a [SingularError] or [ErrNotProved].
func ProveDefinite(ctx context.Context, a Complex, o Options) (*Cholesky, error) {
	m, form, err := a.realForm()
	if err != nil {
		return nil, err
	}
	if !fixed.Sub(m, m.T()).IsZero() {
		return nil, errors.New("linalg: the matrix is not symmetric")
	}
	proof, err := square.ProveDefinite(ctx, m, form, o.goal())
	if err != nil {
		order, _ := a.Re.Dims()
		return nil, squareError(err, order)
	}
	return &Cholesky{proof}, nil
}

// Factor encloses L. Of the options, Digits and MaxBits count.
func (c *Cholesky) Factor(ctx context.Context, o Options) (*Entries, error) {
	return entriesOf(c.proof.Factor(ctx, o.goal()))
}

// InverseFactor encloses L⁻¹, to so many bits of its largest entry.
func (c *Cholesky) InverseFactor(ctx context.Context, bits int) Complex {
	return complexOf(c.proof.InverseFactor(ctx, bits))
}
