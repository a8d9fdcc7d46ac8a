package svm

// Starting the search, in float64 or in more bits.

import (
	"context"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/kernel"
)

// shifted is the kernel as the search sees it: Kᵢⱼ + aᵢ + aⱼ, which is the same
// problem because Σβ = 0. The shifts make it definite on affinely independent points.
type shifted[T any] struct {
	numbers[T]
	*rowCache[T]
	// scale is about the largest entry.
	scale precision.Bound
}

// newShifted takes the rows of K, which it overwrites, and the sizes of its diagonal.
func newShifted[T any](
	ctx context.Context, d *dual, a arithmetic[T], diagonal []precision.Bound, row func(context.Context, int) []T,
) *shifted[T] {
	k := &shifted[T]{numbers: numbersOf(a)}
	n := len(d.vars)
	half := k.from(big.NewFloat(0.5))
	shifts := slices.Repeat([]T{k.zero}, n)
	if !d.kernel.Semidefinite() { // moving the origin to point 0 makes a convex problem's kernel so
		first := row(ctx, 0)
		shifts = mapped(first, func(entry T) T { return k.sub(k.mul(half, first[0]), entry) })
	}
	for i, shift := range shifts {
		k.scale = k.scale.Max(diagonal[i].Add(k.size(shift).Scale(1)))
	}
	if k.scale.IsZero() || k.scale.IsInf() {
		k.scale = precision.Pow2(0)
	}
	k.addScaled(shifts, k.from(k.scale.Big()), slices.Repeat([]T{half}, n))
	k.rowCache = newRowCache(n*k.bytes(), func(ctx context.Context, i int) []T {
		entries := row(ctx, i)
		for j, entry := range entries {
			entries[j] = k.add(entry, k.add(shifts[j], shifts[i]))
		}
		return entries
	})
	return k
}

// guessInFloats searches in float64, which settles most problems and starts the rest.
// It starts from the given β, or from 0 if that is nil.
func (d *dual) guessInFloats(ctx context.Context, start []*big.Float) guess {
	x := d.floats
	if d.kernel.Name == kernel.Linear {
		x = centered(x)
	}
	k := newFloatKernel(ctx, d.kernel, x, kernel.Arithmetic{})
	return runSearch(ctx, d, newShifted(ctx, d, double{}, mapped(k.diagonal, precision.BoundOf), k.row), start)
}

func centered(x *mat.Dense) *mat.Dense {
	_, cols := x.Dims()
	means := make([]float64, cols)
	for j := range means {
		means[j] = stat.Mean(mat.Col(nil, j, x), nil)
	}
	var z mat.Dense
	z.Apply(func(_, j int, entry float64) float64 { return entry - means[j] }, x)
	return &z
}

// startAt turns a model's α into a β within its bounds, or returns nil for none. An α
// that is close to a bound, as an interior-point method leaves it, is put on it.
func (d *dual) startAt(alpha []float64, variableOf []int) []*big.Float {
	const near = 1e-6
	if alpha == nil {
		return nil
	}
	sums := make([]float64, len(d.vars))
	for i, v := range variableOf {
		sums[v] += alpha[i]
	}
	largest := slices.Max(sums)
	start := make([]*big.Float, len(sums))
	for i, v := range d.vars {
		size := double{}.toBig(sums[i])
		if size == nil || sums[i] <= near*largest || largest <= 0 {
			size = new(big.Float)
		}
		if v.capacity != nil {
			if capacity, _ := v.capacity.Float64(); sums[i] >= (1-near)*capacity {
				size = new(big.Float).SetRat(v.capacity)
			}
		}
		start[i] = size.Mul(size, big.NewFloat(float64(v.y)))
	}
	return start
}

// guessAgain goes on from an earlier guess in more bits, until the effort is spent.
func (d *dual) guessAgain(ctx context.Context, earlier guess, bits int, e *effort) guess {
	ctx, charge, stop := e.meter(ctx, bits)
	defer stop()
	blocks := d.blocks(bits)
	row := func(ctx context.Context, i int) []*big.Float {
		entry := blocks(ctx, []int{i}, nil)
		row := make([]*big.Float, len(d.vars))
		parallel.Each(len(row), entryCost, func(j int) { row[j] = entry(0, j).Mid() })
		return row
	}
	k := newShifted(ctx, d, multiple{uint(bits), charge}, mapped(d.diagonal, ball.MaxAbs), row)
	start := slices.Clone(earlier.beta)
	for i := range start {
		switch earlier.places[i] {
		case atZero:
			start[i] = k.zero
		case capped:
			start[i] = k.signed(d.vars[i].y, k.fromRat(d.vars[i].capacity))
		}
	}
	return runSearch(ctx, d, k, start)
}
