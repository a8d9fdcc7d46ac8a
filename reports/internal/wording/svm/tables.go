package svm

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/lists"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/wording"
	"github.com/truedigits/truedigits/verify"
)

// svmDigits is how many digits of a true value the full tables show.
const svmDigits = 17

// countCell marks a count that should be 0.
func countCell(n int) doc.Cell {
	if n > 0 {
		return doc.Cell{Text: strconv.Itoa(n), Tone: doc.Bad}
	}
	return doc.Cell{Text: "0"}
}

// digits is what a relative error leaves, as far as the reference proves it.
func (s svm) digits(relative verify.Number) verify.Number {
	return min(number.DigitsOf(relative), verify.Number(s.Reference.Digits))
}

func (s svm) errorDigits(relative verify.Number) doc.Cell {
	return wording.DigitsCell(s.digits(relative), s.TrustDigits)
}

func (s svm) summary(routes []verify.SVMRoute) doc.Table {
	const digits, support, flipped = "correct digits", "support", "flips"
	t := doc.Table{
		Keys: 1,
		Legend: "Digits of w are in the kernel's norm, those of f are for the worst training point, " +
			"and those of α for the worst α. " +
			"Support vectors are gained or lost, and predictions flip, against the true optimum.",
		Columns: []doc.Column{
			{Name: "route", Words: true},
			{Name: "iterations"},
			{
				Group: digits,
				Name:  "w",
			},
			{Group: digits, Name: "bias"},
			{Group: digits, Name: "f"},
			{Group: digits, Name: "α"},
			{Group: support, Name: "gained"},
			{Group: support, Name: "lost"},
			{Group: flipped, Name: "train"},
		},
	}
	if s.TestRows > 0 {
		t.Columns = append(t.Columns, doc.Column{Group: flipped, Name: "test"})
	}
	for _, r := range routes {
		a := r.Answer
		row := append(doc.Cells(r.Name), iterations(r.Iterations, r.Stop), s.errorDigits(a.WeightError),
			s.errorDigits(a.BiasError), s.errorDigits(a.DecisionError), s.errorDigits(s.worstAlpha(r)))
		row = append(append(row, doc.Cells(strconv.Itoa(len(a.Gained)), strconv.Itoa(len(a.Lost)))...),
			countCell(len(a.Training.Flipped)))
		if s.TestRows > 0 {
			row = append(row, doc.Cell{Text: number.Absent})
			if a.Test != nil {
				row[len(row)-1] = countCell(len(a.Test.Flipped))
			}
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// worstAlpha is undefined if some α is not judged.
func (s svm) worstAlpha(r verify.SVMRoute) verify.Number {
	if len(r.Answer.AlphaErrors) > 0 {
		return slices.Max(r.Answer.AlphaErrors)
	}
	if len(s.Pairs) == 0 {
		return number.Undefined
	}
	var worst verify.Number
	for _, p := range s.Pairs {
		pair := s.pair(p)
		for _, own := range pair.answered {
			if own.Name == r.Name {
				worst = max(worst, pair.worstAlpha(own))
			}
		}
	}
	return worst
}

func iterations(n int, stop string) doc.Cell {
	switch stop {
	case "":
		return doc.Cell{Text: number.Absent}
	case "capped":
		return doc.Cell{Text: "capped", Tone: doc.Bad}
	}
	return doc.Cell{Text: strconv.Itoa(n)}
}

// optimality is what each route's answer says of itself, with no rounding.
func (s svm) optimality(routes []verify.SVMRoute) doc.Table {
	t := doc.Table{
		Title: "How near optimal each answer is",
		Keys:  1,
		Legend: "All are evaluated without rounding, and are 0 at an optimum. " +
			"The backward error is the largest violation " +
			"relative to the size of the terms summed, in ε. A negative gap needs an α that breaks its constraints.",
		Columns: []doc.Column{
			{Name: "route", Words: true},
			{Name: "KKT violation"},
			{Name: "Σyα"},
			{Name: "duality gap"},
			{Name: "backward error/ε"},
		},
	}
	for _, r := range routes {
		a := r.Answer
		t.Rows = append(t.Rows, doc.Cells(r.Name, number.Rough(a.KKTViolation), number.Rough(a.EqualityResidual),
			number.Rough(a.DualityGap), number.Rough(a.BackwardError)))
	}
	return t
}

func (s svm) full() []doc.Table {
	tables := []doc.Table{s.optimality(s.answered)}
	if len(s.shown) < len(s.answered) && !s.isAboutAnother() {
		all := s.summary(s.answered)
		all.Title = "Beside the built-in routes"
		tables = append(tables, all)
	}
	if len(s.Pairs) == 0 {
		return append(tables, s.optimumTables(lists.UpTo(len(s.Labels)))...)
	}
	for _, p := range s.Pairs {
		for _, t := range s.pair(p).optimumTables(p.Points) {
			t.Title += ": " + pairName(p)
			tables = append(tables, t)
		}
	}
	return tables
}

// optimumTables are those of two classes, whose points have the given numbers.
func (s svm) optimumTables(numbers []int) []doc.Table {
	ref := s.Reference
	optimum := doc.Table{
		Title:   "The optimum",
		Keys:    1,
		Columns: []doc.Column{{Name: "quantity", Words: true}, {Name: "true"}},
	}
	add := func(name string, e verify.Enclosure) {
		optimum.Rows = append(optimum.Rows, doc.Cells(name, number.Truth(e, svmDigits)))
	}
	add("objective", ref.Objective)
	add("bias", ref.Bias)
	add("‖w‖", ref.WeightNorm)
	add("margin", ref.Margin)
	for j, w := range ref.Weights {
		add("w of "+lists.At(s.Input.Columns, j, fmt.Sprint("column ", j+1)), w)
	}
	measures := []wording.Measure{
		wording.Enclosures("true α", ref.Alpha, number.ShownDigits),
		{
			Column: doc.Column{Name: "y"},
			Cell:   func(i int) doc.Cell { return doc.Cell{Text: fmt.Sprintf("%+d", s.Labels[i])} },
		},
	}
	for _, r := range s.answered {
		measures = append(measures,
			wording.Measure{
				Column: doc.Column{Group: r.Name, Name: "α"},
				Cell:   func(i int) doc.Cell { return doc.Cell{Text: number.Computed(r.Answer.Alpha[i])} },
			},
			wording.Measure{
				Column: doc.Column{Group: r.Name, Name: "digits"},
				Cell: func(i int) doc.Cell {
					return s.errorDigits(lists.At(r.Answer.AlphaErrors, i,
						number.Undefined))
				},
			})
	}
	shown := slices.DeleteFunc(lists.UpTo(len(ref.Alpha)), func(i int) bool {
		e, _ := number.Leading(ref.Alpha[i])
		return e.Zero() &&
			!slices.ContainsFunc(s.answered, func(r verify.SVMRoute) bool { return r.Answer.Alpha[i] != 0 })
	})
	points := wording.IndexTable(
		"Support vectors",
		"A point is left out if its α is 0 in the reference and in every route. "+
			"An α that is truly 0 is judged against the largest.",
		shown,
		wording.Filled(measures, shown),
	)
	for row, i := range shown {
		points.Rows[row][0].Text = strconv.Itoa(numbers[i] + 1)
	}
	return []doc.Table{optimum, points}
}

func (s svm) remedies() doc.Table {
	t := doc.Table{
		Title: "Changes that were run on this input", Keys: 2,
		Legend: "Each is judged against its own proved optimum, whose classifier is the same as before or another.",
		Columns: []doc.Column{
			{Name: "change", Words: true},
			{Name: "route", Words: true},
			{Name: "iterations"},
			{
				Group: "correct digits",
				Name:  "at --tol",
			},
			{Group: "correct digits", Name: "with none"},
			{Name: "flips"},
			{Name: "optimum", Words: true},
		},
	}
	for _, r := range s.Remedies {
		optimum, flipped := doc.Cell{Text: "same"}, countCell(r.Flips)
		if r.ChangesProblem {
			optimum.Text = "another"
		}
		if !r.Digits.Defined() {
			flipped = doc.Cell{Text: number.Absent}
		}
		t.Rows = append(t.Rows, append(doc.Cells(r.Flags, r.Route), iterations(r.Iterations, r.Stop),
			wording.DigitsCell(r.Digits, s.TrustDigits), wording.DigitsCell(r.RunOnDigits, s.TrustDigits), flipped,
			optimum))
	}
	return t
}
