package render

import (
	"bytes"
	_ "embed"
	"fmt"
	"html"
	"strings"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/figure"
	"github.com/truedigits/truedigits/reports/internal/words"
)

//go:embed style.css
var styleSheet string

// page writes HTML. All text goes through escapeHTML.
type page struct{ *bytes.Buffer }

func escapeHTML(text string) string { return html.EscapeString(words.Printable(text)) }

var toneClasses = [...]string{
	doc.Plain:    "",
	doc.Good:     " class=good",
	doc.Doubtful: " class=doubtful",
	doc.Bad:      " class=bad",
}

// The policy forbids scripts and the network, and the icon stops a request for one.
const pageHead = `<!doctype html>
<html lang=en>
<meta charset=utf-8>
<meta name=viewport content="width=device-width, initial-scale=1">
<meta http-equiv=Content-Security-Policy content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel=icon href="data:,">
<title>truedigits %s</title>
<style>
%s@media screen and (prefers-color-scheme: dark) {
%s}
</style>
<main>
`

// HTML writes one page that needs no script and no network.
func HTML(out *bytes.Buffer, d *doc.Document, options Options) error {
	p := page{out}
	fmt.Fprintf(p, pageHead, escapeHTML(d.Title()), styleSheet, figure.DarkCSS())
	fmt.Fprintf(p, "<h1><span>truedigits</span> %s</h1>\n", escapeHTML(d.Title()))
	p.element("p", " class=facts", strings.Join(d.Facts(), " · "))
	p.paragraphs("verdict", d.Answer())
	p.paragraphs("gates", d.Gates())
	var warnings []doc.Note
	for _, warning := range d.AllWarnings() {
		warnings = append(warnings, doc.Note{Label: "Warning", Text: warning, Tone: doc.Doubtful})
	}
	p.paragraphs("warnings", warnings)
	p.table(d.Summary)
	if err := p.figures(d.Figures); err != nil {
		return err
	}
	if len(d.Causes)+len(d.Remedies.Rows) > 0 {
		p.element("h2", "", doc.HeadingCauses)
		p.definitions(d.Causes)
		p.table(d.Remedies)
	}
	p.numbers(d, options.All)
	p.element("h2", "", doc.HeadingReference)
	p.paragraphs("proved", d.Reference())
	p.element("h2", "", doc.HeadingRepeat)
	p.element("pre", "", d.Command())
	p.definitions(d.Provenance())
	p.element("p", "", d.OwnResult.Intro)
	p.element("pre", "", d.OwnResult.Code)
	p.WriteString("</main>\n</html>\n")
	return nil
}

// element writes text in an element, unless there is none.
func (p page) element(tag, attributes, text string) {
	if text != "" {
		fmt.Fprintf(p, "<%s%s>%s</%[1]s>\n", tag, attributes, escapeHTML(text))
	}
}

func (p page) paragraphs(id string, notes []doc.Note) {
	if len(notes) == 0 {
		return
	}
	fmt.Fprintf(p, "<div id=%s>\n", id)
	for _, n := range notes {
		fmt.Fprintf(p, "<p%s>", toneClasses[n.Tone])
		p.element("b", "", n.Label)
		p.WriteString(escapeHTML(n.Text) + "</p>\n")
	}
	p.WriteString("</div>\n")
}

// definitions lists notes beside their labels, and those with the same label together.
func (p page) definitions(notes []doc.Note) {
	if len(notes) == 0 {
		return
	}
	p.WriteString("<dl>\n")
	for i, n := range notes {
		if i == 0 || n.Label != notes[i-1].Label {
			fmt.Fprintf(p, "<dt%s>%s</dt>", toneClasses[n.Tone], escapeHTML(n.Label))
		}
		p.element("dd", "", n.Text)
	}
	p.WriteString("</dl>\n")
}

func (p page) figures(figures []figure.Figure) error {
	if len(figures) == 0 {
		return nil
	}
	p.WriteString("<div id=figures>\n")
	for _, f := range figures {
		svg, err := f.MapText(words.Printable).Inline()
		if err != nil {
			return err
		}
		p.WriteString("<figure>")
		p.element("h3", "", f.Title)
		p.Write(svg)
		p.element("figcaption", "", f.Caption)
		p.WriteString("</figure>\n")
	}
	p.WriteString("</div>\n")
	return nil
}

// numbers writes the sample, and the full tables folded unless open.
func (p page) numbers(d *doc.Document, open bool) {
	if len(d.Sample.Rows)+len(d.Full) > 0 {
		p.element("h2", "", "The numbers")
	}
	p.table(d.Sample)
	if len(d.Full) == 0 {
		return
	}
	if open {
		p.WriteString("<details open>")
	} else {
		p.WriteString("<details>")
	}
	p.element("summary", "", doc.HeadingFull)
	for _, t := range d.Full {
		p.table(t)
	}
	p.WriteString("</details>\n")
}

// table leaves out the optional end tags, which would be a third of a long one.
func (p page) table(t doc.Table) {
	if len(t.Rows) == 0 {
		return
	}
	p.element("h3", "", t.Title)
	p.WriteString("<div class=scroll tabindex=0><table><thead>")
	if doc.Grouped(t.Columns) {
		p.WriteString("<tr class=groups>")
		for _, s := range doc.Spans(t.Columns) {
			fmt.Fprintf(p, "<th colspan=%d>%s</th>", s.To-s.From, escapeHTML(s.Group))
		}
	}
	p.WriteString("<tr>")
	for _, c := range t.Columns {
		p.cell("th", c, doc.Cell{Text: c.Name})
	}
	p.WriteString("<tbody>")
	for _, row := range t.Rows {
		p.WriteString("\n<tr>")
		for j, c := range row {
			p.cell("td", t.Columns[j], c)
		}
	}
	p.WriteString("</table></div>\n")
	p.element("p", " class=legend", t.Legend)
}

func (p page) cell(tag string, of doc.Column, c doc.Cell) {
	p.WriteString("<" + tag + toneClasses[c.Tone])
	if of.Words {
		p.WriteString(" data-words")
	}
	p.WriteString(">" + escapeHTML(c.Text))
}
