package main

// The commands gp and kernel-flow: regressions with a kernel.

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
	"github.com/truedigits/truedigits/verify"
)

// kernelRegression holds the flags that they share.
type kernelRegression struct {
	*audit
	kernel    kernelFlags
	amplitude number
}

func newKernelRegression(f *flagSet, manyTargets bool) *kernelRegression {
	a := &kernelRegression{audit: newAudit(f, auditSetup{target: matfile.NumberTarget, manyTargets: manyTargets, takesTest: true})}
	a.kernel.define(f, 1)
	f.group(groupKernel).Var(valueOf(&a.amplitude, positiveNumber.parse), "amplitude", "multiply the kernel by `A` (default 1)")
	return a
}

// kernelData is what they read.
type kernelData struct {
	kernel verify.Kernel
	train  *matfile.Table
	// test is nil without --test.
	test mat.Matrix
	// bytes estimates the memory of an audit on them.
	bytes float64
}

func (a *kernelRegression) load(ctx context.Context, c *call) (d kernelData, err error) {
	if d.kernel, err = a.kernel.kernel(c, a.reading.Exact); err != nil {
		return d, err
	}
	if err := a.begin(c); err != nil {
		return d, err
	}
	if d.train, err = a.read(ctx, c); err != nil {
		return d, err
	}
	test, err := a.readPoints(ctx, c, d.train)
	if err != nil {
		return d, err
	}
	n, _ := d.train.Dims()
	points := float64(n)
	if test != nil {
		d.test = a.data(test)
		rows, _ := test.Dims()
		points += float64(rows)
	}
	d.bytes = points * float64(n) * (500 + 4*float64(a.options.Digits))
	return d, nil
}

// readPoints reads --test, whose targets are not needed: a file of only the points will do.
func (a *kernelRegression) readPoints(ctx context.Context, c *call, train *matfile.Table) (*matfile.Table, error) {
	test, err := a.readTest(ctx, c, train)
	if err == nil || !canReadAgain(a.testPath) {
		return test, err
	}
	reading := a.reading
	defer func() { a.reading = reading }()
	a.reading.TargetKind, a.reading.Target = matfile.NoTarget, ""
	if test, again := a.readTest(ctx, c, train); again == nil {
		return test, nil
	}
	return nil, err
}

func gpCommand() command {
	return command{
		name: "gp", usage: "FILE --kernel NAME --noise S [--test FILE] [flags]",
		about: "Proves alpha = (K + S·I)⁻¹y, the log likelihood, and the mean and variance at the test points, with the kernel " +
			"matrix K built from the points and never rounded. FILE has the points and a column of targets." + aboutFiles,
		lists: []helpList{kernelHelp()},
		examples: []example{
			{"Are the small variances real?", "gp train.csv --test test.csv --kernel rbf --sigma 2 --noise 1e-10"},
			{"What jitter costs, apart from rounding", "gp train.csv --test test.csv --kernel matern --noise 0 --jitter 1e-6"},
			{"Check KernelRidge's dual_coef_", "gp train.csv --kernel rbf --noise 0.1 --result mine.npz"},
		},
		define: defineGP,
	}
}

