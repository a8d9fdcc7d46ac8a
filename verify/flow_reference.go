package verify

// The proved path, and what it says about stopping.

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

// exactTime returns time k, or nil for infinity.
func (a *flowAudit) exactTime(k int) *big.Rat {
	if a.ExactTimes != nil && a.ExactTimes[k] != nil {
		return a.ExactTimes[k]
	}
	return new(big.Rat).SetFloat64(a.Times[k])
}

// follow returns the path of the first keep modes at the audit's times.
func (a *flowAudit) follow(ctx context.Context, d trajectory.Dynamics, keep int) (*trajectory.Path, error) {
	times := make([]*big.Rat, len(a.Times))
	for k := range times {
		times[k] = a.exactTime(k)
	}
	return a.modes.Path(ctx, d, times, keep)
}

func (a *flowAudit) prove(ctx context.Context) error {
	system, err := trajectory.NewSystem(ctx, a.train, func(done float64) { a.Progress("forming the Gram matrix", 0.2*done) })
	if err != nil {
		return err
	}
	_, err = proveModes(ctx, system, a.svdForGuess(), a.Options, func(m *trajectory.Modes) (float64, error) { return a.evaluate(ctx, m) })
	return err
}

// evaluate is the modeCheck of the path.
func (a *flowAudit) evaluate(ctx context.Context, m *trajectory.Modes) (missing float64, err error) {
	const cheapEntries = 40_000 // a path does not need the zero, so it gets little time
	if a.modes = m; m.X.Rows <= cheapEntries/m.X.Cols {
		m.ProveExactFit(ctx)
	}
	if a.Times == nil {
		speeds, err := m.Speeds(a.dynamics)
		if err != nil {
			return 0, err
		}
		if a.Times = wholePath(speeds, a.Steps); !m.Ends(a.dynamics) {
			a.Times = a.Times[:len(a.Times)-1]
		}
	}
	if a.path, err = a.follow(ctx, a.dynamics, m.Rank()); errors.Is(err, ErrNotProved) {
		return 0, fmt.Errorf("%w; finite times and a ridge do not", err)
	} else if err != nil {
		return 0, err
	}
	digits := a.workingDigits()
	lack := func(balls []precision.Ball, floor precision.Bound) {
		for _, x := range balls {
			missing = max(missing, missingDigits(x, floor, digits))
		}
	}
	lack(a.path.Norms, precision.Bound{})
	lack(a.path.TrainErrors, errorFloor(a.train, digits))
	if a.machine != nil || a.Result != nil {
		for k, v := range a.path.Vectors(ctx) {
			lack([]precision.Ball{precision.Ball{}.Widen(v.Radius())}, a.path.Norms[k].MinAbs())
		}
	}
	if a.test == nil || missing > 0 {
		return missing, nil
	}
	a.testScores, err = a.path.Score(ctx, *a.test, func(done float64) { a.Progress("evaluating the test set", 0.7+0.2*done) })
	lack(a.testScores.Errors, a.testFloor(digits))
	return missing, err
}

// testFloor is errorFloor for the test set, whose targets may all be zero.
func (a *flowAudit) testFloor(digits int) precision.Bound {
	floor := errorFloor(a.train, digits)
	if own := errorFloor(*a.test, digits); !own.IsZero() {
		return floor.Min(own)
	}
	return floor
}

