package reports

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/truedigits/truedigits/reports/internal/words"
	"github.com/truedigits/truedigits/verify"
)

// writeJSON writes the findings indented, but with each flat record of a list on
// one line: a third smaller, and a row of a table to grep and diff.
func writeJSON(out *bytes.Buffer, findings verify.Findings) error {
	encoder := json.NewEncoder(layout{out})
	encoder.SetEscapeHTML(false)
	return encoder.Encode(findings)
}

// layout indents compact JSON. Each write must be a whole value, as a [json.Encoder]'s is.
type layout struct{ out *bytes.Buffer }

func (l layout) Write(text []byte) (int, error) {
	l.out.Grow(len(text) + len(text)/3)
	depth := 0
	flat := false // within a record that stays on one line
	for i := 0; i < len(text); {
		token := text[i : i+tokenLength(text[i:])]
		switch string(token) {
		case "{", "[":
			l.out.Write(token)
			depth++
			flat = i > 0 && text[i-1] != ':' && isFlat(text[i+1:])
			if !flat {
				l.newLine(depth)
			}
		case "}", "]":
			depth--
			if !flat {
				l.newLine(depth)
			}
			flat = false
			l.out.Write(token)
		case ",":
			l.out.WriteByte(',')
			if flat {
				l.out.WriteByte(' ')
			} else {
				l.newLine(depth)
			}
		case ":":
			l.out.WriteString(": ")
		default:
			l.writeEscaped(token)
		}
		i += len(token)
	}
	return len(text), nil
}

func (l layout) newLine(depth int) {
	l.out.WriteByte('\n')
	for range depth {
		l.out.WriteString("  ")
	}
}

// writeEscaped escapes the control codes in a string that encoding/json lets through.
func (l layout) writeEscaped(token []byte) {
	const firstControl = 0x7f // it has escaped those below the space
	plain := len(token)
	if token[0] == '"' {
		for plain = 0; plain < len(token) && token[plain] < firstControl; plain++ {
		}
	}
	l.out.Write(token[:plain])
	for rest := token[plain:]; len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		rest = rest[size:]
		if !words.Unprintable(r) {
			l.out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(l.out, `\u%04x`, unit)
		}
	}
}

// tokenLength measures the token that compact JSON starts with. An empty object or list is one token.
func tokenLength(text []byte) int {
	n := 1
	switch text[0] {
	case '}', ']', ',', ':':
	case '{', '[':
		if text[1] == '}' || text[1] == ']' {
			n++
		}
	case '"':
		for ; text[n] != '"'; n++ {
			if text[n] == '\\' {
				n++
			}
		}
		n++
	default:
		for n < len(text) && text[n] != ',' && text[n] != '}' && text[n] != ']' {
			n++
		}
	}
	return n
}

// isFlat reports whether the rest of an object or list holds no other, unless that is empty.
func isFlat(rest []byte) bool {
	for {
		n := tokenLength(rest)
		switch string(rest[:n]) {
		case "{", "[":
			return false
		case "}", "]":
			return true
		}
		rest = rest[n:]
	}
}
