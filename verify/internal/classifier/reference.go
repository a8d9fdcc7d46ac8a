package classifier

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/svm"
)

// Reference is the proved optimum of each pair of classes.
type Reference struct {
	*Problem
	Optima []*svm.Reference
	// Digits is what the enclosures have. If Quick, that may be fewer than were asked for.
	Digits int
	Quick  bool

	// ofSMO holds the *Measurement of each *Model that a route gave, for the remedies.
	ofSMO sync.Map
}

// Measurement is how a model stands to the reference.
type Measurement struct {
	Pairs []*svm.Errors
	// RunOn is that of the model's RunOn.
	RunOn *Measurement
}

// Worst is the largest of a size in any pair.
func (m *Measurement) Worst(size func(*svm.Errors) audit.Range) (worst audit.Range) {
	for _, e := range m.Pairs {
		worst = worst.Max(size(e))
	}
	return worst
}

// DecisionError is that of the worst decision value.
func DecisionError(e *svm.Errors) audit.Range { return audit.RangeOf(e.Decisions) }

// ClassifierError is the larger of the errors of w and of the decision values.
func ClassifierError(e *svm.Errors) audit.Range { return e.Weights.Max(DecisionError(e)) }

func (r *Reference) measure(ctx context.Context, m *Model, f machine.Format) *Measurement {
	if known, found := r.ofSMO.Load(m); found {
		return known.(*Measurement)
	}
	measured := &Measurement{}
	for k, optimum := range r.Optima {
		measured.Pairs = append(measured.Pairs, optimum.Measure(ctx, r.own(m, k), f.Epsilon()))
	}
	if m.RunOn == nil {
		return measured
	}
	measured.RunOn = r.measure(ctx, m.RunOn, f)
	if ctx.Err() == nil {
		r.ofSMO.Store(m, measured)
	}
	return measured
}

// Measure is that of [audit.Reference].
func (r *Reference) Measure(ctx context.Context, m *Model, f machine.Format) (*Measurement, audit.Evidence) {
	measured := r.measure(ctx, m, f)
	e := audit.Evidence{
		Part: "optimality condition", StableLimit: r.stableLimit(f), Flaw: flaw(measured, r.allowedInfeasibility(f)),
		Sensitivity: "the terms of its decision values cancel, so centre or scale the features, or lower C",
	}
	for k, errs := range measured.Pairs {
		e.Parts += len(r.Pairs[k].Points)
		e.Errors = append(e.Errors, r.named(k, slices.Concat(r.verdictErrors(k, errs), r.gateErrors(k, errs, m)))...)
		e.Doubtful = e.Doubtful || slices.ContainsFunc(errs.Predictions, isUndecided) || r.Quick && !isTight(errs)
	}
	backward := measured.Worst(func(e *svm.Errors) audit.Range { return audit.RangeOf(e.Backward) })
	e.SetBackward(backward.Over(audit.Exactly(f.Epsilon())))
	e.Notes = sensitivityNotes(measured)
	if m.NoBias {
		e.Missing = []string{"bias"}
	}
	return measured, e
}

// sensitivityNotes warns where a model meets its conditions and is still far from the
// optimum. Bounds that balance but for rounding do that: their last bits choose the bias.
func sensitivityNotes(m *Measurement) []string {
	const oneDigit = 0.1
	residual := m.Worst(func(e *svm.Errors) audit.Range { return audit.RangeOf(e.Residual).Max(e.ObjectiveError) })
	decisions := m.Worst(DecisionError)
	nearlyOptimal := residual.AtMost(audit.Exactly(usualTolerance)) == audit.Yes
	if !nearlyOptimal || decisions.AtMost(audit.Exactly(oneDigit)) != audit.No {
		return nil
	}
	return []string{fmt.Sprintf("The conditions leave this classifier loose: its decision values differ from the "+
		"optimum's by up to %.1g, and both fit the data about as well.", decisions.Estimate())}
}

// stableLimit allows for rounding the kernel, and for sums of as many terms as points.
func (p *Problem) stableLimit(f machine.Format) float64 {
	const storage = 2
	return audit.LimitIn(f, 20+4*math.Sqrt(float64(len(p.Rows))), storage)
}

// allowedInfeasibility is how far rounding may take α from its constraints in many steps.
func (p *Problem) allowedInfeasibility(f machine.Format) float64 {
	return max(1e-10, p.stableLimit(f)*f.Epsilon())
}

func isUndecided(p svm.Prediction) bool { return p.Model == 0 || p.Optimum == 0 }

// isTight reports whether each error is known to 1%, or is too small to matter.
func isTight(e *svm.Errors) bool {
	negligible := precision.BoundOf(1e-22)
	sizes := append([]audit.Range{e.Bias, e.ObjectiveError, ClassifierError(e), audit.RangeOf(e.Residual)}, e.Alpha...)
	return !slices.ContainsFunc(sizes, func(size audit.Range) bool {
		return negligible.Less(size.High) && size.Low.Mul(precision.BoundOf(1.01)).Less(size.High)
	})
}

// named adds the pair to the names of its errors, if there are several.
func (r *Reference) named(pair int, errs []audit.Error) []audit.Error {
	if len(r.Pairs) == 1 {
		return errs
	}
	suffix := " in " + r.nameOf(r.Pairs[pair])
	for k := range errs {
		errs[k].Name += suffix
		if errs[k].Entry != "" {
			errs[k].Entry += suffix
		}
	}
	return errs
}

