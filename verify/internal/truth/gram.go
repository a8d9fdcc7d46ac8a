package truth

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
)

// Gram is the proved SVD of a tall A of which only AᵀA is known. It has the values and
// the right vectors, and must not be asked about left ones.
type Gram struct {
	// Decomposition has the singular values, and the eigenvectors of AᵀA.
	*Decomposition
	product *Operator
	// root is about SVᵀ/‖A‖: A/‖A‖ in the basis of its left vectors.
	root lazy[*mat.Dense]
}

// ProveGram decomposes the A whose AᵀA is given.
func ProveGram(ctx context.Context, product linalg.Source, o linalg.Options) (*Gram, error) {
	e, err := linalg.SVDFromGram(ctx, product, o)
	if err != nil {
		return nil, err
	}
	norm := largestMagnitude(e.Spectrum)
	d := &Decomposition{Spectrum: e.Spectrum, Vectors: eigenvectors(e), Operator: NewOperator(product, true, norm, e.Bits)}
	return &Gram{Decomposition: d, product: NewOperator(product, true, norm.Square(uint(e.Bits)), e.Bits)}, nil
}

// SquaredSum encloses the sum of the squares of the entries of A, which is the trace of AᵀA.
func (g *Gram) SquaredSum(ctx context.Context, bits int) (sum precision.Ball) {
	product := g.product.matrix(ctx, bits)
	for j := range g.Values {
		sum = sum.Add(product.At(j, j), uint(bits+32))
	}
	return sum
}

// Times is as for an [Operator], with the long vectors in the basis of the left ones.
// Their lengths and angles are the same in that.
func (g *Gram) Times(ctx context.Context, side Side, x *mat.Dense) *mat.Dense {
	var root mat.Matrix = g.root.get(ctx, func() *mat.Dense {
		rows := g.Vectors(ctx, Right, len(g.Values)).Vectors.T().ApproxFloats()
		rows.Apply(func(i, _ int, v float64) float64 {
			if g.Norm().IsZero() {
				return 0
			}
			return v * g.Values[i].Div(g.Norm(), audit.ErrorBits).Float64()
		}, rows)
		return rows
	})
	if side == Left {
		root = root.T()
	}
	var y mat.Dense
	y.Mul(root, x)
	return &y
}

// Defects lists those of the right vectors, as an [Operator] does for A. The Gram
// residual is the residual of the eigenproblem of AᵀA, over 2‖A‖.
func (g *Gram) Defects(c Candidate) []Defect {
	if c.Vectors[Right].Dense == nil {
		return nil
	}
	skew := formula{g.product, c, Orthogonality, Right}
	residual := formula{g.product, c, Residual, Right}
	residual.Values = make([]precision.Ball, len(c.Values))
	for j, v := range c.Values {
		residual.Values[j] = v.Square(uint(2 * residual.bits()))
	}
	scaled := func(norm audit.Range) audit.Range { return norm.Over(audit.RangeOf(g.Norm().Scale(1))) }
	return []Defect{
		{Kind: Orthogonality, Side: Right, Estimate: skew.estimate, Enclose: skew.norm},
		{
			Kind: GramResidual, Side: Right,
			// The squares are not float64 numbers, so the estimate in that arithmetic would be off by ε.
			Estimate: func(ctx context.Context) precision.Bound {
				return scaled(audit.Range{High: estimateNorm(ctx, residual.enclose(ctx))}).High
			},
			Enclose: func(ctx context.Context, enough func(audit.Range) bool) (audit.Range, int) {
				norm, vector := residual.norm(ctx, func(norm audit.Range) bool { return enough(scaled(norm)) })
				return scaled(norm), vector
			},
		},
	}
}
