// Package eigen solves symmetric eigenproblems in float64, for first guesses. It
// proves nothing. Most of its work is in matrix products, so on large matrices it is
// many times as fast as gonum's QR iteration.
//
// Results do not depend on the number of threads; their last bits do depend on the kernel.
package eigen

import (
	"context"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/truedigits/truedigits/linalg/internal/dense"
)

// smallSize is the size up to which gonum's QR iteration is as fast.
const smallSize = 64

// Symmetric returns the eigenvalues of a, rising, and its eigenvectors as rows. It
// reads the upper triangle of a, which must be stored by rows, and overwrites a. The
// largest entry must be within some powers of ten of 1. It reports failure if an
// iteration does not converge, or ctx is cancelled.
func Symmetric(ctx context.Context, a dense.Matrix) (values []float64, vectors dense.Matrix, ok bool) {
	n := a.Rows
	for i := range n {
		for j := range i {
			a.Row(i)[j] = a.At(j, i)
		}
	}
	if n <= smallSize {
		values, vectors, ok = byQR(a)
	} else {
		t := tridiagonalize(ctx, a)
		values, vectors, ok = divideAndConquer(ctx, t.diagonal, t.beside)
		if ok {
			t.transformBack(ctx, vectors)
		}
	}
	ok = ok && ctx.Err() == nil && !math.IsNaN(floats.Sum(values)) && !math.IsInf(vectors.Frobenius(), 0)
	return values, vectors, ok
}

func byQR(a dense.Matrix) (values []float64, vectors dense.Matrix, ok bool) {
	n, raw := a.Rows, a.Gonum().RawMatrix()
	values = make([]float64, n)
	const workPerRow = 64 // enough for Dsyev's blocked code
	work := make([]float64, workPerRow*n)
	ok = gonum.Implementation{}.Dsyev(lapack.EVCompute, blas.Upper, n, raw.Data, raw.Stride, values, work, len(work))
	return values, a.T().Clone(), ok
}
