package quick

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/internal/krylov"
	"github.com/truedigits/truedigits/linalg/internal/residual"
	"github.com/truedigits/truedigits/linalg/internal/twofold"
	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
)

// Defect is a matrix that would be zero for an exact decomposition.
type Defect struct {
	// rows is its transpose over 2^exp, within err in the Frobenius norm.
	rows dense.Matrix
	err  float64
	exp  int
}

// defectShare is the error, relative to the size of its terms, that a defect is formed
// with. That is 2⁻²⁰ of one ε.
const defectShare = 0x1p-72

// Residual returns m·x − y·S, where S has the values on its diagonal and the first
// columns of x and y count.
func (m Matrix) Residual(ctx context.Context, x, y mat.Matrix, values []precision.Ball) Defect {
	return m.residual(ctx, x, y, values, m.a.T())
}

// GramResidual returns mᵀ·m·x − x·S².
func (m Matrix) GramResidual(ctx context.Context, x mat.Matrix, values []precision.Ball) Defect {
	return m.residual(ctx, x, x, values, m.a.T(), m.a)
}

// residual returns, as rows, xᵀ times the factors less yᵀ times that power of the values.
func (m Matrix) residual(ctx context.Context, x, y mat.Matrix, values []precision.Ball,
	factors ...twofold.Operator,
) Defect {
	columns := func(x mat.Matrix) dense.Matrix { return dense.Of(x).ColRange(0, len(values)).T().ByRows() }
	images, partners := twofold.Matrix{High: columns(x)}, columns(y)
	d := Defect{rows: dense.New(partners.Rows, partners.Cols), exp: len(factors) * m.exp}
	for _, a := range factors {
		levels := twofold.LevelsFor(a, defectShare*a.Size())
		length := dense.Up(images.High.Frobenius() + twofold.LeastNorm*float64(len(values)))
		d.err = dense.Up(d.err*a.Size() + a.Error(levels)*length)
		images = a.Times(ctx, images, levels)
	}
	errs := make([]float64, len(values))
	parallel.Each(len(values), 4*partners.Cols, func(j int) {
		exact := values[j].Scale(-m.exp).PowInt(int64(len(factors)), 2*wordBits)
		value, apart := twofold.Nearest(exact)
		partner := partners.Row(j)
		errs[j] = images.Row(j).LessMultiple(d.rows.Row(j), value, twofold.Vector{High: partner})
		errs[j] += apart * dense.Norm(partner)
	})
	d.err = dense.Up(d.err + dense.Norm(errs))
	return d.unlessCancelled(ctx)
}

// unlessCancelled returns d, or a defect of which nothing is known if its products were cut short.
func (d Defect) unlessCancelled(ctx context.Context) Defect {
	if ctx.Err() != nil {
		d.err = math.Inf(1)
	}
	return d
}

// Orthogonality returns qᵀ·q − I.
func Orthogonality(ctx context.Context, q mat.Matrix) Defect {
	rows := dense.Of(q).T().ByRows()
	a := twofold.Unscaled(twofold.Matrix{High: rows.T()}, 0)
	levels := twofold.LevelsFor(a, defectShare*a.Size())
	gram := a.Times(ctx, twofold.Matrix{High: rows}, levels)
	for j := range rows.Rows {
		gram.High.Row(j)[j] = gram.At(j, j).Minus(twofold.Number{High: 1})
	}
	length := dense.Up(a.Size() + twofold.LeastNorm*float64(rows.Rows))
	err := dense.Up(a.Error(levels)*length + 3*dense.Roundoff*gram.High.Frobenius())
	return Defect{rows: gram.High, err: err}.unlessCancelled(ctx)
}

// Bounds encloses the 2-norm of d by its longest column and its Frobenius norm, and
// returns the index of that column. A defect that overflows has no upper bound.
func (d Defect) Bounds() (norm Range, longest int) {
	norms := d.rows.RowNorms()
	longest = slices.Index(norms, slices.Max(norms))
	return d.scaled(residual.Interval{Low: dense.NormBelow(d.rows.Row(longest)), High: dense.Norm(norms)}, 0), longest
}

// Norm encloses the 2-norm of d to 1%, or to 2⁻⁷² of the size of its terms.
func (d Defect) Norm(ctx context.Context) Range {
	a, exp := twofold.Dense(twofold.Matrix{High: d.rows.T()}, 0)
	if math.IsInf(a.Size(), 1) {
		return Range{High: precision.Infinite()}
	}
	gram, err := a.Gram(ctx)
	x := krylov.Dominant(ctx, func(x dense.Matrix) dense.Matrix { return dense.Mul(ctx, x, gram) }, gram.Rows)
	form := func() residual.Formed { return residual.Formed{Matrix: gram.Clone(), Error: err} }
	norm := roots(residual.Norm(ctx, form, x, true))
	return d.unlessCancelled(ctx).scaled(norm, exp)
}

// scaled turns a norm of d.rows over 2^exp into one of the defect.
func (d Defect) scaled(norm residual.Interval, exp int) Range {
	err := precision.BoundOf(d.err)
	low := precision.BoundOf(norm.Low).Scale(exp).SubDown(err)
	return Range{low.Scale(d.exp), precision.BoundOf(norm.High).Scale(exp).Add(err).Scale(d.exp)}
}
