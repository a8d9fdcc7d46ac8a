package matfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// marketReader reads Matrix Market.
type marketReader struct {
	*lineReader
	coordinate, pattern bool
	symmetry            string // "general", "symmetric" or "skew-symmetric"
	dtype               DType
	rows, cols, count   int // as declared; count is of the stored entries
	sizeLine            int
	stored              entries
	places              []int // of the stored entries of a coordinate file: row × cols + column
	words               [][]byte
}

func isMarketBanner(text []byte) bool {
	text = bytes.TrimSpace(text[:min(len(text), 64)])
	return bytes.HasPrefix(text, []byte("%")) && bytes.HasPrefix(bytes.ToLower(bytes.TrimLeft(text, "% ")), []byte("matrixmarket"))
}

func (l *lineReader) readMarket() (*grid, error) {
	m := &marketReader{lineReader: l, dtype: Text}
	for _, step := range []func() error{m.readBanner, m.readSize, m.readEntries} {
		if err := step(); err != nil {
			return nil, cmp.Or(l.err, err)
		}
	}
	if m.coordinate {
		return m.scatter()
	}
	if m.symmetry == "general" {
		g := &grid{entries: m.stored, rows: m.rows, cols: m.cols, dtype: m.dtype}
		return g, m.fromColumns(g)
	}
	return m.unfoldTriangle()
}

func (m *marketReader) readBanner() error {
	first, ok := m.next()
	for ok && !isMarketBanner(first.text) && isComment(first.text) {
		first, ok = m.next()
	}
	if !isMarketBanner(first.text) {
		return notFormat("Matrix Market (%%MatrixMarket matrix …)")
	}
	words := strings.Fields(strings.ToLower(strings.TrimLeft(toUnicode(string(first.text)), "% \t")))
	if len(words) == 4 {
		words = append(words, "general")
	}
	if len(words) < 5 || words[1] != "matrix" || words[2] != "coordinate" && words[2] != "array" {
		return first.errorf("the banner is not understood; write it like: %s", "%%MatrixMarket matrix coordinate real general")
	}
	m.coordinate, m.pattern, m.symmetry = words[2] == "coordinate", words[3] == "pattern", words[4]
	switch field := words[3]; {
	case field == "complex":
		return first.errorf("complex matrices are not supported; with x = scipy.io.mmread(FILE), scipy.io.mmwrite('real.mtx', scipy.sparse.bmat([[x.real, -x.imag], [x.imag, x.real]])) writes a real one with the same singular values, each twice")
	case field == "integer", field == "unsigned-integer", m.pattern && m.coordinate:
		m.dtype = Integer
	case field != "real" && field != "double":
		return first.errorf("the field %s is not valid here; it must be real, integer or, for coordinate, pattern", quote(field))
	}
	switch m.symmetry {
	case "general", "symmetric", "skew-symmetric":
	case "hermitian":
		m.symmetry = "symmetric"
	default:
		return first.errorf("the symmetry %s is unknown; it must be general, symmetric or skew-symmetric", quote(m.symmetry))
	}
	m.noteFormat("Matrix Market %s", strings.Join(words[2:5], " "))
	return nil
}

// nextWords splits the next line that holds more than a comment into m.words.
func (m *marketReader) nextWords() (line, bool) {
	for {
		next, ok := m.next()
		if !ok {
			return next, false
		}
		text, _, _ := bytes.Cut(next.text, []byte("%"))
		if len(text) < len(next.text) && len(text) > 0 && !isBlank(text[len(text)-1]) || isMarketBanner(next.text) {
			text = next.text // a percentage or a second matrix, to be refused
		}
		if m.words = appendWords(m.words[:0], text); len(m.words) > 0 && m.words[0][0] != '#' {
			return next, true
		}
	}
}

func (m *marketReader) readSize() error {
	at, ok := m.nextWords()
	if !ok {
		return damaged("Matrix Market header", errors.New("no line gives the size"))
	}
	fields, form := []*int{&m.rows, &m.cols}, "ROWS COLUMNS"
	if m.coordinate {
		fields, form = append(fields, &m.count), "ROWS COLUMNS ENTRIES"
	}
	for i, field := range fields {
		var err error
		if len(m.words) == len(fields) {
			*field, err = strconv.Atoi(string(m.words[i]))
		}
		if len(m.words) != len(fields) || *field < 0 || errors.Is(err, strconv.ErrSyntax) {
			return at.errorf("%s is not a size; write %s, and begin comments with %%", quote(at.text), form)
		}
	}
	m.sizeLine = at.number
	all, err := m.Limits.checkShape(m.rows, m.cols)
	switch {
	case err != nil:
		return at.errorf("%w", err)
	case m.symmetry != "general" && m.rows != m.cols:
		return at.errorf("a %s matrix must be square, not %d×%d; correct the size, or write general in the banner", m.symmetry, m.rows, m.cols)
	case m.count > m.Limits.Entries:
		return at.errorf("%w", m.Limits.tooManyEntries())
	case !m.coordinate:
		m.count = map[string]int{"general": all, "symmetric": (all + m.rows) / 2, "skew-symmetric": (all - m.rows) / 2}[m.symmetry]
	}
	if size := m.src.size; size != unknownSize && int64(m.count) > size/2 {
		return at.errorf("the file is truncated: its %d bytes cannot hold the %d entries declared here; copy it again, or correct the size", size, m.count)
	}
	return nil
}

