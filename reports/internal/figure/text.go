package figure

import (
	"image/color"
	"strings"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

const (
	labelSize = 11
	tickSize  = 10.5
)

func textStyle(size vg.Length) text.Style {
	return text.Style{
		Color:   ink.light,
		Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		Handler: plot.DefaultTextHandler,
	}
}

// raised starts the exponent of a tick's label. The font lacks ⁰, ⁹ and ⁻.
const raised = "\x0e"

// exponents sets what follows raised as a superscript, in text that is not rotated.
type exponents struct{ text.Handler }

func superscript(f font.Font) font.Font { return font.From(f, f.Size*0.78) }

func (h exponents) Box(label string, f font.Font) (width, height, depth vg.Length) {
	base, exponent, _ := strings.Cut(label, raised)
	width, height, depth = h.Handler.Box(base, f)
	more, _, _ := h.Handler.Box(exponent, superscript(f))
	return width + more, height, depth
}

func (h exponents) Draw(c vg.Canvas, label string, style text.Style, at vg.Point) {
	base, exponent, found := strings.Cut(label, raised)
	if !found {
		h.Handler.Draw(c, label, style, at)
		return
	}
	width, _, _ := h.Box(label, style.Font)
	at.X += vg.Length(style.XAlign) * width
	style.XAlign = text.XLeft
	h.Handler.Draw(c, base, style, at)

	baseWidth, _, _ := h.Box(base, style.Font)
	rise := style.Font.Size * (0.42 + 0.2*vg.Length(style.YAlign))
	style.Font = superscript(style.Font)
	h.Handler.Draw(c, exponent, style, at.Add(vg.Point{X: baseWidth, Y: rise}))
}

// mendedPDF closes two faults of gonum/plot's PDF canvas.
type mendedPDF struct{ vg.CanvasWriterTo }

// SetColor undoes the multiplication by alpha, which would turn every tint grey.
func (c mendedPDF) SetColor(paint color.Color) {
	if tint, ok := paint.(color.NRGBA); ok {
		paint = color.RGBA(tint)
	}
	c.CanvasWriterTo.SetColor(paint)
}

// FillString draws text as shapes: the canvas has only Windows-1252, and would
// garble ε, σ and √.
func (c mendedPDF) FillString(face font.Face, at vg.Point, label string) {
	var buffer sfnt.Buffer
	var path vg.Path
	units := fixed.Int26_6(face.Face.UnitsPerEm())
	size := face.Font.Size / vg.Length(units)
	point := func(p fixed.Point26_6) vg.Point {
		return vg.Point{X: at.X + vg.Length(p.X)*size, Y: at.Y - vg.Length(p.Y)*size}
	}
	for _, r := range label {
		// A glyph that the font lacks, or cannot load, is drawn as its box or as a gap.
		glyph, _ := face.Face.GlyphIndex(&buffer, r)
		segments, _ := face.Face.LoadGlyph(&buffer, glyph, units, nil)
		for _, s := range segments {
			first, second := point(s.Args[0]), point(s.Args[1])
			switch s.Op {
			case sfnt.SegmentOpMoveTo:
				path.Move(first)
			case sfnt.SegmentOpLineTo:
				path.Line(first)
			case sfnt.SegmentOpQuadTo:
				// PDF has only cubic curves.
				from := path[len(path)-1].Pos
				path.CubeTo(from.Add(first.Scale(2)).Scale(1./3), second.Add(first.Scale(2)).Scale(1./3), second)
			case sfnt.SegmentOpCubeTo:
				path.CubeTo(first, second, point(s.Args[2]))
			}
		}
		at.X += face.Width(string(r))
	}
	if len(path) > 0 {
		c.Fill(path)
	}
}
