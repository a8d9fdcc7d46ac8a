package lstsq

// Standard errors and the like, as R's lm defines them. With the weights W, the
// coefficients' covariance is s²·(AᵀWA)⁺, where s² = Σwr²/(n − rank) and n counts the
// rows of positive weight. The modes give the inverse at no further cost.

import (
	"context"
	"slices"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

// The names of a fit's arrays.
const (
	ArrayCoef      = "coef"
	ArrayIntercept = "intercept"
	ArrayStdErr    = "stderr"
	ArrayTValues   = "tvalues"
	ArrayCov       = "cov"
	ArrayRSquared  = "rsquared"
	ArraySigma     = "sigma"
	ArrayFitted    = "fitted"
)

// Statistics are those of one target. What is not defined is nil, or not finite.
type Statistics struct {
	// Freedom is n − rank. It is 0 with a ridge, which has no standard errors.
	Freedom int
	// Sigma is the residual standard deviation.
	Sigma, RSquared precision.Ball
	// StdErr and TValues are 0 for an omitted coefficient.
	StdErr, TValues []precision.Ball

	// variance is the s² of the covariance, and total the sum of squares that R² is a share of.
	variance, total precision.Ball
}

// spread is (AᵀWA)⁺: the coefficients' covariance for errors of variance 1.
type spread struct {
	// It is root·rootᵀ, with ofMean added to the first entry. root has a row for each
	// active coefficient, and is nil if there is a ridge or no mode.
	root   *linalg.Matrix
	ofMean precision.Ball
	// graded, if not nil, encloses the entries of the active coefficients a second time.
	graded func(i, j int) precision.Ball
	// diagonal has an entry for each coefficient.
	diagonal []precision.Ball
}

// newSpread takes the intercept of a centred model as ȳ − x̄·a, in which the mean is
// independent of the other coefficients.
func (r *Reference) newSpread(ctx context.Context) (s spread) {
	if r.HasRidge() || r.Modes.Rank() == 0 {
		return s
	}
	prec := r.prec()
	s.root = r.Modes.InverseRoot(ctx)
	squares := linalg.RowDots(s.root, s.root)
	if r.IsCentered() {
		means, _ := r.totals.Means(prec)
		first := linalg.Mul(ctx, means, s.root, int(prec)).ScaleRows([]precision.Ball{precision.FromInt64(-1)}, linalg.Exact)
		s.ofMean = precision.FromInt64(1).Div(r.totals.Weight(prec), prec)
		squares = slices.Insert(squares, 0, linalg.RowDots(first, first)[0].Add(s.ofMean, prec))
		s.root = linalg.Stack(first, s.root)
	}
	if s.graded = r.gradedSpread(ctx, s.ofMean); s.graded != nil {
		for i := range squares {
			squares[i] = trajectory.Narrower(squares[i], s.graded(i, i))
		}
	}
	s.diagonal = make([]precision.Ball, len(r.names))
	norms := r.Modes.ColumnNorms()
	for i, j := range r.active {
		// The pseudo-inverse has a zero row only for a zero column.
		if column := i - len(r.active) + len(norms); column < 0 || !norms[column].IsZero() {
			s.diagonal[j] = squares[i]
		}
	}
	return s
}

// gradedSpread is nil unless the columns differ greatly in size. For a centred model it
// borders the system's inverse C with −C·x̄, and ofMean + x̄ᵀC·x̄ in the corner.
func (r *Reference) gradedSpread(ctx context.Context, ofMean precision.Ball) func(i, j int) precision.Ball {
	inverse := r.Modes.GradedInverse(ctx)
	if inverse == nil || !r.IsCentered() {
		return inverse
	}
	prec := r.prec()
	means, _ := r.means()
	border := make([]precision.Ball, 1+r.unknowns())
	border[0] = ofMean
	for i := range r.unknowns() {
		for j := range r.unknowns() {
			border[1+i] = border[1+i].Sub(inverse(i, j).Mul(means.At(0, j), prec), prec)
		}
		border[0] = border[0].Sub(border[1+i].Mul(means.At(0, i), prec), prec)
	}
	return func(i, j int) precision.Ball {
		if i == 0 || j == 0 {
			return border[i+j]
		}
		return inverse(i-1, j-1)
	}
}

// rank is that of A, with the intercept's column.
func (r *Reference) rank() int { return r.Modes.Rank() + len(r.active) - r.unknowns() }

func (r *Reference) statistics(ctx context.Context) []Statistics {
	prec, rows := r.prec(), r.totals.Rows
	centered := r.RSquared == Centered || r.RSquared == "" && r.Intercept
	var all []Statistics
	for t, meanSquare := range r.MeanSquares {
		squares := meanSquare.Mul(precision.FromInt64(int64(rows)), prec)
		s := Statistics{Sigma: trajectory.Undefined, RSquared: trajectory.Undefined}
		s.total = r.totals.Squares(ctx, t, centered, prec)
		if s.total.Sign() > 0 {
			s.RSquared = precision.FromInt64(1).Sub(squares.Div(s.total, prec), prec)
		}
		if !r.HasRidge() && rows > r.rank() {
			s.Freedom = rows - r.rank()
			s.variance = squares.Div(precision.FromInt64(int64(s.Freedom)), prec)
			if r.Variance == MaximumLikelihood {
				s.variance = meanSquare
			}
			s.Sigma = s.variance.Sqrt(prec)
		}
		if r.Variance == UnitVariance {
			s.variance = precision.FromInt64(1)
		}
		if s.Freedom > 0 || r.Variance == UnitVariance {
			s.StdErr, s.TValues = r.standardErrors(r.Coef[t], s.variance)
		}
		all = append(all, s)
	}
	return all
}

// standardErrors gives no t values if the variance may be zero.
func (r *Reference) standardErrors(coef []precision.Ball, variance precision.Ball) (stderr, tValues []precision.Ball) {
	prec := r.prec()
	for j, unit := range r.spread.diagonal {
		stderr = append(stderr, unit.Mul(variance, prec).Sqrt(prec))
		if unit.IsZero() {
			tValues = append(tValues, precision.Ball{})
		} else {
			tValues = append(tValues, coef[j].Div(stderr[j], prec))
		}
	}
	if slices.ContainsFunc(tValues, func(t precision.Ball) bool { return !t.IsFinite() }) {
		return stderr, nil
	}
	return stderr, tValues
}

// missingInStatistics says how many digits the statistics lack. A residual or an R² that
// may be zero is only followed so far.
func (r *Reference) missingInStatistics(accuracy trajectory.Accuracy) (missing float64) {
	for _, unit := range r.spread.diagonal {
		missing = max(missing, accuracy.Missing(unit, precision.Bound{}))
	}
	for t, s := range r.Statistics {
		if r.MeanSquares[t].Sign() != 0 {
			missing = max(missing, accuracy.Missing(r.MeanSquares[t], precision.Bound{}))
		}
		if s.RSquared.IsFinite() {
			missing = max(missing, accuracy.Missing(s.RSquared, accuracy.Bound))
		}
	}
	return missing
}

// covariance returns the entries of target t's, or nil if it has none.
func (r *Reference) covariance(ctx context.Context, t int) func(i, j int) precision.Ball {
	if r.Statistics[t].StdErr == nil {
		return nil
	}
	prec := r.prec()
	products := linalg.Gram(ctx, r.spread.root.T(), int(prec))
	row := make([]int, len(r.names))
	for i, j := range r.active {
		row[j] = i
	}
	return func(i, j int) precision.Ball {
		unit := r.spread.diagonal[i]
		if i != j && !unit.IsZero() {
			unit = r.spread.diagonal[j]
		}
		if i != j && !unit.IsZero() {
			unit = products.At(row[i], row[j])
			if r.spread.graded != nil {
				unit = trajectory.Narrower(unit, r.spread.graded(row[i], row[j]))
			}
		}
		return unit.Mul(r.Statistics[t].variance, prec)
	}
}

// fitted encloses A·a for target t, as a column.
func (r *Reference) fitted(ctx context.Context, t int) (*linalg.Matrix, error) {
	table, err := r.exactTable(ctx)
	if err != nil {
		return nil, err
	}
	x := table.X
	if r.Intercept {
		x = trajectory.WithConstant(x, true)
	}
	prec := r.prec()
	unit := precision.FromInt64(1).Div(precision.FromInt(x.Denominator, 0), prec)
	coef := make([]precision.Ball, len(r.active))
	// Each coefficient's radius counts by the norm of its own column.
	var radius precision.Bound
	for i, norm := range x.Numerators.T().RowNorms() {
		coef[i] = r.Coef[t][r.active[i]].Mul(unit, prec)
		radius = radius.Add(norm.Mul(coef[i].Rad()))
	}
	mid := linalg.Column(coef, linalg.Exact).Mid()
	return linalg.Mul(ctx, x.Numerators, mid, linalg.Exact).Widen(radius), ctx.Err()
}

// Arrays returns the coefficients and the statistics that every target has, with a
// column for each target. Only a single target has its covariance.
func (r *Reference) Arrays(ctx context.Context) ([]audit.Array, error) {
	var arrays []audit.Array
	add := func(name string, rows int, entry func(i, t int) precision.Ball) {
		shape := []int{rows, r.targets()}
		if r.targets() == 1 && (name == ArrayRSquared || name == ArraySigma) {
			shape = nil
		} else if r.targets() == 1 {
			shape = shape[:1]
		}
		arrays = append(arrays, audit.Array{Name: name, Shape: shape, Entry: entry})
	}
	add(ArrayCoef, len(r.names), func(j, t int) precision.Ball { return r.Coef[t][j] })
	for _, name := range []string{ArrayStdErr, ArrayTValues, ArrayRSquared, ArraySigma} {
		if !slices.ContainsFunc(r.Statistics, func(s Statistics) bool { return s.named(name) == nil }) {
			add(name, len(r.Statistics[0].named(name)), func(i, t int) precision.Ball { return r.Statistics[t].named(name)[i] })
		}
	}
	if r.targets() == 1 && r.Statistics[0].StdErr != nil && len(r.names) <= maxSavedCovariance {
		shape := []int{len(r.names), len(r.names)}
		arrays = append(arrays, audit.Array{Name: ArrayCov, Shape: shape, Entry: r.covariance(ctx, 0)})
	}
	if r.X.Sums != nil {
		return arrays, nil
	}
	fitted := make([]*linalg.Matrix, r.targets())
	for t := range fitted {
		var err error
		if fitted[t], err = r.fitted(ctx, t); err != nil {
			return nil, err
		}
	}
	add(ArrayFitted, r.rows(), func(i, t int) precision.Ball { return fitted[t].At(i, 0) })
	return arrays, nil
}

// maxSavedCovariance keeps the covariance of a wide problem from dwarfing all the rest.
const maxSavedCovariance = 2000

// named returns a statistic that is a scalar or has an entry for each coefficient; nil if it is not defined.
func (s Statistics) named(name string) []precision.Ball {
	scalar := s.Sigma
	switch name {
	case ArrayStdErr:
		return s.StdErr
	case ArrayTValues:
		return s.TValues
	case ArrayRSquared:
		scalar = s.RSquared
	}
	if !scalar.IsFinite() {
		return nil
	}
	return []precision.Ball{scalar}
}
