package spectrum

import (
	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/lists"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/wording"
	"github.com/truedigits/truedigits/verify"
)

// tidy has a row for each route and component.
func (s spectrum) tidy() doc.Records {
	ref := s.Reference
	sheet := wording.NewSheet(s.Head(), ref.Proof,
		"audit", "input", "route", "precision", "index", "true_value", "true_radius", "value", "abs_error", "rel_error",
		"digits", "predicted_rel_error", "left_sin", "right_sin", "sin", "cluster_sin", "score_error",
		"input_error", "forming_error", "solver_error", "trusted", "true_sigma", "explained_variance",
		"explained_variance_ratio", "certified", "error")
	for _, r := range s.Routes {
		route := wording.Route{Name: r.Name, Precision: r.Precision, Error: r.Error}
		if len(r.Values) == 0 {
			sheet.AddRoute(route)
		}
		for j, c := range r.Values {
			i := place(r, j)
			entry := wording.Entry{
				Index: i, Truth: s.truth(i), Value: c.Value, RelError: c.RelError, Digits: c.Digits,
				Trusted: j < r.TrustedComponents,
			}
			sheet.Add(route, entry, wording.Fields{
				"abs_error":                c.AbsError,
				"predicted_rel_error":      c.PredictedRelError,
				"left_sin":                 c.LeftSin,
				"right_sin":                c.RightSin,
				"sin":                      c.Sin,
				"cluster_sin":              c.ClusterSin,
				"score_error":              c.ScoreError,
				"input_error":              c.InputError,
				"forming_error":            c.FormingError,
				"solver_error":             c.SolverError,
				"true_sigma":               doc.Numeral(lists.At(ref.Sigmas, i, verify.Enclosure{}).Mid),
				"explained_variance":       doc.Numeral(lists.At(ref.ExplainedVariance, i, verify.Enclosure{}).Mid),
				"explained_variance_ratio": lists.At(ref.ExplainedRatio, i, number.Undefined),
			})
		}
	}
	return sheet.Records
}
