package sums

// The sums as text, which docs/tall.md specifies. Equal sums have equal text.

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"strconv"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
)

// Every sum of at most 2⁵³ products of float64 numbers is a multiple of 2^−mostExp, and
// less than 2^mostExp.
const mostExp = 2 * 1074

// Text returns the layout as a line of JSON, and then the lower triangle of the products.
func (s *Sums) Text() ([]byte, error) {
	text, err := json.Marshal(s.Layout)
	if err != nil {
		return nil, err
	}
	entry, exp := s.Products.Integers()
	var z big.Int
	for i := range s.order() {
		separator := byte('\n')
		for j := range i + 1 {
			text = appendNumber(append(text, separator), entry(&z, i, j), exp)
			separator = ' '
		}
	}
	return append(text, '\n'), nil
}

// appendNumber writes z·2^exp as 0, or as an odd integer in hexadecimal with its exponent.
// It overwrites z.
func appendNumber(text []byte, z *big.Int, exp int) []byte {
	if z.Sign() == 0 {
		return append(text, '0')
	}
	zeros := z.TrailingZeroBits()
	text = append(z.Rsh(z, zeros).Append(text, 16), 'p')
	return strconv.AppendInt(text, int64(exp)+int64(zeros), 10)
}

func parseNumber(text []byte) (x precision.Ball, ok bool) {
	if string(text) == "0" {
		return x, true
	}
	digits, power, _ := bytes.Cut(text, []byte("p"))
	exp, err := strconv.Atoi(string(power))
	if err != nil || exp < -mostExp || exp > mostExp || len(digits) > mostExp {
		return x, false
	}
	z, ok := new(big.Int).SetString(string(digits), 16)
	if !ok || z.BitLen()+exp > mostExp {
		return x, false
	}
	return precision.FromInt(z, exp), true
}

// Parse reads what [Sums.Text] wrote.
func Parse(text []byte) (*Sums, error) {
	lines := bytes.Split(bytes.TrimSuffix(text, []byte("\n")), []byte("\n"))
	s := new(Sums)
	if err := json.Unmarshal(lines[0], &s.Layout); err != nil {
		return nil, errors.New("the line that describes the columns is not valid")
	}
	lines = lines[1:]
	if err := s.check(len(lines)); err != nil {
		return nil, err
	}
	var triangle [][]precision.Ball
	for i, line := range lines {
		var row []precision.Ball
		for field := range bytes.FieldsSeq(line) {
			x, ok := parseNumber(field)
			if !ok {
				return nil, fmt.Errorf("entry %d of row %d of the sums is no sum of float64 products", len(row)+1, i+1)
			}
			row = append(row, x)
		}
		if len(row) != i+1 {
			return nil, fmt.Errorf("row %d of the sums has %d entries", i+1, len(row))
		}
		triangle = append(triangle, row)
	}
	s.Products = linalg.FromBalls(s.order(), s.order(), linalg.Exact, func(i, j int) precision.Ball {
		return triangle[max(i, j)][min(i, j)]
	})
	return s, s.checkProducts()
}

// check says whether a layout is one that can go with so many rows of products.
func (l Layout) check(order int) error {
	fits := func(names []string, count int) bool { return names == nil || len(names) == count }
	switch {
	case l.Rows < 1 || l.Rows > mostRows || l.Cols < 1 || l.Cols > order || l.Targets < 0 || l.order() != order:
		return fmt.Errorf("%d rows of sums do not fit a table of %d rows, %d columns and %d targets",
			order, l.Rows, l.Cols, l.Targets)
	case !fits(l.Names, l.Cols) || !fits(l.TargetNames, l.Targets):
		return errors.New("the names do not fit the columns")
	case l.Format != "" && !l.Format.Known():
		return fmt.Errorf("there is no precision %q", l.Format)
	}
	return nil
}

// checkProducts makes the cheap tests that the sums of any rows pass.
func (s *Sums) checkProducts() error {
	if !s.Products.At(0, 0).Sub(precision.FromInt64(int64(s.Rows)), 2*mostExp).IsZero() {
		return fmt.Errorf("the first sum is not the number of rows, %d", s.Rows)
	}
	for j := range s.Cols + s.Targets {
		if s.Scatter(j).Sign() < 0 {
			return fmt.Errorf("the sums give column %d a negative variance", j+1)
		}
	}
	return nil
}
