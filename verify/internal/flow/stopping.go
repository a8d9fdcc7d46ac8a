package flow

// What the true test error says about stopping, among the times that were evaluated.

import (
	"context"
	"math"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

// Factors on the root of the test error: those that count as the same, as a rise, and as
// the edge of the plateau.
const sameError, risenError, plateauError = 1 + 1e-15, 1.1, 2

// Stopping has indices of times; verify.Stopping explains them.
type Stopping struct {
	Best, PlateauFrom, PlateauUntil, Final int
	// Rises says that the final error is clearly above the best, and FromInput that it is
	// so only through singular values at rounding level.
	Rises, FromInput bool
}

// hasRisen reports whether a mean squared error is over factor² times another,
// and by more than the floor.
func hasRisen(from, to precision.Ball, factor float64, floor precision.Bound) bool {
	return from.MaxAbs().Mul(precision.BoundOf(factor * factor)).Add(floor).Less(to.MinAbs())
}

// Stopping needs a test set, and the number of singular values at rounding level.
func (r *Reference) Stopping(ctx context.Context, belowRounding int) (Stopping, error) {
	order, errs := r.inTimeOrder(), r.TestScores.Errors
	floor := r.TestFloor(trajectory.AccuracyOf(r.Digits))
	best := 0 // the earliest of those that are the same
	for i, k := range order {
		if hasRisen(errs[k], errs[order[best]], sameError, floor) {
			best = i
		}
	}
	least := errs[order[best]]
	from, until := best, best
	for from > 0 && !hasRisen(least, errs[order[from-1]], plateauError, floor) {
		from--
	}
	for until+1 < len(order) && !hasRisen(least, errs[order[until+1]], plateauError, floor) {
		until++
	}
	s := Stopping{Best: order[best], PlateauFrom: order[from], PlateauUntil: order[until], Final: order[len(order)-1]}
	s.Rises = hasRisen(least, errs[s.Final], risenError, floor)
	if !s.Rises || belowRounding == 0 {
		return s, nil
	}
	var ends []trajectory.Coefficients
	for _, m := range r.Modes.ByTarget() {
		path, err := m.Path(ctx, r.Dynamics, r.clock(r.Times)[s.Final:s.Final+1], m.Rank()-belowRounding)
		if err != nil {
			return s, err
		}
		ends = append(ends, path.Coefficients)
	}
	scores, err := r.score(ctx, ends, *r.Test, silent)
	s.FromInput = err == nil && !hasRisen(least, scores.Errors[0], risenError, floor)
	return s, err
}

// Growth has estimates; verify.Growth explains them.
type Growth struct{ Output, Error, Bound, Theorem float64 }

const (
	// flowSupremum is the largest value of (1 − exp(−x²))/x, rounded up.
	flowSupremum = 0.6381726863389516
	// failureChance is the δ of the theorems.
	failureChance = 0.05
)

// Growth measures the curve against √t, given the index of the best time. It is nil if
// the path never moves at a finite time.
func (r *Reference) Growth(best int) *Growth {
	scores, times := r.TestScores, r.approxClock(r.Times)
	rate := r.Modes.Rate(r.Dynamics).MaxAbs()
	root := func(square precision.Ball) precision.Bound { return square.MaxAbs().Sqrt() }
	perRootTime := func(size precision.Bound, t float64) float64 {
		return size.Div(precision.BoundOf(t).Mul(rate).Sqrt()).Float64()
	}
	g := &Growth{Error: -1}
	for k, t := range times {
		if t > 0 && !math.IsInf(t, 0) {
			g.Output = max(g.Output, perRootTime(root(scores.Outputs[k]), t))
		}
		if t > times[best] && !math.IsInf(t, 0) {
			g.Error = max(g.Error, perRootTime(root(scores.Errors[k]).SubDown(root(scores.Errors[best])), t-times[best]))
		}
	}
	if g.Output == 0 {
		return nil
	}
	if g.Error < 0 {
		g.Error = math.NaN()
	}
	supremum := flowSupremum
	if speeds, _ := r.Modes.Speeds(r.Dynamics); r.Steps && speeds[0].Float64() > 1 {
		supremum = math.Sqrt2
	} else if r.Steps {
		supremum = 1
	}
	g.Bound = root(r.Train.MeanSquare(audit.ErrorBits)).Mul(scores.FeatureRMS).Float64() * supremum

	largest := scores.FeatureMax.Max(r.Train.LargestTarget()).Max(r.Test.LargestTarget())
	withSlack := func(rms precision.Bound, draws int) precision.Bound {
		slack := precision.BoundOf(math.Sqrt(math.Log(2/failureChance) / (2 * float64(draws))))
		return rms.Mul(rms).Add(largest.Mul(largest).Mul(slack)).Sqrt()
	}
	targets := withSlack(root(r.Test.MeanSquare(audit.ErrorBits)), r.Train.X.Rows)
	g.Theorem = targets.Mul(withSlack(scores.FeatureRMS, r.Train.X.Cols)).Float64()
	return g
}
