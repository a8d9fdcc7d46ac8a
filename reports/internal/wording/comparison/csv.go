package comparison

import (
	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/wording"
)

// tidy has a row for each route and listed entry.
func (c comparison) tidy() doc.Records {
	sheet := wording.NewSheet(c.Head(), c.Reference.Proof,
		"route", "array", "row", "col", "abs_error", "imag", "true_imag", "true_imag_radius")
	for _, r := range c.Routes {
		route := wording.Route{Name: r.Name, Precision: r.Precision, Error: r.Error}
		if len(r.Arrays) == 0 {
			sheet.AddRoute(route)
		}
		for _, a := range r.Arrays {
			truth := truthOf(c.Comparison, a.Name)
			_, cols := dimsOf(truth)
			for k, e := range a.Entries {
				at := truth.Entries[k]
				own := wording.Fields{"array": a.Name, "row": at.Row + 1, "col": at.Col + 1, "abs_error": e.AbsError}
				if e.Imag != nil {
					own["imag"] = *e.Imag
				}
				if at.Imag != nil {
					own["true_imag"], own["true_imag_radius"] = doc.Numeral(at.Imag.Mid), doc.Numeral(at.Imag.Rad)
				}
				sheet.Add(route, wording.Entry{
					Index: at.Row*cols + at.Col, Truth: at.Enclosure, Value: e.Value, RelError: e.RelError, Digits: e.Digits,
					Trusted: e.Digits >= c.TrustDigits,
				}, own)
			}
		}
	}
	return sheet.Records
}
