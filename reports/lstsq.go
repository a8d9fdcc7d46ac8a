package reports

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/truedigits/truedigits/reports/internal/figure"
	"github.com/truedigits/truedigits/verify"
)

// fit describes the findings of lstsq.
type fit struct {
	*verify.Fit
	// answered lists the routes that gave coefficients, if there is a proof to judge them by.
	answered []verify.FitRoute
}

func fitDocument(findings *verify.Fit) *document {
	f := fit{Fit: findings}
	d := &document{proof: f.Reference.Proof, partlyResolved: f.Reference.Unresolved > 0, setup: f.setup(), tidy: f.tidy()}
	if !f.Reference.Certified {
		return d
	}
	for _, r := range f.Routes {
		if len(r.Values) > 0 {
			f.answered = append(f.answered, r)
		}
	}
	d.verdict, d.warnings, d.summary, d.sample, d.figures = f.verdict(), f.cutoffWarnings(), f.summary(), f.sample(), f.figures()
	d.causes, d.remedies, d.full, d.proved = f.causes(), remedyTable(f.Remedies), f.full(), f.proved()
	if !slices.ContainsFunc(f.Routes, func(r verify.FitRoute) bool { return r.Name == resultRoute }) {
		d.ownResult = snippet{"To audit your own m = LinearRegression().fit(X, y), add --result mine.npz from:", `np.savez("mine.npz", coef=m.coef_, intercept=m.intercept_)`}
		if !f.Intercept {
			d.ownResult = snippet{"To audit your own a = np.linalg.lstsq(X, y)[0], add --result mine.npz from:", `np.savez("mine.npz", coef=a)`}
		}
	}
	return d
}

func checkFit(f *verify.Fit) error {
	n := len(f.Reference.Values)
	if f.Reference.Certified && (n == 0 || n != len(f.Names)) {
		return errors.New("the reference is certified, but reference.values does not match names")
	}
	if len(f.RoundedDigits) != 0 && len(f.RoundedDigits) != n {
		return fmt.Errorf("rounded_digits has %d entries, but reference.values has %d", len(f.RoundedDigits), n)
	}
	for i, r := range f.Routes {
		if len(r.Values) != 0 && len(r.Values) != n {
			return fmt.Errorf("routes[%d].values has %d entries, but reference.values has %d", i, len(r.Values), n)
		}
	}
	for i, c := range f.Cutoffs {
		if len(c.Values) != n || c.Worst < 0 || c.Worst >= n {
			return fmt.Errorf("cutoffs[%d] does not match reference.values", i)
		}
	}
	return nil
}

func (f fit) setup() []string {
	var setup []string
	if f.Intercept {
		setup = append(setup, "intercept")
	}
	return append(setup, positiveSettings(map[string]verify.Number{"degree": verify.Number(f.Poly), "ridge": f.Ridge})...)
}

// weakest is the index of the route's coefficient with the fewest correct digits.
func weakest(r verify.FitRoute) int {
	return slices.MinFunc(upTo(len(r.Values)), func(i, j int) int { return cmp.Compare(r.Values[i].Digits, r.Values[j].Digits) })
}

func (f fit) summary() table {
	t := table{
		title: "Routes",
		legend: "Trusted: the coefficients that have " + correctDigits(f.TrustDigits) + ". Digits: those of the worst coefficient, " +
			"and of all together in the 2-norm. The backward error stays small in a stable route.",
		columns: []column{
			{name: "route", words: true}, {name: "trusted"}, {group: "digits", name: "worst"}, {group: "digits", name: "2-norm"},
			{name: "backward error in ε"},
		},
		keys: 1,
	}
	for _, r := range f.answered {
		t.rows = append(t.rows, []cell{
			{text: r.Name}, {text: fmt.Sprintf("%d of %d", r.TrustedValues, len(r.Values))},
			digitsCell(r.Values[weakest(r)].Digits, f.TrustDigits), digitsCell(digitsOf(r.RelError), f.TrustDigits), {text: rough(r.BackwardError)},
		})
	}
	return t
}

// byName has a row for each listed coefficient.
func (f fit) byName(title, legend string, indices []int, measures []measure) table {
	t := indexTable(title, legend, indices, filled(measures, indices))
	t.columns[0] = column{name: "coefficient", words: true}
	for row, j := range indices {
		t.rows[row][0].text = f.Names[j]
	}
	return t
}

func (f fit) digitMeasures() []measure {
	var measures []measure
	for _, r := range f.answered {
		measures = append(measures, measure{column{group: "correct digits", name: r.Name}, func(j int) cell { return digitsCell(r.Values[j].Digits, f.TrustDigits) }})
	}
	return append(measures, measure{column{group: "correct digits", name: "if stored"}, func(j int) cell {
		return digitsCell(at(f.RoundedDigits, j, undefined), f.TrustDigits)
	}})
}

