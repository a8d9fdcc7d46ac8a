package reports

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/truedigits/truedigits/reports/internal/words"
	"github.com/truedigits/truedigits/verify"
)

// writeJSON writes the findings indented, but with each flat record of a list on
// one line: a third smaller, and a row of a table to grep and diff.
func writeJSON(out *bytes.Buffer, findings verify.Findings) error {
	var indented bytes.Buffer
	encoder := json.NewEncoder(&indented)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(findings); err != nil {
		return err
	}
	lines := strings.Split(strings.TrimSpace(indented.String()), "\n")
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		if n := flatRecord(lines[i:]); n > 0 && i > 0 {
			for k := i + 1; k <= i+n; k++ {
				lines[k] = strings.TrimLeft(lines[k], " ")
			}
			line += strings.Join(lines[i+1:i+n], " ") + lines[i+n]
			i += n
		}
		writeJSONLine(out, line)
	}
	return nil
}

// flatRecord returns the index of the line that closes the object or list which lines
// start with, or 0 if that is not an element of a list or is not flat.
func flatRecord(lines []string) int {
	if opening := strings.TrimLeft(lines[0], " "); opening != "{" && opening != "[" {
		return 0
	}
	for n, line := range lines[1:] {
		if strings.HasSuffix(line, "{") || strings.HasSuffix(line, "[") {
			break
		}
		if first := strings.TrimLeft(line, " ")[0]; first == '}' || first == ']' {
			return n + 1
		}
	}
	return 0
}

// writeJSONLine escapes the control codes that encoding/json lets through.
func writeJSONLine(out *bytes.Buffer, line string) {
	for _, r := range line {
		if !words.Unprintable(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(out, `\u%04x`, unit)
		}
	}
	out.WriteByte('\n')
}
