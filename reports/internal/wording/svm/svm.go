// Package svm words the findings of svm.
package svm

import (
	"errors"
	"fmt"
	"slices"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/wording"
	"github.com/truedigits/truedigits/reports/internal/words"
	"github.com/truedigits/truedigits/verify"
)

// svm describes the findings of svm.
type svm struct {
	*verify.SVMFindings
	// answered lists the routes that were measured against a proved optimum, and shown
	// those of them that the report is about: the results if there are any.
	answered, shown []verify.SVMRoute
	hasResult       bool
}

func newSVM(findings *verify.SVMFindings) svm {
	s := svm{SVMFindings: findings, hasResult: slices.ContainsFunc(findings.Routes, isResult)}
	for _, r := range s.Routes {
		if r.Answer == nil {
			continue
		}
		s.answered = append(s.answered, r)
		if s.isShown(r) {
			s.shown = append(s.shown, r)
		}
	}
	return s
}

// isResult goes by the name too, because the released reports have no verdicts.
func isResult(r verify.SVMRoute) bool { return r.Verdict != nil || r.Name == wording.ResultRoute }

func (s svm) isShown(r verify.SVMRoute) bool { return !s.hasResult || isResult(r) }

// pair describes a pair of classes as if it were the whole problem.
func (s svm) pair(p verify.SVMPair) svm {
	f := *s.SVMFindings
	f.Classes, f.Labels = p.Classes, p.Labels
	f.C = p.C
	f.Reference, f.Routes = p.Reference, p.Routes
	f.Pairs = nil
	return newSVM(&f)
}

func pairName(p verify.SVMPair) string {
	return words.Excerpt(p.Classes[0]) + " against " + words.Excerpt(p.Classes[1])
}

// Describe turns checked findings into a document.
func Describe(findings *verify.SVMFindings) *doc.Document {
	s := newSVM(findings)
	d := &doc.Document{Proof: s.Reference.Proof, Setup: s.setup(), Tidy: s.tidy()}
	if !s.Reference.Certified {
		d.Causes = s.unmeasured()
		return d
	}
	d.Verdict = s.verdict()
	d.Warnings = s.warnings()
	d.Causes = s.causes()
	d.Proved = s.proved()
	d.OwnResult = s.ownResult()
	if s.isAboutAnother() {
		d.Full = append([]doc.Table{s.summary(s.answered)}, s.full()...)
		return d
	}
	d.Summary = s.summary(s.shown)
	d.Sample = s.optimality(s.shown)
	d.Full = s.full()
	d.Remedies = s.remedies()
	d.Figures = s.figures()
	return d
}

// isAboutAnother reports whether every result answers another problem, so that its
// distance from this one's optimum would only alarm.
func (s svm) isAboutAnother() bool {
	isForThis := func(r verify.SVMRoute) bool { return r.Verdict == nil || len(r.Verdict.Flags) == 0 }
	return s.hasResult && !slices.ContainsFunc(s.shown, isForThis)
}

// Check refuses findings that Describe cannot show.
func Check(f *verify.SVMFindings) error {
	classes := len(f.Classes)
	switch pairs := classes * (classes - 1) / 2; {
	case classes < 2:
		return fmt.Errorf("classes has %d entries, not 2 or more", classes)
	case !f.Reference.Certified && len(f.Pairs) == 0:
		return nil
	case classes == 2 && len(f.Pairs) == 0:
		return checkPair(f.Reference, f.Labels, f.Routes)
	case len(f.Pairs) != pairs:
		return fmt.Errorf("classes has %d entries, but pairs has %d and not %d", classes, len(f.Pairs), pairs)
	}
	for k, p := range f.Pairs {
		if len(p.Classes) != 2 || len(p.Points) != len(p.Labels) {
			return fmt.Errorf("pairs[%d] does not have 2 classes, and a label for each point", k)
		}
		if err := checkPair(p.Reference, p.Labels, p.Routes); err != nil {
			return fmt.Errorf("pairs[%d]: %w", k, err)
		}
	}
	return nil
}

func checkPair(ref verify.SVMReference, labels []int, routes []verify.SVMRoute) error {
	switch {
	case len(ref.Alpha) == 0 || len(ref.Alpha) != len(labels) || slices.Contains(ref.Alpha, verify.Enclosure{}):
		return errors.New("the reference is certified, but reference.alpha does not have an entry for each of the " +
			"labels")
	case len(ref.BiasRange) != 0 && len(ref.BiasRange) != 2:
		return fmt.Errorf("reference.bias_range has %d entries, not 2", len(ref.BiasRange))
	}
	for i, r := range routes {
		if r.Answer != nil && len(r.Answer.Alpha) != len(ref.Alpha) {
			return fmt.Errorf("routes[%d].answer.alpha has %d entries for %d points", i, len(r.Answer.Alpha),
				len(ref.Alpha))
		}
	}
	return nil
}

func (s svm) setup() []string {
	setup := []string{wording.KernelText(s.Kernel)}
	switch {
	case slices.ContainsFunc(s.Pairs, func(p verify.SVMPair) bool { return p.C.Defined() && p.C != s.C }):
		setup = append(setup, "a C for each pair")
	case s.C.Defined():
		setup = append(setup, "C="+number.Format(s.C, 'g', 6))
	default:
		setup = append(setup, "hard margin")
	}
	if len(s.Classes) > 2 {
		setup = append(setup, fmt.Sprint(len(s.Classes), " classes"))
	}
	if len(s.ClassWeights) > 0 {
		setup = append(setup, "class weights")
	}
	if s.Weighted {
		setup = append(setup, "weighted rows")
	}
	switch {
	case s.Standardized:
		return append(setup, "standardised")
	case s.Centered:
		return append(setup, "centred")
	case s.Scaling != "":
		return append(setup, "scaled ("+string(s.Scaling)+")")
	}
	return setup
}

func (s svm) ownResult() doc.Snippet {
	if s.hasResult {
		return doc.Snippet{}
	}
	return doc.Snippet{
		Intro: "To audit your own model, add --result with a LIBSVM model file, " +
			"or with m.npz from m = SVC(...).fit(X, y) and this (for a sparse X, write m.dual_coef_.toarray()):",
		Code: `np.savez("m", dual_coef_=m.dual_coef_, support_=m.support_, bias=m.intercept_)`,
	}
}
