package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/truedigits/truedigits/verify"
	"github.com/truedigits/truedigits/verify/study"
)

func checkStudy(f *study.Findings) error {
	for i, t := range f.Tables {
		for j, row := range t.Rows {
			if len(row.Values) != len(t.Quantities) {
				return fmt.Errorf("tables[%d].rows[%d] has %d values for %d quantities", i, j, len(row.Values), len(t.Quantities))
			}
		}
	}
	return nil
}

// studyDocument opens with the first table, and ends with the claims.
func studyDocument(f *study.Findings) *document {
	d := &document{
		proof: f.Reference, setup: studySetup(f.Settings), verdict: []note{studyVerdict(f.Claims)},
		sample: claimsTable(f.Claims, false), figures: studyFigures(f), tidy: studyRecords(f),
		proved: []note{{detail: true, text: fmt.Sprintf("That holds for each of the study's %s. Medians, ranges, fitted constants and "+
			"the standing of a claim describe the seeds that were drawn, and are not proofs.", count(f.Cells, "cell"))}},
	}
	for _, t := range f.Tables {
		d.full = append(d.full, studyTable(t, spreadText))
	}
	if len(f.Tables) > 0 {
		d.summary = overview(f.Tables[0])
	}
	d.full = append(d.full, operatorTable(f.Operator), claimsTable(f.Claims, true))
	return d
}

func studySetup(s study.Settings) []string {
	var setup []string
	if s.Quick {
		setup = append(setup, "quick")
	}
	if s.N > 0 {
		setup = append(setup, fmt.Sprintf("n = %d", s.N))
	}
	if len(s.D) == 1 {
		setup = append(setup, fmt.Sprintf("d = %d", s.D[0]))
	}
	if s.Function != "" {
		setup = append(setup, "target "+s.Function)
	}
	return append(setup, count(s.Seeds, "seed"))
}

func studyVerdict(claims []study.Claim) note {
	counts := map[study.Standing]int{}
	for _, c := range claims {
		counts[c.Standing]++
	}
	var parts []string
	for _, words := range []struct {
		standing  study.Standing
		one, many string
	}{
		{study.Holds, "holds", "hold"}, {study.Fails, "does not", "do not"},
		{study.Vacuous, "is vacuous", "are vacuous"}, {study.Untested, "was not tested", "were not tested"},
	} {
		if n := counts[words.standing]; n == 1 {
			parts = append(parts, "1 "+words.one)
		} else if n > 1 || words.standing == study.Holds {
			parts = append(parts, fmt.Sprintf("%d %s", n, words.many))
		}
	}
	return note{text: fmt.Sprintf("Of %s, %s. Numbers are medians over the seeds.", count(len(claims), "claim"), list(parts))}
}

var standingCells = map[study.Standing]cell{
	study.Holds: {"yes", good}, study.Fails: {"NO", bad}, study.Vacuous: {"vacuous", doubtful}, study.Untested: {"untested", plain},
}

// claimsTable sets each claim against its evidence. In detail it adds the ranges and the criteria.
func claimsTable(claims []study.Claim, detail bool) table {
	t := table{title: "The claims", columns: []column{{name: "claim", words: true}, {name: "measured", words: true}, {name: "holds?", words: true}}}
	show := medianText
	if detail {
		t.title, t.columns[1].name, show = "The claims, with ranges and criteria", "measured, and criterion", spreadText
	}
	for _, c := range claims {
		evidence := make([]string, len(c.Evidence))
		for i, e := range c.Evidence {
			evidence[i] = e.Name + " " + show(e.Spread)
		}
		measured := strings.Join(evidence, "; ")
		if c.Standing == study.Untested && !detail {
			measured = absent
		} else if detail {
			measured += ". Criterion: " + sentence(c.Criterion)
		}
		t.rows = append(t.rows, append(cells(c.Source+": "+c.Statement, measured), cmp.Or(standingCells[c.Standing], cell{text: string(c.Standing)})))
	}
	return t
}

// studyNumber prints a count or an index whole, and anything else to about two digits.
func studyNumber(x verify.Number) string {
	switch {
	case x == verify.Number(int(x)) && 0 <= x && x < 1000:
		return exact(x)
	case 1 <= x && x < 1.1:
		return formatNumber(x, 'f', 3)
	case 1.1 <= x && x < 2 && x != tenthsBelow(x):
		return formatNumber(x, 'f', 2)
	case 1.1 <= x && x < 100:
		return formatNumber(x, 'f', 1)
	}
	return rough(x)
}

func medianText(s study.Spread) string { return studyNumber(s.Median) }

func spreadText(s study.Spread) string {
	if s.Seeds < 2 {
		return medianText(s)
	}
	return fmt.Sprintf("%s [%s, %s]", medianText(s), studyNumber(s.Min), studyNumber(s.Max))
}

