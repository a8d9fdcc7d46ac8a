package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
	"github.com/truedigits/truedigits/verify"
)

var featureKinds = []string{"relu", "indicator", "tanh", "fourier"}

func flowCommand() command {
	return command{
		name: "flow", usage: "FILE|--example NAME [flags]",
		about: "Proves the path a(t) of gradient flow on a linear model from a = 0, with its training and test error, and says until " +
			"when each route can be trusted. FILE has the n×m feature matrix Φ and a column of targets, or raw points for --features. " +
			"With --kernel it follows the limit of infinite width; see kernel-flow." + aboutFiles,
		examples: []example{
			{"See the test error fall, level off and rise at m = n; needs no file", "flow --example relu -o report.html"},
			{"Follow your own features along the whole path", "flow train.csv --test test.csv"},
			{"Make 500 features from raw points, and take 10⁶ and 10¹⁰ steps", "flow points.csv --features relu --width 500 --bias --steps 1e6,1e10"},
			{"Fail in CI unless your own curve has 6 digits", "flow train.csv --result mine.npz --min-digits 6"},
		},
		define: defineFlow,
	}
}

// flowAudit holds the flags of flow.
type flowAudit struct {
	*audit
	times, steps []number
	rate, ridge  number
	timeScale    number
	descent      bool
	rcond        float64
	features     verify.RandomFeatures
	// The size of the example.
	rows, testRows, dim int
}

func defineFlow(f *flagSet) action {
	a := &flowAudit{rows: 500, testRows: 2000, dim: 10}
	a.audit = newAudit(f, auditSetup{target: matfile.NumberTarget, takesTest: true, examples: featureKinds})
	a.reading.ManyTargets = true
	f.group(groupResult).Lookup("max-backward-error").Hidden = true

	flags := f.group("The path")
	flags.Var(listOf(&a.times, nonNegativeNumber.orInfinite().parse), "times", "the `TIMES` to prove, between commas; inf is the end (default: a logarithmic grid over the whole path)")
	flags.Var(listOf(&a.steps, parseSteps), "steps", "follow gradient descent instead, to these `COUNTS` of steps, between commas; auto picks them as --times does")
	flags.BoolVar(&a.descent, "descent", false, "take the times, a result's too, as counts of steps")
	flags.Var(valueOf(&a.timeScale, positiveNumber.parse), "time-scale",
		"let the time t stand for `C`·t: m for the loss ‖Φa − y‖²/(2n), and mn for ‖Φa − y‖²/2")
	flags.Var(valueOf(&a.rate, positiveNumber.parse), "rate", "the learning rate `R` of --steps, which is the time that one step stands for (default 1/λmax of ΦᵀΦ/(mn))")
	flags.Var(valueOf(&a.ridge, nonNegativeNumber.parse), "ridge", "add `R`·‖a‖² to the loss ‖Φa − y‖²")
	flags.Var(valueOf(&a.rcond, nonNegativeNumber.parseFloat), "rcond", "make the routes drop the singular values up to `R`·σ₁")

	flags = f.group("Random features")
	flags.Var(valueOf(&a.features.Kind, oneOf(featureKinds...)), "features",
		"make Φ from the rows x, with random vectors b; `KIND` is relu, max(x·b, 0); indicator, 1{x·b > 0}; tanh; or fourier")
	flags.Var(valueOf(&a.features.Width, positiveCount), "width", "make `M` features (default: as many as there are rows)")
	flags.Uint64Var(&a.features.Seed, "seed", 0, "the seed `N` of the features, and of an example's points (default 0)")
	flags.BoolVar(&a.features.Bias, "bias", false, "give each feature a bias term, by adding a column of ones to x")
	flags.Var(valueOf(&a.rows, positiveCount), "rows", "the example has `N` points")
	flags.Var(valueOf(&a.testRows, positiveCount), "test-rows", "the example has `N` test points")
	flags.Var(valueOf(&a.dim, positiveCount), "dim", "the example's points have `N` coordinates")
	return a.run
}

// autoSteps stands for the default grid.
const autoSteps = "auto"

func parseSteps(text string) (number, error) {
	if strings.EqualFold(text, autoSteps) {
		return number{text: autoSteps}, nil
	}
	n, err := nonNegativeNumber.orInfinite().parse(text)
	if err != nil || n.exact != nil && !n.exact.IsInt() {
		return n, errors.New("give a whole number of steps that is not negative, inf, or auto")
	}
	return n, nil
}

