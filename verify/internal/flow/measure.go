package flow

// Measuring an answer against the proved path.

import (
	"context"
	"fmt"
	"math"
	"strconv"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

// Measurement is how an answer compares with the truth.
type Measurement struct {
	// Points has one for each time.
	Points []Point
	// FalseRise says that the final test error is far above the true one, or overflows.
	FalseRise bool

	// moments has what explains the errors at each time. It is nil if the path has no shape.
	moments []moment
}

// Point compares the coefficients â at one time with the true a.
type Point struct {
	// Overflow says that â is not finite. Its balls are then not finite either.
	Overflow bool
	// Error is ‖â − a‖/‖a‖, and TestAccuracy the relative error of TestError.
	Error, TestAccuracy audit.Range
	// RoundingError is the relative distance from the path under the cut-off, if there is one.
	RoundingError precision.Ball
	// Norm, TrainError and TestError are those of â.
	Norm, TrainError, TestError precision.Ball
}

// scoreBits holds an answer's coefficients well beyond their own precision.
const scoreBits = 128

// matrices returns â at each time, with a row for each target; nil where it is not finite.
func (r *Reference) matrices(a Answer) []*linalg.Matrix {
	targets, cols := r.Train.Targets(), r.Train.X.Cols
	matrices := make([]*linalg.Matrix, len(r.Times))
	for k := range matrices {
		row := a.Coef.RawRowView(k)
		switch {
		case !machine.AllFinite(row):
		case a.Coef.IsRounded():
			matrices[k] = linalg.FromBalls(targets, cols, 2*int(r.prec()), func(t, j int) precision.Ball {
				return trajectory.EntryOf(a.Coef, k, j*targets+t, 2*r.prec())
			})
		default:
			matrices[k] = linalg.FromFloats(asMatrix(row, targets).T(), linalg.Exact)
		}
	}
	return matrices
}

// frobenius encloses the norm of a matrix with a row for each target.
func frobenius(m *linalg.Matrix) precision.Ball {
	rows, _ := m.Dims()
	norms := make([]precision.Ball, rows)
	for t := range norms {
		norms[t] = trajectory.Norm(m.Rows(t, t+1))
	}
	return hypot(norms, scoreBits)
}

// Measure compares an answer with the truth.
func (r *Reference) Measure(ctx context.Context, a Answer, f machine.Format) (*Measurement, audit.Evidence) {
	m := &Measurement{}
	e := audit.Evidence{Part: "point", Parts: len(r.Times), Backward: math.NaN()}
	own, truths := r.matrices(a), r.Vectors(ctx)
	cut, _ := r.Cut(ctx) // it can only be cancelled
	for k, matrix := range own {
		none := trajectory.Undefined
		p := Point{
			Overflow: matrix == nil, Error: audit.Unbounded(), TestAccuracy: audit.Unbounded(),
			RoundingError: none, Norm: none, TrainError: none, TestError: none,
		}
		if matrix != nil {
			p.Norm = frobenius(matrix)
			p.Error = audit.RangeOf(frobenius(linalg.Sub(matrix, truths[k]))).Over(audit.RangeOf(r.Norms[k]))
		}
		if matrix != nil && cut != nil {
			p.RoundingError = frobenius(linalg.Sub(matrix, cut.Vectors(ctx)[k]))
			if !p.RoundingError.IsZero() {
				p.RoundingError = p.RoundingError.Div(cut.Norms[k], audit.ErrorBits)
			}
		}
		if p.Overflow {
			e.Flaw = "it is not finite"
		}
		m.Points = append(m.Points, p)
		e.Errors = append(e.Errors, audit.Error{Name: "the solution at " + r.moment(r.Times[k]), Size: p.Error})
		e.Doubtful = e.Doubtful || r.settings.Quick && !p.Error.IsSharp()
	}
	r.addScores(ctx, m, own, f)
	r.judgeStability(ctx, a, f, own, m, &e)
	return m, e
}

func (r *Reference) moment(t float64) string {
	const shownDigits = 10
	if math.IsInf(t, 0) {
		return "t = inf"
	}
	return "t = " + strconv.FormatFloat(t, 'g', shownDigits, 64)
}

// addScores evaluates the answer's own training and test errors, without rounding.
func (r *Reference) addScores(ctx context.Context, m *Measurement, own []*linalg.Matrix, f machine.Format) {
	var targets []trajectory.Coefficients
	for t := range r.Train.Targets() {
		rows := make([]*linalg.Matrix, len(own))
		for k, matrix := range own {
			if matrix != nil {
				rows[k] = matrix.Rows(t, t+1)
			}
		}
		targets = append(targets, trajectory.FromRows(rows, r.Train.X.Cols, scoreBits))
	}
	train, err := r.score(ctx, targets, r.Train, silent)
	for k := range m.Points {
		if err == nil && own[k] != nil {
			m.Points[k].TrainError = train.Errors[k]
		}
	}
	if r.Test == nil {
		return
	}
	test, err := r.score(ctx, targets, *r.Test, silent)
	if err != nil {
		return
	}
	// Below ε times the targets' mean square, no relative accuracy is asked for.
	noise := r.Test.MeanSquare(audit.ErrorBits).MaxAbs().Mul(precision.BoundOf(f.Epsilon()))
	for k, truth := range r.TestScores.Errors {
		if own[k] != nil {
			scale := audit.RangeOf(truth).Max(audit.Range{Low: noise, High: noise})
			m.Points[k].TestError = test.Errors[k]
			m.Points[k].TestAccuracy = audit.RangeOf(test.Errors[k].Sub(truth, audit.ErrorBits)).Over(scale)
		}
	}
	final := r.inTimeOrder()[len(own)-1]
	m.FalseRise = own[final] == nil || hasRisen(r.TestScores.Errors[final], test.Errors[final], plateauError, noise)
}

// TrustedUntil returns the index of the latest time such that the error is proved to be
// within the limit at that time and at all earlier ones of the grid; −1 if there is none.
func (r *Reference) TrustedUntil(limit audit.Range, errorAt func(k int) audit.Range) int {
	until := -1
	for _, k := range r.inTimeOrder() {
		if errorAt(k).AtMost(limit) != audit.Yes {
			break
		}
		until = k
	}
	return until
}

// shortfall says which times lack their digits.
func (r *Reference) shortfall(m *Measurement) string {
	limit := audit.TenToMinus(r.settings.TrustDigits)
	until := r.TrustedUntil(limit, func(k int) audit.Range { return m.Points[k].Error })
	if until < 0 || r.Times[until] == 0 || until == r.inTimeOrder()[len(r.Times)-1] {
		return ""
	}
	return fmt.Sprintf("it has %g correct digits only until %s", r.settings.TrustDigits, r.moment(r.Times[until]))
}
