package check

// svm. With β = yα, the problem is to minimise ½βᵀKβ − Σα subject to Σβ = 0 and
// 0 ≤ αᵢ ≤ Cᵢ. The witness is an approximate β and bias b, and f = Kβ + b.
//
// Theorem 10 (Karush, Kuhn and Tucker). K is semidefinite, so a feasible β is optimal
// if yᵢfᵢ ≥ 1 wherever αᵢ < Cᵢ, and yᵢfᵢ ≤ 1 wherever αᵢ > 0.
//
// A witness without an inverse must meet these conditions itself. Otherwise let F be
// the points with 0 < αᵢ < Cᵢ, less repeats. Moving β on F, and b, puts F and its repeats
// on the margin and makes Σβ = 0: that is a linear system, and Theorem 7 bounds the
// move by e. The conditions must then hold for every move of that size.

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
)

func (c *checker) svm() {
	x := c.matrix("input a", anySize, anySize)
	n := len(x.rows)
	labels, beta := c.matrix("input labels", n, 1), c.matrix("witness beta", 1, n)
	bias := c.matrix("witness bias", 1, 1).At(0, 0)
	y := list(n, func(i int) *big.Rat { return labels.At(i, 0) })
	alpha := list(n, func(i int) *big.Rat { return mul(y[i], beta.At(0, i)) })
	bounds, k := c.bounds(y), c.kernel(x)
	f := make([]*big.Rat, n)
	c.each("the margins", n, func(i int) { f[i] = add(k.times(i, beta), bias) })

	var free []int
	var residual []*big.Rat
	total, largest := zero, zero // Σβ, and the largest entry of K, which is on its diagonal
	onMargin := map[string]bool{}
	point := func(i int) string { return fmt.Sprint(x.rows[i], y[i]) }
	for i := range n {
		total, largest = add(total, beta.At(0, i)), larger(largest, ratio(k.numerator(i, i), k.den))
		if c.has("witness inverse") && alpha[i].Sign() > 0 && below(alpha[i], bounds[i]) && !onMargin[point(i)] {
			free, residual = append(free, i), append(residual, sub(f[i], y[i]))
			onMargin[point(i)] = true
		}
	}
	e := zero
	require(free != nil || total.Sign() == 0, "the βᵢ do not sum to zero")
	if free != nil {
		inverse := c.matrix("witness inverse", len(free)+1, len(free)+1)
		den := product(product(k.den, beta.den), bias.Denom())
		e = c.distances(inverse, k.bordered(free), rowOf(append(residual, total), den))[0]
	}

	reach := mul(e, add(mul(whole(len(free)), largest), one)) // how far an fᵢ can move
	alphas := list(n, func(i int) interval { return around(alpha[i], zero) })
	for _, i := range free {
		alphas[i] = around(alpha[i], e)
	}
	objective := around(zero, zero)
	for i, a := range alphas {
		margin := around(mul(y[i], f[i]), reach)
		if onMargin[point(i)] {
			margin = around(one, zero)
		}
		require(a.lo.Sign() >= 0 && (bounds[i] == nil || leq(a.hi, bounds[i])), "α %d is not proved feasible", i+1)
		require((leq(one, margin.lo) || !below(a.lo, bounds[i])) && (leq(margin.hi, one) || a.hi.Sign() == 0),
			"point %d is not proved to meet the KKT conditions", i+1)
		// As Σβ = 0, the objective is −Σ αᵢ(1 − yᵢfᵢ/2), and no factor there is negative unless αᵢ = 0.
		low, high := sub(one, mul(half, margin.hi)), sub(one, mul(half, margin.lo))
		objective = objective.minus(interval{mul(a.lo, low), mul(a.hi, high)})
	}
	c.enclosures("alpha", alphas, false)
	c.enclosures("bias", []interval{around(bias, e)}, false)
	c.enclosures("objective", []interval{objective}, false)
	if c.setting("kernel") == "linear" { // w = Xᵀβ
		c.columns("weights", c.dots("", beta, x.transposed()), []*big.Rat{mul(e, x.norm())})
	}
}