// wholePath returns 0, about 100 round times from well before the fastest mode
// moves to well after the slowest has settled, and infinity.
func wholePath(speeds []precision.Ball, steps bool) []float64 {
	first, last := 0.0, 2.0 // exponents of ten
	if len(speeds) > 0 {
		slowest := speeds[len(speeds)-1].MaxAbs()
		if steps { // near the largest stable rate, the first mode is slow too
			slowest = slowest.Min(precision.FromInt64(2).Sub(speeds[0], errorBits).MaxAbs())
		} else {
			first = min(max(math.Floor(-speeds[0].MaxAbs().Log10())-2, -307), 307)
		}
		last = min(max(math.Ceil(-slowest.Log10())+2, first+1), 308)
	}
	perDecade := 100 / (last - first)
	if perDecade = min(perDecade, 10); perDecade >= 1 {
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
	return append(slices.Compact(times), math.Inf(1))
}

func (a *flowAudit) describeReference(ctx context.Context, f *Trajectory) error {
	r := &f.Reference
	r.Certified, r.Bits, f.Rate = true, a.modes.Bits, numberOf(a.modes.Rate(a.dynamics))
	r.DesignSpectrum = designSpectrum(ctx, a.modes, a.RCond, a.Features != nil || a.data.UseExact, &f.Header, a.Digits)
	trainFloor := errorFloor(a.train, a.Digits)
	for k, t := range a.Times {
		point := TrajectoryPoint{
			Time: Time(t), Norm: enclosureOf(a.path.Norms[k], a.Digits),
			TrainError: errorEnclosure(a.path.TrainErrors[k], trainFloor, a.Digits), CutError: undefined,
		}
		if a.test != nil {
			test := errorEnclosure(a.testScores.Errors[k], a.testFloor(a.Digits), a.Digits)
			point.TestError = &test
		}
		r.Times = append(r.Times, point)
	}
	return ctx.Err()
}

// hasRisen reports whether a mean squared error is over factor² times another,
// and by more than the floor.
func hasRisen(from, to precision.Ball, factor float64, floor precision.Bound) bool {
	return from.MaxAbs().Mul(precision.BoundOf(factor * factor)).Add(floor).Less(to.MinAbs())
}

// summarize fills in Stopping and Growth.
func (a *flowAudit) summarize(ctx context.Context, f *Trajectory) error {
	if a.test == nil {
		return nil
	}
	order, errs, floor := a.inTimeOrder(), a.testScores.Errors, a.testFloor(a.workingDigits())
	best := 0 // the earliest of those that agree to 15 digits
	for i, k := range order {
		if hasRisen(errs[k], errs[order[best]], 1+1e-15, floor) {
			best = i
		}
	}
	from, until, least, final := best, best, errs[order[best]], order[len(order)-1]
	for from > 0 && !hasRisen(least, errs[order[from-1]], 2, floor) {
		from--
	}
	for until+1 < len(order) && !hasRisen(least, errs[order[until+1]], 2, floor) {
		until++
	}
	f.Stopping = &Stopping{
		BestTime: Time(a.Times[order[best]]), BestError: numberOf(least),
		PlateauFrom: Time(a.Times[order[from]]), PlateauUntil: Time(a.Times[order[until]]),
		FinalTime: Time(a.Times[final]), FinalError: numberOf(errs[final]), Rise: RiseNone,
	}
	f.Growth = a.growth(order[best])
	if !hasRisen(least, errs[final], 1.1, floor) {
		return nil
	}
	if f.Stopping.Rise = RiseReal; f.Reference.BelowRounding == 0 {
		return nil
	}
	clean, err := a.modes.Path(ctx, a.dynamics, []*big.Rat{a.exactTime(final)}, a.modes.Rank()-f.Reference.BelowRounding)
	if err != nil {
		return err
	}
	scores, err := clean.Score(ctx, *a.test, func(float64) {})
	if !hasRisen(least, scores.Errors[0], 1.1, floor) {
		f.Stopping.Rise = RiseFromInput
	}
	return err
}

// flowSupremum is the largest value of (1 − exp(−x²))/x, rounded up.
const flowSupremum = 0.6381726863389516

// growth measures the curve against √t. It returns nil if the path never moves
// at a finite time.
func (a *flowAudit) growth(best int) *Growth {
	scores, rate := a.testScores, a.modes.Rate(a.dynamics).MaxAbs()
	root := func(square precision.Ball) precision.Bound { return square.MaxAbs().Sqrt() }
	perRootTime := func(size precision.Bound, t float64) float64 {
		return size.Div(precision.BoundOf(t).Mul(rate).Sqrt()).Float64()
	}
	output, rise := -1.0, -1.0
	for k, t := range a.Times {
		if t > 0 && !math.IsInf(t, 0) {
			output = max(output, perRootTime(root(scores.Outputs[k]), t))
		}
		if t > a.Times[best] && !math.IsInf(t, 0) {
			rise = max(rise, perRootTime(root(scores.Errors[k]).SubDown(root(scores.Errors[best])), t-a.Times[best]))
		}
	}
	if output <= 0 {
		return nil
	}
	supremum := flowSupremum
	if speeds, _ := a.modes.Speeds(a.dynamics); a.Steps && speeds[0].Float64() > 1 {
		supremum = math.Sqrt2
	} else if a.Steps {
		supremum = 1
	}
	largest := scores.FeatureMax.Max(a.train.LargestTarget()).Max(a.test.LargestTarget())
	withSlack := func(rms precision.Bound, draws int) precision.Bound {
		const delta = 0.05
		slack := precision.BoundOf(math.Sqrt(math.Log(2/delta) / (2 * float64(draws))))
		return rms.Mul(rms).Add(largest.Mul(largest).Mul(slack)).Sqrt()
	}
	g := &Growth{
		Output: Number(output), Error: Number(rise),
		Bound: Number(root(a.train.MeanSquare(errorBits)).Mul(scores.FeatureRMS).Float64() * supremum),
		Theorem: Number(withSlack(root(a.test.MeanSquare(errorBits)), a.train.X.Rows).
			Mul(withSlack(scores.FeatureRMS, a.train.X.Cols)).Float64()),
	}
	if rise < 0 {
		g.Error = undefined
	}
	return g
}
