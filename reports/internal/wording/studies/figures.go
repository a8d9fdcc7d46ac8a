package studies

import (
	"cmp"
	"slices"
	"strings"

	"github.com/truedigits/truedigits/reports/internal/figure"
	"github.com/truedigits/truedigits/reports/internal/wording"
	"github.com/truedigits/truedigits/verify"
	"github.com/truedigits/truedigits/verify/study"
)

// distinctColors is how many curves the palette tells apart.
const distinctColors = 6

// studyChart says how to draw some quantities of a study's table. Each has a curve for
// each case, through the medians.
type studyChart struct {
	name, title, caption string
	table                string
	quantities           []string
	x, y                 figure.Axis
	style                figure.Style
	// only, if not nil, picks the rows.
	only func(study.Settings, study.Row) bool
	// medians leaves out the ranges, where there are too many curves for them.
	medians bool
	// floor is the value up to which a logarithmic axis leaves points out.
	floor verify.Number
	rules []figure.Rule
	// finish, if not nil, adds what is not in the table.
	finish func(*study.Findings, *figure.Figure)
}

func studyFigures(f *study.Findings) []figure.Figure {
	var figures []figure.Figure
	for _, chart := range studyCharts[f.Settings.Name] {
		for _, t := range f.Tables {
			if t.Name != chart.table {
				continue
			}
			if drawn := chart.draw(f, t); len(drawn.Series) > 0 {
				figures = append(figures, drawn)
			}
		}
	}
	return figures
}

func (c studyChart) draw(f *study.Findings, t study.Table) figure.Figure {
	drawn := figure.Figure{
		Name:    f.Settings.Name + "-" + c.name,
		Title:   c.title,
		Caption: c.caption,
		X:       c.x,
		Y:       c.y,
		Rules:   c.rules,
	}
	if !c.medians {
		drawn.Caption += " Curves are medians, and bands the range over the seeds."
	}
	t.Rows = slices.Clone(t.Rows)
	for i, row := range t.Rows {
		if t.Over == "m_over_n" { // m then runs along a curve, and does not tell curves apart
			t.Rows[i].M = 0
		}
		if c.only != nil && !c.only(f.Settings, row) {
			t.Rows[i].Values = nil
		}
	}
	t.Rows = slices.DeleteFunc(t.Rows, func(r study.Row) bool { return r.Values == nil })
	color := figure.Ink
	for _, quantity := range c.quantities {
		for _, s := range c.series(t, quantity) {
			switch {
			case quantity == "true_value" || quantity == "predicted" || s.Name == "operator":
				s.Style = figure.Dashed
			default:
				color++
				s.Color = color
				if color > distinctColors && s.Style == figure.Line {
					s.Style = figure.Dashed
				}
			}
			drawn.Series = append(drawn.Series, s)
		}
	}
	if c.finish != nil && len(drawn.Series) > 0 {
		c.finish(f, &drawn)
	}
	return drawn
}

// series returns the curves of a quantity. The rows of a case follow each other.
func (c studyChart) series(t study.Table, quantity string) (all []figure.Series) {
	k := slices.Index(t.Quantities, quantity)
	if k < 0 {
		return nil
	}
	for i, row := range t.Rows {
		if i == 0 || row.Case != t.Rows[i-1].Case {
			name := caseText(t, row.Case)
			if len(c.quantities) > 1 || name == "" {
				name = strings.TrimSpace(name + " " + legendName(quantity))
			}
			all = append(all, figure.Series{Name: name, Style: c.style})
		}
		s := row.Values[k]
		point := figure.Point{X: figure.Of(row.X), Y: c.value(s.Median)}
		if !c.medians && s.Seeds > 1 {
			point.Low, point.High = c.value(s.Min), c.value(s.Max)
		}
		all[len(all)-1].Points = append(all[len(all)-1].Points, point)
	}
	return all
}

func (c studyChart) value(x verify.Number) figure.Value {
	if c.y.Log && x <= c.floor {
		return figure.Value{}
	}
	return wording.Measured(x)
}

func legendName(quantity string) string {
	for _, shared := range []string{"_value", "_cosine", "_digits"} {
		quantity = strings.TrimSuffix(quantity, shared)
	}
	return cmp.Or(map[string]string{
		"stored": "exact SVD of the float64 matrix", "mse_min_norm": "minimum norm", "smo_cache32": "smo-cache32",
	}[quantity], heading(strings.TrimPrefix(quantity, "mse_")))
}

// addEnvelope draws the c·√t of a claim.
func addEnvelope(claim string) func(*study.Findings, *figure.Figure) {
	return func(f *study.Findings, drawn *figure.Figure) {
		i := slices.IndexFunc(f.Claims, func(c study.Claim) bool { return c.Name == claim && len(c.Evidence) > 0 })
		if i < 0 {
			return
		}
		c, line := float64(f.Claims[i].Evidence[0].Median), figure.Series{Name: "c·√t", Style: figure.Dashed}
		for _, rise := range []float64{1e-4, 1} {
			line.Points = append(line.Points,
				figure.Point{X: wording.Measured(verify.Number(rise * rise / (c * c))), Y: figure.Of(rise)})
		}
		drawn.Series = append(drawn.Series, line)
	}
}
