package spectrum

import (
	"math"
	"slices"

	"github.com/truedigits/truedigits/reports/internal/figure"
	"github.com/truedigits/truedigits/reports/internal/lists"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/wording"
	"github.com/truedigits/truedigits/verify"
)

func (s spectrum) figures() []figure.Figure {
	if !s.Reference.Certified {
		return nil
	}
	figures := []figure.Figure{s.valuesFigure()}
	for _, f := range append([]figure.Figure{s.vectorsFigure(), s.digitsFigure()}, s.causeFigures()...) {
		if len(f.Series) > 0 {
			figures = append(figures, f)
		}
	}
	return figures
}

// routeSeries is one measure of a route, or nothing if it is nowhere defined.
func routeSeries(
	r verify.SpectrumRoute,
	name string,
	style figure.Style,
	color int,
	y func(verify.ComponentError) verify.Number,
) []figure.Series {
	if !slices.ContainsFunc(r.Values, func(c verify.ComponentError) bool { return y(c).Defined() }) {
		return nil
	}
	all := wording.ByIndex(lists.UpTo(place(r, len(r.Values)-1)+1), func(i int) figure.Value {
		c, _ := componentAt(r, i)
		return wording.Measured(y(c))
	})
	var points []figure.Point
	for _, i := range places(r) {
		points = append(points, all[i])
	}
	return []figure.Series{{Name: name, Style: style, Color: figure.Color(color + 1), Points: points}}
}

// valuesFigure is Martin's Figure 1a.
func (s spectrum) valuesFigure() figure.Figure {
	f := figure.Figure{
		Name: "spectrum", Title: "True and computed values",
		X: wording.IndexAxis, Y: figure.Axis{Label: "singular value σ", Log: true},
		Caption: "A route is right where its markers lie on the line of the true values. " +
			"A stable route can lose the values below ε·σ₁, and one that forms a Gram matrix those below √ε·σ₁.",
		Series: []figure.Series{{Name: "true", Points: wording.ByIndex(s.Reference.Values, wording.Plotted)}},
	}
	for i, r := range s.Answered {
		value := func(c verify.ComponentError) verify.Number { return c.Value }
		f.Series = append(f.Series, routeSeries(r, r.Name, figure.Markers, i, value)...)
	}
	if r := s.Rounding; r != nil && !s.Input.Exact && r.TrustedValues < len(r.Exact) {
		f.Series = append(f.Series, figure.Series{
			Name:   "before rounding",
			Style:  figure.Dashed,
			Points: wording.ByIndex(r.Exact, wording.Plotted),
		})
		f.Caption += " The dashed curve is the spectrum before the entries were rounded."
	}
	first, _ := number.Leading(s.truth(0))
	last, _ := number.Leading(s.truth(len(s.Reference.Values) - 1))
	largest, epsilon := max(first.Mid.Log10(), last.Mid.Log10()), math.Log10(s.Precision.Epsilon())
	floor := func(label string, exponent float64) {
		if !math.IsInf(largest, 0) {
			f.Rules = append(f.Rules, figure.Rule{Label: label, At: figure.Pow10(largest+exponent, false)})
		}
	}
	if s.symmetric() {
		f.Y.Label = "size of eigenvalue |λ|"
		f.Caption = "A route is right where its markers lie on the line of the true values. Rounding can swamp the " +
			"eigenvalues below ε·max|λ|. Negative ones are drawn at their size, with hollow markers."
		floor("ε·max|λ|", epsilon)
	} else {
		floor("ε·σ₁", epsilon)
		floor("√ε·σ₁", epsilon/2)
	}
	if s.Reference.Unresolved > 0 {
		f.Caption += " True values that may be zero are left out."
	}
	return f
}

// vectorsFigure is Martin's Figure 1b.
func (s spectrum) vectorsFigure() figure.Figure {
	f := figure.Figure{
		Name:  "vectors",
		Title: "Error of the vectors",
		X:     wording.IndexAxis,
		Y:     figure.Axis{Label: "sine of the angle to the true vector", Log: true},
		Caption: "Lower is better: at 1 a vector has nothing in common with the true one. " +
			"Sign and length do not count. " +
			"Close values make their vectors sensitive, whatever the route.",
		Rules: []figure.Rule{s.trustRule(figure.Pow10(-float64(s.TrustDigits), false))},
	}
	for i, r := range s.Answered {
		f.Series = append(f.Series, routeSeries(r, r.Name, figure.Markers, i, vectorSin)...)
	}
	return f
}

func (s spectrum) trustRule(at figure.Value) figure.Rule {
	if !s.TrustDigits.Defined() {
		return figure.Rule{}
	}
	return figure.Rule{Label: number.CorrectDigits(s.TrustDigits), At: at}
}

func (s spectrum) digitsFigure() figure.Figure {
	f := figure.Figure{
		Name:  "digits",
		Title: "Correct digits of the values",
		X:     wording.IndexAxis,
		Y:     wording.DigitsAxis,
		Caption: "Higher is better. Markers are measured, and the dashed curve of the same colour is Martin's " +
			"prediction, " +
			"an estimate and not a bound. Markers far below their curve show a loss that the prediction does not " +
			"explain.",
		Rules: []figure.Rule{s.trustRule(figure.Of(s.TrustDigits))},
	}
	for i, r := range s.Answered {
		f.Series = slices.Concat(f.Series,
			routeSeries(r, "", figure.Dashed, i,
				func(c verify.ComponentError) verify.Number { return number.DigitsOf(c.PredictedRelError) }),
			routeSeries(r, r.Name, figure.Markers, i, func(c verify.ComponentError) verify.Number { return c.Digits }))
	}
	return f
}

// causeFigures has a figure for each route in which several steps were measured.
func (s spectrum) causeFigures() []figure.Figure {
	var figures []figure.Figure
	for _, r := range s.Shown {
		f := figure.Figure{
			Name: "causes-" + r.Name, Title: "Error by cause: " + r.Name,
			X: wording.IndexAxis, Y: figure.Axis{Label: "relative error of the value", Log: true},
			Caption: "How far each step of the route moved each value. The highest markers are the step to mend first.",
			Rules:   []figure.Rule{s.trustRule(figure.Pow10(-float64(s.TrustDigits), false))},
		}
		for k, name := range stepNames {
			// The colours start after those of the usual routes.
			f.Series = append(f.Series,
				routeSeries(r, name, figure.Markers, k+3,
					func(c verify.ComponentError) verify.Number { return stepErrors(c)[k] })...)
		}
		if lostSome(r) {
			f.Regions = []figure.Region{{Label: "not trusted", From: figure.Of(float64(r.TrustedComponents) + 0.5)}}
		}
		if len(f.Series) > 1 {
			figures = append(figures, f)
		}
	}
	return figures
}
