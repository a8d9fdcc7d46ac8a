package study

// The caller's own grid across m ≈ n.

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify"
	"github.com/truedigits/truedigits/verify/internal/testmatrix"
)

// ownColumns is the kind of features that are m of the data's columns, drawn by the seed.
const ownColumns = "columns"

func prepareSweep(s *Settings, data *Data) (*Data, error) {
	s.M = orderedSet(s.M, widths(s.N, 25, 50, 75, 90, 95, 100, 105, 110, 125, 150, 200))
	if data == nil {
		return nil, nil
	}
	s.D, s.Function = nil, ""
	if _, cols := data.X.Dims(); slices.Contains(s.Features, ownColumns) && slices.Max(s.M) > cols {
		return nil, fmt.Errorf("m goes up to %d, but the data have %d columns; lower m, or use relu features", slices.Max(s.M), cols)
	}
	return data, data.fit(s)
}

func sweep(s Settings, data *Data) design {
	dims := s.D
	if data != nil {
		dims = []int{data.X.RawMatrix().Cols}
	}
	var trials []*trial
	for _, kind := range s.Features {
		for _, d := range dims {
			for _, m := range s.M {
				trials = append(trials, sweepTrial(s, data, Case{Kind: kind, D: d, M: m}))
			}
		}
	}
	return design{trials, func(f *Findings) {
		f.addSummaries("sweep", "m_over_n", trials, "condition", "test_rmse", "svd_digits", "gram_digits",
			"best_rmse", "svd_test_digits", "gram_test_digits", "smallest_eigenvalue", "rank")
		f.judgeSweep(slices.Collect(slices.Chunk(trials, len(s.M))))
	}}
}

// sweepTrial follows gradient descent, whose steps do not depend on the scale of the data.
func sweepTrial(s Settings, own *Data, c Case) *trial {
	steps := timeGrid(0, 12, 1)
	return &trial{
		Case: c, name: fmt.Sprintf("%s-d%d-m%d", c.Kind, c.D, c.M), x: float64(c.M) / float64(s.N),
		seeds: s.Seeds, cost: pathCost(s.N, c.M, s.TestRows, 3*len(steps)),
		measure: func(ctx context.Context, seed uint64, o verify.Options) (outcome, error) {
			var data Data
			if own == nil {
				data = sphereData(s, c.D, seed)
			} else {
				data = own.draw(s, seed)
			}
			features := &verify.RandomFeatures{Kind: c.Kind, Width: c.M, Seed: seed, Bias: own != nil}
			if c.Kind == ownColumns {
				columns := testmatrix.New(seed, "features").Perm(c.D)[:c.M]
				features, data.X, data.TestX = nil, pickColumns(data.X, columns), pickColumns(data.TestX, columns)
			}
			options := data.options(o, features, steps)
			options.Steps, options.Precision = true, s.Precision
			addRoutes(&options, s.N, c.M)
			path, err := verify.Flow(ctx, data.X, column(data.Y), options)
			if err != nil {
				return outcome{}, err
			}
			result := newOutcome(path.Reference.Proof)
			result.addDesign(path)
			result.addRouteDigits(path, len(steps)-1)
			result.add("test_rmse", math.Sqrt(float64(path.Stopping.FinalError)))
			result.add("best_rmse", math.Sqrt(float64(path.Stopping.BestError)))
			return result, nil
		},
	}
}

func pickColumns(x *mat.Dense, columns []int) *mat.Dense {
	picked := mat.NewDense(x.RawMatrix().Rows, len(columns), nil)
	picked.Apply(func(i, j int, _ float64) float64 { return x.At(i, columns[j]) }, picked)
	return picked
}

// judgeSweep judges the curves, each of which has a trial for every m in order.
func (f *Findings) judgeSweep(curves [][]*trial) {
	for _, c := range []struct{ name, quantity, statement string }{
		{"condition", "condition", "The condition number peaks near m = n"},
		{"peak", "test_rmse", "So does the minimum-norm test error"},
	} {
		peaks, offCentre := peaksOf(curves, c.quantity)
		f.judge(Claim{
			Name: c.name, Source: "Ma, Wu, E", Statement: c.statement,
			Criterion: "on each curve the median is largest within 10% of n, or at the m nearest to n; untested unless the grid has an m on either side of that",
		}, holdsIf(offCentre == 0), peaks.as("peak at m/n"), sample{float64(offCentre)}.as("curves that peak elsewhere"))
	}
	var svd, gram sample
	for _, curve := range curves {
		centre := curve[nearestSquare(curve)]
		svd, gram = append(svd, centre.get("svd_digits")...), append(gram, centre.get("gram_digits")...)
	}
	f.judge(Claim{
		Name: "gram", Source: "Martin", Statement: "The Gram matrix costs digits that the SVD keeps",
		Criterion: "at the m nearest to n, the route gram has at least one digit fewer than svd, in the median",
	}, holdsIf(gram.median() <= svd.median()-1), svd.as("digits: svd"), gram.as("gram"))
}

// nearestSquare returns the index of the trial whose m is nearest to n.
func nearestSquare(curve []*trial) int {
	return slices.Index(curve, slices.MinFunc(curve, func(a, b *trial) int { return cmp.Compare(math.Abs(a.x-1), math.Abs(b.x-1)) }))
}

// peaksOf returns the m/n at which each curve that crosses m = n is largest, and counts
// those that peak away from there.
func peaksOf(curves [][]*trial, quantity string) (peaks sample, offCentre int) {
	for _, curve := range curves {
		centre := nearestSquare(curve)
		if centre == 0 || centre == len(curve)-1 || math.IsNaN(curve[centre].get(quantity).median()) {
			continue
		}
		peak := slices.MaxFunc(curve, func(a, b *trial) int { return cmp.Compare(a.get(quantity).median(), b.get(quantity).median()) })
		if peaks = append(peaks, peak.x); peak != curve[centre] && (peak.x < 0.9 || peak.x > 1.1) {
			offCentre++
		}
	}
	return peaks, offCentre
}
