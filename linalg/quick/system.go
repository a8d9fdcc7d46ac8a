package quick

// A has full column rank if ‖BᵀB − I‖₂ ≤ α < 1 for B = A·T, whatever T is. Then
// (AᵀA)⁻¹ = T·(BᵀB)⁻¹·Tᵀ, so for any x̃ with the residual r = b − A·x̃ the least-squares
// solution has x − x̃ = T·(BᵀB)⁻¹·Bᵀr, and entry i is within ‖row i of T‖·‖Bᵀr‖/(1 − α).

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/internal/twofold"
	"github.com/truedigits/truedigits/precision"
)

const (
	// mostDefect is the largest α that is accepted. It is also the rate at which a solution improves.
	mostDefect = 0x1p-7
	// mostRounds of orthogonalising reach as far as a T in float64 can.
	mostRounds = 4
	// mostCorrections bounds the steps that improve a solution.
	mostCorrections = 20
)

// System is a proof that a matrix has full column rank, with the means to solve square
// systems and least-squares problems. It is safe for concurrent use.
type System struct {
	// a is the matrix with column j divided by 2^exps[j].
	a    twofold.Operator
	exps []int
	// inverse is Tᵀ, which is lower triangular. reach bounds the norms of T's rows,
	// and size its Frobenius norm.
	inverse dense.Matrix
	t       twofold.Operator
	reach   []float64
	size    float64
	defect  float64 // α
}

// Factor proves that a, which is not wide, has full column rank. It fails with
// [linalg.ErrNotProved] from a condition number of about 10¹⁶, with the columns scaled
// alike; that does not prove the rank lower. A sparse matrix is not scaled.
func Factor(ctx context.Context, a Matrix) (*System, error) {
	if err := a.check(); err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	s := &System{}
	s.a, s.exps = twofold.Equilibrated(a.a)
	for j := range s.exps {
		s.exps[j] += a.exp
	}
	rows, n := s.a.Dims()

	// Each round is a Cholesky QR step, shifted if it must be (Fukaya and others, 2020),
	// which takes a factor of about 10⁶ off the condition number of A·T.
	gram, _ := s.a.Gram(ctx)
	for round := 0; round < mostRounds && rows >= n && ctx.Err() == nil; round++ {
		factor, ok := shiftedCholesky(ctx, gram)
		if !ok {
			break
		}
		step := dense.InvertLower(ctx, factor)
		if round > 0 {
			step = dense.MulLower(ctx, step, s.inverse)
		}
		s.inverse = step
		gram = s.measure(ctx)
		if s.defect <= mostDefect && ctx.Err() == nil {
			s.t = twofold.Unscaled(twofold.Matrix{High: s.inverse.T()}, 0)
			return s, nil
		}
	}
	return nil, cmp.Or(ctx.Err(), fmt.Errorf("%w: the columns are dependent, or too nearly so", linalg.ErrNotProved))
}

// shiftedCholesky factors gram, with as little added to its diagonal as that takes.
func shiftedCholesky(ctx context.Context, gram dense.Matrix) (factor dense.Matrix, ok bool) {
	for _, share := range []float64{0x1p-50, 0x1p-44, 0x1p-34} {
		factor = gram.Clone()
		for j := range factor.Rows {
			factor.Row(j)[j] *= 1 + share*math.Sqrt(float64(gram.Rows))
		}
		if dense.Cholesky(ctx, factor) {
			return factor, true
		}
	}
	return factor, false
}

// measure bounds α, and returns BᵀB as it was computed.
func (s *System) measure(ctx context.Context) dense.Matrix {
	s.reach = s.inverse.T().RowNorms()
	s.size = dense.Norm(s.reach)
	transposed := s.a.T()
	levels := twofold.LevelsFor(transposed, mostDefect/8/s.size)
	b := transposed.Times(ctx, twofold.Matrix{High: s.inverse}, levels).High // Bᵀ
	gram, size := dense.Gram(ctx, b), b.Frobenius()

	// The computed B is within apart of the true one, and its norm is at most 1 + defect.
	apart := dense.Up(transposed.Error(levels)*s.size + dense.Roundoff*size)
	defect := dense.Up(gram.DistanceFromIdentity() + dense.Gamma(1, b.Cols)*size*size)
	s.defect = dense.Up(defect + apart*(2*(1+defect)+apart))
	return gram
}

// Solution encloses the solutions for some right-hand sides.
type Solution struct {
	// Columns has the entries of each solution.
	Columns [][]precision.Ball
	// Sharp says that the error of every entry of the candidate is enclosed to 1%, or to
	// 10⁻²⁴ of the entry, and that no entry is enclosed around zero.
	Sharp bool
}

