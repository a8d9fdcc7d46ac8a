package matfile

import (
	"bytes"
	"slices"
	"strings"
)

// separators are the delimiters that are detected, the most telling first. A space stands for any run of blanks.
const separators = ";\t| ,"

// splitCells appends the cells of a record, without their quotes and the blanks around them.
func splitCells(cells [][]byte, text []byte, delimiter byte) [][]byte {
	if delimiter != ';' {
		text = bytes.TrimSuffix(text, []byte(";")) // how MATLAB ends a row
	}
	if bytes.IndexByte(text, '"') >= 0 {
		return splitQuoted(cells, text, delimiter)
	}
	if delimiter == ' ' {
		return appendWords(cells, text)
	}
	start := 0
	for i, b := range text {
		if b == delimiter {
			cells, start = append(cells, trimmed(text[start:i])), i+1
		}
	}
	return append(cells, trimmed(text[start:]))
}

// trimmed is bytes.TrimSpace, without the call for a cell that begins and ends in visible ASCII.
func trimmed(cell []byte) []byte {
	if n := len(cell); n > 0 && int8(cell[0]) > ' ' && int8(cell[n-1]) > ' ' {
		return cell
	}
	return bytes.TrimSpace(cell)
}

func splitQuoted(cells [][]byte, text []byte, delimiter byte) [][]byte {
	if delimiter == ' ' {
		text = bytes.TrimSpace(text)
	}
	for {
		for len(text) > 0 && isBlank(text[0]) && (delimiter == ' ' || text[0] != delimiter) {
			text = text[1:]
		}
		closed := 0
		if len(text) > 0 && text[0] == '"' {
			closed = closingQuote(text[1:]) + 2
		}
		end := closed
		for end < len(text) && text[end] != delimiter && (delimiter != ' ' || text[end] != '\t') {
			end++
		}
		cell := bytes.TrimSpace(text[:end])
		if closed > 1 && closed == len(cell) {
			if cell = bytes.TrimSpace(cell[1 : closed-1]); bytes.IndexByte(cell, '"') >= 0 {
				cell = bytes.ReplaceAll(cell, []byte(`""`), []byte(`"`))
			}
		}
		if cells = append(cells, cell); end == len(text) {
			return cells
		}
		text = text[end+1:]
	}
}

// closingQuote returns the index of the first quote that is not doubled, or -1.
func closingQuote(text []byte) int {
	for i := 0; i < len(text); i++ {
		if text[i] == '"' {
			if i+1 == len(text) || text[i+1] != '"' {
				return i
			}
			i++
		}
	}
	return -1
}

// endsInsideQuotes says whether a cell of text opens a quote that it does not close.
func endsInsideQuotes(text []byte) bool {
	for at := 0; ; {
		i := bytes.IndexByte(text[at:], '"')
		if i < 0 {
			return false
		}
		if at += i + 1; at > 1 && strings.IndexByte(separators, text[at-2]) < 0 {
			continue // an inch mark
		}
		end := closingQuote(text[at:])
		if end < 0 {
			return true
		}
		at += end + 1
	}
}

// nextRecord returns the next line, joined with those after it while a quoted cell goes on.
func (l *lineReader) nextRecord() (line, bool) {
	const mostLines = 50
	record, ok := l.next()
	if !ok || !endsInsideQuotes(record.text) || l.looksLikeComment(record.text) {
		return record, ok
	}
	record.text = bytes.Clone(record.text)
	opening := record.text
	for range mostLines {
		more, ok := l.next()
		if !ok {
			break
		}
		// A quote that does not end its cell is the start of another cell: the first was never closed.
		end := closingQuote(more.text) + 1
		if end > 0 && end < len(more.text) && strings.IndexByte(separators, more.text[end]) < 0 {
			break
		}
		record.text = append(append(record.text, ' '), more.text...)
		if endsInsideQuotes(record.text) {
			continue
		}
		if areRowsApart(opening, more.text, record.text) {
			break
		}
		if digits := "0123456789"; bytes.ContainsAny(opening, digits) && bytes.ContainsAny(more.text, digits) {
			l.warn("lines %d to %d are read as one row, because a quoted cell spans them; "+
				"if the quote is a stray one, remove it",
				record.number, more.number)
		}
		l.note("quoted cells that span lines")
		return record, true
	}
	l.sample = nil
	if l.err == nil {
		l.err = record.errorf(`a quote (") opens a cell and is not closed in its row; close it or remove it`)
	}
	return line{}, false
}

// areRowsApart says whether the first and the last line of a record each have all its cells, and a number among them.
func areRowsApart(first, last, record []byte) bool {
	return slices.ContainsFunc([]byte(separators), func(d byte) bool {
		width := len(splitCells(nil, record, d))
		return width > 1 && every([][]byte{first, last}, func(text []byte) bool {
			r := newRow(line{text: bytes.ReplaceAll(text, []byte(`"`), nil)}, d)
			return len(r.cells) == width && r.has(numberCell)
		})
	})
}

// filledWidth returns the number of cells up to the last that is not empty.
func filledWidth(cells [][]byte) int {
	n := len(cells)
	for n > 0 && len(cells[n-1]) == 0 {
		n--
	}
	return n
}
