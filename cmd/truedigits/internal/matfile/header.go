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

// lacksFirstCell says whether h has one cell fewer than the rows, as R writes a header over row names.
func (y *layout) lacksFirstCell(h *row) bool {
	return h.width == y.width-1 && len(h.cells) < len(y.body[0].cells) && h.start() == 0 && y.margin == 0
}

// fitness is how well a row would do as the header.
type fitness int

const (
	unfit      fitness = iota
	prose              // it has the right width, but reads as a sentence
	short              // it lacks the first cell
	gappy              // some names are missing or repeated
	overIndex          // only the first name is missing
	complete           // every column has a name of its own
	writtenByR         // short, and quoted like the row names
)

func (y *layout) fit(h *row) fitness {
	last, isShort := h.cells[h.width-1], y.lacksFirstCell(h)
	switch {
	case y.delimiter == ' ' && bytes.ContainsAny(last[len(last)-1:], "=:"): // MATLAB's "A ="
		return unfit
	case y.isProse(h) && h.width == y.width:
		return prose
	case y.isProse(h):
		return unfit
	case isShort && beginsQuoted(*h) && beginsQuoted(y.body[0]):
		return writtenByR
	case isShort:
		return short
	case len(h.cells) < y.width || h.width > len(y.body[0].cells) || h.width == h.start()+1 && y.width-y.margin > 2:
		return unfit
	case !distinct(h.cells[y.margin:max(y.width, h.width)]) ||
		slices.Contains(h.kinds[y.margin+1:y.width], emptyCell) || h.has(numberCell) || h.has(mangledCell):
		return gappy
	case len(h.cells[y.margin]) == 0:
		return overIndex
	}
	return complete
}

// isProse says whether h is split by the punctuation of a sentence, which the data do not share.
func (y *layout) isProse(h *row) bool {
	if h.start() > 0 || beginsQuoted(*h) {
		return false
	}
	if y.delimiter == ' ' {
		return bytes.Contains(h.text, []byte(", ")) || bytes.Contains(h.text, []byte(": "))
	}
	spaced := []byte{y.delimiter, ' '}
	return y.delimiter != '\t' && bytes.Contains(h.text, spaced) && !bytes.Contains(y.body[0].text, spaced)
}

// findHeader picks the header from the rows above the body. Of equals it takes the upper, since units come second,
// unless a gap parts them or the table has one column, where the upper is more likely a title.
func (r *reader) findHeader(y *layout) error {
	if y.header == nil {
		best := unfit
		for i := range y.above {
			h := &y.above[i]
			fit := y.fit(h)
			winsTie := fit == best && fit != unfit &&
				(y.width == 1 || fit < overIndex || h.number > y.above[i-1].number+1)
			if fit > best || winsTie {
				y.header, best = h, fit
			}
		}
		if best == short && r.Header != "yes" && r.IndexColumn != "yes" && y.isTitle(y.header) {
			y.header = nil
			return nil
		}
	}
	h := y.header
	switch {
	case h == nil && len(y.above) > 0:
		if last := y.above[len(y.above)-1]; y.looksLikeNames(last) {
			return y.mismatch(last)
		}
	case h == nil:
	case r.Header == "no":
		return h.errorf("%s is not a row of numbers; leave out --header no, or skip it with --skip-rows %d",
			quote(h.text), h.number)
	case y.lacksFirstCell(h):
	case len(h.cells) < y.width || h.width > len(y.body[0].cells):
		return y.mismatch(*h)
	default: // a name makes a column, even an empty one
		y.width, y.margin = max(y.width, h.width), min(y.margin, h.start())
	}
	return nil
}

func (y *layout) mismatch(h row) error {
	return h.errorf("the header has %s, but line %d has %d (%s-separated); "+
		"correct it, name the separator with --delimiter, or skip it with --skip-rows %d",
		counted(h.width, "cell"), y.witness, y.width, delimiterName(y.delimiter), h.number)
}

