package render

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/words"
	"github.com/truedigits/truedigits/verify"
)

// CSV writes the records of d.
func CSV(out *bytes.Buffer, d *doc.Document, _ Options) error {
	w := csv.NewWriter(out)
	lines := [][]string{make([]string, len(d.Tidy.Names))}
	for j, name := range d.Tidy.Names {
		lines[0][j] = inert(name)
	}
	for _, row := range d.Tidy.Rows {
		line := make([]string, len(row))
		for j, value := range row {
			line[j] = csvField(value)
		}
		lines = append(lines, line)
	}
	return w.WriteAll(lines)
}

// csvField spells a value as both pandas and R read it by default.
func csvField(value any) string {
	switch v := value.(type) {
	case nil:
		return ""
	case int:
		return strconv.Itoa(v)
	case bool:
		return strings.ToUpper(strconv.FormatBool(v))
	case verify.Number:
		if !v.Defined() {
			return ""
		}
		return number.Exact(v)
	case doc.Numeral:
		if _, ok := number.ParseDecimal(string(v)); ok {
			return string(v)
		}
	}
	return inert(fmt.Sprint(value))
}

// inert puts an apostrophe before whatever a spreadsheet would take for a
// formula: at the start of text, and after a semicolon, at which some locales
// split a line into cells.
func inert(text string) string {
	pieces := strings.Split(words.Printable(text), ";")
	for i, piece := range pieces {
		start := strings.TrimLeftFunc(piece, func(r rune) bool { return r == '"' || unicode.IsSpace(r) })
		if strings.IndexAny(start, "=+-@＝＋－＠") == 0 {
			pieces[i] = "'" + piece
		}
	}
	return strings.Join(pieces, ";")
}
