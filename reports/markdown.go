package reports

import (
	"bytes"
	"fmt"
	"strings"
)

// markdownBudget keeps a report within the 65,536 characters of a GitHub comment.
const markdownBudget = 50_000

type markdown struct{ *bytes.Buffer }

func writeMarkdown(out *bytes.Buffer, d *document, options Options) error {
	m := markdown{out}
	m.block("## truedigits " + escapeMarkdown(d.title()))
	m.block(escapeMarkdown(strings.Join(d.facts(), " · ")))
	for _, n := range d.answer() {
		m.block("**" + escapeMarkdown(n.text) + "**")
	}
	m.notes(d.gates())
	for _, warning := range d.allWarnings() {
		m.block("> **Warning:** " + escapeMarkdown(warning))
	}
	m.table(d.summary)
	m.table(d.sample)
	if len(d.causes)+len(d.remedies.rows) > 0 {
		m.block("### " + headingCauses)
		m.notes(d.causes)
		m.table(d.remedies)
	}
	m.full(d.full, options.All)
	m.block("### " + headingReference)
	m.notes(d.reference())
	m.block("### " + headingRepeat)
	m.code(d.command(), "sh")
	m.notes(d.provenance())
	m.block(escapeMarkdown(d.ownResult.intro))
	m.code(d.ownResult.code, "python")
	m.Truncate(m.Len() - 1)
	return nil
}

func (m markdown) block(text string) {
	if text != "" {
		m.WriteString(text + "\n\n")
	}
}

func (m markdown) notes(notes []note) {
	items := make([]string, len(notes))
	for i, n := range notes {
		items[i] = "- " + escapeMarkdown(n.text)
		if n.label != "" {
			items[i] = "- **" + escapeMarkdown(n.label) + ":** " + escapeMarkdown(n.text)
		}
	}
	m.block(strings.Join(items, "\n"))
}

// code fences one line with more backticks than it holds.
func (m markdown) code(line, language string) {
	if line != "" {
		fence := strings.Repeat("`", 3+strings.Count(line, "`"))
		m.block(fence + language + "\n" + printable(line) + "\n" + fence)
	}
}

func (m markdown) full(tables []table, all bool) {
	body := markdown{new(bytes.Buffer)}
	for _, t := range tables {
		body.table(t)
	}
	switch {
	case body.Len() == 0:
	case m.Len()+body.Len() > markdownBudget && !all:
		m.block("The full table is too long for a comment; `--all` includes it.")
	default:
		fmt.Fprintf(m, "<details><summary>%s</summary>\n\n%s</details>\n\n", headingFull, body)
	}
}

func (m markdown) table(t table) {
	if len(t.rows) == 0 {
		return
	}
	if t.title != "" {
		m.block("#### " + escapeMarkdown(t.title))
	}
	fields, rules := make([]string, len(t.columns)), make([]string, len(t.columns))
	line := func(fields []string) { m.WriteString("| " + strings.Join(fields, " | ") + " |\n") }
	for j, c := range t.columns {
		fields[j], rules[j] = escapeMarkdown(c.name), "--:"
		if c.group != "" {
			fields[j] = escapeMarkdown(c.group) + ": " + fields[j]
		}
		if c.words {
			rules[j] = ":--"
		}
	}
	line(fields)
	line(rules)
	for _, row := range t.rows {
		for j, c := range row {
			if fields[j] = escapeMarkdown(c.text); c.tone == bad && c.text != "" {
				fields[j] = "**" + fields[j] + "**"
			}
		}
		line(fields)
	}
	m.WriteByte('\n')
	m.block(escapeMarkdown(t.legend))
}

// escapeMarkdown keeps text from being markup. GitHub makes links of @name, #12
// and addresses even when they are escaped, so an empty comment breaks those up.
func escapeMarkdown(text string) string {
	text = strings.TrimSpace(printable(text))
	// Text that starts like "- ", "+ " or "1. " would start a list.
	marker := len(text) - len(strings.TrimLeft(text, "0123456789"))
	var out strings.Builder
	for i, r := range text {
		rest := text[i+1:]
		startsList := i == marker && strings.ContainsRune("-+.)", r) &&
			(strings.HasPrefix(rest, " ") || strings.Trim(rest, "- ") == "")
		if startsList || strings.ContainsRune("\\`*_[]<>|~&#$", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
		if r == '@' || r == '#' && rest != "" || r == ':' && strings.HasPrefix(rest, "//") ||
			strings.HasPrefix(rest, ".") && strings.HasSuffix(strings.ToLower(text[max(i-2, 0):i+1]), "www") {
			out.WriteString("<!---->")
		}
	}
	return out.String()
}
