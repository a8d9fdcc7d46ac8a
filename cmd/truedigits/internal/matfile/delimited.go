package matfile

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// delimitedReader reads CSV and its relatives. The sample settles the layout; all rows are then read in one pass.
type delimitedReader struct {
	*lineReader
	*layout
	aligned *alignment // nil unless the cells are told apart by their positions
	top     int        // the last line of the titles and the header
	grid    *grid
	cells   [][]byte // room for those of a row

	comments int
	repeats  int  // of the header
	emptyRow int  // the line of the last row that has only separators
	octave   bool // Octave wrote the file
	matrices int  // that Octave's comments have announced

	tally      tally
	hasSummary bool // a row is named as a total is
}

func (l *lineReader) readDelimited() (*grid, error) {
	d := &delimitedReader{lineReader: l, grid: &grid{dtype: Text}}
	sample := d.takeSample()
	if err := d.survey(sample); err != nil {
		return nil, cmp.Or(l.err, err)
	}
	for _, at := range sample {
		if err := d.readLine(at); err != nil {
			return nil, err
		}
	}
	for at, ok := d.nextLine(); ok; at, ok = d.nextLine() {
		if err := d.readLine(at); err != nil {
			return nil, err
		}
	}
	if l.err != nil {
		return nil, l.err
	}
	d.doubtEnd()
	l.noteSkipped(d.comments, "comment line")
	l.noteSkipped(l.blank, "blank line")
	l.noteSkipped(d.repeats, "repeated header")
	return d.grid, nil
}

func (r *reader) noteSkipped(n int, what string) {
	if n > 0 {
		r.note("%s skipped", counted(n, what))
	}
}

// nextLine is nextRecord, but stops at a comment which shows that the text cannot be used.
func (d *delimitedReader) nextLine() (line, bool) {
	at, ok := d.nextRecord()
	if ok && isComment(at.text) {
		if err := d.checkComment(at); err != nil {
			d.err, d.sample = err, nil
			return line{}, false
		}
	}
	return at, ok
}

// cellsOf splits a line of the body.
func (d *delimitedReader) cellsOf(text []byte) [][]byte {
	return splitCells(nil, text, d.layout.delimiter)
}

func (d *delimitedReader) rowsRead() int { return d.grid.firstRow + d.grid.rows }

// readLine takes any line of the text, from the first on.
func (d *delimitedReader) readLine(at line) error {
	if d.aligned != nil && !isRule(at.text) {
		at.text = d.aligned.withTabs(at)
	}
	if d.looksLikeComment(at.text) && !d.isRowAfterAll(at) {
		if d.rowsRead() > 0 && string(bytes.TrimSpace(at.text)) == "---" && bytes.HasSuffix(d.cells[0], []byte(":")) {
			return shortened(at) // as data.table prints
		}
		d.comments++
		return nil
	}
	d.cells = splitCells(d.cells[:0], withoutRemark(at.text), d.layout.delimiter)
	switch {
	case filledWidth(d.cells) == 0:
		d.blank++
		if len(d.cells) >= d.width && at.number > d.top && (d.header != nil || d.rowsRead() > 0) {
			d.emptyRow = at.number
		}
		return nil
	case at.number <= d.top:
		return nil
	case d.emptyRow > 0 && !d.DropMissing:
		d.warn("line %d has only empty cells, and is skipped; if it is a row of missing values, --drop-missing says so",
			d.emptyRow)
		d.emptyRow = 0
	}
	return d.readRow(at, d.cells)
}

