package verify

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
)

// Batch is the findings of one audit on each of several matrices. Its Audit is "batch", its Input has
// the shape of one matrix, and each of its Gates is the worst outcome of that gate.
type Batch struct {
	Header
	// Of names the audit.
	Of string `json:"of"`
	// Reference is certified only if that of every matrix is. It has the fewest digits and the most bits.
	Reference Proof `json:"reference"`
	// Routes has each route and result on the matrix where it does worst.
	Routes []BatchRoute `json:"routes"`
	// Matrices lists the worst first.
	Matrices []BatchMatrix `json:"matrices"`
}

// BatchMatrix is what a [Batch] keeps of the findings on one matrix.
type BatchMatrix struct {
	// Index counts from 1.
	Index int `json:"index"`
	// Error says why the matrix could not be audited.
	Error     string       `json:"error,omitempty"`
	Reference Proof        `json:"reference"`
	Routes    []BatchRoute `json:"routes,omitempty"`
	Gates     []Gate       `json:"gates,omitempty"`
	Warnings  []string     `json:"warnings,omitempty"`
}

// BatchRoute is a route or a result on one matrix.
type BatchRoute struct {
	Name      string    `json:"name"`
	Precision Precision `json:"precision"`
	// Error is set if the route gave no answer.
	Error string `json:"error,omitempty"`
	// Matrix is the index of the matrix.
	Matrix int `json:"matrix"`
	// Digits is the least that any part has. It is null if none was measured.
	Digits  Number     `json:"digits"`
	Verdict *Judgement `json:"verdict,omitempty"`
}

// BatchMatrixOf returns what a batch keeps of the findings on the matrix with that index.
func BatchMatrixOf(index int, f Findings) BatchMatrix {
	m := BatchMatrix{Index: index, Reference: proofIn(f), Gates: f.Head().Gates, Warnings: f.Head().Warnings}
	for _, r := range routesOf(f) {
		route := BatchRoute{Name: r.name, Precision: r.precision, Matrix: index, Digits: undefined, Verdict: r.verdict}
		if digits := slices.DeleteFunc(slices.Clone(r.digits),
			func(d Number) bool { return !d.Defined() }); len(digits) > 0 {
			route.Digits = slices.Min(digits)
		}
		if len(r.digits) == 0 && r.verdict == nil && m.Reference.Certified {
			route.Error = "it gave no answer"
		}
		if r.verdict != nil {
			route.Digits = r.verdict.Digits
		}
		m.Routes = append(m.Routes, route)
	}
	return m
}

// proofIn returns the Proof that the Reference of every audit's findings embeds.
func proofIn(f Findings) (proof Proof) {
	if reference := reflect.ValueOf(f).Elem().FieldByName("Reference"); reference.Kind() == reflect.Struct {
		if embedded := reference.FieldByName("Proof"); embedded.IsValid() {
			proof, _ = embedded.Interface().(Proof)
		}
	}
	return proof
}

// NewBatch sums up the matrices. The head is that of the findings on any one of them.
func NewBatch(head Header, matrices []BatchMatrix) *Batch {
	b := &Batch{Of: head.Audit, Matrices: slices.Clone(matrices), Header: Header{
		Schema: Schema, Audit: "batch", Input: head.Input, Precision: head.Precision, TrustDigits: head.TrustDigits,
	}}
	slices.SortStableFunc(b.Matrices, func(x, y BatchMatrix) int {
		return cmp.Or(cmp.Compare(x.standing(), y.standing()), compareRoutes(x.Leading(), y.Leading()))
	})
	b.sumUpProofs()
	b.sumUpRoutes()
	b.sumUpGates()
	b.sumUpWarnings()
	return b
}

// standing puts first the matrices that were not audited, then those that fail a gate, then those without a proof.
func (m BatchMatrix) standing() int {
	conditions := []bool{
		m.Error != "",
		slices.ContainsFunc(m.Gates, func(g Gate) bool { return g.Verdict == Fail }),
		!m.Reference.Certified,
		true,
	}
	return slices.Index(conditions, true)
}

// Leading returns what the matrix is ranked by: its worst result or, without one, its first route.
func (m BatchMatrix) Leading() BatchRoute {
	results := slices.DeleteFunc(slices.Clone(m.Routes), func(r BatchRoute) bool { return r.Verdict == nil })
	switch {
	case len(results) > 0:
		return slices.MinFunc(results, compareRoutes)
	case len(m.Routes) > 0:
		return m.Routes[0]
	}
	return BatchRoute{Matrix: m.Index, Digits: undefined}
}

// worstFirst orders the kinds of verdict.
var worstFirst = []Kind{KindWrong, KindAvoidable, KindOtherProblem, KindUndecided, KindLimited, KindRight}

// compareRoutes is negative if x is the worse. Digits that are not known count as fewer than none.
func compareRoutes(x, y BatchRoute) int {
	return cmp.Or(
		cmp.Compare(slices.Index(worstFirst, x.kind()), slices.Index(worstFirst, y.kind())),
		cmp.Compare(x.Digits, y.Digits))
}

