package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
	"github.com/truedigits/truedigits/verify"
)

var (
	lstsqRoutes = helpList{"Routes", []helpItem{
		{"qr", "Householder QR with no pivoting, or LQ if there are more columns than rows"},
		{"svd", "the SVD, cut off at --rcond as in NumPy's lstsq"},
		{"normal", "the normal equations, by Cholesky"},
		{"svd-scaled", "as svd, after scaling the columns alike (only on request)"},
	}}
	lstsqArrays = []resultArray{
		{name: "coef", aliases: []string{"coef_", "coefficients", "params", "beta", "x"}, required: true},
		{name: "intercept", aliases: []string{"intercept_"}},
	}
)

func lstsqCommand() command {
	return command{
		name: "lstsq", usage: "FILE [flags]", summary: "least squares: the correct digits of each coefficient",
		about: "Proves the least-squares solution of minimum norm, for any shape and rank, and says how many digits of each " +
			"coefficient each route gets and what the usual cut-offs drop. FILE has the predictors and a column of targets." + aboutFiles,
		lists: []helpList{lstsqRoutes},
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
}

func defineLstsq(f *flagSet) action {
	a := &lstsqAudit{audit: newAudit(f, auditSetup{target: matfile.NumberTarget, routes: lstsqRoutes.terms(), result: lstsqArrays})}
	flags := f.group("The model")
	flags.BoolVar(&a.fit.Intercept, "intercept", false, "add a first column of ones")
	flags.Var(valueOf(&a.fit.Poly, positiveCount), "poly", "replace the one predictor by its powers 1 to `K`, which the reference forms exactly")
	flags.Var(valueOf(&a.ridge, nonNegativeNumber.parse), "ridge", "add `R`·‖a‖² to the loss ‖Aa − y‖², sparing the intercept, as scikit-learn's Ridge does")
	flags.Var(valueOf(&a.rcond, nonNegativeNumber.parse), "rcond", "make svd drop the singular values up to `R`·σ₁ (default ε·max(rows, columns), or 0 with a ridge)")
	return a.run
}

func (a *lstsqAudit) run(ctx context.Context, c *call) error {
	if err := a.begin(c); err != nil {
		return err
	}
	table, err := a.read(ctx, c)
	if err != nil {
		return err
	}
	if a.fit.Ridge = a.ridge.value(a.reading.Exact); c.flags.given("rcond") {
		a.fit.RCond = &a.rcond.nearest
	}
	if a.fit.Result, err = a.ownFit(ctx, c); err != nil {
		return err
	}
	rows, cols := table.Values.Dims()
	cols = max(cols, min(a.fit.Poly, 200))
	if a.fit.Options, err = a.start(ctx, c, rows, cols, regressionMemory(rows, cols, a.options.Digits, true)); err != nil {
		return err
	}
	findings, err := verify.LeastSquares(ctx, a.data(table), a.targets(table), a.fit)
	return a.finish(ctx, c, findings, err)
}

// ownFit reads --result. It is nil without the flag.
func (a *lstsqAudit) ownFit(ctx context.Context, c *call) (*verify.FitResult, error) {
	own, err := a.readResult(ctx, c)
	if own == nil {
		return nil, err
	}
	coef, err := vectorOf(own.arrays["coef"])
	intercept, apart := own.arrays["intercept"]
	switch {
	case err != nil || !apart:
	case len(intercept.Data) != 1:
		err = fmt.Errorf("--result: %s must be one number", describeArray(intercept))
	case a.fit.Intercept:
		coef = slices.Concat(intercept.Data, coef)
	case intercept.Data[0] != 0: // scikit-learn stores 0 where it fitted none
		err = errors.New("--result has an intercept, but the problem has none; add --intercept")
	}
	return &verify.FitResult{Coef: coef, Precision: own.precision}, err
}
