// Package studies words the findings of study.
package studies

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/words"
	"github.com/truedigits/truedigits/verify"
	"github.com/truedigits/truedigits/verify/study"
)

// Check refuses findings that Describe cannot show.
func Check(f *study.Findings) error {
	for i, t := range f.Tables {
		for j, row := range t.Rows {
			if len(row.Values) != len(t.Quantities) {
				return fmt.Errorf("tables[%d].rows[%d] has %d values for %d quantities", i, j, len(row.Values),
					len(t.Quantities))
			}
		}
	}
	return nil
}

// Describe opens with the first table, and ends with the claims.
func Describe(f *study.Findings) *doc.Document {
	d := &doc.Document{
		Proof:   f.Reference,
		Setup:   studySetup(f.Settings),
		Verdict: []doc.Note{studyVerdict(f.Claims)},
		Sample:  claimsTable(f.Claims, false),
		Figures: studyFigures(f),
		Tidy:    studyRecords(f),
		Proved: []doc.Note{
			{
				Detail: true,
				Text: fmt.Sprintf("That holds for each of the study's %s. Medians, ranges, fitted constants and "+
					"the standing of a claim describe the seeds that were drawn, and are not proofs.",
					words.Count(f.Cells, "cell")),
			},
		},
	}
	for _, t := range f.Tables {
		d.Full = append(d.Full, studyTable(t, spreadText))
	}
	if len(f.Tables) > 0 {
		d.Summary = overview(f.Tables[0])
	}
	d.Full = append(d.Full, operatorTable(f.Operator), claimsTable(f.Claims, true))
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
	return append(setup, words.Count(s.Seeds, "seed"))
}

func studyVerdict(claims []study.Claim) doc.Note {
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
	return doc.Note{
		Text: fmt.Sprintf("Of %s, %s. Numbers are medians over the seeds.", words.Count(len(claims), "claim"),
			words.List(parts)),
	}
}

var standingCells = map[study.Standing]doc.Cell{
	study.Holds: {
		Text: "yes",
		Tone: doc.Good,
	},
	study.Fails:    {Text: "NO", Tone: doc.Bad},
	study.Vacuous:  {Text: "vacuous", Tone: doc.Doubtful},
	study.Untested: {Text: "untested", Tone: doc.Plain},
}

// claimsTable sets each claim against its evidence. In detail it adds the ranges and the criteria.
func claimsTable(claims []study.Claim, detail bool) doc.Table {
	t := doc.Table{
		Title: "The claims",
		Columns: []doc.Column{
			{Name: "claim", Words: true},
			{Name: "measured", Words: true},
			{Name: "holds?", Words: true},
		},
	}
	show := medianText
	if detail {
		t.Title, t.Columns[1].Name, show = "The claims, with ranges and criteria", "measured, and criterion", spreadText
	}
	for _, c := range claims {
		evidence := make([]string, len(c.Evidence))
		for i, e := range c.Evidence {
			evidence[i] = e.Name + " " + show(e.Spread)
		}
		measured := strings.Join(evidence, "; ")
		if c.Standing == study.Untested && !detail {
			measured = number.Absent
		} else if detail {
			measured += ". Criterion: " + words.Sentence(c.Criterion)
		}
		t.Rows = append(t.Rows, append(doc.Cells(c.Source+": "+c.Statement, measured),
			cmp.Or(standingCells[c.Standing], doc.Cell{Text: string(c.Standing)})))
	}
	return t
}

// studyNumber prints a count or an index whole, and anything else to about two digits.
func studyNumber(x verify.Number) string {
	switch {
	case x == verify.Number(int(x)) && 0 <= x && x < 1000:
		return number.Exact(x)
	case 1 <= x && x < 1.1:
		return number.Format(x, 'f', 3)
	case 1.1 <= x && x < 2 && x != number.TenthsBelow(x):
		return number.Format(x, 'f', 2)
	case 1.1 <= x && x < 100:
		return number.Format(x, 'f', 1)
	}
	return number.Rough(x)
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
	return strings.NewReplacer("_over_", "/", "_percent", "%", "_", " ", "-", " ", "rmse", "RMSE", "mse", "MSE").
		Replace(name)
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

func studyTable(t study.Table, show func(study.Spread) string) doc.Table {
	out := doc.Table{
		Title: "Table: " + heading(t.Name), Legend: "Each entry is the median [least, greatest] over the seeds.",
		Columns: []doc.Column{{Name: "case", Words: true}, {Name: heading(t.Over)}}, Keys: 2,
	}
	for _, name := range t.Quantities {
		out.Columns = append(out.Columns, doc.Column{Name: heading(name)})
	}
	names := map[study.Case]string{}
	for _, r := range t.Rows {
		if _, known := names[r.Case]; !known {
			names[r.Case] = caseText(t, r.Case)
		}
		row := doc.Cells(names[r.Case],
			strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(float64(r.X), 'g', 4, 64), "+")))
		for k, s := range r.Values {
			if strings.HasSuffix(t.Quantities[k], "_digits") { // rounded down, as everywhere
				s.Median, s.Min, s.Max = number.TenthsBelow(s.Median), number.TenthsBelow(s.Min),
					number.TenthsBelow(s.Max)
			}
			row = append(row, doc.Cell{Text: show(s)})
		}
		out.Rows = append(out.Rows, row)
	}
	if len(names) == 1 {
		out.Columns, out.Keys = out.Columns[1:], 1
		for i := range out.Rows {
			out.Rows[i] = out.Rows[i][1:]
		}
	}
	return out
}

// overview has the medians of a table's leading quantities.
func overview(t study.Table) doc.Table {
	const leading = 4
	out := studyTable(t, medianText)
	out.Title, out.Legend = "", "Medians over the seeds."
	out.Columns = out.Columns[:min(len(out.Columns), out.Keys+leading)]
	for i := range out.Rows {
		out.Rows[i] = out.Rows[i][:len(out.Columns)]
	}
	return out
}

func operatorTable(operator []study.Harmonic) doc.Table {
	t := doc.Table{
		Title:   "The kernel operator's exact eigenvalues",
		Columns: []doc.Column{{Name: "degree"}, {Name: "multiplicity"}, {Name: "eigenvalue"}},
	}
	for _, h := range operator {
		t.Rows = append(t.Rows,
			doc.Cells(strconv.Itoa(h.Degree), number.Format(h.Multiplicity, 'f', 0), number.Truth(h.Eigenvalue, 15)))
	}
	return t
}

// studyRecords has a record for each row of a sweep. The other studies have tables of
// different shapes, and a record for each quantity of each row.
func studyRecords(f *study.Findings) doc.Records {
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
		wide := doc.Records{Names: []string{"n", "features", "d", "m", t.Over, "seeds"}}
		for _, name := range t.Quantities {
			wide.Names = append(wide.Names, name, name+"_min", name+"_max")
		}
		for _, r := range t.Rows {
			record := slices.Concat([]any{f.Settings.N}, place(r), []any{f.Settings.Seeds})
			for _, s := range r.Values {
				record = append(record, s.Median, s.Min, s.Max)
			}
			wide.Rows = append(wide.Rows, record)
		}
		return wide
	}
	long := doc.Records{
		Names: []string{"table", "over", "kind", "d", "m", "x", "quantity", "median", "min", "max", "seeds"},
	}
	for _, t := range f.Tables {
		for _, r := range t.Rows {
			for k, s := range r.Values {
				long.Rows = append(long.Rows, slices.Concat([]any{t.Name, t.Over}, place(r),
					[]any{t.Quantities[k], s.Median, s.Min, s.Max, s.Seeds}))
			}
		}
	}
	return long
}
