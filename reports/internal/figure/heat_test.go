package figure

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

// heatExample has a diagonal that cancels, and one blank entry.
func heatExample(rows, cols int) Figure {
	h := &HeatMap{Rows: rows, Cols: cols, Most: 16}
	for k := range rows * cols {
		h.Digits = append(h.Digits, 1+4*math.Log(1+math.Abs(float64(k/cols-k%cols))))
	}
	if len(h.Digits) > 2 {
		h.Digits[2] = math.NaN()
	}
	name := fmt.Sprintf("heat-%d-%d", rows, cols)
	return Figure{Name: name, Title: "Correct digits of C", X: Axis{Label: "column"}, Y: Axis{Label: "row"}, Heat: h}
}

func TestHeatMapShowsOneBadEntryAmongMany(t *testing.T) {
	const n = 500
	h := &HeatMap{Rows: n, Cols: n, Digits: slices.Repeat([]float64{math.Inf(1)}, n*n), Most: 16}
	h.Digits[n*n-2] = math.NaN()
	darkest := h.color(0)
	paint := fmt.Sprintf("fill:#%02X%02X%02X", darkest.R, darkest.G, darkest.B)
	// The scale has the colour once.
	for digits, want := range map[float64]int{0.99: 2, 1: 1} {
		h.Digits[n*n-1] = digits
		svg, err := Figure{Heat: h}.Inline()
		if got := strings.Count(string(svg), paint); err != nil || got != want || len(svg) > 300_000 {
			t.Errorf("with %g digits: %d darkest paths in %d bytes (%v), want %d", digits, got, len(svg), err, want)
		}
	}
}
