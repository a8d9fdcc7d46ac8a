package trajectory

// The eigenvectors are enclosed in norm, so a column that is 10³⁰⁰ times the others costs
// 600 digits of whatever is made from them. A solve with the Gram matrix G gives each entry
// its own digits instead. Every enclosure here is a second one of a value that the modes
// enclose too, and the narrower of the two is used.

import (
	"context"
	"math/big"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
)

// gradedBits is the ratio of two columns' squared norms from which a solve costs less than
// the further digits would.
const gradedBits = 256

// graded is the proof that a Gram matrix with columns of very different sizes is invertible.
type graded struct {
	*linalg.Factorization
	options linalg.Options
}

// factorIfGraded is for a system of full column rank. It is nil if the columns are alike
// in size, or if the proof fails.
func (s *System) factorIfGraded(ctx context.Context, o linalg.Options) *graded {
	least, most := precision.Infinite(), precision.Bound{}
	for j := range s.Cols {
		squares := s.gram.At(j, j).MaxAbs()
		least, most = least.Min(squares), most.Max(squares)
	}
	if most.Less(least.Scale(gradedBits)) {
		return nil
	}
	o = linalg.Options{Digits: o.Digits + spareDigits, MaxBits: o.MaxBits}
	factorization, err := linalg.Factorize(ctx, linalg.Complex{Re: s.gram}, o)
	if err != nil {
		return nil
	}
	return &graded{factorization, o}
}

// IsGraded reports whether the modes are helped by solves. Their vectors may then have too
// few digits for the coordinates of a vector along the largest modes.
func (m *Modes) IsGraded() bool { return m.graded != nil }

// MissingInGraded says how many digits graded modes lack to give each (uᵢᵀy)² relative to ‖y‖².
// The solves do not help a mode that is far from both the largest and the smallest.
func (m *Modes) MissingInGraded(accuracy Accuracy) (missing float64) {
	if m.solution == nil {
		return 0
	}
	floor := m.MeanSquare(roughBits).MinAbs()
	for _, weight := range m.weights {
		missing = max(missing, accuracy.Missing(weight, floor))
	}
	return missing
}

// solve encloses G⁻¹·b for an exact b. It is nil if g is, or if the solve fails.
func (g *graded) solve(ctx context.Context, b *linalg.Matrix) func(i, j int) precision.Ball {
	if g == nil || b.IsZero() {
		return nil
	}
	entries, err := g.Solve(ctx, linalg.Complex{Re: b}, g.options)
	if err != nil {
		return nil
	}
	return func(i, j int) precision.Ball {
		x, _ := entries.At(i, j)
		return x
	}
}

// Narrower picks one of two enclosures of the same number.
func Narrower(x, y precision.Ball) precision.Ball {
	if y.Rad().Less(x.Rad()) {
		return y
	}
	return x
}

// expand encloses Qᵀb for an exact column b. For graded columns it also returns z = G⁻¹b,
// and uses Qᵀb = Λ·Qᵀz, which is the narrower for small eigenvalues. In a group Λ is within
// the radius of its ball of a multiple of I, which moves an entry by that radius times ‖z‖.
func (m *Modes) expand(ctx context.Context, b *linalg.Matrix) (expansion, z []precision.Ball) {
	bits := int(m.prec)
	direct := linalg.Mul(ctx, m.vectors, b, bits)
	for i := range m.values {
		expansion = append(expansion, direct.At(i, 0))
	}
	solution := m.graded.solve(ctx, b)
	if solution == nil {
		return expansion, nil
	}
	for j := range m.Cols {
		z = append(z, solution(j, 0))
	}
	column := linalg.Column(z, bits)
	along, norm := linalg.Mul(ctx, m.vectors, column, bits), column.Norm()
	for i, value := range m.values {
		solved := value.Mul(along.At(i, 0), m.prec).Widen(value.Rad().Mul(norm))
		expansion[i] = Narrower(expansion[i], solved)
	}
	return expansion, z
}

// gradedResidual encloses min ‖Na − Y‖² from the entries of the solution z. By Pythagoras
// the residual of their midpoints is too large by ‖N(z − mid)‖² ≤ (Σ‖Nⱼ‖·radⱼ)².
func (m *Modes) gradedResidual(ctx context.Context) precision.Ball {
	var moved precision.Bound
	for j, z := range m.solution {
		moved = moved.Add(m.gram.At(j, j).MaxAbs().Sqrt().Mul(z.Rad()))
	}
	mid := linalg.Column(m.solution, linalg.Exact).Mid()
	gap := linalg.Sub(m.rhs, linalg.Mul(ctx, m.gram, mid, linalg.Exact))
	return m.widenUnlessZero(residualSquares(m.squares, m.rhs, mid, gap), moved.Mul(moved))
}

// GradedEnd encloses each coefficient at the end of the first keep modes' path with no
// ridge. It is nil unless the columns are graded. A cut end is taken as G·(QΛ⁻²Qᵀ·Φᵀy),
// so that each entry's radius goes with the size of its row of G.
func (m *Modes) GradedEnd(ctx context.Context, keep int) []precision.Ball {
	if m.solution == nil {
		return nil
	}
	end := make([]precision.Ball, m.Cols)
	copy(end, m.solution)
	if keep < m.Rank() {
		entries := make([]precision.Ball, m.Rank())
		for i := range keep {
			entries[i] = m.expansion[i].Div(m.values[i].Square(m.prec), m.prec)
		}
		inner := linalg.Mul(ctx, m.vectors.T(), m.column(entries), int(m.prec))
		for j := range end {
			end[j] = linalg.Mul(ctx, m.gram.Rows(j, j+1), inner, linalg.Exact).At(0, 0)
		}
	}
	unit := precision.FromRat(new(big.Rat).Quo(m.units.y, m.units.x), m.prec)
	for j := range end {
		end[j] = end[j].Mul(unit, m.prec)
	}
	return end
}

// GradedInverse encloses each entry of (ΦᵀΦ)⁻¹. It is nil unless the columns are graded.
func (m *Modes) GradedInverse(ctx context.Context) func(i, j int) precision.Ball {
	if m.graded == nil {
		return nil
	}
	inverse := m.graded.solve(ctx, linalg.Identity(m.Cols))
	if inverse == nil {
		return nil
	}
	unit := precision.FromRat(m.units.gram(), m.prec)
	return func(i, j int) precision.Ball { return inverse(i, j).Div(unit, m.prec) }
}