func (d *delimitedReader) readRow(at line, cells [][]byte) error {
	if err := d.checkWidth(at, cells); err != nil {
		return err
	}
	if filledWidth(cells[:d.margin]) > 0 {
		return at.errorf("its first column has a value, but is empty in the rows above; fill them, or remove the value")
	}
	g := d.grid
	if len(g.values)+g.cols > cap(g.values) {
		expected := d.projected(&g.entries)
		if d.streams() && g.firstRow > 0 {
			expected = d.blocks.rows * g.cols
		} else if d.streams() {
			expected = 0
		}
		if err := d.reserve(&g.entries, g.cols, expected); err != nil {
			return at.errorf("%w", err)
		}
	}
	if d.repeatsHeader(cells) && d.header.has(numberCell) {
		d.warn("line %d repeats the header, and is read as data; remove it if files were joined there", at.number)
	} else if d.repeatsHeader(cells) {
		d.repeats++
		return nil
	}
	for k, j := range g.stored {
		var x number
		var err error
		if role := g.roles[j]; role == feature {
			x, err = d.numbers.finite(cells[j])
		} else if role != ignored {
			x, err = d.cellValue(cells[j], g.levels[j], role)
		}
		if err != nil && !d.leavesOutLate(j, cells[j]) {
			return fmt.Errorf("line %d, %s: %w", at.number, g.label(j), withRemedy(err, d.remedy(at, j, cells[j])))
		}
		g.add(x)
		if k%4096 == 4095 && d.ctx.Err() != nil {
			return d.ctx.Err()
		}
	}
	if d.NamedRows && d.index > 0 {
		g.rowNames = append(g.rowNames, cleanName(cells[d.margin]))
	}
	d.doubtRow(at, cells, g.values[len(g.values)-g.cols:])
	g.rows++
	if d.streams() && g.rows == d.blocks.rows {
		return d.deliver(g)
	}
	return nil
}

// leavesOutLate applies --numeric-only to a feature whose first text comes after the sample.
func (d *delimitedReader) leavesOutLate(j int, cell []byte) bool {
	g := d.grid
	if !d.NumericOnly || d.training != nil || g.roles[j] != feature || len(g.features) == 1 || !isText(cell) {
		return false
	}
	d.leaveOut(&g.columns, j)
	d.warnMostlyNumbers(j, cell)
	return true
}

// repeatsHeader recognises the header where files were joined.
func (d *delimitedReader) repeatsHeader(cells [][]byte) bool {
	return d.header != nil && slices.EqualFunc(cells[:d.width], d.header.cells[:d.width], bytes.Equal)
}

// remedy says what to do about a cell that holds no number.
func (d *delimitedReader) remedy(at line, j int, cell []byte) string {
	g := d.grid
	drop := "leave the column out with --drop " + g.arguments(j)
	switch g.roles[j] {
	case target:
		drop = "choose another target with --target"
	case weight:
		drop = "choose other weights with --weights"
	}
	kind := classify(cell)
	holdsText := kind >= mangledCell && len(d.body) > 1 && d.lacksNumbers(j)
	switch {
	case isComment(at.text):
		return "correct it, or give --comments yes if the line is a comment"
	case holdsText && g.roles[j] == feature:
		maps.DeleteFunc(g.text, func(k int, _ string) bool { return !d.lacksNumbers(k) })
		return g.textRemedy(j)
	case holdsText:
		return "the column holds text: " + drop
	case d.header == nil && at.number == d.body[0].number && (kind >= mangledCell || j == d.margin):
		return "correct it, give --header yes if this line names the columns, or " + drop
	case kind == emptyCell && d.layout.delimiter == '\t':
		return "fill it in, give --drop-missing to leave out such rows, or --delimiter space if the tabs only align, " +
			"or " + drop
	case kind < mangledCell:
		return "fill it in, leave out such rows with --drop-missing, or " + drop
	}
	return "correct it, remove the line (at the end, with --skip-footer N), or " + drop
}

// lacksNumbers says whether fewer than half of the sample's cells in column j are numbers.
func (d *delimitedReader) lacksNumbers(j int) bool {
	numbers := 0
	for _, row := range d.body {
		if row.kinds[j] == numberCell {
			numbers++
		}
	}
	return 2*numbers < len(d.body)
}