func (r BatchRoute) kind() Kind { return routeSummary{verdict: r.Verdict}.kind() }

func (b *Batch) sumUpProofs() {
	b.Reference = Proof{Certified: true, Digits: math.MaxInt32}
	for _, m := range b.Matrices {
		if m.Error != "" {
			continue
		}
		if b.Reference.Certified && !m.Reference.Certified {
			b.Reference.Certified = false
			b.Reference.Reason = fmt.Sprintf("matrix %d: %s", m.Index, m.Reference.Reason)
		}
		b.Reference.Digits = min(b.Reference.Digits, m.Reference.Digits)
		b.Reference.Bits = max(b.Reference.Bits, m.Reference.Bits)
		b.Reference.Quick = b.Reference.Quick || m.Reference.Quick
	}
}

// route returns a route on each matrix that has it.
func (b *Batch) route(name string) (all []BatchRoute) {
	for _, m := range b.Matrices {
		if i := slices.IndexFunc(m.Routes, func(r BatchRoute) bool { return r.Name == name }); i >= 0 {
			all = append(all, m.Routes[i])
		}
	}
	return all
}

func (b *Batch) sumUpRoutes() {
	for _, m := range b.Matrices {
		for _, r := range m.Routes {
			if slices.ContainsFunc(b.Routes, func(known BatchRoute) bool { return known.Name == r.Name }) {
				continue
			}
			all := b.route(r.Name)
			worst := slices.MinFunc(all, compareRoutes)
			if worst.Verdict != nil {
				worst.Verdict = new(*worst.Verdict)
				worst.Verdict.Summary = fmt.Sprintf("%s The worst is that of matrix %d. %s",
					b.countVerdicts(all), worst.Matrix, worst.Verdict.Summary)
			}
			b.Routes = append(b.Routes, worst)
		}
	}
}

// countVerdicts says how many results are of each kind.
func (b *Batch) countVerdicts(results []BatchRoute) string {
	count := map[Kind]int{}
	for _, r := range results {
		count[r.kind()]++
	}
	if count[KindRight] == len(b.Matrices) && len(b.Matrices) > 1 {
		return fmt.Sprintf("All %d results are right.", len(b.Matrices))
	}
	var counts []string
	for _, kind := range worstFirst {
		if count[kind] > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", count[kind], kind))
		}
	}
	if rest := len(b.Matrices) - len(results); rest > 0 {
		counts = append(counts, fmt.Sprintf("%d not judged", rest))
	}
	return "The results of the batch: " + strings.Join(counts, ", ") + "."
}

// sumUpGates gives each gate its worst outcome. A matrix that was not audited leaves it undecided at best.
func (b *Batch) sumUpGates() {
	type key struct{ name, route string }
	var order []key
	passed, worst := map[key]int{}, map[key]Gate{}
	severity := map[Verdict]int{Pass: 1, Undecided: 2, Fail: 3}
	for _, m := range b.Matrices {
		for _, g := range m.Gates {
			k := key{g.Name, g.Route}
			if _, known := worst[k]; !known {
				order = append(order, k)
			}
			if g.Verdict == Pass {
				passed[k]++
			}
			if severity[g.Verdict] > severity[worst[k].Verdict] {
				g.Detail = fmt.Sprintf("matrix %d: %s", m.Index, g.Detail)
				worst[k] = g
			}
		}
	}
	for _, k := range order {
		g := worst[k]
		if g.Verdict == Pass && passed[k] < len(b.Matrices) {
			g.Verdict, g.Detail = Undecided, "the others were not audited"
		}
		g.Detail = fmt.Sprintf("%d of %d matrices pass; %s", passed[k], len(b.Matrices), g.Detail)
		b.Gates = append(b.Gates, g)
	}
}

// sumUpWarnings gives the first few different warnings, each with the worst matrix that has it.
func (b *Batch) sumUpWarnings() {
	const most = 5
	var order []string
	first, count := map[string]int{}, map[string]int{}
	for _, m := range b.Matrices {
		for _, warning := range m.Warnings {
			if count[warning] == 0 {
				order = append(order, warning)
				first[warning] = m.Index
			}
			count[warning]++
		}
	}
	for _, warning := range order[:min(len(order), most)] {
		switch n := count[warning]; {
		case n >= len(b.Matrices):
		case n > 1:
			warning = fmt.Sprintf("matrix %d and %d more: %s", first[warning], n-1, warning)
		default:
			warning = fmt.Sprintf("matrix %d: %s", first[warning], warning)
		}
		b.Warnings = append(b.Warnings, warning)
	}
	if len(order) > most {
		b.Warnings = append(b.Warnings, fmt.Sprintf("the JSON report has %d more warnings, under their matrices",
			len(order)-most))
	}
}

// routeSummaries counts each matrix as a part.
func (b *Batch) routeSummaries() (list []routeSummary) {
	for _, worst := range b.Routes {
		summary := routeSummary{name: worst.Name, precision: worst.Precision, verdict: worst.Verdict}
		for _, r := range b.route(worst.Name) {
			summary.digits = append(summary.digits, r.Digits)
		}
		list = append(list, summary)
	}
	return list
}
