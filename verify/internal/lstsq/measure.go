package lstsq

// Measuring an answer against the proved solution.

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

// Measurement is how an answer compares with the truth.
type Measurement struct {
	// Coef and StdErr have an entry for each coefficient, one target after another.
	// StdErr is nil if the answer or the problem has none.
	Coef, StdErr []Value
	// Others has the worst part of each further statistic, by the name of its array.
	Others map[string]audit.Range
	// RelError is ‖â − a‖/‖a‖. RoundingError is the same against the solution under the
	// route's cut-off, and Backward is the backward error in ε. Each may be not finite.
	RelError, RoundingError, Backward precision.Ball

	coef arranged
	// fits has what explains each target's errors. It is nil unless all coefficients are finite.
	fits []*fit
	// coefStable says that the coefficients are stable, whatever the statistics are.
	coefStable bool
	// statistics are the errors of the statistics, with what rounding allows them.
	statistics []statisticError
}

// Value is one number of an answer.
type Value struct {
	// Given is false if the answer lacks it. It then has no Error.
	Given        bool
	Value, Truth precision.Ball
	// Error is Distance relative to the truth or, if that is zero, to the largest of its kind.
	Distance, Error audit.Range
}

// entryBits holds a decimal entry far beyond the reference's own accuracy.
func (r *Reference) entryBits() uint { return 2 * r.prec() }

// compare measures column t of an array against a truth for each coefficient. NaN
// stands for the 0 of an omitted coefficient.
func (r *Reference) compare(array arranged, t int, truths []precision.Ball, scale audit.Range) []Value {
	values := make([]Value, len(truths))
	for j, truth := range truths {
		row := j + 1 - r.first()
		v := Value{Given: row > 0 || array.hasIntercept, Truth: truth}
		v.Value = trajectory.EntryOf(array.Matrix, row, t, r.entryBits())
		if math.IsNaN(array.At(row, t)) && slices.Contains(r.Omit, r.names[j]) {
			v.Value = precision.Ball{}
		}
		switch {
		case !v.Given:
		case !v.Value.IsFinite():
			v.Distance, v.Error = audit.Unbounded(), audit.Unbounded()
		case v.Value.IsZero():
			v.Distance, v.Error = audit.RangeOf(truth), audit.RelativeError(v.Value, truth, scale)
		default:
			v.Distance = audit.RangeOf(v.Value.Sub(truth, audit.ErrorBits))
			v.Error = audit.Relative(v.Distance, audit.RangeOf(truth), scale)
		}
		values[j] = v
	}
	return values
}

// Measure compares an answer with the truth.
func (r *Reference) Measure(ctx context.Context, a Answer, f machine.Format) (*Measurement, audit.Evidence) {
	m := r.measureCoef(a)
	e := audit.Evidence{Part: "coefficient", Notes: slices.Clone(a.notes), Backward: math.NaN()}
	names := r.AllNames()
	e.Errors = slices.Grow(e.Errors, len(m.Coef))
	for k, v := range m.Coef {
		if v.Given {
			e.Errors = append(e.Errors, audit.Error{Name: coefficientName(names[k]), Size: v.Error})
		}
	}
	e.Parts = len(e.Errors)
	if r.Intercept && !m.coef.hasIntercept {
		e.Missing = append(e.Missing, ArrayIntercept)
	}
	if a.isResult && len(r.Omit) > 0 {
		e.Notes = append(e.Notes, "Left out of the model, and held at 0: "+strings.Join(r.Omit, ", ")+".")
	}
	if slices.ContainsFunc(m.Coef, func(v Value) bool { return v.Given && !v.Value.IsFinite() }) {
		e.Flaw = "it is not finite"
	} else {
		m.RelError = r.distance(m.Coef, r.Values())
		m.RoundingError = r.roundingError(ctx, a, m, f)
	}
	r.measureExtraIntercept(m, &e)
	r.measureStatistics(ctx, a, m, &e)
	r.judgeStability(ctx, a, f, m, &e)
	return m, e
}

