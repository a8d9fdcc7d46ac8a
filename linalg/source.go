package linalg

import (
	"context"
	"math/big"
	"math/bits"

	"gonum.org/v1/gonum/mat"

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
	// The SVD then works on the numerators, which are shorter than an enclosure.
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
		Enclose:  func(_ context.Context, bits int) *Matrix { return divided(numerators.Round(bits), denominator, bits) },
		SameRank: func(context.Context) *Matrix { return numerators },
	}
}

// divided returns m/divisor, exactly if that is a power of two.
func divided(m *Matrix, divisor *big.Int, bits int) *Matrix {
	if exp := divisor.BitLen() - 1; divisor.TrailingZeroBits() == uint(exp) {
		return m.Scale(-exp)
	}
	reciprocal := precision.FromInt64(1).Div(precision.FromInt(divisor, 0), uint(bits+8))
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

// encloser gets enclosures of a given relative radius from a source, which may
// lose bits to cancellation. It keeps the last one.
type encloser struct {
	enclose func(ctx context.Context, bits int) *Matrix
	lost    int // bits to ask for beyond those wanted
	asked   int
	last    *Matrix
	norm    precision.Bound // of last's midpoint
}

func newEncloser(s Source) *encloser {
	return &encloser{enclose: s.Enclose, lost: bits.Len(uint(s.Rows)) + bits.Len(uint(s.Cols))}
}

// at returns an enclosure whose radius is at most 2^−wanted of its norm, unless
// the source loses more than mostLost bits. If it has to ask, it asks for enough
// to serve likely bits too.
func (e *encloser) at(ctx context.Context, wanted, likely, mostLost int) *Matrix {
	for ctx.Err() == nil {
		if e.last != nil {
			if !e.norm.Scale(-wanted).Less(e.last.rad) {
				break
			}
			if e.asked >= wanted+e.lost { // it loses more than was thought
				if e.lost >= mostLost {
					break
				}
				e.lost = min(mostLost, max(2*e.lost, e.asked-(e.norm.Exp()-e.last.rad.Exp())+8))
			}
		}
		e.asked = max(wanted, likely) + e.lost
		e.last = e.enclose(ctx, e.asked)
		e.norm = frobenius(e.last.mid)
	}
	return e.last
}
