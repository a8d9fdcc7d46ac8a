package matfile

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// toUnicode reads bytes that are not UTF-8 as Windows-1252.
func toUnicode(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	runes := make([]rune, len(s))
	for i := range len(s) {
		runes[i] = charmap.Windows1252.DecodeByte(s[i])
	}
	return string(runes)
}

// printable makes text from a file safe for one line of a terminal.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsGraphic(r):
			return r
		}
		return unicode.ReplacementChar
	}, toUnicode(s))
}

// shorten cuts text from a file to a length that suits a message.
func shorten(s string) string {
	const most = 40
	if len(s) > 4*most {
		s = strings.ToValidUTF8(s[:4*most], "?")
	}
	runes := []rune(printable(s))
	if len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return string(runes)
}

func quote[T string | []byte](s T) string { return `"` + shorten(string(s)) + `"` }

// mostReported is how many columns or ranges of rows are named when they are left out or refused.
const mostReported = 50

// listed joins the first few items.
func listed(items []string) string { return listedUpTo(12, items) }

func listedUpTo(most int, items []string) string {
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

// listedShort is listed for text from a file.
func listedShort(items []string) string {
	short := make([]string, len(items))
	for i, item := range items {
		short[i] = shorten(item)
	}
	return listed(short)
}

// listedRanges lists rising numbers as "2, 5-9".
func listedRanges(numbers []int) string {
	var ranges []string
	for len(numbers) > 0 {
		n := 1
		for n < len(numbers) && numbers[n] == numbers[0]+n {
			n++
		}
		if n == 1 {
			ranges = append(ranges, strconv.Itoa(numbers[0]))
		} else {
			ranges = append(ranges, fmt.Sprintf("%d-%d", numbers[0], numbers[n-1]))
		}
		numbers = numbers[n:]
	}
	return listedUpTo(mostReported, ranges)
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, ok := strings.CutSuffix(noun, "y"); ok && !strings.HasSuffix(stem, "a") {
		noun = stem + "ie"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func shapeText(shape []int) string {
	if len(shape) == 0 {
		return "scalar"
	}
	parts := make([]string, len(shape))
	for i, n := range shape {
		parts[i] = strconv.Itoa(n)
	}
	return strings.Join(parts, "×")
}

// oneLine is an error whose text is safe to print.
type oneLine struct{ error }

func (e oneLine) Error() string { return printable(e.error.Error()) }
func (e oneLine) Unwrap() error { return e.error }

// pattern compiles a regular expression when it is first used, which keeps the program's start short.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