// measureCoef compares only the coefficients, one by one.
func (r *Reference) measureCoef(a Answer) *Measurement {
	m := &Measurement{
		coef: r.arrange(a, ArrayCoef), Others: map[string]audit.Range{},
		RelError: trajectory.Undefined, RoundingError: trajectory.Undefined, Backward: trajectory.Undefined,
	}
	for t, truths := range r.Coef {
		m.Coef = append(m.Coef, r.compare(m.coef, t, truths, largest(truths))...)
	}
	return m
}

func coefficientName(name string) string {
	if name == interceptName {
		return "the intercept"
	}
	return "the coefficient of " + name
}

// measureExtraIntercept fails an answer with an intercept that the model lacks.
func (r *Reference) measureExtraIntercept(m *Measurement, e *audit.Evidence) {
	if r.hasExtraIntercept(m) {
		e.Errors = append(e.Errors, audit.Error{Name: coefficientName(interceptName), Size: audit.Unbounded()})
		e.Flaw = "the problem has none"
	}
}

func (r *Reference) hasExtraIntercept(m *Measurement) bool {
	return !r.Intercept && m.coef.hasIntercept && slices.ContainsFunc(m.coef.RawRowView(0), func(x float64) bool { return x != 0 })
}

// distance is relative in the 2-norm, over the values that are given.
func (r *Reference) distance(values []Value, truths []precision.Ball) precision.Ball {
	var errors, sizes precision.Ball
	for k, v := range values {
		if v.Given {
			errors = errors.Add(v.Value.Sub(truths[k], audit.ErrorBits).Square(audit.ErrorBits), audit.ErrorBits)
			sizes = sizes.Add(truths[k].Square(audit.ErrorBits), audit.ErrorBits)
		}
	}
	if errors.IsZero() {
		return errors
	}
	return errors.Div(sizes, audit.ErrorBits).Sqrt(audit.ErrorBits)
}

func (r *Reference) roundingError(ctx context.Context, a Answer, m *Measurement, f machine.Format) precision.Ball {
	if !a.cut || r.Modes == nil {
		return trajectory.Undefined
	}
	cut, err := r.cutAt(ctx, r.Cutoff(f))
	if err != nil || cut == nil {
		return trajectory.Undefined
	}
	return r.distance(m.Coef, cut.Values())
}

// statisticError is the error of one statistic, and what it is a statistic of.
type statisticError struct {
	audit.Error
	array  string
	target int
	// coefficient is its index, where the array has one for each.
	coefficient int
}

var statisticNames = map[string]string{
	ArrayStdErr: "the standard error", ArrayTValues: "the t value", ArrayCov: "the covariance",
	ArrayRSquared: "R²", ArraySigma: "the residual deviation", ArrayFitted: "the fitted values",
}

// measureStatistics measures those that the answer has. A route's do not count for a gate.
func (r *Reference) measureStatistics(ctx context.Context, a Answer, m *Measurement, e *audit.Evidence) {
	for _, name := range []string{ArrayStdErr, ArrayTValues, ArrayCov, ArrayRSquared, ArraySigma, ArrayFitted} {
		if _, given := a.Arrays[name]; !given || r.Statistics == nil {
			continue
		}
		for t, target := range r.TargetNames() {
			errors := r.statisticErrors(ctx, a, m, name, t)
			if errors == nil && a.isResult {
				e.Notes = append(e.Notes, fmt.Sprintf("The result's %s was not checked: this problem has none.", name))
			}
			for _, x := range errors {
				x.array, x.target = name, t
				if r.targets() > 1 {
					x.Name += " for " + target
				}
				if !a.isResult {
					x.Use = audit.VerdictOnly
				}
				m.Others[name] = m.Others[name].Max(x.Size)
				m.statistics = append(m.statistics, x)
				e.Errors = append(e.Errors, x.Error)
			}
		}
	}
	e.Notes = slices.Compact(e.Notes)
	if len(m.StdErr) != len(m.Coef) {
		m.StdErr = nil
	}
	if a.isResult && m.statistics != nil {
		e.Parts, e.Part = len(e.Errors), "estimate"
	}
}

