package reports

import (
	"bytes"
	_ "embed"
	"fmt"
	"html"
	"strings"

	"github.com/truedigits/truedigits/reports/internal/figure"
)

//go:embed style.css
var styleSheet string

// page writes HTML. All text goes through escapeHTML.
type page struct{ *bytes.Buffer }

func escapeHTML(text string) string { return html.EscapeString(printable(text)) }

var toneClasses = [...]string{plain: "", good: " class=good", doubtful: " class=doubtful", bad: " class=bad"}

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

func writeHTML(out *bytes.Buffer, d *document, options Options) error {
	p := page{out}
	fmt.Fprintf(p, pageHead, escapeHTML(d.title()), styleSheet, figure.DarkCSS())
	fmt.Fprintf(p, "<h1><span>truedigits</span> %s</h1>\n", escapeHTML(d.title()))
	p.element("p", " class=facts", strings.Join(d.facts(), " · "))
	p.paragraphs("verdict", d.answer())
	p.paragraphs("gates", d.gates())
	var warnings []note
	for _, warning := range d.allWarnings() {
		warnings = append(warnings, note{label: "Warning", text: warning, tone: doubtful})
	}
	p.paragraphs("warnings", warnings)
	p.table(d.summary)
	if err := p.figures(d.figures); err != nil {
		return err
	}
	if len(d.causes)+len(d.remedies.rows) > 0 {
		p.element("h2", "", headingCauses)
		p.definitions(d.causes)
		p.table(d.remedies)
	}
	p.numbers(d, options.All)
	p.element("h2", "", headingReference)
	p.paragraphs("proved", d.reference())
	p.element("h2", "", headingRepeat)
	p.element("pre", "", d.command())
	p.definitions(d.provenance())
	p.element("p", "", d.ownResult.intro)
	p.element("pre", "", d.ownResult.code)
	p.WriteString("</main>\n</html>\n")
	return nil
}

// element writes text in an element, unless there is none.
func (p page) element(tag, attributes, text string) {
	if text != "" {
		fmt.Fprintf(p, "<%s%s>%s</%[1]s>\n", tag, attributes, escapeHTML(text))
	}
}

func (p page) paragraphs(id string, notes []note) {
	if len(notes) == 0 {
		return
	}
	fmt.Fprintf(p, "<div id=%s>\n", id)
	for _, n := range notes {
		fmt.Fprintf(p, "<p%s>", toneClasses[n.tone])
		p.element("b", "", n.label)
		p.WriteString(escapeHTML(n.text) + "</p>\n")
	}
	p.WriteString("</div>\n")
}

// definitions lists notes beside their labels, and those with the same label together.
func (p page) definitions(notes []note) {
	if len(notes) == 0 {
		return
	}
	p.WriteString("<dl>\n")
	for i, n := range notes {
		if i == 0 || n.label != notes[i-1].label {
			fmt.Fprintf(p, "<dt%s>%s</dt>", toneClasses[n.tone], escapeHTML(n.label))
		}
		p.element("dd", "", n.text)
	}
	p.WriteString("</dl>\n")
}

func (p page) figures(figures []figure.Figure) error {
	if len(figures) == 0 {
		return nil
	}
	p.WriteString("<div id=figures>\n")
	for _, f := range figures {
		svg, err := f.MapText(printable).Inline()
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
func (p page) numbers(d *document, open bool) {
	if len(d.sample.rows)+len(d.full) > 0 {
		p.element("h2", "", "The numbers")
	}
	p.table(d.sample)
	if len(d.full) == 0 {
		return
	}
	p.WriteString(map[bool]string{false: "<details>", true: "<details open>"}[open])
	p.element("summary", "", headingFull)
	for _, t := range d.full {
		p.table(t)
	}
	p.WriteString("</details>\n")
}

// table leaves out the optional end tags, which would be a third of a long one.
func (p page) table(t table) {
	if len(t.rows) == 0 {
		return
	}
	p.element("h3", "", t.title)
	p.WriteString("<div class=scroll tabindex=0><table><thead>")
	if grouped(t.columns) {
		p.WriteString("<tr class=groups>")
		for _, s := range spans(t.columns) {
			fmt.Fprintf(p, "<th colspan=%d>%s</th>", s.to-s.from, escapeHTML(s.group))
		}
	}
	p.WriteString("<tr>")
	for _, c := range t.columns {
		p.cell("th", c, cell{text: c.name})
	}
	p.WriteString("<tbody>")
	for _, row := range t.rows {
		p.WriteString("\n<tr>")
		for j, c := range row {
			p.cell("td", t.columns[j], c)
		}
	}
	p.WriteString("</table></div>\n")
	p.element("p", " class=legend", t.legend)
}

func (p page) cell(tag string, of column, c cell) {
	p.WriteString("<" + tag + toneClasses[c.tone])
	if of.words {
		p.WriteString(" data-words")
	}
	p.WriteString(">" + escapeHTML(c.text))
}
