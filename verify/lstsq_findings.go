package verify

import "context"

// Fit holds the findings of the audit lstsq.
type Fit struct {
	Header
	Intercept bool `json:"intercept"`
	// Poly is the highest power of the one predictor, or 0.
	Poly  int    `json:"poly"`
	Ridge Number `json:"ridge"`
	// RCond is the cut-off of the route "svd".
	RCond Number `json:"rcond"`
	// Names has a name for each coefficient. With several targets, every list of
	// coefficients has those of one target after those of another.
	Names []string `json:"names"`
	// Conventions lists the other settings that define the problem, as flags spell them.
	Conventions []string `json:"conventions,omitempty"`

	Reference FitReference `json:"reference"`
	// RoundedDigits is set where the routes cannot store the problem: it has each
	// coefficient's correct digits in the exact solution of what they do store.
	RoundedDigits []Number `json:"rounded_digits,omitempty"`
	// Cutoffs lists those of the usual cut-offs that drop a nonzero singular value.
	Cutoffs []Cutoff   `json:"cutoffs,omitempty"`
	Routes  []FitRoute `json:"routes"`
	// Remedies are changes that were run because a route lost coefficients.
	Remedies []Remedy `json:"remedies,omitempty"`
}

// FitReference is the proved solution. With a ridge and an intercept, the
// spectrum is that of the centred columns.
type FitReference struct {
	Proof
	DesignSpectrum
	// Values are the coefficients in column order, the intercept first.
	Values []Enclosure `json:"values"`
	// Unresolved counts the coefficients that are enclosed, but neither proved
	// zero nor known to Digits digits.
	Unresolved int `json:"unresolved"`
	// TrainError is the mean squared residual, with the weights and over all targets.
	TrainError *Enclosure `json:"train_error,omitempty"`
	// Statistics has those of each target.
	Statistics []FitStatistics `json:"statistics,omitempty"`
}

// FitStatistics are the proved statistics of one target, as R's lm defines them. What is
// not defined is left out: a ridge has only RSquared, and an exact fit has no TValues.
type FitStatistics struct {
	Target string `json:"target"`
	// Freedom is the number of rows with a positive weight, less the rank.
	Freedom int `json:"freedom"`
	// Sigma is the residual standard deviation.
	Sigma    *Enclosure `json:"sigma,omitempty"`
	RSquared *Enclosure `json:"rsquared,omitempty"`
	// StdErr and TValues have an entry for each of the target's coefficients.
	StdErr  []Enclosure `json:"stderr,omitempty"`
	TValues []Enclosure `json:"tvalues,omitempty"`
}

// Cutoff is what dropping the singular values up to RCond·σ₁ does in exact arithmetic.
type Cutoff struct {
	// Name is "numpy" or "scikit-learn" for their defaults, "default" for that of the
	// route "svd" in float32, or "rcond" for the caller's.
	Name  string `json:"name"`
	RCond Number `json:"rcond"`
	// Centered says that it applies to the centred columns.
	Centered bool `json:"centered"`
	// Dropped counts the nonzero singular values that go. Directions has the first ten.
	Dropped    int         `json:"dropped"`
	Directions []Direction `json:"directions"`
	// Values are the coefficients that remain, and RelError their distance from
	// the true ones, relative in the 2-norm.
	Values   []Enclosure `json:"values"`
	RelError Number      `json:"rel_error"`
	// Worst is the index of the coefficient that moves most.
	Worst int `json:"worst"`
}

// Direction is a right singular vector v, with its largest entry positive.
type Direction struct {
	// Index counts from 1, and Log10Ratio is log₁₀ σ/σ₁.
	Index      int    `json:"index"`
	Log10Ratio Number `json:"log10_ratio"`
	// Coefficient is the true solution's component along v.
	Coefficient Number `json:"coefficient"`
	// Terms are v's largest entries: at most three, and none below 0.01 but the first.
	Terms []Term `json:"terms"`
}

// Term is one entry of a direction.
type Term struct {
	Name   string `json:"name"`
	Weight Number `json:"weight"`
}

// CauseCutoff is the dropping of small singular values that are not zero.
const CauseCutoff Cause = "cutoff"

// FitRoute is how one route fared. The caller's own result is the route "result".
type FitRoute struct {
	Name string `json:"name"`
	// Algorithm says in words what was run.
	Algorithm string    `json:"algorithm"`
	Precision Precision `json:"precision"`
	// Verdict is set for a result.
	Verdict *Judgement `json:"verdict,omitempty"`
	// Error says why the route gave no answer. It then has no Values.
	Error  string             `json:"error,omitempty"`
	Values []CoefficientError `json:"values,omitempty"`
	// StdErr compares the standard errors as Values does the coefficients, if there are any.
	StdErr []CoefficientError `json:"stderr,omitempty"`
	// Statistics has the fewest correct digits in each array of statistics, by its name.
	Statistics map[string]Number `json:"statistics,omitempty"`
	// RelError is ‖â − a‖₂/‖a‖₂. RoundingError is the same against the exact
	// solution under the route's cut-off; null if that drops nothing.
	RelError      Number `json:"rel_error"`
	RoundingError Number `json:"rounding_error"`
	// BackwardError is the least ‖[ΔA/‖A‖₂, Δy/‖y‖₂]‖_F that makes â a least-squares
	// solution, in units of ε. With a ridge, A has the rows √ρ·I beneath it. Above 100
	// coefficients, with a ridge or the intercept outside the norm, this is null unless a
	// gate asks for it.
	BackwardError Number `json:"backward_error"`
	// TrustedValues counts the coefficients with TrustDigits correct digits.
	TrustedValues int   `json:"trusted_values"`
	Blame         Blame `json:"blame,omitempty"`
	// Cause is the first step that alone loses a coefficient, or else the solver.
	Cause Cause `json:"cause,omitempty"`
}

// CoefficientError compares one coefficient of a route with the truth.
type CoefficientError struct {
	// Value is null if it is not finite. All four are null for an intercept that a result lacks.
	Value    Number `json:"value"`
	AbsError Number `json:"abs_error"`
	// RelError is null where the truth is, or may be, zero. Digits counts against the
	// largest coefficient where the truth is proved zero, and is 0 where that is open.
	RelError Number `json:"rel_error"`
	Digits   Number `json:"digits"`
}

// With returns the findings with one more result, judged on the same proof. It leaves
// f as it is, so one proof can judge any number of results.
func (f *Fit) With(ctx context.Context, result FitResult) (*Fit, error) {
	return with(ctx, f, result)
}

func (f *Fit) routeSummaries() (list []routeSummary) {
	for _, r := range f.Routes {
		summary := routeSummary{name: r.Name, precision: r.Precision, verdict: r.Verdict}
		for _, c := range r.Values {
			if c.Digits.Defined() {
				summary.digits = append(summary.digits, c.Digits)
			}
		}
		list = append(list, summary)
	}
	return list
}
