package verify

import (
	"context"
	"math"
)

// Spectrum holds the findings of the audits svd, eig, pca and kpca.
type Spectrum struct {
	Header
	// Kernel is set by kpca.
	Kernel *KernelInfo `json:"kernel,omitempty"`
	// Pencil says that there is a mass matrix B, and the problem is Av = λBv.
	Pencil bool `json:"pencil,omitempty"`
	// Centered and Standardized say what was done to the data or the kernel.
	Centered     bool `json:"centered"`
	Standardized bool `json:"standardized"`
	// Ddof is 1 if the standard deviations are over rows − 1, and Unscaled lists the
	// columns, from 1, that were not divided by theirs.
	Ddof     int   `json:"ddof,omitempty"`
	Unscaled []int `json:"unscaled,omitempty"`

	Reference SpectrumReference `json:"reference"`
	// Rounding is set where the entries are known beyond the routes' precision.
	Rounding *Rounding       `json:"rounding,omitempty"`
	Routes   []SpectrumRoute `json:"routes"`
	// Remedies are changes that were run on this input because a route lost components.
	Remedies []Remedy `json:"remedies,omitempty"`
}

// KernelInfo records a kernel as it was used. Parameters that it lacks are null.
type KernelInfo struct {
	Name   string `json:"name"`
	Gamma  Number `json:"gamma"`
	Coef0  Number `json:"coef0"`
	Degree Number `json:"degree"`
	// Nu is set for "matern".
	Nu Number `json:"nu,omitzero"`
}

// SpectrumReference is the proved spectrum, largest value first.
type SpectrumReference struct {
	Proof
	// Rank is the number of nonzero values, or nil if it was not proved.
	Rank   *int        `json:"rank"`
	Values []Enclosure `json:"values"`
	// Unresolved counts the values that lie too low for the precision cap. They
	// are enclosed, but not to Digits digits, and most of them around zero.
	Unresolved int `json:"unresolved"`
	// MaxSin bounds the sine of the angle between each reference vector of a
	// resolved value and the true vector, or subspace if the value is repeated.
	MaxSin Number `json:"max_sin"`
	// Log10Condition is log₁₀ of the largest over the smallest nonzero |value|.
	Log10Condition Number `json:"log10_condition"`
	// Signs (eig, kpca) has the proved sign of each value: "+", "-", "0" or "?".
	Signs []string `json:"signs,omitempty"`
	// Definiteness (eig, kpca) is "positive definite", "positive semidefinite",
	// "indefinite", "indefinite at rounding level" (rounding the entries of a
	// semidefinite matrix could have given it), "negative definite",
	// "negative semidefinite" or "undecided".
	Definiteness string `json:"definiteness,omitempty"`
	// Sigmas (kpca) has √λ for each leading value that is proved not negative.
	Sigmas []Enclosure `json:"sigmas,omitempty"`
	// ExplainedVariance (pca) is σ²/(rows−1), and ExplainedRatio its share of the total.
	ExplainedVariance []Enclosure `json:"explained_variance,omitempty"`
	ExplainedRatio    []Number    `json:"explained_variance_ratio,omitempty"`
}

// Rounding shows what storing the exact entries in the routes' precision does
// to the spectrum before any algorithm has run.
type Rounding struct {
	Exact  []Enclosure `json:"exact"`
	Stored []Enclosure `json:"stored"`
	// RelErrors is |stored − exact| / |exact| for each value.
	RelErrors []Number `json:"rel_errors"`
	// TrustedValues counts the leading values that keep TrustDigits digits.
	TrustedValues int `json:"trusted_values"`
}

// Blame says whose fault a route's loss of digits is.
type Blame string

// The kinds of blame.
const (
	// BlameNone: every component is trusted.
	BlameNone Blame = "none"
	// BlameProblem: the route is backward stable, and what it lost is ill-conditioned.
	BlameProblem Blame = "problem"
	// BlameAlgorithm: a backward-stable route need not lose this much.
	BlameAlgorithm Blame = "algorithm"
)

// Cause is the step of a route that brings in an error.
type Cause string

// The steps, in the order in which they happen.
const (
	CauseInput   Cause = "input"   // rounding the entries to the route's precision
	CauseForming Cause = "forming" // centring, or forming the Gram or kernel matrix
	CauseSolver  Cause = "solver"  // the factorisation
)

