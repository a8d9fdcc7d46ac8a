package comparison

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/lists"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/wording"
	"github.com/truedigits/truedigits/verify"
)

// The digits with which true values are printed on one screen, and in full.
const (
	sampleDigits = 8
	fullDigits   = 20
)

// summary has a row for each array of each route.
func (c comparison) summary(routes []verify.ComparisonRoute) doc.Table {
	t := doc.Table{
		Legend: fmt.Sprintf("The correct digits of each array's worst and median entry, how many entries have %s, and "+
			"the relative error of the whole array. A backward error of up to the limit is that of a sound algorithm.",
			number.CorrectDigits(c.TrustDigits)),
		Keys: 2,
		Columns: []doc.Column{
			{Name: "route", Words: true}, {Name: "array", Words: true},
			{Group: "correct digits", Name: "worst"}, {Group: "correct digits", Name: "median"},
			{Name: "trusted"}, {Name: "norm error"},
			{Group: "backward in ε", Name: "error"}, {Group: "backward in ε", Name: "limit"},
		},
	}
	for _, r := range routes {
		backward := doc.Cells(number.Rough(r.BackwardError), number.Rough(r.StableLimit))
		if r.BackwardError > r.StableLimit {
			backward[0].Tone = doc.Bad
		}
		name := r.Name
		for _, a := range r.Arrays {
			rows, cols := dimsOf(truthOf(c.Comparison, a.Name))
			t.Rows = append(t.Rows, slices.Concat(
				doc.Cells(name, a.Name),
				[]doc.Cell{wording.DigitsCell(a.Digits, c.TrustDigits), wording.DigitsCell(a.MedianDigits, c.TrustDigits)},
				doc.Cells(fmt.Sprintf("%d/%d", a.Trusted, rows*cols), number.Rough(a.NormwiseError)),
				backward,
			))
			name, backward = "", doc.Cells("", "")
		}
	}
	return t
}

// sample has, the worst entry of each route, or else the first entries of each array.
func (c comparison) sample() doc.Table {
	const first = 3
	t := c.entryTable("", c.shown)
	byDigits := func(a, b verify.ArrayErrors) int { return cmp.Compare(a.Digits, b.Digits) }
	for _, truth := range c.Reference.Arrays {
		var indices []int
		for _, r := range c.shown {
			if a := slices.MinFunc(r.Arrays, byDigits); a.Name == truth.Name {
				indices = append(indices, a.Worst)
			}
		}
		if len(c.shown) == 0 {
			indices = lists.UpTo(min(first, len(truth.Entries)))
		}
		slices.Sort(indices)
		for _, k := range slices.Compact(indices) {
			t.Rows = append(t.Rows, c.entryRow(truth, k, c.shown, sampleDigits))
		}
	}
	if len(c.shown) > 0 {
		t.Columns[0].Name = "worst entry"
	}
	return t
}

// full has every route, and every entry that the findings list.
func (c comparison) full() []doc.Table {
	var tables []doc.Table
	if len(c.shown) < len(c.measured) {
		all := c.summary(c.measured)
		all.Title = "Beside the built-in routes"
		tables = append(tables, all)
	}
	for _, truth := range c.Reference.Arrays {
		title := truth.Name
		if rows, cols := dimsOf(truth); len(truth.Entries) < rows*cols {
			title += fmt.Sprintf(": %d of its %d entries; --save-reference writes them all", len(truth.Entries), rows*cols)
		}
		t := c.entryTable(title, c.measured)
		for k := range truth.Entries {
			t.Rows = append(t.Rows, c.entryRow(truth, k, c.measured, fullDigits))
		}
		tables = append(tables, t)
	}
	return tables
}

func (c comparison) entryTable(title string, routes []verify.ComparisonRoute) doc.Table {
	t := doc.Table{
		Title: title, Legend: "Entries count from 1. One that is truly zero is judged against the largest.", Keys: 2,
		Columns: []doc.Column{{Name: "entry", Words: true}, {Name: "true value"}},
	}
	for _, r := range routes {
		t.Columns = append(t.Columns, doc.Column{Group: r.Name, Name: "value"}, doc.Column{Group: r.Name, Name: "digits"})
	}
	return t
}

func (c comparison) entryRow(truth verify.TrueArray, k int, routes []verify.ComparisonRoute, digits int) []doc.Cell {
	entry := truth.Entries[k]
	text := number.Truth(entry.Enclosure, digits)
	if entry.Imag != nil {
		text = complexText(text, number.Truth(*entry.Imag, digits))
	}
	row := doc.Cells(entryName(truth, k), text)
	for _, r := range routes {
		a := errorsOf(r, truth.Name)
		if a == nil {
			row = append(row, doc.Cells(number.Absent, number.Absent)...)
			continue
		}
		e := a.Entries[k]
		value := number.Computed(e.Value)
		if e.Imag != nil {
			value = complexText(value, number.Computed(*e.Imag))
		}
		row = append(row, doc.Cell{Text: value}, wording.DigitsCell(e.Digits, c.TrustDigits))
	}
	return row
}

func complexText(real, imag string) string {
	if !strings.HasPrefix(imag, "-") {
		imag = "+" + imag
	}
	return real + imag + "i"
}
