package twofold

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/precision"
)

const exactBits = 600

// balls is a matrix in arithmetic that shares no code with this package.
type balls [][]precision.Ball

func tabulate(rows, cols int, entry func(i, j int) precision.Ball) balls {
	b := make(balls, rows)
	for i := range b {
		for j := range cols {
			b[i] = append(b[i], entry(i, j))
		}
	}
	return b
}

func ballsOf(m Matrix) balls {
	return tabulate(m.High.Rows, m.High.Cols, func(i, j int) precision.Ball {
		x := m.At(i, j)
		return precision.FromFloat64(x.High).Add(precision.FromFloat64(x.Low), exactBits)
	})
}

func (b balls) t() balls {
	return tabulate(len(b[0]), len(b), func(i, j int) precision.Ball { return b[j][i] })
}

func (b balls) times(c balls) balls {
	return tabulate(len(b), len(c[0]), func(i, j int) (sum precision.Ball) {
		for k := range c {
			sum = sum.Add(b[i][k].Mul(c[k][j], exactBits), exactBits)
		}
		return sum
	})
}

func (b balls) centered() balls {
	n := len(b)
	share := precision.FromInt64(1).Div(precision.FromInt64(int64(n)), exactBits)
	means := tabulate(1, n, func(_, _ int) precision.Ball { return share }).times(b)[0]
	return tabulate(n, len(means), func(i, j int) precision.Ball { return b[i][j].Sub(means[j], exactBits) })
}

// distances returns the norm of each row of b − m.
func (b balls) distances(m Matrix) (norms []float64) {
	for i, row := range ballsOf(m) {
		var norm float64
		for j, x := range row {
			norm = math.Hypot(norm, x.Sub(b[i][j], exactBits).Float64())
		}
		norms = append(norms, norm)
	}
	return norms
}

func filled(rows, cols int, entry func() Number) Matrix {
	m := New(rows, cols)
	for i := range rows {
		for j := range cols {
			x := entry()
			m.High.Row(i)[j], m.Low.Row(i)[j] = x.High, x.Low
		}
	}
	return m
}

func compress(m dense.Matrix) Compressed {
	c := Compressed{Starts: []int{0}}
	for i := range m.Rows {
		for j, x := range m.Row(i) {
			if x != 0 {
				c.Indices, c.Values = append(c.Indices, j), append(c.Values, x)
			}
		}
		c.Starts = append(c.Starts, len(c.Values))
	}
	return c
}

// checkOperator holds every bound of a to the truth.
func checkOperator(t *testing.T, a Operator, truth balls, x Matrix) {
	t.Helper()
	want := ballsOf(x).times(truth)
	for levels := 1; levels <= MostLevels; levels++ {
		for i, err := range want.distances(a.Times(t.Context(), x, levels)) {
			if bound := a.Error(levels) * dense.Norm(x.High.Row(i)); !(err <= bound) {
				t.Errorf("%d levels: row %d errs by %g, and its bound is %g", levels, i, err, bound)
			}
		}
	}
	if !(a.Error(MostLevels) < 1e-20*a.Size()) {
		t.Errorf("the least error is %g, for a size of %g", a.Error(MostLevels), a.Size())
	}
	floats, bound := a.Floats()
	if err := dense.Norm(truth.distances(Matrix{High: floats})); !(err <= bound) {
		t.Errorf("the floats err by %g, and their bound is %g", err, bound)
	}
	if len(truth[0]) > 10 {
		return
	}
	gram, bound := a.Gram(t.Context())
	square := truth.t().times(truth)
	if err := dense.Norm(square.distances(Matrix{High: gram})); !(err <= bound) {
		t.Errorf("the Gram matrix errs by %g, and its bound is %g", err, bound)
	}
	var trace precision.Ball
	for j := range square {
		trace = trace.Add(square[j][j], exactBits)
	}
	if got := a.Squares(t.Context()); !got.Overlaps(trace) {
		t.Errorf("the squares sum to %v, not %v", trace, got)
	}
}

