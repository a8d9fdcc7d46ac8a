package truth

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
)

// Defect is a matrix that would be zero for an exact decomposition.
type Defect struct {
	Name string
	// Orthogonality says that it is QᵀQ − I, which has no scale. Otherwise it is
	// a residual, on the scale of the matrix.
	Orthogonality bool
	// Form computes it.
	Form func(ctx context.Context) *linalg.Matrix
}

// Defects lists the residuals and losses of orthogonality of the given values and
// vectors, worked to the given bits. Either set of vectors may be nil, and may
// have columns beyond the values, which count for orthogonality only.
func (d *Decomposition) Defects(ctx context.Context, values []float64, left, right *mat.Dense, bits int) []Defect {
	if left == nil && right == nil {
		return nil
	}
	factors := make([]precision.Ball, len(values))
	for j, v := range values {
		factors[j] = precision.FromFloat64(v)
	}
	var defects []Defect
	rowsOf := func(name string, q *mat.Dense) *linalg.Matrix {
		if q == nil {
			return nil
		}
		all := linalg.FromFloats(q, bits)
		defects = append(defects, Defect{"‖" + name + "ᵀ" + name + " − I‖", true, func(ctx context.Context) *linalg.Matrix {
			return linalg.Sub(linalg.Gram(ctx, all, bits), linalg.Identity(q.RawMatrix().Cols))
		}})
		return all.T().Rows(0, len(values))
	}
	u, v := rowsOf("U", left), rowsOf("V", right)
	a := d.matrix(ctx, bits)
	// Vectors are rows here, so each residual is the transpose of its name.
	residual := func(name string, from, a, to *linalg.Matrix) Defect {
		return Defect{Name: name, Form: func(ctx context.Context) *linalg.Matrix {
			return linalg.Sub(linalg.Mul(ctx, from, a, bits), to.ScaleRows(factors, bits))
		}}
	}
	switch {
	case d.Symmetric:
		return append(defects, residual("‖AV − VΛ‖", v, a, v))
	case u == nil:
		return append(defects, d.oneSided("‖AᵀAV − VS²‖/2‖A‖", v, a, factors, bits))
	case v == nil:
		return append(defects, d.oneSided("‖AAᵀU − US²‖/2‖A‖", u, a.T(), factors, bits))
	}
	return append(defects, residual("‖AV − US‖", v, a.T(), u), residual("‖AᵀU − VS‖", u, a, v))
}

// oneSided is the residual that one set of vectors has by itself. It is at most
// about the larger of the two that any partner would give.
func (d *Decomposition) oneSided(name string, v, a *linalg.Matrix, values []precision.Ball, bits int) Defect {
	return Defect{Name: name, Form: func(ctx context.Context) *linalg.Matrix {
		images := linalg.Mul(ctx, linalg.Mul(ctx, v, a.T(), bits), a, bits)
		r := linalg.Sub(images, v.ScaleRows(values, bits).ScaleRows(values, bits))
		if r.IsZero() {
			return r
		}
		return r.ScaleRows([]precision.Ball{precision.FromFloat64(0.5).Div(d.Norm(), 64)}, 64)
	}}
}

// matrix encloses the matrix to about the given bits, however much its source
// loses to cancellation. The proof shows that enough bits will do.
func (d *Decomposition) matrix(ctx context.Context, bits int) *linalg.Matrix {
	if d.Norm().IsZero() {
		return linalg.FromFloats(mat.NewDense(d.Source.Rows, d.Source.Cols, nil), bits)
	}
	for asked := bits; ; asked *= 2 {
		a := d.Source.Enclose(ctx, asked)
		if !d.Norm().MaxAbs().Scale(12-bits).Less(a.Radius()) || asked > 4*d.Bits+1<<14 || ctx.Err() != nil {
			return a.Round(bits)
		}
	}
}
