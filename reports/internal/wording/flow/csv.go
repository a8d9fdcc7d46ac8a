package flow

import (
	"slices"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/wording"
	"github.com/truedigits/truedigits/verify"
)

// tidy has a row for each route and time. Its value is the norm of the
// coefficients, and its error that of the coefficients themselves. If no route
// answered, the true path has rows of its own, without a route.
func (t trajectory) tidy() doc.Records {
	sheet := wording.NewSheet(t.Head(), t.Reference.Proof,
		"route", "time", "true_norm", "true_norm_rad", "true_train_error", "true_train_error_rad",
		"true_test_error", "true_test_error_rad", "cut_error", "rel_error", "digits", "rounding_error",
		"norm", "train_error", "test_error", "test_digits", "overflow")
	if !slices.ContainsFunc(t.Routes, func(r verify.TrajectoryRoute) bool { return len(r.Times) > 0 }) {
		for k, truth := range t.Reference.Times {
			none := number.Undefined
			entry := wording.Entry{Index: k, Truth: truth.Norm, Value: none, RelError: none, Digits: none}
			sheet.Add(wording.Route{}, entry, trueFields(truth))
		}
	}
	for _, r := range t.Routes {
		route := wording.Route{Name: r.Name, Precision: r.Precision, Error: r.Error}
		if len(r.Times) == 0 {
			sheet.AddRoute(route)
		}
		for k, p := range r.Times {
			truth := t.Reference.Times[k]
			entry := wording.Entry{
				Index: k, Truth: truth.Norm, Value: p.Norm, RelError: p.RelError, Digits: p.Digits,
				Trusted: p.Digits >= t.TrustDigits,
			}
			fields := trueFields(truth)
			fields["rounding_error"] = p.RoundingError
			fields["norm"] = p.Norm
			fields["train_error"] = p.TrainError
			fields["test_error"] = p.TestError
			fields["test_digits"] = p.TestDigits
			fields["overflow"] = p.Overflow
			sheet.Add(route, entry, fields)
		}
	}
	return sheet.Records
}

func trueFields(p verify.TrajectoryPoint) wording.Fields {
	test := testErrorOf(p)
	return wording.Fields{
		"time":                 p.Time.String(),
		"true_norm":            doc.Numeral(p.Norm.Mid),
		"true_norm_rad":        doc.Numeral(p.Norm.Rad),
		"true_train_error":     doc.Numeral(p.TrainError.Mid),
		"true_train_error_rad": doc.Numeral(p.TrainError.Rad),
		"true_test_error":      doc.Numeral(test.Mid),
		"true_test_error_rad":  doc.Numeral(test.Rad),
		"cut_error":            p.CutError,
	}
}
