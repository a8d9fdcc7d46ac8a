package svm

import (
	"slices"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/lists"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/wording"
)

// tidy has a row for each route and point. Its value is the point's α.
func (s svm) tidy() doc.Records {
	sheet := wording.NewSheet(s.Head(), s.Reference.Proof,
		"audit", "input", "route", "precision", "certified", "error",
		"index", "label", "true_alpha", "true_radius", "alpha", "rel_error", "digits", "flipped")
	for _, r := range s.Routes {
		route := wording.Route{Name: r.Name, Precision: r.Precision, Error: r.Error}
		if r.Answer == nil || !s.Reference.Certified {
			sheet.AddRoute(route)
			continue
		}
		for i, alpha := range s.Reference.Alpha {
			relative := lists.At(r.Answer.AlphaErrors, i, number.Undefined)
			digits := s.digits(relative)
			entry := wording.Entry{
				Index: i, Truth: alpha, Value: r.Answer.Alpha[i], RelError: relative, Digits: digits,
				Trusted: digits >= s.TrustDigits,
			}
			fields := wording.Fields{
				"label":      s.Labels[i],
				"true_alpha": doc.Numeral(alpha.Mid),
				"alpha":      entry.Value,
				"flipped":    slices.Contains(r.Answer.Training.Flipped, i),
			}
			if !digits.Defined() { // α is not unique, and so is not judged
				fields["trusted"] = nil
			}
			sheet.Add(route, entry, fields)
		}
	}
	return sheet.Records
}