func TestOperatorsKeepTheirBounds(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	long := func(x float64) Number { return Number{High: x}.Plus(x * rng.Float64() * 0x1p-53) }
	entries := map[string]func() Number{
		"gaussian": func() Number { return long(rng.NormFloat64()) },
		"graded":   func() Number { return long(math.Ldexp(rng.NormFloat64(), -rng.IntN(90))) },
		// Parallel vectors, whose norms are just below a power of two, make the largest sums.
		"parallel": func() Number { return long(1 - rng.Float64()/64) },
		"sparse":   func() Number { return long(float64(rng.IntN(3)/2) * rng.NormFloat64()) },
	}
	for name, entry := range entries {
		for _, shape := range [][2]int{{1, 1}, {4, 9}, {16, 3}, {1024, 2}} {
			rows, cols := shape[0], shape[1]
			m := filled(rows, cols, entry)
			m.High.Row(0)[0], m.Low.Row(0)[0] = 0.99, 0
			full, _ := Dense(m, 0)
			sparse, _ := Sparse(compress(m.High), cols)
			short := ballsOf(Matrix{High: m.High})
			for kind, c := range map[string]struct {
				Operator
				balls
			}{"dense": {full, ballsOf(m)}, "sparse": {sparse, short}, "centred": {Centered(sparse), short.centered()}} {
				t.Run(fmt.Sprint(name, shape, kind), func(t *testing.T) {
					checkOperator(t, c.Operator, c.balls, filled(3, rows, entry))
					checkOperator(t, c.T(), c.t(), filled(1, cols, entry))
				})
			}
		}
	}
}

func TestTheRadiusIsInEveryBound(t *testing.T) {
	const radius = 0x1p-70
	one := Matrix{High: dense.Identity(1)}
	truth := balls{{precision.FromFloat64(1).Add(precision.FromFloat64(radius), exactBits)}}
	checkOperator(t, Unscaled(one, radius), truth, one)

	wide := Unscaled(one, 0.5)
	_, gramError := wide.Gram(t.Context())
	_, floatsError := wide.Floats()
	if wide.Size() < 1.5 || gramError < 1.25 || floatsError < 0.5 {
		t.Errorf("1.5 is outside the size %g, or the errors %g and %g", wide.Size(), gramError, floatsError)
	}
}

func TestProductCrossesItsPanels(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	entry := func() Number { return Number{High: rng.NormFloat64()} }
	long, short := filled(panelSide+5, 2, entry), filled(2, 2, entry)
	for _, pair := range [][2]Matrix{{long, short}, {short, long.T()}} {
		x, a := pair[0], Unscaled(pair[1], 0)
		for i, err := range ballsOf(x).times(ballsOf(pair[1])).distances(a.Times(t.Context(), x, 4)) {
			if !(err <= a.Error(4)*dense.Norm(x.High.Row(i))) {
				t.Fatalf("row %d errs by %g", i, err)
			}
		}
	}
}

func TestLessMultipleKeepsItsBound(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	entry := func() Number { return Number{High: rng.NormFloat64()}.Plus(rng.NormFloat64() * 0x1p-50) }
	for trial := range 100 {
		a, x, v := entry(), filled(1, 1, entry), filled(1, 1, entry)
		product := a.Ball().Mul(ballsOf(x)[0][0], exactBits)
		if trial%2 == 0 { // nearly all cancels
			n, _ := Nearest(product)
			v = filled(1, 1, func() Number { return n })
		}
		z := dense.New(1, 1)
		bound := v.Row(0).LessMultiple(z.Row(0), a, x.Row(0))
		if err := (balls{{ballsOf(v)[0][0].Sub(product, exactBits)}}).distances(Matrix{High: z})[0]; !(err <= bound) {
			t.Fatalf("the error is %g, and its bound %g", err, bound)
		}
	}
}

func TestThinProductsKeepTheirBound(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	entry := func() Number { return Number{High: 1 - rng.Float64()/64}.Plus(rng.Float64() * 0x1p-54) }
	const terms, cols = termwiseTerms + 3, 2*termwiseCols + 5
	x := filled(2, terms, entry)
	for _, y := range []Matrix{filled(terms, cols, entry), {High: filled(cols, terms, entry).High.T()}} {
		if !isThin(x.High, y.High) {
			t.Fatal("the product would go by slices")
		}
		want, longest := ballsOf(x).times(ballsOf(y)), math.Sqrt(terms)
		for levels := 1; levels <= MostLevels; levels++ {
			for i, row := range ballsOf(Mul(t.Context(), x, y, longest, levels)) {
				bound := Accuracy(levels, terms) * dense.Norm(x.High.Row(i)) * longest
				for j, got := range row {
					if err := math.Abs(got.Sub(want[i][j], exactBits).Float64()); !(err <= bound) {
						t.Fatalf("%d levels: entry (%d, %d) errs by %g, and its bound is %g", levels, i, j, err, bound)
					}
				}
			}
		}
	}
}
