package study

// Figures 2 to 5 of Ma, Wu and E.

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/truedigits/truedigits/verify"
)

func deterioration(s Settings, _ *Data) design {
	var trials []*trial
	for _, kind := range s.Features {
		for _, m := range append([]int{floorRoot(s.N)}, widths(s.N, 50, 90, 100, 110, 200, 800)...) {
			trials = append(trials, pathTrial(s, kind, m))
		}
		if kind == s.Features[0] { // one such cell costs as much as all the others
			widest := s
			widest.Seeds, widest.TestRows = (s.Seeds+4)/5, min(s.TestRows, s.N)
			trials = append(trials, pathTrial(widest, kind, s.N*s.N))
		}
	}
	return design{trials, func(f *Findings) {
		square := keep(trials, func(t *trial) bool { return t.x == 1 })
		f.addSummaries("widths", "m_over_n", trials, "condition", "best_rmse", "final_over_best", "settled_at",
			"best_at", "final_rmse", "final_norm", "plateau_from", "plateau_until", "rank")
		f.addCurves("paths", "t", trials, "test_rmse", "train_rmse", "norm", "rise")
		f.addCurves("routes", "t", square, "svd_digits", "gram_digits", "svd_test_digits", "gram_test_digits")
		f.judgePlateau(square[0])
		f.judgeWidths(trials, s)
		for _, kind := range s.Features {
			f.judgeEnvelope(trials, kind)
		}
		f.judgeTheorems(trials, square[0])
	}}
}

func floorRoot(n int) int { return int(math.Sqrt(float64(n))) }

func pathTrial(s Settings, kind string, m int) *trial {
	times := timeGrid(0, 13, 1, 2, 5)
	switch {
	case m == s.N:
		times = timeGrid(0, 18, 1, 2, 5)
	case m > 8*s.N:
		times = timeGrid(1, 8, 1)
	case m > 2*s.N:
		times = timeGrid(0, 9, 1, 2, 5)
	}
	return &trial{
		Case: Case{Kind: kind, M: m}, name: fmt.Sprintf("%s-m%d", kind, m), x: float64(m) / float64(s.N), along: times,
		seeds: s.Seeds, cost: pathCost(s.N, m, s.TestRows, len(times)),
		measure: func(ctx context.Context, seed uint64, o verify.Options) (outcome, error) {
			data := sphereData(s, s.D[0], seed)
			options := data.options(o, &verify.RandomFeatures{Kind: kind, Width: m, Seed: seed}, times)
			if m == s.N {
				options.Modes = floorRoot(s.N)
				addRoutes(&options, s.N, m)
			}
			path, err := verify.Flow(ctx, data.X, column(data.Y), options)
			if err != nil {
				return outcome{}, err
			}
			result := measurePath(path, times)
			if m == s.N && s.Function == "one" {
				result.addTheorem3(path, s.D[0])
			}
			return result, nil
		},
	}
}

func measurePath(path *verify.Trajectory, times []float64) outcome {
	o, errs := newOutcome(path.Reference.Proof), testErrors(path)
	for k := range errs {
		errs[k] = math.Sqrt(errs[k])
	}
	best, last := slices.Index(times, float64(path.Stopping.BestTime)), len(times)-1
	settled, envelope := 0, 0.0
	for k, point := range path.Reference.Times {
		o.add("test_rmse", errs[k])
		o.add("train_rmse", math.Sqrt(max(midpoint(point.TrainError), 0)))
		o.add("norm", midpoint(point.Norm))
		rise := 0.0
		if k > best {
			rise = max(errs[k]-errs[best], 0)
			envelope = max(envelope, rise/math.Sqrt(times[k]))
		}
		o.add("rise", rise)
		if math.Abs(errs[k]-errs[last]) > 0.1*errs[last] {
			settled = k + 1
		}
	}
	o.addDesign(path)
	o.addRouteDigits(path, 0)
	o.add("best_rmse", errs[best])
	o.add("best_at", times[best])
	o.add("final_rmse", errs[last])
	o.add("final_norm", o.at("norm", last))
	o.add("final_over_best", errs[last]/errs[best])
	o.add("settled_at", times[settled])
	o.add("plateau_from", float64(path.Stopping.PlateauFrom))
	o.add("plateau_until", float64(path.Stopping.PlateauUntil))
	o.add("plateau_decades", math.Log10(min(float64(path.Stopping.PlateauUntil), times[last-1])/float64(path.Stopping.PlateauFrom)))
	o.add("envelope", envelope)
	if g := path.Growth; g != nil {
		o.add("theorem_constant", float64(g.Theorem))
		o.add("output_over_bound", float64(g.Output/g.Theorem))
		o.add("rise_over_bound", float64(g.Error/g.Theorem))
	}
	return o
}

