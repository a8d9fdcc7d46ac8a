package check

// The syntax of a certificate. Memory is taken only for what has been read, never
// for a size that is declared, and an exponent has few digits.

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const firstLine = "truedigits certificate 1\n"

var (
	countSyntax   = regexp.MustCompile(`^(0|[1-9]\d{0,8})$`)
	digitsSyntax  = regexp.MustCompile(`^(0|[1-9]\d{0,3})\.\d$`)
	integerSyntax = regexp.MustCompile(`^-?[0-9a-f]+(p\d{1,4})?$`)
	numberSyntax  = regexp.MustCompile(`^-?(0|[1-9]\d*)(/[1-9]\d*|(\.\d+)?(e[-+]?1?\d{1,5})?)$`)
)

// Read reads a certificate, and compares its input with its hash.
func Read(r io.Reader) (_ *Certificate, err error) {
	defer catch(&err)
	in := &reader{Reader: bufio.NewReader(r), number: 1}
	if first, _ := in.Peek(len(firstLine)); string(first) != firstLine {
		malformed("the first line starts %q, not %q; no byte may change, not even a line end", first, firstLine)
	}
	in.Discard(len(firstLine))
	c := &Certificate{Settings: map[string]string{}, Matrices: map[string]Matrix{}, Claims: map[string][][]string{}}
	hash := sha256.New()
	for head := in.line(io.Discard); head != "end"; head = in.line(io.Discard) {
		keyword, text, _ := strings.Cut(head, " ")
		switch fields := strings.Split(text, " "); {
		case keyword == "note":
			c.Notes = append(c.Notes, text)
		case keyword == "uncertified":
			c.Uncertified = append(c.Uncertified, text)
		case keyword == "sha256" && c.SHA256 == "":
			c.SHA256 = text
		case keyword == "set" && len(fields) == 2 && fields[1] != "":
			define(c.Settings, fields[0], fields[1])
		case keyword == "input" && len(fields) == 4:
			fmt.Fprintln(hash, head)
			define(c.Matrices, "input "+fields[0], in.matrix(fields[1:], hash))
		case (keyword == "witness" || keyword == "result") && len(fields) == 4:
			define(c.Matrices, keyword+" "+fields[0], in.matrix(fields[1:], io.Discard))
		case keyword == "claim" && len(fields) == 2:
			var lines [][]string
			for range count(fields[1]) {
				lines = append(lines, strings.Split(in.line(io.Discard), " "))
			}
			define(c.Claims, fields[0], lines)
		default:
			malformed("line %d, %.40q, starts no record", in.number, head)
		}
	}
	if _, err := in.ReadByte(); err != io.EOF {
		malformed("there is more after its last line")
	}
	require(c.SHA256 == fmt.Sprintf("%x", hash.Sum(nil)), "the input does not have the stated hash")
	return c, nil
}

type reader struct {
	*bufio.Reader
	number int // of the last line
}

// line returns the next line, which it also writes to hash.
func (r *reader) line(hash io.Writer) string {
	line, err := r.ReadString('\n')
	if err == io.EOF {
		malformed("it is cut off after line %d", r.number)
	} else if err != nil {
		panic(failure{err})
	}
	r.number++
	io.WriteString(hash, line)
	return line[:len(line)-1]
}

// matrix reads the rows under a header, whose fields are the shape and the denominator.
func (r *reader) matrix(header []string, hash io.Writer) Matrix {
	rows, cols := count(header[0]), count(header[1])
	m := Matrix{den: integer(header[2])}
	if rows == 0 || m.den.Sign() <= 0 {
		malformed("line %d declares no rows, or a denominator that is not positive", r.number)
	}
	for range rows {
		fields := strings.Split(r.line(hash), " ")
		if len(fields) != cols {
			malformed("line %d has %d entries, not %d", r.number, len(fields), cols)
		}
		m.rows = append(m.rows, list(cols, func(j int) *big.Int { return integer(fields[j]) }))
	}
	return m
}

func define[T any](records map[string]T, name string, record T) {
	if _, twice := records[name]; twice {
		malformed("%.40q is there twice", name)
	}
	records[name] = record
}

func spelled(syntax *regexp.Regexp, what, text string) string {
	if !syntax.MatchString(text) {
		malformed("%.40q is not %s", text, what)
	}
	return text
}

func count(text string) int {
	n, _ := strconv.Atoi(spelled(countSyntax, "a count below 10⁹", text))
	return n
}

func tenthsOf(digits string) int {
	n, _ := strconv.Atoi(strings.Replace(spelled(digitsSyntax, "a number of digits", digits), ".", "", 1))
	return n
}

func integer(text string) *big.Int {
	digits, zeros, _ := strings.Cut(spelled(integerSyntax, "a hexadecimal integer", text), "p")
	z, _ := new(big.Int).SetString(digits, 16)
	shift, _ := strconv.Atoi(zeros) // 0 if there is none
	return z.Lsh(z, uint(shift))
}

func number(text string) *big.Rat {
	x, ok := new(big.Rat).SetString(spelled(numberSyntax, "a number", text))
	if !ok {
		malformed("%.40q has too many digits", text)
	}
	return x
}

// The checker takes records through these methods, which note what was used.

const anySize = -1

func (c *checker) has(matrix string) bool { return c.Matrices[matrix].rows != nil }

func (c *checker) matrix(name string, rows, cols int) Matrix {
	c.used[name] = true
	m := c.Matrices[name]
	require(c.has(name), "%s is missing", name)
	require(rows == anySize || rows == len(m.rows), "%s has %d rows, not %d", name, len(m.rows), rows)
	require(cols == anySize || cols == m.cols(), "%s has %d columns, not %d", name, m.cols(), cols)
	return m
}

// setting returns a setting, or "" if it is absent. If choices are given, it must be one.
func (c *checker) setting(name string, choices ...string) string {
	c.used["set "+name] = true
	if choices != nil && !slices.Contains(choices, c.Settings[name]) {
		malformed("the setting %s cannot be %.40q", name, c.Settings[name])
	}
	return c.Settings[name]
}

// claim returns the lines of a claim, if there is one. Each has one of the widths.
func (c *checker) claim(name string, widths ...int) [][]string {
	c.used["claim "+name] = true
	for i, line := range c.Claims[name] {
		if !slices.Contains(widths, len(line)) {
			malformed("line %d of the claim %s has %d fields", i+1, name, len(line))
		}
	}
	return c.Claims[name]
}

func requireUsed[T any](c *checker, prefix string, records map[string]T) {
	for _, name := range slices.Sorted(maps.Keys(records)) {
		require(c.used[prefix+name], "%.40q has no part in this problem", prefix+name)
	}
}
