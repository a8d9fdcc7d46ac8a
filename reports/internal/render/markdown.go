package render

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/words"
)

// markdownBudget keeps a report within the 65,536 characters of a GitHub comment.
const markdownBudget = 50_000

type markdown struct{ *bytes.Buffer }

// Markdown writes GitHub's dialect.
func Markdown(out *bytes.Buffer, d *doc.Document, options Options) error {
	m := markdown{out}
	m.block("## truedigits " + escapeMarkdown(d.Title()))
	m.block(escapeMarkdown(strings.Join(d.Facts(), " · ")))
	for _, n := range d.Answer() {
		m.block("**" + escapeMarkdown(n.Text) + "**")
	}
	m.notes(d.Gates())
	for _, warning := range d.AllWarnings() {
		m.block("> **Warning:** " + escapeMarkdown(warning))
	}
	m.table(d.Summary)
	m.table(d.Sample)
	if len(d.Causes)+len(d.Remedies.Rows) > 0 {
		m.block("### " + doc.HeadingCauses)
		m.notes(d.Causes)
		m.table(d.Remedies)
	}
	m.full(d.Full, options.All)
	m.block("### " + doc.HeadingReference)
	m.notes(d.Reference())
	m.block("### " + doc.HeadingRepeat)
	m.code(d.Command(), "sh")
	m.notes(d.Provenance())
	m.block(escapeMarkdown(d.OwnResult.Intro))
	m.code(d.OwnResult.Code, "python")
	m.Truncate(m.Len() - 1)
	return nil
}

func (m markdown) block(text string) {
	if text != "" {
		m.WriteString(text + "\n\n")
	}
}

func (m markdown) notes(notes []doc.Note) {
	items := make([]string, len(notes))
	for i, n := range notes {
		items[i] = "- " + escapeMarkdown(n.Text)
		if n.Label != "" {
			items[i] = "- **" + escapeMarkdown(n.Label) + ":** " + escapeMarkdown(n.Text)
		}
	}
	m.block(strings.Join(items, "\n"))
}

// code fences one line with more backticks than it holds.
func (m markdown) code(line, language string) {
	if line != "" {
		fence := strings.Repeat("`", 3+strings.Count(line, "`"))
		m.block(fence + language + "\n" + words.Printable(line) + "\n" + fence)
	}
}

func (m markdown) full(tables []doc.Table, all bool) {
	body := markdown{new(bytes.Buffer)}
	for _, t := range tables {
		body.table(t)
	}
	switch {
	case body.Len() == 0:
	case m.Len()+body.Len() > markdownBudget && !all:
		m.block("The full table is too long for a comment; `--all` includes it.")
	default:
		fmt.Fprintf(m, "<details><summary>%s</summary>\n\n%s</details>\n\n", doc.HeadingFull, body)
	}
}

func (m markdown) table(t doc.Table) {
	if len(t.Rows) == 0 {
		return
	}
	if t.Title != "" {
		m.block("#### " + escapeMarkdown(t.Title))
	}
	fields, rules := make([]string, len(t.Columns)), make([]string, len(t.Columns))
	line := func(fields []string) { m.WriteString("| " + strings.Join(fields, " | ") + " |\n") }
	for j, c := range t.Columns {
		fields[j], rules[j] = escapeMarkdown(c.Name), "--:"
		if c.Group != "" {
			fields[j] = escapeMarkdown(c.Group) + ": " + fields[j]
		}
		if c.Words {
			rules[j] = ":--"
		}
	}
	line(fields)
	line(rules)
	for _, row := range t.Rows {
		for j, c := range row {
			fields[j] = escapeMarkdown(c.Text)
			if c.Tone == doc.Bad && c.Text != "" {
				fields[j] = "**" + fields[j] + "**"
			}
		}
		line(fields)
	}
	m.WriteByte('\n')
	m.block(escapeMarkdown(t.Legend))
}

// escapeMarkdown keeps text from being markup. GitHub makes links of @name, #12
// and addresses even when they are escaped, so an empty comment breaks those up.
func escapeMarkdown(text string) string {
	text = strings.TrimSpace(words.Printable(text))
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
