package verify

// The gates of the audits that judge a list of named errors.

import (
	"errors"
	"fmt"
	"math"

	"github.com/truedigits/truedigits/precision"
)

// resultRoute is the name under which the caller's own result is audited.
const resultRoute = "result"

// routesWithResult lists what is compared. The first is what the gates judge.
func routesWithResult(routes []string, hasResult bool) []string {
	if hasResult {
		return append([]string{resultRoute}, routes...)
	}
	return routes
}

// checkGates refuses a gate that has nothing to judge.
func (o Options) checkGates(routes []string, hasResult bool) error {
	if (o.MinDigits > 0 || o.MaxBackwardError > 0) && !hasResult && len(routes) == 0 {
		return errors.New("a gate needs a result or a route to judge")
	}
	return nil
}

// namedError is a relative error that the gate on digits looks at.
type namedError struct {
	name  string
	error precision.Ball
	// flaw, if set, fails the gate where there is no relative error: "is not finite".
	flaw string
	// mayFail says that a pass would rest on a zero that is not proved.
	mayFail bool
}

// evidence is what the gates know of a route.
type evidence struct {
	route string
	// failure says why there is no answer to judge.
	failure string
	errors  []namedError
	// backward is the backward error, in units of ε.
	backward precision.Ball
}

// gates judges a route by each gate that is set.
func (o Options) gates(e evidence) (gates []Gate) {
	add := func(name string, limit float64, decide func(*Gate)) {
		if limit == 0 {
			return
		}
		g := Gate{Name: name, Limit: Number(limit), Route: e.route}
		if e.failure != "" {
			g.Verdict, g.Detail = Fail, "there is no answer to check: "+e.failure
		} else {
			decide(&g)
		}
		gates = append(gates, g)
	}
	add("min-digits", o.MinDigits, func(g *Gate) { g.judgeDigits(e.errors) })
	add("max-backward-error", o.MaxBackwardError, func(g *Gate) {
		g.Verdict = judge(e.backward.MinAbs(), e.backward.MaxAbs(), precision.FromFloat64(o.MaxBackwardError))
		if g.Detail = fmt.Sprintf("the backward error is %.3g ε", numberOf(e.backward)); g.Verdict == Undecided {
			g.Detail = "the backward error is not known well enough to compare with the limit"
		}
	})
	return gates
}

// judgeDigits goes through the errors from the largest, which then speaks for the gate.
func (g *Gate) judgeDigits(errs []namedError) {
	limit := tenToMinus(float64(g.Limit))
	for _, k := range sortedIndices(len(errs), func(k int) float64 { return -errs[k].error.MaxAbs().Log10() }) {
		e := errs[k]
		if e.flaw != "" {
			g.record(Fail, func() string { return e.name + " " + e.flaw })
			continue
		}
		verdict := judge(e.error.MinAbs(), e.error.MaxAbs(), limit)
		if verdict == Pass && e.mayFail {
			verdict = Undecided
		}
		g.record(verdict, func() string { return g.digitsDetail(e.name, e.error, verdict) })
	}
	if g.Verdict == Pass {
		g.Detail = "at worst, " + g.Detail
	}
}

// digitsDetail never rounds the digits of a failure up to the limit.
func (g *Gate) digitsDetail(name string, relError precision.Ball, verdict Verdict) string {
	switch {
	case verdict == Undecided:
		return fmt.Sprintf("the reference is too wide to tell whether %s has %g digits; raise --digits or --max-bits", name, g.Limit)
	case relError.IsZero():
		return name + " is exact"
	}
	digits := max(-relError.MaxAbs().Log10(), 0)
	if verdict == Fail && digits > float64(g.Limit)-0.01 {
		digits = math.Floor(100*digits) / 100
	}
	return fmt.Sprintf("%s has %.2f correct digits", name, digits)
}
