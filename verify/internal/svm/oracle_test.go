package svm

import (
	"math/big"
	"slices"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/kernel"
)

// The oracle shares no code with the search or the certificates. It tries every
// partition of a few points in rationals, and so finds every vertex of the optimal set.

type rat = *big.Rat

func plus(x, y rat) rat  { return new(big.Rat).Add(x, y) }
func minus(x, y rat) rat { return new(big.Rat).Sub(x, y) }
func times(x, y rat) rat { return new(big.Rat).Mul(x, y) }
func over(x, y rat) rat  { return new(big.Rat).Quo(x, y) }

func inner(x, y []rat) rat {
	total := new(big.Rat)
	for i := range x {
		total.Add(total, times(x[i], y[i]))
	}
	return total
}

// oracleBits is how closely the oracle takes a kernel that is not rational.
const oracleBits = 400

func oracleKernel(k kernel.Kernel, x, z []rat) rat {
	const prec = 3 * oracleBits
	product := inner(x, z)
	var value ball
	switch k.Name {
	case kernel.Linear:
		return product
	case kernel.Poly:
		return fold(slices.Repeat([]rat{plus(times(k.Gamma, product), k.Coef0)}, k.Degree), times)
	case kernel.RBF:
		distance := minus(plus(inner(x, x), inner(z, z)), plus(product, product))
		value = precision.Exp(precision.FromRat(times(k.Gamma, distance), prec).Neg(), prec)
	case kernel.Sigmoid:
		value = precision.Tanh(precision.FromRat(plus(times(k.Gamma, product), k.Coef0), prec), prec)
	case kernel.Cosine:
		if product.Sign() == 0 {
			return product
		}
		squared := over(times(product, product), times(inner(x, x), inner(z, z)))
		if squared.Cmp(whole(1)) == 0 {
			return whole(product.Sign())
		}
		value = signed(product.Sign(), precision.FromRat(squared, prec).Sqrt(prec))
	case kernel.ArcCos:
		squares := times(inner(x, x), inner(z, z))
		if squares.Cmp(times(product, product)) == 0 {
			return times(product, whole(max(product.Sign(), 0)))
		}
		norms, dot := precision.FromRat(squares, prec).Sqrt(prec), precision.FromRat(product, prec)
		rest := precision.Acos(dot.Neg().Div(norms, prec), prec)
		sine := precision.FromRat(minus(squares, times(product, product)), prec).Sqrt(prec)
		value = sine.Add(rest.Mul(dot, prec), prec).Div(precision.Pi(prec), prec)
	}
	scaled, _ := value.Scale(oracleBits).Mid().Int(nil)
	return new(big.Rat).SetFrac(scaled, new(big.Int).Lsh(big.NewInt(1), oracleBits))
}

// gaussJordan solves an augmented system, or returns nil if a pivot is within tiny of 0.
func gaussJordan(rows [][]rat, tiny rat) []rat {
	size := func(x rat) rat { return new(big.Rat).Abs(x) }
	for c := range rows {
		r := slices.IndexFunc(rows[c:], func(row []rat) bool { return size(row[c]).Cmp(tiny) > 0 })
		if r < 0 {
			return nil
		}
		rows[c], rows[c+r] = rows[c+r], rows[c]
		for r, row := range rows {
			if factor := over(row[c], rows[c][c]); r != c && factor.Sign() != 0 {
				for j := c; j < len(row); j++ {
					row[j] = minus(row[j], times(factor, rows[c][j]))
				}
			}
		}
	}
	solution := make([]rat, len(rows))
	for r, row := range rows {
		solution[r] = over(row[len(rows)], row[r])
	}
	return solution
}

// vertex is an optimum, with the least and greatest bias that go with it.
type vertex struct {
	beta, sums []rat
	low, high  rat
}

// allOptima returns no vertex if the problem is unbounded. Quantities within tiny
// of each other count as equal.
func allOptima(k [][]rat, y []int, c []rat, tiny rat) (vertices []vertex) {
	states := 3
	if c == nil {
		states = 2
	}
	var try func(state []int)
	try = func(state []int) {
		if len(state) < len(y) {
			for s := range states {
				try(append(state, s))
			}
		} else if v, ok := stationary(k, y, c, tiny, state); ok && v.isOptimal(k, y, c, tiny) {
			vertices = append(vertices, *v)
		}
	}
	try(nil)
	return vertices
}

// stationary solves for the points in state 1, with those in state 2 at C.
func stationary(k [][]rat, y []int, c []rat, tiny rat, state []int) (*vertex, bool) {
	v := &vertex{beta: slices.Repeat([]rat{whole(0)}, len(y))}
	var unknowns []int
	for i, s := range state {
		if s == 2 {
			v.beta[i] = times(c[i], whole(y[i]))
		} else if s == 1 {
			unknowns = append(unknowns, i)
		}
	}
	total := fold(v.beta, plus)
	if unknowns == nil {
		return v, total.Sign() == 0
	}
	rows := [][]rat{append(slices.Repeat([]rat{whole(1)}, len(unknowns)), whole(0), minus(whole(0), total))}
	for _, i := range unknowns {
		rows = append(rows, append(picked(k[i], unknowns), whole(1), minus(whole(y[i]), inner(k[i], v.beta))))
	}
	solution := gaussJordan(rows, tiny)
	for r := 0; r < len(solution)-1; r++ {
		v.beta[unknowns[r]] = solution[r]
	}
	return v, solution != nil
}

func (v *vertex) isOptimal(k [][]rat, y []int, c []rat, tiny rat) bool {
	above := func(a, b rat) bool { return minus(a, b).Cmp(tiny) > 0 }
	for i, beta := range v.beta {
		if alpha := times(beta, whole(y[i])); above(whole(0), alpha) || c != nil && above(alpha, c[i]) {
			return false
		}
	}
	for i, beta := range v.beta {
		v.sums = append(v.sums, inner(k[i], v.beta))
		alpha, bias := times(beta, whole(y[i])), minus(whole(y[i]), v.sums[i])
		marginAtLeastOne, marginAtMostOne := c == nil || above(c[i], alpha), above(alpha, whole(0))
		if (y[i] > 0 && marginAtLeastOne || y[i] < 0 && marginAtMostOne) && (v.low == nil || bias.Cmp(v.low) > 0) {
			v.low = bias
		}
		if (y[i] < 0 && marginAtLeastOne || y[i] > 0 && marginAtMostOne) && (v.high == nil || bias.Cmp(v.high) < 0) {
			v.high = bias
		}
	}
	return v.low != nil && v.high != nil && !above(v.low, v.high)
}
