package render

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/lists"
	"github.com/truedigits/truedigits/reports/internal/words"
)

const (
	// mostFloatRows is about how many rows fit a page. A longer table must break across pages.
	mostFloatRows = 40
	// characterWidth is the width of a digit, in em. At \footnotesize, lineWidth of
	// them fill the text of an article, so tables are cut up as for the terminal.
	characterWidth = 0.5
	// powerRoom is how many more characters ×10 takes than the e that it replaces.
	powerRoom = 2
)

// latex writes LaTeX. All text goes through escapeLaTeX.
type latex struct {
	*bytes.Buffer
	// subject ends each caption, so that a table can be used alone.
	subject string
}

// LaTeX writes the tables of d as a fragment for \input, in ASCII. It needs the
// package booktabs, and longtable if a table is longer than a page.
func LaTeX(out *bytes.Buffer, d *doc.Document, options Options) error {
	tables := []doc.Table{d.Summary, d.Sample, d.Remedies}
	if options.All && len(d.Full) > 0 {
		tables = slices.Concat([]doc.Table{d.Summary}, d.Full, []doc.Table{d.Remedies})
	}
	l := latex{out, words.Sentence(d.Title() + ": " + strings.Join(d.Facts(), ", "))}
	packages := "booktabs"
	if slices.ContainsFunc(tables, long) {
		packages += ",longtable"
	}
	fmt.Fprintf(l, "%% Tables of truedigits. They need \\usepackage{%s}.\n", packages)
	for _, n := range slices.Concat(d.Gates(), d.Answer()) {
		fmt.Fprintf(l, "%% %s\n", escapeLaTeX(strings.TrimPrefix(n.Label+": "+n.Text, ": ")))
	}
	for _, warning := range d.AllWarnings() {
		fmt.Fprintf(l, "%% Warning: %s\n", escapeLaTeX(warning))
	}
	if !d.Proof.Certified {
		fmt.Fprintf(l, "\n\\textbf{%s}\n", escapeLaTeX(d.Answer()[0].Text))
	}
	for _, t := range tables {
		l.table(t)
	}
	return nil
}

func long(t doc.Table) bool { return len(t.Rows) > mostFloatRows }

// table writes t, in several parts if it is too wide.
func (l latex) table(t doc.Table) {
	if len(t.Rows) == 0 {
		return
	}
	widths := columnWidths(t)
	for j := range widths {
		if slices.ContainsFunc(t.Rows, func(row []doc.Cell) bool { return scientific.MatchString(row[j].Text) }) {
			widths[j] += powerRoom
		}
	}
	caption := strings.TrimSpace(t.Legend + " From truedigits " + l.subject)
	if t.Title != "" {
		caption = words.Sentence(t.Title) + " " + caption
	}
	for _, part := range parts(t, widths) {
		l.tablePart(t, part, widths, escapeLaTeX(caption))
		caption = strings.TrimPrefix(t.Title+", continued.", ", ")
	}
}

func (l latex) tablePart(t doc.Table, part, widths []int, caption string) {
	const size = `\footnotesize\setlength{\tabcolsep}{4pt}`
	var layout string
	for _, j := range part {
		layout += columnLayout(t, j, widths[j])
	}
	closing := "\\end{tabular}\n\\end{table}\n"
	if long(t) {
		fmt.Fprintf(l, "\n{%s\n\\begin{longtable}{%s}\n\\caption{%s}\\\\\n", size, layout, caption)
		l.heading(lists.Pick(t.Columns, part))
		l.WriteString("\\endfirsthead\n")
		l.heading(lists.Pick(t.Columns, part))
		l.WriteString("\\endhead\n")
		closing = "\\end{longtable}}\n"
	} else {
		fmt.Fprintf(l, "\n\\begin{table}[htbp]\n\\centering\n\\caption{%s}\n", caption)
		fmt.Fprintf(l, "\\smallskip%s\n\\begin{tabular}{%s}\n", size, layout)
		l.heading(lists.Pick(t.Columns, part))
	}
	for _, row := range t.Rows {
		fields := make([]string, len(part))
		for k, c := range lists.Pick(row, part) {
			fields[k] = escapeLaTeX(c.Text)
			if c.Tone == doc.Bad {
				fields[k] = `\textbf{` + fields[k] + "}"
			}
		}
		l.row(fields)
	}
	l.WriteString("\\bottomrule\n" + closing)
}

// columnLayout aligns numbers right and words left, and wraps words that exceed room.
func columnLayout(t doc.Table, j, room int) string {
	switch {
	case !t.Columns[j].Words:
		return "r"
	case slices.ContainsFunc(t.Rows, func(row []doc.Cell) bool { return Width(row[j].Text) > room }):
		return fmt.Sprintf("p{%gem}", characterWidth*float64(room))
	}
	return "l"
}

func (l latex) heading(columns []doc.Column) {
	l.WriteString("\\toprule\n")
	if doc.Grouped(columns) {
		var groups []string
		var rules string
		for _, s := range doc.Spans(columns) {
			groups = append(groups, fmt.Sprintf(`\multicolumn{%d}{c}{%s}`, s.To-s.From, escapeLaTeX(s.Group)))
			if s.Group != "" {
				rules += fmt.Sprintf(`\cmidrule(lr){%d-%d}`, s.From+1, s.To)
			}
		}
		l.row(groups)
		l.WriteString(rules + "\n")
	}
	names := make([]string, len(columns))
	for j, c := range columns {
		names[j] = escapeLaTeX(c.Name)
	}
	l.row(names)
	l.WriteString("\\midrule\n")
}

func (l latex) row(fields []string) {
	line := strings.Join(fields, " & ")
	// The \\ or the rule before the row would take these for the start of an argument.
	if strings.IndexAny(strings.TrimSpace(line), "[(*") == 0 {
		line = "{}" + line
	}
	l.WriteString(line + " \\\\\n")
}
