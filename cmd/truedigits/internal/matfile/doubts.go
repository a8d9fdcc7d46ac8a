package matfile

// Where a table has two readings, the reader takes the likelier one, and then holds it to one rule:
// no line or column that could be data is left out, and none that could be a label is used, without a
// warning or a refusal that names the place and the flag. The flag that settles a doubt also silences it.

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"
)

// doubtLayout applies the rule to the sample.
func (d *delimitedReader) doubtLayout() error {
	d.doubtSkippedLines()
	d.doubtIndex()
	d.doubtLeadingColumns()
	d.doubtSpellings()
	if d.header != nil || d.Header != "" || len(d.body) < 2 {
		return nil
	}
	return d.doubtFirstRow()
}

// doubtSkippedLines is about lines above the rows that have a row's width, or numbers and no header below them.
func (d *delimitedReader) doubtSkippedLines() {
	for _, r := range d.above {
		switch {
		case d.header != nil && r.number == d.header.number:
			names := d.header.cells[d.margin+d.index : d.width]
			if d.Header == "" && len(names) > 1 &&
				every(names, func(name []byte) bool { return bytes.Equal(name, names[0]) }) {
				d.warn("line %d is read as the header, though it has the same word throughout; "+
					"if it is a row of missing values, write NA, and if not, give --header yes", r.number)
			}
		case d.header != nil && r.number > d.header.number:
			d.warn("line %d, under the header, has words where the data have numbers, "+
				"and is skipped as a row of units; "+
				"if it is data, correct it, and if not, --skip-rows %[1]d drops it with the header", r.number)
		case d.header == nil && r.number+1 == d.body[0].number && d.fit(&r) == short:
			d.warn("line %d is skipped as a title, though it could be a header over an index; "+
				"say which with --skip-rows %[1]d or --header yes", r.number)
		case r.width == d.width && r.number+1 >= d.top && d.fit(&r) != unfit, d.header == nil && r.has(numberCell):
			d.warn("line %d is skipped as a title, though it could be a row; "+
				"if it is one, correct it, and if not, give --skip-rows %[1]d", r.number)
		}
	}
}

// doubtIndex is about columns that are left out for having no name, but that hold more than an index does as a rule.
func (d *delimitedReader) doubtIndex() {
	switch {
	case d.IndexColumn != "" || d.index == 0:
	case d.index > 1:
		d.warn("columns %d to %d have no names, and are left out as an index of several levels; "+
			"if they are data, give --index-column no, or yes for the first alone", d.margin+1, d.margin+d.index)
	case slices.ContainsFunc(column(d.body, d.margin), isFractional):
		d.warn("column %d has no name, and is left out as the index; "+
			"say whether it is one with --index-column yes or no",
			d.margin+1)
	}
}

func isFractional(cell []byte) bool { return !isWhole(cell) && classify(cell) == numberCell }

// indexName matches the names that libraries and people give to a column of row numbers.
var indexName = pattern(`^(?i:unnamed: \d+(?:\.\d+)?|(?:.*[ _.])?(?:id|idx|index)|level_\d|` +
	`\.\.\.1|rows?|rownames?|obs|#|n[or]\.?)$|[a-z]I[dD]$`)

// doubtLeadingColumns is about the first features, if they could name the rows.
func (d *delimitedReader) doubtLeadingColumns() {
	const mostLevels = 3
	g := d.grid
	if d.IndexColumn == "no" || len(d.Keep) > 0 {
		return
	}
	var keys []int
	for _, j := range g.features[:min(len(g.features), mostLevels)] {
		cells := column(d.body, j)
		if g.roles[j] != feature || !every(cells, isWhole) || len(cells) < 2 {
			return
		}
		keys = append(keys, j)
		hasIndexName := g.names != nil && indexName().MatchString(g.names[j])
		isQuotedAlone := j == 0 && every(d.body, quotesOnlyFirstCell)
		if hasIndexName || isQuotedAlone && d.width > 1 || d.namesRows(keys) {
			d.warn("%s could name the rows, but is read as data; "+
				"leave it out with --drop %s, or keep it with --index-column no",
				g.labels(keys), g.arguments(keys...))
			return
		}
	}
}

func quotesOnlyFirstCell(r row) bool { return beginsQuoted(r) && bytes.Count(r.text, []byte(`"`)) == 2 }

