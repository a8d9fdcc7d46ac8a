package matfile

import (
	"bytes"
	"slices"
	"strconv"
)

// countsFrom says whether the cells are first, first+1, and so on, written plainly.
func countsFrom(first int, cells [][]byte) bool {
	for i, cell := range cells {
		if string(cell) != strconv.Itoa(first+i) {
			return false
		}
	}
	return len(cells) > 0
}

func every[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

func isWhole(cell []byte) bool {
	_, err := strconv.Atoi(string(cell))
	return err == nil
}

func distinct(cells [][]byte) bool {
	seen := make(map[string]bool, len(cells))
	for _, cell := range cells {
		seen[string(cell)] = true
	}
	return len(seen) == len(cells)
}

// column returns cell j of the rows that have one.
func column(rows []row, j int) (cells [][]byte) {
	for _, r := range rows {
		if j < len(r.cells) {
			cells = append(cells, r.cells[j])
		}
	}
	return cells
}

func isText(cell []byte) bool { return classify(cell) >= mangledCell }

func beginsQuoted(r row) bool { return bytes.HasPrefix(bytes.TrimSpace(r.text), []byte(`"`)) }

// findNumberedHeader moves the first row out of the body if it is a header in spite of its numbers,
// as pandas writes for columns without names.
func (r *reader) findNumberedHeader(y *layout) error {
	if len(y.body) < 2 || r.Header == "no" {
		return nil
	}
	first, rest := y.body[0], y.body[1:]
	if slices.ContainsFunc(y.above, func(above row) bool { return above.width >= first.width && (above.width > 1 || r.Header == "") }) {
		return nil
	}
	names, labels := first.cells[first.start():first.width], column(rest, 0)
	overIndex := rest[0].start() == 0 && (first.start() == 1 || len(first.cells) == len(rest[0].cells)-1)
	numbered := countsFrom(0, names)
	allFloats := every(rest, func(r row) bool { return !slices.ContainsFunc(r.cells, isWhole) })
	switch {
	case r.Header == "yes":
	case overIndex && first.start() == 1 && (numbered || every(labels, isText)):
	case overIndex && every(names, isWhole) && distinct(names) && countsFrom(0, labels) && (len(labels) > 1 && first.start() == 1 || numbered):
	case bytes.Count(first.text, []byte(`"`)) == 2*first.width && every(names, isWhole) && len(names) > 1 &&
		every(rest, func(r row) bool { return !bytes.Contains(r.text, []byte(`"`)) }):
	case numbered && allFloats && len(names)+len(rest) > 3:
		return first.errorf("%s may be data, or the column numbers that pandas writes; say which with --header no or --header yes", quote(first.text))
	default:
		if numbered && len(names) > 2 {
			r.warn("line %d counts 0, 1, 2 and is read as data; if it is the header that pandas writes, give --header yes", first.number)
		} else if first.countsAfterWord() {
			r.warn("line %d is read as data; if its numbers name the columns, give --header yes", first.number)
		}
		return nil
	}
	y.header, y.body = &first, rest
	return nil
}

// countsAfterWord says whether r is like "country,2019,2020".
func (r row) countsAfterWord() bool {
	if r.width < 3 || r.kinds[0] != wordCell {
		return false
	}
	start, err := strconv.Atoi(string(r.cells[1]))
	return err == nil && countsFrom(start, r.cells[1:r.width])
}

// lacksFirstCell says whether h has one cell fewer than the rows, as R writes a header over row names.
func (y *layout) lacksFirstCell(h *row) bool {
	return h.width == y.width-1 && len(h.cells) < len(y.body[0].cells) && h.start() == 0 && y.margin == 0
}

// fit rates h as the header: 0 if it cannot be, and most if it gives every column a name of its own.
func (y *layout) fit(h *row) int {
	if last := h.cells[h.width-1]; y.delimiter == ' ' && bytes.ContainsAny(last[len(last)-1:], "=:") {
		return 0 // MATLAB's "A ="
	}
	if y.lacksFirstCell(h) {
		return 1
	}
	if len(h.cells) < y.width || h.width > len(y.body[0].cells) || h.width == h.start()+1 && y.width-y.margin > 2 {
		return 0
	}
	names := h.cells[y.margin:max(y.width, h.width)]
	switch {
	case !distinct(names) || slices.Contains(h.kinds[y.margin+1:y.width], emptyCell) || h.has(numberCell):
		return 2
	case len(names[0]) == 0:
		return 3
	}
	return 4
}

// findHeader picks the header from the rows above the body. Of equals it takes the upper, since units come second,
// unless a gap parts them or the table has one column, where the upper is more likely a title.
func (r *reader) findHeader(y *layout) error {
	if y.header == nil {
		best := 0
		for i := range y.above {
			h := &y.above[i]
			if fit := y.fit(h); fit > best || fit == best && fit > 0 && (y.width == 1 || fit < 3 || h.number > y.above[i-1].number+1) {
				y.header, best = h, fit
			}
		}
		if best == 1 && r.Header != "yes" && r.IndexColumn != "yes" && y.isTitle(y.header) {
			y.header = nil
			return nil
		}
	}
	h := y.header
	switch {
	case h == nil && len(y.above) > 0:
		if last := y.above[len(y.above)-1]; y.looksLikeNames(last) {
			return y.mismatch(last)
		} else if last.has(numberCell) && y.delimiter != ' ' {
			r.warn("line %d holds numbers, but is skipped as a title", last.number)
		}
	case h == nil:
	case r.Header == "no":
		return h.errorf("%s is not a row of numbers; leave out --header no, or skip it with --skip-rows %d", quote(h.text), h.number)
	case y.lacksFirstCell(h):
	case len(h.cells) < y.width || h.width > len(y.body[0].cells):
		return y.mismatch(*h)
	default: // a name makes a column, even an empty one
		y.width, y.margin = max(y.width, h.width), min(y.margin, h.start())
	}
	return nil
}

func (y *layout) mismatch(h row) error {
	return h.errorf("the header has %s, but line %d has %d (%s-separated); correct it, name the separator with --delimiter, or skip it with --skip-rows %d",
		counted(h.width, "cell"), y.witness, y.width, delimiterName(y.delimiter), h.number)
}

// looksLikeNames says whether h is a list of single words rather than a sentence.
func (y *layout) looksLikeNames(h row) bool {
	return y.delimiter != ' ' && h.width-h.start() > 1 && !h.has(numberCell) && !bytes.Contains(h.text, []byte{y.delimiter, ' '}) &&
		every(h.cells, func(cell []byte) bool { return !bytes.Contains(cell, []byte(" ")) })
}

// isTitle says whether h, which has one cell fewer than the rows, has so by chance:
// it could be free text, and the first column could not name rows.
func (y *layout) isTitle(h *row) bool {
	labels := column(y.body, 0)
	return !y.looksLikeNames(*h) && !beginsQuoted(*h) && !every(labels, isText) && !(every(labels, isWhole) && distinct(labels))
}

// findIndex decides whether the first column names the rows: it does under an empty or missing header cell.
func (r *reader) findIndex(y *layout) error {
	h := y.header
	short := h != nil && y.lacksFirstCell(h)
	if short {
		h.cells = slices.Insert(h.cells, 0, nil)
	}
	if r.IndexColumn != "" || h == nil {
		y.index = r.IndexColumn == "yes"
		return nil
	}
	name, labels := string(h.cells[y.margin]), column(y.body, y.margin)
	if y.index = name == "" && y.width-y.margin > 1; name == "Unnamed: 0" && !slices.Contains(r.Drop, name) {
		r.warn(`the column "Unnamed: 0" is read as data; if it is an old index of pandas, give --index-column yes`)
	}
	counts := len(labels) > 1 && (countsFrom(0, labels) || countsFrom(1, labels))
	switch {
	case !short, r.Header == "yes", every(labels, isText), beginsQuoted(*h) && beginsQuoted(y.body[0]):
	case h.width == 1:
		return h.errorf("%s stands over two cells a row; give --skip-rows %d if it is a title, --index-column yes if the first cell names the row, or --decimal comma if they are one number",
			quote(h.text), h.number)
	case counts, y.looksLikeNames(*h) && every(labels, isWhole) && distinct(labels):
	default:
		return h.errorf("the header has one cell fewer than the rows; give --index-column yes if the first column names the rows, or --skip-rows %d to read every column", h.number)
	}
	return nil
}

// namesInComment returns the names in a comment such as numpy.savetxt puts over the columns, or nil.
func (y *layout) namesInComment(comment line) *row {
	text := bytes.TrimSpace(comment.text)
	if rest := bytes.TrimLeft(text, "#%!/ "); len(rest) > 0 && rest[0] != y.delimiter {
		text = rest
	}
	h := newRow(line{text, comment.number}, y.delimiter)
	if h.width != y.width || h.width < 2 || y.fit(&h) < 4 || bytes.ContainsAny(text, ":=`") {
		return nil
	}
	return &h
}
