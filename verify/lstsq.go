package verify

import (
	"context"
	"fmt"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/lstsq"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

// LeastSquaresOptions are the settings of [LeastSquares]. The zero value is the default.
type LeastSquaresOptions struct {
	Options
	// Intercept adds a first column of ones.
	Intercept bool
	// Poly, if positive, replaces the one column by its powers 1 to Poly, which
	// the reference forms exactly.
	Poly int
	// Ridge is ρ in the loss ‖Aa − y‖² + ρ‖a‖², which leaves out the intercept; nil means 0.
	Ridge *big.Rat
	// RCond makes the route "svd" drop the singular values up to RCond·σ₁. Nil
	// means ε·max(rows, columns), or 0 with a ridge.
	RCond *float64
	// Result, if not nil, is audited as the route "result".
	Result *FitResult

	// Weights, if not nil, is a column w that makes the loss Σ wᵢrᵢ², as in R's lm.
	Weights mat.Matrix
	// WeightPower, if not nil, raises the weights to a power, rounded to float64: 2 where
	// they multiply the residuals, and −2 where they are standard deviations.
	WeightPower *float64
	// InterceptNorm says whether the intercept is "inside" or "outside" the norm that the
	// ridge penalises and that picks among equally good solutions. By default it is inside
	// without a ridge, as in NumPy, and outside with one. scikit-learn has it outside.
	InterceptNorm string
	// Standardize centres each predictor, and multiplies it by the reciprocal of its standard
	// deviation over rows − Ddof, rounded to float64. The coefficients are those of the new columns.
	Standardize bool
	Ddof        int
	// Omit names predictors whose coefficients are held at 0. If it is nil, those that are
	// NaN in Result are omitted, provided that they depend exactly on the others: R's NA.
	Omit []string
	// ResultOrder says how a result lists its coefficients, unless it names them: ""; with
	// the "intercept-last"; "reversed", as numpy.polyfit does; or "transposed", with a row
	// for each target where the shape does not show it.
	ResultOrder string
	// Variance is the residual variance in the statistics: "" for Σwr²/(n − rank), "ml" for
	// Σwr²/n, or "unit" for standard errors that take it to be 1.
	Variance string
	// RSquared is "centered" or "uncentered" for a share of Σw(y − ȳ)² or of Σwy². By default
	// it is centred if there is an intercept.
	RSquared string
}

// FitResult is a solution computed elsewhere.
type FitResult struct {
	// Coef has the coefficients in column order, the intercept first. With several targets
	// it has those of one target after those of another.
	Coef []float64
	// Precision is the format that the result was stored in.
	Precision Precision
	Origin    Origin

	// Arrays has further arrays under the names that [Audits] lists: "intercept" if that is
	// apart from the coefficients, "stderr", "tvalues", "cov", "rsquared", "sigma" and
	// "fitted", each with a column for each target. Its "coef" takes the place of Coef, and
	// may be a [Data] with more digits than float64 has.
	Arrays map[string]mat.Matrix
	// Names, if not nil, names the coefficients. If they are the problem's names, as it or
	// R or statsmodels spells them, they set the order.
	Names []string
}

// LeastSquares audits the regression of each column of y on x, of any shape and rank.
// The reference is the least-squares solution of minimum norm, or the ridge solution,
// with its statistics. The usual routes are "qr", "svd" and "normal"; "svd-scaled",
// "inverse" and "pinv" run on request.
func LeastSquares(ctx context.Context, x, y mat.Matrix, o LeastSquaresOptions) (*Fit, error) {
	model, err := o.model(x, y)
	if err != nil {
		return nil, err
	}
	problem := model.Problem()
	if o.Result != nil {
		first, err := acceptFit(model, *o.Result)
		if err != nil {
			return nil, err
		}
		if omitted := model.Aliased(ctx, first.Answer); omitted != nil {
			model.Omit = omitted
			problem = model.Problem()
		}
	}
	b := binding[lstsq.Answer, *lstsq.Measurement, FitResult, *Fit]{
		name: "lstsq", data: model.X, problem: problem,
		accept:   func(r FitResult) (audit.Result[lstsq.Answer], error) { return acceptFit(model, r) },
		describe: func(ctx context.Context, outcome *lstsq.Outcome) *Fit { return describeFit(ctx, outcome, model) },
		certify:  lstsq.Certify,
	}
	return b.run(ctx, o.Options, o.Result)
}

func (o LeastSquaresOptions) model(x, y mat.Matrix) (m lstsq.Model, err error) {
	m = lstsq.Model{
		Intercept: o.Intercept, InterceptNorm: o.InterceptNorm, Poly: o.Poly, Ridge: o.Ridge, RCond: o.RCond,
		Standardize: o.Standardize, Ddof: o.Ddof, Omit: o.Omit, WeightPower: 1,
		Order: o.ResultOrder, Variance: o.Variance, RSquared: o.RSquared,
	}
	if s, isSummed := x.(*Sums); isSummed {
		m.X, m.Y, err = s.regressionData(y, o)
	} else {
		m.X, m.Y, err = regressionData(x, y)
	}
	if err != nil {
		return m, err
	}
	if o.WeightPower != nil {
		m.WeightPower = *o.WeightPower
	}
	if o.Weights != nil {
		if m.Weights, err = realMatrix(o.Weights); err != nil {
			return m, fmt.Errorf("the weights: %w", err)
		}
	}
	if err := m.Check(); err != nil {
		return m, err
	}
	if o.MaxBackwardError > 0 && (m.HasRidge() || m.IsCentered()) && len(m.Names()) > trajectory.MaxSide {
		return m, fmt.Errorf("with a ridge, or the intercept outside the norm, the backward error takes at most %d "+
			"coefficients; use --min-digits", trajectory.MaxSide)
	}
	return m, nil
}

func acceptFit(m lstsq.Model, r FitResult) (audit.Result[lstsq.Answer], error) {
	given := map[string]input.Matrix{}
	if targets := len(m.TargetNames()); len(r.Coef) > 0 && len(r.Coef)%targets == 0 {
		given[lstsq.ArrayCoef] = matrixOf(mat.NewDense(targets, len(r.Coef)/targets, r.Coef).T())
	} else if len(r.Coef) > 0 {
		given[lstsq.ArrayCoef] = matrixOf(mat.NewDense(len(r.Coef), 1, r.Coef))
	}
	for name, array := range r.Arrays {
		given[name] = matrixOf(array)
	}
	answer, unused, err := m.Accept(given, r.Names)
	r.Origin.Unused = slices.Concat(r.Origin.Unused, unused)
	return resultOf(answer, r.Precision, r.Origin), err
}

var lstsqInfo = AuditInfo{
	Name: "lstsq", Summary: "least squares: the correct digits of each coefficient",
	Routes: []RouteInfo{
		{Name: "qr", Summary: "Householder QR with no pivoting, or LQ if there are more columns than rows"},
		{Name: "svd", Summary: "the SVD, cut off at --rcond as in NumPy's lstsq"},
		{Name: "normal", Summary: "the normal equations, by Cholesky"},
		{Name: "svd-scaled", Summary: "as svd, after scaling the columns alike", OnRequest: true},
		{Name: "inverse", Summary: "the inverse of XᵀX, times Xᵀy", OnRequest: true},
		{Name: "pinv", Summary: "the pseudo-inverse, cut off at --rcond, times y", OnRequest: true},
	},
	Arrays: []ArrayInfo{
		{Name: lstsq.ArrayCoef, Aliases: []string{"coef_", "coefficients", "params", "beta", "x", "Estimate"}, Required: true},
		{Name: lstsq.ArrayIntercept, Aliases: []string{"intercept_"}},
		{Name: lstsq.ArrayStdErr, Aliases: []string{"bse", "se", "Std. Error", "Std.Err.", "std err", "std.error"}},
		{Name: lstsq.ArrayTValues, Aliases: []string{"t value", "statistic", "tstat"}},
		{Name: lstsq.ArrayCov, Aliases: []string{"cov_params", "vcov", "pcov"}},
		{Name: lstsq.ArrayRSquared, Aliases: []string{"r.squared", "r2"}},
		{Name: lstsq.ArraySigma},
		{Name: lstsq.ArrayFitted, Aliases: []string{"fittedvalues", "fitted.values"}},
	},
}