// namesRows says whether those leading features of whole numbers tell the rows apart as an index does:
// they count, or they rise or are all different where the other features are not whole.
func (d *delimitedReader) namesRows(keys []int) bool {
	const fewestRows = 4 // fewer do so too often by chance
	others := d.grid.features[len(keys):]
	if len(others) == 0 {
		return false
	}
	hasFractions := func(j int) bool { return slices.ContainsFunc(column(d.body, j), isFractional) }
	first := column(d.body, keys[0])
	if len(d.body) < fewestRows {
		return len(d.body) == fewestRows-1 && countsRows(first) && hasFractions(others[0])
	}
	rises := true
	var previous []int
	for _, r := range d.body {
		key := make([]int, len(keys))
		for k, j := range keys {
			key[k], _ = strconv.Atoi(string(r.cells[j]))
		}
		rises = rises && slices.Compare(previous, key) < 0
		previous = key
	}
	return countsRows(first) || rises && hasFractions(others[0]) || distinct(first) && every(others, hasFractions)
}

var (
	dateLike   = pattern(`^(?:[12]?\d|3[01]|(?:19|20)\d\d)/(?:[12]?\d|3[01]|(?:19|20)?\d\d)$`)
	zeroPadded = pattern(`^0\d+$`)
)

// doubtSpellings is about a column that is written as dates or codes are, and unlike some other column.
func (d *delimitedReader) doubtSpellings() {
	g := d.grid
	isFraction := func(cell []byte) bool { return bytes.IndexByte(cell, '/') > 0 }
	isPadded := func(cell []byte) bool { return len(cell) > 1 && cell[0] == '0' && zeroPadded().Match(cell) }
	var dates, codes []int
	plain := d.width == 1
	for _, j := range g.with(feature) {
		cells := column(d.body, j)
		switch {
		case every(cells, isFraction) && every(cells, dateLike().Match):
			dates = append(dates, j)
		case slices.ContainsFunc(cells, isPadded):
			codes = append(codes, j)
		case !slices.ContainsFunc(cells, isFraction):
			plain = true
		}
	}
	if dates != nil && (plain || len(g.features) == 1) && len(d.body) > 1 && len(d.Keep) == 0 {
		d.warn("%s is read as fractions; if they are dates, give --drop %s, and if not, "+
			"--keep lists the columns to use",
			g.labels(dates), g.arguments(dates...))
	}
	if codes != nil && plain && len(d.Keep) == 0 {
		d.warn("%s has zeros in front, and is read as numbers; if they are codes, give --drop %s, "+
			"and if not, --keep lists the columns to use", g.labels(codes), g.arguments(codes...))
	}
}

// doubtFirstRow is about a first row of numbers that could name the columns, as years and wavelengths do.
func (d *delimitedReader) doubtFirstRow() error {
	first, rest := d.body[0], d.body[1:]
	var names []float64
	whole, apart, restFractional, hasOwnWord := true, true, true, false
	for j := d.margin + d.index; j < d.width; j++ {
		below := column(rest, j)
		if first.kinds[j] != numberCell {
			hasOwnWord = hasOwnWord || first.kinds[j] == wordCell &&
				!slices.ContainsFunc(below, func(cell []byte) bool { return bytes.Equal(cell, first.cells[j]) })
			continue
		}
		name := roughValue(first.cells[j])
		names = append(names, name)
		whole = whole && isWhole(first.cells[j])
		apart = apart && standsApart(name, below)
		restFractional = restFractional && !slices.ContainsFunc(below, isWhole)
	}
	if len(names) < 2 {
		return nil
	}
	ordered, even := progression(names)
	many := len(names) > 2
	writtenApart := whole && restFractional
	years := whole && ordered && slices.Min(names) >= 1800 && slices.Max(names) <= 2200
	counts := whole && even && names[0] == 0 && names[1] == 1
	switch {
	case counts && writtenApart && len(names)+len(rest) > 3,
		len(rest) > 1 && ordered && apart && (many || years) && (hasOwnWord || whole && even && names[0] >= 100):
		return first.errorf("%s may be data, or the names of the columns; say which with --header no or --header yes",
			quote(first.text))
	case years, counts && many, ordered && many && (apart || writtenApart && len(rest) > 1), apart && writtenApart,
		hasOwnWord && ordered && (writtenApart || whole && many && even):
		d.warn("line %d is read as data, though it could name the columns; say which with --header yes or --header no",
			first.number)
	}
	return nil
}

