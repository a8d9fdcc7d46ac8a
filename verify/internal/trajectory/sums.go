package trajectory

// The exact sums over the rows. They are all that a tall least-squares problem depends
// on, and they take no more memory for more rows.

import (
	"context"
	"math/big"
	"slices"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
)

// Table is the columns X and the targets Y of a regression, with its weights.
type Table struct {
	X, Y exact.Matrix
	// Weights is a column with no negative entry and some positive one, or nil for all ones.
	Weights *exact.Matrix
}

// Totals are the sums that are cheap for a table of any shape. With N, Y and W for its
// numerators, total is 1ᵀW1, the rows x and y are 1ᵀWN and 1ᵀWY, and yy is YᵀWY.
type Totals struct {
	// Rows counts those of positive weight.
	Rows            int
	total, x, y, yy *linalg.Matrix
	units           units
}

// Sums has also xx = NᵀWN and xy = NᵀWY.
type Sums struct {
	Totals
	xx, xy *linalg.Matrix
}

// weights returns W's diagonal as a column.
func (t Table) weights() *linalg.Matrix {
	if t.Weights != nil {
		return t.Weights.Numerators
	}
	rows, _ := t.Y.Numerators.Dims()
	return linalg.Identity(1).Pick(make([]int, rows))
}

// weighted returns W·m for some rows of m.
func (t Table) weighted(rows span, m *linalg.Matrix) *linalg.Matrix {
	if t.Weights == nil {
		return rows.rowsOf(m)
	}
	factors := make([]precision.Ball, rows.size())
	for i := range factors {
		factors[i] = t.Weights.Numerators.At(rows.from+i, 0)
	}
	return rows.rowsOf(m).ScaleRows(factors, linalg.Exact)
}

// Totals adds up the table's rows.
func (t Table) Totals(ctx context.Context) Totals {
	w, y := t.weights(), t.Y.Numerators
	rows, _ := w.Dims()
	s := Totals{
		Rows:  rows,
		total: exact.ColumnSums(ctx, w),
		x:     linalg.Mul(ctx, w.T(), t.X.Numerators, linalg.Exact),
		y:     linalg.Mul(ctx, w.T(), y, linalg.Exact),
		yy:    linalg.Mul(ctx, y.T(), t.weighted(span{0, rows}, y), linalg.Exact),
		units: units{x: unitOf(t.X.Denominator), y: unitOf(t.Y.Denominator), w: big.NewRat(1, 1)},
	}
	if t.Weights == nil {
		return s
	}
	s.units.w = unitOf(t.Weights.Denominator)
	for i := range rows {
		if w.At(i, 0).IsZero() {
			s.Rows--
		}
	}
	return s
}

// Sums adds up the products of the table's columns, and tells progress the fraction that is done.
func (t Table) Sums(ctx context.Context, totals Totals, progress func(float64)) (Sums, error) {
	s := Sums{Totals: totals}
	rows, cols := t.X.Numerators.Dims()
	for part := range (span{0, rows}).split(min(cols, gramBlockSide)) {
		x := part.rowsOf(t.X.Numerators)
		s.xy = accumulate(s.xy, linalg.Mul(ctx, x.T(), t.weighted(part, t.Y.Numerators), linalg.Exact))
		if t.Weights == nil {
			s.xx = accumulate(s.xx, linalg.Gram(ctx, x, linalg.Exact))
		} else {
			s.xx = accumulate(s.xx, linalg.Mul(ctx, x.T(), t.weighted(part, t.X.Numerators), linalg.Exact))
		}
		if err := ctx.Err(); err != nil {
			return s, err
		}
		progress(float64(part.to) / float64(rows))
	}
	return s, nil
}

// SumsOf returns those of an unweighted table whose X has cols columns, given AᵀA for
// A = [1 N Y] and X = N/denominator.
func SumsOf(rows, cols int, products *linalg.Matrix, denominator *big.Int) Sums {
	order, _ := products.Dims()
	ones, x, y := span{0, 1}, span{1, 1 + cols}, span{1 + cols, order}
	block := func(rows, cols span) *linalg.Matrix { return cols.rowsOf(rows.rowsOf(products).T()).T() }
	totals := Totals{
		Rows: rows, total: block(ones, ones), x: block(ones, x), y: block(ones, y), yy: block(y, y),
		units: units{x: unitOf(denominator), y: big.NewRat(1, 1), w: big.NewRat(1, 1)},
	}
	return Sums{Totals: totals, xx: block(x, x), xy: block(x, y)}
}

