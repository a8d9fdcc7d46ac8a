package figure

import (
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	sampleRadius = 3.2
	// mostMarkers bounds the size of a series in a file.
	mostMarkers = 600
)

func (s Series) lineStyle() draw.LineStyle {
	style := draw.LineStyle{Color: s.Color.solid(), Width: 1.2}
	if s.Style == Dashed {
		style.Width, style.Dashes = 1, []vg.Length{4, 2.5}
	}
	return style
}

func (s Series) drawSample(c draw.Canvas, box vg.Rectangle) {
	middle := centre(box)
	if s.Style == Bars {
		fill(c, s.Color.solid(), box.Path())
		return
	}
	if s.Style != Markers {
		stroke(c, s.lineStyle(), polyline(vg.Point{X: box.Min.X, Y: middle.Y}, vg.Point{X: box.Max.X, Y: middle.Y}))
	}
	if s.Style == Markers || s.Style == LineMarkers {
		drawMarkers(c, s.Color, []vg.Point{middle}, sampleRadius, false)
	}
}

// runs splits points into stretches that a line may join. It breaks at a missing
// point, and where the scale does: at zero, infinity and a change of sign.
func (ch *chart) runs(points []Point) [][]Point {
	kind := func(p Point) [5]bool {
		return [...]bool{ch.hollow(p), ch.X.Log && p.X.zero(), p.X.infinite(), ch.Y.Log && p.Y.zero(), p.Y.infinite()}
	}
	var runs [][]Point
	joined := false
	for i, p := range points {
		_, ok := ch.locate(p.X, p.Y)
		if ok && joined && kind(p) == kind(points[i-1]) {
			runs[len(runs)-1] = append(runs[len(runs)-1], p)
		} else if ok {
			runs = append(runs, []Point{p})
		}
		joined = ok
	}
	return runs
}

// drawCurve draws a series that is not of bars. Markers shrink with the number
// of series of them underneath, so that those stay visible where they coincide.
func (ch *chart) drawCurve(s Series, underneath int) {
	var line, band, whiskers vg.Path
	var solid, hollow []vg.Point
	for _, run := range ch.runs(s.Points) {
		var places, lows, highs []vg.Point
		for _, p := range run {
			at, _ := ch.locate(p.X, p.Y)
			places = append(places, at)
			if low, high, ok := ch.span(p); ok {
				lows, highs = append(lows, low), append(highs, high)
			}
		}
		joined := s.Style != Markers && len(run) > 1
		if joined {
			line = append(line, polyline(thin(places)...)...)
		}
		if joined && len(lows) > 1 {
			slices.Reverse(highs)
			band = append(band, polyline(append(lows, highs...)...)...)
			band.Close()
		} else {
			for i := range lows {
				whiskers = append(whiskers, polyline(lows[i], highs[i])...)
			}
		}
		if ch.hollow(run[0]) {
			hollow = append(hollow, places...)
		} else if !joined || s.Style == LineMarkers {
			solid = append(solid, places...)
		}
	}
	fill(ch.c, s.Color.tint(), band)
	stroke(ch.c, draw.LineStyle{Color: s.Color.solid(), Width: 0.8}, whiskers)
	stroke(ch.c, s.lineStyle(), line)
	radius := vg.Length(max(1.4, min(3.8, 22/math.Sqrt(float64(len(s.Points))))) * max(0.6, 1-0.17*float64(underneath)))
	drawMarkers(ch.c, s.Color, solid, radius, false)
	drawMarkers(ch.c, s.Color, hollow, max(radius, 1.8), true)
}

// span returns the ends of p's range, if it has one.
func (ch *chart) span(p Point) (low, high vg.Point, ok bool) {
	low, hasLow := ch.locate(p.X, p.Low)
	high, hasHigh := ch.locate(p.X, p.High)
	if ch.Y.Log && p.Low.negative && !p.High.negative {
		low.Y = ch.c.Min.Y
	}
	return low, high, hasLow && hasHigh
}

// thin drops the corners of a line that are too near the last one to be seen.
func thin(places []vg.Point) []vg.Point {
	kept := places[:1:1]
	for i, p := range places[1:] {
		if step := p.Sub(kept[len(kept)-1]); step.Dot(step) >= 1 || i == len(places)-2 {
			kept = append(kept, p)
		}
	}
	return kept
}

// sparse keeps one place in each cell of a grid that is fine enough to leave
// mostMarkers at most. An outlier has its cell to itself, so it always stays.
func sparse(places []vg.Point) []vg.Point {
	kept := places
	for cell := vg.Length(0.5); len(kept) > mostMarkers; cell *= 1.3 {
		taken := map[[2]int]bool{}
		kept = nil
		for _, p := range places {
			if key := [2]int{int(p.X / cell), int(p.Y / cell)}; !taken[key] {
				taken[key], kept = true, append(kept, p)
			}
		}
	}
	return kept
}

func drawMarkers(c draw.Canvas, color Color, places []vg.Point, radius vg.Length, hollow bool) {
	var path vg.Path
	for _, p := range sparse(places) {
		color.appendMarker(&path, p, radius)
	}
	if hollow {
		stroke(c, draw.LineStyle{Color: color.solid(), Width: 0.7}, path)
	} else {
		fill(c, color.solid(), path)
	}
}

// barSlot is the share of the X axis for the bars at one position.
func (ch *chart) barSlot() float64 {
	var places []float64
	for _, s := range ch.Series {
		for _, p := range s.Points {
			if at, ok := ch.x.position(p.X); ok && s.Style == Bars {
				places = append(places, at)
			}
		}
	}
	slices.Sort(places)
	places = slices.Compact(places)
	slot := 0.3
	for i := 1; i < len(places); i++ {
		slot = min(slot, places[i]-places[i-1])
	}
	return slot * 0.8
}

// drawBars draws s as the nth of the series of bars, counted from 0.
func (ch *chart) drawBars(s Series, nth int) {
	slot := ch.c.Size().X * vg.Length(ch.barSlot())
	thickness := slot / vg.Length(ch.count(Bars))
	offset := vg.Point{X: (vg.Length(nth)+0.5)*thickness - slot/2}
	foot := ch.c.Min.Y
	if zero, _ := ch.y.position(Of(0)); !ch.Y.Log {
		foot = ch.c.Y(zero)
	}
	var solid, hollow, whiskers vg.Path
	for _, p := range s.Points {
		top, ok := ch.locate(p.X, p.Y)
		if !ok {
			continue
		}
		// A bar of no height keeps a sliver, to tell it from one that is missing.
		bar := vg.Rectangle{
			Min: vg.Point{X: top.X - thickness/2, Y: min(foot, top.Y-0.8)},
			Max: vg.Point{X: top.X + thickness/2, Y: max(foot, top.Y)},
		}.Add(offset)
		if ch.hollow(p) {
			hollow = append(hollow, bar.Path()...)
		} else {
			solid = append(solid, bar.Path()...)
		}
		if low, high, ok := ch.span(p); ok {
			whiskers = append(whiskers, polyline(low.Add(offset), high.Add(offset))...)
		}
	}
	fill(ch.c, s.Color.solid(), solid)
	stroke(ch.c, draw.LineStyle{Color: s.Color.solid(), Width: 0.7}, hollow)
	stroke(ch.c, draw.LineStyle{Color: ink.light, Width: 0.8}, whiskers)
}
