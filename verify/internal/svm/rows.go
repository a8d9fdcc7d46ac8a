package svm

// The kernel matrix in machine precision, a row at a time.

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/kernel"
)

// floatKernel is the kernel matrix of the rows of x.
type floatKernel struct {
	kernel     kernel.Kernel
	x          *mat.Dense
	arithmetic kernel.Arithmetic
	diagonal   []float64
}

func newFloatKernel(ctx context.Context, k kernel.Kernel, x *mat.Dense, a kernel.Arithmetic) *floatKernel {
	f := &floatKernel{kernel: k, x: x, arithmetic: a}
	points, _ := x.Dims()
	for i := range points {
		f.diagonal = append(f.diagonal, k.Floats(ctx, f.points(i, i+1), nil, a).At(0, 0))
	}
	return f
}

func (f *floatKernel) points(from, to int) *mat.Dense {
	_, features := f.x.Dims()
	return f.x.Slice(from, to, 0, features).(*mat.Dense)
}

// row takes the later point of each pair first, so that rounding keeps the matrix symmetric.
func (f *floatKernel) row(ctx context.Context, i int) []float64 {
	point := f.points(i, i+1)
	var before, after []float64
	if i > 0 {
		before = f.kernel.Floats(ctx, point, f.points(0, i), f.arithmetic).RawMatrix().Data
	}
	if n := len(f.diagonal); i+1 < n {
		after = f.kernel.Floats(ctx, f.points(i+1, n), point, f.arithmetic).RawMatrix().Data
	}
	return slices.Concat(before, f.diagonal[i:i+1], after)
}

// cachedBytes bounds the memory of a [rowCache].
const cachedBytes = 200 << 20

// rowCache keeps the rows that were used last, in two generations.
type rowCache[T any] struct {
	evaluate      func(ctx context.Context, i int) []T
	recent, older map[int][]T
	generation    int
}

func newRowCache[T any](rowBytes int, evaluate func(context.Context, int) []T) *rowCache[T] {
	return &rowCache[T]{evaluate: evaluate, recent: map[int][]T{}, generation: max(cachedBytes/rowBytes/2, 1)}
}

func (c *rowCache[T]) row(ctx context.Context, i int) []T {
	if row, found := c.recent[i]; found {
		return row
	}
	row, found := c.older[i]
	if !found {
		row = c.evaluate(ctx, i)
	}
	if len(c.recent) >= c.generation {
		c.older, c.recent = c.recent, map[int][]T{}
	}
	c.recent[i] = row
	return row
}
