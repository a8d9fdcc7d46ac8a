package study

// Martin's Figure 1, and its counterpart for nonlinear kernels.

import (
	"context"
	"math"
	"math/big"
	"slices"

	"github.com/truedigits/truedigits/verify"
)

// gradedSize is the order of Martin's matrix, and the number of points of the kernels.
const gradedSize = 80

func martin(s Settings, _ *Data) design {
	graded := &trial{name: "graded", along: indices(gradedSize), seeds: s.Seeds, cost: 500_000, measure: measureGraded}
	kernels := []*trial{
		kernelPCATrial(s, verify.Kernel{Name: "rbf", Gamma: big.NewRat(1, 4)}),
		kernelPCATrial(s, verify.Kernel{Name: "poly", Gamma: big.NewRat(1, 8), Degree: 12}),
	}
	hard, translated, soft := hardMarginTrials(), translatedTrials(s), softMarginTrials(s)
	return design{slices.Concat([]*trial{graded}, kernels, hard, translated, soft), func(f *Findings) {
		f.Input.Exact = true
		f.addBreakdowns(graded)
		f.addCurves("graded", "index", []*trial{graded}, "true_value", "svd_value", "gram_value", "stored_value", "svd_cosine", "gram_cosine")
		f.addCurves("kernels", "index", kernels, "true_value", "gram_value")
		f.addSummaries("hard-margin", "m", slices.Concat(hard, translated), svmQuantities...)
		f.addSummaries("soft-margin", "c", soft, svmQuantities...)
		f.judgeGraded(graded, kernels)
		f.judgeSVM(hard, translated, soft)
	}}
}

// firstIndex returns the first j from 1 to n for which bad(j − 1), or NaN.
func firstIndex(n int, bad func(k int) bool) float64 {
	for k := range n {
		if bad(k) {
			return float64(k + 1)
		}
	}
	return math.NaN()
}

// addWrongFrom measures where a route's values are first off by more than 10% and 50%.
func (o outcome) addWrongFrom(route string) {
	for name, limit := range map[string]float64{"_off_10_percent_from": 0.1, "_off_50_percent_from": 0.5} {
		o.add(route+name, firstIndex(gradedSize, func(k int) bool {
			return !(math.Abs(o.at(route+"_value", k)/o.at("true_value", k)-1) <= limit)
		}))
	}
}

// measureGraded judges the routes against the exact matrix, whose singular values are 2⁻ʲ.
func measureGraded(ctx context.Context, seed uint64, options verify.Options) (outcome, error) {
	x, err := verify.Generate(ctx, verify.MatrixRecipe{Kind: "graded", Rows: gradedSize, Seed: seed, Exact: true})
	if err != nil {
		return outcome{}, err
	}
	x.UseExact, options.Routes = true, comparedRoutes
	audit, err := resolved(verify.SVD(ctx, x, verify.SpectrumOptions{Options: options}))
	if err != nil {
		return outcome{}, err
	}
	o := newOutcome(audit.Reference.Proof)
	for k, value := range audit.Reference.Values {
		o.add("true_value", midpoint(value))
		o.add("stored_value", midpoint(audit.Rounding.Stored[k]))
	}
	o.addWrongFrom("stored")
	for _, r := range audit.Routes {
		worst := 0.0
		for _, c := range r.Values {
			o.add(r.Name+"_value", float64(c.Value))
			o.add(r.Name+"_cosine", math.Sqrt(max(1-float64(c.RightSin*c.RightSin), 0)))
			worst = max(worst, float64(c.AbsError))
		}
		o.addWrongFrom(r.Name)
		o.add(r.Name+"_vector_lost_from", firstIndex(gradedSize, func(k int) bool { return !(o.at(r.Name+"_cosine", k) >= 0.9) }))
		o.add(r.Name+"_largest_error", worst)
		o.add(r.Name+"_negative_eigenvalues", float64(r.SpuriousNegatives))
	}
	return o, nil
}

