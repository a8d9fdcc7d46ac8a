package check

// svd, eig and pca. G is symmetric: the matrix itself for eig, and otherwise AᵀA,
// where A is the matrix or its transpose, whichever is not wide. G has the
// eigenvalues λ₁ ≥ … ≥ λₙ, which are the squares of A's singular values.
//
// The witness is any n vectors vⱼ. Taken at unit length, vⱼ has the Rayleigh
// quotient θⱼ = vⱼᵀGvⱼ and a residual ‖Gvⱼ − θⱼvⱼ‖ of at most ρⱼ.

import (
	"math/big"
	"slices"
	"strconv"
	"strings"
)

type spectrum struct {
	*checker
	singular bool
	a, v     Matrix
	// The true A is within δ of a, and so the true G within η of aᵀa, in the
	// 2-norm. Both are 0 unless the columns are standardised.
	delta, eta *big.Rat
	theta, rho []*big.Rat
	// values[j] holds λⱼ, and no λ outside j's group is within gaps[j] of θⱼ. If
	// there is none outside, that gap is nil.
	values []interval
	gaps   []*big.Rat
	starts map[int]bool // where the groups start, and n
}

func (c *checker) spectrum(problem string) {
	s := &spectrum{checker: c, singular: problem != "eig", delta: zero, starts: map[int]bool{}}
	s.a = c.matrix("input a", anySize, anySize)
	if problem == "eig" {
		s.a = c.mirrored(s.a)
	} else if problem == "pca" {
		s.a = centred(s.a)
	}
	rows, cols := s.a.Dims()
	rightNull := c.nullVectors("witness null", s.a)
	leftNull := c.nullVectors("witness left-null", s.a.transposed())
	rankAtMost := min(cols-len(rightNull.rows), rows-len(leftNull.rows))
	if s.singular && c.setting("standardize") != "" { // which keeps the rank
		s.standardize(count(c.setting("standardize")))
	}
	short, long := "right", "left"
	if rows < cols {
		s.a = s.a.transposed()
		short, long = long, short
	}

	s.residuals()
	s.enclose()
	c.rank(s.zeros(rankAtMost), rankAtMost)
	claimed := c.enclosures("values", s.values, s.singular)
	s.angles(short, claimed, false)
	if s.singular {
		s.angles(long, claimed, true)
	}
}

func (c *checker) mirrored(a Matrix) Matrix {
	require(len(a.rows) == a.cols(), "input a is not square")
	if c.setting("triangle", "lower", "upper") == "upper" {
		a = a.transposed()
	}
	return build(a.cols(), a.cols(), a.den, func(i, j int) *big.Int { return a.rows[max(i, j)][min(i, j)] })
}

func centred(a Matrix) Matrix {
	rows, cols := a.Dims()
	ones := list(rows, func(int) *big.Int { return one.Num() })
	columns := a.transposed()
	sums := list(cols, func(j int) *big.Int { return dot(columns.rows[j], ones) })
	means := build(rows, cols, product(a.den, big.NewInt(int64(rows))), func(_, j int) *big.Int { return sums[j] })
	return a.plus(-1, means)
}

// standardize stands in for dividing each column x by its standard deviation s, which
// is not rational. The witness gives a factor f ≥ 0, and f·x is off by ‖x‖·|fs − 1|/s,
// which is at most ‖x‖·|f²s² − 1|/s.
func (s *spectrum) standardize(degrees int) {
	require(degrees > 0, "a standard deviation cannot be taken over 0")
	factors, unscaled := s.matrix("witness scales", 1, s.a.cols()), strings.Split(s.setting("unscaled"), ",")
	columns, deviations := s.a.transposed(), centred(s.a).transposed()
	for j := range columns.rows {
		variance := quo(deviations.row(j).square(), whole(degrees))
		if variance.Sign() == 0 || slices.Contains(unscaled, strconv.Itoa(j+1)) {
			variance = one
		}
		f := factors.At(0, j)
		require(f.Sign() >= 0, "scale %d is negative", j+1)
		miss := abs(sub(mul(mul(f, f), variance), one))
		s.delta = add(s.delta, mul(miss, rootAbove(quo(columns.row(j).square(), variance))))
	}
	s.a = s.a.timesColumns(factors)
}

// residuals finds θ and ρ. By Pythagoras, ‖Gv − θv‖² = ‖Gv‖² − θ² for a unit v.
func (s *spectrum) residuals() {
	s.v = s.matrix("witness vectors", s.a.cols(), s.a.cols())
	s.eta = mul(s.delta, add(s.delta, mul(whole(2), s.a.norm())))
	g := s.a
	if s.singular {
		g = s.dots("the Gram matrix", s.a.transposed(), s.a.transposed())
	}
	images := s.dots("the residuals", s.v, g)
	for j := range s.v.rows {
		square := s.v.row(j).square()
		require(square.Sign() > 0, "vector %d is zero", j+1)
		theta := quo(s.dots("", s.v.row(j), images.row(j)).At(0, 0), square)
		rho := rootAbove(sub(quo(images.row(j).square(), square), mul(theta, theta)))
		s.theta, s.rho = append(s.theta, theta), append(s.rho, add(rho, s.eta))
	}
}

