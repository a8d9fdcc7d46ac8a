package matfile

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// chooseDelimiter returns the separator under which the most digits of the sample lie in cells that are numbers.
func (r *reader) chooseDelimiter(sample []line) byte {
	best, most, fewest := byte(','), 0, 0
	if r.numbers.mark == ',' {
		best = ';'
	}
	sample = withoutHeadings(sample)
	for _, d := range []byte(separators) {
		digits, others := r.scoreDelimiter(sample, d)
		if digits > most || digits == most && digits > 0 && others < fewest && best == ' ' {
			best, most, fewest = d, digits, others
		}
	}
	if best == ' ' { // spaces that only take numbers out of text, as in "row 7,1.5", are no separator
		for _, d := range []byte(";\t|,") {
			if digits, others := r.scoreDelimiter(sample, d); digits > 0 && others <= fewest && sameWidth(sample, d) {
				return d
			}
		}
	}
	// Tabs may only align, and spaces may belong to the cells between tabs: the rows' widths tell.
	if best == '\t' || best == ' ' {
		sample = slices.DeleteFunc(slices.Clone(sample),
			func(l line) bool { return bytes.IndexByte(bytes.TrimSpace(l.text), '\t') < 0 })
		switch byTab, bySpace := sameWidth(sample, '\t'), sameWidth(sample, ' '); {
		case bySpace && !byTab:
			return ' '
		case byTab && !bySpace:
			return '\t'
		}
	}
	return best
}

// checkFinalSemicolons refuses lines such as "1,5;", which may be MATLAB's rows or one column with decimal commas.
func (r *reader) checkFinalSemicolons(sample []line) error {
	sample = withoutHeadings(sample)
	isOneNumber := func(l line) bool {
		text, ends := strings.CutSuffix(strings.TrimSpace(string(l.text)), ";")
		return ends && strings.Contains(text, ",") && isDecimal(text, ',')
	}
	if r.Decimal != "" || len(sample) == 0 || !every(sample, isOneNumber) {
		return nil
	}
	return sample[0].errorf("%s may be two numbers or one with a decimal comma; "+
		"say which with --decimal point or --decimal comma",
		quote(sample[0].text))
}

// withoutHeadings drops the lines whose numbers could mislead, as those of "Year 2019,Year 2020" would:
// those at the top that begin with a letter or, if all do, the upper half.
func withoutHeadings(sample []line) []line {
	first := slices.IndexFunc(sample, func(l line) bool {
		start, _ := utf8.DecodeRune(bytes.TrimLeft(l.text, separators+`"'`))
		return !unicode.IsLetter(start)
	})
	if first < 0 || first > len(sample)/2 && len(sample) > 20 { // not on the word of one footer
		first = len(sample) / 2
	}
	return sample[first:]
}

// scoreDelimiter counts, in the lines that d splits, the digits of numbers and the cells that are not numbers.
func (r *reader) scoreDelimiter(sample []line, d byte) (digits, others int) {
	const mostLines, mostBytes = 300, 2000
	var cells [][]byte
	for _, l := range sample[:min(len(sample), mostLines)] {
		text := bytes.TrimSpace(l.text[:min(len(l.text), max(mostBytes, 2*r.Limits.Digits/len(sample)))])
		if d == ',' && r.numbers.mark == ',' && bytes.IndexByte(text, '"') < 0 {
			continue
		}
		cells = splitCells(cells[:0], text, d)
		endsRow := d == ';' && len(cells) == 2 && len(cells[1]) == 0 &&
			(r.Decimal != "" || !isDecimal(string(cells[0]), ',')) // as in MATLAB
		if len(cells) < 2 || endsRow {
			continue
		}
		for _, cell := range cells {
			if classify(cell) != numberCell {
				others++
				continue
			}
			written := 0
			for _, b := range cell {
				if b-'0' <= 9 {
					written++
				}
			}
			digits += max(written, 1)
		}
	}
	return digits, others
}

// sameWidth says whether d splits all lines in which it sets a number apart into equally many cells, and more than one.
func sameWidth(sample []line, d byte) bool {
	width := 0
	var cells [][]byte
	for _, l := range sample {
		cells = splitCells(cells[:0], l.text, d)
		if !slices.ContainsFunc(cells, func(cell []byte) bool { return classify(cell) == numberCell }) {
			continue
		}
		if width = cmp.Or(width, len(cells)); width != len(cells) {
			return false
		}
	}
	return width > 1
}

// markEvidence is what the sample shows of one decimal mark.
type markEvidence struct {
	certain  int    // cells that are numbers under this mark alone
	doubtful string // a cell such as 1,234, whose mark may also separate thousands
	line     int    // of that cell
}

func weighMarks(body []row, c *columns) (point, comma markEvidence) {
	for _, row := range body {
		for j, cell := range row.cells[:min(len(row.cells), len(c.roles))] {
			if c.roles[j] == ignored || row.kinds[j] != numberCell || !bytes.ContainsAny(cell, ".,") ||
				point.certain+comma.certain > 1000 {
				continue
			}
			s := tidy(cell)
			asPoint := isDecimal(s, '.') || grouped['.']().MatchString(s)
			asComma := isDecimal(s, ',') || grouped[',']().MatchString(s)
			switch {
			case !asComma:
				point.certain++
			case !asPoint:
				comma.certain++
			case strings.Contains(s, ".") && point.doubtful == "":
				point.doubtful, point.line = s, row.number
			case strings.Contains(s, ",") && comma.doubtful == "":
				comma.doubtful, comma.line = s, row.number
			}
		}
	}
	return point, comma
}

// chooseMark settles the decimal mark from the columns that are read. If they show none, the first cell that does will.
func (r *reader) chooseMark(body []row, c *columns, delimiter byte) error {
	p := &r.numbers
	p.grouping, p.spaceGroups = true, delimiter == ';' || delimiter == '|'
	if r.Decimal == "" {
		switch point, comma := weighMarks(body, c); {
		case comma.certain > point.certain:
			p.mark = ','
		case point.certain > 0:
		case comma.doubtful != "" && (delimiter != ';' || point.doubtful != ""):
			return fmt.Errorf("line %d: the comma in %s may be a decimal mark or separate thousands; "+
				"say which with --decimal comma or --decimal point", comma.line, quote(comma.doubtful))
		case comma.doubtful != "":
			p.mark = ','
			r.warn("the comma in %s is read as a decimal mark; if it separates thousands, give --decimal point",
				quote(comma.doubtful))
		case point.doubtful != "" && delimiter == ';':
			r.warn("the point in %s is read as a decimal mark; if it separates thousands, give --decimal comma",
				quote(point.doubtful))
		case point.doubtful == "":
			p.markOpen = true
		}
	}
	if p.mark == ',' {
		r.note("decimal comma")
	}
	return nil
}
