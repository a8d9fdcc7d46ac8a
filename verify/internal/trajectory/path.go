package trajectory

import (
	"context"
	"math/big"
	"runtime"
	"slices"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
)

// Path encloses the coefficients, their norm and the training error at some times.
type Path struct {
	Coefficients
	Norms, TrainErrors []precision.Ball
	// Dropped is the norm of the part that the modes left out would have added.
	Dropped []precision.Ball
}

// Path follows the first keep modes to the given times, where nil is infinity.
// keep must not split a group, as the counts of Above and AboveRounding do not.
func (m *Modes) Path(ctx context.Context, d Dynamics, times []*big.Rat, keep int) (*Path, error) {
	speeds, err := m.Speeds(d)
	if err != nil {
		return nil, err
	}
	if !m.Ends(d) && slices.Contains(times, nil) {
		return nil, m.errOpen()
	}
	w := walker{Modes: m, keep: keep, ridge: d.ridge(m.prec)}
	newDecay := flowDecay
	if d.Steps {
		newDecay = descentDecay
	}
	for i, speed := range speeds {
		w.decays = append(w.decays, newDecay(speed, m.prec))
		w.inverses = append(w.inverses, one.Div(m.Lambdas[i].Add(w.ridge, m.prec), m.prec))
	}
	count := len(times)
	p := &Path{
		Norms:       make([]precision.Ball, count),
		TrainErrors: make([]precision.Ball, count),
		Dropped:     make([]precision.Ball, count),
	}
	expansions := make([]*linalg.Matrix, count)
	var group parallel.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for k, t := range times {
		group.Go(func() error {
			expansions[k] = w.visit(ctx, t, p, k)
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	slack := make([]precision.Bound, count)
	for k, t := range times {
		if expansions[k] == nil {
			continue
		}
		var trainError precision.Bound
		slack[k], trainError = m.openShare(d, t)
		p.Norms[k] = p.Norms[k].Widen(slack[k])
		p.Dropped[k] = p.Dropped[k].Widen(slack[k])
		p.TrainErrors[k] = p.TrainErrors[k].Widen(trainError)
		if expansions[k].IsZero() { // so that it does not pass for a zero vector
			expansions[k] = expansions[k].Widen(slack[k])
		}
	}
	p.Coefficients = m.synthesize(ctx, expansions).widened(slack)
	return p, ctx.Err()
}

// walker holds what the modes have in common at all times.
type walker struct {
	*Modes
	keep     int
	ridge    precision.Ball
	decays   []decay
	inverses []precision.Ball // 1/(λ + ρ)
}

// visit fills in entry k of p. It returns the coefficients in the basis of the
// modes, as a row; nil if they are zero.
func (w walker) visit(ctx context.Context, t *big.Rat, p *Path, k int) *linalg.Matrix {
	prec := w.prec
	if w.atRest || t != nil && t.Sign() == 0 {
		p.TrainErrors[k] = w.MeanSquare(prec)
		return nil
	}
	var now moment
	if t != nil {
		now = moment{precision.FromRat(t, prec), t.Num().Bit(0) == 1}
	}
	var kept, dropped precision.Ball
	train, entries := w.unreached, make([]precision.Ball, w.Rank())
	for i, lambda := range w.Lambdas {
		if ctx.Err() != nil {
			return nil
		}
		left, done := precision.Ball{}, one
		if t != nil {
			left, done = w.decays[i](now)
		}
		g := done.Mul(w.inverses[i], prec)
		square := g.Square(prec).Mul(lambda, prec).Mul(w.weights[i], prec)
		if i >= w.keep {
			dropped = dropped.Add(square, prec)
			train = train.Add(w.weights[i], prec)
			continue
		}
		if !w.ridge.IsZero() { // 1 − λg, without cancellation
			left = w.ridge.Add(lambda.Mul(left, prec), prec).Mul(w.inverses[i], prec)
		}
		kept = kept.Add(square, prec)
		train = train.Add(left.Square(prec).Mul(w.weights[i], prec), prec)
		entries[i] = g.Mul(w.projections[i], prec)
	}
	n := precision.FromInt64(int64(w.Rows))
	p.Norms[k] = kept.Mul(n, prec).Sqrt(prec)
	p.Dropped[k] = dropped.Mul(n, prec).Sqrt(prec)
	p.TrainErrors[k] = train
	return w.column(entries).T()
}

// synthesize turns rows in the basis of the modes into coefficients.
func (m *Modes) synthesize(ctx context.Context, expansions []*linalg.Matrix) Coefficients {
	bits := int(m.prec)
	c, scaled := normalized(expansions, m.Cols, bits)
	if scaled == nil {
		return c
	}
	short := linalg.Mul(ctx, scaled, m.vectors, bits)
	if !m.Wide() {
		c.block = func(_ context.Context, cols span) *linalg.Matrix { return cols.colsOf(short) }
		return c
	}
	short = short.ScaleRows([]precision.Ball{reciprocal(m.rows.denominator, m.prec)}, bits)
	c.block = func(ctx context.Context, cols span) *linalg.Matrix {
		return linalg.Mul(ctx, short, m.rows.block(m.rows.allRows(), cols), bits)
	}
	return c
}

// Directions returns the right singular vectors from ≤ i < to, and uᵢᵀy for each.
// Those of a repeated value are some orthonormal basis of its subspace.
func (m *Modes) Directions(ctx context.Context, from, to int) (Coefficients, []precision.Ball) {
	var expansions []*linalg.Matrix
	var projections []precision.Ball
	for i := from; i < to; i++ {
		entries, inverse := make([]precision.Ball, m.Rank()), one.Div(m.Lambdas[i].Sqrt(m.prec), m.prec)
		entries[i] = inverse
		p := m.projections[i]
		if !m.Wide() {
			entries[i], p = one, p.Mul(inverse, m.prec)
		}
		expansions = append(expansions, m.column(entries).T())
		projections = append(projections, p)
	}
	return m.synthesize(ctx, expansions), projections
}

// InverseRoot encloses a matrix B with a row for each coefficient, and BBᵀ = (ΦᵀΦ)⁺.
// The rank must be known, and not 0.
func (m *Modes) InverseRoot(ctx context.Context) *linalg.Matrix {
	prec, bits := m.prec, int(m.prec)
	factors := make([]precision.Ball, m.Rank())
	for i, lambda := range m.Lambdas {
		if m.Wide() { // B = ΦᵀQΛ⁻¹
			factors[i] = precision.FromRat(m.units.x, prec).Div(lambda, prec)
		} else { // B = QΛ^(−½)
			factors[i] = one.Div(lambda.Sqrt(prec), prec)
		}
	}
	root := m.vectors.ScaleRows(factors, bits)
	if m.Wide() {
		root = linalg.Mul(ctx, root, m.rows.whole(), bits)
	}
	return root.T()
}

// Coordinates estimates the component of each row of a along each right singular vector.
func (m *Modes) Coordinates(ctx context.Context, a *linalg.Matrix) [][]precision.Ball {
	prec, bits := m.prec, int(m.prec)
	if m.Wide() {
		a = linalg.Mul(ctx, a, m.rows.whole().T(), bits)
	}
	products := linalg.Mul(ctx, a, m.vectors.T(), bits).Mid()
	count, _ := a.Dims()
	coordinates := make([][]precision.Ball, count)
	for i, lambda := range m.Lambdas {
		scale := one
		if m.Wide() {
			scale = precision.FromRat(m.units.x, prec).Div(lambda.Sqrt(prec), prec)
		}
		for k := range coordinates {
			coordinates[k] = append(coordinates[k], products.At(k, i).Mul(scale, roughBits))
		}
	}
	return coordinates
}

// Projections estimates uᵢᵀy for each mode.
func (m *Modes) Projections() []precision.Ball {
	projections := slices.Clone(m.projections)
	if !m.Wide() {
		for i, lambda := range m.Lambdas {
			projections[i] = projections[i].Div(lambda.Sqrt(roughBits), roughBits)
		}
	}
	return projections
}
