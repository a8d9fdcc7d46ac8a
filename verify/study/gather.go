package study

// From the outcomes of cells to tables and claims. NaN stands for what was not measured.

import (
	"math"
	"slices"
	"strconv"

	"github.com/truedigits/truedigits/verify"
)

const (
	// trustDigits is how many correct digits make a result trusted.
	trustDigits = 3
	// allDigits stands for a result with no error that float64 could show.
	allDigits = 17
)

// outcome is what one cell measured: a number, or a curve, under each name.
type outcome struct {
	Digits   int                        `json:"digits"`
	Bits     int                        `json:"bits"`
	Measures map[string][]verify.Number `json:"measures"`
}

func newOutcome(p verify.Proof) outcome {
	return outcome{p.Digits, p.Bits, map[string][]verify.Number{}}
}

// add appends to a measure. It keeps only what JSON does, so that a stored cell equals a fresh one.
func (o outcome) add(name string, x float64) {
	if math.IsInf(x, 0) {
		x = math.NaN()
	}
	o.Measures[name] = append(o.Measures[name], verify.Number(x))
}

// addDigits appends a count of correct digits. A route with no answer has none.
func (o outcome) addDigits(name string, digits verify.Number) {
	if math.IsNaN(float64(digits)) {
		digits = 0
	}
	o.add(name, min(max(float64(digits), 0), allDigits))
}

// at returns entry k of a measure.
func (o outcome) at(name string, k int) float64 {
	if curve := o.Measures[name]; 0 <= k && k < len(curve) {
		return float64(curve[k])
	}
	return math.NaN()
}

// midpoint is the float64 nearest to the middle of e.
func midpoint(e verify.Enclosure) float64 {
	x, err := strconv.ParseFloat(e.Mid, 64)
	if err != nil {
		return math.NaN()
	}
	return x
}

// sample is a quantity for each seed.
type sample []float64

// each works out a quantity for each seed. A nil trial has no seeds.
func (t *trial) each(quantity func(outcome) float64) sample {
	if t == nil {
		return nil
	}
	s := make(sample, len(t.outcomes))
	for seed, o := range t.outcomes {
		s[seed] = quantity(o)
	}
	return s
}

func (t *trial) at(name string, k int) sample {
	return t.each(func(o outcome) float64 { return o.at(name, k) })
}

// get returns a measure that is one number.
func (t *trial) get(name string) sample { return t.at(name, 0) }

// where returns a curve's entry at the place x.
func (t *trial) where(name string, x float64) sample {
	if t == nil {
		return nil
	}
	return t.at(name, slices.Index(t.along, x))
}

// combine merges two samples, seed by seed.
func (s sample) combine(other sample, merge func(a, b float64) float64) sample {
	merged := make(sample, min(len(s), len(other)))
	for seed := range merged {
		merged[seed] = merge(s[seed], other[seed])
	}
	return merged
}

func (s sample) over(other sample) sample {
	return s.combine(other, func(a, b float64) float64 { return a / b })
}

// largest and smallest return, for each seed, the extreme of a measure over the trials.
func largest(trials []*trial, name string) sample  { return fold(trials, name, math.Max) }
func smallest(trials []*trial, name string) sample { return fold(trials, name, math.Min) }

func fold(trials []*trial, name string, merge func(a, b float64) float64) (folded sample) {
	for _, t := range trials {
		if folded == nil {
			folded = t.get(name)
		}
		folded = folded.combine(t.get(name), merge)
	}
	return folded
}

// pooled returns a measure for all seeds of all the trials.
func pooled(trials []*trial, name string) (all sample) {
	for _, t := range trials {
		all = append(all, t.get(name)...)
	}
	return all
}

func (s sample) spread() Spread {
	known := slices.DeleteFunc(slices.Clone(s), func(x float64) bool { return !verify.Number(x).Defined() })
	n := len(known)
	if n == 0 {
		none := verify.Number(math.NaN())
		return Spread{none, none, none, 0}
	}
	slices.Sort(known)
	return Spread{verify.Number(known[(n-1)/2]/2 + known[n/2]/2), verify.Number(known[0]), verify.Number(known[n-1]), n}
}

func (s sample) median() float64 { return float64(s.spread().Median) }
func (s sample) max() float64    { return float64(s.spread().Max) }

// find returns the first trial of a kind at x, or nil.
func find(trials []*trial, kind string, x float64) *trial {
	if i := slices.IndexFunc(trials, func(t *trial) bool { return t.Kind == kind && t.x == x }); i >= 0 {
		return trials[i]
	}
	return nil
}

// keep returns the trials that pass a test.
func keep(trials []*trial, wanted func(*trial) bool) []*trial {
	return slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return !wanted(t) })
}

// addSummaries adds a table with a row for each trial.
func (f *Findings) addSummaries(name, over string, trials []*trial, quantities ...string) {
	table := Table{Name: name, Over: over, Quantities: quantities}
	for _, t := range trials {
		table.Rows = append(table.Rows, t.row(t.x, 0, quantities))
	}
	f.Tables = append(f.Tables, table)
}

// addCurves adds a table with a row for each place along each trial.
func (f *Findings) addCurves(name, over string, trials []*trial, quantities ...string) {
	table := Table{Name: name, Over: over, Quantities: quantities}
	for _, t := range trials {
		for k, x := range t.along {
			table.Rows = append(table.Rows, t.row(x, k, quantities))
		}
	}
	f.Tables = append(f.Tables, table)
}

func (t *trial) row(x float64, k int, quantities []string) Row {
	row := Row{Case: t.Case, X: verify.Time(x)}
	for _, name := range quantities {
		row.Values = append(row.Values, t.at(name, k).spread())
	}
	return row
}

func (s sample) as(name string) Evidence { return Evidence{name, s.spread()} }

// judge adds a claim, which is untested if any of its evidence is missing.
func (f *Findings) judge(c Claim, standing Standing, evidence ...Evidence) {
	c.Evidence, c.Standing = evidence, standing
	if slices.ContainsFunc(evidence, func(e Evidence) bool { return e.Seeds == 0 }) {
		c.Standing = Untested
	}
	f.Claims = append(f.Claims, c)
}

func holdsIf(criterion bool) Standing {
	if criterion {
		return Holds
	}
	return Fails
}

// within reports whether x is within a factor of want.
func within(factor, x, want float64) bool { return want/factor <= x && x <= want*factor }

// indices returns 1, 2, …, n.
func indices(n int) []float64 {
	list := make([]float64, n)
	for i := range list {
		list[i] = float64(i + 1)
	}
	return list
}
