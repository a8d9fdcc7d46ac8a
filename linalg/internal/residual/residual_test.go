package residual

// The matrices here are diagonal, so the truth is known, and the candidates are spoiled
// so that it lies at the edge of one term of a bound.

import (
	"math"
	"slices"
	"testing"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/internal/twofold"
	"github.com/truedigits/truedigits/precision"
)

func rows(list ...[]float64) dense.Matrix {
	return dense.FromSlice(len(list), len(list[0]), slices.Concat(list...))
}

func diagonal(height int, entries ...float64) dense.Matrix {
	m := dense.New(height, len(entries))
	for j, x := range entries {
		m.Row(j)[j] = x
	}
	return m
}

func turned(angle float64) dense.Matrix {
	sin, cos := math.Sincos(angle)
	return rows([]float64{cos, sin}, []float64{-sin, cos})
}

func measured(t *testing.T, a dense.Matrix, radius float64, values []float64, vectors ...dense.Matrix) *Pairs {
	p := NewPairs(twofold.Unscaled(twofold.Matrix{High: a}, radius), values, vectors...)
	p.Measure(t.Context(), Indices(0, len(values)), make([]float64, len(values)))
	return p
}

// holds demands that the certificate is Placed and encloses the true values.
func holds(t *testing.T, c *Certificate, truth ...float64) {
	t.Helper()
	if !c.Placed {
		t.Fatal("nothing was proved")
	}
	for _, b := range c.Blocks {
		for _, value := range truth[b.From:b.To] {
			if !b.Ball().Contains(precision.FromFloat64(value)) {
				t.Errorf("%v is not in %v", value, b.Ball())
			}
		}
	}
}

func holdsSine(t *testing.T, sine Interval, truth, width float64) {
	t.Helper()
	if sine.Low > truth || sine.High < truth || sine.High-sine.Low > width {
		t.Errorf("the sine is %v, and is enclosed by %v", truth, sine)
	}
}

func TestValuesAtTheEdgeOfTheirBounds(t *testing.T) {
	const small = 0x1p-12
	shrunk := 1 - 0x1p-12
	quotient := 1 + math.Pow(math.Cos(small), 2)
	type list = []float64
	axes := dense.Identity
	for name, c := range map[string]struct {
		a       dense.Matrix
		radius  float64
		values  list
		vectors dense.Matrix
		truth   list
	}{
		"a value is off": {diagonal(2, 2, 1), 0, list{2 + small, 1}, axes(2), list{2, 1}},
		"unsorted":       {diagonal(3, 1, 3, 2), 0, list{1, 3, 2}, axes(3), list{3, 2, 1}},
		"a short vector": {diagonal(1, 2), 0, list{1}, diagonal(1, shrunk), list{2}},
		"turned vectors": {diagonal(2, 2, 1), 0, list{quotient, 3 - quotient}, turned(small), list{2, 1}},
		"a ball":         {diagonal(2, 2, 1), small, list{2, 1}, axes(2), list{2 + small, 1 - small}},
		"mixed values":   {diagonal(2, 3, 1), 0, list{2, 2}, turned(math.Pi / 4), list{3, 1}},
		"a wide block":   {diagonal(3, 9, 1, 1), 0, list{9, 5, 1}, axes(3), list{9, 1, 1}},
	} {
		t.Run(name, func(t *testing.T) {
			holds(t, Certify(t.Context(), measured(t, c.a, c.radius, c.values, c.vectors), nil), c.truth...)
		})
	}
}

func TestSpoiledVectorsProveNothing(t *testing.T) {
	first, nan := []float64{1, 0}, []float64{math.NaN(), 0}
	for name, vectors := range map[string]dense.Matrix{
		"repeated": rows(first, first), "zero": rows(first, []float64{0, 0}), "not a number": rows(first, nan),
	} {
		if Certify(t.Context(), measured(t, diagonal(2, 2, 1), 0, []float64{2, 2}, vectors), nil).Found {
			t.Errorf("a vector that is %s was accepted", name)
		}
	}
	// Long vectors may be short only for values that may be zero, and never long.
	a := diagonal(2, 4)
	for _, c := range []struct{ value, length float64 }{{4, 0.9}, {0x1p-9, 0x1p11}} {
		p := measured(t, a, 0, []float64{c.value}, dense.Identity(1), rows([]float64{c.length, 0}))
		if Certify(t.Context(), p, nil).Found {
			t.Errorf("a long vector of length %v was accepted", c.length)
		}
	}
}

func TestSinesAllowForTheCandidatesOwnErrors(t *testing.T) {
	const angle = 0x1p-12
	c := Certify(t.Context(), measured(t, diagonal(2, 2, 1), 0, []float64{2, 1}, turned(angle)), nil)
	for block := range 2 {
		for _, off := range []float64{0, -angle, angle, 3 * angle} {
			x := turned(off).RowRange(block, block+1)
			holdsSine(t, c.Sines(t.Context(), Short, x, block, block+1, false)[0], math.Abs(math.Sin(off)), 3*angle)
		}
	}

	// A long vector leaks into the null space, which is as near as zero is.
	tall := measured(t, diagonal(2, 1), 0, []float64{1}, dense.Identity(1), turned(angle).RowRange(0, 1))
	c = Certify(t.Context(), tall, nil)
	holdsSine(t, c.Sines(t.Context(), Long, rows([]float64{1, 0}), 0, 1, false)[0], 0, 3*angle)
}