// enclose applies the theorems on values to each group of consecutive vectors.
//
// Theorem 1. Let the k vectors of a group be the columns of V, with ‖VᵀV − I‖ ≤ α < 1.
// Let their θⱼ lie within h of c, and let ρ² = Σρⱼ². Then ‖(G − c)Vx‖ ≤ (h√(1+α) + ρ)‖x‖
// and ‖Vx‖ ≥ √(1−α)‖x‖, so by the minimax theorem at least k eigenvalues lie within
// (h + ρ)/(1 − α) of c. If the groups have n vectors in all and their intervals
// are disjoint, each interval holds exactly its k.
//
// Theorem 2 (Kato and Temple). If a group has one vector, its eigenvalue is within
// ρ²/gap of the true Rayleigh quotient, which is within η of θ.
func (s *spectrum) enclose() {
	n, groups := len(s.theta), s.claim("groups", 2)
	var ends []int
	for k, line := range groups {
		from, to := len(s.values), len(s.values)+count(line[0])
		require(from < to && to <= n, "group %d is empty, or goes beyond the %d vectors", k+1, n)
		hull, squares := around(s.theta[from], zero), zero
		for j := from; j < to; j++ {
			hull = interval{smaller(hull.lo, s.theta[j]), larger(hull.hi, s.theta[j])}
			squares = add(squares, mul(s.rho[j], s.rho[j]))
		}
		alpha := s.skew(s.v.slice(from, to))
		require(leq(alpha, half), "the vectors of group %d are far from orthogonal", k+1)
		radius := quo(add(mul(half, sub(hull.hi, hull.lo)), rootAbove(squares)), sub(one, alpha))
		value := around(mul(half, add(hull.lo, hull.hi)), radius)
		require(k == 0 || !leq(s.values[from-1].lo, value.hi), "group %d is not proved to lie below group %d", k+1, k)
		s.values = append(s.values, list(to-from, func(int) interval { return value })...)
		s.starts[from], s.starts[to] = true, true
		ends = append(ends, to)
	}
	require(len(s.values) == n, "the groups have %d vectors, not %d", len(s.values), n)

	s.gaps = make([]*big.Rat, n)
	from := 0
	for k, to := range ends {
		for j := from; j < to; j++ {
			s.gaps[j] = s.gap(s.theta[j], from, to)
			require(sineHasDigits(s.leak(j, false), s.v.row(j), groups[k][1]),
				"vector %d is not proved to have %s digits", j+1, groups[k][1])
		}
		if gap := s.gaps[from]; to == from+1 && gap != nil && !leq(gap, s.eta) {
			radius := add(s.eta, quo(mul(s.rho[from], s.rho[from]), sub(gap, s.eta)))
			s.values[from] = around(s.theta[from], smaller(radius, s.rho[from]))
		}
		from = to
	}
}

// skew bounds ‖VᵀV − I‖ for the rows of v at unit length.
func (s *spectrum) skew(v Matrix) *big.Rat {
	products := s.dots("", v, v)
	shortest := products.At(0, 0)
	for j := range v.rows {
		shortest = smaller(shortest, products.At(j, j))
		products.rows[j][j] = zero.Num()
	}
	return quo(products.norm(), shortest)
}

// gap returns the distance from θ to the values outside from ≤ j < to, or nil if there are none.
func (s *spectrum) gap(theta *big.Rat, from, to int) *big.Rat {
	switch n := len(s.values); {
	case from == 0 && to == n:
		return nil
	case from == 0:
		return sub(theta, s.values[to].hi)
	case to == n:
		return sub(s.values[from-1].lo, theta)
	}
	return smaller(sub(theta, s.values[to].hi), sub(s.values[from-1].lo, theta))
}

// zeros narrows the values that are proved zero, and counts those proved not to be.
//
// Theorem 3. At least n − rankAtMost eigenvalues are zero, and all of them are in the
// one group whose interval holds zero. If that has no more, it is zero throughout.
// AᵀA has no negative eigenvalue, so its zeros come last.
func (s *spectrum) zeros(rankAtMost int) (nonzero int) {
	for _, value := range s.values {
		nonzero += value.least().Sign()
	}
	for j, value := range s.values {
		if value.least().Sign() == 0 && (nonzero == rankAtMost || s.singular && j >= rankAtMost) {
			s.values[j] = around(zero, zero)
		} else if s.singular {
			s.values[j].lo = larger(value.lo, zero)
		}
	}
	return nonzero
}

