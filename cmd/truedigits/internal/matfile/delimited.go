package matfile

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
)

var excelSeparator = regexp.MustCompile(`^"?(?i:sep)=([^"])"?[,;\t ]*$`)

// delimitedReader reads CSV and its relatives. The sample settles the layout; the rest is read in one pass.
type delimitedReader struct {
	*lineReader
	*layout
	columns
	grid     *grid
	targets  targetCells
	comments int
	repeats  int  // of the header
	octave   bool // Octave wrote the file
	matrices int  // that Octave's comments have announced
}

func (l *lineReader) readDelimited() (*grid, error) {
	d := &delimitedReader{lineReader: l, grid: &grid{dtype: Text, selected: true}}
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
	var err error
	if l.TargetKind != NoTarget {
		d.grid.target, err = l.finishTarget(d.targetName(), &d.targets)
	}
	return d.grid, err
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
	d.describeLayout()
	if err := d.assignRoles(&d.columns, d.TargetKind != NoTarget); err != nil {
		return err
	}
	d.grid.cols, d.grid.names = d.features()
	return d.chooseMark(d.body, &d.columns, delimiter)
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
	if d.roles = make([]role, d.width); d.header == nil {
		d.note("no header")
	} else {
		d.note("header on line %d", d.header.number)
		for _, cell := range d.header.cells[:d.width] {
			d.names = append(d.names, cleanName(cell))
		}
	}
	for j := range d.margin {
		d.roles[j] = ignored
	}
	d.noteSkipped(d.margin, "empty leading column")
	if len(d.body[0].cells) > d.width {
		d.note("empty cells after column %d skipped", d.width)
	}
	if d.index {
		d.roles[d.margin] = ignored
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
		if err := d.reserve(&g.entries, g.cols, d.projected(&g.entries)); err != nil {
			return at.errorf("%w", err)
		}
	}
	if d.repeatsHeader(cells) {
		d.repeats++
		return nil
	}
	for j, role := range d.roles {
		var err error
		switch role {
		case feature:
			var x number
			x, err = d.numbers.finite(cells[j])
			g.add(x)
		case target:
			err = d.addTarget(&d.targets, cells[j])
		}
		if err != nil {
			return fmt.Errorf("line %d, %s: %w", at.number, d.label(j), withRemedy(err, d.remedy(at, j, cells[j])))
		}
		if j%4096 == 4095 && d.ctx.Err() != nil {
			return d.ctx.Err()
		}
	}
	g.rows++
	return nil
}

// repeatsHeader recognises the header of words where files were joined.
func (d *delimitedReader) repeatsHeader(cells [][]byte) bool {
	return d.header != nil && slices.EqualFunc(cells[:d.width], d.header.cells[:d.width], bytes.Equal) && !d.header.has(numberCell)
}

// remedy says what to do about a cell that holds no number.
func (d *delimitedReader) remedy(at line, j int, cell []byte) string {
	drop := fmt.Sprintf("leave the column out with --drop %d", j+1)
	if d.roles[j] == target {
		drop = "choose another target with --target"
	} else if name := d.simpleName(j); name != "" {
		drop = "leave the column out with --drop " + name
	}
	kind := classify(cell)
	switch allText := every(column(d.body, j), isText); {
	case allText && len(d.body) > 1:
		return "the column holds text: " + drop
	case d.header == nil && at.number == d.body[0].number && (kind >= mangledCell || j == 0):
		return "correct it, give --header yes if this line names the columns, or " + drop
	case kind == emptyCell && d.layout.delimiter == '\t':
		return "fill it in, give --delimiter space if the tabs only align, or " + drop
	case kind < mangledCell:
		return "fill it in, remove the row, or " + drop
	}
	return "correct it, begin the line with # if it is not data, or " + drop
}

var shellSafe = regexp.MustCompile(`^[A-Za-z_][\w.]{0,39}$`)

// simpleName returns the name of column j if it can be typed as it is and means no other column.
func (c *columns) simpleName(j int) string {
	if c.names == nil || !shellSafe.MatchString(c.names[j]) || len(c.named(c.names[j], func(a, b string) bool { return a == b })) > 1 {
		return ""
	}
	return c.names[j]
}
