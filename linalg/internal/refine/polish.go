package refine

import (
	"context"
	"math"
	"math/big"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/linalg/parallel"
)

// Newton steps on a steep guess, in the rows of N. There they take only the bits that the
// vectors are to have, and not also those that the values span.
//
// With vⱼ = cⱼ·N and wⱼ = vⱼ·Nᵀ, an eigenpair has dₖ·cⱼₖ = λⱼ·wⱼₖ for each pivot dₖ. The misfit
// ρⱼₖ is their difference over the larger of dₖ and λⱼ, so an error in c or w counts once at most.
// For |λᵢ| ≥ |λⱼ|, the product of vⱼ's residual with vᵢ is λᵢ·Σ ρⱼₖ·wᵢₖ over the pivots above λⱼ,
// plus λⱼ·Σ ρⱼₖ·cᵢₖ over the others. Orthogonality then gives the correction of vᵢ.

// scaledColumn is the numbers mantissas[k]·2^exps[k].
type scaledColumn struct {
	mantissas *fixed.Matrix
	exps      []int
}

func scaledColumnOf(numbers []*big.Float, bits int) scaledColumn {
	c := scaledColumn{exps: make([]int, len(numbers))}
	c.mantissas = fixed.FromInts(len(numbers), 1, 1, -bits, func(z *big.Int, _ *fixed.Scratch, k, _ int) {
		var mantissa big.Float
		c.exps[k] = numbers[k].MantExp(&mantissa)
		mantissa.SetMantExp(&mantissa, bits).Int(z)
	})
	return c
}

// times returns m with each row times its mantissa.
func (c scaledColumn) times(m *fixed.Matrix, bits int) *fixed.Matrix {
	z, _ := m.ScaleRows(c.mantissas, -bits)
	return z
}

// graded is the eigenproblem in the rows of N, with its candidates.
type graded struct {
	bits                int
	pivots, reciprocals scaledColumn
	values              scaledColumn
	gram, c, w          *fixed.Matrix // N·Nᵀ, and the rows cⱼ and wⱼ
}

// newGraded takes the rows of N, and the float64 eigenpairs that the rotations left of them.
func newGraded(ctx context.Context, n *fixed.Matrix, pivots []*big.Float, pairs []weightedRow, bits int) *graded {
	var reciprocals, values []*big.Float
	for k, pair := range pairs {
		reciprocals = append(reciprocals, new(big.Float).SetPrec(uint(bits)).Quo(big.NewFloat(1), pivots[k]))
		values = append(values, new(big.Float).SetMantExp(big.NewFloat(pair.mantissa), pair.exp))
	}
	g := &graded{
		bits: bits, gram: approxDots(ctx, n, n, -bits),
		pivots: scaledColumnOf(pivots, bits), reciprocals: scaledColumnOf(reciprocals, bits),
		values: scaledColumnOf(values, bits),
	}
	size := len(pairs)
	g.move(ctx, fixed.FromScaled(size, size, mostCoordinateBits+1, -guessBits, func(j, k int) (float64, int) {
		return pairs[j].data[size+k], 0
	}))
	return g
}

func (g *graded) move(ctx context.Context, c *fixed.Matrix) {
	g.c, g.w = c, approxDots(ctx, c, g.gram, -g.bits)
}

// polish takes steps until the candidates have about so many correct bits, or gain few.
func (g *graded) polish(ctx context.Context, wanted int) {
	const leastGain = 16
	for correct := 0; correct < wanted && ctx.Err() == nil; {
		before := g.step(ctx)
		if before < correct-leastGain {
			return
		}
		correct = before + min(before, floatBits-noiseBits)
	}
}

