package reports

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/truedigits/truedigits/verify"
)

func writeCSV(out *bytes.Buffer, d *document, _ Options) error {
	w := csv.NewWriter(out)
	lines := [][]string{make([]string, len(d.tidy.names))}
	for j, name := range d.tidy.names {
		lines[0][j] = inert(name)
	}
	for _, row := range d.tidy.rows {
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
		return exact(v)
	case numeral:
		if _, ok := parseDecimal(string(v)); ok {
			return string(v)
		}
	}
	return inert(fmt.Sprint(value))
}

// inert puts an apostrophe before whatever a spreadsheet would take for a
// formula: at the start of text, and after a semicolon, at which some locales
// split a line into cells.
func inert(text string) string {
	pieces := strings.Split(printable(text), ";")
	for i, piece := range pieces {
		start := strings.TrimLeftFunc(piece, func(r rune) bool { return r == '"' || unicode.IsSpace(r) })
		if strings.IndexAny(start, "=+-@＝＋－＠") == 0 {
			pieces[i] = "'" + piece
		}
	}
	return strings.Join(pieces, ";")
}
