package svm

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
	bits   uint
	entry  func(i, j int) T
	shifts []T
	scale  precision.Bound // of the entries
	cache  map[int][]T
}

// cachedBits bounds the memory of the cached columns.
const cachedBits = 2 << 30

func newShifted[T any](d *dual, a arithmetic[T], bits uint, entry func(i, j int) T) *shifted[T] {
	k := &shifted[T]{numbers: numbersOf(a), bits: bits, entry: entry, cache: map[int][]T{}}
	half := k.from(big.NewFloat(0.5))
	for i := range d.vars {
		shift := k.zero
		if !d.kernel.Semidefinite() { // moving the origin to point 0 makes a convex problem's kernel so
			shift = k.sub(k.mul(half, entry(0, 0)), entry(i, 0))
		}
		k.shifts = append(k.shifts, shift)
		k.scale = k.scale.Max(k.size(entry(i, i)).Add(k.size(shift).Scale(1)))
	}
	if k.scale.IsZero() || k.scale.IsInf() {
		k.scale = precision.Pow2(0)
	}
	k.addScaled(k.shifts, k.from(k.scale.Big()), slices.Repeat([]T{half}, len(d.vars)))
	return k
}

func (k *shifted[T]) column(ctx context.Context, j int) []T {
	if column, ok := k.cache[j]; ok {
		return column
	}
	column := slices.Repeat([]T{k.zero}, len(k.shifts))
	parallel.Each(len(column), 3000, func(i int) {
		if ctx.Err() == nil {
			column[i] = k.add(k.entry(j, i), k.add(k.shifts[i], k.shifts[j]))
		}
	})
	if len(k.cache)*len(column) > cachedBits/int(k.bits+512) {
		clear(k.cache)
	}
	k.cache[j] = column
	return column
}

// guessInFloats searches in float64, which settles most problems and starts the rest.
func (d *dual) guessInFloats(ctx context.Context) guess {
	x := d.floats
	if d.kernel.Name == kernel.Linear {
		x = centered(x)
	}
	k := d.kernel.Floats(ctx, x, x, kernel.Arithmetic{})
	return runSearch(ctx, d, newShifted(d, machine{}, 53, k.At), nil)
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

// guessAgain goes on from an earlier guess in more bits, until the effort is spent.
func (d *dual) guessAgain(ctx context.Context, earlier guess, bits int, e *effort) guess {
	ctx, charge, stop := e.meter(ctx, bits)
	defer stop()
	entry, floats := d.pairs.Entries(bits), multiple{uint(bits), charge}
	k := newShifted(d, floats, uint(bits), func(i, j int) *big.Float { return entry(i, j).Mid() })
	start := slices.Clone(earlier.beta)
	for i := range start {
		switch earlier.places[i] {
		case atZero:
			start[i] = k.zero
		case capped:
			start[i] = k.signed(d.vars[i].y, floats.fresh().SetRat(d.capacity(i)))
		}
	}
	return runSearch(ctx, d, k, start)
}
