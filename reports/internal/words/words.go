// Package words builds phrases, and makes anyone's text safe to print.
package words

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Count is "1 value" or "2 values".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// List is "a", "a and b" or "a, b and c".
func List(items []string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

// Sentence ends text with one full stop.
func Sentence(text string) string { return strings.TrimRight(text, ". ") + "." }

// Unprintable reports whether r could drive a terminal, reorder or break the
// text around it, or make XML invalid.
func Unprintable(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 &&
		unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp, unicode.Noncharacter_Code_Point)
}

// Printable spells out unprintable characters as Go does, and replaces invalid
// bytes as JSON does.
func Printable(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, Unprintable) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if Unprintable(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Excerpt quotes the start of text. It replaces invalid bytes as JSON does.
func Excerpt(text string) string { return fmt.Sprintf("%.40q", string([]rune(text))) }
