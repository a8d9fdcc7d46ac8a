package trajectory

import (
	"context"
	"math"
	"math/big"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
)

// Sample is a design with its column of targets.
type Sample struct {
	X Design
	Y exact.Matrix
}

// MeanSquare encloses ‖y‖²/n.
func (s Sample) MeanSquare(prec uint) precision.Ball {
	return s.perRow(dot(s.Y.Numerators, s.Y.Numerators), prec)
}

// LargestTarget estimates the largest |yᵢ|.
func (s Sample) LargestTarget() precision.Bound {
	var size entrySize
	size.add(s.Y.Numerators)
	return size.largest.Mul(reciprocal(s.Y.Denominator, 64).MaxAbs())
}

// perRow turns a sum of squares of the targets' numerators into a mean square.
func (s Sample) perRow(squares precision.Ball, prec uint) precision.Ball {
	scale := reciprocal(s.Y.Denominator, prec).Square(prec)
	return squares.Mul(scale, prec).Div(precision.FromInt64(int64(s.X.Rows)), prec)
}

// System is a training sample with its exact Gram matrix.
type System struct {
	Sample
	// With N and Y the numerators of Φ and y, these are NᵀN and NᵀY, or NNᵀ and Y if Φ is wide.
	gram, rhs *linalg.Matrix
	// atRest says that Φᵀy = 0, so that the path never leaves 0.
	atRest bool
	// zeros is how many eigenvalues an earlier decomposition proved zero.
	zeros int
}

// Wide reports whether the Gram matrix is ΦΦᵀ.
func (s *System) Wide() bool { return s.X.Rows < s.X.Cols }

// NewSystem forms the Gram matrix, and tells progress the fraction that is done.
func NewSystem(ctx context.Context, train Sample, progress func(float64)) (*System, error) {
	s, x := &System{Sample: train}, train.X
	long, short := max(x.Rows, x.Cols), min(x.Rows, x.Cols)
	for part := range (span{0, long}).split(min(short, 1024)) {
		var tall *linalg.Matrix
		if s.Wide() {
			tall, s.rhs = x.block(x.allRows(), part).T(), train.Y.Numerators
		} else {
			tall = x.block(part, x.allCols())
			s.rhs = accumulate(s.rhs, linalg.Mul(ctx, tall.T(), part.rowsOf(train.Y.Numerators), linalg.Exact))
		}
		s.gram = accumulate(s.gram, linalg.Gram(ctx, tall, linalg.Exact))
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		progress(float64(part.to) / float64(long))
	}
	s.atRest = s.rhs.IsZero() || s.Wide() && linalg.Mul(ctx, s.gram, s.rhs, linalg.Exact).IsZero()
	return s, ctx.Err()
}

// ApproxGram returns a multiple of the Gram matrix in float64.
func (s *System) ApproxGram() *mat.SymDense {
	side, _ := s.gram.Dims()
	if s.gram.IsZero() {
		return mat.NewSymDense(side, nil)
	}
	floats, _ := leadingSlice(s.gram)
	return mat.NewSymDense(side, floats.RawMatrix().Data)
}

// Modes is a proved decomposition of a system, without its null space.
type Modes struct {
	*System
	// Lambdas are the nonzero eigenvalues σ² of the Gram matrix, largest first.
	Lambdas []precision.Ball
	// Open counts further eigenvalues that may or may not be zero.
	Open int
	// Bits is the precision that the eigensolver took.
	Bits int

	prec        uint
	vectors     *linalg.Matrix   // as rows
	projections []precision.Ball // QᵀΦᵀy, or Qᵀy if Φ is wide
	weights     []precision.Ball // (uᵢᵀy)²/n
	// unreached is the training error that these modes do not remove.
	unreached precision.Ball
	// openLimit bounds the open eigenvalues.
	openLimit precision.Bound
}

func workingBits(digits int) uint { return uint(float64(digits)*math.Log2(10)) + 48 }

// Decompose proves the eigenvalues and vectors to o.Digits. It fails with
// [linalg.ErrNotProved] if the rank stays open.
func (s *System) Decompose(ctx context.Context, o linalg.Options) (*Modes, error) {
	m, err := s.DecomposeOpen(ctx, o)
	if err == nil && m.Open > 0 {
		return nil, m.errOpen()
	}
	return m, err
}

// DecomposeOpen is Decompose, but may leave the rank open.
func (s *System) DecomposeOpen(ctx context.Context, o linalg.Options) (*Modes, error) {
	m := &Modes{System: s, prec: workingBits(o.Digits)}
	if s.gram.IsZero() {
		m.unreached = s.MeanSquare(m.prec)
		return m, nil
	}
	source := linalg.RationalSource(s.gram, big.NewInt(1))
	source.Semidefinite, source.MinZeros = true, s.zeros
	if s.X.held != nil { // its entries are half as long
		source.SameRank = func(context.Context) *linalg.Matrix { return s.X.held }
	}
	eigen, err := linalg.SymmetricEigen(ctx, source, o)
	if err != nil {
		return nil, err
	}
	values, open, limit := splitValues(eigen.Spectrum)
	m.Open, s.zeros = open, source.Rows-len(values)-open
	m.Bits, m.vectors = eigen.Bits, eigen.Vectors.T().Rows(0, len(values))
	m.project(ctx, values, limit)
	return m, ctx.Err()
}

