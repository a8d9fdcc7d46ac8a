// Package figure describes a chart as data, and draws it with gonum/plot.
//
// Any data can be drawn. A point with a missing coordinate is left out. On a
// logarithmic axis zero and infinity get ticks of their own, at either end, and
// a negative number is drawn at its size with a hollow marker.
package figure

import (
	"math"
	"slices"
)

// Figure is one chart.
type Figure struct {
	// Name is the stem of its file's name.
	Name  string
	Title string
	// Caption says how to read it, and which direction is good.
	Caption string
	X, Y    Axis
	// Series are drawn in order, over the Regions and Rules.
	Series  []Series
	Rules   []Rule
	Regions []Region
	// Heat, if set, is drawn in place of the three. X is then along its columns, and Y along its rows.
	Heat *HeatMap
}

// Axis is a linear or logarithmic scale. It covers all that is drawn.
type Axis struct {
	Label string
	Log   bool
	// Whole keeps the ticks of a linear axis on integers.
	Whole bool
	// Names, if any, label the positions 1, 2, ... of a linear axis.
	Names []string
	// Include lists values that the axis must cover too.
	Include []Value
}

// Style is the way in which a series is drawn.
type Style int

// The styles. Bars start at zero, or at the foot of a logarithmic axis, and the
// bars of several series stand side by side.
const (
	Line Style = iota
	Dashed
	Markers
	LineMarkers
	Bars
)

// Color picks a colour and, with it, the shape of the markers. Numbers from 1
// go round a palette that colour-blind readers can tell apart.
type Color int

// Ink is the colour of the text, for the truth.
const Ink Color = 0

// Series is a set of points. It is in the legend if it has a Name.
type Series struct {
	Name   string
	Style  Style
	Color  Color
	Points []Point
}

// Point is a position. Low and High, if set, are a range around Y: a band along
// a line, and a whisker on a marker or bar.
type Point struct {
	X, Y      Value
	Low, High Value
}

// Rule is a labelled, dashed reference line across the chart, at a value of Y
// or, if Vertical, of X. A logarithmic Y axis is not stretched to a rule that
// lies far from the data: its label and an arrow then stand at the edge.
type Rule struct {
	Label    string
	At       Value
	Vertical bool
}

// Region shades the part of the chart between two values of X. A missing end is
// the chart's edge.
type Region struct {
	Label    string
	Color    Color
	From, To Value
}

// Value is a real number of any size, or infinity. The zero Value is missing.
type Value struct {
	log10    float64 // of its size; −Inf for zero
	negative bool
	known    bool
}

// Of returns x, or the missing Value if x is NaN.
func Of[T ~float64 | ~int](x T) Value {
	// Splitting off the exponent keeps subnormal numbers right.
	fraction, exponent := math.Frexp(math.Abs(float64(x)))
	return Pow10(math.Log10(fraction)+float64(exponent)*math.Log10(2), x < 0)
}

// Pow10 returns ±10^exponent, or the missing Value if exponent is NaN.
func Pow10(exponent float64, negative bool) Value {
	if !math.IsInf(exponent, 0) {
		exponent = max(-largestExponent, min(exponent, largestExponent))
	}
	return Value{log10: exponent, negative: negative, known: !math.IsNaN(exponent)}
}

// largestExponent is beyond that of any big.Float, and keeps whole exponents exact.
const largestExponent = 1e12

// finite reports whether v has a finite logarithm.
func (v Value) finite() bool { return v.known && !math.IsInf(v.log10, 0) }

func (v Value) zero() bool     { return v.known && math.IsInf(v.log10, -1) }
func (v Value) infinite() bool { return v.known && math.IsInf(v.log10, 1) }

// MapText returns a copy of f with change applied to each of its texts.
func (f Figure) MapText(change func(string) string) Figure {
	f.X.Names, f.Y.Names = slices.Clone(f.X.Names), slices.Clone(f.Y.Names)
	f.Series = slices.Clone(f.Series)
	f.Rules = slices.Clone(f.Rules)
	f.Regions = slices.Clone(f.Regions)
	texts := []*string{&f.Title, &f.Caption, &f.X.Label, &f.Y.Label}
	for _, names := range [][]string{f.X.Names, f.Y.Names} {
		for i := range names {
			texts = append(texts, &names[i])
		}
	}
	for i := range f.Series {
		texts = append(texts, &f.Series[i].Name)
	}
	for i := range f.Rules {
		texts = append(texts, &f.Rules[i].Label)
	}
	for i := range f.Regions {
		texts = append(texts, &f.Regions[i].Label)
	}
	for _, text := range texts {
		*text = change(*text)
	}
	return f
}
