// Package lstsq words the findings of lstsq.
package lstsq

import (
	"errors"
	"fmt"
	"slices"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/wording"
	"github.com/truedigits/truedigits/verify"
)

// fit describes the findings of lstsq.
type fit struct {
	*verify.Fit
	wording.Selection[verify.FitRoute]
}

// Describe turns checked findings into a document.
func Describe(findings *verify.Fit) *doc.Document {
	f := fit{Fit: findings}
	d := &doc.Document{
		Proof:          f.Reference.Proof,
		PartlyResolved: f.Reference.Unresolved > 0,
		Setup:          f.setup(),
		Tidy:           f.tidy(),
	}
	if !f.Reference.Certified {
		return d
	}
	f.Selection = wording.Select(findings, f.Routes, func(r verify.FitRoute) (answer, verdict bool) {
		return len(r.Values) > 0, r.Verdict != nil
	})
	if f.Judged {
		d.Full = []doc.Table{f.summary(f.Answered)}
	} else {
		d.Verdict = f.verdict()
		d.Warnings = f.cutoffWarnings()
		d.Remedies = wording.RemedyTable(f.Remedies)
	}
	d.Summary = f.summary(f.Shown)
	d.Sample = f.sample()
	d.Figures = f.figures()
	d.Causes = f.causes()
	d.Full = append(d.Full, f.full()...)
	d.Proved = f.proved()
	if !slices.ContainsFunc(f.Routes, func(r verify.FitRoute) bool { return r.Name == wording.ResultRoute }) {
		d.OwnResult = doc.Snippet{
			Intro: "To audit your own m = LinearRegression().fit(X, y), add --result mine.npz from:",
			Code:  `np.savez("mine.npz", coef=m.coef_, intercept=m.intercept_)`,
		}
		if !f.Intercept {
			d.OwnResult = doc.Snippet{
				Intro: "To audit your own a = np.linalg.lstsq(X, y)[0], add --result mine.npz from:",
				Code:  `np.savez("mine.npz", coef=a)`,
			}
		}
	}
	return d
}

// Check refuses findings that Describe cannot show.
func Check(f *verify.Fit) error {
	n := len(f.Reference.Values)
	if f.Reference.Certified && (n == 0 || n != len(f.Names)) {
		return errors.New("the reference is certified, but reference.values does not match names")
	}
	if len(f.RoundedDigits) != 0 && len(f.RoundedDigits) != n {
		return fmt.Errorf("rounded_digits has %d entries, but reference.values has %d", len(f.RoundedDigits), n)
	}
	for i, r := range f.Routes {
		if len(r.Values) != 0 && len(r.Values) != n {
			return fmt.Errorf("routes[%d].values has %d entries, but reference.values has %d", i, len(r.Values), n)
		}
	}
	for i, r := range f.Routes {
		if len(r.StdErr) != 0 && len(r.StdErr) != n {
			return fmt.Errorf("routes[%d].stderr has %d entries, but reference.values has %d", i, len(r.StdErr), n)
		}
	}
	for i, c := range f.Cutoffs {
		if len(c.Values) != n || c.Worst < 0 || c.Worst >= n {
			return fmt.Errorf("cutoffs[%d] does not match reference.values", i)
		}
	}
	return nil
}

func (f fit) setup() []string {
	var setup []string
	if f.Intercept {
		setup = append(setup, "intercept")
	}
	return append(append(setup, f.Conventions...),
		wording.PositiveSettings(map[string]verify.Number{"degree": verify.Number(f.Poly), "ridge": f.Ridge})...)
}

// fewest is the least of the correct digits that are known.
func fewest(values []verify.CoefficientError) verify.Number {
	least := number.Undefined
	for _, v := range values {
		if v.Digits.Defined() && !(least <= v.Digits) {
			least = v.Digits
		}
	}
	return least
}

// checked counts the coefficients that a route has.
func checked(r verify.FitRoute) (count int) {
	for _, v := range r.Values {
		if v.Digits.Defined() {
			count++
		}
	}
	return count
}

// trueStatistic lists one that each coefficient has, for one target after another. It is
// empty unless all targets have it.
func (f fit) trueStatistic(of func(verify.FitStatistics) []verify.Enclosure) (all []verify.Enclosure) {
	for _, s := range f.Reference.Statistics {
		all = append(all, of(s)...)
	}
	if len(all) != len(f.Names) {
		return nil
	}
	return all
}

func stdErrOf(s verify.FitStatistics) []verify.Enclosure  { return s.StdErr }
func tValuesOf(s verify.FitStatistics) []verify.Enclosure { return s.TValues }
