// Package lstsq words the findings of lstsq.
package lstsq

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/lists"
	"github.com/truedigits/truedigits/reports/internal/wording"
	"github.com/truedigits/truedigits/verify"
)

// fit describes the findings of lstsq.
type fit struct {
	*verify.Fit
	// answered lists the routes that gave coefficients, if there is a proof to judge them by.
	answered []verify.FitRoute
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
	for _, r := range f.Routes {
		if len(r.Values) > 0 {
			f.answered = append(f.answered, r)
		}
	}
	d.Verdict = f.verdict()
	d.Warnings = f.cutoffWarnings()
	d.Summary = f.summary()
	d.Sample = f.sample()
	d.Figures = f.figures()
	d.Causes = f.causes()
	d.Remedies = wording.RemedyTable(f.Remedies)
	d.Full = f.full()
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
	return append(setup,
		wording.PositiveSettings(map[string]verify.Number{"degree": verify.Number(f.Poly), "ridge": f.Ridge})...)
}

// weakest is the index of the route's coefficient with the fewest correct digits.
func weakest(r verify.FitRoute) int {
	return slices.MinFunc(lists.UpTo(len(r.Values)),
		func(i, j int) int { return cmp.Compare(r.Values[i].Digits, r.Values[j].Digits) })
}
