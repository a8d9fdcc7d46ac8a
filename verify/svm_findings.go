package verify

import "context"

// SVMFindings holds the findings of the audit svm. Points are numbered from 0, in
// the order of the rows that were kept and have weight.
type SVMFindings struct {
	Header
	Kernel KernelInfo `json:"kernel"`
	// C bounds α. It is null for the hard margin.
	C Number `json:"c"`
	// ClassWeights multiplies it for each of Classes, and Weighted says that each point's
	// own weight does too.
	ClassWeights []Number `json:"class_weights,omitempty"`
	Weighted     bool     `json:"weighted,omitempty"`
	// Tolerance is the KKT violation at which the SMO routes stop.
	Tolerance Number `json:"tolerance"`
	// Classes names the class −1 and the class +1, and Labels has each point's ±1. With
	// more than two classes they rise, and Labels has each point's place among them, from 0.
	Classes []string `json:"classes"`
	Labels  []int    `json:"labels"`
	// Rows has each point's row, from 0, if some rows have the weight 0.
	Rows []int `json:"rows,omitempty"`
	// Scaling says what was done to the features. Centered says that it took off their
	// means, and Standardized that it divided by their deviations too.
	Scaling      Scaling `json:"scaling,omitempty"`
	Centered     bool    `json:"centered"`
	Standardized bool    `json:"standardized"`
	// TestRows counts the points of the test set.
	TestRows int `json:"test_rows"`

	// With more than two classes, Reference and each route's Answer sum up the Pairs:
	// the objective is their sum, counts of α are totals, each error is the worst, and
	// predictions are by vote. They have no α, w or bias.
	Reference SVMReference `json:"reference"`
	Routes    []SVMRoute   `json:"routes"`
	Pairs     []SVMPair    `json:"pairs,omitempty"`
	// Remedies are changes that were run on this input because SMO lost digits.
	Remedies []SVMRemedy `json:"remedies,omitempty"`
}

// SVMPair is the problem of two classes, among more. Its points are numbered from 0 in
// the order of Points.
type SVMPair struct {
	// Classes names the class −1 and the class +1. Points lists theirs, and Labels has their ±1.
	Classes []string `json:"classes"`
	Points  []int    `json:"points"`
	Labels  []int    `json:"labels"`
	// C is null for the hard margin.
	C         Number       `json:"c"`
	Reference SVMReference `json:"reference"`
	// Routes has those that gave an answer, with only their names, precisions and answers.
	Routes []SVMRoute `json:"routes"`
}

// Uniqueness is what was proved about a value being the only optimal one.
type Uniqueness string

// The outcomes of a test for uniqueness.
const (
	Unique              Uniqueness = "unique"
	NotUnique           Uniqueness = "not unique"
	UniquenessUndecided Uniqueness = "undecided"
)

// SVMReference is one proved optimum. If it is not certified, it has no values.
type SVMReference struct {
	Proof
	// Objective is the minimum of ½ Σ αᵢαⱼyᵢyⱼK(xᵢ,xⱼ) − Σ αᵢ.
	Objective Enclosure `json:"objective,omitzero"`
	// Bias is b in f(x) = Σ αᵢyᵢK(xᵢ,x) + b. If it is not unique, it is the middle
	// of BiasRange, whose two entries are the least and the greatest optimal one.
	Bias      Enclosure   `json:"bias,omitzero"`
	BiasRange []Enclosure `json:"bias_range,omitempty"`
	// Alpha has an entry for each point. Copies of a point share as their bounds do.
	Alpha []Enclosure `json:"alpha,omitempty"`
	// Weights is w, for the linear kernel.
	Weights []Enclosure `json:"weights,omitempty"`
	// WeightNorm is ‖w‖ in feature space. Margin is 1/‖w‖, absent if w may be zero.
	WeightNorm Enclosure `json:"weight_norm,omitzero"`
	Margin     Enclosure `json:"margin,omitzero"`
	// Support lists the points whose α is proved positive. Free of them are proved
	// to have α < C, and Capped to have α = C.
	Support []int `json:"support,omitempty"`
	Free    int   `json:"free"`
	Capped  int   `json:"capped"`
	// Ties counts the points that lie on the margin with α at a bound, or, unless
	// Rational, may do so.
	Ties int `json:"ties"`
	// Rational says that the KKT conditions were checked in exact arithmetic.
	Rational bool `json:"rational"`
	// AlphaUnique is about Alpha, SumsUnique about its sums over the copies of each
	// point, and BiasUnique about Bias. The objective and w are always unique.
	AlphaUnique Uniqueness `json:"alpha_unique,omitempty"`
	SumsUnique  Uniqueness `json:"alpha_sums_unique,omitempty"`
	BiasUnique  Uniqueness `json:"bias_unique,omitempty"`
	// Unresolved counts the values that are enclosed around zero but not proved zero.
	Unresolved int `json:"unresolved"`
	// Misclassified and TestMisclassified count the points that it gets wrong.
	Misclassified     int `json:"misclassified"`
	TestMisclassified int `json:"test_misclassified"`
}

// The causes of an SVM route's loss of digits, besides CauseForming.
const (
	CauseTolerance  Cause = "tolerance"  // stopping early: running on gains a digit or more
	CauseIterations Cause = "iterations" // the cap on iterations
	CauseRounding   Cause = "rounding"   // what is left when the tolerance is not to blame
)