func TestZeroSingularValuesNeedNoLongVectors(t *testing.T) {
	const angle = 0x1p-12
	long := rows([]float64{math.Cos(angle), 0, math.Sin(angle)}, make([]float64, 3))
	c := Certify(t.Context(), measured(t, diagonal(3, 1, 0x1p-30), 0, []float64{1, 0}, dense.Identity(2), long), nil)
	holds(t, c, 1, 0x1p-30)
	x := rows([]float64{0, 0, 1}, []float64{0.6, 0.8, 0}, make([]float64, 3))
	for k, truth := range []float64{0, 0.6, 1} {
		holdsSine(t, c.Sines(t.Context(), Long, x, 1, 2, true)[k], truth, 0.01)
	}
	// The true long vector of the small value is the second axis.
	holdsSine(t, c.Sines(t.Context(), Long, rows([]float64{0, 1, 0}), 1, 2, false)[0], 0, 1)
}

func TestSinesToABasisThatIsNotOrthonormal(t *testing.T) {
	for _, n := range []int{3, fewVectors + 3} {
		entries := append(slices.Repeat([]float64{2}, n-1), 1)
		w := dense.Identity(n)
		w.Row(0)[1] = 0x1p-11
		c := Certify(t.Context(), measured(t, diagonal(n, entries...), 0, entries, w), nil)
		for _, truth := range []float64{0, 1e-20, 0.15} {
			x := dense.New(1, n)
			x.Row(0)[0], x.Row(0)[1], x.Row(0)[n-1] = 0.6, 0.8, truth
			holdsSine(t, c.Sines(t.Context(), Short, x, 0, 1, false)[0], truth/math.Hypot(1, truth), 1e-24+truth/1000)
		}
	}
}

func TestMovedResidualsAreWithinTheirSlack(t *testing.T) {
	a := diagonal(2, 1.3, 0.1)
	for _, c := range []struct{ radius, step, wanted float64 }{
		{0, 0.1, 0}, {0, 0.1, 1}, {0, 1e-20, 0}, {1e-3, 1e-9, 0},
	} {
		p := measured(t, a, c.radius, []float64{1.3, 0.1}, dense.Identity(2))
		step := rows([]float64{c.step, c.step / 3}, []float64{-c.step / 7, c.step})
		p.Move(t.Context(), []int{0, 1}, []float64{c.step, 0}, []dense.Matrix{step}, []float64{c.wanted, c.wanted})
		const bits = 400
		s := p.Sides[Short]
		for j, value := range p.Values {
			for i := range 2 {
				want := precision.FromFloat64(c.radius).Sub(value.Ball(), bits).Mul(s.Vectors.At(j, i).Ball(), bits)
				for k := range 2 {
					want = want.Add(s.Vectors.At(j, k).Ball().Mul(precision.FromFloat64(a.At(k, i)), bits), bits)
				}
				got := precision.FromFloat64(s.Residuals.At(j, i)).Widen(precision.BoundOf(s.Slack[j]))
				if !got.Overlaps(want) {
					t.Errorf("%v: entry (%d, %d) is %v, not %v", c, j, i, want, got)
				}
			}
		}
	}
}

func TestOnlyACountPlacesSomeOfThePairs(t *testing.T) {
	a, axes := diagonal(3, 5, 3, 1), dense.Identity(3)
	pair := func(j int) *Pairs { return measured(t, a, 0, []float64{a.At(j, j)}, axes.RowRange(j, j+1).Clone()) }
	limited := func(sign, limit, err float64, z dense.Matrix) *Rest {
		if rest := Unlimited(); rest.Limit(t.Context(), Formed{a.Clone(), err}, sign, limit, z) {
			return rest
		}
		return nil
	}
	top, bottom := limited(1, 4, 0, rows([]float64{2, 0, 0})), limited(-1, -2, 0, rows([]float64{0, 0, 2}))
	holds(t, Certify(t.Context(), pair(0), top), 5)
	holds(t, Certify(t.Context(), pair(2), bottom), 1)
	two := limited(1, 2, 0, rows([]float64{2, 0, 0}, []float64{0, 2, 0}))
	for name, rest := range map[string]*Rest{"none": nil, "the top": top, "the bottom": bottom, "two": two} {
		if c := Certify(t.Context(), pair(1), rest); !c.Found || c.Placed {
			t.Errorf("the middle value was placed by a count of %s", name)
		}
	}
	if limited(1, 2, 0, rows([]float64{0, 2, 0})) != nil || limited(1, 4, 1, rows([]float64{3, 0, 0})) != nil {
		t.Error("a value beyond the limit was not counted")
	}
	// The gap ends at the limit.
	const angle = 0x1p-12
	off := measured(t, a, 0, []float64{5}, rows([]float64{math.Cos(angle), math.Sin(angle), 0}))
	c := Certify(t.Context(), off, top)
	holdsSine(t, c.Sines(t.Context(), Short, axes.RowRange(0, 1), 0, 1, false)[0], 0, 4*angle)
}

func TestNormHoldsWhateverVectorItIsGiven(t *testing.T) {
	a := diagonal(4, 2, 2, 1, -3)
	for j := range 4 {
		for _, err := range []float64{0, 0.01} {
			form := func() Formed { return Formed{a.Clone(), err} }
			norm := Norm(t.Context(), form, dense.Identity(4).RowRange(j, j+1), false)
			if norm.Low > 3-err || norm.High < 3+err || j == 3 && err == 0 && norm.High > 1.01*norm.Low {
				t.Errorf("axis %d encloses the norm 3 ± %v by %v", j, err, norm)
			}
		}
	}
}
