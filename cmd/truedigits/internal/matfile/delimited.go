package matfile

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
)

var excelSeparator = regexp.MustCompile(`^"?(?i:sep)=([^"])"?[,;\t ]*$`)

// delimitedReader reads CSV and its relatives. The sample settles the layout; the rest is read in one pass.
type delimitedReader struct {
	*lineReader
	*layout
	grid     *grid
	comments int
	repeats  int  // of the header
	octave   bool // Octave wrote the file
	matrices int  // that Octave's comments have announced
}

func (l *lineReader) readDelimited() (*grid, error) {
	d := &delimitedReader{lineReader: l, grid: &grid{dtype: Text}}
	if err := d.survey(); err != nil {
		return nil, cmp.Or(l.err, err)
	}
	for _, row := range d.body {
		if err := d.readRow(row.line, row.cells); err != nil {
			return nil, err
		}
	}
	var cells [][]byte
	for at, ok := l.nextRecord(); ok; at, ok = l.nextRecord() {
		if d.skipsComment(at) {
			continue
		}
		if cells = splitCells(cells[:0], withoutRemark(at.text), d.layout.delimiter); filledWidth(cells) == 0 {
			l.blank++
		} else if err := d.readRow(at, cells); err != nil {
			return nil, err
		}
	}
	if l.err != nil {
		return nil, l.err
	}
	if d.looksLikeCoordinates() {
		l.warn("read as a table, though it may be Matrix Market without its first line; if so, add: %s", "%%MatrixMarket matrix coordinate real general")
	}
	l.noteSkipped(d.comments, "comment line")
	l.noteSkipped(l.blank, "blank line")
	l.noteSkipped(d.repeats, "repeated header")
	return d.grid, nil
}

// looksLikeCoordinates says whether the table reads as "rows columns entries" over that many "row column value".
func (d *delimitedReader) looksLikeCoordinates() bool {
	return d.width == 3 && d.header == nil && d.grid.rows > 3 && string(d.body[0].cells[2]) == strconv.Itoa(d.grid.rows-1) &&
		every(column(d.body, 0), isWhole) && every(column(d.body, 1), isWhole)
}

func (r *reader) noteSkipped(n int, what string) {
	if n > 0 {
		r.note("%s skipped", counted(n, what))
	}
}

// skipsComment counts a comment or a ruling. Octave's comments are read, since they may say that the rows are no matrix.
func (d *delimitedReader) skipsComment(at line) bool {
	if !isComment(at.text) && !isRule(at.text) {
		return false
	}
	d.comments++
	d.octave = d.octave || bytes.HasPrefix(at.text, []byte("# Created by Octave"))
	if kind, ok := bytes.CutPrefix(at.text, []byte("# type: ")); d.octave && (ok || bytes.HasPrefix(at.text, []byte("# ndims: "))) {
		if d.matrices++; d.matrices > 1 || !slices.Contains([]string{"matrix", "float matrix", "scalar"}, string(kind)) {
			d.err, d.sample = at.errorf("%s", fromOctave), nil
		}
	}
	return true
}

// takeSample returns the first records, apart from the comments among them.
func (d *delimitedReader) takeSample() (records, comments []line) {
	for len(d.sample) > 0 || len(records) < sampleFewest && (len(records) == 0 || len(records[0].text) < sampleBytes) {
		at, ok := d.nextRecord()
		if !ok {
			break
		}
		if at.text = bytes.Clone(at.text); !d.skipsComment(at) {
			records = append(records, line{withoutRemark(at.text), at.number})
		} else if len(records) == 0 {
			comments = append(comments[:0], at)
		}
	}
	return records, comments
}

// survey settles the layout, the roles of the columns and the decimal mark.
func (d *delimitedReader) survey() (err error) {
	records, comments := d.takeSample()
	delimiter := d.Options.delimiter()
	if len(records) > 0 {
		if m := excelSeparator.FindSubmatch(records[0].text); m != nil {
			delimiter, records = cmp.Or(delimiter, m[1][0]), records[1:]
		}
	}
	if delimiter == 0 {
		delimiter = d.chooseDelimiter(records)
	}
	var rows []row
	for _, record := range records {
		if row := newRow(record, delimiter); row.width > 0 {
			rows = append(rows, row)
		} else {
			d.blank++
		}
	}
	if d.layout, err = d.findLayout(rows, delimiter); err != nil {
		return err
	}
	if d.header == nil && len(d.above) == 0 && len(comments) > 0 && d.Header != "no" {
		if d.header = d.namesInComment(comments[0]); d.header != nil {
			d.comments--
		}
	}
	if d.NamedRows && d.IndexColumn == "" && d.width > d.margin+1 && every(column(d.body, d.margin), isText) {
		d.index = true
	}
	d.describeLayout()
	if err := d.chooseColumns(); err != nil {
		return err
	}
	return d.chooseMark(d.body, &d.grid.columns, delimiter)
}

