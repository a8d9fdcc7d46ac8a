package matfile

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// The start of a text decides its format and layout: this many bytes or lines, but at least sampleFewest lines.
const (
	sampleBytes  = 1 << 18
	sampleLines  = 2000
	sampleFewest = 4
)

const byteOrderMark = "\ufeff"

// terminalColour is what text captured from a terminal may be wrapped in.
var terminalColour = pattern(`\x1b\[[\d;]*m`)

// line is a line of text without its end.
type line struct {
	text   []byte
	number int
}

func (l line) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %w", l.number, fmt.Errorf(format, args...))
}

// lineReader yields the lines of a text in any encoding and with any line ends, and skips the blank ones.
// A line is valid until the next is read.
type lineReader struct {
	*reader
	in       *bufio.Reader
	encoding string // "" for ASCII and UTF-8
	inSheet  bool   // the text stands for a sheet
	number   int
	long     []byte
	sample   []line // read ahead, and not yet yielded
	footer   []line // read ahead under --skip-footer, since they may be the last
	blank    int    // lines skipped
	err      error  // what ended the text, unless its end did
}

func (r *reader) newLineReader() (*lineReader, error) {
	head, _ := r.src.Peek(1024)
	var text io.Reader = r.src
	name, wide := wideEncoding(head)
	if wide != nil {
		text = wide.NewDecoder().Reader(text)
	} else if bytes.IndexByte(bytes.TrimRight(head, "\x00"), 0) >= 0 || head[0] == 0 {
		return nil, fmt.Errorf("byte %d is NUL, "+
			"so it is damaged text or a binary file in none of the supported formats; "+
			"save the matrix again as CSV or with numpy.save", bytes.IndexByte(head, 0)+1)
	}
	return r.linesOf(text, name)
}

// linesOf reads the sample of a text that was decoded from the encoding of that name.
func (r *reader) linesOf(text io.Reader, name string) (*lineReader, error) {
	l := &lineReader{reader: r, in: bufio.NewReaderSize(&newlines{r: text}, 1<<16), encoding: name}
	for size := 0; len(l.sample) < sampleFewest || size < sampleBytes && len(l.sample) < sampleLines; {
		next, ok := l.read()
		if !ok {
			break
		}
		if l.encoding == "" && !utf8.Valid(next.text) {
			l.encoding = "Windows-1252"
		}
		l.sample = append(l.sample, line{bytes.Clone(next.text), next.number})
		if size += len(next.text); size > 16*sampleBytes && len(l.sample) > 1 {
			break
		}
	}
	return l, l.err
}

