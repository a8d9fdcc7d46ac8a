package svm

import (
	"maps"
	"slices"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/lists"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/wording"
	"github.com/truedigits/truedigits/verify"
)

// tidy has a row for each route and point or, with more than two classes, for each route,
// pair and point of the pair. Its value is the point's α.
func (s svm) tidy() doc.Records {
	columns := []string{
		"audit", "input", "route", "precision", "certified", "error",
		"index", "label", "true_alpha", "true_radius", "alpha", "rel_error", "digits", "flipped",
	}
	if len(s.Classes) > 2 {
		columns = append(columns, "negative_class", "positive_class")
	}
	sheet := wording.NewSheet(s.Head(), s.Reference.Proof, columns...)
	for _, r := range s.Routes {
		switch {
		case r.Answer == nil || !s.Reference.Certified:
			sheet.AddRoute(routeOf(r))
		case len(s.Pairs) == 0:
			s.addPoints(sheet, r, lists.UpTo(len(s.Labels)), wording.Fields{})
		}
		for _, p := range s.Pairs {
			classes := wording.Fields{"negative_class": p.Classes[0], "positive_class": p.Classes[1]}
			for _, own := range p.Routes {
				if own.Name == r.Name && own.Answer != nil {
					s.pair(p).addPoints(sheet, own, p.Points, classes)
				}
			}
		}
	}
	return sheet.Records
}

func routeOf(r verify.SVMRoute) wording.Route {
	return wording.Route{Name: r.Name, Precision: r.Precision, Error: r.Error}
}

// addPoints adds those of two classes, under the given numbers and with some more fields.
func (s svm) addPoints(sheet *wording.Sheet, r verify.SVMRoute, numbers []int, more wording.Fields) {
	for i, alpha := range s.Reference.Alpha {
		relative := lists.At(r.Answer.AlphaErrors, i, number.Undefined)
		digits := s.digits(relative)
		entry := wording.Entry{
			Index: numbers[i], Truth: alpha, Value: r.Answer.Alpha[i], RelError: relative, Digits: digits,
			Trusted: digits >= s.TrustDigits,
		}
		fields := wording.Fields{
			"label":      s.Labels[i],
			"true_alpha": doc.Numeral(alpha.Mid),
			"alpha":      entry.Value,
			"flipped":    slices.Contains(r.Answer.Training.Flipped, i),
		}
		maps.Copy(fields, more)
		if !digits.Defined() { // α is not unique, and so is not judged
			fields["trusted"] = nil
		}
		sheet.Add(routeOf(r), entry, fields)
	}
}