// judgePlateau judges Figure 2, the path at m = n.
func (f *Findings) judgePlateau(square *trial) {
	rise, decades, from := square.get("final_over_best"), square.get("plateau_decades"), square.get("plateau_from")
	f.judge(Claim{
		Name: "plateau", Source: "Fig. 2", Statement: "At m = n the test error falls, stays low for long, then rises",
		Criterion: "in the median it stays within twice its best for 2 decades of t, and ends over 3 times its best",
	}, holdsIf(decades.median() >= 2 && rise.median() > 3), decades.as("decades low"), rise.as("final/best"))
	if f.Settings.N != paperSamples || f.Settings.D[0] != 10 || square.Kind != "relu" {
		from = nil // the paper gives times for its own size only
	}
	until := square.get("plateau_until")
	f.judge(Claim{
		Name: "times", Source: "Fig. 2", Statement: "It is low from t ≈ 1e1 to 1e6, at n = 500 and d = 10",
		Criterion: "the median ends of the plateau are within a factor 10 of these",
	}, holdsIf(within(10, from.median(), 1e1) && within(10, until.median(), 1e6)), from.as("from"), until.as("until"))
	svd, gram := square.where("svd_test_digits", math.Inf(1)), square.where("gram_test_digits", math.Inf(1))
	f.judge(Claim{
		Name: "real", Source: "Fig. 2", Statement: "Float64 shows the true rise",
		Criterion: "both routes give a correct digit of the final test error, in the median",
	}, holdsIf(min(svd.median(), gram.median()) >= 1), svd.as("digits: svd"), gram.as("gram"))
}

// judgeWidths judges Figure 3, the paths away from m = n.
func (f *Findings) judgeWidths(trials []*trial, s Settings) {
	at := func(m int) *trial { return find(trials, s.Features[0], float64(m)/float64(s.N)) }
	narrow, wide := at(floorRoot(s.N)).get("final_over_best"), at(s.N*s.N).get("final_over_best")
	f.judge(Claim{
		Name: "extremes", Source: "Fig. 3", Statement: "No overfitting at m = √n or n²",
		Criterion: "the median final test error is within 10% of the best",
	}, holdsIf(max(narrow.median(), wide.median()) <= 1.1), narrow.as("final/best: √n"), wide.as("n²"))
	var settled []sample
	for _, m := range widths(s.N, 100, 110, 200) {
		settled = append(settled, at(m).get("settled_at"))
	}
	f.judge(Claim{
		Name: "slower", Source: "Fig. 3", Statement: "The worse the overfitting, the later it comes",
		Criterion: "the median time from which the error is within 10% of its final value falls from m = n to 1.1n to 2n",
	}, holdsIf(settled[0].median() > settled[1].median() && settled[1].median() > settled[2].median()),
		settled[0].as("t: m = n"), settled[1].as("1.1n"), settled[2].as("2n"))
}

// judgeEnvelope judges Figure 4 or 5. Some c always fits finitely many curves; the
// claim is that the catastrophic one at m = n needs hardly more than the others.
func (f *Findings) judgeEnvelope(trials []*trial, kind string) {
	near := keep(trials, func(t *trial) bool { return t.Kind == kind && t.x >= 0.5 && t.x <= 8 })
	all, others := largest(near, "envelope"), largest(keep(near, func(t *trial) bool { return t.x != 1 }), "envelope")
	f.judge(Claim{
		Name: "envelope-" + kind, Source: map[string]string{"relu": "Fig. 4", "indicator": "Fig. 5"}[kind],
		Statement: "One c·√t bounds the rise for all m (" + kind + ")",
		Criterion: "the least c for m from n/2 to 8n is at most 3 times the least c without m = n, in the median",
	}, holdsIf(all.over(others).median() <= 3), all.as("c"), others.as("without m = n"))
}
