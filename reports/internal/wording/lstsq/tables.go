package lstsq

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/lists"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/wording"
	"github.com/truedigits/truedigits/verify"
)

func (f fit) summary(routes []verify.FitRoute) doc.Table {
	t := doc.Table{
		Title: "Routes",
		Legend: "Trusted: the coefficients that have " + number.CorrectDigits(f.TrustDigits) + ". Digits: those of the worst " +
			"coefficient, of all together in the 2-norm, and of the worst standard error. " +
			"The backward error stays small in a stable route.",
		Columns: []doc.Column{
			{Name: "route", Words: true}, {Name: "trusted"}, {Group: "digits", Name: "worst"}, {Group: "digits", Name: "2-norm"},
		},
		Keys: 1,
	}
	hasErrors := slices.ContainsFunc(routes, func(r verify.FitRoute) bool { return r.StdErr != nil })
	if hasErrors {
		t.Columns = append(t.Columns, doc.Column{Group: "digits", Name: "std. error"})
	}
	t.Columns = append(t.Columns, doc.Column{Name: "backward error in ε"})
	for _, r := range routes {
		row := append(doc.Cells(r.Name, fmt.Sprintf("%d of %d", r.TrustedValues, checked(r))),
			wording.DigitsCell(fewest(r.Values), f.TrustDigits),
			wording.DigitsCell(number.DigitsOf(r.RelError), f.TrustDigits))
		if hasErrors {
			row = append(row, wording.DigitsCell(fewest(r.StdErr), f.TrustDigits))
		}
		t.Rows = append(t.Rows, append(row, doc.Cell{Text: number.Rough(r.BackwardError)}))
	}
	return t
}

// byName has a row for each listed coefficient.
func (f fit) byName(title, legend string, indices []int, measures []wording.Measure) doc.Table {
	t := wording.IndexTable(title, legend, indices, wording.Filled(measures, indices))
	t.Columns[0] = doc.Column{Name: "coefficient", Words: true}
	for row, j := range indices {
		t.Rows[row][0].Text = f.Names[j]
	}
	return t
}

func (f fit) digitMeasures(routes []verify.FitRoute) []wording.Measure {
	var measures []wording.Measure
	for _, r := range routes {
		measures = append(measures, wording.Measure{
			Column: doc.Column{Group: "correct digits", Name: r.Name},
			Cell:   func(j int) doc.Cell { return wording.DigitsCell(r.Values[j].Digits, f.TrustDigits) },
		})
	}
	if len(routes) < len(f.Answered) {
		return measures
	}
	return append(measures,
		wording.Measure{Column: doc.Column{Group: "correct digits", Name: "if stored"}, Cell: func(j int) doc.Cell {
			return wording.DigitsCell(lists.At(f.RoundedDigits, j, number.Undefined), f.TrustDigits)
		}})
}

const fitLegend = "A coefficient that is zero is judged against the largest. If stored, where shown, is what is left " +
	"once the input is rounded for the routes, even if nothing else is."

// sample shows all coefficients if they are few, and otherwise the weakest.
func (f fit) sample() doc.Table {
	const rows = 12
	title, indices := "Coefficients", lists.UpTo(len(f.Names))
	if len(indices) > rows {
		total := func(j int) (digits verify.Number) {
			for _, r := range f.Shown {
				digits += r.Values[j].Digits
			}
			return digits
		}
		slices.SortStableFunc(indices, func(i, j int) int { return cmp.Compare(total(i), total(j)) })
		title, indices = fmt.Sprintf("The %d least accurate of %d coefficients", rows/2, len(indices)),
			slices.Sorted(slices.Values(indices[:rows/2]))
	}
	truths := []wording.Measure{
		wording.Enclosures("true value", f.Reference.Values, 10),
		wording.Enclosures("std. error", f.trueStatistic(stdErrOf), 4),
	}
	return f.byName(title, fitLegend, indices, append(truths, f.digitMeasures(f.Shown)...))
}

// statistics has no rows if there are no standard errors.
func (f fit) statistics() doc.Table {
	stderr := f.trueStatistic(stdErrOf)
	measures := []wording.Measure{
		wording.Enclosures("true standard error", stderr, 17),
		wording.Enclosures("true t value", f.trueStatistic(tValuesOf), 10),
	}
	for _, r := range f.Answered {
		measures = append(measures, wording.Measure{
			Column: doc.Column{Group: "correct digits", Name: r.Name},
			Cell: func(j int) doc.Cell {
				return wording.DigitsCell(lists.At(r.StdErr, j, verify.CoefficientError{Digits: number.Undefined}).Digits, f.TrustDigits)
			},
		})
	}
	const legend = "The digits are those of the standard errors. The route normal takes them from (XᵀX)⁻¹, and qr from R⁻¹."
	return f.byName("Standard errors", legend, lists.UpTo(len(stderr)), measures)
}

func (f fit) full() []doc.Table {
	all, values := lists.UpTo(len(f.Names)), []wording.Measure{wording.Enclosures("true value", f.Reference.Values, 17)}
	for _, r := range f.Answered {
		values = append(values, wording.Measure{
			Column: doc.Column{Name: r.Name},
			Cell:   func(j int) doc.Cell { return doc.Cell{Text: number.Format(r.Values[j].Value, 'e', 16)} },
		})
	}
	tables := []doc.Table{f.byName("Values", "", all, values)}
	if len(f.Answered) > 0 {
		tables = append(tables, f.byName("Correct digits", fitLegend, all, f.digitMeasures(f.Answered)))
	}
	if t := f.statistics(); len(t.Rows) > 0 {
		tables = append(tables, t)
	}
	for _, c := range f.Cutoffs {
		directions := doc.Table{
			Title:  "Directions dropped by " + cutoffName(c),
			Legend: "The largest entries of each unit vector, and the true solution's component along it.",
			Columns: []doc.Column{
				{Name: "#"},
				{Name: "σ/σ₁"},
				{Name: "component"},
				{Name: "direction", Words: true},
			},
			Keys: 1,
		}
		for _, d := range c.Directions {
			directions.Rows = append(directions.Rows,
				doc.Cells(fmt.Sprint(d.Index), number.Power(d.Log10Ratio), number.ThreeDigits(d.Coefficient),
					directionText(d)))
		}
		tables = append(tables, directions, f.byName(
			"Exact solution under "+cutoffName(c),
			"",
			all,
			[]wording.Measure{
				wording.Enclosures("true value", f.Reference.Values, 10),
				wording.Enclosures("after the cut-off", c.Values, 10),
			},
		))
	}
	return tables
}