// statisticErrors is nil if target t has no such statistic.
func (r *Reference) statisticErrors(ctx context.Context, a Answer, m *Measurement, name string, t int) (errors []statisticError) {
	add := func(label string, j int, size audit.Range) {
		errors = append(errors, statisticError{Error: audit.Error{Name: label, Size: size}, coefficient: j})
	}
	s := r.Statistics[t]
	switch name {
	case ArrayCov:
		if entry := r.covariance(ctx, t); entry != nil {
			add(statisticNames[name], 0, r.covarianceError(r.arrange(a, name), entry))
		}
	case ArrayFitted:
		if truth, err := r.fitted(ctx, t); err == nil {
			given := linalg.FromBalls(r.rows(), 1, int(r.entryBits()), func(i, _ int) precision.Ball {
				return trajectory.EntryOf(a.Arrays[name], i, t, r.entryBits())
			})
			size := audit.Unbounded()
			if machine.Finite(a.Arrays[name].Dense) {
				distance := audit.RangeOf(trajectory.Norm(linalg.Sub(given, truth).T()))
				size = audit.Relative(distance, audit.RangeOf(trajectory.Norm(truth.T())), r.targetNorm(ctx, t))
			}
			add(statisticNames[name], 0, size)
		}
	case ArrayRSquared, ArraySigma:
		scale := audit.Exactly(1)
		if name == ArraySigma {
			scale = r.targetNorm(ctx, t)
		}
		for _, truth := range s.named(name) {
			add(statisticNames[name], 0, audit.RelativeError(trajectory.EntryOf(a.Arrays[name], 0, t, r.entryBits()), truth, scale))
		}
	default:
		truths := s.named(name)
		scale := largest(truths)
		if scale.Low.IsZero() { // an exact fit
			scale = largest(r.Coef[t])
		}
		values := r.compare(r.arrange(a, name), t, truths, scale)
		for j, v := range values {
			if v.Given {
				add(statisticNames[name]+" of "+r.names[j], j, v.Error)
			}
		}
		if name == ArrayStdErr {
			m.StdErr = append(m.StdErr, values...)
		}
	}
	return errors
}

func (r *Reference) targetNorm(ctx context.Context, t int) audit.Range {
	return audit.RangeOf(r.totals.Squares(ctx, t, false, audit.ErrorBits).Sqrt(audit.ErrorBits))
}

// covarianceError is the largest error of an entry (i, j), relative to √(CᵢᵢCⱼⱼ).
func (r *Reference) covarianceError(given arranged, entry func(i, j int) precision.Ball) (worst audit.Range) {
	var rows []int
	var roots []precision.Ball
	for _, j := range r.active {
		if j >= r.first() || given.hasIntercept {
			rows = append(rows, j)
			roots = append(roots, entry(j, j).Sqrt(audit.ErrorBits))
		}
	}
	scale := largest(r.Coef[0])
	scale = audit.Range{Low: scale.Low.MulDown(scale.Low), High: scale.High.Mul(scale.High)}
	for k, i := range rows {
		for l, j := range rows {
			value := trajectory.EntryOf(given.Matrix, i+1-r.first(), j+1-r.first(), r.entryBits())
			if !value.IsFinite() {
				return audit.Unbounded()
			}
			distance := audit.RangeOf(value.Sub(entry(i, j), audit.ErrorBits))
			worst = worst.Max(audit.Relative(distance, audit.RangeOf(roots[k].Mul(roots[l], audit.ErrorBits)), scale))
		}
	}
	return worst
}

// Errors returns those of other coefficients, as if they were an answer's.
func (r *Reference) Errors(other Solution) (errors []audit.Range) {
	for t, truths := range r.Coef {
		scale := largest(truths)
		for j, truth := range truths {
			errors = append(errors, audit.RelativeError(other.Coef[t][j], truth, scale))
		}
	}
	return errors
}
