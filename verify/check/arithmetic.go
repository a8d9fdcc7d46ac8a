package check

// Exact arithmetic. No function changes its arguments, and only rootAbove rounds.

import (
	"math/big"
	"runtime"
	"sync"
	"sync/atomic"
)

var zero, one, half = big.NewRat(0, 1), big.NewRat(1, 1), big.NewRat(1, 2)

func add(x, y *big.Rat) *big.Rat { return new(big.Rat).Add(x, y) }
func sub(x, y *big.Rat) *big.Rat { return new(big.Rat).Sub(x, y) }
func mul(x, y *big.Rat) *big.Rat { return new(big.Rat).Mul(x, y) }
func quo(x, y *big.Rat) *big.Rat { return new(big.Rat).Quo(x, y) }
func abs(x *big.Rat) *big.Rat    { return new(big.Rat).Abs(x) }
func leq(x, y *big.Rat) bool     { return x.Cmp(y) <= 0 }
func whole(n int) *big.Rat       { return big.NewRat(int64(n), 1) }

func ratio(x, y *big.Int) *big.Rat     { return new(big.Rat).SetFrac(x, y) }
func product(x, y *big.Int) *big.Int   { return new(big.Int).Mul(x, y) }
func power(x *big.Int, n int) *big.Int { return new(big.Int).Exp(x, big.NewInt(int64(n)), nil) }

func isZero(x *big.Int) bool { return x.Sign() == 0 }

func larger(x, y *big.Rat) *big.Rat {
	if leq(x, y) {
		return y
	}
	return x
}

func smaller(x, y *big.Rat) *big.Rat {
	if leq(x, y) {
		return x
	}
	return y
}

// rootAbove returns at least √x, and more by no more than a part in 2⁶⁰.
func rootAbove(x *big.Rat) *big.Rat {
	if x.Sign() == 0 {
		return zero
	}
	scale := new(big.Int).Lsh(big.NewInt(1), uint(64+max(x.Denom().BitLen()-x.Num().BitLen(), 0)/2))
	root := product(x.Num(), power(scale, 2))
	root.Sqrt(root.Quo(root, x.Denom()))
	return ratio(root.Add(root, big.NewInt(1)), scale)
}

// interval is the numbers from lo to hi.
type interval struct{ lo, hi *big.Rat }

func around(mid, radius *big.Rat) interval   { return interval{sub(mid, radius), add(mid, radius)} }
func (x interval) minus(y interval) interval { return interval{sub(x.lo, y.hi), sub(x.hi, y.lo)} }

// least and most are the extremes of the absolute value.
func (x interval) least() *big.Rat { return larger(larger(x.lo, sub(zero, x.hi)), zero) }
func (x interval) most() *big.Rat  { return larger(abs(x.lo), abs(x.hi)) }

// Matrix is a matrix of integers over one positive denominator.
type Matrix struct {
	rows [][]*big.Int
	den  *big.Int
}

// Dims returns the shape of m.
func (m Matrix) Dims() (rows, cols int) { return len(m.rows), m.cols() }

// At returns entry (i, j), counted from 0.
func (m Matrix) At(i, j int) *big.Rat { return ratio(m.rows[i][j], m.den) }

func (m Matrix) cols() int                 { return len(m.rows[0]) }
func (m Matrix) slice(from, to int) Matrix { return Matrix{m.rows[from:to], m.den} }
func (m Matrix) row(i int) Matrix          { return m.slice(i, i+1) }

func list[T any](n int, item func(i int) T) []T {
	items := make([]T, n)
	for i := range items {
		items[i] = item(i)
	}
	return items
}

func build(rows, cols int, den *big.Int, numerator func(i, j int) *big.Int) Matrix {
	return Matrix{list(rows, func(i int) []*big.Int {
		return list(cols, func(j int) *big.Int { return numerator(i, j) })
	}), den}
}

// diagonal has x on its diagonal, from the index from on.
func diagonal(n, from int, x *big.Rat) Matrix {
	return build(n, n, x.Denom(), func(i, j int) *big.Int {
		if i == j && i >= from {
			return x.Num()
		}
		return zero.Num()
	})
}

func (m Matrix) transposed() Matrix {
	return build(m.cols(), len(m.rows), m.den, func(i, j int) *big.Int { return m.rows[j][i] })
}

// plus returns m + sign·b.
func (m Matrix) plus(sign int64, b Matrix) Matrix {
	factor := product(m.den, big.NewInt(sign))
	return build(len(m.rows), m.cols(), product(m.den, b.den), func(i, j int) *big.Int {
		z := product(m.rows[i][j], b.den)
		return z.Add(z, product(b.rows[i][j], factor))
	})
}

// timesColumns multiplies each column by its entry in the one row of factors.
func (m Matrix) timesColumns(factors Matrix) Matrix {
	return build(len(m.rows), m.cols(), product(m.den, factors.den), func(i, j int) *big.Int {
		return product(m.rows[i][j], factors.rows[0][j])
	})
}

// square returns the sum of the squares of the entries, and norm at least its root.
func (m Matrix) square() *big.Rat {
	sum := new(big.Int)
	for _, row := range m.rows {
		sum.Add(sum, dot(row, row))
	}
	return ratio(sum, power(m.den, 2))
}

func (m Matrix) norm() *big.Rat { return rootAbove(m.square()) }

func dot(x, y []*big.Int) *big.Int {
	sum, term := new(big.Int), new(big.Int)
	for k := range x {
		sum.Add(sum, term.Mul(x[k], y[k]))
	}
	return sum
}

// dots returns a·bᵀ: the dot product of each row of a with each row of b.
func (c *checker) dots(stage string, a, b Matrix) Matrix {
	z := Matrix{make([][]*big.Int, len(a.rows)), product(a.den, b.den)}
	c.each(stage, len(a.rows), func(i int) {
		z.rows[i] = list(len(b.rows), func(j int) *big.Int { return dot(a.rows[i], b.rows[j]) })
	})
	return z
}

// each calls work, which must not fail, for 0 ≤ i < n on all cores.
func (c *checker) each(stage string, n int, work func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				c.tell(stage, i, n)
				work(i)
			}
		})
	}
	workers.Wait()
}

func (c *checker) tell(stage string, done, of int) {
	if c.progress != nil && stage != "" {
		c.progress(stage, done, of)
	}
}
