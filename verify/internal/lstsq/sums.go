package lstsq

// Tall data of which only the exact sums are kept. Omitting and standardising columns are
// linear maps of the table, so they can be applied to the sums.

import (
	"context"
	"math/big"
	"slices"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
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

// untold is the doubt about a result that the routes might have explained. Those with a
// known loss have a backward error of up to the condition number, in ε, times what centring cancels.
func (r *Reference) untold(m *Measurement, e *audit.Evidence) string {
	if r.X.Sums == nil || m.coefStable {
		return ""
	}
	if e.Backward > e.StableLimit*max(r.condition(), m.fits[0].condition)*r.cancellation() {
		return ""
	}
	return "only an audit of the rows can tell whether a known loss to rounding explains that"
}

// cancellation is the largest ratio of a column's norm to that of the centred column, or
// 1 if the columns are not centred.
func (d *design) cancellation() float64 {
	s, most := d.X.Sums, 1.0
	for _, j := range d.kept() {
		if scatter := s.Scatter(j); (d.Standardize || d.IsCentered()) && !scatter.IsZero() {
			squares := s.Squares(j).MaxAbs().Mul(precision.BoundOf(float64(s.Rows)))
			most = max(most, squares.Div(scatter.MinAbs()).Sqrt().Float64())
		}
	}
	return most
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
