package verify

// Checking the data and the options of Flow.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/testmatrix"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

const (
	maxTimes = 100_000
	// maxDirectionEntries and maxGramSide keep the directions of random features,
	// and the Gram matrix with its proof, to a few gigabytes.
	maxDirectionEntries = 200_000_000
	maxGramSide         = 10_000
)

func newFlowAudit(ctx context.Context, x, y mat.Matrix, o FlowOptions) (*flowAudit, error) {
	var err error
	if o.Options, err = o.checked(); err != nil {
		return nil, err
	}
	a := &flowAudit{FlowOptions: o, dynamics: trajectory.Dynamics{Ridge: o.Ridge, Steps: o.Steps, Rate: o.Rate}}
	if a.routes, err = o.pickRoutes([]string{"svd", "gram", "naive"}, "gram-clamp", "gram-signed"); err != nil {
		return nil, err
	}
	if err := a.checkSettings(); err != nil {
		return nil, err
	}
	if a.data, a.targets, err = asRegressionData(x, y); err != nil {
		return nil, err
	}
	if err := a.checkTimes(); err != nil {
		return nil, err
	}
	if err := a.makeSamples(ctx); err != nil {
		return nil, err
	}
	return a, a.checkResult()
}

func (a *flowAudit) checkSettings() error {
	switch {
	case a.MaxBackwardError > 0:
		return errors.New("a path has no backward error to gate; use --min-digits instead of --max-backward-error")
	case a.Rate != nil && !a.Steps:
		return errors.New("a rate belongs to gradient descent; ask for steps too, or leave it out")
	case a.Rate != nil && a.Rate.Sign() <= 0:
		return fmt.Errorf("the rate must be positive, not %g", nearestNumber(a.Rate))
	case (a.Test == nil) != (a.TestTargets == nil):
		return errors.New("a test set needs both data and targets")
	}
	return cmp.Or(a.checkGates(a.routes, a.Result != nil), checkRegularization(a.Ridge, a.RCond))
}

func (a *flowAudit) checkTimes() error {
	if a.Times == nil && a.Result != nil {
		if a.Times = a.Result.Times; a.Times == nil {
			return errors.New("the result has no times; store them with it, or list them")
		}
	}
	switch {
	case a.Times != nil && len(a.Times) == 0 || len(a.Times) > maxTimes:
		return fmt.Errorf("there are %d times; give from 1 to %d", len(a.Times), maxTimes)
	case a.ExactTimes != nil && len(a.ExactTimes) != len(a.Times):
		return fmt.Errorf("there are %d exact times for %d times", len(a.ExactTimes), len(a.Times))
	}
	for k, t := range a.Times {
		if !(t >= 0) {
			return fmt.Errorf("time %d is %v; a time is a number that is not negative, or inf", k+1, t)
		}
		exact := a.exactTime(k)
		switch {
		case exact != nil && (exact.Sign() < 0 || float64(nearestNumber(exact)) != t):
			return fmt.Errorf("time %d is %v, which is not the rounding of its exact value", k+1, t)
		case a.Steps && exact != nil && !exact.IsInt():
			return fmt.Errorf("%v is not a whole number of steps", t)
		}
	}
	return nil
}

func (a *flowAudit) checkResult() error {
	r := a.Result
	if r == nil {
		return nil
	}
	if r.Coef == nil {
		return errors.New("the result has no coefficients")
	}
	sameTime := func(s, t float64) bool { return s == t || s == float64(float32(t)) && !math.IsInf(s, 0) }
	if r.Times != nil && !slices.EqualFunc(r.Times, a.Times, sameTime) {
		return errors.New("the result's times are not the times that were asked for; leave those out to use the result's")
	}
	if rows, cols := r.Coef.Dims(); rows != len(a.Times) || cols != a.train.X.Cols {
		return fmt.Errorf("the result's coefficients are %d×%d; they must be %d×%d, a row for each time", rows, cols, len(a.Times), a.train.X.Cols)
	}
	return nil
}

// makeSamples builds the exact training and test samples.
func (a *flowAudit) makeSamples(ctx context.Context) error {
	var test, testTargets Data
	var err error
	if a.Test != nil {
		if test, testTargets, err = asRegressionData(a.Test, a.TestTargets); err != nil {
			return fmt.Errorf("the test set: %w", err)
		}
		if err := checkSameColumns(a.data, test); err != nil {
			return err
		}
	}
	design, err := a.designer(ctx)
	if err != nil {
		return err
	}
	if a.train, err = newSample(a.data, a.targets, design); err != nil {
		return err
	}
	if a.Test != nil {
		a.test = new(trajectory.Sample)
		if *a.test, err = newSample(test, testTargets, design); err != nil {
			return fmt.Errorf("the test set: %w", err)
		}
	}
	return ctx.Err()
}

func checkSameColumns(train, test Data) error {
	_, want := train.Dims()
	if _, got := test.Dims(); got != want {
		return fmt.Errorf("the test set has %d feature columns and the training set %d; both need the same columns", got, want)
	}
	for j := range min(len(train.Columns), len(test.Columns)) {
		if train.Columns[j] != test.Columns[j] {
			return fmt.Errorf("feature column %d is %q in the test set and %q in the training set; both need the same columns in the same order",
				j+1, test.Columns[j], train.Columns[j])
		}
	}
	return nil
}

// designer returns the function that makes Φ from data.
func (a *flowAudit) designer(ctx context.Context) (designer, error) {
	f := a.Features
	rows, dim := a.data.Dims()
	if f == nil {
		return heldDesign, checkGramSide(rows, dim)
	}
	if f.Bias {
		dim++
	}
	act, known := map[string]testmatrix.Activation{"relu": testmatrix.ReLU, "indicator": testmatrix.Indicator}[f.Kind]
	switch {
	case !known:
		return nil, fmt.Errorf("there are no %q features; choose relu or indicator", f.Kind)
	case f.Width < 1 || f.Width > maxDirectionEntries/dim:
		return nil, fmt.Errorf("the width must be from 1 to %d features, not %d", maxDirectionEntries/dim, f.Width)
	}
	if err := checkGramSide(rows, f.Width); err != nil {
		return nil, err
	}
	directions := testmatrix.Sphere(testmatrix.New(f.Seed, "features"), f.Width, dim)
	return func(d Data) (trajectory.Design, error) {
		points, err := d.problem()
		if err != nil {
			return trajectory.Design{}, err
		}
		if f.Bias {
			points = trajectory.WithConstant(points, false)
		}
		return trajectory.Features(ctx, points, directions, act), nil
	}, nil
}
