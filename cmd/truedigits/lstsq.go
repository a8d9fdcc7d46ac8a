package main

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
	"github.com/truedigits/truedigits/verify"
)

func lstsqCommand() command {
	return command{
		name: "lstsq", usage: "FILE [flags]",
		about: "Proves the least-squares solution of minimum norm, for any shape and rank, and says how many digits of each " +
			"coefficient each route gets and what the usual cut-offs drop. FILE has the predictors and a column of targets." + aboutFiles,
		examples: []example{
			{"Audit a regression with an intercept", "lstsq data.csv --target price --intercept"},
			{"Fit a polynomial to decimal data taken as exact", "lstsq Filip.csv --target y --intercept --poly 10 --exact-input"},
			{"Fail in CI unless your own coefficients have 8 digits", "lstsq data.csv --intercept --result mine.npz --min-digits 8"},
		},
		define: defineLstsq,
	}
}

// lstsqAudit holds the flags of lstsq.
type lstsqAudit struct {
	*audit
	fit          verify.LeastSquaresOptions
	ridge, rcond number
	weightPower  number
}

func defineLstsq(f *flagSet) action {
	a := &lstsqAudit{audit: newAudit(f, auditSetup{target: matfile.NumberTarget, takesComplex: true})}
	a.reading.ManyTargets = true
	o := &a.fit
	flags := f.group("The model")
	flags.BoolVar(&o.Intercept, "intercept", false, "add a first column of ones")
	flags.Var(valueOf(&o.Poly, positiveCount), "poly",
		"replace the one predictor by its powers 1 to `K`, which the reference forms exactly")
	flags.StringVar(&a.reading.Weights, "weights", "", "minimise Σ wᵢrᵢ² with the weights in the column `COL`, as R's lm does")
	flags.Var(valueOf(&a.ridge, nonNegativeNumber.parse), "ridge",
		"add `R`·‖a‖² to the loss ‖Aa − y‖², sparing the intercept, as scikit-learn's Ridge does")
	flags.Var(valueOf(&a.rcond, nonNegativeNumber.parse), "rcond",
		"make svd drop the singular values up to `R`·σ₁ (default ε·max(rows, columns), or 0 with a ridge)")

	flags = f.group("Other libraries' conventions")
	flags.Var(valueOf(&o.InterceptNorm, oneOf("inside", "outside")), "intercept-norm",
		"`WHERE` the intercept is in the norm that is least or penalised: inside, or outside as in scikit-learn")
	flags.BoolVar(&o.Standardize, "standardize", false, "fit the predictors centred and divided by their standard deviations")
	flags.IntVar(&o.Ddof, "ddof", 0, "take those over rows − `N`; 1 is R's scale")
	flags.StringArrayVar(&o.Omit, "omit", nil, "hold the coefficient `NAME` at 0, as R does an aliased one; repeatable")
	flags.Var(valueOf(&a.weightPower, anyNumber.parse), "weight-power",
		"raise the weights to the power `P`: 2 for numpy.polyfit's w, −2 for standard deviations")
	flags.Var(valueOf(&o.ResultOrder, oneOf("intercept-last", "reversed", "transposed")), "result-order",
		"the `ORDER` of a result's coefficients: intercept-last, reversed (numpy.polyfit) or transposed (a row for each target)")
	flags.Var(valueOf(&o.Variance, oneOf("ml", "unit")), "variance",
		"the `KIND` of residual variance in the statistics: ml divides by n, and unit takes it as 1")
	flags.Var(valueOf(&o.RSquared, oneOf("centered", "uncentered")), "rsquared",
		"the `KIND` of R²: centered or uncentered (default: centered with an intercept)")
	return a.run
}

func (a *lstsqAudit) checkFlags(c *call) error {
	needs := func(has bool, other, name string) error {
		if has {
			return nil
		}
		return c.flags.refuse("needs --"+other, name)
	}
	return cmp.Or(
		needs(a.reading.Weights != "", "weights", "weight-power"),
		needs(a.fit.Standardize, "standardize", "ddof"),
		needs(c.flags.given("intercept"), "intercept", "intercept-norm"),
		needs(c.flags.given("result"), "result", "result-order"),
	)
}

