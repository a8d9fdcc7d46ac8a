package solve

import (
	"context"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/input"
)

// quotient is an exact matrix.
type quotient struct {
	linalg.Complex
	denominator *big.Int
}

func quotientOf(m input.Matrix) (q quotient, err error) {
	q.Complex, q.denominator, err = m.Numerators()
	return q, err
}

// times returns n times the numerators of q.
func (q quotient) times(n *big.Int) linalg.Complex {
	if n.BitLen() == 1 {
		return q.Complex
	}
	return q.Each(func(part *linalg.Matrix) *linalg.Matrix { return exact.Times(part, n) })
}

func (q quotient) minus(r quotient) quotient {
	return quotient{q.times(r.denominator).Sub(r.times(q.denominator)), new(big.Int).Mul(q.denominator, r.denominator)}
}

func (q quotient) mul(ctx context.Context, r quotient) quotient {
	return quotient{q.Mul(ctx, r.Complex, linalg.Exact), new(big.Int).Mul(q.denominator, r.denominator)}
}

func (q quotient) adjoint() quotient { return quotient{q.H(), q.denominator} }

// plusDiagonal adds a number to the diagonal of a square q, from one entry on.
func (q quotient) plusDiagonal(x *big.Rat, from int) quotient {
	n, _ := q.Re.Dims()
	// A power of two in the denominator goes into the numerator's exponent.
	twos := x.Denom().TrailingZeroBits()
	minus := slices.Repeat([]precision.Ball{precision.FromInt(x.Num(), -int(twos)).Neg()}, n)
	clear(minus[:from])
	diagonal := linalg.Complex{Re: linalg.Identity(n).ScaleRows(minus, linalg.Exact)}
	return q.minus(quotient{diagonal, new(big.Int).Rsh(x.Denom(), twos)})
}

// columnNorms encloses the 2-norm of each column.
func (q quotient) columnNorms() []precision.Ball {
	norms := q.ColumnSquares(audit.ErrorBits)
	for j, square := range norms {
		norms[j] = square.Sqrt(audit.ErrorBits).Div(precision.FromInt(q.denominator, 0), audit.ErrorBits)
	}
	return norms
}

// norm encloses the Frobenius norm.
func (q quotient) norm() audit.Range { return audit.RangeOf(q.square().Sqrt(audit.ErrorBits)) }

// column returns column j of q.
func (q quotient) column(j int) quotient {
	q.Complex = q.Each(func(m *linalg.Matrix) *linalg.Matrix { return m.T().Rows(j, j+1).T() })
	return q
}

// square encloses the squared Frobenius norm.
func (q quotient) square() (sum precision.Ball) {
	for _, x := range q.columnNorms() {
		sum = sum.Add(x.Square(audit.ErrorBits), audit.ErrorBits)
	}
	return sum
}

// approx rounds q to float64.
func (q quotient) approx() input.Matrix {
	rounded := func(part *linalg.Matrix) *mat.Dense {
		if q.denominator.BitLen() > 1 {
			reciprocal := precision.FromInt64(1).Div(precision.FromInt(q.denominator, 0), audit.ErrorBits)
			part = part.ScaleRows([]precision.Ball{precision.NewBall(reciprocal.Mid(), precision.Bound{})}, linalg.Exact)
		}
		return part.ApproxFloats()
	}
	m := input.Matrix{Dense: rounded(q.Re)}
	if q.Im != nil {
		m.Imag = rounded(q.Im)
	}
	return m
}
