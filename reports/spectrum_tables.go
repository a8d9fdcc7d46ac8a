package reports

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/truedigits/truedigits/verify"
)

func (s spectrum) summary() table {
	t := table{
		title: "Routes",
		legend: "Trusted: the leading values, or values with their vectors, that have " + correctDigits(s.TrustDigits) + ". " +
			"First wrong: the first value more than 10% off, and the first vector whose cosine to the true one is below 0.9. " +
			"Error in ε: the backward error, in units of ε‖A‖, and the vectors' loss of orthogonality; both stay small in a stable route.",
		columns: []column{
			{name: "route", words: true},
			{group: "trusted", name: "values"}, {group: "trusted", name: "+vectors"},
			{group: "first wrong", name: ">10% off"}, {group: "first wrong", name: "cos<0.9"},
			{group: "error in ε", name: "backward"}, {group: "error in ε", name: "orthogonal"},
		},
		keys: 1,
	}
	position := func(i int) string {
		if i < 0 {
			return "none"
		}
		return "#" + strconv.Itoa(i+1)
	}
	for _, r := range s.answered {
		components, vector := absent, absent
		if hasVectors(r) {
			components, vector = strconv.Itoa(r.TrustedComponents), position(firstWrongVector(r))
		}
		t.rows = append(t.rows, cells(r.Name, strconv.Itoa(r.TrustedValues), components,
			position(firstWrongValue(r)), vector, rough(r.BackwardError), rough(r.Orthogonality)))
	}
	return t
}

// measure is a column of a table that has a row for each index.
type measure struct {
	column
	cell func(i int) cell
}

func indexTable(title, legend string, indices []int, measures []measure) table {
	t := table{title: title, legend: legend, keys: 2, columns: []column{{name: "#"}}}
	for _, m := range measures {
		t.columns = append(t.columns, m.column)
	}
	for _, i := range indices {
		row := cells(strconv.Itoa(i + 1))
		for _, m := range measures {
			row = append(row, m.cell(i))
		}
		t.rows = append(t.rows, row)
	}
	return t
}

// filled drops the measures that have nothing to show at any of the indices.
func filled(measures []measure, indices []int) []measure {
	return slices.DeleteFunc(measures, func(m measure) bool {
		return !slices.ContainsFunc(indices, func(i int) bool { return m.cell(i).text != absent })
	})
}

func upTo(n int) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	return indices
}

func enclosures(name string, values []verify.Enclosure, digits int) measure {
	return measure{column{name: name}, func(i int) cell { return cell{text: truth(at(values, i, verify.Enclosure{}), digits)} }}
}

func (s spectrum) trueValues(digits int) measure {
	return enclosures("true "+s.symbol(), s.Reference.Values, digits)
}

func (s spectrum) share() measure {
	return measure{column{name: "variance"}, func(i int) cell {
		percent := 100 * at(s.Reference.ExplainedRatio, i, undefined)
		switch {
		case !percent.Defined():
			return cell{text: absent}
		case percent >= 0.1:
			return cell{text: formatNumber(percent, 'f', 1) + "%"}
		}
		return cell{text: rough(percent) + "%"}
	}}
}

// routeMeasure shows something of each component that r has.
func routeMeasure(r verify.SpectrumRoute, group, name string, show func(verify.ComponentError) cell) measure {
	return measure{column{group: group, name: name}, func(i int) cell {
		if i >= len(r.Values) {
			return cell{text: absent}
		}
		return show(r.Values[i])
	}}
}

func (s spectrum) valueDigits(c verify.ComponentError) cell {
	return digitsCell(c.Digits, s.TrustDigits)
}

func (s spectrum) vectorDigits(c verify.ComponentError) cell {
	return digitsCell(digitsOf(c.ClusterSin), s.TrustDigits)
}

func predictedDigits(c verify.ComponentError) cell {
	return cell{text: digitsText(digitsOf(c.PredictedRelError))}
}

const digitsLegend = "Correct digits are −log₁₀ of the relative error. Predicted: Martin's estimate of them, not a bound. " +
	"Vector: −log₁₀ of the sine of the angle to the true vector, or to the subspace of values that are too close to tell apart."

func (s spectrum) sample() table {
	indices := s.tellingIndices()
	measures := []measure{s.trueValues(shownDigits), enclosures("√λ", s.Reference.Sigmas, 3), s.share()}
	for _, r := range s.answered {
		group, predicted, vector := r.Name+" digits", "predicted", "vector"
		if len(s.answered) > 2 || len(s.answered) == 2 && s.Audit != "svd" && s.Audit != "eig" {
			group, predicted, vector = r.Name, "pred", "vec"
		}
		measures = append(measures,
			routeMeasure(r, group, "value", s.valueDigits),
			routeMeasure(r, group, predicted, predictedDigits),
			routeMeasure(r, group, vector, s.vectorDigits))
	}
	return indexTable("Correct digits at chosen indices", digitsLegend, indices, filled(measures, indices))
}

