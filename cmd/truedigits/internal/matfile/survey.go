package matfile

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

// What the first lines of delimited text settle.

var excelSeparator = pattern(`^"?(?i:sep)=([^"])"?[,;\t ]*$`)

// takeSample returns the first lines: at least a few that are no comments, unless they are very long.
func (d *delimitedReader) takeSample() (sample []line) {
	const mostLines = 100 * sampleLines // bounds the memory for a text of comments alone
	records, size := 0, 0
	for len(d.sample) > 0 || records < sampleFewest && size < sampleBytes && len(sample) < mostLines {
		at, ok := d.nextLine()
		if !ok {
			break
		}
		sample = append(sample, line{bytes.Clone(at.text), at.number})
		if !d.looksLikeComment(at.text) {
			records++
			size += len(at.text)
		}
	}
	return sample
}

// survey settles the layout, the roles of the columns and the decimal mark.
func (d *delimitedReader) survey(sample []line) error {
	var records []line
	var lastComment *line // above the records
	for i, at := range sample {
		if !d.looksLikeComment(at.text) {
			records = append(records, line{withoutRemark(at.text), at.number})
		} else if len(records) == 0 {
			lastComment = &sample[i]
		}
	}
	rows, delimiter, err := d.splitSample(records)
	if err != nil {
		return err
	}
	d.layout, err = d.findLayout(rows, delimiter)
	if err == errNoNumbers && len(records) < len(sample) {
		return fmt.Errorf("%w, or give --comments no if the names of its rows begin with # or %%", err)
	} else if err != nil {
		return err
	}
	if d.header == nil && len(d.above) == 0 && lastComment != nil && d.Header != "no" {
		if d.header = d.namesInComment(*lastComment); d.header != nil {
			d.comments--
		}
	}
	for _, r := range d.above {
		d.top = max(d.top, r.number)
	}
	if d.header != nil {
		d.top = max(d.top, d.header.number)
	}
	hasNamedRows := d.NamedRows && d.IndexColumn == "" && d.width > d.margin+1 &&
		every(column(d.body, d.margin), isText)
	if hasNamedRows {
		d.index = max(d.index, 1)
	}
	d.describeLayout()
	if err := d.chooseColumns(); err != nil {
		return err
	}
	if err := d.chooseMark(d.body, &d.grid.columns, delimiter); err != nil {
		return err
	}
	if delimiter == ';' && d.header == nil && d.Decimal == "" {
		d.numbers.spacesInDoubt = true
		if len(d.body) == 1 && d.numbers.mark == ',' && !slices.ContainsFunc(d.body[0].cells, isWhole) {
			d.warn("line %d is read as one row with decimal commas; "+
				"if the semicolons end rows, put it between [ and ], "+
				"and if not, give --decimal comma", d.body[0].number)
		}
	}
	return d.doubtLayout()
}

// splitSample settles the separator, and returns the records that are not empty as rows.
func (d *delimitedReader) splitSample(records []line) (rows []row, delimiter byte, err error) {
	delimiter = d.Options.delimiter()
	if len(records) > 0 {
		if m := excelSeparator().FindSubmatch(records[0].text); m != nil {
			delimiter = cmp.Or(delimiter, m[1][0])
			d.top, records = records[0].number, records[1:]
		}
	}
	if delimiter == 0 {
		if err := d.checkFinalSemicolons(records); err != nil {
			return nil, 0, err
		}
		delimiter = d.chooseDelimiter(records)
	}
	if delimiter == ' ' && d.Header != "no" {
		d.aligned = findAlignment(records)
	}
	if d.aligned != nil {
		delimiter = '\t'
		d.top = max(d.top, d.aligned.indexLine)
	}
	for _, at := range records {
		if d.aligned != nil && at.number == d.aligned.indexLine {
			continue
		} else if d.aligned != nil {
			at.text = d.aligned.withTabs(at)
		}
		if row := newRow(at, delimiter); row.width > 0 {
			rows = append(rows, row)
		}
	}
	return rows, delimiter, checkWhole(rows)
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
	switch {
	case d.aligned != nil:
		d.noteFormat("text in aligned columns")
	case d.width == 1:
		d.noteFormat("text in one column")
	default:
		d.noteFormat("%s-separated text", delimiterName(d.layout.delimiter))
	}
	var skipped []string
	for _, row := range d.above {
		if d.header == nil || row.number != d.header.number {
			skipped = append(skipped, strconv.Itoa(row.number))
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
	for j := d.margin; j < d.margin+d.index; j++ {
		d.grid.roles[j] = ignored
		d.note("index in column %d left out", j+1)
	}
}