func (m *marketReader) readEntries() error {
	for {
		at, ok := m.nextWords()
		if !ok {
			break
		}
		values := m.words
		if m.coordinate {
			if err := m.readPlace(); err != nil {
				return at.errorf("%w", err)
			}
			if values = m.words[2:]; m.pattern {
				values = append(values, []byte("1"))
			}
		} else if len(values) > 1 && m.rows > 1 && m.cols > 1 {
			m.warn("line %d has several values: they are read column by column, as Matrix Market stores them", at.number)
		}
		for _, word := range values {
			if err := m.readValue(word); err != nil {
				return at.errorf("%w", err)
			}
		}
	}
	if m.err == nil && len(m.stored.values) < m.count {
		return fmt.Errorf("the file is truncated: line %d declares %s, but it ends after %d; copy it again, or correct that line",
			m.sizeLine, counted(m.count, "entry"), len(m.stored.values))
	}
	return m.err
}

func (m *marketReader) readValue(word []byte) error {
	have := len(m.stored.values)
	if have == m.count {
		return fmt.Errorf("there are more entries than the %d that line %d declares; correct that line, or the symmetry in the banner", m.count, m.sizeLine)
	}
	x, err := m.numbers.entry(word)
	if err != nil {
		return withRemedy(err, "correct it")
	}
	if err := m.reserve(&m.stored, 1, min(m.count, 4*have+1024)); err != nil {
		return err
	}
	m.stored.add(x)
	return nil
}

func (m *marketReader) readPlace() error {
	if m.pattern && len(m.words) != 2 {
		return fmt.Errorf("it has %s, but a pattern entry is ROW COLUMN; correct it, or write real in the banner", counted(len(m.words), "field"))
	}
	if !m.pattern && len(m.words) != 3 {
		return fmt.Errorf("it has %s, but an entry is ROW COLUMN VALUE; correct it", counted(len(m.words), "field"))
	}
	i, rowErr := strconv.Atoi(string(m.words[0]))
	j, colErr := strconv.Atoi(string(m.words[1]))
	if rowErr != nil || colErr != nil || i < 1 || i > m.rows || j < 1 || j > m.cols {
		return fmt.Errorf("row %s, column %s is outside the %d×%d matrix; indices are whole numbers from 1", shorten(string(m.words[0])), shorten(string(m.words[1])), m.rows, m.cols)
	}
	m.places = append(m.places, (i-1)*m.cols+j-1)
	return nil
}

// place adds x at row i and column j, and its mirror image if the matrix has one.
func (m *marketReader) place(g *grid, i, j int, x number) {
	m.accumulate(g, i, j, x)
	if m.symmetry == "skew-symmetric" {
		x = x.negated()
	}
	if m.symmetry != "general" && i != j {
		m.accumulate(g, j, i, x)
	}
}

func (m *marketReader) scatter() (*grid, error) {
	g, err := m.zeros(m.rows, m.cols, m.dtype)
	if err != nil {
		return nil, err
	}
	seen := make([]byte, len(g.values)/8+1)
	has := func(place int) bool { return seen[place/8]>>(place%8)&1 == 1 }
	for k, place := range m.places {
		i, j, x := place/m.cols, place%m.cols, m.stored.at(k)
		switch {
		case k%4096 == 0 && m.ctx.Err() != nil:
			return nil, m.ctx.Err()
		case m.symmetry == "skew-symmetric" && i == j && x != number{}:
			return nil, fmt.Errorf("row %d, column %[1]d: a skew-symmetric matrix has zeros on its diagonal; remove the entry, or write general in the banner", i+1)
		case m.symmetry != "general" && i != j && has(j*m.cols+i):
			return nil, fmt.Errorf("row %d, column %d is given on both sides of the diagonal, but a %s file stores one triangle; write general in the banner", i+1, j+1, m.symmetry)
		case has(place):
			m.warn("some places are given more than once, first row %d, column %d: their entries were added, as SciPy and MATLAB do", i+1, j+1)
		}
		seen[place/8] |= 1 << (place % 8)
		m.place(g, i, j, x)
	}
	return g, nil
}

// unfoldTriangle builds the matrix from its lower triangle, stored column by column.
func (m *marketReader) unfoldTriangle() (*grid, error) {
	g, err := m.zeros(m.rows, m.cols, m.dtype)
	if err != nil {
		return nil, err
	}
	k := 0
	for j := 0; j < m.cols && m.ctx.Err() == nil; j++ {
		for i := j; i < m.rows; i++ {
			if i > j || m.symmetry == "symmetric" {
				m.place(g, i, j, m.stored.at(k))
				k++
			}
		}
	}
	return g, m.ctx.Err()
}