// Weight encloses the sum of the weights.
func (s Totals) Weight(prec uint) precision.Ball {
	return s.total.At(0, 0).Mul(precision.FromRat(s.units.w, prec), prec)
}

// Means encloses the weighted means of the columns and of the targets, as two rows.
func (s Totals) Means(prec uint) (x, y *linalg.Matrix) {
	mean := func(sums *linalg.Matrix, unit *big.Rat) *linalg.Matrix {
		scale := precision.FromRat(unit, prec).Div(s.total.At(0, 0), prec)
		return sums.ScaleRows([]precision.Ball{scale}, linalg.Exact)
	}
	return mean(s.x, s.units.x), mean(s.y, s.units.y)
}

// Squares encloses Σwy² for target k or, if centered, Σw(y − ȳ)². A zero is exact.
func (s Totals) Squares(ctx context.Context, k int, centered bool, prec uint) precision.Ball {
	yy, unit := s.yy, precision.FromRat(s.units.squares(), prec)
	if centered {
		yy = s.lessMeans(ctx, yy, s.y, s.y)
		unit = unit.Div(s.total.At(0, 0), prec)
	}
	return yy.At(k, k).Mul(unit, prec)
}

// lessMeans returns total·products − aᵀb: the products of centred columns, times the total.
func (s Totals) lessMeans(ctx context.Context, products, a, b *linalg.Matrix) *linalg.Matrix {
	scaled := products.ScaleRows([]precision.Ball{s.total.At(0, 0)}, linalg.Exact)
	return linalg.Sub(scaled, linalg.Mul(ctx, a.T(), b, linalg.Exact))
}

// WithConstant returns the sums of the table with a first column of ones.
func (s Sums) WithConstant() Sums {
	constant := s.units.x.Denom() // the numerator of 1
	x := exact.Times(s.x, constant)
	corner := exact.Times(s.total, constant)
	s.xx = linalg.Stack(beside(exact.Times(corner, constant), x), beside(x.T(), s.xx))
	s.xy = linalg.Stack(exact.Times(s.y, constant), s.xy)
	s.x = beside(corner, s.x)
	return s
}

// System returns the problem of the sums.
func (s Sums) System(ctx context.Context) *System {
	cols, _ := s.xx.Dims()
	system := &System{Rows: s.Rows, Cols: cols, gram: s.xx, units: s.units}
	system.setTargets(ctx, s.xy, s.yy)
	return system
}

// Centered returns the problem with the weighted means taken off the columns and the targets.
func (s Sums) Centered(ctx context.Context) *System {
	s.xx = s.lessMeans(ctx, s.xx, s.x, s.x)
	s.xy = s.lessMeans(ctx, s.xy, s.x, s.y)
	s.yy = s.lessMeans(ctx, s.yy, s.y, s.y)
	total, _ := s.total.At(0, 0).Mid().Rat(nil)
	s.units.w = new(big.Rat).Quo(s.units.w, total)
	return s.System(ctx)
}

// Penalized returns the problem that has, beneath the data, a row √ρ·eⱼᵀ with the target
// 0 for all but the first spared coefficients. √ρ may be irrational, but only ρ is summed.
func (s Sums) Penalized(ctx context.Context, ridge *big.Rat, spared int) *System {
	cols, _ := s.xx.Dims()
	shift := new(big.Rat).Quo(ridge, s.units.gram())
	diagonal := slices.Repeat([]precision.Ball{precision.FromInt(shift.Num(), 0)}, cols)
	clear(diagonal[:spared])
	s.xx = linalg.Add(exact.Times(s.xx, shift.Denom()), linalg.Identity(cols).ScaleRows(diagonal, linalg.Exact))
	s.xy = exact.Times(s.xy, shift.Denom())
	s.yy = exact.Times(s.yy, shift.Denom())
	s.units.w = product(s.units.w, unitOf(shift.Denom()))
	if ridge.Sign() > 0 {
		s.Rows += cols - spared
	}
	return s.System(ctx)
}

// Scaled returns the problem with column j multiplied by 2^exps[j]. It must not be wide.
func (s *System) Scaled(exps []int) *System {
	factors := make([]precision.Ball, s.Cols)
	for j, exp := range exps {
		factors[j] = one.Scale(exp)
	}
	scaled := &System{Rows: s.Rows, Cols: s.Cols, units: s.units}
	scaled.gram = s.gram.ScaleRows(factors, linalg.Exact).T().ScaleRows(factors, linalg.Exact)
	for _, t := range s.targets {
		t.rhs = t.rhs.ScaleRows(factors, linalg.Exact)
		scaled.targets = append(scaled.targets, t)
	}
	return scaled
}
