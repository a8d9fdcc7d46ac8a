package spectrum

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/lists"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/wording"
	"github.com/truedigits/truedigits/reports/internal/words"
	"github.com/truedigits/truedigits/verify"
)

func (s spectrum) summary() doc.Table {
	t := doc.Table{
		Title: "Routes",
		Legend: "Trusted: the leading ones with " + number.CorrectDigits(s.TrustDigits) + ". Wrong: over 10% or 26° off. " +
			"Error in ε: roundings from an exact answer; if stable, at most hundreds.",
		KeepLegend: true,
		Columns: []doc.Column{
			{Name: "route", Words: true},
			{Group: "trusted", Name: "values"}, {Group: "trusted", Name: "+vectors"},
			{Group: "first wrong", Name: "value"}, {Group: "first wrong", Name: "vector"},
			{Group: "error in ε", Name: "backward"}, {Group: "error in ε", Name: "orthogonal"},
		},
		Keys: 1,
	}
	for _, r := range s.Shown {
		position := func(j int) string {
			if j < 0 {
				return "none"
			}
			return "#" + strconv.Itoa(place(r, j)+1)
		}
		components, vector := number.Absent, number.Absent
		if hasVectors(r) {
			components, vector = strconv.Itoa(r.TrustedComponents), position(firstWrongVector(r))
		}
		t.Rows = append(t.Rows, doc.Cells(r.Name, strconv.Itoa(r.TrustedValues), components,
			position(firstWrongValue(r)), vector, number.Rough(r.BackwardError), number.Rough(r.Orthogonality)))
	}
	return t
}

func (s spectrum) trueValues(digits int) wording.Measure {
	return wording.Enclosures("true "+s.symbol(), s.Reference.Values, digits)
}

func (s spectrum) share() wording.Measure {
	return wording.Measure{Column: doc.Column{Name: "variance"}, Cell: func(i int) doc.Cell {
		percent := 100 * lists.At(s.Reference.ExplainedRatio, i, number.Undefined)
		switch {
		case !percent.Defined():
			return doc.Cell{Text: number.Absent}
		case percent >= 0.1:
			return doc.Cell{Text: number.Format(percent, 'f', 1) + "%"}
		}
		return doc.Cell{Text: number.Rough(percent) + "%"}
	}}
}

// routeMeasure shows something of each component that r has.
func routeMeasure(
	r verify.SpectrumRoute,
	group, name string,
	show func(verify.ComponentError) doc.Cell,
) wording.Measure {
	return wording.Measure{Column: doc.Column{Group: group, Name: name}, Cell: func(i int) doc.Cell {
		c, found := componentAt(r, i)
		if !found {
			return doc.Cell{Text: number.Absent}
		}
		return show(c)
	}}
}

func (s spectrum) valueDigits(c verify.ComponentError) doc.Cell {
	return wording.DigitsCell(c.Digits, s.TrustDigits)
}

func (s spectrum) vectorDigits(c verify.ComponentError) doc.Cell {
	return wording.DigitsCell(number.DigitsOf(c.ClusterSin), s.TrustDigits)
}

func predictedDigits(c verify.ComponentError) doc.Cell {
	return doc.Cell{Text: number.DigitsText(number.DigitsOf(c.PredictedRelError))}
}

const digitsLegend = "Correct digits are −log₁₀ of the relative error. Predicted: Martin's estimate of them, " +
	"not a bound. " +
	"Vector: −log₁₀ of the sine of the angle to the true vector, or to the subspace of values that are too close " +
	"to tell apart."

func (s spectrum) sample() doc.Table {
	indices := s.tellingIndices()
	measures := []wording.Measure{
		s.trueValues(number.ShownDigits),
		wording.Enclosures("√λ", s.Reference.Sigmas, 3),
		s.share(),
	}
	for _, r := range s.Shown {
		group := r.Name + " digits"
		predicted := "predicted"
		vector := "vector"
		if s.Judged && len(s.Shown) == 1 {
			group = "correct digits"
		} else if len(s.Shown) > 2 || len(s.Shown) == 2 && s.Audit != "svd" && s.Audit != "eig" {
			group = r.Name
			predicted = "pred"
			vector = "vec"
		}
		measures = append(measures, routeMeasure(r, group, "value", s.valueDigits))
		if !s.Judged {
			measures = append(measures, routeMeasure(r, group, predicted, predictedDigits))
		}
		measures = append(measures, routeMeasure(r, group, vector, s.vectorDigits))
	}
	return wording.IndexTable("Correct digits at chosen indices", digitsLegend, indices,
		wording.Filled(measures, indices))
}

// spreadOver picks at most count of some places, evenly, and counts them from 0.
func spreadOver(places []int, count int) []int {
	var indices []int
	for k := range count {
		indices = append(indices, places[k*(len(places)-1)/(count-1)]-1)
	}
	return slices.Compact(indices)
}

// tellingIndices picks the rows of the sample: the ends and where each route
// first fails, and then the middles of the widest gaps.
func (s spectrum) tellingIndices() []int {
	rows := 6
	if s.Audit == "kpca" { // whose headline takes more of the screen
		rows = 5
	}
	n := len(s.Reference.Values)
	if s.Judged && len(s.Shown) > 0 { // the rows are those of the first result
		if places := s.Shown[0].Indices; places != nil {
			return spreadOver(places, rows)
		}
		n = len(s.Shown[0].Values)
	}
	if n <= rows {
		return lists.UpTo(n)
	}
	indices := []int{0, n - 1}
	add := func(i int) {
		if i >= 0 && i < n && !slices.Contains(indices, i) {
			indices = append(indices, i)
		}
	}
	for _, r := range s.Shown {
		if lostSome(r) {
			add(place(r, r.TrustedComponents))
		} else {
			add(place(r, len(r.Values)-1))
		}
	}
	wanted := []int{slices.Index(s.Reference.Signs, "-")}
	for _, r := range s.Shown {
		wanted = append(wanted, place(r, firstWrongValue(r)))
	}
	for _, i := range wanted {
		if len(indices) < rows {
			add(i)
		}
	}
	slices.Sort(indices)
	for len(indices) < rows {
		widest := 1
		for k := 2; k < len(indices); k++ {
			if indices[k]-indices[k-1] > indices[widest]-indices[widest-1] {
				widest = k
			}
		}
		add((indices[widest-1] + indices[widest]) / 2)
		slices.Sort(indices)
	}
	return indices
}

