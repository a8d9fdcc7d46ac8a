package reports

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/truedigits/truedigits/verify"
)

// svmDigits is how many digits of a true value the full tables show.
const svmDigits = 17

// countCell marks a count that should be 0.
func countCell(n int) cell {
	if n > 0 {
		return cell{strconv.Itoa(n), bad}
	}
	return cell{text: "0"}
}

// digits is what a relative error leaves, as far as the reference proves it.
func (s svm) digits(relative verify.Number) verify.Number {
	return min(digitsOf(relative), verify.Number(s.Reference.Digits))
}

func (s svm) errorDigits(relative verify.Number) cell {
	return digitsCell(s.digits(relative), s.TrustDigits)
}

func (s svm) summary() table {
	const digits, support, flipped = "correct digits", "support", "flips"
	t := table{
		keys: 1,
		legend: "Digits of w are in the kernel's norm, those of f are for the worst training point, and those of α for the worst α. " +
			"Support vectors are gained or lost, and predictions flip, against the true optimum.",
		columns: []column{
			{name: "route", words: true}, {name: "iterations"},
			{group: digits, name: "w"}, {group: digits, name: "bias"}, {group: digits, name: "f"}, {group: digits, name: "α"},
			{group: support, name: "gained"}, {group: support, name: "lost"}, {group: flipped, name: "train"},
		},
	}
	if s.TestRows > 0 {
		t.columns = append(t.columns, column{group: flipped, name: "test"})
	}
	for _, r := range s.answered {
		a, worstAlpha := r.Answer, undefined
		if len(a.AlphaErrors) > 0 {
			worstAlpha = slices.Max(a.AlphaErrors)
		}
		row := append(cells(r.Name), iterations(r.Iterations, r.Stop),
			s.errorDigits(a.WeightError), s.errorDigits(a.BiasError), s.errorDigits(a.DecisionError), s.errorDigits(worstAlpha))
		row = append(append(row, cells(strconv.Itoa(len(a.Gained)), strconv.Itoa(len(a.Lost)))...), countCell(len(a.Training.Flipped)))
		if s.TestRows > 0 {
			if row = append(row, cell{text: absent}); a.Test != nil {
				row[len(row)-1] = countCell(len(a.Test.Flipped))
			}
		}
		t.rows = append(t.rows, row)
	}
	return t
}

func iterations(n int, stop string) cell {
	switch stop {
	case "":
		return cell{text: absent}
	case "capped":
		return cell{"capped", bad}
	}
	return cell{text: strconv.Itoa(n)}
}

// optimality is what each route's answer says of itself, with no rounding.
func (s svm) optimality() table {
	t := table{
		title: "How near optimal each answer is", keys: 1,
		legend: "All are evaluated without rounding, and are 0 at an optimum. The backward error is the largest violation " +
			"relative to the size of the terms summed, in ε. A negative gap needs an α that breaks its constraints.",
		columns: []column{{name: "route", words: true}, {name: "KKT violation"}, {name: "Σyα"}, {name: "duality gap"}, {name: "backward error/ε"}},
	}
	for _, r := range s.answered {
		a := r.Answer
		t.rows = append(t.rows, cells(r.Name, rough(a.KKTViolation), rough(a.EqualityResidual), rough(a.DualityGap), rough(a.BackwardError)))
	}
	return t
}

func (s svm) full() []table {
	ref := s.Reference
	optimum := table{title: "The optimum", keys: 1, columns: []column{{name: "quantity", words: true}, {name: "true"}}}
	add := func(name string, e verify.Enclosure) {
		optimum.rows = append(optimum.rows, cells(name, truth(e, svmDigits)))
	}
	add("objective", ref.Objective)
	add("bias", ref.Bias)
	add("‖w‖", ref.WeightNorm)
	add("margin", ref.Margin)
	for j, w := range ref.Weights {
		add("w of "+at(s.Input.Columns, j, fmt.Sprint("column ", j+1)), w)
	}
	measures := []measure{enclosures("true α", ref.Alpha, shownDigits), {column{name: "y"}, func(i int) cell { return cell{text: fmt.Sprintf("%+d", s.Labels[i])} }}}
	for _, r := range s.answered {
		measures = append(measures,
			measure{column{group: r.Name, name: "α"}, func(i int) cell { return cell{text: computed(r.Answer.Alpha[i])} }},
			measure{column{group: r.Name, name: "digits"}, func(i int) cell { return s.errorDigits(at(r.Answer.AlphaErrors, i, undefined)) }})
	}
	shown := slices.DeleteFunc(upTo(len(ref.Alpha)), func(i int) bool {
		e, _ := leading(ref.Alpha[i])
		return e.zero() && !slices.ContainsFunc(s.answered, func(r verify.SVMRoute) bool { return r.Answer.Alpha[i] != 0 })
	})
	points := indexTable("Support vectors", "A point is left out if its α is 0 in the reference and in every route. "+
		"An α that is truly 0 is judged against the largest.", shown, filled(measures, shown))
	return []table{s.optimality(), optimum, points}
}

func (s svm) remedies() table {
	t := table{
		title: "Changes that were run on this input", keys: 2,
		legend: "Each is judged against its own proved optimum, whose classifier is the same as before or another.",
		columns: []column{
			{name: "change", words: true}, {name: "route", words: true}, {name: "iterations"},
			{group: "correct digits", name: "at --tol"}, {group: "correct digits", name: "with none"}, {name: "flips"}, {name: "optimum", words: true},
		},
	}
	for _, r := range s.Remedies {
		optimum, flipped := cell{text: "same"}, countCell(r.Flips)
		if r.ChangesProblem {
			optimum.text = "another"
		}
		if !r.Digits.Defined() {
			flipped = cell{text: absent}
		}
		t.rows = append(t.rows, append(cells(r.Flags, r.Route), iterations(r.Iterations, r.Stop),
			digitsCell(r.Digits, s.TrustDigits), digitsCell(r.RunOnDigits, s.TrustDigits), flipped, optimum))
	}
	return t
}

// tidy has a row for each route and point, or one for a route that was not measured.
func (s svm) tidy() records {
	t := records{names: []string{
		"audit", "input", "route", "precision", "certified", "error",
		"index", "label", "true_alpha", "true_radius", "alpha", "rel_error", "digits", "flipped",
	}}
	for _, r := range s.Routes {
		route := []any{s.Audit, s.Input.Name, r.Name, string(r.Precision), s.Reference.Certified, r.Error}
		if r.Answer == nil || !s.Reference.Certified {
			t.rows = append(t.rows, append(route, make([]any, len(t.names)-len(route))...))
			continue
		}
		for i, alpha := range s.Reference.Alpha {
			relative := at(r.Answer.AlphaErrors, i, undefined)
			t.rows = append(t.rows, slices.Concat(route, []any{
				i + 1, s.Labels[i], numeral(alpha.Mid), numeral(alpha.Rad), r.Answer.Alpha[i],
				relative, s.digits(relative), slices.Contains(r.Answer.Training.Flipped, i),
			}))
		}
	}
	return t
}
