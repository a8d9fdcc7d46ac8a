package spectral

// The quick proof, which rests on a result.

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/linalg/quick"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// quickEnds has the rules whose values a quick proof can find.
var quickEnds = map[Which]quick.End{
	"": quick.Largest, Largest: quick.Largest, Smallest: quick.Smallest, Magnitude: quick.LargestMagnitude,
}

// proveQuickly returns a reference that measures the job's best result to 1%, or nil if
// that takes the full proof. For a matrix that is only held sparse there is no full
// proof, so it returns whatever it can prove, or an error.
func (q Question) proveQuickly(ctx context.Context, job *Job) (*Reference, error) {
	sparse := q.Data.Sparse != nil
	end, hasEnd := quickEnds[q.Which]
	beyondFloats := func(r audit.Result[*Answer]) bool {
		a := r.Answer
		return a.Vectors[truth.Left].Exact != nil || a.Vectors[truth.Right].Exact != nil || a.Scores.Exact != nil ||
			r.Format.Epsilon() < machine.Float64.Epsilon()
	}
	if !job.Quick || !hasEnd || slices.ContainsFunc(job.Results, beyondFloats) {
		if sparse {
			return nil, errOnlyQuick
		}
		return nil, nil
	}
	job.Progress("proving from the result's residuals", 0)
	in, err := q.quickInput(ctx)
	if err != nil {
		return nil, err
	}
	// The result with most values, and of those the finest, asks most of the proof.
	best := slices.MaxFunc(job.Results, func(a, b audit.Result[*Answer]) int {
		if more := a.Answer.Count() - b.Answer.Count(); more != 0 {
			return more
		}
		return int(a.Format.Digits() - b.Format.Digits())
	})
	result := quick.Result{
		Values: q.plainValues(ctx, in.Matrix, best.Answer), End: end, Epsilon: best.Format.Epsilon(),
		Left: best.Answer.Vectors[truth.Left].Dense, Right: best.Answer.Vectors[truth.Right].Dense,
	}
	t, err := truth.ProveQuickly(ctx, in, result)
	switch {
	case ctx.Err() != nil || err != nil && sparse:
		return nil, err
	case err != nil || !t.Sharp && !sparse:
		return nil, nil
	}
	return NewReference(q, t, job.Settings), nil
}

var errOnlyQuick = fmt.Errorf("%w: a sparse matrix of this size has only the quick proof of a float64 or float32 "+
	"result's largest or smallest values", linalg.ErrNotProved)

func (q Question) quickInput(ctx context.Context) (in truth.QuickInput, err error) {
	in.Symmetric = q.Symmetric()
	if s := q.Data.Sparse; s != nil {
		in.Matrix = quick.FromSparse(s.Cols, s.Starts, s.Columns, s.Values)
		if q.Center {
			in.Matrix = in.Matrix.Centered()
		}
		return in, nil
	}
	if q.Audit != KernelPCA && !q.Center && !q.Standardize && !q.Data.IsRounded() {
		in.Floats = q.Entries().Dense
		in.Matrix, in.Source = quick.FromFloats(in.Floats), linalg.FloatSource(in.Floats)
		return in, nil
	}
	if in.Source, err = q.Source(ctx); err == nil {
		in.Matrix = quick.FromSource(ctx, in.Source)
	}
	return in, err
}

// plainValues returns the values that an answer's numbers stand for, rounded.
func (q Question) plainValues(ctx context.Context, m quick.Matrix, a *Answer) []float64 {
	const bits = 64
	unit := q.conversionTo(q.unitOf(a), bits, func() precision.Ball { return m.SquaredSum(ctx) })
	values := make([]float64, a.Count())
	for j, given := range a.Values[0].balls(bits) {
		values[j] = min(max(unit.value(given).Float64(), -math.MaxFloat64), math.MaxFloat64)
	}
	return values
}

// Quick reports whether the reference rests on a result.
func (r *Reference) Quick() bool {
	_, isQuick := r.Truth.(*truth.Quick)
	return isQuick
}

// QuickNegligible is the error below which a quick proof need not know it to 1%.
const QuickNegligible = 0x1p-78

// QuickDigits is the relative accuracy of the enclosures of the resolved values. It is 0
// if some error could not be measured.
func (r *Reference) QuickDigits() int {
	if t, isQuick := r.Truth.(*truth.Quick); isQuick && !t.Sharp {
		return 0
	}
	digits := float64(r.settings.Digits)
	for j, v := range r.Values {
		if r.Resolved[j] && !v.IsZero() {
			digits = precision.CorrectDigits(v.Rad().Div(v.MinAbs()), digits)
		}
	}
	return int(digits)
}

// reviewQuick asks for the full proof if some error of a result is not known to 1%, as
// one of a further result may not be; and says what is known of values that were not placed.
func (r *Reference) reviewQuick(m *Measurement, e *audit.Evidence) {
	t, isQuick := r.Truth.(*truth.Quick)
	if !isQuick {
		return
	}
	e.Doubtful = e.Doubtful || slices.ContainsFunc(e.Errors, func(err audit.Error) bool {
		const widest = 1.02
		return err.Size.Low.Mul(precision.BoundOf(widest)).Max(precision.BoundOf(QuickNegligible)).Less(err.Size.High)
	})
	if t.Placed || len(t.Near) != len(m.Components) {
		return
	}
	var worst audit.Range
	for j, c := range m.Components {
		worst = worst.Max(audit.RelativeError(c.Value, t.Near[j], audit.RangeOf(t.Norm())))
	}
	const says = "Each of its values is a different true value to %d digits, but their position in the spectrum " +
		"is not proved: the next value is too close, or the matrix is too large to factor."
	e.Notes = append(e.Notes, fmt.Sprintf(says, int(min(worst.Digits(r.settings.Working), m.format.Digits()))))
}

// checkSparseSymmetry accepts only a sparse matrix that is exactly symmetric.
func (q Question) checkSparseSymmetry() error {
	s := q.Data.Sparse
	for i := range s.Rows {
		for k := s.Starts[i]; k < s.Starts[i+1]; k++ {
			if j := s.Columns[k]; s.At(j, i) != s.Values[k] {
				return fmt.Errorf("entry (%d, %d) is %v but entry (%[2]d, %[1]d) is %[4]v; a sparse matrix "+
					"of this size must be exactly symmetric, so save (A + A.T)/2", i+1, j+1, s.Values[k], s.At(j, i))
			}
		}
	}
	return nil
}
