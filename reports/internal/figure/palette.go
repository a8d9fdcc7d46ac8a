package figure

import (
	"fmt"
	"image/color"
	"math"
	"strings"

	"gonum.org/v1/plot/vg"
)

// hue is a colour on white paper, and what stands for it on a dark screen.
type hue struct{ light, dark color.NRGBA }

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

var (
	ink   = hue{rgb(0x1B1F24), rgb(0xE6E9ED)}
	muted = hue{rgb(0x5C6570), rgb(0xA3ACB7)}
	grid  = hue{rgb(0xE4E7EB), rgb(0x2A3038)}
	// palette is Okabe and Ito's, for colour-blind readers.
	palette = []hue{
		{rgb(0x0072B2), rgb(0x3FA0E8)},
		{rgb(0xD55E00), rgb(0xF5812B)},
		{rgb(0x009E73), rgb(0x2CC79C)},
		{rgb(0xCC79A7), rgb(0xD98CB8)},
		{rgb(0xE69F00), rgb(0xF0C93C)},
		{rgb(0x56B4E9), rgb(0x8AD0F7)},
	}
)

func (c Color) solid() color.NRGBA {
	if c <= Ink {
		return ink.light
	}
	return palette[int(c-1)%len(palette)].light
}

// tint is the see-through colour of a band or region.
func (c Color) tint() color.NRGBA {
	tint := c.solid()
	if c <= Ink {
		tint = rgb(0x808890) // shows on white and on black
	}
	tint.A = 45
	return tint
}

// DarkCSS returns the style rules that suit inline figures to a dark page.
func DarkCSS() string {
	var css strings.Builder
	hex := func(c color.NRGBA) string { return fmt.Sprintf("#%02X%02X%02X", c.R, c.G, c.B) }
	for _, h := range append([]hue{ink, muted, grid}, palette...) {
		for _, property := range []string{"fill", "stroke"} {
			fmt.Fprintf(&css, "svg [style*=\"%s:%s\"]{%[1]s:%[3]s!important}\n", property, hex(h.light), hex(h.dark))
		}
	}
	return css.String()
}

// shapes are regular polygons, so that series differ in grey print too. Seven of
// them and six colours make 42 different markers.
var shapes = []struct {
	corners    int
	turn, size float64 // of the first corner
}{
	{12, 0, 1},
	{3, math.Pi / 2, 1.3},
	{4, math.Pi / 4, 1.2},
	{4, 0, 1.25},
	{3, -math.Pi / 2, 1.3},
	{5, math.Pi / 2, 1.1},
	{3, 0, 1.3},
}

// appendMarker adds c's marker to path.
func (c Color) appendMarker(path *vg.Path, centre vg.Point, radius vg.Length) {
	shape := shapes[int(max(c-1, 0))%len(shapes)]
	if radius < 2 {
		shape.corners = min(shape.corners, 6)
	}
	for k := range shape.corners {
		sin, cos := math.Sincos(shape.turn + 2*math.Pi*float64(k)/float64(shape.corners))
		corner := snap(centre.Add(vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}.Scale(radius * vg.Length(shape.size))))
		if k == 0 {
			path.Move(corner)
		} else {
			path.Line(corner)
		}
	}
	path.Close()
}

// snap rounds p to a tenth of a point, which shortens an SVG.
func snap(p vg.Point) vg.Point {
	return vg.Point{X: vg.Length(math.Round(float64(p.X)*10) / 10), Y: vg.Length(math.Round(float64(p.Y)*10) / 10)}
}
