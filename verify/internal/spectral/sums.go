package spectral

// Tall data of which only the exact sums are kept. Their Gram matrix has all that the
// values and the right vectors depend on.

import (
	"context"
	"math"
	"slices"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

func (q Question) proveFromSums(ctx context.Context, job *Job) (audit.Reference[*Answer, *Measurement], error) {
	o := q.proofOptions(ctx, job)
	o.Guess = nil
	t, err := truth.ProveGram(ctx, q.gramSource(ctx), o)
	if err != nil {
		return nil, err
	}
	return NewReference(q, t, job.Settings), nil
}

// gramSource returns AᵀA for the prepared columns A. Scaling them keeps the rank.
func (q Question) gramSource(ctx context.Context) linalg.Source {
	gram := q.Data.Sums.Gram(ctx, q.Center)
	source := gram.Source()
	if !q.Standardize {
		return source
	}
	source.Numerators, source.Denominator = nil, nil
	source.Enclose = func(_ context.Context, bits int) *linalg.Matrix {
		work := uint(bits + 16)
		deviations, denominator := q.summedDeviations(work), precision.FromInt(gram.Denominator, 0)
		return linalg.FromBalls(source.Rows, source.Cols, bits, func(i, j int) precision.Ball {
			return gram.Numerators.At(i, j).Div(deviations[i].Mul(deviations[j], work).Mul(denominator, work), work)
		})
	}
	return source
}

// summedDeviations encloses what each column is divided by, if it is standardised.
func (q Question) summedDeviations(bits uint) []precision.Ball {
	s := q.Data.Sums
	divisor := precision.FromInt64(int64(s.Rows)).Mul(precision.FromInt64(int64(s.Rows-q.Ddof)), bits)
	list := make([]precision.Ball, s.Cols)
	for j := range list {
		list[j] = precision.FromInt64(1)
		if scatter := s.Scatter(j); !scatter.IsZero() && !slices.Contains(q.Unscaled, j) {
			list[j] = scatter.Div(divisor, bits).Sqrt(bits)
		}
	}
	return list
}

// summedColumns returns the facts of each column.
func (q Question) summedColumns(bits uint) []columnFacts {
	s := q.Data.Sums
	rows := precision.FromInt64(int64(s.Rows))
	var list []columnFacts
	for j, deviation := range q.summedDeviations(bits) {
		size := s.Squares(j).Div(rows, bits).Sqrt(bits).Float64()
		list = append(list, columnFacts{mean: s.Total(j).Div(rows, bits), deviation: deviation, size: size})
	}
	return list
}

func (q Question) summedForming() forming {
	var norm float64
	for _, column := range q.summedColumns(audit.ErrorBits) {
		if q.Standardize {
			column.size /= column.deviation.Float64()
		}
		norm = math.Hypot(norm, column.size)
	}
	return forming{uncentered: norm * math.Sqrt(float64(q.samples()))}
}

// summedNearlyConstant is [Question.nearlyConstant] for sums.
func (q Question) summedNearlyConstant() (list []int) {
	q.Ddof, q.Unscaled = 0, nil
	noise := float64(q.samples()) * machine.Float64.Epsilon()
	for j, column := range q.summedColumns(audit.ErrorBits) {
		if !q.Data.Sums.Scatter(j).IsZero() && column.deviation.Float64() <= noise*math.Abs(column.mean.Float64()) {
			list = append(list, j)
		}
	}
	return list
}

// summedValues finds the values to float64's digits, or is nil. The Gram matrix in
// float64 would lose the small ones.
func (q Question) summedValues(ctx context.Context) (values []float64) {
	const digits, bits = 16, 200
	t, err := truth.ProveGram(ctx, q.gramSource(ctx), linalg.Options{Digits: digits, MaxBits: bits})
	if err != nil {
		return nil
	}
	for _, v := range t.Values {
		values = append(values, v.Float64())
	}
	return values
}

// summedArrays returns the true values and right vectors.
func (r *Reference) summedArrays(ctx context.Context) ([]audit.Array, error) {
	const leastDigits = 60 // which leave the rounding of an entry to float64 in doubt only if it is about 0
	o := linalg.Options{Digits: max(r.settings.Working, leastDigits), MaxBits: r.settings.MaxBits, Separate: true}
	t, err := truth.ProveGram(ctx, r.gramSource(ctx), o)
	if err != nil {
		return nil, err
	}
	return r.arraysOf(ctx, t.Decomposition, o.Digits), ctx.Err()
}
