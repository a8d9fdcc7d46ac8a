package figure

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
)

// scale maps values to positions from 0 to 1, which are all that gonum/plot
// sees: its own scales fail on zeros, constants and huge numbers.
type scale struct {
	Axis
	// low and high are the ends of the finite part: exponents on a logarithmic
	// axis, and multiples of 10^unit on a linear one.
	low, high, unit float64
	// start and end are their positions.
	start, end           float64
	hasZero, hasInfinity bool
}

const (
	// margin keeps markers clear of the edges.
	margin = 0.03
	// specialRoom is the share of an axis for a tick of zero or infinity.
	specialRoom = 0.08
	mostTicks   = 7
	// slack allows for a round number that came through a logarithm.
	slack = 1e-9
)

func newScale(axis Axis, values []Value) scale {
	s := scale{Axis: axis, low: math.Inf(1), high: math.Inf(-1), start: margin, end: 1 - margin}
	largest := math.Inf(-1)
	var finite []Value
	for _, v := range slices.Concat(values, axis.Include) {
		switch {
		case !v.known, v.infinite() && v.negative:
		case v.infinite():
			s.hasInfinity, s.end = true, 1-margin-specialRoom
		case v.zero() && axis.Log:
			s.hasZero, s.start = true, margin+specialRoom
		default:
			finite, largest = append(finite, v), max(largest, v.log10)
		}
	}
	if !math.IsInf(largest, 0) && (largest > 6 || largest < -3) {
		s.unit = math.Floor(largest)
	}
	for _, v := range finite {
		s.low, s.high = min(s.low, s.coordinate(v)), max(s.high, s.coordinate(v))
	}
	s.widen()
	return s
}

func (s *scale) coordinate(v Value) float64 {
	switch {
	case s.Log:
		return v.log10
	case v.negative:
		return -math.Pow(10, v.log10-s.unit)
	}
	return math.Pow(10, v.log10-s.unit)
}

// widen gives the scale some length, and a short logarithmic one whole decades.
func (s *scale) widen() {
	if s.low > s.high {
		s.low, s.high = 0, 1
	}
	if s.Log && s.high-s.low < mostTicks-2 {
		s.low, s.high = math.Floor(s.low+slack), math.Ceil(s.high-slack)
	}
	size := max(math.Abs(s.low), math.Abs(s.high))
	switch {
	case s.Log && s.high <= s.low, !s.Log && size == 0, !s.Log && s.Whole && s.high-s.low < 1-slack:
		s.low, s.high = s.low-1, s.high+1
	case !s.Log && s.high-s.low < 1e-5*size:
		s.low, s.high = s.low-size/10, s.high+size/10
	}
}

// position returns where v lies, unless it cannot be drawn.
func (s *scale) position(v Value) (at float64, ok bool) {
	switch {
	case !v.known, v.infinite() && v.negative:
		return 0, false
	case v.infinite():
		return 1 - margin, true
	case v.zero() && s.Log:
		return margin, true
	}
	return s.place(s.coordinate(v)), true
}

func (s *scale) place(coordinate float64) float64 {
	return s.start + (s.end-s.start)*(coordinate-s.low)/(s.high-s.low)
}

func (s *scale) ticks() []plot.Tick {
	var ticks []plot.Tick
	switch {
	case len(s.Names) > 0:
		ticks = s.namedTicks()
	case s.Log:
		ticks = s.powerTicks()
	default:
		ticks = s.linearTicks()
	}
	if s.hasZero {
		ticks = append(ticks, plot.Tick{Value: margin, Label: "0"})
	}
	if s.hasInfinity {
		ticks = append(ticks, plot.Tick{Value: 1 - margin, Label: "∞"})
	}
	return ticks
}

// multiples returns a round step of at least least, and its multiples on the scale.
func (s *scale) multiples(least float64) (step float64, all []float64) {
	wanted := max((s.high-s.low)/mostTicks, least)
	decade := math.Pow(10, math.Floor(math.Log10(wanted)))
	for _, factor := range []float64{10, 5, 2, 1} {
		if factor*decade >= wanted*(1-slack) {
			step = factor * decade
		}
	}
	// A tick may stand in the margin, but not beside one for zero or infinity.
	reach := (s.high - s.low) * min(s.start, s.end, margin) / 2
	for k := math.Ceil((s.low - reach) / step); k*step <= s.high+reach; k++ {
		all = append(all, k*step+0) // adding zero turns −0 into 0
	}
	return step, all
}

func (s *scale) powerTicks() []plot.Tick {
	var ticks []plot.Tick
	step, exponents := s.multiples(1)
	for _, e := range exponents {
		ticks = append(ticks, plot.Tick{Value: s.place(e), Label: "10" + raised + numeral(e, 0)})
		for k := 2.0; step == 1 && k < 10 && e+math.Log10(k) < s.high; k++ {
			ticks = append(ticks, plot.Tick{Value: s.place(e + math.Log10(k))})
		}
	}
	return ticks
}

func (s *scale) linearTicks() []plot.Tick {
	least := 0.0
	if s.Whole && s.unit == 0 {
		least = 1
	}
	var ticks []plot.Tick
	step, values := s.multiples(least)
	for _, x := range values {
		label := numeral(x, int(max(0, math.Ceil(-math.Log10(step)-slack))))
		if s.unit != 0 && x != 0 {
			label += "·10" + raised + numeral(s.unit, 0)
		}
		ticks = append(ticks, plot.Tick{Value: s.place(x), Label: label})
	}
	return ticks
}

// namedTicks labels as many of the names as there is room for.
func (s *scale) namedTicks() []plot.Tick {
	const mostNames, longestName = 20, 14
	var ticks []plot.Tick
	for i := 0; i < len(s.Names); i += 1 + (len(s.Names)-1)/mostNames {
		at, _ := s.position(Of(i + 1))
		ticks = append(ticks, plot.Tick{Value: at, Label: shorten(s.Names[i], longestName)})
	}
	return ticks
}

func numeral(x float64, decimals int) string {
	return strings.Replace(strconv.FormatFloat(x, 'f', decimals, 64), "-", "−", 1)
}

func shorten(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}
