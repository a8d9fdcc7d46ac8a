package verify

import (
	"context"
	"math"
	"strconv"
)

// Trajectory holds the findings of the audit flow.
type Trajectory struct {
	Header
	// Features is set if Φ was generated from the input's rows.
	Features *RandomFeatures `json:"features,omitempty"`
	// Width is m, the number of coefficients, and TestRows the size of the test set.
	Width    int `json:"width"`
	TestRows int `json:"test_rows"`
	// Steps says that times count steps of gradient descent. Rate is then the time
	// that one step stands for, and otherwise 1.
	Steps bool   `json:"steps"`
	Rate  Number `json:"rate"`
	Ridge Number `json:"ridge"`
	RCond Number `json:"rcond"`
	// TimeScale is set if a time stands for so many times itself.
	TimeScale Number `json:"time_scale,omitzero"`
	// Targets counts them if there are several. Norms are then Frobenius's, and errors
	// are means over all targets.
	Targets int `json:"targets,omitzero"`

	Reference TrajectoryReference `json:"reference"`
	// Stopping is set if there is a test set.
	Stopping *Stopping `json:"stopping,omitempty"`
	// Growth is set if there is a test set and a finite time above 0.
	Growth *Growth           `json:"growth,omitempty"`
	Routes []TrajectoryRoute `json:"routes"`
	// Remedies are changes that were run because a route is not trusted at every time.
	// Their components are the times.
	Remedies []Remedy `json:"remedies,omitempty"`
	// Modes has the leading modes that FlowOptions.Modes asked for. It is not saved.
	Modes []Mode `json:"-"`
}

// Time is a time or a number of steps. In JSON +Inf is "inf".
type Time float64

// String returns t as JSON does, without quotes.
func (t Time) String() string {
	if math.IsInf(float64(t), 1) {
		return "inf"
	}
	return strconv.FormatFloat(float64(t), 'g', -1, 64)
}

// MarshalJSON writes t so that it reads back unchanged.
func (t Time) MarshalJSON() ([]byte, error) {
	if math.IsInf(float64(t), 1) {
		return []byte(`"inf"`), nil
	}
	return Number(t).MarshalJSON()
}

// UnmarshalJSON reads what MarshalJSON writes.
func (t *Time) UnmarshalJSON(text []byte) error {
	if string(text) == `"inf"` {
		*t = Time(math.Inf(1))
		return nil
	}
	return (*Number)(t).UnmarshalJSON(text)
}

// DesignSpectrum is what a reference proved about the matrix of a regression.
type DesignSpectrum struct {
	// Rank is the exact rank, or nil if it was not proved.
	Rank           *int        `json:"rank"`
	SingularValues []Enclosure `json:"singular_values"`
	// Log10Condition is log₁₀ of the largest over the smallest nonzero singular value.
	Log10Condition Number `json:"log10_condition"`
	// BelowRounding estimates how many nonzero singular values are smaller than
	// rounding the entries to float64 could make them. It is 0 for exact entries.
	BelowRounding int `json:"below_rounding"`
	// Kept is how many singular values are proved to be above the cut-off RCond.
	Kept int `json:"kept"`
}

// TrajectoryReference is the proved path.
type TrajectoryReference struct {
	Proof
	DesignSpectrum
	Times []TrajectoryPoint `json:"times"`
}

// TrajectoryPoint is the proved state at one time.
type TrajectoryPoint struct {
	Time Time `json:"time"`
	// Norm is ‖a‖₂, and the errors are mean squared residuals.
	Norm       Enclosure  `json:"norm"`
	TrainError Enclosure  `json:"train_error"`
	TestError  *Enclosure `json:"test_error,omitempty"`
	// CutError is how far the cut-off RCond alone moves a, relative to ‖a‖.
	CutError Number `json:"cut_error"`
}

// Rise says what the true test error does after its minimum.
type Rise string

// The kinds of rise.
const (
	// RiseNone: the final root mean square error is within 10% of the best.
	RiseNone Rise = "none"
	// RiseReal: it is larger, and would be without the singular values at rounding level.
	RiseReal Rise = "real"
	// RiseFromInput: it is larger only through singular values at rounding level.
	RiseFromInput Rise = "input-rounding"
)

