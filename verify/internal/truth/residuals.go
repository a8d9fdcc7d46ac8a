package truth

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
)

// factor is a matrix in a formula.
type factor struct {
	name       byte // 'A', 'U', 'V' or 'S'
	transposed bool
}

// Defect is a matrix that would be zero for an exact decomposition: one product
// less another. An empty product is I.
type Defect struct {
	Name string
	// Orthogonality says that it is QᵀQ − I, which has no scale. Otherwise it is
	// a residual, on the scale of the matrix.
	Orthogonality bool
	plus, minus   []factor
	// overTwoNorms divides a residual that has A twice by 2‖A‖.
	overTwoNorms bool

	truth   *Decomposition
	values  []float64
	vectors map[byte]*mat.Dense
}

// Defects lists the losses of orthogonality and the residuals of some values and
// vectors. Either set of vectors may be nil, and may have columns beyond the
// values, which count for orthogonality only. The residual that one set has by
// itself is at most about the larger of the two that any partner would give.
func (d *Decomposition) Defects(values []float64, left, right *mat.Dense) []Defect {
	a, at, u, ut, v, vt, s := factor{'A', false}, factor{'A', true}, factor{'U', false}, factor{'U', true}, factor{'V', false}, factor{'V', true}, factor{'S', false}
	hasU, hasV := left != nil, right != nil
	var defects []Defect
	for _, c := range []struct {
		applies bool
		Defect
	}{
		{hasU, Defect{Name: "‖UᵀU − I‖", Orthogonality: true, plus: []factor{ut, u}}},
		{hasV, Defect{Name: "‖VᵀV − I‖", Orthogonality: true, plus: []factor{vt, v}}},
		{hasV && d.Symmetric, Defect{Name: "‖AV − VΛ‖", plus: []factor{a, v}, minus: []factor{v, s}}},
		{hasU && hasV, Defect{Name: "‖AV − US‖", plus: []factor{a, v}, minus: []factor{u, s}}},
		{hasU && hasV, Defect{Name: "‖AᵀU − VS‖", plus: []factor{at, u}, minus: []factor{v, s}}},
		{hasU && !hasV, Defect{Name: "‖AAᵀU − US²‖/2‖A‖", plus: []factor{a, at, u}, minus: []factor{u, s, s}, overTwoNorms: true}},
		{hasV && !hasU && !d.Symmetric, Defect{Name: "‖AᵀAV − VS²‖/2‖A‖", plus: []factor{at, a, v}, minus: []factor{v, s, s}, overTwoNorms: true}},
	} {
		if c.applies {
			c.truth, c.values, c.vectors = d, values, map[byte]*mat.Dense{'U': left, 'V': right}
			defects = append(defects, c.Defect)
		}
	}
	return defects
}

// columns returns the vectors that a factor U or V stands for.
func (f Defect) columns(name byte) *mat.Dense {
	q := f.vectors[name]
	if f.Orthogonality {
		return q
	}
	return q.Slice(0, q.RawMatrix().Rows, 0, len(f.values)).(*mat.Dense)
}

// Enclose returns the transpose of the defect, which has a row for each vector.
func (f Defect) Enclose(ctx context.Context) *linalg.Matrix {
	const bits = 100 // far below any ε‖A‖
	if f.Orthogonality {
		q := f.columns(f.plus[0].name)
		return linalg.Sub(linalg.Gram(ctx, linalg.FromFloats(q, bits), bits), linalg.Identity(q.RawMatrix().Cols))
	}
	a := f.truth.matrix(ctx, bits)
	last := len(f.plus) - 1
	plus := linalg.FromFloats(f.columns(f.plus[last].name).T(), bits)
	for k := last - 1; k >= 0; k-- {
		plus = linalg.Mul(ctx, plus, map[bool]*linalg.Matrix{true: a, false: a.T()}[f.plus[k].transposed], bits)
	}
	values := make([]precision.Ball, len(f.values))
	for j, v := range f.values {
		values[j] = precision.FromFloat64(v)
	}
	minus := linalg.FromFloats(f.columns(f.minus[0].name).T(), bits)
	for range f.minus[1:] {
		minus = minus.ScaleRows(values, bits)
	}
	r := linalg.Sub(plus, minus)
	if f.overTwoNorms && !r.IsZero() {
		r = r.ScaleRows([]precision.Ball{precision.FromFloat64(0.5).Div(f.truth.Norm(), 64)}, 64)
	}
	return r
}

// matrix encloses the matrix to about the given bits, however much its source
// loses to cancellation. The proof shows that enough bits will do.
func (d *Decomposition) matrix(ctx context.Context, bits int) *linalg.Matrix {
	if d.Norm().IsZero() {
		return linalg.FromFloats(mat.NewDense(d.Source.Rows, d.Source.Cols, nil), bits)
	}
	for asked := bits + 20; ; asked *= 2 {
		a := d.Source.Enclose(ctx, asked)
		if !d.Norm().MaxAbs().Scale(-bits).Less(a.Radius()) || asked > 4*d.Bits+1<<14 || ctx.Err() != nil {
			return a.Round(bits + 20)
		}
	}
}
