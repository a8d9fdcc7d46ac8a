package matfile

// A sheet of an Excel workbook is read as the CSV that it would be saved as, but with all digits of its numbers.
// So the rules for titles, headers and indexes are those of delimited text, and a line is a row of the sheet.

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

func isWorkbook(archive *zip.Reader) bool {
	return slices.ContainsFunc(archive.File, func(f *zip.File) bool { return strings.HasPrefix(f.Name, "xl/") })
}

func (r *reader) readWorkbook() (g *grid, err error) {
	defer recoverAsDamage("Excel workbook", &err)
	book, err := r.openWorkbook()
	if err != nil {
		return nil, err
	}
	defer book.Close()
	name, err := r.chooseSheet(book)
	if err != nil {
		return nil, err
	}
	text, err := r.newSheetText(book, name)
	if err != nil {
		return nil, damaged("Excel workbook", err)
	}
	r.note("Excel workbook, sheet %s", quote(name))
	r.Delimiter = "comma"
	l, err := r.linesOf(text, "")
	if err != nil {
		return nil, err
	}
	l.inSheet = true
	if g, err = l.readDelimited(); err != nil {
		return nil, fmt.Errorf("sheet %s: %w", quote(name), err)
	}
	return g, nil
}

func (r *reader) openWorkbook() (*excelize.File, error) {
	file, err := r.src.randomAccess(r.Limits)
	if err != nil {
		return nil, err
	}
	archive, err := openZip(file)
	if err != nil {
		return nil, err
	}
	unpacked := 0.0 // package zip holds each member to the size that it declares
	for _, f := range archive.File {
		unpacked += float64(f.UncompressedSize64)
	}
	const bytesPerCell = 100 // of XML, with room for styles and formulas
	if unpacked > smallUnpacked+bytesPerCell*float64(r.Limits.Entries) {
		return nil, r.Limits.tooManyEntries()
	}
	if err := r.Limits.checkUnpacked(file.Size(), unpacked); err != nil {
		return nil, err
	}
	for _, f := range archive.File {
		if path.Dir(f.Name) == "xl/worksheets" || f.Name == "xl/sharedStrings.xml" {
			if err := r.checkXML(f); err != nil {
				return nil, damaged("Excel workbook", err)
			}
		}
	}
	inMemory := int64(unpacked) + 1 // and so never in temporary files
	book, err := excelize.OpenReader(io.NewSectionReader(file, 0, file.Size()),
		excelize.Options{UnzipSizeLimit: inMemory, UnzipXMLSizeLimit: inMemory})
	return book, damaged("Excel workbook", err)
}

// checkXML refuses a part that is not well formed, since the library would end its rows at the fault in silence.
func (r *reader) checkXML(f *zip.File) error {
	part, err := f.Open()
	if err != nil {
		return err
	}
	defer part.Close()
	decoder := xml.NewDecoder(cancellable{r.ctx, part})
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	for err == nil {
		_, err = decoder.Token()
	}
	if err == io.EOF {
		return nil
	}
	return err
}

// chooseSheet returns the sheet that --sheet names, or the only one that is not empty.
func (r *reader) chooseSheet(book *excelize.File) (string, error) {
	sheets := book.GetSheetList()
	if r.Var != "" {
		i := slices.IndexFunc(sheets, func(name string) bool { return strings.EqualFold(name, r.Var) })
		if i < 0 {
			return "", fmt.Errorf("--sheet %s: no such sheet; the workbook has %s", quote(r.Var), listedShort(sheets))
		}
		return sheets[i], nil
	}
	sheets = slices.DeleteFunc(sheets, func(name string) bool {
		rows, err := book.Rows(name)
		return err == nil && !rows.Next()
	})
	switch len(sheets) {
	case 0:
		return "", errors.New("the workbook has no sheet with cells; check the step that wrote it")
	case 1:
		return sheets[0], nil
	}
	return "", fmt.Errorf("the workbook has %d sheets: %s; choose one with --sheet NAME", len(sheets),
		listedShort(sheets))
}

// sheetText yields a sheet as CSV.
type sheetText struct {
	*reader
	rows    *excelize.Rows
	first   [][]string // rows that were read ahead
	width   int        // of the widest of them; a row ends with its last cell that is filled
	pending bytes.Buffer
}

// shownAsDate matches a date or a time as Excel shows it. It is stored as a number of days.
var shownAsDate = pattern(`\d[-/:年月]\s?\d|\d\.\d+\.\d|` +
	`(?i:\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b)`)

// newSheetText reads ahead the rows that settle the layout. Among them it keeps dates as they are shown, which is as
// text.
func (r *reader) newSheetText(book *excelize.File, sheet string) (*sheetText, error) {
	rows, err := book.Rows(sheet)
	if err != nil {
		return nil, err
	}
	shownRows, err := book.Rows(sheet)
	if err != nil {
		return nil, err
	}
	s := &sheetText{reader: r, rows: rows}
	for cells := 0; len(s.first) < r.SkipRows+sampleLines && cells < sampleBytes && rows.Next() && shownRows.Next(); {
		row, err := rows.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return nil, err
		}
		shown, err := shownRows.Columns()
		if err != nil {
			return nil, err
		}
		for j := range min(len(row), len(shown)) {
			if shown[j] != row[j] && shownAsDate().MatchString(shown[j]) {
				row[j] = "date " + shown[j]
			}
		}
		s.first = append(s.first, row)
		s.width = max(s.width, len(row))
		cells += len(row)
	}
	return s, nil
}

func (s *sheetText) Read(p []byte) (int, error) {
	for s.pending.Len() == 0 {
		row, err := s.nextRow()
		if err != nil {
			return 0, err
		}
		for j, cell := range row {
			if j > 0 {
				s.pending.WriteByte(',')
			}
			if strings.ContainsAny(cell, "\",;\r\n"+commentMarks) {
				cell = `"` + cellEscapes.Replace(cell) + `"`
			}
			s.pending.WriteString(cell)
		}
		if len(row) > 0 && len(row) < s.width {
			s.pending.WriteString(strings.Repeat(",", s.width-len(row)))
		}
		s.pending.WriteByte('\n')
	}
	return s.pending.Read(p)
}

var cellEscapes = strings.NewReplacer(`"`, `""`, "\r", " ", "\n", " ")

func (s *sheetText) nextRow() ([]string, error) {
	if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	if len(s.first) > 0 {
		row := s.first[0]
		s.first = s.first[1:]
		return row, nil
	}
	if !s.rows.Next() {
		if err := s.rows.Error(); err != nil {
			return nil, damaged("Excel workbook", err)
		}
		return nil, io.EOF
	}
	row, err := s.rows.Columns(excelize.Options{RawCellValue: true})
	return row, damaged("Excel workbook", err)
}
