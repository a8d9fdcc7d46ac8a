package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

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
}

func defineLstsq(f *flagSet) action {
	a := &lstsqAudit{audit: newAudit(f, auditSetup{target: matfile.NumberTarget})}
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
	results, err := ownResults(ctx, c, a.audit, a.ownFit)
	if err != nil {
		return err
	}
	rows, cols := table.Values.Dims()
	cols = max(cols, min(a.fit.Poly, 200))
	if a.fit.Options, err = a.start(ctx, c, rows, cols, regressionMemory(rows, cols, a.options.Digits, true)); err != nil {
		return err
	}
	return conclude(ctx, c, a.audit, results, func(first *verify.FitResult) (*verify.Fit, error) {
		a.fit.Result = first
		return verify.LeastSquares(ctx, a.data(table), a.targets(table), a.fit)
	})
}

// ownFit arranges a --result.
func (a *lstsqAudit) ownFit(own *ownResult) (*verify.FitResult, error) {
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
	return &verify.FitResult{Coef: coef, Precision: own.precision, Origin: own.origin}, err
}
