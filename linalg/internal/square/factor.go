package square

import (
	"context"
	"fmt"
	"slices"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/linalg/internal/rank"
	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
)

// RankError is a rank below the order of the matrix. If it is not Proved, it is the
// rank modulo a prime, and the true one is at least that.
type RankError struct {
	Rank   int
	Proved bool
}

func (e RankError) Error() string { return fmt.Sprintf("the rank is %d", e.Rank) }

// checkRank fails unless m is proved invertible.
func checkRank(ctx context.Context, m *fixed.Matrix, f Form) error {
	side, _ := m.Dims()
	atLeast, proved := rank.Of(ctx, m, side)
	if err := ctx.Err(); err != nil || atLeast == side {
		return err
	}
	return RankError{(atLeast + int(f) - 1) / int(f), proved}
}

// Factorization is the proof that a matrix is invertible: exact factors with
//
//	leftₖ ⋯ left₁ · a · right₁ ⋯ rightₖ = I + E,   ‖E‖_F < nearIdentity,
//
// where a is the matrix with its rows and columns scaled.
type Factorization struct {
	form    Form
	a       *fixed.Matrix
	scaling scaling
	levels  []level
	e       *fixed.Matrix
	// inverseNorm is at least ‖a⁻¹‖₂.
	inverseNorm precision.Bound
	structure   structure
}

// level is a pair of factors.
type level struct {
	left, right *fixed.Matrix
	// order lists the columns of left so that it is a triangle, whose product takes half the time.
	order []int
	// The product of their determinants is that of the diagonal, times 2^exp.
	diagonal []number
	exp      int
	// quick has the factors in float64, if they are the only level.
	quick [2]dense.Matrix
}

// apply returns left·m·right.
func (l level) apply(ctx context.Context, m *fixed.Matrix) *fixed.Matrix {
	return mul(ctx, mul(ctx, l.left.T().Rows(l.order).T(), m.Rows(l.order)), l.right)
}

// nearIdentity is small enough for a step of refinement to be worth its products.
var nearIdentity = precision.Pow2(-20)

// Factorize proves an exact matrix invertible, or fails with a [RankError] or [ErrCap].
//
// Each level factors I + E in float64, and multiplies it by the inverse factors. That
// leaves E near ε·cond, or else takes about 14 digits off the condition number (Ogita,
// Accurate matrix factorization). The loop ends since the bound on the inverse grows.
func Factorize(ctx context.Context, m *fixed.Matrix, form Form, goal Goal) (*Factorization, error) {
	s, ok := newScaling(ctx, m, form)
	if !ok {
		return nil, checkRank(ctx, m, form)
	}
	f := &Factorization{form: form, scaling: s, a: scaled(m, s.rowExps, s.colExps), inverseNorm: precision.Pow2(0)}
	side, _ := m.Dims()
	for product := f.a; ; {
		l := newLevel(ctx, product, form, len(f.levels) > 0)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		product = l.apply(ctx, product)
		f.levels = append(f.levels, l)
		f.inverseNorm = f.inverseNorm.Mul(l.left.Frobenius()).Mul(l.right.Frobenius())
		f.e = lessIdentity(product)
		if distance := f.e.Frobenius(); distance.Less(nearIdentity) {
			f.inverseNorm = f.inverseNorm.Div(precision.Pow2(0).SubDown(distance))
			break
		}
		if len(f.levels) == 1 {
			if err := checkRank(ctx, m, form); err != nil {
				return nil, err
			}
		}
		if f.inverseNorm.Exp() > goal.depth(side, side) || len(f.levels) > goal.depth(side, side)/leastLevelBits {
			return nil, ErrCap
		}
	}
	f.structure = newStructure(f.a, form, s.rowOf)
	return f, ctx.Err()
}

// leastLevelBits is far less than a level gains.
const leastLevelBits = 16

// newLevel returns the factors that bring an invertible m nearer to the identity. Its
// result means nothing once the context is cancelled.
func newLevel(ctx context.Context, m *fixed.Matrix, f Form, rescale bool) (l level) {
	s := scaling{rowExps: unscaled, colExps: unscaled}
	if rescale {
		var ok bool
		if s, ok = newScaling(ctx, m, f); !ok {
			return l
		}
	}
	lu := guessLU(ctx, scaled(m, s.rowExps, s.colExps), f)
	if ctx.Err() != nil {
		return l
	}
	var left, right *fixed.Matrix
	sideBySide(len(lu.rows),
		func() { left = f.exactLower(lu.lower, lu.rows) },
		func() { right = f.exactLower(lu.upper.T(), lu.cols).T() })
	l.diagonal = []number{realNumber(parity(lu.rows) * parity(lu.cols))}
	for i := range lu.rows {
		for part := range int(f) {
			l.order = append(l.order, lu.rows[i]*int(f)+part)
		}
		l.diagonal = append(l.diagonal, f.at(left, i, lu.rows[i]*int(f)), f.at(right, lu.cols[i], i*int(f)))
	}
	l.left, l.right = scaled(left, unscaled, s.rowExps), scaled(right, s.colExps, unscaled)
	l.exp = sum(s.rowExps) + sum(s.colExps)
	if !rescale {
		l.quick = [2]dense.Matrix{toFloats(left, 0), toFloats(right, 0)}
	}
	return l
}

// sideBySide runs two passes over n×n matrices.
func sideBySide(n int, first, second func()) {
	const entryCost = 10
	parallel.Each(2, entryCost*n*n, func(k int) { []func(){first, second}[k]() })
}

func toFloats(m *fixed.Matrix, exp int) dense.Matrix {
	rows, cols := m.Dims()
	return dense.FromSlice(rows, cols, m.Floats(exp))
}

// parity is the determinant of a permutation.
func parity(order []int) int64 {
	order = slices.Clone(order)
	sign := int64(1)
	for i := range order {
		for order[i] != i {
			other := order[i]
			order[i], order[other] = order[other], other
			sign = -sign
		}
	}
	return sign
}

// ApproxInverse returns the inverse of the matrix as it was given, about as well as float64 would.
func (f *Factorization) ApproxInverse(ctx context.Context) *fixed.Matrix {
	side, _ := f.a.Dims()
	var x *fixed.Matrix
	if l := f.levels[0]; len(f.levels) == 1 {
		x = fromFloats(dense.Mul(ctx, l.quick[1], l.quick[0]), fixedBits)
	} else {
		x = f.approxSolve(ctx, fixed.Identity(side), false)
	}
	return scaled(x, f.scaling.colExps, f.scaling.rowExps)
}

// approxSolve returns about a⁻¹·b, or a⁻ᵀ·b, with a residual some digits below b.
func (f *Factorization) approxSolve(ctx context.Context, b *fixed.Matrix, transpose bool) *fixed.Matrix {
	if len(f.levels) == 1 {
		first, second := f.levels[0].quick[0], f.levels[0].quick[1]
		if transpose {
			first, second = second.T(), first.T()
		}
		x := dense.Mul(ctx, second, dense.Mul(ctx, first, toFloats(b, -b.Top())))
		return fromFloats(x, fixedBits).Scale(b.Top())
	}
	factors := make([]*fixed.Matrix, 2*len(f.levels))
	for k, l := range f.levels {
		factors[k], factors[len(factors)-1-k] = l.left, l.right
	}
	if transpose {
		slices.Reverse(factors)
	}
	for _, factor := range factors {
		if transpose {
			factor = factor.T()
		}
		b = toBits(mul(ctx, factor, b), f.inverseNorm.Exp()+fixedBits)
	}
	return b
}
