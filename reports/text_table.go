package reports

import (
	"slices"
	"strings"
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
func (t *terminal) table(tb table) {
	if len(tb.rows) == 0 {
		return
	}
	t.gap = true
	if t.All && tb.title != "" {
		for _, line := range wrap(printable(tb.title), lineWidth) {
			t.line(t.paint(line, ansiBold))
		}
	}
	widths := columnWidths(tb)
	for i, part := range parts(tb, widths) {
		t.gap = t.gap || i > 0
		t.tablePart(tb, part, widths)
	}
	if tb.legend != "" {
		t.notes([]note{{text: tb.legend, detail: true}})
	}
}

// columnWidths makes each column as wide as its cells, then narrows those of
// words if that makes the table fit.
func columnWidths(tb table) []int {
	widths := make([]int, len(tb.columns))
	for j, c := range tb.columns {
		widths[j] = max(2, width(printable(c.name)))
		for _, row := range tb.rows {
			widths[j] = max(widths[j], width(printable(row[j].text)))
		}
		widths[j] = min(widths[j], widestCell)
	}
	for _, s := range spans(tb.columns) {
		widths[s.from] += max(0, min(width(printable(s.group)), 2*narrowestWords)-totalWidth(widths[s.from:s.to]))
	}
	for totalWidth(widths) > lineWidth {
		widest := -1
		for j, c := range tb.columns {
			if c.words && widths[j] > narrowestWords && (widest < 0 || widths[j] > widths[widest]) {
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
func parts(tb table, widths []int) [][]int {
	fits := func(part []int, from, to int) bool {
		return totalWidth(append(pick(widths, part), widths[from:to]...)) <= lineWidth
	}
	var keys []int
	for j := 0; j < tb.keys && totalWidth(widths[:j+1]) <= lineWidth/2; j++ {
		keys = append(keys, j)
	}
	var all [][]int
	part := slices.Clone(keys)
	for _, s := range spans(tb.columns) {
		for j := max(s.from, len(keys)); j < s.to; j++ {
			splitsGroup := j == s.from && s.group != "" && !fits(part, j, s.to) && fits(keys, j, s.to)
			if len(part) > len(keys) && (splitsGroup || !fits(part, j, j+1)) {
				all, part = append(all, part), slices.Clone(keys)
			}
			if !fits(part, j, j+1) {
				widths[j] = lineWidth - columnGap - totalWidth(pick(widths, part))
			}
			part = append(part, j)
		}
	}
	return append(all, part)
}

func pick[T any](items []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, j := range indices {
		picked[i] = items[j]
	}
	return picked
}

func (t *terminal) tablePart(tb table, part, allWidths []int) {
	columns, widths := pick(tb.columns, part), pick(allWidths, part)
	if grouped(columns) {
		t.groupHeadings(columns, widths)
	}
	names := make([]cell, len(columns))
	for j, c := range columns {
		names[j].text = c.name
	}
	t.row(names, columns, widths, ansiBold)
	for _, row := range tb.rows {
		t.row(pick(row, part), columns, widths, "")
	}
}

// groupHeadings prints each group's name in a rule over its columns.
func (t *terminal) groupHeadings(columns []column, widths []int) {
	var names []cell
	var rooms []int
	for _, s := range spans(columns) {
		name, room := printable(s.group), totalWidth(widths[s.from:s.to])
		if rule := room - width(name) - 2; name != "" && rule >= 2 {
			name = strings.Repeat("─", rule/2) + " " + name + " " + strings.Repeat("─", rule-rule/2)
		}
		names, rooms = append(names, cell{text: name}), append(rooms, room)
	}
	t.row(names, make([]column, len(names)), rooms, ansiBold)
}

// row prints cells side by side, on as many lines as the longest takes.
func (t *terminal) row(row []cell, columns []column, widths []int, style string) {
	wrapped := make([][]string, len(row))
	height := 0
	for j, c := range row {
		wrapped[j] = wrap(printable(c.text), widths[j])
		height = max(height, len(wrapped[j]))
	}
	fields := make([]string, len(row))
	for i := range height {
		for j, lines := range wrapped {
			text := ""
			if i < len(lines) {
				text = lines[i]
			}
			padding := spaces(widths[j] - width(text))
			text = t.paint(text, style+ansiTones[row[j].tone])
			if fields[j] = padding + text; columns[j].words {
				fields[j] = text + padding
			}
		}
		t.line(strings.Join(fields, spaces(columnGap)))
	}
}
