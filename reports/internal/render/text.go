package render

import (
	"bytes"
	"strings"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/words"
)

// terminal writes lines of at most lineWidth columns.
type terminal struct {
	out *bytes.Buffer
	Options
	// gap says that a blank line is due before the next line.
	gap bool
}

// Text writes for a terminal: one screen, unless options ask for all.
func Text(out *bytes.Buffer, d *doc.Document, options Options) error {
	t := &terminal{out: out, Options: options}
	t.opening(d)
	t.table(d.Summary)
	if t.All && len(d.Full) > 0 {
		for _, full := range d.Full {
			t.table(full)
		}
	} else {
		t.table(d.Sample)
	}
	t.section(doc.HeadingCauses, d.Causes)
	if !t.All {
		t.notes(d.Reference())
	}
	t.table(d.Remedies)
	if t.All {
		t.section(doc.HeadingReference, d.Reference())
		t.section(doc.HeadingRepeat, d.Provenance())
		t.command(d.Command())
	}
	if d.OwnResult.Code != "" {
		t.gap = true
		t.notes([]doc.Note{{Text: d.OwnResult.Intro}})
		t.line("  " + d.OwnResult.Code)
	}
	return nil
}

// opening is the title, what was read, the gates, the answer and the warnings.
func (t *terminal) opening(d *doc.Document) {
	phrases := append([]string{d.Title()}, d.Facts()...)
	for i := range phrases {
		phrases[i] = words.Printable(phrases[i])
	}
	for _, line := range fill(phrases, "  ", lineWidth) {
		t.line(t.paint(line, ansiBold))
	}
	t.notes(d.Answer())
	t.notes(d.Gates())
	if read := d.Head.Input.Read; read != "" {
		t.notes([]doc.Note{{Label: "Read", Text: read}})
	}
	for _, warning := range d.AllWarnings() {
		t.notes([]doc.Note{{Label: "Warning", Text: warning, Tone: doc.Doubtful}})
	}
}

func (t *terminal) line(text string) {
	if t.gap {
		t.out.WriteByte('\n')
		t.gap = false
	}
	t.out.WriteString(strings.TrimRight(text, " "))
	t.out.WriteByte('\n')
}

// section starts a paragraph. One screen has no room for its heading.
func (t *terminal) section(heading string, notes []doc.Note) {
	t.gap = true
	if t.All && len(notes) > 0 {
		t.line(t.paint(heading, ansiBold))
	}
	t.notes(notes)
}

// notes prints each note with its text hanging beside its label, or under a
// label that is too wide for that.
func (t *terminal) notes(notes []doc.Note) {
	const widestLabel, hang = 8, 2
	var shown []doc.Note
	indent := 0
	for _, n := range notes {
		if t.All || !n.Detail {
			n.Label, n.Text = words.Printable(n.Label), words.Printable(n.Text)
			indent = max(indent, Width(n.Label)+2)
			shown = append(shown, n)
		}
	}
	for i, n := range shown {
		label, color := n.Label+":", ansiTones[n.Tone]
		continues := i > 0 && n.Label == shown[i-1].Label && n.Detail
		switch {
		case n.Label == "":
			for _, line := range wrap(n.Text, lineWidth) {
				t.line(t.paint(line, color))
			}
		case indent <= widestLabel+2 && continues:
			t.hanging(spaces(indent), indent, wrap(n.Text, lineWidth-indent))
		case indent <= widestLabel+2:
			t.hanging(t.paint(label, color)+spaces(indent-Width(label)), indent, wrap(n.Text, lineWidth-indent))
		case continues:
			t.hanging(spaces(hang), hang, wrap(n.Text, lineWidth-hang))
		default:
			lines := wrap(label+" "+n.Text, lineWidth-hang)
			lines[0] = strings.Replace(lines[0], label, t.paint(label, color), 1)
			t.hanging("", hang, lines)
		}
	}
}

// hanging prints the first line after margin, and the others indented.
func (t *terminal) hanging(margin string, indent int, lines []string) {
	for _, line := range lines {
		t.line(margin + line)
		margin = spaces(indent)
	}
}

// command prints a command line so that a shell can take it back, breaking it
// only outside quotes; a quoted word too long for a line is closed and reopened.
func (t *terminal) command(text string) {
	var line strings.Builder
	used := 0
	quoted := false
	escaped := false
	for _, r := range words.Printable(text) {
		if !escaped &&
			(used >= lineWidth-4 || used >= lineWidth-20 && !quoted && strings.HasSuffix(line.String(), " ")) {
			quote := ""
			if quoted {
				quote = "'"
			}
			t.line(line.String() + quote + `\`)
			line.Reset()
			used, _ = line.WriteString(quote)
		}
		line.WriteRune(r)
		used += runeWidth(r)
		quoted = quoted != (r == '\'' && !escaped)
		escaped = r == '\\' && !quoted
	}
	if used > 0 {
		t.line(line.String())
	}
}

const ansiBold = "1"

var ansiTones = [...]string{doc.Plain: "", doc.Good: "32", doc.Doubtful: "33", doc.Bad: "31"}

func (t *terminal) paint(text, code string) string {
	if !t.Color || code == "" || text == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}