// Solve encloses the x that minimises ‖b − A·x‖₂ for each column of b, as closely as it
// takes to measure the candidate, or as two words allow. Without a candidate it does the latter.
func (s *System) Solve(ctx context.Context, b Matrix, candidate mat.Matrix) (*Solution, error) {
	if err := b.check(); err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	sides, sideExps, radii := twofold.Columns(ctx, b.a)
	_, n := s.a.Dims()
	x := twofold.New(len(radii), n)
	scaleOf := func(c, j int) int { return sideExps[c] + b.exp - s.exps[j] }
	if candidate != nil {
		start(x, candidate, scaleOf)
	}

	// The products are as accurate as most systems need, and once that gains nothing
	// more, as accurate as they can be.
	wanted, before := defectShare/16*s.a.Size(), math.Inf(1)
	var radius []float64
	for step := 1; ; step++ {
		var corrections dense.Matrix
		corrections, radius = s.correct(ctx, sides, radii, x, wanted)
		stalled := !(dense.Norm(radius) < before/2)
		sharp := candidate != nil && s.measures(x, radius, candidate, scaleOf, 0)
		if sharp || stalled && wanted == 0 || step == mostCorrections || ctx.Err() != nil {
			break
		}
		before = dense.Norm(radius)
		if stalled {
			wanted, before = 0, math.Inf(1)
		}
		for c := range radii {
			x.Row(c).Add(corrections.Row(c))
		}
	}

	solution := &Solution{Sharp: candidate != nil && s.measures(x, radius, candidate, scaleOf, finestError)}
	for c := range radii {
		column := make([]precision.Ball, n)
		for j := range column {
			err := precision.BoundOf(dense.Up(s.reach[j] * radius[c]))
			column[j] = x.At(c, j).Ball().Widen(err).Scale(scaleOf(c, j))
		}
		solution.Columns = append(solution.Columns, column)
	}
	return solution, ctx.Err()
}

// start sets the rows of x to the candidate's columns, unless those are absurdly long.
func start(x twofold.Matrix, candidate mat.Matrix, scaleOf func(c, j int) int) {
	const absurd = 0x1p80
	for c := range x.High.Rows {
		row := x.High.Row(c)
		for j := range row {
			row[j] = math.Ldexp(candidate.At(j, c), -scaleOf(c, j))
		}
		if dense.Norm(row) > absurd {
			clear(row)
		}
	}
}

// correct returns, for each row of x, a correction and a bound on ‖Bᵀr‖/(1 − α).
// The right-hand sides are the rows of sides, each within its radius.
func (s *System) correct(ctx context.Context, sides twofold.Matrix, radii []float64, x twofold.Matrix, wanted float64,
) (corrections dense.Matrix, bounds []float64) {
	transposed := s.a.T()
	levels := twofold.LevelsFor(transposed, wanted)
	images := transposed.Times(ctx, x, levels)
	r := twofold.New(x.High.Rows, images.High.Cols)
	errs := make([]float64, len(radii))
	for c := range radii {
		r.Row(c).Set(sides.Row(c))
		r.Row(c).AddMultiple(-1, images.Row(c))
		terms := dense.Norm(sides.High.Row(c)) + dense.Norm(images.High.Row(c))
		length := max(dense.Norm(x.High.Row(c)), twofold.LeastNorm)
		errs[c] = radii[c] + transposed.Error(levels)*length + twofold.Roundoff*terms
	}

	// Bᵀr is Tᵀ·(Aᵀr), and what cancels in either product is as large as T.
	levels = twofold.LevelsFor(s.a, wanted)
	gradients := s.a.Times(ctx, r, levels)
	const tLevels = 2
	projections := s.t.Times(ctx, gradients, tLevels).High
	for c := range radii {
		length := max(dense.Norm(r.High.Row(c)), twofold.LeastNorm)
		gradient := max(dense.Norm(gradients.High.Row(c)), twofold.LeastNorm)
		// An error in r itself is multiplied by B alone, whose norm is at most 1 + α.
		rounding := s.size*s.a.Error(levels)*length + s.t.Error(tLevels)*gradient + (1+s.defect)*errs[c]
		bounds = append(bounds, dense.Up((dense.Norm(projections.Row(c))+rounding)/(1-s.defect)))
	}
	return dense.Mul(ctx, projections, s.inverse), bounds
}

// measures reports whether the enclosures give every error of the candidate to 1%, or to finest.
func (s *System) measures(x twofold.Matrix, radius []float64, candidate mat.Matrix, scaleOf func(c, j int) int,
	finest float64,
) bool {
	for c := range radius {
		for j, reach := range s.reach {
			entry := x.At(c, j)
			err := math.Abs(entry.Minus(twofold.Number{High: math.Ldexp(candidate.At(j, c), -scaleOf(c, j))}))
			size := math.Abs(entry.High)
			if !(reach*radius[c] <= min(max(share*err, finest*size), share*size)) {
				return false
			}
		}
	}
	return true
}
