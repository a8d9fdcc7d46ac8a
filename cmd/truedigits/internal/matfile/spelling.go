package matfile

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// The rarer ways to write a number. Plain decimals never get here.
var (
	typography = strings.NewReplacer(
		"−", "-", "–", "-", "‐", "-", "‑", "-", "‒", "-", "﹣", "-", "⁄", "/", "’", "'", "‘", "'", "“", `"`, "”", `"`,
		"\u00a0", " ", "\u202f", " ", "\u2009", " ", "\u2007", " ",
		"\u200b", "", "\u200e", "", "\u200f", "", "\u2060", "", byteOrderMark, "",
	)
	otherExponent = pattern(`^(.*[\d.])(?:[dDqQ]|\*\^| ?[×x*] ?10\^)([+-]?\d+)$|^([+-]?\d?\.\d{4,})([+-][1-3]\d\d)$`)
	hexFloat      = pattern(`^[+-]?0[xX]([[:xdigit:]]+\.?[[:xdigit:]]*|\.[[:xdigit:]]+)(?:[pP]([+-]?\d+))?$`)
	fraction      = pattern(`^[+-]?(0|[1-9]\d*) ?/ ?(0|[1-9]\d*)$`) // 01/2020 is a date
	complexNumber = pattern(`^\(?[+-]?[\d.][\d.eE+\- ]*(?:[ij]|im)\)?$`)
	// grouped has the numbers with thousands separators, by their decimal mark.
	grouped = map[byte]func() *regexp.Regexp{
		'.': pattern(`^[+-]?[1-9]\d{0,2}(?:(?:,\d{3})+|(?: \d{3})+|(?:'\d{3})+|(?:_\d{3})+)(?:\.\d*)?$`),
		',': pattern(`^[+-]?[1-9]\d{0,2}(?:(?:\.\d{3})+|(?: \d{3})+|(?:'\d{3})+)(?:,\d*)?$`),
	}
	namedNumbers = map[string]float64{
		"nan": math.NaN(), "nan(ind)": math.NaN(), "1.#qnan": math.NaN(), "1.#ind": math.NaN(),
		"inf": math.Inf(1), "infinity": math.Inf(1), "∞": math.Inf(1), "1.#inf": math.Inf(1),
	}
	truthValues  = map[string]float64{"true": 1, "false": 0}
	missingWords = map[string]bool{
		"na": true, "n/a": true, "<na>": true, "null": true, "none": true, "missing": true,
		"?": true, "-": true, "--": true, ".": true,
		"..": true, "#n/a": true, "#na": true, "#nv": true, "#yok": true, "#hiányzik": true, "#není_k_dispozici": true,
	}
	// spreadsheetError matches #DIV/0!, #WERT!, #¿NOMBRE?, #Н/Д and the like, and LibreOffice's Err:502.
	spreadsheetError = pattern(`^#[¡¿]?\p{Lu}[\p{Lu}\d/._]*[!?]$|^#\p{Lu}/\p{Lu}$|^Err:\d{3}$`)
)

// tidy removes from a cell what does not change its number: typography, quotes, a spreadsheet's ="…",
// and other letters for the exponent, which Fortran leaves out before three digits.
func tidy(cell []byte) string {
	s := string(cell)
	if !every(cell, func(b byte) bool { return b <= unicode.MaxASCII }) {
		s = typography.Replace(width.Fold.String(toUnicode(s)))
	}
	s = strings.TrimSpace(s)
	s = strings.TrimSpace(strings.Trim(strings.TrimPrefix(s, "="), `"'`))
	if i := strings.IndexByte(s, 'D'); i > 0 && len(s)-i == 4 { // common enough to spare it the pattern
		if _, ok := scanDecimal([]byte(s[:i]+"e"+s[i+1:]), '.'); ok {
			return s[:i] + "e" + s[i+1:]
		}
	}
	if isDecimal(s, '.') || len(s) > 1000 || strings.Contains(s, "0x") || strings.Contains(s, "0X") {
		return s
	}
	if m := otherExponent().FindStringSubmatch(s); m != nil {
		if rewritten := m[1] + m[3] + "e" + m[2] + m[4]; isDecimal(rewritten, '.') || isDecimal(rewritten, ',') {
			return rewritten
		}
	}
	return s
}

func isDecimal(s string, mark byte) bool {
	_, ok := scanDecimal([]byte(s), mark)
	return ok
}

func namedNumber(s string) (float64, bool) {
	x, ok := namedNumbers[strings.ToLower(strings.TrimLeft(s, "+-"))]
	if strings.HasPrefix(s, "-") {
		x = -x
	}
	return x, ok
}

func otherMark(mark byte) byte { return '.' + ',' - mark }

var markNames = map[byte]string{'.': "point", ',': "comma"}

// textError says that a cell holds no number. A reader may add the remedy that suits its format.
type textError struct{ cause string }

func (e textError) Error() string { return e.cause }

func (p *numberParser) parseSpelling(cell []byte) (number, error) {
	if len(cell) > 2*p.Limits.Digits+100 {
		return number{}, p.checkSize(cell, len(cell), 0)
	}
	s := tidy(cell)
	if p.markOpen && isDecimal(s, ',') && strings.Contains(s, ",") && !grouped['.']().MatchString(s) {
		p.mark = ','
		p.note("decimal comma")
	}
	if isDecimal(s, p.mark) {
		return p.parse([]byte(s))
	}
	if x, ok := namedNumber(s); ok {
		return number{value: x}, nil
	}
	if x, ok := truthValues[strings.ToLower(s)]; ok {
		p.note("true and false read as 1 and 0")
		return number{value: x}, nil
	}
	if m := hexFloat().FindStringSubmatch(s); m != nil {
		return p.fromHex(s, m[1], m[2])
	}
	if m := fraction().FindStringSubmatch(s); m != nil {
		return p.fromFraction(s, m[1], m[2])
	}
	doubtful := p.markOpen && isDecimal(s, ',') || p.mark == '.' && !p.spaceGroups && bytes.IndexByte(cell, ' ') >= 0
	if p.grouping && grouped[p.mark]().MatchString(s) && !doubtful {
		return p.fromGrouped(s)
	}
	return number{}, p.notNumber(s)
}

