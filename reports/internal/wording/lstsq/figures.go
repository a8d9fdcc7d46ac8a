package lstsq

import (
	"math"

	"github.com/truedigits/truedigits/reports/internal/figure"
	"github.com/truedigits/truedigits/reports/internal/lists"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/wording"
	"github.com/truedigits/truedigits/verify"
)

func (f fit) figures() []figure.Figure {
	digits := figure.Figure{
		Name:    "digits",
		Title:   "Correct digits of each coefficient",
		Caption: "Higher is better. The dotted line is at " + number.CorrectDigits(f.TrustDigits) + ".",
		X:       figure.Axis{Label: "coefficient", Whole: true},
		Y:       wording.DigitsAxis,
		Rules:   []figure.Rule{{At: wording.Measured(f.TrustDigits)}},
	}
	style := figure.Bars
	digits.X.Names = f.Names
	const mostBars = 24 // more would be too thin to tell apart
	if len(f.Names) > mostBars {
		digits.X.Names, style = nil, figure.Markers
	}
	for i, r := range f.Answered {
		points := wording.ByIndex(r.Values,
			func(c verify.CoefficientError) figure.Value { return wording.Measured(c.Digits) })
		digits.Series = append(digits.Series,
			figure.Series{Name: r.Name, Style: style, Color: figure.Color(i + 1), Points: points})
	}
	if len(f.Answered) == 0 {
		return []figure.Figure{f.spectrumFigure()}
	}
	return []figure.Figure{digits, f.spectrumFigure()}
}

func (f fit) spectrumFigure() figure.Figure {
	values := f.Reference.SingularValues
	s := figure.Figure{
		Name:  "spectrum",
		Title: "True singular values",
		X:     wording.IndexAxis,
		Y:     figure.Axis{Label: "singular value σ", Log: true},
		Caption: "The wider the spread, the more digits any route loses. " +
			"The route svd drops the values below its cut-off.",
		Series: []figure.Series{
			{Name: "true", Style: figure.LineMarkers, Points: wording.ByIndex(values, wording.Plotted)},
		},
	}
	if first, ok := number.Leading(lists.At(values, 0, verify.Enclosure{})); ok && !first.Zero() && f.RCond > 0 {
		s.Rules = []figure.Rule{
			{Label: "cut-off of svd", At: figure.Pow10(first.Mid.Log10()+math.Log10(float64(f.RCond)), false)},
		}
	}
	return s
}
