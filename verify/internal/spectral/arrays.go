package spectral

// The true answer, for saving.

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// Arrays returns the true answer. It proves more digits while the rounding of some entry
// to float64 is in doubt.
func (r *Reference) Arrays(ctx context.Context) ([]audit.Array, error) {
	if r.General() {
		return r.generalArrays(ctx)
	}
	if r.Data.Sums != nil {
		return r.summedArrays(ctx)
	}
	// A true zero is only decided by a radius below the least float64, which is
	// affordable for a small matrix.
	const moreDigits, allDigits, smallWork = 60, 330, 1e6
	retries := []int{moreDigits}
	if rows, cols := r.Dims(); float64(rows)*float64(cols)*float64(r.Count()) <= smallWork {
		retries = append(retries, allDigits)
	}
	t, err := r.Separated(ctx)
	if err != nil {
		return nil, err
	}
	arrays := r.arraysOf(ctx, t, r.settings.Working)
	for _, digits := range retries {
		if digits <= r.settings.Working {
			continue
		}
		if t.Unresolved > 0 || slices.Contains(t.Equal, false) || decided(ctx, arrays) {
			break
		}
		finer, err := r.separate(ctx, t, digits)
		if err != nil || finer.Unresolved > 0 || slices.Contains(finer.Equal, false) {
			break
		}
		t = finer
		arrays = r.arraysOf(ctx, t, digits)
	}
	return arrays, ctx.Err()
}

// Separated returns the full proof, taken on until each group of values is split or is
// proved equal, as far as the cap allows.
func (r *Reference) Separated(ctx context.Context) (*truth.Decomposition, error) {
	t, isFull := r.Truth.(*truth.Decomposition)
	if !isFull {
		return r.decompose(ctx, linalg.Options{Digits: r.settings.Working, MaxBits: r.settings.MaxBits, Separate: true})
	}
	if !slices.Contains(t.Equal, false) {
		return t, nil
	}
	if separated, err := r.separate(ctx, t, r.settings.Working); err == nil {
		return separated, nil
	}
	return t, ctx.Err()
}

// separate proves the matrix of t again.
func (r *Reference) separate(ctx context.Context, t *truth.Decomposition, digits int) (*truth.Decomposition, error) {
	source := t.Source
	if r.Audit == KernelPCA && slices.Contains(t.Equal, false) { // only an exact matrix has provably equal values
		x, err := r.Entries().Problem()
		if err != nil {
			return nil, err
		}
		if m, ok := r.Kernel.Exact(ctx, x); ok {
			if r.Center {
				m = m.Centered(ctx).T().Centered(ctx)
			}
			source.Numerators, source.Denominator = m.Numerators, m.Denominator
		}
	}
	guess := func() mat.Matrix { return t.Vectors(ctx, r.shortSide(), r.Count()).Vectors.ApproxFloats() }
	o := linalg.Options{Digits: digits, MaxBits: r.settings.MaxBits, Guess: guess, Separate: true}
	return truth.Prove(ctx, source, r.Symmetric(), o)
}

func decided(ctx context.Context, arrays []audit.Array) bool {
	return !slices.ContainsFunc(arrays, func(a audit.Array) bool {
		_, undecided := a.Round(ctx)
		return undecided > 0
	})
}

// anyUnitVector is as far as an entry of one unit vector can be from that of another.
var anyUnitVector = precision.Pow2(1)

func (r *Reference) arraysOf(ctx context.Context, t *truth.Decomposition, digits int) []audit.Array {
	const negligibleBits = 80
	count := len(t.Values)
	rows, cols := r.Dims()
	right := t.Vectors(ctx, truth.Right, count)
	if ctx.Err() != nil {
		return nil
	}
	negate := negativePivots(right.Vectors.ApproxFloats())
	entries := func(b linalg.Basis) func(i, j int) precision.Ball {
		mid := b.Vectors.Mid()
		return func(i, j int) precision.Ball {
			x := mid.At(i, j)
			radius := x.MaxAbs().Add(precision.Pow2(0)) // which holds an entry of any unit vector
			if t.Equal[j] {                             // otherwise the bound is on a subspace, and the vector may be anywhere in it
				radius = radius.Min(b.Errors[j])
			}
			x = x.Widen(radius)
			if negate[j] {
				return x.Neg()
			}
			return x
		}
	}
	array := func(name string, entry func(i, j int) precision.Ball, shape ...int) audit.Array {
		negligible := t.Norm().MaxAbs().Max(precision.Pow2(0)).Scale(-negligibleBits)
		if len(shape) == 2 && name != "projections" {
			negligible = precision.Pow2(-negligibleBits)
		}
		return audit.Array{Name: name, Shape: shape, Entry: entry, Negligible: negligible}
	}
	value, v := func(j, _ int) precision.Ball { return t.Values[j] }, entries(right)
	var arrays []audit.Array
	if r.Symmetric() {
		arrays = []audit.Array{array("eigenvalues", value, count), array("eigenvectors", v, rows, count)}
	} else {
		arrays = []audit.Array{array("S", value, count)}
		if r.Data.Sums == nil {
			arrays = append(arrays, array("U", entries(t.Vectors(ctx, truth.Left, count)), rows, count))
		}
		arrays = append(arrays, array("Vh", func(j, i int) precision.Ball { return v(i, j) }, count, cols))
	}
	arrays[0].Caveat, arrays[1].Caveat = caveats(t)
	if r.Audit != KernelPCA {
		return arrays
	}
	settings := r.settings
	settings.Working = digits
	finer := NewReference(r.Question, t, settings)
	if roots := finer.Roots(); len(roots) > 0 {
		projection := func(i, j int) precision.Ball { return v(i, j).Mul(roots[j], uint(finer.bits())) }
		arrays = append(arrays, array("projections", projection, rows, len(roots)))
	}
	return arrays
}

func caveats(t *truth.Decomposition) (values, vectors string) {
	if t.Unresolved > 0 {
		values = fmt.Sprintf("%d of the saved values lie below the precision cap, so they and their vectors "+
			"are not accurate; raise --max-bits", t.Unresolved)
	}
	blurred := slices.DeleteFunc(upTo(len(t.Values)), func(j int) bool { return t.Equal[j] })
	if len(blurred) > 0 {
		vectors = named("value", blurred) + " are neither told apart nor proved equal, so the saved vectors are " +
			"only a basis of their joint subspace, with radii above 1; a higher --max-bits may part them"
	}
	return values, vectors
}

// negativePivots tells for each column whether its largest entry is negative. Of entries
// that agree to about 12 digits, the first counts.
func negativePivots(v *mat.Dense) []bool {
	const clearly = 1 + 0x1p-40
	rows, cols := v.Dims()
	negative := make([]bool, cols)
	for j := range cols {
		pivot := 0.0
		for i := range rows {
			if x := v.At(i, j); math.Abs(x) > math.Abs(pivot)*clearly {
				pivot = x
			}
		}
		negative[j] = pivot < 0
	}
	return negative
}
