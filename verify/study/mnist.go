package study

// Figure 1 of Ma, Wu and E.

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify"
)

const (
	whitePixel = 255
	// goodMSE is the dashed line of Figure 1b.
	goodMSE = 0.05
)

// prepareMNIST keeps the zeros and ones.
func prepareMNIST(s *Settings, all *Data) (_ *Data, err error) {
	if all == nil || all.TestX == nil {
		return nil, errors.New("the study mnist needs data: the images and labels of a training set and a test set")
	}
	var d Data
	if d.X, d.Y, err = zerosAndOnes("training", all.X, all.Y); err != nil {
		return nil, err
	}
	if d.TestX, d.TestY, err = zerosAndOnes("test", all.TestX, all.TestY); err != nil {
		return nil, err
	}
	s.M = orderedSet(s.M, widths(s.N, 20, 50, 90, 100, 110, 200))
	return &d, d.fit(s)
}

func zerosAndOnes(which string, images *mat.Dense, labels []float64) (*mat.Dense, []float64, error) {
	var rows []int
	notPixel := func(x float64) bool { return x < 0 || x > whitePixel || x != math.Trunc(x) }
	for i, label := range labels {
		if label != 0 && label != 1 {
			continue
		}
		if rows = append(rows, i); slices.ContainsFunc(images.RawRowView(i), notPixel) {
			return nil, nil, fmt.Errorf("%s image %d has a pixel that is not a whole number from 0 to %d", which, i+1, whitePixel)
		}
	}
	if rows == nil {
		return nil, nil, fmt.Errorf("no %s image has the label 0 or 1, which are the classes to tell apart", which)
	}
	x, y := pickRows(images, labels, rows)
	return x, y, nil
}

// scaledPixels divides the images by 255, exactly.
func scaledPixels(images *mat.Dense) verify.Data {
	var shades [whitePixel + 1]*big.Rat
	for i := range shades {
		shades[i] = big.NewRat(int64(i), whitePixel)
	}
	d := verify.Data{Dense: new(mat.Dense), UseExact: true}
	d.Apply(func(_, _ int, pixel float64) float64 {
		d.Exact = append(d.Exact, shades[int(pixel)])
		return pixel / whitePixel
	}, images)
	return d
}

func mnist(s Settings, data *Data) design {
	var trials []*trial
	for _, m := range s.M {
		trials = append(trials, mnistTrial(s, data, m))
	}
	return design{trials, func(f *Findings) {
		f.Input.Exact = true
		f.addSummaries("widths", "m", trials, "mse_1e6_steps", "mse_1e8_steps", "mse_min_norm", "smallest_eigenvalue",
			"mse_1e4_steps", "mse_1e5_steps", "mse_1e7_steps", "best_mse", "best_at", "condition", "rank")
		square := keep(trials, func(t *trial) bool { return t.x == float64(s.N) })
		f.addCurves("descent", "steps", square, "test_mse", "svd_digits", "gram_digits", "svd_test_digits", "gram_test_digits")
		f.judgeMNIST(find(trials, "", float64(s.N)), keep(trials, func(t *trial) bool { return t.x != float64(s.N) }))
	}}
}

func mnistTrial(s Settings, all *Data, m int) *trial {
	steps := timeGrid(0, 8, 1)
	if m == s.N {
		steps = timeGrid(0, 14, 1, 2, 5)
	}
	return &trial{
		name: fmt.Sprintf("m%d", m), x: float64(m), along: steps, seeds: s.Seeds, cost: pathCost(s.N, m, s.TestRows, len(steps)+100),
		measure: func(ctx context.Context, seed uint64, o verify.Options) (outcome, error) {
			data := all.draw(s, seed)
			options := data.options(o, &verify.RandomFeatures{Kind: "relu", Width: m, Seed: seed, Bias: true}, steps)
			if options.Steps, options.Test = true, scaledPixels(data.TestX); m == s.N {
				addRoutes(&options, s.N, m)
			}
			path, err := verify.Flow(ctx, scaledPixels(data.X), column(data.Y), options)
			if err != nil {
				return outcome{}, err
			}
			return measureDescent(path, steps), nil
		},
	}
}

func measureDescent(path *verify.Trajectory, steps []float64) outcome {
	o, errs := newOutcome(path.Reference.Proof), testErrors(path)
	from, until := math.NaN(), math.NaN()
	for k, mse := range errs {
		if o.add("test_mse", mse); mse < goodMSE && !math.IsInf(steps[k], 0) {
			if until = steps[k]; math.IsNaN(from) {
				from = until
			}
		}
	}
	for exponent := 4; exponent <= 8; exponent++ {
		o.add(fmt.Sprintf("mse_1e%d_steps", exponent), errs[slices.Index(steps, math.Pow10(exponent))])
	}
	o.add("mse_min_norm", errs[len(errs)-1])
	o.add("best_mse", float64(path.Stopping.BestError))
	o.add("best_at", float64(path.Stopping.BestTime))
	o.add("good_from", from)
	o.add("good_until", until)
	o.addDesign(path)
	o.addRouteDigits(path, 0)
	return o
}

func (f *Findings) judgeMNIST(square *trial, others []*trial) {
	peak, elsewhere := square.get("mse_min_norm"), largest(others, "mse_min_norm")
	f.judge(Claim{
		Name: "peak", Source: "Fig. 1a", Statement: "The minimum-norm test error peaks at m = n",
		Criterion: "its median is over 3 times that of the largest at any other m",
	}, holdsIf(peak.median() > 3*elsewhere.median()), peak.as("MSE"), elsewhere.as("elsewhere"))

	dip, next := square.get("smallest_eigenvalue"), smallest(others, "smallest_eigenvalue")
	f.judge(Claim{
		Name: "eigenvalue", Source: "Fig. 1a", Statement: "The smallest eigenvalue dips there",
		Criterion: "its median is under a tenth of that of the smallest at any other m",
	}, holdsIf(dip.median() < next.median()/10), dip.as("λ"), next.as("elsewhere"))

	from, until := square.get("good_from"), square.get("good_until")
	if f.Settings.N != paperSamples {
		from = nil // the level 0.05 belongs to the paper's size
	}
	f.judge(Claim{
		Name: "plateau", Source: "Fig. 1b", Statement: "At m = n = 500 the test error stays below 0.05 for very long",
		Criterion: "the last step below 0.05 is over 1000 times the first, in the median",
	}, holdsIf(until.over(from).median() > 1000), from.as("from step"), until.as("until"))

	early, late := square.get("mse_1e6_steps"), square.get("mse_1e8_steps")
	f.judge(Claim{
		Name: "washed-out", Source: "Fig. 1c", Statement: "After 1e6 steps the peak is a small bump, and it shows by 1e8",
		Criterion: "at m = n the median error after 1e6 steps is under a tenth of the peak, and after 1e8 over twice as large",
	}, holdsIf(early.median() < peak.median()/10 && late.median() > 2*early.median()), early.as("MSE: 1e6"), late.as("1e8"))
}