// roughValue returns the size of a plain number under either decimal mark, or NaN.
func roughValue(cell []byte) float64 {
	x, err := strconv.ParseFloat(strings.Replace(string(cell), ",", ".", 1), 64)
	if err != nil {
		return math.NaN()
	}
	return x
}

// standsApart says whether x is of another order of magnitude than all the numbers below it.
func standsApart(x float64, below [][]byte) bool {
	const factor = 10
	return every(below, func(cell []byte) bool { return x > factor*math.Abs(roughValue(cell)) }) ||
		x >= 0 && every(below, func(cell []byte) bool { return factor*max(x, 1) < math.Abs(roughValue(cell)) })
}

// progression says whether the numbers rise or fall strictly, and whether they do so in equal steps.
func progression(xs []float64) (ordered, even bool) {
	step := xs[1] - xs[0]
	ordered, even = true, true
	for k := 1; k < len(xs); k++ {
		ordered = ordered && (xs[k]-xs[k-1])*step > 0
		even = even && xs[k]-xs[k-1] == step
	}
	return ordered, ordered && even
}

// summaryWords begin the name of a row that sums up others, in the languages that spreadsheets are most used in.
var summaryWords = []string{
	"total", "totals", "subtotal", "grand", "sum", "all", "overall", "mean", "average", "avg",
	"gesamt", "gesamtergebnis", "insgesamt", "summe", "mittelwert", "totale", "totaux",
	"somme", "moyenne", "suma", "soma",
	"promedio", "totaal", "summa", "razem", "celkem", "összesen", "toplam", "yhteensä", "итого", "всего",
	"合计", "总计", "合計", "総計", "합계",
}

// tally is what the rows so far say about the last of them.
type tally struct {
	sums, last []float64
	line       int // of the last row
}

// doubtRow is about a row whose name says that it sums up others. It also keeps the tally.
func (d *delimitedReader) doubtRow(at line, cells [][]byte, values []float64) {
	t := &d.tally
	if t.sums == nil {
		t.sums, t.last = make([]float64, len(values)), make([]float64, len(values))
	}
	for k, x := range values {
		t.sums[k] += t.last[k]
		t.last[k] = x
	}
	t.line = at.number
	if name := cells[d.margin]; d.grid.roles[d.margin] == ignored && len(name) > 0 && name[0] >= 'A' {
		first, _, _ := strings.Cut(strings.ToLower(toUnicode(string(name))), " ")
		if slices.Contains(summaryWords, strings.TrimSuffix(first, ":")) && !d.hasSummary {
			d.hasSummary = true
			d.warn("line %d, %s, is read as data; "+
				"if it sums up other rows, remove it or, at the end, give --skip-footer 1",
				at.number, quote(name))
		}
	}
}

// doubtEnd is about what only the whole table shows: a last row that is the sum of the others, and a first that is
// their size.
func (d *delimitedReader) doubtEnd() {
	const tolerance = 1e-3 // for totals of rounded numbers
	t, g, rows := d.tally, d.grid, d.rowsRead()
	summed, compared := 0, 0
	for k, j := range g.stored {
		if g.levels[j] == nil && g.roles[j] != ignored && t.last[k] != 0 {
			compared++
			if math.Abs(t.sums[k]-t.last[k]) <= tolerance*math.Abs(t.last[k]) {
				summed++
			}
		}
	}
	isLabelled := g.roles[d.margin] == ignored
	if !d.hasSummary && summed == compared && (summed > 1 && rows > 3 || summed > 0 && rows > 2 && isLabelled) {
		d.warn("line %d is the sum of the rows above it, and is read as data; "+
			"if it is their total, give --skip-footer 1", t.line)
	}
	if first := d.body[0]; d.header == nil && d.Header == "" && rows > 3 {
		counts := func(j, n int) bool { return string(first.cells[j]) == strconv.Itoa(n) }
		switch {
		case d.width == 3 && counts(2, rows-1) && every(column(d.body, 0), isWhole) &&
			every(column(d.body, 1), isWhole):
			d.warn("read as a table, though it may be Matrix Market without its first line; if so, add: %s",
				"%%MatrixMarket matrix coordinate real general")
		case d.width <= 2 && counts(0, rows-1) && (d.width == 1 || counts(1, 2)) && !every(column(d.body, 0), isWhole):
			d.warn("line %d is read as data, though it could give the size; "+
				"say which with --skip-rows %[1]d or --header no",
				first.number)
		}
	}
}
