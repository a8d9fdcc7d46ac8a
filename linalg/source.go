package linalg

import (
	"context"
	"math/big"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg/internal/certificate"
	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/precision"
)

// Source is one true matrix that can be enclosed to any precision.
// What is proved about it is only as true as its fields are, and they must agree.
type Source struct {
	Rows, Cols int
	// Enclose returns a ball that holds the matrix, with a radius that shrinks
	// like 2^−bits. If the radius stays wide, the result is as good as it allows.
	Enclose func(ctx context.Context, bits int) *Matrix
	// Numerators and Denominator, if not nil, are the same matrix as a quotient.
	// The SVD then works on the numerators, which are shorter than an enclosure,
	// and repeated values can be proved equal even if no enclosure is exact.
	Numerators  *Matrix
	Denominator *big.Int
	// SameRank, if not nil, returns a matrix of radius 0 that has the same rank.
	// It is called when some value is too small to tell from zero.
	SameRank func(ctx context.Context) *Matrix
	// MinZeros is how many values are known to be zero from the matrix's structure.
	MinZeros int
	// Semidefinite says that no eigenvalue is negative.
	Semidefinite bool
}

// FloatSource is the matrix whose entries are exactly those of a.
func FloatSource(a mat.Matrix) Source {
	rows, cols := a.Dims()
	return Source{
		Rows: rows, Cols: cols,
		Enclose:  func(_ context.Context, bits int) *Matrix { return FromFloats(a, bits) },
		SameRank: func(context.Context) *Matrix { return FromFloats(a, Exact) },
	}
}

// RationalSource is the matrix numerators/denominator, where numerators has
// radius 0 and the denominator is positive.
func RationalSource(numerators *Matrix, denominator *big.Int) Source {
	rows, cols := numerators.Dims()
	return Source{
		Rows: rows, Cols: cols, Numerators: numerators, Denominator: denominator,
		Enclose: func(_ context.Context, bits int) *Matrix {
			return divided(numerators.Round(bits), denominator, bits)
		},
		SameRank: func(context.Context) *Matrix { return numerators },
	}
}

// divided returns m/divisor, exactly if that is a power of two.
func divided(m *Matrix, divisor *big.Int, bits int) *Matrix {
	if exp := divisor.BitLen() - 1; divisor.TrailingZeroBits() == uint(exp) {
		return m.Scale(-exp)
	}
	reciprocal := precision.FromInt64(1).Div(precision.FromInt(divisor, 0), uint(bits+factorGuardBits))
	return m.ScaleRows([]precision.Ball{reciprocal}, bits)
}

// T is the transposed matrix.
func (s Source) T() Source {
	t := s
	t.Rows, t.Cols = s.Cols, s.Rows
	t.Enclose = func(ctx context.Context, bits int) *Matrix { return s.Enclose(ctx, bits).T() }
	if s.Numerators != nil {
		t.Numerators = s.Numerators.T()
	}
	return t
}

func (s Source) isQuotient() bool { return s.Numerators != nil && s.Denominator != nil }

// problem is a symmetric source as the certificate takes it.
func (s Source) problem() certificate.Problem {
	p := certificate.Problem{N: s.Rows, MinZeros: s.MinZeros, Semidefinite: s.Semidefinite}
	p.Enclose = func(ctx context.Context, bits int) certificate.Ball { return s.Enclose(ctx, bits).ball() }
	if s.isQuotient() {
		p.Quotient = func() (*fixed.Matrix, *big.Int) { return s.Numerators.exact(), s.Denominator }
	}
	if s.SameRank != nil {
		p.SameRank = func(ctx context.Context) *fixed.Matrix { return s.SameRank(ctx).exact() }
	}
	return p
}
