// Package batch words the findings of an audit on each matrix of a 3-D array.
package batch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/figure"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/wording"
	"github.com/truedigits/truedigits/verify"
)

// onOneScreen is how many of the worst matrices the short report shows.
const onOneScreen = 10

type batch struct {
	*verify.Batch
	// shown are the routes that one screen is about: the reader's own results, if there are any.
	shown []verify.BatchRoute
}

// Check refuses findings that Describe cannot show.
func Check(b *verify.Batch) error {
	if len(b.Matrices) == 0 {
		return errors.New("matrices is empty")
	}
	return nil
}

// Describe turns checked findings into a document.
func Describe(findings *verify.Batch) *doc.Document {
	b := batch{Batch: findings}
	b.shown = slices.DeleteFunc(slices.Clone(b.Routes), func(r verify.BatchRoute) bool { return r.Verdict == nil })
	hasResult := len(b.shown) > 0
	if !hasResult {
		b.shown = b.Routes
	}
	d := &doc.Document{
		Proof:   b.Reference,
		Setup:   []string{fmt.Sprintf("%s of each of %d", b.Of, len(b.Matrices))},
		Verdict: b.failures(),
		Sample:  b.table("The worst matrices", b.Matrices[:min(len(b.Matrices), onOneScreen)], b.shown),
		Full:    []doc.Table{b.table("All matrices, the worst first", b.Matrices, b.Routes)},
		Figures: b.figures(),
		Causes: []doc.Note{{Text: fmt.Sprintf("Matrices count from 1. Add --matrix %d for the whole report on the "+
			"worst.",
			b.Matrices[0].Index)}},
		Tidy: b.tidy(),
	}
	if !hasResult && b.Reference.Certified {
		d.Verdict = append(d.Verdict, b.headlines()...)
	}
	return d
}

// failures tells of the matrices that could not be audited.
func (b batch) failures() []doc.Note {
	failed := slices.DeleteFunc(slices.Clone(b.Matrices), func(m verify.BatchMatrix) bool { return m.Error == "" })
	if len(failed) == 0 {
		return nil
	}
	text := fmt.Sprintf("%d of %d matrices could not be audited. Matrix %d: %s.",
		len(failed), len(b.Matrices), failed[0].Index, failed[0].Error)
	return []doc.Note{{Text: text, Tone: doc.Bad}}
}

// headlines says on how many matrices each route can be trusted.
func (b batch) headlines() (notes []doc.Note) {
	for _, worst := range b.shown {
		trusted := 0
		for _, m := range b.Matrices {
			if routeOn(m, worst.Name).Digits >= b.TrustDigits {
				trusted++
			}
		}
		note := doc.Note{Label: worst.Name, Tone: doc.Doubtful}
		if trusted == len(b.Matrices) {
			note.Tone = doc.Good
		}
		note.Text = fmt.Sprintf("%d of %d matrices have %s correct digits throughout.",
			trusted, len(b.Matrices), number.Exact(b.TrustDigits))
		if worst.Digits.Defined() {
			note.Text += fmt.Sprintf(" The worst, matrix %d, has %s.", worst.Matrix,
				wording.DigitsCell(worst.Digits, 0).Text)
		}
		notes = append(notes, note)
	}
	return notes
}

// routeOn returns the route of that name on a matrix, or one without digits.
func routeOn(m verify.BatchMatrix, name string) verify.BatchRoute {
	if i := slices.IndexFunc(m.Routes, func(r verify.BatchRoute) bool { return r.Name == name }); i >= 0 {
		return m.Routes[i]
	}
	return verify.BatchRoute{Name: name, Digits: number.Undefined}
}

func (b batch) table(title string, matrices []verify.BatchMatrix, routes []verify.BatchRoute) doc.Table {
	t := doc.Table{
		Title: title, Keys: 1, Columns: []doc.Column{{Name: "matrix"}},
		Legend: "Digits are the fewest correct ones of any part of the answer for that matrix.",
	}
	for _, r := range routes {
		t.Columns = append(t.Columns, doc.Column{Group: r.Name, Name: "digits"})
		if r.Verdict != nil {
			t.Columns = append(t.Columns, doc.Column{Group: r.Name, Name: "verdict", Words: true})
		}
	}
	hasRemarks := slices.ContainsFunc(matrices, func(m verify.BatchMatrix) bool { return remark(m) != "" })
	if hasRemarks {
		t.Columns = append(t.Columns, doc.Column{Name: "remark", Words: true})
	}
	for _, m := range matrices {
		row := doc.Cells(strconv.Itoa(m.Index))
		for _, column := range routes {
			r := routeOn(m, column.Name)
			row = append(row, wording.DigitsCell(r.Digits, b.TrustDigits))
			if column.Verdict != nil {
				row = append(row, doc.Cell{Text: verdictText(r.Verdict)})
			}
		}
		if hasRemarks {
			row = append(row, doc.Cell{Text: remark(m), Tone: doc.Bad})
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func verdictText(j *verify.Judgement) string {
	switch {
	case j == nil:
		return number.Absent
	case j.Cause != "":
		return fmt.Sprintf("%s (%s)", j.Kind, j.Cause)
	}
	return string(j.Kind)
}

func remark(m verify.BatchMatrix) string {
	switch failed := slices.IndexFunc(m.Gates, func(g verify.Gate) bool { return g.Verdict == verify.Fail }); {
	case m.Error != "":
		return "not audited"
	case failed >= 0:
		return "fails --" + m.Gates[failed].Name
	case !m.Reference.Certified:
		return "not proved"
	}
	return ""
}

func (b batch) figures() []figure.Figure {
	if len(b.shown) == 0 || !b.Reference.Certified {
		return nil
	}
	f := figure.Figure{
		Name: "matrices", Title: "Correct digits of each matrix",
		Caption: "Each point is the fewest correct digits of the answer for one matrix. Higher is better.",
		X:       figure.Axis{Label: "matrix", Whole: true}, Y: wording.DigitsAxis,
	}
	for k, r := range b.shown {
		series := figure.Series{Name: r.Name, Style: figure.Markers, Color: figure.Color(k + 1)}
		for _, m := range b.Matrices {
			series.Points = append(series.Points,
				figure.Point{X: figure.Of(m.Index), Y: wording.Measured(routeOn(m, r.Name).Digits)})
		}
		f.Series = append(f.Series, series)
	}
	return []figure.Figure{f}
}

// tidy has a row for each matrix and route. Its index is that of the matrix.
func (b batch) tidy() doc.Records {
	sheet := wording.NewSheet(&b.Header, b.Reference, "index", "route", "digits", "verdict", "cause")
	for _, m := range b.Matrices {
		routes := m.Routes
		if len(routes) == 0 {
			routes = []verify.BatchRoute{m.Leading()}
		}
		for _, r := range routes {
			own := wording.Fields{"certified": m.Reference.Certified, "true_value": nil, "true_radius": nil}
			if r.Verdict != nil {
				own["verdict"], own["cause"] = string(r.Verdict.Kind), string(r.Verdict.Cause)
			}
			entry := wording.Entry{
				Index: m.Index - 1, Value: number.Undefined, RelError: number.Undefined,
				Digits: r.Digits, Trusted: r.Digits >= b.TrustDigits,
			}
			sheet.Add(wording.Route{Name: r.Name, Precision: r.Precision, Error: cmp.Or(m.Error, r.Error)}, entry, own)
		}
	}
	return sheet.Records
}
