package verify_test

// Slow models of flow and lstsq that share no code with them, and random problems.

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify"
)

// ratRows is a matrix of fractions.
type ratRows [][]*big.Rat

func newRatRows(rows, cols int, entry func(i, j int) *big.Rat) ratRows {
	m := make(ratRows, rows)
	for i := range m {
		m[i] = make([]*big.Rat, cols)
		for j := range m[i] {
			m[i][j] = entry(i, j)
		}
	}
	return m
}

func ratRowsOf(d verify.Data) ratRows {
	rows, cols := d.Dims()
	return newRatRows(rows, cols, func(i, j int) *big.Rat {
		if d.UseExact {
			return d.Exact[i*cols+j]
		}
		return new(big.Rat).SetFloat64(d.At(i, j))
	})
}

func (m ratRows) t() ratRows {
	return newRatRows(len(m[0]), len(m), func(i, j int) *big.Rat { return m[j][i] })
}

func (m ratRows) mul(b ratRows) ratRows {
	return newRatRows(len(m), len(b[0]), func(i, j int) *big.Rat {
		sum := new(big.Rat)
		for k := range b {
			sum.Add(sum, new(big.Rat).Mul(m[i][k], b[k][j]))
		}
		return sum
	})
}

// plus returns m + c·b.
func (m ratRows) plus(c *big.Rat, b ratRows) ratRows {
	return newRatRows(len(m), len(m[0]), func(i, j int) *big.Rat {
		z := new(big.Rat).Mul(c, b[i][j])
		return z.Add(z, m[i][j])
	})
}

func (m ratRows) squares() *big.Rat { return m.t().mul(m)[0][0] }

// diagonalFrom is the identity, less its first ones.
func diagonalFrom(n, first int) ratRows {
	return newRatRows(n, n, func(i, j int) *big.Rat {
		if i == j && i >= first {
			return big.NewRat(1, 1)
		}
		return new(big.Rat)
	})
}

func zeroColumn(n int) ratRows {
	return newRatRows(n, 1, func(int, int) *big.Rat { return new(big.Rat) })
}

// anySolution solves the consistent square system m·z = b by elimination.
func (m ratRows) anySolution(b ratRows) (z ratRows, rank int) {
	n := len(m)
	rows := newRatRows(n, n+1, func(i, j int) *big.Rat { return new(big.Rat).Set(append(m[i][:n:n], b[i][0])[j]) })
	var pivots []int
	for j := range n {
		for i := rank; i < n && rows[rank][j].Sign() == 0; i++ {
			rows[rank], rows[i] = rows[i], rows[rank]
		}
		if rows[rank][j].Sign() == 0 {
			continue
		}
		for i := range rows {
			if factor := new(big.Rat).Quo(rows[i][j], rows[rank][j]); i != rank {
				rows[i] = ratRows{rows[i]}.plus(factor.Neg(factor), ratRows{rows[rank]})[0]
			}
		}
		pivots, rank = append(pivots, j), rank+1
	}
	z = zeroColumn(n)
	for i, j := range pivots {
		z[j][0].Quo(rows[i][n], rows[i][j])
	}
	return z, rank
}

// leastNorm solves the semidefinite g·a = b for the a in g's range.
func leastNorm(g, b ratRows) (a ratRows, rank int) {
	z, rank := g.mul(g).anySolution(b)
	return g.mul(z), rank
}

func meanSquaredResidual(x, a, y ratRows) *big.Rat {
	squares := x.mul(a).plus(big.NewRat(-1, 1), y).squares()
	return squares.Quo(squares, big.NewRat(int64(len(y)), 1))
}

// flowBySquaring solves a′ = b − g·a to time t. The answer is the last column of
// the exponential of t·[−g b; 0 0], found by a Taylor series and repeated squaring
// on integers in units of 2^−bits.
func flowBySquaring(g, b ratRows, t *big.Rat, bits uint) ratRows {
	const shortness = 50 // the series is summed for entries below 2⁻⁵⁰
	n, unit := len(g), new(big.Rat).SetInt(new(big.Int).Lsh(big.NewInt(1), bits))
	whole := func(x *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Quo(x.Num(), x.Denom())) }
	product := func(x, y ratRows, divisor int64) ratRows {
		return newRatRows(n+1, n+1, func(i, j int) *big.Rat {
			sum := new(big.Int)
			for k := range y {
				sum.Add(sum, new(big.Int).Mul(x[i][k].Num(), y[k][j].Num()))
			}
			return new(big.Rat).SetInt(sum.Quo(sum.Rsh(sum, bits), big.NewInt(divisor)))
		})
	}
	none := diagonalFrom(n+1, n+1)
	system := append(append(diagonalFrom(n, n).plus(big.NewRat(-1, 1), g).t(), b.t()...).t(), none[0])
	squarings := 0
	for _, x := range slices.Concat(system...) {
		squarings = max(squarings, new(big.Float).SetRat(new(big.Rat).Mul(x, t)).MantExp(nil)+shortness+n)
	}
	h := new(big.Rat).Quo(new(big.Rat).Mul(t, unit), new(big.Rat).SetInt(new(big.Int).Lsh(big.NewInt(1), uint(squarings))))
	step := newRatRows(n+1, n+1, func(i, j int) *big.Rat { return whole(new(big.Rat).Mul(h, system[i][j])) })
	term := none.plus(unit, diagonalFrom(n+1, 0))
	sum := term
	for k := range int64(bits / shortness) {
		term = product(term, step, k+1)
		sum = sum.plus(big.NewRat(1, 1), term)
	}
	for range squarings {
		sum = product(sum, sum, 1)
	}
	return newRatRows(n, 1, func(i, _ int) *big.Rat { return new(big.Rat).Quo(sum[i][n], unit) })
}

