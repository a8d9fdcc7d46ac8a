package audit

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/truedigits/truedigits/verify/internal/machine"
)

// Gate is one check of an attempt against a limit.
type Gate struct {
	Name, Route string
	Limit       float64
	Passed      Decision
	// Detail names the first offender, or the closest call of a gate that passed.
	Detail string
}

// applyGates judges each result or, if there is none, the first route.
func (o *Outcome[A, M]) applyGates(ctx context.Context) {
	o.Gates = nil
	for k, a := range o.Attempts {
		if !a.isResult && k > 0 {
			break
		}
		for _, g := range a.Gates {
			g.Route = a.Name
			o.Gates = append(o.Gates, g)
		}
		o.gate(a, "min-digits", o.MinDigits, a.checkDigits)
		o.gate(a, "max-backward-error", o.MaxBackwardError, func(limit float64) (Decision, string) {
			return a.checkDefects(ctx, limit)
		})
		if o.Strict && a.isResult {
			o.gate(a, "strict", math.NaN(), func(float64) (Decision, string) { return o.checkGaps(a, o.results[k]) })
		}
	}
}

// gate adds a gate, unless its limit is 0.
func (o *Outcome[A, M]) gate(a *Attempt[A, M], name string, limit float64, check func(float64) (Decision, string)) {
	if limit == 0 {
		return
	}
	g := Gate{Name: name, Route: a.Name, Limit: limit}
	switch {
	case o.Reference == nil:
		g.Detail = "the reference was not proved"
	case a.Failure != nil:
		g.Passed = No
		g.Detail = "there is no answer to check: " + a.Failure.Error()
	default:
		g.Passed, g.Detail = check(limit)
	}
	o.Gates = append(o.Gates, g)
}

// tally folds checks into one. The first failure speaks for it, or else the first
// check that is undecided, or else the closest call.
type tally struct {
	passed  Decision
	closest float64
	detail  func() string
}

func (t *tally) add(passed Decision, closeness float64, detail func() string) {
	first := t.detail == nil
	worse := t.passed.And(passed) != t.passed
	closer := t.passed == Yes && closeness > t.closest
	if first || worse || closer {
		*t = tally{passed, closeness, detail}
	}
}

// result is Unknown if nothing was checked.
func (t *tally) result() (Decision, string) {
	switch {
	case t.detail == nil:
		return Unknown, "there is nothing that it could be proved for"
	case t.passed == Yes:
		return Yes, "at worst, " + t.detail()
	}
	return t.passed, t.detail()
}

func (e *Evidence) checkDigits(digits float64) (Decision, string) {
	limit := TenToMinus(digits)
	var all tally
	for _, x := range e.Errors {
		if x.Use == VerdictOnly {
			continue
		}
		passed := x.Size.AtMost(limit)
		all.add(passed, x.Size.High.Log10(), func() string { return digitsDetail(x, passed, digits) })
	}
	return all.result()
}

// digitsDetail never rounds the digits of a failure up to the limit.
func digitsDetail(x Error, passed Decision, limit float64) string {
	switch {
	case passed == Unknown:
		return fmt.Sprintf("the reference is too wide to tell whether %s has %g digits; raise --digits or --max-bits",
			x.place(), limit)
	case x.Size.High.IsZero():
		return x.place() + " is exact"
	}
	digits := max(-x.Size.High.Log10(), 0)
	if passed == No && digits > limit-0.01 {
		digits = math.Floor(100*digits) / 100
	}
	return fmt.Sprintf("%s has %.2f correct digits", x.place(), digits)
}

func (e *Evidence) checkDefects(ctx context.Context, limit float64) (Decision, string) {
	tooWide := func() string { return "the backward error is not known well enough to compare with the limit" }
	if e.Defects == nil {
		return Unknown, tooWide()
	}
	var all tally
	for defect := range e.Defects(ctx, limit) {
		passed := defect.Size.AtMost(Exactly(limit))
		if passed == Unknown {
			defect.Describe = tooWide
		}
		all.add(passed, defect.Estimate, defect.Describe)
		if passed == No {
			break
		}
	}
	return all.result()
}

// checkGaps is the strict gate.
func (o *Outcome[A, M]) checkGaps(a *Attempt[A, M], r Result[A]) (Decision, string) {
	if _, clauses := o.gaps(a, r); clauses != nil {
		return No, strings.Join(clauses, "; ")
	}
	return Yes, "nothing is unused, missing, or coarser than the input"
}

// gaps lists, by kind and in words, what makes a pass say less than it seems to.
func (o *Outcome[A, M]) gaps(a *Attempt[A, M], r Result[A]) (kinds, clauses []string) {
	add := func(kind, clause string) {
		kinds = append(kinds, kind)
		clauses = append(clauses, clause)
	}
	if len(a.Missing) > 0 {
		add("missing", "not checked, because the result lacks them: "+strings.Join(a.Missing, ", "))
	}
	if len(r.Unused) > 0 {
		add("unused", "not checked, because the names are not known: "+strings.Join(r.Unused, ", "))
	}
	input := cmp.Or(o.problem.Input, machine.Float64)
	if r.Format.Epsilon() > input.Epsilon() {
		add("coarser", fmt.Sprintf("the result is in %s, which is coarser than the input's %s", r.Format, input))
	}
	return kinds, clauses
}
