package quick

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
)

// path returns the second-difference matrix of order n, and its eigenpairs at some places.
// Value j is 2 + 2·cos((j + 1)π/(n + 1)).
func path(n int, places ...int) (Matrix, Result) {
	starts := []int{0}
	var columns []int
	var values []float64
	for i := range n {
		for j := max(i-1, 0); j < min(i+2, n); j++ {
			columns, values = append(columns, j), append(values, 2-math.Abs(float64(i-j)))
		}
		starts = append(starts, len(values))
	}
	angle := func(k int) float64 { return float64(places[k]+1) * math.Pi / float64(n+1) }
	var result Result
	for k := range places {
		result.Values = append(result.Values, 2+2*math.Cos(angle(k)))
	}
	result.Right = filled(n, len(places), func(i, k int) float64 {
		return math.Sin(float64(i+1)*angle(k)) * math.Sqrt(2/float64(n+1))
	})
	return FromSparse(n, starts, columns, values), result
}

// holdsPathValue reports whether x holds value j of the path of order n.
func holdsPathValue(x precision.Ball, n, j int) bool {
	angle := precision.Acos(x.Scale(-1).Sub(precision.FromInt64(1), oracleBits), oracleBits)
	want := precision.Pi(oracleBits).Mul(precision.FromInt64(int64(j+1)), oracleBits)
	return angle.Mul(precision.FromInt64(int64(n+1)), oracleBits).Overlaps(want)
}

func TestOneEndIsFoundWhateverTheResultHas(t *testing.T) {
	const n = 200
	for name, c := range map[string]struct {
		end         End
		has, wanted []int
	}{
		"the largest":       {Largest, []int{0, 1, 2}, []int{0, 1, 2}},
		"one is missing":    {Largest, []int{0, 2, 3}, []int{0, 1, 2}},
		"the smallest":      {Smallest, []int{n - 2, n - 1}, []int{n - 2, n - 1}},
		"the other end":     {LargestMagnitude, []int{n - 1}, []int{0}},
		"values, no vector": {Largest, []int{0, 1}, []int{0, 1}},
	} {
		for _, symmetric := range []bool{true, false} {
			a, result := path(n, c.has...)
			result.End = c.end
			if name == "values, no vector" {
				result.Right = nil
			}
			r, err := proveEither(t, a, result, symmetric)
			if err != nil || !r.Sharp {
				t.Fatalf("%s: it is not sharp: %v", name, err)
			}
			for _, j := range c.wanted {
				if !r.Resolved[j] || !holdsPathValue(r.Values[j], n, j) {
					t.Errorf("%s: value %d is not %v", name, j, r.Values[j])
				}
			}
			// The smallest singular values are too small for the Gram matrix to place.
			if r.Unresolved < n/2 && (symmetric || c.end != Smallest) {
				t.Errorf("%s: %d values were proved", name, n-r.Unresolved)
			}
		}
	}
}

// Of a large matrix the count is first tried just below the result's last value, which
// proves nothing if one is missing there, or has a close neighbour.
func TestAPresumedGapHidesNoValue(t *testing.T) {
	const n = 500
	for name, c := range map[string]struct {
		leading []float64
		has     []int
	}{
		"a clear gap":        {[]float64{9, 8, 7, 6}, []int{0, 1, 2}},
		"a single value":     {[]float64{9, 8, 7, 6}, []int{0}},
		"one is missing":     {[]float64{9, 8, 7, 6}, []int{0, 2, 3}},
		"the first is":       {[]float64{9, 8, 7, 6}, []int{1, 2}},
		"a close neighbour":  {[]float64{9, 8, 7, 7 - 1e-5}, []int{0, 1, 2}},
		"a missing near one": {[]float64{9, 8, 7 + 1e-5, 7}, []int{0, 1, 3}},
	} {
		a := filled(n, n, func(i, j int) float64 {
			switch {
			case i != j:
				return 0
			case i < len(c.leading):
				return c.leading[i]
			}
			return 1 + float64(i)/n
		})
		result := Result{End: Largest, Right: filled(n, len(c.has), func(i, k int) float64 {
			return a.At(i, c.has[k])/a.At(i, i) + 1e-15*math.Sin(float64(i+k))
		})}
		for _, j := range c.has {
			result.Values = append(result.Values, c.leading[j])
		}
		for _, symmetric := range []bool{true, false} {
			r, err := proveEither(t, FromFloats(a), result, symmetric)
			if err != nil || !r.Sharp {
				t.Fatalf("%s: it is not sharp: %v", name, err)
			}
			for j := range slices.Max(c.has) + 1 { // with those that the result has instead
				if !r.Resolved[j] || !r.Values[j].Contains(precision.FromFloat64(c.leading[j])) {
					t.Errorf("%s: value %d is not %v", name, j, r.Values[j])
				}
			}
		}
	}
}

func TestAMatrixTooLargeToFactorIsNotPlaced(t *testing.T) {
	const n = largestOrder + 1
	a, result := path(n, 5, 900)
	r, err := Eigen(t.Context(), a, result)
	if err != nil || r.Placed || r.Sharp || r.Unresolved != n {
		t.Fatalf("it claims too much, or fails: %v", err)
	}
	if !holdsPathValue(r.Near[0], n, 5) || !holdsPathValue(r.Near[1], n, 900) || r.Near[0].Rad().Float64() > 1e-11 {
		t.Errorf("the values are not near %v", r.Near)
	}
	lone := []linalg.Group{{From: 0, To: 1}, {From: 1, To: 2}}
	sine := r.Angles(t.Context(), Right, result.Right, lone).Sines[0][0]
	if !sine.Low.IsZero() || sine.High.Float64() < 1 {
		t.Errorf("it claims the sine %v", sine)
	}
}