// wideEncoding recognises UTF-16 and UTF-32 by a byte-order mark, and UTF-16 also by its zero bytes.
func wideEncoding(head []byte) (string, encoding.Encoding) {
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	mostly := func(side int) bool { return zeros[side] > len(head)*2/5 && zeros[1-side] <= len(head)/50 }
	switch {
	case bytes.HasPrefix(head, []byte("\xff\xfe\x00\x00")), bytes.HasPrefix(head, []byte("\x00\x00\xfe\xff")):
		return "UTF-32", utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case bytes.HasPrefix(head, []byte("\xff\xfe")), bytes.HasPrefix(head, []byte("\xfe\xff")), mostly(1):
		return "UTF-16", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case mostly(0):
		return "UTF-16", unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return "", nil
}

// newlines turns CR LF and a lone CR into LF.
type newlines struct {
	r       io.Reader
	afterCR bool
}

func (n *newlines) Read(p []byte) (int, error) {
	count, err := n.r.Read(p)
	if !n.afterCR && bytes.IndexByte(p[:count], '\r') < 0 {
		return count, err
	}
	kept := 0
	for _, b := range p[:count] {
		skip := b == '\n' && n.afterCR
		if n.afterCR = b == '\r'; n.afterCR {
			b = '\n'
		}
		if !skip {
			p[kept] = b
			kept++
		}
	}
	return kept, err
}

// next returns the next line. When there is none, err says whether the text ended well.
func (l *lineReader) next() (line, bool) {
	if len(l.sample) == 0 {
		return l.read()
	}
	first := l.sample[0]
	l.sample = l.sample[1:]
	return first, true
}

// read returns the next line that is not among the last --skip-footer.
func (l *lineReader) read() (line, bool) {
	if l.SkipFooter == 0 {
		return l.readFilled()
	}
	for len(l.footer) <= l.SkipFooter {
		next, ok := l.readFilled()
		if !ok {
			return next, false
		}
		l.footer = append(l.footer, line{bytes.Clone(next.text), next.number})
	}
	first := l.footer[0]
	l.footer = l.footer[1:]
	return first, true
}

// readFilled returns the next line that is neither blank nor among the first --skip-rows.
func (l *lineReader) readFilled() (line, bool) {
	for l.err == nil {
		text, err := l.readRaw()
		if err != nil && (err != io.EOF || len(text) == 0) {
			if err != io.EOF {
				l.err = err
			}
			break
		}
		l.number++
		// Rows that were handed on in blocks do not count.
		if l.number-l.SkipRows-l.rowsKept > 2*l.Limits.Entries+1<<20 {
			l.err = l.Limits.tooManyEntries()
			break
		}
		if l.number <= l.SkipRows {
			continue
		}
		text = bytes.TrimSuffix(text, []byte("\n"))
		if err == io.EOF {
			text = bytes.TrimSuffix(text, []byte("\x1a")) // how DOS ends a file
		}
		if bytes.IndexByte(text, '\x1b') >= 0 {
			text = terminalColour().ReplaceAll(text, nil)
		}
		for bytes.HasPrefix(text, []byte(byteOrderMark)) { // also where files were joined
			text = text[len(byteOrderMark):]
		}
		if len(bytes.TrimSpace(text)) > 0 {
			return line{text, l.number}, true
		}
		l.blank++
	}
	return line{}, false
}

func (l *lineReader) readRaw() ([]byte, error) {
	text, err := l.in.ReadSlice('\n')
	if err != bufio.ErrBufferFull {
		return text, err
	}
	l.long = append(l.long[:0], text...)
	for err == bufio.ErrBufferFull {
		if longest := max(1<<20, l.Limits.Entries); len(l.long) > longest {
			return nil, fmt.Errorf("line %d is longer than the limit of %d bytes; raise it with --max-entries",
				l.number+1, longest)
		}
		if text, err = l.in.ReadSlice('\n'); len(l.long)+len(text) > cap(l.long) {
			if err := l.Limits.Memory.Check(fmt.Sprint("line ", l.number+1), 20*float64(len(l.long))); err != nil {
				return nil, err
			}
		}
		l.long = append(l.long, text...)
	}
	return l.long, err
}

// noteFormat begins the echo of a text.
func (l *lineReader) noteFormat(format string, args ...any) {
	if !l.inSheet {
		l.note(format, args...)
	}
	if l.encoding != "" {
		l.note("%s", l.encoding)
	}
	if l.SkipRows > 0 {
		l.note("first %s skipped", counted(l.SkipRows, "line"))
	}
	if l.SkipFooter > 0 {
		l.note("last %s skipped", counted(l.SkipFooter, "line"))
	}
}

func isBlank(b byte) bool { return b == ' ' || b == '\t' }

// appendWords appends the parts of text between blanks. Other kinds of space count as blanks too.
func appendWords(words [][]byte, text []byte) [][]byte {
	first, start := len(words), -1
	for i, b := range text {
		switch {
		case b >= utf8.RuneSelf:
			return append(words[:first], bytes.Fields([]byte(toUnicode(string(text))))...)
		case !isBlank(b) && start < 0:
			start = i
		case isBlank(b) && start >= 0:
			words, start = append(words, text[start:i]), -1
		}
	}
	if start >= 0 {
		words = append(words, text[start:])
	}
	return words
}