// heading turns the name of a quantity or a table into words.
func heading(name string) string {
	return strings.NewReplacer("_over_", "/", "_percent", "%", "_", " ", "-", " ", "rmse", "RMSE", "mse", "MSE").Replace(name)
}

// caseText names a case by the parts of it that vary in its table.
func caseText(t study.Table, c study.Case) string {
	var parts []string
	if varies(t, func(c study.Case) string { return c.Kind }) && c.Kind != "" {
		parts = append(parts, c.Kind)
	}
	if varies(t, func(c study.Case) int { return c.D }) && c.D > 0 {
		parts = append(parts, fmt.Sprintf("d=%d", c.D))
	}
	if varies(t, func(c study.Case) int { return c.M }) && c.M > 0 {
		parts = append(parts, fmt.Sprintf("m=%d", c.M))
	}
	return strings.Join(parts, " ")
}

func varies[T comparable](t study.Table, part func(study.Case) T) bool {
	return slices.ContainsFunc(t.Rows, func(r study.Row) bool { return part(r.Case) != part(t.Rows[0].Case) })
}

func studyTable(t study.Table, show func(study.Spread) string) table {
	out := table{
		title: "Table: " + heading(t.Name), legend: "Each entry is the median [least, greatest] over the seeds.",
		columns: []column{{name: "case", words: true}, {name: heading(t.Over)}}, keys: 2,
	}
	for _, name := range t.Quantities {
		out.columns = append(out.columns, column{name: heading(name)})
	}
	names := map[study.Case]string{}
	for _, r := range t.Rows {
		if _, known := names[r.Case]; !known {
			names[r.Case] = caseText(t, r.Case)
		}
		row := cells(names[r.Case], strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(float64(r.X), 'g', 4, 64), "+")))
		for k, s := range r.Values {
			if strings.HasSuffix(t.Quantities[k], "_digits") { // rounded down, as everywhere
				s.Median, s.Min, s.Max = tenthsBelow(s.Median), tenthsBelow(s.Min), tenthsBelow(s.Max)
			}
			row = append(row, cell{text: show(s)})
		}
		out.rows = append(out.rows, row)
	}
	if len(names) == 1 {
		out.columns, out.keys = out.columns[1:], 1
		for i := range out.rows {
			out.rows[i] = out.rows[i][1:]
		}
	}
	return out
}

// overview has the medians of a table's leading quantities.
func overview(t study.Table) table {
	const leading = 4
	out := studyTable(t, medianText)
	out.title, out.legend = "", "Medians over the seeds."
	out.columns = out.columns[:min(len(out.columns), out.keys+leading)]
	for i := range out.rows {
		out.rows[i] = out.rows[i][:len(out.columns)]
	}
	return out
}

func operatorTable(operator []study.Harmonic) table {
	t := table{title: "The kernel operator's exact eigenvalues", columns: []column{{name: "degree"}, {name: "multiplicity"}, {name: "eigenvalue"}}}
	for _, h := range operator {
		t.rows = append(t.rows, cells(strconv.Itoa(h.Degree), formatNumber(h.Multiplicity, 'f', 0), truth(h.Eigenvalue, 15)))
	}
	return t
}

// studyRecords has a record for each row of a sweep. The other studies have tables of
// different shapes, and a record for each quantity of each row.
func studyRecords(f *study.Findings) records {
	place := func(r study.Row) []any {
		fields := []any{r.Kind, nil, nil, r.X.String()}
		for i, size := range []int{r.D, r.M} {
			if size > 0 {
				fields[i+1] = size
			}
		}
		if x := verify.Number(r.X); x.Defined() {
			fields[3] = x
		}
		return fields
	}
	if len(f.Tables) == 1 {
		t := f.Tables[0]
		wide := records{names: []string{"n", "features", "d", "m", t.Over, "seeds"}}
		for _, name := range t.Quantities {
			wide.names = append(wide.names, name, name+"_min", name+"_max")
		}
		for _, r := range t.Rows {
			record := slices.Concat([]any{f.Settings.N}, place(r), []any{f.Settings.Seeds})
			for _, s := range r.Values {
				record = append(record, s.Median, s.Min, s.Max)
			}
			wide.rows = append(wide.rows, record)
		}
		return wide
	}
	long := records{names: []string{"table", "over", "kind", "d", "m", "x", "quantity", "median", "min", "max", "seeds"}}
	for _, t := range f.Tables {
		for _, r := range t.Rows {
			for k, s := range r.Values {
				long.rows = append(long.rows, slices.Concat([]any{t.Name, t.Over}, place(r), []any{t.Quantities[k], s.Median, s.Min, s.Max, s.Seeds}))
			}
		}
	}
	return long
}
