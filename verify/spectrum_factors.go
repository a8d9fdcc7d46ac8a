package verify

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

func (a *spectralAudit) factors(ctx context.Context) (*Factors, error) {
	t, digits := a.truth, a.options.workingDigits()
	// A true zero is only decided by a radius below the least float64, which is
	// affordable for a small matrix.
	retries := []int{60}
	if t.Source.Rows*t.Source.Cols*len(t.Values) <= 1e6 {
		retries = append(retries, 330)
	}
	for {
		factors, undecided := a.arrays(ctx, t, digits)
		for len(retries) > 0 && retries[0] <= digits {
			retries = retries[1:]
		}
		if undecided == 0 || len(retries) == 0 || t.Unresolved > 0 || ctx.Err() != nil {
			return factors, ctx.Err()
		}
		digits = retries[0]
		guess := a.guessFrom(a.guide, Float64, t.Source)
		finer, err := truth.Prove(ctx, t.Source, a.symmetric, linalg.Options{Digits: digits, MaxBits: a.options.MaxBits, Guess: guess})
		if err != nil || finer.Unresolved > 0 {
			return factors, ctx.Err()
		}
		t = finer
	}
}

func (a *spectralAudit) arrays(ctx context.Context, t *truth.Decomposition, digits int) (factors *Factors, undecided int) {
	factors = &Factors{}
	if t.Unresolved > 0 {
		factors.Warnings = []string{fmt.Sprintf("%d of the saved values lie below the precision cap, so they and their vectors are not accurate; raise --max-bits", t.Unresolved)}
	}
	add := func(name string, shape []int, entry func(i, j int) precision.Ball) {
		rows, cols := shape[0], 1
		if len(shape) == 2 {
			cols = shape[1]
		}
		array := Array{Name: name, Shape: shape, Rounded: make([]float64, rows*cols)}
		array.Entry = func(k int) Enclosure { return enclosureOf(entry(k/cols, k%cols), digits) }
		for k := 0; k < rows*cols && (k%1024 != 0 || ctx.Err() == nil); k++ {
			x := entry(k/cols, k%cols)
			rounded, decided := x.RoundsTo()
			if x.Sign() == 0 && x.Rad().Less(t.Norm().MaxAbs().Max(precision.Pow2(0)).Scale(-80)) {
				rounded = 0
			}
			if array.Rounded[k] = rounded; !decided {
				array.Undecided++
			}
		}
		factors.Arrays, undecided = append(factors.Arrays, array), undecided+array.Undecided
	}
	count, rows, cols := len(t.Values), t.Source.Rows, t.Source.Cols
	value := func(j, _ int) precision.Ball { return t.Values[j] }
	right := t.Vectors(ctx, truth.Right, count)
	if ctx.Err() != nil {
		return factors, 0
	}
	negate := negativePivots(right.Vectors.ApproxFloats())
	entries := func(b linalg.Basis) func(i, j int) precision.Ball {
		mid := b.Vectors.Mid()
		return func(i, j int) precision.Ball {
			if negate[j] {
				return mid.At(i, j).Widen(b.Errors[j]).Neg()
			}
			return mid.At(i, j).Widen(b.Errors[j])
		}
	}
	v := entries(right)
	if !a.symmetric {
		add("S", []int{count}, value)
		add("U", []int{rows, count}, entries(t.Vectors(ctx, truth.Left, count)))
		add("Vh", []int{count, cols}, func(j, i int) precision.Ball { return v(i, j) })
		return factors, undecided
	}
	add("eigenvalues", []int{count}, value)
	add("eigenvectors", []int{rows, count}, v)
	if roots := rootsOf(t); a.scores && len(roots) > 0 {
		add("projections", []int{rows, len(roots)}, func(i, j int) precision.Ball { return v(i, j).Mul(roots[j], uint(t.Bits+16)) })
	}
	return factors, undecided
}

// negativePivots tells for each column whether its largest entry is negative.
func negativePivots(v *mat.Dense) []bool {
	rows, cols := v.Dims()
	negative := make([]bool, cols)
	for j := range cols {
		pivot := 0.0
		for i := range rows {
			if x := v.At(i, j); math.Abs(x) > math.Abs(pivot)*(1+0x1p-40) { // of equals, the first
				pivot = x
			}
		}
		negative[j] = pivot < 0
	}
	return negative
}

// rootsOf encloses √λ for the leading eigenvalues that are proved not negative.
func rootsOf(t *truth.Decomposition) (roots []precision.Ball) {
	for _, v := range t.Values {
		if v.Sign() <= 0 && !v.IsZero() && !t.Source.Semidefinite {
			break
		}
		roots = append(roots, v.Sqrt(uint(t.Bits+16)))
	}
	return roots
}