// step improves the candidates, and returns about how many correct bits they had.
func (g *graded) step(ctx context.Context) (correct int) {
	n := len(g.values.exps)
	c := dense.FromSlice(n, n, g.c.Floats(0))
	above, below := g.misfits()
	above = dense.Mul(ctx, above, dense.FromSlice(n, n, g.w.Floats(0)).T())
	below = dense.Mul(ctx, below, c.T())
	e := dense.FromSlice(n, n, fixed.Sub(fixed.Identity(n), approxDots(ctx, g.w, g.c, -g.bits)).Floats(-1))

	mantissas, exps := g.values.mantissas.Floats(0), g.values.exps
	parallel.Each(n, 10*n, func(first int) {
		for second := range first {
			j, i := first, second
			ratio := math.Ldexp(mantissas[j]/mantissas[i], exps[j]-exps[i])
			if math.Abs(ratio) > 1 {
				j, i, ratio = i, j, 1/ratio
			}
			// A pair that is coupled is only made orthogonal, and left to the solver.
			const mostQuotient, leastGap = 1.0 / (1 << couplingBits), 1.0 / (1 << clearanceBits)
			quotient := (above.At(j, i) + ratio*below.At(j, i)) / (ratio - 1)
			if math.Abs(quotient) < mostQuotient && math.Abs(ratio-1) > leastGap {
				e.Row(j)[i], e.Row(i)[j] = quotient, 2*e.At(i, j)-quotient
			}
		}
	})
	shifts := dense.New(n, 1)
	for j := range n {
		shifts.Row(j)[0] = mantissas[j] * (above.At(j, j) + below.At(j, j))
	}
	// The error is all that a step changes, and a step too large to be a correction is not taken.
	size := max(e.Frobenius(), shifts.Frobenius())
	if !(size < 1) {
		return math.MinInt
	}
	g.values.mantissas = fixed.Add(g.values.mantissas, g.rounded(shifts))
	g.move(ctx, fixed.Add(g.c, g.rounded(dense.Mul(ctx, e, c))))
	return -math.Ilogb(size)
}

func (g *graded) rounded(m dense.Matrix) *fixed.Matrix {
	z, _ := fixed.FromDense(m.Gonum(), guessBits)
	return z.Round(-g.bits)
}

// misfits returns ρ in two parts: for the pivots that are above each value, and for the others.
func (g *graded) misfits() (above, below dense.Matrix) {
	n := len(g.values.exps)
	lead := func(j, k int) int { return g.pivots.exps[k] - g.values.exps[j] }
	shrunk := func(m *fixed.Matrix, sign int) *fixed.Matrix {
		return m.Gather(n, n, func(j, k int) fixed.Term {
			if exp := min(sign*lead(j, k), 0); exp > -g.bits {
				return fixed.Term{Row: j, Col: k, Exp: exp, Sign: 1}
			}
			return fixed.Term{}
		})
	}
	differences := fixed.Sub(shrunk(g.pivots.times(g.c.T(), g.bits).T(), 1), shrunk(g.values.times(g.w, g.bits), -1))
	pivots, values := g.pivots.mantissas.Floats(0), g.values.mantissas.Floats(0)
	above, below = dense.New(n, n), dense.New(n, n)
	parallel.Each(n, 10*n, func(j int) {
		for k := range n {
			if difference := differences.Float(j, k, 0); lead(j, k) >= 0 {
				above.Row(j)[k] = difference / pivots[k]
			} else {
				below.Row(j)[k] = difference / values[j]
			}
		}
	})
	return above, below
}

// coordinates returns c to the unit. Its tiny entries would leave a residual as large as λ, so
// they are taken from cⱼₖ = λⱼ/dₖ·wⱼₖ. Only so many pivots are true ones, and the values after those are 0.
func (g *graded) coordinates(found, unit int) *fixed.Matrix {
	const tinyBits = 8
	n := len(g.values.exps)
	quotients := g.reciprocals.times(g.values.times(g.w, g.bits).T(), g.bits).T()
	return fixed.Stack(g.c, quotients).Gather(n, n, func(j, k int) fixed.Term {
		switch exp := g.values.exps[j] + g.reciprocals.exps[k]; {
		case k >= found || exp > -tinyBits:
			return fixed.Term{Row: j, Col: k, Sign: 1}
		case j < found:
			return fixed.Term{Row: n + j, Col: k, Exp: exp, Sign: 1}
		}
		return fixed.Term{}
	}).Round(unit)
}