// kernelPCATrial measures σ = √λ of a kernel matrix, relative to the largest. As in the
// paper it is not centred. The points lie in a disc, so that the values fall fast.
func kernelPCATrial(s Settings, k verify.Kernel) *trial {
	return &trial{
		Case: Case{Kind: k.Name}, name: "kpca-" + k.Name, along: indices(gradedSize), seeds: s.Seeds, cost: 500_000,
		measure: func(ctx context.Context, seed uint64, options verify.Options) (outcome, error) {
			options.Routes = []string{"gram"}
			disc := spherePoints(seed, "samples", gradedSize, 4).Slice(0, gradedSize, 0, 2)
			audit, err := resolved(verify.KernelPCA(ctx, disc, verify.SpectrumOptions{Options: options, Kernel: k, NoCenter: true}))
			if err != nil {
				return outcome{}, err
			}
			o, top := newOutcome(audit.Reference.Proof), midpoint(audit.Reference.Values[0])
			for _, value := range audit.Reference.Values {
				o.add("true_value", math.Sqrt(midpoint(value)/top))
			}
			for _, c := range audit.Routes[0].Values {
				o.add("gram_value", math.Sqrt(max(float64(c.Value), 0)/top))
			}
			o.addWrongFrom("gram")
			if from := o.at("gram_off_10_percent_from", 0); from > 0 {
				o.add("lost_below", o.at("true_value", int(from)-1))
			}
			return o, nil
		},
	}
}

// addBreakdowns adds a table of where each route breaks down. "stored" is the exact SVD of the float64 matrix.
func (f *Findings) addBreakdowns(graded *trial) {
	table := Table{Name: "breakdown", Over: "n", Quantities: []string{
		"off_10_percent_from", "off_50_percent_from", "vector_lost_from", "largest_error", "negative_eigenvalues",
	}}
	for _, route := range []string{"gram", "svd", "stored"} {
		row := Row{Case: Case{Kind: route}, X: gradedSize}
		for _, quantity := range table.Quantities {
			row.Values = append(row.Values, graded.get(route+"_"+quantity).spread())
		}
		table.Rows = append(table.Rows, row)
	}
	f.Tables = append(f.Tables, table)
}

func (f *Findings) judgeGraded(graded *trial, kernels []*trial) {
	gram, svd := graded.get("gram_off_10_percent_from"), graded.get("svd_off_10_percent_from")
	f.judge(Claim{
		Name: "half", Source: "Fig. 1a", Statement: "XᵀX gives half as many singular values as the SVD",
		Criterion: "the first index that is off by 10% is within 20% of half the SVD's, in the median",
	}, holdsIf(within(1.2, gram.over(svd).median(), 0.5)), gram.as("wrong from: gram"), svd.as("svd"))

	vectors := graded.get("gram_vector_lost_from")
	f.judge(Claim{
		Name: "vectors", Source: "Fig. 1b", Statement: "The vectors break down at the same point",
		Criterion: "the first cosine below 0.9 is within 2 places of the first wrong value, in the median",
	}, holdsIf(math.Abs(vectors.median()-gram.median()) <= 2), vectors.as("wrong from: gram"), graded.get("svd_vector_lost_from").as("svd"))

	worst := graded.get("gram_largest_error")
	f.judge(Claim{
		Name: "estimate", Source: "Eq. 12", Statement: "The error is about ε·σ₁²/σⱼ, up to 2²⁸",
		Criterion: "the largest error is within a factor 1000 of 2²⁸, in the median",
	}, holdsIf(within(1000, worst.median(), 0x1p28)), worst.as("largest error"))

	rbf, poly, root := kernels[0].get("lost_below"), kernels[1].get("lost_below"), math.Sqrt(verify.Float64.Epsilon())
	f.judge(Claim{
		Name: "kernels", Source: "§5.2", Statement: "Nonlinear kernels also lose what is below √ε·σ₁",
		Criterion: "the first σ/σ₁ that is off by 10% is within a factor 10 of √ε = 1.5e-8, in the median",
	}, holdsIf(within(10, rbf.median(), root) && within(10, poly.median(), root)), rbf.as("σ/σ₁: rbf"), poly.as("poly"))
}
