package reports

import (
	"encoding/csv"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/truedigits/truedigits/verify"
)

// csvRows returns the rows of the CSV of findings, each by the names of its columns.
func csvRows(t *testing.T, findings verify.Findings) []map[string]string {
	t.Helper()
	lines, err := csv.NewReader(strings.NewReader(report(t, findings, CSV, Options{}))).ReadAll()
	must(t, err)
	var rows []map[string]string
	for _, line := range lines[1:] {
		row := map[string]string{}
		for j, name := range lines[0] {
			row[name] = line[j]
		}
		rows = append(rows, row)
	}
	return rows
}

// TestEveryCSVKeepsAFailedRoute adds a failed route to each saved report that has routes.
func TestEveryCSVKeepsAFailedRoute(t *testing.T) {
	uniform := strings.Fields("audit input route precision index true_value true_radius value rel_error digits " +
		"trusted certified error")
	eachSaved(t, func(t *testing.T, findings verify.Findings) {
		routes := reflect.ValueOf(findings).Elem().FieldByName("Routes")
		if !routes.IsValid() || findings.Head().Audit == "batch" {
			t.Skip("a study has no routes, and the rows of a batch are matrices")
		}
		failed := reflect.New(routes.Type().Elem()).Elem()
		failed.FieldByName("Name").SetString("broken")
		failed.FieldByName("Error").SetString("it overflows")
		routes.Set(reflect.Append(routes, failed))

		rows := csvRows(t, findings)
		first, last := rows[0], rows[len(rows)-1]
		if last["route"] != "broken" || last["error"] != "it overflows" || last["trusted"] != "FALSE" {
			t.Errorf("the last row is %v", last)
		}
		for _, name := range uniform {
			value, listed := first[name]
			measured := first["certified"] == "TRUE" && first["error"] == ""
			// An answer that is not unique has no error to measure.
			optional := slices.Contains([]string{"rel_error", "digits", "trusted", "error"}, name)
			if !listed || value == "" && measured && !optional {
				t.Errorf("the first row has no %s: %v", name, first)
			}
		}
	})
}