// looksLikeNames says whether h is a list of single words rather than a sentence.
func (y *layout) looksLikeNames(h row) bool {
	return y.delimiter != ' ' && h.width-h.start() > 1 && !h.has(numberCell) &&
		!bytes.Contains(h.text, []byte{y.delimiter, ' '}) &&
		every(h.cells, func(cell []byte) bool { return !bytes.Contains(cell, []byte(" ")) })
}

// isTitle says whether h, which has one cell fewer than the rows, has so by chance.
func (y *layout) isTitle(h *row) bool {
	labels := column(y.body, 0)
	switch first := y.body[0]; {
	case y.looksLikeNames(*h) || every(labels, isText):
		return false
	case first.number > h.number+1 && (len(y.body) == 1 || y.body[1].number == first.number+1): // set apart by a gap
		return true
	case h.width > 1:
		return !every(labels, isWhole) || !distinct(labels)
	}
	oneNumber := y.delimiter == ',' && every(y.body, func(r row) bool { return isDecimal(string(r.text), ',') })
	return !oneNumber && !countsRows(labels)
}

func countsRows(labels [][]byte) bool {
	return len(labels) > 1 && (countsFrom(0, labels) || countsFrom(1, labels))
}

// findIndex decides which columns name the rows: the first ones, under empty or missing header cells.
func (r *reader) findIndex(y *layout) error {
	h := y.header
	isShort := h != nil && y.lacksFirstCell(h)
	if isShort {
		h.cells = slices.Insert(h.cells, 0, nil)
	}
	if r.IndexColumn != "" || h == nil {
		if r.IndexColumn == "yes" {
			y.index = 1
		}
		return nil
	}
	for j := y.margin; j < y.width-1 && len(h.cells[j]) == 0; j++ {
		if y.index > 0 && slices.ContainsFunc(column(y.body, j), isFractional) {
			break
		}
		y.index++
	}
	labels := column(y.body, y.margin)
	switch {
	case !isShort, r.Header == "yes", every(labels, isText), beginsQuoted(*h) && beginsQuoted(y.body[0]):
	case h.width == 1:
		return h.errorf("%s stands over two cells a row; give --skip-rows %d if it is a title, "+
			"--index-column yes if the first cell names the row, or --decimal comma if they are one number",
			quote(h.text), h.number)
	case countsRows(labels), y.looksLikeNames(*h) && every(labels, isWhole) && distinct(labels):
	default:
		return h.errorf("the header has one cell fewer than the rows; give --index-column yes if the first column "+
			"names the rows, or --skip-rows %d to read every column", h.number)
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
	if h.width != y.width || h.width < 2 || y.fit(&h) != complete && y.fit(&h) != prose ||
		bytes.ContainsAny(text, ":=`") {
		return nil
	}
	return &h
}

// findNumberedHeader moves the first row out of the body if it is a header in spite of its numbers,
// as pandas writes for columns without names.
func (r *reader) findNumberedHeader(y *layout) {
	if len(y.body) < 2 || r.Header == "no" {
		return
	}
	first, rest := y.body[0], y.body[1:]
	couldBeHeader := func(above row) bool { return above.width >= first.width && (above.width > 1 || r.Header == "") }
	if slices.ContainsFunc(y.above, couldBeHeader) {
		return
	}
	names, labels := first.cells[first.start():first.width], column(rest, rest[0].start())
	emptyCorner := first.start() > rest[0].start()
	noCorner := rest[0].start() == 0 && len(first.cells) == len(rest[0].cells)-1
	numbered := countsFrom(0, names)
	quoted := func(r row) int { return bytes.Count(r.text, []byte(`"`)) / 2 }
	quotedLabels := 0 // as R writes them
	if emptyCorner || noCorner {
		quotedLabels = 1
	}
	switch {
	case r.Header == "yes":
	case emptyCorner && (numbered || every(labels, isText)):
	case emptyCorner && every(names, isWhole) && distinct(names) && countsFrom(0, labels) && len(labels) > 1:
	case noCorner && numbered && countsFrom(0, labels):
	case quoted(first) == first.width && len(names) > 1 &&
		every(rest, func(r row) bool { return quoted(r) <= quotedLabels }) &&
		(every(names, isWhole) || quotedLabels == 1):
	default:
		return
	}
	y.header, y.body = &first, rest
}
