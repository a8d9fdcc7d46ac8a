package reports

import (
	"math"
	"strings"
	"testing"

	"github.com/truedigits/truedigits/verify"
)

func TestRegressionReportsSayWhatWasFound(t *testing.T) {
	saved := savedReports(t)
	flow := func(change func(*verify.Trajectory)) verify.Findings {
		f := read(t, saved["flow"]).(*verify.Trajectory)
		change(f)
		return f
	}
	fit := func(change func(*verify.Fit)) verify.Findings {
		f := read(t, saved["lstsq"]).(*verify.Fit)
		change(f)
		return f
	}
	for _, c := range []struct {
		findings    verify.Findings
		says, omits string
	}{
		{flow(func(*verify.Trajectory) {}), "by svd only until t = 1e20 and by gram-signed only until t = 1e8.", "times evaluated"},
		{flow(func(*verify.Trajectory) {}), "Φ has rank 10 of 12", "ill-conditioned"},
		{flow(func(f *verify.Trajectory) { f.Routes[0].TrustedUntil = new(verify.Time(math.Inf(1))) }), "at all 7 times evaluated by svd", "svd only until"},
		{flow(func(f *verify.Trajectory) { f.Routes[0].TrustedUntil = nil }), "svd not even at first", "svd only until"},
		{flow(func(f *verify.Trajectory) { f.Steps = true }), "least at step 100,", "least at t"},
		{flow(func(f *verify.Trajectory) { f.Stopping.Rise = verify.RiseFromInput }), "below the rounding of the input", "is real"},
		{flow(func(f *verify.Trajectory) { f.Stopping.Rise = verify.RiseNone }), "no late rise", "is real"},
		{flow(func(f *verify.Trajectory) { f.Reference.Certified = false }), "NOT proved", "correct digits"},
		{fit(func(*verify.Fit) {}), "scikit-learn's default cut-off (1e-6, since 1.9) drops 1 real direction, 1.00·x2: the coefficient of x2 goes from 5.000e+00", "NOT"},
		{fit(func(f *verify.Fit) { f.Reference.Rank = new(2) }), "least norm", "NOT"},
		{fit(func(f *verify.Fit) { f.Reference.Unresolved = 1 }), "not proved zero: 1 coefficient", "proved to 30"},
		{fit(func(f *verify.Fit) { f.Reference.Certified = false }), "NOT proved", "Correct digits"},
	} {
		text := strings.Join(strings.Fields(report(t, c.findings, Text, Options{})), " ")
		if !strings.Contains(text, c.says) || strings.Contains(text, c.omits) {
			t.Errorf("want %q and not %q in:\n%s", c.says, c.omits, text)
		}
	}
}
