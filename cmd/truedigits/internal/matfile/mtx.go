package matfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// marketReader reads Matrix Market.
type marketReader struct {
	*lineReader
	*grid                        // with the entries as they are stored
	coordinate, pattern, complex bool
	symmetry                     string // "general", "symmetric", "skew-symmetric" or "hermitian"
	count                        int    // of the stored entries, as declared
	sizeLine                     int
	listed                       places // of the stored entries
	fields                       [][]byte
}

func isMarketBanner(text []byte) bool {
	text = bytes.TrimSpace(text[:min(len(text), 64)])
	return bytes.HasPrefix(text, []byte("%")) &&
		bytes.HasPrefix(bytes.ToLower(bytes.TrimLeft(text, "% ")), []byte("matrixmarket"))
}

func (l *lineReader) readMarket() (*grid, error) {
	m := &marketReader{lineReader: l, grid: &grid{dtype: Text}}
	for _, step := range []func() error{m.readBanner, m.readSize, m.readEntries} {
		if err := step(); err != nil {
			return nil, cmp.Or(l.err, err)
		}
	}
	switch {
	case m.symmetry == "general" && m.coordinate:
		return m.sparseGrid(m.grid, m.listed)
	case m.symmetry == "general":
		return m.grid, m.fromColumns(m.grid)
	case !m.coordinate:
		return m.grid, m.unfoldTriangle()
	}
	if err := m.mirrorListed(); err != nil {
		return nil, err
	}
	return m.sparseGrid(m.grid, m.listed)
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
		return first.errorf("the banner is not understood; write it like: %s",
			"%%MatrixMarket matrix coordinate real general")
	}
	m.coordinate, m.pattern, m.symmetry = words[2] == "coordinate", words[3] == "pattern", words[4]
	switch field := words[3]; {
	case field == "complex":
		m.complex = true
	case field == "integer", field == "unsigned-integer", m.pattern && m.coordinate:
		m.dtype = Integer
	case field != "real" && field != "double":
		return first.errorf("the field %s is not valid here; "+
			"it must be real, complex, integer or, for coordinate, pattern",
			quote(field))
	}
	switch m.symmetry {
	case "general", "symmetric", "skew-symmetric", "hermitian":
	default:
		return first.errorf("the symmetry %s is unknown; it must be general, symmetric, skew-symmetric or hermitian",
			quote(m.symmetry))
	}
	m.noteFormat("Matrix Market %s", strings.Join(words[2:5], " "))
	return nil
}

// nextWords splits the next line that holds more than a comment into m.fields.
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
		if m.fields = appendWords(m.fields[:0], text); len(m.fields) > 0 && m.fields[0][0] != '#' {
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
		if len(m.fields) == len(fields) {
			*field, err = strconv.Atoi(string(m.fields[i]))
		}
		if len(m.fields) != len(fields) || *field < 0 || errors.Is(err, strconv.ErrSyntax) {
			return at.errorf("%s is not a size; write %s, and begin comments with %%", quote(at.text), form)
		}
	}
	m.sizeLine = at.number
	err := m.checkSparseShape(m.rows, m.cols)
	if err == nil && !m.coordinate {
		m.count, err = m.Limits.checkShape(m.rows, m.cols)
	}
	switch {
	case err != nil:
		return at.errorf("%w", err)
	case m.symmetry != "general" && m.rows != m.cols:
		return at.errorf("a %s matrix must be square, not %d×%d; correct the size, or write general in the banner",
			m.symmetry, m.rows, m.cols)
	case m.count > m.Limits.Entries:
		return at.errorf("%w", m.Limits.tooManyEntries())
	case !m.coordinate && m.symmetry == "skew-symmetric":
		m.count = (m.count - m.rows) / 2
	case !m.coordinate && m.symmetry != "general":
		m.count = (m.count + m.rows) / 2
	}
	if size := m.src.size; size != unknownSize && int64(m.count) > size/2 {
		return at.errorf("the file is truncated: its %d bytes cannot hold the %d entries declared here; "+
			"copy it again, or correct the size", size, m.count)
	}
	return nil
}

func (m *marketReader) readEntries() error {
	for {
		at, ok := m.nextWords()
		if !ok {
			break
		}
		values := m.fields
		if m.coordinate {
			if err := m.readPlace(); err != nil {
				return at.errorf("%w", err)
			}
			if values = m.fields[2:]; m.pattern {
				values = append(values, []byte("1"))
			}
		} else if len(values) > m.valuesPerEntry() && m.rows > 1 && m.cols > 1 {
			m.warn("line %d has several values: they are read column by column, as Matrix Market stores them",
				at.number)
		}
		for entry := range slices.Chunk(values, m.valuesPerEntry()) {
			if err := m.readEntry(entry); err != nil {
				return at.errorf("%w", err)
			}
		}
	}
	if m.err == nil && len(m.values) < m.count {
		return fmt.Errorf("the file is truncated: line %d declares %s, but it ends after %d; "+
			"copy it again, or correct that line",
			m.sizeLine, counted(m.count, "entry"), len(m.values))
	}
	return m.err
}