// leak bounds the distance of vⱼ, at its own length, from the true subspace of its
// group; or, on the long side, that of a·vⱼ from the image of the subspace under A.
//
// Theorem 4. The part of a unit vⱼ along an eigenvector outside the group is that of
// its residual over λ − θⱼ, so all those parts have a norm of at most ρⱼ/gap. A
// multiplies each by √λ, and λ/(λ − θⱼ)² is at most (θⱼ + gap)/gap².
func (s *spectrum) leak(j int, long bool) *big.Rat {
	leak := zero
	if gap := s.gaps[j]; gap != nil {
		leak = quo(s.rho[j], gap)
		if long {
			leak = mul(leak, rootAbove(add(s.theta[j], gap)))
		}
	}
	if long {
		leak = add(leak, s.delta)
	}
	return mul(leak, s.v.row(j).norm())
}

// angles checks the digits of the user's vectors on one side. Each line names a
// value and its cluster: whole groups, whose claimed enclosures are near each other.
//
// Theorem 5. Let wⱼ be vⱼ, or a·vⱼ on the long side. For any cⱼ, x is within
// ‖x − Σcⱼwⱼ‖ + Σ|cⱼ|·leakⱼ of the cluster's subspace, where the sums run over the cluster.
//
// Theorem 6. On the long side, a last cluster that may hold zero has all that is
// orthogonal to the earlier singular vectors. For any y, the part of x along those
// is at most ‖y‖ + ‖Aᵀ(x − y)‖/σ, where σ is the least of the earlier values.
func (s *spectrum) angles(side string, claimed []interval, long bool) {
	lines, n := s.claim(side, 4), len(claimed)
	if lines == nil {
		return
	}
	w := s.v
	if long {
		w = s.dots("the "+side+" vectors", s.v, s.a)
	}
	x := s.matrix("result "+side, len(lines), w.cols())
	near := number(s.setting("cluster"))
	chained := list(n-1, func(j int) bool {
		return leq(claimed[j].minus(claimed[j+1]).least(), mul(near, larger(claimed[j].most(), claimed[j+1].most())))
	})
	leaks := list(n, func(j int) *big.Rat { return s.leak(j, long) })
	previous := 0
	for i, line := range lines {
		index := count(line[0])
		from, to := count(line[1])-1, count(line[2])
		require(previous < index && from < index && index <= to && s.starts[from] && s.starts[to],
			"%s vector %d has no value of its own in a cluster of whole groups", side, i+1)
		for j := from; j < to-1; j++ {
			require(chained[j], "values %d and %d are too far apart for one cluster", j+1, j+2)
		}
		previous = index
		distance := zero
		if !long || to < n || claimed[n-1].least().Sign() > 0 {
			factors, y := s.project(x.row(i), w.slice(from, to))
			distance = x.row(i).plus(-1, y).norm()
			for j := from; j < to; j++ {
				distance = add(distance, mul(abs(factors.At(0, j-from)), leaks[j]))
			}
		} else if from > 0 {
			_, y := s.project(x.row(i), w.slice(0, from))
			rest := x.row(i).plus(-1, y)
			image := add(s.dots("", rest, s.a.transposed()).norm(), mul(s.delta, rest.norm()))
			distance = add(y.norm(), mul(image, rootAbove(quo(one, s.values[from-1].lo))))
		}
		require(sineHasDigits(distance, x.row(i), line[3]),
			"%s vector %d is not proved to have %s digits", side, index, line[3])
		s.tell("your "+side+" vectors", i, len(lines))
	}
}

// sineHasDigits reports whether x ≠ 0 and distance/‖x‖ ≤ 10^−digits.
func sineHasDigits(distance *big.Rat, x Matrix, digits string) bool {
	square := x.square()
	return square.Sign() > 0 && hasDigits(rootAbove(quo(mul(distance, distance), square)), one, digits)
}

// project returns factors that bring y = factors·w near to x, if the rows of w are
// nearly orthogonal. No proof rests on that.
func (s *spectrum) project(x, w Matrix) (factors, y Matrix) {
	const keptBits = 192
	bits := 0
	squares := list(len(w.rows), func(j int) *big.Int { return dot(w.rows[j], w.rows[j]) })
	for _, square := range squares {
		bits = max(bits, square.BitLen()/2)
	}
	scale := new(big.Int).Lsh(w.den, uint(bits+keptBits))
	factors = build(1, len(w.rows), new(big.Int).Lsh(x.den, uint(bits+keptBits)), func(_, j int) *big.Int {
		if squares[j].Sign() == 0 {
			return squares[j]
		}
		z := product(dot(x.rows[0], w.rows[j]), scale)
		return z.Quo(z, squares[j])
	})
	return factors, s.dots("", factors, w.transposed())
}
