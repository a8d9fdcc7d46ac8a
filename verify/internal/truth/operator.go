package truth

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
)

// Operator is a matrix whose norm is proved. That is all that residuals need.
type Operator struct {
	Source    linalg.Source
	Symmetric bool

	norm precision.Ball
	// proofBits is a precision at which the source is known to be narrow.
	proofBits int
	scaled    lazy[doubledMatrix]
	// floats, if not nil, is exactly the matrix.
	floats *mat.Dense
}

// NewOperator takes an enclosure of the source's 2-norm, and the bits that it took to prove.
func NewOperator(source linalg.Source, symmetric bool, norm precision.Ball, bits int) *Operator {
	return &Operator{Source: source, Symmetric: symmetric, norm: norm, proofBits: bits}
}

// Norm encloses the 2-norm of the matrix: the largest magnitude of a value.
func (o *Operator) Norm() precision.Ball { return o.norm }

// SquaredSum encloses the sum of the squares of the entries, and so of the values.
func (o *Operator) SquaredSum(ctx context.Context, bits int) precision.Ball {
	a := o.matrix(ctx, bits)
	var sum precision.Ball
	for _, square := range linalg.RowDots(a, a) {
		sum = sum.Add(square, uint(bits+32))
	}
	return sum
}

// Times estimates A·x/‖A‖ in float64 for right vectors, and Aᵀ·x/‖A‖ for left ones.
func (o *Operator) Times(ctx context.Context, side Side, x *mat.Dense) *mat.Dense {
	a, exp := o.scaledMatrix(ctx)
	var y mat.Dense
	if side == Left {
		y.Mul(a.high.T(), x)
	} else {
		y.Mul(a.high, x)
	}
	if !o.norm.IsZero() {
		y.Scale(1/o.norm.Scale(-exp).Float64(), &y)
	}
	return &y
}

// matrix encloses the matrix to about the given bits, however much its source
// loses to cancellation. The proof shows that enough bits will do.
func (o *Operator) matrix(ctx context.Context, bits int) *linalg.Matrix {
	const guardBits, mostLostBits = 20, 1 << 14
	if o.norm.IsZero() {
		return linalg.FromFloats(mat.NewDense(o.Source.Rows, o.Source.Cols, nil), bits)
	}
	for asked := bits + guardBits; ; asked *= 2 {
		a := o.Source.Enclose(ctx, asked)
		narrow := !o.norm.MaxAbs().Scale(-bits).Less(a.Radius())
		if narrow || asked > 4*o.proofBits+mostLostBits || ctx.Err() != nil {
			return a.Round(bits + guardBits)
		}
	}
}

// scaledMatrix returns the matrix times 2^−exp, with a norm near 1.
func (o *Operator) scaledMatrix(ctx context.Context) (m doubledMatrix, exp int) {
	if !o.norm.IsZero() {
		exp = o.norm.MaxAbs().Exp()
	}
	const ordinaryExp = 40
	if o.floats != nil && -ordinaryExp < exp && exp < ordinaryExp {
		return o.scaled.get(ctx, func() doubledMatrix { return doubledOf(o.floats) }), 0
	}
	return o.scaled.get(ctx, func() doubledMatrix {
		a := o.matrix(ctx, 64).Mid().Scale(-exp)
		m := doubledOf(a.ApproxFloats())
		if rest := linalg.Sub(a, linalg.FromFloats(m.high, 120).Mid()); !rest.IsZero() {
			m.low = rest.ApproxFloats()
		}
		return m
	}), exp
}
