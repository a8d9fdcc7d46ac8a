package spectral

// The definite pencil Av = λBv. With B = LLᴴ and W = L⁻¹, it is the ordinary problem of
// C = WAWᴴ for the vectors y = Lᴴv. So lengths and angles are those of B's inner product.

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// HasMass reports whether the question is about a pencil.
func (q Question) HasMass() bool { return q.Mass.Dense != nil }

func (q Question) massEntries() input.Matrix { return q.Mass.Triangle(q.Triangle == Upper, true) }

// pencil has the matrices, each in its real form.
type pencil struct {
	a, b linalg.Source
	// cholesky is of b's numerators, which are over the denominator.
	cholesky    *linalg.Cholesky
	denominator *big.Int
	// lostBits is about log₂ of b's condition number: what products with W can cancel.
	lostBits int
}

func (q Question) newPencil(ctx context.Context, o linalg.Options) (*pencil, error) {
	const roughBits, guardBits = 32, 16
	p, mass := &pencil{}, q.massEntries()
	numerators, denominator, err := mass.Numerators()
	if err != nil {
		return nil, err
	}
	if q.Complex() {
		numerators = numerators.WithIm()
	}
	p.b, p.denominator = linalg.RationalSource(numerators.RealForm(), denominator), denominator
	if p.a, err = q.Entries().RealForm(q.Complex()); err != nil {
		return nil, err
	}
	var singular linalg.SingularError
	switch p.cholesky, err = linalg.ProveDefinite(ctx, numerators, o); {
	case errors.As(err, &singular):
		return nil, fmt.Errorf("the mass matrix is singular, of rank %d, and must be positive definite; "+
			"add to its diagonal, or drop the dependent columns", singular.Rank)
	case errors.Is(err, linalg.ErrNotDefinite):
		return nil, errors.New("the mass matrix is not positive definite, as it must be; eig of it alone shows its " +
			"eigenvalues")
	case err != nil:
		return nil, err
	}
	w := p.inverseFactor(ctx, roughBits).Norm()
	p.lostBits = w.Mul(w).Mul(p.b.Enclose(ctx, roughBits).Norm()).Exp() + guardBits
	return p, ctx.Err()
}

// inverseFactor encloses W.
func (p *pencil) inverseFactor(ctx context.Context, bits int) *linalg.Matrix {
	root := precision.FromInt(p.denominator, 0).Sqrt(uint(bits))
	return p.cholesky.InverseFactor(ctx, bits).RealForm().ScaleRows([]precision.Ball{root}, bits)
}

// reduced is C, which has the rank of A.
func (p *pencil) reduced() linalg.Source {
	return linalg.Source{
		Rows: p.a.Rows, Cols: p.a.Cols, SameRank: p.a.SameRank,
		Enclose: func(ctx context.Context, bits int) *linalg.Matrix {
			bits += p.lostBits
			w := p.inverseFactor(ctx, bits)
			return linalg.Mul(ctx, linalg.Mul(ctx, w, p.a.Enclose(ctx, bits), bits), w.T(), bits)
		},
	}
}

// pencilTruth is the truth about C, for vectors that [pencilTruth.reduce] made.
//
// Reducing a pencil by a Cholesky factor, as LAPACK does, moves a value by about
// ε·(‖A‖·‖B⁻¹‖ + κ(B)·|λ|), with both matrices scaled so that B has a unit diagonal. Nothing
// faster than QZ does better, so backward errors are measured in those units.
type pencilTruth struct {
	Truth
	*pencil
	// slack bounds the relative error of a reduced vector.
	slack precision.Bound
	// condition is κ₂(B), and spread is ‖A‖_F·‖B⁻¹‖₂, both so scaled.
	condition, spread precision.Ball
}

