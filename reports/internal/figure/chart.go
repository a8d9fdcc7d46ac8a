package figure

import (
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// chart draws all that lies between the axes. It is a plot.Plotter.
type chart struct {
	Figure
	x, y scale
	c    draw.Canvas
	// distant lists the rules that lie off the Y axis, and are not in Rules.
	distant []Rule
}

func newChart(f Figure) *chart {
	var xs, ys []Value
	for _, s := range f.Series {
		for _, p := range s.Points {
			if p.X.known && p.Y.known {
				xs, ys = append(xs, p.X), append(ys, p.Y, p.Low, p.High)
			}
		}
		if s.Style == Bars && !f.Y.Log {
			ys = append(ys, Of(0))
		}
	}
	var distant []Rule
	f.Rules, distant = f.sortRules(ys)
	for _, r := range f.Rules {
		if r.Vertical {
			xs = append(xs, r.At)
		} else {
			ys = append(ys, r.At)
		}
	}
	ch := &chart{
		Figure:  f,
		distant: distant,
		x:       newScale(f.X, append(xs, nameRange(f.X)...)),
		y:       newScale(f.Y, append(ys, nameRange(f.Y)...)),
	}
	if half := ch.barSlot() / 2; ch.count(Bars) > 0 {
		// Make room for the outer halves of the first and last bars.
		half /= 1 + 2*half
		ch.x.start, ch.x.end = ch.x.start+half, ch.x.end-half
	}
	return ch
}

// sortRules parts the rules that the axes cover from those that would flatten the
// data ys, by adding more decades to a logarithmic Y axis than the data span.
func (f Figure) sortRules(ys []Value) (near, distant []Rule) {
	const alwaysNear = 2 // decades
	low, high := math.Inf(1), math.Inf(-1)
	for _, y := range slices.Concat(ys, f.Y.Include) {
		if y.finite() {
			low = min(low, y.log10)
			high = max(high, y.log10)
		}
	}
	reach := max(alwaysNear, high-low)
	for _, r := range f.Rules {
		measurable := f.Y.Log && !r.Vertical && r.At.finite() && low <= high
		if measurable && (r.At.log10 < low-reach || r.At.log10 > high+reach) {
			distant = append(distant, r)
		} else {
			near = append(near, r)
		}
	}
	return near, distant
}

// labelDistantRules names the rules that lie off the axis, at the edge that they lie beyond.
func (ch *chart) labelDistantRules() {
	var above, below []string
	for _, r := range ch.distant {
		switch {
		case r.Label == "":
		case r.At.log10 > ch.y.high:
			above = append(above, r.Label)
		default:
			below = append(below, r.Label)
		}
	}
	if above != nil {
		ch.labelLine("↑ "+strings.Join(above, ", "), false, vg.Point{X: ch.c.Min.X, Y: ch.c.Max.Y}, ch.c.Max)
	}
	if below != nil {
		ch.labelLine("↓ "+strings.Join(below, ", "), false, ch.c.Min, vg.Point{X: ch.c.Max.X, Y: ch.c.Min.Y})
	}
}

func nameRange(axis Axis) []Value {
	if len(axis.Names) == 0 {
		return nil
	}
	return []Value{Of(1), Of(len(axis.Names))}
}

func (f Figure) count(style Style) int {
	n := 0
	for _, s := range f.Series {
		if s.Style == style {
			n++
		}
	}
	return n
}

// hollow reports whether p is negative but drawn at its size.
func (f Figure) hollow(p Point) bool {
	return f.Y.Log && p.Y.known && p.Y.negative && !p.Y.zero()
}

// Plot implements plot.Plotter.
func (ch *chart) Plot(c draw.Canvas, _ *plot.Plot) {
	ch.c = c
	ch.drawGrid()
	for _, r := range ch.Regions {
		ch.drawRegion(r)
	}
	for _, r := range ch.Rules {
		if from, to, ok := ch.ruleEnds(r); ok {
			stroke(c, draw.LineStyle{Color: muted.light, Width: 0.8, Dashes: []vg.Length{2, 2}}, polyline(from, to))
		}
	}
	bars, markers := 0, 0
	for _, s := range ch.Series {
		switch s.Style {
		case Bars:
			ch.drawBars(s, bars)
			bars++
		case Line, Dashed:
			ch.drawCurve(s, markers)
		default:
			ch.drawCurve(s, markers)
			markers++
		}
	}
	for _, r := range ch.Rules {
		if from, to, ok := ch.ruleEnds(r); ok && r.Label != "" {
			ch.labelLine(r.Label, r.Vertical, from, to)
		}
	}
	ch.labelDistantRules()
}

// locate returns the place of (x, y) on the canvas, unless it cannot be drawn.
func (ch *chart) locate(x, y Value) (vg.Point, bool) {
	across, hasX := ch.x.position(x)
	up, hasY := ch.y.position(y)
	return snap(vg.Point{X: ch.c.X(across), Y: ch.c.Y(up)}), hasX && hasY
}

func (ch *chart) drawGrid() {
	var path vg.Path
	for _, tick := range ch.y.ticks() {
		if y := ch.c.Y(tick.Value); !tick.IsMinor() {
			path = append(path, polyline(vg.Point{X: ch.c.Min.X, Y: y}, vg.Point{X: ch.c.Max.X, Y: y})...)
		}
	}
	stroke(ch.c, draw.LineStyle{Color: grid.light, Width: 0.5}, path)
}

func (ch *chart) drawRegion(r Region) {
	edge := func(v Value, otherwise float64) vg.Length {
		at, ok := ch.x.position(v)
		if !ok {
			at = otherwise
		}
		return ch.c.X(max(0, min(at, 1)))
	}
	box := ch.c.Rectangle
	box.Min.X, box.Max.X = edge(r.From, 0), edge(r.To, 1)
	fill(ch.c, r.Color.tint(), box.Path())
}

func (ch *chart) ruleEnds(r Rule) (from, to vg.Point, ok bool) {
	from, to = ch.c.Min, ch.c.Max
	if r.Vertical {
		at, ok := ch.x.position(r.At)
		from.X, to.X = ch.c.X(at), ch.c.X(at)
		return from, to, ok
	}
	at, ok := ch.y.position(r.At)
	from.Y, to.Y = ch.c.Y(at), ch.c.Y(at)
	return from, to, ok
}

// labelLine writes a label beside a line across the chart, where it covers the fewest points.
func (ch *chart) labelLine(label string, vertical bool, from, to vg.Point) {
	const gap = 2
	label = shorten(label, 32)
	style := textStyle(tickSize)
	style.Color = muted.light
	size := style.Rectangle(label).Size()
	var corners []vg.Point
	for _, along := range []vg.Length{0, 1, 0.5} {
		if vertical {
			y := to.Y - size.Y - along*(to.Y-from.Y-size.Y)
			corners = append(corners, vg.Point{X: to.X + gap, Y: y}, vg.Point{X: to.X - gap - size.X, Y: y})
		} else {
			x := from.X + 2*gap + along*(to.X-from.X-size.X-4*gap)
			corners = append(corners, vg.Point{X: x, Y: to.Y + gap}, vg.Point{X: x, Y: to.Y - size.Y})
		}
	}
	best, fewest := corners[0], math.MaxInt
	for _, corner := range corners {
		box := draw.Canvas{Rectangle: vg.Rectangle{Min: corner, Max: corner.Add(size)}}
		if n := ch.covered(draw.Crop(box, -gap, gap, -gap, gap)); n < fewest && ch.c.Contains(box.Min) &&
			ch.c.Contains(box.Max) {
			best, fewest = corner, n
		}
	}
	ch.c.FillText(style, best, label)
}

func (ch *chart) covered(box draw.Canvas) int {
	n := 0
	for _, s := range ch.Series {
		for _, p := range s.Points {
			if at, ok := ch.locate(p.X, p.Y); ok && box.Contains(at) {
				n++
			}
		}
	}
	return n
}

func polyline(points ...vg.Point) vg.Path {
	var path vg.Path
	for i, p := range points {
		if i == 0 {
			path.Move(p)
		} else {
			path.Line(p)
		}
	}
	return path
}

func stroke(c draw.Canvas, style draw.LineStyle, path vg.Path) {
	if len(path) > 0 {
		c.SetLineStyle(style)
		c.Stroke(path)
	}
}

func fill(c draw.Canvas, paint color.Color, path vg.Path) {
	if len(path) > 0 {
		c.SetColor(paint)
		c.Fill(path)
	}
}
