package matfile

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/truedigits/truedigits/precision"
)

// numberParser turns the cells of one text into numbers.
type numberParser struct {
	*reader
	mark          byte // the decimal mark
	markOpen      bool // nothing has settled the mark yet
	grouping      bool // thousands separators are allowed
	spaceGroups   bool // a plain space may be one, since it cannot be a stray delimiter
	spacesInDoubt bool // unless the semicolons end the rows of a matrix, as in MATLAB
	printed       Printed
}

// decimal is what one pass over a plain decimal number finds.
type decimal struct {
	significand uint64 // meaningful if digits ≤ 19
	digits      int    // without leading zeros
	places      int    // digits after the mark
	exponent    int    // as written, but no larger than ceiling
	hasMark     bool
}

// scanDecimal accepts [sign] digits [mark digits] [e [sign] digits], with a digit on either side of the mark.
func scanDecimal(s []byte, mark byte) (d decimal, ok bool) {
	i := 0
	if len(s) > 0 && (s[0] == '-' || s[0] == '+') {
		i++
	}
	for ; i < len(s); i++ {
		if digit := s[i] - '0'; digit <= 9 {
			ok = true
			if d.digits > 0 || digit > 0 {
				d.digits++
			}
			d.significand = 10*d.significand + uint64(digit)
		} else if s[i] == mark && !d.hasMark {
			d.hasMark, d.places = true, -i-1
		} else {
			break
		}
	}
	if d.hasMark {
		d.places += i
	}
	if i == len(s) || !ok {
		return d, ok
	}
	if s[i]|0x20 != 'e' {
		return d, false
	}
	d.exponent, ok = scanExponent(s[i+1:])
	return d, ok
}

func scanExponent(s []byte) (exponent int, ok bool) {
	negative := len(s) > 0 && s[0] == '-'
	if negative || len(s) > 0 && s[0] == '+' {
		s = s[1:]
	}
	for _, b := range s {
		if b-'0' > 9 {
			return 0, false
		}
		exponent = min(10*exponent+int(b-'0'), ceiling+1)
	}
	if negative {
		exponent = -exponent
	}
	return exponent, len(s) > 0
}

// parse returns the number in a cell, which may be NaN or infinite if it is spelled so.
func (p *numberParser) parse(cell []byte) (number, error) {
	if len(cell) == 1 && cell[0]-'0' <= 9 { // indicators and counts have the most cells for their bytes
		p.printed.include(1, 0)
		return number{value: float64(cell[0] - '0')}, nil
	}
	if d, ok := scanDecimal(cell, p.mark); ok {
		p.markOpen = p.markOpen && !d.hasMark
		return p.fromDecimal(cell, d)
	}
	return p.parseSpelling(cell)
}

// finite is parse, but refuses NaN and ±Inf unless they are allowed. Where NaN is, a gap is one.
func (p *numberParser) finite(cell []byte) (number, error) {
	x, err := p.parse(cell)
	switch {
	case err != nil && (p.DropMissing || p.AllowNonFinite) && isGap(cell):
		return number{value: math.NaN()}, nil
	case err == nil && !x.finite() && p.refuses(x.value):
		err = notFinite(x.value)
	}
	return x, err
}

func (p *Printed) include(digits, places int) {
	p.Digits = max(p.Digits, digits)
	p.Places = max(p.Places, places)
}

// includeExact is include for a number that lost nothing in being written, as a fraction or in hexadecimal.
func (p *Printed) includeExact() {
	const float64Digits, float64Places = 17, 324
	p.include(float64Digits, float64Places)
}

// hasLongNumber says whether a line has a number with more digits than the 19 of numpy.savetxt.
func hasLongNumber(l line) bool {
	digits := 0
	for _, b := range l.text {
		switch {
		case b == '.' || b == '0' && digits == 0:
		case b-'0' <= 9:
			digits++
		default:
			digits = 0
		}
		if digits > 19 {
			return true
		}
	}
	return false
}

// entry is finite for the formats that drop columns after reading, where checkEntries has the last word.
func (p *numberParser) entry(cell []byte) (number, error) {
	if len(p.Drop)+len(p.Keep) > 0 && !p.DropMissing {
		return p.parse(cell)
	}
	return p.finite(cell)
}

func (p *numberParser) fromDecimal(text []byte, d decimal) (number, error) {
	p.printed.include(d.digits, d.places-d.exponent)
	if err := p.checkSize(text, max(d.digits, d.places), d.exponent); err != nil {
		return number{}, err
	}
	// Both operands are float64 values here, so that one operation rounds correctly.
	if power := d.exponent - d.places; d.digits <= 15 && -22 <= power && power <= 0 && (power == 0 || !p.Exact) {
		x := float64(d.significand) / math.Pow10(-power)
		if text[0] == '-' {
			x = -x
		}
		return number{value: x}, nil
	}
	var scratch [32]byte // keeps an ordinary number off the heap
	plain := append(scratch[:0], text...)
	if p.mark == ',' && d.hasMark {
		plain[bytes.IndexByte(plain, ',')] = '.'
	}
	if !p.Exact && len(plain) <= len(scratch) {
		if x, err := strconv.ParseFloat(string(plain), 64); err == nil && (x != 0 || d.digits == 0) {
			return number{value: x}, nil
		}
	}
	return p.fromPlain(string(plain), d.digits > 0)
}

// fromPlain converts a decimal or hexadecimal number, or a fraction, whose size has been checked.
func (p *numberParser) fromPlain(text string, nonzero bool) (number, error) {
	value, err := strconv.ParseFloat(text, 64)
	x := number{value: value}
	// strconv misplaces the point after 800 digits, and does not read fractions.
	if p.Exact && nonzero && err == nil || len(text) > 700 || errors.Is(err, strconv.ErrSyntax) {
		q, err := precision.ParseExact(text)
		if err != nil {
			return x, err
		}
		x = rounded(q, p.Exact)
	}
	if !x.finite() {
		return x, overflow(text)
	}
	if x.value == 0 && nonzero {
		p.warnUnderflow(text)
	}
	return x, nil
}

func (p *numberParser) checkSize(text []byte, digits, exponent int) error {
	switch limits := &p.Limits; {
	case digits > limits.Digits:
		return fmt.Errorf("%s has %d digits, past the limit of %d; raise it with --max-input-digits", quote(text),
			digits, limits.Digits)
	case exponent > limits.Exponent:
		return fmt.Errorf("%s overflows float64, and its exponent is past the limit of %d (--max-exponent); "+
			"rescale the data", quote(text), limits.Exponent)
	case -exponent > limits.Exponent:
		return fmt.Errorf("the exponent of %s is past the limit of ±%d; raise it with --max-exponent", quote(text),
			limits.Exponent)
	}
	return nil
}

func overflow(text string) error {
	return fmt.Errorf("%s overflows to Inf: the limit of float64 is 1.8e308; rescale the data", quote(text))
}

func (r *reader) warnUnderflow(text string) {
	r.warn("a nonzero entry, first %s, underflows to 0 in float64, whose smallest number is 5e-324", quote(text))
}