// verdictErrors are those of the optimality conditions and the objective.
func (r *Reference) verdictErrors(pair int, e *svm.Errors) []audit.Error {
	return []audit.Error{
		{
			Name: "the optimality conditions", Size: audit.RangeOf(e.Residual), Use: audit.VerdictOnly,
			Entry: fmt.Sprintf("the optimality condition of row %d", r.rowOf(r.Pairs[pair], e.WorstPoint)+1),
		},
		{Name: "the feasibility of α", Size: audit.RangeOf(e.Infeasibility), Use: audit.VerdictOnly},
		{Name: "the objective", Size: e.ObjectiveError, Use: audit.VerdictOnly},
	}
}

// gateErrors lists what must have the digits of a gate: each α if they are unique, and
// else w and the objective. If that is not known, the gate is decided only where both
// forms agree.
func (r *Reference) gateErrors(pair int, e *svm.Errors, m *Model) []audit.Error {
	var errs []audit.Error
	add := func(name string, size audit.Range) {
		errs = append(errs, audit.Error{Name: name, Size: size, Use: audit.GateOnly})
	}
	optimum := r.Optima[pair]
	infeasibility := audit.RangeOf(e.Infeasibility)
	switch optimum.SumsUnique {
	case svm.Unique:
		for i, size := range e.Alpha {
			add(fmt.Sprintf("α of row %d", r.rowOf(r.Pairs[pair], i)+1), size)
		}
		if optimum.HasCopies() { // whose sum can be right while each is out of bounds
			add("the feasibility of α", infeasibility)
		}
	case svm.NotUnique:
		add("w", e.Weights)
		add("the objective", e.ObjectiveError)
		add("the feasibility of α", infeasibility)
	default:
		var ifUnique audit.Range
		for _, size := range e.Alpha {
			ifUnique = ifUnique.Max(size)
		}
		if optimum.HasCopies() {
			ifUnique = ifUnique.Max(infeasibility)
		}
		add("α, which may not be unique,", ifUnique.Either(e.Weights.Max(e.ObjectiveError).Max(infeasibility)))
	}
	if !m.NoBias {
		add("the bias", e.Bias)
	}
	return errs
}

// flaw says what marks a model that no solver gave.
func flaw(m *Measurement, allowedInfeasibility float64) string {
	worst := func(of func(*svm.Errors) precision.Ball) float64 {
		return m.Worst(func(e *svm.Errors) audit.Range { return audit.RangeOf(of(e)) }).Estimate()
	}
	box := worst(func(e *svm.Errors) precision.Ball { return e.Box })
	equality := worst(func(e *svm.Errors) precision.Ball { return e.Equality })
	switch {
	case !(worst(func(e *svm.Errors) precision.Ball { return e.Infeasibility }) > allowedInfeasibility):
		return fmt.Sprintf("a point is %.2g from where its α and the bias should put it, which no early stop explains",
			worst(func(e *svm.Errors) precision.Ball { return e.Violation }))
	case box > equality:
		return fmt.Sprintf("an α lies %.2g outside its bounds 0 and C", box)
	}
	return fmt.Sprintf("Σyα is off by %.2g, where a solver keeps it at 0", equality)
}

// Arrays is that of [audit.Reference]. With more than two classes each array has a row
// or an entry for each pair.
func (r *Reference) Arrays(context.Context) ([]audit.Array, error) {
	rows, features := r.Data.Dims()
	negligible := audit.TenToMinus(float64(r.Digits)).High
	array := func(name string, length []int, entry func(pair, i int) precision.Ball) audit.Array {
		a := audit.Array{Name: name, Negligible: negligible}
		if len(r.Pairs) == 1 {
			a.Shape, a.Entry = length, func(i, _ int) precision.Ball { return entry(0, i) }
		} else {
			a.Shape, a.Entry = append([]int{len(r.Pairs)}, length...), entry
		}
		return a
	}
	alpha := array("alpha", []int{rows}, r.alphaOfRow)
	bias := array("bias", nil, func(pair, _ int) precision.Ball { return r.Optima[pair].Bias })
	for _, optimum := range r.Optima {
		if optimum.AlphaUnique != svm.Unique {
			alpha.Caveat = "the saved alpha is optimal, but others may be too"
		}
		if optimum.BiasUnique != svm.Unique {
			bias.Caveat = "the saved bias is optimal, but others may be too"
		}
	}
	objective := array("objective", nil, func(pair, _ int) precision.Ball { return r.Optima[pair].Objective })
	if r.Optima[0].Weights == nil {
		return []audit.Array{alpha, bias, objective}, nil
	}
	weights := array("weights", []int{features}, func(pair, j int) precision.Ball { return r.Optima[pair].Weights[j] })
	return []audit.Array{alpha, bias, objective, weights}, nil
}

// alphaOfRow is 0 for a row that has no part in the pair.
func (r *Reference) alphaOfRow(pair, row int) precision.Ball {
	point, hasWeight := slices.BinarySearch(r.Rows, row)
	if j, found := slices.BinarySearch(r.Pairs[pair].Points, point); hasWeight && found {
		return r.Optima[pair].Alpha[j]
	}
	return precision.Ball{}
}
