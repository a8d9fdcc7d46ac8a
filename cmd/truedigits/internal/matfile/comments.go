package matfile

// The lines of a text that are no rows: comments and rulings.

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
)

// commentMarks are the characters that the marks of comments are made of.
const commentMarks = "#%!/"

// isComment says whether a line begins with #, %, !, // or Markdown's fence. A spreadsheet's #N/A and ##### begin data.
func isComment(text []byte) bool {
	for len(text) > 0 && isBlank(text[0]) {
		text = text[1:]
	}
	switch {
	case len(text) == 0:
		return false
	case text[0] != '#':
		return text[0] == '%' || text[0] == '!' || bytes.HasPrefix(text, []byte("//")) ||
			bytes.HasPrefix(text, []byte("```"))
	}
	end := bytes.IndexAny(text, separators)
	if end < 0 {
		return !isMissing(string(text))
	}
	tooWide := end > 3 && text[end] != ' ' && len(bytes.Trim(text[:end], "#")) == 0
	return !tooWide && !isMissing(string(text[:end]))
}

// isRule says whether a line is a table's ruling, as in Markdown.
func isRule(text []byte) bool {
	return len(bytes.TrimLeft(text, "-=+|:_ \t,;")) == 0 &&
		(bytes.Contains(text, []byte("---")) || bytes.Contains(text, []byte("===")))
}

// withoutRemark cuts a comment, " # …" or " % …", from behind the last number of a line.
func withoutRemark(text []byte) []byte {
	for _, sign := range []byte("#%") {
		i := bytes.IndexByte(text, sign)
		if i <= 0 || !isBlank(text[i-1]) || !isComment(text[i:]) || bytes.IndexByte(text[:i], '"') >= 0 {
			continue
		}
		before, after := bytes.TrimSpace(text[:i]), bytes.TrimSpace(text[i+1:])
		isPercentage := sign == '%' &&
			(len(after) == 0 || classify(after[:1]) != wordCell || strings.IndexByte(separators, after[0]) >= 0)
		lastCell := before[bytes.LastIndexAny(before, ",;\t|")+1:]
		isName := classify(lastCell) == wordCell && bytes.ContainsAny(after, ",;\t|") // as in "Q1 % growth,4,5"
		if len(before) > 0 && before[len(before)-1]-'0' <= 9 && !isPercentage && !isName {
			text = before
		}
	}
	return text
}

// looksLikeComment says whether a line is set aside while the layout is settled.
func (l *lineReader) looksLikeComment(text []byte) bool {
	return l.Comments != "no" && isComment(text) || isRule(text)
}

// checkComment refuses a text whose comment says that its rows are not the matrix.
func (d *delimitedReader) checkComment(at line) error {
	if elisionNote().Match(at.text) {
		return shortened(at)
	}
	d.octave = d.octave || bytes.HasPrefix(at.text, []byte("# Created by Octave"))
	kind, isType := bytes.CutPrefix(at.text, []byte("# type: "))
	if !d.octave || !isType && !bytes.HasPrefix(at.text, []byte("# ndims: ")) {
		return nil
	}
	d.matrices++
	if d.matrices > 1 || !slices.Contains([]string{"matrix", "float matrix", "scalar"}, string(kind)) {
		return at.errorf("%s", fromOctave)
	}
	return nil
}

// isRowAfterAll says whether a line that begins like a comment is read as a row, since it has a row's cells.
// Whichever way such a line goes, a warning or the refusal of its first cell says so.
func (d *delimitedReader) isRowAfterAll(at line) bool {
	if d.Comments == "yes" || at.number <= d.top {
		return false
	}
	cells := d.cellsOf(at.text)
	if isRule(at.text) {
		if d.rowsRead() > 0 && strings.IndexByte(",;\t", d.layout.delimiter) >= 0 && len(cells) == d.width {
			d.warn("line %d is skipped as a ruling; if its dashes are missing values, write NA, "+
				"and if not, --comments yes says so", at.number)
		}
		return false
	}
	bare := d.cellsOf(bytes.TrimLeft(at.text, commentMarks+" \t"))
	isCommentedOut := d.couldBeRow(bare) && (d.layout.delimiter == ' ' && len(bare) < len(cells) ||
		classify(bare[d.margin]) == numberCell && d.grid.text[d.margin] == "")
	if !isCommentedOut && !d.couldBeRow(cells) {
		return false
	}
	first := cells[d.margin]
	switch holdsNames := d.grid.roles[d.margin] == ignored || d.grid.levels[d.margin] != nil; {
	case isCommentedOut:
	case holdsNames:
		d.warn("line %d begins like a comment, but has the cells of a row and is read as one; "+
			"if it is a comment, give --comments yes", at.number)
		return true
	case !bytes.Contains(first, []byte(" ")) && (d.header != nil || d.rowsRead() > 0):
		return true
	}
	d.warn("line %d is skipped as a comment, though it has the cells of a row; say which with --comments yes or no",
		at.number)
	return false
}

// couldBeRow says whether the cells are as many as a row's and, after the first, have no words where it has numbers.
func (d *delimitedReader) couldBeRow(cells [][]byte) bool {
	if filledWidth(cells) > d.width || len(cells) < d.width {
		return false
	}
	if d.width == d.margin+1 { // a number, or a spreadsheet's error in capitals
		cell := string(cells[d.margin])
		return classify(cells[d.margin]) == numberCell || strings.HasPrefix(cell, "#") &&
			strings.ContainsFunc(cell, unicode.IsUpper) && !strings.ContainsFunc(cell, unicode.IsLower) &&
			!strings.Contains(cell, " ")
	}
	for j := d.margin + 1; j < d.width; j++ {
		if classify(cells[j]) == wordCell && d.grid.text[j] == "" && !bytes.Equal(cells[j], cells[d.margin]) {
			return false
		}
	}
	return filledWidth(cells) > d.margin+1
}
