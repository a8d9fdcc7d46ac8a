package verify

import (
	"context"
	"fmt"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// applyGates checks the first attempt, which is the result if there is one.
func (a *spectralAudit) applyGates(ctx context.Context, measured []*measurement) {
	o := a.options
	for _, g := range []struct {
		name  string
		limit float64
		check func(context.Context, *Gate, *measurement, int)
	}{
		{"top", float64(o.Top), gateTop},
		{"min-digits", o.MinDigits, gateDigits},
		{"max-backward-error", o.MaxBackwardError, gateBackwardError},
	} {
		if g.limit == 0 || ctx.Err() != nil {
			continue
		}
		m := measured[0]
		gate := Gate{Name: g.name, Limit: Number(g.limit), Route: m.name}
		switch {
		case m.failure != nil:
			gate.Verdict, gate.Detail = Fail, "there is no answer to check: "+m.failure.Error()
		case o.Top > 0:
			g.check(ctx, &gate, m, min(o.Top, len(m.Values)))
		default:
			g.check(ctx, &gate, m, len(m.Values))
		}
		a.found.Gates = append(a.found.Gates, gate)
	}
}

func gateTop(_ context.Context, g *Gate, m *measurement, count int) {
	g.Verdict, g.Detail = Pass, fmt.Sprintf("there are %d values", len(m.Values))
	if count < int(g.Limit) {
		g.Verdict, g.Detail = Fail, fmt.Sprintf("there are only %d values, so value %d is missing", count, count+1)
	}
}

// closestCall keeps, for a gate that passes, the check that came nearest to its limit.
type closestCall struct {
	gate   *Gate
	size   precision.Bound
	detail func() string
}

func (c *closestCall) record(v Verdict, size precision.Bound, detail func() string) {
	c.gate.record(v, detail)
	if c.detail == nil || c.size.Less(size) {
		c.size, c.detail = size, detail
	}
}

func (c *closestCall) finish() {
	if c.gate.Verdict == Pass {
		c.gate.Detail = "at worst, " + c.detail()
	}
}

func gateDigits(_ context.Context, g *Gate, m *measurement, count int) {
	limit, call := tenToMinus(float64(g.Limit)), closestCall{gate: g}
	defer call.finish()
	check := func(what string, j int, err precision.Ball, verdict Verdict) {
		call.record(verdict, err.MaxAbs(), func() string { return g.digitsDetail(fmt.Sprintf("%s %d", what, j+1), err, verdict) })
	}
	for j := range count {
		err := m.valueErrors[j]
		low := err.MinAbs()
		if !err.IsFinite() { // the truth may be zero, and is then judged against the largest value
			low = m.absError(j).MinAbs().DivDown(m.truth.Norm().MaxAbs())
		}
		check("value", j, err, judge(low, err.MaxAbs(), limit))
		for _, side := range m.truth.Sides() {
			if angles, ok := m.angles[side]; ok {
				sine := angles.ClusterSines[j]
				check(vectorName(m.truth, side), j, sine, judge(sine.MinAbs(), sine.MaxAbs(), limit))
			}
		}
	}
}

func vectorName(t *truth.Decomposition, side truth.Side) string {
	if t.Symmetric {
		return "eigenvector"
	}
	return map[truth.Side]string{truth.Left: "left vector", truth.Right: "right vector"}[side]
}

func gateBackwardError(ctx context.Context, g *Gate, m *measurement, count int) {
	call := closestCall{gate: g}
	defer call.finish()
	verdictOf := func(n truth.Norm, orthogonality bool) Verdict {
		return judge(n.Low, n.High, m.unitOf(orthogonality).Mul(precision.FromFloat64(float64(g.Limit)), 2*errorBits))
	}
	check := func(what string, n truth.Norm, estimate precision.Bound, orthogonality bool, where string) {
		size, unit := precision.Bound{}, "ε‖A‖"
		if estimate = estimate.Max(n.Low).Min(n.High); !estimate.IsZero() {
			size = estimate.Div(m.unitOf(orthogonality).MaxAbs())
		}
		if orthogonality {
			unit = "ε"
		}
		call.record(verdictOf(n, orthogonality), size, func() string {
			return fmt.Sprintf("%s is about %.3g %s%s", what, size.Float64(), unit, where)
		})
	}
	for j := range count {
		err := m.absError(j)
		size := truth.Norm{Low: err.MinAbs(), High: err.MaxAbs()}
		check(fmt.Sprintf("the error of value %d", j+1), size, precision.Above(err.Mid()), false, "")
	}
	leading := m.Leading(count)
	for _, defect := range m.truth.Defects(leading.Values, leading.Left, leading.Right) {
		if g.Verdict == Fail || ctx.Err() != nil {
			return
		}
		rows := defect.Enclose(ctx)
		size := truth.QuickNorm(rows)
		if verdictOf(size, defect.Orthogonality) == Undecided {
			size = truth.SharpNorm(ctx, rows)
		}
		check(defect.Name, size, defect.Estimate(ctx), defect.Orthogonality, fmt.Sprintf(", most of all in vector %d", largestIndex(rows.RowNorms())+1))
	}
}

func largestIndex(sizes []precision.Bound) (index int) {
	for k, size := range sizes {
		if sizes[index].Less(size) {
			index = k
		}
	}
	return index
}
