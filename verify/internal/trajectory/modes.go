package trajectory

import (
	"context"
	"math/big"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
)

// Modes is a proved decomposition of a system, without its null space, and one target
// expanded in it.
type Modes struct {
	*System
	// Lambdas are the nonzero eigenvalues σ² of the Gram matrix, largest first.
	Lambdas []precision.Ball
	// Open counts further eigenvalues that may or may not be zero.
	Open int
	// Bits is the precision that the eigensolver took.
	Bits int

	prec    uint
	vectors *linalg.Matrix // as rows
	// values are the eigenvalues of the numerators' Gram matrix.
	values []precision.Ball
	// graded is nil unless Φ has full column rank, and columns of very different sizes.
	graded *graded
	// openLimit bounds the open eigenvalues.
	openLimit precision.Bound
	// byTarget has these modes for each target.
	byTarget []*Modes

	target
	// expansion is Qᵀ·rhs, and solution gram⁻¹·rhs, which only graded columns have.
	expansion, solution []precision.Ball

	projections []precision.Ball // QᵀΦᵀy, or Qᵀy if Φ is wide
	weights     []precision.Ball // (uᵢᵀy)²/n
	// unreached is the training error that these modes do not remove.
	unreached precision.Ball
}

// workingBits leaves room for the rounding of long sums.
func workingBits(digits int) uint {
	const guardBits = 48
	return uint(float64(digits)*bitsPerDigit) + guardBits
}

// Decompose proves the eigenvalues and vectors to o.Digits, and expands the first
// target. It fails with [linalg.ErrNotProved] if the rank stays open.
func (s *System) Decompose(ctx context.Context, o linalg.Options) (*Modes, error) {
	m, err := s.DecomposeOpen(ctx, o)
	if err == nil && m.Open > 0 {
		return nil, m.errOpen()
	}
	return m, err
}

// DecomposeOpen is Decompose, but may leave the rank open.
func (s *System) DecomposeOpen(ctx context.Context, o linalg.Options) (*Modes, error) {
	shared := Modes{System: s, prec: workingBits(o.Digits), byTarget: make([]*Modes, len(s.targets))}
	var values []precision.Ball // of the numerators' Gram matrix
	var openLimit precision.Bound
	if !s.gram.IsZero() {
		source := linalg.RationalSource(s.gram, big.NewInt(1))
		source.Semidefinite = true
		source.MinZeros = s.zeros
		if s.rows != nil && s.rows.held != nil { // its entries are half as long
			source.SameRank = func(context.Context) *linalg.Matrix { return s.rows.held }
		}
		eigen, err := linalg.SymmetricEigen(ctx, source, o)
		if err != nil {
			return nil, err
		}
		values, shared.Open, openLimit = splitValues(eigen.Spectrum)
		if zeros := source.Rows - len(values) - shared.Open; zeros != s.zeros { // else s is only read
			s.zeros = zeros
		}
		shared.Bits = eigen.Bits
		shared.vectors = eigen.Vectors.T().Rows(0, len(values))
	}
	shared.values = values
	if !s.wide && len(values) == s.Cols {
		shared.graded = s.factorIfGraded(ctx, o)
	}
	unit := precision.FromRat(s.units.gram(), shared.prec)
	shared.openLimit = openLimit.Mul(unit.MaxAbs())
	for _, value := range values {
		shared.Lambdas = append(shared.Lambdas, value.Mul(unit, shared.prec))
	}
	for k, t := range s.targets {
		m := shared
		m.target = t
		m.project(ctx, openLimit)
		m.byTarget[k] = &m
	}
	return shared.byTarget[0], ctx.Err()
}

// ByTarget returns the same modes with each target expanded in them.
func (m *Modes) ByTarget() []*Modes { return m.byTarget }

