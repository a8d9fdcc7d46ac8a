package truth

import (
	"context"
	"math"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
)

// Candidate is some values with their vectors. Either side may have none, and may have
// vectors beyond the values, which count for orthogonality only.
type Candidate struct {
	Values  []precision.Ball
	Vectors [2]Vectors
	// Epsilon is the size of the defects to expect.
	Epsilon float64
}

// DefectKind says what a [Defect] is a defect of.
type DefectKind int

// The kinds of defect, for the right side; the left has U, V and Aᵀ for V, U and A.
const (
	Orthogonality DefectKind = iota // VᵀV − I, which has no scale
	Residual                        // AV − US, or AV − VΛ
	GramResidual                    // (AᵀAV − VS²)/2‖A‖
)

// Defect is a matrix that would be zero for an exact decomposition.
type Defect struct {
	Kind DefectKind
	Side Side
	// Formula, if not "", is its name.
	Formula string
	// Estimate estimates its 2-norm from below, usually within a tenth. It is infinite if
	// the candidate is so far off that it overflows.
	Estimate func(context.Context) precision.Bound
	// Enclose proves a range for the 2-norm, and names the vector that adds most to it.
	// It takes more trouble if the first range is not enough.
	Enclose func(ctx context.Context, enough func(audit.Range) bool) (norm audit.Range, vector int)
}

// Name is the defect's formula.
func (d Defect) Name(symmetric bool) string {
	if d.Formula != "" {
		return d.Formula
	}
	if symmetric && d.Kind == Residual {
		return "‖AV − VΛ‖"
	}
	return [...][2]string{
		Orthogonality: {Left: "‖UᵀU − I‖", Right: "‖VᵀV − I‖"},
		Residual:      {Left: "‖AᵀU − VS‖", Right: "‖AV − US‖"},
		GramResidual:  {Left: "‖AAᵀU − US²‖/2‖A‖", Right: "‖AᵀAV − VS²‖/2‖A‖"},
	}[d.Kind][d.Side]
}

// Defects lists the losses of orthogonality and the residuals of a candidate. Singular
// vectors of one side alone have the Gram residual, which is at most about the larger of
// the two that any partner would give.
func (o *Operator) Defects(c Candidate) []Defect {
	var defects []Defect
	add := func(kind DefectKind, side Side) {
		if c.Vectors[side].Dense != nil {
			f := formula{o, c, kind, side}
			defects = append(defects, Defect{Kind: kind, Side: side, Estimate: f.estimate, Enclose: f.norm})
		}
	}
	add(Orthogonality, Left)
	add(Orthogonality, Right)
	kind := GramResidual
	if o.Symmetric || c.Vectors[Left].Dense != nil && c.Vectors[Right].Dense != nil {
		kind = Residual
	}
	add(kind, Right)
	add(kind, Left)
	return defects
}

// formula is one defect of a candidate.
type formula struct {
	*Operator
	Candidate
	kind DefectKind
	side Side
}

// operands returns the vectors that the matrix is applied to, and those that the values scale.
func (f formula) operands() (applied, scaled Vectors) {
	if f.kind == Orthogonality {
		return f.Vectors[f.side], Vectors{}
	}
	valued := make([]int, len(f.Values))
	for j := range valued {
		valued[j] = j
	}
	applied = f.Vectors[f.side].Pick(valued)
	if f.kind == GramResidual || f.Symmetric {
		return applied, applied
	}
	return applied, f.Vectors[f.side.Other()].Pick(valued)
}

func (f formula) norm(ctx context.Context, enough func(audit.Range) bool) (audit.Range, int) {
	rows := f.enclose(ctx)
	norm, vector := quickNorm(rows)
	if enough(norm) {
		return norm, vector
	}
	if sharp, err := sharpNorm(ctx, rows); err == nil {
		norm = sharp
	}
	return norm, vector
}

// bits is the precision that the defect is formed in.
func (f formula) bits() int {
	const guardBits = 48 // far below ε‖A‖
	return guardBits - math.Ilogb(min(f.Epsilon, float64Epsilon))
}

// enclose returns the transpose of the defect, which has a row for each vector.
func (f formula) enclose(ctx context.Context) *linalg.Matrix {
	bits := f.bits()
	applied, scaled := f.operands()
	x := applied.rows(bits)
	if f.kind == Orthogonality {
		return linalg.Sub(linalg.Gram(ctx, x.T(), bits), linalg.Identity(applied.Count()))
	}
	a := f.matrix(ctx, bits)
	if f.side == Right {
		a = a.T()
	}
	image := linalg.Mul(ctx, x, a, bits)
	expected := scaled.rows(bits).ScaleRows(f.Values, bits)
	if f.kind == Residual {
		return linalg.Sub(image, expected)
	}
	r := linalg.Sub(linalg.Mul(ctx, image, a.T(), bits), expected.ScaleRows(f.Values, bits))
	if r.IsZero() {
		return r
	}
	return r.ScaleRows([]precision.Ball{precision.FromFloat64(0.5).Div(f.Norm(), 64)}, 64)
}