const fitLegend = "A coefficient that is zero is judged against the largest. If stored, where shown, is what is left " +
	"once the input is rounded for the routes, even if nothing else is."

// sample shows all coefficients if they are few, and otherwise the weakest.
func (f fit) sample() table {
	const rows = 12
	title, indices := "Coefficients", upTo(len(f.Names))
	if len(indices) > rows {
		total := func(j int) (digits verify.Number) {
			for _, r := range f.answered {
				digits += r.Values[j].Digits
			}
			return digits
		}
		slices.SortStableFunc(indices, func(i, j int) int { return cmp.Compare(total(i), total(j)) })
		title, indices = fmt.Sprintf("The %d least accurate of %d coefficients", rows/2, len(indices)), slices.Sorted(slices.Values(indices[:rows/2]))
	}
	return f.byName(title, fitLegend, indices, append([]measure{enclosures("true value", f.Reference.Values, 10)}, f.digitMeasures()...))
}

func (f fit) full() []table {
	all, values := upTo(len(f.Names)), []measure{enclosures("true value", f.Reference.Values, 17)}
	for _, r := range f.answered {
		values = append(values, measure{column{name: r.Name}, func(j int) cell { return cell{text: formatNumber(r.Values[j].Value, 'e', 16)} }})
	}
	tables := []table{f.byName("Values", "", all, values)}
	if len(f.answered) > 0 {
		tables = append(tables, f.byName("Correct digits", fitLegend, all, f.digitMeasures()))
	}
	for _, c := range f.Cutoffs {
		directions := table{
			title:   "Directions dropped by " + cutoffName(c),
			legend:  "The largest entries of each unit vector, and the true solution's component along it.",
			columns: []column{{name: "#"}, {name: "σ/σ₁"}, {name: "component"}, {name: "direction", words: true}}, keys: 1,
		}
		for _, d := range c.Directions {
			directions.rows = append(directions.rows, cells(fmt.Sprint(d.Index), power(d.Log10Ratio), threeDigits(d.Coefficient), directionText(d)))
		}
		tables = append(tables, directions, f.byName("Exact solution under "+cutoffName(c), "", all,
			[]measure{enclosures("true value", f.Reference.Values, 10), enclosures("after the cut-off", c.Values, 10)}))
	}
	return tables
}

func (f fit) figures() []figure.Figure {
	digits := figure.Figure{
		Name: "digits", Title: "Correct digits of each coefficient", Caption: "Higher is better. The dotted line is at " + correctDigits(f.TrustDigits) + ".",
		X: figure.Axis{Label: "coefficient", Whole: true}, Y: digitsAxis,
		Rules: []figure.Rule{{At: measured(f.TrustDigits)}},
	}
	style := figure.Bars
	if digits.X.Names = f.Names; len(f.Names) > 24 {
		digits.X.Names, style = nil, figure.Markers
	}
	for i, r := range f.answered {
		points := byIndex(r.Values, func(c verify.CoefficientError) figure.Value { return measured(c.Digits) })
		digits.Series = append(digits.Series, figure.Series{Name: r.Name, Style: style, Color: figure.Color(i + 1), Points: points})
	}
	if len(f.answered) == 0 {
		return []figure.Figure{f.spectrumFigure()}
	}
	return []figure.Figure{digits, f.spectrumFigure()}
}

func (f fit) spectrumFigure() figure.Figure {
	values := f.Reference.SingularValues
	s := figure.Figure{
		Name: "spectrum", Title: "True singular values", X: indexAxis, Y: figure.Axis{Label: "singular value σ", Log: true},
		Caption: "The wider the spread, the more digits any route loses. The route svd drops the values below its cut-off.",
		Series:  []figure.Series{{Name: "true", Style: figure.LineMarkers, Points: byIndex(values, plotted)}},
	}
	if first, ok := leading(at(values, 0, verify.Enclosure{})); ok && !first.zero() && f.RCond > 0 {
		s.Rules = []figure.Rule{{Label: "cut-off of svd", At: figure.Pow10(first.mid.log10()+math.Log10(float64(f.RCond)), false)}}
	}
	return s
}

func (f fit) tidy() records {
	tidy := records{names: []string{"route", "index", "name", "true_mid", "true_rad", "value", "abs_error", "rel_error", "digits", "trusted"}}
	for _, r := range f.Routes {
		for j, c := range r.Values {
			e := f.Reference.Values[j]
			tidy.rows = append(tidy.rows, []any{
				r.Name, j + 1, at(f.Names, j, ""), numeral(e.Mid), numeral(e.Rad), c.Value, c.AbsError, c.RelError, c.Digits, c.Digits >= f.TrustDigits,
			})
		}
	}
	return tidy
}