// splitValues lists the positive values, with one ball for all of a group. It counts
// and bounds the others that are not proved zero.
func splitValues(s linalg.Spectrum) (positive []precision.Ball, open int, limit precision.Bound) {
	for _, g := range s.Groups {
		for _, value := range s.Values[g.From:g.To] {
			if first := s.Values[g.From]; first.Sign() > 0 {
				positive = append(positive, first)
			} else if !value.IsZero() {
				open, limit = open+1, limit.Max(first.MaxAbs())
			}
		}
	}
	return positive, open, limit
}

// project expands y in the modes, given the eigenvalues of the numerators' Gram
// matrix and a bound on its open ones.
func (m *Modes) project(ctx context.Context, values []precision.Ball, open precision.Bound) {
	prec, n := m.prec, precision.FromInt64(int64(m.X.Rows))
	raw := linalg.Mul(ctx, m.vectors, m.rhs, int(prec))
	xScale, scale := reciprocal(m.X.denominator, prec), reciprocal(m.Y.Denominator, prec)
	if !m.Wide() {
		scale = scale.Mul(xScale, prec)
	}
	m.openLimit = open.Mul(xScale.Square(prec).MaxAbs())
	solution := make([]precision.Ball, len(values))
	for i, value := range values {
		var p precision.Ball
		if !m.atRest {
			p = raw.At(i, 0)
		}
		solution[i] = p.Div(value, prec)
		lambda, p := value.Mul(xScale.Square(prec), prec), p.Mul(scale, prec)
		weight := p.Square(prec).Div(n, prec)
		if !m.Wide() {
			weight = weight.Div(lambda, prec)
		}
		m.Lambdas, m.projections, m.weights = append(m.Lambdas, lambda), append(m.projections, p), append(m.weights, weight)
	}
	if len(values) < m.X.Rows {
		z := linalg.Mul(ctx, m.vectors.T(), m.column(solution), int(prec))
		m.unreached = m.perRow(m.leastResidual(ctx, z, values[0].MaxAbs(), open), prec)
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
	y, mid := m.Y.Numerators, z.Mid()
	gap := linalg.Sub(linalg.Mul(ctx, m.gram, mid, linalg.Exact), m.rhs)
	excess, cross := largest.Mul(z.Radius()).Mul(z.Radius()), z.Radius().Mul(y.Norm()).Scale(1)
	if m.Wide() {
		return m.widenUnlessZero(dot(gap, gap), excess.Mul(largest).Add(cross.Mul(open)))
	}
	// ‖Nz − Y‖² = YᵀY + zᵀ(NᵀNz − 2NᵀY), as one exact sum.
	return m.widenUnlessZero(dot(linalg.Stack(y, mid), linalg.Stack(y, linalg.Sub(gap, m.rhs))), excess.Add(cross.Mul(open.Sqrt())))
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
	sigmas := make([]precision.Ball, min(m.X.Rows, m.X.Cols))
	for i, lambda := range m.Lambdas {
		sigmas[i] = lambda.Sqrt(m.prec)
	}
	for i := range m.Open {
		sigmas[m.Rank()+i] = precision.Ball{}.Widen(m.openLimit.Sqrt())
	}
	return sigmas
}

// Above counts the singular values above rcond·σ₁, by their midpoints.
func (m *Modes) Above(rcond float64) int {
	for i, lambda := range m.Lambdas {
		cut := precision.FromFloat64(rcond).Square(m.prec).Mul(m.Lambdas[0], m.prec)
		if lambda.Mid().Cmp(cut.Mid()) <= 0 {
			return i
		}
	}
	return m.Rank()
}

// AboveRounding estimates how many leading singular values exceed what a relative
// error of unit in each entry could make. To first order that moves σ by at most
// unit·|u|ᵀ|Φ||v|, which is small along small rows or columns, whatever the rest.
// It reads all of Φ at once.
func (m *Modes) AboveRounding(ctx context.Context, unit float64) int {
	first := m.Above(unit * float64(min(m.X.Rows, m.X.Cols)))
	if first == m.Rank() {
		return first
	}
	tall := m.X.whole()
	if m.Wide() {
		tall = tall.T()
	}
	shortNorms, longNorms := tall.T().RowNorms(), tall.RowNorms()
	weighted := func(row *linalg.Matrix, norms []precision.Bound) (sum precision.Bound) {
		for j, norm := range norms {
			sum = sum.Add(row.At(0, j).MinAbs().Mul(norm))
		}
		return sum.Mul(precision.BoundOf(unit))
	}
	for i := first; i < m.Rank() && ctx.Err() == nil; i++ {
		q := m.vectors.Rows(i, i+1)
		sigma := m.Lambdas[i].MaxAbs().Sqrt().Mul(precision.FromInt(m.X.denominator, 0).MaxAbs())
		if m.Lambdas[i].Overlaps(m.Lambdas[i-1]) || !sigma.Less(weighted(q, shortNorms)) {
			continue
		}
		if sigma.Mul(sigma).Less(weighted(linalg.Mul(ctx, q, tall.T(), int(m.prec)), longNorms)) {
			return i
		}
	}
	return m.Rank()
}
