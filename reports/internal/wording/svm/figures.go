package svm

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/truedigits/truedigits/reports/internal/figure"
	"github.com/truedigits/truedigits/reports/internal/lists"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/wording"
	"github.com/truedigits/truedigits/verify"
)

// figures are those of the first few pairs, if there are more than two classes.
func (s svm) figures() (figures []figure.Figure) {
	const mostPairs = 3
	if len(s.Pairs) == 0 {
		return s.alphaFigures()
	}
	for k, p := range s.Pairs[:min(len(s.Pairs), mostPairs)] {
		for _, f := range s.pair(p).alphaFigures() {
			f.Name += fmt.Sprint("-", k+1)
			f.Title += ": " + pairName(p)
			figures = append(figures, f)
		}
	}
	return figures
}

func (s svm) alphaFigures() []figure.Figure {
	order := s.bySize()
	alphas := figure.Figure{
		Name:  "alpha",
		Title: "True and computed α",
		X: figure.Axis{
			Label: "points, from the largest true α down",
			Whole: true,
		},
		Y: figure.Axis{Label: "α", Log: true},
		Caption: "A route is right where its markers lie on the line of the true values. " +
			"A marker at 0 under the line is a support vector lost, and one above the line's run at 0 is one gained.",
		Series: []figure.Series{
			{Name: "true", Points: wording.ByIndex(lists.Pick(s.Reference.Alpha, order), wording.Plotted)},
		},
	}
	if s.Reference.AlphaUnique != verify.Unique {
		alphas.Caption += " Here the line is one optimum and there may be others, " +
			"so a route can be off it and still be right."
	}
	if s.C.Defined() && len(s.ClassWeights) == 0 && !s.Weighted && s.Reference.Capped > 0 {
		alphas.Rules = []figure.Rule{{Label: "C", At: figure.Of(s.C)}}
	}
	errs := figure.Figure{
		Name:  "alpha-error",
		Title: "Error of each α",
		X:     alphas.X,
		Y:     figure.Axis{Label: "relative error", Log: true},
		Caption: "Lower is better. An α that is truly 0 is judged against the largest, " +
			"and those that are exactly right are left out.",
		Rules: []figure.Rule{{Label: "ε", At: figure.Of(s.Precision.Epsilon())}},
	}
	for i, r := range s.shown {
		series := figure.Series{Name: r.Name, Style: figure.Markers, Color: figure.Color(i + 1)}
		series.Points = wording.ByIndex(lists.Pick(r.Answer.Alpha, order), wording.Measured)
		alphas.Series = append(alphas.Series, series)
		if len(r.Answer.AlphaErrors) == len(order) {
			series.Points = slices.DeleteFunc(
				wording.ByIndex(lists.Pick(r.Answer.AlphaErrors, order), wording.Measured),
				func(p figure.Point) bool { return p.Y == figure.Of(0) })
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
		e, _ := number.Leading(alpha)
		sizes[i] = e.Mid.Log10()
	}
	return slices.SortedStableFunc(slices.Values(lists.UpTo(len(sizes))),
		func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
}