func (p *pencil) truth(ctx context.Context, reduced Truth, digits int) (*pencilTruth, error) {
	const roughDigits, guardBits = 6, 32
	t := &pencilTruth{Truth: reduced, pencil: p, slack: precision.Pow2(-4*digits - guardBits)}
	scaled := func(ctx context.Context, m linalg.Source, bits int) *linalg.Matrix {
		bits += p.lostBits
		b := p.b.Enclose(ctx, bits)
		scales := make([]precision.Ball, m.Rows)
		for i := range scales {
			scales[i] = precision.FromInt64(1).Div(b.At(i, i).Sqrt(uint(bits)), uint(bits))
		}
		return m.Enclose(ctx, bits).ScaleRows(scales, bits).T().ScaleRows(scales, bits)
	}
	b := linalg.Source{
		Rows: p.b.Rows, Cols: p.b.Cols, Semidefinite: true,
		Enclose: func(ctx context.Context, bits int) *linalg.Matrix { return scaled(ctx, p.b, bits) },
	}
	eigen, err := linalg.SymmetricEigen(ctx, b,
		linalg.Options{Digits: roughDigits, MaxBits: 2*p.lostBits + 4*audit.ErrorBits})
	if err != nil {
		return nil, err
	}
	least, a := eigen.Values[b.Rows-1], scaled(ctx, p.a, audit.ErrorBits)
	var squares precision.Ball
	for _, square := range linalg.RowDots(a, a) {
		squares = squares.Add(square, audit.ErrorBits)
	}
	t.condition = eigen.Values[0].Div(least, audit.ErrorBits)
	t.spread = squares.Sqrt(audit.ErrorBits).Div(least, audit.ErrorBits)
	return t, ctx.Err()
}

// reduce returns Lᴴx = WBx for each vector, within slack times its length. With toUnit it
// also scales each to about unit length.
func (t *pencilTruth) reduce(ctx context.Context, x truth.Vectors, toUnit bool) truth.Vectors {
	length, count := x.Dims()
	isZero := func(j int) bool { return mat.Norm(x.ColView(j), 1) == 0 }
	for bits := t.lostBits - t.slack.Exp() + audit.ErrorBits; ctx.Err() == nil; bits *= 2 {
		given := linalg.FromBalls(count, length, bits, func(j, i int) precision.Ball { return x.Entry(i, j, bits) })
		y := linalg.Mul(ctx, linalg.Mul(ctx, given, t.b.Enclose(ctx, bits), bits), t.inverseFactor(ctx, bits).T(), bits)
		narrow, scales := true, make([]precision.Ball, count)
		for j, square := range linalg.RowDots(y.Mid(), y.Mid()) {
			size := square.MinAbs().SqrtDown()
			switch {
			case isZero(j):
				continue
			case toUnit:
				scales[j] = precision.NewBall(precision.Pow2(0).Div(size).Big(), precision.Bound{})
			default:
				scales[j] = precision.FromInt64(1)
			}
			narrow = narrow && y.Radius().Less(size.MulDown(t.slack))
		}
		if narrow {
			return vectorsOfRows(y.Mid().ScaleRows(scales, linalg.Exact))
		}
	}
	return x
}

// vectorsOfRows takes the rows of an exact matrix as vectors. The rounding of an entry beyond
// float64's range is cut to that, which only estimates see.
func vectorsOfRows(rows *linalg.Matrix) truth.Vectors {
	v := truth.Vectors{Dense: rows.T().ApproxFloats()}
	v.Apply(func(_, _ int, x float64) float64 { return min(max(x, -math.MaxFloat64), math.MaxFloat64) }, v.Dense)
	v.Exact = func(i, j int) *big.Rat {
		x, _ := rows.At(j, i).Mid().Rat(nil)
		return x
	}
	return v
}

func widened(r audit.Range, by precision.Bound) audit.Range {
	return audit.Range{Low: r.Low.SubDown(by), High: r.High.Add(by)}
}

func (t *pencilTruth) Angles(
	ctx context.Context, side truth.Side, x truth.Vectors, digits int, lists ...[]truth.Subspace,
) truth.Angles {
	angles := t.Truth.Angles(ctx, side, x, digits, lists...)
	for _, sines := range angles.Sines {
		for j, sine := range sines {
			sines[j] = widened(sine, t.slack.Scale(1))
			sines[j].High = sines[j].High.Min(truth.AnySine().High)
		}
	}
	for j, length := range angles.Lengths {
		angles.Lengths[j] = length.Widen(length.MaxAbs().Mul(t.slack))
	}
	return angles
}

