package reports

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/truedigits/truedigits/reports/internal/figure"
	"github.com/truedigits/truedigits/verify"
)

// svm describes the findings of svm.
type svm struct {
	*verify.SVMFindings
	// answered lists the routes that were measured against a proved optimum.
	answered []verify.SVMRoute
}

func svmDocument(findings *verify.SVMFindings) *document {
	s := svm{SVMFindings: findings}
	d := &document{proof: s.Reference.Proof, setup: s.setup()}
	if !s.Reference.Certified {
		d.causes, d.tidy = s.unmeasured(), s.tidy()
		return d
	}
	for _, r := range s.Routes {
		if r.Answer != nil {
			s.answered = append(s.answered, r)
		}
	}
	d.verdict, d.warnings, d.causes, d.proved = s.verdict(), s.warnings(), s.causes(), s.proved()
	d.summary, d.sample, d.full, d.remedies = s.summary(), s.optimality(), s.full(), s.remedies()
	d.figures, d.ownResult, d.tidy = s.figures(), s.ownResult(), s.tidy()
	return d
}

func checkSVM(f *verify.SVMFindings) error {
	ref := f.Reference
	switch {
	case len(f.Classes) != 2:
		return fmt.Errorf("classes has %d entries, not 2", len(f.Classes))
	case !ref.Certified:
		return nil
	case len(ref.Alpha) == 0 || len(ref.Alpha) != len(f.Labels) || slices.Contains(ref.Alpha, verify.Enclosure{}):
		return errors.New("the reference is certified, but reference.alpha does not have an entry for each of the labels")
	case len(ref.BiasRange) != 0 && len(ref.BiasRange) != 2:
		return fmt.Errorf("reference.bias_range has %d entries, not 2", len(ref.BiasRange))
	}
	for i, r := range f.Routes {
		if r.Answer != nil && len(r.Answer.Alpha) != len(ref.Alpha) {
			return fmt.Errorf("routes[%d].answer.alpha has %d entries for %d points", i, len(r.Answer.Alpha), len(ref.Alpha))
		}
	}
	return nil
}

func (s svm) setup() []string {
	setup := []string{kernelText(s.Kernel), "hard margin"}
	if s.C.Defined() {
		setup[1] = "C=" + formatNumber(s.C, 'g', 6)
	}
	if s.Standardized {
		return append(setup, "standardised")
	}
	if s.Centered {
		return append(setup, "centred")
	}
	return setup
}

func (s svm) ownResult() snippet {
	if slices.ContainsFunc(s.Routes, func(r verify.SVMRoute) bool { return r.Name == resultRoute }) {
		return snippet{}
	}
	return snippet{
		intro: "To audit your own model, add --result with a LIBSVM model file, or with m.npz from m = SVC(...).fit(X, y) and:",
		code:  `np.savez("m", dual_coef_=m.dual_coef_, support_=m.support_, bias=m.intercept_)`,
	}
}

func (s svm) figures() []figure.Figure {
	order := s.bySize()
	alphas := figure.Figure{
		Name: "alpha", Title: "True and computed α",
		X: figure.Axis{Label: "points, from the largest true α down", Whole: true}, Y: figure.Axis{Label: "α", Log: true},
		Caption: "A route is right where its markers lie on the line of the true values. " +
			"A marker at 0 under the line is a support vector lost, and one above the line's run at 0 is one gained.",
		Series: []figure.Series{{Name: "true", Points: byIndex(pick(s.Reference.Alpha, order), plotted)}},
	}
	if s.Reference.AlphaUnique != verify.Unique {
		alphas.Caption += " Here the line is one optimum and there may be others, so a route can be off it and still be right."
	}
	if s.C.Defined() && s.Reference.Capped > 0 {
		alphas.Rules = []figure.Rule{{Label: "C", At: figure.Of(s.C)}}
	}
	errs := figure.Figure{
		Name: "alpha-error", Title: "Error of each α", X: alphas.X, Y: figure.Axis{Label: "relative error", Log: true},
		Caption: "Lower is better. An α that is truly 0 is judged against the largest, and those that are exactly right are left out.",
		Rules:   []figure.Rule{{Label: "ε", At: figure.Of(s.Precision.Epsilon())}},
	}
	for i, r := range s.answered {
		series := figure.Series{Name: r.Name, Style: figure.Markers, Color: figure.Color(i + 1)}
		series.Points = byIndex(pick(r.Answer.Alpha, order), measured)
		alphas.Series = append(alphas.Series, series)
		if len(r.Answer.AlphaErrors) == len(order) {
			series.Points = slices.DeleteFunc(byIndex(pick(r.Answer.AlphaErrors, order), measured), func(p figure.Point) bool { return p.Y == figure.Of(0) })
			errs.Series = append(errs.Series, series)
		}
	}
	if !slices.ContainsFunc(errs.Series, func(s figure.Series) bool { return len(s.Points) > 0 }) {
		return []figure.Figure{alphas}
	}
	return []figure.Figure{alphas, errs}
}

// bySize lists the points by falling true α.
func (s svm) bySize() []int {
	sizes := make([]float64, len(s.Reference.Alpha))
	for i, alpha := range s.Reference.Alpha {
		e, _ := leading(alpha)
		sizes[i] = e.mid.log10()
	}
	return slices.SortedStableFunc(slices.Values(upTo(len(sizes))), func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
}