// randomData returns small integers or fractions, often with zero, repeated or
// orthogonal columns and a rank that is not full, or else floats. Columns are
// scaled over up to so many decades.
func randomData(rng *rand.Rand, rows, cols int, decades float64) verify.Data {
	x := mat.NewDense(rows, cols, nil)
	kind := rng.IntN(6)
	x.Apply(func(i, j int, _ float64) float64 {
		switch {
		case kind == 0:
			return rng.NormFloat64()
		case kind == 1 && i%cols == j: // repeated singular values
			return 3
		case kind == 1 || kind == 2 && rng.IntN(3) > 0:
			return 0
		}
		return float64(rng.IntN(9) - 4)
	}, x)
	for range rng.IntN(3) {
		column := mat.Col(nil, rng.IntN(cols), x)
		if rng.IntN(3) == 0 {
			clear(column)
		}
		x.SetCol(rng.IntN(cols), column)
	}
	if rng.IntN(4) == 0 {
		x.SetRow(rng.IntN(rows), x.RawRowView(rng.IntN(rows)))
	}
	if rng.IntN(3) == 0 {
		scales := make([]float64, cols)
		for j := range scales {
			scales[j] = math.Pow(10, math.Round(decades*(rng.Float64()-0.5)))
		}
		x.Apply(func(_, j int, v float64) float64 { return v * scales[j] }, x)
	}
	return maybeFractions(rng, x)
}

// maybeFractions sometimes makes x/7 or x/10 the exact problem.
func maybeFractions(rng *rand.Rand, x *mat.Dense) verify.Data {
	d := verify.Data{Dense: x}
	if rng.IntN(4) > 0 {
		return d
	}
	d.UseExact = true
	divisor := big.NewRat(int64(7+3*rng.IntN(2)), 1)
	for k, v := range x.RawMatrix().Data {
		entry := new(big.Rat).SetFloat64(v)
		x.RawMatrix().Data[k], _ = entry.Quo(entry, divisor).Float64()
		d.Exact = append(d.Exact, entry)
	}
	return d
}

// randomTargets are often fitted exactly, by coefficients of which some are zero.
func randomTargets(rng *rand.Rand, x verify.Data) verify.Data {
	rows, cols := x.Dims()
	if rng.IntN(3) > 0 {
		return randomData(rng, rows, 1, 20)
	}
	fitted := ratRowsOf(x).mul(newRatRows(cols, 1, func(int, int) *big.Rat { return big.NewRat(int64(rng.IntN(3)-1), 3) }))
	y := verify.Data{Dense: mat.NewDense(rows, 1, nil), Exact: fitted.t()[0], UseExact: true}
	for i, v := range y.Exact {
		y.RawMatrix().Data[i], _ = v.Float64()
	}
	return y
}

func randomRidge(rng *rand.Rand) *big.Rat {
	return []*big.Rat{new(big.Rat), new(big.Rat), new(big.Rat), big.NewRat(1, 3), big.NewRat(1, 1<<40)}[rng.IntN(5)]
}

func tenToThe(exponent int) *big.Rat {
	x, _ := new(big.Rat).SetString("1e" + strconv.Itoa(exponent))
	return x
}

func endsOf(t *testing.T, e verify.Enclosure) (low, high, rad *big.Rat) {
	t.Helper()
	mid, hasMid := new(big.Rat).SetString(e.Mid)
	rad, hasRad := new(big.Rat).SetString(e.Rad)
	if !hasMid || !hasRad {
		t.Fatalf("%v is not a ball", e)
	}
	return new(big.Rat).Sub(mid, rad), mid.Add(mid, rad), rad
}

// ballCheck compares enclosures with an oracle whose absolute error is at most slack.
type ballCheck struct {
	*testing.T
	digits int
	slack  *big.Rat
}

// holds checks that e holds truth, with a radius of at most 10^−digits of the larger of that and floor.
func (c ballCheck) holds(name string, e verify.Enclosure, truth, floor *big.Rat) {
	c.Helper()
	low, high, rad := endsOf(c.T, e)
	scale := new(big.Rat).Abs(truth)
	if scale.Cmp(floor) < 0 {
		scale.Set(floor)
	}
	if low.Sub(low, c.slack).Cmp(truth) > 0 || high.Add(high, c.slack).Cmp(truth) < 0 {
		c.Errorf("%s: %v misses %.50g", name, e, new(big.Float).SetRat(truth))
	} else if rad.Cmp(scale.Mul(scale, tenToThe(-c.digits))) > 0 {
		c.Errorf("%s: %v is too wide for %d digits", name, e, c.digits)
	}
}

// holdsError checks a mean squared error, whose floor is 10^−digits of the targets' mean square.
func (c ballCheck) holdsError(name string, e verify.Enclosure, truth *big.Rat, targets ratRows) {
	c.Helper()
	floor := new(big.Rat).Mul(targets.squares(), big.NewRat(1, int64(len(targets))))
	c.holds(name, e, truth, floor.Mul(floor, tenToThe(-c.digits)))
}

// holdsNorm checks the enclosure of a root against its square.
func (c ballCheck) holdsNorm(name string, e verify.Enclosure, square *big.Rat) {
	c.Helper()
	root := new(big.Float).SetPrec(4000).SetRat(square)
	truth, _ := root.Sqrt(root).Rat(nil)
	c.slack = new(big.Rat).Add(c.slack, new(big.Rat).Mul(truth, tenToThe(-1100)))
	c.holds(name, e, truth, new(big.Rat))
}
