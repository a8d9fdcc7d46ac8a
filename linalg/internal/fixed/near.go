package fixed

import (
	"context"
	"math"
	"math/bits"
	"slices"
)

// unevenBits is the fewest bits that it pays to leave out.
const unevenBits = 128

// NearDots is Dots with the same bound on the error, half of 2^unit, but its result
// may be a multiple of only 2^(unit−1). That rounding takes a quarter of the unit,
// and the rest lets it leave out work: an eighth for the low bits of uneven operands,
// and far less for those of the exact product.
func NearDots(ctx context.Context, x, y *Matrix, unit int) (z *Matrix, rounded bool) {
	if x.cols != y.cols || x.IsZero() || y.IsZero() || unit-x.Bottom()-y.Bottom() < unevenBits {
		return Dots(ctx, x, y, unit)
	}
	if x != y {
		x, y = evened(x, y, unit-3)
	}
	z, _ = dots(ctx, x, y, unit-1, true)
	return z, true
}

// evened returns operands whose product is within 2^tolerance of x·yᵀ in each entry,
// without the bits of a column that the other's same column cannot lift that high.
//
// It scales the columns of the more uneven operand to at most 1, and the other's
// inversely. If those are then at most 2^top, and both are rounded to kept bits, each
// of the n terms errs by at most 2^(top−kept).
func evened(x, y *Matrix, tolerance int) (a, b *Matrix) {
	xTops, yTops := x.T().RowTops(), y.T().RowTops()
	xSpread := slices.Max(xTops) - slices.Min(xTops)
	ySpread := slices.Max(yTops) - slices.Min(yTops)
	if max(xSpread, ySpread) < unevenBits {
		return x, y
	}
	top := math.MinInt
	for k := range xTops {
		top = max(top, xTops[k]+yTops[k])
	}
	xShifts, yShifts := make([]int, x.cols), make([]int, x.cols)
	for k := range xTops {
		xShifts[k] = -xTops[k]
		if ySpread > xSpread {
			xShifts[k] = yTops[k] - top
		}
		yShifts[k] = -xShifts[k] - top
	}
	kept := top - tolerance + bits.Len(uint(x.cols))
	return x.T().ShiftRows(xShifts, -kept).T(), y.T().ShiftRows(yShifts, -kept).T().Scale(top)
}