// SpectrumRoute is how one route fared. The caller's own result is the route "result".
type SpectrumRoute struct {
	Name string `json:"name"`
	// Algorithm says in words what was run.
	Algorithm string    `json:"algorithm"`
	Precision Precision `json:"precision"`
	// Verdict is set for a result.
	Verdict *Judgement `json:"verdict,omitempty"`
	// Error says why the route gave no answer. It then has no Values.
	Error  string           `json:"error,omitempty"`
	Values []ComponentError `json:"values,omitempty"`
	// Indices has the place, from 1, of the true value that each of Values is compared
	// with. It is left out if those are the first.
	Indices []int `json:"indices,omitempty"`
	// ValuesAs is what a result gave in place of its values, such as "variance". Values has
	// them converted, but their Digits are those of the numbers given.
	ValuesAs string `json:"values_as,omitempty"`
	// BackwardError estimates, in units of ε‖A‖₂, the largest of the residuals'
	// 2-norms and the values' absolute errors.
	BackwardError Number `json:"backward_error"`
	// Orthogonality estimates ‖QᵀQ − I‖₂ in units of ε, for the worse set of vectors.
	Orthogonality Number `json:"orthogonality"`
	// SpuriousNegatives counts eigenvalues that the route found negative though
	// the true ones are not; for the Gram routes of svd and pca, those of XᵀX.
	SpuriousNegatives int `json:"negative_eigenvalues"`
	// TrustedValues counts the leading values with TrustDigits correct digits, and
	// TrustedComponents those whose vectors have them too. A true zero is judged
	// against the largest value, and a vector by ClusterSin.
	TrustedValues     int   `json:"trusted_values"`
	TrustedComponents int   `json:"trusted_components"`
	Blame             Blame `json:"blame,omitempty"`
	// Cause is the earliest step that by itself costs the first lost components
	// their digits, or else the step that moves them most. It is empty if none is
	// lost, or if the steps are not known.
	Cause Cause `json:"cause,omitempty"`
	// NotChecked lists what a result left out.
	NotChecked []string `json:"not_checked,omitempty"`
}

// ComponentError compares one value of a route, and its vectors, with the truth. An error
// or a sine is null unless it is proved to 2%, or to be below 10⁻²⁸.
type ComponentError struct {
	Value    Number `json:"value"`
	AbsError Number `json:"abs_error"`
	// RelError is null where the truth is, or may be, zero. Digits then counts
	// against the largest value if the truth is proved zero, and is null otherwise.
	RelError Number `json:"rel_error"`
	Digits   Number `json:"digits"`
	// PredictedRelError is Martin's estimate, not a bound: ε·σ₁/σⱼ for a stable
	// route, and min(ε·σ₁²/σⱼ, √ε·σ₁)/σⱼ for singular values from a Gram matrix.
	PredictedRelError Number `json:"predicted_rel_error"`
	// LeftSin and RightSin (svd, pca) or Sin (eig, kpca) are the sines of the
	// angles to the true vectors, or to the whole subspace of a repeated value.
	LeftSin  Number `json:"left_sin"`
	RightSin Number `json:"right_sin"`
	Sin      Number `json:"sin"`
	// ClusterSin is the larger such sine to the subspace of the values that are
	// chained to this one by relative gaps of at most √ε.
	ClusterSin Number `json:"cluster_sin"`
	// ScoreError (pca, kpca) is the relative error of the samples' projections
	// on this component, in the 2-norm, sign and repeated values allowed for.
	ScoreError Number `json:"score_error"`
	// InputError, FormingError and SolverError are how far each step moved the
	// value, relative to the truth. Null where the step is absent or unknown.
	InputError   Number `json:"input_error"`
	FormingError Number `json:"forming_error"`
	SolverError  Number `json:"solver_error"`
}

// Remedy is a change that was run on this input, and what it gave.
type Remedy struct {
	// Change says what was done, such as "centre the data first".
	Change string `json:"change"`
	// Flags repeats the run from the command line, where flags can.
	Flags string `json:"flags,omitempty"`
	// TrustedComponents of Components could then be trusted.
	TrustedComponents int `json:"trusted_components"`
	Components        int `json:"components"`
	// ChangesProblem says that the true answer is then another one, as after standardising.
	ChangesProblem bool `json:"changes_problem"`
	// UsesReference says that it takes the proved reference in place of a route.
	UsesReference bool `json:"uses_reference,omitempty"`
}

// With returns the findings with one more result, judged on the same proof. It leaves
// s as it is, so one proof can judge any number of results.
func (s *Spectrum) With(ctx context.Context, result Result) (*Spectrum, error) {
	return with(ctx, s, result)
}

func (s *Spectrum) routeSummaries() (list []routeSummary) {
	for _, r := range s.Routes {
		summary := routeSummary{name: r.Name, precision: r.Precision, verdict: r.Verdict}
		for _, c := range r.Values {
			summary.digits = append(summary.digits, c.Digits)
			if c.ClusterSin.Defined() {
				summary.digits = append(summary.digits, Number(-math.Log10(max(float64(c.ClusterSin), 1e-300))))
			}
		}
		list = append(list, summary)
	}
	return list
}
