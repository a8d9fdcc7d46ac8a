package reports

import (
	"bytes"
	"strings"
)

// terminal writes lines of at most lineWidth columns.
type terminal struct {
	out *bytes.Buffer
	Options
	// gap says that a blank line is due before the next line.
	gap bool
}

func writeText(out *bytes.Buffer, d *document, options Options) error {
	t := &terminal{out: out, Options: options}
	t.opening(d)
	t.table(d.summary)
	if t.All && len(d.full) > 0 {
		for _, full := range d.full {
			t.table(full)
		}
	} else {
		t.table(d.sample)
	}
	t.section(headingCauses, d.causes)
	if !t.All {
		t.notes(d.reference())
	}
	t.table(d.remedies)
	if t.All {
		t.section(headingReference, d.reference())
		t.section(headingRepeat, d.provenance())
		t.command(d.command())
	}
	if d.ownResult.code != "" {
		t.gap = true
		t.notes([]note{{text: d.ownResult.intro}})
		t.line("  " + d.ownResult.code)
	}
	return nil
}

// opening is the title, what was read, the gates, the answer and the warnings.
func (t *terminal) opening(d *document) {
	phrases := append([]string{d.title()}, d.facts()...)
	for i := range phrases {
		phrases[i] = printable(phrases[i])
	}
	for _, line := range fill(phrases, "  ", lineWidth) {
		t.line(t.paint(line, ansiBold))
	}
	if read := d.head.Input.Read; read != "" {
		t.notes([]note{{label: "Read", text: read}})
	}
	t.notes(d.gates())
	t.notes(d.answer())
	for _, warning := range d.allWarnings() {
		t.notes([]note{{label: "Warning", text: warning, tone: doubtful}})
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
func (t *terminal) section(heading string, notes []note) {
	t.gap = true
	if t.All && len(notes) > 0 {
		t.line(t.paint(heading, ansiBold))
	}
	t.notes(notes)
}

// notes prints each note with its text hanging beside its label, or under a
// label that is too wide for that.
func (t *terminal) notes(notes []note) {
	const widestLabel, hang = 8, 2
	var shown []note
	indent := 0
	for _, n := range notes {
		if t.All || !n.detail {
			n.label, n.text = printable(n.label), printable(n.text)
			indent = max(indent, width(n.label)+2)
			shown = append(shown, n)
		}
	}
	for i, n := range shown {
		label, color := n.label+":", ansiTones[n.tone]
		continues := i > 0 && n.label == shown[i-1].label && n.detail
		switch {
		case n.label == "":
			for _, line := range wrap(n.text, lineWidth) {
				t.line(t.paint(line, color))
			}
		case indent <= widestLabel+2 && continues:
			t.hanging(spaces(indent), indent, wrap(n.text, lineWidth-indent))
		case indent <= widestLabel+2:
			t.hanging(t.paint(label, color)+spaces(indent-width(label)), indent, wrap(n.text, lineWidth-indent))
		case continues:
			t.hanging(spaces(hang), hang, wrap(n.text, lineWidth-hang))
		default:
			lines := wrap(label+" "+n.text, lineWidth-hang)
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
	used, quoted, escaped := 0, false, false
	for _, r := range printable(text) {
		if !escaped && (used >= lineWidth-4 || used >= lineWidth-20 && !quoted && strings.HasSuffix(line.String(), " ")) {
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

var ansiTones = [...]string{plain: "", good: "32", doubtful: "33", bad: "31"}

func (t *terminal) paint(text, code string) string {
	if !t.Color || code == "" || text == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}