func (s spectrum) full() []doc.Table {
	tables := []doc.Table{s.referenceTable()}
	for _, r := range s.Answered {
		size := func(group, name string, of func(verify.ComponentError) verify.Number) wording.Measure {
			return routeMeasure(r, group, name,
				func(c verify.ComponentError) doc.Cell { return doc.Cell{Text: number.Rough(of(c))} })
		}
		measures := []wording.Measure{
			routeMeasure(r, "", "computed",
				func(c verify.ComponentError) doc.Cell { return doc.Cell{Text: number.Computed(c.Value)} }),
			routeMeasure(r, "correct digits", "value", s.valueDigits),
			routeMeasure(r, "correct digits", "predicted", predictedDigits),
			routeMeasure(r, "correct digits", "vector", s.vectorDigits),
			size("error", "absolute", func(c verify.ComponentError) verify.Number { return c.AbsError }),
			size("error", "relative", func(c verify.ComponentError) verify.Number { return c.RelError }),
			size("vector error", "left sin", func(c verify.ComponentError) verify.Number { return c.LeftSin }),
			size("vector error", "right sin", func(c verify.ComponentError) verify.Number { return c.RightSin }),
			size("vector error", "sin", func(c verify.ComponentError) verify.Number { return c.Sin }),
			size("vector error", "scores", func(c verify.ComponentError) verify.Number { return c.ScoreError }),
		}
		for k, name := range []string{"input", "forming", "solver"} {
			measures = append(measures,
				size("error by cause", name, func(c verify.ComponentError) verify.Number { return stepErrors(c)[k] }))
		}
		indices := places(r)
		t := wording.IndexTable("Route "+r.Name, "", indices,
			append([]wording.Measure{s.trueValues(number.ShownDigits)}, wording.Filled(measures, indices)...))
		tables = append(tables, t)
	}
	if len(s.Answered) > 0 {
		tables[len(tables)-1].Legend = digitsLegend + " Error by cause: how far each step moved the value, " +
			"relative to the truth."
	}
	return tables
}

func (s spectrum) referenceTable() doc.Table {
	const digits = 12
	ref := s.Reference
	measures := []wording.Measure{
		wording.Enclosures("√λ", ref.Sigmas, digits),
		wording.Enclosures("explained variance", ref.ExplainedVariance, digits),
		s.share(),
		{
			Column: doc.Column{Name: "sign"},
			Cell:   func(i int) doc.Cell { return doc.Cell{Text: lists.At(ref.Signs, i, number.Absent)} },
		},
	}
	if r := s.Rounding; r != nil {
		rounding := []wording.Measure{
			wording.Enclosures("exact", r.Exact, number.ShownDigits),
			wording.Enclosures("stored", r.Stored, number.ShownDigits),
			{
				Column: doc.Column{Name: "moved by"},
				Cell: func(i int) doc.Cell {
					return doc.Cell{Text: number.Rough(lists.At(r.RelErrors, i,
						number.Undefined))}
				},
			},
		}
		for _, m := range rounding {
			m.Group = "input in " + string(s.Precision)
			measures = append(measures, m)
		}
	}
	indices := lists.UpTo(len(ref.Values))
	return wording.IndexTable("Reference", "JSON and CSV have every proved digit.", indices,
		append([]wording.Measure{s.trueValues(digits)}, wording.Filled(measures, indices)...))
}

func (s spectrum) remedies() doc.Table {
	t := doc.Table{
		Title:   "Changes that were run on this input",
		Columns: []doc.Column{{Name: "change tried", Words: true}, {Name: "trusted"}, {Name: "outcome", Words: true}},
		Keys:    1,
	}
	for _, remedy := range s.Remedies {
		change := remedy.Change
		if remedy.Flags != "" && (!s.Judged || remedy.ChangesProblem || remedy.UsesReference) {
			change += " (" + remedy.Flags + ")"
		}
		row := doc.Cells(change, fmt.Sprintf("%d of %d", remedy.TrustedComponents, remedy.Components))
		t.Rows = append(t.Rows, append(row, s.outcome(remedy)))
	}
	return t
}

// outcome compares a remedy with the routes that failed or lost components.
func (s spectrum) outcome(remedy verify.Remedy) doc.Cell {
	var beaten []string
	for _, r := range s.Routes {
		if (lostSome(r) || r.Error != "") && remedy.TrustedComponents > r.TrustedComponents {
			beaten = append(beaten, r.Name)
		}
	}
	switch {
	case remedy.ChangesProblem:
		return doc.Cell{Text: "other problem"}
	case s.Judged: // only what beats the first result is listed
		return doc.Cell{Text: "beats " + s.Routes[0].Name, Tone: doc.Good}
	case len(beaten) == 0:
		return doc.Cell{Text: "no gain"}
	case len(beaten) > 1 && len(beaten) == len(s.Routes):
		return doc.Cell{Text: "beats all", Tone: doc.Good}
	}
	return doc.Cell{Text: "beats " + words.List(beaten), Tone: doc.Good}
}