func (a *flowAudit) checkFlags(c *call) error {
	var misplaced []error
	if a.example == "" {
		misplaced = append(misplaced, c.flags.refuse("sizes the example, and needs --example", "rows", "test-rows", "dim"))
	} else {
		misplaced = append(misplaced, c.flags.refuse("is already set by --example; leave it out", "features"))
	}
	if a.example == "" && a.features.Kind == "" {
		misplaced = append(misplaced, c.flags.refuse("needs --features", "width", "seed", "bias"))
	}
	if a.steps == nil && !c.flags.given("descent") {
		misplaced = append(misplaced, c.flags.refuse("is the size of a step, and needs --steps", "rate"))
	}
	if a.steps != nil {
		misplaced = append(misplaced, c.flags.refuse("is for the flow and --steps for descent; give one", "times"))
	}
	if len(a.steps) > 1 && slices.Contains(a.steps, number{text: autoSteps}) {
		return errors.New("--steps takes auto or counts, not both")
	}
	return cmp.Or(append(misplaced, c.flags.refuse("does not apply to a path; use --min-digits", "max-backward-error"))...)
}

func (a *flowAudit) run(ctx context.Context, c *call) error {
	if err := a.checkFlags(c); err != nil {
		return err
	}
	if err := a.begin(c); err != nil {
		return err
	}
	x, y, o, err := a.load(ctx, c)
	if err != nil {
		return err
	}
	a.descent = a.descent || a.steps != nil && !c.flags.given("descent")
	a.setPath(&o)
	rows, cols := x.Dims()
	if o.Features != nil {
		o.Features.Width = cmp.Or(o.Features.Width, rows)
		cols = o.Features.Width
	}
	results, err := ownResults(ctx, c, a.audit, ownPath)
	if err != nil {
		return err
	}
	if o.Options, err = a.start(ctx, c, rows, cols, regressionMemory(rows, cols, a.options.Digits, o.Features == nil)); err != nil {
		return err
	}
	return conclude(ctx, c, a.audit, results, func(first *verify.FlowResult) (*verify.Trajectory, error) {
		o.Result = first
		return verify.Flow(ctx, x, y, o)
	})
}

// load reads the files or makes the example.
func (a *flowAudit) load(ctx context.Context, c *call) (x, y mat.Matrix, o verify.FlowOptions, err error) {
	if a.example != "" {
		a.features.Kind = a.example
		a.echo("points on the unit sphere, all with the target 1")
		return verify.FlowExample(a.rows, a.testRows, a.dim, a.features)
	}
	train, err := a.read(ctx, c)
	if err != nil {
		return nil, nil, o, err
	}
	test, err := a.readTest(ctx, c, train)
	if test != nil {
		o.Test, o.TestTargets = a.data(test), a.targets(test)
	}
	if a.features.Kind != "" {
		o.Features = &a.features
	}
	return a.data(train), a.targets(train), o, err
}

func (a *flowAudit) setPath(o *verify.FlowOptions) {
	exact := a.reading.Exact
	o.Ridge, o.RCond = a.ridge.value(exact), a.rcond
	o.Steps, o.TimeScale = a.descent, a.timeScale.value(exact)
	if a.descent {
		o.Rate = a.rate.value(exact)
	}
	for _, t := range slices.Concat(a.times, a.steps) {
		if t.text != autoSteps {
			o.Times, o.ExactTimes = append(o.Times, t.nearest), append(o.ExactTimes, t.value(exact))
		}
	}
}

// ownPath arranges a --result.
func ownPath(own *ownResult) (*verify.FlowResult, error) {
	var err error
	result := &verify.FlowResult{Coef: own.data("coef"), Precision: own.precision, Origin: own.origin}
	if times, ok := own.arrays["times"]; ok {
		result.Times, err = vectorOf(times)
	}
	return result, err
}

// regressionMemory estimates the peak bytes of flow and lstsq. Features that are
// not held whole take a bounded amount.
func regressionMemory(rows, cols, digits int, held bool) float64 {
	side, entries := float64(min(rows, cols)), float64(rows)*float64(cols)
	if !held {
		entries = min(entries, 4e6)
	}
	return 64*entries + side*side*(400+4*float64(digits))
}
