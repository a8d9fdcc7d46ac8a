package study

// Martin's section 6, and the question about the soft margin that ends his paper.

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify"
	"github.com/truedigits/truedigits/verify/internal/testmatrix"
)

// svmQuantities are correct digits: of w by each route, and of the worst α by the route kkt.
var svmQuantities = []string{"kkt_digits", "smo_digits", "smo_cache32_digits", "kkt_alpha_digits"}

// svmTrial audits a linear SVM with a tolerance near rounding. A nil cost is the hard margin.
func svmTrial(kind string, x float64, seeds int, cost *big.Rat, data func(seed uint64) (verify.Data, []string, error)) *trial {
	return &trial{
		Case: Case{Kind: kind}, name: fmt.Sprintf("svm-%s-%.0f", kind, x), x: x, seeds: seeds, cost: 100_000,
		measure: func(ctx context.Context, seed uint64, options verify.Options) (outcome, error) {
			points, labels, err := data(seed)
			if err != nil {
				return outcome{}, err
			}
			options.Routes = []string{"kkt", "smo", "smo-cache32"}
			audit, err := verify.SVM(ctx, points, labels, verify.SVMOptions{
				Options: options, Kernel: verify.Kernel{Name: "linear"}, C: cost, HardMargin: cost == nil,
				Tolerance: 1e-12, MaxIterations: 100_000, NoRemedies: true,
			})
			if err != nil {
				return outcome{}, err
			}
			return measureSVM(audit), nil
		},
	}
}

func measureSVM(audit *verify.SVMFindings) outcome {
	o := newOutcome(audit.Reference.Proof)
	addError := func(name string, relative verify.Number) {
		o.addDigits(name, verify.Number(-math.Log10(float64(relative))))
	}
	for i, r := range audit.Routes {
		answer := r.Answer
		if answer == nil {
			answer = &verify.SVMAnswer{WeightError: 1, AlphaErrors: []verify.Number{1}}
		}
		addError(svmQuantities[i], answer.WeightError)
		if r.Name == "kkt" && len(answer.AlphaErrors) > 0 {
			addError("kkt_alpha_digits", slices.Max(answer.AlphaErrors))
		}
	}
	return o
}

func hardMarginTrials() (trials []*trial) {
	for _, m := range []int{10, 20, 26, 40, 50, 60, 74, 75, 80} {
		trials = append(trials, svmTrial("original", float64(m), 1, nil, func(uint64) (verify.Data, []string, error) { return verify.MartinSVM(m) }))
	}
	return trials
}

func translatedTrials(s Settings) (trials []*trial) {
	for _, m := range []int{5, 10, 15, 20, 26, 40, 50} {
		trials = append(trials, svmTrial("translated", float64(m), s.Seeds, nil, func(seed uint64) (verify.Data, []string, error) {
			return verify.TranslatedMartinSVM(m, seed)
		}))
	}
	return trials
}

// farShift is added to each coordinate of the shifted points.
const farShift = 1e4

func softMarginTrials(s Settings) (trials []*trial) {
	for _, kind := range []string{"centred", "shifted"} {
		for _, c := range []int64{1, 1e3, 1e6, 1e9, 1e12} {
			trials = append(trials, svmTrial(kind, float64(c), s.Seeds, big.NewRat(c, 1), func(seed uint64) (verify.Data, []string, error) {
				points, labels := overlappingClasses(seed)
				if kind == "shifted" {
					points.Apply(func(_, _ int, x float64) float64 { return x + farShift }, points)
				}
				return verify.Data{Dense: points}, labels, nil
			}))
		}
	}
	return trials
}

// overlappingClasses returns 30 standard normal points in 3 dimensions, whose classes
// lie 1 apart along the first axis.
func overlappingClasses(seed uint64) (*mat.Dense, []string) {
	stream, points, labels := testmatrix.New(seed, "soft-margin"), mat.NewDense(30, 3, nil), make([]string, 30)
	for i := range labels {
		class := 2*(i%2) - 1
		labels[i] = strconv.Itoa(class)
		points.SetRow(i, []float64{stream.Normal() + float64(class)/2, stream.Normal(), stream.Normal()})
	}
	return points, labels
}

func (f *Findings) judgeSVM(hard, translated, soft []*trial) {
	const halfDigits = 8
	original := find(hard, "original", 80).get("kkt_alpha_digits")
	f.judge(Claim{
		Name: "svm", Source: "§6", Statement: "His SVM loses half the digits with any algorithm",
		Criterion: "at m = 80, LU on the KKT system gives some α at most 8 correct digits",
	}, holdsIf(original.median() <= halfDigits), original.as("digits of α by LU"))

	small, large := find(translated, "translated", 10).get("kkt_alpha_digits"), find(translated, "translated", 26).get("kkt_alpha_digits")
	f.judge(Claim{
		Name: "translated", Source: "§6", Statement: "Forming K can make an SVM unstable",
		Criterion: "with all points translated, which keeps α, LU gives no correct digit at m = 26, in the median",
	}, holdsIf(large.median() < 1), small.as("translated, digits: m = 10"), large.as("m = 26"))

	digits := func(kind string, c float64) sample { return find(soft, kind, c).get("kkt_digits") }
	mild, steep, shifted := digits("centred", 1), digits("centred", 1e12), digits("shifted", 1e6)
	f.judge(Claim{
		Name: "soft", Source: "§7", Statement: "The soft margin may be stable",
		Criterion: "given the true support set, LU keeps over 8 digits of w for every C and shift, in the median",
	}, holdsIf(min(mild.median(), steep.median(), shifted.median()) > halfDigits),
		mild.as("digits: C = 1"), steep.as("1e12"), shifted.as("1e6, shifted"))
}
