package lstsq

import (
	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/lists"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/wording"
	"github.com/truedigits/truedigits/verify"
)

// tidy has a row for each route and coefficient.
func (f fit) tidy() doc.Records {
	sheet := wording.NewSheet(f.Head(), f.Reference.Proof,
		"route", "index", "name", "true_mid", "true_rad", "value", "abs_error", "rel_error", "digits", "trusted",
		"audit", "input", "precision", "true_value", "true_radius", "certified", "error",
		"true_stderr", "stderr", "stderr_digits")
	stderr := f.trueStatistic(stdErrOf)
	none := verify.CoefficientError{Value: number.Undefined, Digits: number.Undefined}
	for _, r := range f.Routes {
		route := wording.Route{Name: r.Name, Precision: r.Precision, Error: r.Error}
		if len(r.Values) == 0 {
			sheet.AddRoute(route)
		}
		for j, c := range r.Values {
			truth := f.Reference.Values[j]
			entry := wording.Entry{
				Index: j, Truth: truth, Value: c.Value, RelError: c.RelError, Digits: c.Digits,
				Trusted: c.Digits >= f.TrustDigits,
			}
			sheet.Add(route, entry, wording.Fields{
				"name":          lists.At(f.Names, j, ""),
				"true_mid":      doc.Numeral(truth.Mid),
				"true_rad":      doc.Numeral(truth.Rad),
				"abs_error":     c.AbsError,
				"true_stderr":   doc.Numeral(lists.At(stderr, j, verify.Enclosure{}).Mid),
				"stderr":        lists.At(r.StdErr, j, none).Value,
				"stderr_digits": lists.At(r.StdErr, j, none).Digits,
			})
		}
	}
	return sheet.Records
}
