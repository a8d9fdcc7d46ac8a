package lstsq

// The quick proof: a verified solve in two float64 words, for full column rank. It settles
// a result that is right. For any other the driver goes on to the full proof.

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg/quick"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// quickBits is more than two float64 words hold.
const quickBits = 128

// proveQuickly is nil if the job is not quick, or the method does not apply or fails.
func (d *design) proveQuickly(ctx context.Context, j *job) *Reference {
	onlyCoefficients := func(r audit.Result[Answer]) bool {
		_, apart := r.Answer.Arrays[ArrayIntercept]
		return len(r.Answer.Arrays) == 1 || apart && len(r.Answer.Arrays) == 2
	}
	plain := !d.HasRidge() && d.Weights.Dense == nil && !d.Standardize && d.rows() >= len(d.active)
	if !j.Quick || !plain || d.X.Sums != nil || j.MaxBackwardError > 0 || d.guessed != nil ||
		slices.ContainsFunc(j.Results, func(r audit.Result[Answer]) bool { return !onlyCoefficients(r) }) {
		return nil
	}
	a := d.columns()
	if d.Intercept {
		ones, x := input.Matrix{Dense: machine.Ones(d.rows())}, a
		a = input.Assemble(d.rows(), len(d.active), func(i, j int) (*input.Matrix, int, int) {
			if j == 0 {
				return &ones, i, 0
			}
			return &x, i, j - 1
		})
	}
	solution, err := solveQuickly(ctx, a, d.Y)
	if err != nil {
		return nil
	}
	r := &Reference{design: d, settings: j.Settings, asides: &asides{}, floats: a.Dense}
	for _, column := range solution.Columns {
		coef := make([]precision.Ball, len(d.names))
		for i, j := range d.active {
			if column[i].Sign() == 0 { // only the full proof can show a zero
				return nil
			}
			coef[j] = column[i]
		}
		r.Coef = append(r.Coef, coef)
	}
	return r
}

func solveQuickly(ctx context.Context, a, b input.Matrix) (*quick.Solution, error) {
	var held [2]quick.Matrix
	for k, m := range []input.Matrix{a, b} {
		if !m.IsRounded() {
			held[k] = quick.FromFloats(m.Dense)
			continue
		}
		source, err := m.Source()
		if err != nil {
			return nil, err
		}
		held[k] = quick.FromSource(ctx, source)
	}
	system, err := quick.Factor(ctx, held[0])
	if err != nil {
		return nil, err
	}
	return system.Solve(ctx, held[1], nil)
}

// judgeQuickly takes ‖A(â − a)‖ over the size of the terms of Aâ and y for the backward
// error. Moving those terms so far makes â exact, so that errs only on the high side.
// Whatever is not then plainly right is left to the full proof.
func (r *Reference) judgeQuickly(f machine.Format, m *Measurement, e *audit.Evidence) {
	rows, cols := r.floats.Dims()
	e.Backward = 0
	for t := range r.Coef {
		values := m.Coef[t*len(r.names):]
		errors, sizes := make([]float64, cols), make([]float64, cols)
		for i, j := range r.active {
			if values[j].Given {
				errors[i] = values[j].Value.Sub(values[j].Truth, audit.ErrorBits).Float64()
			}
			sizes[i] = math.Abs(values[j].Truth.Float64())
		}
		moved, terms := make([]float64, rows), mat.Col(nil, t, r.Y.Dense)
		for i := range rows {
			row := r.floats.RawRowView(i)
			moved[i] = floats.Dot(row, errors)
			squares := terms[i] * terms[i]
			for j, x := range row {
				squares += x * sizes[j] * x * sizes[j]
			}
			terms[i] = math.Sqrt(squares)
		}
		e.Backward = max(e.Backward, floats.Norm(moved, 2)/floats.Norm(terms, 2)/f.Epsilon())
		e.Doubtful = e.Doubtful || !machine.AllFinite(terms)
	}
	blurred := func(v Value) bool { return v.Given && !v.Error.IsSharp() }
	e.Doubtful = e.Doubtful || !e.Stable() || e.Has(r.settings.TrustDigits) != audit.Yes || slices.ContainsFunc(m.Coef, blurred)
}

// LeastDigits is the relative accuracy that every coefficient is proved to.
func (r *Reference) LeastDigits() int {
	var worst audit.Range
	for _, v := range r.Values() {
		worst = worst.Max(audit.Range{High: v.Rad().Scale(2)}.Over(audit.RangeOf(v))) // printing widens it
	}
	return int(worst.Digits(r.settings.Digits))
}
