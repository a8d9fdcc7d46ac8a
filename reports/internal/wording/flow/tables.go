package flow

import (
	"math"
	"slices"
	"strconv"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/lists"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/wording"
	"github.com/truedigits/truedigits/verify"
)

func (t trajectory) untilCell(until *verify.Time) doc.Cell {
	switch {
	case t.throughout(until):
		return doc.Cell{Text: "last time", Tone: doc.Good}
	case until == nil:
		return doc.Cell{Text: "never", Tone: doc.Bad}
	}
	return doc.Cell{Text: timeText(*until), Tone: doc.Bad}
}

func (t trajectory) summary(routes []verify.TrajectoryRoute) doc.Table {
	s := doc.Table{
		Title: "Routes",
		Legend: "Trusted until: the latest time up to which the coefficients, or the test error, have " +
			number.CorrectDigits(t.TrustDigits) +
			" at every time that was evaluated. Digits: the coefficients' correct digits, in the 2-norm.",
		Columns: []doc.Column{
			{
				Name:  "route",
				Words: true,
			},
			{Group: "trusted until", Name: "coefficients"},
			{Group: "trusted until", Name: "test error"},
			{Group: "digits", Name: "fewest"},
			{Group: "digits", Name: "final"},
			{Name: "λ ≤ 0"},
		},
		Keys: 1,
	}
	final := t.inTimeOrder()[len(t.Reference.Times)-1]
	for _, r := range routes {
		test, fewest := doc.Cell{Text: number.Absent}, verify.Number(math.Inf(1))
		if t.Stopping != nil {
			test = t.untilCell(r.TestTrustedUntil)
		}
		for _, p := range r.Times {
			fewest = min(fewest, p.Digits)
		}
		s.Rows = append(s.Rows, []doc.Cell{
			{Text: r.Name},
			t.untilCell(r.TrustedUntil),
			test,
			wording.DigitsCell(fewest, t.TrustDigits),
			t.pointDigits(r.Times[final]),
			{Text: strconv.Itoa(r.NonPositive)},
		})
	}
	return s
}

func (t trajectory) pointDigits(p verify.PointError) doc.Cell {
	if p.Overflow {
		return doc.Cell{Text: "overflow", Tone: doc.Bad}
	}
	return wording.DigitsCell(p.Digits, t.TrustDigits)
}

// tellingTimes picks the rows of the sample: the ends, the best time, the end of
// the plateau, where routes first fail, and then times spread between.
func (t trajectory) tellingTimes() []int {
	const rows = 6
	order := t.inTimeOrder()
	if len(order) <= rows+3 {
		return order
	}
	position := func(time verify.Time) int {
		return slices.IndexFunc(order, func(k int) bool { return t.Reference.Times[k].Time == time })
	}
	last := len(order) - 1
	wanted := []int{0, last}
	if s := t.Stopping; s != nil {
		wanted = append(wanted, position(s.BestTime), position(s.PlateauUntil))
	}
	for _, r := range t.Shown {
		if r.TrustedUntil != nil {
			wanted = append(wanted, position(*r.TrustedUntil)+1)
		}
	}
	var picked []int
	for _, i := range append(wanted, last/5, 4*last/5, 3*last/5, 2*last/5, last/10) {
		if i >= 0 && i <= last && len(picked) < rows && !slices.Contains(picked, i) {
			picked = append(picked, i)
		}
	}
	slices.Sort(picked)
	return lists.Pick(order, picked)
}

// timeTable has a row for each listed time.
func (t trajectory) timeTable(title, legend string, indices []int, measures []wording.Measure) doc.Table {
	s := wording.IndexTable(title, legend, indices, measures)
	s.Columns[0].Name = t.clock()
	for row, k := range indices {
		s.Rows[row][0].Text = timeText(t.Reference.Times[k].Time)
	}
	return s
}

// trueMeasures are the columns of the reference.
func (t trajectory) trueMeasures(digits int) []wording.Measure {
	of := func(name string, get func(verify.TrajectoryPoint) verify.Enclosure) wording.Measure {
		return wording.Measure{
			Column: doc.Column{Group: "true", Name: name},
			Cell:   func(k int) doc.Cell { return doc.Cell{Text: number.Truth(get(t.Reference.Times[k]), digits)} },
		}
	}
	return []wording.Measure{
		of("‖a‖", func(p verify.TrajectoryPoint) verify.Enclosure { return p.Norm }),
		of("train error", func(p verify.TrajectoryPoint) verify.Enclosure { return p.TrainError }),
		of("test error", testErrorOf),
		{
			Column: doc.Column{Name: "cut-off"},
			Cell:   func(k int) doc.Cell { return doc.Cell{Text: number.Rough(t.Reference.Times[k].CutError)} },
		},
	}
}

const pathLegend = "Errors are mean squared residuals. Digits are those of the coefficients, in the 2-norm. " +
	"Cut-off, if shown, is the relative error that dropping singular values alone makes."

func (t trajectory) sample() doc.Table {
	indices, measures := t.tellingTimes(), t.trueMeasures(4)
	for _, r := range t.Shown {
		measures = append(measures, wording.Measure{
			Column: doc.Column{Group: "digits", Name: r.Name},
			Cell:   func(k int) doc.Cell { return t.pointDigits(r.Times[k]) },
		})
	}
	return t.timeTable("The path at chosen times", pathLegend, indices, wording.Filled(measures, indices))
}

func (t trajectory) full() []doc.Table {
	indices := t.inTimeOrder()
	tables := []doc.Table{
		t.timeTable("The true path", pathLegend, indices, wording.Filled(t.trueMeasures(17), indices)),
	}
	for _, r := range t.Answered {
		shown := func(name string, show func(verify.PointError) string) wording.Measure {
			return wording.Measure{
				Column: doc.Column{Name: name},
				Cell:   func(k int) doc.Cell { return doc.Cell{Text: show(r.Times[k])} },
			}
		}
		tables = append(tables, t.timeTable(
			"Route "+r.Name,
			"Error is ‖â − a‖/‖a‖; rounding, if shown, is the same against the true path under the cut-off.",
			indices,
			wording.Filled([]wording.Measure{
				{Column: doc.Column{Name: "digits"}, Cell: func(k int) doc.Cell { return t.pointDigits(r.Times[k]) }},
				shown("error", func(p verify.PointError) string { return number.Rough(p.RelError) }),
				shown("rounding", func(p verify.PointError) string { return number.Rough(p.RoundingError) }),
				shown("‖â‖", func(p verify.PointError) string { return number.Computed(p.Norm) }),
				shown("train error", func(p verify.PointError) string { return number.Computed(p.TrainError) }),
				shown("test error", func(p verify.PointError) string { return number.Computed(p.TestError) }),
				{
					Column: doc.Column{Name: "its digits"},
					Cell:   func(k int) doc.Cell { return wording.DigitsCell(r.Times[k].TestDigits, t.TrustDigits) },
				},
			}, indices),
		))
	}
	return tables
}
