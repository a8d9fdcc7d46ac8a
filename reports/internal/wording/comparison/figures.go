package comparison

import (
	"fmt"
	"math"
	"strings"

	"github.com/truedigits/truedigits/reports/internal/figure"
	"github.com/truedigits/truedigits/reports/internal/wording"
	"github.com/truedigits/truedigits/verify"
)

// figures show where the error lies: a map of each matrix, and a line for each vector.
func (c comparison) figures() []figure.Figure {
	var figures []figure.Figure
	for _, truth := range c.Reference.Arrays {
		rows, cols := dimsOf(truth)
		if min(rows, cols) == 1 {
			if line := c.lines(truth); max(rows, cols) > 1 && len(line.Series) > 0 {
				figures = append(figures, line)
			}
			continue
		}
		for _, r := range c.shown {
			if a := errorsOf(r, truth.Name); a != nil {
				figures = append(figures, heatMap(truth, r, a.Grid))
			}
		}
	}
	return figures
}

// fileStem joins names, which may come from a saved report, into one that is safe for a file.
func fileStem(names ...string) string {
	unsafe := func(r rune) bool { return !('a' <= r && r <= 'z' || '0' <= r && r <= '9') }
	return strings.Join(strings.FieldsFunc(strings.ToLower(strings.Join(names, "-")), unsafe), "-")
}

// axis names the rows or the columns, which may be drawn in blocks.
func axis(name string, length, blocks int) figure.Axis {
	if blocks < length {
		name = fmt.Sprintf("block of about %.3g %ss", float64(length)/float64(blocks), name)
	}
	return figure.Axis{Label: name, Whole: true}
}

func mostDigits(p verify.Precision) int { return int(math.Ceil(-math.Log10(p.Epsilon()))) }

func heatMap(truth verify.TrueArray, r verify.ComparisonRoute, grid [][]verify.Number) figure.Figure {
	heat := &figure.HeatMap{Rows: len(grid), Cols: len(grid[0]), Most: mostDigits(r.Precision)}
	for _, row := range grid {
		for _, digits := range row {
			heat.Digits = append(heat.Digits, float64(digits))
		}
	}
	rows, cols := dimsOf(truth)
	return figure.Figure{
		Name: fileStem(truth.Name, r.Name), Title: fmt.Sprintf("Correct digits of %s: %s", truth.Name, r.Name),
		Caption: "The matrix as it is written. Darker entries have fewer correct digits, and a block shows its worst entry.",
		X:       axis("column", cols, heat.Cols), Y: axis("row", rows, heat.Rows), Heat: heat,
	}
}

func (c comparison) lines(truth verify.TrueArray) figure.Figure {
	f := figure.Figure{
		Name: fileStem(truth.Name, "digits"), Title: "Correct digits of " + truth.Name,
		Caption: "Each entry, or the worst of each block. Higher is better.", Y: wording.DigitsAxis,
		Rules: []figure.Rule{{Label: "trusted", At: figure.Of(c.TrustDigits)}},
	}
	rows, cols := dimsOf(truth)
	for k, r := range c.shown {
		a := errorsOf(r, truth.Name)
		if a == nil {
			continue
		}
		var digits []verify.Number
		for _, row := range a.Grid {
			digits = append(digits, row...)
		}
		most := verify.Number(mostDigits(r.Precision) + 1)
		points := wording.ByIndex(digits, func(d verify.Number) figure.Value { return wording.Measured(min(d, most)) })
		f.X = axis("row", rows*cols, len(digits))
		f.Series = append(f.Series, figure.Series{Name: r.Name, Style: figure.LineMarkers, Color: figure.Color(k + 1), Points: points})
	}
	return f
}
