package verify

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// clearlyFewerDigits is a loss that the luck of rounding does not explain: two runs
// of one algorithm on different machines seldom differ by a factor of 100.
const clearlyFewerDigits = 2

// Baseline compares findings with earlier ones of the same audit. It returns a gate
// for each result or, if there is none, for the first route, against the first route
// of old. A gate fails only if accuracy got clearly worse: fewer parts were checked,
// the worst or the median part lost two digits, or the result has become wrong or
// the answer to another problem.
func Baseline(found, old Findings) ([]Gate, error) {
	before, now := routesOf(old), routesOf(found)
	switch {
	case old.Head().Audit != found.Head().Audit:
		return nil, fmt.Errorf("the baseline is a report of %s, not of %s", old.Head().Audit, found.Head().Audit)
	case len(before) == 0 || len(before[0].digits) == 0:
		return nil, errors.New("the baseline has no measured result or route; write it again")
	case len(now) == 0:
		return nil, errors.New("a baseline needs a result or a route to judge")
	}
	var gates []Gate
	for k, r := range now {
		if k == 0 || strings.HasPrefix(r.name, audit.ResultRoute) {
			g := Gate{Name: "baseline", Limit: undefined, Route: r.name}
			g.Verdict, g.Detail = r.against(before[0])
			gates = append(gates, g)
		}
	}
	return gates, nil
}

func (r routeSummary) against(old routeSummary) (Verdict, string) {
	kind, was := r.kind(), old.kind()
	switch {
	case kind == KindUndecided && len(r.digits) == 0:
		return Undecided, "the reference was not proved"
	case len(r.digits) < len(old.digits):
		return Fail, fmt.Sprintf("%d parts were checked, and the baseline has %d", len(r.digits), len(old.digits))
	case (kind == KindWrong || kind == KindOtherProblem) && was != "" && was != kind:
		return Fail, fmt.Sprintf("the verdict is %s, and was %s", kind, was)
	}
	worst, median := r.profile()
	oldWorst, oldMedian := old.profile()
	detail := fmt.Sprintf("the worst part has %.1f digits and had %.1f; the median has %.1f and had %.1f",
		worst, oldWorst, median, oldMedian)
	if max(oldWorst-worst, oldMedian-median) > clearlyFewerDigits {
		return Fail, detail
	}
	return Pass, detail
}

// kind is "" for a route, and in reports from before there were verdicts.
func (r routeSummary) kind() Kind {
	if r.verdict == nil {
		return ""
	}
	return r.verdict.Kind
}

// profile returns the digits of the worst and of the median part. Digits beyond what
// the format holds are luck, and those that are not known count as none.
func (r routeSummary) profile() (worst, median float64) {
	most := machine.Format(r.precision).Digits()
	digits := make([]float64, len(r.digits))
	for k, d := range r.digits {
		if d.Defined() {
			digits[k] = min(float64(d), most)
		}
	}
	slices.Sort(digits)
	return digits[0], digits[len(digits)/2]
}
