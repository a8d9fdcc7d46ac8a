// Package svm words the findings of svm.
package svm

import (
	"errors"
	"fmt"
	"slices"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/wording"
	"github.com/truedigits/truedigits/verify"
)

// svm describes the findings of svm.
type svm struct {
	*verify.SVMFindings
	// answered lists the routes that were measured against a proved optimum.
	answered []verify.SVMRoute
}

// Describe turns checked findings into a document.
func Describe(findings *verify.SVMFindings) *doc.Document {
	s := svm{SVMFindings: findings}
	d := &doc.Document{Proof: s.Reference.Proof, Setup: s.setup()}
	if !s.Reference.Certified {
		d.Causes = s.unmeasured()
		d.Tidy = s.tidy()
		return d
	}
	for _, r := range s.Routes {
		if r.Answer != nil {
			s.answered = append(s.answered, r)
		}
	}
	d.Verdict = s.verdict()
	d.Warnings = s.warnings()
	d.Causes = s.causes()
	d.Proved = s.proved()
	d.Summary = s.summary()
	d.Sample = s.optimality()
	d.Full = s.full()
	d.Remedies = s.remedies()
	d.Figures = s.figures()
	d.OwnResult = s.ownResult()
	d.Tidy = s.tidy()
	return d
}

// Check refuses findings that Describe cannot show.
func Check(f *verify.SVMFindings) error {
	ref := f.Reference
	switch {
	case len(f.Classes) != 2:
		return fmt.Errorf("classes has %d entries, not 2", len(f.Classes))
	case !ref.Certified:
		return nil
	case len(ref.Alpha) == 0 || len(ref.Alpha) != len(f.Labels) || slices.Contains(ref.Alpha, verify.Enclosure{}):
		return errors.New("the reference is certified, but reference.alpha does not have an entry for each of the " +
			"labels")
	case len(ref.BiasRange) != 0 && len(ref.BiasRange) != 2:
		return fmt.Errorf("reference.bias_range has %d entries, not 2", len(ref.BiasRange))
	}
	for i, r := range f.Routes {
		if r.Answer != nil && len(r.Answer.Alpha) != len(ref.Alpha) {
			return fmt.Errorf("routes[%d].answer.alpha has %d entries for %d points", i, len(r.Answer.Alpha),
				len(ref.Alpha))
		}
	}
	return nil
}

func (s svm) setup() []string {
	setup := []string{wording.KernelText(s.Kernel), "hard margin"}
	if s.C.Defined() {
		setup[1] = "C=" + number.Format(s.C, 'g', 6)
	}
	if s.Standardized {
		return append(setup, "standardised")
	}
	if s.Centered {
		return append(setup, "centred")
	}
	return setup
}

func (s svm) ownResult() doc.Snippet {
	if slices.ContainsFunc(s.Routes, func(r verify.SVMRoute) bool { return r.Name == wording.ResultRoute }) {
		return doc.Snippet{}
	}
	return doc.Snippet{
		Intro: "To audit your own model, add --result with a LIBSVM model file, " +
			"or with m.npz from m = SVC(...).fit(X, y) and:",
		Code: `np.savez("m", dual_coef_=m.dual_coef_, support_=m.support_, bias=m.intercept_)`,
	}
}
