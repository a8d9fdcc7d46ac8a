package linalg

import (
	"context"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/precision"
)

// Round returns m with a midpoint of the given bits.
func (m *Matrix) Round(bits int) *Matrix {
	rounded := m.ball().RoundTo(m.mid.Top() - bits)
	return &Matrix{rounded.Mid, rounded.Rad}
}

// roundedResult is mid ± rad, widened by the error of rounding if there was any.
func roundedResult(mid *fixed.Matrix, rounded bool, unit int, rad precision.Bound) *Matrix {
	if rounded {
		rows, cols := mid.Dims()
		rad = rad.Add(fixed.RoundingError(rows, cols, unit))
	}
	return &Matrix{mid, rad}
}

// Add returns x + y. The midpoints are added exactly.
func Add(x, y *Matrix) *Matrix { return &Matrix{fixed.Add(x.mid, y.mid), x.rad.Add(y.rad)} }

// Sub returns x − y. The midpoints are subtracted exactly.
func Sub(x, y *Matrix) *Matrix { return &Matrix{fixed.Sub(x.mid, y.mid), x.rad.Add(y.rad)} }

// Stack returns one or more matrices, one below the other.
func Stack(parts ...*Matrix) *Matrix {
	mids := make([]*fixed.Matrix, len(parts))
	radii := make([]precision.Bound, len(parts))
	for k, p := range parts {
		mids[k], radii[k] = p.mid, p.rad
	}
	return &Matrix{fixed.Stack(mids...), fixed.RootSumSquare(radii...)}
}

// Mul returns x·y.
func Mul(ctx context.Context, x, y *Matrix, bits int) *Matrix {
	return dots(ctx, x.Round(bits), y.T().Round(bits), bits)
}

// Gram returns xᵀ·x, in half the time of Mul and with a symmetric midpoint.
func Gram(ctx context.Context, x *Matrix, bits int) *Matrix {
	rows := x.T().Round(bits)
	return dots(ctx, rows, rows, bits)
}

// dots returns x·yᵀ.
func dots(ctx context.Context, x, y *Matrix, bits int) *Matrix {
	unit := x.mid.Top() + y.mid.Top() - bits
	mid, rounded := fixed.NearDots(ctx, x.mid, y.mid, unit)
	if ctx.Err() != nil {
		return unknown(mid.Dims())
	}
	rad := x.rad.Mul(y.rad)
	if !y.rad.IsZero() {
		rad = rad.Add(x.mid.Frobenius().Mul(y.rad))
	}
	if !x.rad.IsZero() {
		rad = rad.Add(y.mid.Frobenius().Mul(x.rad))
	}
	return roundedResult(mid, rounded, unit, rad)
}

// factorGuardBits keeps the rounding of a factor well below that of its product.
const factorGuardBits = 8

// ScaleRows returns diag(factors)·m, or factors[0]·m if there is only one.
// The radius also covers any block diagonal matrix that is within the largest of
// the factors' radii of diag(factors), such as a function of a [Group].
func (m *Matrix) ScaleRows(factors []precision.Ball, bits int) *Matrix {
	var largest, spread precision.Bound
	mids := make([]precision.Ball, len(factors))
	for i, f := range factors {
		mids[i] = precision.NewBall(f.Mid(), precision.Bound{})
		largest = largest.Max(f.MaxAbs())
		spread = spread.Max(f.Rad())
	}
	column := Column(mids, bits+factorGuardBits)
	rows, _ := m.Dims()
	if len(factors) == 1 {
		column.mid = column.mid.Repeat(0, rows)
	} else if len(factors) != rows {
		panic("linalg: one factor is needed for each row")
	}
	unit := m.mid.Top() + column.mid.Top() - bits
	mid, rounded := m.mid.ScaleRows(column.mid, unit)
	rad := largest.Mul(m.rad)
	spread = spread.Add(column.rad)
	if !spread.IsZero() {
		rad = rad.Add(spread.Mul(m.mid.Frobenius()))
	}
	return roundedResult(mid, rounded, unit, rad)
}

// RowDots encloses the dot product of each row of x with the same row of y.
func RowDots(x, y *Matrix) []precision.Ball {
	rows, cols := x.Dims()
	if r, c := y.Dims(); r != rows || c != cols {
		panic("linalg: shapes differ")
	}
	exact := fixed.RowDots(x.mid, y.mid)
	products := make([]precision.Ball, rows)
	for i := range products {
		products[i] = exact.Ball(i, 0)
	}
	if !x.rad.IsZero() || !y.rad.IsZero() {
		xNorms, yNorms := x.RowNorms(), y.RowNorms()
		for i := range products {
			products[i] = products[i].Widen(xNorms[i].Mul(y.rad).Add(yNorms[i].Mul(x.rad)))
		}
	}
	return products
}
