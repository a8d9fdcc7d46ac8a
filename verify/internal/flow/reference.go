package flow

// The proved path.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

// Reference is the proved path.
type Reference struct {
	*path
	Modes *trajectory.Modes
	// Times are those that were evaluated.
	Times []float64
	*Curve
	// TestScores is empty without a test set.
	TestScores trajectory.Scores
	// Digits is the accuracy that was proved.
	Digits int

	settings audit.Settings
	cut      audit.Lazy[*Curve]
}

// Curve is the path of some modes, with an entry for each time.
type Curve struct {
	// Norms encloses ‖a‖, and Dropped the norm of what the modes left out would have added.
	Norms, Dropped, TrainErrors []precision.Ball

	// targets has the path of each.
	targets []*trajectory.Path
	vectors audit.Lazy[[]*linalg.Matrix]
}

// The shares of the proof's progress at which its stages end.
const gramDone, spectrumDone = 0.25, 0.85

// quickMargin is how many digits beyond a result's own measure its errors to 1%, unless
// one is small by a rare accident.
const quickMargin = 5

func (p *path) prove(ctx context.Context, j *job) (audit.Reference[Answer, *Measurement], error) {
	r := &Reference{path: p, settings: j.Settings, Digits: j.Working}
	if j.Quick {
		r.Digits = 0
		for _, result := range j.Results {
			r.Digits = max(r.Digits, int(result.Format.Digits())+quickMargin)
		}
	}
	goal := trajectory.Goal{
		Digits: r.Digits, MaxBits: j.MaxBits, SVD: p.startRoutes(ctx, j),
		Progress: func(done float64) { j.Progress("proving the spectrum", gramDone+(spectrumDone-gramDone)*done) },
	}
	system, err := p.system.Get(ctx, func() (*trajectory.System, error) {
		return trajectory.NewSystem(ctx, p.Train, func(done float64) { j.Progress("forming the Gram matrix", gramDone*done) })
	})
	if err != nil {
		return nil, err
	}
	measures := len(j.Picked) > 0 || len(j.Results) > 0
	_, err = system.Prove(ctx, goal, func(m *trajectory.Modes) (trajectory.Shortfall, error) {
		r.Modes = m
		return r.evaluate(ctx, measures)
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

// evaluate follows the modes, and says how many digits they lack: in the coefficients
// too, if answers are to be measured against them.
func (r *Reference) evaluate(ctx context.Context, measures bool) (short trajectory.Shortfall, err error) {
	const cheapEntries = 40_000 // a path does not need the zero, so it gets little time
	for _, m := range r.Modes.ByTarget() {
		if m.Rows <= cheapEntries/m.Cols {
			m.ProveExactFit(ctx)
		}
	}
	if r.Times, err = r.grid.Get(ctx, r.pickTimes); err != nil {
		return short, err
	}
	r.Curve, err = r.follow(ctx, r.Times, r.Modes.Rank())
	if errors.Is(err, linalg.ErrNotProved) {
		return short, fmt.Errorf("%w; finite times and a ridge do not", err)
	} else if err != nil {
		return short, err
	}
	accuracy := trajectory.AccuracyOf(r.Digits)
	need := func(floor precision.Bound, balls ...precision.Ball) {
		for _, x := range balls {
			short.Needed = max(short.Needed, accuracy.Missing(x, floor))
		}
	}
	need(precision.Bound{}, r.Norms...)
	need(r.TrainFloor(accuracy), r.TrainErrors...)
	if measures {
		for k, v := range r.Vectors(ctx) {
			need(r.Norms[k].MinAbs(), precision.Ball{}.Widen(v.Radius()))
		}
	}
	if _, tied := r.Modes.Above(r.RCond); tied {
		short.Wanted = float64(r.Digits)
	}
	if r.Test == nil || short.Needed > 0 {
		return short, ctx.Err()
	}
	r.TestScores, err = r.score(ctx, r.coefficients(), *r.Test, func(done float64) {
		r.settings.Progress("evaluating the test set", spectrumDone+(1-spectrumDone)*done)
	})
	need(r.TestFloor(accuracy), r.TestScores.Errors...)
	return short, err
}

// TrainFloor is the size below which the training error needs no relative accuracy.
func (r *Reference) TrainFloor(a trajectory.Accuracy) precision.Bound {
	return a.ErrorFloor(r.Train.MeanSquare(audit.ErrorBits))
}

// TestFloor is the same for the test set, whose targets may all be zero.
func (r *Reference) TestFloor(a trajectory.Accuracy) precision.Bound {
	if own := a.ErrorFloor(r.Test.MeanSquare(audit.ErrorBits)); !own.IsZero() {
		return r.TrainFloor(a).Min(own)
	}
	return r.TrainFloor(a)
}

func (r *Reference) prec() uint { return uint(r.Modes.Precision()) }

// follow returns the path of the first keep modes.
func (r *Reference) follow(ctx context.Context, times []float64, keep int) (*Curve, error) {
	c, clock := &Curve{}, r.clock(times)
	for _, m := range r.Modes.ByTarget() {
		path, err := m.Path(ctx, r.Dynamics, clock, keep)
		if err != nil {
			return nil, err
		}
		c.targets = append(c.targets, path)
	}
	for k := range times {
		var norms, dropped, trainErrors []precision.Ball
		for _, path := range c.targets {
			norms = append(norms, path.Norms[k])
			dropped = append(dropped, path.Dropped[k])
			trainErrors = append(trainErrors, path.TrainErrors[k])
		}
		c.Norms = append(c.Norms, hypot(norms, r.prec()))
		c.Dropped = append(c.Dropped, hypot(dropped, r.prec()))
		c.TrainErrors = append(c.TrainErrors, trajectory.Mean(trainErrors, r.prec()))
	}
	return c, nil
}

// hypot encloses the root of the sum of the squares of some norms.
func hypot(norms []precision.Ball, prec uint) precision.Ball {
	if len(norms) == 1 {
		return norms[0]
	}
	var sum precision.Ball
	for _, x := range norms {
		sum = sum.Add(x.Square(prec), prec)
	}
	return sum.Sqrt(prec)
}

// coefficients has those of each target.
func (c *Curve) coefficients() (list []trajectory.Coefficients) {
	for _, path := range c.targets {
		list = append(list, path.Coefficients)
	}
	return list
}

// Vectors encloses a at each time, as a matrix with a row for each target.
func (c *Curve) Vectors(ctx context.Context) []*linalg.Matrix {
	vectors, _ := c.vectors.Get(ctx, func() ([]*linalg.Matrix, error) { // cancelling widens them
		rows := make([][]*linalg.Matrix, len(c.Norms))
		for _, path := range c.targets {
			for k, row := range path.Vectors(ctx) {
				rows[k] = append(rows[k], row)
			}
		}
		vectors := make([]*linalg.Matrix, len(rows))
		for k := range vectors {
			vectors[k] = linalg.Stack(rows[k]...)
		}
		return vectors, nil
	})
	return vectors
}

// score applies each target's coefficients to a sample, and takes the means over the targets.
func (r *Reference) score(ctx context.Context, targets []trajectory.Coefficients, s trajectory.Sample,
	progress func(float64)) (trajectory.Scores, error) {
	var all []trajectory.Scores
	for t, c := range targets {
		scores, err := c.Score(ctx, s.Target(t), func(done float64) { progress((float64(t) + done) / float64(len(targets))) })
		if err != nil {
			return scores, err
		}
		all = append(all, scores)
	}
	mean := slices.MaxFunc(all, func(a, b trajectory.Scores) int { return cmp.Compare(a.FeatureMax.Log10(), b.FeatureMax.Log10()) })
	for k := range mean.Errors {
		var errs, outputs []precision.Ball
		for _, scores := range all {
			errs = append(errs, scores.Errors[k])
			outputs = append(outputs, scores.Outputs[k])
		}
		mean.Errors[k], mean.Outputs[k] = trajectory.Mean(errs, r.prec()), trajectory.Mean(outputs, r.prec())
	}
	return mean, nil
}

func silent(float64) {}

// Cut returns the path under the model's cut-off, or nil if it has none.
func (r *Reference) Cut(ctx context.Context) (*Curve, error) {
	if r.RCond == 0 {
		return nil, nil
	}
	return r.cut.Get(ctx, func() (*Curve, error) {
		keep, _ := r.Modes.Above(r.RCond)
		return r.follow(ctx, r.Times, keep)
	})
}

// pickTimes returns the model's, or else a grid. That lacks infinity if the end is not known.
func (r *Reference) pickTimes() ([]float64, error) {
	if r.Model.Times != nil {
		return r.Model.Times, nil
	}
	speeds, err := r.Modes.Speeds(r.Dynamics)
	if err != nil {
		return nil, err
	}
	times := wholePath(speeds, r.Steps)
	for k := range times {
		times[k] = min(times[k]/r.scale(), math.MaxFloat64)
	}
	if r.Modes.Ends(r.Dynamics) {
		times = append(times, math.Inf(1))
	}
	return times, nil
}

// wholePath returns 0 and about 100 round times, from well before the fastest mode
// moves to well after the slowest has settled.
func wholePath(speeds []precision.Ball, steps bool) []float64 {
	const (
		points, mostPerDecade = 100, 10
		// margin is "well before" and "well after", and lastDecade the end of float64, in decades.
		margin, lastDecade = 2, 308
	)
	first, last := 0.0, float64(margin) // exponents of ten
	if len(speeds) > 0 {
		slowest := speeds[len(speeds)-1].MaxAbs()
		if steps { // near the largest stable rate, the first mode is slow too
			slowest = slowest.Min(precision.FromInt64(2).Sub(speeds[0], audit.ErrorBits).MaxAbs())
		} else {
			first = min(max(math.Floor(-speeds[0].MaxAbs().Log10())-margin, 1-lastDecade), lastDecade-1)
		}
		last = min(max(math.Ceil(-slowest.Log10())+margin, first+1), lastDecade)
	}
	perDecade := min(points/(last-first), mostPerDecade)
	if perDecade >= 1 {
		perDecade = math.Floor(perDecade)
	}
	times := []float64{0}
	for j := 0.0; j <= math.Round((last-first)*perDecade); j++ {
		t, _ := strconv.ParseFloat(strconv.FormatFloat(math.Pow(10, min(first+j/perDecade, last)), 'e', 1, 64), 64)
		if steps {
			t = math.Round(t)
		}
		times = append(times, t)
	}
	return slices.Compact(times)
}

// inTimeOrder lists the indices of the times, earliest first.
func (r *Reference) inTimeOrder() []int {
	order := make([]int, len(r.Times))
	for k := range order {
		order[k] = k
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(r.Times[i], r.Times[j]) })
	return order
}

// Arrays returns the path, its times, and its errors. No enclosure holds the time inf, so
// 2¹⁰²⁴ stands for it, which rounds to inf in float64.
func (r *Reference) Arrays(ctx context.Context) ([]audit.Array, error) {
	vectors, targets := r.Vectors(ctx), r.Train.Targets()
	list := func(name string, values []precision.Ball) audit.Array {
		return audit.Array{Name: name, Shape: []int{len(values)}, Entry: func(k, _ int) precision.Ball { return values[k] }}
	}
	arrays := []audit.Array{{
		Name: "coef", Shape: []int{len(r.Times), r.width()},
		Entry: func(k, j int) precision.Ball { return vectors[k].At(j%targets, j/targets) },
	}}
	var times []precision.Ball
	for k, t := range r.Times {
		time := precision.FromInt64(1).Scale(1024)
		if machine.IsFinite(t) {
			time = precision.FromRat(r.givenTime(r.Times, k), r.prec())
		}
		times = append(times, time)
	}
	arrays = append(arrays, list("times", times), list("norm", r.Norms), list("train_error", r.TrainErrors))
	if r.Test != nil {
		arrays = append(arrays, list("test_error", r.TestScores.Errors))
	}
	return arrays, ctx.Err()
}

// Mode is a singular triple in float64; verify.Mode explains it.
type Mode struct {
	Sigma, Projection float64
	TestValues        []float64
}

// Leading returns up to count modes, for the first target.
func (r *Reference) Leading(ctx context.Context, count int) ([]Mode, error) {
	count = min(count, r.Modes.Rank())
	if count <= 0 {
		return nil, nil
	}
	vectors, projections := r.Modes.Directions(ctx, 0, count)
	outputs := make([][]float64, count)
	if r.Test != nil {
		var err error
		if outputs, err = vectors.ApproxOutputs(ctx, r.Test.X); err != nil {
			return nil, err
		}
	}
	var modes []Mode
	for i, sigma := range r.Modes.Sigmas()[:count] {
		if projections[i].Float64() < 0 {
			for k := range outputs[i] {
				outputs[i][k] *= -1
			}
		}
		modes = append(modes, Mode{sigma.Float64(), projections[i].Abs().Float64(), outputs[i]})
	}
	return modes, ctx.Err()
}