func defineGP(f *flagSet) action {
	a := newKernelRegression(f, true)
	var o verify.GaussianProcessOptions
	var noise number
	flags := f.group("The regression")
	flags.Var(valueOf(&noise, nonNegativeNumber.parse), "noise", "the variance `S` of the noise, or the ridge: scikit-learn's alpha")
	flags.Var(valueOf(&o.Jitter, nonNegativeNumber.parseFloat), "jitter", "make the routes add `J` to the diagonal too, and say what that costs")
	flags.BoolVar(&o.NormalizeTarget, "normalize-target", false, "standardise the target, and scale the predictions back, as normalize_y does")
	flags.BoolVar(&o.WithNoise, "with-noise", false, "add the noise to the predicted variance")
	return func(ctx context.Context, c *call) error {
		if !c.flags.given("noise") {
			return errors.New("gp needs --noise S, the variance that is added to the diagonal; it may be 0")
		}
		d, err := a.load(ctx, c)
		if err != nil {
			return err
		}
		o.Kernel, o.Test = d.kernel, d.test
		o.Amplitude, o.Noise = a.amplitude.value(a.reading.Exact), noise.value(a.reading.Exact)
		rows, cols := d.train.Dims()
		return a.compare(ctx, c, rows, cols, d.bytes, func(options verify.Options, result *verify.ArrayResult) (*verify.Comparison, error) {
			o.Options, o.Result = options, result
			return verify.GaussianProcess(ctx, a.data(d.train), a.targets(d.train), o)
		})
	}
}

const kernelFlowName = "kernel-flow"

func kernelFlowCommand() command {
	return command{
		name: kernelFlowName, usage: "FILE --kernel NAME --test FILE [flags]",
		about: "Proves the predictions K_test·K⁻¹(I − exp(−tK/n))·y of gradient flow at infinite width, a row for each time. " +
			"flow with --kernel is this command. FILE has the points and a column of targets." + aboutFiles,
		lists: []helpList{kernelHelp()},
		examples: []example{
			{"Until when can float64 follow the flow?", "flow train.csv --test test.csv --kernel rbf --times 1,1e6,1e12,inf"},
			{"How far are 2000 ReLU features from their limit?", "flow train.csv --test test.csv --kernel arccos --width 2000"},
		},
		define: defineKernelFlow,
	}
}

func defineKernelFlow(f *flagSet) action {
	a := newKernelRegression(f, false)
	var o verify.KernelFlowOptions
	var times []number
	flags := f.group("The path")
	flags.Var(listOf(&times, nonNegativeNumber.orInfinite().parse), "times",
		"the `TIMES` to prove, between commas; inf is the end (default: the result's, or 1, 10, …, 1e12)")
	flags.Var(valueOf(&o.Width, positiveCount), "width", "also follow the flow on `M` random features, for arccos and rbf")
	flags.Uint64Var(&o.Seed, "seed", 0, "the seed `N` of those features (default 0)")
	return func(ctx context.Context, c *call) error {
		d, err := a.load(ctx, c)
		if err != nil {
			return err
		}
		o.Kernel, o.Amplitude = d.kernel, a.amplitude.value(a.reading.Exact)
		for _, t := range times {
			o.Times = append(o.Times, t.nearest)
			o.ExactTimes = append(o.ExactTimes, t.value(a.reading.Exact))
		}
		results, err := ownResults(ctx, c, a.audit, func(own *ownResult) (*verify.ArrayResult, error) { return atTimes(own, &o) })
		if err != nil {
			return err
		}
		rows, cols := d.train.Dims()
		if o.Options, err = a.start(ctx, c, rows, cols, d.bytes); err != nil {
			return err
		}
		return conclude(ctx, c, a.audit, results, func(first *verify.ArrayResult) (*verify.Comparison, error) {
			o.Result = first
			return verify.KernelFlow(ctx, a.data(d.train), a.targets(d.train), d.test, o)
		})
	}
}

// atTimes arranges a result of the kernel flow, whose times become those of o unless it has some.
func atTimes(own *ownResult, o *verify.KernelFlowOptions) (*verify.ArrayResult, error) {
	array, has := own.arrays["times"]
	if !has {
		return arrayResult(own)
	}
	times, err := vectorOf(array)
	if err != nil {
		return nil, err
	}
	if o.Times == nil {
		o.Times = times
	}
	if !slices.EqualFunc(times, o.Times, func(s, t float64) bool { return s == t || s == float64(float32(t)) }) {
		return nil, errors.New("the result's times are not those of --times; leave the flag out to use the result's")
	}
	delete(own.arrays, "times")
	return arrayResult(own)
}
