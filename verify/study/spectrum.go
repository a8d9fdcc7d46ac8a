package study

// Figures 6 and 7 of Ma, Wu and E.

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/verify"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/testmatrix"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

// eigenvalueDigits is all that the figures need. No route is measured against these
// values, and an audit's 30 digits would take several times as long.
const eigenvalueDigits = 6

func spectrum(s Settings, _ *Data) design {
	d, kernelMatrix, routes := s.D[0], kernelTrial(s), routesTrial(s)
	var grams, edges []*trial
	for _, m := range widths(s.N, 50, 100, 200, 800) {
		grams = append(grams, gramTrial(s, s.N, m))
	}
	for _, m := range widths(2*s.N, 50, 80, 90, 95, 100, 105, 110, 125, 200) {
		edges = append(edges, gramTrial(s, 2*s.N, m))
	}
	return design{slices.Concat([]*trial{kernelMatrix, routes}, grams, edges), func(f *Findings) {
		f.Operator = harmonics(d, s.N)
		constant := fitEdge(edges)
		f.addSummaries("edge", "m_over_n", edges, "smallest_eigenvalue", "predicted", "constant")
		f.addCurves("spectra", "index", slices.Concat([]*trial{operatorCurve(f.Operator, s.N), kernelMatrix}, grams), "eigenvalue")
		f.addSummaries("tails", "m_over_n", grams, "smallest_eigenvalue")
		f.addCurves("routes", "index", []*trial{routes}, "svd_digits", "gram_digits")
		f.judgeSpectra(kernelMatrix, grams)
		f.judgeEdge(edges, constant)
	}}
}

// kernelTrial proves the eigenvalues of K/n. The kernel arccos is 2d times the paper's.
func kernelTrial(s Settings) *trial {
	return &trial{
		Case: Case{Kind: "kernel"}, name: "kernel", along: indices(s.N), seeds: s.Seeds, cost: 3 * spectrumCost(s.N, s.N),
		measure: func(ctx context.Context, seed uint64, o verify.Options) (outcome, error) {
			o.Routes = []string{}
			audit, err := resolved(verify.KernelPCA(ctx, spherePoints(seed, "samples", s.N, s.D[0]),
				verify.SpectrumOptions{Options: o, Kernel: verify.Kernel{Name: "arccos"}, NoCenter: true}))
			if err != nil {
				return outcome{}, err
			}
			result := newOutcome(audit.Reference.Proof)
			for _, value := range audit.Reference.Values {
				result.add("eigenvalue", midpoint(value)/float64(2*s.D[0]*s.N))
			}
			return result, nil
		},
	}
}

// resolved passes on an audit, unless some of its values lack the digits that were asked for.
func resolved(audit *verify.Spectrum, err error) (*verify.Spectrum, error) {
	if err == nil && audit.Reference.Unresolved > 0 {
		err = fmt.Errorf("%w: %d values lie too low for the precision cap", verify.ErrNotProved, audit.Reference.Unresolved)
	}
	return audit, err
}

// reluFeatures returns a seed's n×m matrix Φ.
func reluFeatures(ctx context.Context, seed uint64, n, m, d int) trajectory.Design {
	points := exact.FromFloats(spherePoints(seed, "samples", n, d))
	return trajectory.Features(ctx, points, spherePoints(seed, "features", m, d), testmatrix.ReLU)
}

// routesTrial measures how much of the spectrum at m = n float64 gets right.
func routesTrial(s Settings) *trial {
	return &trial{
		name: "routes", along: indices(s.N), seeds: s.Seeds, cost: 3 * spectrumCost(s.N, s.N),
		measure: func(ctx context.Context, seed uint64, o verify.Options) (outcome, error) {
			o.Routes = comparedRoutes
			audit, err := resolved(verify.SVD(ctx, reluFeatures(ctx, seed, s.N, s.N, s.D[0]).Floats(ctx), verify.SpectrumOptions{Options: o}))
			if err != nil {
				return outcome{}, err
			}
			result := newOutcome(audit.Reference.Proof)
			for _, r := range audit.Routes {
				for _, c := range r.Values {
					result.addDigits(r.Name+"_digits", c.Digits)
				}
			}
			return result, nil
		},
	}
}

// gramTrial proves the nonzero eigenvalues of ΦΦᵀ/(mn), as the audit flow does.
func gramTrial(s Settings, n, m int) *trial {
	return &trial{
		Case: Case{Kind: "gram", M: m}, name: fmt.Sprintf("gram-n%d-m%d", n, m), x: float64(m) / float64(n),
		along: indices(min(n, m)), seeds: s.Seeds, cost: spectrumCost(n, m),
		measure: func(ctx context.Context, seed uint64, o verify.Options) (outcome, error) {
			phi, noTargets := reluFeatures(ctx, seed, n, m, s.D[0]), exact.FromFloats(column(make([]float64, n)))
			system, err := trajectory.NewSystem(ctx, trajectory.Sample{X: phi, Y: noTargets}, func(float64) {})
			if err != nil {
				return outcome{}, err
			}
			modes, err := system.Decompose(ctx, linalg.Options{Digits: eigenvalueDigits + 1, Progress: func(done float64) { o.Progress("", done) }})
			if err != nil {
				return outcome{}, err
			}
			result := newOutcome(verify.Proof{Digits: eigenvalueDigits, Bits: modes.Bits})
			for _, lambda := range modes.Lambdas {
				if lambda.Rad().Div(lambda.MinAbs()).Log10() > -eigenvalueDigits {
					return outcome{}, fmt.Errorf("%w: an eigenvalue lies too low for the precision cap", verify.ErrNotProved)
				}
				result.add("eigenvalue", lambda.Float64()/float64(m*n))
			}
			result.add("smallest_eigenvalue", result.at("eigenvalue", modes.Rank()-1))
			return result, nil
		},
	}
}

