package spectral

// The kernel matrix, built from the points and never rounded.

import (
	"context"
	"math/big"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/kernel"
)

// DefaultCoef0 is scikit-learn's c₀ for KernelPCA.
const DefaultCoef0 = 1

func (q Question) kernelSource(x exact.Matrix) linalg.Source {
	k, n := q.Kernel, q.samples()
	source := linalg.Source{Rows: n, Cols: n, MinZeros: q.structuralZeros(), Semidefinite: k.Semidefinite()}
	var finest struct { // evaluating the kernel is dear
		sync.Mutex
		matrix *linalg.Matrix
		bits   int
	}
	source.Enclose = func(ctx context.Context, bits int) *linalg.Matrix {
		if source.MinZeros == n {
			return linalg.FromFloats(mat.NewDense(n, n, nil), bits)
		}
		finest.Lock()
		defer finest.Unlock()
		if finest.bits < bits || finest.matrix.Radius().IsInf() {
			finest.matrix = q.kernelMatrix(ctx, x, bits)
			finest.bits = bits
		}
		return finest.matrix
	}
	switch {
	case k.Rational():
		source.SameRank = func(ctx context.Context) *linalg.Matrix {
			m, ok := q.exactKernel(ctx, x)
			if !ok {
				return nil
			}
			return m.Numerators
		}
	case k.Name == kernel.ArcCos:
		source.SameRank = q.arcCosFeatures
	}
	return source
}

func (q Question) kernelMatrix(ctx context.Context, x exact.Matrix, bits int) *linalg.Matrix {
	if !q.Center {
		return q.Kernel.Matrix(ctx, x, bits)
	}
	n := int64(q.samples())
	reciprocal := precision.FromInt64(1).Div(precision.FromInt64(n*n), uint(bits+8))
	return doublyCentered(ctx, q.Kernel.Matrix(ctx, x, bits)).ScaleRows([]precision.Ball{reciprocal}, bits)
}

// exactKernel fails unless the kernel is rational and its entries are short enough.
func (q Question) exactKernel(ctx context.Context, x exact.Matrix) (m exact.Matrix, ok bool) {
	m, ok = q.Kernel.Exact(ctx, x)
	if !ok || !q.Center {
		return m, ok
	}
	n := int64(q.samples())
	denominator := new(big.Int).Mul(m.Denominator, big.NewInt(n*n))
	return exact.Matrix{Numerators: doublyCentered(ctx, m.Numerators), Denominator: denominator}, ctx.Err() == nil
}

// doublyCentered returns n² times the n×n matrix m with its row and column means taken off.
func doublyCentered(ctx context.Context, m *linalg.Matrix) *linalg.Matrix {
	return exact.CenteredTimesRows(ctx, exact.CenteredTimesRows(ctx, m).T())
}
