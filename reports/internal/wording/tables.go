package wording

import (
	"slices"
	"strconv"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/lists"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/verify"
)

// DigitsCell shows correct digits, marked if there are fewer than trusted.
func DigitsCell(digits, trusted verify.Number) doc.Cell {
	c := doc.Cell{Text: number.DigitsText(digits)}
	if digits < trusted {
		c.Tone = doc.Bad
	}
	return c
}

// Measure is a column of a table that has a row for each index.
type Measure struct {
	doc.Column
	Cell func(i int) doc.Cell
}

// IndexTable has a row for each of the indices, numbered from 1, and a column for each measure.
func IndexTable(title, legend string, indices []int, measures []Measure) doc.Table {
	t := doc.Table{Title: title, Legend: legend, Keys: 2, Columns: []doc.Column{{Name: "#"}}}
	for _, m := range measures {
		t.Columns = append(t.Columns, m.Column)
	}
	for _, i := range indices {
		row := doc.Cells(strconv.Itoa(i + 1))
		for _, m := range measures {
			row = append(row, m.Cell(i))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// Filled drops the measures that have nothing to show at any of the indices.
func Filled(measures []Measure, indices []int) []Measure {
	return slices.DeleteFunc(measures, func(m Measure) bool {
		return !slices.ContainsFunc(indices, func(i int) bool { return m.Cell(i).Text != number.Absent })
	})
}

// Enclosures is a column of true values, each to at most the given digits.
func Enclosures(name string, values []verify.Enclosure, digits int) Measure {
	return Measure{doc.Column{Name: name}, func(i int) doc.Cell {
		return doc.Cell{Text: number.Truth(lists.At(values, i, verify.Enclosure{}), digits)}
	}}
}