// operatorCurve lists the operator's n largest eigenvalues as if they had been measured once.
func operatorCurve(operator []Harmonic, n int) *trial {
	o := newOutcome(verify.Proof{})
	for _, h := range operator {
		value := midpoint(h.Eigenvalue)
		for k := 0.0; value > 0 && k < float64(h.Multiplicity) && len(o.Measures["eigenvalue"]) < n; k++ {
			o.add("eigenvalue", value)
		}
	}
	return &trial{Case: Case{Kind: "operator"}, along: indices(n), outcomes: []outcome{o}}
}

// edgeShape is the lower edge of the Marchenko–Pastur law as equation 53 scales it.
func edgeShape(ratio float64) float64 { return math.Pow(1-math.Sqrt(min(ratio, 1/ratio)), 2) }

// nearSquare reports whether m is within a quarter of n, but not n, where the edge is 0.
func nearSquare(t *trial) bool { return t.x != 1 && math.Abs(t.x-1) <= 0.25 }

// fitEdge adds equation 53's constant to each outcome, and the prediction from the
// median constant near m = n, which it returns.
func fitEdge(edges []*trial) float64 {
	derive := func(name string, quantity func(outcome, float64) float64) {
		for _, t := range edges {
			for _, o := range t.outcomes {
				if o.Measures != nil {
					o.add(name, quantity(o, edgeShape(t.x)))
				}
			}
		}
	}
	derive("constant", func(o outcome, shape float64) float64 { return o.at("smallest_eigenvalue", 0) / shape })
	constant := pooled(keep(edges, nearSquare), "constant").median()
	derive("predicted", func(_ outcome, shape float64) float64 { return constant * shape })
	return constant
}

func (f *Findings) judgeSpectra(kernelMatrix *trial, grams []*trial) {
	d := f.Settings.D[0]
	first := kernelMatrix.each(func(o outcome) float64 { return o.at("eigenvalue", 0) / midpoint(f.Operator[0].Eigenvalue) })
	second := kernelMatrix.each(func(o outcome) (mean float64) {
		for k := 1; k <= d; k++ {
			mean += o.at("eigenvalue", k) / float64(d)
		}
		return mean / midpoint(f.Operator[1].Eigenvalue)
	})
	f.judge(Claim{
		Name: "stages", Source: "Fig. 6", Statement: "The kernel matrix's large eigenvalues are the operator's",
		Criterion: "the first, and the mean of the next d, are within 10% of the operator's, in the median",
	}, holdsIf(within(1.1, first.median(), 1) && within(1.1, second.median(), 1)), first.as("ratio: degree 0"), second.as("degree 1"))

	wide, ratios := find(grams, "gram", 8), make(sample, f.Settings.Seeds)
	for seed := range ratios {
		var byIndex sample
		for k := range wide.along {
			byIndex = append(byIndex, wide.outcomes[seed].at("eigenvalue", k)/kernelMatrix.outcomes[seed].at("eigenvalue", k))
		}
		ratios[seed] = byIndex.median()
	}
	f.judge(Claim{
		Name: "wide", Source: "Fig. 6", Statement: "At m = 8n the Gram matrix has the kernel matrix's spectrum",
		Criterion: "the median ratio of their eigenvalues is within 20% of 1",
	}, holdsIf(within(1.2, ratios.median(), 1)), ratios.as("ratio"))

	tail := find(grams, "gram", 1).get("smallest_eigenvalue")
	elsewhere := smallest(keep(grams, func(t *trial) bool { return t.x != 1 }), "smallest_eigenvalue")
	f.judge(Claim{
		Name: "tail", Source: "Fig. 6", Statement: "Only at m = n does the spectrum have a tail towards 0",
		Criterion: "the smallest eigenvalue is over 100 times smaller than at n/2, 2n and 8n, in the median",
	}, holdsIf(elsewhere.over(tail).median() > 100), tail.as("smallest"), elsewhere.as("elsewhere"))

	printed := printedOverTrue(d)
	f.judge(Claim{
		Name: "formula", Source: "Thm 7", Statement: "Equation 38 gives the operator's largest eigenvalue",
		Criterion: "it is within 1% of the proved value",
	}, holdsIf(within(1.01, printed, 1)), sample{printed}.as("printed/true"))
}

func (f *Findings) judgeEdge(edges []*trial, constant float64) {
	var misfits sample
	for _, t := range keep(edges, nearSquare) {
		misfits = append(misfits, t.get("constant").median()/constant)
	}
	spread := misfits.spread()
	f.judge(Claim{
		Name: "edge", Source: "Fig. 7", Statement: "Near m = n the smallest eigenvalue follows Marchenko–Pastur",
		Criterion: "one constant in equation 53 fits the medians from m = 0.8n to 1.25n, but for m = n, within a factor 2",
	}, holdsIf(spread.Min >= 0.5 && spread.Max <= 2),
		sample{constant}.as("constant"), sample{float64(spread.Min)}.as("true/predicted from"), sample{float64(spread.Max)}.as("to"))
}
