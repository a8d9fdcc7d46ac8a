package check

// solve and lstsq. Each is a square linear system M·x = b. The witness is an
// approximate solution z for each b, as a row, and an approximate inverse X.

import (
	"cmp"
	"math/big"
	"slices"
)

// maxDegree bounds the powers that a few bytes of a certificate can ask for.
const maxDegree = 1000

// distances proves M invertible, and bounds ‖M⁻¹r‖ for each row r of residuals.
//
// Theorem 7. If ‖I − XM‖ ≤ α < 1, then XM is invertible and ‖(XM)⁻¹‖ ≤ 1/(1 − α). So M
// is invertible, and M⁻¹r = (XM)⁻¹Xr has a norm of at most ‖Xr‖/(1 − α).
func (c *checker) distances(x, m, residuals Matrix) []*big.Rat {
	alpha := c.dots("the inverse", x, m.transposed()).plus(-1, diagonal(m.cols(), 0, one)).norm()
	require(leq(alpha, half), "the witness is too far from an inverse")
	steps := c.dots("the errors", residuals, x)
	return list(len(steps.rows), func(i int) *big.Rat { return quo(steps.row(i).norm(), sub(one, alpha)) })
}

// system returns the witness's solution for each row of b, and its distance from the true one.
func (c *checker) system(x, m, b Matrix) (z Matrix, distances []*big.Rat) {
	z = c.matrix("witness solution", len(b.rows), m.cols())
	return z, c.distances(x, m, b.plus(-1, c.dots("the residuals", z, m)))
}

// columns checks a claim on the matrix whose columns are near the rows of z.
func (c *checker) columns(name string, z Matrix, distances []*big.Rat) {
	c.enclosures(name, list(len(z.rows)*z.cols(), func(k int) interval {
		return around(z.At(k%len(z.rows), k/len(z.rows)), distances[k%len(z.rows)])
	}), false)
}

func (c *checker) solve() {
	n := c.matrix("input a", anySize, anySize).cols()
	a := c.matrix("input a", n, n)
	if c.setting("triangle") != "" {
		a = c.mirrored(a)
	}
	if kept := c.setting("triangular", "", "lower", "upper"); kept != "" {
		full := a
		a = build(n, n, a.den, func(i, j int) *big.Int {
			if kept == "lower" && i < j || kept == "upper" && i > j {
				return zero.Num()
			}
			return full.rows[i][j]
		})
	}
	if c.setting("transpose", "", "yes") != "" {
		a = a.transposed()
	}
	a = a.plus(1, diagonal(n, 0, number(cmp.Or(c.setting("jitter"), "0"))))
	name, b := "inverse", diagonal(n, 0, one)
	if c.has("input b") {
		name, b = "x", c.matrix("input b", n, anySize).transposed()
	}
	z, distances := c.system(c.matrix("witness inverse", n, n), a, b)
	c.columns(name, z, distances)
	c.rank(n, n)
}

// leastSquares checks the x of least norm that minimises Σ wᵢ(Ax − y)ᵢ² + ρ‖Px‖², where
// P leaves out the intercept.
//
// Theorem 8. The minimisers solve Hx = AᵀWy, with H = AᵀWA + ρP. Let the rows of N be
// independent null vectors of H. If H + NᵀN is invertible, they span its null space,
// and the solution of (H + NᵀN)x = AᵀWy is the minimiser that is orthogonal to them.
//
// Theorem 9. If AAᵀ is invertible, every wᵢ > 0 and ρ = 0, then x = Aᵀu with AAᵀu = y.
func (c *checker) leastSquares() {
	a, first := c.design()
	rows, cols := a.Dims()
	y := c.matrix("input b", rows, anySize).transposed()
	weights, ridge := c.weights(rows), zero
	if c.setting("ridge") != "" {
		ridge = number(c.setting("ridge"))
		require(ridge.Sign() > 0, "the ridge is not positive")
	}
	if c.has("witness row-inverse") {
		require(ridge.Sign() == 0 && !slices.ContainsFunc(weights.rows[0], isZero), "it has a ridge or weight 0")
		u, distances := c.system(c.matrix("witness row-inverse", rows, rows), c.dots("the Gram matrix", a, a), y)
		norm := a.norm()
		stretched := list(len(distances), func(i int) *big.Rat { return mul(norm, distances[i]) })
		c.columns("coef", c.dots("", u, a.transposed()), stretched)
		c.rank(rows, rows)
		return
	}
	x, weighted := c.matrix("witness inverse", cols, cols), a.transposed().timesColumns(weights)
	h := c.dots("the Gram matrix", weighted, a.transposed()).plus(1, diagonal(cols, first, ridge))
	null := c.nullVectors("witness null", h)
	if null.rows != nil {
		h = h.plus(1, c.dots("", null.transposed(), null.transposed()))
	}
	z, distances := c.system(x, h, c.dots("", y, weighted))
	c.columns("coef", z, distances)
	if ridge.Sign() == 0 {
		c.rank(cols-len(null.rows), cols-len(null.rows))
	}
}

// design returns A, and the number of its columns that a ridge spares.
func (c *checker) design() (a Matrix, first int) {
	x := c.matrix("input a", anySize, anySize)
	if c.setting("poly") != "" {
		t, degree := x, count(c.setting("poly"))
		require(t.cols() == 1 && 1 <= degree && degree <= maxDegree, "poly needs one column, and 1 to %d", maxDegree)
		x = build(len(t.rows), degree, power(t.den, degree), func(i, j int) *big.Int {
			return product(power(t.rows[i][0], j+1), power(t.den, degree-j-1))
		})
	}
	if c.setting("intercept", "", "yes", "penalised") == "" {
		return x, 0
	}
	if c.setting("intercept") == "yes" {
		first = 1
	}
	withOne := func(i int) []*big.Int { return append([]*big.Int{x.den}, x.rows[i]...) }
	return Matrix{list(len(x.rows), withOne), x.den}, first
}

// weights returns the weights of n samples as a row. They are 1 unless the input has them.
func (c *checker) weights(n int) Matrix {
	if !c.has("input weights") {
		return build(1, n, one.Denom(), func(int, int) *big.Int { return one.Num() })
	}
	weights := c.matrix("input weights", n, 1).transposed()
	for i, w := range weights.rows[0] {
		require(w.Sign() >= 0, "weight %d is negative", i+1)
	}
	return weights
}