// splitValues lists the positive values, with one ball for all of a group. It counts
// and bounds the others that are not proved zero.
func splitValues(s linalg.Spectrum) (positive []precision.Ball, open int, limit precision.Bound) {
	for _, g := range s.Groups {
		first := s.Values[g.From]
		for _, value := range s.Values[g.From:g.To] {
			if first.Sign() > 0 {
				positive = append(positive, first)
			} else if !value.IsZero() {
				open++
				limit = limit.Max(first.MaxAbs())
			}
		}
	}
	return positive, open, limit
}

// MeanSquare encloses ‖y‖²/n.
func (m *Modes) MeanSquare(prec uint) precision.Ball { return m.perRow(m.squares.At(0, 0), prec) }

// project expands y in the modes, given a bound on the open eigenvalues of the numerators' Gram matrix.
func (m *Modes) project(ctx context.Context, open precision.Bound) {
	values := m.values
	prec, n := m.prec, precision.FromInt64(int64(m.Rows))
	if len(values) == 0 {
		m.unreached = m.MeanSquare(prec)
		return
	}
	m.expansion, m.solution = m.expand(ctx, m.rhs)
	unit := precision.FromRat(m.units.cross(), prec)
	if m.Wide() {
		unit = precision.FromRat(m.units.y, prec)
	}
	solution := make([]precision.Ball, len(values))
	for i, value := range values {
		var p precision.Ball
		if !m.atRest {
			p = m.expansion[i]
		}
		solution[i] = p.Div(value, prec)
		p = p.Mul(unit, prec)
		weight := p.Square(prec).Div(n, prec)
		if !m.Wide() {
			weight = weight.Div(m.Lambdas[i], prec)
		}
		m.projections = append(m.projections, p)
		m.weights = append(m.weights, weight)
	}
	if len(values) < m.Rows {
		z := linalg.Mul(ctx, m.vectors.T(), m.column(solution), int(prec))
		least := m.leastResidual(ctx, z, values[0].MaxAbs(), open)
		if m.solution != nil {
			least = Narrower(least, m.gradedResidual(ctx))
		}
		m.unreached = m.perRow(least, prec)
	}
}

// column holds f(Λ)·p, given the balls f(λᵢ)·pᵢ. Within a group the errors of f
// and of p need not line up entry by entry, which costs at most a factor √2.
func (m *Modes) column(entries []precision.Ball) *linalg.Matrix {
	c := linalg.Column(entries, int(m.prec))
	return c.Widen(c.Radius())
}

// leastResidual encloses min ‖Na − Y‖², given a ball z around gram⁺·rhs and a bound
// on the largest eigenvalue. The least residual is orthogonal to the range, so by
// Pythagoras the exact residual of z's midpoint is off only to second order.
// If z leaves out eigenvalues up to open, the residual's part along them adds a cross term.
func (m *Modes) leastResidual(ctx context.Context, z *linalg.Matrix, largest, open precision.Bound) precision.Ball {
	mid := z.Mid()
	gap := linalg.Sub(m.rhs, linalg.Mul(ctx, m.gram, mid, linalg.Exact))
	excess := largest.Mul(z.Radius()).Mul(z.Radius())
	cross := z.Radius().Mul(m.squares.At(0, 0).MaxAbs().Sqrt()).Scale(1)
	if m.Wide() {
		return m.widenUnlessZero(dot(gap, gap), excess.Mul(largest).Add(cross.Mul(open)))
	}
	return m.widenUnlessZero(residualSquares(m.squares, m.rhs, mid, gap), excess.Add(cross.Mul(open.Sqrt())))
}

// residualSquares is ‖Y − Nz‖² = YᵀY − zᵀ(NᵀY + gap) as one exact sum, where gap = Nᵀ(Y − Nz).
func residualSquares(squares, rhs, z, gap *linalg.Matrix) precision.Ball {
	minusOne := linalg.Sub(zeros(1, 1), linalg.Identity(1))
	return dot(linalg.Stack(squares, z), linalg.Stack(minusOne, linalg.Add(rhs, gap))).Neg()
}