// Defects are over κ(B). The error of the vectors Y moves YᴴY by at most 3·slack·‖Y‖_F², and
// CY − YΛ by at most slack·‖Y‖_F·(‖C‖ + ‖Λ‖).
func (t *pencilTruth) Defects(c truth.Candidate) []truth.Defect {
	defects := t.Truth.Defects(c)
	if defects == nil {
		return nil
	}
	size := precision.BoundOf(2 * mat.Norm(c.Vectors[truth.Right].Dense, 2))
	var largest precision.Bound
	for _, value := range c.Values {
		largest = largest.Max(value.MaxAbs())
	}
	condition := audit.RangeOf(t.condition)
	for k, d := range defects {
		moved := t.slack.Mul(size).Mul(largest.Add(t.Norm().MaxAbs()))
		defects[k].Formula = "‖L⁻¹(AV − BVΛ)‖/κ(B)"
		if d.Kind == truth.Orthogonality {
			moved = t.slack.Mul(size).Mul(size)
			defects[k].Formula = "‖VᵀBV − I‖/κ(B)"
		}
		inUnits := func(norm audit.Range) audit.Range { return widened(norm, moved).Over(condition) }
		defects[k].Estimate = func(ctx context.Context) precision.Bound { return d.Estimate(ctx).Div(condition.Low) }
		defects[k].Enclose = func(ctx context.Context, enough func(audit.Range) bool) (audit.Range, int) {
			norm, vector := d.Enclose(ctx, func(norm audit.Range) bool { return enough(inUnits(norm)) })
			return inUnits(norm), vector
		}
	}
	return defects
}

// pencilTruth is nil if there is no mass matrix.
func (r *Reference) pencilTruth() *pencilTruth {
	t := r.Truth
	if c, isComplex := t.(*complexTruth); isComplex {
		t = c.Truth
	}
	p, _ := t.(*pencilTruth)
	return p
}

// backwardDistance is the error of a value, in the units of a backward error.
func (r *Reference) backwardDistance(c Component) audit.Range {
	p := r.pencilTruth()
	if p == nil || p.Norm().IsZero() {
		return c.Distance
	}
	const bits = audit.ErrorBits
	reach := p.spread.Add(p.condition.Mul(r.Values[c.Place].Abs(), bits), bits)
	return c.Distance.Over(audit.RangeOf(reach.Div(p.Norm(), bits)))
}

// hasUnitVectors reports whether all have the 2-norm 1, as from scipy.linalg.eig.
func hasUnitVectors(x truth.Vectors) bool {
	const rounding = 1e-3 // of any format
	for j := range x.Count() {
		if math.Abs(mat.Norm(x.ColView(j), 2)-1) > rounding {
			return false
		}
	}
	return true
}

// inOrdinaryForm returns an answer to a pencil as one for C, and any other as it is.
func (r *Reference) inOrdinaryForm(ctx context.Context, a *Answer) *Answer {
	p, x := r.pencilTruth(), a.Vectors[truth.Right]
	if p == nil || x.Dense == nil {
		return a
	}
	reduced := *a
	reduced.Vectors[truth.Right] = p.reduce(ctx, x, a.route == nil && hasUnitVectors(x))
	return &reduced
}

// withoutMass is the neighbour of a result that may have left the mass matrix out.
func (r *Reference) withoutMass(a *Attempt) (g guess, possible bool) {
	q := r.Question
	q.Mass, q.purpose = input.Matrix{}, asNeighbour
	if !r.HasMass() || q.Complex() != r.Complex() || !hasUnitVectors(a.Answer.Vectors[truth.Right]) {
		return g, false
	}
	return guess{Loss: audit.Loss{Why: "it has no mass matrix"}, Flags: []string{"--mass="}, Problem: q.Problem()}, true
}