func TestTheZerosOfALaplacianAreProved(t *testing.T) {
	// Two triangles and a definite block. The nudge ties the second triangle to that.
	for nudge, zeros := range map[float64]int{0: 2, 0x1p-130: 1} {
		a := filled(8, 8, func(i, j int) float64 {
			switch {
			case i == j:
				return 2
			case i/3 == j/3:
				return -1
			}
			return 0
		})
		a.Set(5, 6, nudge)
		a.Set(6, 5, nudge)
		m := sparseOf(a)
		r, err := Eigen(t.Context(), m, decompose(a, true).leading(2, Smallest))
		if got := m.patternZeros(); err != nil || got != zeros || r.Values[7].IsZero() != (zeros == 2) {
			t.Errorf("nudged by %v, it has %d zeros and the last value %v: %v", nudge, got, r.Values[7], err)
		}
	}
}

func TestCentredSparseDataMatchTheCentredMatrix(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, shape := range [][2]int{{32, 9}, {8, 15}} {
		rows, cols := shape[0], shape[1]
		a := filled(rows, cols, func(_, _ int) float64 { return float64(rng.IntN(2) * rng.IntN(9)) })
		exact := filled(rows, cols, func(i, j int) float64 { return a.At(i, j) - mat.Sum(a.ColView(j))/float64(rows) })
		for _, count := range []int{2, min(rows, cols)} {
			result := decompose(exact, false).leading(count, Largest)
			r, err := SVD(t.Context(), sparseOf(a).Centered(), result)
			if err != nil || !r.Sharp {
				t.Fatalf("%v, %d values: it is not sharp: %v", shape, count, err)
			}
			newOracle(t, linalg.FloatSource(exact), false).check(t, r, result)
		}
	}
}

func TestValuesNotToldApartStayInDoubt(t *testing.T) {
	a := mat.NewDense(3, 3, []float64{1, 0, 0, 0, 2e-40, 1e-40, 0, 1e-40, 2e-40})
	r, err := Eigen(t.Context(), FromFloats(a), decompose(a, true))
	if err != nil || r.Sharp || r.Resolved[1] || r.Equal[1] || r.Values[2].IsZero() || r.Rank != 3 {
		t.Errorf("the doubt is hidden: %+v, %v", r, err)
	}
}

func TestDefectsAreEnclosedToOnePercent(t *testing.T) {
	ctx, a := t.Context(), gaussian(rand.New(rand.NewPCG(1, 2)), 30, 20)
	a.Scale(0x1p-300, a)
	result, m := decompose(a, false), FromFloats(a)
	var values []precision.Ball
	for _, value := range result.Values {
		values = append(values, precision.FromFloat64(value))
	}
	exact := func(x mat.Matrix) *linalg.Matrix { return linalg.FromFloats(x, linalg.Exact) }
	times := func(x, y *linalg.Matrix) *linalg.Matrix { return linalg.Mul(ctx, x, y, linalg.Exact) }
	u, v, s := exact(result.Left), exact(result.Right), exact(mat.NewDiagDense(20, result.Values))
	leftResidual := linalg.Sub(times(exact(a).T(), u), times(v, s))
	gramResidual := linalg.Sub(times(exact(a).T(), times(exact(a), v)), times(v, times(s, s)))
	for name, c := range map[string]struct {
		defect Defect
		truth  *linalg.Matrix
	}{
		"residual":      {m.T().Residual(ctx, result.Left, result.Right, values), leftResidual},
		"Gram":          {m.GramResidual(ctx, result.Right, values), gramResidual},
		"orthogonality": {Orthogonality(ctx, result.Left), linalg.Sub(times(u.T(), u), linalg.Identity(20))},
	} {
		rows, cols := c.truth.Dims()
		source := linalg.Source{Rows: rows, Cols: cols}
		source.Enclose = func(context.Context, int) *linalg.Matrix { return c.truth }
		truth := newOracle(t, source, false).Values[0]
		rough, _ := c.defect.Bounds()
		norm := c.defect.Norm(ctx)
		if norm.Low.Mul(precision.BoundOf(1.01)).Less(norm.High) {
			t.Errorf("%s: the norm is only known as %v", name, norm)
		}
		for _, got := range []Range{rough, norm} {
			if truth.MaxAbs().Less(got.Low) || got.High.Less(truth.MinAbs()) {
				t.Errorf("%s: the norm is %v, not %v", name, truth, got)
			}
		}
	}
}

func TestNothingIsProvedOfNaNOrAfterCancelling(t *testing.T) {
	result := Result{Values: []float64{1}}
	nan := FromFloats(mat.NewDense(1, 1, []float64{math.NaN()}))
	if _, err := SVD(t.Context(), nan, result); !errors.Is(err, linalg.ErrNotProved) {
		t.Errorf("NaN gives %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	one := FromFloats(mat.NewDense(1, 1, []float64{1}))
	_, eigenErr := Eigen(ctx, one, result)
	_, factorErr := Factor(ctx, one)
	if !errors.Is(eigenErr, context.Canceled) || !errors.Is(factorErr, context.Canceled) {
		t.Errorf("cancelling gives %v and %v", eigenErr, factorErr)
	}
}