// tellingIndices picks the rows of the sample: the ends and where each route
// first fails, and then the middles of the widest gaps.
func (s spectrum) tellingIndices() []int {
	const rows = 6
	n := len(s.Reference.Values)
	if n <= rows {
		return upTo(n)
	}
	indices := []int{0, n - 1}
	add := func(i int) {
		if i >= 0 && i < n && !slices.Contains(indices, i) {
			indices = append(indices, i)
		}
	}
	for _, r := range s.answered {
		if lostSome(r) {
			add(r.TrustedComponents)
		} else {
			add(len(r.Values) - 1)
		}
	}
	wanted := []int{slices.Index(s.Reference.Signs, "-")}
	for _, r := range s.answered {
		wanted = append(wanted, firstWrongValue(r))
	}
	for _, i := range wanted {
		if len(indices) < rows {
			add(i)
		}
	}
	for slices.Sort(indices); len(indices) < rows; slices.Sort(indices) {
		widest := 1
		for k := 2; k < len(indices); k++ {
			if indices[k]-indices[k-1] > indices[widest]-indices[widest-1] {
				widest = k
			}
		}
		add((indices[widest-1] + indices[widest]) / 2)
	}
	return indices
}

func (s spectrum) full() []table {
	tables := []table{s.referenceTable()}
	for _, r := range s.answered {
		size := func(group, name string, of func(verify.ComponentError) verify.Number) measure {
			return routeMeasure(r, group, name, func(c verify.ComponentError) cell { return cell{text: rough(of(c))} })
		}
		measures := []measure{
			routeMeasure(r, "", "computed", func(c verify.ComponentError) cell { return cell{text: computed(c.Value)} }),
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
			measures = append(measures, size("error by cause", name, func(c verify.ComponentError) verify.Number { return stepErrors(c)[k] }))
		}
		indices := upTo(len(r.Values))
		t := indexTable("Route "+r.Name, "", indices, append([]measure{s.trueValues(shownDigits)}, filled(measures, indices)...))
		tables = append(tables, t)
	}
	if len(s.answered) > 0 {
		tables[len(tables)-1].legend = digitsLegend + " Error by cause: how far each step moved the value, relative to the truth."
	}
	return tables
}

func (s spectrum) referenceTable() table {
	const digits = 12
	ref := s.Reference
	measures := []measure{
		enclosures("√λ", ref.Sigmas, digits),
		enclosures("explained variance", ref.ExplainedVariance, digits),
		s.share(),
		{column{name: "sign"}, func(i int) cell { return cell{text: at(ref.Signs, i, absent)} }},
	}
	if r := s.Rounding; r != nil {
		rounding := []measure{
			enclosures("exact", r.Exact, shownDigits),
			enclosures("stored", r.Stored, shownDigits),
			{column{name: "moved by"}, func(i int) cell { return cell{text: rough(at(r.RelErrors, i, undefined))} }},
		}
		for _, m := range rounding {
			m.group = "input in " + string(s.Precision)
			measures = append(measures, m)
		}
	}
	indices := upTo(len(ref.Values))
	return indexTable("Reference", "JSON and CSV have every proved digit.", indices,
		append([]measure{s.trueValues(digits)}, filled(measures, indices)...))
}

func (s spectrum) remedies() table {
	t := table{
		title:   "Changes that were run on this input",
		columns: []column{{name: "change tried", words: true}, {name: "trusted"}, {name: "outcome", words: true}},
		keys:    1,
	}
	for _, remedy := range s.Remedies {
		change := remedy.Change
		if remedy.Flags != "" {
			change += " (" + remedy.Flags + ")"
		}
		row := cells(change, fmt.Sprintf("%d of %d", remedy.TrustedComponents, remedy.Components))
		t.rows = append(t.rows, append(row, s.outcome(remedy)))
	}
	return t
}

// outcome compares a remedy with the routes that failed or lost components.
func (s spectrum) outcome(remedy verify.Remedy) cell {
	var beaten []string
	for _, r := range s.Routes {
		if (lostSome(r) || r.Error != "") && remedy.TrustedComponents > r.TrustedComponents {
			beaten = append(beaten, r.Name)
		}
	}
	switch {
	case remedy.ChangesProblem:
		return cell{text: "other problem"}
	case len(beaten) == 0:
		return cell{text: "no gain"}
	case len(beaten) > 1 && len(beaten) == len(s.Routes):
		return cell{"beats all", good}
	}
	return cell{"beats " + list(beaten), good}
}

func (s spectrum) tidy() records {
	t := records{names: []string{
		"audit", "input", "route", "precision", "index", "true_value", "true_radius", "value", "abs_error", "rel_error",
		"digits", "predicted_rel_error", "left_sin", "right_sin", "sin", "cluster_sin", "score_error",
		"input_error", "forming_error", "solver_error", "trusted", "true_sigma", "explained_variance",
		"explained_variance_ratio", "certified", "error",
	}}
	ref := s.Reference
	for _, r := range s.Routes {
		if len(r.Values) == 0 {
			row := make([]any, len(t.names))
			copy(row, []any{s.Audit, s.Input.Name, r.Name, string(r.Precision)})
			copy(row[len(row)-2:], []any{ref.Certified, r.Error})
			row[slices.Index(t.names, "trusted")] = false
			t.rows = append(t.rows, row)
		}
		for i, c := range r.Values {
			t.rows = append(t.rows, []any{
				s.Audit, s.Input.Name, r.Name, string(r.Precision), i + 1, numeral(s.truth(i).Mid), numeral(s.truth(i).Rad),
				c.Value, c.AbsError, c.RelError, c.Digits, c.PredictedRelError, c.LeftSin, c.RightSin, c.Sin, c.ClusterSin,
				c.ScoreError, c.InputError, c.FormingError, c.SolverError, ref.Certified && i < r.TrustedComponents,
				numeral(at(ref.Sigmas, i, verify.Enclosure{}).Mid), numeral(at(ref.ExplainedVariance, i, verify.Enclosure{}).Mid),
				at(ref.ExplainedRatio, i, undefined), ref.Certified, r.Error,
			})
		}
	}
	return t
}