func (p *numberParser) fromHex(s, digits, power string) (number, error) {
	if power == "" {
		s += "p0"
	}
	bits, _ := scanExponent([]byte(power))
	if err := p.checkSize([]byte(s), len(digits), bits*3/10); err != nil {
		return number{}, err
	}
	p.printed.includeExact()
	return p.fromPlain(s, strings.Trim(digits, "0.") != "")
}

func (p *numberParser) fromFraction(s, numerator, denominator string) (number, error) {
	if strings.Trim(denominator, "0") == "" {
		return number{}, fmt.Errorf("%s divides by zero; correct it", quote(s))
	}
	if err := p.checkSize([]byte(s), max(len(numerator), len(denominator)), 0); err != nil {
		return number{}, err
	}
	p.printed.includeExact()
	p.note("fractions")
	return p.fromPlain(strings.ReplaceAll(s, " ", ""), strings.Trim(numerator, "0") != "")
}

func (p *numberParser) fromGrouped(s string) (number, error) {
	plain := strings.Map(func(r rune) rune {
		if r == rune(otherMark(p.mark)) || r == ' ' || r == '\'' || r == '_' {
			return -1
		}
		return r
	}, s)
	p.note("thousands separators")
	if p.spacesInDoubt && strings.Contains(s, " ") {
		p.warn("%s is read as one number; if it is a row of several, put the matrix between [ and ], and if not, "+
			"give --decimal",
			quote(s))
	}
	if p.Decimal == "" && isDecimal(s, otherMark(p.mark)) {
		p.warn("%s is read as %s, because other cells have a decimal %s", quote(s), plain, markNames[p.mark])
	}
	return p.parse([]byte(plain))
}

func (p *numberParser) notNumber(s string) error {
	switch other := otherMark(p.mark); {
	case s == "":
		return textError{"the cell is empty"}
	case isMissing(s):
		return textError{quote(s) + " marks a missing value"}
	case complexNumber().MatchString(s):
		return errors.New(quote(s) + " is complex, and complex numbers are read only from .npy, .npz, .mat and .mtx; " +
			fromPrintout)
	case strings.IndexByte(s, other) >= 0 && isDecimal(s, other),
		strings.ContainsAny(s, ".,") && grouped[other]().MatchString(s) && p.grouping:
		return fmt.Errorf("%s does not go with the decimal %s; use one mark throughout, "+
			"and name it with --decimal point or --decimal comma", quote(s), markNames[p.mark])
	}
	return textError{quote(s) + " is not a number"}
}

// cellKind is what a cell looks like before the file's decimal mark is known.
type cellKind uint8

const (
	emptyCell   cellKind = iota
	numberCell           // under either mark
	missingCell          // NA and the like
	mangledCell          // a date, a percentage, a number with a unit or a typing slip
	wordCell
)

func classify(cell []byte) cellKind {
	if _, ok := scanDecimal(cell, '.'); ok {
		return numberCell
	}
	s := tidy(cell)
	lower := strings.ToLower(s)
	_, named := namedNumber(s)
	_, truth := truthValues[lower]
	switch {
	case s == "":
		return emptyCell
	case isMissing(s):
		return missingCell
	case named || truth || isDecimal(s, '.'):
		return numberCell
	case !strings.ContainsAny(s, "0123456789"):
		return wordCell
	case isDecimal(s, ',') && !strings.HasPrefix(s, ",") && !strings.HasSuffix(s, ","),
		hexFloat().MatchString(s), fraction().MatchString(s),
		grouped['.']().MatchString(s), grouped[',']().MatchString(s):
		return numberCell
	}
	letters, leads := 0, false
	for i, r := range strings.TrimLeft(s, "([_") {
		if unicode.IsLetter(r) {
			letters, leads = letters+1, leads || i == 0
		}
	}
	if leads || letters > 2 || strings.HasPrefix(s, "[,") { // R prints [,1] over a column
		return wordCell
	}
	return mangledCell
}

// isLabelWord says whether a label is a class's name rather than a number or a gap.
func isLabelWord(label string) bool {
	_, truth := truthValues[strings.ToLower(label)]
	kind := classify([]byte(label))
	return truth || kind >= mangledCell || label == "-" || strings.EqualFold(label, "none")
}

// cleanName returns a header cell or a label as it is shown and matched.
func cleanName(cell []byte) string {
	s := strings.TrimSpace(printable(string(cell)))
	if len(s) >= 2 && s[0] == '\'' && s[len(s)-1] == '\'' {
		return s[1 : len(s)-1]
	}
	return s
}

// isMissing says whether a word marks a missing value.
func isMissing(s string) bool {
	mayBeError := strings.HasPrefix(s, "#") || strings.HasPrefix(s, "Err:")
	return missingWords[strings.ToLower(s)] || mayBeError && spreadsheetError().MatchString(toUnicode(s))
}

// isGap says whether a cell is empty or marks a missing value.
func isGap(cell []byte) bool {
	kind := classify(cell)
	return kind == emptyCell || kind == missingCell
}
