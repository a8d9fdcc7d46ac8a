package verify

import (
	"context"
	"errors"
	"fmt"
	"math/big"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/flow"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

// FlowOptions are the settings of [Flow]. The zero value is the default.
type FlowOptions struct {
	Options
	// Test and TestTargets are held-out data with the columns of the training data, or nil.
	Test, TestTargets mat.Matrix
	// Features, if not nil, makes Φ from the data's rows.
	Features *RandomFeatures
	// Times are where to evaluate the path, from 0 to +Inf and in any order. Nil
	// means the times of Result, or else a logarithmic grid over the whole path,
	// which lacks +Inf if that needs a rank that is not proved.
	Times []float64
	// ExactTimes is nil or as long as Times. An entry that is not nil is the time
	// that the reference takes, of which Times has the rounding.
	ExactTimes []*big.Rat
	// TimeScale, if not nil, makes the time t stand for TimeScale·t. It is m for the loss
	// ‖Φa − y‖²/(2n), and mn for ‖Φa − y‖²/2. With Steps that is rounded to a whole step.
	TimeScale *big.Rat
	// Steps chooses gradient descent, a ← a − Rate·(Φᵀ(Φa − y) + Ridge·a)/(mn),
	// and makes Times count its steps. A nil Rate is 1/λmax = mn/(σ₁² + Ridge).
	Steps bool
	Rate  *big.Rat
	// Ridge is ρ in the loss ‖Φa − y‖² + ρ‖a‖²; nil means 0.
	Ridge *big.Rat
	// RCond makes the routes drop the singular values up to RCond·σ₁.
	RCond float64
	// Result, if not nil, is audited as the route "result".
	Result *FlowResult
	// Modes is how many leading modes to return in the findings.
	Modes int
}

// FlowResult is a path computed elsewhere.
type FlowResult struct {
	// Times may be nil if FlowOptions.Times is set.
	Times []float64
	// Coef has a row of coefficients for each time. With several targets that is the
	// matrix with a column for each target, read row by row.
	Coef mat.Matrix
	// Precision is the format that the result was stored in.
	Precision Precision
	Origin    Origin
}

// Flow audits gradient flow for the regression of each column y of targets on the n×m
// matrix Φ = x, or on the random features of x:
//
//	a(t) = Σ (1 − exp(−σᵢ²t/(mn)))/σᵢ · (uᵢᵀy)·vᵢ   over σᵢ > 0.
//
// Its usual routes are "svd", "gram" and "naive"; "gram-clamp" and "gram-signed"
// run on request. With an empty, non-nil Routes only the reference is computed,
// and generated features are then never held whole.
func Flow(ctx context.Context, x, y mat.Matrix, o FlowOptions) (*Trajectory, error) {
	model, err := o.model()
	if err != nil {
		return nil, err
	}
	data, targets, err := regressionData(x, y)
	if err != nil {
		return nil, err
	}
	if err := o.addSamples(ctx, &model, data, targets); err != nil {
		return nil, err
	}
	b := binding[flow.Answer, *flow.Measurement, FlowResult, *Trajectory]{
		name: "flow", data: data, problem: model.Problem(),
		accept: func(r FlowResult) (audit.Result[flow.Answer], error) {
			answer, err := model.Accept(r.Times, matrixOf(r.Coef))
			return resultOf(answer, r.Precision, r.Origin), err
		},
		describe: func(ctx context.Context, outcome *flow.Outcome) *Trajectory {
			return o.describe(ctx, outcome, model, o.Features.areExact(data))
		},
	}
	return b.run(ctx, o.Options, o.Result)
}

// model returns the checked settings of the path.
func (o FlowOptions) model() (flow.Model, error) {
	m := flow.Model{
		Dynamics: trajectory.Dynamics{Ridge: o.Ridge, Steps: o.Steps, Rate: o.Rate},
		Times:    o.Times, ExactTimes: o.ExactTimes, TimeScale: o.TimeScale, RCond: o.RCond,
	}
	if m.Times == nil && o.Result != nil {
		m.Times = o.Result.Times
	}
	switch {
	case o.MaxBackwardError > 0:
		return m, errors.New("a path has no backward error to gate; use --min-digits instead of --max-backward-error")
	case (o.Test == nil) != (o.TestTargets == nil):
		return m, errors.New("a test set needs both data and targets")
	case m.Times == nil && o.Result != nil:
		return m, errors.New("the result has no times; store them with it, or list them")
	}
	return m, m.Check()
}

const (
	// maxDirectionEntries keeps the directions of random features to a few gigabytes.
	maxDirectionEntries = 200_000_000
	// maxRouteEntries is the largest generated Φ that the routes are given.
	maxRouteEntries = 50_000_000
)

// addSamples gives the model its exact training and test samples.
func (o FlowOptions) addSamples(ctx context.Context, m *flow.Model, data, targets input.Matrix) error {
	design, err := o.Features.designer(ctx, data)
	if err != nil {
		return err
	}
	sample := func(data, targets input.Matrix) (s trajectory.Sample, err error) {
		if s.X, err = design(data); err == nil {
			s.Y, err = targets.Problem()
		}
		return s, err
	}
	if m.Train, err = sample(data, targets); err != nil {
		return err
	}
	phi := m.Train.X
	m.Targets = targets.Dense
	m.Floats = func(ctx context.Context) (*mat.Dense, error) {
		switch {
		case o.Features == nil:
			return data.Dense, nil
		case phi.Rows > maxRouteEntries/phi.Cols:
			return nil, errors.New("the feature matrix is too large to hold in machine precision")
		}
		return phi.Floats(ctx), ctx.Err()
	}
	if o.Test == nil {
		return ctx.Err()
	}
	test, testTargets, err := regressionData(o.Test, o.TestTargets)
	if err != nil {
		return fmt.Errorf("the test set: %w", err)
	}
	if rows, cols := testTargets.Dims(); cols != m.Train.Targets() {
		return fmt.Errorf("the test set: the targets are %d×%d, and the training set has %d", rows, cols, m.Train.Targets())
	}
	if err := data.CheckSameColumns(test); err != nil {
		return err
	}
	m.Test = new(trajectory.Sample)
	if *m.Test, err = sample(test, testTargets); err != nil {
		return fmt.Errorf("the test set: %w", err)
	}
	return ctx.Err()
}

var flowInfo = AuditInfo{
	Name: "flow", Summary: "gradient flow or descent: until when is the curve real?",
	Routes: []RouteInfo{
		{Name: "svd", Summary: "the SVD of Φ, with expm1"},
		{Name: "gram", Summary: "the eigendecomposition of the smaller of ΦᵀΦ and ΦΦᵀ; drops λ ≤ 0"},
		{Name: "naive", Summary: "as svd, with 1 − exp in place of expm1"},
		{Name: "gram-clamp", Summary: "as gram, but takes λ ≤ 0 as 0", OnRequest: true},
		{Name: "gram-signed", Summary: "as gram, but keeps λ ≤ 0 as computed", OnRequest: true},
	},
	Arrays: []ArrayInfo{
		{Name: "coef", Aliases: []string{"coefs", "coef_", "coefficients", "a", "path"}, Required: true},
		{Name: "times", Aliases: []string{"t", "steps"}},
	},
}
