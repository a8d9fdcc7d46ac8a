package render

import (
	"slices"
	"strings"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/lists"
	"github.com/truedigits/truedigits/reports/internal/words"
)

const (
	columnGap = 2
	// narrowestWords is the width down to which a column of words is wrapped
	// before its table is printed in parts.
	narrowestWords = 16
	// widestCell is the width above which any cell or heading is wrapped.
	widestCell = 56
)

// table prints tb, in several parts if it is too wide.
func (t *terminal) table(tb doc.Table) {
	if len(tb.Rows) == 0 {
		return
	}
	t.gap = true
	if t.All && tb.Title != "" {
		for _, line := range wrap(words.Printable(tb.Title), lineWidth) {
			t.line(t.paint(line, ansiBold))
		}
	}
	widths := columnWidths(tb)
	for i, part := range parts(tb, widths) {
		t.gap = t.gap || i > 0
		t.tablePart(tb, part, widths)
	}
	if tb.Legend != "" {
		t.notes([]doc.Note{{Text: tb.Legend, Detail: !tb.KeepLegend}})
	}
}

// columnWidths makes each column as wide as its cells, then narrows those of
// words if that makes the table fit.
func columnWidths(tb doc.Table) []int {
	widths := make([]int, len(tb.Columns))
	for j, c := range tb.Columns {
		widths[j] = max(2, Width(words.Printable(c.Name)))
		for _, row := range tb.Rows {
			widths[j] = max(widths[j], Width(words.Printable(row[j].Text)))
		}
		widths[j] = min(widths[j], widestCell)
	}
	for _, s := range doc.Spans(tb.Columns) {
		widths[s.From] += max(0, min(Width(words.Printable(s.Group)), 2*narrowestWords)-totalWidth(widths[s.From:s.To]))
	}
	for totalWidth(widths) > lineWidth {
		widest := -1
		for j, c := range tb.Columns {
			if c.Words && widths[j] > narrowestWords && (widest < 0 || widths[j] > widths[widest]) {
				widest = j
			}
		}
		if widest < 0 {
			break
		}
		widths[widest]--
	}
	return widths
}

func totalWidth(widths []int) int {
	total := columnGap * (len(widths) - 1)
	for _, w := range widths {
		total += w
	}
	return total
}

// parts shares the columns out among tables that fit, keeping a group together
// where it can.
func parts(tb doc.Table, widths []int) [][]int {
	fits := func(part []int, from, to int) bool {
		return totalWidth(append(lists.Pick(widths, part), widths[from:to]...)) <= lineWidth
	}
	var keys []int
	for j := 0; j < tb.Keys && totalWidth(widths[:j+1]) <= lineWidth/2; j++ {
		keys = append(keys, j)
	}
	var all [][]int
	part := slices.Clone(keys)
	for _, s := range doc.Spans(tb.Columns) {
		for j := max(s.From, len(keys)); j < s.To; j++ {
			splitsGroup := j == s.From && s.Group != "" && !fits(part, j, s.To) && fits(keys, j, s.To)
			if len(part) > len(keys) && (splitsGroup || !fits(part, j, j+1)) {
				all, part = append(all, part), slices.Clone(keys)
			}
			if !fits(part, j, j+1) {
				widths[j] = lineWidth - columnGap - totalWidth(lists.Pick(widths, part))
			}
			part = append(part, j)
		}
	}
	return append(all, part)
}

func (t *terminal) tablePart(tb doc.Table, part, allWidths []int) {
	columns, widths := lists.Pick(tb.Columns, part), lists.Pick(allWidths, part)
	if doc.Grouped(columns) {
		t.groupHeadings(columns, widths)
	}
	names := make([]doc.Cell, len(columns))
	for j, c := range columns {
		names[j].Text = c.Name
	}
	t.row(names, columns, widths, ansiBold)
	for _, row := range tb.Rows {
		t.row(lists.Pick(row, part), columns, widths, "")
	}
}

// groupHeadings prints each group's name in a rule over its columns.
func (t *terminal) groupHeadings(columns []doc.Column, widths []int) {
	var names []doc.Cell
	var rooms []int
	for _, s := range doc.Spans(columns) {
		name, room := words.Printable(s.Group), totalWidth(widths[s.From:s.To])
		if rule := room - Width(name) - 2; name != "" && rule >= 2 {
			name = strings.Repeat("─", rule/2) + " " + name + " " + strings.Repeat("─", rule-rule/2)
		}
		names, rooms = append(names, doc.Cell{Text: name}), append(rooms, room)
	}
	t.row(names, make([]doc.Column, len(names)), rooms, ansiBold)
}

// row prints cells side by side, on as many lines as the longest takes.
func (t *terminal) row(row []doc.Cell, columns []doc.Column, widths []int, style string) {
	wrapped := make([][]string, len(row))
	height := 0
	for j, c := range row {
		wrapped[j] = wrap(words.Printable(c.Text), widths[j])
		height = max(height, len(wrapped[j]))
	}
	fields := make([]string, len(row))
	for i := range height {
		for j, lines := range wrapped {
			text := ""
			if i < len(lines) {
				text = lines[i]
			}
			padding := spaces(widths[j] - Width(text))
			text = t.paint(text, style+ansiTones[row[j].Tone])
			fields[j] = padding + text
			if columns[j].Words {
				fields[j] = text + padding
			}
		}
		t.line(strings.Join(fields, spaces(columnGap)))
	}
}