// chooseColumns settles which columns the grid holds, and which of them hold labels.
func (d *delimitedReader) chooseColumns() error {
	g := d.grid
	g.text, g.levels = map[int]string{}, map[int]*levels{}
	for _, row := range d.body {
		for j, kind := range row.kinds[:d.width] {
			if kind >= mangledCell && g.text[j] == "" {
				g.text[j] = string(row.cells[j])
			}
		}
	}
	if err := d.assignRoles(g); err != nil {
		return err
	}
	for _, j := range d.coding.leftOut {
		cells := column(d.body, j)
		text := slices.DeleteFunc(slices.Clone(cells), func(cell []byte) bool { return !isText(cell) })
		if len(text) > 0 && 2*len(text) < len(cells) {
			d.warnMostlyNumbers(j, text[0])
		}
	}
	g.stored = g.with(feature, target, weight, factor)
	g.cols = len(g.stored)
	for _, j := range g.stored {
		if g.roles[j] == factor || g.roles[j] == target && d.TargetKind == LabelTarget {
			g.levels[j] = &levels{}
		}
	}
	return nil
}

func (d *delimitedReader) warnMostlyNumbers(j int, text []byte) {
	d.warn("--numeric-only leaves out %s for cells such as %s, though most are not text; if that is a slip, correct it",
		d.grid.label(j), quote(text))
}

// describeLayout echoes the layout, and gives the columns their names and first roles.
func (d *delimitedReader) describeLayout() {
	if d.width == 1 {
		d.noteFormat("text in one column")
	} else {
		d.noteFormat("%s-separated text", delimiterName(d.layout.delimiter))
	}
	var skipped []string
	for _, row := range d.above {
		if d.header == nil || row.number != d.header.number {
			skipped = append(skipped, strconv.Itoa(row.number))
		}
		if d.header != nil && row.number > d.header.number {
			d.warn("line %d, under the header, has words where the data have numbers, and is skipped as a row of units", row.number)
		}
	}
	if len(skipped) == 1 {
		d.note("title line %s skipped", skipped[0])
	} else if len(skipped) > 1 {
		d.note("title lines %s skipped", listed(skipped))
	}
	if d.grid.roles = make([]role, d.width); d.header == nil {
		d.note("no header")
	} else {
		d.note("header on line %d", d.header.number)
		for _, cell := range d.header.cells[:d.width] {
			d.grid.names = append(d.grid.names, cleanName(cell))
		}
	}
	for j := range d.margin {
		d.grid.roles[j] = ignored
	}
	d.noteSkipped(d.margin, "empty leading column")
	if len(d.body[0].cells) > d.width {
		d.note("empty cells after column %d skipped", d.width)
	}
	if d.index {
		d.grid.roles[d.margin] = ignored
		d.note("index in column %d left out", d.margin+1)
	}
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
	if d.repeatsHeader(cells) {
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
	if d.NamedRows && d.index {
		g.rowNames = append(g.rowNames, cleanName(cells[d.margin]))
	}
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

// repeatsHeader recognises the header of words where files were joined.
func (d *delimitedReader) repeatsHeader(cells [][]byte) bool {
	return d.header != nil && slices.EqualFunc(cells[:d.width], d.header.cells[:d.width], bytes.Equal) && !d.header.has(numberCell)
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
	case holdsText && g.roles[j] == feature:
		maps.DeleteFunc(g.text, func(k int, _ string) bool { return !d.lacksNumbers(k) })
		return g.textRemedy(j)
	case holdsText:
		return "the column holds text: " + drop
	case d.header == nil && at.number == d.body[0].number && (kind >= mangledCell || j == 0):
		return "correct it, give --header yes if this line names the columns, or " + drop
	case kind == emptyCell && d.layout.delimiter == '\t':
		return "fill it in, give --drop-missing to leave out such rows, or --delimiter space if the tabs only align, or " + drop
	case kind < mangledCell:
		return "fill it in, leave out such rows with --drop-missing, or " + drop
	}
	return "correct it, begin the line with # if it is not data, or " + drop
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
