package testmatrix

import (
	"context"
	"math"
	"math/big"
)

// Hilbert returns the matrix 1/(i + j + 1), counting from 0.
func Hilbert(ctx context.Context, shape Shape) (Matrix, error) {
	return shape.fill(ctx, func(i, j int) entry {
		e := entry{rounded: 1 / float64(i+j+1)}
		if shape.Exact {
			e.exact = big.NewRat(1, int64(i+j+1))
		}
		return e
	})
}

// Kahan returns the upper triangular matrix with sⁱ on the diagonal and −c·sⁱ
// to its right. The cosine c = 96/265 and sine s = 247/265 are exact, and their
// angle, 1.2001, is next to the customary 1.2.
func Kahan(ctx context.Context, shape Shape) (Matrix, error) {
	minusCos, sin, radius := big.NewInt(-96), big.NewInt(247), big.NewInt(265)
	num, den := big.NewInt(1), big.NewInt(1)
	zero, right := shape.float(0), entry{}
	return shape.fill(ctx, func(i, j int) entry {
		switch {
		case j < i:
			return zero
		case j > i:
			return right
		}
		diagonal := shape.fraction(num, den)
		right = shape.fraction(new(big.Int).Mul(num, minusCos), den.Mul(den, radius))
		num.Mul(num, sin)
		return diagonal
	})
}

// Lauchli returns a row of ones on top of mu times the identity. With n columns
// and n + 1 rows its singular values are √(n + mu²) and, n − 1 times, |mu|.
func Lauchli(ctx context.Context, shape Shape, mu float64) (Matrix, error) {
	zero, one, small := shape.float(0), shape.float(1), shape.float(mu)
	return shape.fill(ctx, func(i, j int) entry {
		switch i {
		case 0:
			return one
		case j + 1:
			return small
		}
		return zero
	})
}

// Wilkinson returns copies of Wilkinson's tridiagonal matrix W⁺ of order block
// along the diagonal, joined by off-diagonal entries glue. The last copy is cut
// short if the size is no multiple of block.
func Wilkinson(ctx context.Context, shape Shape, block int, glue float64) (Matrix, error) {
	zero, one, joint := shape.float(0), shape.float(1), shape.float(glue)
	return shape.fill(ctx, func(i, j int) entry {
		switch {
		case i == j:
			return shape.float(math.Abs(float64(2*(i%block)-(block-1))) / 2)
		case i != j+1 && j != i+1:
			return zero
		case max(i, j)%block == 0:
			return joint
		}
		return one
	})
}

// Gaussian returns independent standard normal entries.
func Gaussian(ctx context.Context, shape Shape, stream *Stream) (Matrix, error) {
	return shape.fill(ctx, func(int, int) entry { return shape.float(stream.Normal()) })
}