// Stopping sums up the true test error over the times that were evaluated.
// The errors are mean squared residuals.
type Stopping struct {
	BestTime  Time   `json:"best_time"`
	BestError Number `json:"best_error"`
	// The plateau is the run of times around the best at which the root mean
	// square error is within a factor 2 of it.
	PlateauFrom  Time `json:"plateau_from"`
	PlateauUntil Time `json:"plateau_until"`
	// FinalTime is the latest time.
	FinalTime  Time   `json:"final_time"`
	FinalError Number `json:"final_error"`
	Rise       Rise   `json:"rise"`
}

// Growth compares the curve with Theorem 1 and Corollary 2 of Ma, Wu and E. Each
// field is the constant c of a law c·√t, with norms taken as root mean squares
// over the test set and a step counted as Rate units of time. All are estimates.
type Growth struct {
	// Output is the largest ‖f_t‖/√t, which Theorem 1 bounds.
	Output Number `json:"output"`
	// Error is the largest rise of the test error over √(t − best time), which
	// Corollary 2 bounds; null if no finite time follows the best.
	Error Number `json:"error"`
	// Bound is the papers' argument carried out on these data, where it cannot
	// fail: ‖y‖·‖φ‖ times 0.638 for the flow, 1 for descent, or √2 above the rate 1/λmax.
	Bound Number `json:"bound"`
	// Theorem is the constant of both results at δ = 0.05, with the slack that
	// Hoeffding's inequality gives, M²·√(log(2/δ)/2n). M is the largest target or
	// feature seen, and test means stand for the expectations.
	Theorem Number `json:"theorem"`
}

// TrajectoryRoute is how one route fared. The caller's own result is the route "result".
type TrajectoryRoute struct {
	Name string `json:"name"`
	// Algorithm says in words what was run.
	Algorithm string    `json:"algorithm"`
	Precision Precision `json:"precision"`
	// Verdict is set for a result.
	Verdict *Judgement `json:"verdict,omitempty"`
	// Error says why the route gave no answer. It then has no Times.
	Error string       `json:"error,omitempty"`
	Times []PointError `json:"times,omitempty"`
	// TrustedUntil is the latest time such that the coefficients have TrustDigits correct
	// digits at that time and at all earlier ones that were evaluated; null if they lack
	// them at the earliest. It says nothing of the times in between.
	// TestTrustedUntil is the same for the test error.
	TrustedUntil     *Time `json:"trusted_until"`
	TestTrustedUntil *Time `json:"test_trusted_until"`
	// TrustedTimes counts all times at which the coefficients are trusted.
	TrustedTimes int `json:"trusted_times"`
	// FalseRise says that the route's final root mean square test error is over
	// twice the true one, or overflows.
	FalseRise bool `json:"false_rise"`
	// NonPositive counts the Gram matrix's computed eigenvalues λ ≤ 0.
	NonPositive int `json:"nonpositive_eigenvalues"`
}

// PointError compares a route's coefficients â at one time with the true a.
type PointError struct {
	// Overflow says that â is not finite. It then has no digits and no errors.
	Overflow bool `json:"overflow,omitempty"`
	// RelError is ‖â − a‖/‖a‖: 0 if both are zero, and null if only a is.
	RelError Number `json:"rel_error"`
	Digits   Number `json:"digits"`
	// RoundingError is the relative distance from the true path under the same
	// cut-off; null without one.
	RoundingError Number `json:"rounding_error"`
	// Norm, TrainError and TestError are those of â, evaluated without rounding.
	Norm       Number `json:"norm"`
	TrainError Number `json:"train_error"`
	TestError  Number `json:"test_error"`
	// TestDigits is how many digits of TestError are correct.
	TestDigits Number `json:"test_digits"`
}

// Mode is one singular triple (σ, u, v) of Φ, rounded to float64, with uᵀy ≥ 0.
type Mode struct {
	Sigma float64
	// Projection is uᵀy.
	Projection float64
	// TestValues is Φ_test·v, or nil without a test set.
	TestValues []float64
}

// With returns the findings with one more result, judged on the same proof. It leaves
// t as it is, so one proof can judge any number of results.
func (t *Trajectory) With(ctx context.Context, result FlowResult) (*Trajectory, error) {
	return with(ctx, t, result)
}

func (t *Trajectory) routeSummaries() (list []routeSummary) {
	for _, r := range t.Routes {
		summary := routeSummary{name: r.Name, precision: r.Precision, verdict: r.Verdict}
		for _, p := range r.Times {
			summary.digits = append(summary.digits, p.Digits)
		}
		list = append(list, summary)
	}
	return list
}
