package render

import (
	"strings"
	"unicode"

	eastasian "golang.org/x/text/width"
)

// lineWidth is the width of the terminal, in columns.
const lineWidth = 80

func runeWidth(r rune) int {
	if r < unicode.MaxLatin1 {
		return 1
	}
	if unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) {
		return 0
	}
	if kind := eastasian.LookupRune(r).Kind(); kind == eastasian.EastAsianWide || kind == eastasian.EastAsianFullwidth {
		return 2
	}
	return 1
}

// Width is how many columns of a terminal text takes.
func Width(text string) int {
	columns := 0
	for _, r := range text {
		columns += runeWidth(r)
	}
	return columns
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

// wrap breaks text into at least one line of at most limit ≥ 2 columns.
func wrap(text string, limit int) []string {
	if Width(text) <= limit {
		return []string{text}
	}
	return fill(strings.Split(text, " "), " ", limit)
}

// fill joins words into lines, and cuts only a word that is longer than a line.
func fill(words []string, separator string, limit int) []string {
	var lines []string
	var line strings.Builder
	used := 0
	flush := func() {
		lines, used = append(lines, line.String()), 0
		line.Reset()
	}
	for _, word := range words {
		if used > 0 && used+len(separator)+Width(word) > limit {
			flush()
		}
		if used > 0 {
			word = separator + word
		}
		for _, r := range word {
			if used+runeWidth(r) > limit {
				flush()
			}
			line.WriteRune(r)
			used += runeWidth(r)
		}
	}
	flush()
	return lines
}
