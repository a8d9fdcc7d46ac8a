package matfile

import (
	"bytes"
	"slices"
	"strconv"
)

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
	aboveLabels := rest[0].start() == 0 && (first.start() == 1 || len(first.cells) == len(rest[0].cells)-1)
	numbered := countsFrom(0, names)
	allFloats := every(rest, func(r row) bool { return !slices.ContainsFunc(r.cells, isWhole) })
	switch {
	case r.Header == "yes":
	case aboveLabels && first.start() == 1 && (numbered || every(labels, isText)):
	case aboveLabels && every(names, isWhole) && distinct(names) && countsFrom(0, labels) && (len(labels) > 1 && first.start() == 1 || numbered):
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
