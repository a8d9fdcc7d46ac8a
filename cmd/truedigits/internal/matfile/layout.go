package matfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// row is a line of the sample, split and classified.
type row struct {
	line
	cells [][]byte
	kinds []cellKind
	width int // without empty cells at the end
}

func newRow(l line, delimiter byte) row {
	r := row{line: l, cells: splitCells(nil, l.text, delimiter)}
	r.width, r.kinds = filledWidth(r.cells), make([]cellKind, len(r.cells))
	for j, cell := range r.cells {
		r.kinds[j] = classify(cell)
	}
	return r
}

func (r row) has(kind cellKind) bool { return slices.Contains(r.kinds, kind) }

// start returns the first cell that is not empty.
func (r row) start() int {
	return slices.IndexFunc(r.cells, func(cell []byte) bool { return len(cell) > 0 })
}

// layout is where a table lies in delimited text.
type layout struct {
	delimiter byte
	above     []row // titles and headers
	body      []row // the rest of the sample
	width     int   // of a row, with the margin
	witness   int   // a line that has this width
	margin    int   // empty columns on the left
	header    *row  // may have a cell fewer than the body
	index     int   // columns after the margin that name the rows
}

// commonest returns the measure that most rows have; of equally common ones, the first.
func commonest(rows []row, measure func(row) int) int {
	count := map[int]int{}
	for _, r := range rows {
		count[measure(r)]++
	}
	return measure(slices.MaxFunc(rows, func(a, b row) int { return count[measure(a)] - count[measure(b)] }))
}

// profile is what the rows that hold numbers have in common.
type profile struct {
	width   int
	numeric []bool // by column: it has no fewer numbers than words
}

func newProfile(rows []row) profile {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !r.has(numberCell) })
	if len(rows) == 0 {
		return profile{}
	}
	slices.Reverse(rows) // the last rows are the least likely to be titles
	p := profile{width: commonest(rows, func(r row) int { return r.width })}
	numbers, words := make([]int, p.width), make([]int, p.width)
	for _, r := range rows {
		for j, kind := range r.kinds[:min(p.width, len(r.kinds))] {
			if kind == numberCell {
				numbers[j]++
			} else if kind == wordCell && r.width == p.width {
				words[j]++
			}
		}
	}
	for j := range p.width {
		p.numeric = append(p.numeric, numbers[j] > 0 && numbers[j] >= words[j])
	}
	return p
}

// inNumbers says whether r has a cell of that kind in a column of numbers.
func (p profile) inNumbers(r row, kind cellKind) bool {
	for j, k := range r.kinds[:min(p.width, len(r.kinds))] {
		if k == kind && p.numeric[j] {
			return true
		}
	}
	return false
}

// isHeading says whether r has words, and no numbers, where the data have numbers.
func (p profile) isHeading(r row) bool {
	return p.inNumbers(r, wordCell) && !p.inNumbers(r, numberCell)
}

// countAbove returns how many rows come before the data. In doubt a row is data, so that a fault in it is reported.
func (p profile) countAbove(rows []row) int {
	const mostAbove = 100
	header := slices.IndexFunc(rows[:min(len(rows), mostAbove)],
		func(r row) bool { return p.isHeading(r) && r.width >= p.width })
	for i, r := range rows {
		beginsWithText := r.kinds[r.start()] >= mangledCell
		switch beforeHeader := i < header; {
		case header >= 0 && i > header && r.width == 1 && p.width > 1 && len(r.cells) >= p.width:
			// too little for a row of units
			return i
		case p.isHeading(r):
		case beginsWithText && r.width == r.start()+1 && p.width > r.width && (header < 0 || beforeHeader): // a title
		case beginsWithText && beforeHeader && (r.width != p.width || p.inNumbers(r, wordCell)): // "Exported,2024"
		case r.kinds[r.start()] == wordCell && header < 0 && r.width != p.width && p.inNumbers(r, wordCell):
			// as "Run 7 of 9"
		default:
			return i
		}
	}
	return len(rows)
}

// findLayout finds the table in the sample's rows, none of which is blank.
func (r *reader) findLayout(rows []row, delimiter byte) (*layout, error) {
	p := newProfile(rows)
	if p.width == 0 {
		return nil, noNumbers(rows)
	}
	above := p.countAbove(rows)
	if above == len(rows) {
		return nil, noNumbers(rows)
	}
	y := &layout{delimiter: delimiter, above: rows[:above], body: rows[above:]}
	r.findNumberedHeader(y)
	y.measure()
	if err := y.checkWidths(); err != nil {
		return nil, err
	}
	if err := r.findHeader(y); err != nil {
		return nil, err
	}
	if err := y.checkWidths(); err != nil { // the header may have named more columns
		return nil, err
	}
	return y, r.findIndex(y)
}

func (y *layout) checkWidths() error {
	for _, row := range y.body {
		if err := y.checkWidth(row.line, row.cells); err != nil {
			return err
		}
	}
	return nil
}

func noNumbers(rows []row) error {
	if len(rows) == 0 || len(rows) == 1 && rows[0].has(wordCell) {
		return errNoNumbers
	}
	r := rows[0]
	if r.has(wordCell) {
		r = rows[1]
	}
	cell := tidy(r.cells[r.start()])
	if word, _, _ := strings.Cut(cell, " "); complexNumber().MatchString(word) {
		cell = word
	}
	err := (&numberParser{mark: '.'}).notNumber(cell)
	remedy := "no row near the top holds numbers: name the separator with --delimiter, " +
		"or skip a long preamble with --skip-rows N"
	return fmt.Errorf("line %d, column %d: %w", r.number, r.start()+1, withRemedy(err, remedy))
}

// measure sets the width and the margin of the body.
func (y *layout) measure() {
	filled := slices.MaxFunc(y.body, func(a, b row) int { return a.width - b.width }).width
	y.width = min(filled, commonest(y.body, func(r row) int { return len(r.cells) }))
	y.margin = min(y.width-1, slices.MinFunc(y.body, func(a, b row) int { return a.start() - b.start() }).start())
	for _, r := range slices.Backward(y.body) {
		if r.width <= y.width && y.width <= len(r.cells) {
			y.witness = r.number
		}
	}
	y.witness = cmp.Or(y.witness, y.body[0].number)
}

// checkWidth refuses a row of the wrong length. Empty cells may trail.
func (y *layout) checkWidth(at line, cells [][]byte) error {
	have := filledWidth(cells)
	if have <= y.width && y.width <= len(cells) {
		return nil
	}
	remedy := "every row needs the same number: correct or remove the line, or at the end give --skip-footer N"
	switch {
	case y.delimiter == ' ' && at.number > y.witness && isBlank(at.text[0]) && every(cells, isText):
		return inBlocks(at)
	case at.number < y.witness && have == y.width-1:
		remedy = fmt.Sprintf("correct it, give --header yes if it names the columns, "+
			"or --skip-rows %d if it is not data", at.number)
	case at.number < y.witness:
		remedy = fmt.Sprintf("correct it or, if it is not data, give --skip-rows %d", at.number)
	case y.delimiter == ',' && max(have, y.width) == 2:
		remedy += "; for one column with decimal commas give --decimal comma"
	}
	return fmt.Errorf("line %d has %s, but line %d has %d (%s-separated); %s",
		at.number, counted(have, "cell"), y.witness, y.width, delimiterName(y.delimiter), remedy)
}

func delimiterName(d byte) string { return cmp.Or(delimiterNames[d], quote([]byte{d})) }
