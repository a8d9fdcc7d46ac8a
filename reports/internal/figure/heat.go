package figure

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// HeatMap is the correct digits of each entry of a matrix, drawn as the matrix is
// written, beside a colour scale. Fewer digits are darker.
//
// A large matrix is drawn in blocks. Each has the fewest digits of its entries,
// so one bad entry always shows.
type HeatMap struct {
	Rows, Cols int
	// Digits has Rows·Cols entries, row by row. NaN is left blank.
	Digits []float64
	// Most is the top of the scale, such as 16 for float64. More digits look the same.
	Most int
}

const (
	// mostBlocks is the most blocks along a side. It bounds the size of a file.
	mostBlocks = 64
	// scaleRoom is the width of the colour scale with its labels, and scaleGap its distance from the map.
	scaleRoom, scaleGap vg.Length = 50, 10
)

// ramp rises steadily in lightness, so it reads in grey and for the colour-blind.
var ramp = []color.NRGBA{rgb(0x4A0C4E), rgb(0xA82A4F), rgb(0xE8703A), rgb(0xF7BE6B), rgb(0xF3EFC8)}

// levels is the number of colours: one for each whole number of digits from 0.
func (h *HeatMap) levels() int { return max(h.Most, 1) + 1 }

// level rounds digits down to a colour.
func (h *HeatMap) level(digits float64) int { return int(max(0, min(digits, float64(h.levels()-1)))) }

func (h *HeatMap) color(level int) color.NRGBA {
	along := float64(level) / float64(h.levels()-1) * float64(len(ramp)-1)
	below := min(int(along), len(ramp)-2)
	from, to := ramp[below], ramp[below+1]
	mix := func(a, b uint8) uint8 {
		return uint8(math.Round(float64(a) + (along-float64(below))*(float64(b)-float64(a))))
	}
	return color.NRGBA{R: mix(from.R, to.R), G: mix(from.G, to.G), B: mix(from.B, to.B), A: 255}
}

// fewest is the least of the digits in rows [top, bottom) and columns [left, right), or NaN if all are blank.
func (h *HeatMap) fewest(top, bottom, left, right int) float64 {
	least := math.NaN()
	for i := top; i < bottom; i++ {
		for _, digits := range h.Digits[i*h.Cols+left : i*h.Cols+right] {
			if digits < least || math.IsNaN(least) {
				least = digits
			}
		}
	}
	return least
}

// blockEdges cuts n entries into at most mostBlocks runs of nearly equal length.
func blockEdges(n int) []int {
	blocks := min(n, mostBlocks)
	edges := []int{0}
	for k := 1; k <= blocks; k++ {
		edges = append(edges, k*n/blocks)
	}
	return edges
}

// heatBlocks draws the blocks of a map. It is a plot.Plotter.
type heatBlocks struct {
	*HeatMap
	// area is where they were drawn.
	area vg.Rectangle
}

// Plot implements plot.Plotter.
func (h *heatBlocks) Plot(c draw.Canvas, _ *plot.Plot) {
	h.area = c.Rectangle
	corner := func(row, col int) vg.Point {
		return snap(vg.Point{X: c.X(float64(col) / float64(h.Cols)), Y: c.Y(1 - float64(row)/float64(h.Rows))})
	}
	paths := make([]vg.Path, h.levels())
	rows, cols := blockEdges(h.Rows), blockEdges(h.Cols)
	for i := 1; i < len(rows); i++ {
		for j := 1; j < len(cols); j++ {
			digits := h.fewest(rows[i-1], rows[i], cols[j-1], cols[j])
			if math.IsNaN(digits) {
				continue
			}
			block := vg.Rectangle{Min: corner(rows[i], cols[j-1]), Max: corner(rows[i-1], cols[j])}
			level := h.level(digits)
			paths[level] = append(paths[level], block.Path()...)
		}
	}
	for level, path := range paths {
		fill(c, h.color(level), path)
	}
	stroke(c, draw.LineStyle{Color: muted.light, Width: 0.5}, c.Rectangle.Path())
}

// cellScale has the positions 1 to n at the centres of n cells.
func cellScale(axis Axis, n int) scale {
	axis.Log = false
	axis.Whole = true
	return scale{Axis: axis, low: 0.5, high: float64(max(n, 1)) + 0.5, end: 1}
}

// drawHeat draws f.Heat with its axes and its scale.
func (f Figure) drawHeat(c draw.Canvas) {
	x, y := cellScale(f.X, f.Heat.Cols), cellScale(f.Y, f.Heat.Rows)
	y.start, y.end = y.end, y.start // row 1 is at the top
	blocks := &heatBlocks{HeatMap: f.Heat}
	drawBetweenAxes(draw.Crop(c, 0, -scaleRoom, 0, 0), &x, &y, blocks)

	beside := c
	beside.Min = vg.Point{X: blocks.area.Max.X + scaleGap, Y: blocks.area.Min.Y}
	beside.Max.Y = blocks.area.Max.Y
	f.Heat.drawScale(beside)
}

// drawScale draws the colours as a bar at the left of c, with their digits.
func (h *HeatMap) drawScale(c draw.Canvas) {
	const barWidth, labelGap = 10, 3
	style := textStyle(tickSize)
	style.YAlign = draw.YCenter
	step := c.Size().Y / vg.Length(h.levels())
	labelEvery := 1 + (h.levels()-1)/(mostTicks+2)
	for level := range h.levels() {
		foot := c.Min.Add(vg.Point{Y: vg.Length(level) * step})
		fill(c, h.color(level), vg.Rectangle{Min: foot, Max: foot.Add(vg.Point{X: barWidth, Y: step})}.Path())
		if level%labelEvery == 0 {
			c.FillText(style, foot.Add(vg.Point{X: barWidth + labelGap, Y: step / 2}), numeral(float64(level), 0))
		}
	}
	style = textStyle(labelSize)
	style.Rotation = math.Pi / 2
	style.XAlign = draw.XCenter
	c.FillText(style, vg.Point{X: c.Max.X, Y: c.Center().Y}, "correct digits")
}
