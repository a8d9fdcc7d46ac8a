package spectral

// What a library returns beside the factors: scores, the values in further units, and the
// columns' means and scales.

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// checkExtras adds their errors to the evidence, and their flaws to the measurement.
func (r *Reference) checkExtras(ctx context.Context, m *Measurement, e *audit.Evidence) {
	for _, list := range m.answer.Values[1:] {
		if r.Center {
			r.checkList(ctx, m, e, list)
		} else { // TruncatedSVD's variances are those of its scores, about their mean
			e.Notes = append(e.Notes, "Not checked, because the data are not centred: its "+r.rule(list.Unit).words+".")
		}
	}
	if m.answer.Scores.Dense != nil {
		m.flaws = append(m.flaws, r.scoreFlaw(ctx, m))
	}
	if m.answer.Mean.Dense != nil || m.answer.Scale.Dense != nil {
		r.checkColumns(ctx, m, e)
	}
}

// checkList measures the values in a further unit.
func (r *Reference) checkList(ctx context.Context, m *Measurement, e *audit.Evidence, list List) {
	unit, excuse := r.conversion(ctx, list.Unit), r.excuses(m.format)
	given, largest := list.balls(r.bits()), audit.RangeOf(unit.of(r.Truth.Norm()))
	// A share has the error of the total too, which is that of the largest values.
	var total float64
	for _, c := range m.Components {
		if unit.divisor == byTotal {
			total += r.valueError(c) * r.relative(c.Value.MaxAbs())
		}
	}
	for _, j := range m.judged {
		c := m.Components[j]
		want, name := r.Values[c.Place], fmt.Sprint(unit.noun, " ", c.Place+1)
		e.Errors = append(e.Errors, audit.Error{Name: name, Size: audit.RelativeError(given[j], unit.of(want), largest)})
		if given[j].Sign() <= 0 && c.Value.Sign() <= 0 {
			continue
		}
		// The list is as stable as the values if it agrees with them.
		size := r.relative(c.Value.MaxAbs())
		m.flaws = append(m.flaws, flaw{
			size:    r.relative(unit.value(given[j]).Sub(c.Value, audit.ErrorBits).MinAbs()),
			excused: excuse.value(size) + 2*total*size,
			says:    fmt.Sprintf("%s does not agree with value %d", name, c.Place+1),
		})
	}
}

// scoreFlaw estimates how far the scores are from the matrix times the axes. Without
// axes, it is how far they are from being orthogonal vectors of the Gram matrix with the
// right lengths. Errors of ε‖A‖ in the scores leave about as much in either.
func (r *Reference) scoreFlaw(ctx context.Context, m *Measurement) flaw {
	excuse := r.excuses(m.format)
	f := flaw{
		excused: excuse.entries + excuse.means + r.stableLimit(machine.Float64)*machine.Float64.Epsilon(),
		says:    "the scores are not the data's projections on its components",
	}
	if r.Truth.Norm().IsZero() || r.vanishes() {
		return f
	}
	scores, sizes := r.relativeScores(m)
	var difference mat.Dense
	if axes := m.answer.Vectors[truth.Right]; axes.Dense != nil && !r.Symmetric() {
		difference.Sub(r.Truth.Times(ctx, truth.Right, axes.Pick(m.judged).Dense), scores)
		f.size = longestColumn(&difference)
		return f
	}
	image := r.Truth.Times(ctx, r.scoreSide(), scores)
	if !r.Symmetric() {
		image = r.Truth.Times(ctx, truth.Right, image)
	}
	difference.Apply(func(i, j int, x float64) float64 { return x - scores.At(i, j)*sizes[j]*sizes[j] }, image)
	var gram mat.Dense
	gram.Mul(scores.T(), scores)
	for j, size := range sizes {
		gram.Set(j, j, gram.At(j, j)-size*size)
	}
	f.size = max(longestColumn(&difference), longestColumn(&gram)) / 2
	return f
}

