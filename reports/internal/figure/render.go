package figure

import (
	"bytes"
	"fmt"
	"html"
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A figure is small, so that its text stays legible on a phone and in one
// column of a paper.
const (
	width, height vg.Length = 360, 270
	titleHeight   vg.Length = 20
	padding       vg.Length = 4
	pngDPI                  = 300
)

// File returns f under its title, if it has one, on white, as a file of the given
// kind: "svg", "png" or "pdf". The texts of f must be printable.
func (f Figure) File(kind string) ([]byte, error) {
	fullHeight := height
	if f.Title != "" {
		fullHeight += titleHeight
	}
	var canvas vg.CanvasWriterTo
	switch kind {
	case "svg":
		canvas = vgsvg.New(width, fullHeight)
	case "png":
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, fullHeight), vgimg.UseDPI(pngDPI))}
	case "pdf":
		canvas = mendedPDF{vgpdf.New(width, fullHeight)}
	default:
		return nil, fmt.Errorf("unknown kind of figure %q", kind)
	}
	c := draw.New(canvas)
	c.SetColor(color.White)
	c.Fill(c.Rectangle.Path())
	title := textStyle(labelSize + 1)
	title.XAlign, title.YAlign = text.XCenter, text.YTop
	c.FillText(title, vg.Point{X: width / 2, Y: c.Max.Y - padding}, shorten(f.Title, 60))
	f.draw(draw.Crop(c, 0, 0, 0, height-fullHeight))

	var out bytes.Buffer
	_, err := canvas.WriteTo(&out)
	if kind == "svg" {
		return withFallbackFonts(out.Bytes()), err
	}
	return out.Bytes(), err
}

// Inline returns f as an svg element for an HTML page, with no title or
// background. The texts of f must be printable.
func (f Figure) Inline() ([]byte, error) {
	canvas := vgsvg.New(width, height)
	f.draw(draw.New(canvas))
	var out bytes.Buffer
	_, err := canvas.WriteTo(&out)
	drawing := out.Bytes()[max(0, bytes.Index(out.Bytes(), []byte("<g "))):]
	opening := fmt.Appendf(nil, `<svg viewBox="0 0 %g %g" role="img" aria-label="%s">`, width, height,
		html.EscapeString(f.Title))
	return append(opening, withFallbackFonts(drawing)...), err
}

// withFallbackFonts names the fonts that have the same metrics, for viewers that
// lack Liberation Sans. Any other font is scaled to its digits' width, to fit the layout.
func withFallbackFonts(svg []byte) []byte {
	const family = `style="font-family:Liberation Sans`
	return bytes.ReplaceAll(svg, []byte(family),
		[]byte(family+",Arial,Helvetica,sans-serif;font-size-adjust:ch-width .556"))
}

func (f Figure) draw(c draw.Canvas) {
	c = draw.Crop(c, padding, -padding, padding, -padding)
	if f.Heat != nil {
		f.drawHeat(c)
		return
	}
	c.Max.Y -= f.drawLegend(c)
	chart := newChart(f)
	drawBetweenAxes(c, &chart.x, &chart.y, chart)
}

func drawBetweenAxes(c draw.Canvas, x, y *scale, content plot.Plotter) {
	p := plot.New()
	p.BackgroundColor = nil
	setAxis(&p.X, x)
	setAxis(&p.Y, y)
	if crowded(p.X, c.Size().X*0.8) && len(x.Names) > 0 {
		label := &p.X.Tick.Label
		label.Rotation = math.Pi / 3
		label.XAlign = text.XRight
		label.YAlign = text.YCenter
	}
	p.Add(content)
	p.Draw(c)
}

func setAxis(axis *plot.Axis, s *scale) {
	axis.Min = 0
	axis.Max = 1
	axis.Padding = 0
	axis.Color = muted.light
	axis.Tick.Color = muted.light
	axis.Tick.Length = 4
	axis.Tick.Marker = plot.ConstantTicks(s.ticks())
	axis.Label.Text, axis.Label.Padding = shorten(s.Label, 48), 3
	label, tick := &axis.Label.TextStyle, &axis.Tick.Label
	label.Font, label.Color = textStyle(labelSize).Font, ink.light
	tick.Font = textStyle(tickSize).Font
	tick.Color = ink.light
	tick.Handler = exponents{plot.DefaultTextHandler}
}

// crowded reports whether the labels of an axis of the given length would touch.
func crowded(axis plot.Axis, length vg.Length) bool {
	ticks := axis.Tick.Marker.Ticks(0, 1)
	return slices.ContainsFunc(ticks, func(t plot.Tick) bool {
		return (axis.Tick.Label.Width(t.Label)+padding)*vg.Length(len(ticks)) > length
	})
}

// legendEntry is a name and a way to draw its sample in a small box.
type legendEntry struct {
	name   string
	sample func(c draw.Canvas, box vg.Rectangle)
}

func (f Figure) legend() []legendEntry {
	var entries []legendEntry
	negatives := false
	for _, s := range f.Series {
		entries = append(entries, legendEntry{s.Name, s.drawSample})
		negatives = negatives || slices.ContainsFunc(s.Points, f.hollow)
	}
	for _, r := range f.Regions {
		entries = append(entries,
			legendEntry{r.Label, func(c draw.Canvas, box vg.Rectangle) { fill(c, r.Color.tint(), box.Path()) }})
	}
	if negatives {
		entries = append(entries, legendEntry{"negative", func(c draw.Canvas, box vg.Rectangle) {
			drawMarkers(c, Ink, []vg.Point{centre(box)}, sampleRadius, true)
		}})
	}
	return slices.DeleteFunc(entries, func(e legendEntry) bool { return strings.TrimSpace(e.name) == "" })
}

// drawLegend sets the legend in rows at the top of c, where it hides no data,
// and returns its height.
func (f Figure) drawLegend(c draw.Canvas) vg.Length {
	const rowHeight, sampleWidth, gap, mostRows = 14, 16, 10, 6
	style := textStyle(tickSize)
	style.YAlign = text.YCenter
	rows, x := vg.Length(0), c.Max.X
	for _, entry := range f.legend() {
		name := shorten(entry.name, 32)
		length := sampleWidth + 3 + style.Width(name)
		if x+length > c.Max.X {
			if rows == mostRows {
				c.FillText(style, vg.Point{X: min(x, c.Max.X-gap), Y: c.Max.Y - (rows-0.5)*rowHeight}, "…")
				break
			}
			rows, x = rows+1, c.Min.X
		}
		y := c.Max.Y - (rows-0.5)*rowHeight
		entry.sample(c, vg.Rectangle{Min: vg.Point{X: x, Y: y - 5}, Max: vg.Point{X: x + sampleWidth, Y: y + 4}})
		c.FillText(style, vg.Point{X: x + sampleWidth + 3, Y: y}, name)
		x += length + gap
	}
	return rows*rowHeight + padding
}

func centre(box vg.Rectangle) vg.Point { return box.Min.Add(box.Max).Scale(0.5) }
