package wording

import (
	"slices"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/verify"
)

// uniformColumns are in the CSV of every audit, with the same meaning.
var uniformColumns = []string{
	"audit", "input", "route", "precision", "index", "true_value", "true_radius", "value", "rel_error", "digits",
	"trusted", "certified", "error",
}

// Sheet builds an audit's CSV: a row for each route and entry of the answer.
type Sheet struct {
	doc.Records
	head      *verify.Header
	certified bool
	position  map[string]int
}

// Route is what a row says of its route.
type Route struct {
	Name      string
	Precision verify.Precision
	// Error says why the route gave no answer.
	Error string
}

// Entry is one number of a route's answer, beside the truth.
type Entry struct {
	// Index counts from 0; the sheet shows it from 1.
	Index                   int
	Truth                   verify.Enclosure
	Value, RelError, Digits verify.Number
	Trusted                 bool
}

// Fields holds the cells of an audit's own columns, by name.
type Fields map[string]any

// NewSheet starts a sheet with the named columns, followed by the uniform ones
// that are not among them. Scripts rely on the order, so add new columns last.
func NewSheet(head *verify.Header, proof verify.Proof, columns ...string) *Sheet {
	s := &Sheet{head: head, certified: proof.Certified, position: map[string]int{}}
	for _, name := range slices.Concat(columns, uniformColumns) {
		if _, listed := s.position[name]; !listed {
			s.position[name] = len(s.Names)
			s.Names = append(s.Names, name)
		}
	}
	return s
}

// Add adds the row of one entry. Nothing is trusted without a proof.
func (s *Sheet) Add(route Route, entry Entry, own Fields) {
	s.AddRoute(route)
	s.set(Fields{
		"index":       entry.Index + 1,
		"true_value":  doc.Numeral(entry.Truth.Mid),
		"true_radius": doc.Numeral(entry.Truth.Rad),
		"value":       entry.Value,
		"rel_error":   entry.RelError,
		"digits":      entry.Digits,
		"trusted":     entry.Trusted && s.certified,
	})
	s.set(own)
}

// AddRoute adds the one row of a route that failed or was not measured.
func (s *Sheet) AddRoute(route Route) {
	s.Rows = append(s.Rows, make([]any, len(s.Names)))
	s.set(Fields{
		"audit":     s.head.Audit,
		"input":     s.head.Input.Name,
		"route":     route.Name,
		"precision": string(route.Precision),
		"trusted":   false,
		"certified": s.certified,
		"error":     route.Error,
	})
}

// set fills cells of the last row.
func (s *Sheet) set(fields Fields) {
	row := s.Rows[len(s.Rows)-1]
	for name, value := range fields {
		j, listed := s.position[name]
		if !listed {
			panic("the sheet has no column " + name)
		}
		row[j] = value
	}
}
