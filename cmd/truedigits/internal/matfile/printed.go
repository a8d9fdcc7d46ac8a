package matfile

// Tables as pandas, R and others print them on a screen.

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"
)

var (
	// elisionNote matches what tibbles, R, pandas and Julia say under a table that they have shortened.
	elisionNote = pattern(`\d (?:more (?:rows?|variables?|columns?)\b|rows x \d+ columns\]|` +
		`(?:rows?|columns?) omitted)|-- omitted \d+ (?:rows?|entries|columns?)`)
	// wrapNote matches the start of a further block of columns in MATLAB's and Octave's display.
	wrapNote = pattern(`^\s*Columns? \d+(?: (?:through|and) \d+)?:?\s*$`)
	// scaleNote matches their factor above a matrix.
	scaleNote = pattern(`^\s*(?:1\.0+e[+-]\d+|10+|0\.0*10*)\s+\*\s*$|^Common scale factor`)
	ellipses  = []string{"...", "…", "⋮", "⋯", "⋱"}
)

func shortened(at line) error {
	return at.errorf("this is a shortened printout, in which some entries were not printed; %s", fromPrintout)
}

func inBlocks(at line) error {
	return at.errorf("this printout has its columns in several blocks; %s", fromPrintout)
}

// checkWhole refuses a printout that lacks rows, columns or its scale, or that has its columns in several blocks.
func checkWhole(sample []row) error {
	isDots := func(cell []byte) bool { return slices.Contains(ellipses, string(cell)) }
	var dotted, others []row
	for _, r := range sample {
		hasDots := slices.ContainsFunc(r.cells, isDots)
		switch {
		case hasDots && every(r.cells[min(1, r.width-1):r.width], isDots), r.has(wordCell) &&
			elisionNote().Match(r.text):
			return shortened(r.line)
		case r.has(wordCell) && (wrapNote().Match(r.text) || bytes.HasSuffix(bytes.TrimSpace(r.text), []byte(`  \`))):
			return inBlocks(r.line)
		case r.has(wordCell) && scaleNote().Match(r.text):
			return r.errorf("%s", fromMATDisplay)
		case hasDots:
			dotted = append(dotted, r)
		case r.has(numberCell):
			others = append(others, r)
		}
	}
	if len(dotted) > 0 && (len(others) == 0 || !dotted[0].has(numberCell)) {
		return shortened(dotted[0].line)
	}
	return nil
}

// word is a run of visible characters, and the columns of the screen from start up to end that it takes.
type word struct {
	text       string
	start, end int
}

// wordsOf splits a line. Wide characters take two columns in R's output, and by default one in pandas'.
func wordsOf(text []byte, wide bool) (words []word) {
	column, inWord := 0, false
	for _, r := range toUnicode(string(text)) {
		width := 1
		if wide {
			width = runewidth.RuneWidth(r)
		}
		column += width
		if unicode.IsSpace(r) {
			inWord = false
			continue
		}
		if !inWord {
			words = append(words, word{start: column - width})
		}
		inWord = true
		words[len(words)-1].text += string(r)
		words[len(words)-1].end = column
	}
	return words
}

// alignment is the layout of a table whose cells end under the ends of their names. Position then tells
// what spaces cannot: which words make one name, and whether the row's name stands under no name at all.
type alignment struct {
	edges     []int // where the columns end
	wide      bool
	hasIndex  bool
	header    int // the number of its line
	indexLine int // under the header, with only the names of the index, or 0
}

// findAlignment returns the alignment of the sample, or nil if it has none that adds to splitting at spaces.
func findAlignment(sample []line) *alignment {
	const mostTitles, mostLines, mostBytes = 3, 200, 10_000
	sample = sample[:min(len(sample), mostLines)]
	if slices.ContainsFunc(sample, func(l line) bool {
		return len(l.text) > mostBytes ||
			bytes.ContainsAny(l.text, "\t\"")
	}) {
		return nil
	}
	for top := 0; top <= mostTitles && top+1 < len(sample); top++ {
		for _, wide := range []bool{false, true} {
			if a := alignUnder(sample[top], sample[top+1:], wide); a != nil {
				return a
			}
		}
		if words := appendWords(nil, sample[top].text); len(words) == 0 || classify(words[0]) != wordCell {
			break
		}
	}
	return nil
}

func alignUnder(header line, body []line, wide bool) *alignment {
	a := &alignment{wide: wide, header: header.number}
	names, indexEnd := wordsOf(header.text, wide), 0
	if under := wordsOf(body[0].text, wide); len(body) > 1 && len(under) > 0 &&
		every(under, func(w word) bool { return isText([]byte(w.text)) }) {
		a.indexLine, indexEnd = body[0].number, under[len(under)-1].end
		body = body[1:]
	}
	for _, name := range names {
		if name.end > indexEnd {
			a.edges = append(a.edges, name.end)
		}
	}
	if len(a.edges) == 0 {
		return nil
	}
	lastEdge := a.edges[len(a.edges)-1]
	rows := make([][]word, len(body))
	for i, l := range body {
		rows[i] = wordsOf(l.text, wide)
		a.edges = slices.DeleteFunc(a.edges, func(edge int) bool { return endingAt(rows[i], edge) < 0 })
		if !slices.Contains(a.edges, lastEdge) || rows[i][len(rows[i])-1].end != lastEdge {
			return nil
		}
	}
	for _, words := range rows {
		first := endingAt(words, a.edges[0])
		if first > 0 && a.indexLine == 0 && words[first-1].end > names[0].start {
			return nil // a name stands over what would be the index
		}
		a.hasIndex = a.hasIndex || first > 0
		for k := first + 1; k < len(words); k++ {
			if !slices.Contains(a.edges, words[k-1].end) && classify([]byte(words[k-1].text)) == numberCell {
				return nil // a column of numbers that is not aligned
			}
		}
	}
	hasSpacedNames := len(names) > len(a.edges) && len(a.edges) > 1 && len(body) > 1 && isText([]byte(names[0].text))
	if a.hasIndex || hasSpacedNames && a.indexLine == 0 {
		return a
	}
	return nil
}

func endingAt(words []word, edge int) int {
	i, found := slices.BinarySearchFunc(words, edge, func(w word, edge int) int { return w.end - edge })
	if !found {
		return -1
	}
	return i
}

// withTabs returns a line with tabs between its cells. One that is out of line keeps its spaces, and is then refused.
func (a *alignment) withTabs(at line) []byte {
	words := wordsOf(at.text, a.wide)
	if at.number < a.header || !every(a.edges, func(edge int) bool { return endingAt(words, edge) >= 0 }) {
		return at.text
	}
	first := endingAt(words, a.edges[0])
	if at.number == a.header {
		for first > 0 && (!a.hasIndex || words[first].start == words[first-1].end+1) {
			first--
		}
		words, first = words[first:], 0 // what is left names the axis of the columns
	}
	var text strings.Builder
	if a.hasIndex && first == 0 {
		text.WriteByte('\t')
	}
	for k, w := range words {
		text.WriteString(w.text)
		switch {
		case k == len(words)-1:
		case k == first-1 || slices.Contains(a.edges, w.end):
			text.WriteByte('\t')
		default:
			text.WriteByte(' ')
		}
	}
	return []byte(text.String())
}
