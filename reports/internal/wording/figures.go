package wording

import (
	"github.com/truedigits/truedigits/reports/internal/figure"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/verify"
)

// Plotted is e in a figure. One that may be zero is missing.
func Plotted(ball verify.Enclosure) figure.Value {
	e, ok := number.Leading(ball)
	if !ok || e.AroundZero() {
		return figure.Value{}
	}
	return figure.Pow10(e.Mid.Log10(), e.Mid.Mantissa < 0)
}

// Measured is x in a figure. An infinite one is missing, as it is once saved.
func Measured(x verify.Number) figure.Value {
	if !x.Defined() {
		return figure.Value{}
	}
	return figure.Of(x)
}

// The axes that most figures have.
var (
	IndexAxis  = figure.Axis{Label: "index", Whole: true}
	DigitsAxis = figure.Axis{Label: "correct digits", Whole: true, Include: []figure.Value{figure.Of(0)}}
)

// ByIndex makes the points (1, y(items[0])), (2, y(items[1])), ...
func ByIndex[T any](items []T, y func(T) figure.Value) []figure.Point {
	points := make([]figure.Point, len(items))
	for i, item := range items {
		points[i] = figure.Point{X: figure.Of(i + 1), Y: y(item)}
	}
	return points
}