func (m *marketReader) valuesPerEntry() int {
	if m.complex {
		return 2
	}
	return 1
}

func (m *marketReader) readEntry(words [][]byte) error {
	have := len(m.values)
	if have == m.count {
		return fmt.Errorf("there are more entries than the %d that line %d declares; "+
			"correct that line, or the symmetry in the banner", m.count, m.sizeLine)
	}
	if len(words) < m.valuesPerEntry() {
		return errors.New("a complex entry needs a real and an imaginary part; correct it, or write real in the banner")
	}
	for i, plane := range []*entries{&m.entries, &m.imag}[:len(words)] {
		x, err := m.numbers.entry(words[i])
		if err != nil {
			return withRemedy(err, "correct it")
		}
		if err := m.reserve(plane, 1, min(m.count, 4*have+1024)); err != nil {
			return err
		}
		plane.add(x)
	}
	return nil
}

func (m *marketReader) readPlace() error {
	if m.pattern && len(m.fields) != 2 {
		return fmt.Errorf("it has %s, but a pattern entry is ROW COLUMN; correct it, or write real in the banner",
			counted(len(m.fields), "field"))
	}
	if m.complex && len(m.fields) != 4 {
		return fmt.Errorf("it has %s, but an entry is ROW COLUMN REAL IMAGINARY; correct it",
			counted(len(m.fields), "field"))
	}
	if !m.pattern && !m.complex && len(m.fields) != 3 {
		return fmt.Errorf("it has %s, but an entry is ROW COLUMN VALUE; correct it", counted(len(m.fields), "field"))
	}
	i, rowErr := strconv.Atoi(string(m.fields[0]))
	j, colErr := strconv.Atoi(string(m.fields[1]))
	if rowErr != nil || colErr != nil || i < 1 || i > m.rows || j < 1 || j > m.cols {
		return fmt.Errorf("row %s, column %s is outside the %d×%d matrix; indices are whole numbers from 1",
			shorten(string(m.fields[0])), shorten(string(m.fields[1])), m.rows, m.cols)
	}
	m.listed.add(i-1, j-1)
	return nil
}

// mirror turns entry k of p into its image across the diagonal.
func (m *marketReader) mirror(p *parts, k int) {
	if m.symmetry == "skew-symmetric" {
		p.set(k, p.at(k).negated())
	}
	if m.symmetry != "symmetric" && p.imag.values != nil {
		p.imag.set(k, p.imag.at(k).negated())
	}
}

// mirrorListed adds the image of each entry off the diagonal. The entries may lie on either side of it.
func (m *marketReader) mirrorListed() error {
	above := map[[2]int]bool{}
	for k, i := range m.listed.rows {
		if j := m.listed.cols[k]; i < j {
			above[[2]int{i, j}] = true
		}
	}
	for k := range m.count {
		i, j := m.listed.rows[k], m.listed.cols[k]
		switch {
		case i == j && m.symmetry == "skew-symmetric" && (m.values[k] != 0 || m.complex && m.imag.values[k] != 0):
			return fmt.Errorf("row %d, column %[1]d: a skew-symmetric matrix has zeros on its diagonal; "+
				"remove the entry, or write general in the banner", i+1)
		case i > j && above[[2]int{j, i}]:
			return fmt.Errorf("row %d, column %d is given on both sides of the diagonal, "+
				"but a %s file stores one triangle; "+
				"write general in the banner", i+1, j+1, m.symmetry)
		case i != j:
			for _, plane := range m.planes() {
				plane.add(plane.at(k))
			}
			m.mirror(&m.parts, len(m.values)-1)
			m.listed.add(j, i)
		}
	}
	return nil
}

// unfoldTriangle builds the matrix from its lower triangle, stored column by column.
func (m *marketReader) unfoldTriangle() error {
	full, k := m.grid.blank(m.rows*m.cols), 0
	for j := 0; j < m.cols && m.ctx.Err() == nil; j++ {
		if m.symmetry != "skew-symmetric" {
			full.copyEntry(j*m.cols+j, &m.parts, k)
			k++
		}
		for i := j + 1; i < m.rows; i++ {
			full.copyEntry(i*m.cols+j, &m.parts, k)
			full.copyEntry(j*m.cols+i, &m.parts, k)
			m.mirror(&full, j*m.cols+i)
			k++
		}
	}
	m.parts = full
	return m.ctx.Err()
}
