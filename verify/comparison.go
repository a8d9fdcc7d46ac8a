package verify

// Running an audit of named arrays, and writing its findings.

import (
	"context"
	"math"
	"slices"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/arrays"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/input"
)

// What the findings keep of a large array.
const (
	mostListedEntries = 1000
	firstEntries      = 20
	gridSide          = 48
)

// arrayAudit is an audit whose findings are a [Comparison].
type arrayAudit struct {
	name string
	// data is what the header describes.
	data     input.Matrix
	warnings []string
	setup    []string
	kernel   *KernelInfo
	// problem has a reference that embeds an arrays.Set.
	problem *arrays.Problem
	layout  arrays.Layout
	certify certifier[arrays.Answer, *arrays.Measurement]
}

func (a arrayAudit) run(ctx context.Context, o Options, result *ArrayResult) (*Comparison, error) {
	a.problem.Entries = arrays.Entries
	return binding[arrays.Answer, *arrays.Measurement, ArrayResult, *Comparison]{
		name: a.name, data: a.data, warnings: a.warnings, problem: a.problem, accept: a.accept, describe: a.describe,
		certify: a.certify,
	}.run(ctx, o, result)
}

func (a arrayAudit) accept(r ArrayResult) (audit.Result[arrays.Answer], error) {
	given := map[string]input.Matrix{}
	for name, m := range r.Arrays {
		given[name] = matrixOf(m)
	}
	answer, unused, err := a.layout.Accept(given)
	result := resultOf(answer, r.Precision, r.Origin)
	result.Unused = slices.Concat(result.Unused, unused)
	_, result.Failure = arrays.Finite(answer)
	return result, err
}

func (a arrayAudit) describe(_ context.Context, o *arrays.Outcome) *Comparison {
	c := &Comparison{Setup: a.setup, Kernel: a.kernel, Routes: []ComparisonRoute{}}
	c.Reference = ComparisonReference{Proof: proofOf(o), Arrays: []TrueArray{}}
	if o.Reference != nil {
		c.describeReference(o)
	}
	for _, attempt := range o.Attempts {
		c.Routes = append(c.Routes, c.describeRoute(attempt, o))
	}
	for _, t := range o.Trials {
		if t.Helps {
			c.Remedies = append(c.Remedies, Advice{
				Change: t.Advice, Flags: t.Flags, Precision: Precision(t.Attempt.Format),
				Digits: Number(t.Attempt.Digits(o.Working)), ChangesProblem: t.Problem != nil,
			})
		}
	}
	return c
}

func (c *Comparison) describeReference(o *arrays.Outcome) {
	set := o.Reference.(interface{ Proved() *arrays.Set }).Proved()
	r := &c.Reference
	r.Bits = set.Bits
	r.Facts = factsOf(set.Facts)
	if set.Digits > 0 {
		r.Quick = true
		r.Digits = set.Digits
	}
	c.Warnings = set.Warnings
	for _, t := range set.Truths {
		array := TrueArray{Name: t.Name, Shape: t.Shape}
		_, cols := t.Dims()
		for _, k := range listedEntries(t, o.Attempts) {
			entry := TrueEntry{Row: k / cols, Col: k % cols, Enclosure: enclosureOf(t.Entry(k/cols, k%cols), o.Working)}
			if t.Imag != nil {
				entry.Imag = new(enclosureOf(t.Imag(k/cols, k%cols), o.Working))
			}
			array.Entries = append(array.Entries, entry)
		}
		r.Arrays = append(r.Arrays, array)
	}
}

// listedEntries returns the indices, row by row, of the entries that the findings show.
func listedEntries(t *arrays.Truth, attempts []*arrays.Attempt) []int {
	rows, cols := t.Dims()
	count := rows * cols
	if count > mostListedEntries {
		count = firstEntries
	}
	listed := make([]int, count)
	for k := range listed {
		listed[k] = k
	}
	for _, a := range attempts {
		if a.Measurement == nil {
			continue
		}
		if e := a.Measurement.Of(t.Name); e != nil {
			listed = append(listed, e.WorstRow*cols+e.WorstCol)
		}
	}
	slices.Sort(listed)
	return slices.Compact(listed)
}

func (c *Comparison) describeRoute(a *arrays.Attempt, o *arrays.Outcome) ComparisonRoute {
	r := ComparisonRoute{
		Name: a.Name, Algorithm: a.Algorithm, Precision: Precision(a.Format), Verdict: judgementOf(a),
		Error: errorText(a.Failure), Digits: undefined, BackwardError: undefined, StableLimit: undefined,
	}
	if a.Measurement == nil {
		return r
	}
	r.Digits = Number(a.Digits(o.Working))
	r.BackwardError, r.StableLimit = Number(a.Backward), Number(a.StableLimit)
	r.Facts, r.NotChecked = factsOf(a.Measurement.Facts), a.Missing
	if a.Unstable() {
		r.Cause = Loss(a.Loss.Cause)
	}
	for _, truth := range c.Reference.Arrays {
		if e := a.Measurement.Of(truth.Name); e != nil {
			r.Arrays = append(r.Arrays, describeErrors(e, truth.Entries, o.Settings))
		}
	}
	return r
}

func describeErrors(e *arrays.ArrayErrors, listed []TrueEntry, s audit.Settings) ArrayErrors {
	digitsOf := func(relError float64) float64 {
		return precision.CorrectDigits(precision.BoundOf(relError), float64(s.Working))
	}
	sorted := slices.Sorted(slices.Values(e.Relative.RawMatrix().Data))
	limit := audit.TenToMinus(s.TrustDigits).Low.Float64()
	trusted, _ := slices.BinarySearch(sorted, math.Nextafter(limit, 1))
	array := ArrayErrors{
		Name: e.Truth.Name, Digits: Number(e.Worst.Digits(s.Working)), MedianDigits: Number(digitsOf(sorted[len(sorted)/2])),
		Trusted: trusted, NormwiseError: Number(e.Normwise()),
	}
	for k, at := range listed {
		if at.Row == e.WorstRow && at.Col == e.WorstCol {
			array.Worst = k
		}
		array.Entries = append(array.Entries, describeEntry(e, at.Row, at.Col, s.Working))
	}
	grid := e.Grid(gridSide)
	for i := range grid.RawMatrix().Rows {
		var row []Number
		for _, relError := range grid.RawRowView(i) {
			row = append(row, Number(math.Floor(10*digitsOf(relError))/10))
		}
		array.Grid = append(array.Grid, row)
	}
	return array
}

func describeEntry(e *arrays.ArrayErrors, i, j, mostDigits int) EntryError {
	measured := e.Truth.ErrorOf(e.Answer, i, j)
	entry := EntryError{
		Value: Number(e.Answer.At(i, j)), AbsError: Number(measured.Distance.Estimate()),
		RelError: undefined, Digits: Number(measured.Relative.Digits(mostDigits)),
	}
	if e.Truth.Entry(i, j).Sign() != 0 || e.Truth.Imag != nil && e.Truth.Imag(i, j).Sign() != 0 {
		entry.RelError = Number(measured.Relative.Estimate())
	}
	if e.Answer.Imag != nil {
		entry.Imag = new(Number(e.Answer.Imag.At(i, j)))
	}
	return entry
}

func factsOf(facts []arrays.Fact) []Fact {
	var list []Fact
	for _, f := range facts {
		list = append(list, Fact{Name: f.Name, Value: Number(f.Value), Text: f.Text, Proved: f.Proved})
	}
	return list
}
