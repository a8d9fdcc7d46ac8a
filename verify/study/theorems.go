package study

// The theorems of Ma, Wu and E, in corrected form. Means over the test set stand for
// their expectations, so these are estimates.

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/truedigits/truedigits/verify"
)

// assumptionConstant returns the least C of Assumption 4.2 for the target ψ₁ = 1 on n
// samples, whose first part then holds with C = 0. The modes have the sign uᵀy ≥ 0.
func assumptionConstant(modes []verify.Mode, n int) float64 {
	root := math.Sqrt(float64(n))
	functions := make([][]float64, len(modes))
	for i, mode := range modes {
		functions[i] = floats.ScaleTo(make([]float64, len(mode.TestValues)), root/mode.Sigma, mode.TestValues)
	}
	mean := func(f, g []float64) float64 { return floats.Dot(f, g) / float64(len(f)) }
	floats.AddConst(-1, functions[0])
	worst := max(math.Abs(modes[0].Projection/root-1), math.Sqrt(mean(functions[0], functions[0])))
	for i := 1; i < len(modes); i++ {
		worst = max(worst, math.Abs(mean(functions[i], functions[i])-1))
		for j := 1; j < i; j++ {
			worst = max(worst, math.Abs(mean(functions[i], functions[j])))
		}
	}
	return root * worst
}

// addTheorem3 measures what the proof of Theorem 3 gives at m = n. With hᵢ = σᵢ/n,
//
//	error ≤ exp(−h₁²t) + (5C + 1 + 2√C·M·d(t))·n^(−1/4),  d(t) = min(√t, h_(⌊√n⌋+1)·t, 1/hₙ),
//
// provided that C < √n. M² is the mean square of a feature.
func (o outcome) addTheorem3(path *verify.Trajectory, dim int) {
	n := path.Input.Rows
	size := float64(n)
	h := func(i int) float64 { return midpoint(path.Reference.SingularValues[i-1]) / size }
	c, m := assumptionConstant(path.Modes, n), math.Sqrt(0.5)
	if path.Features.Kind == "relu" {
		m /= math.Sqrt(float64(dim))
	}
	least, closest := math.Inf(1), 0.0
	for k, point := range path.Reference.Times[:len(path.Reference.Times)-1] {
		t := float64(point.Time)
		d := min(math.Sqrt(t), h(floorRoot(n)+1)*t, 1/h(n))
		bound := math.Exp(-h(1)*h(1)*t) + (5*c+1+2*math.Sqrt(c)*m*d)/math.Pow(size, 0.25)
		least, closest = min(least, bound), max(closest, o.at("test_rmse", k)/bound)
	}
	o.add("assumption_constant", c)
	o.add("least_bound", least)
	o.add("error_over_bound", closest)
	c2 := 1 / (4 * h(1) * h(1))
	o.add("window_from", c2*math.Log(size))
	o.add("window_until", c2*math.Pow(size, 0.25))
}

func (f *Findings) judgeTheorems(trials []*trial, square *trial) {
	output, rise := pooled(trials, "output_over_bound"), pooled(trials, "rise_over_bound")
	f.judge(Claim{
		Name: "growth", Source: "Thm 1, Cor. 2", Statement: "The output and the error's rise stay below K·√t",
		Criterion: "neither exceeds its bound in any cell, with δ = 0.05 and the slack M²·√(log(2/δ)/2n) that Hoeffding's inequality gives",
	}, holdsIf(max(output.max(), rise.max()) <= 1), square.get("theorem_constant").as("K"), output.as("output/bound"), rise.as("rise/bound"))

	c, bound, root := square.get("assumption_constant"), square.get("least_bound"), math.Sqrt(float64(f.Settings.N))
	f.judge(Claim{
		Name: "assumption", Source: "Ass. 4.2", Statement: "The top modes are accurate to C/√n, with C < √n",
		Criterion: "the least such C is below √n in the median, for the target 1",
	}, holdsIf(c.median() < root), c.as("C"), sample{root}.as("√n"))

	standing := holdsIf(square.get("error_over_bound").max() <= 1)
	if standing == Holds && bound.median() >= 1 {
		standing = Vacuous
	}
	f.judge(Claim{
		Name: "bound", Source: "Thm 3", Statement: "A bound on the test error explains the plateau",
		Criterion: "the error never exceeds the corrected bound; vacuous if the bound stays above 1, the error of predicting 0",
	}, standing, bound.as("least bound"), square.get("best_rmse").as("best error"))

	// log n > n^(1/4) for 5 ≤ n ≤ 5503, which covers every n that the study takes.
	from, until := square.get("window_from"), square.get("window_until")
	standing = Untested
	if from.median() > until.median() {
		standing = Vacuous
	}
	f.judge(Claim{
		Name: "window", Source: "Cor. 4", Statement: "The error is small for c₂·log n ≤ t ≤ c₂·n^¼",
		Criterion: "vacuous if that window is empty, with c₂ = 1/(4h₁²)",
	}, standing, from.as("from"), until.as("until"))
}