// relativeScores returns the judged scores, not whitened, over the true length of the
// longest; and the lengths that the result's values give them.
func (r *Reference) relativeScores(m *Measurement) (scores *mat.Dense, sizes []float64) {
	longest := r.scoreLength(r.Truth.Norm())
	var factors []float64
	for _, c := range at(m.Components, m.judged) {
		size := r.scoreLength(c.Value).Div(longest, audit.ErrorBits).Float64()
		factor := 1 / longest.Float64()
		if r.Whitened {
			factor = size / math.Sqrt(float64(r.samples()-1))
		}
		sizes = append(sizes, size)
		factors = append(factors, factor)
	}
	scores = new(mat.Dense)
	scores.Apply(func(_, j int, x float64) float64 { return x * factors[j] }, m.answer.Scores.Pick(m.judged).Dense)
	return scores, sizes
}

// longestColumn is infinite if some entry is not finite.
func longestColumn(x *mat.Dense) (length float64) {
	if !machine.Finite(x) {
		return math.Inf(1)
	}
	for j := range x.RawMatrix().Cols {
		length = max(length, floats.Norm(mat.Col(nil, j, x), 2))
	}
	return length
}

// checkColumns measures the means and the scales. A mean is judged against the size of
// its column's entries, since that of centred data has no digits of its own.
func (r *Reference) checkColumns(ctx context.Context, m *Measurement, e *audit.Evidence) {
	if r.Data.Sparse != nil {
		e.Notes = append(e.Notes, "Not checked, because the data stay sparse: its means and scales.")
		return
	}
	bits := uint(r.bits())
	check := func(noun string, j int, err audit.Range, excused float64) {
		name := fmt.Sprintf("the %s of column %d", noun, j+1)
		e.Errors = append(e.Errors, audit.Error{Name: name, Size: err})
		m.flaws = append(m.flaws, flaw{size: err.Low.Float64(), excused: excused, says: name + " is not that of the data"})
	}
	for j, column := range r.columns(ctx, bits) {
		mean, deviation, size := column.mean, column.deviation, column.size
		if given := m.answer.Mean; given.Dense != nil && r.Center {
			value := given.Entry(j, 0, r.bits())
			err := audit.RangeOf(value.Sub(mean, audit.ErrorBits)).Over(audit.Exactly(size))
			if r.Standardize { // a PCA that follows a scaler has the means of centred data
				err = closer(err, audit.RangeOf(value.Mul(deviation, bits)).Over(audit.Exactly(size)))
			}
			check("mean", j, err, 0)
		}
		if given := m.answer.Scale; given.Dense != nil {
			if !r.Standardize {
				deviation = precision.FromInt64(1)
			}
			err := audit.RelativeError(given.Entry(j, 0, r.bits()), deviation, audit.Range{})
			check("scale", j, err, workingEpsilon(m.format)*size/deviation.Float64())
		}
	}
}

// columnFacts are a column's mean, what standardising divides it by, and its root mean square.
type columnFacts struct {
	mean, deviation precision.Ball
	size            float64
}

func (q Question) columns(ctx context.Context, bits uint) (list []columnFacts) {
	if q.Data.Sums != nil {
		return q.summedColumns(bits)
	}
	x, err := q.Data.Problem()
	if err != nil {
		return nil // the reference was proved from it
	}
	rows, sums := q.samples(), exact.ColumnSums(ctx, x.Numerators)
	divisor := precision.FromInt(x.Denominator, 0).Mul(precision.FromInt64(int64(rows)), bits)
	for j, deviation := range q.deviations(x.Centered(ctx))(bits) {
		column := mat.Col(nil, j, q.Data.Dense)
		size := floats.Norm(column, 2) / math.Sqrt(float64(rows))
		if math.IsInf(size, 1) { // which would excuse any mean
			size = floats.Norm(column, math.Inf(1))
		}
		list = append(list, columnFacts{mean: sums.At(0, j).Div(divisor, bits), deviation: deviation, size: size})
	}
	return list
}

func closer(a, b audit.Range) audit.Range {
	return audit.Range{Low: a.Low.Min(b.Low), High: a.High.Min(b.High)}
}