// bounds returns each Cᵢ: C times the weights of the point and of its class, or nil for no bound.
func (c *checker) bounds(y []*big.Rat) []*big.Rat {
	for i, label := range y {
		require(abs(label).Cmp(one) == 0, "label %d is not ±1", i+1)
	}
	weights := c.weights(len(y))
	if c.setting("cost") == "inf" {
		require(!slices.ContainsFunc(weights.rows[0], isZero), "a weight is 0, and there is no bound")
		return make([]*big.Rat, len(y))
	}
	cost := number(c.setting("cost"))
	rounds := c.setting("products", "", "binary64") != ""
	times := func(x, weight *big.Rat) *big.Rat {
		if rounds && weight.Cmp(one) != 0 {
			return nearestBinary64(mul(x, weight))
		}
		return mul(x, weight)
	}
	ofClass := map[int]*big.Rat{
		-1: times(cost, number(cmp.Or(c.setting("negative-weight"), "1"))),
		+1: times(cost, number(cmp.Or(c.setting("positive-weight"), "1"))),
	}
	return list(len(y), func(i int) *big.Rat { return times(ofClass[y[i].Sign()], weights.At(0, i)) })
}

// nearestBinary64 rounds x ≥ 0 to 53 bits, or to a multiple of 2⁻¹⁰⁷⁴, with ties to even.
func nearestBinary64(x *big.Rat) *big.Rat {
	units := new(big.Int).Lsh(x.Num(), 1074)
	shift := uint(max(new(big.Int).Quo(units, x.Denom()).BitLen()-53, 0))
	step := new(big.Int).Lsh(x.Denom(), shift)
	steps, rest := units.QuoRem(units, step, new(big.Int))
	if side := rest.Lsh(rest, 1).Cmp(step); side > 0 || side == 0 && steps.Bit(0) == 1 {
		steps.Add(steps, one.Num())
	}
	return ratio(steps.Lsh(steps, shift), power(big.NewInt(2), 1074))
}

func below(alpha, bound *big.Rat) bool { return bound == nil || !leq(bound, alpha) }

// kernel is the matrix K, whose entries are formed when they are needed.
type kernel struct {
	numerator func(i, j int) *big.Int
	den       *big.Int
}

// kernel returns K. (γ x·y + c₀)^d is semidefinite if γ and c₀ are not negative, by
// Schur's product theorem.
func (c *checker) kernel(x Matrix) kernel {
	gamma, offset := one, zero
	degree := 1
	if c.setting("kernel", "linear", "poly") == "poly" {
		gamma, offset = number(c.setting("gamma")), number(c.setting("coef0"))
		degree = count(c.setting("degree"))
	}
	require(gamma.Sign() >= 0 && offset.Sign() >= 0, "the kernel is not known to be semidefinite")
	require(degree <= maxDegree, "the degree is above %d", maxDegree)
	slope := quo(gamma, new(big.Rat).SetInt(power(x.den, 2)))
	factor, term := product(slope.Num(), offset.Denom()), product(offset.Num(), slope.Denom())
	return kernel{func(i, j int) *big.Int {
		base := product(dot(x.rows[i], x.rows[j]), factor)
		return power(base.Add(base, term), degree)
	}, power(product(slope.Denom(), offset.Denom()), degree)}
}

// times returns entry i of Kβ.
func (k kernel) times(i int, beta Matrix) *big.Rat {
	sum := new(big.Int)
	for j, b := range beta.rows[0] {
		if b.Sign() != 0 {
			sum.Add(sum, product(k.numerator(i, j), b))
		}
	}
	return ratio(sum, product(k.den, beta.den))
}

// bordered returns [K 1; 1ᵀ 0] for some of the points.
func (k kernel) bordered(points []int) Matrix {
	n := len(points)
	return build(n+1, n+1, k.den, func(i, j int) *big.Int {
		switch {
		case i < n && j < n:
			return k.numerator(points[i], points[j])
		case i == j:
			return zero.Num()
		}
		return k.den
	})
}

// rowOf returns the entries as a row over den, which their denominators divide.
func rowOf(entries []*big.Rat, den *big.Int) Matrix {
	return build(1, len(entries), den, func(_, j int) *big.Int {
		return product(entries[j].Num(), new(big.Int).Quo(den, entries[j].Denom()))
	})
}
