package lstsq

// Tall data of which only the exact sums are kept. Omitting and standardising columns are
// linear maps of the table, so they can be applied to the sums.

import (
	"context"
	"math/big"
	"slices"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

// givenSums returns those of the design's table.
func (d *design) givenSums(ctx context.Context) (trajectory.Sums, error) {
	return d.sums.Get(ctx, func() (trajectory.Sums, error) {
		kept := d.kept()
		products, denominator := d.X.Sums.Keep(kept), big.NewInt(1)
		if d.Standardize {
			denominator.SetInt64(int64(d.rows()))
			m := d.standardizing(kept)
			products = linalg.Mul(ctx, linalg.Mul(ctx, m, products, linalg.Exact), m.T(), linalg.Exact)
		}
		return trajectory.SumsOf(d.rows(), len(kept), products, denominator), ctx.Err()
	})
}

// standardizing returns the map that takes a row (1, x, y) to (1, f·(n·x − Σx), y), with
// the factors f of [standardized].
func (d *design) standardizing(kept []int) *linalg.Matrix {
	s, order := d.X.Sums, 1+len(kept)+d.targets()
	n := precision.FromInt64(int64(s.Rows))
	factors := slices.Repeat([]precision.Ball{precision.FromInt64(1)}, order)
	divisor := n.Mul(precision.FromInt64(int64(s.Rows-d.Ddof)), scaleBits)
	for i, j := range kept {
		factors[1+i] = reciprocalDeviation(s.Scatter(j), divisor)
	}
	centering := linalg.FromBalls(order, order, linalg.Exact, func(i, j int) precision.Ball {
		isPredictor := 1 <= i && i <= len(kept)
		switch {
		case isPredictor && j == 0:
			return s.Total(kept[i-1]).Neg()
		case isPredictor && j == i:
			return n
		case j == i:
			return precision.FromInt64(1)
		}
		return precision.Ball{}
	})
	return centering.ScaleRows(factors, linalg.Exact)
}
