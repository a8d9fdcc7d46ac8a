package truth

import (
	"context"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/linalg/quick"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
)

// Quick is a decomposition that was proved from a result's own residuals. It has the
// methods of [Decomposition], for vectors that are exactly their float64 entries.
type Quick struct {
	*quick.Reference
	operator *Operator
	matrix   quick.Matrix
}

// QuickInput is one matrix in the forms that a quick proof uses.
type QuickInput struct {
	Matrix quick.Matrix
	// Source has no Enclose for a matrix that is only held sparse.
	Source linalg.Source
	// Floats, if not nil, is exactly the matrix.
	Floats    *mat.Dense
	Symmetric bool
}

// ProveQuickly proves what it takes to measure the result.
func ProveQuickly(ctx context.Context, in QuickInput, result quick.Result) (*Quick, error) {
	prove := quick.SVD
	if in.Symmetric {
		prove = quick.Eigen
	}
	r, err := prove(ctx, in.Matrix, result)
	if err != nil {
		return nil, err
	}
	operator := NewOperator(in.Source, in.Symmetric, r.Norm(ctx), r.Bits)
	operator.floats = in.Floats
	return &Quick{r, operator, in.Matrix}, ctx.Err()
}

// Proved returns the values.
func (q *Quick) Proved() *linalg.Spectrum { return &q.Spectrum }

// Norm encloses the 2-norm of the matrix.
func (q *Quick) Norm() precision.Ball { return q.operator.norm }

// MaxSin bounds the error of the vectors of every resolved value.
func (q *Quick) MaxSin(context.Context) precision.Bound { return q.Reference.MaxSin() }

// Angles encloses the sines as closely as the proof allows.
func (q *Quick) Angles(ctx context.Context, side Side, x Vectors, _ int, lists ...[]Subspace) Angles {
	measured := q.Reference.Angles(ctx, [...]quick.Side{Left: quick.Left, Right: quick.Right}[side], x.Dense, lists...)
	a := Angles{Lengths: measured.Lengths}
	for _, list := range measured.Sines {
		sines := make([]audit.Range, len(list))
		for j, sine := range list {
			sines[j] = audit.Range(sine)
		}
		a.Sines = append(a.Sines, sines)
	}
	return a
}

// SquaredSum encloses the sum of the squares of the entries.
func (q *Quick) SquaredSum(ctx context.Context, _ int) precision.Ball {
	return q.matrix.SquaredSum(ctx)
}

// acting returns the matrix that is applied to the vectors of a side.
func (q *Quick) acting(side Side) quick.Matrix {
	if side == Left {
		return q.matrix.T()
	}
	return q.matrix
}

// Times estimates A·x/‖A‖ for right vectors, and Aᵀ·x/‖A‖ for left ones.
func (q *Quick) Times(ctx context.Context, side Side, x *mat.Dense) *mat.Dense {
	return q.acting(side).ApproxTimes(ctx, x, q.Norm())
}

// Defects lists the same defects as [Operator.Defects]. They are enclosed by float64
// products, and those of a few vectors are so cheap that they serve as the estimates too.
func (q *Quick) Defects(c Candidate) []Defect {
	const fewVectors = 100
	defects := q.operator.Defects(c)
	for k, d := range defects {
		enclose := q.encloser(formula{q.operator, c, d.Kind, d.Side})
		defects[k].Enclose = enclose
		if q.operator.Source.Enclose == nil || c.Vectors[d.Side].Count() <= fewVectors {
			defects[k].Estimate = func(ctx context.Context) precision.Bound {
				norm, _ := enclose(ctx, func(audit.Range) bool { return false })
				if norm.High.IsInf() {
					return norm.High
				}
				return norm.Low
			}
		}
	}
	return defects
}

// encloser returns the Enclose of a defect, which forms it only once.
func (q *Quick) encloser(f formula) func(context.Context, func(audit.Range) bool) (audit.Range, int) {
	var known struct {
		sync.Mutex
		norm    audit.Range
		vector  int
		closely bool
	}
	return func(ctx context.Context, enough func(audit.Range) bool) (audit.Range, int) {
		known.Lock()
		defer known.Unlock()
		if known.closely {
			return known.norm, known.vector
		}
		defect, unit := q.form(ctx, f)
		bounds, vector := defect.Bounds()
		if norm := audit.Range(bounds).Over(unit); enough(norm) {
			return norm, vector
		}
		known.norm, known.vector = audit.Range(defect.Norm(ctx)).Over(unit), vector
		known.closely = ctx.Err() == nil
		return known.norm, vector
	}
}

// form returns a defect, and what its norm is to be divided by.
func (q *Quick) form(ctx context.Context, f formula) (quick.Defect, audit.Range) {
	applied, scaled := f.operands()
	switch f.kind {
	case Orthogonality:
		return quick.Orthogonality(ctx, applied.Dense), audit.Exactly(1)
	case GramResidual:
		return q.acting(f.side).GramResidual(ctx, applied.Dense, f.Values), audit.RangeOf(q.Norm().Scale(1))
	}
	return q.acting(f.side).Residual(ctx, applied.Dense, scaled.Dense, f.Values), audit.Exactly(1)
}