// SVMRoute is how one route fared. Its model is evaluated without rounding. The
// caller's own result is the route "result".
type SVMRoute struct {
	Name string `json:"name"`
	// Algorithm says in words what was run.
	Algorithm string    `json:"algorithm"`
	Precision Precision `json:"precision"`
	// Verdict is set for a result.
	Verdict *Judgement `json:"verdict,omitempty"`
	// Error says why the route gave no answer.
	Error string `json:"error,omitempty"`
	// Iterations and Stop ("converged", "stalled" or "capped") are set for SMO.
	Iterations int    `json:"iterations,omitempty"`
	Stop       string `json:"stop,omitempty"`
	// Answer is absent if the route failed or the reference is not certified.
	Answer *SVMAnswer `json:"answer,omitempty"`
	// RunOn is what SMO reached when it went on with no tolerance.
	RunOn *SVMRunOn `json:"run_on,omitempty"`
	// Cause is why the answer has fewer than TrustDigits digits, if that is known.
	Cause Cause `json:"cause,omitempty"`
	// NotChecked lists what a result left out.
	NotChecked []string `json:"not_checked,omitempty"`
}

// SVMAnswer compares a model with the optimum.
type SVMAnswer struct {
	// Digits is what the larger of WeightError and DecisionError leaves.
	Digits Number   `json:"digits"`
	Alpha  []Number `json:"alpha"`
	// AlphaErrors has each α's relative error, with the copies of a point summed. An
	// α that is zero is judged against the largest, and one that may be zero has null.
	// Absent if the sums are not proved unique.
	AlphaErrors []Number `json:"alpha_errors,omitempty"`
	Bias        Number   `json:"bias"`
	// BiasError is the distance to the nearest optimal bias, relative to that, or
	// to 1 if that is zero. It is null if that may be zero.
	BiasError Number `json:"bias_error"`
	// WeightError is ‖ŵ − w‖/‖w‖ in feature space; ‖ŵ‖·max‖φ(x)‖ if w is zero, and null
	// if it may be.
	WeightError Number `json:"weight_error"`
	// DecisionError is the largest |f̂ − f|/max(|f|, 1) on the training set.
	DecisionError Number `json:"decision_error"`
	// Objective is the model's, and ObjectiveError its relative error.
	Objective      Number `json:"objective"`
	ObjectiveError Number `json:"objective_error"`
	// KKTViolation is the most by which y·f̂ − 1 has the wrong sign for its α.
	KKTViolation Number `json:"kkt_violation"`
	// ConditionError is the largest relative change that a point needs to meet its
	// optimality condition: |y·f̂ − 1|/(|f̂| + 1) to reach the margin or, if that is less,
	// |Δα|·max(|K(x,x)|, 1/max|α|) for its α to reach a bound. A verdict counts its digits.
	ConditionError *Number `json:"condition_error,omitempty"`
	// EqualityResidual is Σyα, and BoxViolation the furthest that an α lies outside [0, C].
	EqualityResidual Number `json:"equality_residual"`
	BoxViolation     Number `json:"box_violation"`
	// DualityGap is the primal objective less the dual's value. It is null for a
	// hard margin that the model does not attain, and negative only if α is infeasible.
	DualityGap Number `json:"duality_gap"`
	// BackwardError is the largest violation of a KKT condition or a constraint,
	// relative to the size of the terms summed, in units of ε.
	BackwardError Number `json:"backward_error"`
	// Gained and Lost list the support vectors that only the model has, and that
	// only the reference has.
	Gained []int `json:"support_gained,omitempty"`
	Lost   []int `json:"support_lost,omitempty"`
	// Training and Test compare the predictions.
	Training Predictions  `json:"training"`
	Test     *Predictions `json:"test,omitempty"`
}

// Predictions compares a model's classes with the optimum's. A decision value of
// exactly 0 predicts +1.
type Predictions struct {
	// Flipped lists the points where they are proved to differ.
	Flipped []int `json:"flipped,omitempty"`
	// Undecided counts those where a decision value is too near 0 to tell.
	Undecided int `json:"undecided"`
	// Misclassified counts the points that the model is proved to get wrong.
	Misclassified int `json:"misclassified"`
}

// SVMRunOn is SMO's answer with the stopping tolerance out of the way. Unless it
// was capped, the error that is left is rounding.
type SVMRunOn struct {
	Iterations  int    `json:"iterations"`
	Stop        string `json:"stop"`
	Digits      Number `json:"digits"`
	WeightError Number `json:"weight_error"`
}

// SVMRemedy is a change that was run on this input, and what one route then gave
// against the changed problem's own reference.
type SVMRemedy struct {
	// Change says what was done, and Flags repeats it from the command line.
	Change string `json:"change"`
	Flags  string `json:"flags"`
	// ChangesProblem says that the true classifier is then another one.
	ChangesProblem bool   `json:"changes_problem"`
	Route          string `json:"route"`
	// Digits is at the same tolerance, and RunOnDigits with none. They are null if
	// the route failed.
	Digits      Number `json:"digits"`
	RunOnDigits Number `json:"run_on_digits"`
	Iterations  int    `json:"iterations"`
	Stop        string `json:"stop,omitempty"`
	// Flips counts the training points at which the prediction of a pair is proved to flip.
	Flips int `json:"flips"`
}

// With returns the findings with one more result, judged on the same proof. It leaves
// f as it is, so one proof can judge any number of results.
func (f *SVMFindings) With(ctx context.Context, result SVMResult) (*SVMFindings, error) {
	return with(ctx, f, result)
}

func (f *SVMFindings) routeSummaries() (list []routeSummary) {
	for _, r := range f.Routes {
		summary := routeSummary{name: r.Name, precision: r.Precision, verdict: r.Verdict}
		if r.Answer != nil {
			summary.digits = []Number{r.Answer.Digits}
		}
		list = append(list, summary)
	}
	return list
}
