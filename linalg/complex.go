package linalg

import (
	"context"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/precision"
)

// Complex is the matrix Re + i·Im. Im is nil for a real one.
type Complex struct{ Re, Im *Matrix }

// Each applies f to each part of c.
func (c Complex) Each(f func(*Matrix) *Matrix) Complex {
	if c.Im == nil {
		return Complex{Re: f(c.Re)}
	}
	return Complex{f(c.Re), f(c.Im)}
}

// WithIm returns c with an Im, which is zero if it had none.
func (c Complex) WithIm() Complex {
	if c.Im == nil {
		c.Im = &Matrix{mid: fixed.Zero(c.Re.Dims())}
	}
	return c
}

// H returns the conjugate transpose of c.
func (c Complex) H() Complex {
	if c.Im != nil {
		c.Im = Sub(&Matrix{mid: fixed.Zero(c.Im.Dims())}, c.Im)
	}
	return c.Each((*Matrix).T)
}

// Sub returns c − d.
func (c Complex) Sub(d Complex) Complex {
	if c.Im == nil && d.Im == nil {
		return Complex{Re: Sub(c.Re, d.Re)}
	}
	return Complex{Sub(c.Re, d.Re), Sub(c.WithIm().Im, d.WithIm().Im)}
}

// Mul returns c·d.
func (c Complex) Mul(ctx context.Context, d Complex, bits int) Complex {
	if c.Im == nil {
		return d.Each(func(part *Matrix) *Matrix { return Mul(ctx, c.Re, part, bits) })
	}
	z := c.Each(func(part *Matrix) *Matrix { return Mul(ctx, part, d.Re, bits) })
	if d.Im == nil {
		return z
	}
	return Complex{Sub(z.Re, Mul(ctx, c.Im, d.Im, bits)), Add(z.Im, Mul(ctx, c.Re, d.Im, bits))}
}

// ColumnSquares encloses the squared 2-norm of each column, to the given bits.
func (c Complex) ColumnSquares(bits uint) []precision.Ball {
	squares := RowDots(c.Re.T(), c.Re.T())
	if c.Im != nil {
		for j, x := range RowDots(c.Im.T(), c.Im.T()) {
			squares[j] = squares[j].Add(x, bits)
		}
	}
	return squares
}

// RealForm returns [Re −Im; Im Re], or Re if there is no Im. It has each singular value
// of c twice, and for a Hermitian c each eigenvalue.
func (c Complex) RealForm() *Matrix {
	if c.Im == nil {
		return c.Re
	}
	h := c.H()
	form := fixed.Stack(fixed.Stack(c.Re.mid, c.Im.mid).T(), fixed.Stack(h.Im.mid.T(), c.Re.mid).T()).T()
	return &Matrix{form, c.Re.rad.Add(c.Im.rad)}
}
