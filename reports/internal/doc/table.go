package doc

// Table is shown only if it has rows. Each row has a cell for every column.
type Table struct {
	Title string
	// Legend explains the columns. The one-screen text report leaves it out, unless KeepLegend.
	Legend     string
	KeepLegend bool
	Columns    []Column
	Rows       [][]Cell
	// Keys counts the leading columns that are repeated when a table is too wide
	// for the terminal and is printed in parts.
	Keys int
}

// Column is a heading. Neighbours with the same group share it as an upper heading.
type Column struct {
	Group, Name string
	// Words marks a column of text, which is aligned left and may be wrapped.
	Words bool
}

// Cell is one entry of a table.
type Cell struct {
	Text string
	Tone Tone
}

// Records are rows of data for programs. A field is a string, int, bool,
// verify.Number, Numeral, or nil for a missing one.
type Records struct {
	Names []string
	Rows  [][]any
}

// Numeral is a decimal number of any length, such as the Mid of an enclosure.
type Numeral string

// Cells makes plain cells.
func Cells(texts ...string) []Cell {
	row := make([]Cell, len(texts))
	for i, text := range texts {
		row[i].Text = text
	}
	return row
}

// Span is the run of columns [From, To) that share a group.
type Span struct {
	Group    string
	From, To int
}

// Spans cuts the columns into runs of one group.
func Spans(columns []Column) []Span {
	var all []Span
	for i, c := range columns {
		if last := len(all) - 1; last >= 0 && all[last].Group == c.Group {
			all[last].To++
		} else {
			all = append(all, Span{c.Group, i, i + 1})
		}
	}
	return all
}

// Grouped reports whether the columns need an upper heading.
func Grouped(columns []Column) bool {
	all := Spans(columns)
	return len(all) > 1 || len(all) == 1 && all[0].Group != ""
}
