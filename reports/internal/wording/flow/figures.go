package flow

import (
	"math"

	"github.com/truedigits/truedigits/reports/internal/figure"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/wording"
	"github.com/truedigits/truedigits/verify"
)

func (t trajectory) figures() []figure.Figure {
	figures := []figure.Figure{t.errorsFigure(), t.normFigure()}
	if len(t.Answered) > 0 {
		figures = append(figures, t.digitsFigure())
	}
	if t.Growth != nil && t.Stopping != nil && t.Growth.Error > 0 {
		figures = append(figures, t.growthFigure())
	}
	return figures
}

// overTime makes a point for each time, earliest first.
func (t trajectory) overTime(y func(k int) figure.Value) []figure.Point {
	var points []figure.Point
	for _, k := range t.inTimeOrder() {
		points = append(points, figure.Point{X: figure.Of(t.Reference.Times[k].Time), Y: y(k)})
	}
	return points
}

func (t trajectory) timeAxis() figure.Axis {
	if t.Steps {
		return figure.Axis{Label: "steps", Log: true}
	}
	return figure.Axis{Label: "time t", Log: true}
}

// chart starts a figure over time, with the part shaded that some route cannot be trusted in.
func (t trajectory) chart(
	name, title, caption string,
	y figure.Axis,
	until func(verify.TrajectoryRoute) *verify.Time,
) figure.Figure {
	f := figure.Figure{Name: name, Title: title, Caption: caption, X: t.timeAxis(), Y: y}
	for i, r := range t.Answered {
		if t.throughout(until(r)) {
			continue
		}
		region := figure.Region{Label: r.Name + " not trusted", Color: figure.Color(i + 1)}
		if until(r) != nil {
			region.From = figure.Of(*until(r))
		}
		f.Regions = append(f.Regions, region)
	}
	if f.Regions != nil {
		f.Caption += " Shading starts after the last time up to which a route has " +
			number.CorrectDigits(t.TrustDigits) + "."
	}
	return f
}

func coefficientsUntil(r verify.TrajectoryRoute) *verify.Time { return r.TrustedUntil }

// routeMarkers is one measure of every route.
func (t trajectory) routeMarkers(style figure.Style, y func(verify.PointError) verify.Number) (series []figure.Series) {
	for i, r := range t.Answered {
		points := t.overTime(func(k int) figure.Value { return wording.Measured(y(r.Times[k])) })
		series = append(series, figure.Series{Name: r.Name, Style: style, Color: figure.Color(i + 1), Points: points})
	}
	return series
}

// deepestShown is how many decades below its start an error is drawn: a decay
// beyond that would flatten the rest of the figure.
const deepestShown = 12

func (t trajectory) errorsFigure() figure.Figure {
	times, axis := t.Reference.Times, figure.Axis{Label: "mean squared error", Log: true}
	start, _ := number.Leading(times[t.inTimeOrder()[0]].TrainError)
	train := figure.Series{
		Name:  "true training error",
		Style: figure.Dashed,
		Points: t.overTime(func(k int) figure.Value {
			if e, _ := number.Leading(times[k].TrainError); e.Mid.Log10() < start.Mid.Log10()-deepestShown {
				return figure.Value{}
			}
			return wording.Plotted(times[k].TrainError)
		}),
	}
	const fading = "The training error is left out once it has fallen by twelve decades."
	if t.Stopping == nil {
		f := t.chart("errors", "Training error", "Lower is better. "+fading, axis, coefficientsUntil)
		f.Series = []figure.Series{train}
		return f
	}
	f := t.chart(
		"errors",
		"Training and test error",
		"Lower is better. Markers are the routes' test errors: a rise that the line shares "+
			"is real, and one that only markers show is the computation's error. "+fading,
		axis,
		func(r verify.TrajectoryRoute) *verify.Time { return r.TestTrustedUntil },
	)
	test := figure.Series{
		Name:   "true test error",
		Points: t.overTime(func(k int) figure.Value { return wording.Plotted(testErrorOf(times[k])) }),
	}
	f.Series = append(t.routeMarkers(figure.Markers, func(p verify.PointError) verify.Number { return p.TestError }),
		train, test)
	f.Rules = []figure.Rule{{Label: "best", At: figure.Of(t.Stopping.BestTime), Vertical: true}}
	return f
}

func (t trajectory) normFigure() figure.Figure {
	f := t.chart("norm", "Norm of the coefficients", "The norm grows as ever smaller singular values take part. "+
		"A route is right where its markers lie on the line.", figure.Axis{Label: "‖a‖", Log: true}, coefficientsUntil)
	f.Series = append(
		t.routeMarkers(figure.Markers, func(p verify.PointError) verify.Number { return p.Norm }),
		figure.Series{
			Name:   "true",
			Points: t.overTime(func(k int) figure.Value { return wording.Plotted(t.Reference.Times[k].Norm) }),
		},
	)
	return f
}

func (t trajectory) digitsFigure() figure.Figure {
	f := t.chart("digits", "Correct digits of the coefficients",
		"Higher is better. Times at which a route is exact are left out.", wording.DigitsAxis, coefficientsUntil)
	f.Series = t.routeMarkers(figure.LineMarkers, func(p verify.PointError) verify.Number {
		if p.RelError == 0 {
			return number.Undefined
		}
		return p.Digits
	})
	f.Rules = []figure.Rule{{Label: number.CorrectDigits(t.TrustDigits), At: wording.Measured(t.TrustDigits)}}
	return f
}

// growthFigure is Corollary 2 of Ma, Wu and E.
func (t trajectory) growthFigure() figure.Figure {
	times, best := t.Reference.Times, math.Sqrt(float64(t.Stopping.BestError))
	envelope := func(name string, c verify.Number, color figure.Color) figure.Series {
		return figure.Series{
			Name:  name,
			Style: figure.Dashed,
			Color: color,
			Points: t.overTime(func(k int) figure.Value {
				elapsed := float64(times[k].Time-t.Stopping.BestTime) * float64(t.Rate)
				return wording.Measured(verify.Number(best) + c*verify.Number(math.Sqrt(elapsed)))
			}),
		}
	}
	f := figure.Figure{
		Name:  "growth",
		Title: "The rise against √t",
		X:     t.timeAxis(),
		Y:     figure.Axis{Label: "root mean square test error", Log: true},
		Caption: "After the best time, Corollary 2 of Ma, Wu and E keeps the true curve below the upper dashed one. " +
			"The lower one is the least c·√Δt that the curve stays under at the times shown.",
	}
	f.Series = []figure.Series{
		envelope("Corollary 2", t.Growth.Theorem, 5), envelope("lowest √t curve", t.Growth.Error, 4),
		{Name: "true", Points: t.overTime(func(k int) figure.Value {
			e, _ := number.Leading(testErrorOf(times[k]))
			return figure.Pow10(e.Mid.Log10()/2, false)
		})},
	}
	return f
}