// widenUnlessZero widens an upper bound on the least residual, unless that proves it zero.
func (m *Modes) widenUnlessZero(x precision.Ball, r precision.Bound) precision.Ball {
	if x.IsZero() && m.Open == 0 {
		return x
	}
	return x.Widen(r)
}

// Precision is the number of bits that the modes are evaluated in.
func (m *Modes) Precision() int { return int(m.prec) }

// Rank is the exact rank of Φ, or a lower bound if some modes are open.
func (m *Modes) Rank() int { return len(m.Lambdas) }

// Sigmas encloses the min(n, m) singular values.
func (m *Modes) Sigmas() []precision.Ball {
	sigmas := make([]precision.Ball, min(m.Rows, m.Cols))
	for i, lambda := range m.Lambdas {
		sigmas[i] = lambda.Sqrt(m.prec)
	}
	for i := m.Rank(); i < min(m.Rank()+m.Open, len(sigmas)); i++ {
		sigmas[i] = precision.Ball{}.Widen(m.openLimit.Sqrt())
	}
	return sigmas
}

// Log10Condition is log₁₀ of the largest over the smallest nonzero singular value.
func (m *Modes) Log10Condition() float64 {
	if m.Rank() == 0 {
		return 0
	}
	return m.Lambdas[0].MaxAbs().Div(m.Lambdas[m.Rank()-1].MinAbs()).Log10() / 2
}

// Above counts the singular values that are proved to be above rcond·σ₁. tied says
// that the next is not told from that limit, so that it may be above it too.
func (m *Modes) Above(rcond float64) (count int, tied bool) {
	if m.Rank() == 0 {
		return 0, false
	}
	limit := precision.FromFloat64(rcond).Square(m.prec).Mul(m.Lambdas[0], m.prec)
	for i, lambda := range m.Lambdas {
		if excess := lambda.Sub(limit, m.prec); excess.Sign() <= 0 {
			return i, excess.Sign() == 0 && !excess.IsZero()
		}
	}
	return m.Rank(), false
}

// AboveRounding estimates how many leading singular values exceed what a relative
// error of unit in each entry could make. To first order that moves σ by at most
// unit·|u|ᵀ|Φ||v|, which is small along small rows or columns, whatever the rest.
// If some value is in doubt, it asks rows for Φ's numerators, or for a nil matrix.
func (m *Modes) AboveRounding(ctx context.Context, unit float64, rows func() *linalg.Matrix) int {
	first, _ := m.Above(unit * float64(min(m.Rows, m.Cols)))
	if first == m.Rank() {
		return first
	}
	var tall *linalg.Matrix
	if m.rows != nil {
		tall = m.rows.whole()
	} else if rows != nil {
		tall = rows()
	}
	if m.Wide() {
		tall = tall.T()
	}
	side, _ := m.gram.Dims()
	shortNorms := make([]precision.Bound, side)
	for j := range shortNorms {
		shortNorms[j] = m.gram.At(j, j).MaxAbs().Sqrt()
	}
	var longNorms []precision.Bound
	if tall != nil {
		longNorms = tall.RowNorms()
	}
	weighted := func(row *linalg.Matrix, norms []precision.Bound) (sum precision.Bound) {
		for j, norm := range norms {
			sum = sum.Add(row.At(0, j).MinAbs().Mul(norm))
		}
		return sum.Mul(precision.BoundOf(unit))
	}
	gramUnit := precision.FromRat(m.units.gram(), roughBits).MinAbs()
	for i := first; i < m.Rank() && ctx.Err() == nil; i++ {
		q := m.vectors.Rows(i, i+1)
		sigma := m.Lambdas[i].MaxAbs().Div(gramUnit).Sqrt()
		if i > 0 && m.Lambdas[i].Overlaps(m.Lambdas[i-1]) || !sigma.Less(weighted(q, shortNorms)) {
			continue
		}
		if tall == nil || sigma.Mul(sigma).Less(weighted(linalg.Mul(ctx, q, tall.T(), int(m.prec)), longNorms)) {
			return i
		}
	}
	return m.Rank()
}
