package verify

import (
	"context"
	"errors"
	"math/big"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

// FlowOptions are the settings of [Flow]. The zero value is the default.
type FlowOptions struct {
	Options
	// Test and TestTargets are held-out data with the columns of the training data, or nil.
	Test, TestTargets mat.Matrix
	// Features, if not nil, makes Φ from the data's rows, exactly.
	Features *RandomFeatures
	// Times are where to evaluate the path, from 0 to +Inf and in any order. Nil
	// means the times of Result, or else a logarithmic grid over the whole path,
	// which lacks +Inf if that needs a rank that is not proved.
	Times []float64
	// ExactTimes is nil or as long as Times. An entry that is not nil is the time
	// that the reference takes, of which Times has the rounding.
	ExactTimes []*big.Rat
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

// RandomFeatures describes Φᵢⱼ = act(xᵢ·bⱼ), with the bⱼ uniform on the unit
// sphere and then rounded to multiples of 2⁻²⁰.
type RandomFeatures struct {
	// Kind is "relu" for max(z, 0), or "indicator" for 1{z > 0}.
	Kind string `json:"kind"`
	// Width is the number of features. A larger one extends the same list of bⱼ.
	Width int    `json:"width"`
	Seed  uint64 `json:"seed"`
	// Bias appends a 1 to each xᵢ, so that the bⱼ have one more dimension.
	Bias bool `json:"bias"`
}

// FlowResult is a path computed elsewhere.
type FlowResult struct {
	// Times may be nil if FlowOptions.Times is set.
	Times []float64
	// Coef has a row of coefficients for each time.
	Coef mat.Matrix
	// Precision is the format that the result was stored in.
	Precision Precision
	Origin    Origin
}

// Flow audits gradient flow for the regression of the column y on the n×m matrix
// Φ = x, or on the random features of x:
//
//	a(t) = Σ (1 − exp(−σᵢ²t/(mn)))/σᵢ · (uᵢᵀy)·vᵢ   over σᵢ > 0.
//
// Its usual routes are "svd", "gram" and "naive"; "gram-clamp" and "gram-signed"
// run on request. With an empty, non-nil Routes only the reference is computed,
// and generated features are then never held whole.
func Flow(ctx context.Context, x, y mat.Matrix, o FlowOptions) (*Trajectory, error) {
	a, err := newFlowAudit(ctx, x, y, o)
	if err != nil {
		return nil, err
	}
	f := a.findings()
	a.startRoutes(ctx)
	if err := a.prove(ctx); errors.Is(err, ErrNotProved) {
		f.Reference.Reason = err.Error()
		return f, err
	} else if err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context, *Trajectory) error{a.describeReference, a.summarize, a.compareRoutes, a.tryRemedies, a.addModes} {
		if err := step(ctx, f); err != nil {
			return nil, err
		}
	}
	a.Progress("done", 1)
	return f, nil
}

// flowAudit is one run of Flow.
type flowAudit struct {
	FlowOptions
	data, targets Data
	train         trajectory.Sample
	routes        []string
	test          *trajectory.Sample
	dynamics      trajectory.Dynamics
	// machine is nil if no route runs.
	machine *machineSystem

	// The reference, once it is proved.
	modes      *trajectory.Modes
	path       *trajectory.Path
	testScores trajectory.Scores
}

// findings returns what is known before the proof.
func (a *flowAudit) findings() *Trajectory {
	f := &Trajectory{
		Header: newHeader("flow", a.data, a.Options), Features: a.Features, Width: a.train.X.Cols,
		Steps: a.Steps, Rate: undefined, RCond: Number(a.RCond), Routes: []TrajectoryRoute{},
	}
	f.Reference = TrajectoryReference{Proof: Proof{Digits: a.Digits}, DesignSpectrum: unprovedSpectrum(), Times: []TrajectoryPoint{}}
	if a.Ridge != nil {
		f.Ridge = nearestNumber(a.Ridge)
	}
	if a.test != nil {
		f.TestRows = a.test.X.Rows
	}
	return f
}

// inTimeOrder lists the indices of the times, earliest first.
func (a *flowAudit) inTimeOrder() []int {
	return sortedIndices(len(a.Times), func(k int) float64 { return a.Times[k] })
}

func (a *flowAudit) addModes(ctx context.Context, f *Trajectory) error {
	count := min(a.Modes, a.modes.Rank())
	if count <= 0 {
		return nil
	}
	vectors, projections := a.modes.Directions(ctx, 0, count)
	outputs := make([][]float64, count)
	if a.test != nil {
		var err error
		if outputs, err = vectors.ApproxOutputs(ctx, a.test.X); err != nil {
			return err
		}
	}
	for i, sigma := range a.modes.Sigmas()[:count] {
		mode := Mode{Sigma: sigma.Float64(), Projection: projections[i].Abs().Float64(), TestValues: outputs[i]}
		if projections[i].Float64() < 0 {
			for k := range mode.TestValues {
				mode.TestValues[k] *= -1
			}
		}
		f.Modes = append(f.Modes, mode)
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
