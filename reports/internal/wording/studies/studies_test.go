package studies

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/reports/internal/render"
	"github.com/truedigits/truedigits/verify/study"
)

// TestEveryStudyIsShownWhole runs each study at its smallest, to keep the charts in step with the tables.
func TestEveryStudyIsShownWhole(t *testing.T) {
	images := &study.Data{X: mat.NewDense(30, 5, nil), Y: make([]float64, 30)}
	images.X.Apply(func(i, j int, _ float64) float64 {
		images.Y[i] = float64(i % 2)
		return float64((i + 3) * (i + j) * (j + 7) % 256)
	}, images.X)
	images.TestX, images.TestY = images.X, images.Y
	for _, d := range study.List() {
		settings := study.Settings{Name: d.Name, Quick: true, Seeds: 1, N: 20}
		if d.Name == "martin" {
			settings.N = 0
		}
		plan, err := study.New(settings, map[string]*study.Data{"mnist": images}[d.Name])
		must(t, err)
		f, err := plan.Run(t.Context(), study.Options{})
		must(t, err)

		if got, want := len(studyFigures(f)), len(studyCharts[d.Name]); got != want || want == 0 {
			t.Errorf("%s has %d figures of %d", d.Name, got, want)
		}
		for _, chart := range studyCharts[d.Name] {
			table := f.Tables[slices.IndexFunc(f.Tables, func(t study.Table) bool { return t.Name == chart.table })]
			for _, quantity := range chart.quantities {
				k := slices.Index(table.Quantities, quantity)
				if k < 0 || !slices.ContainsFunc(table.Rows, func(r study.Row) bool { return r.Values[k].Seeds > 0 }) {
					t.Errorf("%s: the chart %s draws %s, which was not measured", d.Name, chart.name, quantity)
				}
			}
		}
		text := textOf(t, f)
		paragraphs := strings.Split(text, "\n\n")
		if last := paragraphs[len(paragraphs)-1]; !strings.HasPrefix(last, "claim ") ||
			!strings.Contains(last, "holds?") {
			t.Errorf("%s does not end with its claims:\n%s", d.Name, text)
		}
		checkSchema(t, f)
	}
}

func TestStudyVerdictCountsStandings(t *testing.T) {
	claims := []study.Claim{{Standing: study.Fails}, {Standing: study.Vacuous}, {Standing: study.Fails}}
	if got := studyVerdict(claims).Text; !strings.HasPrefix(got, "Of 3 claims, 0 hold, 2 do not and 1 is vacuous.") {
		t.Error(got)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// textOf returns the one-screen report, having checked its width and its numbers.
func textOf(t *testing.T, f *study.Findings) string {
	t.Helper()
	must(t, Check(f))
	d := Describe(f)
	d.Head = f.Head()
	var out bytes.Buffer
	must(t, render.Text(&out, d, render.Options{}))
	if bad := regexp.MustCompile(`.{81}|.*(%!|NaN|[-+]Inf|<nil>).*`).FindString(out.String()); bad != "" {
		t.Errorf("a line is too wide, or badly formatted: %s", bad)
	}
	return out.String()
}

func checkSchema(t *testing.T, f *study.Findings) {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile("../../../../docs/report.schema.json")
	must(t, err)
	saved, err := json.Marshal(f)
	must(t, err)
	instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(saved))
	must(t, err)
	must(t, schema.Validate(instance))
}