func (a *lstsqAudit) run(ctx context.Context, c *call) error {
	if err := a.checkFlags(c); err != nil {
		return err
	}
	if err := a.begin(c); err != nil {
		return err
	}
	a.reading.NoIntercept = !a.fit.Intercept
	x, y, err := a.load(ctx, c)
	if err != nil {
		return err
	}
	columns, _ := x.(verify.Data)
	targets, _ := y.(verify.Data)
	if columns.Imag != nil || targets.Imag != nil {
		return a.runComplex(ctx, c, columns, targets)
	}
	a.fit.Ridge = a.ridge.value(a.reading.Exact)
	if c.flags.given("rcond") {
		a.fit.RCond = &a.rcond.nearest
	}
	if c.flags.given("weight-power") {
		a.fit.WeightPower = &a.weightPower.nearest
	}
	results, err := ownResults(ctx, c, a.audit, a.ownFit)
	if err != nil {
		return err
	}
	const mostPowers = 200
	rows, cols := x.Dims()
	cols = max(cols, min(a.fit.Poly, mostPowers))
	_, isSummed := x.(*verify.Sums)
	if a.fit.Options, err = a.start(ctx, c, rows, cols, regressionMemory(rows, cols, a.options.Digits, !isSummed)); err != nil {
		return err
	}
	return conclude(ctx, c, a.audit, results, func(first *verify.FitResult) (*verify.Fit, error) {
		a.fit.Result = first
		return verify.LeastSquares(ctx, x, y, a.fit)
	})
}

// load returns the predictors and the targets, or else the sums of both.
func (a *lstsqAudit) load(ctx context.Context, c *call) (x, y mat.Matrix, err error) {
	if sums, err := a.readSums(ctx, c); sums != nil || err != nil {
		return sums, nil, err
	}
	table, err := a.read(ctx, c)
	if err != nil {
		return nil, nil, err
	}
	if table.Weights != nil {
		a.fit.Weights = a.targets(&matfile.Table{Target: table.Weights})
	}
	return a.data(table), a.targets(table), nil
}

// ownFit arranges a --result.
func (a *lstsqAudit) ownFit(own *ownResult) (*verify.FitResult, error) {
	result := &verify.FitResult{Arrays: map[string]mat.Matrix{}, Precision: own.precision, Origin: own.origin}
	coef := own.arrays["coef"]
	result.Names = coef.RowNames
	if rows, _ := matrixOf(coef).Dims(); coef.RowNames == nil && rows == 1 && len(coef.Names) > 1 {
		result.Names = coef.Names
	}
	a.splitTable(own, &result.Origin)
	for name := range own.arrays {
		result.Arrays[name] = own.data(name)
	}
	return result, nil
}

// splitTable turns the columns of a table of coefficients, such as R's coef(summary(fit)),
// into the arrays that they are named after.
func (a *lstsqAudit) splitTable(own *ownResult, origin *verify.Origin) {
	table := own.arrays["coef"]
	role := func(column string) string {
		// statsmodels' summaries have these, which are too short for the names of arrays.
		return cmp.Or(map[string]string{"Coef.": "coef", "t": "tvalues"}[column], a.results.role(column))
	}
	if len(table.Names) < 2 || !slices.ContainsFunc(table.Names, func(column string) bool { return role(column) == "coef" }) ||
		table.RowNames == nil && table.Shape[0] == 1 {
		return
	}
	for j, column := range table.Names {
		name := role(column)
		if !slices.Contains([]string{"coef", "stderr", "tvalues"}, name) {
			origin.Unused = append(origin.Unused, column)
			continue
		}
		array := matfile.Array{Name: column, Shape: table.Shape[:1]}
		for k := j; k < len(table.Data); k += len(table.Names) {
			array.Data = append(array.Data, table.Data[k])
			if table.Exact != nil {
				array.Exact = append(array.Exact, table.Exact[k])
			}
		}
		own.arrays[name] = array
	}
}
