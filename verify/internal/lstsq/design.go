package lstsq

// The exact problem that a model states.

import (
	"context"
	"math"
	"math/big"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

// design is a model with what is worked out from it once.
type design struct {
	Model
	names []string
	// active lists the coefficients that are not omitted. They are the columns of A.
	active []int
	*source
	// stored has the problem as the routes take it, in each format.
	stored map[machine.Format]func() *stored
	// known, if not nil, is its reference, which a neighbour has proved already.
	known *Reference
	// guessed has the kinds of guess that led to it.
	guessed []string
}

// source is the exact table of a design, without the intercept's column. Designs that
// differ only in their intercept, ridge or conventions share it.
type source struct {
	// columns are the predictors that are kept, or their powers, before any standardising.
	columns func() input.Matrix
	table   audit.Lazy[table]
	sums    audit.Lazy[trajectory.Sums]
}

type table struct {
	trajectory.Table
	totals trajectory.Totals
}

func newDesign(m Model) *design {
	return designOn(m, &source{columns: sync.OnceValue(m.keptColumns)})
}

func designOn(m Model, s *source) *design {
	d := &design{Model: m, names: m.Names(), source: s, stored: map[machine.Format]func() *stored{}}
	if m.Intercept {
		d.active = []int{0}
	}
	for _, j := range m.kept() {
		d.active = append(d.active, m.first()+j)
	}
	for _, f := range []machine.Format{machine.Float64, machine.Float32} {
		d.stored[f] = sync.OnceValue(func() *stored { return d.store(f) })
	}
	return d
}

// with returns the design of a changed model.
func (d *design) with(edit func(*Model)) *design {
	m := d.Model
	edit(&m)
	sameTable := m.X.Dense == d.X.Dense && m.Y.Dense == d.Y.Dense && m.Poly == d.Poly && slices.Equal(m.Omit, d.Omit) &&
		m.WeightPower == d.WeightPower && m.Standardize == d.Standardize && m.Ddof == d.Ddof
	if sameTable {
		return designOn(m, d.source)
	}
	return newDesign(m)
}

func (d *design) problem() *Problem {
	return &Problem{Subject: "fit", Input: d.X.Format, Routes: d.routes(), Entries: Answer.entries, Prove: d.prove}
}

func (m Model) keptColumns() input.Matrix {
	x := m.X
	if m.Poly > 1 {
		x = powersOf(x, m.Poly)
	}
	if len(m.Omit) > 0 {
		x = x.PickColumns(m.kept()...)
	}
	return x
}

// powersOf returns the powers of a column: exactly, and by repeated
// multiplication in float64 as NumPy's vander does.
func powersOf(x input.Matrix, degree int) input.Matrix {
	rows, _ := x.Dims()
	powers := input.Matrix{Dense: mat.NewDense(rows, degree, nil), UseExact: true}
	for i := range rows {
		base := x.Entry(i, 0)
		rounded, power := 1.0, big.NewRat(1, 1)
		for k := range degree {
			// Powers of a fraction in lowest terms stay so, and setting them in place saves a GCD.
			next := new(big.Rat).SetInt(new(big.Int).Mul(power.Num(), base.Num()))
			next.Denom().Mul(power.Denom(), base.Denom())
			power = next
			rounded *= x.At(i, 0)
			powers.Set(i, k, rounded)
			powers.Exact = append(powers.Exact, power)
		}
	}
	return powers
}

// weights returns them raised to their power, which is rounded to float64 unless it is 1.
func (m Model) weights() input.Matrix {
	if m.Weights.Dense == nil || m.WeightPower == 1 {
		return m.Weights
	}
	var raised mat.Dense
	raised.Apply(func(_, _ int, w float64) float64 { return math.Pow(w, m.WeightPower) }, m.Weights.Dense)
	return input.Matrix{Dense: &raised}
}

func (d *design) exactTable(ctx context.Context) (table, error) {
	return d.table.Get(ctx, func() (t table, err error) {
		if d.X.Sums != nil { // it then has only its totals
			given, err := d.givenSums(ctx)
			return table{totals: given.Totals}, err
		}
		if t.X, err = d.columns().Problem(); err != nil {
			return t, err
		}
		if t.Y, err = d.Y.Problem(); err != nil {
			return t, err
		}
		if d.Standardize {
			t.X = standardized(ctx, t.X, d.Ddof)
		}
		if d.Weights.Dense != nil {
			weights, err := d.weights().Problem()
			if err != nil {
				return t, err
			}
			t.Weights = &weights
		}
		t.totals = t.Totals(ctx)
		return t, ctx.Err()
	})
}

// standardized centres the columns exactly, and multiplies each that is not constant by
// the reciprocal of its standard deviation, rounded to float64's 53 bits.
func standardized(ctx context.Context, x exact.Matrix, ddof int) exact.Matrix {
	rows, _ := x.Numerators.Dims()
	x = x.Centered(ctx)
	columns := x.Numerators.T()
	divisor := precision.FromInt(x.Denominator, 0).Square(scaleBits).Mul(precision.FromInt64(int64(rows-ddof)), scaleBits)
	factors := linalg.RowDots(columns, columns)
	for j, squares := range factors {
		factors[j] = reciprocalDeviation(squares, divisor)
	}
	x.Numerators = columns.ScaleRows(factors, linalg.Exact).T()
	return x
}

// scaleBits is the precision that a column's scale is found in, before it is rounded.
const scaleBits = 128

// reciprocalDeviation rounds √(divisor/squares), and is 1 for a constant column.
func reciprocalDeviation(squares, divisor precision.Ball) precision.Ball {
	const float64Bits = 53
	if squares.Sign() <= 0 {
		return precision.FromInt64(1)
	}
	reciprocal := divisor.Div(squares, scaleBits).Sqrt(scaleBits).Mid()
	return precision.NewBall(new(big.Float).SetPrec(float64Bits).Set(reciprocal), precision.Bound{})
}

// exactSums returns those of the table.
func (d *design) exactSums(ctx context.Context, progress func(float64)) (trajectory.Sums, error) {
	if d.X.Sums != nil {
		return d.givenSums(ctx)
	}
	return d.sums.Get(ctx, func() (trajectory.Sums, error) {
		t, err := d.exactTable(ctx)
		if err != nil {
			return trajectory.Sums{}, err
		}
		return t.Sums(ctx, t.totals, progress)
	})
}

// isWide reports whether the system is formed on the side of the rows.
func (d *design) isWide() bool { return d.Weights.Dense == nil && d.rows() < d.unknowns() }

// unknowns counts the columns of the system. A centred one has none for the intercept.
func (d *design) unknowns() int {
	if d.IsCentered() {
		return len(d.active) - 1
	}
	return len(d.active)
}

// system returns the problem whose path ends at the solution.
func (d *design) system(ctx context.Context, progress func(float64)) (*trajectory.System, error) {
	if d.isWide() {
		return d.wideSystem(ctx, progress)
	}
	sums, err := d.exactSums(ctx, progress)
	switch {
	case err != nil:
		return nil, err
	case d.IsCentered():
		return sums.Centered(ctx), ctx.Err()
	case d.Intercept:
		sums = sums.WithConstant()
	}
	return sums.System(ctx), ctx.Err()
}

func (d *design) wideSystem(ctx context.Context, progress func(float64)) (*trajectory.System, error) {
	t, err := d.exactTable(ctx)
	switch {
	case err != nil:
		return nil, err
	case d.IsCentered():
		t.X, t.Y = t.X.Centered(ctx), t.Y.Centered(ctx)
	case d.Intercept:
		t.X = trajectory.WithConstant(t.X, true)
	}
	return trajectory.NewSystem(ctx, trajectory.Sample{X: trajectory.Held(t.X), Y: t.Y}, progress)
}

// plain returns the same problem with no centring and no ridge.
func (d *design) plain() *design {
	return d.with(func(m *Model) { m.Ridge, m.InterceptNorm = nil, Inside })
}

func silent(float64) {}
